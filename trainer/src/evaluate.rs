//! Scoring a model on other repositories, whole and with parts taken away.

use std::path::PathBuf;

use anyhow::Result;
use git_describe_change::backtest::{self, Replay, Scores};
use git_describe_change::candidates::{Candidate, Origin, Suggester};
use git_describe_change::digest::Field;
use git_describe_change::model::Voice;
use git_describe_change::model::onnx::Provider;
use git_describe_change::settings::Settings;
use git_describe_change::{files, progress};
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::clones::Clones;

/// Replay commits through a model and score its subjects.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub clones: Clones,
    pub model: PathBuf,
    /// The newest commits to read from each repository
    #[arg(long, default_value_t = 1500)]
    pub commits: usize,
    /// Score about one commit in this many
    #[arg(long, default_value_t = 20, value_parser = clap::value_parser!(u8).range(1..))]
    pub every: u8,
    /// Which of those samples to take; different ones share no commit
    #[arg(long, default_value_t = 0)]
    pub sample: u8,
    /// Also score without the docstrings, the history, the facts and the chooser
    #[arg(long)]
    pub ablate: bool,
    /// Also score with these values of alpha; 1 turns the mask off
    #[arg(long, value_delimiter = ',')]
    pub alphas: Vec<f32>,
    /// Write each commit's candidates here as JSON lines, for grading
    #[arg(long)]
    pub out: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    pub provider: Provider,
    /// Changes that go through the network together, if not what suits the provider
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..))]
    pub batch: Option<u16>,
}

struct Row {
    truth: String,
    /// Each variant's name and subject.
    subjects: Vec<(String, String)>,
    sheet: Value,
}

pub fn run(args: &Args) -> Result<()> {
    let names = args.clones.names()?;
    let bar = progress::bar("Evaluating", names.len());
    let of_repository = |name: &String| {
        let (repository, settings) = (args.clones.open(name)?, Settings::default());
        let mut suggester = Suggester::load(Some(&args.model), args.provider)?;
        if let Some(size) = args.batch {
            suggester.model.set_batch_size(size.into());
        }
        let is_sampled = |_, id: git_describe_change::repository::Id| id.as_bytes()[0] % args.every == args.sample;
        let replays = backtest::replay(&repository, repository.head()?, args.commits, &settings, is_sampled);
        let mut rows = Vec::new();
        for batch in backtest::batches(replays, suggester.model.batch_size()) {
            rows.extend(rows_of(args, name, batch?, &mut suggester)?);
        }
        bar.inc(1);
        Ok(rows)
    };
    let rows: Vec<Row> = names
        .par_iter()
        .with_max_len(1)
        .map(of_repository)
        .collect::<Result<Vec<Vec<_>>>>()?
        .into_iter()
        .flatten()
        .collect();
    bar.finish_and_clear();

    for (variant, (name, _)) in rows.iter().take(1).flat_map(|row| row.subjects.iter().enumerate()) {
        let mut scores = Scores::default();
        for row in &rows {
            scores.add(&row.subjects[variant].1, &row.truth);
        }
        println!("{name:20}{scores}");
    }
    args.out.as_ref().map_or(Ok(()), |path| {
        files::replace(path, rows.iter().map(|row| format!("{}\n", row.sheet)).collect::<String>().as_bytes())
    })
}

fn rows_of(args: &Args, name: &str, mut replays: Vec<Replay>, suggester: &mut Suggester) -> Result<Vec<Row>> {
    let ranked = suggester.suggest_each(&Vec::from_iter(replays.iter().map(|replay| &replay.situation)), "")?;
    let mut variants =
        vec![("whole".to_owned(), ranked.iter().map(|candidates| candidates[0].subject.clone()).collect())];
    let own_alpha = suggester.model.alpha;
    for &alpha in &args.alphas {
        suggester.model.alpha = alpha;
        variants.push((format!("alpha {alpha}"), backtest::subjects(suggester, &replays)?));
    }
    suggester.model.alpha = own_alpha;
    if args.ablate {
        let whole: Vec<_> = replays.iter().map(|replay| replay.situation.reading.digest.clone()).collect();
        let model = &mut suggester.model;
        let likeliest = |replay: &Replay| model.likeliest(&model.view.digest(&replay.situation.reading), Voice::Author);
        variants.push(("without chooser".to_owned(), replays.iter().map(likeliest).collect::<Result<_>>()?));
        let parts = [
            ("docstrings", Field::is_content as fn(Field) -> bool),
            ("history", Field::is_history),
            ("facts", Field::is_fact),
        ];
        for (part, fields) in parts {
            for (replay, digest) in replays.iter_mut().zip(&whole) {
                replay.situation.reading.digest = digest.without(fields);
            }
            variants.push((format!("without {part}"), backtest::subjects(suggester, &replays)?));
        }
    }
    let listed = |candidate: &Candidate| {
        let Candidate { subject, origin, verdict, .. } = candidate;
        json!({"subject": subject, "from_model": *origin == Origin::Model, "keep": verdict.keep, "bad": verdict.bad})
    };
    let row = |(at, Replay { commit, truth, .. }): (usize, Replay)| {
        let candidates = Vec::from_iter(ranked[at].iter().map(listed));
        let sheet = json!({"repository": name, "commit": commit.to_string(), "truth": truth, "candidates": candidates});
        Row {
            truth,
            subjects: variants.iter().map(|(name, subjects)| (name.clone(), subjects[at].clone())).collect(),
            sheet,
        }
    };
    Ok(replays.into_iter().enumerate().map(row).collect())
}
