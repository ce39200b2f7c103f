//! Two ways to get jobs that share no source file, so that none gains from the work of another.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::Timed;
use crate::corpus::jobs::Job;

/// The first job for each file, as the projects have them.
pub(super) fn disjoint<'a>(jobs: &[Timed<'a>], depfiles: &Path) -> Result<Vec<Timed<'a>>> {
    let (mut taken, mut chosen) = (HashSet::new(), Vec::new());
    for &(job, time) in jobs {
        let files: HashSet<_> =
            sources(job, depfiles)?.iter().map(fs::canonicalize).collect::<Result<_, _>>()?;
        if taken.is_disjoint(&files) {
            taken.extend(files);
            chosen.push((job, time));
        }
    }
    Ok(chosen)
}

/// The job with copies of its files under `root`. It starts with a declaration that no other has, since
/// prismc would know equal tokens again.
pub(super) fn with_own_copies(job: &Job, depfiles: &Path, root: &Path) -> Result<Job> {
    for source in sources(job, depfiles)? {
        let copy = root.join(source.strip_prefix("/")?);
        fs::create_dir_all(copy.parent().context("a file has a folder")?)?;
        fs::copy(source, copy)?;
    }
    let mut job = job.moved_under(root);
    let text = format!("typedef int job_{};\n#include \"{}\"\n", job.number, job.source);
    job.source = job.file(root, "hlsl");
    fs::write(&job.source, text)?;
    Ok(job)
}

fn sources(job: &Job, depfiles: &Path) -> Result<Vec<PathBuf>> {
    let depfile = fs::read_to_string(job.file(depfiles, "d"))?;
    let paths = depfile.lines().filter_map(|line| line.strip_prefix("  "));
    Ok(paths.map(|path| path.replace('\\', "").trim_end().into()).collect())
}
