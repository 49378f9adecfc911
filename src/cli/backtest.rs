use std::io::{Write, stdout};

use anyhow::{Result, ensure};
use git_describe_change::backtest::{self, Scores};
use git_describe_change::candidates::Suggester;
use git_describe_change::history::index::DEPTH;
use git_describe_change::repository::Repository;

use super::ModelArgs;

#[derive(clap::Args)]
pub struct Args {
    /// How many commits to replay
    #[arg(short = 'n', value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u16).range(1..))]
    count: u16,
    #[command(flatten)]
    model: ModelArgs,
}

pub fn run(args: &Args) -> Result<()> {
    let repository = Repository::discover()?;
    let settings = args.model.settings(&repository)?;
    let mut suggester = Suggester::load(settings.model.as_deref(), settings.provider)?;
    let mut scores = Scores::default();
    for replay in
        backtest::replay(&repository, repository.head()?, DEPTH, &settings, |_, _| true).take(args.count.into())
    {
        let replay = replay?;
        let ours = suggester.suggest(&replay.situation, "")?.swap_remove(0).subject;
        let overlap = scores.add(&ours, &replay.truth);
        writeln!(
            stdout(),
            "{:.8}  author  {}\n{overlap:8.0}  ours    {ours}\n",
            replay.commit.to_string(),
            replay.truth
        )?;
    }
    ensure!(scores.count > 0, "there is no ordinary commit to replay yet");
    Ok(writeln!(stdout(), "{scores}")?)
}
