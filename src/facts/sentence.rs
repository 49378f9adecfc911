//! Saying a fact in plain words.

use super::{Action, Fact, Kind};
use crate::text::{capitalise, clip};

impl Fact {
    /// True phrases in the imperative, fullest first.
    pub fn sentences(&self) -> Vec<String> {
        let Self { action, kind, name, from, to, owner, .. } = self;
        let verb = match action {
            Action::Add => "Add",
            Action::Remove => "Remove",
            _ => "Update",
        };
        let into = match action {
            Action::Add => "to",
            Action::Remove => "from",
            _ => "in",
        };
        let placed = |phrase: String| match owner.is_empty() {
            true => vec![phrase],
            false => vec![format!("{phrase} {into} {owner}"), phrase],
        };
        let place = |folder: &str| if folder.is_empty() { "the top level".to_owned() } else { folder.to_owned() };
        match (action, kind) {
            (Action::Revert, _) => vec![format!("Revert \"{name}\""), format!("Revert \"{}...\"", clip(name, 58))],
            (_, Kind::Note) => vec![capitalise(name)],
            (_, Kind::Typo) => placed("Fix typo".to_owned()),
            (_, Kind::Year) => vec!["Update copyright year".to_owned()],
            (_, Kind::Link) => placed("Update link".to_owned()),
            (_, Kind::Formatting) => placed("Fix formatting".to_owned()),
            (_, Kind::LineEndings) => placed("Change line endings or encoding".to_owned()),
            (Action::Add, Kind::Mode) => vec![format!("Make {name} executable")],
            (_, Kind::Mode) => vec![format!("Make {name} non-executable")],
            (_, Kind::Visibility) => vec![format!("Make {name} {to}")],
            (Action::Upgrade, Kind::Release) => vec![format!("Bump version to {to}")],
            (_, Kind::Release) => vec![format!("Set version to {to}")],
            (Action::Upgrade, _) => vec![format!("Update {name} to {to}")],
            (Action::Downgrade, _) => vec![format!("Downgrade {name} to {to}")],
            (Action::Rename, Kind::Section) => vec![format!("Rename \"{from}\" section to \"{to}\"")],
            (Action::Rename, _) => vec![format!("Rename {from} to {to}"), format!("Rename {from}")],
            (Action::Move, Kind::Folder) => vec![
                format!("Move files from {} to {}", place(from), place(to)),
                format!("Move files to {}", place(to)),
            ],
            (Action::Move, _) => vec![format!("Move {name} to {}", place(to)), format!("Move {name}")],
            (Action::Change, _) => vec![format!("Change {name} from {from} to {to}"), format!("Set {name} to {to}")],
            (Action::Replace, Kind::Parameter) => placed(format!("Replace {from} parameter with {to}")),
            (Action::Replace, Kind::Call) => placed(format!("Use {to} instead of {from}")),
            (Action::Replace, _) => placed(format!("Replace {from} with {to}")),
            (_, Kind::Folder) => vec![format!("{verb} files {into} {name}")],
            (Action::Add | Action::Remove, Kind::Module) => vec![format!("{verb} {name} module")],
            (_, Kind::Submodule) => vec![format!("{verb} {name} submodule")],
            (_, Kind::Dependency) => vec![format!("{verb} {name} dependency")],
            (_, Kind::Comment) => placed(format!("{verb} comments")),
            (Action::Edit, Kind::Import) => placed("Update imports".to_owned()),
            (_, Kind::Import) => placed(format!("{verb} {name} import")),
            (_, Kind::Parameter) => placed(format!("{verb} {name} parameter")),
            (_, Kind::Section) => placed(format!("{verb} {name} section")),
            (_, Kind::Step) => placed(format!("{verb} \"{name}\" step")),
            (_, Kind::Test) if name.contains(' ') => vec![format!("{verb} \"{name}\" test")],
            (_, Kind::Test) if !name.to_lowercase().contains("test") => vec![format!("{verb} {name} test")],
            _ => placed(format!("{verb} {name}")),
        }
    }
}
