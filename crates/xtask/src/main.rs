//! Developer commands: `cargo xtask COMMAND`.
//!
//! Each command is a module with an `Arguments` struct and a `run` function. `run` returns an error when
//! the command can't do its job, and a failing exit code when it did and found faults.

mod install;
mod test;

use std::path::Path;
use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "Developer commands for prismc")]
enum Command {
    /// Install what the tests need, then run them all
    Test(test::Arguments),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Test(arguments) => test::run(arguments),
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

/// The root of the checkout.
fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("this crate is in crates/")
}
