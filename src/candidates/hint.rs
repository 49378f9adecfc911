//! Making sure that what the user said reaches the subject.

use anyhow::{Result, ensure};

use super::claims::{Claim, Verb};
use super::{Candidate, Origin};
use crate::situation::Situation;
use crate::text::{among, words};

/// A hint that starts with one of these goes on from a sentence and is not one itself.
const LINKS: &str = "to for so because since when if after before as on in with without while until";

/// Keeps the candidates that hold the hint, and adds it to the others where there is room.
pub fn honour(candidates: Vec<Candidate>, situation: &Situation) -> Result<Vec<Candidate>> {
    let hint = &situation.hint;
    let first = words::names(hint).next().unwrap_or_default().to_lowercase();
    let is_clause = among(&first, LINKS);
    let is_sentence = Claim::of(hint).verb != Verb::Other;
    let (mut holding, mut extended, mut bare) = (Vec::new(), Vec::new(), Vec::new());
    for mut candidate in candidates {
        let claim = Claim::of(&candidate.subject);
        let coverage = claim.coverage(hint);
        if candidate.origin == Origin::Fact(0) {
            if is_sentence { holding.insert(0, candidate) } else { bare.push(candidate) }
        } else if coverage == 1.0 && claim.names.first() != Some(&first).filter(|_| is_clause) {
            holding.push(candidate);
        } else if candidate.origin != Origin::Model {
            candidate.subject = if is_clause {
                format!("{} {hint}", candidate.subject)
            } else {
                format!("{} ({hint})", candidate.subject)
            };
            extended.extend(situation.fits(&candidate.subject).then_some(candidate));
        }
    }
    holding.append(&mut extended);
    if holding.is_empty() || !is_clause {
        holding.append(&mut bare);
    }
    ensure!(!holding.is_empty(), "the hint does not fit in a subject; shorten it, or raise `max_length`");
    Ok(holding)
}
