//! The `prismc` command: files, flags and threads around the library.

mod arguments;
mod build;
mod commands;
mod depfile;
mod failure;
mod files;
mod help;
mod includes;
mod job;
mod output;
mod report;

use std::process::ExitCode;

use failure::Failure;
use report::Reporter;

fn main() -> ExitCode {
    let mut reporter = Reporter::new();
    match words().and_then(|words| commands::run(&words, &mut reporter)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            reporter.failure(&failure);
            failure.status()
        }
    }
}

fn words() -> Result<Vec<String>, Failure> {
    let not_text = |word| Failure::usage(format!("the argument {word:?} is not UTF-8"));
    std::env::args_os().skip(1).map(|word| word.into_string().map_err(not_text)).collect()
}
