//! The training loop.

pub mod checkpoint;
pub mod loss;
mod optimizer;
pub mod samples;

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use git_describe_change::model::folder::{self, Folder};
use git_describe_change::{progress, text};
use rayon::prelude::*;
use tch::{Device, Tensor};

use crate::corpus;
use crate::network::torch::{Weights, share};
use crate::network::{self, Network, Shape};
use crate::vocabulary::{self, VocabularyFiles};
use checkpoint::{Checkpoint, Progress};
use optimizer::Rates;
use samples::{Sample, Sentences};

const WARM_UP: f64 = 60.0;
/// The last part of a run, over which the rates fall to zero.
const COOL_DOWN: f64 = 0.7;
/// On a CPU, parts of a batch run side by side. Their size is fixed, so that the result does not
/// depend on the number of cores.
const CPU_PART: usize = 24;
const VALIDATION_SAMPLES: usize = 1000;

/// Train a model, or go on from the checkpoint if there is one.
#[derive(Clone, clap::Args)]
pub struct Args {
    /// The folder that `mine` filled
    pub corpus: PathBuf,
    /// The file that holds the run's state
    pub checkpoint: PathBuf,
    /// A mined folder of other repositories, to report a loss on
    #[arg(long)]
    pub validation: Option<PathBuf>,
    /// Start from this model folder's weights, shape and vocabulary
    #[arg(long)]
    pub from: Option<PathBuf>,
    /// Teach the literal voice from this table of repository, subject hash and sentence
    #[arg(long)]
    pub sentences: Option<PathBuf>,
    /// Train on the first GPU; needs a libtorch built with CUDA
    #[arg(long)]
    pub cuda: bool,
    #[command(flatten)]
    pub schedule: Schedule,
    #[command(flatten)]
    pub shape: Shape,
}

#[derive(Clone, clap::Parser)]
#[command(about = None, long_about = None)]
pub struct Schedule {
    /// The length of the whole run
    #[arg(long, default_value_t = 5000)]
    pub steps: usize,
    /// Pause at this step; running again goes on
    #[arg(long)]
    pub until: Option<usize>,
    #[arg(long, default_value_t = 96, value_parser = clap::value_parser!(u16).range(1..))]
    pub batch: u16,
    #[arg(long, default_value_t = 0.008)]
    pub muon_rate: f64,
    #[arg(long, default_value_t = 0.012)]
    pub adam_rate: f64,
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
    /// Steps between checkpoints
    #[arg(long, default_value_t = 200)]
    pub save_every: usize,
    /// Authors' subjects in each pass for each literal sentence
    #[arg(long, default_value_t = 0.5)]
    pub authors_per_sentence: f32,
}

pub fn run(args: &Args) -> Result<()> {
    ensure!(!args.cuda || tch::Cuda::is_available(), "CUDA is not available to this build of libtorch");
    ensure!(args.shape.heads > 0 && args.shape.width % args.shape.heads == 0, "--width must be a multiple of --heads");
    let device = if args.cuda { Device::Cuda(0) } else { Device::Cpu };
    let corpus = corpus::list(&args.corpus)?;
    let validation = args.validation.as_deref().map(corpus::list).transpose()?.unwrap_or_default();
    let sentences = args.sentences.as_deref().map(samples::read_sentences).transpose()?.unwrap_or_default();
    let state = match (Checkpoint::load(&args.checkpoint, device)?, &args.from) {
        (Some(state), _) => state,
        (None, Some(path)) => {
            continuing(Folder::At(path), device).with_context(|| format!("cannot start from {}", path.display()))?
        }
        (None, None) => {
            let files = vocabulary::build(&corpus, args.shape.words as usize, args.shape.pieces as usize)?;
            Checkpoint::new(args.shape.fitting(&files.open()?), files, device)
        }
    };
    train(state, &args.schedule, &corpus, &validation, &sentences, &args.checkpoint)
}

/// A new run from a model folder's weights, shape and vocabulary.
pub fn continuing(model: Folder, device: Device) -> Result<Checkpoint> {
    let notes = model.manifest()?.training;
    let shape = serde_json::from_value(notes["shape"].clone()).context("its manifest gives no transformer's shape")?;
    let read = |name| anyhow::Ok(text::decode(&model.read(name)?).into_owned());
    let mut state = Checkpoint::new(
        shape,
        VocabularyFiles { tokenizer: read(folder::TOKENIZER)?, words: read(folder::WORDS)? },
        device,
    );
    state.progress.earlier = notes.to_string();
    state.start_from(network::onnx::import([&model.read(folder::ENCODER)?, &model.read(folder::DECODER)?])?);
    Ok(state)
}

pub fn train(
    mut state: Checkpoint,
    schedule: &Schedule,
    corpus: &[PathBuf],
    validation: &[PathBuf],
    sentences: &Sentences,
    checkpoint: &Path,
) -> Result<()> {
    let vocabulary = state.progress.vocabulary.open()?;
    let samples = samples::load(corpus, &vocabulary, sentences)?;
    ensure!(!samples.is_empty(), "no commit has a subject that its diff gives ground for");
    let literal = samples.iter().filter(|sample| sample.is_literal()).count();
    ensure!(literal > 0 || sentences.is_empty(), "none of the sentences is about a commit of the corpus");
    state.progress.has_literal_voice = literal > 0;
    let validation = samples::load(validation, &vocabulary, sentences)?;
    if state.slots.is_empty() {
        state.start_from(initial_weights(state.progress.shape.into(), &samples[0], schedule.seed, state.device));
    }
    eprintln!(
        "{} samples of {} repositories, {} supported, {literal} literal; {} parameters",
        samples.len(),
        corpus.len(),
        samples.iter().filter(|sample| sample.is_supported()).count(),
        state.slots.iter().map(|slot| slot.weight.numel()).sum::<usize>()
    );

    let last = schedule.until.map_or(schedule.steps, |until| until.min(schedule.steps));
    let bar = progress::bar("Training", last).with_position(state.progress.steps as u64);
    let (mut losses, mut since) = (Vec::new(), (state.progress.examples, state.progress.seconds));
    for batch in samples::batches(&samples, schedule).take(last).skip(state.progress.steps) {
        losses.push(step(&mut state, &batch.iter().map(|&at| &samples[at]).collect::<Vec<_>>(), schedule)?);
        bar.inc(1);
        let Progress { steps, examples, seconds, .. } = state.progress;
        if steps.is_multiple_of(schedule.save_every) || steps == last {
            state.save(checkpoint)?;
            let loss = losses.iter().sum::<f64>() / losses.len() as f64;
            let measure = |voice: &str, wanted| {
                validate(&state, &validation, wanted).map(|loss| format!(", held out {voice} {loss:.3}"))
            };
            let held_out: String = measure("authors", Sample::is_supported)
                .into_iter()
                .chain(measure("literal", Sample::is_literal))
                .collect();
            let speed = (examples - since.0) as f64 / (seconds - since.1);
            bar.suspend(|| {
                eprintln!("step {steps}: loss {loss:.3}{held_out}, {speed:.0} examples/s, {:.1} min", seconds / 60.0)
            });
            (losses, since) = (Vec::new(), (examples, seconds));
        }
    }
    Ok(())
}

pub fn initial_weights(network: Network, sample: &Sample, seed: u64, device: Device) -> Weights {
    // libtorch has one generator for the whole process.
    static GENERATOR: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let _turn = GENERATOR.lock();
    tch::manual_seed(seed as i64);
    loss::forward(network, Weights::new(), &[sample], device).weights
}

/// Runs `work` on the parts of a batch side by side, each with handles to the weights.
fn in_parts<T: Send>(state: &Checkpoint, batch: &[&Sample], work: impl Fn(Weights, &[&Sample]) -> T + Sync) -> Vec<T> {
    let weights = state.weights();
    let size = if state.device.is_cuda() { batch.len() } else { CPU_PART };
    let parts: Vec<_> = batch.chunks(size).map(|part| (share(&weights), part)).collect();
    let run = |(weights, part)| {
        tch::set_num_threads(1);
        work(weights, part)
    };
    parts.into_par_iter().with_max_len(1).map(run).collect()
}

/// Returns the loss for each word.
fn step(state: &mut Checkpoint, batch: &[&Sample], schedule: &Schedule) -> Result<f64> {
    let start = Instant::now();
    let (shape, device) = (state.progress.shape, state.device);
    let words = loss::word_count(batch) as f64;
    let mut batch = batch.to_vec();
    batch.sort_by_key(|sample| std::cmp::Reverse(sample.words.len()));
    let parts = in_parts(state, &batch, |weights, part| {
        let pass = loss::forward(shape, weights, part, device);
        let gradients =
            Tensor::run_backward(&[pass.loss / words], &pass.weights.values().collect::<Vec<_>>(), false, false);
        (pass.word_loss.double_value(&[]), gradients)
    });
    let loss = parts.iter().map(|part| part.0).sum::<f64>() / words;
    ensure!(loss.is_finite(), "the loss is {loss} at step {}; try lower rates", state.progress.steps);
    let mut gradients: Vec<Vec<Tensor>> = state.slots.iter().map(|_| Vec::new()).collect();
    for (_, part) in parts {
        gradients.iter_mut().zip(part).for_each(|(all, one)| all.push(one));
    }

    let step = state.progress.steps + 1;
    let left = 1.0 - state.progress.steps as f64 / schedule.steps as f64;
    let factor = (step as f64 / WARM_UP).min(left / COOL_DOWN).min(1.0);
    let rates = Rates { muon: schedule.muon_rate * factor, adam: schedule.adam_rate * factor };
    state.slots.par_iter_mut().zip(gradients).with_max_len(1).for_each(|(slot, parts)| {
        tch::set_num_threads(1);
        parts.into_iter().reduce(|sum, part| sum + part).inspect(|gradient| slot.update(gradient, &rates, step));
    });
    state.progress.steps = step;
    state.progress.examples += batch.len();
    state.progress.seconds += start.elapsed().as_secs_f64();
    Ok(loss)
}

/// The loss for each word of an even spread of the wanted samples.
fn validate(state: &Checkpoint, samples: &[Sample], wanted: fn(&Sample) -> bool) -> Option<f64> {
    let all: Vec<&Sample> = samples.iter().filter(|sample| wanted(sample)).collect();
    let mut chosen: Vec<&Sample> = all.iter().copied().step_by(all.len() / VALIDATION_SAMPLES + 1).collect();
    chosen.sort_by_key(|sample| sample.input.words.len());
    let (shape, device) = (state.progress.shape, state.device);
    let measure = |weights, part: &[&Sample]| {
        tch::no_grad(|| loss::forward(shape, weights, part, device).word_loss.double_value(&[]))
    };
    (!chosen.is_empty())
        .then(|| in_parts(state, &chosen, measure).iter().sum::<f64>() / loss::word_count(&chosen) as f64)
}
