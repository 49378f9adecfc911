//! Removing what looks like a secret before any later stage can copy it.

use std::borrow::Cow;

use super::pattern;

const QUOTES: [char; 3] = ['"', '\'', '`'];

/// In code only a quoted string can hold a secret; elsewhere any value can.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Context {
    Code,
    Text,
}

fn sensitive_name(line: &str) -> Option<regex::Match<'_>> {
    let names = pattern!(
        r"(?i-u:pass(word|wd|phrase)|[_.-]pass\b|pwd|secret|token|credential|bearer|authorization|(api|access|private|signing|encryption|license)[_. -]?key)[A-Za-z0-9_]*"
    );
    names.find(line)
}

pub fn mentions_secret(text: &str) -> bool {
    sensitive_name(text).is_some()
}

pub fn redact(line: &str, context: Context) -> Cow<'_, str> {
    let mut line = Cow::Borrowed(line);
    if let Some(name) = sensitive_name(&line) {
        let (head, tail) = line.split_at(name.end());
        let tail = tail.trim_start_matches(QUOTES);
        let value = match context {
            // The value may share the name's string, and in a shell it needs no quotes at all.
            Context::Code if tail.starts_with('=') || head.matches(QUOTES).count() % 2 == 1 => {
                tail.find(|c| c == ':' || c == '=' || QUOTES.contains(&c))
            }
            Context::Code => tail.find(QUOTES),
            Context::Text => tail.find([':', '=', '>', '"', '\'', '`']).or_else(|| {
                let has_digit = |word: &&str| word.contains(|c: char| c.is_ascii_digit());
                tail.find(tail.split_whitespace().take(2).find(has_digit)?)
            }),
        };
        if let Some(start) = if name.as_str().eq_ignore_ascii_case("bearer") { tail.find(' ') } else { value } {
            line = Cow::Owned(format!("{head}{}", &tail[..start]));
        }
    }
    if !has_opaque_value(&line) {
        return line;
    }
    let kept = |run: &regex::Captures| if is_opaque(&run[0]) { " ".to_owned() } else { run[0].to_owned() };
    Cow::Owned(long_runs().replace_all(&line, kept).into_owned())
}

fn long_runs() -> &'static regex::Regex {
    pattern!(r"://[^/@ ]+:[^/@ ]+@|[A-Za-z0-9+/_=-]{16,}")
}

pub fn has_opaque_value(text: &str) -> bool {
    long_runs().find_iter(text).any(|run| is_opaque(run.as_str()))
}

/// Keys and hashes switch between digits, capitals and small letters far more often than names do.
fn is_opaque(run: &str) -> bool {
    const PREFIXES: [&str; 12] =
        ["://", "AKIA", "ASIA", "AIza", "ghp_", "gho_", "github_pat_", "glpat-", "sk-", "sk_live", "xox", "eyJ"];
    let class = |byte: &u8| u8::from(byte.is_ascii_digit()) + 2 * u8::from(byte.is_ascii_uppercase());
    let switches = run.as_bytes().windows(2).filter(|pair| {
        let starts_word = pair[0].is_ascii_uppercase() && pair[1].is_ascii_lowercase();
        pair.iter().all(u8::is_ascii_alphanumeric) && class(&pair[0]) != class(&pair[1]) && !starts_word
    });
    let switches = switches.count();
    let has_digit = run.contains(|c: char| c.is_ascii_digit());
    let has_prefix = run.split('=').any(|part| PREFIXES.iter().any(|prefix| part.starts_with(prefix)));
    has_prefix || has_digit && switches * 5 >= run.len() || switches * 4 >= run.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secret_values_go() {
        for (line, context, secret) in [
            (r#"const DB_PASSWORD: &str = "hunter2";"#, Context::Code, "hunter2"),
            (r#"connect("host=db password=hunter2")"#, Context::Code, "hunter2"),
            (r#"{"apiKey": "swordfish"}"#, Context::Code, "swordfish"),
            (r#"headers.set("Authorization", "Bearer swordfish")"#, Context::Code, "swordfish"),
            (r#"curl -H "Bearer swordfish""#, Context::Code, "swordfish"),
            ("client_secret: swordfish", Context::Text, "swordfish"),
            ("the password is hunter2", Context::Text, "hunter2"),
            ("url = postgres://app:swordfish@db/app", Context::Text, "swordfish"),
            ("id = AKIAIOSFODNN7EXAMPLE", Context::Code, "AKIA"),
            ("x = 'q8Zr2LmP0vXa7Kd9TbW3'", Context::Code, "q8Zr"),
        ] {
            assert!(!redact(line, context).contains(secret), "{line}");
        }
    }

    #[test]
    fn ordinary_code_stays() {
        for line in
            ["let token = lexer.next_token();", "class Http2ConnectionPoolFactory {", "test_utf8_to_utf16_round_trip()"]
        {
            assert_eq!(redact(line, Context::Code), line);
        }
    }
}
