//! Triples in the schema of Zocca's "Hoare Triples via Language" (2023, appendix A).

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::exits::Exit;
use super::function::{Contract, Side};
use super::guards;
use super::signature::shown_type;
use crate::change::Source;
use crate::syntax::Reader;
use crate::text;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Annotation {
    #[serde(rename = "annTriple")]
    pub triple: Triple,
    /// The file or puzzle that the offsets count in. The paper's schema has no such field.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub source: String,
}

/// An empty condition means "true".
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Triple {
    pub postcondition: String,
    pub precondition: String,
    pub statement: Statement,
}

/// Offsets count Unicode characters, and the end is exclusive.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Statement {
    #[serde(rename = "trContent")]
    pub content: String,
    #[serde(rename = "trEnd")]
    pub end: usize,
    #[serde(rename = "trStart")]
    pub start: usize,
}

impl Annotation {
    /// One line of JSON, in which nothing can drive a terminal.
    pub fn to_line(&self) -> serde_json::Result<String> {
        let mut line = String::new();
        for c in serde_json::to_string(self)?.chars() {
            if text::is_printable(c) { line.push(c) } else { line += &format!("\\u{:04x}", u32::from(c)) }
        }
        Ok(line)
    }
}

/// Turns ranges of bytes, asked for in order of their starts, into statements.
pub fn statement_finder(text: &str) -> impl FnMut(Range<usize>) -> Statement {
    let (mut byte, mut start) = (0, 0);
    move |bytes| {
        start += text[std::mem::replace(&mut byte, bytes.start)..bytes.start].chars().count();
        let content = text[bytes].trim_end().to_owned();
        Statement { end: start + content.chars().count(), start, content }
    }
}

/// The triples of the functions whose rows are wanted, and of their statements, in the order of the text.
///
/// None for a language whose contracts are not read, or a file that takes too long to parse.
pub fn triples(path: &str, text: &str, is_wanted: impl Fn(&Range<usize>) -> bool) -> Option<Vec<Triple>> {
    let source = Source::verbatim(text.to_owned());
    let side = Side::read(path, &source, &mut Reader::default())?;
    let mut found: Vec<(Range<usize>, String, String)> = Vec::new();
    for function in side.functions().filter(|function| is_wanted(&function.rows)) {
        let Some(contract) = side.contract(function) else { continue };
        let result = contract.signature.result.as_deref().and_then(shown_type);
        let result = result.map(|kind| format!("the result is declared as {kind}")).unwrap_or_default();
        found.push((function.bytes.clone(), requirements(&contract), result));
        found.extend(contract.flow.steps.into_iter().map(|step| (step.span.bytes, step.before, step.after)));
    }
    found.retain(|(_, before, after)| !before.is_empty() || !after.is_empty());
    found.sort_by_key(|(bytes, ..)| (bytes.start, std::cmp::Reverse(bytes.end)));
    let mut statement = statement_finder(text);
    let triple =
        |(bytes, precondition, postcondition)| Triple { postcondition, precondition, statement: statement(bytes) };
    Some(found.into_iter().map(triple).collect())
}

/// A statement's demands are also those of the function around it.
fn requirements(contract: &Contract) -> String {
    let failing = contract.flow.guards.iter().filter(|guard| matches!(guard.exit, Exit::Failure(_)));
    let documented = contract.signature.parameters.iter().filter_map(|parameter| {
        parameter.documented.as_ref().map(|(demand, _)| format!("'{}' must {demand}", parameter.name))
    });
    failing.filter_map(|guard| guards::requirement(guard, "")).chain(documented).collect::<Vec<_>>().join("; ")
}
