//! Putting the hooks in and taking them out.

mod global;
mod managers;
mod shims;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::repository::{self, Repository};
use managers::Manager;

pub enum Place<'a> {
    Repository(&'a Repository),
    Global,
    Template(&'a Path),
}

fn git_path(arguments: &[&str]) -> Result<PathBuf> {
    let output = repository::git(arguments)?;
    repository::path_from(output.strip_suffix(b"\n").unwrap_or(&output))
}

/// Git is asked, since it alone knows every rule for `core.hooksPath`.
fn hooks_folder() -> Result<PathBuf> {
    git_path(&["rev-parse", "--path-format=absolute", "--git-path", "hooks"])
}

pub fn is_active(repository: &Repository) -> Result<bool> {
    let hooks = hooks_folder()?;
    Ok(shims::are_in(&hooks) || Manager::of(&hooks, repository.work_dir()).is_some_and(|manager| manager.calls_us()))
}

/// Returns what to tell the user.
pub fn add(place: &Place) -> Result<String> {
    let program = std::env::current_exe().context("cannot find this program's own path")?;
    match place {
        Place::Global => Ok(format!("installed for all your repositories, in {}", global::add(&program)?.display())),
        Place::Template(folder) => {
            let folder = std::path::absolute(folder)?;
            shims::add(&folder.join("hooks"), Some(&program))?;
            let quoted = shlex::try_quote(&folder.to_string_lossy())?.into_owned();
            Ok(format!("installed in the template; to use it, run: git config --global init.templateDir {quoted}"))
        }
        Place::Repository(repository) => {
            let hooks = hooks_folder()?;
            if let Some(manager) = Manager::of(&hooks, repository.work_dir()) {
                return manager.add();
            }
            // Hooks in the work tree are shared, and this machine's paths mean nothing to others.
            let top = repository.work_dir().and_then(|top| fs::canonicalize(top).ok());
            let is_shared = top.is_some_and(|top| hooks.starts_with(&top) && !hooks.starts_with(top.join(".git")));
            shims::add(&hooks, (!is_shared).then_some(&program))?;
            Ok(format!("installed in {}; `git commit` now opens with a subject", hooks.display()))
        }
    }
}

/// False if there was nothing to remove.
pub fn remove(place: &Place) -> Result<bool> {
    match place {
        Place::Global => global::remove(),
        Place::Template(folder) => shims::remove(&folder.join("hooks")),
        Place::Repository(repository) => {
            let cache = repository.cache_dir();
            if cache.is_dir() {
                fs::remove_dir_all(&cache).with_context(|| format!("cannot remove {}", cache.display()))?;
            }
            let hooks = hooks_folder()?;
            if global::is_own_folder(&hooks) {
                shims::remove(&cache.with_file_name("hooks"))?;
                bail!(
                    "the hooks are installed for all your repositories; `git describe-change uninstall --global` removes them"
                );
            }
            let from_manager =
                Manager::of(&hooks, repository.work_dir()).map_or(Ok(false), |manager| manager.remove())?;
            Ok(shims::remove(&hooks)? || from_manager)
        }
    }
}
