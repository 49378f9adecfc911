//! What running some code may change.

use std::collections::BTreeSet;

use tree_sitter::Node;

use super::code::{Call, Code, FUNCTIONS, descend, field, unwrapped};
use super::condition::Atom;
use crate::text::among;

/// Node kinds that bind names, by the field that holds the names. An empty field is the whole node.
const BINDERS: [(&str, &str); 6] = [
    (
        "left",
        "assignment augmented_assignment for_statement for_in_clause assignment_expression compound_assignment_expr \
        short_var_declaration assignment_statement range_clause receive_statement augmented_assignment_expression \
        for_in_statement",
    ),
    ("pattern", "let_declaration let_condition for_expression match_arm"),
    (
        "name",
        "named_expression function_definition class_definition variable_declarator var_spec const_spec const_item \
        enhanced_for_statement instanceof_expression resource catch_formal_parameter function_declaration",
    ),
    ("alias", "type_switch_statement"),
    ("parameter", "catch_clause"),
    (
        "",
        "as_pattern_target case_pattern delete_statement import_statement import_from_statement inc_statement \
        dec_statement update_expression",
    ),
];

/// The binders that declare nothing.
const ASSIGNERS: &str = "assignment_expression compound_assignment_expr assignment_statement \
    augmented_assignment_expression inc_statement dec_statement update_expression";

/// Functions and methods that only look.
const PURE: &str = "len length size isinstance callable hasattr is_empty isEmpty is_none is_some equals isArray";

#[derive(Clone, Debug, Default)]
pub struct Effects {
    pub rebound: BTreeSet<String>,
    /// Handed to a call or assigned through, so that what they hold may have changed.
    disturbed: BTreeSet<String>,
    /// Rebound as new local variables.
    pub declared: BTreeSet<String>,
    /// Reachable from elsewhere: through a pointer, a closure or `global`.
    pub escaped: BTreeSet<String>,
    /// Fields, globals and what has escaped may have changed too.
    pub reaches_out: bool,
}

impl Effects {
    pub fn of(code: Code, node: Node) -> Self {
        let mut effects = Self::default();
        // The names in a call inside a call are known already.
        let (mut covered, mut closure_end) = (0, 0);
        descend(node, |child, _| {
            let (kind, text) = (child.kind(), code.of(child));
            if !child.is_named() || child.child_count() == 0 {
                return false;
            }
            if among(kind, FUNCTIONS) {
                closure_end = closure_end.max(child.end_byte());
            }
            for (name, _) in BINDERS.iter().filter(|row| among(kind, row.1)) {
                let targets = match *name {
                    "" => vec![child],
                    _ => child.children_by_field_name(name, &mut child.walk()).collect(),
                };
                for target in targets {
                    let names = effects.assign(code, target);
                    if !among(kind, ASSIGNERS) {
                        effects.declared.extend(names);
                    } else if child.start_byte() < closure_end {
                        effects.escaped.extend(names);
                    }
                    // A second name for the same thing may be used to change it.
                    let value = field(child, "right value").map(unwrapped).filter(|value| value.kind() == "identifier");
                    if unwrapped(target).kind() == "identifier" {
                        effects.disturbed.extend(value.map(|value| code.of(value).to_owned()));
                    }
                }
            }
            let takes_address = text.starts_with("&mut ") || kind == "unary_expression" && text.starts_with('&');
            if takes_address || among(kind, "global_statement nonlocal_statement") {
                let names = effects.assign(code, child);
                effects.escaped.extend(names);
            }
            let is_call = Call::of(child).is_some_and(|call| !among(code.of(call.name), PURE));
            if (is_call || among(kind, "macro_invocation await await_expression yield yield_expression"))
                && child.start_byte() >= covered
            {
                covered = child.end_byte();
                effects.disturbed.extend(code.names(child));
                effects.reaches_out = true;
            }
            true
        });
        effects
    }

    /// Returns the names that it rebinds.
    fn assign(&mut self, code: Code, target: Node) -> Vec<String> {
        let (target, mut names) = (unwrapped(target), Vec::new());
        self.reaches_out |= among(target.kind(), "unary_expression index_expression subscript_expression array_access");
        if among(
            target.kind(),
            "attribute subscript field_expression field_access member_expression selector_expression",
        ) {
            self.disturbed.extend(code.names(target));
            self.reaches_out = true;
            return names;
        }
        descend(target, |child, _| {
            if child.kind().contains("identifier") && child.child_count() == 0 || child.kind() == "self" {
                names.push(code.of(child).to_owned());
            }
            true
        });
        self.rebound.extend(names.iter().cloned());
        names
    }

    pub fn add(&mut self, other: &Self) {
        self.rebound.extend(other.rebound.iter().cloned());
        self.disturbed.extend(other.disturbed.iter().cloned());
        self.declared.extend(other.declared.iter().cloned());
        self.escaped.extend(other.escaped.iter().cloned());
        self.reaches_out |= other.reaches_out;
    }

    /// Whether a copy is cheap enough to make at every branch.
    pub fn is_small(&self) -> bool {
        self.rebound.len() + self.disturbed.len() < 200
    }

    /// Whether the atom is as true after these effects as before. `is_own` tells parameters and locals.
    pub fn spare(&self, atom: &Atom, is_own: impl Fn(&str) -> bool) -> bool {
        atom.names.iter().all(|name| {
            let is_constant = name.starts_with(char::is_uppercase);
            let is_shared = self.reaches_out && !is_constant && !is_own(name);
            !self.rebound.contains(name) && !is_shared && (atom.is_steady || !self.disturbed.contains(name))
        })
    }
}
