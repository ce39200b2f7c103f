//! Files in the format of piglit's program tests: OpenCL C, with its tests in a comment.
//!
//! A test passes if it does so from each level of clang's optimization.

mod dispatch;
mod file;
mod values;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::Path;

use anyhow::{Context, Result};
use prismc::{Compiler, NoIncludes, Options, Source};
use prismc_testkit::{clang, validate};

use crate::worker::Session;
use crate::{Api, Job, Models, Route};
use file::Test;

const LEVELS: [u8; 2] = [2, 0];

pub(crate) fn is_piglit(text: &str) -> bool {
    file::comment(text).is_some_and(|(_, comment)| comment.contains("[test]"))
}

/// Kernels have no shader model. They count among the newest, so that they run once.
pub(crate) fn applies_to(job: &Job) -> bool {
    (job.models, job.settings.route, job.settings.api) == (Models::Modern, Route::Direct, Api::Vulkan)
}

pub(crate) fn run_file(text: &str, session: &mut Session) -> Result<()> {
    let job = session.job;
    let levels = job.settings.clang_level.as_ref().map_or(&LEVELS[..], std::slice::from_ref);
    let mut modules = HashMap::new();
    for (line, test) in file::tests(text) {
        if !session.start(line) {
            continue;
        }
        let result = test.and_then(|test| {
            levels.iter().try_for_each(|&level| {
                let source = match modules.entry((level, test.build_options.clone())) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => new.insert(build(&job.file.path, &test, level)?),
                };
                run(&test, source, session).with_context(|| format!("{}, from -O{level}", test.name))
            })
        });
        session.device.reset()?;
        session.finish(line, result)?;
    }
    Ok(())
}

fn build(path: &Path, test: &Test, level: u8) -> Result<Source> {
    let level = format!("-O{level}");
    let arguments: Vec<&str> = test.build_options.split_whitespace().chain([level.as_str()]).collect();
    Ok(Source::new("kernels.spv", clang(path, &arguments)?))
}

fn run(test: &Test, source: &Source, session: &mut Session) -> Result<()> {
    let (mut compiler, options) = (Compiler::new(), Options::from_flags(&["-E", &test.kernel])?);
    let module = compiler.compile(source, &options, &mut NoIncludes)?.code;
    validate(&module).context("the SPIR-V is invalid")?;
    dispatch::run(test, &module, &compiler.reflect(source, &options, &mut NoIncludes)?.code, session.device)
}
