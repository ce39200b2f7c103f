//! The entry points of the library.

use std::fmt;

use prismc_base::{Diagnostics, SourceLines};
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
/// A compiler keeps what it has read and checked, so reuse one on each thread. What it did before never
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
        #[cfg(all(feature = "hlsl", feature = "d3d-out"))]
        if let Some(version) = options.profile.and_then(crate::Profile::root_signature)
            && let Some(file) = source.to_file()
        {
            let mut reports = Diagnostics::default();
            let tokens = self.front_end.preprocess(&file, options, Purpose::Parsing, includes, &mut reports);
            let container = self.front_end.root_signature(&tokens, options).and_then(|found| {
                found.map(|(text, span)| crate::root_signature::alone(&text, version, span)).transpose()
            });
            let container = container.map_err(|error| reports.report(error)).ok().flatten();
            let container = container.filter(|_| !reports.has_errors());
            return conclude(container, resolve(reports.into_vec(), &tokens, source), String::new(), options);
        }
        self.translate(source, options, includes, |finished, lines| write::write(finished, options, lines))
    }

    /// Tells what the shader that [`compile`](Self::compile) would give asks of the application.
    ///
    /// ```
    /// use prismc::{Compiler, NoIncludes, Options, Source};
    ///
    /// let text = "RWBuffer<uint> counts : register(u2); [numthreads(64, 1, 1)] void main() { counts[0] = 0; }";
    /// let options = Options::from_flags(&["-T", "cs_5_0"])?;
    /// let reflection = Compiler::new().reflect(&Source::new("clear.hlsl", text), &options, &mut NoIncludes)?.code;
    /// assert_eq!(reflection.group_size, Some([64, 1, 1]));
    /// assert_eq!(reflection.resources[0].slot.map(|slot| slot.binding), Some(13));
    /// # Ok::<(), prismc::Error>(())
    /// ```
    #[cfg(feature = "reflect")]
    pub fn reflect(
        &mut self,
        source: &Source,
        options: &Options,
        includes: &mut dyn Includes,
    ) -> Result<Output<crate::reflection::Reflection>, Error> {
        self.translate(source, options, includes, |finished, _| {
            crate::reflection::gather(&finished.module, source.format(), options)
        })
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
        finish: impl FnOnce(&mut schedule::Finished, Option<&dyn SourceLines>) -> prismc_base::Result<T>,
    ) -> Result<Output<T>, Error> {
        let (mut reports, mut dump) = (Diagnostics::default(), String::new());
        let rest = |module: prismc_base::Result<Module>,
                    lines: Option<&dyn SourceLines>,
                    reports: &mut Diagnostics,
                    dump: &mut String| {
            let result = module.and_then(|module| {
                finish(&mut schedule::run(module, source.format(), options, reports, dump)?, lines)
            });
            result.map_err(|error| reports.report(error)).ok()
        };
        #[cfg(feature = "hlsl")]
        if let Some(file) = source.to_file() {
            let dialect = hlsl::dialect(options)?;
            let mut tokens =
                self.front_end.preprocess(&file, options, Purpose::Parsing, includes, &mut reports);
            let module = self.front_end.lower(&mut tokens, &dialect, options, &mut reports);
            let result =
                module.and_then(|module| rest(module, Some(&tokens.sources), &mut reports, &mut dump));
            return conclude(result, resolve(reports.into_vec(), &tokens, source), dump, options);
        }
        let module = read::read(source.format(), source.bytes(), options, &mut dump);
        let result = rest(module, None, &mut reports, &mut dump);
        let placeless = |report| Diagnostic::without_places(report, Some(source));
        conclude(result, reports.into_vec().into_iter().map(placeless).collect(), dump, options)
    }
}

impl fmt::Debug for Compiler {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Compiler").finish_non_exhaustive()
    }
}
