//! The experiment of Loyola et al. (2018, section 4) on one clone, with the built-in model beside it.

pub mod data;
pub mod fitting;
mod scores;

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use git_describe_change::backtest;
use git_describe_change::candidates::Suggester;
use git_describe_change::history::index::DEPTH;
use git_describe_change::model::folder::Folder;
use git_describe_change::model::onnx::Provider;
use git_describe_change::model::{Model, Voice};
use git_describe_change::repository::{Id, Repository};
use git_describe_change::settings::Settings;
use rayon::prelude::*;
use serde_json::json;

use crate::corpus::{self, Example};
use crate::export::Parts;
use crate::network::onnx::Precision;
use crate::network::{Encoder, Network, Shape};
use crate::training::samples::Sample;
use crate::{mask, vocabulary};
use scores::Scores;

/// One commit in this many is for testing, and as many for validation.
const HELD_OUT: usize = 10;
const MIN_COMMITS: usize = 50;
const WORDS: usize = 2000;
const PIECES: usize = 5000;
const ALPHAS: [f32; 3] = [0.9, 0.7, 0.5];
/// Of the validation commits, those on which alpha is chosen.
const ALPHA_COMMITS: usize = 200;

/// Train the networks of Loyola et al. (2018) on a Python project, and score them beside the built-in model.
#[derive(clap::Args)]
pub struct Args {
    pub clone: PathBuf,
    /// Gets a model folder for each network
    pub out: PathBuf,
    /// The newest single-file commits to use
    #[arg(long, default_value_t = 4000)]
    pub commits: usize,
    #[arg(long, value_enum, value_delimiter = ',', default_values_t = Encoder::value_variants().to_vec())]
    pub networks: Vec<Encoder>,
    /// Of embeddings and each direction of an encoder; the decoder has twice as much
    #[arg(long, default_value_t = 64, value_parser = clap::value_parser!(u16).range(1..))]
    pub width: u16,
    /// Stop here even if the schedule would go on
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u16).range(1..))]
    pub max_passes: u16,
    /// A Python that has NLTK
    #[arg(long, default_value = "python3")]
    pub python: PathBuf,
}

pub fn run(args: &Args) -> Result<()> {
    // A missing NLTK should not come to light after the training.
    scores::of(&args.python, &[], &[])?;
    let repository = Repository::open(&args.clone)?;
    let (commits, names) = data::collect(&repository, args.commits)?;
    ensure!(
        commits.len() >= MIN_COMMITS,
        "{MIN_COMMITS} commits that edit one Python file with docstrings are needed, and {} were found",
        commits.len()
    );
    let (ids, examples): (Vec<Id>, Vec<Example>) = commits.into_iter().unzip();
    let (training, held_out) = examples.split_at(examples.len() - 2 * (examples.len() / HELD_OUT));
    let (validation, test) = held_out.split_at(held_out.len() / 2);
    println!(
        "Oldest first: {} commits to train, {} to validate, {} to test",
        training.len(),
        validation.len(),
        test.len()
    );
    let built_in = built_in_subjects(&repository, &ids[ids.len() - test.len()..])?;

    let scratch = tempfile::tempdir()?;
    let corpus = [corpus::path(scratch.path(), "project")];
    corpus::save(&corpus[0], training)?;
    let files = vocabulary::build(&corpus, WORDS, PIECES)?;
    let vocabulary = files.open()?;
    let mask = mask::build(&corpus, &vocabulary)?;
    let [learnt, checked] = [training, validation].map(|examples| {
        examples.iter().map(|example| Sample::without_copies(example, &vocabulary)).collect::<Vec<_>>()
    });
    let shape = Shape::of_paper(args.width.into(), &vocabulary);

    let try_network = |&encoder: &Encoder| {
        let (name, network, start) =
            (format!("{encoder:?}").to_lowercase(), Network { shape, paper: Some(encoder) }, Instant::now());
        let fitted = fitting::fit(network, &learnt, &checked, args.max_passes.into())?;
        let minutes = start.elapsed().as_secs_f64() / 60.0;
        eprintln!("{name}: {} passes in {minutes:.1} min, validation loss {:.3}", fitted.passes, fitted.loss);
        let folder = args.out.join(&name);
        let training = json!({"network": network, "examples": learnt.len(), "passes": fitted.passes});
        let parts = Parts {
            network,
            weights: &fitted.weights,
            vocabulary: &files,
            mask: &mask,
            has_literal_voice: false,
            training,
        };
        parts.write(&folder, Precision::Float, 1.0)?;
        let alpha = best_alpha(args, &folder, &validation[validation.len().saturating_sub(ALPHA_COMMITS)..])?;
        parts.write(&folder, Precision::Float, alpha)?;
        let labels = [name.clone(), format!("{name} with the mask at alpha {alpha}")];
        Ok(labels.into_iter().zip(score(args, &folder, test, &[1.0, alpha])?).collect())
    };
    let mut rows: Vec<(String, Scores)> = args
        .networks
        .par_iter()
        .rev()
        .with_max_len(1)
        .map(try_network)
        .rev()
        .collect::<Result<Vec<Vec<_>>>>()?
        .concat();
    let built_in = built_in.iter().map(|subject| names.generalise(subject)).collect();
    rows.push(("built-in model".to_owned(), scores::of(&args.python, &truths(test), &[built_in])?[0]));
    println!("{:40}BLEU    METEOR", "");
    rows.iter().for_each(|(name, Scores { bleu, meteor })| println!("{name:40}{bleu:.4}  {meteor:.4}"));
    Ok(())
}

fn truths(examples: &[Example]) -> Vec<String> {
    examples.iter().map(|example| example.subject.clone()).collect()
}

/// The exported graphs' likeliest subjects, scored at each alpha.
fn score(args: &Args, folder: &Path, examples: &[Example], alphas: &[f32]) -> Result<Vec<Scores>> {
    let mut model = Model::load(Folder::At(folder), Provider::Cpu)?;
    let subjects = |&alpha: &f32| {
        model.alpha = alpha;
        examples.iter().map(|example| model.likeliest(&example.digest, Voice::Author)).collect()
    };
    scores::of(&args.python, &truths(examples), &alphas.iter().map(subjects).collect::<Result<Vec<_>>>()?)
}

fn best_alpha(args: &Args, folder: &Path, examples: &[Example]) -> Result<f32> {
    let scored = ALPHAS.into_iter().zip(score(args, folder, examples, &ALPHAS)?);
    Ok(scored.max_by(|a, b| a.1.bleu.total_cmp(&b.1.bleu)).map_or(1.0, |best| best.0))
}

/// What the hook would have prefilled for each of the commits, which run from oldest to newest.
fn built_in_subjects(repository: &Repository, ids: &[Id]) -> Result<Vec<String>> {
    let (mut suggester, settings) = (Suggester::load(None, Provider::Cpu)?, Settings::default());
    let mut subjects = Vec::new();
    let replays = backtest::replay(repository, repository.head()?, DEPTH, &settings, |_, id| ids.contains(&id));
    for batch in backtest::batches(replays, suggester.model.batch_size()) {
        subjects.extend(backtest::subjects(&mut suggester, &batch?)?);
    }
    ensure!(subjects.len() == ids.len(), "some test commits are not among the latest {DEPTH}; use fewer --commits");
    subjects.reverse();
    Ok(subjects)
}
