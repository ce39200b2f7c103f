//! The HLSL front end.

mod dialect;
mod intrinsics;
mod list;
mod lower;
pub mod tree;

pub use dialect::{Dialect, Version};
pub use lower::{BufferLayout, LowerOptions, lower};
