//! From a graph of basic blocks in SSA form to the IR's regions: the step that the SPIR-V and DXIL readers share.
//!
//! The IR has no phis, and a value isn't visible after its region ends. Both become locals, from which the
//! passes build SSA again. For each function, a reader
//!
//! 1. describes the blocks in a [`Graph`], and makes a [`Plan`] of it;
//! 2. asks for a local for each phi, tells the plan of each use of a value in another block, and asks for a
//!    local for each value that [escapes](Plan::note_use);
//! 3. for each call, makes the [`Locals`] and calls [`Plan::lift`], which builds the constructs and calls the
//!    [`Reader`] back for the rest.
//!
//! A phi's local is stored on each edge, and loaded once, at the start of its block. What was loaded is a value
//! like any other, and gets a second local if it escapes. So phis that feed each other need no care: no store
//! on an edge changes what another reads.

mod lift;
mod plan;

pub use lift::Reader;
pub use plan::{Locals, Plan};
pub use prismc_structurize::{Block, Contents, Graph, Lists, Merge, Terminator, graphviz};
