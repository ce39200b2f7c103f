//! Other projects' compilers that write SPIR-V, as found on `PATH`.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::cache;

/// What `glslangValidator` makes of a file, whose extension tells the stage.
pub fn glslang(source: &Path, arguments: &[&str]) -> Result<Vec<u8>> {
    write_file(Command::new("glslangValidator").arg("-V").args(arguments).arg(source))
}

/// What Debian's `clang-15` and `llvm-spirv-15` make of OpenCL C 1.2.
pub fn clang(source: &Path, arguments: &[&str]) -> Result<Vec<u8>> {
    let text = fs::read(source).with_context(|| format!("can't read {}", source.display()))?;
    cache::answer(&[b"clang-15", arguments.join("\0").as_bytes(), &text], || {
        let bitcode = tempfile::NamedTempFile::new()?;
        fs::write(&bitcode, write_file(clang_command(source).args(arguments))?)?;
        write_file(Command::new("llvm-spirv-15").arg(bitcode.path()))
    })
}

/// It writes LLVM bitcode to the file that `-o` names.
pub fn clang_command(source: &Path) -> Command {
    let mut command = Command::new("clang-15");
    command.args(["-c", "-x", "cl", "-cl-std=CL1.2", "-target", "spir64", "-emit-llvm"]);
    command.args(["-Xclang", "-no-opaque-pointers"]).arg(source);
    command
}

fn write_file(command: &mut Command) -> Result<Vec<u8>> {
    let (file, program) = (tempfile::NamedTempFile::new()?, command.get_program().display().to_string());
    let output = command.arg("-o").arg(file.path()).output();
    let output = output.with_context(|| format!("can't start {program}; `cargo xtask test` installs it"))?;
    let messages = [output.stdout, output.stderr].concat();
    ensure!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&messages).trim_end());
    Ok(fs::read(file.path())?)
}
