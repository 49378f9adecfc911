//! Which word may come next, and how the chosen words are spelt.

use super::beam::Hypothesis;
use super::input::{self, Form, Input};
use super::vocabulary::{END, SPECIAL_WORDS, Vocabulary, WordId};
use crate::digest::evidence::is_frame_word;
use crate::digest::{Digest, Field, Token};
use crate::text::capitalise;
use crate::text::words::{self, Case};

pub struct Wording<'a> {
    pub digest: &'a Digest,
    pub input: &'a Input,
    pub vocabulary: &'a Vocabulary,
}

impl Wording<'_> {
    fn sources(&self, word: WordId) -> impl Iterator<Item = &Token> {
        self.digest.tokens.iter().zip(&self.input.words).filter(move |(_, id)| **id == word).map(|(token, _)| token)
    }

    pub fn encode(&self, subject: &str) -> Vec<WordId> {
        input::encode_subject(subject, self.digest, self.vocabulary).into_iter().map(|word| word.0).collect()
    }

    pub fn usual(&self, word: WordId) -> &str {
        self.vocabulary.spelling(word).or_else(|| Some(&self.sources(word).next()?.text)).unwrap_or_default()
    }

    pub fn may_follow(&self, written: &[WordId], word: WordId) -> bool {
        if word == END {
            return !written.is_empty();
        }
        let text = self.usual(word);
        if (word as usize) < SPECIAL_WORDS.len() || text == "~" || written.last() == Some(&word) && text != ":" {
            return false;
        }
        let label_end = written.iter().rposition(|&word| [":", "]"].contains(&self.usual(word)));
        let sentence = &written[label_end.map_or(0, |at| at + 1)..];
        let is_small = text.len() <= 3 && is_frame_word(text);
        if words::is_name(text) && sentence.iter().filter(|&&other| other == word).count() > usize::from(is_small) {
            return false;
        }
        // A version, ticket or identifier from another commit would be a lie; its label is style.
        let is_own = self.sources(word).any(|token| !token.field.is_history() && token.field != Field::Summary);
        let is_common = self.vocabulary.spelling(word).is_some()
            && !text.starts_with(|c: char| c.is_ascii_digit())
            && !words::is_version(text);
        let may_be_label = label_end.is_none() && written.len() <= 3 && !words::is_version(text)
            || written.len() == 1 && label_end.is_some();
        is_own || is_common || may_be_label
    }

    pub fn render(&self, hypothesis: &Hypothesis) -> String {
        let label_length = hypothesis.words.iter().take(8).position(|&word| self.usual(word) == ":").unwrap_or(0);
        let mut subject = String::new();
        for (at, (&word, &form)) in hypothesis.words.iter().zip(&hypothesis.forms).enumerate() {
            let text = self.spell(word, form, at < label_length);
            let would_fuse = subject.ends_with(char::is_alphanumeric) && text.starts_with(char::is_alphanumeric);
            if !subject.is_empty() && (!form.glued || would_fuse) {
                subject.push(' ');
            }
            subject.push_str(&text);
        }
        subject
    }

    /// An identifier keeps the spelling that it has in the change; a plain word takes the model's case.
    fn spell(&self, word: WordId, form: Form, in_label: bool) -> String {
        let usual = self.usual(word);
        let sources = || self.sources(word).map(|token| token.text.as_str());
        let source = sources().next().unwrap_or(usual);
        if let Some(exact) = sources().find(|text| Case::of(text) == form.case) {
            return exact.to_owned();
        }
        let is_plain = source.chars().all(|c| c.is_alphabetic() || c == '\'' || c == '-');
        let is_rare = self.vocabulary.spelling(word).is_none();
        if !is_plain || !in_label && (Case::of(source) == Case::Mixed || is_rare && Case::of(source) != Case::Lower) {
            return source.to_owned();
        }
        match form.case {
            case if case == Case::of(usual) => usual.to_owned(),
            Case::Lower => source.to_lowercase(),
            Case::Title if Case::of(usual) == Case::Lower || Case::of(source) == Case::Lower => {
                capitalise(&source.to_lowercase())
            }
            Case::Upper if source.len() <= 4 => source.to_uppercase(),
            _ => source.to_owned(),
        }
    }
}
