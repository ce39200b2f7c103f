//! `cargo xtask cliffs`: cost grows with size and no faster, and a runaway is stopped early.

use std::process::ExitCode;

use anyhow::Result;
use prismc_generate::shapes::{GROWING, PROFILE, RUNAWAYS};

use crate::measure::{Choice, Program, milliseconds};

/// For ten times the size.
const MOST_TIME_GROWTH: f64 = 15.0;
const MOST_MEMORY_GROWTH: f64 = 12.0;
/// For a refusal.
const MOST_MILLISECONDS: f64 = 2000.0;
const MOST_MEGABYTES: f64 = 500.0;
/// What the library promises to need at most.
const STACK_KILOBYTES: u32 = 1024;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Only the shapes whose names hold this
    #[arg(default_value = "")]
    filter: String,
    /// The formats to write
    #[arg(long, default_values = ["spirv", "dxbc"])]
    to: Vec<String>,
    #[command(flatten)]
    prismc: Choice,
}

struct Cost {
    milliseconds: f64,
    megabytes: f64,
    /// The first error.
    refusal: Option<String>,
}

pub(crate) fn run(arguments: Arguments) -> Result<ExitCode> {
    let prismc = arguments.prismc.program()?;
    let mut holds = true;
    for target in &arguments.to {
        println!("\n| To {target} | Size | ms | MB | Time grows | Memory grows |\n|---|--:|--:|--:|--:|--:|");
        for shape in GROWING.iter().filter(|shape| shape.name.contains(&arguments.filter)) {
            let measure =
                |size| cost(&prismc, &format!("{} {size}", shape.name), &(shape.source)(size), target, 5);
            let (small, large) = (measure(shape.largest / 10)?, measure(shape.largest)?);
            let (time, memory) = (large.milliseconds / small.milliseconds, large.megabytes / small.megabytes);
            let is_steep = time > MOST_TIME_GROWTH || memory > MOST_MEMORY_GROWTH;
            let fault = large.refusal.or(is_steep.then(|| "a cliff".to_owned()));
            let figures =
                format!("{:.1} | {:.0} | {time:.1} | {memory:.1}", large.milliseconds, large.megabytes);
            holds &= row(&format!("{} | {} | {figures}", shape.name, shape.largest), fault);
        }
    }
    println!("\n| Runaway | ms | MB | Refusal |\n|---|--:|--:|---|");
    for runaway in RUNAWAYS.iter().filter(|runaway| runaway.name.contains(&arguments.filter)) {
        let cost = cost(&prismc, "runaway", &(runaway.source)(), &arguments.to[0], 1)?;
        let refusal = cost.refusal.unwrap_or_default();
        let is_slow = cost.milliseconds > MOST_MILLISECONDS || cost.megabytes > MOST_MEGABYTES;
        let fault = if refusal.contains("limit") {
            is_slow.then_some("too costly")
        } else {
            Some("no limit is named")
        };
        let cells =
            format!("{} | {:.0} | {:.0} | {refusal}", runaway.name, cost.milliseconds, cost.megabytes);
        holds &= row(&cells, fault.map(String::from));
    }
    Ok(crate::status(holds))
}

/// Tells whether the row is without fault.
fn row(cells: &str, fault: Option<String>) -> bool {
    println!("| {cells} |{}", fault.as_ref().map(|fault| format!(" FAILS: {fault}")).unwrap_or_default());
    fault.is_none()
}

/// The source stays in target/cliffs, for a profiler.
fn cost(prismc: &Program, name: &str, source: &str, target: &str, runs: u32) -> Result<Cost> {
    let path = crate::keep("target/cliffs", &(name.replace(' ', "-") + ".hlsl"), source)?;
    let arguments = ["compile", &path, "-T", PROFILE, "--to", target, "--message-format", "short"];
    let output = prismc.output_with_stack(STACK_KILOBYTES, &arguments)?;
    let messages = String::from_utf8_lossy(&output.stderr);
    let error = messages.lines().find_map(|line| Some(line.split_once("error: ")?.1.to_owned()));
    Ok(Cost {
        milliseconds: milliseconds(prismc.time(runs, || Ok(&arguments))?.processor),
        megabytes: prismc.megabytes(&arguments)?,
        refusal: (!output.status.success()).then(|| error.unwrap_or_else(|| output.status.to_string())),
    })
}
