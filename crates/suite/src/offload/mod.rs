//! The files of LLVM's offload test suite: HLSL, a pipeline in YAML, and `RUN:` lines. A file is one test.

mod checks;
mod execute;
mod features;
mod file;
mod numbers;
mod pipeline;
mod run;

use anyhow::Result;

use crate::worker::Session;
use crate::{Api, Job, Models};
use file::File;

/// The line that names the file's test.
const LINE: usize = 1;

pub(crate) fn is_offload(text: &str) -> bool {
    text.contains("RUN: split-file") && text.contains("%dxc_target")
}

/// False if the file's own conditions exclude it, given the device's tags if they are known.
pub(crate) fn applies_to(text: &str, job: &Job, tags: Option<&[String]>) -> bool {
    (job.models, job.settings.api) == (Models::Modern, Api::Vulkan)
        && !features::excludes(&File::new(text), job.settings.route, tags)
}

pub(crate) fn run_file(text: &str, session: &mut Session) -> Result<()> {
    if applies_to(text, session.job, Some(&session.tags())) && session.start(LINE) {
        let result = run::run(&File::new(text), session);
        session.finish(LINE, result)?;
    }
    Ok(())
}
