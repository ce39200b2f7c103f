// -T hs_6_0
#include "stages.hlsli"

Patch constants(OutputPatch<Vertex, 3> points, uint id : SV_PrimitiveID)
{
    Patch patch = (Patch)1;
    patch.edges[chosen] = 4;
    patch.centre = points[id].position.xyz;
    return patch;
}

[domain("tri")] [partitioning("fractional_odd")] [outputtopology("triangle_cw")]
[outputcontrolpoints(3)] [patchconstantfunc("constants")]
Vertex main(InputPatch<Vertex, 3> points, uint index : SV_OutputControlPointID) { return points[index]; }
