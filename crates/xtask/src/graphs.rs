//! `cargo xtask graphs`: generated control flow graphs, from SPIR-V to a run on Vulkan.

use std::fs;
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
    Ok(if holds { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn all_are_right(&Arguments { count, seed, .. }: &Arguments) -> Result<bool> {
    let wrong = graphs::check(&mut Vulkan::open()?, seed..seed + count)?;
    wrong.iter().for_each(|seed| println!("seed {seed}: a wrong result"));
    println!("{} passed, {} failed", count - wrong.len() as u64, wrong.len());
    Ok(wrong.is_empty())
}

/// The modules stay in target/graphs, for a profiler.
fn scales(prismc: &Choice) -> Result<bool> {
    let (prismc, folder) = (prismc.program()?, crate::workspace().join("target/graphs"));
    fs::create_dir_all(&folder)?;
    println!("| Blocks | ms | MB |\n|--:|--:|--:|");
    let mut times = Vec::new();
    for blocks in [10_000, 100_000] {
        let [input, output] = ["in", "out"].map(|end| folder.join(format!("{blocks}.{end}.spv")).display().to_string());
        fs::write(&input, graphs::large_module(blocks)?)?;
        let arguments = ["compile", &input, "-o", &output];
        let time = prismc.time(&arguments, 3, || ())?;
        ensure!(time.succeeded, "{input} is refused");
        times.push(milliseconds(time.processor));
        println!("| {blocks} | {:.0} | {:.0} |", milliseconds(time.processor), prismc.megabytes(&arguments)?);
    }
    println!("The time grows {:.1} times", times[1] / times[0]);
    Ok(times[1] / times[0] <= MOST_GROWTH)
}
