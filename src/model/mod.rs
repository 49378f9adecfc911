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

use crate::digest::{Digest, View};
use beam::{Encoded, Hypothesis, Search};
use folder::{Folder, Manifest};
use input::Input;
use mask::Mask;
use onnx::{Network, Provider};
use vocabulary::{LITERAL, SUPPORTED, Vocabulary, WordId};
use wording::Wording;

/// How many changes bulk work takes through a GPU together. On a CPU, padding costs more than a
/// batch saves, so there they go one at a time.
const GPU_BATCH_SIZE: usize = 32;

pub struct Model {
    network: Network,
    vocabulary: Vocabulary,
    mask: Mask,
    has_literal_voice: bool,
    pub alpha: f32,
    pub view: View,
    batch_size: usize,
}

/// The two ways in which the model has learnt to write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Voice {
    /// As this repository's authors do, label and all.
    Author,
    /// A plain sentence that claims only what the digest shows.
    Literal,
}

/// The model at work on a batch of changes. Each method answers for all of them, in order.
pub struct Writer<'a> {
    search: Search<'a>,
    wordings: Vec<Wording<'a>>,
    has_literal_voice: bool,
    /// What the beams found, by change and opening, so that it need not be scored again.
    scored: FxHashMap<(usize, WordId, Vec<WordId>), Vec<f32>>,
}

impl Model {
    pub fn load(folder: Folder, provider: Provider) -> Result<Self> {
        let Manifest { alpha, has_literal_voice, view, .. } = folder.manifest()?;
        let (vocabulary, network) = std::thread::scope(|scope| {
            let reading = scope.spawn(|| folder.vocabulary());
            let network = Network::open(folder, provider);
            (reading.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), network)
        });
        let vocabulary = vocabulary?;
        let mask = Mask::parse(&folder.read(folder::MASK)?, &vocabulary);
        Ok(Self {
            batch_size: if provider == Provider::Cuda { GPU_BATCH_SIZE } else { 1 },
            network: network?,
            view,
            mask: mask.with_context(|| format!("{} is damaged", folder::MASK))?,
            vocabulary,
            has_literal_voice,
            alpha,
        })
    }

    pub fn batch_size(&self) -> usize {
        if self.network.takes_batches() { self.batch_size } else { 1 }
    }

    pub fn set_batch_size(&mut self, size: usize) {
        self.batch_size = size.max(1);
    }

    pub fn with_writer<T>(&mut self, digests: &[&Digest], work: impl FnOnce(&mut Writer) -> Result<T>) -> Result<T> {
        let Self { network, vocabulary, mask, has_literal_voice, alpha, .. } = self;
        let inputs: Vec<Input> = digests.iter().map(|digest| Input::new(digest, vocabulary)).collect();
        let decoding = network.encode(&Vec::from_iter(&inputs), vocabulary.word_count())?;
        let (mut changes, mut wordings) = (Vec::new(), Vec::new());
        for (digest, input) in digests.iter().zip(&inputs) {
            changes.push(Encoded { input, mask: mask.distribution(digest, input) });
            wordings.push(Wording { digest, input, vocabulary });
        }
        let search = Search { decoding, changes, alpha: *alpha };
        work(&mut Writer { search, wordings, has_literal_voice: *has_literal_voice, scored: FxHashMap::default() })
    }

    /// The likeliest subject for one change, before any check or choice.
    pub fn likeliest(&mut self, digest: &Digest, voice: Voice) -> Result<String> {
        let guesses = self.with_writer(&[digest], |writer| writer.guess(voice, "", ""))?;
        Ok(guesses.into_iter().flatten().next().unwrap_or_default())
    }
}

impl Writer<'_> {
    fn opening(&self, voice: Voice) -> WordId {
        if voice == Voice::Literal && self.has_literal_voice { LITERAL } else { SUPPORTED }
    }

    /// The beam's subjects, likeliest first. Each starts with `prefix`, exactly as given, and then
    /// with a word that starts with `letters`.
    pub fn guess(&mut self, voice: Voice, prefix: &str, letters: &str) -> Result<Vec<Vec<String>>> {
        let (opening, letters, wordings) = (self.opening(voice), letters.to_lowercase(), &self.wordings);
        let forced: Vec<_> = wordings.iter().map(|wording| wording.encode(prefix)).collect();
        let may_follow = |change: usize, written: &[WordId], word| {
            let wording = &wordings[change];
            let is_begun = written.len() == forced[change].len() && !letters.is_empty();
            (!is_begun || wording.usual(word).to_lowercase().starts_with(&letters)) && wording.may_follow(written, word)
        };
        let mut subjects = vec![Vec::new(); wordings.len()];
        for (change, hypotheses) in self.search.best(opening, &forced, &may_follow)?.into_iter().enumerate() {
            for hypothesis in hypotheses {
                let head = wordings[change].render(&Hypothesis { words: forced[change].clone(), ..hypothesis.clone() });
                let rest = &wordings[change].render(&hypothesis)[head.len()..];
                subjects[change]
                    .push(format!("{prefix}{}", if prefix.ends_with(' ') { rest.trim_start() } else { rest }));
                self.scored.insert((change, opening, hypothesis.words), hypothesis.log_probabilities);
            }
        }
        Ok(subjects)
    }

    /// For each subject, the log probability of each word and last of the end.
    pub fn score(&mut self, voice: Voice, subjects: &[Vec<String>]) -> Result<Vec<Vec<Vec<f32>>>> {
        let opening = self.opening(voice);
        let key = |change: usize, subject: &String| (change, opening, self.wordings[change].encode(subject));
        let of_change = |(change, own): (usize, &Vec<String>)| own.iter().map(|subject| key(change, subject)).collect();
        let keys: Vec<Vec<_>> = subjects.iter().enumerate().map(of_change).collect();
        let mut missing = vec![Vec::new(); subjects.len()];
        for (change, _, words) in keys.iter().flatten().filter(|key| !self.scored.contains_key(*key)) {
            missing[*change].push(words.clone());
        }
        for (change, scores) in self.search.score(opening, &missing)?.into_iter().enumerate() {
            self.scored.extend(missing[change].drain(..).map(|words| (change, opening, words)).zip(scores));
        }
        Ok(keys.iter().map(|keys| keys.iter().map(|key| self.scored[key].clone()).collect()).collect())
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
