//! Earlier commits, and finding those that resemble a change.

pub mod index;
mod terms;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::change::{Change, Status};
use crate::repository::{Commit, Id};
use crate::text::{self, subject};

const SIMILAR: usize = 3;
const OWN: usize = 2;
const REVERTIBLE: usize = 200;

/// What is remembered of a commit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub id: Id,
    pub parents: Vec<Id>,
    pub time: i64,
    pub author: u32,
    pub subject: String,
    /// A person's subject for an ordinary commit: one to learn the style from.
    pub is_example: bool,
    pub fingerprint: u64,
    pub terms: Vec<u32>,
}

fn author_key(email: &str) -> u32 {
    text::stable_hash([email.to_lowercase().as_bytes()]) as u32
}

impl Record {
    pub fn new(commit: &Commit, change: Option<&Change>) -> Self {
        let cleaned = subject::clean(&commit.subject);
        let is_usable = commit.parents.len() <= 1 && subject::is_informative(&cleaned);
        let mut terms: Vec<u32> = match change {
            Some(change) if is_usable => {
                terms::of(change).into_iter().map(|term| term.0).chain(terms::of_subject(&cleaned)).collect()
            }
            _ => Vec::new(),
        };
        terms.sort_unstable();
        terms.dedup();
        Self {
            id: commit.id,
            parents: commit.parents.clone(),
            time: commit.time,
            author: author_key(&commit.author),
            subject: text::secrets::redact(&commit.subject, text::secrets::Context::Code).into_owned(),
            is_example: is_usable && !commit.is_bot,
            fingerprint: change.map_or(0, |change| change.fingerprint),
            terms,
        }
    }
}

/// An earlier subject to show the model.
#[derive(Debug)]
pub struct Precedent {
    pub subject: String,
    /// From 0 to 1.
    pub similarity: f32,
    pub same_author: bool,
    /// How many commits ago.
    pub age: usize,
}

#[derive(Debug, Default)]
pub struct Precedents {
    pub similar: Vec<Precedent>,
    /// The author's latest, or else anyone's.
    pub recent: Vec<Precedent>,
}

/// `history` runs from newest to oldest.
pub fn precedents(history: &[Record], change: &Change, author: &str) -> Precedents {
    let author = author_key(author);
    let similarities = similarities(history, change);
    let precedent = |age: usize| Precedent {
        subject: subject::clean(&history[age].subject),
        similarity: similarities[age],
        same_author: history[age].author == author,
        age,
    };
    let score = |age: usize| {
        let own = if history[age].author == author { 1.25 } else { 1.0 };
        similarities[age] * own * (1.0 + 0.6 / (1.0 + age as f32 / 30.0) + 0.6 / (1.0 + age as f32 / 600.0))
    };
    let mut ranked: Vec<(f32, usize)> =
        (0..history.len()).map(|age| (score(age), age)).filter(|pair| pair.0 > 0.0).collect();
    let best_first = |a: &(f32, usize), b: &(f32, usize)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
    if ranked.len() > 4 * SIMILAR {
        ranked.select_nth_unstable_by(4 * SIMILAR, best_first);
        ranked.truncate(4 * SIMILAR);
    }
    ranked.sort_by(best_first);
    let mut similar: Vec<Precedent> = Vec::new();
    for found in ranked.into_iter().map(|(_, age)| precedent(age)) {
        if similar.len() < SIMILAR && similar.iter().all(|known| known.subject != found.subject) {
            similar.push(found);
        }
    }
    let examples =
        |own| (0..history.len()).filter(move |&age| history[age].is_example && (history[age].author == author) == own);
    let latest = examples(true).chain(examples(false)).take(OWN);
    let recent = latest.filter(|&age| similar.iter().all(|known| known.age != age)).map(precedent).collect();
    Precedents { similar, recent }
}

/// TF-IDF cosine, with a record's length standing in for its norm.
fn similarities(history: &[Record], change: &Change) -> Vec<f32> {
    let query = terms::of(change);
    let slots: FxHashMap<u32, usize> = query.iter().enumerate().map(|(slot, term)| (term.0, slot)).collect();
    let mut counts = vec![0u32; query.len()];
    let mut matches = Vec::new();
    for (age, record) in history.iter().enumerate() {
        for &slot in record.terms.iter().filter_map(|term| slots.get(term)) {
            counts[slot] += 1;
            matches.push((age, slot));
        }
    }
    let rarity = |count: u32| ((history.len() as f32 + 2.0) / (count as f32 + 1.0)).ln();
    let weights: Vec<f32> = query.iter().zip(counts).map(|(term, count)| term.1 * rarity(count)).collect();
    let total: f32 = weights.iter().sum();
    let mut scores = vec![0.0; history.len()];
    for (age, slot) in matches {
        scores[age] += weights[slot] / total;
    }
    let fit = |record: &Record| ((query.len() + 6) as f32 / (record.terms.len() + 1) as f32).min(1.0).sqrt();
    scores.iter().zip(history).map(|(score, record)| score * fit(record)).collect()
}

/// The subject of the recent commit that this change undoes exactly.
pub fn reverted<'a>(history: &'a [Record], change: &Change) -> Option<&'a str> {
    // Deleting or renaming one file is plainer said as just that.
    let is_file_edit =
        matches!(&change.files[..], [file] if file.status != Status::Modified && file.status != Status::Added);
    let undone =
        history.iter().take(REVERTIBLE).find(|record| record.fingerprint == change.undoes && change.undoes != 0);
    undone.filter(|_| !is_file_edit).map(|record| record.subject.as_str())
}
