//! One draw or dispatch, with all the state that it needs.

use std::rc::Rc;

use prismc_base::Stage;

use crate::{Comparison, Format, Handle, Sampler};

#[derive(Clone, Debug)]
pub struct Pass {
    pub shaders: Vec<Shader>,
    /// As in Direct3D, what a shader uses and this list lacks reads as zero. A missing sampler is the default.
    pub bindings: Vec<(Slot, Bound)>,
    pub push_constants: Vec<u8>,
    pub work: Work,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shader {
    pub stage: Stage,
    /// In the device's own format, with one entry point for the stage.
    pub code: Rc<[u8]>,
    /// Specialization constants: an id, and the bytes of its value.
    pub constants: Vec<(u32, Vec<u8>)>,
}

impl Shader {
    pub fn new(stage: Stage, code: impl Into<Rc<[u8]>>) -> Self {
        Self { stage, code: code.into(), constants: Vec::new() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// A Direct3D register. On Vulkan it stands where prismc's default rule puts it.
    Register { class: Class, space: u32, register: u32 },
    /// An element of a Vulkan binding.
    Binding { set: u32, binding: u32, element: u32 },
}

impl Slot {
    /// A register of space 0.
    pub const fn register(class: Class, register: u32) -> Self {
        Self::Register { class, space: 0, register }
    }

    /// A binding that is no array.
    pub const fn binding(set: u32, binding: u32) -> Self {
        Self::Binding { set, binding, element: 0 }
    }
}

/// The kinds of register, in the order of the default binding rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    ConstantBuffer,
    ShaderResource,
    Sampler,
    UnorderedAccess,
    /// The counter of the `u` register with the same number.
    Counter,
}

#[derive(Clone, Debug)]
pub enum Bound {
    Resource(Handle),
    Constants(Vec<u8>),
    Sampler(Sampler),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Work {
    Dispatch([u32; 3]),
    Draw(Box<Draw>),
}

/// The rest of the state is Direct3D's default, but that nothing is culled.
#[derive(Clone, Debug, PartialEq)]
pub struct Draw {
    pub primitives: Primitives,
    pub attributes: Vec<Attribute>,
    pub vertex_buffers: Vec<VertexBuffer>,
    /// By the index of `SV_Target`.
    pub targets: Vec<Option<Handle>>,
    pub depth: Option<(Handle, Comparison)>,
    pub depth_bounds: Option<[f32; 2]>,
    pub sample_mask: u32,
    /// Left, top, width and height. Without any, one covers the targets.
    pub viewports: Vec<[f32; 4]>,
    /// How far Vulkan's viewports move right and down, in pixels.
    pub origin: f32,
}

impl Draw {
    /// Direct3D 9 has the centres of its pixels at whole coordinates.
    pub const DIRECT3D_9_ORIGIN: f32 = 0.5;

    /// A draw with no vertex buffers and no targets yet.
    pub fn new(primitives: Primitives) -> Self {
        Self {
            primitives,
            attributes: Vec::new(),
            vertex_buffers: Vec::new(),
            targets: Vec::new(),
            depth: None,
            depth_bounds: None,
            sample_mask: u32::MAX,
            viewports: Vec::new(),
            origin: 0.0,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Primitives {
    Vertices {
        topology: Topology,
        count: u32,
        instances: u32,
    },
    /// So many groups of an amplification or mesh shader.
    Mesh([u32; 3]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topology {
    PointList,
    LineList,
    LineStrip,
    TriangleList,
    TriangleStrip,
    LineListWithAdjacency,
    TriangleListWithAdjacency,
    /// With so many control points each.
    PatchList(u32),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attribute {
    /// In upper case, without its index.
    pub semantic: String,
    pub index: u32,
    pub format: Format,
    /// A place in [`Draw::vertex_buffers`].
    pub buffer: u32,
    pub offset: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct VertexBuffer {
    pub stride: u32,
    pub data: Vec<u8>,
}
