//! Splitting text into the words that the model reads and copies.

use rust_stemmers::{Algorithm, Stemmer};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Word<'a> {
    pub text: &'a str,
    /// No space stands before it.
    pub glued: bool,
}

/// What may join letters into one word.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grain {
    /// `max`, `-`, `depth`
    Atom,
    /// `max-depth`, `--force`, `1.2.3`, but `self`, `.`, `depth`
    Name,
    /// `src/walk.rs`, `Walk::new`, `.gitignore`
    Compound,
}

fn is_letter(c: char) -> bool {
    // Undecodable bytes stay inside their word, so that no fragment of it is taken for a word.
    c.is_alphanumeric() || c == '_' || c == char::REPLACEMENT_CHARACTER
}

fn letters(text: &str) -> usize {
    text.find(|c| !is_letter(c)).unwrap_or(text.len())
}

fn starts_like_number(text: &str) -> bool {
    text.strip_prefix('v').unwrap_or(text).starts_with(|c: char| c.is_ascii_digit())
}

fn word_length(text: &str, glued: bool, grain: Grain) -> usize {
    let leads: &[&str] = match grain {
        Grain::Atom => &[],
        Grain::Name => &["--"],
        Grain::Compound if glued => &["--"],
        Grain::Compound => &["--", ".", "@"],
    };
    let joins: &[&str] = match grain {
        Grain::Atom => &[],
        Grain::Name if starts_like_number(text) => &["-", "."],
        Grain::Name => &["-", "'"],
        Grain::Compound => &["-", "'", ".", "/", "::"],
    };
    let after = |rest: &str, marks: &[&str]| {
        let (mark, tail) = marks.iter().find_map(|mark| Some((mark, rest.strip_prefix(mark)?)))?;
        let run = letters(tail);
        let is_quote = *mark == "'" && !["t", "s", "re", "ve", "ll"].contains(&&tail[..run]);
        (run > 0 && !is_quote).then_some(mark.len() + run)
    };
    let mut end = after(text, leads).unwrap_or_else(|| letters(text));
    if end == 0 {
        let operator = ["::", "->", "=>", "==", "!=", "<=", ">=", "&&", "||", "()"];
        let first = text.chars().next().map_or(0, char::len_utf8);
        let selector = if text[first..].starts_with('\u{fe0f}') { 3 } else { 0 };
        return if operator.iter().any(|op| text.starts_with(op)) { 2 } else { first + selector };
    }
    while let Some(more) = after(&text[end..], joins) {
        end += more;
    }
    end
}

/// Words and punctuation marks, in order.
pub fn split(text: &str, grain: Grain) -> impl Iterator<Item = Word<'_>> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let trimmed = rest.trim_start();
        let glued = trimmed.len() == rest.len() && rest.len() != text.len();
        let (word, tail) = trimmed.split_at(word_length(trimmed, glued, grain));
        rest = tail;
        (!word.is_empty()).then_some(Word { text: word, glued })
    })
}

/// The identifiers, words and numbers of a line.
pub fn names(text: &str) -> impl Iterator<Item = &str> {
    split(text, Grain::Name).map(|word| word.text).filter(|text| is_name(text))
}

pub fn is_name(word: &str) -> bool {
    word.chars().any(char::is_alphanumeric)
}

/// `1.2`, `v4` or `2.0.0-rc.1`, but not `12`.
pub fn is_version(word: &str) -> bool {
    starts_like_number(word) && (word.starts_with('v') || word.contains('.'))
}

/// Equal but for case and a leading `v`, as `v1.2-RC1` and `1.2-rc1` are.
pub fn is_same_version(one: &str, other: &str) -> bool {
    one.trim_start_matches('v').eq_ignore_ascii_case(other.trim_start_matches('v'))
}

/// `parseHTTPHeader_v2` gives `parse`, `http`, `header`, `v2`.
pub fn subwords(text: &str) -> Vec<String> {
    let mut found = Vec::new();
    for run in text.split(|c: char| !c.is_alphanumeric()).filter(|run| !run.is_empty()) {
        let mut start = 0;
        let mut previous = ' ';
        let mut chars = run.char_indices().peekable();
        while let Some((at, c)) = chars.next() {
            let lower_follows = chars.peek().is_some_and(|(_, next)| next.is_lowercase());
            let is_plural = &run[at + c.len_utf8()..] == "s";
            if at > 0 && c.is_uppercase() && (previous.is_lowercase() || lower_follows && !is_plural) {
                found.push(run[start..at].to_lowercase());
                start = at;
            }
            previous = c;
        }
        found.push(run[start..].to_lowercase());
    }
    found
}

/// The English stem of a lower-case word.
pub fn stem(word: &str) -> String {
    Stemmer::create(Algorithm::English).stem(word).into_owned()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Case {
    Lower,
    Title,
    Upper,
    Mixed,
}

impl Case {
    pub const ALL: [Self; 4] = [Self::Lower, Self::Title, Self::Upper, Self::Mixed];

    pub fn of(word: &str) -> Self {
        let capitals = word.chars().filter(|c| c.is_uppercase()).count();
        match capitals {
            0 => Self::Lower,
            1 if word.starts_with(char::is_uppercase) => Self::Title,
            _ if word.contains(char::is_lowercase) => Self::Mixed,
            _ => Self::Upper,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(text: &str, grain: Grain) -> String {
        split(text, grain).map(|word| word.text).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn versions_paths_and_flags_are_single_words() {
        let text = "fix(cli): don't pass --max-depth to src/walk.rs in v1.2.3-rc.1.";
        assert_eq!(
            texts(text, Grain::Compound),
            "fix ( cli ) : don't pass --max-depth to src/walk.rs in v1.2.3-rc.1 ."
        );
        assert_eq!(texts("self.depth >= f('1.2.3')", Grain::Name), "self . depth >= f ( ' 1.2.3 ' )");
    }

    #[test]
    fn identifiers_split_at_case_changes() {
        assert_eq!(subwords("parseHTTPHeader_v2 URLs"), ["parse", "http", "header", "v2", "urls"]);
    }

    #[test]
    fn any_text_is_rebuilt_from_its_words() {
        let alphabet: Vec<char> = "aZv1_-.:/'@( é世♻\u{fe0f}".chars().collect();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let text: String = (0..20).map(|_| alphabet[random.usize(..alphabet.len())]).collect();
            let text = crate::text::one_line(&text);
            for grain in [Grain::Atom, Grain::Name, Grain::Compound] {
                let parts = split(&text, grain).flat_map(|word| [if word.glued { "" } else { " " }, word.text]);
                assert_eq!(parts.collect::<String>().trim_start(), text);
            }
        }
    }
}
