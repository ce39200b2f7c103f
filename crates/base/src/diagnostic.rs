//! Errors and warnings, before they are rendered.

use crate::{Limit, Span};

/// A diagnostic, boxed so that results stay small.
pub type Error = Box<Diagnostic>;
pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Warning,
    Error,
}

/// Whose fault a diagnostic is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The input is wrong or doubtful.
    Input,
    /// The input is past a stated limit.
    Limit,
    /// The input may be right, but prismc or the target can't express it.
    Unsupported,
    /// A bug in prismc.
    Internal,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub cause: Cause,
    /// FXC's number for the same complaint, without its `X`. `#pragma warning` goes by it.
    pub code: Option<u16>,
    pub message: String,
    pub span: Span,
    /// Other places that explain this one.
    pub labels: Vec<(Span, String)>,
    pub notes: Vec<String>,
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn error(span: impl Into<Span>, message: impl Into<String>) -> Error {
        Self::new(Severity::Error, Cause::Input, span.into(), message.into())
    }

    pub fn warning(span: impl Into<Span>, message: impl Into<String>) -> Error {
        Self::new(Severity::Warning, Cause::Input, span.into(), message.into())
    }

    /// The message says in full what isn't supported.
    pub fn unsupported(span: impl Into<Span>, message: impl Into<String>) -> Error {
        Self::new(Severity::Error, Cause::Unsupported, span.into(), message.into())
    }

    /// The message names the limit and its size.
    pub fn limit(span: impl Into<Span>, message: impl Into<String>) -> Error {
        Self::new(Severity::Error, Cause::Limit, span.into(), message.into())
    }

    pub fn internal(message: impl Into<String>) -> Error {
        Self::new(Severity::Error, Cause::Internal, Span::NONE, message.into())
    }

    #[cold]
    fn new(severity: Severity, cause: Cause, span: Span, message: String) -> Error {
        let (labels, notes) = (Vec::new(), Vec::new());
        Box::new(Self { severity, cause, code: None, message, span, labels, notes, help: None })
    }

    pub fn with_code(mut self: Box<Self>, code: u16) -> Error {
        self.code = Some(code);
        self
    }

    pub fn with_label(mut self: Box<Self>, span: impl Into<Span>, label: impl Into<String>) -> Error {
        self.labels.push((span.into(), label.into()));
        self
    }

    pub fn with_note(mut self: Box<Self>, note: impl Into<String>) -> Error {
        self.notes.push(note.into());
        self
    }

    pub fn with_help(mut self: Box<Self>, help: impl Into<String>) -> Error {
        self.help = Some(help.into());
        self
    }
}

const ERRORS: Limit = Limit::new("errors in one run", 100);
/// Of each code, so that a flood of warnings that a pragma will hide can't crowd out the others.
const WARNINGS_KEPT: usize = 1000;

/// What one compilation has reported so far.
#[derive(Debug, Default)]
pub struct Diagnostics {
    list: Vec<Diagnostic>,
    errors: usize,
    /// How many warnings have had each code.
    warnings: Vec<(Option<u16>, usize)>,
}

impl Diagnostics {
    #[expect(clippy::boxed_local, reason = "diagnostics travel boxed")]
    pub fn report(&mut self, diagnostic: Error) {
        if self.is_full() {
            return;
        }
        match diagnostic.severity {
            Severity::Error => self.errors += 1,
            Severity::Warning if self.count_warning(diagnostic.code) > WARNINGS_KEPT => return,
            Severity::Warning => {}
        }
        self.list.push(*diagnostic);
        if self.is_full() {
            self.list.push(*ERRORS.exceeded(Span::NONE));
        }
    }

    fn count_warning(&mut self, code: Option<u16>) -> usize {
        let index = self.warnings.iter().position(|row| row.0 == code).unwrap_or_else(|| {
            self.warnings.push((code, 0));
            self.warnings.len() - 1
        });
        self.warnings[index].1 += 1;
        self.warnings[index].1
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// Whether further reports are dropped, so that looking for more errors is wasted work.
    pub fn is_full(&self) -> bool {
        self.errors > ERRORS.maximum
    }

    pub fn into_vec(self) -> Vec<Diagnostic> {
        self.list
    }
}
