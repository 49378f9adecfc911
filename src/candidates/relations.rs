//! Real names in a false relation are the commonest lie. These measures test the relation.

use rustc_hash::FxHashSet;

use super::claims::{Claim, Verb};
use crate::change::{Line, stem_and_extension};
use crate::digest::Reading;
use crate::digest::evidence::is_frame_word;
use crate::facts::{Action, Fact, Kind};
use crate::text::words;

pub const COUNT: usize = 20;
const MAX_FILES: usize = 6;
const MAX_HUNKS: usize = 40;
const MAX_LINES: usize = 20;

type Names = FxHashSet<String>;

pub struct Relations<'a> {
    reading: &'a Reading,
    /// The lower-case names on each removed line and each added line of a hunk.
    hunks: Vec<[Vec<Names>; 2]>,
}

impl<'a> Relations<'a> {
    pub fn new(reading: &'a Reading) -> Self {
        let names = |lines: &[Line]| {
            lines.iter().take(MAX_LINES).map(|line| words::names(&line.text).map(str::to_lowercase).collect()).collect()
        };
        let hunks = reading.change.files.iter().take(MAX_FILES).flat_map(|file| file.hunks()).take(MAX_HUNKS);
        Self { reading, hunks: hunks.map(|hunk| [names(&hunk.removed), names(&hunk.added)]).collect() }
    }

    /// The fewest names that differ between two lines of a hunk in which `old` gave way to `new`.
    fn swap_size(&self, old: &str, new: &str) -> Option<usize> {
        let only = |lines: &'_ [Names], has: &str, lacks: &str| {
            lines.iter().filter(|names| names.contains(has) && !names.contains(lacks)).cloned().collect::<Vec<_>>()
        };
        let smallest = |[removed, added]: &[Vec<Names>; 2]| {
            let added = only(added, new, old);
            only(removed, old, new)
                .iter()
                .flat_map(|before| added.iter().map(|after| before.symmetric_difference(after).count()))
                .min()
        };
        self.hunks.iter().filter_map(smallest).min()
    }

    /// Lines that hold the name: removed, then added.
    fn line_counts(&self, name: &str) -> [usize; 2] {
        [0, 1].map(|side| self.hunks.iter().flat_map(|hunk| &hunk[side]).filter(|names| names.contains(name)).count())
    }

    pub fn measure(&self, claim: &Claim) -> [f32; COUNT] {
        let Reading { facts, change, .. } = self.reading;
        let names: Vec<&str> = claim.names.iter().map(String::as_str).collect();
        let is = |name: &str, text: &str| {
            !name.is_empty() && [text, stem_and_extension(text).0].iter().any(|form| form.eq_ignore_ascii_case(name))
        };
        let share = |holds: &dyn Fn(&Fact) -> bool| {
            facts.iter().filter(|fact| holds(fact)).map(|fact| fact.share).sum::<f32>().min(1.0)
        };

        let swap = swapped(&names, claim.verb);
        let swap_size = swap.and_then(|(old, new)| self.swap_size(old, new));
        let object = names.iter().skip(1).copied().find(|name| !is_frame_word(name)).unwrap_or_default();
        let [removed, added] = self.line_counts(object);
        let done_to_object = |action| facts.iter().find(|fact| fact.action == action && is(object, &fact.name));
        let acted_on = match claim.verb {
            Verb::Add => done_to_object(Action::Add),
            Verb::Remove => done_to_object(Action::Remove),
            _ => done_to_object(Action::Move).filter(|_| claim.verb == Verb::Move),
        };
        let place = names.windows(2).rfind(|pair| ["in", "to", "from"].contains(&pair[0])).map_or("", |pair| pair[1]);
        let is_file = change.files.iter().take(MAX_FILES).any(|file| is(place, file.name()));
        let place_share = share(&|fact| is(place, &fact.owner) || fact.action == Action::Edit && is(place, &fact.name));
        let has_kind = |kinds: &[Kind]| facts.iter().any(|fact| kinds.contains(&fact.kind));
        let number = names.iter().find(|name| name.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit()));
        let arrives_at = |number: &str, fact: &Fact| {
            words::is_same_version(&fact.to, number)
                && (fact.name.is_empty() || claim.coverage(fact.short_name()) >= 0.5)
        };
        let is_borne_out = number.map(|number| facts.iter().any(|fact| arrives_at(number, fact)));
        let starts = |verbs: &[&str]| f32::from(names.first().is_some_and(|first| verbs.contains(first)));
        [
            f32::from(swap.is_some()),
            f32::from(swap_size.is_some()),
            swap_size.map_or(0.0, |size| 2.0 / size as f32),
            f32::from(acted_on.is_some()),
            f32::from(acted_on.is_some_and(|fact| !place.is_empty() && !is_file && !is(place, &fact.owner))),
            f32::from(claim.verb == Verb::Add && acted_on.is_none() && removed >= added),
            f32::from(claim.verb == Verb::Remove && acted_on.is_none() && added >= removed),
            f32::from(names.first() == Some(&"use") && added > removed),
            f32::from(is_file),
            f32::from(!place.is_empty() && !is_file && place_share == 0.0),
            place_share,
            share(&|fact| claim.names_part_of(fact) > 0.6),
            f32::from(
                (claim.has("option") || claim.has("paramet"))
                    && !has_kind(&[Kind::Parameter, Kind::Field, Kind::Setting]),
            ),
            f32::from(claim.has("link") && !has_kind(&[Kind::Link])),
            f32::from(is_borne_out == Some(true)),
            f32::from(is_borne_out == Some(false)),
            starts(&["use"]),
            starts(&["handle", "check", "skip", "pass", "return", "set"]),
            starts(&["refactor", "simplify", "clean", "rework"]),
            f32::from(claim.verb == Verb::Add && claim.has("test")),
        ]
    }
}

/// The old name and the new one in `use B instead of A`, `replace A with B` or `rename A to B`.
fn swapped<'a>(names: &[&'a str], verb: Verb) -> Option<(&'a str, &'a str)> {
    match names {
        [_, old, "with" | "by" | "to", new, ..]
            if verb == Verb::Rename || ["replace", "change"].contains(&names[0]) =>
        {
            Some((old, new))
        }
        _ => names.windows(4).find(|run| run[1..3] == ["instead", "of"]).map(|run| (run[3], run[0])),
    }
}
