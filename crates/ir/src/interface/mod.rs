//! What a shader shows to the application and to its neighbouring stages.
//!
//! All reflection, and every format's metadata, comes from here.

mod direct3d9;
mod reflection;
mod resource;
mod settings;
mod varying;

pub use direct3d9::{ConstantFile, ConstantRange};
pub use reflection::{Class, Field, Number, SourceType, Uniform};
pub use resource::{BufferRole, Dimension, Image, Register, RegisterClass, Resource, ResourceKind, Slot};
pub use settings::{Argument, ArgumentKind, Domain, Partitioning, Primitive, Promise, Settings, Winding};
pub use varying::{Builtin, Interpolation, Packing, Rate, Sampling, Varying};
