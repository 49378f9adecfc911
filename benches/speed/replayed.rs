//! Real commits, staged again on their parents.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result};
use git_describe_change::candidates::Suggester;
use git_describe_change::history::index::DEPTH;
use git_describe_change::model::onnx::Provider;
use git_describe_change::repository::Repository;
use git_describe_change::settings::Settings;
use git_describe_change::situation::Situation;
use git_describe_change::target::Target;
use git_describe_change::text;

use crate::timing::{PROGRAM, Scratch, percentile};

/// The language model takes seconds, so it is asked about one commit in this many.
const LLAMA_EVERY: usize = 20;
const PROMPT_BYTES: usize = 3000;

pub fn run(commits: &Path, clones: &Path, llama_port: Option<u16>) -> Result<()> {
    let list = fs::read_to_string(commits)?;
    let mut by_repository: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for (name, commit) in list.lines().filter_map(|line| line.split_once('\t')) {
        by_repository.entry(name).or_default().push(commit);
    }
    let (mut suggest, mut hook, mut llama) = (Vec::new(), Vec::new(), Vec::new());
    let (mut completion, mut suggester) = (Vec::new(), Suggester::load(None, Provider::Cpu)?);
    for (name, commits) in by_repository {
        let root = std::path::absolute(clones)?.join(name.replace('/', "+"));
        let objects = ["", ".git", "repo", "repo/.git"]
            .map(|inner| root.join(inner).join("objects"))
            .into_iter()
            .find(|path| path.is_dir());
        let scratch = Scratch::new()?;
        scratch.feed(
            "cat >.git/objects/info/alternates",
            objects.with_context(|| format!("no clone of {name}"))?.as_os_str().as_encoded_bytes(),
        )?;
        scratch.time(PROGRAM, &["install"])?;
        for (at, commit) in commits.iter().enumerate().rev() {
            scratch.shell(&format!(
                "git update-ref HEAD {commit}^ && git read-tree {commit} && printf '\\n#\\n' >.git/COMMIT_EDITMSG"
            ))?;
            let indexing = scratch.time(PROGRAM, &["index"])?;
            if at + 1 == commits.len() {
                let log = scratch.time("git", &["log", "-p", &format!("-{DEPTH}")])?;
                let size = fs::metadata(scratch.0.path().join(".git/describe-change/history"))?.len();
                println!(
                    "{name:24}index {:.1} s, {:.1} MB; git log -p {:.1} s",
                    indexing / 1e3,
                    size as f64 / 1e6,
                    log / 1e3
                );
            }
            suggest.push(scratch.time_suggest()?);
            completion.extend(
                (at % LLAMA_EVERY == 0)
                    .then(|| time_completion(&scratch, &mut suggester))
                    .transpose()?
                    .into_iter()
                    .flatten(),
            );
            hook.push(scratch.time("sh", &[".git/hooks/prepare-commit-msg", ".git/COMMIT_EDITMSG"])?);
            llama.extend(
                llama_port.filter(|_| at % LLAMA_EVERY == 0).map(|port| ask_llama(&scratch, port)).transpose()?,
            );
        }
    }
    for (name, times) in [("suggest", suggest), ("hook", hook), ("-i key", completion), ("llama.cpp", llama)]
        .into_iter()
        .filter(|row| !row.1.is_empty())
    {
        println!(
            "{name:10}{} runs: median {:.0} ms, p99 {:.0} ms",
            times.len(),
            percentile(&times, 50),
            percentile(&times, 99)
        );
    }
    Ok(())
}

/// The model's work at each key of `suggest -i`, while its own subject is typed out.
fn time_completion(scratch: &Scratch, suggester: &mut Suggester) -> Result<Vec<f64>> {
    let repository = Repository::open(scratch.0.path())?;
    let (situation, _) =
        Situation::read(&repository, &Target::Staged, &Settings::default())?.context("nothing is staged")?;
    let subject = suggester.suggest(&situation, "")?.swap_remove(0).subject;
    let time = |(at, _)| {
        let start = Instant::now();
        suggester.complete(&situation, &subject[..at]).map(|_| start.elapsed().as_secs_f64() * 1000.0)
    };
    subject.char_indices().skip(1).map(time).collect()
}

/// The request alone is timed, not reading the diff.
fn ask_llama(scratch: &Scratch, port: u16) -> Result<f64> {
    let diff = scratch.shell("git diff --cached")?;
    let prompt = format!("Write a one-line git commit subject for this diff.\n\n{}", text::clip(&diff, PROMPT_BYTES));
    let request = serde_json::json!({"messages": [{"role": "user", "content": prompt}], "max_tokens": 24, "temperature": 0, "stop": ["\n"]});
    let start = Instant::now();
    scratch.feed(
        &format!("curl -sSf --noproxy '*' --json @- http://127.0.0.1:{port}/v1/chat/completions"),
        request.to_string().as_bytes(),
    )?;
    Ok(start.elapsed().as_secs_f64() * 1000.0)
}
