//! A small network that foresees how a reader would grade a candidate.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::features::{self, Features};
use crate::model::folder::{CHOOSER, Folder};
use crate::model::softmax;

/// Logits for `keep`, `vague` and bad, then the overlap with the author's words from 0 to 1.
pub const OUTPUTS: usize = 4;

/// Each row is one unit's weights followed by its bias.
#[derive(Serialize, Deserialize)]
pub struct Chooser {
    pub hidden: Vec<Vec<f32>>,
    /// Reads the features and then the hidden units.
    pub output: Vec<Vec<f32>>,
    /// How many good subjects one false subject costs.
    pub cost_of_bad: f32,
    pub worth_of_overlap: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct Verdict {
    /// The chance that a reader would commit it as it is.
    pub keep: f32,
    /// The chance that it is false or garbled.
    pub bad: f32,
    pub utility: f32,
}

impl Chooser {
    pub fn load(folder: Folder) -> Result<Self> {
        let chooser: Self = folder.json(CHOOSER)?;
        let has_width = |rows: &[Vec<f32>], width: usize| rows.iter().all(|row| row.len() == width + 1);
        let fits = has_width(&chooser.hidden, features::COUNT)
            && has_width(&chooser.output, features::COUNT + chooser.hidden.len());
        ensure!(fits && chooser.output.len() == OUTPUTS, "{CHOOSER} has the wrong shape");
        Ok(chooser)
    }

    pub fn judge(&self, features: &Features) -> Verdict {
        let unit =
            |row: &[f32], inputs: &[f32]| row.iter().zip(inputs.iter().chain(&[1.0])).map(|(a, b)| a * b).sum::<f32>();
        let hidden = self.hidden.iter().map(|row| unit(row, features).tanh());
        let inputs: Vec<f32> = features.iter().copied().chain(hidden).collect();
        let outputs: Vec<f32> = self.output.iter().map(|row| unit(row, &inputs)).collect();
        let grades = softmax(outputs[..3].to_vec());
        let (keep, bad) = (grades[0], grades[2]);
        Verdict { keep, bad, utility: keep - self.cost_of_bad * bad + self.worth_of_overlap * outputs[3] }
    }
}
