//! Direct3D bytecode to IR: [`d3dbc`] for shader models 1 to 3, and [`dxbc`] for models 4.0 to 5.1.
//!
//! `prismc-d3d` decodes the tokens without judging them. This crate gives them their meaning, and
//! refuses what has none, so that no later step sees a module that its target would reject.

pub mod d3dbc;
pub mod dxbc;
mod limits;
mod reflection;

use prismc_base::{Diagnostic, Error, Result, Span};

/// An error without a place. Whoever walks the instructions adds the offset.
#[cold]
fn invalid(message: impl Into<String>) -> Error {
    Diagnostic::error(Span::NONE, message)
}

#[cold]
fn unsupported(message: impl Into<String>) -> Error {
    Diagnostic::unsupported(Span::NONE, message)
}

#[inline]
fn require(holds: bool, otherwise: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(invalid(otherwise)) }
}

/// The lanes of a mask, lowest first.
#[inline]
fn lanes_of(mask: u8) -> impl Iterator<Item = u8> + Clone {
    (0..4).filter(move |lane| mask >> lane & 1 == 1)
}
