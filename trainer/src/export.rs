//! Writing a checkpoint out as a model folder.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use git_describe_change::files;
use git_describe_change::model::folder::{self, FORMAT_VERSION, Folder, Manifest};
use git_describe_change::model::mask::Mask;
use serde_json::json;
use tch::Device;

use crate::network::Network;
use crate::network::onnx::{self, Precision};
use crate::network::torch::Weights;
use crate::training::checkpoint::Checkpoint;
use crate::vocabulary::VocabularyFiles;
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
    let parts = Parts {
        network: progress.shape.into(),
        weights: &state.weights(),
        vocabulary: &progress.vocabulary,
        mask: &mask::build(&corpus, &progress.vocabulary.open()?)?,
        has_literal_voice: progress.has_literal_voice,
        training: json!({
            "shape": progress.shape,
            "repositories": corpus.len(),
            "steps": progress.steps,
            "examples": progress.examples,
            "minutes": (progress.seconds / 60.0).round(),
            "continues": serde_json::from_str::<serde_json::Value>(&progress.earlier)?,
        }),
    };
    parts.write(&args.model, args.precision, args.alpha)
}

/// What a model folder is made from.
pub struct Parts<'a> {
    pub network: Network,
    pub weights: &'a Weights,
    pub vocabulary: &'a VocabularyFiles,
    pub mask: &'a Mask,
    pub has_literal_voice: bool,
    pub training: serde_json::Value,
}

impl Parts<'_> {
    /// A chooser that is already there stays; otherwise the folder gets the built-in one.
    pub fn write(&self, model: &Path, precision: Precision, alpha: f32) -> Result<()> {
        let [encoder, decoder] = tch::no_grad(|| onnx::export(self.network, self.weights, precision))?;
        let manifest = Manifest {
            format_version: FORMAT_VERSION,
            alpha,
            has_literal_voice: self.has_literal_voice,
            view: self.network.view(),
            training: self.training.clone(),
        };
        fs::create_dir_all(model).with_context(|| format!("cannot create {}", model.display()))?;
        let write = |name: &str, content: &[u8]| files::replace(&model.join(name), content);
        write(folder::ENCODER, &encoder)?;
        write(folder::DECODER, &decoder)?;
        write(folder::TOKENIZER, self.vocabulary.tokenizer.as_bytes())?;
        write(folder::WORDS, self.vocabulary.words.as_bytes())?;
        write(folder::MASK, &postcard::to_stdvec(self.mask)?)?;
        if !model.join(folder::CHOOSER).exists() {
            write(folder::CHOOSER, &Folder::Embedded.read(folder::CHOOSER)?)?;
        }
        write(folder::MANIFEST, format!("{}\n", serde_json::to_string_pretty(&manifest)?).as_bytes())
    }
}
