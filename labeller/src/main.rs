//! The labeller: a page on loopback for annotating code with Hoare triples in plain language.

mod examples;
mod labels;
mod server;
mod statistics;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use git_describe_change::text;

use examples::Examples;
use labels::{Labels, Store};

#[derive(Parser)]
#[command(version, about)]
enum Command {
    /// Serve the page, and append each saved label to the file
    Serve {
        #[command(flatten)]
        paths: Paths,
        /// 0 takes any free port
        #[arg(long, default_value_t = 0)]
        port: u16,
    },
    /// Check the labels against the source, and print their lengths and coverage
    Stats(Paths),
}

#[derive(clap::Args)]
struct Paths {
    /// The puzzles.json of Python Programming Puzzles, or a git repository
    source: PathBuf,
    /// A file of JSON Lines
    labels: PathBuf,
}

fn run(command: Command) -> Result<()> {
    match command {
        Command::Serve { paths, port } => {
            let examples = Examples::open(&paths.source)?;
            let store = Store::open(&paths.labels, &examples)?;
            server::serve(examples, store, port)
        }
        Command::Stats(paths) => {
            let examples = Examples::open(&paths.source)?;
            print!("{}", statistics::report(&Labels::read(&paths.labels, &examples)?, &examples)?);
            Ok(())
        }
    }
}

fn main() -> ExitCode {
    let outcome =
        run(Command::parse()).inspect_err(|error| eprintln!("error: {}", text::one_line(&format!("{error:#}"))));
    if outcome.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
