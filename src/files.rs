//! Reading and writing files so that a crash or a full disk never leaves half of one.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result};

pub fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some).with_context(|| format!("cannot read {}", path.display())),
    }
}

pub fn replace(path: &Path, content: &[u8]) -> Result<()> {
    replace_with(path, content, |_| Ok(()))
}

/// `finish` sees the new file, written in full, before it takes the old one's place.
///
/// The draft has a fixed name, so killed runs leave one file behind at most. Callers that may
/// write the same path at once must hold a lock.
pub fn replace_with(path: &Path, content: &[u8], finish: impl FnOnce(&File) -> std::io::Result<()>) -> Result<()> {
    let draft = path.with_added_extension("describe-change-draft");
    let write = || {
        // Never written through: in a cloned folder the name could be a link to anywhere.
        let _ = fs::remove_file(&draft);
        let mut file = File::create_new(&draft)?;
        file.write_all(content)?;
        if let Ok(old) = fs::metadata(path) {
            file.set_permissions(old.permissions())?;
        }
        finish(&file)?;
        fs::rename(&draft, path)
    };
    write().inspect_err(|_| drop(fs::remove_file(&draft))).with_context(|| format!("cannot write {}", path.display()))
}
