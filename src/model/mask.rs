//! The docstring mask: words that documentation ties to the code in a change become likelier.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::input::Input;
use super::vocabulary::Vocabulary;
use crate::digest::Digest;

/// Turns mean cosines into a distribution.
const SHARPNESS: f32 = 20.0;

#[derive(Serialize, Deserialize)]
pub struct Mask {
    /// For each piece of code, the word that stands for it; 0 if none does.
    pub medoids: Vec<u16>,
    pub dimensions: usize,
    /// Unit vectors of the words in the message-and-docstring embedding, times 127.
    pub vectors: Vec<i8>,
}

impl Mask {
    pub fn parse(bytes: &[u8], vocabulary: &Vocabulary) -> Result<Self> {
        let mask: Self = postcard::from_bytes(bytes)?;
        let words = vocabulary.word_count();
        ensure!(
            mask.medoids.len() == vocabulary.piece_count()
                && mask.dimensions > 0
                && Some(mask.vectors.len()) == words.checked_mul(mask.dimensions)
                && mask.medoids.iter().all(|&word| usize::from(word) < words),
            "its shape does not match the vocabulary"
        );
        Ok(mask)
    }

    /// Sums to 1 over the vocabulary. None if no piece of the change has a medoid.
    pub fn distribution(&self, digest: &Digest, input: &Input) -> Option<Vec<f32>> {
        let code = digest.tokens.iter().zip(&input.pieces).filter(|(token, _)| !token.field.is_history());
        let medoids = code.flat_map(|(_, pieces)| pieces).map(|&piece| usize::from(self.medoids[usize::from(piece)]));
        let (mut sum, mut count) = (vec![0.0; self.dimensions], 0);
        for word in medoids.filter(|&word| word != 0) {
            sum.iter_mut()
                .zip(&self.vectors[word * self.dimensions..])
                .for_each(|(sum, &value)| *sum += f32::from(value));
            count += 1;
        }
        let scale = SHARPNESS / (127.0 * 127.0 * count as f32);
        let similarity = |vector: &[i8]| scale * vector.iter().zip(&sum).map(|(&a, b)| f32::from(a) * b).sum::<f32>();
        (count > 0).then(|| super::softmax(self.vectors.chunks(self.dimensions).map(similarity).collect()))
    }
}
