//! Subjects that are true of any change, for when nothing better can be trusted.

use crate::change::{Role, Status, file_name};
use crate::digest::Reading;
use crate::facts::{self, Action, Kind};

/// Fullest first; the last is always short.
pub fn sentences(reading: &Reading) -> Vec<String> {
    let files = &reading.change.files;
    let all = |status: Status| files.iter().all(|file| file.status == status);
    let verb = match (all(Status::Added), all(Status::Removed)) {
        (true, _) => "Add",
        (_, true) => "Remove",
        _ => "Update",
    };
    let only = |roles: &[Role]| files.iter().all(|file| roles.contains(&file.role));
    let bumps = || reading.facts.iter().filter(|fact| (fact.action, fact.kind) == (Action::Upgrade, Kind::Dependency));
    let folder = facts::shared_folder(files.iter().map(|file| file.path.as_str()));
    let count = files.len();

    let mut objects = Vec::new();
    if bumps().count() > 1 && bumps().map(|fact| fact.share).sum::<f32>() > 0.6
        || only(&[Role::Lock]) && verb == "Update"
    {
        objects.push(if only(&[Role::Ci]) { "CI dependencies" } else { "dependencies" }.to_owned());
    }
    match &files[..] {
        [one] => objects.push(one.title().to_owned()),
        [one, other] if one.title() != other.title() => objects.push(format!("{} and {}", one.title(), other.title())),
        _ if only(&[Role::Docs]) => objects.push("documentation".to_owned()),
        _ if only(&[Role::Test]) => objects.push("tests".to_owned()),
        _ if only(&[Role::Ci]) => objects.push("CI workflows".to_owned()),
        _ if !folder.is_empty() && verb != "Update" => objects.push(format!("{count} files in {}", file_name(folder))),
        [main, _, _, ..] => objects.push(format!("{} and {} other files", main.title(), count - 1)),
        _ => {}
    }
    objects.push(if count == 1 { "a file".to_owned() } else { format!("{count} files") });
    objects.iter().map(|object| format!("{verb} {object}")).collect()
}
