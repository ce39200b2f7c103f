//! A shader compiler: HLSL, Direct3D bytecode and SPIR-V in; Vulkan SPIR-V and Direct3D bytecode out.
//!
//! Everything happens in memory. The crate opens no file, starts no thread and links no C or C++.

#![warn(missing_docs)]
#![cfg_attr(not(feature = "default"), allow(unused, reason = "the formats share helpers"))]

mod compiler;
#[cfg(feature = "d3d")]
mod container;
mod diagnostic;
mod flags;
mod format;
#[cfg(feature = "hlsl")]
mod hlsl;
mod include;
#[cfg(feature = "d3d")]
mod listing;
mod options;
mod outcome;
mod profile;
mod read;
mod schedule;
mod source;
#[cfg(feature = "spirv-out")]
mod vulkan;
mod write;

pub use compiler::Compiler;
#[cfg(feature = "d3d")]
pub use container::Container;
pub use diagnostic::{Cause, Diagnostic, Location, Severity, Style};
pub use flags::Flag;
pub use format::Format;
pub use include::{Include, Includes, NoIncludes};
#[cfg(feature = "d3d")]
pub use listing::{Listing, assemble, disassemble};
pub use options::{
    BindingShift, Dump, Language, MatrixOrder, Options, RegisterClass, Strictness, VulkanOptions,
    VulkanVersion,
};
pub use outcome::{Error, Output};
pub use profile::Profile;
pub use source::Source;
