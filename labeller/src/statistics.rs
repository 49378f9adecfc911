//! The lengths of the paper's table 1, and the coverage of its figure 3.

use std::fmt::Write;

use anyhow::Result;
use git_describe_change::contracts::htl::Triple;

use crate::examples::Examples;
use crate::labels::Labels;

const BANDS: usize = 5;

fn row(name: &str, values: &[f64]) -> String {
    let count = values.len().max(1) as f64;
    let mean = values.iter().sum::<f64>() / count;
    let deviation = (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt();
    let [min, max] = [f64::min, f64::max].map(|pick| values.iter().copied().reduce(pick).unwrap_or_default());
    let (min, max) = (min.floor(), max.ceil());
    format!("{name:16}{min:6.0}{max:6.0}{:8.1}{:10.1}\n", mean.abs(), deviation.abs())
}

/// The share of the code's characters that lie in some span, in percent.
fn coverage(code: &str, triples: &[Triple]) -> f64 {
    let mut spans: Vec<_> = triples.iter().map(|triple| (triple.statement.start, triple.statement.end)).collect();
    spans.sort_unstable();
    let add = |(covered, reach): (usize, usize), (start, end): (usize, usize)| {
        (covered + end.saturating_sub(start.max(reach)), reach.max(end))
    };
    100.0 * spans.into_iter().fold((0, 0), add).0 as f64 / code.chars().count() as f64
}

pub fn report(labels: &Labels, examples: &Examples) -> Result<String> {
    let triples: Vec<&Triple> = labels.by_example.values().flatten().chain(&labels.unplaced).collect();
    let mut report =
        format!("{} triples on {} of {} examples", triples.len(), labels.by_example.len(), examples.count());
    if !labels.unplaced.is_empty() {
        write!(report, "; {} match no single example, and count for length only", labels.unplaced.len())?;
    }
    report += "\n\nCharacters         min   max    mean  std.dev.\n";
    let lengths =
        |part: fn(&Triple) -> &str| Vec::from_iter(triples.iter().map(|triple| part(triple).chars().count() as f64));
    report += &row("Preconditions", &lengths(|triple| &triple.precondition));
    report += &row("Postconditions", &lengths(|triple| &triple.postcondition));
    report += &row("Statements", &lengths(|triple| &triple.statement.content));

    let covered = labels.by_example.iter().map(|(&number, triples)| Ok(coverage(&examples.get(number)?.code, triples)));
    let covered: Vec<f64> = covered.collect::<Result<_>>()?;
    write!(report, "{}\nCovered   Examples\n", row("Coverage, %", &covered))?;
    let width = 100 / BANDS;
    for band in 0..BANDS {
        let count = covered.iter().filter(|&&percent| (percent as usize / width).min(BANDS - 1) == band).count();
        writeln!(report, "{:2}-{:3}%{count:11}", band * width, (band + 1) * width)?;
    }
    Ok(report)
}
