//! Muon (Jordan et al., 2024) for the hidden matrices, and AdamW for everything else.

use tch::Tensor;

const MOMENTUM: f64 = 0.95;
const BETAS: (f64, f64) = (0.9, 0.98);
const WEIGHT_DECAY: f64 = 0.03;

/// One weight with its gradient's running moments.
pub struct Slot {
    pub name: String,
    pub weight: Tensor,
    pub mean: Tensor,
    pub square: Tensor,
}

pub struct Rates {
    pub muon: f64,
    pub adam: f64,
}

impl Slot {
    pub fn new(name: String, weight: Tensor) -> Self {
        Self { name, mean: weight.detach().zeros_like(), square: weight.detach().zeros_like(), weight }
    }

    /// `step` counts from 1.
    pub fn update(&mut self, gradient: &Tensor, rates: &Rates, step: usize) {
        let mut weight = self.weight.detach();
        let is_projection = self.name.ends_with(".weight");
        let (rate, direction) = match weight.size()[..] {
            [inputs, outputs] if is_projection && outputs >= 16 => {
                let _ = self.mean.lerp_(gradient, 1.0 - MOMENTUM);
                (
                    rates.muon,
                    orthogonalize(&gradient.lerp(&self.mean, MOMENTUM))
                        * (outputs as f64 / inputs as f64).max(1.0).sqrt(),
                )
            }
            _ => {
                let _ = self.mean.lerp_(gradient, 1.0 - BETAS.0);
                let _ = self.square.lerp_(&gradient.square(), 1.0 - BETAS.1);
                let correction = (1.0 - BETAS.1.powi(step as i32)).sqrt() / (1.0 - BETAS.0.powi(step as i32));
                // A narrow projection sums a step over all its inputs, so it takes smaller ones.
                (
                    rates.adam * if is_projection { 0.2 } else { 1.0 },
                    &self.mean / (self.square.sqrt() + 1e-9) * correction,
                )
            }
        };
        if weight.dim() == 2 {
            weight *= 1.0 - rate * WEIGHT_DECAY;
        }
        weight -= direction * rate;
    }
}

/// Five Newton-Schulz steps bring every singular value near 1.
fn orthogonalize(matrix: &Tensor) -> Tensor {
    if matrix.size()[0] > matrix.size()[1] {
        return orthogonalize(&matrix.tr()).tr();
    }
    (0..5).fold(matrix / (matrix.norm() + 1e-12), |x, _| {
        let gram = x.matmul(&x.tr());
        &x * 3.4445 + (&gram * -4.7750f64 + gram.matmul(&gram) * 2.0315).matmul(&x)
    })
}
