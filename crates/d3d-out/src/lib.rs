//! IR to Direct3D bytecode.
//!
//! `machine` is what all generations share: code for a machine whose registers have four lanes, and
//! the passes that make such code tight. [`dxbc`] selects and encodes models 4 and 5.

pub mod dxbc;
mod machine;
