//! A tested expression in plain words.

use tree_sitter::Node;

use super::code::{Call, Code, field, parts, unwrapped};
use crate::text::among;

const MAX_BYTES: usize = 200;
pub const MAX_ATOMS: usize = 4;

/// Each operator, its mirror image, and the words for when it holds and when it does not.
const ORDERINGS: [[&str; 4]; 4] = [
    ["<", ">", "less than", "at least"],
    ["<=", ">=", "at most", "greater than"],
    [">", "<", "greater than", "at most"],
    [">=", "<=", "at least", "less than"],
];

/// "`subject` is `complement`".
#[derive(Clone, Debug, PartialEq)]
pub struct Atom {
    pub subject: String,
    pub complement: String,
    pub opposite: String,
    pub names: Vec<String>,
    /// Only rebinding a name can change it; a call that is handed the name cannot.
    pub is_steady: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    pub atoms: Vec<Atom>,
    /// One atom is enough; otherwise all hold. False for a single atom.
    pub is_choice: bool,
}

impl Atom {
    pub fn new(subject: String, complement: String, names: Vec<String>) -> Self {
        Self { subject, opposite: format!("not {complement}"), complement, names, is_steady: false }
    }

    fn negated(self) -> Self {
        Self { complement: self.opposite, opposite: self.complement, ..self }
    }

    /// Whether it sets a limit that is a number.
    pub fn is_bound(&self) -> bool {
        let limit = ORDERINGS.iter().find_map(|row| self.complement.strip_prefix(row[2]));
        limit.is_some_and(|limit| limit.trim().parse::<f64>().is_ok())
    }
}

impl From<Atom> for Condition {
    fn from(atom: Atom) -> Self {
        Self { atoms: vec![atom], is_choice: false }
    }
}

impl Condition {
    /// None if it is too long, or binds names of its own.
    pub fn of(code: Code, node: Node) -> Option<Self> {
        let node = unwrapped(node);
        let text = code.of(node);
        if text.len() > MAX_BYTES || node.kind() == "tuple" || node.kind().starts_with("let_") || text.contains(":=") {
            return None;
        }
        let operator = node.child(0).filter(|first| !first.is_named()).or_else(|| field(node, "operator"));
        let side = |at: usize| Self::of(code, *parts(node).get(at)?);
        let composed = match operator.map_or("", |operator| code.of(operator)) {
            "!" | "not" => side(0).map(Self::negated),
            "&&" | "and" => side(0).zip(side(1)).and_then(|(a, b)| a.and(b)),
            "||" | "or" => side(0).zip(side(1)).and_then(|(a, b)| a.negated().and(b.negated())).map(Self::negated),
            _ => comparison(code, node).or_else(|| Some(question(code, node)?.into())),
        };
        composed.or_else(|| {
            let [complement, opposite] = if code.dialect.is_dynamic { ["truthy", "falsy"] } else { ["true", "false"] };
            let atom = Atom::new(format!("'{}'", code.shown(node)?), complement.to_owned(), code.names(node));
            let is_steady = !code.dialect.is_dynamic && node.kind() == "identifier";
            (!code.is_literal(node)).then(|| Atom { opposite: opposite.to_owned(), is_steady, ..atom }.into())
        })
    }

    pub fn present(code: Code, node: Node) -> Option<Self> {
        let atom = Atom::new(code.value(node)?, "null".to_owned(), code.names(node));
        Some(Atom { is_steady: node.kind() == "identifier", ..atom }.negated().into())
    }

    pub fn negated(self) -> Self {
        let is_choice = !self.is_choice && self.atoms.len() > 1;
        Self { atoms: self.atoms.into_iter().map(Atom::negated).collect(), is_choice }
    }

    /// None if the result would need brackets, or be too long to read.
    pub fn and(mut self, other: Self) -> Option<Self> {
        self.atoms.extend(other.atoms);
        (!self.is_choice && !other.is_choice && self.atoms.len() <= MAX_ATOMS).then_some(self)
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.atoms.iter().flat_map(|atom| &atom.names)
    }

    /// `'a' is at least 0 and at most 9`.
    pub fn stated(&self) -> String {
        self.worded(|complement| format!("is {complement}"))
    }

    /// `'a' must be at least 0`, with `must` as given.
    pub fn demanded(&self, must: &str) -> String {
        self.worded(|complement| match complement.strip_prefix("not ") {
            Some(rest) => format!("{must} not be {rest}"),
            None => format!("{must} be {complement}"),
        })
    }

    fn worded(&self, predicate: impl Fn(&str) -> String) -> String {
        let phrase = |(at, atom): (usize, &Atom)| {
            let shares_verb =
                |earlier: &Atom| earlier.subject == atom.subject && !earlier.complement.starts_with("not ");
            match self.atoms[..at].last().is_some_and(shares_verb) {
                true => atom.complement.clone(),
                false => format!("{} {}", atom.subject, predicate(&atom.complement)),
            }
        };
        self.atoms.iter().enumerate().map(phrase).collect::<Vec<_>>().join(if self.is_choice {
            " or "
        } else {
            " and "
        })
    }
}

/// Python chains them: `0 <= a < 9`.
fn comparison(code: Code, node: Node) -> Option<Condition> {
    if !among(node.kind(), "comparison_operator binary_expression instanceof_expression") {
        return None;
    }
    let sides = parts(node);
    let atom = |pair: &[Node]| {
        let operator = code.text.get(pair[0].end_byte()..pair[1].start_byte())?.trim();
        Some(Condition::from(compared(code, pair[0], operator, pair[1])?))
    };
    sides.windows(2).map(atom).reduce(|all, next| all?.and(next?))?
}

fn compared(code: Code, left: Node, operator: &str, right: Node) -> Option<Atom> {
    let ordering = ORDERINGS.iter().find(|row| row[0] == operator);
    if code.is_literal(left) && !code.is_literal(right) && !operator.ends_with("in") {
        return compared(code, right, ordering.map_or(operator, |row| row[1]), left);
    }
    let (names, value) = ([code.names(left), code.names(right)].concat(), code.value(right)?);
    let measured = measured(code, left);
    let is_empty = match (operator, value.as_str()) {
        ("==" | "===" | "<=", "0") | ("<", "1") => Some(true),
        ("!=" | "!==" | ">", "0") | (">=", "1") => Some(false),
        _ => None,
    };
    if let Some((whole, is_empty)) = measured.zip(is_empty) {
        let atom = Atom::new(code.value(whole)?, "empty".to_owned(), names);
        return Some(if is_empty { atom } else { atom.negated() });
    }
    let subject = match measured {
        Some(whole) => format!("the length of {}", code.value(whole)?),
        None => code.value(left)?,
    };
    let is_steady = left.kind() == "identifier" && (code.is_literal(right) || operator == "instanceof");
    let atom = |complement| Atom { is_steady, ..Atom::new(subject, complement, names) };
    // JavaScript's loose equality takes either for the other.
    let is_loose = code.dialect.is_dynamic && operator.len() == 2 && among(&value, "null undefined");
    let same = match code.is_literal(right) {
        true if is_loose => "null or undefined".to_owned(),
        true => value.clone(),
        false => format!("equal to {value}"),
    };
    Some(match (operator, ordering) {
        (_, Some(row)) => Atom { opposite: format!("{} {value}", row[3]), ..atom(format!("{} {value}", row[2])) },
        ("==" | "===", _) => atom(same),
        ("!=" | "!==", _) => atom(same).negated(),
        ("is", _) => atom(value),
        ("is not", _) => atom(value).negated(),
        ("in", _) => atom(format!("in {value}")),
        ("not in", _) => atom(format!("in {value}")).negated(),
        ("instanceof", _) => atom(format!("an instance of {value}")),
        _ => return None,
    })
}

/// The `a` of `len(a)`, `a.len()` or `a.length`.
fn measured<'t>(code: Code, node: Node<'t>) -> Option<Node<'t>> {
    let Some(Call { receiver, name, arguments }) = Call::of(node) else {
        return field(node, "object")
            .filter(|_| field(node, "property field").is_some_and(|name| code.of(name) == "length"));
    };
    match (receiver, code.of(name), &arguments[..]) {
        (None, "len", &[whole]) | (Some(whole), "len" | "length", []) => Some(whole),
        _ => None,
    }
}

/// A call whose meaning is known.
fn question(code: Code, node: Node) -> Option<Atom> {
    let Call { receiver, name, arguments } = Call::of(node)?;
    let atom =
        |subject, complement: &str| Some(Atom::new(code.value(subject)?, complement.to_owned(), code.names(node)));
    match (receiver, code.of(name), &arguments[..]) {
        (None, "isinstance", &[subject, class]) => atom(subject, &format!("an instance of {}", code.value(class)?)),
        (None, "callable", &[subject]) => atom(subject, "callable"),
        (Some(subject), "is_empty" | "isEmpty", []) => atom(subject, "empty"),
        (Some(subject), "is_none", []) => atom(subject, "None"),
        (Some(subject), "is_some", []) => atom(subject, "None").map(Atom::negated),
        _ => None,
    }
}
