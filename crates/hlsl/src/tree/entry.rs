//! The entry point and its attributes.

use prismc_base::Span;
use prismc_ir::Promise;

use super::{ExpressionId, FunctionId, List};

/// The checker has made sure that the attributes which the stage needs are there, in range, and agree
/// with each other. The other stages' attributes are ignored, and stay `None`.
#[derive(Clone, Debug)]
pub struct Entry {
    pub function: FunctionId,
    pub thread_count: Option<[u32; 3]>,
    /// The specialization constants whose defaults those are.
    pub thread_count_ids: [Option<u32>; 3],
    /// The least and the most lanes.
    pub wave_size: Option<(u32, u32)>,
    pub early_depth_stencil: bool,
    /// `[[vk::post_depth_coverage]]`.
    pub post_depth_coverage: bool,
    pub promises: Vec<Promise>,
    pub max_vertex_count: Option<u32>,
    pub instances: Option<u32>,
    pub domain: Option<Domain>,
    pub partitioning: Option<Partitioning>,
    pub output_topology: Option<OutputTopology>,
    pub output_control_points: Option<u32>,
    pub patch_constant_function: Option<FunctionId>,
    pub max_tessellation_factor: Option<f32>,
    /// Each is a `float4`.
    pub clip_planes: List<ExpressionId>,
    pub root_signature: Option<(String, Span)>,
}

impl Entry {
    /// Without attributes.
    pub fn new(function: FunctionId) -> Self {
        Self {
            function,
            thread_count: None,
            thread_count_ids: [None; 3],
            wave_size: None,
            early_depth_stencil: false,
            post_depth_coverage: false,
            promises: Vec::new(),
            max_vertex_count: None,
            instances: None,
            domain: None,
            partitioning: None,
            output_topology: None,
            output_control_points: None,
            patch_constant_function: None,
            max_tessellation_factor: None,
            clip_planes: List::EMPTY,
            root_signature: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    Isoline,
    Triangle,
    Quad,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Partitioning {
    Integer,
    PowerOfTwo,
    FractionalOdd,
    FractionalEven,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutputTopology {
    Point,
    Line,
    /// A mesh shader's.
    Triangle,
    TriangleClockwise,
    TriangleCounterclockwise,
}
