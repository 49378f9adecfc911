//! Hooks for every repository of a user, through `core.hooksPath`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{git_path, shims};
use crate::repository::git;
use crate::runtime;

const FORWARD: &str = include_str!("../../hooks/forward");
const HOOK_NAMES: &str = "applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit prepare-commit-msg commit-msg \
    post-commit pre-rebase post-checkout post-merge pre-push pre-receive update proc-receive post-receive post-update \
    reference-transaction push-to-checkout pre-auto-gc post-rewrite sendemail-validate post-index-change \
    p4-changelist p4-prepare-changelist p4-post-changelist p4-pre-submit";

pub fn own_folder() -> Result<PathBuf> {
    Ok(runtime::user_folder().context("cannot find your home folder")?.join("hooks"))
}

pub fn is_own_folder(hooks: &Path) -> bool {
    own_folder().is_ok_and(|own| own == hooks || fs::canonicalize(own).is_ok_and(|own| own == hooks))
}

/// The folder that already holds this user's hooks, if there is one.
fn configured() -> Option<PathBuf> {
    let at = |scope| git_path(&["config", scope, "--includes", "--type=path", "core.hooksPath"]).ok();
    at("--global").or_else(|| at("--system"))
}

/// Returns the hooks folder.
pub fn add(program: &Path) -> Result<PathBuf> {
    if let Some(hooks) = configured() {
        ensure!(
            hooks.is_absolute(),
            "your core.hooksPath, {}, differs in each repository; install in each, without --global",
            hooks.display()
        );
        shims::add(&hooks, Some(program))?;
        return Ok(hooks);
    }
    let hooks = own_folder()?;
    fs::create_dir_all(&hooks).with_context(|| format!("cannot create {}", hooks.display()))?;
    shims::remove(&hooks)?;
    HOOK_NAMES.split(' ').try_for_each(|name| shims::write_executable(&hooks.join(name), FORWARD.as_bytes()))?;
    shims::add(&hooks, Some(program))?;
    git(["config".as_ref(), "--global".as_ref(), "core.hooksPath".as_ref(), hooks.as_os_str()])?;
    Ok(hooks)
}

/// False if there was nothing to remove.
pub fn remove() -> Result<bool> {
    let Some(hooks) = configured().filter(|hooks| hooks.is_absolute()) else { return Ok(false) };
    let found = shims::remove(&hooks)?;
    if is_own_folder(&hooks) {
        git(["config", "--global", "--unset", "core.hooksPath"])?;
        let paths = HOOK_NAMES.split(' ').map(|name| hooks.join(name));
        paths.filter(|path| shims::is_forwarder(path)).try_for_each(fs::remove_file)?;
        let _ = fs::remove_dir(&hooks);
    }
    Ok(found)
}
