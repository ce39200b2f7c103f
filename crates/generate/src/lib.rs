//! Random HLSL programs that know their own results.
//!
//! A [`Program`] comes from a seed. It has nested loops, switches, early exits, calls with copy-in
//! and copy-out, aggregates and indices that vary. It prints as HLSL and is evaluated here, so a
//! compiler is tested by running what it makes of the text. One that fails can be shrunk.

mod compose;
mod evaluate;
mod flavour;
mod operators;
mod print;
mod program;
mod shrink;

pub use flavour::Flavour;
pub use program::Program;
