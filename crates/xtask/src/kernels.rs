//! `cargo xtask kernels`: what translating OpenCL kernels costs, beside what clang takes to compile them.
//!
//! Ours is one `prismc build -j 1` with a job for each kernel. Clang's is a process for each file, without
//! `llvm-spirv`. Both are times on the processor.

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use prismc_suite::{Kind, find};
use prismc_testkit::{clang, clang_command, disassemble};
use wait4::Wait4;

use crate::install;
use crate::measure::{Choice, milliseconds, write_list};

const LEAST_RATIO: f64 = 10.0;
const MOST_MEGABYTES: f64 = 50.0;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A folder of files in piglit's format
    #[arg(value_name = "DIR")]
    path: PathBuf,
    #[command(flatten)]
    prismc: Choice,
}

pub(crate) fn run(Arguments { path, prismc }: Arguments) -> Result<ExitCode> {
    [install::VULKAN, install::OPENCL].into_iter().try_for_each(install::require)?;
    let (prismc, scratch) = (prismc.program()?, tempfile::tempdir()?);
    let scratch_file = |name: String| scratch.path().join(name).display().to_string();
    let mut files = find(&path)?;
    files.retain(|file| file.kind == Kind::Piglit);
    ensure!(!files.is_empty(), "{} has no kernels", path.display());

    println!("| Level | Kernels | clang, ms | prismc, ms | Ratio | Largest, MB |\n|---|--:|--:|--:|--:|--:|");
    let mut holds = true;
    for level in ["-O2", "-O0"] {
        let (mut theirs, mut jobs) = (0.0, Vec::new());
        for (number, file) in files.iter().enumerate() {
            let (module, input) = (clang(&file.path, &[level])?, scratch_file(format!("{number}.spv")));
            let usage = clang_command(&file.path).args([level, "-w", "-o", &input]).spawn()?.wait4()?.rusage;
            theirs += milliseconds(usage.utime + usage.stime);
            fs::write(&input, &module)?;
            for name in kernels(&disassemble(&module)?) {
                let output = scratch_file(format!("out/{}.spv", jobs.len()));
                jobs.push([&input, "-E", name, "-o", &output].map(str::to_owned).to_vec());
            }
        }
        let write = || write_list(&scratch.path().join("out"), jobs.iter().cloned());
        let time = prismc.time(3, || Ok(["build".to_owned(), write()?, "-j1".to_owned()]))?;
        ensure!(time.succeeded, "a kernel is refused, which `cargo xtask suite` would name");
        let (ours, mut largest) = (milliseconds(time.processor), 0f64);
        for job in &jobs {
            largest = largest.max(prismc.megabytes(&[&["compile".to_owned()], &job[..]].concat())?);
        }
        println!(
            "| `{level}` | {} | {theirs:.0} | {ours:.0} | {:.1} | {largest:.1} |",
            jobs.len(),
            theirs / ours
        );
        holds &= theirs / ours >= LEAST_RATIO && largest < MOST_MEGABYTES;
    }
    Ok(crate::status(holds))
}

fn kernels(listing: &str) -> impl Iterator<Item = &str> {
    listing.lines().filter(|line| line.contains("OpEntryPoint")).filter_map(|line| line.split('"').nth(1))
}
