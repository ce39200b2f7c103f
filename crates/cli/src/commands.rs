//! The table of commands, which drives dispatch and help.

use std::io::IsTerminal;

use prismc::Compiler;

use crate::arguments::{Arguments, DEPFILE, EXACT, INCLUDE, MESSAGE_FORMAT, OUTPUT, Syntax, THREADS};
use crate::build;
use crate::failure::Failure;
use crate::files::Files;
use crate::help::{self, Row, completions};
use crate::includes::Search;
use crate::job::{self, Task};
use crate::microsoft::{self, DXC, FXC, Tool};
use crate::output::{self, STANDARD_STREAM};
use crate::report::Reporter;

pub(crate) struct Command {
    pub(crate) name: &'static str,
    pub(crate) usage: &'static str,
    pub(crate) summary: &'static str,
    /// Indented examples, and what else its help says.
    pub(crate) details: &'static str,
    handler: Handler,
}

/// How the words after a command's name are read, and what is done with them.
enum Handler {
    Own(Syntax, fn(Arguments, &Reporter) -> Result<(), Failure>),
    Microsoft(Tool),
}

impl Command {
    pub(crate) fn rows(&self) -> Vec<Row> {
        match &self.handler {
            Handler::Own(syntax, _) => syntax.rows(),
            Handler::Microsoft(tool) => tool.rows(),
        }
    }
}

const VERSION: &str = concat!("prismc ", env!("CARGO_PKG_VERSION"), "\n");

pub(crate) const COMPILE_SYNTAX: Syntax =
    Syntax { input: "input file", flags: &[OUTPUT, INCLUDE, DEPFILE, MESSAGE_FORMAT], compiles: true };

pub(crate) const COMMANDS: &[Command] = &[
    Command {
        name: "compile",
        usage: "INPUT [-T PROFILE] [-E ENTRY] [-D N[=V]] [-I DIR] [--to FORMAT] [-o OUTPUT]",
        summary: "Compile one shader",
        details: include_str!("help/compile.txt"),
        handler: Handler::Own(COMPILE_SYNTAX, compile),
    },
    Command {
        name: "preprocess",
        usage: "INPUT [-D N[=V]] [-I DIR] [-o OUTPUT]",
        summary: "Print a source file with its includes and macros expanded",
        details: include_str!("help/preprocess.txt"),
        handler: Handler::Own(COMPILE_SYNTAX, |arguments, reporter| {
            print_by_default(Task::Preprocess, arguments, reporter)
        }),
    },
    Command {
        name: "build",
        usage: "LIST [-j N]",
        summary: "Compile a list of jobs in parallel, skipping those that are up to date",
        details: include_str!("help/build.txt"),
        handler: Handler::Own(
            Syntax { input: "list", flags: &[THREADS, MESSAGE_FORMAT], compiles: false },
            build::run,
        ),
    },
    Command {
        name: "reflect",
        usage: "INPUT [-T PROFILE] [-E ENTRY] [-o OUTPUT]",
        summary: "Print a shader's bindings, buffer layouts and signatures as JSON",
        details: include_str!("help/reflect.txt"),
        handler: Handler::Own(COMPILE_SYNTAX, |arguments, reporter| {
            print_by_default(Task::Reflect, arguments, reporter)
        }),
    },
    Command {
        name: "disassemble",
        usage: "FILE [--exact] [-o OUTPUT]",
        summary: "Print Direct3D bytecode as Microsoft's listing",
        details: include_str!("help/disassemble.txt"),
        handler: Handler::Own(
            Syntax { input: "input file", flags: &[OUTPUT, EXACT, MESSAGE_FORMAT], compiles: false },
            |arguments, reporter| print_by_default(Task::Disassemble, arguments, reporter),
        ),
    },
    Command {
        name: "assemble",
        usage: "FILE -o OUTPUT",
        summary: "Turn a listing into Direct3D bytecode",
        details: include_str!("help/assemble.txt"),
        handler: Handler::Own(
            Syntax { input: "input file", flags: &[OUTPUT, MESSAGE_FORMAT], compiles: false },
            assemble,
        ),
    },
    Command {
        name: "fxc",
        usage: "SWITCHES FILE",
        summary: "Take a command line of FXC",
        details: include_str!("help/fxc.txt"),
        handler: Handler::Microsoft(FXC),
    },
    Command {
        name: "dxc",
        usage: "-spirv SWITCHES FILE",
        summary: "Take a command line of DXC that writes SPIR-V",
        details: include_str!("help/dxc.txt"),
        handler: Handler::Microsoft(DXC),
    },
    Command {
        name: "completions",
        usage: "SHELL",
        summary: "Print a script that completes this command in a shell",
        details: include_str!("help/completions.txt"),
        handler: Handler::Own(Syntax { input: "shell", flags: &[], compiles: false }, |arguments, _| {
            print(&completions::script(&arguments.input)?)
        }),
    },
];

pub(crate) fn run(words: &[String], reporter: &mut Reporter) -> Result<(), Failure> {
    let is_help = |word: &str| matches!(word, "-h" | "--help" | "-help" | "/help" | "-?" | "/?");
    match words {
        [] => Err(Failure::usage(format!("no command was given\n\n{}", help::overview().trim_end()))),
        [word] if word == "help" || is_help(word) => print(&help::overview()),
        [word] if word == "--version" || word == "-V" => print(VERSION),
        [_, word] if word == "--version" => print(VERSION),
        [word, name] if word == "help" || is_help(word) => print(&help::of(named(name)?)),
        [name, words @ ..] if words.iter().any(|word| is_help(word)) => print(&help::of(named(name)?)),
        [name, words @ ..] => match &named(name)?.handler {
            Handler::Own(syntax, run) => {
                let arguments = syntax.parse(words)?;
                reporter.choose(arguments.message_format);
                run(arguments, reporter)
            }
            Handler::Microsoft(tool) => microsoft::run(tool, words, reporter),
        },
    }
}

fn named(name: &str) -> Result<&'static Command, Failure> {
    let found = COMMANDS.iter().find(|command| command.name == name);
    found.ok_or_else(|| Failure::unknown("command", name, COMMANDS.iter().map(|command| command.name)))
}

fn print(text: &str) -> Result<(), Failure> {
    output::write(STANDARD_STREAM, text.as_bytes())
}

fn compile(arguments: Arguments, reporter: &Reporter) -> Result<(), Failure> {
    run_alone(Task::Compile, &arguments, reporter)?;
    if arguments.output.is_none() && arguments.options.dump.is_none() && std::io::stderr().is_terminal() {
        reporter.line("The shader compiles. Name a file with `-o` to keep the result.");
    }
    Ok(())
}

fn assemble(arguments: Arguments, reporter: &Reporter) -> Result<(), Failure> {
    arguments
        .output
        .as_ref()
        .ok_or_else(|| Failure::usage("`assemble` needs an output file, named with `-o`"))?;
    run_alone(Task::Assemble, &arguments, reporter)
}

fn print_by_default(task: Task, mut arguments: Arguments, reporter: &Reporter) -> Result<(), Failure> {
    arguments.output.get_or_insert_with(|| STANDARD_STREAM.to_owned());
    run_alone(task, &arguments, reporter)
}

fn run_alone(task: Task, arguments: &Arguments, reporter: &Reporter) -> Result<(), Failure> {
    let files = Files::default();
    let mut search = Search::new(&files, &arguments.include_folders);
    let code = job::produce(task, arguments, &mut Compiler::new(), &mut search, reporter)?;
    job::store(arguments, &code, &search)
}
