//! Turning the commits of local clones into examples.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use git_describe_change::digest::Reading;
use git_describe_change::history::{Record, index};
use git_describe_change::repository::{Id, Repository};
use git_describe_change::text::{among, subject, words};
use git_describe_change::{progress, syntax};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};

use crate::clones::Clones;
use crate::corpus::{self, Example};

const MAX_FILES: usize = 40;
/// A subject such as "Update changelog" is learnt long before its thousandth copy.
const MAX_REPEATS: usize = 12;

/// Projects that the model is measured on, by name alone so that their forks are caught too.
const SET_ASIDE: &str = "flask ripgrep libgit2 restic okhttp vite theano astropy nova mne-python flocker scikit-learn matplotlib \
    jenkins netty openra servicestack gitextensions ipython youtube-dl meteor sails lodash ember.js eos folly brackets";

/// Mine clones into a corpus folder. Repositories already there are skipped.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub clones: Clones,
    /// Where the examples go
    pub corpus: PathBuf,
    /// The newest commits to read from each repository
    #[arg(long, default_value_t = 4000)]
    pub commits: usize,
}

fn is_set_aside(repository: &str) -> bool {
    let lower = repository.to_lowercase();
    let name = lower.rsplit('/').next().unwrap_or_default();
    Sha256::digest(&lower)[0] < 0x20 || among(name, SET_ASIDE)
}

pub fn run(args: &Args) -> Result<()> {
    let names = args.clones.names()?;
    for name in &names {
        ensure!(!is_set_aside(name), "{name} is set aside for evaluation and must not be trained on");
    }
    fs::create_dir_all(&args.corpus)?;
    let bar = progress::bar("Mining", names.len());
    names.iter().par_bridge().try_for_each(|name| {
        let path = corpus::path(&args.corpus, name);
        if !path.exists() {
            let start = std::time::Instant::now();
            let repository = args.clones.open(name)?;
            let mined =
                mine(&repository, repository.head()?, args.commits).with_context(|| format!("cannot mine {name}"))?;
            let examples: Vec<Example> = mined.into_iter().map(|(_, example)| example).collect();
            corpus::save(&path, &examples)?;
            bar.suspend(|| eprintln!("{name}: {} examples in {:.0?}", examples.len(), start.elapsed()));
        }
        bar.inc(1);
        Ok(())
    })
}

/// Oldest first, so that each example's history holds earlier commits only.
pub fn mine(repository: &Repository, tip: Option<Id>, depth: usize) -> Result<Vec<(Id, Example)>> {
    let mut history = index::walk(tip, depth, |id| Some(Record::new(&repository.commit(id).ok()?, None)));
    let mut reader = syntax::Reader::default();
    let mut repeats: FxHashMap<String, usize> = FxHashMap::default();
    let mut examples = Vec::new();
    for at in (0..history.len()).rev() {
        let commit = repository.commit(history[at].id)?;
        let Some(change) = (commit.parents.len() <= 1).then(|| repository.change_of(&commit).ok()).flatten() else {
            continue;
        };
        history[at] = Record::new(&commit, Some(&change));
        let subject = subject::clean(&commit.subject);
        let copies = repeats.entry(subject.replace(|c: char| c.is_ascii_digit(), "")).or_default();
        *copies += 1;
        if !history[at].is_example
            || subject.len() > 90
            || *copies > MAX_REPEATS
            || !(1..=MAX_FILES).contains(&change.files.len())
        {
            continue;
        }
        let reading = Reading::of(change, &history[at + 1..], &commit.author, &mut reader);
        let documented = reading.facts.iter().filter(|fact| words::names(&fact.docstring).count() > 2).take(3);
        let documented = documented.map(|fact| {
            (format!("{} {} {}", fact.name, fact.owner, fact.parameters.join(" ")), fact.docstring.clone())
        });
        examples.push((commit.id, Example { subject, documented: documented.collect(), digest: reading.digest }));
    }
    Ok(examples)
}

#[cfg(test)]
mod tests {
    #[test]
    fn evaluation_projects_and_their_forks_are_refused() {
        assert!(super::is_set_aside("pallets/flask") && super::is_set_aside("mitsuhiko/Flask"));
        assert!(!super::is_set_aside("google/gson"));
        let reserved = (0..800).filter(|number| super::is_set_aside(&format!("some/name{number}"))).count();
        assert!((70..130).contains(&reserved), "about one name in eight is reserved, not {reserved} of 800");
    }
}
