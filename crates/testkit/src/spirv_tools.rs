//! Khronos's `spirv-val`, `spirv-as`, `spirv-opt` and `spirv-dis`, as found on `PATH`.

use std::io::{Seek, Write};
use std::process::Command;
use std::sync::OnceLock;

use anyhow::{Context, Result, bail};

use crate::cache;

/// Checks a module, with scalar block layout, for the first Vulkan that takes its version of SPIR-V.
pub fn validate(module: &[u8]) -> Result<()> {
    static VERSION: OnceLock<Vec<u8>> = OnceLock::new();
    let version = match VERSION.get() {
        Some(version) => version,
        None => {
            let version = run("spirv-val", &["--version"], &[])?;
            VERSION.get_or_init(|| version)
        }
    };
    let environment = match module.get(5) {
        Some(0) => "vulkan1.0",
        Some(1..=3) => "vulkan1.1",
        Some(4) => "vulkan1.1spv1.4",
        Some(6) => "vulkan1.3",
        _ => "vulkan1.2",
    };
    let arguments = ["--target-env", environment, "--scalar-block-layout", "-"];
    let line = arguments.join(" ");
    cache::answer(&[version, line.as_bytes(), module], || run("spirv-val", &arguments, module)).map(drop)
}

/// Turns SPIR-V assembly into a module for Vulkan 1.2.
pub fn assemble(text: &str) -> Result<Vec<u8>> {
    run("spirv-as", &["--target-env", "vulkan1.2", "-o", "-", "-"], text.as_bytes())
}

/// What `spirv-opt -O` makes of a module.
pub fn optimize(module: &[u8]) -> Result<Vec<u8>> {
    run("spirv-opt", &["-O", "--scalar-block-layout", "-o", "-", "-"], module)
}

pub fn disassemble(module: &[u8]) -> Result<String> {
    Ok(String::from_utf8_lossy(&run("spirv-dis", &["--no-color", "-"], module)?).into_owned())
}

fn run(program: &str, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>> {
    let mut file = tempfile::tempfile()?;
    file.write_all(input)?;
    file.rewind()?;
    let output = Command::new(program).args(arguments).stdin(file).output();
    let output = output.with_context(|| format!("can't start {program}; `cargo xtask test` installs it"))?;
    if !output.status.success() {
        bail!("{program}: {}", String::from_utf8_lossy(&output.stderr).trim_end());
    }
    Ok(output.stdout)
}
