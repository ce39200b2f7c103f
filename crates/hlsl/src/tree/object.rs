//! The built-in object types: textures, buffers, samplers and streams.

use super::TypeId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Object {
    pub kind: ObjectKind,
    /// What stands in the angle brackets, or [`TypeId::VOID`]. A texture's or typed buffer's is
    /// numeric, or a struct, with at most four components of one scalar type.
    pub element: TypeId,
    /// The sample count of a multisampled texture, or the flags of a `RayQuery`. Zero if not given.
    pub count: u32,
    pub normalization: Option<Normalization>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ObjectKind {
    /// `sampler` and `SamplerState`, or with a dimension `sampler2D` and its like.
    Sampler(Option<Dimension>),
    ComparisonSampler,
    /// A texture or a typed buffer.
    Texture(Dimension, Access),
    Structured(Access),
    Append,
    Consume,
    ByteAddress(Access),
    ConstantBuffer,
    TextureBuffer,
    Stream(Topology),
    SubpassInput {
        multisampled: bool,
    },
    AccelerationStructure,
    RayQuery,
    /// What only an effect has a use for. It takes no register and no room in a buffer.
    Effect(EffectObject),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dimension {
    Buffer,
    D1,
    D1Array,
    D2,
    D2Array,
    D2Multisampled,
    D2MultisampledArray,
    D3,
    Cube,
    CubeArray,
}

impl Dimension {
    pub fn is_array(self) -> bool {
        matches!(self, Self::D1Array | Self::D2Array | Self::D2MultisampledArray | Self::CubeArray)
    }

    pub fn is_multisampled(self) -> bool {
        matches!(self, Self::D2Multisampled | Self::D2MultisampledArray)
    }

    pub fn is_cube(self) -> bool {
        matches!(self, Self::Cube | Self::CubeArray)
    }

    /// How many lanes a gradient or an offset has.
    pub fn axes(self) -> u8 {
        match self {
            Self::Buffer | Self::D1 | Self::D1Array => 1,
            Self::D2 | Self::D2Array | Self::D2Multisampled | Self::D2MultisampledArray => 2,
            Self::D3 | Self::Cube | Self::CubeArray => 3,
        }
    }

    /// How many lanes a coordinate has, with the layer.
    pub fn coordinates(self) -> u8 {
        self.axes() + u8::from(self.is_array())
    }

    /// How many numbers give the size, with the count of layers.
    pub fn extents(self) -> u8 {
        self.coordinates() - u8::from(self.is_cube())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    Read,
    ReadWrite,
    RasterizerOrdered,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Normalization {
    Unsigned,
    Signed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Topology {
    Point,
    Line,
    Triangle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EffectObject {
    String,
    /// `texture`, which has no dimension.
    Texture,
    VertexShader,
    HullShader,
    DomainShader,
    GeometryShader,
    PixelShader,
    ComputeShader,
    BlendState,
    DepthStencilState,
    RasterizerState,
    DepthStencilView,
    RenderTargetView,
    /// A part of a ray pipeline's state, such as a hit group.
    Subobject,
}

/// Each object type's name. The first for a kind is the one that is printed.
#[rustfmt::skip]
pub(crate) const OBJECTS: &[(&str, ObjectKind)] = {
    use {Access::*, Dimension::*, ObjectKind::*};
    &[
        ("SamplerState", Sampler(None)),
        ("sampler", Sampler(None)),
        ("sampler1D", Sampler(Some(D1))),
        ("sampler2D", Sampler(Some(D2))),
        ("sampler3D", Sampler(Some(D3))),
        ("samplerCUBE", Sampler(Some(Cube))),
        ("SamplerComparisonState", ComparisonSampler),
        ("Buffer", Texture(Buffer, Read)),
        ("Texture1D", Texture(D1, Read)),
        ("Texture1DArray", Texture(D1Array, Read)),
        ("Texture2D", Texture(D2, Read)),
        ("Texture2DArray", Texture(D2Array, Read)),
        ("Texture2DMS", Texture(D2Multisampled, Read)),
        ("Texture2DMSArray", Texture(D2MultisampledArray, Read)),
        ("Texture3D", Texture(D3, Read)),
        ("TextureCube", Texture(Cube, Read)),
        ("TextureCubeArray", Texture(CubeArray, Read)),
        ("texture1D", Texture(D1, Read)),
        ("texture2D", Texture(D2, Read)),
        ("texture3D", Texture(D3, Read)),
        ("textureCUBE", Texture(Cube, Read)),
        ("RWBuffer", Texture(Buffer, ReadWrite)),
        ("RWTexture1D", Texture(D1, ReadWrite)),
        ("RWTexture1DArray", Texture(D1Array, ReadWrite)),
        ("RWTexture2D", Texture(D2, ReadWrite)),
        ("RWTexture2DArray", Texture(D2Array, ReadWrite)),
        ("RWTexture2DMS", Texture(D2Multisampled, ReadWrite)),
        ("RWTexture2DMSArray", Texture(D2MultisampledArray, ReadWrite)),
        ("RWTexture3D", Texture(D3, ReadWrite)),
        ("RasterizerOrderedBuffer", Texture(Buffer, RasterizerOrdered)),
        ("RasterizerOrderedTexture1D", Texture(D1, RasterizerOrdered)),
        ("RasterizerOrderedTexture1DArray", Texture(D1Array, RasterizerOrdered)),
        ("RasterizerOrderedTexture2D", Texture(D2, RasterizerOrdered)),
        ("RasterizerOrderedTexture2DArray", Texture(D2Array, RasterizerOrdered)),
        ("RasterizerOrderedTexture3D", Texture(D3, RasterizerOrdered)),
        ("StructuredBuffer", Structured(Read)),
        ("RWStructuredBuffer", Structured(ReadWrite)),
        ("RasterizerOrderedStructuredBuffer", Structured(RasterizerOrdered)),
        ("AppendStructuredBuffer", Append),
        ("ConsumeStructuredBuffer", Consume),
        ("ByteAddressBuffer", ByteAddress(Read)),
        ("RWByteAddressBuffer", ByteAddress(ReadWrite)),
        ("RasterizerOrderedByteAddressBuffer", ByteAddress(RasterizerOrdered)),
        ("ConstantBuffer", ConstantBuffer),
        ("TextureBuffer", TextureBuffer),
        ("PointStream", Stream(Topology::Point)),
        ("LineStream", Stream(Topology::Line)),
        ("TriangleStream", Stream(Topology::Triangle)),
        ("SubpassInput", SubpassInput { multisampled: false }),
        ("SubpassInputMS", SubpassInput { multisampled: true }),
        ("RaytracingAccelerationStructure", AccelerationStructure),
        ("RayQuery", RayQuery),
        ("string", Effect(EffectObject::String)),
        ("String", Effect(EffectObject::String)),
        ("texture", Effect(EffectObject::Texture)),
        ("VertexShader", Effect(EffectObject::VertexShader)),
        ("vertexshader", Effect(EffectObject::VertexShader)),
        ("HullShader", Effect(EffectObject::HullShader)),
        ("DomainShader", Effect(EffectObject::DomainShader)),
        ("GeometryShader", Effect(EffectObject::GeometryShader)),
        ("PixelShader", Effect(EffectObject::PixelShader)),
        ("pixelshader", Effect(EffectObject::PixelShader)),
        ("ComputeShader", Effect(EffectObject::ComputeShader)),
        ("BlendState", Effect(EffectObject::BlendState)),
        ("DepthStencilState", Effect(EffectObject::DepthStencilState)),
        ("RasterizerState", Effect(EffectObject::RasterizerState)),
        ("DepthStencilView", Effect(EffectObject::DepthStencilView)),
        ("RenderTargetView", Effect(EffectObject::RenderTargetView)),
        ("StateObjectConfig", Effect(EffectObject::Subobject)),
        ("GlobalRootSignature", Effect(EffectObject::Subobject)),
        ("LocalRootSignature", Effect(EffectObject::Subobject)),
        ("SubobjectToExportsAssociation", Effect(EffectObject::Subobject)),
        ("RaytracingShaderConfig", Effect(EffectObject::Subobject)),
        ("RaytracingPipelineConfig", Effect(EffectObject::Subobject)),
        ("RaytracingPipelineConfig1", Effect(EffectObject::Subobject)),
        ("TriangleHitGroup", Effect(EffectObject::Subobject)),
        ("ProceduralPrimitiveHitGroup", Effect(EffectObject::Subobject)),
    ]
};

impl ObjectKind {
    pub fn name(self) -> &'static str {
        OBJECTS.iter().find(|row| row.1 == self).map_or("object", |row| row.0)
    }

    /// The letter of the registers that it binds to, if it binds at all.
    pub fn register_class(self) -> Option<u8> {
        match self {
            Self::Sampler(_) | Self::ComparisonSampler => Some(b's'),
            Self::Texture(_, access) | Self::Structured(access) | Self::ByteAddress(access) => {
                Some(if access == Access::Read { b't' } else { b'u' })
            }
            Self::Append | Self::Consume => Some(b'u'),
            Self::ConstantBuffer => Some(b'b'),
            Self::TextureBuffer | Self::SubpassInput { .. } | Self::AccelerationStructure => Some(b't'),
            Self::Stream(_) | Self::RayQuery | Self::Effect(_) => None,
        }
    }
}
