//! Answers of outside programs, kept under `target/` and found by a hash of the question.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::NamedTempFile;
use xxhash_rust::xxh3::Xxh3;

/// The answer to `question`, from an earlier run or else from `ask`. Errors aren't kept.
///
/// The question must hold all that the answer depends on, the program's version too.
pub(crate) fn answer(question: &[&[u8]], ask: impl FnOnce() -> Result<Vec<u8>>) -> Result<Vec<u8>> {
    let mut hash = Xxh3::new();
    for part in question {
        hash.update(&part.len().to_le_bytes());
        hash.update(part);
    }
    let path = folder().join(format!("{:032x}", hash.digest128()));
    if let Ok(answer) = fs::read(&path) {
        return Ok(answer);
    }
    let answer = ask()?;
    keep(&path, &answer).with_context(|| format!("can't write {}", path.display()))?;
    Ok(answer)
}

pub(crate) fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/test-cache")
}

/// Several processes share the folder, so a file appears whole or not at all.
fn keep(path: &Path, answer: &[u8]) -> Result<()> {
    fs::create_dir_all(folder())?;
    let mut file = NamedTempFile::new_in(folder())?;
    file.write_all(answer)?;
    file.persist(path)?;
    Ok(())
}
