//! Runs the files under `tests/shaders/`: one trial for each file, generation of models and route.

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use libtest_mimic::{Arguments, Completion, Failed, Trial};
use prismc_suite::{
    Job, KnownFailures, Models, Pool, Report, Route, Settings, find, serve_if_worker, workspace,
};

const RUNS: [(Route, Models); 5] = [
    (Route::Bytecode, Models::Legacy),
    (Route::Bytecode, Models::Classic),
    (Route::Direct, Models::Legacy),
    (Route::Direct, Models::Classic),
    (Route::Direct, Models::Modern),
];

fn main() -> Result<ExitCode> {
    serve_if_worker();
    let folder = workspace().join("tests/shaders");
    let shared = Arc::new((Pool::default(), KnownFailures::load()?));
    let mut trials = Vec::new();
    for file in find(&folder)? {
        let name = file.path.strip_prefix(&folder)?.with_extension("");
        for (route, models) in RUNS {
            let job = Job { file: file.clone(), models, settings: Settings { route, ..Settings::default() } };
            if job.has_tests() {
                let shared = shared.clone();
                let name = format!("{} {job}", name.display());
                trials.push(Trial::ignorable_test(name, move || run(&job, &shared.0, &shared.1)));
            }
        }
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

fn run(job: &Job, pool: &Pool, known: &KnownFailures) -> Result<Completion, Failed> {
    let mut report = Report::default();
    let failures = report.add(job, &pool.run(job)?, known);
    match report {
        Report { surprises: 1.., .. } => Err(failures.into()),
        Report { failed: 0, .. } if report.skipped() == 0 => Ok(Completion::Completed),
        _ => Ok(Completion::ignored_with(format!("{failures}{report}"))),
    }
}
