//! Facts from comparing the two syntax trees of a file.

use std::ops::Range;

use super::{Action, Fact, Kind};
use crate::change::{Change, Diff, File, Hunk, Line, LineKind, Source, Status};
use crate::syntax::{Outline, Outlines, Symbol, SymbolKind};
use crate::text::words::{self, Grain};

/// The old or the new file.
struct Side<'a> {
    outline: &'a Outline,
    source: &'a Source,
    changed: Vec<Range<usize>>,
    lines: Vec<&'a Line>,
}

impl<'a> Side<'a> {
    fn hunk_at(&self, row: usize) -> Option<usize> {
        let next = self.changed.partition_point(|rows| rows.end <= row);
        self.changed.get(next).filter(|rows| rows.contains(&row)).map(|_| next)
    }

    fn twin(&self, symbol: &Symbol) -> Option<&'a Symbol> {
        let same =
            |other: &&Symbol| (other.kind, &other.name, &other.owner) == (symbol.kind, &symbol.name, &symbol.owner);
        let twins = self.outline.symbols.iter().filter(same);
        twins.min_by_key(|other| other.parameters != symbol.parameters)
    }

    /// What only this side defines, without the members of something that is itself listed.
    fn own_symbols(&self, other: &Side) -> Vec<&'a Symbol> {
        let is_own = |symbol: &Symbol| {
            symbol.kind != SymbolKind::Extension
                && self.hunk_at(symbol.name_row).is_some()
                && other.twin(symbol).is_none()
        };
        let symbols = &self.outline.symbols;
        let hides_members = |parent: &Symbol| is_own(parent) && parent.kind != SymbolKind::Module;
        symbols
            .iter()
            .filter(|symbol| is_own(symbol) && !symbol.parent.is_some_and(|at| hides_members(&symbols[at])))
            .collect()
    }

    fn innermost(&self, row: usize) -> Option<&'a Symbol> {
        self.outline.symbols.iter().rfind(|symbol| symbol.rows.contains(&row) && symbol.kind != SymbolKind::Field)
    }

    fn is_import(&self, line: &Line) -> bool {
        self.outline.imports.iter().any(|rows| rows.contains(&line.row))
    }

    fn imported_names(&self) -> Vec<&'a str> {
        let is_keyword = |name: &&str| {
            ["import", "from", "use", "using", "include", "as", "static", "pub", "type", "crate", "self"].contains(name)
        };
        let lines = self.lines.iter().filter(|line| self.is_import(line));
        let names = |line: &'a Line| {
            let code = line.text.split(" # ").flat_map(|code| code.split(" //")).next().unwrap_or_default();
            let grain = if code.starts_with('#') { Grain::Compound } else { Grain::Name };
            words::split(code, grain).map(|word| word.text)
        };
        lines.copied().flat_map(names).filter(|name| words::is_name(name) && !is_keyword(name)).collect()
    }
}

fn fact_about(action: Action, symbol: &Symbol, lines: usize) -> Fact {
    let kind = match symbol.kind {
        SymbolKind::Function => Kind::Function,
        SymbolKind::Test => Kind::Test,
        SymbolKind::Type | SymbolKind::Extension => Kind::Type,
        SymbolKind::Module => Kind::Module,
        SymbolKind::Field => Kind::Field,
        SymbolKind::Variable => Kind::Constant,
    };
    let fact = Fact::new(action, kind, &symbol.name, lines).within(&symbol.owner);
    Fact { docstring: symbol.docstring.clone(), parameters: symbol.parameters.clone(), ..fact }
}

pub fn of(file: &File, diff: &Diff, outlines: &Outlines) -> Vec<Fact> {
    let changed = |rows: fn(&Hunk) -> Range<usize>| diff.hunks.iter().map(rows).collect();
    let old = Side {
        outline: &outlines.old,
        source: &diff.old,
        changed: changed(|hunk| hunk.old.clone()),
        lines: diff.removed().collect(),
    };
    let new = Side {
        outline: &outlines.new,
        source: &diff.new,
        changed: changed(|hunk| hunk.new.clone()),
        lines: diff.added().collect(),
    };
    let (mut removed, added) = (old.own_symbols(&new), new.own_symbols(&old));
    let size =
        |side: &Side, symbol: &Symbol| symbol.rows.clone().filter(|&row| side.hunk_at(row).is_some()).count() + 1;

    let mut facts = Vec::new();
    for symbol in added {
        let fact = match removed.iter().position(|gone| is_renamed((&old, gone), (&new, symbol))) {
            Some(at) => Fact { name: String::new(), ..fact_about(Action::Rename, symbol, 2) }
                .between(&removed.remove(at).name, &symbol.name),
            None => fact_about(Action::Add, symbol, size(&new, symbol)),
        };
        facts.push(fact);
    }
    facts.extend(removed.iter().map(|symbol| fact_about(Action::Remove, symbol, size(&old, symbol))));
    if matches!(file.status, Status::Added | Status::Removed) {
        return facts;
    }

    for symbol in &new.outline.symbols {
        let Some(before) = old.twin(symbol) else { continue };
        facts.extend(signature_changes((&old, before), (&new, symbol)));
        let inside = |side: &Side, symbol: &Symbol| {
            side.lines
                .iter()
                .filter(|line| side.innermost(line.row).is_some_and(|inner| std::ptr::eq(inner, symbol)))
                .count()
        };
        match inside(&old, before) + inside(&new, symbol) {
            0 => {}
            // What lies between the members of a type is mostly their comments.
            lines if !matches!(symbol.kind, SymbolKind::Function | SymbolKind::Test) => {
                facts.push(fact_about(Action::Edit, symbol, lines.div_ceil(2)))
            }
            lines => facts.push(fact_about(Action::Edit, symbol, lines)),
        }
    }
    facts.extend(import_changes(&old, &new).map(|fact| fact.within(file.name())));
    facts.extend(comment_changes(&old, &new).map(|fact| fact.within(file.name())));
    facts
}

/// In the same place, with the same first line but for the name, and much the same body.
fn is_renamed((old, before): (&Side, &Symbol), (new, after): (&Side, &Symbol)) -> bool {
    let header = |side: &Side, symbol: &Symbol| {
        side.source.line(symbol.name_row).replace(&symbol.name, "").split_whitespace().collect::<String>()
    };
    let kept_rows = after.rows.clone().filter(|&row| new.hunk_at(row).is_none()).count();
    before.kind == after.kind
        && before.name != after.name
        && old.hunk_at(before.name_row) == new.hunk_at(after.name_row)
        && header(old, before) == header(new, after)
        && before.rows.len().abs_diff(after.rows.len()) <= 1 + after.rows.len() / 4
        && 2 * (kept_rows + 1) >= after.rows.len()
}

fn signature_changes((old, before): (&Side, &Symbol), (new, after): (&Side, &Symbol)) -> Vec<Fact> {
    let only_in = |one: &Symbol, other: &Symbol| -> Vec<String> {
        one.parameters.iter().filter(|name| !other.parameters.contains(name)).cloned().collect()
    };
    let (gone, fresh) = (only_in(before, after), only_in(after, before));
    let parameter = |action, name: &str| Fact::new(action, Kind::Parameter, name, 2).within(&after.name);
    let mut facts = match (&gone[..], &fresh[..]) {
        _ if after.kind == SymbolKind::Test => Vec::new(),
        ([from], [to]) => vec![parameter(Action::Replace, "").between(from, to)],
        _ => fresh
            .iter()
            .map(|name| parameter(Action::Add, name))
            .chain(gone.iter().map(|name| parameter(Action::Remove, name)))
            .collect(),
    };
    let visibility = |side: &Side, symbol: &Symbol| {
        let line = side.source.line(symbol.name_row);
        let modifiers: Vec<&str> = line[..line.find(&symbol.name).unwrap_or(0)].split_whitespace().collect();
        let names = [
            ("pub", "public"),
            ("export", "public"),
            ("public", "public"),
            ("protected", "protected"),
            ("internal", "internal"),
            ("pub(crate)", "crate-private"),
            ("private", "private"),
        ];
        names.iter().find(|(word, _)| modifiers.contains(word)).map(|&(word, name)| (word, name))
    };
    let to = match (visibility(old, before), visibility(new, after)) {
        (from, Some(to)) if from != Some(to) => Some(to.1),
        (Some(("pub" | "export" | "pub(crate)", _)), None) => Some("private"),
        _ => None,
    };
    facts.extend(
        to.map(|to| Fact::new(Action::Change, Kind::Visibility, &after.name, 2).between("", to).within(&after.owner)),
    );
    facts
}

fn import_changes(old: &Side, new: &Side) -> Option<Fact> {
    let lines = [old, new].iter().map(|side| side.lines.iter().filter(|line| side.is_import(line)).count()).sum();
    let (before, after) = (old.imported_names(), new.imported_names());
    let only_in =
        |one: &[&str], other: &[&str]| one.iter().rfind(|name| !other.contains(name)).map(|name| (*name).to_owned());
    let (action, name) = match (only_in(&before, &after), only_in(&after, &before)) {
        (Some(name), None) => (Action::Remove, name),
        (None, Some(name)) => (Action::Add, name),
        _ => (Action::Edit, String::new()),
    };
    (lines > 0).then(|| Fact::new(action, Kind::Import, &name, lines))
}

/// Only when nothing else in the file changed.
fn comment_changes(old: &Side, new: &Side) -> Option<Fact> {
    let action = match (old.lines.len(), new.lines.len()) {
        (0, _) => Action::Add,
        (_, 0) => Action::Remove,
        _ => Action::Edit,
    };
    let only_comments = old.lines.iter().chain(&new.lines).all(|line| line.kind == LineKind::Comment);
    only_comments.then(|| Fact::new(action, Kind::Comment, "", usize::MAX))
}

/// A symbol that leaves one file and arrives in another has moved.
pub fn join_moves(facts: &mut Vec<Fact>, change: &Change) {
    let is_movable = |fact: &Fact, action| {
        fact.action == action && matches!(fact.kind, Kind::Function | Kind::Type | Kind::Constant | Kind::Test)
    };
    let mut at = 0;
    while at < facts.len() {
        let gone = &facts[at];
        let arrives = |fact: &Fact| {
            is_movable(fact, Action::Add)
                && (fact.kind, &fact.name) == (gone.kind, &gone.name)
                && fact.file != gone.file
        };
        match is_movable(gone, Action::Remove).then(|| facts.iter().position(arrives)).flatten() {
            Some(target) => {
                let (share, from) = (gone.share, change.files[gone.file].name());
                let moved = &mut facts[target];
                let file = &change.files[moved.file];
                moved.to = if file.name() == from { &file.path } else { file.name() }.to_owned();
                (moved.action, moved.from, moved.share) = (Action::Move, from.to_owned(), moved.share + share);
                facts.remove(at);
            }
            None => at += 1,
        }
    }
}
