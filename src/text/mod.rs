//! Text handling that every stage shares.

pub mod comments;
pub mod secrets;
pub mod subject;
pub mod words;

use std::borrow::Cow;

/// A regular expression that is compiled on first use.
macro_rules! pattern {
    ($source:expr) => {{
        static COMPILED: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($source).expect("a valid pattern"));
        &*COMPILED
    }};
}
pub(crate) use pattern;

/// UTF-8, or UTF-16 if a byte order mark says so.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// False for what could break a line, drive a terminal or reorder the text around it.
pub fn is_printable(c: char) -> bool {
    !c.is_control()
        && !matches!(c, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}')
        && !matches!(c, '\u{2066}'..='\u{2069}' | '\u{feff}')
}

/// The text on one printable line, with single spaces.
pub fn one_line(text: &str) -> String {
    let parts = text.split(|c: char| c.is_whitespace() || !is_printable(c));
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

/// The first `limit` bytes or fewer, ending between words.
pub fn clip(text: &str, limit: usize) -> &str {
    if text.len() <= limit {
        return text;
    }
    let head = &text[..text.floor_char_boundary(limit)];
    head.rfind([' ', ',', '(']).map_or("", |end| &head[..end])
}

/// Whether a space-separated list holds the word.
pub fn among(word: &str, list: &str) -> bool {
    list.split(' ').any(|item| item == word)
}

/// The bytes of white space that a line starts with.
pub fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

pub fn capitalise(text: &str) -> String {
    let mut chars = text.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}

/// FNV-1a. Stored in the history index, so it must not vary with platform or release.
pub fn stable_hash<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> u64 {
    let bytes = parts.into_iter().flat_map(|part| part.iter().chain(&[0xff]));
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3))
}
