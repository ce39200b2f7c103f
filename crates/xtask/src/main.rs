//! Developer commands: `cargo xtask COMMAND`.
//!
//! Each command is a module with an `Arguments` struct and a `run` function. `run` returns an error when
//! the command can't do its job, and a failing exit code when it did and found faults.

mod bench;
mod cliffs;
mod compare;
mod corpus;
mod dist;
mod driver;
mod generate;
mod graphs;
mod install;
mod kernels;
mod measure;
mod mutate;
mod package;
mod process;
mod suite;
mod test;

use std::fs;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use prismc_suite::workspace;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "Developer commands for prismc")]
enum Command {
    /// Install what the tests need, then run them all
    Test(test::Arguments),
    /// Run the shader tests under a folder, and name each failure
    Suite(suite::Arguments),
    /// Run seeded random programs, and shrink those that fail
    Generate(generate::Arguments),
    /// Run seeded control flow graphs on Vulkan, or time large ones
    Graphs(graphs::Arguments),
    /// Give each reader damaged copies of the tests' shaders
    Mutate(mutate::Arguments),
    /// Compile the jobs of real projects, and check the output
    Corpus(corpus::Arguments),
    /// Run translations of one shader on the same made-up data, and compare what they write
    Compare(compare::Arguments),
    /// Time the jobs of real projects beside other compilers
    Bench(bench::Arguments),
    /// Time the translation of OpenCL kernels beside clang
    Kernels(kernels::Arguments),
    /// Check that cost grows linearly with size, and that runaway input is stopped early
    Cliffs(cliffs::Arguments),
    /// Package the crates, install from the packages, and use the result outside the checkout
    Package(package::Arguments),
    /// Build the C libraries and d3dcompiler_47.dll into target/dist
    Dist(dist::Arguments),
}

fn main() -> ExitCode {
    prismc_suite::serve_if_worker();
    let outcome = match Command::parse() {
        Command::Test(arguments) => test::run(arguments),
        Command::Suite(arguments) => suite::run(arguments),
        Command::Generate(arguments) => generate::run(arguments),
        Command::Graphs(arguments) => graphs::run(arguments),
        Command::Mutate(arguments) => mutate::run(arguments),
        Command::Package(arguments) => package::run(arguments),
        Command::Dist(arguments) => dist::run(arguments),
        Command::Corpus(arguments) => corpus::run(arguments),
        Command::Compare(arguments) => compare::run(arguments),
        Command::Bench(arguments) => bench::run(arguments),
        Command::Kernels(arguments) => kernels::run(arguments),
        Command::Cliffs(arguments) => cliffs::run(arguments),
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

fn status(all_is_well: bool) -> ExitCode {
    if all_is_well { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Writes a file in a folder of the workspace, and gives its path.
fn keep(folder: &str, name: &str, content: impl AsRef<[u8]>) -> Result<String> {
    let folder = workspace().join(folder);
    fs::create_dir_all(&folder)?;
    fs::write(folder.join(name), content)?;
    Ok(folder.join(name).display().to_string())
}
