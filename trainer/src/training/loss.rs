//! One pass of the network over a batch.

use std::cell::RefCell;

use git_describe_change::model::input::Steps;
use git_describe_change::model::onnx::IMPOSSIBLE;
use git_describe_change::model::vocabulary::END;
use tch::{Device, Kind, Reduction, Tensor};

use super::samples::Sample;
use crate::network::torch::{Torch, Weights};
use crate::network::{DecoderInputs, Logits, Network};

const IGNORED: i64 = -100;
const FORM_WEIGHT: f64 = 0.5;
/// Asking which positions the subject uses teaches the encoder much faster than the words alone.
const SALIENCE_WEIGHT: f64 = 0.3;

pub struct Pass {
    #[cfg_attr(not(test), expect(dead_code, reason = "the parity test reads them"))]
    pub logits: Logits<Tensor>,
    /// The summed negative log likelihood of the subjects' words.
    pub word_loss: Tensor,
    /// The sum that training lowers.
    pub loss: Tensor,
    /// Any that were missing have been created.
    pub weights: Weights,
}

pub fn word_count(batch: &[&Sample]) -> usize {
    batch.iter().map(|sample| sample.words.len()).sum()
}

pub fn forward(network: impl Into<Network>, weights: Weights, batch: &[&Sample], device: Device) -> Pass {
    let network = network.into();
    let shape = network.shape;
    let positions = batch.iter().map(|sample| sample.input.words.len()).max().unwrap_or(0);
    let length = batch.iter().map(|sample| sample.words.len()).max().unwrap_or(0);
    let (mut pieces, mut features, mut mentions, mut steps) = (Vec::new(), Vec::new(), Vec::new(), Steps::default());
    let (mut sources, mut targets, mut forms) = (Vec::new(), Vec::new(), Vec::new());
    for Sample { input, words, forms: written } in batch {
        input.write_positions(positions, &mut pieces, &mut features);
        mentions.extend(input.mention_table(shape.words as usize));
        sources.extend((0..positions).map(|at| input.words.get(at).map_or(-1, |&word| i64::from(word))));
        for step in 0..length {
            input.write_step(words.get(..=step).unwrap_or_default(), positions, &mut steps);
            targets.push(if step < words.len() {
                i64::from(words.get(step + 1).copied().unwrap_or(END))
            } else {
                IGNORED
            });
            forms.push(
                step.checked_sub(1).and_then(|last| written.get(last)).map_or(IGNORED, |form| form.index() as i64),
            );
        }
    }
    let rows = batch.len() as i64;
    let integers = |values: &[i64], count: usize| Tensor::from_slice(values).view([rows, count as i64, -1]).to(device);
    let floats = |values: &[f32], width: usize| Tensor::from_slice(values).view([rows, -1, width as i64]).to(device);
    let (sources, targets) = (integers(&sources, 1), integers(&targets, length));

    let is_word = sources.ge(0).to_kind(Kind::Float);
    let torch = Torch { shape, weights: RefCell::new(weights), padding: (&is_word - 1.0) * f64::from(-IMPOSSIBLE) };
    let context = network.encode(&torch, &integers(&pieces, positions), &integers(&features, positions));
    let inputs = DecoderInputs {
        pieces: integers(&steps.pieces, length),
        position: Tensor::arange(length as i64, (Kind::Int64, device)).view([1, -1, 1]),
        read: floats(&steps.read, positions),
        follows: floats(&steps.follows, positions),
        used: floats(&steps.used, positions),
        mentions: floats(&mentions, shape.words as usize),
    };
    let logits = network.decode(&torch, &context, &inputs);

    // A word's probability is that of writing it plus that of copying it from any position.
    let all = Tensor::cat(&[&logits.words, &(&logits.copies + &torch.padding)], 2).log_softmax(2, Kind::Float);
    let is_copy = sources.eq_tensor(&targets);
    let columns =
        Tensor::arange_start(shape.words, shape.words + positions as i64, (Kind::Int64, device)).expand_as(&is_copy);
    let ways = all.gather(2, &Tensor::cat(&[&targets.clamp(0, shape.words - 1), &columns], 2), false);
    let is_right = Tensor::cat(&[&targets.lt(shape.words), &is_copy], 2);
    let likelihood = ways.masked_fill(&is_right.logical_not(), f64::from(IMPOSSIBLE)).logsumexp([2], true);
    let word_loss = -(likelihood * targets.ge(0)).sum(Kind::Float);

    let form_loss = logits.forms.flatten(0, 1).cross_entropy_loss::<Tensor>(
        &integers(&forms, length).view(-1),
        None,
        Reduction::Sum,
        IGNORED,
        0.0,
    );
    let is_used = is_copy.any_dim(1, true).to_kind(Kind::Float);
    let mut loss = &word_loss + form_loss * FORM_WEIGHT;
    if let Some(salience) = context.get("salience") {
        loss +=
            salience.binary_cross_entropy_with_logits(&is_used, Some(&is_word), None, Reduction::Sum) * SALIENCE_WEIGHT;
    }
    Pass { logits, word_loss, loss, weights: torch.weights.into_inner() }
}
