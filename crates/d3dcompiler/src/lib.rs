//! The functions of Microsoft's `d3dcompiler_47.dll`, which on Linux are also those of `libvkd3d-utils`.
//!
//! Names, layouts and status codes are those of `d3dcompiler.h`, and so is what each function asks of its pointers.
//! Where the documentation is silent, they do what Microsoft's DLL was seen to do: `tests/c/transcript.c` runs both.

#![expect(unsafe_code, reason = "C hands over raw pointers")]
#![expect(clippy::missing_safety_doc, reason = "Microsoft's documentation states each contract")]
#![expect(non_snake_case, reason = "the names are Microsoft's")]

#[macro_use]
mod com;

mod blob;
mod compile;
mod files;
mod include;
mod listing;
mod parts;
mod reflection;
mod unimplemented;
#[cfg(target_os = "linux")]
mod vkd3d;

pub use blob::*;
pub use com::{Guid, Status};
pub use compile::*;
pub use files::*;
pub use include::{Close, Include, IncludeMethods, Open};
pub use listing::*;
pub use parts::*;
pub use reflection::D3DReflect;

use prismc_allocator::{Loans, Recycler};

#[global_allocator]
static ALLOCATOR: Recycler<Loans> = Recycler(Loans);
