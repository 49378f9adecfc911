//! Facts about whole files and folders.

use std::collections::BTreeMap;

use super::{Action, Fact, Kind};
use crate::change::{Change, Diff, File, Hunk, Role, Status, file_name, folder};
use crate::text::indent;

pub fn of(file: &File) -> Option<Fact> {
    let fact = |action, kind| Fact::new(action, kind, file.name(), file.size());
    let kind = if file.role == Role::Submodule { Kind::Submodule } else { Kind::File };
    Some(match &file.status {
        Status::Added => Fact::new(Action::Add, kind, file.title(), file.size()),
        Status::Removed => fact(Action::Remove, kind),
        Status::Renamed { from } if file_name(from) == file.name() => {
            fact(Action::Move, kind).between(folder(from), file.folder())
        }
        Status::Renamed { from } if folder(from) == file.folder() => {
            Fact::new(Action::Rename, kind, "", file.size()).between(file_name(from), file.name())
        }
        Status::Renamed { from } => Fact::new(Action::Rename, kind, "", file.size()).between(from, &file.path),
        Status::ModeChanged { executable: true } => fact(Action::Add, Kind::Mode),
        Status::ModeChanged { executable: false } => fact(Action::Remove, Kind::Mode),
        Status::Modified => match &file.diff {
            None => fact(Action::Edit, kind),
            Some(diff) if diff.hunks.is_empty() => {
                Fact::new(Action::Edit, Kind::LineEndings, "", 1).within(file.name())
            }
            Some(diff) if only_layout_differs(file, diff) => {
                Fact::new(Action::Edit, Kind::Formatting, "", file.size()).within(file.name())
            }
            Some(_) => return None,
        },
    })
}

/// Spacing, line breaks, trailing commas and the choice of quotes.
fn only_layout_differs(file: &File, diff: &Diff) -> bool {
    let substance = |text: &str| {
        let mut kept = Vec::with_capacity(text.len());
        for line in text.lines() {
            let mut in_string = false;
            for byte in line.trim().bytes().map(|byte| if byte == b'\'' { b'"' } else { byte }) {
                in_string ^= byte == b'"' && !file.role.is_prose();
                if b")]}".contains(&byte) && !in_string {
                    kept.pop_if(|last| *last == b',');
                }
                kept.extend((in_string || !byte.is_ascii_whitespace()).then_some(byte));
            }
        }
        kept
    };
    let (Some(first), Some(last)) = (diff.hunks.first(), diff.hunks.last()) else { return false };
    // Most changes show at once that they are more than layout.
    let letters = |text: &'_ str| text.bytes().filter(u8::is_ascii_alphanumeric).count();
    let growth = |hunk: &Hunk| letters(diff.new.span(&hunk.new)) as isize - letters(diff.old.span(&hunk.old)) as isize;
    if diff.hunks.iter().map(growth).sum::<isize>() != 0 {
        return false;
    }
    let old = diff.old.span(&(first.old.start..last.old.end + 1));
    let new = diff.new.span(&(first.new.start..last.new.end + 1));
    // Where indentation is syntax, moving a line in or out changes what the file means.
    let is_indented = [".py", ".yml", ".yaml"].iter().any(|end| file.path.ends_with(end));
    let shifts = |hunk: &Hunk| match (hunk.removed.first(), hunk.added.first()) {
        (Some(old), Some(new)) => indent(diff.old.line(old.row)) != indent(diff.new.line(new.row)),
        _ => false,
    };
    substance(old) == substance(new) && !(is_indented && diff.hunks.iter().any(shifts))
}

/// Several files added to, removed from or moved between the same folders.
/// `total` is the weight of all the files.
pub fn across(change: &Change, total: f32) -> Vec<Fact> {
    let mut groups: BTreeMap<(&str, &str), Vec<(usize, &File)>> = BTreeMap::new();
    for (at, file) in change.files.iter().enumerate() {
        let key = match &file.status {
            Status::Added => ("\0", ""),
            Status::Removed => ("", "\0"),
            Status::Renamed { from } if file_name(from) == file.name() => without_shared_end(from, &file.path),
            _ => continue,
        };
        groups.entry(key).or_default().push((at, file));
    }
    let fact = |((from, to), files): ((&str, &str), Vec<(usize, &File)>)| {
        let shared = shared_folder(files.iter().map(|(_, file)| file.path.as_str()));
        let fact = match (from, to) {
            _ if files.len() < 2 => return None,
            ("\0", _) | (_, "\0") if files.len() < 3 || shared.is_empty() => return None,
            ("\0", _) => Fact::new(Action::Add, Kind::Folder, shared, 0),
            (_, "\0") => Fact::new(Action::Remove, Kind::Folder, shared, 0),
            _ => Fact::new(Action::Move, Kind::Folder, "", 0).between(from, to),
        };
        Some(Fact { share: files.iter().map(|(_, file)| file.weight()).sum::<f32>() / total, file: files[0].0, ..fact })
    };
    new_modules(change, total).chain(groups.into_iter().filter_map(fact)).take(20).collect()
}

/// A folder whose root file is new, with all that was added under it.
fn new_modules(change: &Change, total: f32) -> impl Iterator<Item = Fact> {
    let added = || change.files.iter().enumerate().filter(|(_, file)| file.status == Status::Added);
    let roots = added()
        .filter(|(_, file)| file.role == Role::Code && file.is_folder_root() && file_name(file.folder()) != "src");
    roots.take(10).map(move |(at, root)| {
        let inside =
            added().filter(|(_, file)| file.path.strip_prefix(root.folder()).is_some_and(|rest| rest.starts_with('/')));
        let share = inside.map(|(_, file)| file.weight()).sum::<f32>() / total;
        Fact { share, file: at, ..Fact::new(Action::Add, Kind::Module, file_name(root.folder()), 0) }
    })
}

fn without_shared_end<'a>(mut from: &'a str, mut to: &'a str) -> (&'a str, &'a str) {
    (from, to) = (folder(from), folder(to));
    while file_name(from) == file_name(to) && from.contains('/') && to.contains('/') {
        (from, to) = (folder(from), folder(to));
    }
    (from, to)
}

/// The deepest folder that holds all the paths.
pub fn shared_folder<'a>(paths: impl Iterator<Item = &'a str>) -> &'a str {
    let narrow = |mut shared: &'a str, other: &'a str| {
        while !shared.is_empty()
            && !other.strip_prefix(shared).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        {
            shared = folder(shared);
        }
        shared
    };
    paths.map(folder).reduce(narrow).unwrap_or_default()
}
