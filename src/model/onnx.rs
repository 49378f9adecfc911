//! Running the two graphs. No other module talks to ort.
//!
//! Nothing here knows the network's inside. Every encoder output goes to the decoder input of the
//! same name. Those named `state.*` have one row for each beam, and come back as `next.state.*`.
//! A network that takes `padding` runs several changes at once; any other takes one at a time.

use std::borrow::Cow;
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow, ensure};
use ort::environment::Environment;
use ort::session::builder::GraphOptimizationLevel;
use ort::session::{Session, SessionInputValue};
use ort::value::{DynValue, Tensor};
use serde::Deserialize;

use super::folder::{DECODER, ENCODER, Folder};
use super::input::{Form, Input, Steps};
use super::vocabulary::PIECES_PER_WORD;
use crate::digest::{FEATURE_SIZES, Mention};

/// A logit that leaves no probability, such as that of a position past the end of its change.
pub const IMPOSSIBLE: f32 = -1e4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    /// The CPU, which finishes one change before CUDA has started
    #[default]
    Auto,
    Cpu,
    Cuda,
}

/// Keeps ONNX Runtime from sending telemetry; its own switch comes too late for that.
///
/// # Safety
/// No other thread may be running.
pub unsafe fn disable_telemetry() {
    // SAFETY: the caller is the only thread, so nothing else reads the environment.
    unsafe { std::env::set_var("ORT_DISABLE_TELEMETRY", "1") };
}

fn environment() -> Result<&'static Environment> {
    static LOADED: OnceLock<Result<Environment, String>> = OnceLock::new();
    let load = || -> Result<Environment> {
        ensure!(
            std::env::var_os("ORT_DISABLE_TELEMETRY").is_some(),
            "ORT_DISABLE_TELEMETRY=1 must be set before ONNX Runtime loads"
        );
        let library =
            crate::runtime::find().context("ONNX Runtime is not installed; `git describe-change install` gets it")?;
        let builder = ort::init_from(&library)
            .map_err(|error| anyhow!("cannot load ONNX Runtime from {}: {error}", library.display()))?;
        // Errors come back as values; logging them too would add lines to the hook's one.
        Ok(builder.with_telemetry(false).with_logger(std::sync::Arc::new(|_, _, _, _, _| {})).build()?)
    };
    LOADED.get_or_init(|| load().map_err(|error| format!("{error:#}"))).as_ref().map_err(|error| anyhow!("{error}"))
}

/// False if the library is missing, damaged or too old.
pub fn is_runtime_usable() -> bool {
    environment().is_ok()
}

fn open(folder: Folder, name: &str, provider: Provider) -> Result<Session> {
    let plain = |error: ort::Error<_>| anyhow!("{error}");
    let mut builder = Session::builder(environment()?)?.with_intra_threads(1).map_err(plain)?;
    // One run of a small graph never repays the time spent planning or optimising it.
    builder = builder.with_memory_pattern(false).map_err(plain)?;
    builder = builder.with_optimization_level(GraphOptimizationLevel::Disable).map_err(plain)?;
    if provider == Provider::Cuda {
        let cuda = ort::ep::CUDA::default().build().error_on_failure();
        builder = builder.with_execution_providers([cuda]).map_err(plain).context("CUDA is not available")?;
    }
    builder.commit_from_memory(&folder.read(name)?).with_context(|| format!("cannot open {name}"))
}

pub struct Network {
    encoder: Session,
    decoder: Session,
}

#[derive(Clone)]
struct State {
    name: String,
    shape: Vec<i64>,
    values: Vec<f32>,
}

/// Encoded changes, and the decoder's place in writing about them.
pub struct Decoding<'a> {
    decoder: &'a mut Session,
    takes_batches: bool,
    context: Vec<(String, DynValue)>,
    initial: Vec<State>,
    states: Vec<State>,
    changes: usize,
    /// The length of the longest input, to which the others are padded.
    pub positions: usize,
    pub word_count: usize,
}

/// Flattened, with one row for each beam of each change.
pub struct Logits {
    pub words: Vec<f32>,
    pub copies: Vec<f32>,
    /// For the word that was just read.
    pub forms: Vec<f32>,
}

impl Network {
    pub fn open(folder: Folder, provider: Provider) -> Result<Self> {
        Ok(Self { encoder: open(folder, ENCODER, provider)?, decoder: open(folder, DECODER, provider)? })
    }

    pub fn takes_batches(&self) -> bool {
        self.encoder.inputs().iter().any(|input| input.name() == "padding")
    }

    pub fn encode(&mut self, inputs: &[&Input], word_count: usize) -> Result<Decoding<'_>> {
        let (changes, takes_batches) = (inputs.len(), self.takes_batches());
        ensure!(changes == 1 || takes_batches, "{ENCODER} takes one change at a time");
        let positions = inputs.iter().map(|input| input.words.len()).max().unwrap_or(0);
        let (mut pieces, mut features, mut mentions, mut padding) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for input in inputs {
            input.write_positions(positions, &mut pieces, &mut features);
            mentions.extend(input.mention_table(word_count));
            padding.extend((0..positions).map(|at| if at < input.words.len() { 0.0 } else { IMPOSSIBLE }));
        }
        let mut given = ort::inputs![
            "pieces" => Tensor::from_array(([changes, positions, PIECES_PER_WORD], pieces))?,
            "features" => Tensor::from_array(([changes, positions, FEATURE_SIZES.len()], features))?,
        ];
        if takes_batches {
            given.push(("padding".into(), Tensor::from_array(([changes, 1, 1, positions], padding))?.into()));
        }
        let mentions = Tensor::from_array(([changes, Mention::FLAGS, word_count], mentions))?;
        let (mut context, mut initial) = (vec![("mentions".to_owned(), mentions.into_dyn())], Vec::new());
        for (name, value) in
            self.encoder.run(given).with_context(|| format!("{ENCODER} does not fit the other files"))?
        {
            match name.starts_with("state.") {
                true => initial.push(State::read(name, &value)?),
                false => context.push((name.to_string(), value)),
            }
        }
        let (decoder, states) = (&mut self.decoder, Vec::new());
        Ok(Decoding { decoder, takes_batches, context, initial, states, changes, positions, word_count })
    }
}

impl State {
    fn read(name: &str, value: &DynValue) -> Result<Self> {
        let (shape, values) = value.try_extract_tensor::<f32>()?;
        ensure!(shape.first().is_some_and(|&rows| rows > 0), "{name} has no rows");
        Ok(Self { name: name.to_owned(), shape: shape.to_vec(), values: values.to_vec() })
    }

    fn select(&self, rows: &[usize]) -> Result<Tensor<f32>> {
        let width = self.values.len() / self.shape[0] as usize;
        ensure!(rows.iter().all(|&row| row < self.shape[0] as usize), "{} of {DECODER} has too few rows", self.name);
        let values = rows.iter().map(|row| &self.values[row * width..][..width]).collect::<Vec<_>>().concat();
        Ok(Tensor::from_array(([&[rows.len() as i64], &self.shape[1..]].concat(), values))?)
    }
}

impl Decoding<'_> {
    /// Row `n` continues row `parents[n]` of the step before, and each change has as many rows as
    /// the others. Position 0 starts afresh, from row 0.
    pub fn step(&mut self, position: usize, parents: &[usize], steps: Steps) -> Result<Logits> {
        if position == 0 {
            self.states = self.initial.clone();
        }
        let rows = parents.len();
        let [outer, inner] = if self.takes_batches { [self.changes, rows / self.changes] } else { [rows, 1] };
        let shape = [outer, inner, self.positions];
        let mut inputs: Vec<(Cow<str>, SessionInputValue)> = ort::inputs![
            "pieces" => Tensor::from_array(([outer, inner, PIECES_PER_WORD], steps.pieces))?,
            "position" => Tensor::from_array(([1, 1, 1], vec![position as i64]))?,
            "read" => Tensor::from_array((shape, steps.read))?,
            "follows" => Tensor::from_array((shape, steps.follows))?,
            "used" => Tensor::from_array((shape, steps.used))?,
        ];
        inputs.extend(self.context.iter().map(|(name, value)| (name.into(), value.into())));
        for state in &self.states {
            inputs.push((state.name.clone().into(), state.select(parents)?.into()));
        }
        let outputs = self.decoder.run(inputs).with_context(|| format!("{DECODER} does not fit the other files"))?;
        let output = |name: &str| {
            State::read(name, outputs.get(name).with_context(|| format!("{DECODER} has no output {name}"))?)
        };
        for state in &mut self.states {
            *state = State { name: state.name.clone(), ..output(&format!("next.{}", state.name))? };
        }
        let logits = |name: &str, width: usize| -> Result<Vec<f32>> {
            let values = output(name)?.values;
            ensure!(values.len() == rows * width, "the output {name} of {DECODER} has the wrong shape");
            Ok(values)
        };
        Ok(Logits {
            words: logits("words", self.word_count)?,
            copies: logits("copies", self.positions)?,
            forms: logits("forms", Form::COUNT)?,
        })
    }
}
