//! The first sentence of the documentation around a definition or at the top of a file.

use std::ops::Range;

use crate::change::Source;
use crate::text::comments::{first_sentence, is_comment, strip_markers};
use crate::text::secrets::Context;

const MAX_COMMENT_ROWS: usize = 60;

fn opens_string(line: &str) -> bool {
    ["\"\"\"", "r\"\"\"", "'''"].iter().any(|quote| line.trim_start().starts_with(quote))
}

/// A string that opens the body, or else the comment above the definition and its attributes.
pub fn of_definition(source: &Source, first_row: usize, body_row: Option<usize>) -> String {
    if let Some(row) = body_row.filter(|&row| opens_string(source.line(row))) {
        return sentence_at(source, row);
    }
    comment_above(source, first_row).map(|rows| sentence_at(source, rows.start)).unwrap_or_default()
}

/// The rows of the comment above a definition and its attributes.
pub fn comment_above(source: &Source, first_row: usize) -> Option<Range<usize>> {
    let above = (first_row.saturating_sub(MAX_COMMENT_ROWS)..first_row).rev();
    let is_attribute =
        |row: &usize| ["@", "#[", "[", "template"].iter().any(|mark| source.line(*row).trim_start().starts_with(mark));
    let mut comment = above
        .skip_while(is_attribute)
        .take_while(|&row| is_comment(source.line(row)) && !opens_string(source.line(row)));
    let last = comment.next()?;
    Some(comment.last().unwrap_or(last)..last + 1)
}

/// The first comment near the top that is not a licence.
pub fn of_file(source: &Source) -> String {
    let opens_comment = |row: &usize| is_comment(source.line(*row)) && (*row == 0 || !is_comment(source.line(row - 1)));
    let is_notice = |text: &String| {
        let lower = text.to_lowercase();
        ["copyright", "licen", "(c)", "coding:", "frozen_string", "eslint", "build ", "this file is part"]
            .iter()
            .any(|word| lower.contains(word))
    };
    let sentences = (0..source.rows().min(20)).filter(opens_comment).map(|row| sentence_at(source, row));
    sentences.take(2).find(|sentence| !is_notice(sentence)).unwrap_or_default()
}

fn sentence_at(source: &Source, first_row: usize) -> String {
    let in_string = opens_string(source.line(first_row));
    let mut text = String::new();
    for row in first_row..first_row + 4 {
        let line = source.safe_line(row, Context::Text);
        let words = strip_markers(&line);
        if !in_string && !is_comment(&line) || words.starts_with('@') || words.is_empty() && !text.is_empty() {
            break;
        }
        text = format!("{text} {words}");
        let closes =
            ["\"\"\"", "'''", "*/"].iter().any(|end| line.ends_with(end)) && (row > first_row || !words.is_empty());
        if closes {
            break;
        }
    }
    first_sentence(text.trim()).to_owned()
}
