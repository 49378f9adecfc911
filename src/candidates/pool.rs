//! Gathering the subjects to choose from, each with the model's opinion of it.

use anyhow::Result;

use super::{Origin, plain, sanity};
use crate::facts::Kind;
use crate::model::{Voice, Writer};
use crate::situation::Situation;
use crate::text::subject;

const FACTS_WORDED: usize = 3;
const GUESSES_PER_VOICE: usize = 7;

pub struct Proposal {
    pub subject: String,
    pub origin: Origin,
    /// The log probability of each word and of the end, as an author would write it.
    pub as_author: Vec<f32>,
    /// The same for the sentence alone, in the literal voice.
    pub as_literal: Vec<f32>,
}

/// A change to describe, and any subjects to judge besides ours.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub situation: &'a Situation,
    pub given: &'a [String],
}

/// For each request the distinct proposals, and after them one for each given subject.
pub fn gather(writer: &mut Writer, requests: &[Request], prefix: &str) -> Result<Vec<Vec<Proposal>>> {
    let guesses = writer.guess(Voice::Author, prefix, "")?;
    let literal = writer.guess(Voice::Literal, subject::split_label(prefix).1, "")?;
    let pool = |at: usize| subjects(requests[at], prefix, guesses[at].clone(), &literal[at]);
    let pools: Vec<Vec<(String, Origin)>> = (0..requests.len()).map(pool).collect();
    let mut score = |voice, form: fn(&str) -> String| {
        let texts = pools.iter().map(|pool| pool.iter().map(|known| form(&known.0)).collect());
        writer.score(voice, &texts.collect::<Vec<_>>())
    };
    let (as_author, as_literal) = (score(Voice::Author, str::to_owned)?, score(Voice::Literal, bare_sentence)?);
    let proposal = |(((subject, origin), as_author), as_literal)| Proposal { subject, origin, as_author, as_literal };
    let scored = pools.into_iter().zip(as_author).zip(as_literal);
    Ok(scored
        .map(|((pool, author), literal)| pool.into_iter().zip(author).zip(literal).map(proposal).collect())
        .collect())
}

fn subjects(request: Request, prefix: &str, mut guesses: Vec<String>, literal: &[String]) -> Vec<(String, Origin)> {
    let Request { situation, given } = request;
    let Situation { reading, style, .. } = situation;
    if prefix.is_empty() {
        guesses = guesses.iter().map(|guess| style.mend(guess, reading)).collect();
    }
    let label = usual_label(&guesses).to_owned();
    let dressed = |label: &str, sentence: &str| match prefix {
        "" => style.dress(sentence, label, reading),
        _ => continued(prefix, sentence),
    };
    let is_usable = |subject: &String| situation.fits(subject) && sanity::is_clean(subject);
    let worded = |sentences: &[String]| {
        let with = |label| sentences.iter().map(move |sentence| dressed(label, sentence));
        with(&label).chain(with("")).find(is_usable)
    };
    let is_sound = |subject: &String| situation.fits(subject) && sanity::is_sound(subject, prefix, reading);

    let mut subjects: Vec<(String, Origin)> = Vec::new();
    for (at, fact) in reading.facts.iter().take(FACTS_WORDED).enumerate() {
        let is_hint = at == 0 && !situation.hint.is_empty();
        let subject = match fact.kind {
            Kind::Commit if prefix.is_empty() => fact.sentences().into_iter().find(is_usable),
            Kind::Note if !is_hint => worded(&fact.sentences()).filter(is_sound),
            _ => worded(&fact.sentences()),
        };
        subjects.extend(subject.map(|subject| (subject, Origin::Fact(at))));
    }
    subjects.push((worded(&plain::sentences(reading)).unwrap_or_else(|| continued(prefix, "Update")), Origin::Plain));
    let literal = literal.chunks(1).filter_map(worded).collect();
    for voice in [literal, guesses] {
        subjects
            .extend(voice.into_iter().filter(is_sound).take(GUESSES_PER_VOICE).map(|subject| (subject, Origin::Model)));
    }

    let mut distinct: Vec<(String, Origin)> = Vec::new();
    for (subject, origin) in subjects {
        if distinct.iter().all(|known| !known.0.eq_ignore_ascii_case(&subject)) {
            distinct.push((subject, origin));
        }
    }
    for subject in given {
        let is_same = |known: &&(String, Origin)| bare_sentence(&known.0).eq_ignore_ascii_case(&bare_sentence(subject));
        distinct.push((subject.clone(), distinct.iter().find(is_same).map_or(Origin::Model, |known| known.1)));
    }
    distinct
}

fn bare_sentence(subject: &str) -> String {
    subject::split_label(subject).1.replace(['`', '"'], "")
}

/// The label that the guesses vote for, the likelier ones with more say.
fn usual_label(guesses: &[String]) -> &str {
    let labels = || guesses.iter().map(|guess| subject::split_label(guess).0);
    let votes =
        |label: &str| labels().zip(2..).filter(|vote| vote.0 == label).map(|vote| 1.0 / vote.1 as f32).sum::<f32>();
    labels().max_by(|a, b| votes(a).total_cmp(&votes(b))).unwrap_or_default()
}

/// The sentence after a prefix that the user fixed.
fn continued(prefix: &str, sentence: &str) -> String {
    let (label, begun) = subject::split_label(prefix);
    match sentence.get(..begun.len()) {
        Some(start) if start.eq_ignore_ascii_case(begun) && (label.is_empty() || !begun.is_empty()) => {
            format!("{prefix}{}", &sentence[begun.len()..])
        }
        _ => {
            let (verb, rest) = sentence.split_at(sentence.find(' ').unwrap_or(sentence.len()));
            format!("{} {}{rest}", prefix.trim_end(), verb.to_lowercase())
        }
    }
}
