//! `install`, `uninstall` and `index`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use git_describe_change::history::index;
use git_describe_change::install::{self, Place};
use git_describe_change::repository::Repository;
use git_describe_change::{notice, runtime};

#[derive(clap::Args)]
pub struct PlaceArgs {
    /// For all your repositories
    #[arg(long, conflicts_with = "template")]
    global: bool,
    /// In a template folder for `git init` and `git clone`
    #[arg(long, value_name = "DIR")]
    template: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct InstallArgs {
    #[command(flatten)]
    place: PlaceArgs,
    /// Only get ONNX Runtime, into this folder if it is missing
    #[arg(long, value_name = "DIR", conflicts_with_all = ["global", "template"])]
    runtime_only: Option<PathBuf>,
}

impl PlaceArgs {
    fn with_place<T>(&self, work: impl FnOnce(&Place) -> Result<T>) -> Result<T> {
        match &self.template {
            Some(folder) => work(&Place::Template(folder)),
            None if self.global => work(&Place::Global),
            None => work(&Place::Repository(&Repository::discover()?)),
        }
    }
}

fn download_runtime(folder: &std::path::Path) -> Result<()> {
    notice("downloading ONNX Runtime");
    notice(format_args!("ONNX Runtime is at {}", runtime::download(folder)?.display()));
    Ok(())
}

pub fn install(args: &InstallArgs) -> Result<()> {
    let is_missing = || !git_describe_change::model::onnx::is_runtime_usable();
    if let Some(folder) = &args.runtime_only {
        return if is_missing() { download_runtime(folder) } else { Ok(()) };
    }
    args.place.with_place(|place| {
        if is_missing() {
            download_runtime(&runtime::user_folder().context("cannot find your home folder")?)?;
        }
        let outcome = install::add(place)?;
        if let Place::Repository(repository) = place {
            index(repository)?;
        }
        notice(outcome);
        Ok(())
    })
}

pub fn uninstall(args: &PlaceArgs) -> Result<()> {
    notice(if args.with_place(install::remove)? { "uninstalled" } else { "no hooks of ours were installed there" });
    Ok(())
}

pub fn index(repository: &Repository) -> Result<()> {
    let history = index::update(repository)?;
    notice(format_args!("indexed {} commits, {} of them new", history.records.len(), history.unindexed));
    Ok(())
}
