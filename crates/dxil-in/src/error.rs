//! Errors that don't know their place yet. Whoever walks the file adds the offset.

use prismc_base::{Diagnostic, Error, Result, Span};

#[cold]
pub(crate) fn invalid(message: impl Into<String>) -> Error {
    Diagnostic::error(Span::NONE, message)
}

/// `what` is a plural.
#[cold]
pub(crate) fn unsupported(what: impl std::fmt::Display) -> Error {
    Diagnostic::unsupported(Span::NONE, format!("{what} are not supported"))
}

#[inline]
pub(crate) fn require(condition: bool, otherwise: &'static str) -> Result<()> {
    if condition { Ok(()) } else { Err(invalid(otherwise)) }
}
