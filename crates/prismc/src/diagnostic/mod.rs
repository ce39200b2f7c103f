//! Errors and warnings as the caller sees them.
//!
//! The compiler's crates report with spans, which mean something only beside one compilation's source
//! map. Here they are resolved to places that stand on their own, and rendered on demand.

mod render;
#[cfg(feature = "hlsl")]
pub(crate) mod resolve;

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use prismc_base::Position;

use crate::Source;

/// An error, a warning or a note. It displays in [`Style::Full`].
#[derive(Clone, Debug)]
pub struct Diagnostic {
    severity: Severity,
    cause: Cause,
    code: Option<u16>,
    message: String,
    /// The input's name, which stands in for a place where there is none.
    input: Option<String>,
    place: Option<Place>,
    /// Other places that explain this one, and the macros that led to it.
    labels: Vec<(Place, String)>,
    notes: Vec<String>,
    help: Option<String>,
}

/// Whether a diagnostic stops the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// What a `#pragma message` says.
    Note,
    /// There is output all the same.
    Warning,
    /// There is no output.
    Error,
}

/// Whose fault a diagnostic is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cause {
    /// The input is wrong or doubtful.
    Input,
    /// The options are wrong, or one is missing.
    Options,
    /// The input is past a stated limit.
    Limit,
    /// The input may be right, but prismc or the target can't express it.
    Unsupported,
    /// A bug in prismc.
    Internal,
}

/// The ways to render a diagnostic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Style {
    /// With source lines, carets, notes, and the chains of includes and macros.
    Full,
    /// The same, with a terminal's colours.
    Colored,
    /// One line: `file:line:column: error: message`.
    Short,
    /// One line as FXC has it, which Visual Studio reads: `file(line,column): error X3004: message`.
    Fxc,
}

/// Where a diagnostic points, after `#line` has had its say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location<'a> {
    /// The source's name.
    pub file: &'a str,
    /// From 1.
    pub line: u32,
    /// From 1, in characters.
    pub column: u32,
}

/// A stretch of one file's text.
#[derive(Clone, Debug)]
struct Place {
    text: Arc<str>,
    range: Range<usize>,
    file: String,
    line: u32,
}

impl Place {
    fn line_start(&self) -> usize {
        memchr::memrchr(b'\n', &self.text.as_bytes()[..self.range.start]).map_or(0, |end| end + 1)
    }

    fn location(&self) -> Location<'_> {
        let before = self.text[self.line_start()..self.range.start].chars().count();
        Location { file: &self.file, line: self.line, column: before as u32 + 1 }
    }
}

impl Diagnostic {
    /// Whether it is an error, a warning or a note.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// Whose fault it is.
    pub fn cause(&self) -> Cause {
        self.cause
    }

    /// FXC's number for the same complaint, without its `X`. `#pragma warning` goes by it.
    pub fn code(&self) -> Option<u32> {
        self.code.map(u32::from)
    }

    /// The headline, without a place.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// Its place in source text. For binary input there is none, and the message names an offset.
    pub fn location(&self) -> Option<Location<'_>> {
        self.place.as_ref().map(Place::location)
    }

    /// The text to show, without a final line break.
    pub fn render(&self, style: Style) -> String {
        render::render(self, style)
    }

    /// Takes over all of a report but its spans.
    pub(crate) fn without_places(report: prismc_base::Diagnostic, input: Option<&Source>) -> Self {
        Self {
            severity: match report.severity {
                prismc_base::Severity::Warning => Severity::Warning,
                prismc_base::Severity::Error => Severity::Error,
            },
            cause: match report.cause {
                prismc_base::Cause::Input => Cause::Input,
                prismc_base::Cause::Limit => Cause::Limit,
                prismc_base::Cause::Unsupported => Cause::Unsupported,
                prismc_base::Cause::Internal => Cause::Internal,
            },
            code: report.code,
            message: report.message,
            input: input.map(|source| source.name().to_owned()),
            place: None,
            labels: Vec::new(),
            notes: report.notes,
            help: report.help,
        }
    }

    /// A report about one text, whose first byte is at `start`.
    pub(crate) fn in_text(
        report: prismc_base::Diagnostic,
        input: &Source,
        text: &Arc<str>,
        start: Position,
    ) -> Self {
        let offset =
            |position: Position| Some(text.floor_char_boundary(position.0.checked_sub(start.0)? as usize));
        let place = offset(report.span.start).zip(offset(report.span.end)).map(|(start, end)| {
            let line = memchr::memchr_iter(b'\n', &text.as_bytes()[..start]).count() as u32 + 1;
            Place { text: text.clone(), range: start..end.max(start), file: input.name().to_owned(), line }
        });
        Self { place, ..Self::without_places(report, Some(input)) }
    }

    pub(crate) fn make_error(&mut self, because: &str) {
        self.severity = Severity::Error;
        self.notes.push(format!("this warning is an error because of {because}"));
    }

    /// A report about the options rather than the input.
    pub(crate) fn of_options(report: prismc_base::Diagnostic) -> Self {
        let diagnostic = Self::without_places(report, None);
        let cause = if diagnostic.cause == Cause::Input { Cause::Options } else { diagnostic.cause };
        Self { cause, ..diagnostic }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.render(Style::Full))
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Severity::Note => "note",
            Severity::Warning => "warning",
            Severity::Error => "error",
        })
    }
}

impl fmt::Display for Location<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}:{}", self.file, self.line, self.column)
    }
}
