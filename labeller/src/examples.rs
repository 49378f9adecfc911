//! The code to annotate: a memory-mapped JSON array, of which only the places and names are kept.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{BufWriter, Write};
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use git_describe_change::change::{Blobs, MAX_FILE_BYTES, Role, Source};
use git_describe_change::contracts::htl::{self, Statement, Triple};
use git_describe_change::repository::Repository;
use git_describe_change::syntax::{Reader, SymbolKind};
use git_describe_change::text;
use memmap2::Mmap;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

#[derive(Serialize, Deserialize)]
pub struct Example {
    pub name: String,
    #[serde(alias = "sat")]
    pub code: String,
    /// What `explain --htl` finds.
    #[serde(default)]
    pub proposals: Vec<Triple>,
}

pub struct Examples {
    map: Mmap,
    places: Vec<Range<usize>>,
    numbers: HashMap<String, usize>,
}

impl Example {
    pub fn holds(&self, statement: &Statement) -> bool {
        let length = statement.content.chars().count();
        let found = self.code.chars().skip(statement.start).take(length);
        length > 0 && statement.start.checked_add(length) == Some(statement.end) && found.eq(statement.content.chars())
    }
}

impl Examples {
    pub fn open(path: &Path) -> Result<Self> {
        let file = if path.is_dir() { functions_of(path) } else { File::open(path).map_err(Into::into) };
        file.and_then(|file| Self::index(&file))
            .with_context(|| format!("cannot take examples from {}", path.display()))
    }

    fn index(file: &File) -> Result<Self> {
        // SAFETY: the file is only read, and is a data set that nothing rewrites while it is labelled.
        let map = unsafe { Mmap::map(file) }?;
        let json = str::from_utf8(&map).context("it is not UTF-8")?.trim_start_matches('\u{feff}');
        let (mut places, mut numbers) = (Vec::new(), HashMap::new());
        for item in serde_json::from_str::<Vec<&RawValue>>(json).context("it is not a JSON array")? {
            let example: Example = serde_json::from_str(item.get())
                .with_context(|| format!("item {} needs a \"name\" and its code in \"sat\"", places.len() + 1))?;
            ensure!(
                numbers.insert(example.name.clone(), places.len()).is_none(),
                "two items are named {}",
                example.name
            );
            let start = item.get().as_ptr().addr() - map.as_ptr().addr();
            places.push(start..start + item.get().len());
        }
        ensure!(!places.is_empty(), "it holds no functions");
        Ok(Self { map, places, numbers })
    }

    pub fn count(&self) -> usize {
        self.places.len()
    }

    pub fn number_of(&self, name: &str) -> Option<usize> {
        self.numbers.get(name).copied()
    }

    pub fn get(&self, number: usize) -> Result<Example> {
        let place = self.places.get(number).with_context(|| format!("there is no example {number}"))?;
        Ok(serde_json::from_slice(&self.map[place.clone()])?)
    }

    /// A puzzle brings no proposals, so they are made when it is shown.
    pub fn get_with_proposals(&self, number: usize) -> Result<Example> {
        let mut example = self.get(number)?;
        if example.proposals.is_empty() && example.code.starts_with("def ") {
            example.proposals = htl::triples("puzzle.py", &example.code, |_| true).unwrap_or_default();
        }
        Ok(example)
    }
}

/// The functions at HEAD, as a temporary file. Each one's name ends in a hash of its text, so that
/// labels stay with the version that they describe.
fn functions_of(path: &Path) -> Result<File> {
    let repository = Repository::open(path)?;
    let (mut file, mut reader) = (BufWriter::new(tempfile::tempfile()?), Reader::default());
    let mut separator = "";
    write!(file, "[")?;
    for (path, id) in repository.files(repository.head()?.context("it has no commits")?)? {
        let bytes = (Role::of(&path) == Role::Code).then(|| repository.read(id, MAX_FILE_BYTES)).flatten();
        let source = Source::verbatim(text::decode(&bytes.unwrap_or_default()).into_owned());
        let Some(parsed) = reader.read(&path, &source) else { continue };
        let triples = htl::triples(&path, &source.text, |_| true).unwrap_or_default();
        let (mut locate, mut seen) = (htl::statement_finder(&source.text), HashSet::new());
        for function in parsed.symbols.iter().filter(|symbol| symbol.kind == SymbolKind::Function) {
            let Statement { content: code, start, end } = locate(function.bytes.clone());
            let later = &triples[triples.partition_point(|triple| triple.statement.start < start)..];
            let mut proposals: Vec<Triple> =
                later.iter().take_while(|triple| triple.statement.end <= end).cloned().collect();
            for Triple { statement, .. } in &mut proposals {
                (statement.start, statement.end) = (statement.start - start, statement.end - start);
            }
            let name = format!("{path}:{}:{:08x}", function.name, text::stable_hash([code.as_bytes()]) as u32);
            if seen.insert(name.clone()) {
                write!(file, "{}", std::mem::replace(&mut separator, ","))?;
                serde_json::to_writer(&mut file, &Example { name, code, proposals })?;
            }
        }
    }
    write!(file, "]")?;
    Ok(file.into_inner()?)
}
