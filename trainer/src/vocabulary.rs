//! Choosing the words and pieces. Only what many repositories share gets in.

use std::path::PathBuf;

use anyhow::Result;
use git_describe_change::model::vocabulary::{SPECIAL_WORDS, Vocabulary};
use git_describe_change::text::words::{self, Grain};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::corpus::{self, Example};

/// The text of `tokenizer.json` and of `words.txt`.
#[derive(Clone, Serialize, Deserialize)]
pub struct VocabularyFiles {
    pub tokenizer: String,
    pub words: String,
}

impl VocabularyFiles {
    pub fn open(&self) -> Result<Vocabulary> {
        Vocabulary::new(self.tokenizer.as_bytes(), &self.words)
    }
}

/// For each string, how many repositories use it, and the sum of the square roots of their counts.
#[derive(Default)]
struct Spread(FxHashMap<String, (usize, u64)>);

impl Spread {
    fn of_one_repository(strings: impl Iterator<Item = String>) -> Self {
        let mut counts: FxHashMap<String, u64> = FxHashMap::default();
        strings.for_each(|string| *counts.entry(string).or_default() += 1);
        Self(counts.into_iter().map(|(string, count)| (string, (1, (100 * count).isqrt()))).collect())
    }

    fn merge(&mut self, other: Self) {
        for (string, (repositories, weight)) in other.0 {
            let entry = self.0.entry(string).or_default();
            *entry = (entry.0 + repositories, entry.1 + weight);
        }
    }

    fn commonest(&self, min_repositories: usize) -> Vec<&str> {
        let mut ranked: Vec<_> = self.0.iter().filter(|(_, spread)| spread.0 >= min_repositories).collect();
        ranked.sort_by_key(|(string, spread)| (std::cmp::Reverse(spread.1), *string));
        ranked.into_iter().map(|(string, _)| string.as_str()).collect()
    }
}

/// Subjects' words in lower case, the same as written after the first, and the digests' subwords.
fn count(examples: &[Example]) -> [Spread; 3] {
    let subject_words = |skipped| {
        examples.iter().flat_map(move |example| words::split(&example.subject, Grain::Compound).skip(skipped))
    };
    let parts = |text: &str| if words::is_name(text) { words::subwords(text) } else { vec![text.to_owned()] };
    [
        Spread::of_one_repository(subject_words(0).map(|word| word.text.to_lowercase())),
        Spread::of_one_repository(subject_words(1).map(|word| word.text.to_owned())),
        Spread::of_one_repository(
            examples.iter().step_by(2).flat_map(|example| &example.digest.tokens).flat_map(|token| parts(&token.text)),
        ),
    ]
}

pub fn build(corpus: &[PathBuf], word_count: usize, piece_count: usize) -> Result<VocabularyFiles> {
    let counted = corpus.par_iter().map(|path| -> Result<_> { Ok(count(&corpus::load(path)?)) });
    let [lower, written, parts] = counted.try_reduce(<[Spread; 3]>::default, |mut all, one| {
        all.iter_mut().zip(one).for_each(|(all, one)| all.merge(one));
        Ok(all)
    })?;
    let min_repositories = corpus.len().div_ceil(10).min(5);

    // A version or a file name must come from the change, never from memory.
    let is_general = |word: &&str| {
        !words::is_name(word)
            || !word.starts_with(|c: char| c.is_ascii_digit())
                && !words::is_version(word)
                && !word.contains(['.', '/', '_'])
    };
    let common = lower.commonest(min_repositories).into_iter().filter(is_general);
    let vocabulary: Vec<&str> = SPECIAL_WORDS.into_iter().chain(common).take(word_count).collect();
    let usual: FxHashMap<String, &str> =
        written.commonest(1).into_iter().rev().map(|word| (word.to_lowercase(), word)).collect();

    let characters = || ('a'..='z').chain('0'..='9');
    let letters = characters().flat_map(|c| [c.to_string(), format!("##{c}")]);
    let shared = parts.commonest(min_repositories);
    let endings = shared
        .iter()
        .filter(|part| part.is_ascii())
        .flat_map(|part| (2..part.len().min(8)).map(|length| format!("##{}", &part[part.len() - length..])));
    let endings = Spread::of_one_repository(endings);
    let endings = endings.commonest(1).into_iter().take(piece_count / 10);
    let mut pieces = serde_json::Map::new();
    let fixed = ["<pad>"].iter().chain(&vocabulary).map(|&word| word.to_owned()).chain(letters);
    for piece in fixed.chain(endings.chain(shared.iter().copied()).map(str::to_owned)) {
        let id = pieces.len();
        if id < piece_count {
            pieces.entry(piece).or_insert(id.into());
        }
    }
    let model = json!({"type": "WordPiece", "unk_token": SPECIAL_WORDS[1], "continuing_subword_prefix": "##", "max_input_chars_per_word": 40, "vocab": pieces});
    Ok(VocabularyFiles {
        tokenizer: json!({"version": "2.0", "added_tokens": [], "model": model}).to_string(),
        words: vocabulary.iter().map(|word| format!("{}\n", usual.get(*word).unwrap_or(word))).collect(),
    })
}
