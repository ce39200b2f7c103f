//! The `prismc` command as a process, and what a process costs.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

#[derive(clap::Args)]
pub(crate) struct Choice {
    /// The command to use, instead of a release build of this checkout
    #[arg(long, value_name = "PROGRAM")]
    prismc: Option<PathBuf>,
}

impl Choice {
    pub(crate) fn program(&self) -> Result<Program> {
        self.program_with("")
    }

    pub(crate) fn program_with(&self, features: &str) -> Result<Program> {
        if let Some(path) = &self.prismc {
            return Program::at(path);
        }
        let target = crate::workspace().join("target");
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .args(["build", "--release", "--package", "prismc-cli", "--features", features, "--target-dir"])
            .arg(&target);
        ensure!(cargo.current_dir(crate::workspace()).status()?.success(), "prismc doesn't build");
        Program::at(&target.join("release/prismc"))
    }
}

pub(crate) struct Program(PathBuf);

#[derive(Clone, Copy)]
pub(crate) struct Time {
    pub(crate) wall: Duration,
    /// In the process and in the kernel. A busy machine disturbs it much less.
    pub(crate) processor: Duration,
    pub(crate) succeeded: bool,
}

impl Program {
    pub(crate) fn at(path: &Path) -> Result<Self> {
        path.canonicalize().map(Self).with_context(|| format!("can't find {}", path.display()))
    }

    pub(crate) fn output(&self, arguments: &[impl AsRef<OsStr>]) -> Result<Output> {
        Ok(Command::new(&self.0).args(arguments).output()?)
    }

    pub(crate) fn output_with_stack(&self, kilobytes: u32, arguments: &[&str]) -> Result<Output> {
        let script = format!("ulimit -s {kilobytes} && exec \"$@\"");
        Ok(Command::new("sh").args(["-c", &script, "sh"]).arg(&self.0).args(arguments).output()?)
    }

    /// The least of some runs. `prepare` gives each its arguments.
    pub(crate) fn time<A: IntoIterator<Item: AsRef<OsStr>>>(
        &self,
        runs: u32,
        prepare: impl Fn() -> Result<A>,
    ) -> Result<Time> {
        let mut least = Time { wall: Duration::MAX, processor: Duration::MAX, succeeded: true };
        for _ in 0..runs {
            let arguments = prepare()?;
            let start = Instant::now();
            let mut command = Command::new(&self.0);
            let ended =
                command.args(arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?.wait4()?;
            least.wall = least.wall.min(start.elapsed());
            least.processor = least.processor.min(ended.rusage.utime + ended.rusage.stime);
            least.succeeded &= ended.status.success();
        }
        Ok(least)
    }

    /// The peak of resident memory. GNU time starts the process, because a child of ours would count
    /// our memory as its own.
    pub(crate) fn megabytes(&self, arguments: &[impl AsRef<OsStr>]) -> Result<f64> {
        let output = Command::new("time").args(["-f", "\n%M"]).arg(&self.0).args(arguments).output();
        let report = output.context("can't start GNU time, which is Debian's package `time`")?.stderr;
        let kilobytes: f64 = String::from_utf8_lossy(&report).lines().last().unwrap_or_default().parse()?;
        Ok(kilobytes / 1024.0)
    }
}

/// Writes a list for `prismc build`, and forgets any earlier build of it.
pub(crate) fn write_list(folder: &Path, lines: impl Iterator<Item = Vec<String>>) -> Result<String> {
    let quoted = lines.map(|words| Ok(shlex::try_join(words.iter().map(String::as_str))? + "\n"));
    let text = quoted.collect::<Result<String>>()?;
    if folder.join("list.txt").exists() {
        fs::remove_dir_all(folder)?;
    }
    fs::create_dir_all(folder)?;
    let list = folder.join("list.txt");
    fs::write(&list, text)?;
    Ok(list.display().to_string())
}

pub(crate) fn milliseconds(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1000.0
}
