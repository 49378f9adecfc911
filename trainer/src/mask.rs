//! Building the docstring mask (Loyola et al., section 3.2).
//!
//! One embedding relates code to its docstrings and another relates the words of messages and
//! docstrings. A piece of code's nearest words in the first have a medoid in the second.

use std::path::{Path, PathBuf};

use anyhow::Result;
use git_describe_change::model::mask::Mask;
use git_describe_change::model::vocabulary::Vocabulary;
use git_describe_change::text::words;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::corpus;

const DIMENSIONS: usize = 48;
const NEIGHBOURS: usize = 10;
const WINDOW: usize = 3;
const NEGATIVES: usize = 5;
const MIN_PAIRS: usize = 20;
const MAX_UPDATES: usize = 12_000_000;

type Vector = [f32; DIMENSIONS];
type Pair = (u16, u16);

fn dot(a: &Vector, b: &Vector) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn unit(vector: &Vector) -> Vector {
    let length = dot(vector, vector).sqrt().max(1e-9);
    vector.map(|value| value / length)
}

/// word2vec's skip-gram with negative sampling. Returns the centres' vectors, then the contexts'.
fn skip_gram(pairs: &[Pair], centre_count: usize, context_count: usize) -> [Vec<Vector>; 2] {
    let mut random = fastrand::Rng::with_seed(1);
    let mut centres: Vec<Vector> =
        (0..centre_count).map(|_| std::array::from_fn(|_| (random.f32() - 0.5) / DIMENSIONS as f32)).collect();
    let mut contexts = vec![[0.0; DIMENSIONS]; context_count];
    let updates = (5 * pairs.len()).min(MAX_UPDATES);
    for update in 0..updates {
        let rate = 0.04 * (1.0 - update as f32 / updates as f32);
        let (centre, context) = pairs[random.usize(..pairs.len())];
        let before = centres[usize::from(centre)];
        for draw in 0..=NEGATIVES {
            let other =
                &mut contexts[usize::from(if draw == 0 { context } else { pairs[random.usize(..pairs.len())].1 })];
            let error = rate * (f32::from(draw == 0) - 1.0 / (1.0 + (-dot(&before, other)).exp()));
            for ((centre, other), before) in centres[usize::from(centre)].iter_mut().zip(other).zip(before) {
                *centre += error * *other;
                *other += error * before;
            }
        }
    }
    [centres, contexts]
}

/// Pairs of a piece of code and a word of its docstring; and of two words near each other.
fn pairs_of(path: &Path, vocabulary: &Vocabulary) -> Result<[Vec<Pair>; 2]> {
    let ids = |text: &str| -> Vec<u16> {
        words::subwords(text).iter().filter_map(|word| vocabulary.id(word)).map(|id| id as u16).collect()
    };
    let (mut bilingual, mut prose) = (Vec::new(), Vec::new());
    let mut neighbours = |sentence: &[u16]| {
        for (at, &word) in sentence.iter().enumerate() {
            prose.extend(sentence[at + 1..].iter().take(WINDOW).flat_map(|&other| [(word, other), (other, word)]));
        }
    };
    let mut seen = FxHashSet::default();
    for example in corpus::load(path)? {
        neighbours(&ids(&example.subject));
        for (code, docstring) in example.documented.into_iter().filter(|pair| seen.insert(pair.1.clone())) {
            let sentence = ids(&docstring);
            neighbours(&sentence);
            for piece in words::names(&code).flat_map(|name| vocabulary.pieces(name)).filter(|&piece| piece != 0) {
                bilingual.extend(sentence.iter().map(|&word| (piece, word)));
            }
        }
    }
    Ok([bilingual, prose])
}

pub fn build(corpus: &[PathBuf], vocabulary: &Vocabulary) -> Result<Mask> {
    let files: Vec<_> = corpus.par_iter().map(|path| pairs_of(path, vocabulary)).collect::<Result<_>>()?;
    let [bilingual, prose] =
        [0, 1].map(|kind| files.iter().flat_map(|file| &file[kind]).copied().collect::<Vec<Pair>>());
    let (pieces, words) = (vocabulary.piece_count(), vocabulary.word_count());
    let ([code, documentation], [messages, _]) =
        rayon::join(|| skip_gram(&bilingual, pieces, words), || skip_gram(&prose, words, words));
    let [documentation, messages] =
        [documentation, messages].map(|vectors| vectors.iter().map(unit).collect::<Vec<_>>());

    let (mut piece_pairs, mut word_pairs) = (vec![0; pieces], vec![0; words]);
    for &(piece, word) in &bilingual {
        piece_pairs[usize::from(piece)] += 1;
        word_pairs[usize::from(word)] += 1;
    }
    let medoid = |(vector, pairs): (&Vector, &usize)| {
        let documented = (0..words).filter(|&word| word_pairs[word] >= MIN_PAIRS && *pairs >= MIN_PAIRS);
        let mut nearest: Vec<(f32, usize)> = documented.map(|word| (dot(vector, &documentation[word]), word)).collect();
        nearest.sort_by(|a, b| b.0.total_cmp(&a.0));
        nearest.truncate(NEIGHBOURS);
        let centrality =
            |word: usize| nearest.iter().map(|other| dot(&messages[word], &messages[other.1])).sum::<f32>();
        nearest.iter().map(|near| near.1).max_by(|&a, &b| centrality(a).total_cmp(&centrality(b))).unwrap_or(0) as u16
    };
    Ok(Mask {
        medoids: code.par_iter().zip(&piece_pairs).map(medoid).collect(),
        dimensions: DIMENSIONS,
        vectors: messages.as_flattened().iter().map(|value| (value * 127.0).round() as i8).collect(),
    })
}
