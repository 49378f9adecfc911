//! Each network is written once. `torch` runs it for training and `onnx` writes it out as graphs.

pub mod onnx;
mod recurrent;
pub mod torch;
mod transformer;

use std::collections::BTreeMap;

use git_describe_change::digest::View;
use git_describe_change::model::vocabulary::Vocabulary;
use serde::{Deserialize, Serialize};

pub use recurrent::{Encoder, Recurrent};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, clap::Args)]
pub struct Shape {
    #[arg(long, default_value_t = 192)]
    pub width: i64,
    #[arg(long, default_value_t = 4)]
    pub heads: i64,
    /// The width inside each feed-forward block
    #[arg(long, default_value_t = 512)]
    pub inner_width: i64,
    #[arg(long, default_value_t = 3)]
    pub encoder_layers: usize,
    #[arg(long, default_value_t = 2)]
    pub decoder_layers: usize,
    /// Words that can be written without copying
    #[arg(long, default_value_t = 3500)]
    pub words: i64,
    #[arg(long, default_value_t = 9000)]
    pub pieces: i64,
}

impl Shape {
    pub fn of_paper(width: i64, vocabulary: &Vocabulary) -> Self {
        Self { width, heads: 1, inner_width: 0, encoder_layers: 1, decoder_layers: 1, words: 0, pieces: 0 }
            .fitting(vocabulary)
    }

    pub fn fitting(self, vocabulary: &Vocabulary) -> Self {
        Self { words: vocabulary.word_count() as i64, pieces: vocabulary.piece_count() as i64, ..self }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sight {
    /// Every position of the digest.
    Digest,
    /// The subject so far.
    Earlier,
}

/// Operations on values shaped `[batch, position, channel]`. Weights are found by name.
pub trait Backend {
    type Value;

    /// The sum of a table's rows over the last axis of `ids`.
    fn embed(&self, table: &str, rows: i64, ids: &Self::Value) -> Self::Value;
    /// Dot products with the rows of the pieces that are whole words.
    fn unembed(&self, x: &Self::Value) -> Self::Value;
    fn linear(&self, name: &str, x: &Self::Value, outputs: i64) -> Self::Value;
    fn bias(&self, name: &str, x: &Self::Value) -> Self::Value;
    fn norm(&self, name: &str, x: &Self::Value) -> Self::Value;
    fn add(&self, a: &Self::Value, b: &Self::Value) -> Self::Value;
    fn multiply(&self, a: &Self::Value, b: &Self::Value) -> Self::Value;
    fn scale(&self, x: &Self::Value, factor: f64) -> Self::Value;
    fn relu(&self, x: &Self::Value) -> Self::Value;
    fn matmul(&self, a: &Self::Value, b: &Self::Value) -> Self::Value;
    /// Swaps positions and channels.
    fn transpose(&self, x: &Self::Value) -> Self::Value;
    /// Each position gets the value of the one before it.
    fn shift(&self, x: &Self::Value) -> Self::Value;
    /// To `[batch, head, position, channel]`, for attention with that sight.
    fn split_heads(&self, x: &Self::Value, sight: Sight) -> Self::Value;
    /// Split keys or values, after those of the earlier steps.
    fn remember(&self, name: &str, x: Self::Value) -> Self::Value;
    /// Takes split heads and joins them again.
    fn attend(&self, query: &Self::Value, keys: &Self::Value, values: &Self::Value, sight: Sight) -> Self::Value;
}

/// What the encoder hands to the decoder.
pub type Context<V> = BTreeMap<String, V>;

/// See `Steps` and `Input` in the library.
pub struct DecoderInputs<V> {
    pub pieces: V,
    pub position: V,
    pub read: V,
    pub follows: V,
    pub used: V,
    pub mentions: V,
}

/// Words and copies share one softmax.
pub struct Logits<V> {
    pub words: V,
    pub copies: V,
    pub forms: V,
}

pub const PIECES: &str = "pieces.table";

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Network {
    pub shape: Shape,
    /// One of the paper's networks, which use only the shape's width and vocabulary. None is the transformer.
    pub paper: Option<Encoder>,
}

impl From<Shape> for Network {
    fn from(shape: Shape) -> Self {
        Self { shape, paper: None }
    }
}

impl Network {
    pub fn view(&self) -> View {
        if self.paper.is_some() { View::Raw } else { View::Digest }
    }

    pub fn encode<B: Recurrent>(&self, on: &B, pieces: &B::Value, features: &B::Value) -> Context<B::Value> {
        match self.paper {
            Some(encoder) => recurrent::encode(on, self.shape, encoder, pieces),
            None => self.shape.encode(on, pieces, features),
        }
    }

    pub fn decode<B: Recurrent>(
        &self,
        on: &B,
        context: &Context<B::Value>,
        inputs: &DecoderInputs<B::Value>,
    ) -> Logits<B::Value> {
        match self.paper {
            Some(_) => recurrent::decode(on, self.shape, context, inputs),
            None => self.shape.decode(on, context, inputs),
        }
    }
}
