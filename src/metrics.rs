//! How close one subject is to another, from 0 to 100.

/// Lower-case runs of letters and digits, and each other mark that is not a space.
fn tokens(text: &str) -> Vec<String> {
    let mut found: Vec<String> = Vec::new();
    let mut in_word = false;
    for c in text.to_lowercase().chars() {
        match found.last_mut() {
            Some(word) if in_word && c.is_alphanumeric() => word.push(c),
            _ if c.is_whitespace() => {}
            _ => found.push(c.into()),
        }
        in_word = c.is_alphanumeric();
    }
    found
}

pub fn words(text: &str) -> Vec<String> {
    tokens(text).into_iter().filter(|token| token.starts_with(char::is_alphanumeric)).collect()
}

/// F1 of the longest common subsequence of two lists of `words`.
pub fn rouge_l(guess: &[String], truth: &[String]) -> f32 {
    let mut row = vec![0usize; truth.len() + 1];
    for word in guess {
        let mut diagonal = 0;
        for (at, other) in truth.iter().enumerate() {
            let longest = if word == other { diagonal + 1 } else { row[at].max(row[at + 1]) };
            diagonal = std::mem::replace(&mut row[at + 1], longest);
        }
    }
    200.0 * row[truth.len()] as f32 / (guess.len() + truth.len()).max(1) as f32
}

/// Sentence BLEU-4, add-one smoothed above unigrams (Tao et al., 2021).
pub fn b_norm(guess: &str, truth: &str) -> f32 {
    let (guess, truth) = (tokens(guess), tokens(truth));
    let log_precision = |n: usize| {
        let mut unmatched: Vec<&[String]> = truth.windows(n).collect();
        let hits = guess
            .windows(n)
            .filter_map(|gram| Some(unmatched.swap_remove(unmatched.iter().position(|other| *other == gram)?)))
            .count();
        let smoothing = usize::from(n > 1);
        ((hits + smoothing) as f32 / (guess.windows(n).len() + smoothing).max(1) as f32).ln()
    };
    let brevity = (1.0 - (truth.len() + 1) as f32 / (guess.len() + 1) as f32).min(0.0);
    100.0 * ((1..=4).map(log_precision).sum::<f32>() / 4.0 + brevity).exp()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_match_a_reference_implementation() {
        for (guess, truth, rouge, bleu) in [
            ("fix(cli): don't stop_early", "fix(cli): stop early", 80.00, 44.32),
            ("Add the the parser", "add the parser to the CLI", 60.00, 39.86),
            ("Bump to 1.2.3", "Release 1.2.3", 66.67, 67.21),
            ("one", "two", 0.00, 0.00),
        ] {
            assert!((rouge_l(&words(guess), &words(truth)) - rouge).abs() < 0.01, "{guess}");
            assert!((b_norm(guess, truth) - bleu).abs() < 0.01, "{guess}");
        }
    }
}
