//! Reading and comparing version numbers.

use super::Action;
use crate::text::pattern;

/// The first version in `^1.2`, `{ version = "1.2" }` or `>=1.2,<2`.
pub fn find(requirement: &str) -> Option<&str> {
    let found = pattern!(r"(?:^|[^A-Za-z0-9_.-])(v?[0-9]+(?:\.[0-9x]+)*(?:[-.]?[A-Za-z][A-Za-z0-9]*(?:\.[0-9]+)?)?)")
        .captures(requirement)?;
    Some(found.get(1)?.as_str())
}

pub fn direction(from: &str, to: &str) -> Action {
    let numbers = |version: &str| -> Vec<u64> {
        version.trim_start_matches('v').split(['.', '-']).map_while(|part| part.parse().ok()).collect()
    };
    let is_lower =
        numbers(to).iter().zip(&numbers(from)).find(|(to, from)| to != from).is_some_and(|(to, from)| to < from);
    if is_lower { Action::Downgrade } else { Action::Upgrade }
}

/// `version` or `__version__`, but not `python_version`.
pub fn names_own_version(key: &str) -> bool {
    let key = key.to_lowercase().replace(['_', '-'], "");
    ["version", "versionname", "versionprefix", "versionstring", "packageversion", "currentversion"]
        .contains(&key.as_str())
}
