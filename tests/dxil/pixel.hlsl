// -T ps_6_8
#include "stages.hlsli"

Texture2DArray pages;
TextureCube sky;
Texture2DMS<float> depths;
SamplerState filter;
SamplerComparisonState shadow;
RasterizerOrderedTexture2D<uint> counts;

float4 main(Vertex vertex, nointerpolation float3 corner : CORNER, bool front : SV_IsFrontFace,
            uint index : SV_SampleIndex, float3 weights : SV_Barycentrics, inout uint coverage : SV_Coverage,
            out float depth : SV_DepthLessEqual) : SV_Target1
{
    float3 uv = float3(EvaluateAttributeSnapped(vertex.uv[0], int2(-8, 7)), 1);
    clip(uv.x);
    counts[vertex.position.xy] += front + IsHelperLane();
    depth = depths.GetSamplePosition(index).x + ddx_fine(uv.y) + sky.CalculateLevelOfDetail(filter, uv);
    float4 color = pages.Sample(filter, uv, int2(1, -1)) + pages.SampleBias(filter, uv, 1, 0, 0.5);
    color += pages.GatherGreen(filter, uv, chosen) + sky.GatherCmp(shadow, uv, 0.5);
    color += pages.SampleCmpGrad(shadow, uv, 0.5, vertex.uv[0], vertex.uv[1]) + pages.Load(chosen, 1);
    return color * dot(GetAttributeAtVertex(corner, 2), weights);
}
