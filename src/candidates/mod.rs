//! The subjects on offer: the model's guesses and sentences built from facts, best first.

pub mod chooser;
mod claims;
pub mod features;
mod hint;
mod plain;
mod pool;
mod relations;
mod sanity;

use std::path::Path;

use anyhow::{Context, Result};

use crate::facts::Action;
use crate::model::folder::Folder;
use crate::model::onnx::Provider;
use crate::model::{Model, Voice};
use crate::situation::Situation;
use crate::text::{self, subject};
use chooser::{Chooser, Verdict};
use claims::Claim;
use features::{Features, Scene};
use pool::Proposal;
pub use pool::Request;
pub use sanity::is_clean;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Model,
    /// Built from the fact at this position.
    Fact(usize),
    /// Names only the files.
    Plain,
}

#[derive(Clone, Debug)]
pub struct Candidate {
    pub subject: String,
    pub origin: Origin,
    pub features: Features,
    pub verdict: Verdict,
    /// The positions of the facts that it states.
    pub facts: Vec<usize>,
}

pub struct Suggester {
    pub model: Model,
    chooser: Chooser,
}

impl Suggester {
    /// None loads the model that is embedded in the binary.
    pub fn load(path: Option<&Path>, provider: Provider) -> Result<Self> {
        let folder = path.map_or(Folder::Embedded, Folder::At);
        let load = || Ok(Self { model: Model::load(folder, provider)?, chooser: Chooser::load(folder)? });
        match path {
            Some(path) => {
                Result::<Self>::with_context(load(), || format!("cannot use the model in {}", path.display()))
            }
            None => load(),
        }
    }

    /// Never empty. Each subject is one printable line within the length limit, unless `prefix`,
    /// with which each starts, is itself too long.
    pub fn suggest(&mut self, situation: &Situation, prefix: &str) -> Result<Vec<Candidate>> {
        Ok(self.suggest_each(&[situation], prefix)?.swap_remove(0))
    }

    /// The same for many changes, which go through the network in batches.
    pub fn suggest_each(&mut self, situations: &[&Situation], prefix: &str) -> Result<Vec<Vec<Candidate>>> {
        let space = if prefix.ends_with(' ') && !prefix.trim().is_empty() { " " } else { "" };
        let prefix = &(text::one_line(prefix) + space);
        let requests: Vec<Request> = situations.iter().map(|situation| Request { situation, given: &[] }).collect();
        let pools = self.assess(&requests, prefix)?;
        pools.into_iter().zip(situations).map(|(pool, situation)| rank(pool, situation, prefix)).collect()
    }

    /// What the model would write after `typed`, which may end inside a word.
    pub fn complete(&mut self, situation: &Situation, typed: &str) -> Result<Option<String>> {
        let begun = typed.trim_end_matches(|c: char| c.is_alphanumeric() || "_-./'".contains(c));
        let letters = &typed[begun.len()..];
        let digest = self.model.view.digest(&situation.reading);
        let guesses = self.model.with_writer(&[&digest], |writer| writer.guess(Voice::Author, begun, letters))?;
        let rest = |guess: &String| {
            let (head, rest) = guess.split_at_checked(typed.len())?;
            let is_sound = || situation.fits(guess) && sanity::is_sound(guess, typed, &situation.reading);
            (head.to_lowercase() == typed.to_lowercase() && is_sound()).then(|| rest.to_owned())
        };
        Ok(guesses.iter().flatten().find_map(rest))
    }

    /// For each request every candidate with its features and verdict, and after them the given subjects.
    pub fn assess(&mut self, requests: &[Request], prefix: &str) -> Result<Vec<Vec<Candidate>>> {
        let mut assessed = Vec::new();
        for batch in requests.chunks(self.model.batch_size()) {
            let digests: Vec<_> =
                batch.iter().map(|request| self.model.view.digest(&request.situation.reading)).collect();
            let digests: Vec<_> = digests.iter().map(AsRef::as_ref).collect();
            let pools = self.model.with_writer(&digests, |writer| pool::gather(writer, batch, prefix))?;
            assessed.extend(batch.iter().zip(pools).map(|(request, pool)| self.judge(request, &pool)));
        }
        Ok(assessed)
    }

    fn judge(&self, request: &Request, pool: &[Proposal]) -> Vec<Candidate> {
        let reading = &request.situation.reading;
        let scene = Scene::new(reading, &pool[..pool.len() - request.given.len()]);
        let candidate = |proposal: &Proposal| {
            let (subject, origin) = (proposal.subject.clone(), proposal.origin);
            let claim = Claim::of(&subject);
            let features = scene.features(proposal, &claim);
            let is_stated = |at: &usize| origin == Origin::Fact(*at) || claim.states(&reading.facts[*at]);
            let facts = (0..reading.facts.len()).filter(is_stated).collect();
            Candidate { subject, origin, verdict: self.chooser.judge(&features), features, facts }
        };
        pool.iter().map(candidate).collect()
    }
}

fn rank(mut candidates: Vec<Candidate>, situation: &Situation, prefix: &str) -> Result<Vec<Candidate>> {
    // Where one exact edit is the whole change, anything else is a worse way to say it.
    if let Some(exact) = situation.reading.facts.first().filter(|fact| fact.is_exact())
        && candidates.iter().any(|candidate| candidate.origin == Origin::Fact(0))
    {
        let says_it =
            |candidate: &Candidate| exact.action != Action::Revert && Claim::of(&candidate.subject).says_exactly(exact);
        candidates.retain(|candidate| candidate.origin == Origin::Fact(0) || says_it(candidate));
    }
    candidates.sort_by(|a, b| b.verdict.utility.total_cmp(&a.verdict.utility));
    if !situation.hint.is_empty() {
        candidates = hint::honour(candidates, situation)?;
    }
    for candidate in candidates.iter_mut().filter(|_| prefix.is_empty()) {
        candidate.subject = situation.finish(&candidate.subject);
    }
    Ok(candidates)
}

/// Up to `count` candidates, best first, passing over those that only reword an earlier one.
pub fn distinct(candidates: &[Candidate], count: usize) -> Vec<&Candidate> {
    let words = |candidate: &Candidate| crate::metrics::words(subject::split_label(&candidate.subject).1);
    let mut chosen: Vec<&Candidate> = Vec::new();
    for limit in [70.0, f32::INFINITY] {
        for candidate in candidates {
            let is_new = |known: &&Candidate| {
                known.subject != candidate.subject && crate::metrics::rouge_l(&words(known), &words(candidate)) < limit
            };
            if chosen.len() < count && chosen.iter().all(is_new) {
                chosen.push(candidate);
            }
        }
    }
    chosen
}
