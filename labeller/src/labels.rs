//! The file of labels. It is only appended to, and a label is on disk before it counts as saved.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use git_describe_change::contracts::htl::{Annotation, Triple};

use crate::examples::{Example, Examples};

#[derive(Default)]
pub struct Labels {
    pub by_example: BTreeMap<usize, Vec<Triple>>,
    /// About code that the source does not hold, or holds more than once.
    pub unplaced: Vec<Triple>,
}

impl Labels {
    pub fn read(path: &Path, examples: &Examples) -> Result<Self> {
        let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        let (mut labels, mut nameless) = (Self::default(), Vec::new());
        let lines = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).split(|&byte| byte == b'\n');
        for (at, line) in lines.enumerate().filter(|(_, line)| !line.trim_ascii().is_empty()) {
            let place = || format!("{}, line {}", path.display(), at + 1);
            let Annotation { triple, source } = match serde_json::from_slice(line) {
                Err(error) if error.is_eof() => {
                    eprintln!("{}: passing over a line that was cut off", place());
                    continue;
                }
                parsed => parsed.with_context(place)?,
            };
            match examples.number_of(&source) {
                Some(number) => {
                    check(&examples.get(number)?, &triple).with_context(place)?;
                    labels.by_example.entry(number).or_default().push(triple);
                }
                None if source.is_empty() => nameless.push(triple),
                None => labels.unplaced.push(triple),
            }
        }
        labels.place_by_content(nameless, examples)?;
        Ok(labels)
    }

    /// The paper's own schema does not say which example a triple is about.
    fn place_by_content(&mut self, triples: Vec<Triple>, examples: &Examples) -> Result<()> {
        let needed = if triples.is_empty() { 0 } else { examples.count() };
        let all: Vec<Example> = (0..needed).map(|number| examples.get(number)).collect::<Result<_>>()?;
        for triple in triples {
            let mut holders = (0..needed).filter(|&number| all[number].holds(&triple.statement));
            match (holders.next(), holders.next()) {
                (Some(number), None) => self.by_example.entry(number).or_default().push(triple),
                _ => self.unplaced.push(triple),
            }
        }
        Ok(())
    }

    pub fn of(&self, example: usize) -> &[Triple] {
        self.by_example.get(&example).map_or(&[], Vec::as_slice)
    }
}

pub fn check(example: &Example, Triple { statement, .. }: &Triple) -> Result<()> {
    ensure!(!statement.content.is_empty(), "the span is empty");
    ensure!(
        example.holds(statement),
        "trContent is not what {} has from character {} to {}",
        example.name,
        statement.start,
        statement.end
    );
    Ok(())
}

pub struct Store {
    pub labels: Labels,
    file: File,
    /// False after a line that was cut off, or that an editor left open.
    ends_line: bool,
}

impl Store {
    pub fn open(path: &Path, examples: &Examples) -> Result<Self> {
        let file = File::options().create(true).append(true).open(path);
        let file = file.with_context(|| format!("cannot write {}", path.display()))?;
        file.try_lock().with_context(|| format!("another labeller is using {}", path.display()))?;
        let ends_line = fs::read(path)?.last().is_none_or(|&last| last == b'\n');
        Ok(Self { labels: Labels::read(path, examples)?, file, ends_line })
    }

    /// Saving the same label again changes nothing.
    pub fn save(&mut self, number: usize, example: Example, triple: Triple) -> Result<()> {
        if self.labels.of(number).contains(&triple) {
            return Ok(());
        }
        let annotation = Annotation { triple, source: example.name };
        let line = format!("{}{}\n", if self.ends_line { "" } else { "\n" }, annotation.to_line()?);
        self.ends_line = false;
        self.file.write_all(line.as_bytes()).and_then(|()| self.file.sync_data()).context("cannot save the label")?;
        self.ends_line = true;
        self.labels.by_example.entry(number).or_default().push(annotation.triple);
        Ok(())
    }
}
