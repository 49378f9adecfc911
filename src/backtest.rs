//! Replaying past commits, each with only the history that came before it. Nothing is written.

use anyhow::Result;

use crate::candidates::Suggester;
use crate::history::index::{DEPTH, Index};
use crate::repository::{Id, Repository};
use crate::settings::Settings;
use crate::situation::Situation;
use crate::text::subject;
use crate::{metrics, syntax};

pub struct Replay {
    pub commit: Id,
    /// The author's subject, without issue numbers.
    pub truth: String,
    pub situation: Situation,
}

/// The ordinary commits that `wanted` picks by age and name, newest first, from among the `span`
/// latest behind `tip`.
pub fn replay<'a>(
    repository: &'a Repository,
    tip: Option<Id>,
    span: usize,
    settings: &'a Settings,
    mut wanted: impl FnMut(usize, Id) -> bool + 'a,
) -> impl Iterator<Item = Result<Replay>> + 'a {
    let history = Index::load(repository).unwrap_or_default().full_history(repository, tip, span.min(DEPTH)).records;
    let mut reader = syntax::Reader::default();
    (0..history.len()).filter_map(move |age| {
        let record = &history[age];
        let commit = (record.is_example && wanted(age, record.id)).then(|| repository.commit(record.id))?;
        let replay = |commit: crate::repository::Commit| {
            let change = repository.change_of(&commit).ok().filter(|change| !change.files.is_empty())?;
            let situation = Situation::new(change, &history[age + 1..], &commit.author, "", settings, &mut reader);
            Some(Replay { commit: commit.id, truth: subject::clean(&commit.subject), situation })
        };
        commit.map(replay).transpose()
    })
}

/// Runs of up to `size` replays, so that only one run's changes are in memory at a time.
pub fn batches(
    mut replays: impl Iterator<Item = Result<Replay>>,
    size: usize,
) -> impl Iterator<Item = Result<Vec<Replay>>> {
    std::iter::from_fn(move || {
        let batch: Result<Vec<Replay>> = replays.by_ref().take(size).collect();
        (!batch.as_ref().is_ok_and(Vec::is_empty)).then_some(batch)
    })
}

/// The subject that the hook would prefill for each.
pub fn subjects(suggester: &mut Suggester, replays: &[Replay]) -> Result<Vec<String>> {
    let situations: Vec<&Situation> = replays.iter().map(|replay| &replay.situation).collect();
    Ok(suggester.suggest_each(&situations, "")?.into_iter().map(|mut ranked| ranked.swap_remove(0).subject).collect())
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Scores {
    pub count: usize,
    rouge_l: f32,
    b_norm: f32,
}

impl Scores {
    /// Returns this subject's ROUGE-L.
    pub fn add(&mut self, guess: &str, truth: &str) -> f32 {
        let guess = subject::clean(guess);
        let rouge_l = metrics::rouge_l(&metrics::words(&guess), &metrics::words(truth));
        *self = Self {
            count: self.count + 1,
            rouge_l: self.rouge_l + rouge_l,
            b_norm: self.b_norm + metrics::b_norm(&guess, truth),
        };
        rouge_l
    }
}

impl std::fmt::Display for Scores {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let count = self.count.max(1) as f32;
        write!(f, "{} commits: ROUGE-L {:.1}, B-Norm {:.1}", self.count, self.rouge_l / count, self.b_norm / count)
    }
}
