//! The HLSL front end.

mod dialect;
mod intrinsics;
mod list;
pub mod tree;

pub use dialect::{Dialect, Version};
