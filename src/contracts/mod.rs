//! What a change does to the contracts of its functions, in plain words.
//!
//! Each side of a function becomes a `Signature` and a `Flow`, and `declared` and `guards` word the
//! difference. Whatever cannot be told from the function's own text is left unsaid.

mod code;
mod condition;
mod declared;
mod effects;
mod exits;
mod flow;
mod function;
mod guards;
pub mod htl;
mod signature;
mod statements;
#[cfg(test)]
mod tests;

use std::cell::LazyCell;
use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::change::{Change, Diff, File, Role, Status, overlapping};
use crate::facts::{Action, Fact};
use crate::syntax::{Reader, Symbol};
use crate::text::{self, secrets};
use code::{Dialect, Span};
use function::Side;
use guards::ChangedLines;

/// A function with more parameters or guards than this was not written by a person.
const MAX_CLAUSES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Whence {
    Old,
    New,
}

struct Remark {
    text: String,
    side: Whence,
    rows: Range<usize>,
}

impl Remark {
    fn new(text: String, side: Whence, span: &Span) -> Self {
        Self { text, side, rows: span.rows.clone() }
    }
}

#[derive(Default)]
pub struct Explanation {
    /// `backoff: 'attempt' must now be at least 0, or ValueError is raised (retry.py:2-3)`.
    pub sentences: Vec<String>,
    /// Source files that were past a limit.
    pub unread: Vec<String>,
}

fn is_read(path: &str) -> bool {
    Dialect::of(path).is_some()
}

/// The edited files whose contracts matter. Tests have no callers, and an asset here is too large a source.
pub fn sources(change: &Change) -> impl Iterator<Item = &File> {
    let is_edited = |file: &File| file.diff.is_some() || matches!(file.status, Status::Added | Status::Modified);
    let is_source = move |file: &&File| matches!(file.role, Role::Code | Role::Asset) && is_read(&file.path);
    change.files.iter().filter(is_source).filter(move |file| is_edited(file))
}

/// Whether the change adds or removes lines within these rows of the new side.
pub fn touches(diff: &Diff, rows: &Range<usize>) -> bool {
    overlapping(&diff.hunks, |hunk| &hunk.new, rows).is_some()
}

/// Reads the weightiest files that fit in `max_bytes`.
pub fn explain(change: &Change, facts: &[Fact], mut max_bytes: usize) -> Explanation {
    let (mut explanation, mut reader, changed) =
        (Explanation::default(), Reader::default(), LazyCell::new(|| ChangedLines::of(change)));
    for file in sources(change) {
        let sentences = file.diff.as_ref().and_then(|diff| {
            max_bytes = max_bytes.checked_sub(diff.old.text.len().max(diff.new.text.len()))?;
            let [old, new] = [&diff.old, &diff.new].map(|source| Side::read(&file.path, source, &mut reader));
            Some(of_file(&old?, &new?, diff, facts, &changed))
        });
        match sentences {
            Some(sentences) => explanation.sentences.extend(sentences),
            None => explanation.unread.push(file.path.clone()),
        }
    }
    explanation
}

/// Functions by their place and name. More than one are overloads, which cannot be paired.
fn by_name<'a>(side: &'a Side) -> FxHashMap<(String, &'a str), Vec<&'a Symbol>> {
    let mut functions: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for function in side.functions() {
        functions.entry((side.place(function), function.name.as_str())).or_default().push(function);
    }
    functions
}

fn of_file(old: &Side, new: &Side, diff: &Diff, facts: &[Fact], changed: &ChangedLines) -> Vec<String> {
    let (earlier, current) = (by_name(old), by_name(new));
    let remarks = |function: &Symbol| {
        let place = new.place(function);
        let named = |name| earlier.get(&(place.clone(), name));
        let renaming = facts.iter().find(|fact| fact.action == Action::Rename && fact.to == function.name);
        let before = named(&function.name).or_else(|| named(&renaming?.from));
        let before = match (before.map(Vec::as_slice), current[&(place.clone(), function.name.as_str())].len()) {
            // It may have moved here.
            (None, _) if changed.removes(diff.new.line(function.name_row)) => return None,
            (None, _) => None,
            (Some([only]), 1) if only.name == function.name || only.parameters == function.parameters => {
                Some(old.contract(only)?)
            }
            _ => return None,
        };
        let after = new.contract(function)?;
        let is_huge = |contract: &function::Contract| {
            contract.flow.guards.len() + contract.signature.parameters.len() > MAX_CLAUSES
        };
        if before.iter().chain([&after]).any(is_huge) {
            return None;
        }
        let dialect = new.code.dialect;
        let declared = before.as_ref().map(|old| declared::Comparison {
            old: &old.signature,
            new: &after.signature,
            dialect,
            facts,
        });
        let mut remarks = Vec::new();
        if !declared.as_ref().is_some_and(declared::Comparison::may_rename) {
            remarks = guards::Comparison { old: before.as_ref(), new: &after, diff, changed }.remarks();
        }
        remarks.extend(declared.iter().flat_map(declared::Comparison::remarks));
        Some(remarks)
    };
    let mut sentences = Vec::new();
    for function in new.functions().filter(|function| touches(diff, &documented_rows(diff, function))) {
        let said = remarks(function).into_iter().flatten();
        sentences.extend(said.filter_map(|remark| sentence(new.code.path, function, &remark)));
    }
    sentences.dedup();
    sentences
}

fn documented_rows(diff: &Diff, function: &Symbol) -> Range<usize> {
    crate::syntax::comment_above(&diff.new, function.rows.start).map_or(function.rows.start, |rows| rows.start)
        ..function.rows.end
}

/// None if it would copy what looks like a secret, or text that did not decode.
fn sentence(path: &str, function: &Symbol, Remark { text, side, rows }: &Remark) -> Option<String> {
    let Symbol { owner, name, .. } = function;
    let said =
        if owner.is_empty() || owner == name { format!("{name}: {text}") } else { format!("{owner}.{name}: {text}") };
    let holds_secret = secrets::has_opaque_value(text) || secrets::mentions_secret(&said) && text.contains(['"', '`']);
    let (first, last) = (rows.start + 1, rows.end);
    let lines = if first < last { format!("{first}-{last}") } else { first.to_string() };
    let old = if *side == Whence::Old { "old " } else { "" };
    (!holds_secret && !said.contains(char::REPLACEMENT_CHARACTER))
        .then(|| text::one_line(&format!("{said} ({old}{path}:{lines})")))
}
