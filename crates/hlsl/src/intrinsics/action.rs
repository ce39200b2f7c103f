//! What lowering does for a row. It finds the arguments by the names of their parameters.

use prismc_ir::{
    AtomicOp, Barrier, Builder, Builtin, Dimension, Op, RayProperty, Reduction, Scan, Value, Values,
};

use crate::tree::Scalar;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Action {
    Arithmetic(Arithmetic),
    /// An op whose operands are the arguments, and whose value is the result.
    Direct(Op),
    /// Reads a built-in input.
    Input(Builtin),
    Texture(Texture),
    Buffer(Buffer),
    /// On a place, or at an address of a raw buffer. Signed and unsigned go by `T`.
    Atomic(AtomicOp),
    Wave(Wave),
    Ray(Ray),
    Pipeline(Pipeline),
    /// It has no translation, for this reason.
    Unsupported(&'static str),
}

/// A function of its arguments alone, which can be folded.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Arithmetic {
    /// One op for each row of the arguments.
    Op(Op),
    /// The same, by whether the first argument is a float, a signed integer or an unsigned one.
    Typed(Op, Op, Op),
    /// One row of the result from one row of each argument.
    Rows(fn(&mut Builder, Operands<Value>) -> Value),
    /// Two values from each row of the argument: the result if there is one, then the `out` parameters.
    Split(fn(&mut Builder, Value) -> [Value; 2]),
    /// The rows of the result from all the rows of each argument.
    Whole(fn(&mut Builder, Operands<Values>) -> Values),
}

#[derive(Debug)]
pub(crate) struct Operands<'a, T> {
    pub values: &'a [T],
    /// The scalar of the first argument.
    pub scalar: Scalar,
    pub result: prismc_ir::Scalar,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Texture {
    /// The parameters say which kind of sample.
    Sample,
    /// A comparison at level zero.
    SampleLevelZero,
    /// `tex2D` and its kin.
    Legacy(Dimension, Legacy),
    /// Of this channel.
    Gather(u32),
    /// The clamped level of detail in lane 0, or the unclamped in lane 1.
    QueryLevel(u8),
    Load,
    Dimensions,
    SamplePosition,
}

/// What the fourth lane of a Direct3D 9 coordinate is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Legacy {
    Plain,
    Bias,
    Level,
    Divisor,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Buffer {
    LoadElement,
    LoadBytes,
    StoreBytes,
    LoadAddress,
    StoreAddress,
    Append,
    Consume,
    Dimensions,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Wave {
    /// An op on each row of the first argument, with the other arguments.
    Each(Op),
    AllEqual,
    /// Signed and unsigned go by `T`.
    Reduce(Reduction, Scan),
    CountBits(Scan),
    Match,
    /// An exclusive scan within each set of lanes that a mask names.
    MultiPrefix(Reduction),
    MultiPrefixCountBits,
    QuadSwap(u32),
    /// Combines a condition over the quad with this op.
    QuadVote(Op),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Ray {
    Trace,
    Commit,
    /// A property of the ray, or of the candidate.
    Candidate(RayProperty),
    Committed(RayProperty),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Pipeline {
    Clip,
    Synchronize(Barrier),
    /// A barrier that constant arguments describe.
    SynchronizeByFlags,
    Emit,
    Cut,
    /// An op on each row of an input, with the other arguments.
    Interpolate(Op),
    InterpolateSnapped,
    SampleCount,
    SamplePosition,
    NonUniform,
    /// Gives one of two objects or aggregates.
    Select,
    DispatchMesh,
    TessellationFactors(Tessellation),
    /// A message to the debug layer.
    Message,
}

/// Which `Process…TessFactors…` it is.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Tessellation {
    Isoline,
    Triangle(Inside),
    Quad(Inside),
    /// A quad whose two axes have an inside factor each.
    QuadAxes(Inside),
}

/// How the inside factor follows from those of the edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Inside {
    Average,
    Maximum,
    Minimum,
}
