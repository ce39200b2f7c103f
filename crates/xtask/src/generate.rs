//! `cargo xtask generate`: many generated programs on one route.

use std::process::ExitCode;

use anyhow::Result;
use prismc_generate::{Checker, kind_of};
use prismc_suite::{Models, Settings, Verdict};
use rayon::prelude::*;

use crate::driver;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// How many programs
    #[arg(default_value_t = 300)]
    count: u64,
    /// The first program's seed
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[arg(long, value_enum, default_value = "sm4-5")]
    models: Models,
    #[command(flatten)]
    settings: Settings,
    /// Of each kind of failure, shrink this many programs into test files under target/generated
    #[arg(long, value_name = "N", default_value_t = 1)]
    shrink: usize,
    /// Print the test files instead of running them
    #[arg(long)]
    print: bool,
}

pub(crate) fn run(arguments: Arguments) -> Result<ExitCode> {
    let api = arguments.settings.api;
    let checker = Checker::new(arguments.models, arguments.settings);
    let seeds = arguments.seed..arguments.seed + arguments.count;
    if arguments.print {
        seeds.for_each(|seed| println!("{}", checker.test_file(&checker.program(seed))));
        return Ok(ExitCode::SUCCESS);
    }
    // Mesa 22 itself gets about one program in a hundred wrong, in nested loops.
    if let Some(status) = driver::provide(api, true)? {
        return Ok(status);
    }
    let check = |seed| Ok((seed, checker.check(&checker.program(seed))?));
    let verdicts: Vec<(u64, Verdict)> = seeds.into_par_iter().map(check).collect::<Result<_>>()?;
    let (mut passed, mut skipped, mut kinds) = (0, 0, Vec::new());
    for (seed, verdict) in verdicts {
        match verdict {
            Verdict::Passed => passed += 1,
            Verdict::Skipped(_) => skipped += 1,
            Verdict::Failed(failure) => {
                let kind = kind_of(&failure);
                println!("seed {seed}: {kind}");
                if kinds.iter().filter(|&earlier| *earlier == kind).count() < arguments.shrink {
                    keep_smallest(&checker, seed, &failure)?;
                }
                kinds.push(kind);
            }
        }
    }
    println!("{passed} passed, {} failed, {skipped} skipped", kinds.len());
    Ok(crate::status(kinds.is_empty() && passed > 0))
}

fn keep_smallest(checker: &Checker, seed: u64, failure: &str) -> Result<()> {
    let smallest = checker.test_file(&checker.shrink(checker.program(seed), failure));
    let path = crate::keep("target/generated", &format!("seed-{seed}.shader_test"), smallest)?;
    println!("  shrunk to {path}");
    Ok(())
}
