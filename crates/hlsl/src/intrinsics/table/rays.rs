//! The methods of `RayQuery`.

use prismc_ir::Op;
use prismc_ir::RayProperty::*;

use crate::intrinsics::Action::{self, Direct, Ray};
use crate::intrinsics::Ray::*;
use crate::intrinsics::row::{Receivers, Row, function, method};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    query("void TraceRayInline(RaytracingAccelerationStructure scene, uint flags, uint mask, RayDesc ray)", Ray(Trace)),
    query("bool Proceed()", Direct(Op::RayProceed)),
    query("void Abort()", Direct(Op::RayAbort)),
    query("void CommitNonOpaqueTriangleHit()", Ray(Commit)),
    query("void CommitProceduralPrimitiveHit(float distance)", Ray(Commit)),

    query("uint RayFlags()", Ray(Candidate(Flags))),
    query("float RayTMin()", Ray(Candidate(MinimumDistance))),
    query("float3 WorldRayOrigin()", Ray(Candidate(WorldOrigin))),
    query("float3 WorldRayDirection()", Ray(Candidate(WorldDirection))),
    query("uint CandidateType()", Ray(Candidate(HitKind))),
    query("float CandidateTriangleRayT()", Ray(Candidate(Distance))),
    query("bool CandidateProceduralPrimitiveNonOpaque()", Ray(Candidate(ProceduralOpaque))),
    query("uint CommittedStatus()", Ray(Committed(HitKind))),
    query("float CommittedRayT()", Ray(Committed(Distance))),

    query("uint CandidateInstanceIndex()", Ray(Candidate(InstanceIndex))),
    query("uint CandidateInstanceID()", Ray(Candidate(InstanceId))),
    query("uint CandidateInstanceContributionToHitGroupIndex()", Ray(Candidate(HitGroupOffset))),
    query("uint CandidateGeometryIndex()", Ray(Candidate(GeometryIndex))),
    query("uint CandidatePrimitiveIndex()", Ray(Candidate(PrimitiveIndex))),
    query("float3 CandidateObjectRayOrigin()", Ray(Candidate(ObjectOrigin))),
    query("float3 CandidateObjectRayDirection()", Ray(Candidate(ObjectDirection))),
    query("float3x4 CandidateObjectToWorld3x4()", Ray(Candidate(ObjectToWorld))),
    query("float4x3 CandidateObjectToWorld4x3()", Ray(Candidate(ObjectToWorld))),
    query("float3x4 CandidateWorldToObject3x4()", Ray(Candidate(WorldToObject))),
    query("float4x3 CandidateWorldToObject4x3()", Ray(Candidate(WorldToObject))),
    query("float2 CandidateTriangleBarycentrics()", Ray(Candidate(Barycentrics))),
    query("bool CandidateTriangleFrontFace()", Ray(Candidate(FrontFace))),

    query("uint CommittedInstanceIndex()", Ray(Committed(InstanceIndex))),
    query("uint CommittedInstanceID()", Ray(Committed(InstanceId))),
    query("uint CommittedInstanceContributionToHitGroupIndex()", Ray(Committed(HitGroupOffset))),
    query("uint CommittedGeometryIndex()", Ray(Committed(GeometryIndex))),
    query("uint CommittedPrimitiveIndex()", Ray(Committed(PrimitiveIndex))),
    query("float3 CommittedObjectRayOrigin()", Ray(Committed(ObjectOrigin))),
    query("float3 CommittedObjectRayDirection()", Ray(Committed(ObjectDirection))),
    query("float3x4 CommittedObjectToWorld3x4()", Ray(Committed(ObjectToWorld))),
    query("float4x3 CommittedObjectToWorld4x3()", Ray(Committed(ObjectToWorld))),
    query("float3x4 CommittedWorldToObject3x4()", Ray(Committed(WorldToObject))),
    query("float4x3 CommittedWorldToObject4x3()", Ray(Committed(WorldToObject))),
    query("float2 CommittedTriangleBarycentrics()", Ray(Committed(Barycentrics))),
    query("bool CommittedTriangleFrontFace()", Ray(Committed(FrontFace))),

    pipeline("void TraceRay(RaytracingAccelerationStructure scene, uint flags, uint mask, uint group, uint stride, uint miss, RayDesc ray, inout Any payload)"),
    pipeline("void CallShader(uint index, inout Any parameter)"),
    pipeline("bool ReportHit(float distance, uint kind, Any attributes)"),
    pipeline("void IgnoreHit()"),
    pipeline("void AcceptHitAndEndSearch()"),
    pipeline("uint3 DispatchRaysIndex()"),
    pipeline("uint3 DispatchRaysDimensions()"),
    pipeline("float3 WorldRayOrigin()"),
    pipeline("float3 WorldRayDirection()"),
    pipeline("float3 ObjectRayOrigin()"),
    pipeline("float3 ObjectRayDirection()"),
    pipeline("float RayTMin()"),
    pipeline("float RayTCurrent()"),
    pipeline("uint RayFlags()"),
    pipeline("uint InstanceIndex()"),
    pipeline("uint InstanceID()"),
    pipeline("uint GeometryIndex()"),
    pipeline("uint PrimitiveIndex()"),
    pipeline("uint HitKind()"),
    pipeline("float3x4 ObjectToWorld()"),
    pipeline("float3x4 WorldToObject()"),
    pipeline("float3x4 ObjectToWorld3x4()"),
    pipeline("float3x4 WorldToObject3x4()"),
    pipeline("float4x3 ObjectToWorld4x3()"),
    pipeline("float4x3 WorldToObject4x3()"),
];

/// A function of ray pipelines. A shared header may call it where the entry point doesn't reach.
const fn pipeline(signature: &'static str) -> Row {
    function(signature, Action::Unsupported("ray pipelines are not supported")).since(6, 3)
}

const fn query(signature: &'static str, action: Action) -> Row {
    method(Receivers::RAY_QUERY, signature, action).since(6, 5)
}
