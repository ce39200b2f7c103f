//! `prismc fxc` and `prismc dxc`: Microsoft's command lines, read into a [`Line`] and carried out.
//!
//! Each tool is a table of switches. A switch that could change the shader, and that we can't obey, is
//! an error. One that only adds a by-product or decorates a listing is a warning.

mod chunks;
mod dxc;
mod fxc;
mod header;
mod response;
mod switches;

use prismc::{Compiler, Format, Listing, Options, Source};

pub(crate) use self::dxc::DXC;
pub(crate) use self::fxc::FXC;
pub(crate) use self::switches::Tool;
use crate::depfile;
use crate::failure::Failure;
use crate::files::Files;
use crate::includes::Search;
use crate::job::{self, Made};
use crate::output::{STANDARD_STREAM, is_standard_output};
use crate::report::Reporter;

/// What a command line asks for.
#[derive(Default)]
struct Line {
    input: String,
    options: Options,
    include_folders: Vec<String>,
    /// `/dumpbin`
    is_input_compiled: bool,
    /// `-spirv`
    wants_spirv: bool,
    /// `/P`
    only_preprocesses: bool,
    lists_includes: bool,
    hides_warnings: bool,
    edits: chunks::Edits,
    /// The header's array.
    variable: Option<String>,
    wants_depfile: bool,
    outputs: Outputs,
    /// About the switches themselves.
    warnings: Vec<String>,
}

#[derive(Default)]
struct Outputs {
    object: Option<String>,
    header: Option<String>,
    listing: Option<String>,
    preprocessed: Option<String>,
    messages: Option<String>,
    depfile: Option<String>,
    private_data: Option<String>,
}

/// A path, and what is to be there.
type Product = (String, Vec<u8>);

pub(crate) fn run(tool: &Tool, words: &[String], reporter: &mut Reporter) -> Result<(), Failure> {
    reporter.choose(Some(tool.messages));
    let line = tool.read(&response::expand(words)?)?;
    line.warnings.iter().for_each(|warning| reporter.line(&format!("warning: {warning}")));
    let files = Files::default();
    let mut search = Search::new(&files, &line.include_folders);
    let source = search.input(&line.input)?;
    if line.is_input_compiled && source.format() == Format::Hlsl {
        return Err(Failure::Other(format!("`{}` is no compiled shader", source.name())));
    }
    let result = line.compile(&source, &mut search);
    job::print_dump(&result, line.outputs.takes_standard_output())?;
    if line.lists_includes {
        search.found().skip(1).for_each(|file| reporter.line(&format!("included {}", file.source.name())));
    }
    if let Some(path) = &line.outputs.messages {
        let diagnostics = result.as_ref().map_or_else(|error| &error.diagnostics, |made| &made.warnings);
        let text: String =
            diagnostics.iter().map(|diagnostic| tool.messages.render(diagnostic, false)).collect();
        job::write_all(&[(path, text.as_bytes())], &search)?;
    }
    let made = result?;
    if !line.hides_warnings {
        reporter.diagnostics(&made.warnings, None);
    }
    let products = line.products(made.code, &search)?;
    job::write_all(&Vec::from_iter(products.iter().map(|(path, bytes)| (&**path, &**bytes))), &search)
}

impl Outputs {
    fn takes_standard_output(&self) -> bool {
        let Self { object, header, listing, preprocessed, messages, depfile, private_data } = self;
        let paths = [object, header, listing, preprocessed, messages, depfile, private_data];
        paths.iter().any(|path| path.as_deref().is_some_and(is_standard_output))
    }
}

impl Line {
    fn compile(&self, source: &Source, search: &mut Search) -> Result<Made, prismc::Error> {
        if self.is_input_compiled {
            Ok(Made { code: source.bytes().to_vec(), ..Made::default() })
        } else if self.only_preprocesses {
            Compiler::new().preprocess(source, &self.options, search).map(Made::new)
        } else {
            Compiler::new().compile(source, &self.options, search).map(Made::new)
        }
    }

    /// All of them are made before any is written.
    fn products(&self, code: Vec<u8>, search: &Search) -> Result<Vec<Product>, Failure> {
        let Outputs { object, header, listing, preprocessed, depfile, private_data, .. } = &self.outputs;
        let mut products = Vec::new();
        if let Some(path) = depfile {
            let target = object.iter().chain(header).chain(preprocessed).next().unwrap_or(&self.input);
            let rules = depfile::rules(target, search.found().map(|file| file.source.name()))?;
            products.push((path.clone(), rules.into()));
        }
        if self.only_preprocesses {
            products.push((preprocessed.as_deref().unwrap_or(STANDARD_STREAM).to_owned(), code));
            return Ok(products);
        }
        let shader = Source::new(&self.input, code);
        if let Some(path) = private_data {
            products.push((path.clone(), chunks::private_data(&shader)?));
        }
        let shader = self.edits.apply(shader)?;
        if let Some(path) = listing {
            products.push((path.clone(), prismc::disassemble(&shader, Listing::Microsoft)?.into()));
        }
        if let Some(path) = header {
            let variable = self.variable.clone().unwrap_or_else(|| header::default_variable(&self.options));
            let text = match shader.format() {
                Format::Spirv => header::dxc(&variable, shader.bytes()),
                _ => header::fxc(&variable, shader.bytes(), &self.header_listing(&shader)?),
            };
            products.push((path.clone(), text.into()));
        }
        products.extend(object.clone().map(|path| (path, shader.bytes().to_vec())));
        Ok(products)
    }

    /// A root signature has no code to list.
    fn header_listing(&self, shader: &Source) -> Result<String, prismc::Error> {
        if chunks::is_root_signature(shader) {
            Ok(String::new())
        } else {
            prismc::disassemble(shader, Listing::Microsoft)
        }
    }
}
