//! Commit subjects from a staged change, with a small model that runs offline.
//!
//! Data flows one way: `repository`, `change`, `syntax` and `history`, `facts`, `digest`,
//! `model`, `candidates` and `style`, and last `hook` or the terminal.

pub mod backtest;
pub mod candidates;
pub mod change;
pub mod contracts;
pub mod digest;
pub mod facts;
pub mod files;
pub mod history;
pub mod hook;
pub mod install;
pub mod metrics;
pub mod model;
pub mod progress;
pub mod repository;
pub mod runtime;
pub mod settings;
pub mod situation;
pub mod style;
pub mod suggestion;
pub mod syntax;
pub mod target;
pub mod text;

use std::io::Write;

pub const NAME: &str = "git-describe-change";

/// Tells the user something in one printable line on standard error, which may be closed.
pub fn notice(message: impl std::fmt::Display) {
    let _ = writeln!(std::io::stderr(), "{NAME}: {}", text::one_line(&message.to_string()));
}
