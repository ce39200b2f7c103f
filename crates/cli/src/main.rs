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
mod microsoft;
mod output;
mod report;

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::ExitCode;

use failure::Failure;
use prismc_allocator::{Chunks, Recycler};
use report::Reporter;

#[global_allocator]
static ALLOCATOR: Recycler<Chunks> = Recycler(Chunks);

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

/// Under the name of one of Microsoft's tools, that name is the first word.
fn words() -> Result<Vec<String>, Failure> {
    let mut words = std::env::args_os();
    let program = PathBuf::from(words.next().unwrap_or_default());
    let name =
        program.file_stem().map(OsStr::to_ascii_lowercase).filter(|name| name == "fxc" || name == "dxc");
    let not_text = |word| Failure::usage(format!("the argument {word:?} is not UTF-8"));
    name.into_iter().chain(words).map(|word| word.into_string().map_err(not_text)).collect()
}
