use std::io::{BufWriter, Write, stdout};

use anyhow::{Context, Result};
use git_describe_change::change::{Blobs, Change, MAX_FILE_BYTES};
use git_describe_change::contracts::{self, htl};
use git_describe_change::digest::Reading;
use git_describe_change::repository::Repository;
use git_describe_change::settings::Settings;
use git_describe_change::target::Target;
use git_describe_change::{notice, syntax, text};

#[derive(clap::Args)]
pub struct Args {
    /// A commit, or a range to explain as one change
    #[arg(value_name = "REV|A..B")]
    revision: Option<String>,
    /// Print the Hoare triples of the touched functions as JSON Lines
    #[arg(long)]
    htl: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let repository = Repository::discover()?;
    let target = args.revision.clone().map_or(Target::Staged, Target::Revision);
    let located = target.locate(&repository, &Settings::load(repository.work_dir())?)?;
    let change = located.with_context(|| target.why_empty())?.change;
    let (lines, unread) = if args.htl {
        triples(&repository, &change)?
    } else {
        let reading = Reading::of(change, &[], "", &mut syntax::Reader::default());
        let explanation = contracts::explain(&reading.change, &reading.facts, usize::MAX);
        (explanation.sentences, explanation.unread)
    };
    let mut out = BufWriter::new(stdout());
    lines.iter().try_for_each(|line| writeln!(out, "{line}"))?;
    out.flush()?;
    if let Some(first) = unread.first() {
        let others = if unread.len() > 1 { format!(" and {} more", unread.len() - 1) } else { String::new() };
        notice(format_args!("did not read {first}{others}: too large, or too many files in one change"));
    } else if lines.is_empty() {
        notice("found nothing to say for sure about this change's contracts");
    }
    Ok(())
}

/// The lines of JSON, and the files that were past a limit.
fn triples(repository: &Repository, change: &Change) -> Result<(Vec<String>, Vec<String>)> {
    let (mut lines, mut unread) = (Vec::new(), Vec::new());
    for file in contracts::sources(change) {
        // The blob is read again because offsets count its line endings as they are.
        let triples = file.diff.as_ref().and_then(|diff| {
            let Some(id) = diff.new.id else { return Some(Vec::new()) };
            let bytes = repository.read(id, MAX_FILE_BYTES)?;
            htl::triples(&file.path, &text::decode(&bytes), |rows| contracts::touches(diff, rows))
        });
        unread.extend(triples.is_none().then(|| file.path.clone()));
        for triple in triples.into_iter().flatten() {
            lines.push(htl::Annotation { triple, source: file.path.clone() }.to_line()?);
        }
    }
    Ok((lines, unread))
}
