//! Picking the changed lines that say the most.

use rustc_hash::FxHashSet;

use super::{Builder, CHANGE_WORDS, Field, MAX_FILES, Segment, role_kind};
use crate::change::{Change, Line, LineKind};
use crate::text::comments;
use crate::text::words::{self, Grain, Word};

const MAX_LINES: usize = 14;
const LINE_WORDS: usize = 16;
const LINES_CONSIDERED: usize = 60;

struct Choice<'a> {
    file: usize,
    /// Where it stands in the file's diff.
    order: (usize, bool, usize),
    field: Field,
    words: Vec<Word<'a>>,
    /// The words that make it worth reading, each with its worth.
    news: Vec<(&'a str, f32)>,
    weight: f32,
}

pub(super) fn add(builder: &mut Builder, change: &Change) {
    let mut choices = Vec::new();
    for (at, file) in change.files.iter().enumerate().take(MAX_FILES + 2) {
        let hunks = || file.hunks().iter().enumerate();
        let added = hunks().flat_map(|(hunk, lines)| lines.added.iter().map(move |line| (hunk, true, line)));
        let removed = hunks().flat_map(|(hunk, lines)| lines.removed.iter().map(move |line| (hunk, false, line)));
        let weight = (file.weight() / change.files[0].weight()).sqrt();
        for (hunk, is_added, line) in added.take(LINES_CONSIDERED).chain(removed.take(LINES_CONSIDERED)) {
            choices.push(choice(builder, line, at, (hunk, is_added, line.row), weight));
        }
    }

    let mut seen: FxHashSet<&str> = FxHashSet::default();
    let mut room = CHANGE_WORDS.saturating_sub(builder.tokens.len()).max(24);
    let mut chosen = Vec::new();
    while room > 2 && chosen.len() < MAX_LINES {
        let worth = |choice: &Choice| {
            let news: f32 = choice.news.iter().filter(|word| !seen.contains(word.0)).map(|word| word.1).sum();
            choice.weight * news / (choice.words.len() as f32 + 3.0).sqrt()
        };
        let best = choices.iter().map(worth).enumerate().rev().max_by(|a, b| a.1.total_cmp(&b.1));
        let Some((at, _)) = best.filter(|best| best.1 > 0.0) else { break };
        let mut choice = choices.remove(at);
        choice.words.truncate(room);
        room -= choice.words.len();
        seen.extend(choice.news.iter().map(|word| word.0));
        chosen.push(choice);
    }
    chosen.sort_by_key(|choice| (choice.file, choice.order));
    for (number, choice) in chosen.into_iter().enumerate() {
        let segment =
            Segment { action: 0, kind: role_kind(change, choice.file), amount: choice.file, number: 13 + number };
        builder.push(choice.field, segment, choice.words.into_iter());
    }
}

fn choice<'a>(
    builder: &Builder,
    line: &'a Line,
    file: usize,
    order: (usize, bool, usize),
    file_weight: f32,
) -> Choice<'a> {
    let is_added = order.1;
    let (fields, weight, text) = match line.kind {
        LineKind::Code => ([Field::RemovedCode, Field::AddedCode], 1.0, line.text.as_str()),
        LineKind::Comment => ([Field::RemovedComment, Field::AddedComment], 1.4, comments::strip_markers(&line.text)),
        LineKind::Prose => ([Field::RemovedProse, Field::AddedProse], 1.2, line.text.as_str()),
    };
    let worth = |word: &str| {
        let [added, removed] = builder.tally.counts(word);
        let (here, there) = if is_added { (added, removed) } else { (removed, added) };
        let novelty = match there {
            0 => 1.0,
            _ if here > there => 0.4,
            _ => 0.05,
        };
        novelty * if words::is_name(word) { word.len().min(10) as f32 / 10.0 + 0.2 } else { 0.1 }
    };
    // Most punctuation says nothing, but an operator that came or went may be the whole change.
    let is_telling = |word: &Word| {
        let [added, removed] = builder.tally.counts(word.text);
        let is_operator = ["==", "!=", "<=", ">=", "&&", "||", "!"].contains(&word.text)
            || !word.glued && ["<", ">", "+", "-"].contains(&word.text);
        words::is_name(word.text) && !["self", "this"].contains(&word.text)
            || is_operator && added != removed && line.kind == LineKind::Code
    };
    let outside_links = text.split([' ', '(', '<']).filter(|part| !part.starts_with("http") || !part.contains("://"));
    let mut words: Vec<Word> = match text.contains("://") {
        true => outside_links.flat_map(|part| words::split(part, Grain::Name)).filter(is_telling).collect(),
        false => words::split(text, Grain::Name).filter(is_telling).collect(),
    };
    let first_new = words.iter().position(|word| worth(word.text) > 0.15).unwrap_or(0);
    words.drain(..first_new.saturating_sub(4));
    words.truncate(LINE_WORDS);
    let is_boilerplate = ["import ", "use ", "using ", "from ", "#include", "package "]
        .iter()
        .any(|start| text.starts_with(start))
        || ["Copyright", "License", "license"].iter().any(|word| line.kind == LineKind::Comment && text.contains(word));
    Choice {
        file,
        order,
        field: fields[usize::from(is_added)],
        news: words.iter().map(|word| (word.text, worth(word.text))).collect(),
        words,
        weight: file_weight * weight * if is_added { 1.0 } else { 0.6 } * if is_boilerplate { 0.4 } else { 1.0 },
    }
}
