//! The ways out of a function: returns, raised errors, panics and failed assertions.

use tree_sitter::Node;

use super::code::{Call, Code, field, parts, unwrapped};
use super::condition::Condition;
use crate::change::Source;
use crate::syntax::Reader;
use crate::text::pattern;

const PANICS: &str = "it panics";
const RETURNS_ERROR: &str = "an error is returned";

#[derive(Clone, Debug, PartialEq)]
pub enum Exit {
    /// What callers see, such as `ValueError is raised`.
    Failure(String),
    /// An error from further in is handed on, if there is one.
    Relay,
    Return {
        /// If it is short enough to show.
        value: Option<String>,
        is_literal: bool,
    },
    /// `break` or `continue`.
    Jump,
}

/// A statement that fails unless its condition holds.
pub struct Assertion {
    pub condition: Option<Condition>,
    pub failure: String,
}

impl Exit {
    pub fn of(code: Code, node: Node) -> Option<Self> {
        match (node.kind(), macro_name(code, node)) {
            ("raise_statement" | "throw_statement", _) => {
                let Some(&error) = parts(node).first() else { return Some(Self::Relay) };
                let name = Call::of(error).map_or_else(|| field(error, "attribute").unwrap_or(error), |call| call.name);
                let is_class = pattern!(r"^[A-Z]\w*[a-z]\w*$").is_match(code.of(name));
                let error = if is_class { code.of(name) } else { "an error" };
                Some(Self::Failure(format!("{error} is {}", code.dialect.raised)))
            }
            ("return_statement" | "return_expression", _) => Some(Self::returning(code, parts(node).first().copied())),
            ("break_statement" | "continue_statement" | "break_expression" | "continue_expression", _) => {
                Some(Self::Jump)
            }
            (_, Some("panic" | "unreachable" | "unimplemented" | "todo")) => Some(Self::Failure(PANICS.to_owned())),
            (_, Some("bail")) => Some(Self::Failure(RETURNS_ERROR.to_owned())),
            ("call_expression", _) if !code.dialect.is_dynamic && code.of(node).starts_with("panic(") => {
                Some(Self::Failure(PANICS.to_owned()))
            }
            _ => None,
        }
    }

    pub fn returning(code: Code, value: Option<Node>) -> Self {
        let Some(value) = value.map(unwrapped) else { return Self::Return { value: None, is_literal: false } };
        // Go's error comes last.
        let is_list = value.kind() == "expression_list";
        let last = code.of(parts(value).last().copied().filter(|_| is_list).unwrap_or(value));
        if !code.dialect.is_dynamic {
            let makes_error = pattern!(r"^(Err\(|errors\.(New|Fatalf?)\(|\w+\.Errorf\(|(\w+\.)?[Ee]rr[A-Z]\w*$)");
            if makes_error.is_match(last) {
                return Self::Failure(RETURNS_ERROR.to_owned());
            }
            if last == "err" || last.starts_with("errors.") {
                return Self::Relay;
            }
        }
        let test = (value.kind() == "comparison_operator").then(|| Condition::of(code, value)).flatten();
        let shown = test.map(|test| format!("whether {}", test.stated())).or_else(|| code.value(value));
        Self::Return { value: shown, is_literal: code.is_literal(value) }
    }
}

impl Assertion {
    pub fn of(code: Code, node: Node) -> Option<Self> {
        let new = |condition, failure: &str| Some(Self { condition, failure: failure.to_owned() });
        if node.kind() == "assert_statement" {
            let failure = format!("AssertionError is {}", code.dialect.raised);
            return new(Condition::of(code, *parts(node).first()?), &failure);
        }
        if let Some(name) = macro_name(code, node) {
            let (operator, failure) = match name {
                "assert" => (None, PANICS),
                "assert_eq" => (Some("=="), PANICS),
                "assert_ne" => (Some("!="), PANICS),
                "ensure" => (None, RETURNS_ERROR),
                _ => return None,
            };
            return new(macro_condition(code, *parts(node).last()?, operator), failure);
        }
        // `this.a = requireNonNull(a)` checks as much as the bare call does.
        let call = Call::of(node).or_else(|| Call::of(field(node, "right")?))?;
        let first = *call.arguments.first()?;
        match code.of(call.name) {
            "requireNonNull" | "checkNotNull" => new(Condition::present(code, first), "NullPointerException is thrown"),
            "checkArgument" => new(Condition::of(code, first), "IllegalArgumentException is thrown"),
            "checkState" => new(Condition::of(code, first), "IllegalStateException is thrown"),
            "assert" if call.receiver.is_none() => new(Condition::of(code, first), "an assertion fails"),
            _ => None,
        }
    }
}

/// Without its path.
fn macro_name<'a>(code: Code<'a>, node: Node) -> Option<&'a str> {
    field(node, "macro").map(|name| code.of(field(name, "name").unwrap_or(name)))
}

/// Rust's grammar leaves a macro's arguments as tokens, so they are parsed on their own.
fn macro_condition(code: Code, tokens: Node, operator: Option<&str>) -> Option<Condition> {
    let tokens: Vec<Node> = tokens.children(&mut tokens.walk()).collect();
    let mut arguments = tokens.get(1..tokens.len().checked_sub(1)?)?.split(|token| token.kind() == ",");
    let mut next = || arguments.next().and_then(|run| code.text.get(run.first()?.start_byte()..run.last()?.end_byte()));
    let expression = match operator {
        Some(operator) => format!("{} {operator} {}", next()?, next()?),
        None => next()?.to_owned(),
    };
    let source = Source::verbatim(format!("const _: bool = {expression};"));
    let tree = Reader::default().read(code.path, &source)?.tree;
    let value = field(tree.root_node().child(0)?, "value").filter(|_| !tree.root_node().has_error())?;
    Condition::of(Code { text: &source.text, ..code }, value)
}
