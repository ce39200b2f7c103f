//! What a shader asks of the application and of its neighbouring stages.
//!
//! [`Compiler::reflect`](crate::Compiler::reflect) gives a [`Reflection`] for any input. Sizes and
//! offsets are in bytes.

mod gather;
mod members;

pub(crate) use gather::gather;

/// Declares types that callers can read and that can grow, and that are JSON by their fields' names.
macro_rules! reflected {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, serde::Serialize)]
        #[serde(rename_all = "snake_case")]
        #[non_exhaustive]
        $item
    )*};
}

reflected! {
    /// The interface of one entry point.
    pub struct Reflection {
        /// The stage that it runs in.
        pub stage: Stage,
        /// Its name in SPIR-V output.
        pub entry: String,
        /// The threads in a group, for the stages that have groups.
        pub group_size: Option<[u32; 3]>,
        /// Those that the code uses, in the order of their declarations.
        pub resources: Vec<Resource>,
        /// In the order of the signature.
        pub inputs: Vec<Varying>,
        /// In the order of the signature.
        pub outputs: Vec<Varying>,
        /// Those that the code or the group size uses.
        pub specialization_constants: Vec<SpecializationConstant>,
        /// An OpenCL kernel's, in the order of its parameters. A shader has none, and its JSON leaves this out.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub arguments: Vec<Argument>,
    }

    /// How an argument reaches an OpenCL kernel.
    #[derive(Copy, Eq, Hash)]
    pub struct Argument {
        /// What the application passes.
        pub kind: ArgumentKind,
        /// Where it starts in the block of arguments. None for `local` memory.
        pub offset: Option<u32>,
        /// Its bytes there. None for `local` memory.
        pub size: Option<u32>,
        /// For `local` memory, the specialization constant that takes its size in bytes.
        pub size_constant: Option<u32>,
    }

    /// The kinds of a kernel's parameters.
    #[derive(Copy, Eq, Hash)]
    pub enum ArgumentKind {
        /// A scalar, a vector or a struct, laid out as in OpenCL C.
        Value,
        /// A `global` pointer: a buffer's device address.
        Global,
        /// A `constant` pointer: a buffer's device address.
        Constant,
        /// A `local` pointer, which has only a size.
        Local,
    }

    /// A stage of a pipeline, by Direct3D's name.
    #[derive(Copy, Eq, Hash)]
    pub enum Stage {
        /// `vs`
        Vertex,
        /// `hs`, Vulkan's tessellation control.
        Hull,
        /// `ds`, Vulkan's tessellation evaluation.
        Domain,
        /// `gs`
        Geometry,
        /// `ps`, Vulkan's fragment.
        Pixel,
        /// `cs`
        Compute,
        /// `as`, Vulkan's task.
        Amplification,
        /// `ms`
        Mesh,
    }

    /// A buffer, an image or a sampler, or an array of them.
    pub struct Resource {
        /// Empty or made up where the input has no names. The loose uniforms are `$Globals`.
        pub name: String,
        /// What Vulkan binds there.
        pub kind: ResourceKind,
        /// Whether the shader may write to it.
        pub writable: bool,
        /// The length of an array, with all its dimensions multiplied. It is 1 for what is no array,
        /// and 0 for an array without bounds.
        pub count: u32,
        /// None for push constants, for descriptor heaps, and for all that comes from SPIR-V.
        pub register: Option<Register>,
        /// None for push constants.
        pub slot: Option<Slot>,
        /// The storage buffer that holds its counter, if the code uses one.
        pub counter: Option<Slot>,
        /// For the kinds with an image or with texels.
        pub image: Option<Image>,
        /// The size of a buffer that has a fixed one.
        pub size: Option<u32>,
        /// The distance between the elements of a structured buffer.
        pub stride: Option<u32>,
        /// What a buffer holds, or each element of a structured one. Unused members are listed too.
        pub members: Vec<Member>,
    }

    /// Vulkan's types of descriptor.
    #[derive(Copy, Eq, Hash)]
    pub enum ResourceKind {
        /// `cbuffer`, `ConstantBuffer` or the loose uniforms.
        UniformBuffer,
        /// A structured or raw buffer, or a `tbuffer`.
        StorageBuffer,
        /// `Buffer`
        UniformTexelBuffer,
        /// `RWBuffer`
        StorageTexelBuffer,
        /// `Texture2D` and its kin.
        SampledImage,
        /// `RWTexture2D` and its kin.
        StorageImage,
        /// `SamplerState` or `SamplerComparisonState`.
        Sampler,
        /// `[[vk::combinedImageSampler]]`
        CombinedImageSampler,
        /// `SubpassInput`
        InputAttachment,
        /// `RaytracingAccelerationStructure`
        AccelerationStructure,
        /// `[[vk::push_constant]]`, which takes no descriptor.
        PushConstants,
    }

    /// A Direct3D binding: `register(t3, space1)`.
    #[derive(Copy, Eq, Hash)]
    pub struct Register {
        /// The letter.
        pub class: crate::RegisterClass,
        /// The number after it.
        pub index: u32,
        /// The register space.
        pub space: u32,
    }

    /// A Vulkan binding.
    #[derive(Copy, Eq, Hash)]
    pub struct Slot {
        /// The descriptor set.
        pub set: u32,
        /// The binding in that set.
        pub binding: u32,
    }

    /// The shape of an image.
    #[derive(Copy, Eq, Hash)]
    pub struct Image {
        /// Its axes.
        pub dimension: Dimension,
        /// Whether it has layers.
        pub arrayed: bool,
        /// Whether it has samples.
        pub multisampled: bool,
        /// What the shader reads its texels as.
        pub scalar: Scalar,
    }

    /// The axes of an image.
    #[derive(Copy, Eq, Hash)]
    pub enum Dimension {
        /// A buffer of texels.
        Buffer,
        /// One axis.
        #[serde(rename = "1d")]
        One,
        /// Two axes.
        #[serde(rename = "2d")]
        Two,
        /// Three axes.
        #[serde(rename = "3d")]
        Three,
        /// Six faces.
        Cube,
    }

    /// A number as the application holds it. `half` and the minimum precision types have 32 bits,
    /// unless [`Options::native_16_bit_types`](crate::Options::native_16_bit_types) is set.
    #[derive(Copy, Eq, Hash)]
    pub enum Scalar {
        /// 32 bits, and true unless they are all zero.
        Bool,
        /// `i8`
        Int8,
        /// `u8`
        Uint8,
        /// `i16`
        Int16,
        /// `u16`
        Uint16,
        /// `i32`
        Int32,
        /// `u32`
        Uint32,
        /// `i64`
        Int64,
        /// `u64`
        Uint64,
        /// `f16`
        Float16,
        /// `f32`
        Float32,
        /// `f64`
        Float64,
    }

    /// A variable in a buffer, or a field of a struct there.
    pub struct Member {
        /// Empty where the input has no names.
        pub name: String,
        /// From the start of the buffer, the element or the struct that holds it.
        pub offset: u32,
        /// From its first byte to its last, all elements included.
        pub size: u32,
        /// None for a struct.
        pub scalar: Option<Scalar>,
        /// As HLSL counts them: `float3x4` has three. All that is no matrix has one.
        pub rows: u32,
        /// As HLSL counts them: `float3x4` and `float4` have four.
        pub columns: u32,
        /// How a matrix lies.
        pub matrix_order: Option<crate::MatrixOrder>,
        /// An array's lengths, outermost first. A length of 0 runs to the end of the buffer.
        pub lengths: Vec<u32>,
        /// The distance between an array's innermost elements.
        pub stride: Option<u32>,
        /// The bytes of its initializer, as 32-bit words, if it has one.
        pub default: Option<Vec<u32>>,
        /// A struct's fields.
        pub members: Vec<Member>,
    }

    /// An input or an output. An array or a matrix is one for each of its semantic indices.
    pub struct Varying {
        /// As the source spells it, without the index. From SPIR-V it is the variable's name.
        pub semantic: String,
        /// The number at the end of the semantic.
        pub index: u32,
        /// What it means to the pipeline, such as `position`, `target` or `vertex_id`.
        pub builtin: Option<&'static str>,
        /// None for a struct, which only SPIR-V has here.
        pub scalar: Option<Scalar>,
        /// A vector's length, or 1.
        pub lanes: u32,
        /// Whether there is one for a whole patch.
        pub per_patch: bool,
        /// A geometry shader's output stream.
        pub stream: u32,
        /// Its place in the Direct3D signature.
        pub register: Option<Place>,
        /// Its location and component in Vulkan. A built-in has none, unless it is a colour target.
        pub location: Option<Place>,
    }

    /// Where a varying starts, among rows of four components.
    #[derive(Copy, Eq, Hash)]
    pub struct Place {
        /// The register or the location.
        pub index: u32,
        /// From 0 to 3.
        pub component: u32,
    }

    /// A scalar that the application may set when it makes the pipeline.
    pub struct SpecializationConstant {
        /// Empty where the input has no names.
        pub name: String,
        /// Its `constantID`.
        pub id: u32,
        /// Its type.
        pub scalar: Scalar,
        /// The bits of the value that it has otherwise.
        pub default: u64,
    }
}

impl Reflection {
    /// The text that `prismc reflect` prints: these fields by their names, after `"version": 1`.
    /// Later releases add fields and choices, but change none while the version stays.
    pub fn to_json(&self) -> String {
        #[derive(serde::Serialize)]
        struct Versioned<'a> {
            version: u32,
            #[serde(flatten)]
            reflection: &'a Reflection,
        }
        let text = serde_json::to_string_pretty(&Versioned { version: 1, reflection: self });
        text.expect("all keys are strings") + "\n"
    }
}
