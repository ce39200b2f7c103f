//! `cargo xtask test`: the project's own tests, on a machine that may have nothing but Rust.

use std::process::{Command, ExitCode};

use anyhow::{Context, Result};

use crate::install;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Passed on to `cargo test`
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    cargo: Vec<String>,
}

pub(crate) fn run(arguments: Arguments) -> Result<ExitCode> {
    install::require(install::VULKAN)?;
    install::require(install::GLSL)?;
    install::require(install::OPENCL)?;
    install::require(install::VULKAN_HEADERS)?;
    install::require(install::BUILD_TOOLS)?;
    let status = Command::new(env!("CARGO"))
        .args(["test", "--workspace", "--no-fail-fast"])
        .args(arguments.cargo)
        .current_dir(crate::workspace())
        .status()
        .context("can't start cargo")?;
    Ok(crate::status(status.success()))
}
