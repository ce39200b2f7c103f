//! A build list to jobs that can run side by side.

use std::collections::hash_map::Entry;
use std::path::{Component, Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_128;

use super::permutations;
use super::words::{self, UnclosedQuote};
use crate::arguments::Arguments;
use crate::commands::COMPILE_SYNTAX;
use crate::failure::Failure;
use crate::output::is_shareable;

pub(super) struct Job {
    pub(super) line: usize,
    /// A hash of its words.
    pub(super) key: u128,
    pub(super) arguments: Arguments,
}

impl Job {
    pub(super) fn name(&self) -> &str {
        self.arguments.output.as_ref().unwrap_or(&self.arguments.input)
    }

    /// The output and the depfile.
    pub(super) fn written_files(&self) -> impl Iterator<Item = &str> {
        let paths = self.arguments.output.iter().chain(&self.arguments.depfile);
        paths.map(String::as_str).filter(|&path| !is_shareable(path))
    }
}

#[derive(Default)]
pub(super) struct List {
    /// A job that reads what an earlier line writes is in a later wave than that line.
    pub(super) waves: Vec<Vec<Job>>,
    /// Lines that gave no jobs, and why.
    pub(super) faults: Vec<(usize, Failure)>,
    keys: FxHashSet<u128>,
    writers: FxHashMap<PathBuf, Writer>,
    /// The first line that has each file for its input.
    readers: FxHashMap<PathBuf, usize>,
}

struct Writer {
    line: usize,
    wave: usize,
}

impl List {
    pub(super) fn parse(text: &str) -> Self {
        let mut list = Self::default();
        for line in words::lines(text) {
            let unclosed =
                |UnclosedQuote(quote)| Failure::usage(format!("the quote {quote} is never closed"));
            let permutations = line.words.map_err(unclosed).and_then(permutations::expand);
            if let Err(failure) =
                permutations.and_then(|permutations| list.add_line(line.number, &permutations))
            {
                list.faults.push((line.number, failure));
            }
        }
        list
    }

    /// Adds all of a line's jobs or none. A job that an earlier line holds too runs once.
    fn add_line(&mut self, line: usize, permutations: &[Vec<String>]) -> Result<(), Failure> {
        let mut jobs = Vec::new();
        for words in permutations {
            let key = xxh3_128(words.join("\0").as_bytes());
            let job = Job { line, key, arguments: COMPILE_SYNTAX.parse(words)? };
            if self.keys.insert(key) {
                jobs.push((self.claim_files(&job)?, job));
            }
        }
        for (wave, job) in jobs {
            self.waves.resize_with(self.waves.len().max(wave + 1), Vec::new);
            self.waves[wave].push(job);
        }
        Ok(())
    }

    /// Makes the job the one writer of its files, and gives its wave.
    fn claim_files(&mut self, job: &Job) -> Result<usize, Failure> {
        let input = plain(&job.arguments.input);
        let wave = self.writers.get(&input).map_or(0, |writer| writer.wave + 1);
        for path in job.written_files() {
            let file = plain(path);
            if let Some(line) = self.readers.get(&file) {
                return Err(Failure::usage(format!("line {line} reads `{path}` before this line writes it")));
            }
            match self.writers.entry(file) {
                Entry::Vacant(entry) => entry.insert(Writer { line: job.line, wave }),
                Entry::Occupied(entry) if entry.get().line == job.line => {
                    let help = "put each macro's value in the name, as in `-D FOG={0,1} -o sky_{FOG}.spv`";
                    let message = format!("this line writes `{path}` more than once");
                    return Err(Failure::Usage { message, help: Some(help.to_owned()) });
                }
                Entry::Occupied(entry) => {
                    return Err(Failure::usage(format!("line {} writes `{path}` too", entry.get().line)));
                }
            };
        }
        self.readers.entry(input).or_insert(job.line);
        Ok(wave)
    }
}

/// Without the parts that lead nowhere, so that `./a` is `a`.
fn plain(path: &str) -> PathBuf {
    Path::new(path).components().filter(|component| *component != Component::CurDir).collect()
}
