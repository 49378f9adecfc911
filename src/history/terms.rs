//! The hashed terms by which changes are compared: paths, enclosing symbols and changed names.

use rustc_hash::FxHashMap;

use crate::change::{Change, Source, Status};
use crate::text::{self, words};

const MAX_FILES: usize = 6;
const MAX_NAMES: usize = 24;

fn term(space: &str, word: &str) -> u32 {
    let hash = text::stable_hash([space.as_bytes(), word.to_lowercase().as_bytes()]);
    (hash ^ (hash >> 32)) as u32
}

/// Distinct terms with their weights.
pub fn of(change: &Change) -> Vec<(u32, f32)> {
    let mut terms: Vec<(u32, f32)> = Vec::new();
    let mut balance: FxHashMap<&str, (i32, usize)> = FxHashMap::default();
    for (rank, file) in change.files.iter().take(MAX_FILES).enumerate() {
        let weight = if rank == 0 { 3.0 } else { 1.5 };
        terms.extend([
            (term("path", &file.path), weight),
            (term("folder", file.folder()), weight / 2.0),
            (term("file", file.name()), weight / 3.0),
        ]);
        match file.status {
            Status::Added => terms.push((term("added", file.folder()), weight)),
            Status::Removed => terms.push((term("removed", ""), weight)),
            _ => {}
        }
        let Some(diff) = &file.diff else { continue };
        let symbols = diff.hunks.iter().take(3).filter_map(|hunk| enclosing_name(&diff.new, hunk.new.start));
        terms.extend(symbols.map(|name| (term("name", name), 1.5)));
        let lines = diff.added().take(60).map(|line| (line, 1)).chain(diff.removed().take(60).map(|line| (line, -1)));
        for (line, sign) in lines {
            for name in words::names(&line.text).filter(|name| name.len() > 2) {
                let order = balance.len();
                balance.entry(name).or_insert((0, order)).0 += sign;
            }
        }
    }
    let mut names: Vec<_> = balance.into_iter().collect();
    names.sort_by_key(|&(name, (count, order))| {
        (std::cmp::Reverse(count.unsigned_abs().min(3) as usize * name.len().min(10)), order)
    });
    terms.extend(names.iter().take(MAX_NAMES).map(|(name, _)| (term("name", name), 1.0)));
    terms.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
    terms.dedup_by_key(|term| term.0);
    terms
}

pub fn of_subject(subject: &str) -> impl Iterator<Item = u32> {
    words::names(subject).filter(|name| name.len() > 3).take(8).map(|name| term("name", name))
}

/// Found by indentation, as git finds hunk headings: parsing every past commit would be slow.
fn enclosing_name(source: &Source, row: usize) -> Option<&str> {
    let lines = (row.saturating_sub(200)..row).rev().map(|row| source.line(row));
    let mut headers = lines.filter(|line| line.len() < 200 && text::indent(line) <= 4 && !line.starts_with("\t\t"));
    headers.find_map(|line| {
        let head = &line[..line.rfind('(').filter(|_| line.ends_with(['{', ':', ')']))?];
        let is_statement = words::names(head)
            .next()
            .is_none_or(|first| ["if", "for", "while", "switch", "return", "else"].contains(&first));
        words::names(head).last().filter(|_| !is_statement && !head.contains('.'))
    })
}
