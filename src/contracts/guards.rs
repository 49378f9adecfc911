//! How a function's guards changed. One that may only have moved or been reworded gets no sentence.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::condition::{Atom, Condition};
use super::exits::Exit;
use super::flow::Guard;
use super::function::Contract;
use super::{Remark, Whence};
use crate::change::{Change, Diff, Hunk, LineKind, Source, overlapping};
use crate::text::{pattern, words};

/// A shorter line, such as `return nil`, turns up anywhere by chance.
const TELLING_BYTES: usize = 22;

/// The lines that a change removes, and those that it adds, in any file.
pub struct ChangedLines<'a>([FxHashSet<&'a str>; 2]);

impl<'a> ChangedLines<'a> {
    pub fn of(change: &'a Change) -> Self {
        let diffs = || change.files.iter().filter_map(|file| file.diff.as_ref());
        Self([Whence::Old, Whence::New].map(|side| {
            let lines = |diff: &'a Diff| {
                let rows = diff.hunks.iter().flat_map(move |hunk| rows_of(hunk, side).clone());
                rows.map(move |row| source_of(diff, side).line(row).trim())
            };
            diffs().flat_map(lines).collect()
        }))
    }

    pub fn removes(&self, line: &str) -> bool {
        self.0[Whence::Old as usize].contains(line.trim())
    }
}

fn rows_of(hunk: &Hunk, side: Whence) -> &Range<usize> {
    if side == Whence::Old { &hunk.old } else { &hunk.new }
}

fn source_of(diff: &Diff, side: Whence) -> &Source {
    if side == Whence::Old { &diff.old } else { &diff.new }
}

pub struct Comparison<'a> {
    /// None for a new function.
    pub old: Option<&'a Contract>,
    pub new: &'a Contract,
    pub diff: &'a Diff,
    pub changed: &'a ChangedLines<'a>,
}

impl Comparison<'_> {
    pub fn remarks(&self) -> Vec<Remark> {
        let (old, new) = (self.old.map_or(&[][..], |old| &old.flow.guards), &self.new.flow.guards);
        let same_test =
            |guards: &[Guard], guard: &Guard| guards.iter().position(|other| other.trigger == guard.trigger);
        let mut remarks = Vec::new();
        for guard in new {
            if let Some(addition) = old.iter().find_map(|other| widening(other, guard)) {
                if same_test(old, guard).is_none() && same_test(old, &addition).is_none() {
                    remarks.extend(arrival(&addition, "now ").map(|text| Remark::new(text, Whence::New, &guard.span)));
                }
                continue;
            }
            let is_kept = old.iter().any(|other| other.trigger == guard.trigger && other.exit == guard.exit);
            let earlier_bound =
                old.iter().find(|other| same_test(new, other).is_none() && is_other_bound(other, guard));
            let text = match (same_test(old, guard), earlier_bound) {
                _ if is_kept => None,
                (Some(at), _) => other_outcome(&old[at], guard),
                (None, Some(earlier)) => arrival(guard, "now ")
                    .map(|text| format!("{text}; it was {}", earlier.trigger.clone().negated().atoms[0].complement)),
                _ if !self.stands_alone(guard, Whence::New) || old.iter().any(|other| may_cover(other, guard)) => None,
                _ if self.old.is_some() => arrival(guard, "now "),
                _ => arrival(guard, "").filter(|_| matches!(guard.exit, Exit::Failure(_))),
            };
            remarks.extend(text.map(|text| Remark::new(text, Whence::New, &guard.span)));
        }
        let is_gone = |guard: &&Guard| {
            new.iter().all(|other| !shares_name(guard, other)) && self.stands_alone(guard, Whence::Old)
        };
        for guard in old.iter().filter(is_gone) {
            remarks.extend(departure(guard).map(|text| Remark::new(text, Whence::Old, &guard.span)));
        }
        remarks
    }

    /// Whether the guard is on this side only, and nothing on the other side could be doing its job.
    fn stands_alone(&self, guard: &Guard, side: Whence) -> bool {
        let (other, rival) = if side == Whence::New { (Whence::Old, self.old) } else { (Whence::New, Some(self.new)) };
        let hunk_of = |row: usize| overlapping(&self.diff.hunks, |hunk| rows_of(hunk, side), &(row..row + 1));
        let rows = [guard.span.rows.start, guard.exit_span.rows.start];
        let [Some(own), Some(_)] = rows.map(hunk_of) else { return false };
        let has_moved = |row: &usize| {
            let line = source_of(self.diff, side).line(*row).trim();
            line.len() >= TELLING_BYTES && self.changed.0[other as usize].contains(line)
        };
        let could_replace = |hunk: &Hunk| {
            let lines = if other == Whence::Old { &hunk.removed } else { &hunk.added };
            let mut inside = lines.iter().filter(|line| {
                line.kind == LineKind::Code && rival.is_some_and(|rival| rival.body_rows.contains(&line.row))
            });
            // Past the limit on lines that are read, a hunk's lines are not known.
            let is_unread = rival.is_some() && lines.is_empty() && rows_of(hunk, other).len() > 2;
            is_unread
                || inside.any(|line| {
                    let mentions = words::names(&line.text).any(|name| guard.trigger.names().any(|own| own == name));
                    let branches =
                        pattern!(r"\b(if|elif|match|switch|case|while|unwrap|expect)\b|\?").is_match(&line.text);
                    let validates = pattern!(r"(?i-u:check|valid|assert|require|ensure|verify)").is_match(&line.text);
                    let is_near = std::ptr::eq(hunk, own);
                    validates || branches && (mentions || is_near) || side == Whence::Old && (mentions || is_near)
                })
        };
        !rows.iter().any(has_moved) && !self.diff.hunks.iter().any(could_replace)
    }
}

fn shares_name(one: &Guard, other: &Guard) -> bool {
    one.trigger == other.trigger || one.trigger.names().any(|name| other.trigger.names().any(|own| own == name))
}

/// A return for one class of values may already have taken in a subclass.
fn may_cover(old: &Guard, new: &Guard) -> bool {
    [old, new].iter().all(|guard| matches!(guard.exit, Exit::Return { .. })) && shares_name(old, new)
}

/// The guard on `b` alone, where one on `a` became one on `a or b`.
fn widening(old: &Guard, new: &Guard) -> Option<Guard> {
    let (before, after) = (&old.trigger, &new.trigger);
    let atoms: Vec<Atom> = after.atoms.iter().filter(|atom| !before.atoms.contains(atom)).cloned().collect();
    let is_wider = after.is_choice
        && (before.is_choice || before.atoms.len() == 1)
        && !atoms.is_empty()
        && atoms.len() + before.atoms.len() == after.atoms.len();
    let trigger = Condition { is_choice: atoms.len() > 1, atoms };
    (is_wider && old.exit == new.exit && old.path == new.path).then(|| Guard { trigger, ..new.clone() })
}

fn is_other_bound(old: &Guard, new: &Guard) -> bool {
    let ([before], [after]) = (&old.trigger.atoms[..], &new.trigger.atoms[..]) else { return false };
    let is_same_check = before.subject == after.subject && old.exit == new.exit && old.path == new.path;
    is_same_check && before.is_bound() && after.is_bound() && matches!(new.exit, Exit::Failure(_))
}

/// All the conditions at once, if that needs no brackets.
fn all(conditions: &[Condition]) -> Option<Condition> {
    conditions.iter().cloned().map(Some).reduce(|all, next| all?.and(next?))?
}

fn circumstance(guard: &Guard) -> Option<String> {
    Some(all(&[&guard.path[..], std::slice::from_ref(&guard.trigger)].concat())?.stated())
}

/// `'a' must be at least 0`, where a guard can be put that way.
pub fn requirement(guard: &Guard, now: &str) -> Option<String> {
    let required = Some(guard.trigger.clone().negated()).filter(|required| !required.is_choice)?;
    let when = if guard.path.is_empty() { String::new() } else { format!("when {}, ", all(&guard.path)?.stated()) };
    Some(format!("{when}{}", required.demanded(format!("must {now}").trim_end())))
}

/// `ValueError is now raised`, `it now panics`.
fn with_adverb(failure: &str, adverb: &str) -> String {
    match failure.split_once(" is ") {
        Some((what, done)) => format!("{what} is {adverb}{done}"),
        None => failure.rsplit_once(' ').map_or(failure.to_owned(), |(what, does)| format!("{what} {adverb}{does}")),
    }
}

fn returns(exit: &Exit) -> Option<String> {
    match exit {
        Exit::Return { value: Some(value), is_literal: true } => Some(format!("returns {value} early")),
        Exit::Return { .. } => Some("returns early".to_owned()),
        _ => None,
    }
}

fn arrival(guard: &Guard, now: &str) -> Option<String> {
    let Exit::Failure(failure) = &guard.exit else {
        return Some(format!("{now}{} when {}", returns(&guard.exit)?, circumstance(guard)?));
    };
    let demanded = requirement(guard, now).map(|requirement| format!("{requirement}, or {failure}"));
    demanded.or_else(|| Some(format!("{} when {}", with_adverb(failure, now), circumstance(guard)?)))
}

fn departure(guard: &Guard) -> Option<String> {
    match &guard.exit {
        Exit::Failure(_) => Some(format!("no longer checks that {}", guard.trigger.clone().negated().stated())),
        exit => Some(format!("no longer {} when {}", returns(exit)?, circumstance(guard)?)),
    }
}

fn other_outcome(old: &Guard, new: &Guard) -> Option<String> {
    let outcome = |exit: &Exit| match exit {
        Exit::Failure(failure) if !failure.starts_with("an error is") || failure.ends_with("returned") => {
            Some(failure.clone())
        }
        Exit::Return { value: Some(value), is_literal: true } => Some(format!("{value} is returned")),
        _ => None,
    };
    let (before, after) = outcome(&old.exit).zip(outcome(&new.exit)).filter(|_| old.path == new.path)?;
    let before = before.replace(" is ", " was ").replace("panics", "panicked").replace("fails", "failed");
    Some(format!("when {}, {}; before, {before}", circumstance(new)?, with_adverb(&after, "now ")))
}
