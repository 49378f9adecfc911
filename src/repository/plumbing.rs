//! Asking git itself for what gix cannot read: reftable refs and a sparse index.

use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

use super::Id;
use crate::change::{Entry, Version};
use crate::text;

/// Runs git and returns its standard output.
pub fn git(args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<Vec<u8>> {
    let output = Command::new("git")
        .args(args)
        .env("GIT_NO_LAZY_FETCH", "1")
        .stdin(Stdio::null())
        .output()
        .context("cannot run git")?;
    ensure!(output.status.success(), "git: {}", text::one_line(&text::decode(&output.stderr)));
    Ok(output.stdout)
}

pub fn run(git_dir: &Path, args: &[&str]) -> Result<Vec<u8>> {
    git([OsStr::new("--git-dir"), git_dir.as_os_str()].into_iter().chain(args.iter().map(OsStr::new)))
}

/// Runs in the caller's folder and environment, so that git finds the same index as gix did.
pub fn staged(repository: &gix::Repository, tree: Option<gix::ObjectId>) -> Result<Vec<Entry>> {
    let tree = tree.unwrap_or_else(|| repository.empty_tree().id).to_string();
    let raw = git(["diff-index", "--cached", "--raw", "-z", "--no-renames", "--ita-invisible-in-index", &tree])?;
    let fields: Vec<&[u8]> = raw.split(|&byte| byte == 0).collect();
    let entry = |pair: &[&[u8]]| {
        let header = text::decode(pair[0]);
        let parts: Vec<&str> = header.trim_start_matches(':').split(' ').collect();
        let [old_mode, new_mode, old_id, new_id, status] = parts[..] else {
            bail!("git diff-index printed '{header}'");
        };
        ensure!(status != "U", "the index has unresolved conflicts");
        let version = |mode, id: &str| -> Result<_> {
            let version = Version { mode: u32::from_str_radix(mode, 8)?, id: Id::from_hex(id.as_bytes())? };
            Ok((version.mode != 0).then_some(version))
        };
        Ok(Entry { path: pair[1].to_vec(), old: version(old_mode, old_id)?, new: version(new_mode, new_id)? })
    };
    fields.chunks_exact(2).map(entry).collect()
}
