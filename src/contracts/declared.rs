//! How a function's signature changed.

use super::code::Dialect;
use super::signature::{Parameter, Signature, shown_type};
use super::{Remark, Whence};
use crate::facts::{Action, Fact};
use crate::text::{among, pattern, words};

pub struct Comparison<'a> {
    pub old: &'a Signature,
    pub new: &'a Signature,
    pub dialect: &'static Dialect,
    pub facts: &'a [Fact],
}

fn find<'a>(signature: &'a Signature, name: &str) -> Option<&'a Parameter> {
    signature.parameters.iter().find(|parameter| !name.is_empty() && parameter.name == name)
}

/// The parameters of one that the other lacks.
fn only_in<'a>(one: &'a Signature, other: &Signature) -> Vec<&'a Parameter> {
    one.parameters.iter().filter(|parameter| find(other, &parameter.name).is_none()).collect()
}

fn with_type(parameter: &Parameter) -> String {
    let kind = parameter.kind.as_deref().filter(|_| !parameter.is_variadic).and_then(shown_type);
    format!("'{}'{}", parameter.name, kind.map(|kind| format!(" of type {kind}")).unwrap_or_default())
}

impl Comparison<'_> {
    /// Whether a parameter may only have been renamed, so that its guards cannot be matched.
    pub fn may_rename(&self) -> bool {
        !only_in(self.old, self.new).is_empty() && !only_in(self.new, self.old).is_empty()
    }

    pub fn remarks(&self) -> Vec<Remark> {
        let mut remarks = self.arrivals_and_departures();
        for new in &self.new.parameters {
            let old = find(self.old, &new.name);
            let texts =
                old.into_iter().flat_map(|old| [self.kind(old, new), default(old, new), passing(old, new)]).flatten();
            remarks.extend(texts.map(|text| Remark::new(text, Whence::New, &new.span)));
            if let Some((demand, span)) = &new.documented
                && old.map_or(!self.may_rename(), |old| old.documented.as_ref().is_none_or(|old| old.0 != *demand))
            {
                let text = format!("its documentation now says that '{}' must {demand}", new.name);
                remarks.push(Remark::new(text, Whence::New, span));
            }
        }
        let whole = self.order().into_iter().chain(self.borrowing()).chain(self.result()).chain(self.manner());
        remarks.extend(whole.map(|text| Remark::new(text, Whence::New, &self.new.span)));
        remarks
    }

    fn arrivals_and_departures(&self) -> Vec<Remark> {
        let (gone, come) = (only_in(self.old, self.new), only_in(self.new, self.old));
        let is_irregular =
            |parameter: &&Parameter| parameter.name.is_empty() || parameter.is_variadic && gone.len() + come.len() > 1;
        if gone.iter().chain(&come).any(is_irregular) || self.old.has_receiver != self.new.has_receiver {
            return Vec::new();
        }
        if self.may_rename() {
            let ([old], [new]) = (&gone[..], &come[..]) else { return Vec::new() };
            let text = format!("now takes {} instead of {}", with_type(new), with_type(old));
            let remark = self.differing(&old.kind, &new.kind).map(|_| Remark::new(text, Whence::New, &new.span));
            return Vec::from_iter(remark);
        }
        // `**options` may have taken the name before, or take it from now on.
        let catches_all = |signature: &Signature| {
            self.dialect.is_dynamic && signature.parameters.iter().any(|parameter| parameter.is_variadic)
        };
        let arrival = |new: &&Parameter| {
            let text = match new.default.as_ref().and_then(|default| default.1.as_ref()) {
                Some(value) => format!("now takes {}, which defaults to {value}", with_type(new)),
                None if new.is_variadic => format!("now takes further arguments as '{}'", new.name),
                None if new.is_optional => format!("now takes an optional {}", with_type(new)),
                None => format!("now takes {}", with_type(new)),
            };
            Remark::new(text, Whence::New, &new.span)
        };
        let departure =
            |old: &&Parameter| Remark::new(format!("no longer takes '{}'", old.name), Whence::Old, &old.span);
        let arrivals = come.iter().filter(|_| !catches_all(self.old)).map(arrival);
        arrivals.chain(gone.iter().filter(|_| !catches_all(self.new)).map(departure)).collect()
    }

    /// The old type and the new one in quotes, unless they may be two spellings of the same.
    fn differing(&self, old: &Option<String>, new: &Option<String>) -> Option<[String; 2]> {
        let (old, new) = old.as_ref().zip(new.as_ref())?;
        let is_renamed = |fact: &Fact| {
            fact.action == Action::Rename && words::names(old).any(|name| name == fact.from) && new.contains(&fact.to)
        };
        let differ = self.essence(old) != self.essence(new) && !self.facts.iter().any(is_renamed);
        shown_type(old).zip(shown_type(new)).filter(|_| differ).map(Into::into)
    }

    /// A type without qualifiers, lifetimes, or the choice between `Optional[a]` and `a | None`.
    fn essence(&self, kind: &str) -> Vec<String> {
        let kind = kind.replace("interface{}", "any").replace("Optional[", "None|[");
        let bare = pattern!(r"\w+(\.|::)|<'\w+>|'\w+,? ?").replace_all(&kind, "");
        let tokens = pattern!(r"\w+|[&*]|\[\]").find_iter(&bare).map(|token| token.as_str());
        let mut essence: Vec<String> = tokens.filter(|token| !among(token, "Union dyn")).map(str::to_owned).collect();
        if self.dialect.is_dynamic {
            essence = essence.iter().map(|token| token.to_lowercase()).collect();
            essence.sort();
        }
        essence
    }

    fn kind(&self, old: &Parameter, new: &Parameter) -> Option<String> {
        let [from, to] = self.differing(&old.kind, &new.kind).filter(|_| old.is_variadic == new.is_variadic)?;
        Some(format!("'{}' is now declared as {to} instead of {from}", new.name))
    }

    fn order(&self) -> Option<String> {
        let shared = |one: &Signature, other: &Signature| -> Vec<String> {
            let names = one.parameters.iter().filter(|parameter| {
                find(other, &parameter.name).is_some_and(|twin| !twin.is_keyword_only && !parameter.is_keyword_only)
            });
            names.map(|parameter| format!("'{}'", parameter.name)).collect()
        };
        let (old, new) = (shared(self.old, self.new), shared(self.new, self.old));
        old.iter().zip(&new).find(|(old, new)| old != new).map(|(old, new)| format!("{new} now comes before {old}"))
    }

    fn borrowing(&self) -> Option<String> {
        let (old, new) = self.old.borrowing.zip(self.new.borrowing).filter(|(old, new)| old != new)?;
        Some(format!("now takes '{new}' instead of '{old}'"))
    }

    fn result(&self) -> Option<String> {
        match (&self.old.result, &self.new.result) {
            (old @ Some(_), new @ Some(_)) => {
                let [from, to] =
                    self.differing(old, new).filter(|types| !types.iter().any(|kind| kind.contains("Self")))?;
                let verb = if self.dialect.is_dynamic { "is now declared to return" } else { "now returns" };
                Some(format!("{verb} {to} instead of {from}"))
            }
            _ if self.dialect.is_dynamic => None,
            (None, Some(new)) => Some(format!("now returns {}", shown_type(new)?)),
            (Some(old), None) => Some(format!("no longer returns {}", shown_type(old)?)),
            (None, None) => None,
        }
    }

    fn manner(&self) -> Vec<String> {
        let (old, new) = (self.old, self.new);
        let thrown = |one: &Signature, other: &Signature, when: &str| -> Vec<String> {
            let names = one.throws.iter().filter(|name| !other.throws.contains(name));
            names.map(|name| format!("{when} declares that it throws {name}")).collect()
        };
        let timing =
            (old.is_async != new.is_async).then_some(if new.is_async { "is now async" } else { "is no longer async" });
        [thrown(new, old, "now"), thrown(old, new, "no longer"), Vec::from_iter(timing.map(str::to_owned))].concat()
    }
}

fn passing(old: &Parameter, new: &Parameter) -> Option<String> {
    let ways =
        [(old.is_variadic, new.is_variadic, "variadic"), (old.is_keyword_only, new.is_keyword_only, "keyword-only")];
    let (_, is_so, way) = ways.into_iter().find(|(before, after, _)| before != after)?;
    Some(format!("'{}' is {} {way}", new.name, if is_so { "now" } else { "no longer" }))
}

fn default(old: &Parameter, new: &Parameter) -> Option<String> {
    let name = &new.name;
    match (&old.default, &new.default) {
        (Some((from, _)), Some((to, _))) if from == to => None,
        (Some((_, from)), Some((_, to))) => {
            Some(format!("'{name}' now defaults to {} instead of {}", to.as_ref()?, from.as_ref()?))
        }
        (None, Some((_, to))) => Some(format!("'{name}' now defaults to {}", to.as_ref()?)),
        _ if old.is_variadic != new.is_variadic => None,
        _ if old.is_optional && !new.is_optional => Some(format!("'{name}' is no longer optional")),
        _ if new.is_optional && !old.is_optional => Some(format!("'{name}' is now optional")),
        _ => None,
    }
}
