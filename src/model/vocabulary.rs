//! The common words that the model can write unaided, and the pieces that embed any word.

use anyhow::{Result, anyhow, ensure};
use rustc_hash::FxHashMap;
use tokenizers::{EncodeOptions, Tokenizer};

use crate::text::words;

/// Words of the vocabulary come first; a digest's rarer words are numbered after them.
pub type WordId = u32;

pub const SPECIAL_WORDS: [&str; 4] = ["<end>", "<unknown>", "<supported>", "<loose>"];
pub const END: WordId = 0;
pub const UNKNOWN: WordId = 1;
/// Opens a subject whose diff gives ground for its words.
pub const SUPPORTED: WordId = 2;
/// Opens any other subject, in training only.
pub const LOOSE: WordId = 3;
/// Opens a sentence that was written from the digest alone. The end is never read otherwise.
pub const LITERAL: WordId = END;

pub const PIECES_PER_WORD: usize = 5;
/// Piece 0 is padding, and word `n` is piece `n + 1`.
pub type Pieces = [u16; PIECES_PER_WORD];

pub struct Vocabulary {
    tokenizer: Tokenizer,
    /// Each word as it is usually written.
    spellings: Vec<String>,
    by_stem: FxHashMap<String, Vec<WordId>>,
}

impl Vocabulary {
    pub fn new(tokenizer_json: &[u8], word_list: &str) -> Result<Self> {
        let tokenizer = tokenizers::from_bytes(tokenizer_json).map_err(|error| anyhow!("tokenizer.json: {error}"))?;
        let spellings: Vec<String> = word_list.lines().map(str::to_owned).collect();
        ensure!(spellings.len() >= SPECIAL_WORDS.len(), "words.txt is too short");
        let mut by_stem: FxHashMap<String, Vec<WordId>> = FxHashMap::default();
        for (word, id) in spellings.iter().map(|word| word.to_lowercase()).zip(0..) {
            ensure!(
                tokenizer.token_to_id(&word) == Some(id + 1),
                "words.txt and tokenizer.json disagree on line {}",
                id + 1
            );
            by_stem.entry(words::stem(&word)).or_default().push(id);
        }
        Ok(Self { tokenizer, spellings, by_stem })
    }

    pub fn word_count(&self) -> usize {
        self.spellings.len()
    }

    pub fn piece_count(&self) -> usize {
        self.tokenizer.get_vocab_size(false)
    }

    pub fn id(&self, lower_case: &str) -> Option<WordId> {
        self.tokenizer.token_to_id(lower_case)?.checked_sub(1).filter(|&id| (id as usize) < self.word_count())
    }

    pub fn spelling(&self, id: WordId) -> Option<&str> {
        self.spellings.get(id as usize).map(String::as_str)
    }

    pub fn with_stem(&self, stem: &str) -> &[WordId] {
        self.by_stem.get(stem).map_or(&[], Vec::as_slice)
    }

    pub fn pieces(&self, word: &str) -> Pieces {
        let mut ids = Vec::from_iter(self.tokenizer.token_to_id(&word.to_lowercase()));
        if ids.is_empty() {
            let mut tokens = Vec::new();
            for part in words::subwords(word) {
                tokens.clear();
                // A part that cannot be encoded adds no piece.
                if self.tokenizer.encode_into(&part, &EncodeOptions::default(), &mut tokens).is_ok() {
                    ids.extend(tokens.iter().map(|token| token.id()));
                }
            }
        }
        if ids.is_empty() && !word.is_empty() {
            ids.push(UNKNOWN + 1);
        }
        std::array::from_fn(|at| ids.get(at).map_or(0, |&id| id as u16))
    }
}
