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
    let replays = backtest::replay(&repository, repository.head()?, DEPTH, &settings, |_, _| true);
    for batch in backtest::batches(replays.take(args.count.into()), suggester.model.batch_size()) {
        let batch = batch?;
        for (replay, ours) in batch.iter().zip(backtest::subjects(&mut suggester, &batch)?) {
            let (commit, truth) = (replay.commit.to_string(), &replay.truth);
            writeln!(stdout(), "{commit:.8}  author  {truth}\n{:8.0}  ours    {ours}\n", scores.add(&ours, truth))?;
        }
    }
    ensure!(scores.count > 0, "there is no ordinary commit to replay yet");
    Ok(writeln!(stdout(), "{scores}")?)
}
