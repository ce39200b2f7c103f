//! Whatever a reader is given, the outcome is an error or output that validates.
//!
//! [`Reader::exercise`] checks that for one input. The inputs come from `cargo fuzz`, or from
//! [`Seeds::mutant`], which needs no tool and gives the same input for the same number. Both start
//! from the project's own tests.

mod damage;
mod reader;
mod seeds;

pub use reader::Reader;
pub use seeds::Seeds;
