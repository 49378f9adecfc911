//! Hook managers that overwrite the hooks folder, and so must be told in their own files.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::shims;
use crate::hook::{CHECK, PREPARE};
use crate::{NAME, files};

const LEFTHOOK_FILE: &str = "lefthook-local.yml";

pub enum Manager {
    /// With the folder of the user's scripts.
    Husky(PathBuf),
    /// With the top of the work tree.
    Lefthook(PathBuf),
}

/// One line that is safe under `sh -e`, and for a teammate who lacks the program.
fn command(name: &str, arguments: &str) -> String {
    let call = format!(
        "(PATH=\"$PATH:$HOME/.local/bin:$HOME/.cargo/bin\"; ! command -v {NAME} >/dev/null || {NAME} hook {name} {arguments})"
    );
    if name == CHECK {
        format!("{call} || [ $? -ne {} ] || exit 1", crate::hook::UNSAVED)
    } else {
        format!("{call} || true")
    }
}

fn husky_line(name: &str) -> String {
    format!("{}\n", command(name, "\"$@\""))
}

fn lefthook_config() -> String {
    let section = |name| {
        format!(
            "{name}:\n  commands:\n    {NAME}:\n      priority: 1\n      run: |\n        {}\n",
            command(name, "{0}")
        )
    };
    section(PREPARE) + &section(CHECK)
}

impl Manager {
    pub fn of(hooks: &Path, work_dir: Option<&Path>) -> Option<Self> {
        if hooks.ends_with("_") && hooks.join("h").is_file() {
            return Some(Self::Husky(hooks.parent()?.to_owned()));
        }
        work_dir.filter(|_| shims::any_hook_mentions(hooks, "call_lefthook")).map(|top| Self::Lefthook(top.to_owned()))
    }

    fn scripts(&self) -> Vec<PathBuf> {
        match self {
            Self::Husky(folder) => vec![folder.join(PREPARE)],
            Self::Lefthook(top) => {
                ["lefthook.yml", ".lefthook.yml", "lefthook.yaml", LEFTHOOK_FILE].map(|name| top.join(name)).to_vec()
            }
        }
    }

    pub fn calls_us(&self) -> bool {
        self.scripts()
            .iter()
            .any(|path| fs::read_to_string(path).is_ok_and(|text| text.contains(&format!("{NAME} hook"))))
    }

    /// Returns what to tell the user.
    pub fn add(&self) -> Result<String> {
        match self {
            Self::Husky(folder) => {
                for name in [CHECK, PREPARE] {
                    let (path, line) = (folder.join(name), husky_line(name));
                    let script = files::read_if_present(&path)?.unwrap_or_default();
                    if memchr::memmem::find(&script, format!("{NAME} hook").as_bytes()).is_none() {
                        files::replace(&path, &with_line(&script, &line, name))?;
                    }
                }
                Ok(format!(
                    "husky runs the hooks here, so {PREPARE} and {CHECK} in {} now call us; commit them to share",
                    folder.display()
                ))
            }
            Self::Lefthook(top) => {
                let path = top.join(LEFTHOOK_FILE);
                if !self.calls_us() {
                    let others = ["yml", "yaml", "toml", "json"]
                        .iter()
                        .flat_map(|end| [format!("lefthook-local.{end}"), format!(".lefthook-local.{end}")]);
                    if let Some(taken) = others.map(|name| top.join(name)).find(|path| path.symlink_metadata().is_ok())
                    {
                        print!("{}", lefthook_config());
                        bail!(
                            "lefthook runs the hooks here; add the lines above to {}, then run `lefthook install`",
                            taken.display()
                        );
                    }
                    files::replace(&path, lefthook_config().as_bytes())?;
                }
                Ok("lefthook runs the hooks here, and its settings now call us; run `lefthook install` to finish"
                    .to_owned())
            }
        }
    }

    /// False if nothing of ours was there.
    pub fn remove(&self) -> Result<bool> {
        let parts = match self {
            Self::Husky(folder) => [PREPARE, CHECK].map(|name| (folder.join(name), husky_line(name))).to_vec(),
            Self::Lefthook(top) => vec![(top.join(LEFTHOOK_FILE), lefthook_config())],
        };
        let mut found = false;
        for (path, ours) in parts {
            let text = files::read_if_present(&path)?.unwrap_or_default();
            let unterminated = format!("\n{}", ours.trim_end());
            let Some((at, length)) = [&ours, &unterminated]
                .iter()
                .find_map(|form| Some((memchr::memmem::find(&text, form.as_bytes())?, form.len())))
            else {
                continue;
            };
            match [&text[..at], &text[at + length..]].concat() {
                rest if rest.is_empty() => fs::remove_file(&path)?,
                rest => files::replace(&path, &rest)?,
            }
            found = true;
        }
        Ok(found)
    }
}

/// The check must see the file before the script edits it, and the prefill must come after.
/// Husky runs a script with `sh`, so no `#!` line need stay first.
fn with_line(script: &[u8], line: &str, name: &str) -> Vec<u8> {
    match script.last() {
        _ if name == CHECK => [line.as_bytes(), script].concat(),
        None | Some(b'\n') => [script, line.as_bytes()].concat(),
        Some(_) => [script, b"\n", line.trim_end().as_bytes()].concat(),
    }
}
