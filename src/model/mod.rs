//! From a digest to the subjects that the network finds likely.

pub mod beam;
pub mod folder;
pub mod input;
pub mod mask;
pub mod onnx;
pub mod vocabulary;
mod wording;

use anyhow::{Context, Result};
use rustc_hash::FxHashMap;

use crate::digest::Digest;
use beam::{Hypothesis, Search};
use folder::{Folder, Manifest};
use input::Input;
use mask::Mask;
use onnx::{Network, Provider};
use vocabulary::{LITERAL, SUPPORTED, Vocabulary, WordId};
use wording::Wording;

pub struct Model {
    network: Network,
    vocabulary: Vocabulary,
    mask: Mask,
    has_literal_voice: bool,
    pub alpha: f32,
}

/// The two ways in which the model has learnt to write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Voice {
    /// As this repository's authors do, label and all.
    Author,
    /// A plain sentence that claims only what the digest shows.
    Literal,
}

/// The model at work on one change.
pub struct Writer<'a> {
    search: Search<'a>,
    wording: Wording<'a>,
    has_literal_voice: bool,
    /// What the beams found, so that it need not be scored again.
    scored: FxHashMap<(WordId, Vec<WordId>), Vec<f32>>,
}

impl Model {
    pub fn load(folder: Folder, provider: Provider) -> Result<Self> {
        let Manifest { alpha, has_literal_voice, .. } = folder.manifest()?;
        let (vocabulary, network) = std::thread::scope(|scope| {
            let reading = scope.spawn(|| folder.vocabulary());
            let network = Network::open(folder, provider);
            (reading.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), network)
        });
        let vocabulary = vocabulary?;
        let mask = Mask::parse(&folder.read(folder::MASK)?, &vocabulary);
        Ok(Self {
            network: network?,
            mask: mask.with_context(|| format!("{} is damaged", folder::MASK))?,
            vocabulary,
            has_literal_voice,
            alpha,
        })
    }

    pub fn with_writer<T>(&mut self, digest: &Digest, work: impl FnOnce(&mut Writer) -> Result<T>) -> Result<T> {
        let Self { network, vocabulary, mask, has_literal_voice, alpha } = self;
        let input = &Input::new(digest, vocabulary);
        let decoding = network.encode(input, vocabulary.word_count())?;
        let search = Search { decoding, input, mask: mask.distribution(digest, input), alpha: *alpha };
        let wording = Wording { digest, input, vocabulary };
        work(&mut Writer { search, wording, has_literal_voice: *has_literal_voice, scored: FxHashMap::default() })
    }
}

impl Writer<'_> {
    fn encode(&self, subject: &str) -> Vec<WordId> {
        input::encode_subject(subject, self.wording.digest, self.wording.vocabulary)
            .into_iter()
            .map(|word| word.0)
            .collect()
    }

    fn opening(&self, voice: Voice) -> WordId {
        if voice == Voice::Literal && self.has_literal_voice { LITERAL } else { SUPPORTED }
    }

    /// The beam's subjects, likeliest first. Each starts with `prefix`, exactly as given, and then
    /// with a word that starts with `letters`.
    pub fn guess(&mut self, voice: Voice, prefix: &str, letters: &str) -> Result<Vec<String>> {
        let (opening, forced, letters) = (self.opening(voice), self.encode(prefix), letters.to_lowercase());
        let wording = &self.wording;
        let may_follow = |written: &[WordId], word| {
            let is_begun = written.len() == forced.len() && !letters.is_empty();
            (!is_begun || wording.usual(word).to_lowercase().starts_with(&letters)) && wording.may_follow(written, word)
        };
        let mut subjects = Vec::new();
        for hypothesis in self.search.best(opening, &forced, &may_follow)? {
            let head = wording.render(&Hypothesis { words: forced.clone(), ..hypothesis.clone() });
            let rest = &wording.render(&hypothesis)[head.len()..];
            subjects.push(format!("{prefix}{}", if prefix.ends_with(' ') { rest.trim_start() } else { rest }));
            self.scored.insert((opening, hypothesis.words), hypothesis.log_probabilities);
        }
        Ok(subjects)
    }

    /// For each subject, the log probability of each word and last of the end.
    pub fn score(&mut self, voice: Voice, subjects: impl Iterator<Item = String>) -> Result<Vec<Vec<f32>>> {
        let opening = self.opening(voice);
        let keys: Vec<_> = subjects.map(|subject| (opening, self.encode(&subject))).collect();
        let mut missing: Vec<_> =
            keys.iter().filter(|key| !self.scored.contains_key(*key)).map(|key| key.1.clone()).collect();
        missing.sort();
        missing.dedup();
        let scores = self.search.score(opening, &missing)?;
        self.scored.extend(missing.into_iter().map(|words| (opening, words)).zip(scores));
        Ok(keys.iter().map(|key| self.scored[key].clone()).collect())
    }
}

pub fn softmax(mut values: Vec<f32>) -> Vec<f32> {
    let largest = values.iter().copied().fold(f32::MIN, f32::max);
    // Most words are far too unlikely to be worth an exponential.
    values.iter_mut().for_each(|value| *value = if *value < largest - 16.0 { 0.0 } else { (*value - largest).exp() });
    let total: f32 = values.iter().sum();
    values.iter_mut().for_each(|value| *value /= total);
    values
}
