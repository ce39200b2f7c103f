//! The op table: each op's name, operands, effect and corner cases.
//!
//! Corner cases are Direct3D's. An instruction with [`Flags::UNCHECKED`](crate::Flags::UNCHECKED)
//! leaves them undefined, as SPIR-V does.

/// What an instruction does besides computing its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Pure,
    /// Reads memory, so it is pure only where nothing can write that memory.
    Reads,
    /// Reads the neighbouring pixels. It never moves to another region.
    Derivative,
    /// Depends on which lanes are active. It never moves, and never merges with another.
    Convergent,
    /// Must happen, in order.
    Writes,
    /// Opens, divides or closes a construct, or receives a value there.
    Structure,
    /// Ends its region.
    Terminator,
}

/// The operands that an op takes. All but `Special` and the reductions work lane by lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signature {
    /// So many floats of the result's type.
    Float(u8),
    /// So many integers of the result's type.
    Integer(u8),
    /// So many integers or `bool`s of the result's type.
    Bits(u8),
    /// So many floats of one type, giving `bool`s.
    FloatTest(u8),
    /// Two integers or `bool`s of one type, giving `bool`s.
    IntegerTest,
    /// One operand with the result's lanes: whether it is a float, and whether the result is.
    Convert(bool, bool),
    /// So many float vectors of the result's type, whose lanes mix.
    Geometric(u8),
    /// So many float vectors of one type, giving a scalar.
    Measure(u8),
    /// From the first count of operands to the second, as the op's own entry says.
    Special(u8, u8),
}

const MANY: u8 = u8::MAX;

macro_rules! ops {
    ($($(#[$doc:meta])* $op:ident $name:literal $signature:expr, $effect:ident;)*) => {
        names! {
            /// An operation. Optional operands, marked `?`, hold [`Value::NONE`](crate::Value::NONE) when absent.
            pub enum Op { $($(#[$doc])* $op = $name,)* }
        }

        const TABLE: &[(Signature, Effect)] = {
            use Signature::*;
            &[$(($signature, Effect::$effect),)*]
        };
    };
}

ops! {
    /// Nothing. It takes the place of an instruction that was withdrawn.
    Nop "nop" Special(0, 0), Pure;

    /// `condition`. Opens the region that runs when it holds; `Else` always follows. Detail: `Hint`.
    If "if" Special(1, 1), Structure;
    Else "else" Special(0, 0), Structure;
    /// Opens a region that `Continue` repeats. Detail: `Hint`.
    Loop "loop" Special(0, 0), Structure;
    /// Opens a loop's optional second region, which runs between trips. No jump leaves it but the
    /// `Continue` at its end.
    Continuing "continuing" Special(0, 0), Structure;
    /// `selector`. `Case`s and exactly one `Default` follow at once, in any order. Detail: `Hint`.
    Switch "switch" Special(1, 1), Structure;
    /// The constants that select it.
    Case "case" Special(1, MANY), Structure;
    Default "default" Special(0, 0), Structure;
    /// Opens a region that exists to be left by `Exit`.
    Block "block" Special(0, 0), Structure;
    End "end" Special(0, 0), Structure;
    /// A value that arrives at the start of a region, where parameters stand together. In a
    /// function, it is an argument. In a loop, its operand is its value on the first trip, and
    /// `Continue` gives the others. In `Continuing`, `Continue` gives it. In a case, its operand is
    /// its value when the selector leads here, and `Fallthrough` gives the other.
    Parameter "parameter" Special(0, 1), Structure;
    /// A value that the `Exit`s of a construct or the `Return`s of a callee give. Results stand
    /// together, right after the `End` or the `Call`.
    Result "result" Special(0, 0), Structure;
    /// `arguments…`. Detail: `Function`. There is no recursion.
    Call "call" Special(0, MANY), Writes;

    /// `results…`. Goes on after the `End` of any enclosing construct. Detail: `Label`.
    Exit "exit" Special(0, MANY), Terminator;
    /// `parameters…`. Goes to an enclosing loop's `Continuing`; from there, or if there is none, to
    /// the loop's start. Detail: `Label`.
    Continue "continue" Special(0, MANY), Terminator;
    /// `parameters…`. Ends a case's own region, and enters the next case.
    Fallthrough "fallthrough" Special(0, MANY), Terminator;
    /// `results…`.
    Return "return" Special(0, MANY), Terminator;
    /// Discards the pixel and stops running it, from any function.
    Terminate "terminate" Special(0, 0), Terminator;
    /// Never runs. It follows a construct that no `Exit` targets.
    Unreachable "unreachable" Special(0, 0), Terminator;

    /// One source for each lane of the result. Detail: `Lanes`, the lane taken from each. This is
    /// swizzle, extract, insert, splat and construct. Its sources are never shuffles.
    Shuffle "shuffle" Special(1, 4), Pure;
    /// `vector, index`. Past the end, any value.
    Extract "extract" Special(2, 2), Pure;
    /// `vector, index, scalar`. Past the end, any value.
    Insert "insert" Special(3, 3), Pure;
    /// `condition, then, otherwise`, all with the result's lanes.
    Select "select" Special(3, 3), Pure;
    /// `value`, unchanged. All that feeds it gets `Flags::PRECISE`. Back ends never see it.
    Precise "precise" Special(1, 1), Pure;
    /// `value`, unchanged. Each `Element` whose index it feeds gets `Flags::NON_UNIFORM`. Back ends never
    /// see it.
    NonUniform "non_uniform" Special(1, 1), Pure;
    /// `value`, as another type of the same total size. Low lanes are low bits.
    Bitcast "bitcast" Special(1, 1), Pure;

    FNeg "fneg" Float(1), Pure;
    FAbs "fabs" Float(1), Pure;
    /// -1, 0 or 1. NaN gives 0.
    FSign "fsign" Float(1), Pure;
    /// Clamps to [0, 1]. NaN gives 0.
    Saturate "saturate" Float(1), Pure;
    Floor "floor" Float(1), Pure;
    Ceil "ceil" Float(1), Pure;
    Trunc "trunc" Float(1), Pure;
    /// Halves go to the even neighbour.
    Round "round" Float(1), Pure;
    /// `x - floor(x)`.
    Fract "fract" Float(1), Pure;
    Sqrt "sqrt" Float(1), Pure;
    Rsqrt "rsqrt" Float(1), Pure;
    Rcp "rcp" Float(1), Pure;
    Exp2 "exp2" Float(1), Pure;
    Log2 "log2" Float(1), Pure;
    Exp "exp" Float(1), Pure;
    Log "log" Float(1), Pure;
    Sin "sin" Float(1), Pure;
    Cos "cos" Float(1), Pure;
    Tan "tan" Float(1), Pure;
    Asin "asin" Float(1), Pure;
    Acos "acos" Float(1), Pure;
    Atan "atan" Float(1), Pure;
    Sinh "sinh" Float(1), Pure;
    Cosh "cosh" Float(1), Pure;
    Tanh "tanh" Float(1), Pure;
    FAdd "fadd" Float(2), Pure;
    FSub "fsub" Float(2), Pure;
    FMul "fmul" Float(2), Pure;
    /// Direct3D 9's product: zero times anything is zero.
    FMulLegacy "fmul_legacy" Float(2), Pure;
    FDiv "fdiv" Float(2), Pure;
    /// The remainder, with the dividend's sign.
    FRem "frem" Float(2), Pure;
    /// If one operand is NaN, the other.
    FMin "fmin" Float(2), Pure;
    /// If one operand is NaN, the other.
    FMax "fmax" Float(2), Pure;
    /// `exp2(y * log2(x))`, but repeated multiplication for a small, whole, constant `y`.
    Pow "pow" Float(2), Pure;
    /// `y, x`.
    Atan2 "atan2" Float(2), Pure;
    /// `edge, x`: 1 if `x >= edge`, else 0.
    Step "step" Float(2), Pure;
    /// `a * b + c`, fused or not.
    Mad "mad" Float(3), Pure;
    /// `a * b + c`, rounded once.
    Fma "fma" Float(3), Pure;
    /// `x, low, high`: `fmin(fmax(x, low), high)`, even where `low > high`.
    FClamp "fclamp" Float(3), Pure;
    /// `a, b, t`: `a + t * (b - a)`.
    Lerp "lerp" Float(3), Pure;
    /// `low, high, x`, even where `low > high`.
    SmoothStep "smoothstep" Float(3), Pure;
    Dot "dot" Measure(2), Pure;
    Length "length" Measure(1), Pure;
    Normalize "normalize" Geometric(1), Pure;
    Cross "cross" Geometric(2), Pure;
    /// `incident, normal`.
    Reflect "reflect" Geometric(2), Pure;

    INeg "ineg" Integer(1), Pure;
    IAbs "iabs" Integer(1), Pure;
    IAdd "iadd" Integer(2), Pure;
    ISub "isub" Integer(2), Pure;
    IMul "imul" Integer(2), Pure;
    UMulHigh "umul_high" Integer(2), Pure;
    SMulHigh "smul_high" Integer(2), Pure;
    /// Division by zero gives all ones.
    UDiv "udiv" Integer(2), Pure;
    /// Division by zero gives all ones.
    URem "urem" Integer(2), Pure;
    /// `UDiv` of the magnitudes, negated if the signs differ.
    SDiv "sdiv" Integer(2), Pure;
    /// `URem` of the magnitudes, with the dividend's sign.
    SRem "srem" Integer(2), Pure;
    UMin "umin" Integer(2), Pure;
    UMax "umax" Integer(2), Pure;
    SMin "smin" Integer(2), Pure;
    SMax "smax" Integer(2), Pure;
    /// The count is taken modulo the width.
    Shl "shl" Integer(2), Pure;
    /// The count is taken modulo the width.
    UShr "ushr" Integer(2), Pure;
    /// The count is taken modulo the width.
    SShr "sshr" Integer(2), Pure;
    Not "not" Bits(1), Pure;
    And "and" Bits(2), Pure;
    Or "or" Bits(2), Pure;
    Xor "xor" Bits(2), Pure;
    BitCount "bit_count" Integer(1), Pure;
    BitReverse "bit_reverse" Integer(1), Pure;
    /// The number of the lowest set bit, or all ones.
    FindLow "find_low" Integer(1), Pure;
    /// The number of the highest set bit, counted from the lowest bit, or all ones.
    UFindHigh "ufind_high" Integer(1), Pure;
    /// The number of the highest bit that differs from the sign, or all ones.
    SFindHigh "sfind_high" Integer(1), Pure;
    /// `value, offset, count`. Both are taken modulo the width, and the field stops at the top bit.
    UBitExtract "ubit_extract" Integer(3), Pure;
    /// As `UBitExtract`, and extends the field's sign.
    SBitExtract "sbit_extract" Integer(3), Pure;
    /// `base, field, offset, count`, with the corner cases of `UBitExtract`.
    BitInsert "bit_insert" Integer(4), Pure;

    FEq "feq" FloatTest(2), Pure;
    /// The only comparison that holds when an operand is NaN.
    FNe "fne" FloatTest(2), Pure;
    FLt "flt" FloatTest(2), Pure;
    FGe "fge" FloatTest(2), Pure;
    IsNan "is_nan" FloatTest(1), Pure;
    IsInf "is_inf" FloatTest(1), Pure;
    IEq "ieq" IntegerTest, Pure;
    INe "ine" IntegerTest, Pure;
    SLt "slt" IntegerTest, Pure;
    SGe "sge" IntegerTest, Pure;
    ULt "ult" IntegerTest, Pure;
    UGe "uge" IntegerTest, Pure;
    /// A vector of `bool`.
    Any "any" Special(1, 1), Pure;
    /// A vector of `bool`.
    All "all" Special(1, 1), Pure;

    /// Rounds toward zero and clamps to the range. NaN gives 0.
    FToS "ftos" Convert(true, false), Pure;
    /// Rounds toward zero and clamps to the range. NaN gives 0.
    FToU "ftou" Convert(true, false), Pure;
    SToF "stof" Convert(false, true), Pure;
    UToF "utof" Convert(false, true), Pure;
    FConvert "fconvert" Convert(true, true), Pure;
    /// Truncates, or extends the sign.
    SConvert "sconvert" Convert(false, false), Pure;
    /// Truncates, or extends with zeros.
    UConvert "uconvert" Convert(false, false), Pure;
    /// An `f32` as the bits of a half, in the low bits of an `i32`.
    PackHalf "pack_half" Convert(true, false), Pure;
    /// The low bits of an `i32`, as a half, widened to an `f32`.
    UnpackHalf "unpack_half" Convert(false, true), Pure;

    /// `array, index`: the handle of one resource in an array. May have `Flags::NON_UNIFORM`.
    Element "element" Special(2, 2), Pure;
    /// `variable`, a local. Its contents are undefined from here. A local has at most one, which runs
    /// before its other uses. Optional, but it keeps the variable out of the enclosing loops.
    Declare "declare" Special(1, 1), Writes;
    /// `root, path…`. The root is a handle. The path has one `i32` for each array, struct (a
    /// constant) or vector on the way to a scalar or a vector. In a buffer of `Data::Words` it is
    /// `element, byte offset`, and the type is any. Past a buffer's end, zero.
    Load "load" Special(1, MANY), Reads;
    /// `value, root, path…`. Detail: `Mask`, the lanes that are written.
    Store "store" Special(2, MANY), Writes;
    /// `value, comparand?, root, path…`, giving the old value. For an image the path is
    /// `coordinate, sample?`. Detail: `Atomic`.
    Atomic "atomic" Special(3, MANY), Writes;
    /// `buffer`: the elements of its last array or of its structured words; bytes, if it is raw.
    BufferLength "buffer_length" Special(1, 1), Pure;
    /// `buffer`, giving its counter before the step.
    CounterIncrement "counter_increment" Special(1, 1), Writes;
    /// `buffer`, giving its counter after the step.
    CounterDecrement "counter_decrement" Special(1, 1), Writes;
    /// `address`, an `i64`. Detail: `Index`, the alignment.
    LoadAddress "load_address" Special(1, 1), Reads;
    /// `value, address`. Detail: `Index`, the alignment.
    StoreAddress "store_address" Special(2, 2), Writes;
    /// `value, comparand?, address`, giving the old value. Detail: `Atomic`.
    AtomicAddress "atomic_address" Special(3, 3), Writes;

    /// `sampler`: the handle of the texture that `tex2D` and its kin read through it. Detail:
    /// `Dimension`. Back ends never see it.
    PairedImage "paired_image" Special(1, 1), Pure;
    /// `image, sampler, coordinate, offset?, reference?, bias?, minimum level?`. The coordinate
    /// ends with the layer. The offset is a constant by the time a back end sees it. The result has
    /// four lanes, or one with a reference. A combined image is its own sampler.
    Sample "sample" Special(7, 7), Derivative;
    /// `image, sampler, coordinate, offset?, reference?, level`.
    SampleLevel "sample_level" Special(6, 6), Pure;
    /// `image, sampler, coordinate, offset?, reference?, x gradient, y gradient, minimum level?`.
    SampleGradient "sample_gradient" Special(8, 8), Pure;
    /// `image, sampler, coordinate, offset?, reference?`. The offset may vary. Detail: `Index`, the
    /// channel.
    Gather "gather" Special(5, 5), Pure;
    /// `image, sampler, coordinate` without a layer, giving the clamped and the unclamped level.
    QueryLevel "query_level" Special(3, 3), Derivative;
    /// `image, coordinate?, offset?, level or sample?`, giving four lanes. An input attachment has
    /// no coordinate.
    ImageLoad "image_load" Special(4, 4), Reads;
    /// `image, coordinate, sample?, texel` of four lanes.
    ImageStore "image_store" Special(4, 4), Writes;
    /// `image, level?`, giving one lane for each axis (two for a cube), then the layers.
    ImageSize "image_size" Special(2, 2), Pure;
    /// `image`.
    ImageLevels "image_levels" Special(1, 1), Pure;
    /// `image?`. Without one, of the render target.
    ImageSamples "image_samples" Special(1, 1), Pure;
    /// `image?, index`, giving the sample's offset from the pixel's centre.
    SamplePosition "sample_position" Special(2, 2), Pure;
    /// `texel`, straight from a read with `Flags::SPARSE`, giving that read's `i32` status.
    Status "status" Special(1, 1), Pure;
    /// `status`, giving whether all that was read is mapped.
    IsResident "is_resident" Special(1, 1), Pure;

    Ddx "ddx" Float(1), Derivative;
    Ddy "ddy" Float(1), Derivative;
    DdxCoarse "ddx_coarse" Float(1), Derivative;
    DdyCoarse "ddy_coarse" Float(1), Derivative;
    DdxFine "ddx_fine" Float(1), Derivative;
    DdyFine "ddy_fine" Float(1), Derivative;
    /// `input, path…`: the handle of an input, giving its leaf. A front end may instead give a value that
    /// was loaded from inputs, and the passes trace it.
    InterpolateCentroid "interpolate_centroid" Special(1, MANY), Pure;
    /// `input, sample index, path…`.
    InterpolateSample "interpolate_sample" Special(2, MANY), Pure;
    /// `input, offset, path…`. The offset is two floats, in pixels from the centre.
    InterpolateOffset "interpolate_offset" Special(2, MANY), Pure;
    /// `input, vertex`: the value before interpolation.
    AttributeAtVertex "attribute_at_vertex" Special(2, 2), Pure;
    /// `condition`. The pixel writes nothing more, but runs on as a helper for its neighbours.
    Discard "discard" Special(1, 1), Writes;
    IsHelper "is_helper" Special(0, 0), Convergent;

    /// Detail: `Barrier`.
    Barrier "barrier" Special(0, 0), Writes;
    /// Emits a vertex from the outputs, which become undefined. Detail: `Index`, the stream.
    Emit "emit" Special(0, 0), Writes;
    /// Ends a strip. Detail: `Index`, the stream.
    Cut "cut" Special(0, 0), Writes;
    /// `vertices, primitives`.
    SetMeshOutputs "set_mesh_outputs" Special(2, 2), Writes;
    /// `x, y, z, payload?`. Nothing that follows has any effect.
    DispatchMesh "dispatch_mesh" Special(4, 4), Writes;

    WaveElect "wave_elect" Special(0, 0), Convergent;
    /// `condition`.
    WaveAny "wave_any" Special(1, 1), Convergent;
    /// `condition`.
    WaveAll "wave_all" Special(1, 1), Convergent;
    /// `value`, giving one `bool`.
    WaveAllEqual "wave_all_equal" Special(1, 1), Convergent;
    /// `condition`, giving a ballot: four `i32`s.
    WaveBallot "wave_ballot" Special(1, 1), Convergent;
    /// `ballot`, giving how many bits are set. Detail: `Reduce`, of which only the scan counts.
    WaveCountBits "wave_count_bits" Special(1, 1), Convergent;
    /// `value`.
    WaveReadFirst "wave_read_first" Special(1, 1), Convergent;
    /// `value, lane`. The lane may vary.
    WaveRead "wave_read" Special(2, 2), Convergent;
    /// `value, cluster size?`. Detail: `Reduce`.
    WaveReduce "wave_reduce" Special(2, 2), Convergent;
    /// `value, lane` within the quad.
    QuadRead "quad_read" Special(2, 2), Convergent;
    /// `value`. Detail: `Index`: 0 across x, 1 across y, 2 across the diagonal.
    QuadSwap "quad_swap" Special(1, 1), Convergent;

    /// `query, scene, flags, mask, origin, minimum distance, direction, maximum distance`.
    RayTrace "ray_trace" Special(8, 8), Writes;
    /// `query`, giving whether there is another candidate.
    RayProceed "ray_proceed" Special(1, 1), Writes;
    /// `query`.
    RayAbort "ray_abort" Special(1, 1), Writes;
    /// `query, distance?`. With a distance, the hit is procedural.
    RayCommit "ray_commit" Special(2, 2), Writes;
    /// `query, committed, column?`. The second is a constant `bool`, and the third a constant that
    /// picks one of a transform's four columns. Detail: `Ray`.
    RayGet "ray_get" Special(3, 3), Reads;
}

impl Op {
    #[inline]
    pub fn signature(self) -> Signature {
        TABLE[self as usize].0
    }

    #[inline]
    pub fn effect(self) -> Effect {
        TABLE[self as usize].1
    }

    /// Whether each lane of the result depends on the same lane of each operand, and on no other.
    #[inline]
    pub fn is_lanewise(self) -> bool {
        match self.signature() {
            Signature::Special(..) => matches!(self, Op::Select | Op::Precise | Op::NonUniform),
            Signature::Geometric(_) | Signature::Measure(_) => false,
            _ => true,
        }
    }

    /// Whether it works lane by lane, and does more with its operands than pass them on.
    #[inline]
    pub fn is_arithmetic(self) -> bool {
        self.is_lanewise() && !matches!(self, Op::Select | Op::Precise)
    }

    #[inline]
    pub fn opens_construct(self) -> bool {
        matches!(self, Op::If | Op::Loop | Op::Switch | Op::Block)
    }

    /// Whether it ends one region of a construct and starts the next.
    #[inline]
    pub fn divides_construct(self) -> bool {
        matches!(self, Op::Else | Op::Continuing | Op::Case | Op::Default)
    }

    /// Whether it divides or closes a construct, or ends a region.
    #[inline]
    pub fn is_boundary(self) -> bool {
        self.divides_construct() || self == Op::End || self.effect() == Effect::Terminator
    }

    /// Whether the first two operands can trade places.
    pub fn is_commutative(self) -> bool {
        use Op::*;
        matches!(self, FAdd | FMul | FMulLegacy | FMin | FMax | Dot | FEq | FNe | IEq | INe)
            || matches!(self, IAdd | IMul | UMin | UMax | SMin | SMax | And | Or | Xor)
    }

    pub(crate) fn accepts_count(self, count: usize) -> bool {
        use Signature::*;
        match self.signature() {
            Float(n) | Integer(n) | Bits(n) | FloatTest(n) | Geometric(n) | Measure(n) => count == n.into(),
            IntegerTest => count == 2,
            Convert(..) => count == 1,
            Special(least, most) => count >= least.into() && (most == MANY || count <= most.into()),
        }
    }
}
