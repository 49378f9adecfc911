//! Typed edits: what a change provably does, the main edit first.

mod entries;
mod files;
mod prose;
mod replacements;
mod sentence;
mod symbols;
#[cfg(test)]
mod tests;
mod versions;

use serde::Serialize;

use crate::change::{Change, File, Role};
use crate::syntax::Outlines;

pub use files::shared_folder;

const MAX_FACTS: usize = 30;
/// More changed lines than it takes to set a version in code.
const VERSION_LINES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Add,
    Remove,
    Rename,
    Move,
    /// From one value to another.
    Change,
    Replace,
    Upgrade,
    Downgrade,
    /// Touched in a way that no other action names.
    Edit,
    Revert,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    File,
    Folder,
    Function,
    Type,
    Module,
    Field,
    Constant,
    Test,
    Parameter,
    Import,
    Dependency,
    Release,
    Section,
    Setting,
    Step,
    /// A changelog entry.
    Note,
    Typo,
    Comment,
    Name,
    Call,
    Value,
    Visibility,
    Link,
    Year,
    Formatting,
    LineEndings,
    Mode,
    Submodule,
    Commit,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Fact {
    pub action: Action,
    pub kind: Kind,
    pub name: String,
    pub from: String,
    pub to: String,
    /// The symbol, section or file that holds it.
    pub owner: String,
    /// The part of the change that it accounts for, from 0 to 1.
    pub share: f32,
    #[serde(skip)]
    pub docstring: String,
    #[serde(skip)]
    pub parameters: Vec<String>,
    /// Changed lines behind it, until `share` is known.
    #[serde(skip)]
    lines: usize,
    /// The position in the change of the first file that shows it.
    #[serde(skip)]
    pub file: usize,
}

impl Fact {
    fn new(action: Action, kind: Kind, name: &str, lines: usize) -> Self {
        let (from, to, owner, docstring, parameters) = Default::default();
        Self { action, kind, name: name.to_owned(), from, to, owner, share: 0.0, docstring, parameters, lines, file: 0 }
    }

    /// The user's own words about the change. The model reads them as it does a changelog entry.
    pub fn hint(text: &str) -> Self {
        Self { share: 1.0, ..Self::new(Action::Add, Kind::Note, text, 0) }
    }

    fn between(self, from: &str, to: &str) -> Self {
        Self { from: from.to_owned(), to: to.to_owned(), ..self }
    }

    fn within(self, owner: &str) -> Self {
        Self { owner: owner.to_owned(), ..self }
    }

    /// A new release or changelog entry says more than its few lines suggest; an import says less.
    fn rank(&self, change: &Change) -> f32 {
        let role = change.files.get(self.file).map_or(1.0, |file| file.role.weight());
        let changes_code = || change.files.iter().any(|file| file.role == Role::Code && file.size() > VERSION_LINES);
        let (factor, floor) = match (self.action, self.kind) {
            (_, Kind::Commit) => (1.0, 9.0),
            (_, Kind::Release) if !changes_code() => (2.0, 1.0),
            (_, Kind::Note) => (0.0, 0.9),
            (_, Kind::Import | Kind::Comment) => (0.6, 0.0),
            (Action::Edit, Kind::File) => (0.3, 0.0),
            (Action::Edit, Kind::Function | Kind::Type | Kind::Test | Kind::Section | Kind::Setting) => (0.8, 0.0),
            (Action::Rename | Action::Move, _) | (_, Kind::Parameter | Kind::Visibility) => (1.6, 0.08 * role),
            (Action::Add, Kind::Function | Kind::Type | Kind::Field | Kind::Module) => (1.3, 0.06 * role),
            (Action::Add, Kind::Test) => (1.2, 0.05),
            _ => (1.2, 0.0),
        };
        self.share * factor + floor
    }

    /// What people call it: `pgx` for `github.com/jackc/pgx/v5`.
    pub fn short_name(&self) -> &str {
        self.name.rsplit('/').find(|part| !crate::text::words::is_version(part)).unwrap_or(&self.name)
    }

    /// Whether it is all there is to say about the change.
    pub fn is_exact(&self) -> bool {
        let is_mechanical =
            matches!(self.action, Action::Rename | Action::Move | Action::Upgrade | Action::Downgrade | Action::Revert)
                || matches!(self.kind, Kind::Typo | Kind::Formatting | Kind::LineEndings | Kind::Mode)
                || (self.action, self.kind) == (Action::Remove, Kind::File);
        is_mechanical && self.share > 0.85
    }

    /// Whether it says what `other` only calls an edit.
    pub fn refines(&self, other: &Self) -> bool {
        other.action == Action::Edit
            && self.action != Action::Edit
            && !other.name.is_empty()
            && [&self.owner, &self.name].contains(&&other.name)
    }

    /// One edit repeated in many places is one fact.
    fn is_same_edit(&self, other: &Self) -> bool {
        let anywhere = !matches!(self.action, Action::Edit | Action::Add | Action::Remove)
            || !matches!(self.kind, Kind::Function | Kind::Field | Kind::Parameter);
        (self.action, self.kind, &self.name, &self.from, &self.to)
            == (other.action, other.kind, &other.name, &other.from, &other.to)
            && (anywhere || self.owner == other.owner)
    }
}

/// `reverted` is the subject of the commit that this change undoes exactly, if there is one.
pub fn extract(change: &Change, outlines: &[Option<Outlines>], reverted: Option<&str>) -> Vec<Fact> {
    let total: f32 = change.files.iter().map(File::weight).sum();
    let mut facts = files::across(change, total);
    facts.extend(reverted.map(|subject| Fact { share: 1.0, ..Fact::new(Action::Revert, Kind::Commit, subject, 0) }));
    for (at, (file, outlines)) in change.files.iter().zip(outlines).enumerate().take(100) {
        for mut fact in of_file(file, outlines.as_ref()).into_iter().take(100) {
            fact.file = at;
            fact.share = file.weight() / total * (fact.lines as f32 / file.size() as f32).min(1.0);
            match facts.iter_mut().find(|known| known.is_same_edit(&fact)) {
                Some(known) => {
                    known.share += fact.share;
                    if known.owner != fact.owner {
                        known.owner.clear();
                    }
                }
                None => facts.push(fact),
            }
        }
    }
    symbols::join_moves(&mut facts, change);
    replacements::join_renames(&mut facts);
    // Text that did not decode would be copied wrongly.
    facts.retain(|fact| {
        ![&fact.name, &fact.from, &fact.to, &fact.owner].iter().any(|text| text.contains(char::REPLACEMENT_CHARACTER))
    });
    facts.sort_by(|a, b| b.rank(change).total_cmp(&a.rank(change)));
    facts.truncate(MAX_FACTS);
    facts
}

fn of_file(file: &File, outlines: Option<&Outlines>) -> Vec<Fact> {
    let mut facts = Vec::from_iter(files::of(file));
    let is_whole = facts.iter().any(|fact| matches!(fact.kind, Kind::Formatting | Kind::LineEndings));
    let Some(diff) = file.diff.as_ref().filter(|_| !is_whole) else { return facts };
    facts.extend(prose::of(file, diff));
    if file.role.is_settings() {
        facts.extend(entries::of(file, diff));
    }
    facts.extend(replacements::of(file, diff, outlines));
    if let Some(outlines) = outlines {
        facts.extend(symbols::of(file, diff, outlines));
    }
    facts
}
