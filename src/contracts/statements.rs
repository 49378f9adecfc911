//! A function's body as statements that are the same in every language.

use tree_sitter::Node;

use super::code::{Call, Code, FUNCTIONS, Span, descend, field, parts, unwrapped};
use super::condition::{Atom, Condition};
use super::effects::Effects;
use super::exits::{Assertion, Exit};
use crate::text::among;

/// Blocks nested deeper than this are not looked into.
const MAX_DEPTH: usize = 30;
const BLOCKS: &str = "block statement_block statement_list constructor_body else_clause";

pub struct Statement {
    pub span: Span,
    /// Of a branch, only those of its test.
    pub effects: Effects,
    pub kind: Kind,
}

pub enum Kind {
    Branch {
        condition: Option<Condition>,
        /// For when it holds, and for when it does not.
        arms: [Vec<Statement>; 2],
    },
    Assertion(Assertion),
    Exit(Exit),
    /// Anything else. Its blocks may run any number of times, and in any order.
    Other {
        binding: Option<Atom>,
        /// What holds at the start of each block.
        inside: Option<Condition>,
        blocks: Vec<Vec<Statement>>,
        may_return: bool,
    },
}

pub fn of_body(code: Code, body: Node) -> Vec<Statement> {
    let is_expression = !among(body.kind(), BLOCKS);
    Lowering { code, depth: 0 }.sequence(body, code.dialect.has_tail_values || is_expression)
}

#[derive(Clone, Copy)]
struct Lowering<'a> {
    code: Code<'a>,
    depth: usize,
}

impl Lowering<'_> {
    /// `gives_result` if the last expression is what the function returns.
    fn sequence(self, node: Node, gives_result: bool) -> Vec<Statement> {
        let deeper = Self { depth: self.depth + 1, ..self };
        if self.depth > MAX_DEPTH || !among(node.kind(), BLOCKS) {
            return deeper.statement(node, gives_result);
        }
        let children = parts(node);
        let lower = |(at, &child): (usize, &Node)| {
            let is_last = gives_result && at + 1 == children.len();
            match child.kind() == "statement_list" || node.kind() == "else_clause" {
                true => self.sequence(child, is_last),
                // An attribute may leave the statement out of some builds.
                false if children[..at].last().is_some_and(|above| above.kind() == "attribute_item") => {
                    let (span, effects) = (Span::of(child), Effects::of(self.code, child));
                    vec![Statement { span, effects, kind: deeper.other(child) }]
                }
                false => deeper.statement(child, is_last),
            }
        };
        children.iter().enumerate().flat_map(lower).collect()
    }

    fn statement(self, whole: Node, gives_result: bool) -> Vec<Statement> {
        let (code, node) = (self.code, unwrapped(whole));
        let gives_result = gives_result && !code.of(whole).ends_with(';');
        if node.kind() == "string" {
            return Vec::new();
        }
        // What Go's `if a := f(); …` binds ends with it, so it counts as any other block.
        if among(node.kind(), "if_statement if_expression") && field(node, "initializer").is_none() {
            let alternatives: Vec<Node> = node.children_by_field_name("alternative", &mut node.walk()).collect();
            if let Some(branch) = self.branch(node, &alternatives, gives_result) {
                return vec![branch];
            }
        }
        let is_value = gives_result && !code.of(node).ends_with('}') && node.kind() != "macro_invocation";
        let kind = (Assertion::of(code, node).map(Kind::Assertion))
            .or_else(|| {
                Exit::of(code, node).or_else(|| is_value.then(|| Exit::returning(code, Some(node)))).map(Kind::Exit)
            })
            .unwrap_or_else(|| self.other(node));
        let is_macro_check = matches!(kind, Kind::Assertion(_)) && node.kind() == "macro_invocation";
        let effects = match &kind {
            Kind::Assertion(Assertion { condition: Some(_), .. }) if is_macro_check && !code.of(node).contains('.') => {
                Effects::default()
            }
            _ => Effects::of(code, node),
        };
        vec![Statement { span: Span::of(whole), effects, kind }]
    }

    /// Python lists its `elif`s side by side, where the others nest them.
    fn branch(self, node: Node, alternatives: &[Node], gives_result: bool) -> Option<Statement> {
        let test = field(node, "condition").filter(|_| self.depth + alternatives.len() <= MAX_DEPTH)?;
        let otherwise = match alternatives {
            [next, rest @ ..] if next.kind() == "elif_clause" => vec![self.branch(*next, rest, gives_result)?],
            [last, ..] => self.sequence(*last, gives_result),
            [] => Vec::new(),
        };
        let gives_result = gives_result && !alternatives.is_empty();
        let arms = [self.sequence(field(node, "consequence")?, gives_result), otherwise];
        let mut span = Span::of(node);
        if let Some(last) = alternatives.last().map(|&last| Span::of(last)) {
            (span.bytes.end, span.rows.end) = (last.bytes.end, last.rows.end);
        }
        let kind = Kind::Branch { condition: Condition::of(self.code, test), arms };
        Some(Statement { span, effects: Effects::of(self.code, test), kind })
    }

    fn other(self, node: Node) -> Kind {
        let (mut blocks, mut may_return) = (Vec::new(), false);
        descend(node, |child, _| {
            let is_block = among(child.kind(), BLOCKS) && child.is_named();
            if is_block && self.depth <= MAX_DEPTH {
                blocks.push(self.sequence(child, false));
            }
            !is_block && !among(child.kind(), FUNCTIONS)
        });
        descend(node, |child, _| {
            let is_return = among(child.kind(), "return_statement return_expression");
            may_return |= is_return && matches!(Exit::of(self.code, child), Some(Exit::Return { .. }));
            !may_return && !among(child.kind(), FUNCTIONS)
        });
        // Python's `else` runs once the loop is over.
        let inside = self.each_turn(node).filter(|_| blocks.len() == 1);
        Kind::Other { binding: self.binding(node), inside, blocks, may_return }
    }

    fn each_turn(self, node: Node) -> Option<Condition> {
        let code = self.code;
        if among(node.kind(), "while_statement while_expression") {
            return Condition::of(code, field(node, "condition")?);
        }
        let header = parts(node).into_iter().find(|part| part.kind() == "range_clause").unwrap_or(node);
        let is_loop = among(node.kind(), "for_statement for_in_statement for_expression enhanced_for_statement");
        let (target, source) =
            field(header, "left pattern name").zip(field(header, "right value")).filter(|_| is_loop)?;
        let drawn = format!("drawn from {}", code.value(source)?);
        Some(Atom { is_steady: true, ..Atom::new(code.value(target)?, drawn, code.names(target)) }.into())
    }

    /// What `a = b` tells of `a`.
    fn binding(self, node: Node) -> Option<Atom> {
        const BINDINGS: &str = "assignment assignment_expression assignment_statement short_var_declaration let_declaration variable_declarator";
        let code = self.code;
        let node = field(node, "declarator").unwrap_or(node);
        let (target, value) = (unwrapped(field(node, "left pattern name")?), unwrapped(field(node, "right value")?));
        let is_simple = among(node.kind(), BINDINGS)
            && target.kind() == "identifier"
            && field(node, "operator").is_none_or(|operator| code.of(operator) == "=")
            && !among(value.kind(), BINDINGS);
        let (name, mut names) = (code.of(target).to_owned(), code.names(value));
        if !is_simple || name == "_" || names.contains(&name) || !Effects::of(code, value).rebound.is_empty() {
            return None;
        }
        let shown = code.value(value)?;
        let is_steady = code.is_literal(value);
        let complement = match Call::of(value) {
            _ if is_steady => shown,
            Some(_) => format!("the result of {shown}"),
            None => format!("the value of {shown}"),
        };
        names.push(name.clone());
        Some(Atom { is_steady, ..Atom::new(format!("'{name}'"), complement, names) })
    }
}
