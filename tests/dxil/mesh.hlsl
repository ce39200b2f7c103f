// -T ms_6_5
#include "stages.hlsli"

struct Face { uint id : SV_PrimitiveID; bool cull : SV_CullPrimitive; float4 color : COLOR; };

[outputtopology("triangle")] [numthreads(3, 1, 1)]
void main(uint thread : SV_GroupIndex, in payload Payload payload, out vertices Vertex corners[3],
          out indices uint3 triangles[1], out primitives Face faces[1])
{
    SetMeshOutputCounts(3, 1);
    corners[thread] = (Vertex)payload.corners[thread].y;
    triangles[0] = uint3(0, 1, 2);
    faces[0].id = payload.index;
    faces[0].cull = chosen > 1;
    faces[0].color = payload.turn[1].x;
}
