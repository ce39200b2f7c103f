struct Vertex
{
    float4 position : SV_Position;
    float2 uv[2] : TEXCOORD;
    float clip : SV_ClipDistance;
};

struct Patch
{
    float edges[3] : SV_TessFactor;
    float inside : SV_InsideTessFactor;
    float3 centre : CENTRE;
};

struct Payload { float3 corners[3]; uint index; float2x2 turn; };

cbuffer Settings { uint chosen; };
