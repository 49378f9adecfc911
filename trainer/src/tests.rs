//! The whole trainer on a generated repository: mine, train, export, and run the result in ort.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use clap::Parser;
use git_describe_change::backtest;
use git_describe_change::candidates::Suggester;
use git_describe_change::model::folder::Folder;
use git_describe_change::model::input::Steps;
use git_describe_change::model::onnx::{Network, Provider};
use git_describe_change::model::{Model, Voice};
use git_describe_change::repository::Repository;
use git_describe_change::settings::Settings;
use git_describe_change::text::stable_hash;
use tch::{Device, Tensor};

use crate::export::Parts;
use crate::network::onnx::Precision;
use crate::network::torch::{Weights, share};
use crate::network::{self, Encoder, Shape};
use crate::training::checkpoint::Checkpoint;
use crate::training::samples::Sample;
use crate::training::{loss, samples};
use crate::{Command as Trainer, corpus, mask, paper, vocabulary};

const TINY: &str =
    "--width 32 --heads 2 --inner-width 48 --encoder-layers 1 --decoder-layers 2 --words 12 --pieces 200 --batch 16";

/// A folder with a mined corpus of commits that each add or remove one documented function.
struct Workshop(tempfile::TempDir);

impl Workshop {
    fn new() -> Self {
        let workshop = Self(tempfile::tempdir().unwrap());
        let mut random = fastrand::Rng::with_seed(4);
        let (mut names, mut stream) = (Vec::<String>::new(), String::new());
        for time in 0..150 {
            let subject = if names.len() > 3 && random.bool() {
                format!("Remove {}", names.remove(random.usize(..names.len())))
            } else {
                names.push(format!("load_{}", (0..4).map(|_| random.lowercase()).collect::<String>()));
                format!("Add {}", names[names.len() - 1])
            };
            let source: String = names
                .iter()
                .map(|name| {
                    format!("def {name}(path):\n    \"\"\"Add the rows of {name}.\"\"\"\n    return {name}.rows\n\n")
                })
                .collect();
            stream += &format!(
                "commit refs/heads/main\ncommitter A <a@example.com> {time} +0000\ndata {}\n{subject}\n",
                subject.len()
            );
            stream += &format!("M 100644 inline store.py\ndata {}\n{source}\n", source.len());
        }
        let git = || {
            let mut git = Command::new("git");
            git.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).current_dir(workshop.path(""));
            git
        };
        assert!(git().args(["init", "--quiet", "--initial-branch=main", "google+gson"]).status().unwrap().success());
        let mut import =
            git().args(["-C", "google+gson", "fast-import", "--quiet"]).stdin(Stdio::piped()).spawn().unwrap();
        import.stdin.take().unwrap().write_all(stream.as_bytes()).unwrap();
        assert!(import.wait().unwrap().success());
        fs::write(workshop.path("list"), "\u{feff}# Saved on Windows\r\ngoogle/gson\r\n").unwrap();
        workshop.run("mine @list @ @corpus");
        workshop
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// `@name` is a path in the workshop.
    fn run(&self, line: &str) {
        let argument = |word: &str| word.strip_prefix('@').map_or(word.into(), |name| self.path(name));
        Trainer::parse_from(["trainer"].into_iter().chain(line.split(' ')).map(argument)).run().unwrap();
    }

    fn repository(&self) -> Repository {
        Repository::open(&self.path("google+gson")).unwrap()
    }

    /// The candidates and their chances for the newest commits, as the hook would find them.
    fn suggestions(&self, model: &str, batch_size: usize) -> Vec<Vec<(String, f32)>> {
        let (repository, settings) = (self.repository(), Settings::default());
        let replays = backtest::replay(&repository, repository.head().unwrap(), 150, &settings, |age, _| age % 15 == 0);
        let replays: Vec<_> = replays.map(Result::unwrap).collect();
        let mut suggester = Suggester::load(Some(&self.path(model)), Provider::Cpu).unwrap();
        suggester.model.set_batch_size(batch_size);
        let ranked =
            suggester.suggest_each(&Vec::from_iter(replays.iter().map(|replay| &replay.situation)), "").unwrap();
        ranked.into_iter().map(|pool| pool.into_iter().map(|one| (one.subject, one.verdict.keep)).collect()).collect()
    }

    fn checkpoint(&self, name: &str) -> Checkpoint {
        Checkpoint::load(&self.path(name), Device::Cpu).unwrap().unwrap()
    }

    fn samples(&self, state: &Checkpoint) -> Vec<Sample> {
        samples::load(
            &corpus::list(&self.path("corpus")).unwrap(),
            &state.progress.vocabulary.open().unwrap(),
            &Default::default(),
        )
        .unwrap()
    }
}

/// The largest gap between ort's logits, step by step, and the trainer's for a padded batch.
fn largest_gap(model: &Path, trained: impl Into<network::Network>, weights: Weights, batch: &[&Sample]) -> f64 {
    let trained = trained.into();
    let expected = loss::forward(trained, weights, batch, Device::Cpu).logits;
    let mut network = Network::open(Folder::At(model), Provider::Cpu).unwrap();
    let mut gap: f64 = 0.0;
    for (row, sample) in batch.iter().enumerate() {
        let mut decoding = network.encode(&[&sample.input], trained.shape.words as usize).unwrap();
        for step in 0..sample.words.len() {
            let mut steps = Steps::default();
            sample.input.write_step(&sample.words[..=step], sample.input.words.len(), &mut steps);
            let found = decoding.step(step, &[0], steps).unwrap();
            for (found, expected) in
                [(found.words, &expected.words), (found.copies, &expected.copies), (found.forms, &expected.forms)]
            {
                let expected = expected.get(row as i64).get(step as i64).narrow(0, 0, found.len() as i64);
                gap = gap.max((Tensor::from_slice(&found) - expected).abs().max().double_value(&[]));
            }
        }
    }
    gap
}

#[test]
fn a_tiny_model_learns_to_copy_and_runs_the_same_in_ort() {
    let workshop = Workshop::new();
    workshop.run(&format!("train @corpus @run --steps 150 {TINY}"));
    workshop.run("export @corpus @run @float --precision float");
    workshop.run("export @corpus @run @int8");
    let state = workshop.checkpoint("run");
    let samples = workshop.samples(&state);
    let batch = [&samples[0], &samples[40], &samples[90]];
    assert_ne!(batch[0].input.words.len(), batch[1].input.words.len(), "the batch should need padding");
    assert!(largest_gap(&workshop.path("float"), state.progress.shape, state.weights(), &batch) < 1e-3);
    assert!(largest_gap(&workshop.path("int8"), state.progress.shape, state.weights(), &batch) < 0.4);

    let mut model = Model::load(Folder::At(&workshop.path("int8")), Provider::Cpu).unwrap();
    let examples = corpus::load(&corpus::path(&workshop.path("corpus"), "google/gson")).unwrap();
    for example in &examples[130..] {
        assert_eq!(model.likeliest(&example.digest, Voice::Author).unwrap(), example.subject);
    }

    let [alone, together] = [1, 4].map(|size| workshop.suggestions("float", size).concat());
    assert_eq!(alone.len(), together.len());
    for (alone, together) in alone.iter().zip(&together) {
        assert!(alone.0 == together.0 && (alone.1 - together.1).abs() < 1e-3, "{alone:?} is {together:?} in a batch");
    }

    workshop.run("train @corpus @again --from @float --steps 1 --muon-rate 0 --adam-rate 0");
    assert!(
        largest_gap(&workshop.path("float"), state.progress.shape, workshop.checkpoint("again").weights(), &batch)
            < 1e-3
    );
}

#[test]
fn a_file_from_a_model_of_another_shape_is_named() {
    let workshop = Workshop::new();
    workshop.run(&format!("train @corpus @run --steps 1 {TINY}"));
    let example = corpus::load(&corpus::path(&workshop.path("corpus"), "google/gson")).unwrap().remove(0);
    for name in ["decoder.onnx", "mask.bin"] {
        workshop.run("export @corpus @run @mixed");
        fs::write(workshop.path("mixed").join(name), Folder::Embedded.read(name).unwrap()).unwrap();
        let model = Model::load(Folder::At(&workshop.path("mixed")), Provider::Cpu);
        let error = model.and_then(|mut model| model.likeliest(&example.digest, Voice::Author)).unwrap_err();
        assert!(error.to_string().starts_with(name), "{error:#}");
    }
}

#[test]
fn sentences_teach_a_second_voice() {
    let workshop = Workshop::new();
    let examples = corpus::load(&corpus::path(&workshop.path("corpus"), "google/gson")).unwrap();
    let sentence = |example: &corpus::Example| format!("{} store.py", example.subject.split(' ').next().unwrap());
    let row = |example: &corpus::Example| {
        format!("google/gson\t{:x}\t{}\n", stable_hash([example.subject.as_bytes()]), sentence(example))
    };
    fs::write(workshop.path("sentences"), examples[..140].iter().map(row).collect::<String>()).unwrap();
    workshop.run(&format!("train @corpus @run --steps 200 --sentences @sentences {TINY}"));
    workshop.run("export @corpus @run @model");
    let mut model = Model::load(Folder::At(&workshop.path("model")), Provider::Cpu).unwrap();
    for example in &examples[140..] {
        let mut best = |voice| model.likeliest(&example.digest, voice).unwrap();
        assert_eq!([best(Voice::Author), best(Voice::Literal)], [example.subject.clone(), sentence(example)]);
    }
}

#[test]
fn a_resumed_run_ends_with_the_same_weights_and_each_has_a_gradient() {
    let workshop = Workshop::new();
    workshop.run(&format!("train @corpus @whole --steps 12 {TINY}"));
    workshop.run(&format!("train @corpus @halves --steps 12 --until 5 {TINY}"));
    assert_eq!(workshop.checkpoint("halves").progress.steps, 5);
    workshop.run(&format!("train @corpus @halves --steps 12 {TINY}"));
    for (whole, halves) in workshop.checkpoint("whole").slots.iter().zip(&workshop.checkpoint("halves").slots) {
        assert!(whole.weight.equal(&halves.weight), "{} differs", whole.name);
        assert!(whole.mean.abs().max().double_value(&[]) > 0.0, "{} got no gradient", whole.name);
    }
}

#[test]
fn each_of_the_papers_networks_learns_and_runs_the_same_in_ort() {
    let workshop = Workshop::new();
    let (commits, _) = paper::data::collect(&workshop.repository(), 100).unwrap();
    let examples: Vec<_> = commits.into_iter().map(|(_, example)| example).collect();
    let corpus = [workshop.path("paper")];
    corpus::save(&corpus[0], &examples).unwrap();
    let files = vocabulary::build(&corpus, 12, 200).unwrap();
    let vocabulary = files.open().unwrap();
    let mask = mask::build(&corpus, &vocabulary).unwrap();
    let mut samples: Vec<_> = examples.iter().map(|example| Sample::without_copies(example, &vocabulary)).collect();
    // A file with no docstring at all.
    samples[0].input.pieces[git_describe_change::digest::raw::CODE.start..].fill(Default::default());

    for encoder in [Encoder::Baseline, Encoder::Content, Encoder::Structure] {
        let network = network::Network { shape: Shape::of_paper(8, &vocabulary), paper: Some(encoder) };
        let [early, fitted] =
            [1, 6].map(|passes| paper::fitting::fit(network, &samples, &samples[..20], passes).unwrap());
        assert!(fitted.loss < early.loss, "{encoder:?}");
        for (name, weight) in &fitted.weights {
            assert!(!weight.equal(&early.weights[name]), "{name} of {encoder:?} got no gradient");
        }
        let (weights, training) = (&fitted.weights, serde_json::Value::Null);
        let parts = Parts { network, weights, vocabulary: &files, mask: &mask, has_literal_voice: false, training };
        parts.write(&workshop.path("model"), Precision::Float, 0.9).unwrap();
        let gap = largest_gap(&workshop.path("model"), network, share(weights), &Vec::from_iter(&samples[..6]));
        assert!(gap < 1e-4, "{encoder:?} differs by {gap}");
        assert!(workshop.suggestions("model", 4).iter().all(|pool| pool.len() > 1));
    }
}

#[test]
#[ignore = "needs NLTK"]
fn the_papers_protocol_leaves_a_model_that_the_hook_can_use() {
    let workshop = Workshop::new();
    workshop.run("paper @google+gson @out --width 8 --max-passes 2 --networks content");
    assert_eq!(workshop.suggestions("out/content", 1).len(), 10);
}

#[test]
fn tuning_changes_the_weights_and_the_mask_and_keeps_both_voices() {
    let workshop = Workshop::new();
    workshop.run("tune @google+gson @tuned");
    let tuned = workshop.path("tuned");
    for name in ["encoder.onnx", "mask.bin"] {
        assert_ne!(Folder::At(&tuned).read(name).unwrap(), Folder::Embedded.read(name).unwrap(), "{name}");
    }
    assert!(Folder::At(&tuned).manifest().unwrap().has_literal_voice);
    assert!(workshop.suggestions("tuned", 4).iter().take(9).all(|pool| pool[0].0.contains("load_")));
}
