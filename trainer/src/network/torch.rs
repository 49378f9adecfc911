//! The network's operations on libtorch tensors.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;

use tch::{Device, Kind, Tensor};

use super::recurrent::{Direction, Function};
use super::{Backend, PIECES, Recurrent, Shape, Sight};

pub type Weights = BTreeMap<String, Tensor>;

/// Handles to the same weights, for another thread.
pub fn share(weights: &Weights) -> Weights {
    weights.iter().map(|(name, tensor)| (name.clone(), tensor.shallow_clone())).collect()
}

pub struct Torch {
    pub shape: Shape,
    /// A weight that is missing is created on first use.
    pub weights: RefCell<Weights>,
    /// `[batch, 1, position]`: 0 for a word of the digest, a large negative number for padding.
    pub padding: Tensor,
}

impl Torch {
    fn weight(&self, name: &str, initial: impl FnOnce((Kind, Device)) -> Tensor) -> Tensor {
        let create = || initial((Kind::Float, self.padding.device())).set_requires_grad(true);
        self.weights.borrow_mut().entry(name.to_owned()).or_insert_with(create).shallow_clone()
    }

    /// The state after each step, from a hidden state and a cell of `[1, batch, channel]`.
    fn run_lstm(&self, name: &str, x: &Tensor, start: [Tensor; 2]) -> Tensor {
        let width = channels(&start[0]);
        let weight = |part: &str, size: &[i64]| {
            self.weight(&format!("{name}.{part}"), |options| {
                (Tensor::rand(size, options) * 2.0 - 1.0) / (width as f64).sqrt()
            })
        };
        let bias = weight("bias", &[4 * width]);
        let none = bias.zeros_like();
        let weights = [weight("input", &[4 * width, channels(x)]), weight("hidden", &[4 * width, width]), bias, none];
        x.lstm(&start, &weights, true, 1, 0.0, true, false, true).0
    }
}

fn channels(x: &Tensor) -> i64 {
    x.size()[x.dim() - 1]
}

impl Backend for Torch {
    type Value = Tensor;

    fn embed(&self, table: &str, rows: i64, ids: &Tensor) -> Tensor {
        let is_padded = table == PIECES;
        let weight = self.weight(table, |options| {
            let values = Tensor::randn([rows, self.shape.width], options) * if is_padded { 0.5 } else { 0.2 };
            let _ = values.narrow(0, 0, is_padded.into()).zero_();
            values
        });
        let offsets = Tensor::arange_start_step(0, ids.numel() as i64, channels(ids), (Kind::Int64, ids.device()));
        let padding = is_padded.then_some(0);
        let sums = Tensor::embedding_bag_padding_idx(
            &weight,
            &ids.reshape(-1),
            &offsets,
            false,
            0,
            false,
            None::<Tensor>,
            false,
            padding,
        )
        .0;
        sums.view([ids.size()[0], ids.size()[1], self.shape.width])
    }

    fn unembed(&self, x: &Tensor) -> Tensor {
        x.matmul(&self.weights.borrow()[PIECES].narrow(0, 1, self.shape.words).tr())
    }

    fn linear(&self, name: &str, x: &Tensor, outputs: i64) -> Tensor {
        // What writes into a sum starts at zero, so that each block starts as the identity.
        let spread = if name.ends_with(".out") { 0.0 } else { (channels(x) as f64).powf(-0.5) };
        x.matmul(
            &self.weight(&format!("{name}.weight"), |options| Tensor::randn([channels(x), outputs], options) * spread),
        )
    }

    fn bias(&self, name: &str, x: &Tensor) -> Tensor {
        x + self.weight(&format!("{name}.bias"), |options| Tensor::zeros([channels(x)], options))
    }

    fn norm(&self, name: &str, x: &Tensor) -> Tensor {
        let gain = self.weight(&format!("{name}.gain"), |options| Tensor::ones([channels(x)], options));
        x.layer_norm([channels(x)], Some(gain), None, 1e-5, false)
    }

    fn add(&self, a: &Tensor, b: &Tensor) -> Tensor {
        a + b
    }

    fn multiply(&self, a: &Tensor, b: &Tensor) -> Tensor {
        a * b
    }

    fn scale(&self, x: &Tensor, factor: f64) -> Tensor {
        x * factor
    }

    fn relu(&self, x: &Tensor) -> Tensor {
        x.relu()
    }

    fn matmul(&self, a: &Tensor, b: &Tensor) -> Tensor {
        a.matmul(b)
    }

    fn transpose(&self, x: &Tensor) -> Tensor {
        x.transpose(1, 2)
    }

    fn shift(&self, x: &Tensor) -> Tensor {
        x.constant_pad_nd([0, 0, 1, -1])
    }

    fn split_heads(&self, x: &Tensor, _: Sight) -> Tensor {
        x.unflatten(2, [self.shape.heads, -1]).transpose(1, 2)
    }

    /// Training sees all steps at once.
    fn remember(&self, _: &str, x: Tensor) -> Tensor {
        x
    }

    fn attend(&self, query: &Tensor, keys: &Tensor, values: &Tensor, sight: Sight) -> Tensor {
        let mask = (sight == Sight::Digest).then(|| self.padding.unsqueeze(1));
        Tensor::scaled_dot_product_attention(query, keys, values, mask, 0.0, sight == Sight::Earlier, None, false)
            .transpose(1, 2)
            .flatten(2, 3)
    }
}

impl Recurrent for Torch {
    fn slice(&self, x: &Tensor, axis: i64, range: Range<usize>) -> Tensor {
        x.narrow(axis, range.start as i64, range.len() as i64)
    }

    fn join(&self, parts: &[&Tensor], axis: i64) -> Tensor {
        Tensor::cat(parts, axis)
    }

    fn reshape(&self, x: &Tensor, size: &[i64]) -> Tensor {
        x.reshape(size)
    }

    fn permute(&self, x: &Tensor, order: &[i64]) -> Tensor {
        x.permute(order)
    }

    fn offset(&self, x: &Tensor, amount: f64) -> Tensor {
        x + amount
    }

    fn map(&self, function: Function, x: &Tensor) -> Tensor {
        match function {
            Function::Tanh => x.tanh(),
            Function::Softmax => x.softmax(-1, Kind::Float),
            Function::Unit => x / (x.square().sum_dim_intlist(-1, true, Kind::Float) + super::recurrent::TINY).sqrt(),
            Function::Largest => x.max_dim(-1, false).0,
            Function::IsPresent => x.narrow(-1, 0, 1).ne(0).to_kind(Kind::Float),
        }
    }

    fn perspectives(&self, name: &str, size: [i64; 3]) -> Tensor {
        self.weight(name, |options| Tensor::randn(size, options))
    }

    fn read(&self, name: &str, x: &Tensor, present: &Tensor, width: i64, direction: Direction) -> [Tensor; 2] {
        let last = present.sum_dim_intlist(1, true, Kind::Int64).clamp_min(1) - 1;
        let steps = Tensor::arange(x.size()[1], (Kind::Int64, x.device())).view([1, -1, 1]);
        let pick = |x: &Tensor, steps: &Tensor| x.gather(1, &steps.expand([-1, -1, channels(x)], false), false);
        // Turning only the words round leaves the padding at the end, where it affects nothing.
        let turned = |x: &Tensor| match direction {
            Direction::Forward => x.shallow_clone(),
            Direction::Backward => pick(x, &(&last - &steps).clamp_min(0)),
        };
        let zeros = || Tensor::zeros([1, x.size()[0], width], (Kind::Float, x.device()));
        let states = self.run_lstm(name, &turned(x), [zeros(), zeros()]);
        [turned(&states) * steps.le_tensor(&last), pick(&states, &last)]
    }

    fn write(&self, name: &str, x: &Tensor, start: [&Tensor; 2]) -> Tensor {
        self.run_lstm(name, x, start.map(|state| state.transpose(0, 1)))
    }
}
