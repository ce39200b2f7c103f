//! Errors, before the instruction that they are about adds its place.

use std::fmt::Display;

use prismc_base::{Diagnostic, Error, Result, Span};

pub(crate) fn invalid(problem: impl Into<String>) -> Error {
    Diagnostic::error(Span::NONE, problem)
}

pub(crate) fn unsupported(feature: impl Display) -> Error {
    Diagnostic::unsupported(Span::NONE, format!("{feature} is not supported"))
}

#[inline]
pub(crate) fn require(condition: bool, otherwise: &'static str) -> Result<()> {
    if condition { Ok(()) } else { Err(invalid(otherwise)) }
}

#[inline]
pub(crate) fn require_types(fit: bool) -> Result<()> {
    require(fit, "the types of the operands and the result don't fit the instruction")
}

pub(crate) fn at_offset(mut error: Error, offset: usize, part: impl Display) -> Error {
    error.message = format!("SPIR-V at offset {offset:#x} ({part}): {}", error.message);
    error
}
