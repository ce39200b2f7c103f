//! The entry points of the library.

use std::fmt;

use prismc_base::Diagnostics;
use prismc_ir::Module;

use crate::outcome::conclude;
use crate::{Diagnostic, Error, Includes, Options, Output, Source, read, schedule, write};
#[cfg(feature = "hlsl")]
use crate::{
    diagnostic::resolve::resolve,
    hlsl::{self, FrontEnd, Purpose},
};

/// Compiles shaders, one at a time.
///
/// A compiler keeps its buffers between calls, so reuse one on each thread. What it did before never
/// changes what it gives: the same input and options yield the same bytes on every host.
#[derive(Default)]
pub struct Compiler {
    #[cfg(feature = "hlsl")]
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
        self.translate(source, options, includes, |module| write::write(module, options))
    }

    /// Runs only the preprocessor. The text keeps its places in `#line` directives.
    #[cfg(feature = "hlsl")]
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

    /// A front end, the passes, and then `finish`.
    fn translate<T>(
        &mut self,
        source: &Source,
        options: &Options,
        includes: &mut dyn Includes,
        finish: impl FnOnce(&mut Module) -> prismc_base::Result<T>,
    ) -> Result<Output<T>, Error> {
        let (mut reports, mut dump) = (Diagnostics::default(), String::new());
        let rest = |module: prismc_base::Result<Module>, reports: &mut Diagnostics, dump: &mut String| {
            let result = module.and_then(|mut module| {
                schedule::run(&mut module, options, reports, dump)?;
                finish(&mut module)
            });
            result.map_err(|error| reports.report(error)).ok()
        };
        #[cfg(feature = "hlsl")]
        if let Some(file) = source.to_file() {
            let dialect = hlsl::dialect(options)?;
            let tokens = self.front_end.preprocess(&file, options, Purpose::Parsing, includes, &mut reports);
            let module = self.front_end.lower(&tokens, &dialect, options, &mut reports);
            let result = module.and_then(|module| rest(module, &mut reports, &mut dump));
            return conclude(result, resolve(reports.into_vec(), &tokens, source), dump, options);
        }
        let module = read::read(source.format(), source.bytes(), options, &mut dump);
        let result = rest(module, &mut reports, &mut dump);
        let placeless = |report| Diagnostic::without_places(report, Some(source));
        conclude(result, reports.into_vec().into_iter().map(placeless).collect(), dump, options)
    }
}

impl fmt::Debug for Compiler {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Compiler").finish_non_exhaustive()
    }
}
