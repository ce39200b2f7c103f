//! Random HLSL programs that know their own results.
//!
//! A [`Program`] comes from a seed. It has nested loops, switches, early exits, calls with copy-in
//! and copy-out, aggregates and indices that vary. It prints as HLSL and is evaluated here, so a
//! compiler is tested by running what it makes of the text. One that fails can be shrunk.
//!
//! [`shapes`] has programs that aren't random, but large in one way each, and [`graphs`] has SPIR-V.

mod check;
mod compose;
mod evaluate;
mod flavour;
pub mod graphs;
mod operators;
mod print;
mod program;
pub mod shapes;
mod shrink;

pub use check::{Checker, kind_of};
use flavour::Flavour;
pub use program::Program;
