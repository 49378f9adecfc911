//! Times whole processes side by side: `cargo bench --bench speed -- --help`.

mod generated;
mod replayed;
mod timing;

use std::path::PathBuf;

use clap::Parser;

#[derive(Parser)]
struct Args {
    /// Also replay real commits: lines of `owner/name`, a tab and a commit, oldest first
    #[arg(long, requires = "clones")]
    commits: Option<PathBuf>,
    /// The folder with their clones, each named `owner+name`
    #[arg(long)]
    clones: Option<PathBuf>,
    /// Also ask the llama.cpp server on this loopback port about some of those commits
    #[arg(long, requires = "commits")]
    llama_port: Option<u16>,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> anyhow::Result<()> {
    // SAFETY: no thread has been started yet.
    unsafe { git_describe_change::model::onnx::disable_telemetry() };
    let args = Args::parse();
    println!("Binary: {:.1} MB", std::fs::metadata(timing::PROGRAM)?.len() as f64 / 1e6);
    generated::run()?;
    if let Some((commits, clones)) = args.commits.zip(args.clones) {
        replayed::run(&commits, &clones, args.llama_port)?;
    }
    Ok(())
}
