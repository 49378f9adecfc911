//! Walking the part of a syntax tree that overlaps the changed lines.

use std::ops::Range;

use tree_sitter::{Node, Tree};

use super::languages::Language;
use super::{Outline, Symbol, SymbolKind, docstrings};
use crate::change::{Source, overlapping};
use crate::text::secrets::{self, Context};
use crate::text::{self, words};

/// Nodes below this depth are not looked at.
const MAX_DEPTH: usize = 60;

struct Walk<'a> {
    definitions: Vec<(&'static str, SymbolKind)>,
    imports: Vec<&'static str>,
    source: &'a Source,
    changed: &'a [Range<usize>],
    max_symbols: usize,
    outline: Outline,
}

/// An empty range in `changed` is a place where the other side has lines.
pub fn read(
    language: &Language,
    tree: &Tree,
    source: &Source,
    changed: &[Range<usize>],
    max_symbols: usize,
) -> Outline {
    let definitions =
        language.definitions.iter().flat_map(|&(kind, nodes)| nodes.split(' ').map(move |node| (node, kind)));
    let mut walk = Walk {
        definitions: definitions.collect(),
        imports: language.imports.split(' ').collect(),
        source,
        changed,
        max_symbols,
        outline: Outline::default(),
    };
    walk.children(tree.root_node(), None, 0);
    walk.outline
}

fn rows_of(node: Node) -> Range<usize> {
    let end = node.end_position();
    node.start_position().row..end.row + usize::from(end.column > 0)
}

fn child_where<'t>(node: Node<'t>, wanted: impl Fn(&str) -> bool) -> Option<Node<'t>> {
    node.named_children(&mut node.walk()).find(|child| wanted(child.kind()))
}

/// Follows the fields by which grammars lead from a definition to its identifier.
pub(crate) fn name_of(mut node: Node) -> Option<Node> {
    for _ in 0..8 {
        if node.named_child_count() == 0 {
            return Some(node);
        }
        let by_field = ["name", "declarator", "left", "property", "pattern"]
            .iter()
            .find_map(|field| node.child_by_field_name(field));
        // Where the grammar names no field, the declarator follows the type.
        let by_field = by_field
            .or_else(|| child_where(node, |kind| kind.starts_with("variable_") || kind.ends_with("_declarator")));
        let holds_name = |kind: &str| ["identifier", "name", "type_identifier", "field_identifier"].contains(&kind);
        node = by_field.or_else(|| child_where(node, holds_name))?;
    }
    None
}

pub(crate) fn parameter_list(mut node: Node) -> Option<Node> {
    for _ in 0..4 {
        let list = node
            .child_by_field_name("parameters")
            .or_else(|| child_where(node, |kind| kind == "function_value_parameters"));
        if list.is_some() {
            return list;
        }
        node = ["declarator", "value", "right"].iter().find_map(|field| node.child_by_field_name(field))?;
    }
    None
}

impl Walk<'_> {
    fn text(&self, node: Node) -> &str {
        self.source.text.get(node.byte_range()).unwrap_or_default()
    }

    fn touches(&self, rows: &Range<usize>) -> bool {
        overlapping(self.changed, |changed| changed, rows).is_some()
    }

    fn children(&mut self, node: Node, parent: Option<usize>, depth: usize) {
        if depth > MAX_DEPTH {
            return;
        }
        for child in node.named_children(&mut node.walk()) {
            let rows = rows_of(child);
            if !self.touches(&rows) || self.outline.symbols.len() >= self.max_symbols {
                continue;
            }
            let kind = child.kind();
            if kind.ends_with("comment") || kind == "string" && node.kind() == "expression_statement" {
                if rows.len() > 1 {
                    self.outline.comments.push(rows.start + 1..rows.end);
                }
            } else if self.imports.contains(&kind) {
                self.outline.imports.push(rows);
            } else if let Some(symbol) =
                self.definition(child, kind, parent).or_else(|| self.named_test(child, kind, parent))
            {
                self.outline.symbols.push(symbol);
                self.children(child, Some(self.outline.symbols.len() - 1), depth + 1);
            } else if child.named_child_count() > 0 {
                self.children(child, parent, depth + 1);
            }
        }
    }

    fn definition(&self, node: Node, node_kind: &str, parent: Option<usize>) -> Option<Symbol> {
        use SymbolKind::{Extension, Field, Function, Module, Test, Type, Variable};
        let mut kind = self.definitions.iter().find(|row| row.0 == node_kind)?.1;
        let enclosing = parent.map(|at| &self.outline.symbols[at]);
        let list = parameter_list(node);
        let is_local = enclosing.is_some_and(|symbol| matches!(symbol.kind, Function | Test | Variable | Field));
        let body = node.child_by_field_name("body");
        match kind {
            Variable | Field if is_local => return None,
            Variable | Field if list.is_some() => kind = Function,
            Variable if enclosing.is_some_and(|symbol| symbol.kind == Type) => kind = Field,
            // `struct post *mail` uses a type and does not define it.
            Type if node_kind.ends_with("_specifier") && body.is_none() => return None,
            _ => {}
        }
        let value = node.child_by_field_name("value").map(|value| self.text(value));
        if value.is_some_and(|value| value.starts_with("require(")) {
            return None;
        }

        // An include guard.
        if node_kind == "preproc_def" && value.is_none() {
            return None;
        }

        let name_node = name_of(if kind == Extension { node.child_by_field_name("type")? } else { node })?;
        let mut name = self.text(name_node).trim_matches('`').to_owned();
        let parameter = |node: Node| Some(self.text(name_of(node)?).to_owned()).filter(|name| is_identifier(name));
        let mut parameters: Vec<String> = list
            .iter()
            .flat_map(|list| list.named_children(&mut list.walk()).filter_map(parameter).collect::<Vec<_>>())
            .collect();
        parameters.retain(|name| !["self", "cls", "void"].contains(&name.as_str()));

        let rows = rows_of(node);
        let name_row = name_node.start_position().row;
        if kind == Function && self.is_test(&name, rows.start, name_row) {
            kind = Test;
            if name.starts_with("TEST") {
                name = parameters.pop().unwrap_or(name);
            }
        }
        if !is_identifier(&name) && (kind != Test || name.contains(char::is_control)) {
            return None;
        }
        let receiver =
            node.child_by_field_name("receiver").and_then(|receiver| words::names(self.text(receiver)).last());
        let container = enclosing.filter(|symbol| matches!(symbol.kind, Type | Extension | Module));
        Some(Symbol {
            kind,
            name,
            owner: receiver.or(container.map(|symbol| symbol.name.as_str())).unwrap_or_default().to_owned(),
            parent,
            docstring: docstrings::of_definition(self.source, rows.start, body.map(|body| body.start_position().row)),
            rows,
            bytes: node.byte_range(),
            name_row,
            parameters,
        })
    }

    fn is_test(&self, name: &str, first_row: usize, name_row: usize) -> bool {
        let marks = ["#[test]", "::test", "@Test", "@ParameterizedTest", "[Test", "[Fact", "[Theory"];
        let header = self.source.span(&(first_row.saturating_sub(1)..name_row + 1));
        let after_test = ["test", "Test", "TEST"].iter().find_map(|prefix| name.strip_prefix(prefix));
        after_test.is_some_and(|rest| !rest.starts_with(char::is_lowercase))
            || marks.iter().any(|mark| text::clip(header, 400).contains(mark))
    }

    /// `it("retries twice", …)` and its kin.
    fn named_test(&self, node: Node, node_kind: &str, parent: Option<usize>) -> Option<Symbol> {
        if !["call_expression", "call"].contains(&node_kind) {
            return None;
        }
        let callee = self.text(node.named_child(0)?);
        if !["it", "test", "specify", "t.Run"].contains(&callee) {
            return None;
        }
        let title =
            node.child_by_field_name("arguments")?.named_child(0).filter(|first| first.kind().contains("string"))?;
        let name = text::clip(self.text(title).trim_matches(['"', '\'', '`']), 120);
        Some(Symbol {
            kind: SymbolKind::Test,
            name: text::one_line(&secrets::redact(name, Context::Text)),
            owner: String::new(),
            parent,
            rows: rows_of(node),
            bytes: node.byte_range(),
            name_row: title.start_position().row,
            parameters: Vec::new(),
            docstring: String::new(),
        })
    }
}

fn is_identifier(name: &str) -> bool {
    name.len() <= 80 && words::is_name(name) && name.chars().all(|c| c.is_alphanumeric() || "_$?!#".contains(c))
}
