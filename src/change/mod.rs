//! A change as plain data: its files, weightiest first, and their changed lines.

mod diff;
mod renames;
mod role;

pub use diff::{Diff, Hunk, Line, LineKind, Source, overlapping};
pub use role::Role;

use crate::repository::Id;
use crate::text;

/// A larger file counts by name only.
pub const MAX_FILE_BYTES: usize = 1 << 20;
/// Past either of these, further files count by name only.
const MAX_FILES_READ: usize = 40;
const MAX_BYTES_READ: usize = 4 << 20;

const EXECUTABLE: u32 = 0o100_755;
const SYMLINK: u32 = 0o120_000;
const SUBMODULE: u32 = 0o160_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version {
    pub id: Id,
    pub mode: u32,
}

/// A path that differs between two trees.
pub struct Entry {
    pub path: Vec<u8>,
    pub old: Option<Version>,
    pub new: Option<Version>,
}

pub trait Blobs {
    /// None if the blob is missing or longer than `limit`.
    fn read(&self, id: Id, limit: usize) -> Option<Vec<u8>>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    Added,
    Removed,
    Modified,
    Renamed { from: String },
    ModeChanged { executable: bool },
}

pub struct File {
    pub path: String,
    pub status: Status,
    pub role: Role,
    /// None for a file that counts by name only.
    pub diff: Option<Diff>,
}

impl File {
    pub fn name(&self) -> &str {
        file_name(&self.path)
    }

    pub fn folder(&self) -> &str {
        folder(&self.path)
    }

    /// Whether it stands for its folder, and so has a name that says nothing.
    pub fn is_folder_root(&self) -> bool {
        !self.folder().is_empty() && ["mod.rs", "__init__.py", "index.js", "index.ts"].contains(&self.name())
    }

    /// Enough of the path for a reader to know the file.
    pub fn title(&self) -> &str {
        let needs_folder = self.is_folder_root() || self.name().chars().all(|c| c.is_ascii_lowercase());
        let extra = if needs_folder && !self.folder().is_empty() { file_name(self.folder()).len() + 1 } else { 0 };
        &self.path[self.path.len() - self.name().len() - extra..]
    }

    pub fn hunks(&self) -> &[Hunk] {
        self.diff.as_ref().map_or(&[], |diff| &diff.hunks)
    }

    /// Changed lines; a file that was not read counts as one.
    pub fn size(&self) -> usize {
        self.hunks().iter().map(Hunk::size).sum::<usize>().max(1)
    }

    /// How much of the change's meaning is likely to lie here.
    pub fn weight(&self) -> f32 {
        let removed = if self.status == Status::Removed { 0.6 } else { 1.0 };
        // A long test or document is no more telling than a short one.
        let longest = if self.role == Role::Code { 400 } else { 60 };
        self.role.weight() * removed * (self.size().min(longest) as f32 + 3.0).sqrt()
    }
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The name up to its first dot, and what follows its last.
pub fn stem_and_extension(name: &str) -> (&str, &str) {
    let name = name.trim_start_matches('.');
    (name.split('.').next().unwrap_or(name), name.rsplit_once('.').map_or("", |(_, extension)| extension))
}

#[derive(Default)]
pub struct Change {
    pub files: Vec<File>,
    /// Equal for two changes that make the same edits to the same blobs.
    pub fingerprint: u64,
    /// The fingerprint of the change that this one undoes.
    pub undoes: u64,
}

pub fn read(entries: Vec<Entry>, blobs: &dyn Blobs, by_name_only: &mut dyn FnMut(&[u8]) -> bool) -> Change {
    let fingerprint = fingerprint_of(&entries, |entry| [entry.old, entry.new]);
    let undoes = fingerprint_of(&entries, |entry| [entry.new, entry.old]);
    let mut pairs: Vec<_> = renames::pair(entries, blobs)
        .into_iter()
        .map(|(entry, from)| (unread_file(&entry, from.as_deref()), entry))
        .collect();
    pairs.sort_by(|(a, _), (b, _)| b.role.weight().total_cmp(&a.role.weight()));

    let (mut files_left, mut bytes_left) = (MAX_FILES_READ, MAX_BYTES_READ);
    for (file, entry) in &mut pairs {
        if files_left == 0 {
            break;
        }
        let same_content = entry.old.map(|old| old.id) == entry.new.map(|new| new.id);
        let is_link = [entry.old, entry.new].iter().flatten().any(|version| version.mode == SYMLINK);
        if same_content || is_link || !file.role.is_readable() {
            continue;
        }
        if by_name_only(&entry.path) {
            file.role = Role::Generated;
            continue;
        }
        files_left -= 1;
        let mut side = |version: Option<Version>| {
            let Some(version) = version else { return Some(Source::default()) };
            let bytes = blobs.read(version.id, MAX_FILE_BYTES.min(bytes_left))?;
            bytes_left -= bytes.len();
            Source::decode(version.id, &bytes)
        };
        match side(entry.new).and_then(|new| Some((side(entry.old)?, new))) {
            Some((old, new)) => file.diff = Some(Diff::new(old, new, file.role)),
            None => file.role = Role::Asset,
        }
    }
    let mut weighed: Vec<(f32, File)> = pairs.into_iter().map(|(file, _)| (file.weight(), file)).collect();
    weighed.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.path.cmp(&b.1.path)));
    Change { files: weighed.into_iter().map(|(_, file)| file).collect(), fingerprint, undoes }
}

fn unread_file(entry: &Entry, from: Option<&[u8]>) -> File {
    let printable = |path: &[u8]| text::one_line(&text::decode(path));
    let path = printable(&entry.path);
    let status = match (entry.old, entry.new, from) {
        (_, _, Some(from)) => Status::Renamed { from: printable(from) },
        (None, _, _) => Status::Added,
        (_, None, _) => Status::Removed,
        (Some(old), Some(new), _) if old.id == new.id && [old.mode, new.mode].contains(&EXECUTABLE) => {
            Status::ModeChanged { executable: new.mode == EXECUTABLE }
        }
        _ => Status::Modified,
    };
    let is_submodule = entry.new.or(entry.old).is_some_and(|version| version.mode == SUBMODULE);
    File { role: if is_submodule { Role::Submodule } else { Role::of(&path) }, path, status, diff: None }
}

fn fingerprint_of(entries: &[Entry], sides: impl Fn(&Entry) -> [Option<Version>; 2]) -> u64 {
    let hash = |entry: &Entry| {
        let versions = sides(entry);
        let ids = versions.iter().map(|side| side.as_ref().map_or(&[][..], |version| version.id.as_bytes()));
        let modes = versions.map(|side| side.map_or(0, |version| version.mode).to_le_bytes());
        text::stable_hash(ids.chain([&entry.path[..], modes.as_flattened()]))
    };
    entries.iter().map(hash).fold(0, u64::wrapping_add)
}

#[cfg(test)]
pub(crate) mod sample {
    use super::*;

    struct Memory(Vec<(Id, Vec<u8>)>);

    impl Blobs for Memory {
        fn read(&self, id: Id, _: usize) -> Option<Vec<u8>> {
            self.0.iter().find(|blob| blob.0 == id).map(|blob| blob.1.clone())
        }
    }

    /// A change from rows of path, old text and new text. An empty text is an absent file.
    pub fn change(files: &[(&str, &str, &str)]) -> Change {
        let mut blobs = Vec::new();
        let mut version = |content: &str| {
            let mut id = [0; 20];
            id[..8].copy_from_slice(&text::stable_hash([content.as_bytes()]).to_le_bytes());
            blobs.push((Id::Sha1(id), content.into()));
            (!content.is_empty()).then_some(Version { id: Id::Sha1(id), mode: 0o100_644 })
        };
        let entries =
            files.iter().map(|&(path, old, new)| Entry { path: path.into(), old: version(old), new: version(new) });
        read(entries.collect(), &Memory(blobs), &mut |_| false)
    }
}
