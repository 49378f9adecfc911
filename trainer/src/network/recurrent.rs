//! The three networks of Loyola et al. (2018). Section and equation numbers are theirs.

use std::ops::Range;

use git_describe_change::digest::raw;
use git_describe_change::model::input::Form;
use git_describe_change::model::onnx::IMPOSSIBLE;
use git_describe_change::model::vocabulary::PIECES_PER_WORD;

use super::{Backend, Context, DecoderInputs, Logits, PIECES, Shape};

const PERSPECTIVES: i64 = 4;
/// Keeps the zero vector of a blank from being divided by zero.
pub const TINY: f64 = 1e-8;
/// The decoder's hidden state and cell.
pub const STATES: [&str; 2] = ["state.hidden", "state.cell"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Encoder {
    /// A BiLSTM over the diff
    Baseline,
    /// The baseline, with a summary of the file's code and docstrings
    Content,
    /// Added and removed tokens apart, matched against each other
    Structure,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Backward,
}

/// Each but the first works along the last axis.
#[derive(Clone, Copy)]
pub enum Function {
    Tanh,
    Softmax,
    /// Scales to length 1.
    Unit,
    /// Drops the axis.
    Largest,
    /// From a word's pieces to one channel: 1 for a word and 0 for a blank.
    IsPresent,
}

/// What these networks need beyond the transformer's operations.
pub trait Recurrent: Backend {
    fn slice(&self, x: &Self::Value, axis: i64, range: Range<usize>) -> Self::Value;
    fn join(&self, parts: &[&Self::Value], axis: i64) -> Self::Value;
    fn reshape(&self, x: &Self::Value, size: &[i64]) -> Self::Value;
    fn permute(&self, x: &Self::Value, order: &[i64]) -> Self::Value;
    fn offset(&self, x: &Self::Value, amount: f64) -> Self::Value;
    fn map(&self, function: Function, x: &Self::Value) -> Self::Value;
    fn perspectives(&self, name: &str, size: [i64; 3]) -> Self::Value;
    /// An LSTM over the positions that are present, and at least the first. Returns the state at
    /// each position, zero past the end, and the last state that it reached.
    fn read(
        &self,
        name: &str,
        x: &Self::Value,
        present: &Self::Value,
        width: i64,
        direction: Direction,
    ) -> [Self::Value; 2];
    /// The decoder's LSTM, going on from `STATES`.
    fn write(&self, name: &str, x: &Self::Value, start: [&Self::Value; 2]) -> Self::Value;
}

/// What a BiLSTM made of a sequence; in each pair, the forward direction is first.
struct Pass<V> {
    states: [V; 2],
    last: [V; 2],
    present: V,
}

struct Layers<'a, B> {
    on: &'a B,
    shape: Shape,
}

impl<B: Recurrent> Layers<'_, B> {
    fn both(&self, pair: &[B::Value; 2]) -> B::Value {
        self.on.join(&pair.each_ref(), 2)
    }

    fn bilstm(&self, name: &str, x: &B::Value, present: B::Value) -> Pass<B::Value> {
        let read = |direction| self.on.read(&format!("{name}.{direction:?}"), x, &present, self.shape.width, direction);
        let ([ahead, end], [behind, start]) = (read(Direction::Forward), read(Direction::Backward));
        Pass { states: [ahead, behind], last: [end, start], present }
    }

    fn read_words(&self, name: &str, pieces: &B::Value) -> Pass<B::Value> {
        self.bilstm(name, &self.on.embed(PIECES, self.shape.pieces, pieces), self.on.map(Function::IsPresent, pieces))
    }

    /// `[batch, 1, position]`: what hides the blanks from a softmax or a maximum.
    fn blanks(&self, present: &B::Value) -> B::Value {
        self.on.transpose(&self.on.scale(&self.on.offset(present, -1.0), f64::from(-IMPOSSIBLE)))
    }

    /// Section 3.1: one vector for the file's documented lines.
    fn content(&self, pieces: &B::Value) -> B::Value {
        let Self { on, shape } = *self;
        let (lines, words) = (raw::LINES as i64, raw::LINE_WORDS as i64);
        let read = |name, range| {
            let each = on.reshape(&on.slice(pieces, 1, range), &[-1, words, PIECES_PER_WORD as i64]);
            self.read_words(name, &each)
        };
        let (code, docstrings) = (read("code", raw::CODE), read("docstring", raw::DOCSTRINGS));
        let vectors = on.join(&[&self.both(&code.last), &self.both(&docstrings.last)], 2);
        let vectors = on.reshape(&vectors, &[-1, lines, 4 * shape.width]);
        let present = on.reshape(&on.slice(&code.present, 1, 0..1), &[-1, lines, 1]);
        let [_, summary] = on.read("lines", &vectors, &present, shape.width, Direction::Forward);
        summary
    }

    /// Equation 10 for every pair of positions: `[batch, perspective, own, other]`.
    fn cosines(&self, name: &str, own: (&B::Value, usize), other: (&B::Value, usize)) -> B::Value {
        let Self { on, shape } = *self;
        let weights = on.perspectives(name, [PERSPECTIVES, 1, shape.width]);
        let weighted = |(x, length): (&B::Value, usize)| {
            on.map(Function::Unit, &on.multiply(&on.reshape(x, &[-1, 1, length as i64, shape.width]), &weights))
        };
        on.matmul(&weighted(own), &on.permute(&weighted(other), &[0, 1, 3, 2]))
    }

    /// Section 3.3: one side's full and max-pooling matches with the other, read by a second BiLSTM.
    fn matched(&self, own: &Pass<B::Value>, other: &Pass<B::Value>) -> Pass<B::Value> {
        let (on, length) = (self.on, raw::ADDED.len());
        let blanks = on.reshape(&self.blanks(&other.present), &[-1, 1, 1, length as i64]);
        let matches = [0, 1].map(|way| {
            let states = (&own.states[way], length);
            let full = self.cosines(&format!("full{way}"), states, (&other.last[way], 1));
            let each = on.add(&self.cosines(&format!("pooled{way}"), states, (&other.states[way], length)), &blanks);
            self.both(&[full, each].map(|cosines| on.transpose(&on.map(Function::Largest, &cosines))))
        });
        self.bilstm("matches", &self.both(&matches), on.scale(&own.present, 1.0))
    }
}

pub fn encode<B: Recurrent>(on: &B, shape: Shape, encoder: Encoder, pieces: &B::Value) -> Context<B::Value> {
    let layers = Layers { on, shape };
    let read = |range| layers.read_words("diff", &on.slice(pieces, 1, range));
    let (memory, present, last) = match encoder {
        Encoder::Baseline => {
            let diff = read(raw::DIFF);
            (layers.both(&diff.states), diff.present, layers.both(&diff.last))
        }
        Encoder::Content => {
            let (diff, summary) = (read(raw::DIFF), layers.content(pieces));
            let memory = on.join(&[&layers.both(&diff.states), &on.multiply(&diff.present, &summary)], 2);
            (memory, diff.present, on.join(&[&layers.both(&diff.last), &summary], 2))
        }
        Encoder::Structure => {
            let (added, removed) = (read(raw::ADDED), read(raw::REMOVED));
            let (added, removed) = (layers.matched(&added, &removed), layers.matched(&removed, &added));
            let memory = on.join(&[&layers.both(&added.states), &layers.both(&removed.states)], 1);
            let last = on.join(&[&layers.both(&added.last), &layers.both(&removed.last)], 2);
            (memory, on.join(&[&added.present, &removed.present], 1), last)
        }
    };
    let width = 2 * shape.width;
    let starts = STATES.map(|name| (name, on.bias(name, &on.linear(name, &last, width))));
    // Luong's general attention, with its matrix applied to the diff once instead of at each step.
    let keys = on.transpose(&on.linear("attention", &memory, width));
    let parts = [("keys", keys), ("memory", memory), ("blanks", layers.blanks(&present))];
    parts.into_iter().chain(starts).map(|(name, value)| (name.to_owned(), value)).collect()
}

pub fn decode<B: Recurrent>(
    on: &B,
    shape: Shape,
    context: &Context<B::Value>,
    inputs: &DecoderInputs<B::Value>,
) -> Logits<B::Value> {
    let words = on.embed(PIECES, shape.pieces, &inputs.pieces);
    let state = on.write("decoder", &words, STATES.map(|name| &context[name]));
    let attention = on.map(Function::Softmax, &on.add(&on.matmul(&state, &context["keys"]), &context["blanks"]));
    let seen = on.matmul(&attention, &context["memory"]);
    let x = on.map(Function::Tanh, &on.linear("combine", &on.join(&[&state, &seen], 2), 2 * shape.width));
    let output = |name, count| on.bias(name, &on.linear(name, &x, count));
    Logits {
        words: output("words", shape.words),
        // These networks cannot copy.
        copies: on.offset(&inputs.used, f64::from(IMPOSSIBLE)),
        forms: output("forms", Form::COUNT as i64),
    }
}
