//! The input of Loyola et al.'s networks: the diff's bare tokens, and the file's documented lines.
//!
//! Each part has a fixed place and is padded with blanks, so that a graph finds it by slicing.

use std::ops::Range;

use super::{Digest, FEATURE_SIZES, Field, Token};
use crate::change::{Change, Line, LineKind};
use crate::syntax::Reader;
use crate::text::pattern;
use crate::text::secrets::Context;
use crate::text::words::{self, Grain};

/// Removed and added tokens as one sequence, in the diff's order.
pub const DIFF: Range<usize> = 0..100;
pub const ADDED: Range<usize> = DIFF.end..DIFF.end + 50;
pub const REMOVED: Range<usize> = ADDED.end..ADDED.end + 50;
pub const LINES: usize = 8;
pub const LINE_WORDS: usize = 8;
/// The first line of each of the documented definitions nearest to the change.
pub const CODE: Range<usize> = REMOVED.end..REMOVED.end + LINES * LINE_WORDS;
/// The start of each one's docstring.
pub const DOCSTRINGS: Range<usize> = CODE.end..CODE.end + LINES * LINE_WORDS;

/// The change must have been outlined, so that the lines of docstrings are known.
pub fn digest(change: &Change, documented: &[(String, String)]) -> Digest {
    let hunks = || change.files.iter().flat_map(|file| file.hunks());
    let mut digest = Digest::default();
    let mut fill = |field: Field, length: usize, words: Vec<String>| {
        let texts = words.into_iter().chain(std::iter::repeat(String::new())).take(length);
        digest.tokens.extend(texts.map(|text| Token { text, field, features: [0; FEATURE_SIZES.len()] }));
    };
    fill(Field::AddedCode, DIFF.len(), code_of(hunks().flat_map(|hunk| hunk.lines())));
    fill(Field::AddedCode, ADDED.len(), code_of(hunks().flat_map(|hunk| &hunk.added)));
    fill(Field::RemovedCode, REMOVED.len(), code_of(hunks().flat_map(|hunk| &hunk.removed)));
    for at in 0..LINES {
        fill(Field::Signature, LINE_WORDS, documented.get(at).map(|line| tokens(&line.0)).unwrap_or_default());
    }
    for at in 0..LINES {
        fill(Field::Docstring, LINE_WORDS, documented.get(at).map(|line| tokens(&line.1)).unwrap_or_default());
    }
    digest
}

/// Opens with a mark, so that no sequence is empty.
fn code_of<'a>(lines: impl Iterator<Item = &'a Line>) -> Vec<String> {
    let strings_and_comments = pattern!(r#""(\\.|[^"\\])*"|'(\\.|[^'\\])*'|\s(#|//) .*"#);
    let code = lines.filter(|line| line.kind != LineKind::Comment);
    let words = code.flat_map(|line| tokens(&strings_and_comments.replace_all(&line.text, " ")));
    std::iter::once("~".to_owned()).chain(words).take(DIFF.len()).collect()
}

fn tokens(text: &str) -> Vec<String> {
    words::split(text, Grain::Name).map(|word| word.text.to_owned()).collect()
}

/// The first line and the docstring of definitions in the main file, in the file's order.
pub fn documented_lines(change: &Change, reader: &mut Reader) -> Vec<(String, String)> {
    let mut lines = || {
        let file = change.files.first()?;
        let (source, row) = (&file.diff.as_ref()?.new, file.hunks().first()?.new.start);
        let mut symbols = reader.read(&file.path, source)?.symbols;
        symbols.retain(|symbol| !symbol.docstring.is_empty());
        symbols.sort_by_key(|symbol| (!symbol.rows.contains(&row), symbol.name_row.abs_diff(row)));
        symbols.truncate(LINES);
        symbols.sort_by_key(|symbol| symbol.name_row);
        Some(
            symbols
                .into_iter()
                .map(|symbol| (source.safe_line(symbol.name_row, Context::Code), symbol.docstring))
                .collect(),
        )
    };
    lines().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::change::sample;

    #[test]
    fn each_part_has_its_place_and_strings_and_comments_are_left_out() {
        let old = "def send(mail):\n    \"\"\"Post it.\"\"\"\n    post(mail)\n";
        let new = old.replace("post(mail)", "# Twice\n    retry('now')  # or never");
        let change = sample::change(&[("a.py", old, &new)]);
        let digest = digest(&change, &documented_lines(&change, &mut Reader::default()));
        let part = |range: Range<usize>| {
            digest.tokens[range].iter().map(|token| token.text.as_str()).collect::<Vec<_>>().join(" ").trim().to_owned()
        };
        assert_eq!(
            [DIFF, ADDED, REMOVED, CODE, DOCSTRINGS].map(part),
            ["~ post ( mail ) retry ( )", "~ retry ( )", "~ post ( mail )", "def send ( mail ) :", "Post it"]
        );
    }
}
