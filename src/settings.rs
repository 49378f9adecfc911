//! Settings: defaults, then the user's `config.toml`, then the repository's file.

use std::collections::BTreeMap;
use std::fs;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use globset::{Glob, GlobSet};
use serde::Deserialize;
use toml::{Spanned, Value};

use crate::model::onnx::Provider;
use crate::style::Convention;
use crate::{NAME, text};

pub const REPOSITORY_FILE: &str = ".git-describe-change.toml";
const MAX_BYTES: u64 = 64 << 10;
const KEYS: [&str; 10] =
    ["mode", "require_save", "style", "max_length", "body", "ticket", "exclude", "deadline_ms", "provider", "model"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Prefill,
    Comment,
}

#[derive(Clone, Debug)]
pub struct Settings {
    pub mode: Mode,
    pub require_save: bool,
    pub style: Convention,
    pub max_length: usize,
    pub body: bool,
    /// None follows the repository's history.
    pub ticket: Option<bool>,
    pub exclude: GlobSet,
    pub deadline_ms: u64,
    pub provider: Provider,
    pub model: Option<PathBuf>,
    /// For each key that a file set: its value as written, and the file.
    pub origins: BTreeMap<String, (String, PathBuf)>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            mode: Mode::Prefill,
            require_save: true,
            style: Convention::Auto,
            max_length: 72,
            body: false,
            ticket: None,
            exclude: GlobSet::empty(),
            deadline_ms: 1000,
            provider: Provider::Auto,
            model: None,
            origins: BTreeMap::new(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Owner {
    User,
    /// The file may have arrived by cloning.
    Repository,
}

pub fn user_file() -> Option<PathBuf> {
    Some(directories::ProjectDirs::from("", "", NAME)?.config_dir().join("config.toml"))
}

impl Settings {
    pub fn load(work_dir: Option<&Path>) -> Result<Self> {
        let mut settings = Self::default();
        let files =
            [(user_file(), Owner::User), (work_dir.map(|folder| folder.join(REPOSITORY_FILE)), Owner::Repository)];
        for (path, owner) in files {
            let Some((path, metadata)) =
                path.and_then(|path| fs::metadata(&path).ok().map(|metadata| (path, metadata)))
            else {
                continue;
            };
            // A link to a device or a pipe would never end.
            ensure!(
                metadata.is_file() && metadata.len() <= MAX_BYTES,
                "{} must be a file of 64 KiB or less",
                path.display()
            );
            let bytes = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
            settings.apply(&text::decode(&bytes), &path, owner)?;
        }
        Ok(settings)
    }

    fn apply(&mut self, source: &str, path: &Path, owner: Owner) -> Result<()> {
        let place = |offset: usize| {
            format!(
                "{}, line {}",
                path.display(),
                source.as_bytes()[..offset].iter().filter(|&&byte| byte == b'\n').count() + 1
            )
        };
        let table: BTreeMap<Spanned<String>, Value> = toml::from_str(source)
            .map_err(|error| anyhow!("{}: {}", place(error.span().map_or(0, |span| span.start)), error.message()))?;
        for (key, value) in table {
            self.origins.insert(key.get_ref().clone(), (value.to_string(), path.to_owned()));
            self.set(key.get_ref(), value, path, owner)
                .with_context(|| format!("{}: `{}`", place(key.span().start), key.get_ref()))?;
        }
        Ok(())
    }

    fn set(&mut self, key: &str, value: Value, path: &Path, owner: Owner) -> Result<()> {
        match key {
            "provider" | "model" if owner == Owner::Repository => {
                bail!("a repository may not choose what is loaded; set it in your own config.toml")
            }
            "mode" => self.mode = value.try_into()?,
            "require_save" => self.require_save = value.try_into()?,
            "style" => self.style = value.try_into()?,
            "max_length" => self.max_length = within(value, 20..=200)? as usize,
            "body" => self.body = value.try_into()?,
            "ticket" => self.ticket = Some(value.try_into()?),
            "exclude" => self.exclude = globs(&value.try_into::<Vec<String>>()?)?,
            "deadline_ms" => self.deadline_ms = within(value, 1..=10_000)?,
            "provider" => self.provider = value.try_into()?,
            // Relative to the file, never to whichever repository happens to be current.
            "model" => self.model = Some(path.with_file_name("").join(value.try_into::<PathBuf>()?)),
            _ => bail!(
                "unknown key; the nearest is `{}`",
                KEYS.iter().min_by_key(|known| strsim::osa_distance(key, known)).unwrap_or(&"")
            ),
        }
        Ok(())
    }
}

fn within(value: Value, range: RangeInclusive<u64>) -> Result<u64> {
    let number =
        value.as_integer().and_then(|number| u64::try_from(number).ok()).filter(|number| range.contains(number));
    number.with_context(|| format!("must be a whole number from {} to {}", range.start(), range.end()))
}

/// A pattern matches at any depth, and takes in everything under a folder that it names.
fn globs(patterns: &[String]) -> Result<GlobSet> {
    let mut set = GlobSet::builder();
    for pattern in patterns.iter().map(|pattern| pattern.trim_matches('/')) {
        set.add(Glob::new(&format!("**/{pattern}"))?).add(Glob::new(&format!("**/{pattern}/**"))?);
    }
    Ok(set.build()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(source: &str, owner: Owner) -> Result<Settings, String> {
        let mut settings = Settings::default();
        settings
            .apply(source, Path::new("/conf/config.toml"), owner)
            .map_err(|error| text::one_line(&format!("{error:#}")))?;
        Ok(settings)
    }

    #[test]
    fn errors_name_the_file_the_line_and_the_nearest_key() {
        let error = |source| parse(source, Owner::User).unwrap_err();
        assert_eq!(
            error("body = true\nmax_lenght = 50"),
            "/conf/config.toml, line 2: `max_lenght`: unknown key; the nearest is `max_length`"
        );
        assert!(
            error("\n\nmode = 'loud'")
                .contains("line 3: `mode`: unknown variant `loud`, expected `prefill` or `comment`")
        );
        assert!(error("max_length = 5").contains("from 20 to 200"));
        assert!(error("body = true\nstyle = ").contains("line 2"));
    }

    #[test]
    fn only_the_user_chooses_what_is_loaded() {
        assert_eq!(parse("model = 'team'", Owner::User).unwrap().model, Some("/conf/team".into()));
        for source in ["model = '/tmp/x'", "provider = 'cuda'"] {
            assert!(parse(source, Owner::Repository).unwrap_err().contains("may not choose"));
        }
    }

    #[test]
    fn exclusions_match_at_any_depth() {
        let exclude = parse("exclude = ['*.svg', 'dist/']", Owner::Repository).unwrap().exclude;
        assert!(exclude.is_match("a/b.svg") && exclude.is_match("dist/x.js") && exclude.is_match("web/dist/x.js"));
        assert!(!exclude.is_match("src/distance.js"));
    }
}
