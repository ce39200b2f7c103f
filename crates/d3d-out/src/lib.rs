//! IR to Direct3D bytecode.
//!
//! `machine` is what all generations share: code for a machine whose registers have four lanes, and
//! the passes that make such code tight. [`dxbc`] selects and encodes models 4 and 5, and [`d3dbc`]
//! models 1 to 3.

pub mod d3dbc;
pub mod dxbc;
mod machine;
mod products;
