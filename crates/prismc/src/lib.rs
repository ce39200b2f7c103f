//! A shader compiler: HLSL, Direct3D bytecode and SPIR-V in; Vulkan SPIR-V and Direct3D bytecode out.
//!
//! Everything happens in memory. The crate opens no file, starts no thread and links no C or C++.
//!
//! ```
//! use prismc::{Compiler, NoIncludes, Options, Source};
//!
//! let shader = Source::new("red.hlsl", "float4 main() : SV_Target { return float4(1, 0, 0, 1); }");
//! let options = Options::from_flags(&["-T", "ps_5_0"])?;
//! let spirv = Compiler::new().compile(&shader, &options, &mut NoIncludes)?.code;
//! assert_eq!(spirv[..4], 0x0723_0203_u32.to_le_bytes());
//! # Ok::<(), prismc::Error>(())
//! ```
//!
//! Start at [`Compiler`]. [`Includes`] supplies included files, and an [`Error`] displays with its
//! source lines. Each format that is read or written is a cargo feature: `hlsl`, `spirv-in`,
//! `opencl`, `dxil-in`, `d3d-in`, `spirv-out` and `d3d-out`. So are `d3d` for listings, and `reflect`.
//! Only `naga`, for WGSL, GLSL and MSL, is off by default.

#![warn(missing_docs)]
#![cfg_attr(not(feature = "default"), allow(unused, reason = "the formats share helpers"))]

mod compiler;
#[cfg(feature = "d3d")]
mod container;
#[cfg(feature = "d3d-out")]
mod d3dbc;
mod diagnostic;
#[cfg(feature = "d3d-out")]
mod dxbc;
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
#[cfg(feature = "reflect")]
pub mod reflection;
#[cfg(feature = "d3d-out")]
mod root_signature;
mod schedule;
#[cfg(feature = "naga")]
mod shading_language;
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
    Bindable, BindingShift, BufferLayout, Conventions, Dump, FixedBinding, Language, MatrixOrder, Options,
    RegisterClass, Strictness, VulkanOptions, VulkanVersion,
};
pub use outcome::{Error, Output};
pub use prismc_passes::fixed_state::{Comparison, FixedState, Fog, FogMode, FogSource, SamplerDimension};
#[cfg(feature = "spirv-out")]
pub use prismc_spirv_out::RASTERIZER_SAMPLES_ID;
pub use profile::{Profile, RootSignatureVersion};
pub use source::Source;
