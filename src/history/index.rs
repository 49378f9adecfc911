//! The history index: a cache of records by commit, in `.git/describe-change/history`.
//!
//! A record describes one commit for ever, so rewriting history or switching branches makes no
//! record wrong. The order of history is found afresh each time, by following parents.

use std::collections::BinaryHeap;
use std::fs;
use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Record;
use crate::repository::{Id, Repository};
use crate::{files, progress};

/// How far back history reaches.
pub const DEPTH: usize = 5000;
/// Commits missing from the index whose changes are read on the spot.
const READ_UNINDEXED: usize = 8;
/// Further missing commits give their subjects only, which still shows the style.
const SKIM_UNINDEXED: usize = 300;
const RUN_LENGTH: usize = 100;
const MAX_THREADS: usize = 4;
const FORMAT: &[u8; 8] = b"gdc-idx1";

#[derive(Default)]
pub struct Index {
    records: FxHashMap<Id, Record>,
}

pub struct History {
    /// Newest first.
    pub records: Vec<Record>,
    pub unindexed: usize,
}

fn path(repository: &Repository) -> PathBuf {
    repository.cache_dir().join("history")
}

fn checksum(body: &[u8]) -> [u8; 4] {
    crc32fast::hash(body).to_le_bytes()
}

impl Index {
    /// Empty if there is none yet, or if another release wrote it.
    pub fn load(repository: &Repository) -> Result<Self> {
        let path = path(repository);
        let Some(bytes) = files::read_if_present(&path)? else { return Ok(Self::default()) };
        Self::parse(&bytes).with_context(|| format!("the history index {} is damaged", path.display()))
    }

    fn parse(bytes: &[u8]) -> Result<Self> {
        ensure!(bytes.len() >= 12 && bytes[8..12] == checksum(&bytes[12..]), "wrong checksum");
        if !bytes.starts_with(FORMAT) {
            return Ok(Self::default());
        }
        let records: Vec<Record> = postcard::from_bytes(&bytes[12..])?;
        Ok(Self { records: records.into_iter().map(|record| (record.id, record)).collect() })
    }

    fn serialize(records: &[&Record]) -> Result<Vec<u8>> {
        let body = postcard::to_stdvec(records)?;
        Ok([&FORMAT[..], &checksum(&body), &body].concat())
    }

    /// The history behind `tip`, with a bounded amount of work for what the index lacks.
    pub fn history(mut self, repository: &Repository, tip: Option<Id>) -> History {
        let mut unindexed = 0;
        let records = walk(tip, DEPTH, |id| {
            self.records.remove(&id).or_else(|| {
                let commit = (unindexed < SKIM_UNINDEXED).then(|| repository.commit(id).ok())??;
                unindexed += 1;
                Some(if unindexed <= READ_UNINDEXED { read(repository, &commit) } else { Record::new(&commit, None) })
            })
        });
        History { records, unindexed }
    }

    /// The history behind `tip`, reading every commit that the index lacks.
    pub fn full_history(&mut self, repository: &Repository, tip: Option<Id>, depth: usize) -> History {
        let mut missing = FxHashMap::default();
        let mut records = walk(tip, depth, |id| {
            self.records.remove(&id).or_else(|| {
                let commit = repository.commit(id).ok()?;
                Some(Record::new(missing.entry(id).or_insert(commit), None))
            })
        });
        let mut unread: Vec<&mut Record> =
            records.iter_mut().filter(|record| missing.contains_key(&record.id)).collect();
        let unindexed = unread.len();
        let bar = progress::bar("Reading commits", unindexed);
        // Neighbouring commits share objects, so each thread takes runs of them.
        let runs = Mutex::new(unread.chunks_mut(RUN_LENGTH));
        let work = &|repository: Repository| {
            while let Some(run) = runs.lock().ok().and_then(|mut runs| runs.next()) {
                for record in run {
                    **record = read(&repository, &missing[&record.id]);
                    bar.inc(1);
                }
            }
        };
        let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
        std::thread::scope(|scope| {
            for repository in std::iter::repeat_with(|| repository.clone()).take(threads) {
                scope.spawn(move || work(repository));
            }
        });
        History { records, unindexed }
    }
}

/// Brings the index up to date with HEAD, rebuilding it if it is damaged.
pub fn update(repository: &Repository) -> Result<History> {
    let folder = repository.cache_dir();
    let lock = fs::create_dir(&folder).or_else(|error| folder.is_dir().then_some(()).ok_or(error)).and_then(|()| {
        let lock = fs::File::create(folder.join("lock"))?;
        lock.lock().map(|()| lock)
    });
    let _lock = lock.with_context(|| format!("cannot write to {}", folder.display()))?;

    let loaded = Index::load(repository);
    let is_damaged = loaded.is_err();
    let mut index = loaded.unwrap_or_default();
    let history = index.full_history(repository, repository.head()?, DEPTH);
    if history.unindexed > 0 || is_damaged {
        // Some of other branches' commits stay, so that switching back costs nothing.
        let mut others: Vec<&Record> = index.records.values().collect();
        others.sort_by_key(|record| (std::cmp::Reverse(record.time), record.id));
        let kept: Vec<&Record> = history.records.iter().chain(others.into_iter().take(DEPTH / 5)).collect();
        files::replace(&path(repository), &Index::serialize(&kept)?)?;
    }
    Ok(history)
}

/// In a shallow or partial clone a commit's change may be out of reach; its subject still counts.
fn read(repository: &Repository, commit: &crate::repository::Commit) -> Record {
    let change = (commit.parents.len() <= 1).then(|| repository.change_of(commit).ok()).flatten();
    Record::new(commit, change.as_ref())
}

/// Up to `depth` ancestors of `tip`, itself included, newest first.
pub fn walk(tip: Option<Id>, depth: usize, mut record: impl FnMut(Id) -> Option<Record>) -> Vec<Record> {
    let (mut seen, mut queue) = (FxHashSet::default(), BinaryHeap::new());
    let (mut waiting, mut found) = (Vec::new(), Vec::new());
    let mut next = Vec::from_iter(tip);
    while found.len() < depth {
        for record in next.into_iter().filter(|&id| seen.insert(id)).filter_map(&mut record) {
            queue.push((record.time, std::cmp::Reverse(waiting.len())));
            waiting.push(Some(record));
        }
        let Some(newest) = queue.pop().and_then(|(_, at)| waiting[at.0].take()) else { break };
        next = newest.parents.clone();
        found.push(newest);
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_damage_is_noticed_or_empties_the_index() {
        let id = Id::Sha1([7; 20]);
        let record = Record {
            id,
            parents: vec![],
            time: 5,
            author: 1,
            subject: "Add it".into(),
            is_example: true,
            fingerprint: 9,
            terms: vec![1, 2],
        };
        let bytes = Index::serialize(&[&record]).unwrap();
        assert_eq!(Index::parse(&bytes).unwrap().records[&id], record);
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..2000 {
            let mut damaged = bytes.clone();
            match random.bool() {
                true => damaged.truncate(random.usize(..bytes.len())),
                false => damaged[random.usize(..bytes.len())] ^= random.u8(1..),
            }
            assert!(Index::parse(&damaged).map_or(true, |index| index.records.is_empty()));
        }
    }
}
