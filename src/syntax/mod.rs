//! The symbols that a change touches, with their signatures and docstrings.

mod docstrings;
mod languages;
mod outline;

use std::num::NonZeroUsize;
use std::ops::{ControlFlow, Range};

use lru::LruCache;
use tree_sitter::{InputEdit, ParseOptions, Parser, Point, Tree};

use crate::change::{Change, Diff, LineKind, Source};
use crate::repository::Id;
pub use docstrings::{comment_above, of_file as file_docstring};
use languages::Language;
pub(crate) use outline::{name_of, parameter_list};

const MAX_FILES_PARSED: usize = 5;
const MAX_BYTES_PARSED: usize = 300 << 10;
/// In the outline of one side of a change.
const MAX_SYMBOLS: usize = 200;
/// Progress reports from the parser. Counting them, not time, keeps results repeatable.
const MAX_PARSE_STEPS: usize = 5000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Function,
    Test,
    Type,
    /// A block that adds members to a type defined elsewhere.
    Extension,
    Module,
    Field,
    Variable,
}

#[derive(Debug)]
pub struct Symbol {
    pub kind: SymbolKind,
    pub name: String,
    /// The type or module that it belongs to, or empty.
    pub owner: String,
    /// The position of the enclosing symbol in the outline.
    pub parent: Option<usize>,
    pub rows: Range<usize>,
    pub bytes: Range<usize>,
    pub name_row: usize,
    pub parameters: Vec<String>,
    /// The first sentence.
    pub docstring: String,
}

/// What overlaps the changed lines on one side of a file.
#[derive(Debug, Default)]
pub struct Outline {
    pub symbols: Vec<Symbol>,
    pub imports: Vec<Range<usize>>,
    comments: Vec<Range<usize>>,
}

#[derive(Debug)]
pub struct Outlines {
    pub old: Outline,
    pub new: Outline,
}

/// A file's tree, and all its symbols.
pub struct Parsed {
    pub tree: Tree,
    pub symbols: Vec<Symbol>,
}

/// Keeps recent trees, since in a run of commits one's new side is a later one's old side.
pub struct Reader {
    parser: Parser,
    trees: LruCache<(Id, usize, &'static str), Tree>,
}

impl Default for Reader {
    fn default() -> Self {
        Self { parser: Parser::new(), trees: LruCache::new(NonZeroUsize::new(600).expect("not zero")) }
    }
}

impl Reader {
    /// One item for each of the change's leading files. Also marks the lines inside block comments.
    pub fn outline(&mut self, change: &mut Change) -> Vec<Option<Outlines>> {
        let (mut files_left, mut bytes_left) = (MAX_FILES_PARSED, MAX_BYTES_PARSED);
        let outline = |file: &mut crate::change::File| {
            let diff = file.diff.as_mut().filter(|diff| !diff.hunks.is_empty())?;
            let language = Language::of(&file.path)?;
            bytes_left = bytes_left.checked_sub(diff.old.text.len().max(diff.new.text.len()))?;
            files_left = files_left.checked_sub(1)?;
            let outlines = self.outline_file(language, diff)?;
            for hunk in &mut diff.hunks {
                for (lines, outline) in [(&mut hunk.removed, &outlines.old), (&mut hunk.added, &outlines.new)] {
                    for line in
                        lines.iter_mut().filter(|line| outline.comments.iter().any(|rows| rows.contains(&line.row)))
                    {
                        line.kind = LineKind::Comment;
                    }
                }
            }
            Some(outlines)
        };
        change.files.iter_mut().map(outline).collect()
    }

    /// None for a language that is not parsed, or a file that takes too long.
    pub fn read(&mut self, path: &str, source: &Source) -> Option<Parsed> {
        let rows = 0..source.rows() + 1;
        let language = Language::of(path)?;
        self.parser.set_language(&(language.grammar)()).ok()?;
        let cached = cache_key(language, source).and_then(|key| self.trees.get(&key).cloned());
        let tree = cached.or_else(|| self.parse(source, None))?;
        Some(Parsed { symbols: outline::read(language, &tree, source, &[rows], usize::MAX).symbols, tree })
    }

    fn outline_file(&mut self, language: &'static Language, diff: &Diff) -> Option<Outlines> {
        self.parser.set_language(&(language.grammar)()).ok()?;
        let key = |source| cache_key(language, source);
        let cached = key(&diff.old).and_then(|key| self.trees.pop(&key));
        let mut tree = cached.or_else(|| self.parse(&diff.old, None))?;
        let rows: Vec<_> = diff.hunks.iter().map(|hunk| hunk.old.clone()).collect();
        let old = outline::read(language, &tree, &diff.old, &rows, MAX_SYMBOLS);

        for hunk in diff.hunks.iter().rev() {
            let start_byte = diff.old.offset(hunk.old.start);
            tree.edit(&InputEdit {
                start_byte,
                old_end_byte: diff.old.offset(hunk.old.end),
                new_end_byte: start_byte + diff.new.span(&hunk.new).len(),
                start_position: Point::new(hunk.old.start, 0),
                old_end_position: Point::new(hunk.old.end, 0),
                new_end_position: Point::new(hunk.old.start + hunk.new.len(), 0),
            });
        }
        let tree = self.parse(&diff.new, Some(&tree))?;
        let rows: Vec<_> = diff.hunks.iter().map(|hunk| hunk.new.clone()).collect();
        let new = outline::read(language, &tree, &diff.new, &rows, MAX_SYMBOLS);
        if let Some(key) = key(&diff.new) {
            self.trees.put(key, tree);
        }
        Some(Outlines { old, new })
    }

    fn parse(&mut self, source: &Source, earlier: Option<&Tree>) -> Option<Tree> {
        let mut steps = 0;
        let mut within_budget = |_: &tree_sitter::ParseState| {
            steps += 1;
            if steps > MAX_PARSE_STEPS { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        self.parser.reset();
        let mut read = |at: usize, _| source.text.as_bytes().get(at..).unwrap_or_default();
        self.parser.parse_with_options(
            &mut read,
            earlier,
            Some(ParseOptions::new().progress_callback(&mut within_budget)),
        )
    }
}

fn cache_key(language: &'static Language, source: &Source) -> Option<(Id, usize, &'static str)> {
    Some((source.id?, source.text.len(), language.extensions[0]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::change::sample;

    #[test]
    fn every_language_yields_the_enclosing_function_with_its_parameter_and_docstring() {
        for (path, source) in [
            ("a.py", "def send(mail):\n    \"\"\"Posts it. Twice.\"\"\"\n    OLD()\n"),
            ("a.rs", "/// Posts it.\n#[inline]\nfn send(mail: Mail) {\n    OLD();\n}\n"),
            ("a.go", "package a\n\n// Posts it.\nfunc (p *Post) send(mail Mail) {\n\tOLD()\n}\n"),
            ("a.js", "/** Posts it. */\nexport const send = (mail) => {\n  OLD()\n}\n"),
            ("a.ts", "/**\n * Posts it.\n */\nfunction send(mail: Mail) {\n  OLD()\n}\n"),
            ("A.java", "class A {\n  /** Posts it. */\n  @Override\n  void send(Mail mail) {\n    OLD();\n  }\n}\n"),
            ("a.c", "/* Posts it. */\nstatic int *send(struct post *mail)\n{\n\tOLD();\n}\n"),
            ("a.cpp", "// Posts it.\nvoid Post::send(const Mail &mail) {\n  OLD();\n}\n"),
            (
                "A.cs",
                "class A {\n  /// <summary>\n  /// Posts it.\n  /// </summary>\n  void send(Mail mail) {\n    OLD();\n  }\n}\n",
            ),
            ("a.rb", "# Posts it.\ndef send(mail)\n  OLD()\nend\n"),
            ("a.php", "<?php\n/** Posts it. */\nfunction send(Mail $mail) {\n  OLD();\n}\n"),
            ("a.kt", "/** Posts it. */\nfun send(mail: Mail) {\n  OLD()\n}\n"),
        ] {
            let mut change = sample::change(&[(path, source, &source.replace("OLD", "fresh"))]);
            let outlines = Reader::default().outline(&mut change).remove(0).expect(path);
            let symbol = outlines.new.symbols.last().expect(path);
            assert_eq!(
                (symbol.kind, symbol.name.as_str(), symbol.parameters.join(","), symbol.docstring.as_str()),
                (SymbolKind::Function, "send", "mail".to_owned(), "Posts it"),
                "{path}"
            );
        }
    }
}
