//! The `RDEF` chunk: the bindings and buffer layouts that engines ask a shader for.
//!
//! Numbers and flags are those of `d3dcommon.h`. Types are shared, and refer to each other by
//! [`TypeId`]; a type comes after the types that it refers to.

mod read;
mod write;

use std::borrow::Cow;

use bitflags::bitflags;
use prismc_base::{Arena, Limit, Model, Stage, id};

use crate::code::{File, ReturnType};

#[derive(Clone, Debug, PartialEq)]
pub struct Reflection<'a> {
    pub stage: Stage,
    /// Also decides which fields are stored: type names need 5.0, and spaces 5.1.
    pub model: Model,
    /// The `D3DCOMPILE_*` flags. FXC always adds [`NO_PRESHADER`](crate::compile_flags::NO_PRESHADER).
    pub compile_flags: u32,
    pub creator: Cow<'a, str>,
    pub interface_slots: u32,
    pub bindings: Vec<Binding<'a>>,
    pub buffers: Vec<Buffer<'a>>,
    pub types: Arena<TypeId, Type<'a>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binding<'a> {
    pub name: Cow<'a, str>,
    pub kind: BindingKind,
    pub return_type: ReturnType,
    pub dimension: ViewDimension,
    /// A texture's samples (`u32::MAX` if it isn't multisampled), or a structured buffer's stride.
    pub samples: u32,
    pub register: u32,
    /// Zero for an unbounded array.
    pub count: u32,
    pub flags: BindingFlags,
    pub space: u32,
    /// The number that the code knows the range by. Before model 5.1 it is the register.
    pub id: u32,
}

/// The layout of a constant buffer, a texture buffer, or one element of a structured buffer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Buffer<'a> {
    pub name: Cow<'a, str>,
    pub kind: BufferKind,
    pub size: u32,
    /// 1 if the source packed it.
    pub flags: u32,
    pub variables: Vec<Variable<'a>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable<'a> {
    pub name: Cow<'a, str>,
    pub offset: u32,
    pub size: u32,
    pub flags: VariableFlags,
    pub type_id: TypeId,
    /// `size` bytes.
    pub default: Option<Cow<'a, [u8]>>,
    /// The textures inside a structure.
    pub textures: Slots,
    pub samplers: Slots,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slots {
    pub first: u32,
    pub count: u32,
}

impl Slots {
    pub const NONE: Slots = Slots { first: u32::MAX, count: 0 };
}

id!(pub struct TypeId);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Type<'a> {
    pub name: Option<Cow<'a, str>>,
    pub class: TypeClass,
    pub base: BaseType,
    /// A structure has one row, and as many columns as it has scalars.
    pub rows: u16,
    pub columns: u16,
    /// Zero if it isn't an array; the product of all dimensions otherwise.
    pub elements: u16,
    pub members: Vec<Member<'a>>,
    pub lineage: Lineage,
}

/// How a class relates to others.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Lineage {
    /// What an interface pointer points at.
    pub target: Option<TypeId>,
    pub base_class: Option<TypeId>,
    pub interfaces: Vec<TypeId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Member<'a> {
    pub name: Cow<'a, str>,
    pub type_id: TypeId,
    /// From the start of the structure.
    pub offset: u32,
}

keywords! {
    pub enum BindingKind "kind of binding" {
        ConstantBuffer = 0 "cbuffer",
        TextureBuffer = 1 "tbuffer",
        Texture = 2 "texture",
        Sampler = 3 "sampler",
        TypedUav = 4 "UAV",
        Structured = 5 "r/o",
        StructuredUav = 6 "r/w",
        Raw = 7 "r/o",
        RawUav = 8 "r/w",
        Append = 9 "append",
        Consume = 10 "consume",
        StructuredUavWithCounter = 11 "r/w+cnt",
    }

    pub enum ViewDimension "view dimension" {
        Unknown = 0 "NA",
        Buffer = 1 "buf",
        Texture1D = 2 "1d",
        Texture1DArray = 3 "1darray",
        Texture2D = 4 "2d",
        Texture2DArray = 5 "2darray",
        Texture2DMs = 6 "2dMS",
        Texture2DMsArray = 7 "2darrayMS",
        Texture3D = 8 "3d",
        TextureCube = 9 "cube",
        TextureCubeArray = 10 "cubearray",
        ExtendedBuffer = 11 "bufex",
    }

    pub enum BufferKind "kind of buffer" {
        Constant = 0 "cbuffer",
        Texture = 1 "tbuffer",
        InterfacePointers = 2 "interfaces",
        Element = 3 "Resource bind info for",
    }

    pub enum TypeClass "class of type" {
        Scalar = 0 "scalar",
        Vector = 1 "vector",
        RowMajorMatrix = 2 "row_major",
        ColumnMajorMatrix = 3 "column_major",
        Object = 4 "object",
        Struct = 5 "struct",
        InterfaceClass = 6 "class",
        InterfacePointer = 7 "interface",
    }

    pub enum BaseType "base type" {
        Void = 0 "void",
        Bool = 1 "bool",
        Int = 2 "int",
        Float = 3 "float",
        String = 4 "string",
        Texture = 5 "texture",
        Texture1D = 6 "Texture1D",
        Texture2D = 7 "Texture2D",
        Texture3D = 8 "Texture3D",
        TextureCube = 9 "TextureCube",
        Sampler = 10 "SamplerState",
        Sampler1D = 11 "sampler1D",
        Sampler2D = 12 "sampler2D",
        Sampler3D = 13 "sampler3D",
        SamplerCube = 14 "samplerCUBE",
        PixelShader = 15 "PixelShader",
        VertexShader = 16 "VertexShader",
        PixelFragment = 17 "pixelfragment",
        VertexFragment = 18 "vertexfragment",
        Uint = 19 "uint",
        Uint8 = 20 "uint8",
        GeometryShader = 21 "GeometryShader",
        Rasterizer = 22 "RasterizerState",
        DepthStencil = 23 "DepthStencilState",
        Blend = 24 "BlendState",
        Buffer = 25 "Buffer",
        ConstantBuffer = 26 "cbuffer",
        TextureBuffer = 27 "tbuffer",
        Texture1DArray = 28 "Texture1DArray",
        Texture2DArray = 29 "Texture2DArray",
        RenderTargetView = 30 "RenderTargetView",
        DepthStencilView = 31 "DepthStencilView",
        Texture2DMs = 32 "Texture2DMS",
        Texture2DMsArray = 33 "Texture2DMSArray",
        TextureCubeArray = 34 "TextureCubeArray",
        HullShader = 35 "HullShader",
        DomainShader = 36 "DomainShader",
        InterfacePointer = 37 "interface",
        ComputeShader = 38 "ComputeShader",
        Double = 39 "double",
        RwTexture1D = 40 "RWTexture1D",
        RwTexture1DArray = 41 "RWTexture1DArray",
        RwTexture2D = 42 "RWTexture2D",
        RwTexture2DArray = 43 "RWTexture2DArray",
        RwTexture3D = 44 "RWTexture3D",
        RwBuffer = 45 "RWBuffer",
        ByteAddressBuffer = 46 "ByteAddressBuffer",
        RwByteAddressBuffer = 47 "RWByteAddressBuffer",
        StructuredBuffer = 48 "StructuredBuffer",
        RwStructuredBuffer = 49 "RWStructuredBuffer",
        AppendStructuredBuffer = 50 "AppendStructuredBuffer",
        ConsumeStructuredBuffer = 51 "ConsumeStructuredBuffer",
        Min8Float = 52 "min8float",
        Min10Float = 53 "min10float",
        Min16Float = 54 "min16float",
        Min12Int = 55 "min12int",
        Min16Int = 56 "min16int",
        Min16Uint = 57 "min16uint",
    }
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct BindingFlags: u32 {
        /// The source gave the register.
        const USER_PACKED = 1;
        const COMPARISON_SAMPLER = 2;
        /// Two bits: the lanes of a texel, less one.
        const LANES = 0xc;
        const UNUSED = 0x10;
    }

    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct VariableFlags: u32 {
        const USER_PACKED = 1;
        const USED = 2;
        const INTERFACE_POINTER = 4;
        const INTERFACE_PARAMETER = 8;
    }
}

impl BindingKind {
    /// The registers that it is bound to.
    pub fn file(self) -> File {
        match self {
            Self::ConstantBuffer => File::ConstantBuffer,
            Self::Sampler => File::Sampler,
            Self::TextureBuffer | Self::Texture | Self::Structured | Self::Raw => File::Resource,
            _ => File::Uav,
        }
    }
}

impl BindingFlags {
    /// The flags of a texture whose texels have 1 to 4 lanes.
    pub fn with_lanes(lanes: u32) -> Self {
        Self::from_bits_retain((lanes - 1) << 2) & Self::LANES
    }

    pub fn lanes(self) -> u32 {
        ((self & Self::LANES).bits() >> 2) + 1
    }
}

pub(crate) const TYPE_DEPTH: Limit = Limit::new("nested structures", 64);

const STAGES: [(Stage, u16); 6] = [
    (Stage::Pixel, 0xffff),
    (Stage::Vertex, 0xfffe),
    (Stage::Geometry, 0x4753),
    (Stage::Hull, 0x4853),
    (Stage::Domain, 0x4453),
    (Stage::Compute, 0x4353),
];

/// How many words each record has in a model.
#[derive(Clone, Copy)]
struct Sizes {
    header: usize,
    binding: usize,
    variable: usize,
    type_record: usize,
}

impl Sizes {
    const BUFFER: usize = 6;
    const MEMBER: usize = 3;

    fn of(model: Model) -> Sizes {
        match model {
            Model(..5, _) => Sizes { header: 7, binding: 8, variable: 6, type_record: 4 },
            Model(5, 0) => Sizes { header: 15, binding: 8, variable: 10, type_record: 9 },
            _ => Sizes { header: 15, binding: 10, variable: 10, type_record: 9 },
        }
    }
}
