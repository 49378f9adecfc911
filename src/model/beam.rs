//! Beam search over words and copies, with the docstring mask mixed in at each step.

use anyhow::Result;

use super::input::{Form, Input, MAX_STEPS, Steps};
use super::onnx::Decoding;
use super::softmax;
use super::vocabulary::{END, WordId};

const WIDTH: usize = 10;
/// Finished subjects to collect.
const WANTED: usize = 10;
/// Words less probable than this are not tried.
const UNLIKELY: f32 = 0.002;

#[derive(Clone, Debug, Default)]
pub struct Hypothesis {
    pub words: Vec<WordId>,
    pub forms: Vec<Form>,
    /// Of each word, and last of the end.
    pub log_probabilities: Vec<f32>,
}

impl Hypothesis {
    pub fn total(&self) -> f32 {
        self.log_probabilities.iter().sum()
    }

    fn extended(&self, word: WordId, log_probability: f32) -> Self {
        let mut next = self.clone();
        next.words.extend((word != END).then_some(word));
        next.log_probabilities.push(log_probability);
        next
    }
}

pub struct Search<'a> {
    pub decoding: Decoding<'a>,
    pub input: &'a Input,
    pub mask: Option<Vec<f32>>,
    pub alpha: f32,
}

impl Search<'_> {
    /// Each row's distribution over word ids. Also settles the form of each row's last word.
    fn advance(&mut self, opening: WordId, position: usize, rows: &mut [(usize, Hypothesis)]) -> Result<Vec<Vec<f32>>> {
        let positions = self.input.words.len();
        let mut steps = Steps::default();
        for (_, hypothesis) in rows.iter() {
            let written = if position == 0 { &[opening][..] } else { &hypothesis.words };
            self.input.write_step(written, positions, &mut steps);
        }
        let logits = self.decoding.step(position, &rows.iter().map(|row| row.0).collect::<Vec<_>>(), steps)?;
        if position > 0 {
            for ((_, hypothesis), forms) in rows.iter_mut().zip(logits.forms.chunks(Form::COUNT)) {
                let likeliest = (0..Form::COUNT).max_by(|&a, &b| forms[a].total_cmp(&forms[b]));
                hypothesis.forms.extend(likeliest.map(Form::from_index));
            }
        }
        let word_count = logits.words.len() / rows.len();
        let distribution = |(words, copies): (&[f32], &[f32])| {
            let mut probabilities = softmax([words, copies].concat());
            for (at, &word) in self.input.words.iter().enumerate() {
                probabilities[word as usize] += std::mem::take(&mut probabilities[word_count + at]);
            }
            if let Some(mask) = &self.mask {
                probabilities.iter_mut().for_each(|probability| *probability *= self.alpha);
                probabilities
                    .iter_mut()
                    .zip(mask)
                    .for_each(|(probability, mask)| *probability += (1.0 - self.alpha) * mask);
            }
            probabilities
        };
        Ok(logits.words.chunks(word_count).zip(logits.copies.chunks(positions)).map(distribution).collect())
    }

    /// Subjects that begin with `prefix` and whose every later word `may_follow` those before it.
    pub fn best(
        &mut self,
        opening: WordId,
        prefix: &[WordId],
        may_follow: &dyn Fn(&[WordId], WordId) -> bool,
    ) -> Result<Vec<Hypothesis>> {
        let mut live = vec![(0, Hypothesis::default())];
        let mut finished: Vec<Hypothesis> = Vec::new();
        for position in 0..MAX_STEPS {
            let distributions = self.advance(opening, position, &mut live)?;
            if let Some(&word) = prefix.get(position) {
                live = vec![(0, live[0].1.extended(word, 0.0))];
                continue;
            }
            // The first free word may have to be an unlikely one that the user has begun to type.
            let floor = if position == prefix.len() { 0.0 } else { UNLIKELY };
            let mut options: Vec<(f32, usize, WordId)> = Vec::new();
            for (row, ((_, hypothesis), probabilities)) in live.iter().zip(&distributions).enumerate() {
                let likely = probabilities.iter().zip(0..).filter(|(probability, _)| **probability > floor);
                let total = hypothesis.total();
                options.extend(likely.map(|(probability, word)| (total + probability.ln(), row, word)));
            }
            options.sort_by(|a, b| b.0.total_cmp(&a.0));
            let mut next = Vec::new();
            for (_, row, word) in options.into_iter().filter(|&(_, row, word)| may_follow(&live[row].1.words, word)) {
                let hypothesis = live[row].1.extended(word, distributions[row][word as usize].ln());
                if word == END {
                    finished.push(hypothesis)
                } else {
                    next.push((row, hypothesis))
                }
                if next.len() == WIDTH {
                    break;
                }
            }
            live = next;
            finished.sort_by(|a, b| per_word(b).total_cmp(&per_word(a)));
            finished.truncate(WANTED);
            let is_beaten = |best: &(usize, Hypothesis)| {
                finished.get(WANTED - 1).is_some_and(|worst| per_word(&best.1) < per_word(worst))
            };
            if live.first().is_none_or(is_beaten) {
                break;
            }
        }
        Ok(finished)
    }

    /// The log probabilities of each subject's words and end. Subjects that begin alike share rows.
    pub fn score(&mut self, opening: WordId, subjects: &[Vec<WordId>]) -> Result<Vec<Vec<f32>>> {
        let mut scores = vec![Vec::new(); subjects.len()];
        // The row of the step before for each subject that goes on.
        let mut live: Vec<(usize, usize)> = (0..subjects.len()).map(|subject| (subject, 0)).collect();
        for position in 0..MAX_STEPS {
            live.retain(|&(subject, _)| position <= subjects[subject].len());
            if live.is_empty() {
                break;
            }
            let mut rows: Vec<(usize, Hypothesis)> = Vec::new();
            for (subject, row) in &mut live {
                let words = &subjects[*subject][..position];
                *row = rows.iter().position(|known| known.1.words == words).unwrap_or_else(|| {
                    rows.push((*row, Hypothesis { words: words.to_vec(), ..Hypothesis::default() }));
                    rows.len() - 1
                });
            }
            let distributions = self.advance(opening, position, &mut rows)?;
            for &(subject, row) in &live {
                let word = subjects[subject].get(position).copied().unwrap_or(END);
                scores[subject].push(distributions[row][word as usize].max(1e-9).ln());
            }
        }
        Ok(scores)
    }
}

/// Without this, the shortest and vaguest subjects would always win.
fn per_word(hypothesis: &Hypothesis) -> f32 {
    hypothesis.total() / (hypothesis.log_probabilities.len() as f32).powf(0.7)
}
