//! The entry points of the library.

use std::fmt;

use prismc_base::{Diagnostics, Span};

use crate::diagnostic::resolve::resolve;
use crate::hlsl::{FrontEnd, Purpose};
use crate::outcome::conclude;
use crate::source::Content;
use crate::{Error, Includes, Options, Output, Source};

/// Compiles shaders, one at a time.
///
/// A compiler keeps its buffers between calls, so reuse one on each thread. What it did before never
/// changes what it gives: the same input and options yield the same bytes on every host.
#[derive(Default)]
pub struct Compiler {
    front_end: FrontEnd,
}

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
        includes: &mut dyn Includes,
    ) -> Result<Output, Error> {
        if let Content::Binary(format, bytes) = &source.content {
            return Err(Error::unsupported(
                source,
                format!("{} bytes of {format} are not supported", bytes.len()),
            ));
        }
        let file = source.to_file().expect("it is text");
        let mut reports = Diagnostics::default();
        let tokens = self.front_end.preprocess(&file, options, Purpose::Parsing, includes, &mut reports);
        reports.report(prismc_base::Diagnostic::unsupported(Span::NONE, "compiling HLSL is not supported"));
        conclude(None, resolve(reports.into_vec(), &tokens, source), String::new(), options)
    }

    /// Runs only the preprocessor. The text keeps its places in `#line` directives.
    pub fn preprocess(
        &mut self,
        source: &Source,
        options: &Options,
        includes: &mut dyn Includes,
    ) -> Result<Output<String>, Error> {
        let Some(file) = source.to_file() else {
            return Err(Error::unsupported(source, format!("{} can't be preprocessed", source.format())));
        };
        let mut reports = Diagnostics::default();
        let tokens = self.front_end.preprocess(&file, options, Purpose::Printing, includes, &mut reports);
        let text = (!reports.has_errors()).then(|| self.front_end.print(&tokens));
        conclude(text, resolve(reports.into_vec(), &tokens, source), String::new(), options)
    }
}

impl fmt::Debug for Compiler {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Compiler").finish_non_exhaustive()
    }
}
