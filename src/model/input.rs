//! A digest and a subject as numbers. The trainer and the hook share all of it.

use super::vocabulary::{END, PIECES_PER_WORD, Pieces, UNKNOWN, Vocabulary, WordId};
use crate::digest::{Digest, FEATURE_SIZES, Mention};
use crate::text::words::{self, Case, Grain, Word};

/// The longest subject, in words and punctuation marks, with its end.
pub const MAX_STEPS: usize = 24;

/// How a word is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Form {
    pub case: Case,
    pub glued: bool,
}

impl Form {
    pub const COUNT: usize = 2 * Case::ALL.len();

    pub fn index(self) -> usize {
        2 * self.case as usize + usize::from(self.glued)
    }

    pub fn from_index(index: usize) -> Self {
        Self { case: Case::ALL[index / 2], glued: index % 2 == 1 }
    }
}

#[derive(Clone)]
pub struct Input {
    pub pieces: Vec<Pieces>,
    /// Rows of one table that holds every feature's values.
    pub features: Vec<[u8; FEATURE_SIZES.len()]>,
    /// The word that copying each position would write.
    pub words: Vec<WordId>,
    pub mentions: Vec<(u16, Mention)>,
}

/// The decoder's inputs for a batch of rows, flattened.
#[derive(Default)]
pub struct Steps {
    pub pieces: Vec<i64>,
    /// Where the last word stands in the input, summing to 1 or to 0.
    pub read: Vec<f32>,
    /// The positions right after those.
    pub follows: Vec<f32>,
    /// The positions whose word the subject already holds.
    pub used: Vec<f32>,
}

impl Input {
    pub fn new(digest: &Digest, vocabulary: &Vocabulary) -> Self {
        let keys: Vec<String> = digest.tokens.iter().map(|token| token.text.to_lowercase()).collect();
        let word = |key: &String| word_id(key, &keys, vocabulary).unwrap_or(UNKNOWN);
        let features = |mut values: [u8; FEATURE_SIZES.len()]| {
            let mut offset = 0;
            for (value, size) in values.iter_mut().zip(FEATURE_SIZES) {
                *value += offset;
                offset += size as u8;
            }
            values
        };
        let mentions = digest
            .mentions
            .iter()
            .flat_map(|(stem, mention)| vocabulary.with_stem(stem).iter().map(|&id| (id as u16, *mention)));
        Self {
            pieces: digest.tokens.iter().map(|token| vocabulary.pieces(&token.text)).collect(),
            features: digest.tokens.iter().map(|token| features(token.features)).collect(),
            words: keys.iter().map(word).collect(),
            mentions: mentions.collect(),
        }
    }

    /// Appends the pieces and features, padded to `length` positions.
    pub fn write_positions(&self, length: usize, pieces: &mut Vec<i64>, features: &mut Vec<i64>) {
        pieces.extend(self.pieces.as_flattened().iter().map(|&piece| i64::from(piece)));
        features.extend(self.features.as_flattened().iter().map(|&row| i64::from(row)));
        let padding = length - self.words.len();
        pieces.resize(pieces.len() + padding * PIECES_PER_WORD, 0);
        features.resize(features.len() + padding * FEATURE_SIZES.len(), 0);
    }

    /// One row for each flag of a mention, one column for each word of the vocabulary.
    pub fn mention_table(&self, word_count: usize) -> Vec<f32> {
        let mut table = vec![0.0; Mention::FLAGS * word_count];
        for &(word, mention) in &self.mentions {
            for flag in 0..Mention::FLAGS {
                table[flag * word_count + usize::from(word)] = f32::from(mention.0 >> flag & 1);
            }
        }
        table
    }

    /// Appends the step that follows `written`, padded to `length` positions.
    pub fn write_step(&self, written: &[WordId], length: usize, steps: &mut Steps) {
        let last = written.last().copied().unwrap_or(END);
        let is_last = |at: usize| f32::from(self.words.get(at) == Some(&last));
        let count = (0..length).map(is_last).sum::<f32>().max(1.0);
        let pieces = match self.words.iter().position(|&word| word == last) {
            Some(at) => self.pieces[at],
            None => std::array::from_fn(|at| if at == 0 { last as u16 + 1 } else { 0 }),
        };
        steps.pieces.extend(pieces.map(i64::from));
        steps.read.extend((0..length).map(|at| is_last(at) / count));
        steps.follows.extend((0..length).map(|at| at.checked_sub(1).map_or(0.0, is_last)));
        steps
            .used
            .extend((0..length).map(|at| f32::from(self.words.get(at).is_some_and(|word| written.contains(word)))));
    }
}

/// A word outside the vocabulary is numbered by its first position in the digest.
fn word_id(key: &str, keys: &[String], vocabulary: &Vocabulary) -> Option<WordId> {
    vocabulary
        .id(key)
        .or_else(|| Some((vocabulary.word_count() + keys.iter().position(|other| other == key)?) as WordId))
}

/// A subject as the model would write it: each compound whole if it can be, or else in parts.
pub fn encode_subject(subject: &str, digest: &Digest, vocabulary: &Vocabulary) -> Vec<(WordId, Form)> {
    fn encode(word: Word, finer: &[Grain], id: &dyn Fn(&str) -> Option<WordId>, encoded: &mut Vec<(WordId, Form)>) {
        match (id(&word.text.to_lowercase()), finer) {
            (None, [grain, finer @ ..]) if !words::is_version(word.text) => {
                for (at, part) in words::split(word.text, *grain).enumerate() {
                    encode(Word { glued: at > 0 || word.glued, ..part }, finer, id, encoded);
                }
            }
            (found, _) => {
                encoded.push((found.unwrap_or(UNKNOWN), Form { case: Case::of(word.text), glued: word.glued }))
            }
        }
    }
    let keys: Vec<String> = digest.tokens.iter().map(|token| token.text.to_lowercase()).collect();
    let mut encoded = Vec::new();
    for word in words::split(subject, Grain::Compound) {
        encode(word, &[Grain::Name, Grain::Atom], &|key| word_id(key, &keys, vocabulary), &mut encoded);
    }
    encoded
}
