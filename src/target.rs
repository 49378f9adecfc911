//! Which change a command is about.

use anyhow::{Result, ensure};

use crate::change::Change;
use crate::repository::{Id, Repository};
use crate::settings::Settings;

#[derive(Clone, Debug)]
pub enum Target {
    Staged,
    /// The last commit together with what is staged.
    Amended,
    /// A commit, or a range `A..B`.
    Revision(String),
}

pub struct Located {
    pub change: Change,
    /// The commit that it starts from.
    pub base: Option<Id>,
    pub author: String,
    /// Empty for a change that is already committed.
    pub branch: String,
}

impl Target {
    /// None if nothing is changed.
    pub fn locate(&self, repository: &Repository, settings: &Settings) -> Result<Option<Located>> {
        let exclude = |path: &str| settings.exclude.is_match(path);
        let parent = |id| anyhow::Ok(repository.commit(id)?.parents.first().copied());
        let (base, commit) = match self {
            Self::Staged => (repository.head()?, None),
            Self::Amended => {
                let head = repository.head()?;
                ensure!(head.is_some(), "there is no commit to amend");
                (head.map(parent).transpose()?.flatten(), None)
            }
            Self::Revision(text) => {
                let resolve = |name: &str| repository.resolve(if name.is_empty() { "HEAD" } else { name });
                let range = text.split_once("...").or_else(|| text.split_once(".."));
                let tip = resolve(range.map_or(text, |range| range.1))?;
                let base = range.map(|range| repository.merge_base(resolve(range.0)?, tip)).transpose()?;
                (base.or(parent(tip)?), Some(repository.commit(tip)?))
            }
        };
        let (change, author, branch) = match commit {
            Some(commit) => (repository.committed(base, commit.id, &exclude)?, commit.author, None),
            None => (repository.staged(base, &exclude)?, repository.author(), repository.branch()),
        };
        Ok((!change.files.is_empty()).then(|| Located { change, base, author, branch: branch.unwrap_or_default() }))
    }

    /// What to tell the user when nothing is changed.
    pub fn why_empty(&self) -> String {
        match self {
            Self::Revision(revision) => format!("'{revision}' changes nothing"),
            _ => "nothing is staged; use `git add`, or name a commit".to_owned(),
        }
    }
}
