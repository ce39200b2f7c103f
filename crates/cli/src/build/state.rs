//! What an earlier build did, so that this one can skip it.
//!
//! A job's record holds every path that it tried, found or not, and one fingerprint of all that
//! decides its result: this executable, what stood at each of those paths, and the content of the files
//! that it wrote. The job is up to date if the fingerprint comes out the same today. No record is
//! ever believed without that, so a state file that is stale, damaged or from another release costs
//! a rebuild and nothing else. Times of modification play no part for sources.

use std::fs;
use std::hash::{Hash, Hasher};

use rustc_hash::FxHashMap;
use serde_json::Value;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

use super::list::Job;
use crate::files::{Files, Lookup};
use crate::output::{is_descriptor, is_standard_output};

const VERSION: u32 = 1;

#[derive(Clone)]
pub(super) struct Record {
    key: u128,
    fingerprint: u64,
    paths: Vec<String>,
}

pub(super) struct State {
    /// Tells this executable from any other.
    compiler: String,
    records: FxHashMap<u128, Record>,
}

impl State {
    pub(super) fn load(path: Option<&str>) -> Self {
        let executable = std::env::current_exe().and_then(fs::metadata).ok();
        let stamp = executable.map(|metadata| (metadata.len(), metadata.modified().ok()));
        let records = path.and_then(|path| parse(&fs::read(path).ok()?)).unwrap_or_default();
        Self { compiler: format!("{} {stamp:?}", env!("CARGO_PKG_VERSION")), records }
    }

    /// The job's record, if the job is up to date.
    pub(super) fn current(&self, job: &Job, files: &Files) -> Option<&Record> {
        let record = self.records.get(&job.key)?;
        let lookups: Vec<Lookup> = record.paths.iter().map(|path| files.lookup(path)).collect();
        let output = job.written_files().next().map(read_plain_file).unwrap_or(Some(Vec::new()))?;
        (self.fingerprint(job, lookups.iter(), &output)? == record.fingerprint).then_some(record)
    }

    /// A job that prints something has no record, and so always runs.
    pub(super) fn record(&self, job: &Job, tried: &[(String, Lookup)], code: &[u8]) -> Option<Record> {
        let arguments = &job.arguments;
        let is_printed = |path: &String| is_standard_output(path) || is_descriptor(path);
        if arguments.options.dump.is_some()
            || arguments.output.iter().chain(&arguments.depfile).any(is_printed)
        {
            return None;
        }
        let output = if job.written_files().next().is_some() { code } else { &[] };
        let fingerprint = self.fingerprint(job, tried.iter().map(|(_, lookup)| lookup), output)?;
        Some(Record {
            key: job.key,
            fingerprint,
            paths: tried.iter().map(|(path, _)| path.clone()).collect(),
        })
    }

    fn fingerprint<'a>(
        &self,
        job: &Job,
        lookups: impl Iterator<Item = &'a Lookup>,
        output: &[u8],
    ) -> Option<u64> {
        let mut hasher = Xxh3Default::new();
        (&self.compiler, job.key, xxh3_128(output)).hash(&mut hasher);
        if let Some(depfile) = &job.arguments.depfile {
            read_plain_file(depfile)?.hash(&mut hasher);
        }
        // Which paths lead to one file matters to `#pragma once`; where on the disk it lies does not.
        let mut files = FxHashMap::default();
        for (index, lookup) in lookups.enumerate() {
            let found = match lookup {
                Lookup::Found(file) => {
                    Some((file.source.name(), file.hash, *files.entry(&file.identity).or_insert(index)))
                }
                Lookup::Absent => None,
                Lookup::Unreadable(_) => return None,
            };
            found.hash(&mut hasher);
        }
        Some(hasher.finish())
    }
}

fn read_plain_file(path: &str) -> Option<Vec<u8>> {
    fs::metadata(path).ok().filter(fs::Metadata::is_file).and_then(|_| fs::read(path).ok())
}

/// `[version, [path, …], [[key, fingerprint, [index into the paths, …]], …]]`
pub(super) fn serialize(records: &[Record]) -> Vec<u8> {
    let mut paths = Vec::new();
    let mut indices = FxHashMap::default();
    let mut jobs = Vec::new();
    for record in records {
        let tried = record.paths.iter().map(|path| {
            *indices.entry(path).or_insert_with(|| {
                paths.push(path);
                paths.len() - 1
            })
        });
        jobs.push((format!("{:x}", record.key), record.fingerprint, Vec::from_iter(tried)));
    }
    serde_json::to_vec(&(VERSION, paths, jobs)).expect("strings and numbers are JSON")
}

fn parse(bytes: &[u8]) -> Option<FxHashMap<u128, Record>> {
    let state = serde_json::from_slice::<Value>(bytes).ok().filter(|state| state[0] == VERSION)?;
    let path = |index: &Value| Some(state[1][index.as_u64()? as usize].as_str()?.to_owned());
    let record = |job: &Value| {
        let key = u128::from_str_radix(job[0].as_str()?, 16).ok()?;
        let paths = job[2].as_array()?.iter().map(path).collect::<Option<_>>()?;
        Some((key, Record { key, fingerprint: job[1].as_u64()?, paths }))
    };
    state[2].as_array()?.iter().map(record).collect()
}
