use std::io::{Write, stdout};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use git_describe_change::candidates::Suggester;
use git_describe_change::history::index::Index;
use git_describe_change::repository::Repository;
use git_describe_change::settings::Settings;
use git_describe_change::situation::Situation;
use git_describe_change::target::Target;
use git_describe_change::{install, runtime, text};

pub fn run() -> Result<()> {
    let mut problems = 0;
    let mut report = |part: &str, finding: Result<String>, remedy: &str| {
        problems += usize::from(finding.is_err());
        let line = finding.unwrap_or_else(|error| format!("PROBLEM: {error:#}. To mend it: {remedy}"));
        writeln!(stdout(), "{part:9}{}", text::one_line(&line))
    };
    let repository = Repository::discover()?;
    let hooks = install::is_active(&repository)
        .and_then(|is_active| is_active.then(|| "installed".to_owned()).context("not installed"));
    report("hooks", hooks, "git describe-change install")?;

    let settings = Settings::load(repository.work_dir())
        .or_else(|error| report("settings", Err(error), "edit that line").map(|()| Settings::default()))?;
    for (key, (value, file)) in &settings.origins {
        report("setting", Ok(format!("{key} = {value}, from {}", file.display())), "")?;
    }
    let library = runtime::find().map(|path| path.display().to_string());
    report("runtime", library.context("ONNX Runtime is not installed"), "git describe-change install")?;

    let history = Index::load(&repository).and_then(|index| Ok(index.history(&repository, repository.head()?)));
    let summary = history.and_then(|history| {
        ensure!(history.unindexed < 50, "{} or more commits are missing from it", history.unindexed);
        Ok(format!("{} commits, {} of them not indexed yet", history.records.len(), history.unindexed))
    });
    report("index", summary, "git describe-change index")?;

    let start = Instant::now();
    let name = settings.model.as_ref().map_or("built in".to_owned(), |path| path.display().to_string());
    match Suggester::load(settings.model.as_deref(), settings.provider) {
        Ok(mut suggester) => {
            report("model", Ok(format!("{name}, provider {}", format!("{:?}", settings.provider).to_lowercase())), "")?;
            if let Ok(Some((situation, _))) = Situation::read(&repository, &Target::Revision("HEAD".into()), &settings)
            {
                let timing = suggester.suggest(&situation, "").and_then(|_| {
                    let milliseconds = start.elapsed().as_millis();
                    ensure!(
                        milliseconds < settings.deadline_ms.into(),
                        "describing HEAD took {milliseconds} ms, which is past the deadline"
                    );
                    Ok(format!("{milliseconds} ms to describe HEAD; the deadline is {} ms", settings.deadline_ms))
                });
                report("timing", timing, "raise `deadline_ms` in your settings")?;
            }
        }
        Err(error) => report(
            "model",
            Err(error),
            "git describe-change install, or correct `model` and `provider` in your config.toml",
        )?,
    }
    ensure!(problems == 0, "problems found: {problems}");
    Ok(())
}
