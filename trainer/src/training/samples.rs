//! Examples as numbers, and the seeded order in which they are learnt.

use std::path::{Path, PathBuf};

use anyhow::Result;
use git_describe_change::digest::evidence::Evidence;
use git_describe_change::digest::{Digest, Field};
use git_describe_change::model::input::{self, Form, Input, MAX_STEPS};
use git_describe_change::model::vocabulary::{LITERAL, LOOSE, SUPPORTED, UNKNOWN, Vocabulary, WordId};
use git_describe_change::text::{capitalise, stable_hash, subject};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Schedule;
use crate::clones;
use crate::corpus::{self, Example};

/// One example in this many loses its history, as in a new repository.
const WITHOUT_HISTORY: u64 = 10;
/// Batches that are sorted by length together, so that little is padding.
const BUCKET: usize = 64;

pub struct Sample {
    pub input: Input,
    /// The opening mark, then the subject.
    pub words: Vec<WordId>,
    pub forms: Vec<Form>,
}

impl Sample {
    /// None for a subject that is too long, or that has next to nothing to do with its diff.
    pub fn new(example: &Example, vocabulary: &Vocabulary) -> Option<Self> {
        let is_new_repository = stable_hash([example.subject.as_bytes()]) / 16 % WITHOUT_HISTORY == 0;
        let stripped = is_new_repository.then(|| example.digest.without(Field::is_history));
        let digest = stripped.as_ref().unwrap_or(&example.digest);
        // With no history to show a label, the plain sentence is the right answer.
        let sentence = subject::split_label(&example.subject).1;
        let subject = if is_new_repository { sentence } else { &example.subject };
        let (words, forms): (Vec<_>, Vec<_>) = input::encode_subject(subject, digest, vocabulary).into_iter().unzip();
        let unknown = words.iter().filter(|&&word| word == UNKNOWN).count();
        let support = Evidence::of(digest).support(subject);
        if words.is_empty() || words.len() >= MAX_STEPS || unknown > 1 || support.ungrounded > support.grounded + 1 {
            return None;
        }
        let opening = if unknown == 0 && 3 * support.ungrounded <= support.grounded { SUPPORTED } else { LOOSE };
        Some(Self { input: Input::new(digest, vocabulary), words: [&[opening], &words[..]].concat(), forms })
    }

    /// None if the model could not write the sentence. `=` stands for the author's own.
    fn literal(example: &Example, sentence: &str, vocabulary: &Vocabulary) -> Option<Self> {
        let own = capitalise(&subject::split_label(&example.subject).1.replace('`', ""));
        let sentence = if sentence == "=" { &own } else { sentence };
        let (words, forms): (Vec<_>, Vec<_>) =
            input::encode_subject(sentence, &example.digest, vocabulary).into_iter().unzip();
        let is_writable = !words.is_empty() && words.len() < MAX_STEPS && !words.contains(&UNKNOWN);
        is_writable.then(|| Self {
            input: Input::new(&example.digest, vocabulary),
            words: [&[LITERAL], &words[..]].concat(),
            forms,
        })
    }

    /// For a network that cannot copy: any word outside the vocabulary is unknown.
    pub fn without_copies(example: &Example, vocabulary: &Vocabulary) -> Self {
        let encoded = input::encode_subject(&example.subject, &Digest::default(), vocabulary);
        let (words, forms): (Vec<_>, Vec<_>) = encoded.into_iter().take(MAX_STEPS - 1).unzip();
        Self { input: Input::new(&example.digest, vocabulary), words: [&[SUPPORTED], &words[..]].concat(), forms }
    }

    pub fn is_literal(&self) -> bool {
        self.words[0] == LITERAL
    }

    pub fn is_supported(&self) -> bool {
        self.words[0] == SUPPORTED
    }
}

/// Literal sentences, by the corpus file's name and the hash of the author's subject.
pub type Sentences = FxHashMap<(String, u64), String>;

pub fn read_sentences(path: &Path) -> Result<Sentences> {
    let entry = |[repository, hash, sentence]: [&str; 3]| {
        Ok(((corpus::flat_name(repository), u64::from_str_radix(hash, 16)?), sentence.to_owned()))
    };
    Ok(clones::read_table(path, entry)?.into_iter().collect())
}

pub fn load(corpus: &[PathBuf], vocabulary: &Vocabulary, sentences: &Sentences) -> Result<Vec<Sample>> {
    let of_file = |path: &PathBuf| {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let mut seen = FxHashSet::default();
        let mut samples = Vec::new();
        for example in corpus::load(path)? {
            let hash = stable_hash([example.subject.as_bytes()]);
            // A sentence belongs to the first commit with that subject.
            let sentence = sentences.get(&(name.to_string(), hash)).filter(|_| seen.insert(hash));
            samples.extend(sentence.and_then(|sentence| Sample::literal(&example, sentence, vocabulary)));
            samples.extend(Sample::new(&example, vocabulary));
        }
        Ok(samples)
    };
    Ok(corpus.par_iter().map(of_file).collect::<Result<Vec<Vec<_>>>>()?.into_iter().flatten().collect())
}

/// Batches of sample numbers without end.
///
/// With literal samples, each pass has them all, and a fresh draw of the supported ones.
/// Without, the first pass has every sample and later ones have the supported samples only.
pub fn batches(samples: &[Sample], schedule: &Schedule) -> impl Iterator<Item = Vec<usize>> {
    let (size, seed, authors_per_sentence) =
        (usize::from(schedule.batch), schedule.seed, schedule.authors_per_sentence);
    let those = |wanted: fn(&Sample) -> bool| (0..samples.len()).filter(|&at| wanted(&samples[at])).collect::<Vec<_>>();
    let (literal, supported) = (those(Sample::is_literal), those(Sample::is_supported));
    (0..).flat_map(move |pass| {
        let mut random = fastrand::Rng::with_seed(seed + pass);
        let mut order: Vec<usize> = match literal.len() {
            0 if pass == 0 || supported.is_empty() => (0..samples.len()).collect(),
            0 => supported.clone(),
            count => {
                let authors = ((count as f32 * authors_per_sentence) as usize).min(supported.len());
                [random.choose_multiple(supported.iter().copied(), authors), literal.clone()].concat()
            }
        };
        random.shuffle(&mut order);
        for bucket in order.chunks_mut(size * BUCKET) {
            bucket.sort_by_key(|&at| samples[at].input.words.len());
        }
        let mut batches: Vec<Vec<usize>> = order.chunks(size).map(<[usize]>::to_vec).collect();
        random.shuffle(&mut batches);
        batches
    })
}
