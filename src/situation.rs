//! Everything about one change that choosing its subject depends on.

use anyhow::Result;

use crate::change::Change;
use crate::digest::Reading;
use crate::facts::Fact;
use crate::history::Record;
use crate::history::index::Index;
use crate::repository::Repository;
use crate::settings::Settings;
use crate::style::{Style, Ticket};
use crate::target::{Located, Target};
use crate::{contracts, syntax, text};

const MAX_BULLETS: usize = 8;
/// Of source to read for the contracts in a body, which the hook's deadline must cover.
const CONTRACT_BYTES: usize = 300 << 10;

pub struct Situation {
    pub reading: Reading,
    pub style: Style,
    /// What the user said of the change, or empty. If given, it is the first fact.
    pub hint: String,
    /// The part of the branch's name that says what the work is about, or empty.
    topic: String,
    ticket: Ticket,
    max_length: usize,
}

/// How the history index was found. Neither fault stops a suggestion.
#[derive(Default)]
pub struct IndexHealth {
    pub unindexed: usize,
    pub damage: Option<anyhow::Error>,
}

impl Situation {
    /// `history` runs from newest to oldest. The change must not be empty.
    pub fn new(
        change: Change,
        history: &[Record],
        author: &str,
        branch: &str,
        settings: &Settings,
        reader: &mut syntax::Reader,
    ) -> Self {
        let mut reading = Reading::of(change, history, author, reader);
        // `retry-refunds` says what the work is about; `main` and `feature/` do not.
        let topic = branch.rsplit('/').next().filter(|topic| topic.contains(['-', '_'])).unwrap_or_default();
        reading.digest.mention(topic);
        Self {
            reading,
            style: Style::learn(history, settings.style),
            hint: String::new(),
            topic: topic.to_owned(),
            ticket: Ticket::from_branch(branch, history, settings.ticket),
            max_length: settings.max_length,
        }
    }

    /// None if nothing is changed.
    pub fn read(repository: &Repository, target: &Target, settings: &Settings) -> Result<Option<(Self, IndexHealth)>> {
        let Some(Located { change, base, author, branch }) = target.locate(repository, settings)? else {
            return Ok(None);
        };
        let (index, damage) =
            Index::load(repository).map_or_else(|error| (Index::default(), Some(error)), |index| (index, None));
        let history = index.history(repository, base);
        let situation = Self::new(change, &history.records, &author, &branch, settings, &mut syntax::Reader::default());
        Ok(Some((situation, IndexHealth { unindexed: history.unindexed, damage })))
    }

    pub fn give_hint(&mut self, hint: &str) {
        self.hint = text::one_line(hint).trim_end_matches('.').to_owned();
        if !self.hint.is_empty() {
            self.reading.lead_with(Fact::hint(&self.hint));
            self.reading.digest.mention(&self.topic);
        }
    }

    fn decorate(&self, subject: &str) -> String {
        self.ticket.attach(&self.style.punctuate(subject.to_owned()))
    }

    pub fn fits(&self, subject: &str) -> bool {
        self.decorate(subject).chars().count() <= self.max_length
    }

    /// With the ticket and full stop that the repository expects, if there is room for them.
    pub fn finish(&self, subject: &str) -> String {
        if self.fits(subject) { self.decorate(subject) } else { subject.to_owned() }
    }

    /// The edits, and then what they do to contracts.
    pub fn body(&self) -> Vec<String> {
        let contracts = contracts::explain(&self.reading.change, &self.reading.facts, CONTRACT_BYTES).sentences;
        self.edits().into_iter().chain(contracts.iter().take(MAX_BULLETS).map(|line| format!("- {line}"))).collect()
    }

    /// The facts as a list, main edit first.
    pub fn edits(&self) -> Vec<String> {
        let facts = &self.reading.facts[usize::from(!self.hint.is_empty())..];
        let is_detailed = |fact: &Fact| facts.iter().any(|other| other.refines(fact));
        let sentences = facts
            .iter()
            .filter(|fact| !is_detailed(fact))
            .filter_map(|fact| fact.sentences().into_iter().find(|sentence| sentence.len() <= 70));
        let mut bullets: Vec<String> = Vec::new();
        for bullet in
            sentences.filter(|sentence| crate::candidates::is_clean(sentence)).map(|sentence| format!("- {sentence}"))
        {
            if bullets.len() < MAX_BULLETS && !bullets.contains(&bullet) {
                bullets.push(bullet);
            }
        }
        bullets
    }
}
