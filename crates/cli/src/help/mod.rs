//! `--help`, made from the tables of commands and flags.

use crate::commands::{COMMANDS, Command};

/// Where the second column starts. A longer first column gets a line to itself.
const COLUMN: usize = 26;

pub(crate) fn overview() -> String {
    let commands: String = COMMANDS.iter().map(|command| row(command.name, command.summary)).collect();
    format!(
        "prismc compiles HLSL, Direct3D bytecode and SPIR-V for Vulkan and Direct3D.\n\n\
         Usage: prismc COMMAND ARGUMENTS\n\n\
         Commands:\n{commands}\n\
         Examples:\n  prismc compile sky.hlsl -T ps_5_0 -E Sky -o sky.spv\n  prismc build shaders.txt\n\n\
         `prismc COMMAND --help` lists a command's flags.\n\
         Exit status: 0 done, 1 input refused, 2 wrong usage.\n"
    )
}

pub(crate) fn of(command: &Command) -> String {
    let Command { name, usage, summary, details, syntax, .. } = command;
    let own = syntax.flags.iter().map(|flag| flag_row(flag.name, flag.value.as_slice(), flag.help));
    let compiler = syntax.compiler_flags().iter().map(|flag| flag_row(flag.name, flag.values, flag.help));
    let flags: String = own.chain(compiler).collect();
    format!("{summary}.\n\nUsage: prismc {name} {usage}\n\n{details}\nFlags:\n{flags}")
}

fn flag_row(name: &str, values: &[&str], help: &str) -> String {
    row(&[&[name], values].concat().join(" "), help)
}

fn row(subject: &str, help: &str) -> String {
    if subject.len() + 2 <= COLUMN {
        format!("  {subject:COLUMN$}{help}\n")
    } else {
        format!("  {subject}\n  {:COLUMN$}{help}\n", "")
    }
}
