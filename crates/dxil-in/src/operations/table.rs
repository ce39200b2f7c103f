//! Each operation's number, its name, where it may stand, and how it is lifted.

use prismc_base::{Result, Stage};
use prismc_ir::{Builtin, Op, RayProperty as Ray, Scalar, Scan};

use super::math::Least;
use super::textures::Extra::{Bias, Clamp, Gradients, Level, LevelZero, Reference};
use super::{buffers, handles, math, rays, stages, textures, varyings, waves};
use crate::interface::Side;
use crate::lift::Lifter;
use crate::lift::Sign::{Signed, Unsigned};
use crate::llvm::Numeric;

pub(super) struct Operation {
    pub(super) name: &'static str,
    /// A bit for each stage that has it, and `CONVERGENT`.
    places: u16,
    pub(super) lift: fn(&mut Lifter<'_, '_>) -> Result<()>,
}

impl Operation {
    pub(super) fn is_allowed_in(&self, stage: Stage) -> bool {
        self.places & 1 << stage as u16 != 0
    }

    pub(super) fn is_convergent(&self) -> bool {
        self.places & CONVERGENT != 0
    }
}

const VERTEX: u16 = 1 << Stage::Vertex as u16;
const HULL: u16 = 1 << Stage::Hull as u16;
const DOMAIN: u16 = 1 << Stage::Domain as u16;
const GEOMETRY: u16 = 1 << Stage::Geometry as u16;
const PIXEL: u16 = 1 << Stage::Pixel as u16;
const AMPLIFICATION: u16 = 1 << Stage::Amplification as u16;
const MESH: u16 = 1 << Stage::Mesh as u16;
const CONVERGENT: u16 = 1 << 15;
const GRAPHICS: u16 = VERTEX | HULL | DOMAIN | GEOMETRY | PIXEL;
const GROUPS: u16 = 1 << Stage::Compute as u16 | AMPLIFICATION | MESH;
const ANY: u16 = GRAPHICS | GROUPS;
const WAVES: u16 = ANY | CONVERGENT;
const QUADS: u16 = PIXEL | GROUPS | CONVERGENT;

macro_rules! operations {
    ($call:ident; $($opcode:literal $name:ident: $places:expr => $lift:expr;)*) => {
        pub(super) fn operation(opcode: u64) -> Option<&'static Operation> {
            match opcode {
                $($opcode => Some(&const { Operation { name: stringify!($name), places: $places, lift: |$call| $lift } }),)*
                _ => None,
            }
        }
    };
}

operations! {
    call;
    4 LoadInput: GRAPHICS => varyings::load(call, Side::Input);
    5 StoreOutput: GRAPHICS => varyings::store_output(call);
    6 FAbs: ANY => math::float(call, Op::FAbs);
    7 Saturate: ANY => math::float(call, Op::Saturate);
    8 IsNaN: ANY => math::test(call, Op::IsNan);
    9 IsInf: ANY => math::test(call, Op::IsInf);
    10 IsFinite: ANY => math::has_magnitude(call, Least::Zero);
    11 IsNormal: ANY => math::has_magnitude(call, Least::Normal);
    12 Cos: ANY => math::float(call, Op::Cos);
    13 Sin: ANY => math::float(call, Op::Sin);
    14 Tan: ANY => math::float(call, Op::Tan);
    15 Acos: ANY => math::float(call, Op::Acos);
    16 Asin: ANY => math::float(call, Op::Asin);
    17 Atan: ANY => math::float(call, Op::Atan);
    18 Hcos: ANY => math::float(call, Op::Cosh);
    19 Hsin: ANY => math::float(call, Op::Sinh);
    20 Htan: ANY => math::float(call, Op::Tanh);
    21 Exp: ANY => math::float(call, Op::Exp2);
    22 Frc: ANY => math::float(call, Op::Fract);
    23 Log: ANY => math::float(call, Op::Log2);
    24 Sqrt: ANY => math::float(call, Op::Sqrt);
    25 Rsqrt: ANY => math::float(call, Op::Rsqrt);
    26 Round_ne: ANY => math::float(call, Op::Round);
    27 Round_ni: ANY => math::float(call, Op::Floor);
    28 Round_pi: ANY => math::float(call, Op::Ceil);
    29 Round_z: ANY => math::float(call, Op::Trunc);
    30 Bfrev: ANY => math::reverse_bits(call);
    31 Countbits: ANY => math::scan_bits(call, Op::BitCount);
    32 FirstbitLo: ANY => math::scan_bits(call, Op::FindLow);
    33 FirstbitHi: ANY => math::scan_bits(call, Op::UFindHigh);
    34 FirstbitSHi: ANY => math::scan_bits(call, Op::SFindHigh);
    35 FMax: ANY => math::float(call, Op::FMax);
    36 FMin: ANY => math::float(call, Op::FMin);
    37 IMax: ANY => math::integer(call, Op::SMax, Signed);
    38 IMin: ANY => math::integer(call, Op::SMin, Signed);
    39 UMax: ANY => math::integer(call, Op::UMax, Unsigned);
    40 UMin: ANY => math::integer(call, Op::UMin, Unsigned);
    41 IMul: ANY => math::two_results(call, Op::SMulHigh, Op::IMul);
    42 UMul: ANY => math::two_results(call, Op::UMulHigh, Op::IMul);
    43 UDiv: ANY => math::two_results(call, Op::UDiv, Op::URem);
    44 UAddc: ANY => math::add_with_carry(call);
    45 USubb: ANY => math::two_results(call, Op::ISub, Op::ULt);
    46 FMad: ANY => math::float(call, Op::Mad);
    47 Fma: ANY => math::float(call, Op::Fma);
    48 IMad: ANY => math::multiply_add(call);
    49 UMad: ANY => math::multiply_add(call);
    50 Msad: ANY => math::masked_differences(call);
    51 Ibfe: ANY => math::bit_field(call, Op::SBitExtract, &[3, 2, 1]);
    52 Ubfe: ANY => math::bit_field(call, Op::UBitExtract, &[3, 2, 1]);
    53 Bfi: ANY => math::bit_field(call, Op::BitInsert, &[4, 3, 2, 1]);
    54 Dot2: ANY => math::dot(call, 2);
    55 Dot3: ANY => math::dot(call, 3);
    56 Dot4: ANY => math::dot(call, 4);
    57 CreateHandle: ANY => handles::from_position(call);
    58 CBufferLoad: ANY => buffers::load_constant(call);
    59 CBufferLoadLegacy: ANY => buffers::load_row(call);
    60 Sample: QUADS => textures::sample(call, &[Clamp]);
    61 SampleBias: QUADS => textures::sample(call, &[Bias, Clamp]);
    62 SampleLevel: ANY => textures::sample(call, &[Level]);
    63 SampleGrad: ANY => textures::sample(call, &[Gradients, Clamp]);
    64 SampleCmp: QUADS => textures::sample(call, &[Reference, Clamp]);
    65 SampleCmpLevelZero: ANY => textures::sample(call, &[Reference, LevelZero]);
    66 TextureLoad: ANY => textures::load(call);
    67 TextureStore: ANY => textures::store(call);
    68 BufferLoad: ANY => buffers::load(call);
    69 BufferStore: ANY => buffers::store(call);
    70 BufferUpdateCounter: ANY => buffers::update_counter(call);
    71 CheckAccessFullyMapped: ANY => textures::is_mapped(call);
    72 GetDimensions: ANY => textures::dimensions(call);
    73 TextureGather: ANY => textures::gather(call, None);
    74 TextureGatherCmp: ANY => textures::gather(call, Some(10));
    75 Texture2DMSGetSamplePosition: ANY => textures::sample_position(call);
    76 RenderTargetGetSamplePosition: PIXEL => textures::target_sample_position(call);
    77 RenderTargetGetSampleCount: PIXEL => textures::target_sample_count(call);
    78 AtomicBinOp: ANY => buffers::atomic(call);
    79 AtomicCompareExchange: ANY => buffers::compare_exchange(call);
    80 Barrier: WAVES => stages::barrier(call);
    81 CalculateLOD: QUADS => textures::level_of_detail(call);
    82 Discard: PIXEL => stages::discard(call);
    83 DerivCoarseX: QUADS => math::float(call, Op::DdxCoarse);
    84 DerivCoarseY: QUADS => math::float(call, Op::DdyCoarse);
    85 DerivFineX: QUADS => math::float(call, Op::DdxFine);
    86 DerivFineY: QUADS => math::float(call, Op::DdyFine);
    87 EvalSnapped: PIXEL => varyings::evaluate(call, Op::InterpolateOffset);
    88 EvalSampleIndex: PIXEL => varyings::evaluate(call, Op::InterpolateSample);
    89 EvalCentroid: PIXEL => varyings::evaluate(call, Op::InterpolateCentroid);
    90 SampleIndex: PIXEL => varyings::scalar(call, Builtin::SampleIndex);
    91 Coverage: PIXEL => varyings::scalar(call, Builtin::Coverage);
    92 InnerCoverage: PIXEL => varyings::scalar(call, Builtin::InnerCoverage);
    93 ThreadId: GROUPS => varyings::axis(call, Builtin::DispatchThreadId, Scalar::I32);
    94 GroupId: GROUPS => varyings::axis(call, Builtin::GroupId, Scalar::I32);
    95 ThreadIdInGroup: GROUPS => varyings::axis(call, Builtin::GroupThreadId, Scalar::I32);
    96 FlattenedThreadIdInGroup: GROUPS => varyings::scalar(call, Builtin::GroupIndex);
    97 EmitStream: GEOMETRY => stages::stream(call, &[Op::Emit]);
    98 CutStream: GEOMETRY => stages::stream(call, &[Op::Cut]);
    99 EmitThenCutStream: GEOMETRY => stages::stream(call, &[Op::Emit, Op::Cut]);
    100 GSInstanceID: GEOMETRY => varyings::scalar(call, Builtin::InvocationId);
    101 MakeDouble: ANY => math::make_double(call);
    102 SplitDouble: ANY => math::split_double(call);
    103 LoadOutputControlPoint: HULL => varyings::load(call, Side::Output);
    104 LoadPatchConstant: HULL | DOMAIN => varyings::load(call, Side::Patch);
    105 DomainLocation: DOMAIN => varyings::axis(call, Builtin::DomainLocation, Scalar::F32);
    106 StorePatchConstant: HULL => varyings::store(call, Side::Patch);
    107 OutputControlPointID: HULL => varyings::scalar(call, Builtin::InvocationId);
    108 PrimitiveID: GRAPHICS & !VERTEX => varyings::scalar(call, Builtin::PrimitiveId);
    110 WaveIsFirstLane: WAVES => waves::state(call, Op::WaveElect);
    111 WaveGetLaneIndex: ANY => varyings::scalar(call, Builtin::WaveLaneIndex);
    112 WaveGetLaneCount: ANY => varyings::scalar(call, Builtin::WaveLaneCount);
    113 WaveAnyTrue: WAVES => waves::vote(call, Op::WaveAny);
    114 WaveAllTrue: WAVES => waves::vote(call, Op::WaveAll);
    115 WaveActiveAllEqual: WAVES => waves::all_equal(call);
    116 WaveActiveBallot: WAVES => waves::ballot(call);
    117 WaveReadLaneAt: WAVES => waves::read_lane(call, Op::WaveRead);
    118 WaveReadLaneFirst: WAVES => waves::read_first(call);
    119 WaveActiveOp: WAVES => waves::arithmetic(call, Scan::All);
    120 WaveActiveBit: WAVES => waves::bitwise(call);
    121 WavePrefixOp: WAVES => waves::arithmetic(call, Scan::Exclusive);
    122 QuadReadLaneAt: QUADS => waves::read_lane(call, Op::QuadRead);
    123 QuadOp: QUADS => waves::quad_swap(call);
    124 BitcastI16toF16: ANY => math::bitcast(call);
    125 BitcastF16toI16: ANY => math::bitcast(call);
    126 BitcastI32toF32: ANY => math::bitcast(call);
    127 BitcastF32toI32: ANY => math::bitcast(call);
    128 BitcastI64toF64: ANY => math::bitcast(call);
    129 BitcastF64toI64: ANY => math::bitcast(call);
    130 LegacyF32ToF16: ANY => math::convert(call, Op::PackHalf, Numeric::F32, Scalar::I32);
    131 LegacyF16ToF32: ANY => math::convert(call, Op::UnpackHalf, Numeric::I32, Scalar::F32);
    132 LegacyDoubleToFloat: ANY => math::convert(call, Op::FConvert, Numeric::F64, Scalar::F32);
    133 LegacyDoubleToSInt32: ANY => math::convert(call, Op::FToS, Numeric::F64, Scalar::I32);
    134 LegacyDoubleToUInt32: ANY => math::convert(call, Op::FToU, Numeric::F64, Scalar::I32);
    135 WaveAllBitCount: WAVES => waves::count_bits(call, Scan::All);
    136 WavePrefixBitCount: WAVES => waves::count_bits(call, Scan::Exclusive);
    137 AttributeAtVertex: PIXEL => varyings::evaluate(call, Op::AttributeAtVertex);
    138 ViewID: GRAPHICS | MESH => varyings::scalar(call, Builtin::ViewId);
    139 RawBufferLoad: ANY => buffers::load(call);
    140 RawBufferStore: ANY => buffers::store(call);
    162 Dot2AddHalf: ANY => math::dot_halves(call);
    163 Dot4AddI8Packed: ANY => math::dot_bytes(call, Signed);
    164 Dot4AddU8Packed: ANY => math::dot_bytes(call, Unsigned);
    165 WaveMatch: WAVES => waves::matching(call);
    166 WaveMultiPrefixOp: WAVES => waves::multi_prefix(call);
    167 WaveMultiPrefixBitCount: WAVES => waves::multi_prefix_count(call);
    168 SetMeshOutputCounts: MESH | CONVERGENT => stages::set_mesh_counts(call);
    169 EmitIndices: MESH => stages::emit_indices(call);
    170 GetMeshPayload: MESH => call.define_payload();
    171 StoreVertexOutput: MESH => varyings::store(call, Side::Output);
    172 StorePrimitiveOutput: MESH => varyings::store(call, Side::Patch);
    173 DispatchMesh: AMPLIFICATION | CONVERGENT => stages::dispatch_mesh(call);
    178 AllocateRayQuery: ANY => rays::allocate(call);
    179 TraceRayInline: ANY => rays::trace(call);
    180 Proceed: ANY => rays::proceed(call);
    181 Abort: ANY => rays::abort(call);
    182 CommitNonOpaqueTriangleHit: ANY => rays::commit(call, None);
    183 CommitProceduralPrimitiveHit: ANY => rays::commit(call, Some(2));
    184 CommittedStatus: ANY => rays::committed(call, Ray::HitKind);
    185 CandidateType: ANY => rays::current(call, Ray::HitKind);
    186 CandidateObjectToWorld3x4: ANY => rays::current(call, Ray::ObjectToWorld);
    187 CandidateWorldToObject3x4: ANY => rays::current(call, Ray::WorldToObject);
    188 CommittedObjectToWorld3x4: ANY => rays::committed(call, Ray::ObjectToWorld);
    189 CommittedWorldToObject3x4: ANY => rays::committed(call, Ray::WorldToObject);
    190 CandidateProceduralPrimitiveNonOpaque: ANY => rays::current(call, Ray::ProceduralOpaque);
    191 CandidateTriangleFrontFace: ANY => rays::current(call, Ray::FrontFace);
    192 CommittedTriangleFrontFace: ANY => rays::committed(call, Ray::FrontFace);
    193 CandidateTriangleBarycentrics: ANY => rays::current(call, Ray::Barycentrics);
    194 CommittedTriangleBarycentrics: ANY => rays::committed(call, Ray::Barycentrics);
    195 RayFlags: ANY => rays::current(call, Ray::Flags);
    196 WorldRayOrigin: ANY => rays::current(call, Ray::WorldOrigin);
    197 WorldRayDirection: ANY => rays::current(call, Ray::WorldDirection);
    198 RayTMin: ANY => rays::current(call, Ray::MinimumDistance);
    199 CandidateTriangleRayT: ANY => rays::current(call, Ray::Distance);
    200 CommittedRayT: ANY => rays::committed(call, Ray::Distance);
    201 CandidateInstanceIndex: ANY => rays::current(call, Ray::InstanceIndex);
    202 CandidateInstanceID: ANY => rays::current(call, Ray::InstanceId);
    203 CandidateGeometryIndex: ANY => rays::current(call, Ray::GeometryIndex);
    204 CandidatePrimitiveIndex: ANY => rays::current(call, Ray::PrimitiveIndex);
    205 CandidateObjectRayOrigin: ANY => rays::current(call, Ray::ObjectOrigin);
    206 CandidateObjectRayDirection: ANY => rays::current(call, Ray::ObjectDirection);
    207 CommittedInstanceIndex: ANY => rays::committed(call, Ray::InstanceIndex);
    208 CommittedInstanceID: ANY => rays::committed(call, Ray::InstanceId);
    209 CommittedGeometryIndex: ANY => rays::committed(call, Ray::GeometryIndex);
    210 CommittedPrimitiveIndex: ANY => rays::committed(call, Ray::PrimitiveIndex);
    211 CommittedObjectRayOrigin: ANY => rays::committed(call, Ray::ObjectOrigin);
    212 CommittedObjectRayDirection: ANY => rays::committed(call, Ray::ObjectDirection);
    214 CandidateInstanceContributionToHitGroupIndex: ANY => rays::current(call, Ray::HitGroupOffset);
    215 CommittedInstanceContributionToHitGroupIndex: ANY => rays::committed(call, Ray::HitGroupOffset);
    216 AnnotateHandle: ANY => handles::annotate(call);
    217 CreateHandleFromBinding: ANY => handles::from_binding(call);
    218 CreateHandleFromHeap: ANY => handles::from_heap(call);
    219 Unpack4x8: ANY => math::unpack_bytes(call);
    220 Pack4x8: ANY => math::pack_bytes(call);
    221 IsHelperLane: ANY => waves::is_helper(call);
    222 QuadVote: QUADS => waves::quad_vote(call);
    223 TextureGatherRaw: ANY => textures::gather_raw(call);
    224 SampleCmpLevel: ANY => textures::sample(call, &[Reference, Level]);
    225 TextureStoreSample: ANY => textures::store(call);
    244 BarrierByMemoryType: WAVES => stages::barrier_by_type(call);
    245 BarrierByMemoryHandle: WAVES => stages::barrier_by_handle(call);
    254 SampleCmpGrad: ANY => textures::sample(call, &[Reference, Gradients, Clamp]);
    255 SampleCmpBias: QUADS => textures::sample(call, &[Reference, Bias, Clamp]);
    256 StartVertexLocation: VERTEX => varyings::scalar(call, Builtin::BaseVertex);
    257 StartInstanceLocation: VERTEX => varyings::scalar(call, Builtin::BaseInstance);
}
