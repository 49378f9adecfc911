//! Faults that rule a guess out, however likely the model finds it.

use super::claims::Claim;
use crate::change::{File, Hunk, Line};
use crate::digest::Reading;
use crate::facts::{Action, Fact};
use crate::text::secrets;
use crate::text::words::{self, Grain};
use crate::text::{self, among, subject};

const NEVER_LAST: &str = "a an the to of in on at by for from with without into as and or when if is are be that than via instead not no its";

/// Printable, and free of what looks like a key.
pub fn is_clean(subject: &str) -> bool {
    subject.chars().all(|c| text::is_printable(c) && c != char::REPLACEMENT_CHARACTER)
        && !secrets::has_opaque_value(subject)
}

/// The words of `prefix` are the user's and are not judged.
pub fn is_sound(subject: &str, prefix: &str, reading: &Reading) -> bool {
    let sentence = subject::split_label(subject).1;
    let parts: Vec<&str> = words::split(sentence, Grain::Compound).map(|word| word.text).collect();
    let is_alone = parts.len() == 1 && !words::is_version(sentence);
    let is_cut_off =
        parts.last().is_none_or(|last| among(last, NEVER_LAST) || !words::is_name(last) && !")]>`'\"()".contains(last));
    let is_founded = |word: &&str| prefix.contains(*word) || is_founded(word, reading);
    let stems: Vec<String> =
        parts.iter().filter(|part| words::is_name(part)).map(|part| words::stem(&part.to_lowercase())).collect();
    let stutters = stems.windows(2).any(|pair| pair[0] == pair[1]);
    let dangles =
        parts.windows(2).any(|pair| among(pair[0], NEVER_LAST) && ["!", ",", ":", ")", "."].contains(&pair[1]));
    // A development version is what follows a release.
    let releases_snapshot = stems.first().is_some_and(|verb| verb == "releas")
        && parts.iter().any(|part| ["SNAPSHOT", "dev", "dev0"].iter().any(|end| part.ends_with(end)));
    is_clean(subject)
        && !stutters
        && !dangles
        && !releases_snapshot
        && !is_alone
        && !is_cut_off
        && is_balanced(subject)
        && parts.iter().all(is_founded)
        && has_right_direction(&parts, reading)
}

fn is_balanced(subject: &str) -> bool {
    let count = |mark| subject.matches(mark).count();
    let quotes = words::split(subject, Grain::Compound).filter(|word| word.text == "'").count();
    let has_even_quotes = [count('`'), count('"'), quotes].iter().all(|count| count % 2 == 0);
    has_even_quotes
        && !subject.contains("``")
        && [('(', ')'), ('[', ']'), ('{', '}'), ('<', '>')].iter().all(|&(open, close)| count(open) == count(close))
}

/// An identifier, path, flag or number must stand in the change, not be pieced together.
fn is_founded(word: &str, reading: &Reading) -> bool {
    let is_plain = word.chars().all(|c| c.is_alphabetic() || c == '\'' || c == '-') && !word.starts_with('-');
    if is_plain && words::Case::of(word) != words::Case::Mixed || !words::is_name(word) {
        return true;
    }
    let bare = if words::is_version(word) { word.trim_start_matches('v') } else { word.trim_start_matches(['-', '@']) };
    let lower = bare.to_lowercase();
    let in_digest = reading.digest.tokens.iter().any(|token| {
        !token.field.is_history()
            && token.text.trim_start_matches('v').eq_ignore_ascii_case(bare.trim_start_matches('v'))
    });
    let is_member = || {
        reading
            .facts
            .iter()
            .any(|fact| [".", "::"].iter().any(|joint| word == format!("{}{joint}{}", fact.owner, fact.name)))
    };
    let in_file = |file: &File| {
        file.path.to_lowercase().contains(&lower)
            || file.hunks().iter().flat_map(|hunk| hunk.lines()).any(|line| line.text.contains(bare))
    };
    let is_number = bare.starts_with(|c: char| c.is_ascii_digit());
    in_digest || !is_number && (is_member() || reading.change.files.iter().take(12).any(in_file))
}

/// False if it arrives at a name or version that the change leaves or already had, or gives one to the wrong package.
fn has_right_direction(parts: &[&str], reading: &Reading) -> bool {
    let names: Vec<&str> = parts.iter().copied().filter(|part| words::is_name(part)).collect();
    let same = |a: &str, b: &str| a.trim_start_matches('v') == b.trim_start_matches('v');
    let left = |name: &str| {
        reading.facts.iter().any(|fact| same(&fact.from, name))
            && !reading.facts.iter().any(|fact| same(&fact.to, name))
    };
    let reached = |name: &str| {
        reading.facts.iter().any(|fact| same(&fact.to, name))
            && !reading.facts.iter().any(|fact| same(&fact.from, name))
    };
    let is_backwards = |pair: &[&str]| {
        pair[0] == "to" && left(pair[1]) || pair[0] == "from" && words::is_version(pair[1]) && reached(pair[1])
    };
    let stays = |version: &str| {
        let lines = |side: fn(&Hunk) -> &[Line]| {
            let hunks = reading.change.files.iter().flat_map(|file| file.hunks());
            hunks.flat_map(side).filter(|line| words::names(&line.text).any(|name| same(name, version))).count()
        };
        (1..=lines(|hunk| &hunk.removed)).contains(&lines(|hunk| &hunk.added)) && !reached(version)
    };
    if names.windows(2).any(|pair| pair[0] == "to" && words::is_version(pair[1]) && stays(pair[1])) {
        return false;
    }
    let claim = Claim::of(&names.join(" "));
    let is_named = |fact: &Fact| fact.name.is_empty() || claim.coverage(fact.short_name()) >= 0.5;
    let bumps = || reading.facts.iter().filter(|fact| matches!(fact.action, Action::Upgrade | Action::Downgrade));
    let is_misplaced = |version: &str| {
        let owners: Vec<&Fact> = bumps().filter(|fact| same(version, &fact.from) || same(version, &fact.to)).collect();
        match owners.is_empty() {
            true => bumps().any(|fact| names.contains(&fact.name.as_str())),
            false => !owners.into_iter().any(is_named),
        }
    };
    !names.windows(2).any(is_backwards)
        && !names.iter().copied().filter(|name| words::is_version(name)).any(is_misplaced)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::change::sample;

    #[test]
    fn false_versions_and_broken_phrases_are_ruled_out() {
        let old = "[dependencies]\nlog = \"0.4.1\"\nort = \"2.0.0\"\ngix = \"0.90\"\n";
        let new = "[dependencies]\nlog = \"0.4.2\"\nort = \"=2.0.0\"\ngix = \"0.91\"\n";
        let reading = Reading::of(sample::change(&[("Cargo.toml", old, new)]), &[], "", &mut Default::default());
        for subject in ["Update log to 0.4.2", "chore: bump `gix` from 0.90 to 0.91", "Pin ort"] {
            assert!(is_sound(subject, "", &reading), "{subject}");
        }
        let faulty = "Update log to 0.4.1|Update log to 0.91|Update ort to 2.0.0|Update log to 0.5.0|Update log to|Update `log|Update log logs|Update log/gix.toml";
        for subject in faulty.split('|') {
            assert!(!is_sound(subject, "", &reading), "{subject}");
        }
    }
}
