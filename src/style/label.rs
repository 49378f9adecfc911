//! What stands before the sentence: `fix(cli): `, `parser: ` or an emoji.

use super::{Convention, Style};
use crate::change::{LineKind, Role};
use crate::digest::Reading;
use crate::facts::Kind;
use crate::text::{subject, words};

/// Each Conventional Commits type with its gitmoji and that emoji's shortcode.
const TYPES: [(&str, &str, &str); 11] = [
    ("feat", "✨", ":sparkles:"),
    ("fix", "🐛", ":bug:"),
    ("docs", "📝", ":memo:"),
    ("style", "🎨", ":art:"),
    ("refactor", "♻️", ":recycle:"),
    ("perf", "⚡️", ":zap:"),
    ("test", "✅", ":white_check_mark:"),
    ("build", "📦️", ":package:"),
    ("ci", "👷", ":construction_worker:"),
    ("chore", "🔧", ":wrench:"),
    ("revert", "⏪️", ":rewind:"),
];

/// The type and the scope, which may be empty.
pub fn conventional_parts(label: &str) -> Option<(&str, &str)> {
    let head = label.strip_suffix(": ")?.trim_end_matches('!');
    let (kind, scope) = head.strip_suffix(')').map_or(Some((head, "")), |head| head.split_once('('))?;
    TYPES.iter().any(|row| row.0 == kind).then_some((kind, scope))
}

pub fn is_emoji(label: &str) -> bool {
    label.starts_with(':') || label.starts_with(|c: char| !c.is_ascii() && !c.is_alphanumeric())
}

/// The type that the files alone settle.
fn type_by_files(reading: &Reading) -> Option<&'static str> {
    let roles = || reading.change.files.iter().map(|file| file.role);
    [(Role::Docs, "docs"), (Role::Test, "test"), (Role::Ci, "ci")]
        .iter()
        .find(|row| roles().all(|role| role == row.0))
        .map(|row| row.1)
}

fn likely_type(sentence: &str, reading: &Reading) -> &'static str {
    let has_code = reading.change.files.iter().any(|file| file.role == Role::Code);
    let verb = words::stem(&words::names(sentence).next().unwrap_or_default().to_lowercase());
    type_by_files(reading).unwrap_or(match verb.as_str() {
        _ if !has_code => "chore",
        _ if sentence.contains("formatting") => "style",
        "add" | "support" | "implement" | "allow" | "introduc" | "expos" => "feat",
        "fix" | "handl" | "avoid" | "prevent" | "correct" | "ensur" | "don't" => "fix",
        "renam" | "move" | "remov" | "replac" | "use" | "extract" | "simplifi" | "refactor" => "refactor",
        _ => "chore",
    })
}

impl Style {
    /// The proposed label if it fits this repository, or else the nearest that does.
    pub(super) fn label(&self, proposed: &str, sentence: &str, reading: &Reading) -> String {
        // Nothing in a diff proves a breaking change, and the mark would trigger a major release.
        let proposed = proposed.replace("!: ", ": ");
        let is_known = !proposed.is_empty() && self.labels.contains(&proposed);
        let area = proposed.trim_matches([' ', ':', '[', ']']);
        let fits = is_known && is_about_change(area, reading);
        let is_own_emoji = is_known && is_emoji(&proposed);
        let parts = conventional_parts(&proposed);
        let kind = || parts.map_or_else(|| likely_type(sentence, reading), |parts| parts.0);
        match (self.convention, parts) {
            (Convention::Plain, _) => String::new(),
            (Convention::Conventional, Some(parts)) => self.conventional(parts, sentence, reading),
            (Convention::Conventional, None) if fits && self.scopes().next().is_some() => proposed,
            (Convention::Conventional, None) => self.conventional((kind(), ""), sentence, reading),
            (Convention::Gitmoji, _) if is_own_emoji => proposed,
            (Convention::Gitmoji, _) => self.gitmoji(kind()),
            (Convention::Auto, Some(parts)) if is_known || self.labels.contains(&format!("{}: ", parts.0)) => {
                self.conventional(parts, sentence, reading)
            }
            (Convention::Auto, _) if fits || is_own_emoji || self.has_areas && names_changed_path(area, reading) => {
                proposed
            }
            (Convention::Auto, _) => String::new(),
        }
    }

    /// The scope, which may be empty, of each Conventional Commits label in the history.
    fn scopes(&self) -> impl Iterator<Item = &str> {
        self.labels.iter().filter_map(|label| Some(conventional_parts(label)?.1))
    }

    fn conventional(&self, (kind, scope): (&str, &str), sentence: &str, reading: &Reading) -> String {
        // These two decide what a release tool publishes.
        let kind = type_by_files(reading).filter(|_| kind == "feat" || kind == "fix").unwrap_or(kind);
        let hides_code = ["docs", "test", "ci"].contains(&kind) && changes_behaviour(reading);
        let kind = if hides_code { likely_type(sentence, reading) } else { kind };
        match self.scopes().any(|known| known == scope) && is_about_change(scope, reading) {
            true => format!("{kind}({scope}): "),
            false => format!("{kind}: "),
        }
    }

    fn gitmoji(&self, kind: &str) -> String {
        let row = TYPES.iter().find(|row| row.0 == kind).unwrap_or(&TYPES[0]);
        format!("{} ", if self.has_shortcodes { row.2 } else { row.1 })
    }
}

fn names_changed_path(area: &str, reading: &Reading) -> bool {
    let area = area.to_lowercase();
    words::is_name(&area) && reading.change.files.iter().take(10).any(|file| file.path.to_lowercase().contains(&area))
}

/// The change names it, or commits that are much like the change were filed under it.
fn is_about_change(area: &str, reading: &Reading) -> bool {
    let is_mentioned = |part: &String| reading.digest.mentions.iter().any(|mention| mention.0 == words::stem(part));
    let filed =
        reading.precedents.similar.iter().filter(|precedent| subject::split_label(&precedent.subject).0.contains(area));
    let likeness: f32 = filed.map(|precedent| precedent.similarity).sum();
    words::is_name(area)
        && (names_changed_path(area, reading) || words::subwords(area).iter().all(is_mentioned) || likeness > 0.15)
}

/// Whether lines of the product's own code change, and not only comments.
fn changes_behaviour(reading: &Reading) -> bool {
    let main = &reading.change.files[0];
    let is_aside = ["example", "doc", "bench", "script", "playground", "demo", "test", "config"]
        .iter()
        .any(|word| main.path.contains(word));
    let lines = || main.hunks().iter().flat_map(|hunk| hunk.lines());
    main.role == Role::Code
        && !is_aside
        && 2 * lines().filter(|line| line.kind == LineKind::Code).count() > lines().count()
        && reading.facts.first().is_some_and(|fact| !matches!(fact.kind, Kind::Test | Kind::Typo | Kind::Link))
}
