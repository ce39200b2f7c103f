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

use prismc::{Compiler, Diagnostic, Format, Listing, Options, Source};

pub(crate) use self::dxc::DXC;
pub(crate) use self::fxc::FXC;
pub(crate) use self::switches::Tool;
use crate::failure::Failure;
use crate::files::Files;
use crate::includes::Search;
use crate::output::STANDARD_STREAM;
use crate::report::Reporter;
use crate::{depfile, job};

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
    let compiled = line.compile(&source, &mut search);
    if line.lists_includes {
        search.found().skip(1).for_each(|file| reporter.line(&format!("included {}", file.source.name())));
    }
    if let Some(path) = &line.outputs.messages {
        let diagnostics = compiled.as_ref().map_or_else(|error| &error.diagnostics, |(_, warnings)| warnings);
        let text: String =
            diagnostics.iter().map(|diagnostic| tool.messages.render(diagnostic, false)).collect();
        job::write_sparing_sources(path, text.as_bytes(), &search)?;
    }
    let (code, warnings) = compiled?;
    if !line.hides_warnings {
        reporter.diagnostics(&warnings, None);
    }
    let products = line.products(code, &search)?;
    products.iter().try_for_each(|(path, bytes)| job::write_sparing_sources(path, bytes, &search))
}

impl Line {
    fn compile(
        &self,
        source: &Source,
        search: &mut Search,
    ) -> Result<(Vec<u8>, Vec<Diagnostic>), prismc::Error> {
        if self.is_input_compiled {
            Ok((source.bytes().to_vec(), Vec::new()))
        } else if self.only_preprocesses {
            let output = Compiler::new().preprocess(source, &self.options, search)?;
            Ok((output.code.into(), output.diagnostics))
        } else {
            let output = Compiler::new().compile(source, &self.options, search)?;
            Ok((output.code, output.diagnostics))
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
