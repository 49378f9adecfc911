//! The paper's commits and its preprocessing of their messages.

use std::collections::BTreeSet;

use anyhow::Result;
use git_describe_change::change::{Status, file_name};
use git_describe_change::digest::raw;
use git_describe_change::history::{Record, index};
use git_describe_change::repository::{Id, Repository};
use git_describe_change::text::subject;
use git_describe_change::text::words::{self, Grain};
use git_describe_change::{progress, syntax};

use crate::corpus::Example;

/// The project's own names, which messages give up for generic tokens.
#[derive(Default)]
pub struct Names {
    files: BTreeSet<String>,
    authors: BTreeSet<String>,
}

impl Names {
    pub fn generalise(&self, subject: &str) -> String {
        let named = self.authors.iter().filter(|name| subject.contains(*name));
        let subject = named.fold(subject.to_owned(), |subject, name| subject.replace(name, "SOMEAUTHOR"));
        let is_hash = |word: &str| {
            word.len() >= 7 && word.bytes().all(|byte| byte.is_ascii_hexdigit()) && word.contains(char::is_numeric)
        };
        let words = words::split(&subject, Grain::Compound).flat_map(|word| {
            let text = match word.text {
                text if self.files.contains(file_name(text)) => "SOMEFILE",
                text if is_hash(text) => "SOMECOMMIT",
                text => text,
            };
            [if word.glued { "" } else { " " }, text]
        });
        words.collect::<String>().trim_start().to_owned()
    }
}

/// The newest `count` commits that edit one Python file with docstrings, oldest first.
pub fn collect(repository: &Repository, count: usize) -> Result<(Vec<(Id, Example)>, Names)> {
    let history =
        index::walk(repository.head()?, usize::MAX, |id| Some(Record::new(&repository.commit(id).ok()?, None)));
    let (mut examples, mut names, mut reader) = (Vec::new(), Names::default(), syntax::Reader::default());
    let bar = progress::bar("Reading commits", count);
    for record in history.iter().filter(|record| record.is_example) {
        if examples.len() == count {
            break;
        }
        let commit = repository.commit(record.id)?;
        let Ok(paths) = repository.paths_changed_by(&commit) else { continue };
        names.files.extend(paths.iter().map(|path| file_name(path).to_owned()).filter(|name| name.contains('.')));
        // A name of one word is too often an ordinary word as well.
        names.authors.extend(commit.name.contains(' ').then(|| commit.name.clone()));
        if !matches!(&paths[..], [path] if path.ends_with(".py")) {
            continue;
        }
        let mut change = repository.change_of(&commit)?;
        reader.outline(&mut change);
        let documented = raw::documented_lines(&change, &mut reader);
        if change.files[0].status == Status::Modified && !documented.is_empty() {
            let digest = raw::digest(&change, &documented);
            examples.push((commit.id, Example { subject: subject::clean(&commit.subject), digest, documented }));
            bar.inc(1);
        }
    }
    examples.reverse();
    examples.iter_mut().for_each(|(_, example)| example.subject = names.generalise(&example.subject));
    Ok((examples, names))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hashes_authors_and_files_become_generic() {
        let names = Names { files: ["io.py".to_owned()].into(), authors: ["Ada King".to_owned()].into() };
        assert_eq!(
            names.generalise("Undo 1a2b3c4 (Ada King) in lib/io.py, not defaced"),
            "Undo SOMECOMMIT (SOMEAUTHOR) in SOMEFILE, not defaced"
        );
    }
}
