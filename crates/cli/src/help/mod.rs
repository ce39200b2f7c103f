//! `--help`, made from the tables of commands and flags.

pub(crate) mod completions;

use crate::commands::{COMMANDS, Command};

/// Where the second column starts. A longer first column gets a line to itself.
const COLUMN: usize = 26;

/// A flag, as help and completion show it.
pub(crate) struct Row {
    pub(crate) name: String,
    /// Placeholders. One that holds `|` lists all the choices.
    pub(crate) values: Vec<&'static str>,
    pub(crate) help: String,
}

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
    let Command { name, usage, summary, details, .. } = command;
    let flag =
        |Row { name, values, help }: &Row| row(&[&[name.as_str()], &values[..]].concat().join(" "), help);
    let flags: String = command.rows().iter().map(flag).collect();
    let title = if flags.is_empty() { "" } else { "\nFlags:\n" };
    format!("{summary}.\n\nUsage: prismc {name} {usage}\n\n{details}{title}{flags}")
}

fn row(subject: &str, help: &str) -> String {
    if subject.len() + 2 <= COLUMN {
        format!("  {subject:COLUMN$}{help}\n")
    } else {
        format!("  {subject}\n  {:COLUMN$}{help}\n", "")
    }
}
