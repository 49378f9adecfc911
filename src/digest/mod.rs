//! The model's input: about 120 words from the facts, paths, docstrings, lines and history.
//!
//! The trainer and the hook both get it from `Reading::of`. A model only understands digests
//! like those it was trained on, so a change here calls for mining and training again.

pub mod evidence;
mod lines;
pub mod raw;
mod tally;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::change::{Change, Status, stem_and_extension};
use crate::facts::{self, Fact, Kind};
use crate::history::{self, Precedent, Precedents, Record};
use crate::syntax;
use crate::text::words::{self, Case, Grain, Word};
pub use tally::Mention;
use tally::Tally;

const MAX_FACTS: usize = 5;
const FACT_WORDS: usize = 30;
const MAX_FILES: usize = 4;
const DOCSTRING_WORDS: usize = 9;
/// Changed lines fill the digest up to here; history comes on top.
const CHANGE_WORDS: usize = 84;
const PRECEDENT_WORDS: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Field {
    Summary,
    FactName,
    FactPart,
    FactFrom,
    FactTo,
    FactOwner,
    Folder,
    FileName,
    FileStem,
    Docstring,
    Signature,
    FileDocstring,
    AddedCode,
    RemovedCode,
    AddedComment,
    RemovedComment,
    AddedProse,
    RemovedProse,
    Similar,
    Recent,
}

impl Field {
    pub fn is_history(self) -> bool {
        matches!(self, Self::Similar | Self::Recent)
    }

    pub fn is_content(self) -> bool {
        matches!(self, Self::Docstring | Self::Signature | Self::FileDocstring)
    }

    pub fn is_fact(self) -> bool {
        matches!(self, Self::FactName | Self::FactPart | Self::FactFrom | Self::FactTo | Self::FactOwner)
    }
}

/// How many values each feature takes: field, action, kind, amount, segment, position,
/// side, shape, frequency, and whether history uses the word.
pub const FEATURE_SIZES: [usize; 10] = [20, 20, 42, 8, 40, 20, 7, 16, 5, 3];
const SEGMENT: usize = 4;
const SIDE: usize = 6;
const ECHO: usize = 9;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Token {
    pub text: String,
    pub field: Field,
    pub features: [u8; FEATURE_SIZES.len()],
}

impl Token {
    /// Which fact, file, line or subject it belongs to.
    pub fn segment(&self) -> u8 {
        self.features[SEGMENT]
    }

    /// Whether the change brings the word into its main files.
    pub fn is_new(&self) -> bool {
        usize::from(self.features[SIDE]) == tally::NEW
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Digest {
    pub tokens: Vec<Token>,
    /// Stems from the whole change, far more than the tokens hold, and where each was seen.
    pub mentions: Vec<(String, Mention)>,
}

impl Digest {
    /// Counts the words of a branch name or the like as named by the change.
    pub fn mention(&mut self, text: &str) {
        for stem in words::subwords(text).iter().map(|part| words::stem(part)) {
            match self.mentions.iter_mut().find(|known| known.0 == stem) {
                Some(known) => known.1.0 |= Mention::NAMED,
                None => self.mentions.push((stem, Mention(Mention::NAMED))),
            }
        }
    }

    /// The digest as if the fields had been empty.
    pub fn without(&self, dropped: impl Fn(Field) -> bool) -> Self {
        let mut tokens: Vec<Token> = self.tokens.iter().filter(|token| !dropped(token.field)).cloned().collect();
        if dropped(Field::Similar) {
            tokens.iter_mut().for_each(|token| token.features[ECHO] = 0);
        }
        Self { tokens, mentions: self.mentions.clone() }
    }
}

/// What a model reads of a change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum View {
    #[default]
    Digest,
    Raw,
}

impl View {
    pub fn digest(self, reading: &Reading) -> Cow<'_, Digest> {
        match self {
            Self::Digest => Cow::Borrowed(&reading.digest),
            Self::Raw => {
                let documented = raw::documented_lines(&reading.change, &mut syntax::Reader::default());
                Cow::Owned(raw::digest(&reading.change, &documented))
            }
        }
    }
}

/// All that is understood of a change before the model runs.
pub struct Reading {
    pub change: Change,
    pub facts: Vec<Fact>,
    pub precedents: Precedents,
    pub digest: Digest,
}

impl Reading {
    /// `history` runs from newest to oldest.
    pub fn of(mut change: Change, history: &[Record], author: &str, reader: &mut syntax::Reader) -> Self {
        let outlines = reader.outline(&mut change);
        let facts = facts::extract(&change, &outlines, history::reverted(history, &change));
        let precedents = history::precedents(history, &change, author);
        let digest = build(&change, &facts, &precedents);
        Self { change, facts, precedents, digest }
    }

    pub fn lead_with(&mut self, fact: Fact) {
        self.facts.insert(0, fact);
        self.digest = build(&self.change, &self.facts, &self.precedents);
    }
}

/// The features that all words of a fact, file, line or subject share.
#[derive(Clone, Copy, Default)]
struct Segment {
    action: usize,
    kind: usize,
    amount: usize,
    number: usize,
}

struct Builder<'a> {
    tokens: Vec<Token>,
    tally: &'a Tally<'a>,
    history_words: Vec<Vec<String>>,
}

fn build(change: &Change, facts: &[Fact], precedents: &Precedents) -> Digest {
    let tally = Tally::of(change, facts);
    let keys = |list: &[Precedent]| list.iter().flat_map(|precedent| words::subwords(&precedent.subject)).collect();
    let mut builder = Builder {
        tokens: Vec::new(),
        tally: &tally,
        history_words: vec![keys(&precedents.recent), keys(&precedents.similar)],
    };
    builder.summary(change);
    builder.facts(facts);
    builder.files(change);
    builder.content(change, facts);
    lines::add(&mut builder, change);
    builder.precedents(Field::Similar, 34, &precedents.similar);
    builder.precedents(Field::Recent, 37, &precedents.recent);
    Digest { tokens: builder.tokens, mentions: tally.mentions() }
}

/// 0 for nothing, then one step for each doubling.
fn magnitude(count: usize) -> usize {
    (usize::BITS - count.leading_zeros()) as usize
}

fn whole(text: &str) -> impl Iterator<Item = Word<'_>> {
    words::split(text, Grain::Compound)
}

fn role_kind(change: &Change, file: usize) -> usize {
    Kind::Commit as usize + 2 + change.files[file].role as usize
}

impl Builder<'_> {
    fn push<'w>(&mut self, field: Field, segment: Segment, words: impl Iterator<Item = Word<'w>>) {
        let is_usable = |word: &Word| word.text.len() <= 60 && !word.text.contains(char::REPLACEMENT_CHARACTER);
        for (position, word) in words.filter(is_usable).enumerate() {
            let lower = word.text.to_lowercase();
            let shape = match word.text {
                text if words::is_version(text) => 4,
                text if !text.contains(char::is_alphabetic) => 5 + usize::from(words::is_name(text)),
                text if text.contains(['_', '.', '/', '-']) => 7,
                text => Case::of(text) as usize,
            };
            let (side, count) = self.tally.side_and_count(word.text, field.is_history());
            let echo = if field.is_history() {
                None
            } else {
                self.history_words.iter().rposition(|words| words.contains(&lower))
            };
            let mut features = [0; FEATURE_SIZES.len()];
            let values = [
                field as usize,
                segment.action,
                segment.kind,
                segment.amount,
                segment.number,
                position,
                side,
                shape + 8 * usize::from(word.glued),
                magnitude(count),
                echo.map_or(0, |list| list + 1),
            ];
            for ((feature, value), size) in features.iter_mut().zip(values).zip(FEATURE_SIZES) {
                *feature = value.min(size - 1) as u8;
            }
            self.tokens.push(Token { text: word.text.to_owned(), field, features });
        }
    }

    fn push_word(&mut self, field: Field, segment: Segment, text: &str) {
        self.push(field, segment, (!text.is_empty()).then_some(Word { text, glued: false }).into_iter());
    }

    fn has(&self, text: &str) -> bool {
        self.tokens.iter().any(|token| token.text == text)
    }

    /// How many files there are, and how many lines came and went.
    fn summary(&mut self, change: &Change) {
        let hunks = || change.files.iter().flat_map(|file| file.hunks());
        let (added, removed) = (hunks().map(|hunk| hunk.new.len()).sum(), hunks().map(|hunk| hunk.old.len()).sum());
        let segment = Segment {
            action: magnitude(added).min(9),
            kind: magnitude(removed).min(9),
            amount: magnitude(change.files.len()),
            number: 0,
        };
        self.push_word(Field::Summary, segment, "~");
    }

    fn facts(&mut self, facts: &[Fact]) {
        // The list of files says as much as these would.
        let telling =
            facts.iter().filter(|fact| fact.kind != Kind::File || !fact.from.is_empty() || !fact.to.is_empty());
        for (rank, fact) in telling.take(MAX_FACTS).enumerate() {
            if self.tokens.len() > FACT_WORDS || rank >= 2 && fact.share < 0.04 {
                break;
            }
            let amount = (fact.share.sqrt() * 7.4) as usize;
            let segment =
                Segment { action: 1 + fact.action as usize, kind: 1 + fact.kind as usize, amount, number: 1 + rank };
            let before = self.tokens.len();
            self.push(Field::FactName, segment, whole(&fact.name).take(if rank < 2 { 16 } else { 8 }));
            let parts = words::subwords(&fact.name);
            // A test's name is often the nearest thing to a description that the change holds.
            let shown = if fact.kind == Kind::Test { 8 } else { 6usize.saturating_sub(2 * rank) };
            if parts.len() > 1 && !fact.name.contains([' ', '.', '/']) {
                self.push(Field::FactPart, segment, parts.iter().take(shown).map(|text| Word { text, glued: false }));
            }
            self.push(Field::FactFrom, segment, whole(&fact.from).take(5));
            self.push(Field::FactTo, segment, whole(&fact.to).take(5));
            if !self.has(&fact.owner) {
                self.push(Field::FactOwner, segment, whole(&fact.owner).take(2));
            }
            if self.tokens.len() == before {
                self.push_word(Field::FactName, segment, "~");
            }
        }
    }

    fn files(&mut self, change: &Change) {
        for (rank, file) in change.files.iter().take(MAX_FILES).enumerate() {
            let action = match file.status {
                Status::Added => 11,
                Status::Removed => 12,
                Status::Renamed { .. } => 13,
                _ if file.hunks().iter().all(|hunk| hunk.old.is_empty()) => 14,
                _ if file.hunks().iter().all(|hunk| hunk.new.is_empty()) => 15,
                _ => 16,
            };
            let segment =
                Segment { action, kind: role_kind(change, rank), amount: magnitude(file.size()), number: 6 + rank };
            let is_filler = |name: &&str| ["", "src", "main", "java", "kotlin", "com", "org"].contains(name);
            let mut folders: Vec<&str> =
                file.folder().split('/').filter(|name| !is_filler(name) && !self.has(name)).collect();
            if folders.len() > 3 {
                folders.drain(2..folders.len() - 1);
            }
            self.push(Field::Folder, segment, folders.into_iter().map(|text| Word { text, glued: false }));
            self.push_word(Field::FileName, segment, file.name());
            let stem = stem_and_extension(file.name()).0;
            if !self.has(stem) && rank < 3 {
                self.push_word(Field::FileStem, segment, stem);
            }
        }
    }

    /// What the touched symbols and the main file say about themselves.
    fn content(&mut self, change: &Change, facts: &[Fact]) {
        let before = self.tokens.len();
        let documented = facts.iter().take(MAX_FACTS).filter(|fact| !fact.docstring.is_empty());
        for (rank, fact) in documented.take(2).enumerate() {
            let segment = Segment {
                action: 1 + fact.action as usize,
                kind: 1 + fact.kind as usize,
                amount: 0,
                number: 10 + rank,
            };
            let words = whole(&fact.docstring).filter(|word| words::is_name(word.text));
            self.push(Field::Docstring, segment, words.take(DOCSTRING_WORDS - 3 * rank));
        }
        let segment = Segment { number: 12, ..Segment::default() };
        if let Some(diff) =
            change.files.first().filter(|file| !file.role.is_prose()).and_then(|file| file.diff.as_ref())
            && self.tokens.len() == before
        {
            let docstring = syntax::file_docstring(&diff.new);
            self.push(
                Field::FileDocstring,
                segment,
                whole(&docstring).filter(|word| words::is_name(word.text)).take(6),
            );
        }
        let parameters = facts.iter().take(2).map(|fact| &fact.parameters).find(|names| !names.is_empty());
        self.push(
            Field::Signature,
            segment,
            parameters.into_iter().flatten().take(2).map(|text| Word { text, glued: false }),
        );
    }

    fn precedents(&mut self, field: Field, first_number: usize, precedents: &[Precedent]) {
        for (rank, precedent) in precedents.iter().enumerate() {
            let amount = (precedent.similarity.sqrt() * 8.0) as usize;
            let segment = Segment {
                action: 17 + usize::from(precedent.same_author),
                kind: 20 + magnitude(precedent.age),
                amount,
                number: first_number + rank,
            };
            let length = if rank == 0 { PRECEDENT_WORDS } else { PRECEDENT_WORDS - 4 };
            self.push(field, segment, whole(&precedent.subject).take(length));
        }
    }
}
