//! What a subject says was done, and whether a fact bears it out.

use crate::change::stem_and_extension;
use crate::digest::evidence::is_frame_word;
use crate::facts::{Action, Fact, Kind};
use crate::text::{among, subject, words};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    Add,
    Remove,
    Rename,
    Move,
    Replace,
    Upgrade,
    Fix,
    /// True of nearly any change.
    Update,
    Tidy,
    Document,
    Negate,
    Other,
}

pub const VERB_COUNT: usize = Verb::Other as usize + 1;

const VERB_STEMS: [(Verb, &str); 11] = [
    (Verb::Add, "add introduc implement creat support expos provid includ"),
    (Verb::Remove, "remov delet drop"),
    (Verb::Rename, "renam"),
    (Verb::Move, "move extract split"),
    (Verb::Replace, "replac use switch chang set make made"),
    (Verb::Upgrade, "bump upgrad releas prepar version"),
    (Verb::Fix, "fix correct handl"),
    (Verb::Update, "updat improv tweak adjust"),
    (Verb::Tidy, "refactor simplifi clean cleanup format reformat"),
    (Verb::Document, "document clarifi mention explain"),
    (Verb::Negate, "don't do avoid prevent disabl skip stop ignor never onli"),
];

pub struct Claim {
    pub verb: Verb,
    /// The sentence's words in lower case.
    pub names: Vec<String>,
    /// The stems of their subwords.
    pub stems: Vec<String>,
}

fn stems(text: &str) -> Vec<String> {
    words::subwords(text).iter().map(|part| words::stem(part)).collect()
}

impl Claim {
    pub fn of(subject: &str) -> Self {
        let sentence = subject::split_label(subject).1;
        let names: Vec<String> = words::names(sentence).map(str::to_lowercase).collect();
        let first = words::stem(names.first().map_or("", String::as_str));
        let verb = VERB_STEMS.iter().find(|row| among(&first, row.1)).map_or(Verb::Other, |row| row.0);
        Self { verb: if words::is_version(&first) { Verb::Upgrade } else { verb }, names, stems: stems(sentence) }
    }

    pub fn has(&self, stem: &str) -> bool {
        self.stems.iter().any(|own| own == stem)
    }

    /// The share of the text's subwords that the subject holds.
    pub fn coverage(&self, text: &str) -> f32 {
        let wanted = stems(text.strip_prefix('v').filter(|_| words::is_version(text)).unwrap_or(text));
        let held = |stem: &&String| self.has(stem) || self.has(&format!("v{stem}"));
        wanted.iter().filter(held).count() as f32 / wanted.len().max(1) as f32
    }

    pub fn names_part_of(&self, fact: &Fact) -> f32 {
        match fact.kind {
            Kind::Typo => f32::from(self.has("typo") || self.has("spell")),
            Kind::Formatting => f32::from(
                ["format", "reformat", "whitespac", "indent", "style", "fmt", "rustfmt", "gofmt"]
                    .iter()
                    .any(|stem| self.has(stem)),
            ),
            Kind::Year => f32::from(self.has("year") || self.has("copyright")),
            Kind::Link => f32::from(self.has("link") || self.has("url")),
            Kind::Comment => {
                f32::from(["comment", "doc", "document", "docstr", "javadoc"].iter().any(|stem| self.has(stem)))
            }
            Kind::File => self.coverage(stem_and_extension(if fact.name.is_empty() { &fact.to } else { &fact.name }).0),
            _ => self.coverage(fact.short_name()).max(self.coverage(&fact.to)),
        }
    }

    fn agrees_with(&self, fact: &Fact) -> bool {
        match fact.action {
            _ if fact.kind == Kind::Note => true,
            Action::Add => self.verb == Verb::Add || self.verb == Verb::Document && fact.kind == Kind::Section,
            Action::Remove => self.verb == Verb::Remove,
            Action::Rename => matches!(self.verb, Verb::Rename | Verb::Move),
            Action::Move => self.verb == Verb::Move,
            Action::Change | Action::Replace => matches!(self.verb, Verb::Replace | Verb::Rename | Verb::Update),
            Action::Upgrade => matches!(self.verb, Verb::Upgrade | Verb::Update | Verb::Replace),
            Action::Downgrade => self.has("downgrad") || self.has("pin"),
            Action::Edit => matches!(self.verb, Verb::Update | Verb::Fix | Verb::Tidy),
            Action::Revert => self.has("revert"),
        }
    }

    pub fn states(&self, fact: &Fact) -> bool {
        self.agrees_with(fact) && self.names_part_of(fact) > 0.6
    }

    /// It says that something came which in fact went, or that was there before; or the reverse.
    pub fn contradicts(&self, fact: &Fact) -> bool {
        let object = self.names.get(1).is_some_and(|object| {
            fact.name.eq_ignore_ascii_case(object) || self.names.len() <= 4 && self.names_part_of(fact) > 0.9
        });
        object
            && matches!(
                (self.verb, fact.action),
                (Verb::Add, Action::Remove | Action::Edit) | (Verb::Remove, Action::Add | Action::Edit)
            )
    }

    /// States the fact with all its names, and little besides.
    pub fn says_exactly(&self, fact: &Fact) -> bool {
        let needed = match (fact.action, fact.kind) {
            (_, Kind::Typo | Kind::Formatting) => vec![],
            (Action::Rename, _) => {
                vec![stem_and_extension(&fact.from).0, stem_and_extension(&fact.to).0]
            }
            (_, Kind::File) => vec![stem_and_extension(&fact.name).0, &fact.to],
            _ => vec![fact.short_name(), &fact.to],
        };
        let own = [&fact.name, &fact.from, &fact.to, &fact.owner].map(|text| stems(text)).concat();
        let is_extra = |name: &&String| {
            !is_frame_word(name) && !words::is_version(name) && !stems(name).iter().all(|stem| own.contains(stem))
        };
        let allowed = usize::from(matches!(fact.kind, Kind::Typo | Kind::Formatting));
        self.states(fact)
            && needed.iter().all(|text| text.is_empty() || self.coverage(text) == 1.0)
            && self.names.iter().skip(1).filter(is_extra).count() <= allowed
    }
}
