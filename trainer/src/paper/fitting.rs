//! The paper's optimiser schedule.

use anyhow::{Result, ensure};
use tch::{COptimizer, Device};

use crate::network::Network;
use crate::network::torch::{Weights, share};
use crate::training::samples::Sample;
use crate::training::{self, loss};

const FIRST_RATE: f64 = 1e-3;
/// Applied after each pass that does not lower the validation loss.
const DECAY: f64 = 0.8;
const LAST_RATE: f64 = 1e-4;
const BATCH: usize = 32;

pub struct Fitted {
    /// Those with the lowest validation loss.
    pub weights: Weights,
    pub loss: f64,
    pub passes: usize,
}

pub fn fit(network: Network, training: &[Sample], validation: &[Sample], max_passes: usize) -> Result<Fitted> {
    tch::set_num_threads(1);
    let weights = training::initial_weights(network, &training[0], 1, Device::Cpu);
    let mut adam = COptimizer::adam(FIRST_RATE, 0.9, 0.999, 0.0, 1e-8, false)?;
    weights.values().try_for_each(|weight| adam.add_parameters(weight, 0))?;
    let run = |batch: &[&Sample]| loss::forward(network, share(&weights), batch, Device::Cpu);

    let (mut order, validation) = (Vec::from_iter(training), Vec::from_iter(validation));
    let (mut rate, mut random) = (FIRST_RATE, fastrand::Rng::with_seed(1));
    let mut best = Fitted { weights: Weights::new(), loss: f64::INFINITY, passes: 0 };
    while rate >= LAST_RATE && best.passes < max_passes {
        adam.set_learning_rate(rate)?;
        random.shuffle(&mut order);
        for batch in order.chunks(BATCH) {
            adam.zero_grad()?;
            (run(batch).loss / loss::word_count(batch) as f64).backward();
            adam.step()?;
        }
        let total =
            tch::no_grad(|| validation.chunks(BATCH).map(|batch| run(batch).word_loss.double_value(&[])).sum::<f64>());
        let loss = total / loss::word_count(&validation) as f64;
        ensure!(loss.is_finite(), "the validation loss is {loss}");
        best.passes += 1;
        if loss < best.loss {
            best.weights = weights.iter().map(|(name, weight)| (name.clone(), weight.detach().copy())).collect();
            best.loss = loss;
        } else {
            rate *= DECAY;
        }
    }
    Ok(best)
}
