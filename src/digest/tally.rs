//! Counting the words of a change, on each side.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::change::{Change, Source};
use crate::facts::Fact;
use crate::text::words::{self, Grain};

const MAX_FILES: usize = 12;
const MAX_LINES: usize = 150;
const MAX_MENTIONS: usize = 300;
pub const NEW: usize = 4;

/// Where in a change a stem occurs, as a set of flags.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Mention(pub u8);

impl Mention {
    pub const FLAGS: usize = 4;
    /// In a path or a fact.
    pub const NAMED: u8 = 1;
    pub const MOSTLY_ADDED: u8 = 2;
    pub const MOSTLY_REMOVED: u8 = 4;
    const IN_LINES: u8 = 8;
}

pub struct Tally<'a> {
    change: &'a Change,
    /// Times added and times removed.
    counts: FxHashMap<&'a str, [usize; 2]>,
    stems: FxHashMap<String, (usize, Mention)>,
}

impl<'a> Tally<'a> {
    pub fn of(change: &'a Change, facts: &[Fact]) -> Self {
        let mut counts: FxHashMap<&str, [usize; 2]> = FxHashMap::default();
        let mut in_order = Vec::new();
        for diff in change.files.iter().take(MAX_FILES).filter_map(|file| file.diff.as_ref()) {
            let added = diff.added().take(MAX_LINES).map(|line| (line, 0));
            for (line, side) in added.chain(diff.removed().take(MAX_LINES).map(|line| (line, 1))) {
                for word in words::split(&line.text, Grain::Name) {
                    counts.entry(word.text).or_insert_with(|| {
                        in_order.push(word.text);
                        [0; 2]
                    })[side] += 1;
                }
            }
        }

        let mut stems: FxHashMap<String, (usize, Mention)> = FxHashMap::default();
        let mut mention = |text: &str, flags: u8| {
            for part in words::subwords(text) {
                let order = stems.len();
                if order < MAX_MENTIONS {
                    stems.entry(words::stem(&part)).or_insert((order, Mention::default())).1.0 |= flags;
                }
            }
        };
        let paths = change.files.iter().take(MAX_FILES).map(|file| &file.path);
        let named = facts.iter().take(12).flat_map(|fact| [&fact.name, &fact.from, &fact.to, &fact.owner]);
        paths.chain(named).for_each(|text| mention(text, Mention::NAMED));
        for word in in_order.into_iter().take(2 * MAX_MENTIONS) {
            let lean = match counts[word][0].cmp(&counts[word][1]) {
                std::cmp::Ordering::Greater => Mention::MOSTLY_ADDED,
                std::cmp::Ordering::Less => Mention::MOSTLY_REMOVED,
                std::cmp::Ordering::Equal => 0,
            };
            mention(word, Mention::IN_LINES | lean);
        }
        Self { change, counts, stems }
    }

    pub fn counts(&self, word: &str) -> [usize; 2] {
        self.counts.get(word).copied().unwrap_or_default()
    }

    /// The side is 0 if the change lacks the word; 1, 2 or 3 if it is added, removed or both;
    /// 4 or 5 if it is new to the main files or gone from them; 6 if its stems occur.
    pub fn side_and_count(&self, word: &str, by_stems: bool) -> (usize, usize) {
        let [added, removed] = self.counts(word);
        let lacks = |side: fn(&crate::change::Diff) -> &Source| {
            let mut diffs = self.change.files.iter().take(2).filter_map(|file| file.diff.as_ref());
            !diffs.any(|diff| side(diff).text.contains(word))
        };
        let has_stems = || {
            words::is_name(word) && words::subwords(word).iter().all(|part| self.stems.contains_key(&words::stem(part)))
        };
        let side = match (added, removed) {
            (0, 0) => 6 * usize::from(by_stems && has_stems()),
            (_, 0) if lacks(|diff| &diff.old) => NEW,
            (_, 0) => 1,
            (0, _) if lacks(|diff| &diff.new) => 5,
            (0, _) => 2,
            _ => 3,
        };
        (side, added + removed)
    }

    pub fn mentions(&self) -> Vec<(String, Mention)> {
        let mut stems: Vec<_> = self.stems.iter().collect();
        stems.sort_by_key(|(_, (order, _))| *order);
        stems.into_iter().map(|(stem, (_, mention))| (stem.clone(), *mention)).collect()
    }
}
