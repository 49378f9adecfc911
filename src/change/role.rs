//! What a file is for, judged by its path.

use super::{file_name, folder, stem_and_extension};
use crate::text::among;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Code,
    Test,
    Docs,
    Changelog,
    Manifest,
    Build,
    Ci,
    Config,
    Lock,
    Generated,
    /// Binary, too large to read, or a store of secrets.
    Asset,
    Submodule,
}

const SETTINGS: &str = "toml yaml yml json ini cfg conf properties xml";

impl Role {
    pub fn of(path: &str) -> Self {
        let cased_stem = stem_and_extension(file_name(path)).0;
        let path = path.to_lowercase();
        let name = file_name(&path);
        let (stem, extension) = stem_and_extension(name);
        let under = |folders: &str| folder(&path).split('/').any(|part| among(part, folders));
        let is_prose = among(extension, "md markdown mdx rst txt adoc asciidoc rdoc org pod");

        if among(extension, "lock lockb lockfile")
            || name.contains("-lock.")
            || name.contains(".lock.")
            || among(name, "go.sum npm-shrinkwrap.json package.resolved")
        {
            Self::Lock
        } else if among(
            extension,
            "png jpg jpeg gif ico svg webp pdf woff woff2 ttf zip gz jar onnx ipynb pem key p12 crt env",
        ) || stem == "env" && name.starts_with('.')
            || among(stem, "secrets secret credentials") && (extension.is_empty() || among(extension, SETTINGS))
            || among(name, ".netrc .pgpass .htpasswd id_rsa id_ed25519 id_ecdsa")
        {
            Self::Asset
        } else if under("node_modules vendor third_party")
            || name.contains(".min.")
            || name.contains(".pb.")
            || among(extension, "map snap")
        {
            Self::Generated
        } else if (is_prose || extension.is_empty() || among(extension, "bugfix feature"))
            && (among(stem, "changelog changes history news releases release-notes release_notes")
                || under("changelog changelog.d changes newsfragments .changeset"))
        {
            Self::Changelog
        } else if among(
            name,
            "cargo.toml package.json pyproject.toml setup.py setup.cfg pipfile go.mod pom.xml gemfile composer.json packages.config libs.versions.toml gradle.properties",
        ) || among(extension, "gemspec gradle csproj props nuspec")
            || name.ends_with(".gradle.kts")
            || among(extension, "txt in") && (stem.contains("requirements") || under("requirements"))
        {
            Self::Manifest
        } else if path.starts_with(".github/workflows")
            || under(".circleci .ci ci")
            || among(stem, "travis gitlab-ci appveyor azure-pipelines jenkinsfile cirrus")
        {
            Self::Ci
        } else if among(stem, "makefile cmakelists dockerfile rakefile justfile configure meson")
            || among(extension, "cmake mk bazel bzl m4")
        {
            Self::Build
        } else if under("test tests spec specs __tests__ testdata fixtures e2e")
            || stem.starts_with("test_")
            || among(stem, "test tests")
            || ["_test", "_tests", "_spec", "Test", "Tests", "Spec"].iter().any(|end| cased_stem.ends_with(end))
            || name.contains(".test.")
            || name.contains(".spec.")
        {
            Self::Test
        } else if is_prose
            || among(name, "readme license copying authors contributors notice")
            || among(extension, "1 3 5")
        {
            Self::Docs
        } else if among(extension, SETTINGS) || name.starts_with('.') && extension.is_empty() {
            Self::Config
        } else {
            Self::Code
        }
    }

    pub fn weight(self) -> f32 {
        match self {
            Self::Code => 1.0,
            Self::Manifest | Self::Build | Self::Ci => 0.6,
            Self::Config | Self::Submodule => 0.5,
            Self::Docs => 0.35,
            Self::Test => 0.3,
            Self::Changelog | Self::Asset => 0.2,
            Self::Lock | Self::Generated => 0.05,
        }
    }

    pub fn is_readable(self) -> bool {
        !matches!(self, Self::Lock | Self::Generated | Self::Asset | Self::Submodule)
    }

    pub fn is_prose(self) -> bool {
        matches!(self, Self::Docs | Self::Changelog)
    }

    pub fn is_settings(self) -> bool {
        matches!(self, Self::Manifest | Self::Ci | Self::Config)
    }
}
