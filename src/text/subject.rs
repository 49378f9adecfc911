//! The parts of a commit subject.

use super::{one_line, pattern, words};

/// The subject without what belongs to one commit alone: issue numbers, tickets and CI flags.
pub fn clean(subject: &str) -> String {
    let reference = pattern!(
        r"[,;]? *[(\[]?(?i-u:\b(fix(es|ed)?|close[sd]?|resolves?|refs?|see|issue|gh)\b)?:? *#[0-9]+[)\]]?|(?i-u:\[(ci skip|skip ci)\])"
    );
    let subject = match ticket(subject) {
        Some(span) => format!("{} {}", &subject[..span.start], &subject[span.end..]),
        None => subject.to_owned(),
    };
    let subject = if subject.contains(['#', '[']) { reference.replace_all(&subject, "").into_owned() } else { subject };
    let subject = one_line(&subject);
    // A colon that opens a shortcode such as `:bug:` stays.
    let subject = subject.strip_prefix(": ").unwrap_or(&subject);
    subject.trim_end_matches([' ', '.', ':', '-', ',']).trim_start_matches([' ', '-', ',']).to_owned()
}

/// Where a ticket such as `PAY-482` stands, with its brackets: first, or last in brackets.
pub fn ticket(subject: &str) -> Option<std::ops::Range<usize>> {
    if !subject.contains('-') {
        return None;
    }
    let found =
        pattern!(r"^[(\[]?[A-Z][A-Z0-9]+-[0-9]+[)\]]?( -|:)? | [(\[][A-Z][A-Z0-9]+-[0-9]+[)\]]$").find(subject)?;
    let is_standard =
        ["UTF-", "SHA-", "ISO-", "RFC-", "PEP-", "CVE-", "PSR-"].iter().any(|name| found.as_str().contains(name));
    (!is_standard).then(|| found.range())
}

pub fn after_ticket(subject: &str) -> &str {
    let could_lead = subject.split(' ').next().is_some_and(|first| first.contains('-'));
    let leading = could_lead.then(|| ticket(subject)).flatten().filter(|span| span.start == 0);
    leading.map_or(subject, |span| subject[span.end..].trim_start())
}

/// False for `wip`, `fixup! …` and the like, which teach nothing.
pub fn is_informative(subject: &str) -> bool {
    let lower = subject.to_lowercase();
    let placeholder =
        ["wip ", "wip:", "fixup!", "squash!", "amend!", "merge branch", "merge pull", "merge remote", "revert \""];
    !placeholder.iter().any(|start| lower.starts_with(start))
        && (words::names(subject).nth(1).is_some() || words::is_version(subject))
}

/// Splits `fix(cli): do it`, `[docs] do it` or `✨ do it` after the label and its space.
pub fn split_label(subject: &str) -> (&str, &str) {
    let mut end = 0;
    let first = subject.split(' ').next().unwrap_or_default();
    let is_shortcode = first.len() > 2 && first.starts_with(':') && first.ends_with(':');
    if first.len() < subject.len() && (is_shortcode || !first.is_ascii() && !words::is_name(first)) {
        end = first.len() + 1;
    }
    let rest = &subject[end..];
    let closer = if rest.starts_with('[') { "] " } else { ": " };
    if let Some(at) = rest.find(closer)
        && at <= 40
        && rest[..at].split(' ').filter(|part| !part.ends_with(',')).count() <= 1
    {
        end += at + 2;
    }
    subject.split_at(end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn references_and_tickets_are_dropped() {
        assert_eq!(clean("PAY-482: Retry refunds (#12)."), "Retry refunds");
        assert_eq!(clean("Retry refunds, fixes #12 [ci skip]"), "Retry refunds");
        assert_eq!(clean("UTF-8 names work"), "UTF-8 names work");
    }

    #[test]
    fn labels_are_split_off() {
        assert_eq!(split_label("fix(cli)!: stop"), ("fix(cli)!: ", "stop"));
        assert_eq!(split_label("✨ Add it"), ("✨ ", "Add it"));
        assert_eq!(split_label("[docs] Add it"), ("[docs] ", "Add it"));
        assert_eq!(split_label("Add a note: why"), ("", "Add a note: why"));
    }
}
