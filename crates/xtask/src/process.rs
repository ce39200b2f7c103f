//! Running another program to its end.

use std::process::Command;

use anyhow::{Context, Result, ensure};

/// Gives standard output and standard error, and fails if the program does.
pub(crate) fn finish(command: &mut Command) -> Result<(String, String)> {
    let output = command.output().with_context(|| format!("can't start {command:?}"))?;
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    ensure!(output.status.success(), "{command:?} failed:\n{stderr}");
    Ok((stdout, stderr))
}
