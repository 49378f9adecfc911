//! Mined examples on disk: one file for each repository.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use git_describe_change::digest::Digest;
use git_describe_change::files;
use serde::{Deserialize, Serialize};

const EXTENSION: &str = "examples";

#[derive(Serialize, Deserialize)]
pub struct Example {
    pub subject: String,
    pub digest: Digest,
    /// The names in a touched definition, and its docstring.
    pub documented: Vec<(String, String)>,
}

/// `owner/name` as a file or folder name.
pub fn flat_name(repository: &str) -> String {
    repository.replace('/', "+")
}

pub fn path(corpus: &Path, repository: &str) -> PathBuf {
    corpus.join(format!("{}.{EXTENSION}", flat_name(repository)))
}

pub fn save(path: &Path, examples: &[Example]) -> Result<()> {
    files::replace(path, &postcard::to_stdvec(examples)?)
}

pub fn load(path: &Path) -> Result<Vec<Example>> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    postcard::from_bytes(&bytes).with_context(|| format!("{} is damaged; delete it and mine again", path.display()))
}

/// The corpus's files, in a fixed order.
pub fn list(corpus: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(corpus).with_context(|| format!("cannot read {}", corpus.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == EXTENSION));
    paths.sort();
    ensure!(!paths.is_empty(), "{} holds no examples; run `mine` first", corpus.display());
    Ok(paths)
}
