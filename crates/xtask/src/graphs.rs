//! `cargo xtask graphs`: generated control flow graphs, from SPIR-V to a run on Vulkan.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use prismc_generate::graphs;
use prismc_testkit::Vulkan;

use crate::install;
use crate::measure::{Choice, milliseconds};

/// For ten times the blocks.
const MOST_GROWTH: f64 = 15.0;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// How many graphs. Every second one is irreducible
    #[arg(default_value_t = 300)]
    count: u64,
    /// The first graph's seed
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Instead, time the compiler on one function of 10,000 blocks and on one of 100,000
    #[arg(long)]
    scaling: bool,
    #[command(flatten)]
    prismc: Choice,
}

pub(crate) fn run(arguments: Arguments) -> Result<ExitCode> {
    install::require(install::VULKAN)?;
    let holds = if arguments.scaling { scales(&arguments.prismc)? } else { all_are_right(&arguments)? };
    Ok(crate::status(holds))
}

fn all_are_right(&Arguments { count, seed, .. }: &Arguments) -> Result<bool> {
    let wrong = graphs::check(&mut Vulkan::open()?, seed..seed + count)?;
    for seed in &wrong {
        println!(
            "seed {seed}: a wrong result from {}",
            save(&format!("seed-{seed}"), &graphs::module(*seed)?)?
        );
    }
    println!("{} passed, {} failed", count - wrong.len() as u64, wrong.len());
    Ok(wrong.is_empty())
}

/// Keeps a module under target/graphs, and returns its path.
fn save(name: &str, module: &[u8]) -> Result<String> {
    crate::keep("target/graphs", &format!("{name}.spv"), module)
}

fn scales(prismc: &Choice) -> Result<bool> {
    let prismc = prismc.program()?;
    println!("| Blocks | ms | MB |\n|--:|--:|--:|");
    let mut times = Vec::new();
    for blocks in [10_000, 100_000] {
        let (input, output) =
            (save(&blocks.to_string(), &graphs::large_module(blocks)?)?, save("output", &[])?);
        let arguments = ["compile", &input, "-o", &output];
        let time = prismc.time(3, || Ok(arguments))?;
        ensure!(time.succeeded, "{input} is refused");
        times.push(milliseconds(time.processor));
        println!("| {blocks} | {:.0} | {:.0} |", milliseconds(time.processor), prismc.megabytes(&arguments)?);
    }
    println!("The time grows {:.1} times", times[1] / times[0]);
    Ok(times[1] / times[0] <= MOST_GROWTH)
}
