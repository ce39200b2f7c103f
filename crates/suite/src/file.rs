//! Finding test files, which are told by their content.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::script::Script;
use crate::{Job, case, offload, piglit, script};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TestFile {
    pub path: PathBuf,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    /// Sections of shaders, resources and commands.
    Script,
    /// One shader, with its inputs and result in a comment.
    Case,
    /// A file of LLVM's offload test suite.
    Offload,
    /// OpenCL C, with tests in piglit's format.
    Piglit,
}

/// The test files at or under `path`, in the order of their paths.
pub fn find(path: &Path) -> Result<Vec<TestFile>> {
    let mut found = Vec::new();
    for path in files_under(path)? {
        let text = read_text(&path)?;
        if offload::is_offload(&text) {
            found.push(TestFile { path, kind: Kind::Offload });
        } else if piglit::is_piglit(&text) {
            found.push(TestFile { path, kind: Kind::Piglit });
        } else if script::is_script(&text) || path.extension().is_some_and(|it| it == "shader_test") {
            found.push(TestFile { path, kind: Kind::Script });
        } else if case::is_case(&text) {
            found.push(TestFile { path, kind: Kind::Case });
        }
    }
    Ok(found)
}

pub(crate) fn files_under(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let mut files = Vec::new();
    for entry in fs::read_dir(path).with_context(|| format!("can't list {}", path.display()))? {
        files.extend(files_under(&entry?.path())?);
    }
    files.sort();
    Ok(files)
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("can't read {}", path.display()))
}

pub(crate) fn read_text(path: &Path) -> Result<String> {
    Ok(encoding_rs::UTF_8.decode(&read(path)?).0.into_owned())
}

impl TestFile {
    pub(crate) fn script(&self) -> Result<Script> {
        match self.kind {
            Kind::Script => Ok(Script::parse(&read_text(&self.path)?)),
            Kind::Case => case::read_case(&self.path),
            Kind::Offload | Kind::Piglit => Ok(Script { tests: Vec::new() }),
        }
    }
}

impl Job {
    /// False if the file's own conditions leave nothing to run. An unreadable file is left to fail.
    pub fn has_tests(&self) -> bool {
        let applies = match self.file.kind {
            Kind::Offload => read_text(&self.file.path).map(|text| offload::applies_to(&text, self, None)),
            Kind::Piglit => Ok(piglit::applies_to(self)),
            _ => self.file.script().map(|script| script.applies_to(self)),
        };
        self.settings.reaches(self.models) && applies.unwrap_or(true)
    }
}
