//! Inputs and outputs. There is one variable for each semantic.

use crate::Number;

names! {
    /// A value with a meaning to the pipeline at this boundary. Where a system value is only
    /// passed along, as `SV_Position` is into a vertex shader, it is no built-in.
    ///
    /// A variable has the type that the source declared, which may have fewer lanes or another
    /// scalar than the target's.
    pub enum Builtin {
        /// Into a pixel shader, `w` is the clip-space `w`.
        Position = "position",
        /// Vulkan's pixel position, whose `w` is the reciprocal.
        FragCoord = "frag_coord",
        PointSize = "point_size",
        PointCoord = "point_coord",
        /// The distances are the lanes or elements of all such variables, by semantic index.
        ClipDistance = "clip_distance",
        CullDistance = "cull_distance",
        /// Counts from zero in each draw.
        VertexId = "vertex_id",
        /// Counts from zero in each draw.
        InstanceId = "instance_id",
        /// Includes the draw's base.
        VertexIndex = "vertex_index",
        /// Includes the draw's base.
        InstanceIndex = "instance_index",
        BaseVertex = "base_vertex",
        BaseInstance = "base_instance",
        DrawIndex = "draw_index",
        PrimitiveId = "primitive_id",
        Layer = "layer",
        Viewport = "viewport",
        ViewId = "view_id",
        DeviceIndex = "device_index",
        FrontFace = "front_face",
        SampleIndex = "sample_index",
        /// Vulkan's, within [0, 1].
        SamplePosition = "sample_position",
        Coverage = "coverage",
        InnerCoverage = "inner_coverage",
        /// A pixel shader's colour. The semantic index is the target.
        Target = "target",
        Depth = "depth",
        DepthGreaterEqual = "depth_greater_equal",
        DepthLessEqual = "depth_less_equal",
        StencilReference = "stencil_reference",
        Barycentrics = "barycentrics",
        ShadingRate = "shading_rate",
        CullPrimitive = "cull_primitive",
        /// A mesh shader's array of vertex numbers for each primitive.
        PrimitiveIndices = "primitive_indices",
        /// The output control point in a hull shader, and the instance in a geometry shader.
        InvocationId = "invocation_id",
        PatchVertices = "patch_vertices",
        /// One scalar for each semantic index, or from SPIR-V one whole array.
        TessFactor = "tess_factor",
        InsideTessFactor = "inside_tess_factor",
        DomainLocation = "domain_location",
        DispatchThreadId = "dispatch_thread_id",
        GroupId = "group_id",
        GroupThreadId = "group_thread_id",
        GroupIndex = "group_index",
        GroupCount = "group_count",
        WaveLaneIndex = "wave_lane_index",
        WaveLaneCount = "wave_lane_count",
        WaveIndex = "wave_index",
        WaveCount = "wave_count",
    }
}

names! {
    pub enum Interpolation {
        Perspective = "perspective",
        NoPerspective = "no_perspective",
        Flat = "flat",
    }
}

names! {
    /// Where in the pixel an input is evaluated.
    pub enum Sampling {
        Center = "center",
        Centroid = "centroid",
        Sample = "sample",
    }
}

names! {
    /// What there is one value for.
    pub enum Rate {
        /// This invocation.
        Invocation = "invocation",
        /// Each vertex or control point: the variable is an array, indexed by it first.
        Vertex = "vertex",
        Patch = "patch",
        /// Each primitive. In a mesh shader the variable is an array, indexed by it first.
        Primitive = "primitive",
    }
}

record! {
    /// A place in a grid of four lanes a row: a Direct3D register, or a Vulkan location.
    #[derive(Copy)]
    pub struct Packing {
        pub row: u32,
        pub lane: u8,
    }
}

record! {
    /// Apart from its [`Rate`]'s array, the variable is a scalar or a vector. Only one from SPIR-V
    /// may be an array or a struct.
    pub struct Varying {
        /// As the source spelled it, without the index. Empty if it stands in no signature.
        pub semantic: String,
        pub index: u32,
        /// Whether the source wrote no index, so that it is zero.
        pub omits_index: bool,
        pub builtin: Option<Builtin>,
        /// What the source declared. A `bool` that is no built-in is stored as an `i32`.
        pub number: Number,
        pub interpolation: Interpolation,
        pub sampling: Sampling,
        pub rate: Rate,
        pub stream: u8,
        pub invariant: bool,
        /// Its place in the Direct3D signature. None for what has a register of its own kind, such
        /// as depth, and for what comes from SPIR-V.
        pub register: Option<Packing>,
        /// A location that the source gave, which overrides the one that follows from the register.
        pub location: Option<Packing>,
        /// The blend source that a target feeds.
        pub blend_index: Option<u32>,
    }
}
