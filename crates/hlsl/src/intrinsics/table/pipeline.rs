//! Functions that belong to a stage: derivatives, interpolation, barriers, streams and tessellation.

use prismc_base::Stage;
use prismc_ir::{Barrier, Op};

use super::math::{op, rows};
use crate::intrinsics::Action::{Direct, Pipeline, Unsupported};
use crate::intrinsics::Inside::*;
use crate::intrinsics::Pipeline::*;
use crate::intrinsics::Tessellation::*;
use crate::intrinsics::arithmetic::real;
use crate::intrinsics::row::Class::*;
use crate::intrinsics::row::{Receivers, Row, function, generic, method};

const PIXEL: &[Stage] = &[Stage::Pixel];
const HULL: &[Stage] = &[Stage::Hull];
const GROUPS: &[Stage] = &[Stage::Compute, Stage::Amplification, Stage::Mesh];
const ALL_MEMORY: Barrier = Barrier::SHARED.union(Barrier::RESOURCES);

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    generic(Real, "T<*> ddx(T<*> x)", op(Op::Ddx)),
    generic(Real, "T<*> ddy(T<*> x)", op(Op::Ddy)),
    generic(Real, "T<*> ddx_coarse(T<*> x)", op(Op::DdxCoarse)).since(5, 0),
    generic(Real, "T<*> ddx_fine(T<*> x)", op(Op::DdxFine)).since(5, 0),
    generic(Real, "T<*> ddy_coarse(T<*> x)", op(Op::DdyCoarse)).since(5, 0),
    generic(Real, "T<*> ddy_fine(T<*> x)", op(Op::DdyFine)).since(5, 0),
    generic(Real, "T<*> fwidth(T<*> x)", rows(real::fwidth)),
    generic(Real, "void clip(T<*> x)", Pipeline(Clip)),
    function("bool IsHelperLane()", Direct(Op::IsHelper)).since(6, 0),
    generic(Number, "T<*> EvaluateAttributeCentroid(T<*> input)", Pipeline(Interpolate(Op::InterpolateCentroid))).since(5, 0).only_in(PIXEL),
    generic(Number, "T<*> EvaluateAttributeAtSample(T<*> input, uint sample)", Pipeline(Interpolate(Op::InterpolateSample))).since(5, 0).only_in(PIXEL),
    generic(Number, "T<*> EvaluateAttributeSnapped(T<*> input, int2 offset)", Pipeline(InterpolateSnapped)).since(5, 0).only_in(PIXEL),
    generic(Every, "T<*> GetAttributeAtVertex(T<*> input, uint vertex)", Pipeline(Interpolate(Op::AttributeAtVertex))).since(6, 1).only_in(PIXEL),
    function("uint GetRenderTargetSampleCount()", Pipeline(SampleCount)).since(4, 1).only_in(PIXEL),
    function("float2 GetRenderTargetSamplePosition(int sample)", Pipeline(SamplePosition)).since(4, 1).only_in(PIXEL),

    function("void GroupMemoryBarrier()", Pipeline(Synchronize(Barrier::SHARED))).since(4, 0).only_in(GROUPS),
    function("void GroupMemoryBarrierWithGroupSync()", Pipeline(Synchronize(Barrier::SHARED.union(Barrier::WAIT_GROUP)))).since(4, 0).only_in(GROUPS),
    function("void DeviceMemoryBarrier()", Pipeline(Synchronize(Barrier::RESOURCES))).since(4, 0),
    function("void DeviceMemoryBarrierWithGroupSync()", Pipeline(Synchronize(Barrier::RESOURCES.union(Barrier::WAIT_GROUP)))).since(4, 0).only_in(GROUPS),
    function("void AllMemoryBarrier()", Pipeline(Synchronize(ALL_MEMORY))).since(4, 0).only_in(GROUPS),
    function("void AllMemoryBarrierWithGroupSync()", Pipeline(Synchronize(ALL_MEMORY.union(Barrier::WAIT_GROUP)))).since(4, 0).only_in(GROUPS),
    function("void Barrier(uint memory, uint semantics)", Pipeline(SynchronizeByFlags)).since(6, 8),
    function("void Barrier(Any resource, uint semantics)", Pipeline(SynchronizeByFlags)).since(6, 8),

    method(Receivers::STREAM, "void Append(Element vertex)", Pipeline(Emit)).only_in(&[Stage::Geometry]),
    method(Receivers::STREAM, "void RestartStrip()", Pipeline(Cut)).only_in(&[Stage::Geometry]),
    function("void SetMeshOutputCounts(uint vertices, uint primitives)", Direct(Op::SetMeshOutputs)).since(6, 5).only_in(&[Stage::Mesh]),
    function("void DispatchMesh(uint x, uint y, uint z, Data payload)", Pipeline(DispatchMesh)).since(6, 5).only_in(&[Stage::Amplification]),

    function("void ProcessIsolineTessFactors(float detail, float density, out float rounded_detail, out float rounded_density)", Pipeline(TessellationFactors(Isoline))).only_in(HULL),
    function("void ProcessTriTessFactorsAvg(float3 edges, float scale, out float3 rounded_edges, out float rounded_inside, out float inside)", Pipeline(TessellationFactors(Triangle(Average)))).only_in(HULL),
    function("void ProcessTriTessFactorsMax(float3 edges, float scale, out float3 rounded_edges, out float rounded_inside, out float inside)", Pipeline(TessellationFactors(Triangle(Maximum)))).only_in(HULL),
    function("void ProcessTriTessFactorsMin(float3 edges, float scale, out float3 rounded_edges, out float rounded_inside, out float inside)", Pipeline(TessellationFactors(Triangle(Minimum)))).only_in(HULL),
    function("void ProcessQuadTessFactorsAvg(float4 edges, float scale, out float4 rounded_edges, out float2 rounded_inside, out float2 inside)", Pipeline(TessellationFactors(Quad(Average)))).only_in(HULL),
    function("void ProcessQuadTessFactorsMax(float4 edges, float scale, out float4 rounded_edges, out float2 rounded_inside, out float2 inside)", Pipeline(TessellationFactors(Quad(Maximum)))).only_in(HULL),
    function("void ProcessQuadTessFactorsMin(float4 edges, float scale, out float4 rounded_edges, out float2 rounded_inside, out float2 inside)", Pipeline(TessellationFactors(Quad(Minimum)))).only_in(HULL),
    function("void Process2DQuadTessFactorsAvg(float4 edges, float2 scale, out float4 rounded_edges, out float2 rounded_inside, out float2 inside)", Pipeline(TessellationFactors(QuadAxes(Average)))).only_in(HULL),
    function("void Process2DQuadTessFactorsMax(float4 edges, float2 scale, out float4 rounded_edges, out float2 rounded_inside, out float2 inside)", Pipeline(TessellationFactors(QuadAxes(Maximum)))).only_in(HULL),
    function("void Process2DQuadTessFactorsMin(float4 edges, float2 scale, out float4 rounded_edges, out float2 rounded_inside, out float2 inside)", Pipeline(TessellationFactors(QuadAxes(Minimum)))).only_in(HULL),

    generic(Every, "T<*> NonUniformResourceIndex(T<*> index)", Pipeline(NonUniform)).since(4, 0),
    function("void printf(Any format, ...)", Pipeline(Message)).since(4, 0),
    function("void errorf(Any format, ...)", Pipeline(Message)).since(4, 0).only_fxc(),
    function("void abort()", Unsupported("only Direct3D's reference device can stop a draw")).since(4, 0),
    function("uint64_t vk::ReadClock(uint scope)", Unsupported("prismc has no shader clock")).since(6, 0),
];
