//! The entry points of the library.

use prismc_base::Span;

use crate::{Diagnostic, Error, Includes, Options, Output, Source};

/// Compiles shaders, one at a time.
///
/// A compiler keeps its buffers between calls, so reuse one on each thread. What it did before never
/// changes what it gives: the same input and options yield the same bytes on every host.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Compiler {}

impl Compiler {
    /// Makes a compiler, which costs next to nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Compiles one entry point of `source` to [`Options::target`].
    pub fn compile(
        &mut self,
        source: &Source,
        options: &Options,
        _includes: &mut dyn Includes,
    ) -> Result<Output, Error> {
        Err(unsupported(source, format!("{} to {} is not supported", source.format(), options.target)))
    }

    /// Runs only the preprocessor. The text keeps its places in `#line` directives.
    pub fn preprocess(
        &mut self,
        source: &Source,
        _options: &Options,
        _includes: &mut dyn Includes,
    ) -> Result<Output<String>, Error> {
        Err(unsupported(source, format!("preprocessing {} is not supported", source.format())))
    }
}

fn unsupported(source: &Source, message: String) -> Error {
    Diagnostic::without_places(*prismc_base::Diagnostic::unsupported(Span::NONE, message), Some(source))
        .into()
}
