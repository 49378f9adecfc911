//! The whole trainer on a generated repository: mine, train, export, and run the result in ort.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use clap::Parser;
use git_describe_change::model::folder::Folder;
use git_describe_change::model::input::Steps;
use git_describe_change::model::onnx::{Network, Provider};
use git_describe_change::model::{Model, Voice};
use git_describe_change::text::stable_hash;
use tch::{Device, Tensor};

use crate::training::checkpoint::Checkpoint;
use crate::training::samples::Sample;
use crate::training::{loss, samples};
use crate::{Command as Trainer, corpus};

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
fn largest_gap(model: &Path, state: &Checkpoint, batch: &[&Sample]) -> f64 {
    let expected = loss::forward(state.progress.shape, state.weights(), batch, Device::Cpu).logits;
    let mut network = Network::open(Folder::At(model), Provider::Cpu).unwrap();
    let mut gap: f64 = 0.0;
    for (row, sample) in batch.iter().enumerate() {
        let mut decoding = network.encode(&sample.input, state.progress.shape.words as usize).unwrap();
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
    assert!(largest_gap(&workshop.path("float"), &state, &batch) < 1e-3);
    assert!(largest_gap(&workshop.path("int8"), &state, &batch) < 0.4);

    let mut model = Model::load(Folder::At(&workshop.path("int8")), Provider::Cpu).unwrap();
    let examples = corpus::load(&corpus::path(&workshop.path("corpus"), "google/gson")).unwrap();
    for example in &examples[130..] {
        assert_eq!(
            model.with_writer(&example.digest, |writer| writer.guess(Voice::Author, "", "")).unwrap()[0],
            example.subject
        );
    }

    workshop.run("train @corpus @again --from @float --steps 1 --muon-rate 0 --adam-rate 0");
    assert!(largest_gap(&workshop.path("float"), &workshop.checkpoint("again"), &batch) < 1e-3);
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
        let mut best =
            |voice| model.with_writer(&example.digest, |writer| writer.guess(voice, "", "")).unwrap().remove(0);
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
