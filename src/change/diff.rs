//! The changed lines of one text file.

use std::ops::Range;

use imara_diff::{Algorithm, InternedInput};

use super::Role;
use crate::repository::Id;
use crate::text::secrets::{self, Context};
use crate::text::{self, comments, indent};

/// Lines past this many in a file are counted but not read.
const MAX_LINES_KEPT: usize = 600;
const MAX_LINE_BYTES: usize = 300;

/// One side of a file. It may hold secrets: copy from `safe_line` or a `Line` only.
#[derive(Default)]
pub struct Source {
    pub id: Option<Id>,
    pub text: String,
    starts: Vec<usize>,
}

impl Source {
    /// None for a binary file or a Git LFS pointer.
    pub(super) fn decode(id: Id, bytes: &[u8]) -> Option<Self> {
        let text = text::decode(bytes);
        if text.contains('\0') || text.starts_with("version https://git-lfs") {
            return None;
        }
        let mut text = if text.contains('\r') { text.replace("\r\n", "\n") } else { text.into_owned() };
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        Some(Self { id: Some(id), ..Self::verbatim(text) })
    }

    /// With its line endings as they are.
    pub fn verbatim(text: String) -> Self {
        let starts = std::iter::once(0).chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1)).collect();
        Self { id: None, text, starts }
    }

    fn drop_blank_end(&mut self) {
        while self.rows() > 0 && self.line(self.rows() - 1).is_empty() {
            self.starts.pop();
            self.text.truncate(self.offset(self.rows()));
        }
    }

    pub fn rows(&self) -> usize {
        self.starts.len().saturating_sub(1)
    }

    pub fn offset(&self, row: usize) -> usize {
        self.starts.get(row).copied().unwrap_or(self.text.len())
    }

    pub fn span(&self, rows: &Range<usize>) -> &str {
        &self.text[self.offset(rows.start)..self.offset(rows.end)]
    }

    /// Empty past the end.
    pub fn line(&self, row: usize) -> &str {
        self.span(&(row..row + 1)).trim_end()
    }

    /// The line trimmed, clipped, printable and free of secrets.
    pub fn safe_line(&self, row: usize, context: Context) -> String {
        text::one_line(&secrets::redact(text::clip(self.line(row).trim_start(), MAX_LINE_BYTES), context))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineKind {
    Code,
    Comment,
    Prose,
}

pub struct Line {
    pub row: usize,
    pub kind: LineKind,
    pub text: String,
}

pub struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
    /// Without blank lines.
    pub removed: Vec<Line>,
    pub added: Vec<Line>,
}

impl Hunk {
    pub fn size(&self) -> usize {
        self.old.len() + self.new.len()
    }

    pub fn lines(&self) -> impl Iterator<Item = &Line> {
        self.removed.iter().chain(&self.added)
    }
}

/// The first of these sorted items whose rows meet `rows`. An empty range meets the rows around it.
pub fn overlapping<'a, T>(items: &'a [T], rows_of: impl Fn(&T) -> &Range<usize>, rows: &Range<usize>) -> Option<&'a T> {
    let next = items.partition_point(|item| rows_of(item).end <= rows.start);
    items.get(next).filter(|item| rows_of(item).start < rows.end)
}

pub struct Diff {
    pub old: Source,
    pub new: Source,
    pub hunks: Vec<Hunk>,
}

impl Diff {
    pub(super) fn new(mut old: Source, mut new: Source, role: Role) -> Self {
        // Blank lines at the end count only when they are the whole change.
        if old.text.trim_end() != new.text.trim_end() {
            old.drop_blank_end();
            new.drop_blank_end();
        }
        let input = InternedInput::new(old.text.as_str(), new.text.as_str());
        let mut diff = imara_diff::Diff::compute(Algorithm::Histogram, &input);
        diff.postprocess_lines(&input);
        let mut room = [MAX_LINES_KEPT / 2; 2];
        let mut lines = |source: &Source, rows: Range<usize>, side: usize| {
            let filled = rows.filter(|&row| !source.line(row).is_empty());
            let lines: Vec<Line> = filled.take(room[side]).map(|row| read_line(source, row, role)).collect();
            room[side] -= lines.len();
            lines
        };
        let hunks = diff.hunks().map(|hunk| {
            let [before, after] = [hunk.before, hunk.after].map(|rows| rows.start as usize..rows.end as usize);
            Hunk {
                removed: lines(&old, before.clone(), 0),
                added: lines(&new, after.clone(), 1),
                old: before,
                new: after,
            }
        });
        let hunks = hunks.collect();
        Self { old, new, hunks }
    }

    pub fn added(&self) -> impl Iterator<Item = &Line> {
        self.hunks.iter().flat_map(|hunk| &hunk.added)
    }

    pub fn removed(&self) -> impl Iterator<Item = &Line> {
        self.hunks.iter().flat_map(|hunk| &hunk.removed)
    }
}

fn read_line(source: &Source, row: usize, role: Role) -> Line {
    let kind = match source.line(row) {
        _ if role.is_prose() => LineKind::Prose,
        line if comments::is_comment(line) => LineKind::Comment,
        _ => LineKind::Code,
    };
    let is_code = kind == LineKind::Code && matches!(role, Role::Code | Role::Test);
    let mut text = source.safe_line(row, if is_code { Context::Code } else { Context::Text });
    if kind == LineKind::Code && continues_secret(source, row, role) {
        text.truncate(text.find([':', '=']).filter(|_| role.is_settings()).map_or(0, |at| at + 1));
    }
    Line { row, kind, text }
}

/// A value on the line after its name, or any setting under a heading such as `secrets:`.
fn continues_secret(source: &Source, row: usize, role: Role) -> bool {
    let line = source.line(row);
    let mut above = (row.saturating_sub(30)..row).rev().map(|row| source.line(row)).filter(|line| !line.is_empty());
    let heading = match role.is_settings() {
        true => above.find(|other| indent(other) < indent(line) || other.starts_with('[')),
        false => above
            .next()
            .filter(|other| other.ends_with(['=', '(', ':', '\\']) && line.trim_start().starts_with(['"', '\'', '`'])),
    };
    heading.is_some_and(|heading| secrets::mentions_secret(text::clip(heading, MAX_LINE_BYTES)))
}
