//! Whether a change gives ground for the words of a subject.

use rustc_hash::FxHashSet;

use super::Digest;
use crate::text::{subject, words};

/// Words that hold a sentence together, or name an edit without saying what was edited.
const FRAME: &str = "a an the to of in on at by for from with without into as and or not no when if is are be it its that this \
    all some more new s t don doesn do does instead also only up out now via than but can should too again other few \
    add adds added adding remove removes removed removing fix fixes fixed fixing update updates updated updating \
    use uses used using make makes made change changes changed rename renamed move moved replace replaced bump bumped \
    upgrade upgraded drop delete deleted set support allow improve improved refactor simplify clean cleanup avoid \
    implement introduce extract switch handle document clarify mention tweak prepare create expose ensure correct \
    test tests doc docs documentation comment comments version release method methods function functions class file \
    files code dependency dependencies option parameter argument field variable import imports section example link \
    missing unused unnecessary";

pub fn is_frame_word(word: &str) -> bool {
    static WORDS: std::sync::LazyLock<FxHashSet<&str>> = std::sync::LazyLock::new(|| FRAME.split(' ').collect());
    WORDS.contains(word)
}

pub struct Evidence {
    stems: FxHashSet<String>,
}

/// Counts of the words that carry a subject's meaning.
#[derive(Clone, Copy, Debug, Default)]
pub struct Support {
    pub grounded: usize,
    pub ungrounded: usize,
}

impl Evidence {
    pub fn of(digest: &Digest) -> Self {
        let content = digest.tokens.iter().filter(|token| token.field.is_content());
        let stems = content.flat_map(|token| words::subwords(&token.text)).map(|part| words::stem(&part));
        Self { stems: stems.chain(digest.mentions.iter().map(|mention| mention.0.clone())).collect() }
    }

    pub fn has(&self, word: &str) -> bool {
        words::subwords(word).iter().all(|part| self.stems.contains(&words::stem(part)))
    }

    /// The label is left out: it follows the repository's habits, not the diff.
    pub fn support(&self, subject: &str) -> Support {
        let mut support = Support::default();
        for word in words::names(subject::split_label(subject).1) {
            if words::subwords(word).iter().all(|part| is_frame_word(part)) {
                continue;
            }
            *if self.has(word) { &mut support.grounded } else { &mut support.ungrounded } += 1;
        }
        support
    }
}
