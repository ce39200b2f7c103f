// -T ds_6_0
#include "stages.hlsli"

[domain("tri")]
float4 main(Patch patch, OutputPatch<Vertex, 3> points, float3 place : SV_DomainLocation) : SV_Position
{
    return points[chosen].position * place.z + patch.centre.xyzz * patch.edges[1];
}
