//! Counts verdicts, holds them against the known failures, and words them.

use std::collections::BTreeMap;
use std::fmt;

use crate::known::LIST;
use crate::{Job, KnownFailures, Outcome, Results, Verdict};

/// It displays as the skips by reason, and then the totals.
#[derive(Default)]
pub struct Report {
    pub passed: usize,
    pub failed: usize,
    /// Failures that aren't listed, and listed tests that pass.
    pub surprises: usize,
    /// The tests' names, by reason.
    skipped: BTreeMap<String, Vec<String>>,
}

impl Report {
    /// Gives the text that names the job's failures.
    pub fn add(&mut self, job: &Job, results: &Results, known: &KnownFailures) -> String {
        let mut text = String::new();
        for Outcome { line, verdict } in &results.outcomes {
            let name = format!("{}:{line} ({job})", job.file.path.display());
            match (verdict, known.cause(job, &results.tags, *line)) {
                (Verdict::Passed, None) => self.passed += 1,
                (Verdict::Passed, Some(_)) => {
                    (self.passed, self.surprises) = (self.passed + 1, self.surprises + 1);
                    text += &format!("FIXED {name}: it passes, so take it out of {LIST}\n");
                }
                (Verdict::Failed(message), None) => {
                    (self.failed, self.surprises) = (self.failed + 1, self.surprises + 1);
                    text += &format!("FAILED {name}: {}\n", message.trim_end().replace('\n', "\n    "));
                }
                (Verdict::Failed(_), Some(cause)) => {
                    self.failed += 1;
                    text += &format!("known failure {name}: {cause}\n");
                }
                (Verdict::Skipped(reason), _) => self.skipped.entry(reason.clone()).or_default().push(name),
            }
        }
        text
    }

    pub fn skipped(&self) -> usize {
        self.skipped.values().map(Vec::len).sum()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (reason, names) in &self.skipped {
            let more = if names.len() > 1 { format!(" and {} more", names.len() - 1) } else { String::new() };
            writeln!(formatter, "skipped {}{more}: {reason}", names[0])?;
        }
        write!(formatter, "{} passed, {} failed, {} skipped", self.passed, self.failed, self.skipped())
    }
}
