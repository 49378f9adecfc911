//! The ticket in the branch's name, placed where the repository places tickets.

use crate::history::Record;
use crate::text::{pattern, subject};

const VOTERS: usize = 40;

#[derive(Debug, Default)]
pub struct Ticket {
    before: String,
    after: String,
}

impl Ticket {
    /// With `wanted` unset, only where a third of recent subjects carry a ticket of that project.
    pub fn from_branch(branch: &str, history: &[Record], wanted: Option<bool>) -> Self {
        if wanted == Some(false) || !branch.contains('-') {
            return Self::default();
        }
        let key = pattern!(r"([A-Za-z][A-Za-z0-9]+)-[0-9]+");
        let recent: Vec<&str> = history
            .iter()
            .filter(|record| record.is_example)
            .take(VOTERS)
            .map(|record| record.subject.as_str())
            .collect();
        let uses: Vec<(bool, &str)> =
            recent.iter().filter_map(|text| subject::ticket(text).map(|span| (span.start == 0, &text[span]))).collect();
        let is_known = |found: &regex::Captures| {
            uses.iter().any(|(_, text)| text.contains(&format!("{}-", found[1].to_uppercase())))
        };
        let found = match key.captures_iter(branch).find(is_known) {
            Some(found) if wanted.is_some() || 3 * uses.len() >= recent.len() => Some(found),
            _ => key.captures(branch).filter(|_| wanted.is_some()),
        };
        let Some(name) = found.map(|found| found[0].to_uppercase()) else { return Self::default() };
        match uses.first() {
            Some((false, text)) => Self { before: String::new(), after: key.replace(text, name).into_owned() },
            Some((true, text)) => Self { before: key.replace(text, name).into_owned(), after: String::new() },
            None => Self { before: format!("{name} "), after: String::new() },
        }
    }

    pub fn attach(&self, subject: &str) -> String {
        format!("{}{subject}{}", self.before, self.after)
    }
}
