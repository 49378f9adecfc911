//! Faults that rule a guess out, however likely the model finds it.

use super::claims::Claim;
use crate::change::{File, Hunk, Line};
use crate::digest::Reading;
use crate::facts::{Action, Fact};
use crate::text::secrets;
use crate::text::words::{self, Grain, is_same_version};
use crate::text::{self, among, subject};

const NEVER_LAST: &str = "a an the to of in on at by for from with without into as and or when if is are be that than via instead not no its";

/// Printable, and free of what looks like a key.
pub fn is_clean(subject: &str) -> bool {
    subject.chars().all(|c| text::is_printable(c) && c != char::REPLACEMENT_CHARACTER)
        && !secrets::has_opaque_value(subject)
}

/// The words of `prefix` are the user's and are not judged.
pub fn is_sound(subject: &str, prefix: &str, reading: &Reading) -> bool {
    let parts: Vec<&str> =
        words::split(subject::split_label(subject).1, Grain::Compound).map(|word| word.text).collect();
    let names: Vec<&str> = parts.iter().copied().filter(|part| words::is_name(part)).collect();
    is_clean(subject)
        && is_phrase(&parts, &names)
        && is_balanced(subject)
        && parts.iter().all(|word| prefix.contains(word) || is_founded(word, reading))
        && !is_backwards(&names, reading)
        && !bumps_to_old_version(&names, reading)
        && !misplaces_version(&names, reading)
        && !releases_snapshot(&names)
}

fn stem(name: &str) -> String {
    words::stem(&name.to_lowercase())
}

/// False if it is a lone word, is cut off, stutters or leaves a word dangling.
fn is_phrase(parts: &[&str], names: &[&str]) -> bool {
    let is_alone = matches!(parts, [only] if !words::is_version(only));
    let is_cut_off =
        parts.last().is_none_or(|last| among(last, NEVER_LAST) || !words::is_name(last) && !")]>`'\"()".contains(last));
    let stutters = names.windows(2).any(|pair| stem(pair[0]) == stem(pair[1]));
    let dangles =
        parts.windows(2).any(|pair| among(pair[0], NEVER_LAST) && ["!", ",", ":", ")", "."].contains(&pair[1]));
    !(is_alone || is_cut_off || stutters || dangles)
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
    let in_digest =
        reading.digest.tokens.iter().any(|token| !token.field.is_history() && is_same_version(&token.text, bare));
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

/// Whether some edit starts from the name or version, and whether some edit arrives at it.
fn ends_of(name: &str, reading: &Reading) -> [bool; 2] {
    let is_same = |end: &str| if words::is_version(name) { is_same_version(end, name) } else { end == name };
    [reading.facts.iter().any(|fact| is_same(&fact.from)), reading.facts.iter().any(|fact| is_same(&fact.to))]
}

/// It arrives at a name or version that the change leaves, or the reverse.
fn is_backwards(names: &[&str], reading: &Reading) -> bool {
    names.windows(2).any(|pair| match pair[0] {
        "to" => ends_of(pair[1], reading) == [true, false],
        "from" => words::is_version(pair[1]) && ends_of(pair[1], reading) == [false, true],
        _ => false,
    })
}

fn bumps_to_old_version(names: &[&str], reading: &Reading) -> bool {
    let stays = |version: &str| {
        let lines = |side: fn(&Hunk) -> &[Line]| {
            let hunks = reading.change.files.iter().flat_map(|file| file.hunks());
            let holds_it = |line: &&Line| words::names(&line.text).any(|name| is_same_version(name, version));
            hunks.flat_map(side).filter(holds_it).count()
        };
        (1..=lines(|hunk| &hunk.removed)).contains(&lines(|hunk| &hunk.added))
            && ends_of(version, reading) != [false, true]
    };
    names.windows(2).any(|pair| pair[0] == "to" && words::is_version(pair[1]) && stays(pair[1]))
}

/// It gives a version to the wrong package.
fn misplaces_version(names: &[&str], reading: &Reading) -> bool {
    let claim = Claim::of(&names.join(" "));
    let is_named = |fact: &Fact| fact.name.is_empty() || claim.coverage(fact.short_name()) >= 0.5;
    let bumps = || reading.facts.iter().filter(|fact| matches!(fact.action, Action::Upgrade | Action::Downgrade));
    names.iter().filter(|name| words::is_version(name)).any(|version| {
        let has_it = |fact: &&Fact| is_same_version(version, &fact.from) || is_same_version(version, &fact.to);
        let owners: Vec<&Fact> = bumps().filter(has_it).collect();
        match owners.is_empty() {
            true => bumps().any(|fact| names.contains(&fact.name.as_str())),
            false => !owners.into_iter().any(is_named),
        }
    })
}

/// A development version is what follows a release.
fn releases_snapshot(names: &[&str]) -> bool {
    names.first().is_some_and(|verb| stem(verb) == "releas")
        && names.iter().any(|name| ["SNAPSHOT", "dev", "dev0"].iter().any(|end| name.ends_with(end)))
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
