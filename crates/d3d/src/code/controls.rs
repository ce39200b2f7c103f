//! What an instruction says beside its operands: fields of its opcode token, and the keywords that
//! declarations carry in words of their own.

use bitflags::bitflags;

use crate::Keyword;

/// A field of the opcode token. Which fields an opcode has is in its row of the table.
pub trait Control: Copy {
    /// The field's bits in the token.
    const MASK: u32;

    fn encode(self) -> u32;
    /// `None` if the bits are no value of the field.
    fn decode(token: u32) -> Option<Self>;
}

keywords! {
    /// When a conditional instruction acts.
    pub enum Test "test" {
        Zero = 0 "_z",
        NonZero = 1 "_nz",
    }

    /// The type of what `resinfo` returns.
    pub enum SizeType "result type" {
        Float = 0 "",
        Reciprocal = 1 "_rcpfloat",
        Uint = 2 "_uint",
    }

    /// The type of what `sampleinfo` returns.
    pub enum CountType "result type" {
        Float = 0 "",
        Uint = 1 "_uint",
    }

    pub enum Dimension "resource dimension" {
        Unknown = 0 "unknown",
        Buffer = 1 "buffer",
        Texture1D = 2 "texture1d",
        Texture2D = 3 "texture2d",
        Texture2DMs = 4 "texture2dms",
        Texture3D = 5 "texture3d",
        TextureCube = 6 "texturecube",
        Texture1DArray = 7 "texture1darray",
        Texture2DArray = 8 "texture2darray",
        Texture2DMsArray = 9 "texture2dmsarray",
        TextureCubeArray = 10 "texturecubearray",
        RawBuffer = 11 "raw_buffer",
        StructuredBuffer = 12 "structured_buffer",
    }

    /// The type of one lane of a resource's elements.
    pub enum ReturnType "return type" {
        None = 0 "NA",
        Unorm = 1 "unorm",
        Snorm = 2 "snorm",
        Int = 3 "sint",
        Uint = 4 "uint",
        Float = 5 "float",
        Mixed = 6 "mixed",
        Double = 7 "double",
        /// The second half of a double.
        Continued = 8 "<continued>",
        Unused = 9 "<unused>",
    }

    /// How the code indexes a constant buffer.
    pub enum Indexing "access pattern" {
        Immediate = 0 "immediateIndexed",
        Dynamic = 1 "dynamicIndexed",
    }

    pub enum SamplerMode "sampler mode" {
        Default = 0 "mode_default",
        Comparison = 1 "mode_comparison",
        Mono = 2 "mode_mono",
    }

    pub enum Interpolation "interpolation mode" {
        Undefined = 0 "undefined",
        Constant = 1 "constant",
        Linear = 2 "linear",
        Centroid = 3 "linear centroid",
        NoPerspective = 4 "linear noperspective",
        NoPerspectiveCentroid = 5 "linear noperspective centroid",
        Sample = 6 "linear sample",
        NoPerspectiveSample = 7 "linear noperspective sample",
    }

    /// What a geometry shader writes.
    pub enum Topology "topology" {
        Undefined = 0 "undefined",
        PointList = 1 "pointlist",
        LineList = 2 "linelist",
        LineStrip = 3 "linestrip",
        TriangleList = 4 "trianglelist",
        TriangleStrip = 5 "trianglestrip",
        LineListAdjacent = 10 "linelistadj",
        LineStripAdjacent = 11 "linestripadj",
        TriangleListAdjacent = 12 "trianglelistadj",
        TriangleStripAdjacent = 13 "trianglestripadj",
    }

    pub enum Domain "tessellator domain" {
        Undefined = 0 "undefined",
        Isoline = 1 "domain_isoline",
        Triangle = 2 "domain_tri",
        Quad = 3 "domain_quad",
    }

    pub enum Partitioning "partitioning" {
        Undefined = 0 "undefined",
        Integer = 1 "partitioning_integer",
        PowerOfTwo = 2 "partitioning_pow2",
        FractionalOdd = 3 "partitioning_fractional_odd",
        FractionalEven = 4 "partitioning_fractional_even",
    }

    /// What the tessellator makes.
    pub enum OutputPrimitive "output primitive" {
        Undefined = 0 "undefined",
        Point = 1 "output_point",
        Line = 2 "output_line",
        Clockwise = 3 "output_triangle_cw",
        CounterClockwise = 4 "output_triangle_ccw",
    }

    /// What a block of custom data holds.
    pub enum DataClass "class of custom data" {
        Comment = 0 "comment",
        DebugInfo = 1 "debuginfo",
        Opaque = 2 "opaque",
        ImmediateConstantBuffer = 3 "dcl_immediateConstantBuffer",
        Message = 4 "message",
        ClipPlanes = 5 "clipplanes",
    }

    /// The system value in a declared register. It takes a word of its own.
    pub enum SystemName "system value" {
        Undefined = 0 "undefined",
        Position = 1 "position",
        ClipDistance = 2 "clip_distance",
        CullDistance = 3 "cull_distance",
        RenderTargetArrayIndex = 4 "rendertarget_array_index",
        ViewportArrayIndex = 5 "viewport_array_index",
        VertexId = 6 "vertex_id",
        PrimitiveId = 7 "primitive_id",
        InstanceId = 8 "instance_id",
        IsFrontFace = 9 "is_front_face",
        SampleIndex = 10 "sampleIndex",
        QuadEdge0 = 11 "finalQuadUeq0EdgeTessFactor",
        QuadEdge1 = 12 "finalQuadVeq0EdgeTessFactor",
        QuadEdge2 = 13 "finalQuadUeq1EdgeTessFactor",
        QuadEdge3 = 14 "finalQuadVeq1EdgeTessFactor",
        QuadInside0 = 15 "finalQuadUInsideTessFactor",
        QuadInside1 = 16 "finalQuadVInsideTessFactor",
        TriangleEdge0 = 17 "finalTriUeq0EdgeTessFactor",
        TriangleEdge1 = 18 "finalTriVeq0EdgeTessFactor",
        TriangleEdge2 = 19 "finalTriWeq0EdgeTessFactor",
        TriangleInside = 20 "finalTriInsideTessFactor",
        LineDetail = 21 "finalLineDetailTessFactor",
        LineDensity = 22 "finalLineDensityTessFactor",
    }
}

/// What a geometry shader reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Primitive {
    Point,
    Line,
    Triangle,
    LineAdjacent,
    TriangleAdjacent,
    /// A patch of 1 to 32 control points.
    Patch(u8),
}

impl Primitive {
    /// All but the patches, with their numbers and names.
    pub(crate) const NAMED: [(Primitive, u32, &str); 5] = [
        (Primitive::Point, 1, "point"),
        (Primitive::Line, 2, "line"),
        (Primitive::Triangle, 3, "triangle"),
        (Primitive::LineAdjacent, 6, "lineadj"),
        (Primitive::TriangleAdjacent, 7, "triangleadj"),
    ];
    const PATCH_BASE: u32 = 7;

    /// Its number in `D3D_PRIMITIVE`.
    pub fn code(self) -> u32 {
        match self {
            Primitive::Patch(points) => Self::PATCH_BASE + u32::from(points),
            _ => Self::NAMED.iter().find(|row| row.0 == self).map_or(0, |row| row.1),
        }
    }

    fn from_code(code: u32) -> Option<Self> {
        match code.checked_sub(Self::PATCH_BASE) {
            Some(points @ 1..=32) => Some(Primitive::Patch(points as u8)),
            _ => Self::NAMED.iter().find(|row| row.1 == code).map(|row| row.0),
        }
    }
}

macro_rules! numbers {
    ($($(#[$note:meta])* $name:ident;)*) => {$(
        $(#[$note])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $name(pub u8);

        impl $name {
            fn code(self) -> u32 {
                self.0.into()
            }

            fn from_code(code: u32) -> Option<Self> {
                Some(Self(code as u8))
            }
        }
    )*};
}

numbers! {
    /// The lanes of the result that must be computed just as written.
    Precise;
    /// The samples of a multisampled texture, or zero if the shader doesn't say.
    SampleCount;
    ControlPoints;
}

/// Gives each field its lowest bit and its width.
macro_rules! fields {
    ($($name:ident: $shift:literal, $width:literal;)*) => {$(
        impl Control for $name {
            const MASK: u32 = ((1 << $width) - 1) << $shift;

            #[inline]
            fn encode(self) -> u32 {
                self.code() << $shift & Self::MASK
            }

            #[inline]
            fn decode(token: u32) -> Option<Self> {
                Self::from_code((token & Self::MASK) >> $shift)
            }
        }
    )*};
}

fields! {
    Test: 18, 1;
    Precise: 19, 4;
    SizeType: 11, 2;
    CountType: 11, 2;
    Dimension: 11, 5;
    SampleCount: 16, 7;
    Indexing: 11, 1;
    SamplerMode: 11, 4;
    Interpolation: 11, 4;
    Topology: 11, 7;
    Primitive: 11, 6;
    ControlPoints: 11, 6;
    Domain: 11, 2;
    Partitioning: 11, 3;
    OutputPrimitive: 11, 3;
    DataClass: 11, 21;
}

/// Declares flags of the opcode token, each with its name in listings.
macro_rules! flags {
    ($($(#[$note:meta])* $name:ident { $($flag:ident = $bit:literal $text:literal,)* })*) => {$(
        bitflags! {
            $(#[$note])*
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
            pub struct $name: u32 {
                $(const $flag = 1 << $bit;)*
            }
        }

        impl $name {
            pub(crate) const NAMES: &[(u32, &str)] = &[$((1 << $bit, $text)),*];
        }

        impl Control for $name {
            const MASK: u32 = Self::all().bits();

            #[inline]
            fn encode(self) -> u32 {
                self.bits()
            }

            #[inline]
            fn decode(token: u32) -> Option<Self> {
                Some(Self::from_bits_truncate(token))
            }
        }
    )*};
}

flags! {
    ResultFlags {
        SATURATE = 13 "_sat",
    }

    /// What `sync` waits for.
    SyncFlags {
        UAV_GLOBAL = 14 "_uglobal",
        UAV_GROUP = 13 "_ugroup",
        GROUP_SHARED = 12 "_g",
        THREADS = 11 "_t",
    }

    UavFlags {
        GLOBALLY_COHERENT = 16 "_glc",
        ORDER_PRESERVING_COUNTER = 23 "_opc",
        RASTERIZER_ORDERED = 17 "_rov",
    }

    GlobalFlags {
        REFACTORING_ALLOWED = 11 "refactoringAllowed",
        DOUBLES = 12 "enableDoublePrecisionFloatOps",
        RAW_AND_STRUCTURED_BUFFERS = 14 "enableRawAndStructuredBuffers",
        EARLY_DEPTH_STENCIL = 13 "forceEarlyDepthStencil",
        SKIP_OPTIMIZATION = 15 "skipOptimization",
        MINIMUM_PRECISION = 16 "enableMinimumPrecision",
        DOUBLE_EXTENSIONS = 17 "enable11_1DoubleExtensions",
        SHADER_EXTENSIONS = 18 "enable11_1ShaderExtensions",
        ALL_RESOURCES_BOUND = 19 "allResourcesBound",
    }
}

impl ReturnType {
    /// The word that follows the operand of a typed resource's declaration.
    pub fn pack(lanes: [ReturnType; 4]) -> u32 {
        lanes.iter().rev().fold(0, |word, lane| word << 4 | lane.code())
    }

    pub fn unpack(word: u32) -> Option<[ReturnType; 4]> {
        let lane = |index: u32| Self::from_code(word >> (4 * index) & 0xf);
        Some([lane(0)?, lane(1)?, lane(2)?, lane(3)?])
    }
}
