//! Recognising comments by their markers, in any language.

pub fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    ["//", "/*", "* ", "*/", "# ", "## ", "#: ", "-- ", ";; ", "<!--", "\"\"\"", "'''"]
        .iter()
        .any(|mark| line.starts_with(mark))
        || line == "*"
        || line == "#"
}

/// A comment's words without its markers.
pub fn strip_markers(line: &str) -> &str {
    let line = line.trim();
    let line =
        ["<!--", "-- ", "r\"\"\"", "\"\"\"", "'''"].iter().find_map(|mark| line.strip_prefix(mark)).unwrap_or(line);
    let line =
        ["-->", "*/", "\"\"\"", "'''", "</summary>"].iter().find_map(|mark| line.strip_suffix(mark)).unwrap_or(line);
    let line = line.trim_start_matches(['/', '*', '#', '!', ';', ' ']);
    line.strip_prefix("<summary>").unwrap_or(line).trim()
}

pub fn first_sentence(text: &str) -> &str {
    text.split_once(". ").map_or(text, |(first, _)| first).trim_end_matches(['.', ' '])
}
