//! What a function declares, and what its documentation demands of its parameters.

use tree_sitter::Node;

use super::code::{Code, Span, field, parts, unwrapped};
use crate::change::Source;
use crate::syntax::{self, name_of, parameter_list};
use crate::text::{self, among, pattern};

const MAX_TYPE_BYTES: usize = 70;

#[derive(Clone, Debug)]
pub struct Parameter {
    /// Empty for a pattern, or for one that has no name.
    pub name: String,
    pub kind: Option<String>,
    /// The code of its default, and that as a sentence shows it.
    pub default: Option<(String, Option<String>)>,
    pub is_optional: bool,
    pub is_variadic: bool,
    pub is_keyword_only: bool,
    /// `be positive`, where the documentation says that it must.
    pub documented: Option<(String, Span)>,
    pub span: Span,
}

pub struct Signature {
    pub parameters: Vec<Parameter>,
    /// Whether it lists `self` or the like, which is not among the parameters.
    pub has_receiver: bool,
    /// How a Rust method takes `self`.
    pub borrowing: Option<&'static str>,
    pub result: Option<String>,
    pub throws: Vec<String>,
    pub is_async: bool,
    pub span: Span,
}

/// The type on one line, however it was wrapped.
fn type_text(code: Code, node: Node) -> String {
    let text = text::one_line(code.of(unwrapped(node))).replace("typing.", "");
    let text = pattern!(r"([(\[<]) |,? ([)\]>])").replace_all(&text, "$1$2");
    let text = text.trim_start_matches([':', '|', ' ']);
    // In Rust a single quote starts a lifetime.
    if code.dialect.is_dynamic { text.replace('\'', "\"") } else { text.to_owned() }
}

/// In quotes; None if it is too long to show.
pub fn shown_type(kind: &str) -> Option<String> {
    (kind.len() <= MAX_TYPE_BYTES && !kind.contains("//") && !kind.contains("/*")).then(|| format!("'{kind}'"))
}

impl Signature {
    /// `function` is the node that has the body.
    pub fn of(code: Code, source: &Source, definition: Node, function: Node) -> Option<Self> {
        let list = parameter_list(function)?;
        let mut parameters: Vec<Parameter> = parts(list)
            .into_iter()
            .filter(|node| !among(node.kind(), "keyword_separator positional_separator attribute_item self_parameter"))
            .flat_map(|node| parameters_in(code, node))
            .collect();
        let is_star = |node: &Node| code.dialect.is_dynamic && code.of(*node).starts_with('*');
        if let Some(star) = parts(list).into_iter().find(is_star) {
            let later = parameters.iter_mut().filter(|parameter| parameter.span.bytes.start > star.start_byte());
            later.for_each(|parameter| parameter.is_keyword_only = !parameter.is_variadic);
        }
        let borrowing = parts(list).into_iter().find(|node| node.kind() == "self_parameter").map(|node| code.of(node));
        let has_receiver = parameters.extract_if(.., |parameter| among(&parameter.name, "self cls this")).count() > 0;
        if let Some((text, span)) = documentation(code, source, definition, function) {
            for (name, demand) in demands(&text) {
                if let Some(parameter) = parameters.iter_mut().find(|parameter| parameter.name == name) {
                    parameter.documented = Some((demand, span.clone()));
                }
            }
        }
        let result = field(function, "return_type result type");
        let throws = parts(function).into_iter().filter(|part| part.kind() == "throws").flat_map(parts);
        let header = code.text.get(function.start_byte()..list.start_byte()).unwrap_or_default();
        let mut span = Span::of(list);
        span.rows.end = span.rows.end.max(result.map_or(0, |result| Span::of(result).rows.end));
        Some(Self {
            parameters,
            has_receiver,
            borrowing: borrowing.map(|text| match (text.contains('&'), text.contains("mut ")) {
                (false, _) => "self",
                (true, false) => "&self",
                (true, true) => "&mut self",
            }),
            result: result
                .map(|result| result_text(code, result))
                .filter(|kind| code.dialect.is_dynamic || !among(kind, "void ()")),
            throws: throws.map(|name| code.of(name).to_owned()).collect(),
            is_async: header.split_whitespace().any(|word| word == "async"),
            span,
        })
    }
}

/// Go's results may have names, which are no business of callers.
fn result_text(code: Code, result: Node) -> String {
    if result.kind() != "parameter_list" {
        return type_text(code, result);
    }
    let each = parts(result).into_iter().flat_map(|node| parameters_in(code, node));
    match &each.filter_map(|result| result.kind).collect::<Vec<_>>()[..] {
        [only] => only.clone(),
        kinds => format!("({})", kinds.join(", ")),
    }
}

/// A value's code without the choice of quotes, spaces or digit separators.
fn plain(value: &str) -> String {
    let is_number = value.starts_with(|c: char| c.is_ascii_digit());
    value.replace('\'', "\"").replace(|c: char| c.is_whitespace() || is_number && c == '_', "")
}

/// Go declares several at once: `a, b int`.
fn parameters_in(code: Code, node: Node) -> Vec<Parameter> {
    let target = field(node, "pattern left").unwrap_or(node);
    let is_rest = |node: Node| ["splat", "rest", "spread", "variadic"].iter().any(|word| node.kind().contains(word));
    let splat = parts(node).into_iter().chain([node]).find(|&part| is_rest(part));
    let is_destructured = target.kind().ends_with("_pattern") && splat.is_none();
    let mut names: Vec<Option<Node>> = node.children_by_field_name("name", &mut node.walk()).map(Some).collect();
    if names.is_empty() {
        let is_named = !is_destructured && node.kind() != "parameter_declaration";
        names.push(name_of(splat.unwrap_or(target)).filter(|_| is_named));
    }
    let default = field(node, "value right");
    let parameter = |name: Option<Node>| Parameter {
        name: name.map(|name| code.of(name)).filter(|name| *name != "_").unwrap_or_default().to_owned(),
        kind: field(node, "type").map(|kind| type_text(code, kind)),
        default: default.map(|value| (plain(code.of(value)), code.value(value))),
        is_optional: default.is_some() || splat.is_some() || node.kind() == "optional_parameter",
        is_variadic: splat.is_some(),
        is_keyword_only: false,
        documented: None,
        span: Span::of(node),
    };
    names.into_iter().map(parameter).collect()
}

/// The docstring, or else the comment above, on one line.
fn documentation(code: Code, source: &Source, definition: Node, function: Node) -> Option<(String, Span)> {
    let first = field(function, "body").and_then(|body| parts(body).first().copied()).map(unwrapped);
    let rows = match first.filter(|first| first.kind() == "string") {
        Some(docstring) => Span::of(docstring).rows,
        None => syntax::comment_above(source, definition.start_position().row)?,
    };
    let lines =
        code.text[source.offset(rows.start)..source.offset(rows.end)].lines().map(text::comments::strip_markers);
    let text = lines.map(|line| if line.is_empty() { "." } else { line }).collect::<Vec<_>>().join(" ");
    Some((format!("{text}."), Span { bytes: source.offset(rows.start)..source.offset(rows.end), rows }))
}

/// Each name, and what it must be: from "`a` must be…", or from "Must be…" in the entry for `a`.
fn demands(text: &str) -> impl Iterator<Item = (String, String)> {
    let direct = pattern!(r"(?:^|[.:] )(?:The )?(?:\{@code |[`*]*)(\w+)[`*}]* must ((?:not )?be [\w -]{1,50})\.");
    let listed = pattern!(
        r"(?:[:@]param (?:\{[^}]*\} )?(\w+):?|\b(\w+) \([^()]*\):)[^:@]*?(?:Must|[,;] must) ((?:not )?be [\w -]{1,50})\."
    );
    let found = direct.captures_iter(text).chain(listed.captures_iter(text));
    found.filter_map(|found| {
        let mut groups = found.iter().skip(1).flatten().map(|group| group.as_str().to_owned());
        groups.next().zip(groups.next())
    })
}
