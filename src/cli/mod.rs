//! The commands and their flags.

mod backtest;
mod doctor;
mod explain;
mod interactive;
mod setup;
mod suggest;

use std::ffi::OsString;
use std::io::{Write, stdout};
use std::path::PathBuf;

use anyhow::Result;
use clap::{CommandFactory, Parser};
use git_describe_change::model::onnx::Provider;
use git_describe_change::repository::Repository;
use git_describe_change::settings::Settings;
use git_describe_change::{NAME, hook};

/// Writes a commit subject for your staged change, offline and in the style of the repository
#[derive(Parser)]
#[command(name = NAME, version)]
pub enum Command {
    /// Describe the staged change, a commit or a range
    Suggest(suggest::Args),
    /// Say what a change does to the contracts of its functions
    Explain(explain::Args),
    /// Install the hooks, get ONNX Runtime if it is missing, and index the history
    Install(setup::InstallArgs),
    /// Remove the hooks, and put back any that were there before
    Uninstall(setup::PlaceArgs),
    /// Bring the history index up to date with HEAD
    Index,
    /// Compare suggestions with the subjects of this repository's latest commits
    Backtest(backtest::Args),
    /// Check the hooks, runtime, model, settings and index
    Doctor,
    /// Print a completion script
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    Man,
    /// Run as a git hook; the installed shims call this
    Hook {
        /// prepare-commit-msg or commit-msg
        name: String,
        /// What git passed to the hook
        #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
        arguments: Vec<OsString>,
    },
}

#[derive(clap::Args)]
pub struct ModelArgs {
    /// Use the model in this folder instead of the built-in one
    #[arg(long, value_name = "DIR")]
    model: Option<PathBuf>,
    /// Where the model runs
    #[arg(long, value_enum)]
    provider: Option<Provider>,
}

impl ModelArgs {
    fn settings(&self, repository: &Repository) -> Result<Settings> {
        let settings = Settings::load(repository.work_dir())?;
        Ok(Settings {
            model: self.model.clone().or(settings.model),
            provider: self.provider.unwrap_or(settings.provider),
            ..settings
        })
    }
}

impl Command {
    /// Returns the exit status.
    pub fn run(self) -> Result<u8> {
        match self {
            Self::Hook { name, arguments } => return Ok(hook::run(&name, &arguments)),
            Self::Suggest(args) => return suggest::run(&args),
            Self::Explain(args) => explain::run(&args),
            Self::Install(args) => setup::install(&args),
            Self::Uninstall(args) => setup::uninstall(&args),
            Self::Index => setup::index(&Repository::discover()?),
            Self::Backtest(args) => backtest::run(&args),
            Self::Doctor => doctor::run(),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), NAME, &mut script);
                Ok(stdout().write_all(&script)?)
            }
            Self::Man => manual(),
        }?;
        Ok(0)
    }
}

/// One page, since `git describe-change --help` opens only one.
fn manual() -> Result<()> {
    let (command, mut page) = (Command::command(), Vec::new());
    let main = clap_mangen::Man::new(command.clone());
    main.render_title(&mut page)?;
    main.render_name_section(&mut page)?;
    main.render_synopsis_section(&mut page)?;
    for subcommand in command.get_subcommands() {
        let mut options = Vec::new();
        clap_mangen::Man::new(subcommand.clone()).render_options_section(&mut options)?;
        let options = String::from_utf8(options)?;
        let about = subcommand.get_about().unwrap_or_default();
        writeln!(
            page,
            ".SH {}\n{about}.\n{}",
            subcommand.get_name().to_uppercase(),
            options.split_once(".SH OPTIONS\n").unwrap_or_default().1.trim_end()
        )?;
    }
    Ok(stdout().write_all(&page)?)
}
