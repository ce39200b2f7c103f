// -T vs_6_8
#include "stages.hlsli"

Vertex main(float4 position : POSITION, float2 uv[3] : TEXCOORD, min16int bone : BONE, uint id : SV_VertexID,
            uint view : SV_ViewID, int base : SV_StartVertexLocation)
{
    Vertex vertex = (Vertex)0;
    vertex.position = position + bone + view + base;
    vertex.uv[chosen] = uv[id];
    return vertex;
}
