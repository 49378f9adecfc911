//! Facts from manifests and settings: dependencies, releases, CI steps and keys.
//!
//! Only the changed lines and their headings are read, so a file that does not parse still works,
//! and one reader serves JSON, TOML, YAML, INI and XML.

use super::{Action, Fact, Kind, versions};
use crate::change::{Diff, File, Line, LineKind, Role, Source, Status};
use crate::text::secrets::Context;
use crate::text::{pattern, words};

const MAX_ROWS_SEARCHED: usize = 400;

struct Entry {
    kind: Kind,
    section: String,
    name: String,
    value: String,
    row: usize,
}

pub fn of(file: &File, diff: &Diff) -> Vec<Fact> {
    if matches!(file.status, Status::Added | Status::Removed) {
        return Vec::new();
    }
    let mut removed: Vec<Entry> = diff.removed().take(80).filter_map(|line| read(file, &diff.old, line)).collect();
    let added = diff.added().take(80).filter_map(|line| read(file, &diff.new, line));
    let fact = |action, entry: &Entry, lines| {
        let owner = if entry.section.is_empty() || entry.kind != Kind::Setting || file.role == Role::Ci {
            file.name()
        } else {
            &entry.section
        };
        Fact::new(action, entry.kind, &entry.name, lines).within(owner)
    };
    let mut facts = Vec::new();
    for entry in added {
        let is_twin = |old: &Entry| {
            (old.kind, &old.name) == (entry.kind, &entry.name)
                && (old.section == entry.section || entry.kind != Kind::Setting)
        };
        let Some(old) = removed.iter().position(is_twin).map(|at| removed.remove(at)) else {
            facts.push(fact(Action::Add, &entry, if entry.kind == Kind::Step { 4 } else { 1 }));
            continue;
        };
        let is_short = |value: &str| !value.is_empty() && value.len() <= 30 && !value.contains([' ', '{', '[']);
        facts.push(match (versions::find(&old.value), versions::find(&entry.value)) {
            // The lines are compared, since a hash or a secret is missing from the values.
            _ if diff.old.line(old.row).trim_matches([' ', '\t', ','])
                == diff.new.line(entry.row).trim_matches([' ', '\t', ',']) =>
            {
                continue;
            }
            (Some(from), Some(to)) if from != to && entry.kind != Kind::Setting => {
                fact(versions::direction(from, to), &entry, 2).between(from, to)
            }
            _ if entry.kind == Kind::Setting
                && old.value != entry.value
                && is_short(&old.value)
                && is_short(&entry.value) =>
            {
                fact(Action::Change, &entry, 2).between(&old.value, &entry.value)
            }
            _ => fact(Action::Edit, &entry, 2),
        });
    }
    facts.extend(removed.iter().map(|entry| fact(Action::Remove, entry, if entry.kind == Kind::Step { 4 } else { 1 })));
    facts.retain(|fact| fact.kind != Kind::Release || !fact.to.is_empty());
    facts
}

fn read(file: &File, source: &Source, line: &Line) -> Option<Entry> {
    if line.kind == LineKind::Comment {
        return None;
    }
    let headings = headings(source, line.row);
    let section = headings.first().cloned().unwrap_or_default();
    let entry = |kind, name: &str, value: &str| {
        Some(Entry { kind, section: section.clone(), name: name.to_owned(), value: value.to_owned(), row: line.row })
    };
    let lists_dependencies = |heading: &String| {
        let heading = heading.to_lowercase();
        ["dependenc", "require", "versions", "libraries", "plugin"].iter().any(|word| heading.contains(word))
    };
    let in_dependencies = file.role == Role::Manifest && headings.iter().any(lists_dependencies);
    if let Some((name, version)) = declared_dependency(file, &line.text, in_dependencies) {
        return entry(Kind::Dependency, name, version);
    }
    let Some((key, value)) = key_and_value(&line.text) else {
        let item = line.text.trim_matches([' ', ',', '"', '\'']).trim_start_matches("- ").trim_matches(['"', '\'']);
        return (words::is_name(item) && !item.contains([' ', '<', '[']) && item.len() <= 40 && !item.contains('*'))
            .then(|| entry(Kind::Setting, item, ""))?;
    };
    let neighbour = |wanted: &str| {
        (line.row.saturating_sub(2)..line.row).rev().find_map(|row| {
            let text = source.safe_line(row, Context::Text);
            key_and_value(&text)
                .filter(|pair| pair.0 == wanted)
                .map(|pair| pair.1.rsplit('/').next().unwrap_or_default().to_owned())
        })
    };
    let is_manifest = file.role == Role::Manifest;
    match key {
        "rev" => entry(Kind::Dependency, &neighbour("repo")?, value),
        "name" if section == "steps" || line.text.starts_with("- name") && file.role == Role::Ci => {
            entry(Kind::Step, value, "")
        }
        "groupId" | "scope" | "dependency" => None,
        "artifactId" if in_dependencies => entry(Kind::Dependency, value, ""),
        "version" if in_dependencies => {
            let name = neighbour("artifactId").or_else(|| Some(section.rsplit_once("dependencies.")?.1.to_owned()))?;
            entry(Kind::Dependency, &name, value)
        }
        _ if is_manifest && versions::names_own_version(key) && headings.len() <= 2 => entry(Kind::Release, "", value),
        _ if is_manifest && lists_dependencies(&section) && !section.contains("dependencies.") => {
            entry(Kind::Dependency, key, value)
        }
        _ => match ["_version", ".version", "-version", "Version"].iter().find_map(|end| key.strip_suffix(end)) {
            Some(name) if !name.is_empty() && !value.contains(['[', '$']) && versions::find(value).is_some() => {
                entry(Kind::Dependency, name, value)
            }
            _ => entry(Kind::Setting, key, value),
        },
    }
}

/// Formats that give a dependency a line of its own.
fn declared_dependency<'a>(file: &File, line: &'a str, in_dependencies: bool) -> Option<(&'a str, &'a str)> {
    let name = file.name();
    let ends = |endings: &[&str]| endings.iter().any(|end| name.ends_with(end));
    let format = if ends(&[".yml", ".yaml"]) {
        pattern!(r#"uses: *["']?([^@ ]+)@ *(?:# *)?([^ "']*)"#)
    } else if file.role != Role::Manifest {
        return None;
    } else if name == "go.mod" {
        pattern!(r"^(?:require |tool)?(go|[^ ]+/[^ ]+) (?:go)?(v?[0-9][^ ]*)")
    } else if ends(&["Gemfile", ".gemspec"]) {
        pattern!(r#"(?:^gem|dependency)[ (]+["']([^"']+)["'](.*)"#)
    } else if ends(&[".gradle", ".kts", ".versions.toml"]) {
        pattern!(r#"["'][A-Za-z0-9_.-]+:([A-Za-z0-9_.-]+):([^"']+)["']"#)
    } else if ends(&[".csproj", ".props"]) {
        pattern!(r#"(?:Include|Update)="([^"]+)" +Version="([^"]+)""#)
    } else if ends(&[".txt", ".in"]) || in_dependencies && ends(&["pyproject.toml", "setup.py", "setup.cfg"]) {
        pattern!(r#"^["']?([A-Za-z][A-Za-z0-9_.-]*)(?:\[[^\]]*\])? *((?:[<>]|[=~!]=).*|["',]*)$"#)
    } else {
        return None;
    };
    let (_, [name, version]) = format.captures(line)?.extract();
    Some((name, version))
}

fn key_and_value(line: &str) -> Option<(&str, &str)> {
    let line = line.trim().trim_start_matches("- ");
    let (key, value) = match line.strip_prefix('<') {
        Some(element) => {
            element.split_once('>').map(|(key, rest)| (key, rest.split('<').next().unwrap_or_default()))?
        }
        None => match line.strip_prefix('"').and_then(|rest| rest.split_once("\":")) {
            Some(pair) => pair,
            None => line.split_once([':', '=']).filter(|pair| !pair.1.starts_with("//"))?,
        },
    };
    let key = key.trim().trim_matches(['"', '\'']);
    let is_key = words::is_name(key) && key.len() <= 60 && !key.starts_with('/') && !key.contains([' ', '(', '[']);
    is_key.then(|| (key, value.trim_matches([' ', ',', '"', '\''])))
}

/// The keys and the `[table]` that a row stands under, nearest first.
fn headings(source: &Source, row: usize) -> Vec<String> {
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t', '-']).len();
    let mut depth = indent(source.line(row));
    let mut found = Vec::new();
    for above in (row.saturating_sub(MAX_ROWS_SEARCHED)..row).rev() {
        let line = source.line(above);
        let is_table = line.starts_with('[') && line.ends_with(']');
        if !is_table && (line.is_empty() || indent(line) >= depth) {
            continue;
        }
        let line_text = source.safe_line(above, Context::Text);
        if is_table {
            found.push(line_text.trim_matches(['[', ']']).to_owned());
            break;
        }
        depth = indent(line);
        let block = || line_text.strip_suffix(['{', '(']).map(str::trim).filter(|name| words::is_name(name));
        found.extend(key_and_value(&line_text).map(|pair| pair.0).or_else(block).map(str::to_owned));
    }
    found
}
