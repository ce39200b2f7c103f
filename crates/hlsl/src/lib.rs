//! The HLSL front end: tokens to an unchecked tree, to a checked [`tree`], to IR.

mod check;
mod dialect;
mod intrinsics;
mod limits;
mod list;
mod lower;
mod parse;
mod spelling;
mod syntax;
pub mod tree;
mod vocabulary;

pub use check::Files;
pub use dialect::{Dialect, Version};
pub use lower::{BufferLayout, LowerOptions, lower};
pub use parse::literals::unescape;

/// An error that is in the diagnostics already.
#[derive(Clone, Copy, Debug)]
struct Reported;
