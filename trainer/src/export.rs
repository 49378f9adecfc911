//! Writing a checkpoint out as a model folder.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use git_describe_change::files;
use git_describe_change::model::folder::{self, FORMAT_VERSION, Folder, Manifest};
use serde_json::json;
use tch::Device;

use crate::network::onnx::{self, Precision};
use crate::training::checkpoint::Checkpoint;
use crate::{corpus, mask};

/// Build the docstring mask and write the ONNX graphs, tokenizer and manifest.
#[derive(clap::Args)]
pub struct Args {
    /// The folder that `mine` filled
    pub corpus: PathBuf,
    pub checkpoint: PathBuf,
    /// The model folder to write
    pub model: PathBuf,
    #[arg(long, value_enum, default_value_t = Precision::Int8)]
    pub precision: Precision,
    /// The network's share of each step's probabilities; the mask has the rest
    #[arg(long, default_value_t = 0.99)]
    pub alpha: f32,
}

pub fn run(args: &Args) -> Result<()> {
    let state = Checkpoint::load(&args.checkpoint, Device::Cpu)?
        .with_context(|| format!("{} does not exist", args.checkpoint.display()))?;
    let progress = &state.progress;
    let corpus = corpus::list(&args.corpus)?;
    let mask = mask::build(&corpus, &progress.vocabulary.open()?)?;
    let [encoder, decoder] = tch::no_grad(|| onnx::export(progress.shape, &state.weights(), args.precision))?;
    let training = json!({
        "shape": progress.shape,
        "repositories": corpus.len(),
        "steps": progress.steps,
        "examples": progress.examples,
        "minutes": (progress.seconds / 60.0).round(),
        "continues": serde_json::from_str::<serde_json::Value>(&progress.earlier)?,
    });
    let manifest = Manifest {
        format_version: FORMAT_VERSION,
        alpha: args.alpha,
        has_literal_voice: progress.has_literal_voice,
        training,
    };

    fs::create_dir_all(&args.model).with_context(|| format!("cannot create {}", args.model.display()))?;
    let write = |name: &str, content: &[u8]| files::replace(&args.model.join(name), content);
    write(folder::ENCODER, &encoder)?;
    write(folder::DECODER, &decoder)?;
    write(folder::TOKENIZER, progress.vocabulary.tokenizer.as_bytes())?;
    write(folder::WORDS, progress.vocabulary.words.as_bytes())?;
    write(folder::MASK, &postcard::to_stdvec(&mask)?)?;
    if !args.model.join(folder::CHOOSER).exists() {
        write(folder::CHOOSER, &Folder::Embedded.read(folder::CHOOSER)?)?;
    }
    write(folder::MANIFEST, format!("{}\n", serde_json::to_string_pretty(&manifest)?).as_bytes())
}
