//! Everything read from git. No other module talks to gix.

mod entries;
mod plumbing;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use gix::bstr::ByteSlice;
use gix::worktree::stack::state::attributes::Source;
use serde::{Deserialize, Serialize};

use crate::change::{self, Blobs, Change, Entry};
use crate::text;
pub use plumbing::git;

/// A SHA-1 or SHA-256 object name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Id {
    Sha1([u8; 20]),
    Sha256([u8; 32]),
}

impl Id {
    pub fn as_bytes(&self) -> &[u8] {
        match self {
            Self::Sha1(bytes) => bytes,
            Self::Sha256(bytes) => bytes,
        }
    }

    pub fn from_hex(hex: &[u8]) -> Result<Self> {
        Ok(gix::ObjectId::from_hex(hex).ok().context("not an object name")?.into())
    }
}

impl From<gix::ObjectId> for Id {
    fn from(id: gix::ObjectId) -> Self {
        match id {
            gix::ObjectId::Sha1(bytes) => Self::Sha1(bytes),
            gix::ObjectId::Sha256(bytes) => Self::Sha256(bytes),
            _ => unreachable!("gix is built with these two hashes"),
        }
    }
}

impl From<Id> for gix::ObjectId {
    fn from(id: Id) -> Self {
        Self::from_bytes_or_panic(id.as_bytes())
    }
}

impl std::fmt::Display for Id {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        gix::ObjectId::from(*self).fmt(f)
    }
}

/// A path as git prints it.
pub fn path_from(bytes: &[u8]) -> Result<PathBuf> {
    Ok(bytes.to_path()?.to_owned())
}

pub struct Commit {
    pub id: Id,
    pub parents: Vec<Id>,
    pub time: i64,
    /// The e-mail address.
    pub author: String,
    pub name: String,
    pub is_bot: bool,
    pub subject: String,
}

#[derive(Clone)]
pub struct Repository {
    git: gix::Repository,
}

impl Repository {
    /// The repository that git itself would use here, `GIT_DIR` and `GIT_INDEX_FILE` included.
    pub fn discover() -> Result<Self> {
        // gix does not read what `git -c` passes down to its children.
        let passed =
            std::env::var_os("GIT_CONFIG_PARAMETERS").and_then(|list| shlex::bytes::split(list.as_encoded_bytes()));
        // Git has just read the index too, and hashing a large one takes longer than all the rest.
        let options = gix::open::Options::default()
            .cli_overrides(passed.unwrap_or_default())
            .config_overrides(["index.skipHash=true"]);
        Ok(Self::new(options.discover_with_environment_overrides(".").context("cannot open a git repository here")?))
    }

    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self::new(gix::open(path).with_context(|| format!("cannot open {}", path.display()))?))
    }

    fn new(mut git: gix::Repository) -> Self {
        git.object_cache_size_if_unset(16 << 20);
        Self { git }
    }

    /// Where caches go. Linked worktrees share it.
    pub fn cache_dir(&self) -> PathBuf {
        self.git.common_dir().join("describe-change")
    }

    pub fn work_dir(&self) -> Option<&Path> {
        self.git.workdir()
    }

    pub fn config(&self, key: &str) -> Option<String> {
        self.git.config_snapshot().string(key).map(|value| value.to_string())
    }

    /// The e-mail address that the next commit will carry.
    pub fn author(&self) -> String {
        self.git.author().and_then(Result::ok).map(|author| author.email.to_string()).unwrap_or_default()
    }

    fn has_reftable(&self) -> bool {
        self.config("extensions.refStorage").is_some_and(|format| format.starts_with("reftable"))
    }

    /// None before the first commit.
    pub fn head(&self) -> Result<Option<Id>> {
        if self.has_reftable() {
            return Ok(self.resolve("HEAD").ok());
        }
        Ok(self.git.head()?.id().map(|id| id.detach().into()))
    }

    pub fn branch(&self) -> Option<String> {
        if self.has_reftable() {
            let name = plumbing::run(self.git.git_dir(), &["symbolic-ref", "--short", "HEAD"]).ok()?;
            return Some(text::decode(name.trim()).into_owned());
        }
        Some(self.git.head_name().ok()??.shorten().to_string())
    }

    pub fn resolve(&self, revision: &str) -> Result<Id> {
        let found = if self.has_reftable() {
            let commit = format!("{revision}^{{commit}}");
            plumbing::run(self.git.git_dir(), &["rev-parse", "--verify", "--end-of-options", &commit])
                .and_then(|hex| Id::from_hex(hex.trim()))
                .ok()
        } else {
            let object = self.git.rev_parse_single(revision).ok().and_then(|id| id.object().ok());
            object.and_then(|object| object.peel_to_commit().ok()).map(|commit| commit.id.into())
        };
        found.with_context(|| format!("'{revision}' does not name a commit"))
    }

    pub fn merge_base(&self, one: Id, other: Id) -> Result<Id> {
        let hex = plumbing::run(self.git.git_dir(), &["merge-base", &one.to_string(), &other.to_string()]);
        Id::from_hex(hex.context("the two commits share no history")?.trim())
    }

    pub fn commit(&self, id: Id) -> Result<Commit> {
        let object = self.git.find_commit(id)?;
        let commit = object.decode()?;
        let author = commit.author()?;
        let encoding = commit.encoding.and_then(|label| encoding_rs::Encoding::for_label(label));
        let summary = commit.message_summary();
        let subject = encoding.unwrap_or(encoding_rs::UTF_8).decode(&summary).0;
        let name = author.name.to_string();
        let lower = name.to_lowercase();
        Ok(Commit {
            id,
            parents: commit.parents().map(Id::from).collect(),
            time: commit.committer()?.seconds(),
            author: author.email.to_string(),
            is_bot: ["[bot]", " bot", "-bot", "dependabot", "renovate", "greenkeeper"]
                .iter()
                .any(|mark| lower.ends_with(mark)),
            name,
            subject: text::one_line(text::clip(&subject, 300)),
        })
    }

    fn tree_of(&self, commit: Option<Id>) -> Result<Option<gix::ObjectId>> {
        let Some(commit) = commit else { return Ok(None) };
        if !self.git.has_object(gix::ObjectId::from(commit)) {
            bail!("commit {commit} is not in this clone; `git fetch --unshallow` gets it");
        }
        Ok(Some(self.git.find_commit(commit)?.tree_id()?.detach()))
    }

    /// What the index holds that `base` does not.
    pub fn staged(&self, base: Option<Id>, exclude: &dyn Fn(&str) -> bool) -> Result<Change> {
        let index = self.git.index_or_empty()?;
        let tree = self.tree_of(base)?;
        let entries = if index.is_sparse() {
            plumbing::staged(&self.git, tree)?
        } else {
            entries::staged(&self.git, tree, &index)?
        };
        self.read_with_attributes(entries, &index, exclude)
    }

    /// The change from `base` to `commit`, read with the attributes and exclusions in force now.
    pub fn committed(&self, base: Option<Id>, commit: Id, exclude: &dyn Fn(&str) -> bool) -> Result<Change> {
        self.read_with_attributes(self.entries_between(base, commit)?, &*self.git.index_or_empty()?, exclude)
    }

    /// The change that a commit made, without the cost of looking up attributes.
    pub fn change_of(&self, commit: &Commit) -> Result<Change> {
        let entries = self.entries_between(commit.parents.first().copied(), commit.id)?;
        Ok(change::read(entries, self, &mut |_| false))
    }

    pub fn paths_changed_by(&self, commit: &Commit) -> Result<Vec<String>> {
        let entries = self.entries_between(commit.parents.first().copied(), commit.id)?;
        Ok(entries.iter().map(|entry| text::decode(&entry.path).into_owned()).collect())
    }

    /// The path and blob of everything that a commit holds.
    pub fn files(&self, commit: Id) -> Result<Vec<(String, Id)>> {
        let file = |entry: Entry| Some((text::decode(&entry.path).into_owned(), entry.new?.id));
        Ok(self.entries_between(None, commit)?.into_iter().filter_map(file).collect())
    }

    fn entries_between(&self, base: Option<Id>, commit: Id) -> Result<Vec<Entry>> {
        entries::between(&self.git, self.tree_of(base)?, self.tree_of(Some(commit))?)
    }

    fn read_with_attributes(
        &self,
        entries: Vec<Entry>,
        index: &gix::index::State,
        exclude: &dyn Fn(&str) -> bool,
    ) -> Result<Change> {
        let mut stack = self.git.attributes_only(index, Source::IdMapping)?;
        let mut outcome = stack.selected_attribute_matches(["diff", "linguist-generated"]);
        let mut by_name_only = |path: &[u8]| {
            let Ok(place) = stack.at_entry(path.as_bstr(), None) else { return true };
            place.matching_attributes(&mut outcome);
            let marked = outcome.iter_selected().any(|found| {
                let state = found.assignment.state;
                match found.assignment.name.as_str() {
                    "diff" => state.is_unset(),
                    _ => state.is_set() && state.as_bstr().is_none_or(|value| value != "false"),
                }
            });
            marked || exclude(&text::decode(path))
        };
        Ok(change::read(entries, self, &mut by_name_only))
    }
}

impl Blobs for Repository {
    /// A blob that a partial clone lacks is never fetched: that would need the network.
    fn read(&self, id: Id, limit: usize) -> Option<Vec<u8>> {
        if self.git.find_header(id).ok()?.size() > limit as u64 {
            return None;
        }
        Some(self.git.find_blob(id).ok()?.take_data())
    }
}
