//! Buffers, images and samplers, and where they are bound.

use crate::{Number, SourceType, Uniform, VariableId};

names! {
    pub enum ResourceKind {
        /// Its variable's data is a struct or, from bytecode, an array of four-lane vectors.
        ConstantBuffer = "constant_buffer",
        /// Laid out and loaded as a constant buffer, but bound to a `t` register.
        TextureBuffer = "texture_buffer",
        PushConstants = "push_constants",
        /// Its variable's data is an array of length zero, `Words`, or a struct from SPIR-V.
        StorageBuffer = "storage_buffer",
        /// A texture, a storage image, or a typed buffer.
        Image = "image",
        Sampler = "sampler",
        /// An image and its sampler, in one Vulkan descriptor.
        CombinedImage = "combined_image",
        AccelerationStructure = "acceleration_structure",
    }
}

names! {
    /// Which kind of storage buffer the source declared.
    pub enum BufferRole {
        Plain = "plain",
        Append = "append",
        Consume = "consume",
    }
}

names! {
    pub enum Dimension {
        Buffer = "buffer",
        One = "d1",
        Two = "d2",
        Three = "d3",
        Cube = "cube",
        InputAttachment = "input_attachment",
    }
}

impl Dimension {
    /// The lanes of a coordinate, without the layer.
    pub fn axes(self) -> u8 {
        match self {
            Dimension::Buffer | Dimension::One => 1,
            Dimension::Two | Dimension::InputAttachment => 2,
            Dimension::Three | Dimension::Cube => 3,
        }
    }
}

record! {
    #[derive(Copy)]
    pub struct Image {
        pub dimension: Dimension,
        pub arrayed: bool,
        pub multisampled: bool,
        /// The count in `Texture2DMS<T, N>`, or zero.
        pub samples: u32,
        /// What the source reads it as. Instructions use 32-bit lanes, or 64-bit for such integers.
        pub texel: Number,
        /// The lanes that the source declared.
        pub lanes: u8,
        /// A SPIR-V `ImageFormat` that the source asked for.
        pub format: Option<u32>,
        pub attachment_index: Option<u32>,
    }
}

names! {
    pub enum RegisterClass {
        ConstantBuffer = "b",
        ShaderResource = "t",
        Sampler = "s",
        UnorderedAccess = "u",
    }
}

record! {
    /// A Direct3D binding. The class follows from the resource.
    #[derive(Copy)]
    pub struct Register {
        /// None until the passes choose one, and afterwards for what is unused.
        pub index: Option<u32>,
        pub space: u32,
        /// Whether the source gave the index.
        pub explicit: bool,
    }
}

record! {
    /// A Vulkan binding.
    #[derive(Copy, Eq, PartialOrd, Ord, Hash)]
    pub struct Slot {
        pub set: u32,
        pub binding: u32,
    }
}

record! {
    pub struct Resource {
        pub kind: ResourceKind,
        /// The length of an array of resources, flattened; zero if it is unbounded.
        pub count: Option<u32>,
        pub writable: bool,
        /// `globallycoherent`.
        pub coherent: bool,
        pub rasterizer_ordered: bool,
        /// For the kinds with an image.
        pub image: Image,
        /// Whether a sampler was declared to compare.
        pub comparison: bool,
        pub role: BufferRole,
        pub register: Register,
        /// Whether FXC would insist on a `register`, because the source placed a neighbour.
        pub lacks_register: bool,
        /// A slot that the source gave, which overrides the one that follows from the register.
        pub slot: Option<Slot>,
        /// An image or a sampler that shares one Vulkan descriptor with the other of its register.
        pub combined: bool,
        pub counter_binding: Option<u32>,
        /// One typed view of a descriptor heap, as an unbounded array. All views share a binding.
        pub heap: bool,
        /// The sampler that a texture was made for by `tex2D` or its kin.
        pub paired_sampler: Option<VariableId>,
        /// For the resources of a struct, the first of them. Each class of them takes one run of registers.
        pub owner: Option<VariableId>,
        /// The members of a constant or texture buffer, one for each member of its data.
        pub uniforms: Vec<Uniform>,
        /// The `T` of `StructuredBuffer<T>` or `ConstantBuffer<T>`.
        pub element: Option<SourceType>,
        /// A constant buffer's bytes, as reflection reports them.
        pub size: u32,
    }
}

impl Resource {
    pub fn class(&self) -> RegisterClass {
        match self.kind {
            ResourceKind::ConstantBuffer | ResourceKind::PushConstants => RegisterClass::ConstantBuffer,
            ResourceKind::Sampler => RegisterClass::Sampler,
            _ if self.writable => RegisterClass::UnorderedAccess,
            _ => RegisterClass::ShaderResource,
        }
    }
}
