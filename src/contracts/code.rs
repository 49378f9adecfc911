//! One side of a file as syntax nodes, and the little in which its language differs from the others.

use std::ops::Range;

use tree_sitter::Node;

use crate::change::{file_name, stem_and_extension};
use crate::text::{self, among};

/// Code longer than this is not quoted in a sentence.
const MAX_QUOTED: usize = 60;

pub const FUNCTIONS: &str = "function_definition lambda function_item closure_expression async_block func_literal \
    function_declaration function_expression generator_function arrow_function method_definition class_body \
    lambda_expression";
const NAMES: &str = "identifier self this shorthand_property_identifier shorthand_property_identifier_pattern";
const LITERALS: &str = "none null nil undefined true false integer float number string null_literal boolean_literal \
    integer_literal float_literal int_literal decimal_integer_literal decimal_floating_point_literal \
    hex_integer_literal string_literal interpreted_string_literal char_literal character_literal rune_literal";

pub struct Dialect {
    extensions: &'static str,
    /// Any value can be tested, and a missing type says nothing.
    pub is_dynamic: bool,
    /// What happens to an exception.
    pub raised: &'static str,
    /// A block's last expression is its value.
    pub has_tail_values: bool,
}

const DIALECTS: [Dialect; 4] = [
    Dialect { extensions: "py pyi", is_dynamic: true, raised: "raised", has_tail_values: false },
    Dialect { extensions: "js jsx mjs cjs ts tsx mts cts", is_dynamic: true, raised: "thrown", has_tail_values: false },
    Dialect { extensions: "go java", is_dynamic: false, raised: "thrown", has_tail_values: false },
    Dialect { extensions: "rs", is_dynamic: false, raised: "thrown", has_tail_values: true },
];

impl Dialect {
    pub fn of(path: &str) -> Option<&'static Self> {
        DIALECTS.iter().find(|dialect| among(stem_and_extension(file_name(path)).1, dialect.extensions))
    }
}

#[derive(Clone, Debug)]
pub struct Span {
    pub bytes: Range<usize>,
    pub rows: Range<usize>,
}

impl Span {
    pub fn of(node: Node) -> Self {
        Self { bytes: node.byte_range(), rows: node.start_position().row..node.end_position().row + 1 }
    }
}

#[derive(Clone, Copy)]
pub struct Code<'a> {
    pub path: &'a str,
    pub text: &'a str,
    pub dialect: &'static Dialect,
}

pub struct Call<'t> {
    pub receiver: Option<Node<'t>>,
    pub name: Node<'t>,
    pub arguments: Vec<Node<'t>>,
}

/// The first of these fields that the node has.
pub fn field<'t>(node: Node<'t>, names: &str) -> Option<Node<'t>> {
    names.split(' ').find_map(|name| node.child_by_field_name(name))
}

/// The named children, without comments.
pub fn parts(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).filter(|child| !child.kind().ends_with("comment")).collect()
}

/// What is inside parentheses and other wrappers of one thing.
pub fn unwrapped(mut node: Node) -> Node {
    const WRAPPERS: &str = "parenthesized_expression expression_statement expression_list type_annotation \
        lexical_declaration variable_declaration";
    while among(node.kind(), WRAPPERS)
        && let [only] = parts(node)[..]
    {
        node = only;
    }
    node
}

/// Visits the node and all below it, each with its field's name. Returning false skips a node's children.
pub fn descend<'t>(node: Node<'t>, mut visit: impl FnMut(Node<'t>, &str) -> bool) {
    let mut cursor = node.walk();
    loop {
        if visit(cursor.node(), cursor.field_name().unwrap_or_default()) && cursor.goto_first_child() {
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
        }
    }
}

impl<'t> Call<'t> {
    pub fn of(node: Node<'t>) -> Option<Self> {
        const CALLS: &str = "call call_expression method_invocation new_expression object_creation_expression";
        let callee = field(node, "function constructor name type").filter(|_| among(node.kind(), CALLS))?;
        Some(Self {
            receiver: field(node, "object").or_else(|| field(callee, "object operand value path")),
            name: field(callee, "attribute field property name").unwrap_or(callee),
            arguments: field(node, "arguments").map(parts).unwrap_or_default(),
        })
    }
}

impl<'a> Code<'a> {
    pub fn of(self, node: Node) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    /// The code on one line with double quotes for single ones; None if it is too long to show.
    pub fn shown(self, node: Node) -> Option<String> {
        let text = self.of(node);
        let is_fit = text.len() <= MAX_QUOTED && text.chars().all(text::is_printable) && !text.contains("  ");
        let has_single_strings = self.dialect.is_dynamic && text.contains('\'');
        match has_single_strings {
            true => (is_fit && !text.contains('"')).then(|| text.replace('\'', "\"")),
            false => is_fit.then(|| text.to_owned()),
        }
    }

    pub fn is_literal(self, node: Node) -> bool {
        let text = self.of(node);
        let is_interpolated = node.kind() == "string" && !text.starts_with(['"', '\'']);
        among(node.kind(), LITERALS) && !is_interpolated || text == "None" || text.parse::<i64>().is_ok()
    }

    /// A literal as it is, and other code in single quotes.
    pub fn value(self, node: Node) -> Option<String> {
        self.shown(node).map(|text| if self.is_literal(node) { text } else { format!("'{text}'") })
    }

    /// The variables that the code mentions: not members, keywords of arguments or functions called.
    pub fn names(self, node: Node) -> Vec<String> {
        let mut names = Vec::new();
        descend(node, |child, field| {
            if among(child.kind(), NAMES) && (child == node || !among(field, "attribute field function name macro")) {
                names.push(self.of(child).to_owned());
            }
            true
        });
        names
    }
}
