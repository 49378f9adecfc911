//! How a repository writes its subjects, learnt from its history.

mod label;
#[cfg(test)]
mod tests;
mod ticket;

use rustc_hash::FxHashSet;
use serde::Deserialize;

use crate::digest::Reading;
use crate::history::Record;
use crate::text::words::{self, Case};
use crate::text::{capitalise, pattern, subject};
pub use ticket::Ticket;

/// Habits change, so only the latest subjects vote.
const VOTERS: usize = 100;

/// Each verb of a fact's sentence as an order, in the past, and in the third person.
const VERBS: [[&str; 3]; 14] = [
    ["add", "added", "adds"],
    ["bump", "bumped", "bumps"],
    ["change", "changed", "changes"],
    ["downgrade", "downgraded", "downgrades"],
    ["fix", "fixed", "fixes"],
    ["make", "made", "makes"],
    ["move", "moved", "moves"],
    ["remove", "removed", "removes"],
    ["rename", "renamed", "renames"],
    ["replace", "replaced", "replaces"],
    ["set", "set", "sets"],
    ["update", "updated", "updates"],
    ["upgrade", "upgraded", "upgrades"],
    ["use", "used", "uses"],
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Convention {
    #[default]
    Auto,
    Plain,
    Conventional,
    Gitmoji,
}

pub struct Style {
    /// `Auto` leaves each label to the model, within what the repository has used.
    convention: Convention,
    labels: FxHashSet<String>,
    /// Whether labels that name a part of the tree, as in `parser: …`, are usual.
    has_areas: bool,
    has_shortcodes: bool,
    /// Whether a sentence starts with a capital when it stands alone, and after a label.
    capitals: [bool; 2],
    tense: usize,
    has_backticks: bool,
    has_full_stop: bool,
}

impl Style {
    /// `history` runs from newest to oldest.
    pub fn learn(history: &[Record], wanted: Convention) -> Self {
        let examples = || history.iter().filter(|record| record.is_example);
        let cleaned: Vec<String> = examples().take(VOTERS).map(|record| subject::clean(&record.subject)).collect();
        let voters: Vec<(&str, &str)> = cleaned.iter().map(|subject| subject::split_label(subject)).collect();
        let share = |holds: &dyn Fn(&str, &str) -> bool| {
            voters.iter().filter(|(label, sentence)| holds(label, sentence)).count() as f32 / voters.len().max(1) as f32
        };

        let convention = match wanted {
            Convention::Auto if share(&|label, _| label::conventional_parts(label).is_some()) > 0.7 => {
                Convention::Conventional
            }
            Convention::Auto if share(&|label, _| label::is_emoji(label)) > 0.7 => Convention::Gitmoji,
            wanted => wanted,
        };
        let capital = |labelled: bool| {
            let starts = |case| {
                share(&|label, sentence| {
                    label.is_empty() != labelled
                        && sentence.split(' ').next().is_some_and(|word| Case::of(word) == case)
                })
            };
            let (title, lower) = (starts(Case::Title), starts(Case::Lower));
            if title == lower { !labelled || convention == Convention::Gitmoji } else { title > lower }
        };
        let in_tense = |tense: usize| {
            share(&|_, sentence| {
                VERBS
                    .iter()
                    .any(|forms| forms[tense].eq_ignore_ascii_case(sentence.split(' ').next().unwrap_or_default()))
            })
        };
        let names_code = |sentence: &str| sentence.contains('`') || words::names(sentence).any(is_identifier);
        // A label with a number, as in `fix(PAY-1): `, belongs to its own commit.
        let labels: FxHashSet<&str> =
            examples().map(|record| subject::split_label(subject::after_ticket(&record.subject)).0).collect();
        Self {
            convention,
            labels: labels
                .into_iter()
                .filter(|label| !pattern!("[-# ][0-9]").is_match(label))
                .map(str::to_owned)
                .collect(),
            has_areas: share(&|label, _| !label.is_empty() && label::conventional_parts(label).is_none()) > 0.15,
            has_shortcodes: share(&|label, _| label.starts_with(':')) > 0.5,
            capitals: [capital(false), capital(true)],
            tense: (0..3).rev().max_by(|&a, &b| in_tense(a).total_cmp(&in_tense(b))).unwrap_or(0),
            has_backticks: 2.0 * share(&|_, sentence| sentence.contains('`'))
                > share(&|_, sentence| names_code(sentence)),
            has_full_stop: 5 * examples().take(VOTERS).filter(|record| record.subject.ends_with('.')).count()
                > 4 * voters.len(),
        }
    }

    /// A subject from the model, with a label that this repository could have written.
    pub fn mend(&self, guess: &str, reading: &Reading) -> String {
        let (proposed, sentence) = subject::split_label(guess);
        let label = self.label(proposed, sentence, reading);
        // Where the model kept to the repository's labels, it also knows the author's capitals.
        if label == proposed && !self.labels.is_empty() { guess.to_owned() } else { self.join(&label, sentence) }
    }

    /// A sentence built from facts, as this repository would write it.
    pub fn dress(&self, sentence: &str, proposed_label: &str, reading: &Reading) -> String {
        let word =
            |(at, word): (usize, &str)| match VERBS.iter().find(|forms| at == 0 && forms[0].eq_ignore_ascii_case(word))
            {
                Some(forms) => forms[self.tense].to_owned(),
                None if self.has_backticks && is_identifier(word) => format!("`{word}`"),
                None => word.to_owned(),
            };
        let worded = sentence.split(' ').enumerate().map(word).collect::<Vec<_>>().join(" ");
        self.join(&self.label(proposed_label, sentence, reading), &worded)
    }

    fn join(&self, label: &str, sentence: &str) -> String {
        let repeats_label = |(verb, rest): &(&str, &str)| {
            label.trim_end_matches([':', ' ']).eq_ignore_ascii_case(verb) && words::is_version(rest)
        };
        let sentence = sentence.split_once(' ').filter(repeats_label).map_or(sentence, |parts| parts.1);
        let first = sentence.split(' ').next().unwrap_or_default();
        let is_plain = matches!(Case::of(first), Case::Lower | Case::Title)
            && first.chars().all(|c| c.is_alphabetic() || c == '\'');
        let first_cased = match self.capitals[usize::from(!label.is_empty())] {
            _ if !is_plain => first.to_owned(),
            true => capitalise(first),
            false => first.to_lowercase(),
        };
        format!("{label}{first_cased}{}", &sentence[first.len()..])
    }

    pub fn punctuate(&self, subject: String) -> String {
        if self.has_full_stop { subject + "." } else { subject }
    }
}

fn is_identifier(word: &str) -> bool {
    word.chars().all(|c| c.is_alphanumeric() || c == '_') && (word.contains('_') || Case::of(word) == Case::Mixed)
}
