//! Pairing removed files with the added files that they became.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Blobs, Entry, Version};
use crate::text;

/// Past this many files on a side, only identical files are paired.
const MAX_COMPARED: usize = 24;
const MAX_COMPARED_BYTES: usize = 128 << 10;

/// Each entry with the path that it was renamed from, if any.
pub fn pair(entries: Vec<Entry>, blobs: &dyn Blobs) -> Vec<(Entry, Option<Vec<u8>>)> {
    let (removed, kept): (Vec<_>, Vec<_>) = entries.into_iter().partition(|entry| entry.new.is_none());
    let mut removed: Vec<Option<Entry>> = removed.into_iter().map(Some).collect();
    let mut pairs: Vec<_> = kept.into_iter().map(|entry| (entry, None)).collect();
    let adopt = |pair: &mut (Entry, Option<Vec<u8>>), source: Option<Entry>| {
        if let Some(source) = source {
            (pair.0.old, pair.1) = (source.old, Some(source.path));
        }
    };

    let mut by_id: FxHashMap<_, Vec<usize>> = FxHashMap::default();
    for (at, entry) in removed.iter().flatten().enumerate().collect::<Vec<_>>().into_iter().rev() {
        by_id.entry(entry.old.map(|old| old.id)).or_default().push(at);
    }
    for pair in pairs.iter_mut().filter(|pair| pair.0.old.is_none()) {
        let Some(id) = pair.0.new.map(|new| new.id) else { continue };
        let Some(sources) = by_id.get_mut(&Some(id)) else { continue };
        let Some(&at) = sources.last() else { continue };
        // All empty files are identical, so only a shared name relates two of them.
        let name = |entry: &Entry| entry.path.rsplit(|&byte| byte == b'/').next().map(<[u8]>::to_vec);
        if removed[at].as_ref().and_then(name) == name(&pair.0) || blobs.read(id, 0).is_none() {
            sources.pop();
            adopt(pair, removed[at].take());
        }
    }

    removed.retain(Option::is_some);
    let added: Vec<_> = pairs.iter_mut().filter(|pair| pair.0.old.is_none()).collect();
    if [removed.len(), added.len()].iter().all(|count| (1..=MAX_COMPARED).contains(count)) {
        let mut sources: Vec<_> = removed.iter().flatten().map(|entry| line_set(entry.old, blobs)).collect();
        for pair in added {
            let lines = line_set(pair.0.new, blobs);
            let likeness =
                |other: &FxHashSet<u64>| 100 * lines.intersection(other).count() / lines.len().max(other.len()).max(1);
            if let Some((50.., at)) = sources.iter().map(likeness).zip(0..).max() {
                sources[at].clear();
                adopt(pair, removed[at].take());
            }
        }
    }
    pairs.extend(removed.into_iter().flatten().map(|entry| (entry, None)));
    pairs
}

/// Comments are left out: a shared licence header does not make two files one.
fn line_set(version: Option<Version>, blobs: &dyn Blobs) -> FxHashSet<u64> {
    let bytes = version.and_then(|version| blobs.read(version.id, MAX_COMPARED_BYTES)).unwrap_or_default();
    let content = text::decode(&bytes);
    let lines = content.lines().map(str::trim).filter(|line| line.len() > 3 && !text::comments::is_comment(line));
    lines.map(|line| text::stable_hash([line.as_bytes()])).collect()
}
