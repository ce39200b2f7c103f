// -T cs_6_5
RaytracingAccelerationStructure scene;
RWBuffer<float4> hits;

[numthreads(8, 1, 1)]
void main(uint thread : SV_GroupIndex)
{
    RayDesc ray = { hits[thread].xyz, 0, float3(0, 0, 1), 100 };
    RayQuery<RAY_FLAG_CULL_OPAQUE> query;
    query.TraceRayInline(scene, thread, 255, ray);
    while (query.Proceed())
    {
        if (query.CandidateType() == CANDIDATE_NON_OPAQUE_TRIANGLE)
            query.CommitNonOpaqueTriangleHit();
        else if (query.CandidateProceduralPrimitiveNonOpaque())
            query.CommitProceduralPrimitiveHit(query.CandidateObjectRayOrigin().z);
        else
            query.Abort();
    }
    hits[thread] = query.CommittedObjectToWorld3x4()[1] + query.CommittedTriangleBarycentrics().y
        + query.CommittedRayT() + query.CommittedInstanceID() + query.CommittedTriangleFrontFace();
}
