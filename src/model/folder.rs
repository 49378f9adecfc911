//! The files of a model: embedded in the binary, or read from a folder.

use std::borrow::Cow;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::digest::View;
use crate::text;

pub const FORMAT_VERSION: u32 = 1;

pub const MANIFEST: &str = "manifest.json";
pub const ENCODER: &str = "encoder.onnx";
pub const DECODER: &str = "decoder.onnx";
pub const TOKENIZER: &str = "tokenizer.json";
pub const WORDS: &str = "words.txt";
pub const MASK: &str = "mask.bin";
pub const CHOOSER: &str = "chooser.json";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    pub format_version: u32,
    /// The model's share of each step's probabilities; the docstring mask has the rest.
    pub alpha: f32,
    /// Whether it has been taught literal sentences as well as authors' subjects.
    #[serde(default)]
    pub has_literal_voice: bool,
    #[serde(default)]
    pub view: View,
    /// The trainer's description of the network and its training. The binary does not read it.
    pub training: serde_json::Value,
}

#[derive(Clone, Copy)]
pub enum Folder<'a> {
    Embedded,
    At(&'a Path),
}

macro_rules! embedded {
    ($name:expr, $($file:literal),*) => {
        match $name {
            $($file => Some(&include_bytes!(concat!("../../models/", $file))[..]),)*
            _ => None,
        }
    };
}

impl Folder<'_> {
    pub fn read(self, name: &str) -> Result<Cow<'static, [u8]>> {
        match self {
            Self::At(folder) => {
                fs::read(folder.join(name)).map(Cow::Owned).with_context(|| format!("cannot read {name}"))
            }
            Self::Embedded => {
                let bytes = embedded!(
                    name,
                    "manifest.json",
                    "encoder.onnx",
                    "decoder.onnx",
                    "tokenizer.json",
                    "words.txt",
                    "mask.bin",
                    "chooser.json"
                );
                bytes.map(Cow::Borrowed).with_context(|| format!("no {name} is embedded"))
            }
        }
    }

    pub fn json<T: serde::de::DeserializeOwned>(self, name: &str) -> Result<T> {
        serde_json::from_str(&text::decode(&self.read(name)?)).with_context(|| format!("{name} is damaged"))
    }

    pub fn manifest(self) -> Result<Manifest> {
        let version = self.json::<serde_json::Value>(MANIFEST)?["format_version"].clone();
        ensure!(
            version == FORMAT_VERSION,
            "{MANIFEST} has format version {version}, and this release reads version {FORMAT_VERSION}"
        );
        let manifest: Manifest = self.json(MANIFEST)?;
        ensure!((0.0..=1.0).contains(&manifest.alpha), "alpha in {MANIFEST} must lie between 0 and 1");
        Ok(manifest)
    }

    pub fn vocabulary(self) -> Result<super::vocabulary::Vocabulary> {
        super::vocabulary::Vocabulary::new(&self.read(TOKENIZER)?, &text::decode(&self.read(WORDS)?))
    }
}
