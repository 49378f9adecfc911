//! Listing the paths that differ, without opening folders that are the same on both sides.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use gix::ObjectId;
use gix::index::entry::{Flags, Stage};
use gix::index::extension::Tree as CacheTree;

use crate::change::{Entry, Version};

const MAX_DEPTH: usize = 256;

/// One side of a folder.
#[derive(Clone, Copy)]
enum Folder<'a> {
    Tree(ObjectId),
    Index { state: &'a gix::index::State, entries: &'a [gix::index::Entry], cache: Option<&'a CacheTree> },
}

#[derive(Default)]
struct Child<'a> {
    file: Option<Version>,
    folder: Option<Folder<'a>>,
}

impl<'a> Folder<'a> {
    fn id(self) -> Option<ObjectId> {
        match self {
            Self::Tree(id) => Some(id),
            Self::Index { cache, .. } => cache.filter(|cache| cache.num_entries.is_some()).map(|cache| cache.id),
        }
    }

    /// `depth` is the length of the folder's own path.
    fn list(self, git: &gix::Repository, depth: usize, mut visit: impl FnMut(&[u8], Child<'a>)) -> Result<()> {
        match self {
            Self::Tree(id) => {
                for entry in git.find_tree(id)?.decode()?.entries {
                    let id = entry.oid.to_owned();
                    let is_tree = entry.mode.is_tree();
                    let file = (!is_tree).then(|| Version { id: id.into(), mode: entry.mode.kind() as u32 });
                    visit(entry.filename, Child { file, folder: is_tree.then_some(Self::Tree(id)) });
                }
            }
            Self::Index { state, mut entries, cache } => {
                let cached: BTreeMap<&[u8], _> =
                    cache.iter().flat_map(|cache| &cache.children).map(|child| (&child.name[..], child)).collect();
                while let Some(first) = entries.first() {
                    let path: &[u8] = first.path(state);
                    let mut taken = 1;
                    if let Some(slash) = memchr::memchr(b'/', &path[depth..]) {
                        let (name, prefix) = (&path[depth..depth + slash], &path[..=depth + slash]);
                        taken = entries.partition_point(|entry| entry.path(state).starts_with(prefix)).max(1);
                        let folder =
                            Self::Index { state, entries: &entries[..taken], cache: cached.get(name).copied() };
                        visit(name, Child { file: None, folder: Some(folder) });
                    } else if !first.flags.contains(Flags::INTENT_TO_ADD) {
                        ensure!(first.stage() == Stage::Unconflicted, "the index has unresolved conflicts");
                        let file = Version { id: first.id.into(), mode: first.mode.bits() };
                        visit(&path[depth..], Child { file: Some(file), folder: None });
                    }
                    entries = &entries[taken..];
                }
            }
        }
        Ok(())
    }
}

pub fn between(git: &gix::Repository, old: Option<ObjectId>, new: Option<ObjectId>) -> Result<Vec<Entry>> {
    let mut found = Vec::new();
    compare(git, b"", [old.map(Folder::Tree), new.map(Folder::Tree)], &mut found)?;
    Ok(found)
}

pub fn staged(git: &gix::Repository, old: Option<ObjectId>, state: &gix::index::State) -> Result<Vec<Entry>> {
    let index = Folder::Index { state, entries: state.entries(), cache: state.tree() };
    let mut found = Vec::new();
    compare(git, b"", [old.map(Folder::Tree), Some(index)], &mut found)?;
    Ok(found)
}

fn compare(git: &gix::Repository, prefix: &[u8], sides: [Option<Folder>; 2], found: &mut Vec<Entry>) -> Result<()> {
    let [old, new] = sides.map(|side| side.and_then(Folder::id));
    if old.is_some() && old == new {
        return Ok(());
    }
    ensure!(memchr::memchr_iter(b'/', prefix).count() <= MAX_DEPTH, "folders nest deeper than {MAX_DEPTH}");
    let mut children: BTreeMap<Vec<u8>, [Child; 2]> = BTreeMap::new();
    for (side, folder) in sides.into_iter().enumerate() {
        if let Some(folder) = folder {
            folder.list(git, prefix.len(), |name, child| children.entry(name.to_vec()).or_default()[side] = child)?;
        }
    }
    for (name, [old, new]) in children {
        if old.file != new.file {
            found.push(Entry { path: [prefix, &name].concat(), old: old.file, new: new.file });
        }
        if old.folder.is_some() || new.folder.is_some() {
            compare(git, &[prefix, &name, b"/"].concat(), [old.folder, new.folder], found)?;
        }
    }
    Ok(())
}
