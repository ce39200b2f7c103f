//! One input to one output.

use prismc::{Compiler, Diagnostic, Format, Listing, Output};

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
    let listing = if arguments.is_exact { Listing::Exact } else { Listing::Microsoft };
    let options = &arguments.options;
    let result = match task {
        Task::Compile => compiler.compile(&source, options, search).map(Made::new),
        Task::Preprocess => compiler.preprocess(&source, options, search).map(Made::new),
        Task::Reflect => compiler
            .reflect(&source, options, search)
            .map(|output| Made::with(output, |it| it.to_json().into())),
        Task::Disassemble => return Ok(prismc::disassemble(&source, listing)?.into()),
        Task::Assemble => return Ok(prismc::assemble(&source)?),
    };
    print_dump(&result, arguments.output.as_deref().is_some_and(output::is_standard_output))?;
    let made = result?;
    reporter.diagnostics(&made.warnings, arguments.message_format);
    Ok(made.code)
}

/// Any [`Output`] of the library, as the bytes of a file.
#[derive(Default)]
pub(crate) struct Made {
    pub(crate) code: Vec<u8>,
    pub(crate) warnings: Vec<Diagnostic>,
    pub(crate) dump: String,
}

impl Made {
    pub(crate) fn new<T: Into<Vec<u8>>>(output: Output<T>) -> Self {
        Self::with(output, T::into)
    }

    fn with<T>(output: Output<T>, to_bytes: fn(T) -> Vec<u8>) -> Self {
        Self { code: to_bytes(output.code), warnings: output.diagnostics, dump: output.dump }
    }
}

/// A refusal has a dump too, of the work until then.
pub(crate) fn print_dump(result: &Result<Made, prismc::Error>, is_output_taken: bool) -> Result<(), Failure> {
    output::print_dump(result.as_ref().map_or_else(|error| &error.dump, |made| &made.dump), is_output_taken)
}

/// Writes the output and the depfile, where they are asked for.
pub(crate) fn store(arguments: &Arguments, code: &[u8], search: &Search) -> Result<(), Failure> {
    match (arguments.output.as_deref(), &arguments.depfile) {
        (None, None) => Ok(()),
        (Some(path), None) => write_all(&[(path, code)], search),
        (Some(path), Some(depfile)) if !output::is_standard_output(path) => {
            let rules = depfile::rules(path, search.found().map(|file| file.source.name()))?;
            write_all(&[(depfile, rules.as_bytes()), (path, code)], search)
        }
        (_, Some(_)) => Err(Failure::usage("`--depfile` needs an output file, named with `-o`")),
    }
}

/// Writes none of the files if one would overwrite another, or a source. Compiled input may be replaced
/// by what was made from it, but source text is somebody's work.
pub(crate) fn write_all(files: &[(&str, &[u8])], search: &Search) -> Result<(), Failure> {
    for (index, &(path, _)) in files.iter().enumerate() {
        if search.found_at(path).is_some_and(|file| file.source.format() == Format::Hlsl) {
            return Err(Failure::usage(format!("the output `{path}` would overwrite a source file")));
        }
        if files[..index].iter().any(|earlier| earlier.0 == path) && !output::is_shareable(path) {
            return Err(Failure::usage(format!("two outputs are named `{path}`")));
        }
    }
    files.iter().try_for_each(|(path, bytes)| output::write(path, bytes))
}
