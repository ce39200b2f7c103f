//! What a compilation gives back.

use std::fmt;

use prismc_base::Span;

use crate::{Cause, Diagnostic, Options, Severity, Source};

/// The result of work that succeeded.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Output<T = Vec<u8>> {
    /// The compiled shader as a file would hold it, or what else was asked for.
    pub code: T,
    /// Warnings and notes.
    pub diagnostics: Vec<Diagnostic>,
    /// What [`Options::dump`](crate::Options::dump) asked for; otherwise empty.
    pub dump: String,
}

/// Why there is no output. It displays as all of its diagnostics, in full.
#[derive(Clone)]
#[non_exhaustive]
pub struct Error {
    /// One error or more, and the warnings among them.
    pub diagnostics: Vec<Diagnostic>,
    /// As much of [`Options::dump`](crate::Options::dump) as there was before the error.
    pub dump: String,
}

/// Applies `-WX`. There is output only if there is `code` and nothing is an error.
pub(crate) fn conclude<T>(
    code: Option<T>,
    mut diagnostics: Vec<Diagnostic>,
    dump: String,
    options: &Options,
) -> Result<Output<T>, Error> {
    if options.warnings_as_errors {
        let warnings = diagnostics.iter_mut().filter(|diagnostic| diagnostic.severity() == Severity::Warning);
        warnings.for_each(|warning| warning.make_error("`-WX`"));
    }
    match code.filter(|_| diagnostics.iter().all(|diagnostic| diagnostic.severity() != Severity::Error)) {
        Some(code) => Ok(Output { code, diagnostics, dump }),
        None => Err(Error { diagnostics, dump }),
    }
}

impl Error {
    pub(crate) fn unsupported(source: &Source, message: String) -> Self {
        Diagnostic::without_places(*prismc_base::Diagnostic::unsupported(Span::NONE, message), Some(source))
            .into()
    }

    /// The cause of the first error.
    pub fn cause(&self) -> Cause {
        let first = self.diagnostics.iter().find(|diagnostic| diagnostic.severity() == Severity::Error);
        first.map_or(Cause::Input, Diagnostic::cause)
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostics: vec![diagnostic], dump: String::new() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rendered: Vec<String> = self.diagnostics.iter().map(Diagnostic::to_string).collect();
        formatter.write_str(&rendered.join("\n\n"))
    }
}

/// The same as `Display`, so that `unwrap` and a `main` that returns the error show the source.
impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "\n{self}")
    }
}

impl std::error::Error for Error {}
