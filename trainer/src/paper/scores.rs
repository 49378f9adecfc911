//! BLEU and METEOR, from NLTK.

use std::io::{Seek, Write};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use git_describe_change::text;

#[derive(Clone, Copy, Debug, serde::Deserialize)]
pub struct Scores {
    pub bleu: f64,
    pub meteor: f64,
}

/// The mean scores of each list of guesses against the truths.
pub fn of(python: &Path, truths: &[String], systems: &[Vec<String>]) -> Result<Vec<Scores>> {
    let mut input = tempfile::tempfile()?;
    input.write_all(&serde_json::to_vec(&Vec::from_iter(systems.iter().map(|guesses| (truths, guesses))))?)?;
    input.rewind()?;
    // `-P` keeps modules in the current folder, which may be the clone, from being imported.
    let output = Command::new(python).args(["-P", "-c", include_str!("score.py")]).stdin(input).output();
    let output = output.with_context(|| format!("cannot run {}", python.display()))?;
    ensure!(
        output.status.success(),
        "scoring needs Python 3.11 or later with NLTK (`pip install nltk`), and {} said: {}",
        python.display(),
        text::decode(&output.stderr).lines().last().unwrap_or_default()
    );
    Ok(serde_json::from_slice(&output.stdout)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[ignore = "needs NLTK"]
    fn scores_match_those_worked_out_by_hand() {
        let guesses = [vec!["Fixes a slow test".to_owned()]];
        let scores = of(Path::new("python3"), &["fix a slow parser".to_owned()], &guesses).unwrap()[0];
        // Two words of four and one pair of three match; by stem, three words in one run.
        let bleu = (2.0 / 4.0 * (1.0 / 3.0) * (0.01 / 2.0) * 0.01f64).powf(0.25);
        let meteor = 0.75 * (1.0 - 0.5 / 27.0);
        assert!((scores.bleu - bleu).abs() < 1e-9 && (scores.meteor - meteor).abs() < 1e-9, "{scores:?}");
    }
}
