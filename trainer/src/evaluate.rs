//! Scoring a model on other repositories, whole and with parts taken away.

use std::path::PathBuf;

use anyhow::Result;
use git_describe_change::backtest::{self, Replay, Scores};
use git_describe_change::candidates::{Origin, Suggester};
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
        let is_sampled = |_, id: git_describe_change::repository::Id| id.as_bytes()[0] % args.every == args.sample;
        let replays = backtest::replay(&repository, repository.head()?, args.commits, &settings, is_sampled);
        replays
            .map(|replay| row(args, name, replay?, &mut suggester))
            .collect::<Result<Vec<_>>>()
            .inspect(|_| bar.inc(1))
    };
    let rows: Vec<Row> = names
        .par_iter()
        .with_max_len(1)
        .map(of_repository)
        .collect::<Result<Vec<_>>>()?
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

fn row(args: &Args, name: &str, replay: Replay, suggester: &mut Suggester) -> Result<Row> {
    let Replay { commit, truth, mut situation } = replay;
    let candidates = suggester.suggest(&situation, "")?;
    let mut subjects = vec![("whole".to_owned(), candidates[0].subject.clone())];
    let own_alpha = suggester.model.alpha;
    for &alpha in &args.alphas {
        suggester.model.alpha = alpha;
        subjects.push((format!("alpha {alpha}"), suggester.suggest(&situation, "")?.swap_remove(0).subject));
    }
    suggester.model.alpha = own_alpha;
    if args.ablate {
        let likeliest = suggester
            .model
            .with_writer(&situation.reading.digest, |writer| writer.guess(Voice::Author, "", ""))?
            .into_iter()
            .next();
        subjects.push(("without chooser".to_owned(), likeliest.unwrap_or_default()));
        let whole = situation.reading.digest.clone();
        let parts = [
            ("docstrings", Field::is_content as fn(Field) -> bool),
            ("history", Field::is_history),
            ("facts", Field::is_fact),
        ];
        for (part, fields) in parts {
            situation.reading.digest = whole.without(fields);
            subjects.push((format!("without {part}"), suggester.suggest(&situation, "")?.swap_remove(0).subject));
        }
    }
    let listed = candidates.iter().map(|candidate| json!({"subject": candidate.subject, "from_model": candidate.origin == Origin::Model, "keep": candidate.verdict.keep, "bad": candidate.verdict.bad}));
    let sheet = json!({"repository": name, "commit": commit.to_string(), "truth": truth, "candidates": listed.collect::<Vec<_>>()});
    Ok(Row { truth, subjects, sheet })
}
