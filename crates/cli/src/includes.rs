//! Where `#include` looks, and the record of where it has looked.

use std::path::Path;
use std::sync::Arc;
use std::{fs, io};

use prismc::{Include, Includes, Source};
use rustc_hash::FxHashSet;

use crate::failure::Failure;
use crate::files::{self, File, Files, Lookup};
use crate::output::STANDARD_STREAM;

/// One job's view of the files.
pub(crate) struct Search<'a> {
    files: &'a Files,
    folders: &'a [String],
    /// Each path that was tried, once. The misses matter too: a file that appears at one changes
    /// the result.
    tried: Vec<(String, Lookup)>,
    recorded: FxHashSet<String>,
}

impl<'a> Search<'a> {
    pub(crate) fn new(files: &'a Files, folders: &'a [String]) -> Self {
        Self { files, folders, tried: Vec::new(), recorded: FxHashSet::default() }
    }

    /// The main input, which unlike an include may be a pipe.
    pub(crate) fn input(&mut self, path: &str) -> Result<Source, Failure> {
        let lookup = if path == STANDARD_STREAM { Lookup::Absent } else { self.files.lookup(path) };
        let file = match lookup {
            Lookup::Found(file) => file,
            Lookup::Absent => Arc::new(File::from_stream(path)?),
            Lookup::Unreadable(error) => return Err(Failure::file("read", path, &error)),
        };
        self.record(path, &Lookup::Found(file.clone()));
        Ok(file.source.clone())
    }

    pub(crate) fn tried(&self) -> &[(String, Lookup)] {
        &self.tried
    }

    /// The files that were read, starting with the input.
    pub(crate) fn found(&self) -> impl Iterator<Item = &File> {
        self.tried.iter().filter_map(|(_, lookup)| match lookup {
            Lookup::Found(file) => Some(&**file),
            Lookup::Absent | Lookup::Unreadable(_) => None,
        })
    }

    /// The file at `path`, if it is one that was read.
    pub(crate) fn found_at(&self, path: &str) -> Option<&File> {
        let identity = files::identity(path, &fs::metadata(path).ok()?);
        self.found().find(|file| file.identity == identity)
    }

    fn record(&mut self, path: &str, lookup: &Lookup) {
        if self.recorded.insert(path.to_owned()) {
            self.tried.push((path.to_owned(), lookup.clone()));
        }
    }
}

impl Includes for Search<'_> {
    fn find(&mut self, include: &Include<'_>) -> io::Result<Source> {
        let name = files::portable(include.name);
        let folders =
            if Path::new(&name).has_root() { vec![""] } else { folders_to_search(include, self.folders) };
        let relative = name.strip_prefix("./").map_or(&*name, |rest| rest.trim_start_matches('/'));
        for folder in &folders {
            let separator = if folder.is_empty() || folder.ends_with('/') { "" } else { "/" };
            let path = [folder, separator, relative].concat();
            let lookup = self.files.lookup(&path);
            self.record(&path, &lookup);
            match lookup {
                Lookup::Found(file) => return Ok(file.source.clone()),
                Lookup::Unreadable(error) => {
                    return Err(io::Error::new(error.kind(), format!("`{path}`: {error}")));
                }
                Lookup::Absent => {}
            }
        }
        Err(not_found(&name, &folders))
    }
}

/// As with Microsoft's compilers, a quoted name is sought beside every open file, innermost first,
/// and then in the `-I` folders. An angled name starts with those. The working folder comes last.
fn folders_to_search<'a>(include: &Include<'a>, given: &'a [String]) -> Vec<&'a str> {
    let beside = include.includers.iter().rev().map(|source| {
        let path = source.name();
        &path[..path.rfind('/').map_or(0, |slash| slash + 1)]
    });
    let given = given.iter().map(String::as_str);
    let mut folders: Vec<&str> =
        if include.angled { given.chain(beside).collect() } else { beside.chain(given).collect() };
    folders.push("");
    folders.dedup();
    folders
}

fn not_found(name: &str, folders: &[&str]) -> io::Error {
    let quoted = |folder: &&str| format!("`{}`", if folder.is_empty() { "." } else { folder });
    let message = if Path::new(name).has_root() {
        "there is no such file".to_owned()
    } else {
        format!("it is not in {}", folders.iter().map(quoted).collect::<Vec<_>>().join(" or "))
    };
    io::Error::new(io::ErrorKind::NotFound, message)
}
