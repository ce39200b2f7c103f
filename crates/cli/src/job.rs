//! One input to one output.

use std::io::{self, Write};

use prismc::{Compiler, Format, Listing, Output};

use crate::arguments::Arguments;
use crate::failure::Failure;
use crate::includes::Search;
use crate::report::Reporter;
use crate::{depfile, output};

#[derive(Clone, Copy)]
pub(crate) enum Task {
    Compile,
    Preprocess,
    Reflect,
    Disassemble,
    Assemble,
}

/// Reads the input and does the task. Warnings and any dump are printed on the way.
pub(crate) fn produce(
    task: Task,
    arguments: &Arguments,
    compiler: &mut Compiler,
    search: &mut Search,
    reporter: &Reporter,
) -> Result<Vec<u8>, Failure> {
    let source = search.input(&arguments.input)?;
    let options = &arguments.options;
    let result = match task {
        Task::Compile => compiler.compile(&source, options, search).map(|output| parts(output, |code| code)),
        Task::Reflect => {
            compiler.reflect(&source, options, search).map(|output| parts(output, |it| it.to_json().into()))
        }
        Task::Preprocess => {
            compiler.preprocess(&source, options, search).map(|output| parts(output, Vec::from))
        }
        Task::Disassemble => {
            let listing = if arguments.is_exact { Listing::Exact } else { Listing::Microsoft };
            return Ok(prismc::disassemble(&source, listing)?.into());
        }
        Task::Assemble => return Ok(prismc::assemble(&source)?),
    };
    print_dump(result.as_ref().map_or_else(|error| &error.dump, |(_, _, dump)| dump), arguments);
    let (code, warnings, _) = result?;
    reporter.diagnostics(&warnings, arguments.message_format);
    Ok(code)
}

fn parts<T>(output: Output<T>, to_bytes: fn(T) -> Vec<u8>) -> (Vec<u8>, Vec<prismc::Diagnostic>, String) {
    (to_bytes(output.code), output.diagnostics, output.dump)
}

/// A dump is a by-product, so a reader that has seen enough of it doesn't fail the job.
fn print_dump(dump: &str, arguments: &Arguments) {
    let _ = if arguments.output.as_deref().is_some_and(output::is_standard_output) {
        io::stderr().write_all(dump.as_bytes())
    } else {
        io::stdout().write_all(dump.as_bytes())
    };
}

/// Writes the output and the depfile, where they are asked for.
pub(crate) fn store(arguments: &Arguments, code: &[u8], search: &Search) -> Result<(), Failure> {
    if let Some(path) = &arguments.depfile {
        let target = arguments.output.as_deref().filter(|output| !output::is_standard_output(output));
        let target =
            target.ok_or_else(|| Failure::usage("`--depfile` needs an output file, named with `-o`"))?;
        let rules = depfile::rules(target, search.found().map(|file| file.source.name()))?;
        write_sparing_sources(path, rules.as_bytes(), search)?;
    }
    arguments.output.as_ref().map_or(Ok(()), |path| write_sparing_sources(path, code, search))
}

/// Compiled input may be replaced by what was made from it, but source text is somebody's work.
pub(crate) fn write_sparing_sources(path: &str, bytes: &[u8], search: &Search) -> Result<(), Failure> {
    if search.found_at(path).is_some_and(|file| file.source.format() == Format::Hlsl) {
        return Err(Failure::usage(format!("the output `{path}` would overwrite a source file")));
    }
    output::write(path, bytes)
}
