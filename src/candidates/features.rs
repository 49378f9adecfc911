//! What the chooser sees of a candidate.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Origin;
use super::claims::{Claim, VERB_COUNT, Verb};
use super::pool::Proposal;
use super::relations::{self, Relations};
use crate::change::{LineKind, Role};
use crate::digest::evidence::{Evidence, is_frame_word};
use crate::digest::{Field, Mention, Reading};
use crate::facts::{Action, Fact, Kind};
use crate::metrics;
use crate::model::softmax;
use crate::text::subject;
use crate::text::words::{self, Grain};

const MEASURES: usize = 62;
pub const COUNT: usize = MEASURES + relations::COUNT + VERB_COUNT;
pub type Features = [f32; COUNT];

/// What all candidates for one change are measured against.
pub(super) struct Scene<'a> {
    reading: &'a Reading,
    evidence: Evidence,
    relations: Relations<'a>,
    mentions: FxHashMap<&'a str, Mention>,
    /// Neighbouring stems in the digest: of the change, and of history.
    pairs: [FxHashSet<(String, String)>; 2],
    rivals: Vec<Vec<String>>,
    /// For the author's voice and the literal one: each rival's probability among them all.
    weights: [Vec<f32>; 2],
    best_means: [f32; 2],
    added_share: f32,
    lines: f32,
    prose_share: f32,
}

fn mean(values: &[f32]) -> f32 {
    values.iter().sum::<f32>() / values.len().max(1) as f32
}

fn largest(values: impl Iterator<Item = f32>) -> f32 {
    values.fold(0.0, f32::max)
}

impl<'a> Scene<'a> {
    pub fn new(reading: &'a Reading, pool: &[Proposal]) -> Self {
        let mut pairs = [FxHashSet::default(), FxHashSet::default()];
        for run in reading.digest.tokens.chunk_by(|a, b| a.field == b.field && a.segment() == b.segment()) {
            let stems: Vec<String> =
                run.iter().flat_map(|token| words::subwords(&token.text)).map(|part| words::stem(&part)).collect();
            pairs[usize::from(run[0].field.is_history())]
                .extend(stems.windows(2).map(|pair| (pair[0].clone(), pair[1].clone())));
        }
        let means =
            |odds: fn(&Proposal) -> &[f32]| pool.iter().map(|proposal| mean(odds(proposal))).collect::<Vec<_>>();
        let means = [means(|proposal| &proposal.as_author), means(|proposal| &proposal.as_literal)];
        let hunks = || reading.change.files.iter().flat_map(|file| file.hunks());
        let lines = hunks().flat_map(|hunk| hunk.lines()).count().max(1) as f32;
        Self {
            reading,
            evidence: Evidence::of(&reading.digest),
            relations: Relations::new(reading),
            mentions: reading.digest.mentions.iter().map(|(stem, mention)| (stem.as_str(), *mention)).collect(),
            pairs,
            rivals: pool.iter().map(|proposal| metrics::words(&proposal.subject)).collect(),
            best_means: means.each_ref().map(|means| means.iter().copied().fold(-5.0, f32::max)),
            weights: means.map(|means| softmax(means.iter().map(|mean| mean * 3.0).collect())),
            added_share: hunks().map(|hunk| hunk.added.len()).sum::<usize>() as f32 / lines,
            prose_share: hunks().flat_map(|hunk| hunk.lines()).filter(|line| line.kind != LineKind::Code).count()
                as f32
                / lines,
            lines,
        }
    }

    pub fn features(&self, proposal: &Proposal, claim: &Claim) -> Features {
        let Proposal { subject, origin, as_author, as_literal } = proposal;
        let origin = *origin;
        let Reading { facts, change, digest, .. } = self.reading;
        let (label, sentence) = subject::split_label(subject);
        let label_steps = words::split(label, Grain::Compound).count().min(as_author.len().saturating_sub(1));
        let (label_odds, odds) = as_author.split_at(label_steps);
        let odds: Vec<f32> = odds.iter().map(|odds| odds.max(-10.0)).collect();
        let literal: Vec<f32> = as_literal.iter().map(|odds| odds.max(-10.0)).collect();
        let own_words = metrics::words(subject);
        let overlaps: Vec<f32> = self.rivals.iter().map(|words| metrics::rouge_l(&own_words, words) / 100.0).collect();
        let agreement =
            |voice: usize| overlaps.iter().zip(&self.weights[voice]).map(|(overlap, weight)| overlap * weight).sum();
        let support = self.evidence.support(subject);

        let content: Vec<&String> = claim.stems.iter().skip(1).filter(|stem| !is_frame_word(stem)).collect();
        let of_content = |holds: &dyn Fn(&str) -> bool| {
            content.iter().filter(|stem| holds(stem)).count() as f32 / content.len().max(1) as f32
        };
        let flagged =
            |flag: u8| of_content(&|stem| self.mentions.get(stem).is_some_and(|mention| mention.0 & flag != 0));
        let pairs: Vec<(String, String)> =
            claim.stems.windows(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect();
        let of_pairs = |holds: &dyn Fn(&(String, String)) -> bool| {
            pairs.iter().filter(|pair| holds(pair)).count() as f32 / pairs.len().max(1) as f32
        };
        let is_new =
            |name: &String| digest.tokens.iter().any(|token| token.is_new() && token.text.eq_ignore_ascii_case(name));
        let in_field = |field: Field| {
            of_content(&|stem| {
                digest.tokens.iter().any(|token| token.field == field && token.text.to_lowercase().starts_with(stem))
            })
        };

        let built = if let Origin::Fact(at) = origin { Some((at, &facts[at])) } else { None };
        let of_built = |value: &dyn Fn(usize, &Fact) -> f32| built.map_or(0.0, |(at, fact)| value(at, fact));
        let stated = |value: &dyn Fn(&Fact) -> f32| largest(facts.iter().filter(|fact| claim.states(fact)).map(value));
        let has_role = |role| change.files.iter().any(|file| file.role == role);
        let is = |verb| f32::from(claim.verb == verb);
        let from_model = f32::from(origin == Origin::Model);
        let count = |list: &[&str]| claim.names.iter().filter(|name| list.contains(&name.as_str())).count() as f32;

        let measures: [f32; MEASURES] = [
            // How sure the model is.
            mean(&odds),
            mean(&odds) * from_model,
            odds.iter().sum::<f32>().max(-40.0),
            odds.iter().copied().fold(0.0, f32::min) * from_model,
            odds.first().copied().unwrap_or_default(),
            odds.last().copied().unwrap_or_default(),
            label_odds.iter().sum::<f32>().max(-8.0),
            (mean(as_author) - self.best_means[0]).max(-5.0),
            self.best_means[0],
            agreement(0),
            mean(&literal),
            mean(&literal) * from_model,
            mean(&literal).exp(),
            literal.iter().sum::<f32>().max(-40.0),
            literal.iter().copied().fold(0.0, f32::min) * from_model,
            literal.first().copied().unwrap_or_default(),
            literal.last().copied().unwrap_or_default(),
            (mean(as_literal) - self.best_means[1]).max(-5.0),
            self.best_means[1],
            agreement(1),
            // Where its words come from.
            (claim.names.len() as f32).ln_1p(),
            (support.grounded as f32).ln_1p(),
            (support.ungrounded as f32).min(3.0),
            f32::from(support.grounded + support.ungrounded == 0),
            flagged(Mention::NAMED),
            flagged(Mention::MOSTLY_ADDED),
            flagged(Mention::MOSTLY_REMOVED),
            in_field(Field::AddedComment),
            of_pairs(&|pair| self.pairs[0].contains(pair)),
            of_pairs(&|pair| self.pairs[1].contains(pair) && !self.pairs[0].contains(pair)),
            f32::from(content.iter().enumerate().any(|(at, stem)| content[..at].contains(stem))),
            count(&["to", "in", "for", "from", "with", "of", "on", "when", "if", "and"]) * from_model,
            count(&["when", "if", "not", "instead", "only", "before", "after", "without"]),
            count(&["unused", "unnecessary", "redundant", "duplicate", "missing", "deprecated", "obsolete"]),
            f32::from(sentence.contains([',', ':', '(', '/'])),
            // Whether the facts bear it out.
            stated(&|_| 1.0),
            stated(&|fact| fact.share.min(1.0)),
            stated(&|fact| f32::from(fact.action != Action::Edit) * fact.share.min(1.0).sqrt()),
            facts.first().map_or(0.0, |fact| claim.names_part_of(fact)),
            largest(facts.iter().filter(|fact| fact.kind == Kind::Note).map(|fact| claim.names_part_of(fact))),
            f32::from(facts.iter().any(|fact| claim.contradicts(fact))),
            (is(Verb::Rename) + is(Verb::Move) + is(Verb::Upgrade)) * (1.0 - stated(&|_| 1.0)),
            is(Verb::Add) * self.added_share,
            is(Verb::Add) * f32::from(claim.names.iter().skip(1).any(is_new)),
            is(Verb::Remove) * (1.0 - self.added_share),
            is(Verb::Remove) * (flagged(Mention::MOSTLY_REMOVED) - flagged(Mention::MOSTLY_ADDED)),
            f32::from(claim.has("typo") && facts.iter().all(|fact| fact.kind != Kind::Typo)),
            f32::from(
                claim.has("test")
                    && !has_role(Role::Test)
                    && !has_role(Role::Ci)
                    && facts.iter().all(|fact| fact.kind != Kind::Test),
            ),
            f32::from(claim.has("test") && change.files[0].role == Role::Code),
            // Who wrote it.
            from_model,
            f32::from(origin == Origin::Plain),
            of_built(&|_, fact| fact.share.min(1.0)),
            of_built(&|at, _| f32::from(at == 0)),
            of_built(&|_, fact| {
                f32::from(
                    fact.action == Action::Edit
                        && !matches!(fact.kind, Kind::Typo | Kind::Formatting | Kind::Year | Kind::Link),
                )
            }),
            of_built(&|_, fact| f32::from(fact.kind == Kind::Note)),
            of_built(&|_, fact| f32::from(matches!(fact.kind, Kind::Release | Kind::Dependency))),
            of_built(&|_, fact| {
                f32::from(matches!(fact.kind, Kind::Function | Kind::Type | Kind::Field | Kind::Parameter))
            }),
            // What the change is like.
            self.lines.ln(),
            (change.files.len().min(40) as f32).ln(),
            self.prose_share,
            f32::from(change.files[0].role == Role::Code),
            facts.first().map_or(0.0, |fact| fact.share.min(1.0)),
        ];
        let verbs = (0..VERB_COUNT).map(|verb| f32::from(verb == claim.verb as usize));
        let mut all = measures.into_iter().chain(self.relations.measure(claim)).chain(verbs);
        std::array::from_fn(|_| all.next().unwrap_or_default())
    }
}
