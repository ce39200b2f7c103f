//! The vocabulary that every other prismc crate shares.

mod arena;
mod diagnostic;
mod interner;
mod limit;
mod profile;
mod sort;
mod span;

pub use arena::{Arena, Id};
pub use diagnostic::{Cause, Diagnostic, Diagnostics, Error, Result, Severity};
pub use interner::{Interner, Symbol};
pub use limit::{Budget, Limit};
pub use profile::{Model, Profile, Stage, Variant};
pub use sort::{sort, sort_by, sort_by_key};
pub use span::{Position, SourceLines, Span};
