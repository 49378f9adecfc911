//! Lists and tables about repositories, and their local clones.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use git_describe_change::repository::Repository;
use git_describe_change::text;

use crate::corpus;

/// Each line of `N` tab-separated fields, parsed. Blank lines and comments are passed over.
pub fn read_table<T, const N: usize>(path: &Path, parse: impl Fn([&str; N]) -> Result<T>) -> Result<Vec<T>> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let row = |(at, line): (usize, &str)| {
        let fields =
            line.split('\t').collect::<Vec<_>>().try_into().ok().with_context(|| format!("it must have {N} fields"));
        fields.and_then(&parse).with_context(|| format!("{}, line {}", path.display(), at + 1))
    };
    let text = text::decode(&bytes);
    text.lines()
        .map(str::trim)
        .enumerate()
        .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
        .map(row)
        .collect()
}

#[derive(clap::Args)]
pub struct Clones {
    /// A file with one `owner/name` a line
    pub list: PathBuf,
    /// The folder that holds the clones, each named `owner+name`
    pub clones: PathBuf,
}

impl Clones {
    pub fn names(&self) -> Result<Vec<String>> {
        read_table(&self.list, |[name]| Ok(name.to_owned()))
    }

    pub fn open(&self, name: &str) -> Result<Repository> {
        let root = self.clones.join(corpus::flat_name(name));
        Repository::open(&root).or_else(|error| Repository::open(&root.join("repo")).map_err(|_| error))
    }
}
