//! `cargo xtask suite`: runs the test files under a folder.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Mutex;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use prismc_suite::{Job, Kind, KnownFailures, Models, Pool, Report, Settings, find};
use rayon::prelude::*;

use crate::{driver, install};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A folder of test files, or one file
    #[arg(value_name = "DIR")]
    path: PathBuf,
    /// Run only the files whose path holds one of these words
    filters: Vec<String>,
    /// The generations of shader models [default: all that the route has]
    #[arg(long, value_enum, value_delimiter = ',')]
    models: Vec<Models>,
    #[command(flatten)]
    settings: Settings,
    /// Use conda-forge's lavapipe if `micromamba` is present, as the offload suite always does
    #[arg(long)]
    newest_driver: bool,
    /// How many files run at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<usize>,
}

pub(crate) fn run(arguments: Arguments) -> Result<ExitCode> {
    let Arguments { path, filters, models, settings, newest_driver, jobs: threads } = arguments;
    let models = if models.is_empty() { Models::value_variants() } else { &models };
    let mut jobs = Vec::new();
    for file in find(&path)? {
        let name = file.path.to_string_lossy();
        if filters.is_empty() || filters.iter().any(|filter| name.contains(filter)) {
            jobs.extend(models.iter().map(|&models| Job {
                file: file.clone(),
                models,
                settings: settings.clone(),
            }));
        }
    }
    jobs.retain(Job::has_tests);
    ensure!(!jobs.is_empty(), "{} has no tests for these models, route and filters", path.display());
    if jobs.iter().any(|job| job.file.kind == Kind::Piglit) {
        install::require(install::OPENCL)?;
    }
    let wants_newest = newest_driver || jobs.iter().any(|job| job.file.kind == Kind::Offload);
    if let Some(status) = driver::provide(settings.api, wants_newest)? {
        return Ok(status);
    }

    let (pool, known, report) = (Pool::default(), KnownFailures::load()?, Mutex::new(Report::default()));
    let run_job = |job: &Job| -> Result<()> {
        let results = pool.run(job)?;
        print!("{}", report.lock().expect("no thread panics").add(job, &results, &known));
        Ok(())
    };
    let threads = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).build()?;
    threads.install(|| jobs.iter().par_bridge().try_for_each(run_job))?;
    let report = report.into_inner()?;
    println!("{report}");
    Ok(crate::status(report.surprises == 0))
}
