//! Direct3D bytecode as it is: what the formats say, with no opinion on what it means.
//!
//! A DXBC file is a [`Container`] of chunks. [`Shader`] is the decoded view of the ones that
//! models 4 and 5 use: the [`code`], the [`signature`]s and the [`reflection`]. Models 1 to 3
//! have a format of their own, [`d3dbc`].

#[macro_use]
mod keyword;
#[macro_use]
mod text;

mod assembler;
mod bytes;
mod checksum;
pub mod code;
pub mod compile_flags;
mod container;
mod cursor;
pub mod d3dbc;
mod features;
mod listing;
pub mod reflection;
pub mod root_signature;
mod shader;
pub mod signature;
mod statistics;

pub use assembler::assemble;
pub use bytes::Place;
pub use container::{Chunk, Container, Tag};
pub use features::Features;
pub use keyword::Keyword;
pub use listing::{Form, disassemble};
pub use shader::Shader;
pub use statistics::{Statistic, Statistics};
