//! Facts from documents: headings and changelog entries.

use super::{Action, Fact, Kind, versions};
use crate::change::{Diff, File, Hunk, Line, Role, Source, Status};
use crate::text::secrets::Context;
use crate::text::{comments, pattern, subject, words};

pub fn of(file: &File, diff: &Diff) -> Vec<Fact> {
    match file.role {
        Role::Changelog => changelog(diff),
        Role::Docs if file.status != Status::Removed => {
            diff.hunks.iter().take(30).flat_map(|hunk| sections(file, diff, hunk)).collect()
        }
        _ => Vec::new(),
    }
}

/// The title that a row holds in Markdown, AsciiDoc or reST.
fn heading(source: &Source, row: usize) -> Option<String> {
    let line = source.line(row);
    let is_marked = line.starts_with(['#', '=']) && line.trim_start_matches(['#', '=']).starts_with(' ');
    let below = source.line(row + 1).as_bytes();
    let is_underlined = below.len() >= 3 && b"=-~^*".contains(&below[0]) && below.iter().all(|&byte| byte == below[0]);
    let follows_gap = row == 0 || !words::is_name(source.line(row - 1));
    if !(is_marked || is_underlined)
        || !follows_gap
        || !words::is_name(line)
        || line.len() > 80
        || line.starts_with('[')
    {
        return None;
    }
    // A shell comment in a fenced block is no heading.
    let fences = memchr::memmem::find_iter(source.span(&(0..row)).as_bytes(), "\n```").count();
    (fences % 2 == 0)
        .then(|| source.safe_line(row, Context::Text).trim_matches(['#', '=', ' ', ':']).replace(['`', '*'], ""))
}

fn sections(file: &File, diff: &Diff, hunk: &Hunk) -> Vec<Fact> {
    let titles = |source: &Source, lines: &[Line]| -> Vec<String> {
        lines.iter().filter_map(|line| heading(source, line.row)).take(4).collect()
    };
    let (old, new) = (titles(&diff.old, &hunk.removed), titles(&diff.new, &hunk.added));
    let fact = |action, name: &str, lines| Fact::new(action, Kind::Section, name, lines).within(file.name());
    let fresh = new.iter().find(|title| !diff.old.text.contains(*title));
    let gone = old.iter().find(|title| !diff.new.text.contains(*title));
    vec![match (gone, fresh) {
        (Some(from), Some(to)) if hunk.size() <= 4 => fact(Action::Rename, "", hunk.size()).between(from, to),
        (_, Some(title)) => fact(Action::Add, title, hunk.new.len() / if file.status == Status::Added { 2 } else { 1 }),
        (Some(title), None) => fact(Action::Remove, title, hunk.old.len()),
        (None, None) => {
            match (hunk.new.start.saturating_sub(300)..=hunk.new.start).rev().find_map(|row| heading(&diff.new, row)) {
                Some(title) => fact(Action::Edit, &title, hunk.size()),
                None => return Vec::new(),
            }
        }
    }]
}

fn changelog(diff: &Diff) -> Vec<Fact> {
    let added: Vec<&Line> = diff.added().collect();
    let release = added.iter().find_map(|line| {
        let is_title = heading(&diff.new, line.row).is_some() || line.text.starts_with('#');
        versions::find(&line.text).filter(|version| is_title && version.contains('.'))
    });
    let entries: Vec<usize> = (0..added.len()).filter(|&at| is_bullet(&added[at].text)).collect();
    let first = match entries[..] {
        [] if diff.old.text.is_empty() => {
            added.iter().position(|line| words::is_name(&line.text) && !line.text.starts_with(['"', '\'']))
        }
        [first] | [first, _] => Some(first),
        _ => None,
    };
    let note = first.filter(|_| diff.removed().all(|line| words::names(&line.text).count() < 4)).map(|first| {
        let continues = |pair: &&[&Line]| pair[1].row == pair[0].row + 1 && !is_bullet(&pair[1].text);
        let rest = added[first..].windows(2).take(2).take_while(continues).map(|pair| pair[1]);
        let text =
            std::iter::once(added[first]).chain(rest).map(|line| line.text.as_str()).collect::<Vec<_>>().join(" ");
        Fact::new(Action::Add, Kind::Note, &entry_text(&text), added.len())
    });
    // Beside a single entry, a new heading only opens the next release.
    let release = release
        .filter(|_| note.is_none())
        .map(|version| Fact::new(Action::Add, Kind::Section, version, added.len()).within("changelog"));
    note.filter(|note| words::names(&note.name).count() >= 3).into_iter().chain(release).collect()
}

fn is_bullet(line: &str) -> bool {
    ["- ", "* ", "+ "].iter().any(|mark| line.starts_with(mark))
}

/// The entry's first sentence, without its links, credits and markup.
fn entry_text(line: &str) -> String {
    let references = pattern!(
        r"\((Pull|Issue|PR)[^)]*\)*|\(?\[[#@][^\]]*\](\([^)]*\))?\)?:?|:(issue|pr|user|pull):`[^`]*`|\([@#][^)]*\)|\]\([^)]*\)|https?://[^ ]*|:[a-z]+:|[\[*~]|<[^>]*>`_+"
    );
    let text = references.replace_all(line.trim_start_matches(['-', '*', '+', ' ']), "").replace("``", "`");
    subject::clean(comments::first_sentence(&text))
}
