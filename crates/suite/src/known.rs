//! The list of tests that are known to fail, `tests/known-failures.txt`.

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::condition::Condition;
use crate::file::read_text;
use crate::job::name_of;
use crate::{Job, workspace};

#[derive(Default)]
pub struct KnownFailures(Vec<Entry>);

struct Entry {
    /// The end of a file's path.
    file: PathBuf,
    /// Without any, all the file's tests.
    lines: Vec<usize>,
    condition: Condition,
    cause: String,
}

pub(crate) const LIST: &str = "tests/known-failures.txt";

impl KnownFailures {
    pub fn load() -> Result<Self> {
        Self::parse(&read_text(&workspace().join(LIST))?).context(LIST)
    }

    /// A line at the margin is a cause. The indented ones below it are `FILE[:LINE,…] [CONDITION]`.
    fn parse(text: &str) -> Result<Self> {
        let (mut entries, mut cause) = (Vec::new(), None);
        for (number, line) in (1..).zip(text.lines()) {
            if line.trim().is_empty() {
                cause = None;
            } else if line.starts_with(' ') {
                entries.push(Entry::parse(line.trim(), cause).with_context(|| format!("line {number}"))?);
            } else if !line.starts_with('#') {
                cause = cause.or(Some(line));
            }
        }
        Ok(Self(entries))
    }

    /// Why the test fails, if it is listed. Conditions see the first model of the job's generation.
    pub(crate) fn cause(&self, job: &Job, tags: &[String], line: usize) -> Option<&str> {
        let tags = [tags, &[name_of(job.models)]].concat();
        let is_listed = |entry: &&Entry| {
            job.file.path.ends_with(&entry.file)
                && (entry.lines.is_empty() || entry.lines.contains(&line))
                && entry.condition.holds(job.models.range().0, &tags)
        };
        self.0.iter().find(is_listed).map(|entry| &*entry.cause)
    }
}

impl Entry {
    fn parse(text: &str, cause: Option<&str>) -> Result<Self> {
        let (place, condition) = text.split_once(' ').unzip();
        let place = place.unwrap_or(text);
        let (file, lines) = place.split_once(':').unwrap_or((place, ""));
        Ok(Self {
            file: file.into(),
            lines: lines.split_terminator(',').map(str::parse).collect::<Result<_, _>>()?,
            condition: condition.map_or(Ok(Condition::always()), Condition::parse)?,
            cause: cause.context("a failure has no cause above it")?.into(),
        })
    }
}
