//! A run's whole state in one file, so that stopping at any moment loses only the last steps.

use std::path::Path;

use anyhow::{Context, Result};
use git_describe_change::files;
use serde::{Deserialize, Serialize};
use tch::{Device, Tensor};

use super::optimizer::Slot;
use crate::network::Shape;
use crate::network::torch::Weights;
use crate::vocabulary::VocabularyFiles;

#[derive(Clone, Serialize, Deserialize)]
pub struct Progress {
    pub shape: Shape,
    pub vocabulary: VocabularyFiles,
    pub steps: usize,
    pub examples: usize,
    pub seconds: f64,
    pub has_literal_voice: bool,
    /// The manifest's notes on the model that the run started from, as JSON.
    pub earlier: String,
}

pub struct Checkpoint {
    pub progress: Progress,
    pub slots: Vec<Slot>,
    pub device: Device,
}

type StoredSlot = (String, Vec<i64>, [Vec<f32>; 3]);

impl Checkpoint {
    /// With no weights yet.
    pub fn new(shape: Shape, vocabulary: VocabularyFiles, device: Device) -> Self {
        let earlier = serde_json::Value::Null.to_string();
        let progress =
            Progress { shape, vocabulary, steps: 0, examples: 0, seconds: 0.0, has_literal_voice: false, earlier };
        Self { progress, slots: Vec::new(), device }
    }

    pub fn start_from(&mut self, weights: Weights) {
        let slot =
            |(name, weight): (String, Tensor)| Slot::new(name, weight.detach().to(self.device).set_requires_grad(true));
        self.slots = weights.into_iter().map(slot).collect();
    }

    pub fn weights(&self) -> Weights {
        self.slots.iter().map(|slot| (slot.name.clone(), slot.weight.shallow_clone())).collect()
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        let values = |tensor: &Tensor| Vec::<f32>::try_from(tensor.detach().to(Device::Cpu).reshape(-1));
        let store = |slot: &Slot| {
            Ok((
                slot.name.clone(),
                slot.weight.size(),
                [values(&slot.weight)?, values(&slot.mean)?, values(&slot.square)?],
            ))
        };
        let slots: Vec<StoredSlot> = self.slots.iter().map(store).collect::<Result<_>>()?;
        files::replace(path, &postcard::to_stdvec(&(&self.progress, slots))?)
    }

    pub fn load(path: &Path, device: Device) -> Result<Option<Self>> {
        let Some(bytes) = files::read_if_present(path)? else { return Ok(None) };
        let (progress, slots): (Progress, Vec<StoredSlot>) =
            postcard::from_bytes(&bytes).with_context(|| format!("{} is not a checkpoint", path.display()))?;
        let restore = |(name, size, values): StoredSlot| {
            let [weight, mean, square] =
                values.map(|values| Tensor::from_slice(&values).reshape(&size[..]).to(device).copy());
            Slot { name, weight: weight.set_requires_grad(true), mean, square }
        };
        Ok(Some(Self { progress, slots: slots.into_iter().map(restore).collect(), device }))
    }
}
