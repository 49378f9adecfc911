//! Finding a file's functions, and reading the contract of one.

use std::ops::Range;

use tree_sitter::Node;

use super::code::{Code, Dialect, descend, field};
use super::flow::Flow;
use super::signature::Signature;
use super::statements;
use crate::change::Source;
use crate::syntax::{Parsed, Reader, Symbol, SymbolKind};

/// One side of a file in a language whose contracts are read.
pub struct Side<'a> {
    pub code: Code<'a>,
    source: &'a Source,
    parsed: Parsed,
}

pub struct Contract {
    pub signature: Signature,
    pub flow: Flow,
    pub body_rows: Range<usize>,
}

impl<'a> Side<'a> {
    /// None for another language, or a file that takes too long to parse.
    pub fn read(path: &'a str, source: &'a Source, reader: &mut Reader) -> Option<Self> {
        let code = Code { path, text: &source.text, dialect: Dialect::of(path)? };
        Some(Self { code, source, parsed: reader.read(path, source)? })
    }

    pub fn functions(&self) -> impl Iterator<Item = &Symbol> {
        let is_in_test = |symbol: &Symbol| symbol.kind == SymbolKind::Test || symbol.name == "tests";
        let functions = self.parsed.symbols.iter().filter(|symbol| symbol.kind == SymbolKind::Function);
        functions.filter(move |function| !self.ancestors(function).any(is_in_test))
    }

    fn ancestors(&self, symbol: &Symbol) -> impl Iterator<Item = &Symbol> {
        let at = |parent: Option<usize>| parent.map(|at| &self.parsed.symbols[at]);
        std::iter::successors(at(symbol.parent), move |symbol| at(symbol.parent))
    }

    /// The names around a function, which with its own tell it from the others in the file.
    pub fn place(&self, function: &Symbol) -> String {
        self.ancestors(function).fold(function.owner.clone(), |place, symbol| format!("{}.{place}", symbol.name))
    }

    /// None if the function does not parse, jumps to labels or recovers from panics.
    pub fn contract(&self, symbol: &Symbol) -> Option<Contract> {
        let definition =
            self.parsed.tree.root_node().descendant_for_byte_range(symbol.bytes.start, symbol.bytes.end)?;
        let is_function = |node: &Node| field(*node, "parameters").is_some();
        let function = Some(definition).filter(is_function).or_else(|| field(definition, "value right"))?;
        let mut is_readable = !definition.has_error();
        descend(function, |node, _| {
            is_readable &= node.kind() != "goto_statement" && self.code.of(node) != "recover()";
            is_readable
        });
        let signature = Signature::of(self.code, self.source, definition, function).filter(|_| is_readable)?;
        let body = field(function, "body");
        let statements = body.map(|body| statements::of_body(self.code, body)).unwrap_or_default();
        let names = signature.parameters.iter().map(|parameter| parameter.name.clone());
        Some(Contract {
            flow: Flow::through(&statements, names.collect()),
            body_rows: statements.first().map_or(symbol.rows.end, |first| first.span.rows.start)..symbol.rows.end,
            signature,
        })
    }
}
