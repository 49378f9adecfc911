//! The whole path from a repository to ranked subjects.

use anyhow::Result;

use crate::candidates::{Candidate, Suggester};
use crate::repository::Repository;
use crate::settings::Settings;
use crate::situation::{IndexHealth, Situation};
use crate::target::Target;

/// What the user adds to a request. Either may be empty.
#[derive(Clone, Copy, Default)]
pub struct Guidance<'a> {
    pub hint: &'a str,
    pub prefix: &'a str,
}

pub struct Suggestion {
    pub situation: Situation,
    pub index: IndexHealth,
    /// Best first, and never empty.
    pub candidates: Vec<Candidate>,
    pub suggester: Suggester,
}

impl Suggestion {
    /// None if nothing is changed.
    pub fn make(
        repository: &Repository,
        target: &Target,
        settings: &Settings,
        guidance: Guidance,
    ) -> Result<Option<Self>> {
        // Loading the runtime takes about as long as reading git, so the two run side by side.
        let (model, provider) = (settings.model.clone(), settings.provider);
        let loading = std::thread::Builder::new().spawn(move || Suggester::load(model.as_deref(), provider))?;
        let Some((mut situation, index)) = Situation::read(repository, target, settings)? else { return Ok(None) };
        situation.give_hint(guidance.hint);
        let mut suggester = loading.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        let candidates = suggester.suggest(&situation, guidance.prefix)?;
        Ok(Some(Self { situation, index, candidates, suggester }))
    }
}
