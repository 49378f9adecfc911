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

/// One change of a batch.
pub struct Encoded<'a> {
    pub input: &'a Input,
    pub mask: Option<Vec<f32>>,
}

/// Takes all its changes through each step together.
pub struct Search<'a> {
    pub decoding: Decoding<'a>,
    pub changes: Vec<Encoded<'a>>,
    pub alpha: f32,
}

struct Row {
    /// The decoder's row that it continues, and after a step the row that it took.
    place: usize,
    hypothesis: Hypothesis,
}

impl Search<'_> {
    /// For each change, each row's distribution over word ids. Also settles the form of each row's last word.
    fn advance(&mut self, opening: WordId, position: usize, rows: &mut [Vec<Row>]) -> Result<Vec<Vec<Vec<f32>>>> {
        let Decoding { positions, word_count, .. } = self.decoding;
        let width = rows.iter().map(Vec::len).max().unwrap_or(0);
        let (mut steps, mut parents) = (Steps::default(), Vec::new());
        for (change, rows) in self.changes.iter().zip(rows.iter_mut()) {
            for slot in 0..width {
                let written = rows.get(slot).filter(|_| position > 0).map(|row| &row.hypothesis.words[..]);
                change.input.write_step(written.unwrap_or(&[opening]), positions, &mut steps);
                let place = parents.len();
                parents.push(rows.get_mut(slot).map_or(0, |row| std::mem::replace(&mut row.place, place)));
            }
        }
        let logits = self.decoding.step(position, &parents, steps)?;
        let distribution = |change: &Encoded, row: &mut Row| {
            let forms = &logits.forms[row.place * Form::COUNT..];
            let likeliest = (0..Form::COUNT).max_by(|&a, &b| forms[a].total_cmp(&forms[b]));
            row.hypothesis.forms.extend(likeliest.filter(|_| position > 0).map(Form::from_index));
            let words = &logits.words[row.place * word_count..][..word_count];
            change.distribution(words, &logits.copies[row.place * positions..][..change.input.words.len()], self.alpha)
        };
        let changes = self.changes.iter().zip(rows);
        Ok(changes.map(|(change, rows)| rows.iter_mut().map(|row| distribution(change, row)).collect()).collect())
    }

    /// For each change, subjects that begin with its prefix and whose every later word `may_follow`
    /// those before it in that change.
    pub fn best(
        &mut self,
        opening: WordId,
        prefixes: &[Vec<WordId>],
        may_follow: &dyn Fn(usize, &[WordId], WordId) -> bool,
    ) -> Result<Vec<Vec<Hypothesis>>> {
        let start = |_| vec![Row { place: 0, hypothesis: Hypothesis::default() }];
        let mut live: Vec<Vec<Row>> = prefixes.iter().map(start).collect();
        let mut finished = vec![Vec::new(); prefixes.len()];
        for position in 0..MAX_STEPS {
            if live.iter().all(Vec::is_empty) {
                break;
            }
            for (change, distributions) in self.advance(opening, position, &mut live)?.iter().enumerate() {
                let (rows, prefix) = (&live[change], &prefixes[change]);
                live[change] = match prefix.get(position) {
                    Some(&word) => {
                        vec![Row { place: rows[0].place, hypothesis: rows[0].hypothesis.extended(word, 0.0) }]
                    }
                    None => {
                        // The first free word may have to be an unlikely one that the user has begun to type.
                        let floor = if position == prefix.len() { 0.0 } else { UNLIKELY };
                        let may_follow = |written: &[WordId], word| may_follow(change, written, word);
                        extend(rows, distributions, floor, may_follow, &mut finished[change])
                    }
                };
            }
        }
        Ok(finished)
    }

    /// For each change, the log probabilities of each subject's words and end. Subjects that begin
    /// alike share rows.
    pub fn score(&mut self, opening: WordId, subjects: &[Vec<Vec<WordId>>]) -> Result<Vec<Vec<Vec<f32>>>> {
        let mut scores: Vec<Vec<Vec<f32>>> = subjects.iter().map(|own| vec![Vec::new(); own.len()]).collect();
        let mut rows: Vec<Vec<Row>> = subjects.iter().map(|_| Vec::new()).collect();
        let find = |rows: &[Row], words: &[WordId]| rows.iter().position(|row| row.hypothesis.words == words);
        for position in 0..MAX_STEPS {
            for (rows, subjects) in rows.iter_mut().zip(subjects) {
                let earlier = std::mem::take(rows);
                for words in subjects.iter().filter_map(|words| words.get(..position)) {
                    if find(rows, words).is_none() {
                        let place =
                            find(&earlier, &words[..position.saturating_sub(1)]).map_or(0, |at| earlier[at].place);
                        rows.push(Row {
                            place,
                            hypothesis: Hypothesis { words: words.to_vec(), ..Hypothesis::default() },
                        });
                    }
                }
            }
            if rows.iter().all(Vec::is_empty) {
                break;
            }
            for (change, distributions) in self.advance(opening, position, &mut rows)?.iter().enumerate() {
                for (words, scores) in subjects[change].iter().zip(&mut scores[change]) {
                    let row = words.get(..position).and_then(|written| find(&rows[change], written));
                    let word = words.get(position).copied().unwrap_or(END);
                    scores.extend(row.map(|row| distributions[row][word as usize].max(1e-9).ln()));
                }
            }
        }
        Ok(scores)
    }
}

impl Encoded<'_> {
    fn distribution(&self, words: &[f32], copies: &[f32], alpha: f32) -> Vec<f32> {
        let mut probabilities = softmax([words, copies].concat());
        for (at, &word) in self.input.words.iter().enumerate() {
            probabilities[word as usize] += std::mem::take(&mut probabilities[words.len() + at]);
        }
        if let Some(mask) = &self.mask {
            probabilities.iter_mut().for_each(|probability| *probability *= alpha);
            probabilities.iter_mut().zip(mask).for_each(|(probability, mask)| *probability += (1.0 - alpha) * mask);
        }
        probabilities
    }
}

/// The likeliest rows that are one word longer; none once they cannot beat the finished subjects.
fn extend(
    rows: &[Row],
    distributions: &[Vec<f32>],
    floor: f32,
    may_follow: impl Fn(&[WordId], WordId) -> bool,
    finished: &mut Vec<Hypothesis>,
) -> Vec<Row> {
    let mut options: Vec<(f32, usize, WordId)> = Vec::new();
    for (at, (row, probabilities)) in rows.iter().zip(distributions).enumerate() {
        let likely = probabilities.iter().zip(0..).filter(|(probability, _)| **probability > floor);
        let total = row.hypothesis.total();
        options.extend(likely.map(|(probability, word)| (total + probability.ln(), at, word)));
    }
    options.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut next = Vec::new();
    for (_, at, word) in options.into_iter().filter(|&(_, at, word)| may_follow(&rows[at].hypothesis.words, word)) {
        let hypothesis = rows[at].hypothesis.extended(word, distributions[at][word as usize].ln());
        if word == END {
            finished.push(hypothesis)
        } else {
            next.push(Row { place: rows[at].place, hypothesis })
        }
        if next.len() == WIDTH {
            break;
        }
    }
    finished.sort_by(|a, b| per_word(b).total_cmp(&per_word(a)));
    finished.truncate(WANTED);
    let is_beaten =
        |best: &Row| finished.get(WANTED - 1).is_some_and(|worst| per_word(&best.hypothesis) < per_word(worst));
    if next.first().is_some_and(is_beaten) { Vec::new() } else { next }
}

/// Without this, the shortest and vaguest subjects would always win.
fn per_word(hypothesis: &Hypothesis) -> f32 {
    hypothesis.total() / (hypothesis.log_probabilities.len() as f32).powf(0.7)
}
