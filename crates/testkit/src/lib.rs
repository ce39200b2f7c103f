//! What tests need outside the compiler: a validator, devices that run shaders, and Microsoft's compilers.
//!
//! Nothing here depends on the compiler, so any crate's tests may use it.
//!
//! ```no_run
//! use prismc_testkit::{Device, Slot, Vulkan};
//!
//! # fn main() -> anyhow::Result<()> {
//! let module = std::fs::read("double.spv")?;
//! let mut buffers = [(Slot::binding(0, 3), vec![1, 2, 3, 4])];
//! Vulkan::open()?.dispatch(&module, [1, 1, 1], &mut buffers)?;
//! assert_eq!(buffers[0].1, [2, 4, 6, 8]);
//! # Ok(())
//! # }
//! ```

mod cache;
mod compilers;
mod device;
mod format;
mod pass;
mod reference;
mod resource;
mod spirv_tools;
mod vulkan;
mod wine;

pub use compilers::{clang, clang_command, glslang};
pub use device::{Device, Feature, Handle, Unsupported};
pub use format::{Format, Number};
pub use pass::{Attribute, Bound, Class, Draw, Pass, Primitives, Shader, Slot, Topology, VertexBuffer, Work};
pub use reference::{Answer, Reference};
pub use resource::{Address, Comparison, Filter, Image, Region, Resource, Role, Sampler, Shape};
pub use spirv_tools::{assemble, disassemble, optimize, validate};
pub use vulkan::Vulkan;
pub use wine::{Direct3d9, Direct3d11};

/// Words as the little-endian bytes of a file.
pub fn to_bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// The whole little-endian words in `bytes`.
pub fn to_words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}
