//! The offline trainer: mine clones, train, export to ONNX, fit the chooser, evaluate.

mod chooser;
mod clones;
mod corpus;
mod evaluate;
mod export;
mod mask;
mod mine;
mod network;
mod paper;
#[cfg(test)]
mod tests;
mod training;
mod tune;
mod vocabulary;

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(version, about)]
enum Command {
    Mine(mine::Args),
    Train(training::Args),
    Export(export::Args),
    FitChooser(chooser::Args),
    Evaluate(evaluate::Args),
    Tune(tune::Args),
    Paper(paper::Args),
}

impl Command {
    fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Mine(args) => mine::run(&args),
            Self::Train(args) => training::run(&args),
            Self::Export(args) => export::run(&args),
            Self::FitChooser(args) => chooser::run(&args),
            Self::Evaluate(args) => evaluate::run(&args),
            Self::Tune(args) => tune::run(&args),
            Self::Paper(args) => paper::run(&args),
        }
    }
}

fn main() -> ExitCode {
    // SAFETY: no thread has been started yet.
    unsafe { git_describe_change::model::onnx::disable_telemetry() };
    match Command::parse().run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
