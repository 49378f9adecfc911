//! Fitting the built-in model to one repository's history.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use git_describe_change::backtest::{self, Replay, Scores};
use git_describe_change::candidates::Suggester;
use git_describe_change::history::index::DEPTH;
use git_describe_change::model::folder::Folder;
use git_describe_change::model::onnx::Provider;
use git_describe_change::model::{Model, Voice};
use git_describe_change::repository::{Id, Repository};
use git_describe_change::settings::Settings;
use git_describe_change::text::stable_hash;
use rayon::prelude::*;

use crate::corpus::{self, Example};
use crate::network::onnx::Precision;
use crate::training::samples::Sentences;
use crate::training::{self, Schedule};
use crate::{export, mine};

const MIN_COMMITS: usize = 100;
const MAX_HELD_OUT: usize = 200;
/// The corpus file's name.
const NAME: &str = "team";
/// The literal voice is kept by teaching it its own sentence for one commit in this many.
const REHEARSED: usize = 3;
const BATCH: u16 = 48;
/// About three passes over the supported subjects and the rehearsed sentences.
const EXAMPLES_PER_COMMIT: usize = 2;
const RATE: f64 = 0.002;

/// Fine-tune the built-in model on a repository's history, and report whether that helped.
#[derive(clap::Args)]
pub struct Args {
    pub clone: PathBuf,
    /// The model folder to write
    pub model: PathBuf,
    /// The newest commits to read
    #[arg(long, default_value_t = DEPTH)]
    pub commits: usize,
    /// Read the history behind this commit
    #[arg(long, value_name = "REV", default_value = "HEAD")]
    pub until: String,
}

pub fn run(args: &Args) -> Result<()> {
    let repository = Repository::open(&args.clone)?;
    let tip = Some(repository.resolve(&args.until)?);
    std::fs::create_dir_all(&args.model).with_context(|| format!("cannot create {}", args.model.display()))?;
    let (ids, examples): (Vec<Id>, Vec<Example>) = mine::mine(&repository, tip, args.commits)?.into_iter().unzip();
    ensure!(ids.len() >= MIN_COMMITS, "{MIN_COMMITS} ordinary commits are needed, and {} were found", ids.len());
    let (learnt, held_out) = ids.split_at(ids.len() - MAX_HELD_OUT.min(ids.len() / 5));
    println!("Learning from {} commits, and holding out the newest {}", learnt.len(), held_out.len());
    fine_tune(&examples[..learnt.len()], &args.model)?;

    let settings = Settings::default();
    let replays = backtest::replay(&repository, tip, args.commits, &settings, |_, id| held_out.contains(&id));
    let replays: Vec<Replay> = replays.collect::<Result<_>>()?;
    let (before, after) = rayon::join(|| score(None, &replays), || score(Some(&args.model), &replays));
    let ((before, each_before), (after, each_after)) = (before?, after?);
    let gains: Vec<f32> = each_after.iter().zip(each_before).map(|(after, before)| after - before).collect();
    println!("Built in  {before}\nTuned     {after}\n{}", verdict(&gains));
    Ok(())
}

fn fine_tune(examples: &[Example], model: &Path) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let (corpus, checkpoint) = (scratch.path().to_owned(), scratch.path().join("checkpoint"));
    corpus::save(&corpus::path(&corpus, NAME), examples)?;
    let schedule = Schedule {
        steps: (EXAMPLES_PER_COMMIT * examples.len()).div_ceil(BATCH.into()),
        batch: BATCH,
        muon_rate: RATE,
        adam_rate: RATE,
        authors_per_sentence: f32::INFINITY,
        ..Schedule::parse_from([""])
    };
    let start = training::continuing(Folder::Embedded, tch::Device::Cpu)?;
    training::train(start, &schedule, &corpus::list(&corpus)?, &[], &own_sentences(examples)?, &checkpoint)?;
    let alpha = Folder::Embedded.manifest()?.alpha;
    export::run(&export::Args { corpus, checkpoint, model: model.to_owned(), precision: Precision::Int8, alpha })
}

fn own_sentences(examples: &[Example]) -> Result<Sentences> {
    let of_part = |part: &[Example]| {
        let mut model = Model::load(Folder::Embedded, Provider::Cpu)?;
        let sentence = |example: &Example| {
            let key = (NAME.to_owned(), stable_hash([example.subject.as_bytes()]));
            Ok((key, model.likeliest(&example.digest, Voice::Literal)?))
        };
        part.iter().step_by(REHEARSED).map(sentence).collect::<Result<Vec<_>>>()
    };
    Ok(examples.par_chunks(100 * REHEARSED).map(of_part).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

/// In all, and each commit's ROUGE-L.
fn score(model: Option<&Path>, replays: &[Replay]) -> Result<(Scores, Vec<f32>)> {
    let subjects = backtest::subjects(&mut Suggester::load(model, Provider::Cpu)?, replays)?;
    let mut scores = Scores::default();
    let each = subjects.iter().zip(replays).map(|(subject, replay)| scores.add(subject, &replay.truth)).collect();
    Ok((scores, each))
}

fn verdict(gains: &[f32]) -> String {
    let count = gains.len() as f32;
    let mean = gains.iter().sum::<f32>() / count;
    let margin = 2.0 * (gains.iter().map(|gain| (gain - mean).powi(2)).sum::<f32>() / (count * (count - 1.0))).sqrt();
    let finding = match mean {
        _ if mean > margin => "The tuned model is better",
        _ if mean > 0.0 => "The tuned model is no better than chance could make it look; keep the built-in one",
        _ => "The tuned model is no better; keep the built-in one",
    };
    format!("{finding} ({mean:+.1} ROUGE-L, give or take {margin:.1}).")
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_gain_beyond_chance_is_called_better() {
        assert_eq!(super::verdict(&[9.0, 11.0]), "The tuned model is better (+10.0 ROUGE-L, give or take 2.0).");
        assert!(super::verdict(&[-20.0, 30.0]).contains("no better than chance"));
        assert!(super::verdict(&[0.0, 0.0]).contains("no better;"));
    }
}
