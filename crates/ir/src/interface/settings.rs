//! How a stage runs: what its entry point's attributes say.

names! {
    pub enum Primitive {
        Point = "point",
        Line = "line",
        Triangle = "triangle",
        LineAdjacency = "line_adjacency",
        TriangleAdjacency = "triangle_adjacency",
        /// A geometry shader's `InputPatch`.
        Patch = "patch",
    }
}

names! {
    pub enum Domain {
        Isoline = "isoline",
        Triangle = "triangle",
        Quad = "quad",
    }
}

names! {
    pub enum Partitioning {
        Integer = "integer",
        PowerOfTwo = "power_of_two",
        FractionalOdd = "fractional_odd",
        FractionalEven = "fractional_even",
    }
}

names! {
    /// As HLSL and SPIR-V both name it.
    pub enum Winding {
        Clockwise = "clockwise",
        CounterClockwise = "counter_clockwise",
    }
}

names! {
    /// What a pixel shader vouches for, so that the depth and stencil tests can run before it.
    pub enum Promise {
        EarlyAndLateTests = "early_and_late_tests",
        DepthUnchanged = "depth_unchanged",
        FrontStencilUnchanged = "stencil_ref_unchanged_front",
        FrontStencilGreater = "stencil_ref_greater_equal_front",
        FrontStencilLess = "stencil_ref_less_equal_front",
        BackStencilUnchanged = "stencil_ref_unchanged_back",
        BackStencilGreater = "stencil_ref_greater_equal_back",
        BackStencilLess = "stencil_ref_less_equal_back",
    }
}

names! {
    pub enum ArgumentKind {
        Value = "value",
        Global = "global",
        Constant = "constant",
        Local = "local",
    }
}

record! {
    /// An OpenCL kernel's parameter.
    #[derive(Copy)]
    pub struct Argument {
        pub kind: ArgumentKind,
        /// Its bytes in the block of arguments, unless it is `local`.
        pub offset: Option<u32>,
        pub size: Option<u32>,
        /// The specialization constant that sizes it, if it is `local`.
        pub size_constant: Option<u32>,
    }
}

record! {
    /// Each stage sets only its own.
    pub struct Settings {
        pub group_size: [u32; 3],
        /// The specialization constants that may override the group size.
        pub group_size_ids: [Option<u32>; 3],
        pub arguments: Vec<Argument>,
        pub wave_size: Option<u32>,
        /// Whether the driver must keep infinities, NaN and the sign of zero.
        pub keeps_special_floats: bool,
        pub early_depth_stencil: bool,
        pub post_depth_coverage: bool,
        pub promises: Vec<Promise>,
        /// What a geometry shader reads.
        pub input_primitive: Option<Primitive>,
        /// What a geometry shader, a mesh shader or the tessellator makes.
        pub output_primitive: Option<Primitive>,
        /// The vertices or control points that come in.
        pub input_vertices: u32,
        /// A hull shader's control points, or the most that a geometry or mesh shader makes.
        pub output_vertices: u32,
        pub output_primitives: u32,
        /// A geometry shader's `[instance]`, or zero.
        pub instances: u32,
        /// How many streams a geometry shader declares.
        pub streams: u8,
        pub domain: Option<Domain>,
        pub partitioning: Option<Partitioning>,
        pub winding: Option<Winding>,
        pub maximum_tess_factor: Option<f32>,
        /// The text of `[RootSignature]`, and the source position of the attribute.
        pub root_signature: Option<String>,
        pub root_signature_position: u32,
    }
}
