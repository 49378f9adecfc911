//! Facts from lines that differ in a word or two: typos, values, versions and swapped names.

use imara_diff::{Algorithm, InternedInput};

use super::{Action, Fact, Kind, versions};
use crate::change::{Diff, File, Line, LineKind};
use crate::syntax::Outlines;
use crate::text::words::{self, Grain};

pub fn of(file: &File, diff: &Diff, outlines: Option<&Outlines>) -> Vec<Fact> {
    let paired = diff.hunks.iter().filter(|hunk| hunk.removed.len() == hunk.added.len());
    let pairs = paired.flat_map(|hunk| hunk.removed.iter().zip(&hunk.added));
    // Lines that only change places replace nothing.
    let pairs = pairs.filter(|(old, new)| {
        !diff.added().any(|line| line.text == old.text) || !diff.removed().any(|line| line.text == new.text)
    });
    let fact = |(old, new): (&Line, &Line)| {
        let fact = of_pair(file, old, new)?;
        let mut symbols = outlines.iter().flat_map(|outlines| &outlines.new.symbols);
        let symbol = symbols
            .rfind(|symbol| symbol.rows.contains(&new.row) && symbol.name != fact.name && symbol.name != fact.to);
        Some(fact.within(symbol.map_or(file.name(), |symbol| &symbol.name)))
    };
    // The settings reader knows the section and so says more about values.
    let is_left_to_settings =
        |fact: &Fact| file.role.is_settings() && !matches!(fact.kind, Kind::Typo | Kind::Year | Kind::Link);
    pairs.filter_map(fact).filter(|fact| !is_left_to_settings(fact)).collect()
}

fn of_pair(file: &File, old: &Line, new: &Line) -> Option<Fact> {
    let [before, after] =
        [old, new].map(|line| words::split(&line.text, Grain::Name).map(|word| word.text).collect::<Vec<_>>());
    let mut input = InternedInput::default();
    input.update_before(before.iter().copied());
    input.update_after(after.iter().copied());
    let diff = imara_diff::Diff::compute(Algorithm::Myers, &input);
    let edits: Vec<_> = diff
        .hunks()
        .map(|hunk| {
            (
                &before[hunk.before.start as usize..hunk.before.end as usize],
                &after[hunk.after.start as usize..hunk.after.end as usize],
                hunk.after.start as usize,
            )
        })
        .collect();
    let &(from, to, at) = edits.first()?;
    let is_repeated = edits.iter().all(|edit| (edit.0, edit.1) == (from, to));
    let fact = |action, kind, name: &str| Fact::new(action, kind, name, 2);

    let is_year =
        |word: &&str| word.split('-').all(|part| part.len() == 4 && (part.starts_with("19") || part.starts_with("20")));
    if new.text.to_lowercase().contains("copyright") && to.iter().any(is_year) {
        return Some(fact(Action::Edit, Kind::Year, ""));
    }
    if only_links_differ(&old.text, &new.text) && !to.iter().any(|word| words::is_version(word)) {
        return Some(fact(Action::Edit, Kind::Link, ""));
    }
    let is_quoted = after[..at].iter().filter(|word| ["\"", "'"].contains(word)).count() % 2 == 1;
    let is_sentence =
        new.kind != LineKind::Code || after[..at].contains(&"#") || is_quoted && new.text.matches(' ').count() > 3;
    let (from, to) = match (from, to) {
        _ if !is_repeated => return None,
        ([from], [to]) => (*from, *to),
        ([doubled], []) if is_sentence && words::is_name(doubled) && at > 0 && after[at - 1] == *doubled => {
            return Some(fact(Action::Edit, Kind::Typo, ""));
        }
        _ => return None,
    };
    if is_sentence && is_typo(from, to) {
        return Some(fact(Action::Edit, Kind::Typo, "").between(from, to));
    }
    let key = assigned_name(&after[..at]);
    if words::is_version(from) && words::is_version(to) {
        let is_own = key.is_some_and(versions::names_own_version)
            && !file.role.is_prose()
            && file.role != crate::change::Role::Test;
        if is_own {
            return Some(fact(versions::direction(from, to), Kind::Release, "").between(from, to));
        }
    }
    let is_literal = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_digit()) || ["true", "false"].contains(&word.to_lowercase().as_str())
    };
    match key {
        _ if !words::is_name(from) || !words::is_name(to) => None,
        Some(key) if new.kind == LineKind::Code && (is_quoted || is_literal(from) && is_literal(to)) => {
            Some(fact(Action::Change, Kind::Value, key).between(from, to))
        }
        _ if new.kind == LineKind::Code && after.get(at + 1).is_some_and(|next| next.starts_with('(')) => {
            Some(fact(Action::Replace, Kind::Call, "").between(from, to))
        }
        _ => Some(fact(Action::Replace, Kind::Name, "").between(from, to)),
    }
}

/// The name that the next word would be the value of: `limit: u32 =`, `"limit":`, `#define LIMIT`.
fn assigned_name<'a>(before: &[&'a str]) -> Option<&'a str> {
    let unquoted: Vec<&str> = before.iter().copied().filter(|word| !["\"", "'", "&"].contains(word)).collect();
    match unquoted[..] {
        [.., name, ":", _, "="] | [.., name, ":", "="] | [.., name, "=" | ":" | "=>"] | ["#", "define", name] => {
            words::is_name(name).then_some(name)
        }
        _ => None,
    }
}

fn only_links_differ(old: &str, new: &str) -> bool {
    fn rest(text: &str) -> impl Iterator<Item = &str> {
        text.split([' ', '(', ')', '"', '<', '>']).filter(|part| !part.contains("://"))
    }
    old.contains("://") && new.contains("://") && rest(old).eq(rest(new))
}

fn is_typo(from: &str, to: &str) -> bool {
    let is_word = |word: &str| word.len() >= 3 && word.chars().all(|c| c.is_alphabetic() || c == '\'');
    let (from, to) = (from.to_lowercase(), to.to_lowercase());
    let allowed = if to.len() > 6 { 2 } else { 1 };
    // A change of prefix turns a word into its opposite more often than it mends it.
    let keeps_start = from.chars().next() == to.chars().next();
    is_word(&from) && is_word(&to) && keeps_start && (1..=allowed).contains(&strsim::osa_distance(&from, &to))
}

/// Replacing every use of a renamed symbol is part of renaming it.
pub fn join_renames(facts: &mut Vec<Fact>) {
    let is_use = |fact: &Fact| fact.action == Action::Replace && matches!(fact.kind, Kind::Name | Kind::Call);
    let (uses, mut others): (Vec<_>, Vec<_>) = facts.drain(..).partition(is_use);
    for fact in uses {
        let same = |other: &&mut Fact| {
            matches!(other.action, Action::Rename | Action::Replace)
                && (&other.from, &other.to) == (&fact.from, &fact.to)
        };
        match others.iter_mut().find(same) {
            Some(rename) => rename.share = (rename.share + fact.share).min(1.0),
            None => others.push(fact),
        }
    }
    *facts = others;
}
