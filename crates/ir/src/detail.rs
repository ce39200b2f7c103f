//! What an instruction holds besides its operands.

use crate::{Dimension, FunctionId, Label};

/// The part of an instruction that is known when it is built. [`Op`](crate::Op) says which kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Detail {
    None,
    /// A jump's target. On a dividing or closing marker, its own construct.
    Label(Label),
    Function(FunctionId),
    Hint(Hint),
    Lanes([u8; 4]),
    Mask(u8),
    Index(u32),
    Atomic(AtomicOp),
    Barrier(Barrier),
    Reduce(Reduction, Scan),
    Ray(RayProperty),
    Dimension(Dimension),
}

flags! {
    pub struct Flags: u8 {
        /// No inexact fold or fusion may touch it.
        const PRECISE = 1;
        /// The op's corner cases are undefined.
        const UNCHECKED = 2;
        /// Sixteen bits of precision are enough.
        const RELAXED = 4;
        /// The index of this `Element` may differ between lanes.
        const NON_UNIFORM = 8;
        /// A `Status` follows this read.
        const SPARSE = 16;
        /// This `Not` of a float comparison may become the opposite comparison, as in FXC, although a
        /// NaN fails both.
        const ORDERED = 32;
        /// This access through an address happens each time, since others may change the memory.
        const VOLATILE = 64;
    }
}

names! {
    /// How the source asks for a construct to be compiled.
    pub enum Hint {
        None = "none",
        /// `[branch]`, or `[loop]`.
        Keep = "keep",
        Flatten = "flatten",
        /// Unroll if constants decide the trips.
        Unroll = "unroll",
        /// Unroll wherever that ends, because something needs a constant.
        MustUnroll = "must_unroll",
    }
}

names! {
    pub enum AtomicOp {
        Add = "add",
        And = "and",
        Or = "or",
        Xor = "xor",
        SMin = "smin",
        SMax = "smax",
        UMin = "umin",
        UMax = "umax",
        Exchange = "exchange",
        CompareExchange = "compare_exchange",
    }
}

flags! {
    /// Who waits at a barrier, and which memory it orders.
    pub struct Barrier: u8 {
        const WAIT_GROUP = 1;
        const WAIT_WAVE = 2;
        const SHARED = 4;
        /// Buffers and images, as the group sees them.
        const RESOURCES_IN_GROUP = 8;
        /// Buffers and images, as the whole device sees them.
        const RESOURCES = 16;
        /// A hull shader's outputs.
        const OUTPUTS = 32;
    }
}

names! {
    /// How a wave combines its lanes. The type tells integer from float, and `bool` from bits.
    pub enum Reduction {
        Add = "add",
        Multiply = "multiply",
        /// Signed, or float.
        Min = "min",
        /// Signed, or float.
        Max = "max",
        UMin = "umin",
        UMax = "umax",
        And = "and",
        Or = "or",
        Xor = "xor",
    }
}

names! {
    /// Which lanes a reduction covers.
    pub enum Scan {
        All = "all",
        /// Those below this one.
        Exclusive = "exclusive",
        Inclusive = "inclusive",
    }
}

names! {
    /// What `RayGet` asks of a ray query.
    pub enum RayProperty {
        /// Of a candidate: 0 triangle, 1 procedural. Committed: 0 none, 1 triangle, 2 procedural.
        HitKind = "hit_kind",
        Flags = "flags",
        MinimumDistance = "minimum_distance",
        Distance = "distance",
        WorldOrigin = "world_origin",
        WorldDirection = "world_direction",
        ObjectOrigin = "object_origin",
        ObjectDirection = "object_direction",
        /// The instance's position in the scene.
        InstanceIndex = "instance_index",
        /// The number that the application gave the instance.
        InstanceId = "instance_id",
        HitGroupOffset = "hit_group_offset",
        GeometryIndex = "geometry_index",
        PrimitiveIndex = "primitive_index",
        Barycentrics = "barycentrics",
        FrontFace = "front_face",
        ProceduralOpaque = "procedural_opaque",
        ObjectToWorld = "object_to_world",
        WorldToObject = "world_to_object",
    }
}
