// A textured mesh under a few point lights. FOG=1 fades it with distance.
//
//   prismc compile lit.hlsl -T vs_5_0 -E Vertex -o lit.vert.spv
//   prismc compile lit.hlsl -T ps_5_0 -E Pixel -D FOG=1 -o lit.frag.spv

#include "lights.hlsli"

cbuffer Object : register(b0)
{
    float4x4 world;
    float4x4 viewProjection;
    float3 eye;
    float fogDensity;
    float3 fogColor;
};

Texture2D albedo : register(t0);
SamplerState bilinear : register(s0);

struct Surface
{
    float4 clipPosition : SV_Position;
    float3 position : POSITION;
    float3 normal : NORMAL;
    float2 uv : TEXCOORD;
};

Surface Vertex(float3 position : POSITION, float3 normal : NORMAL, float2 uv : TEXCOORD)
{
    Surface surface;
    surface.position = mul(world, float4(position, 1)).xyz;
    surface.clipPosition = mul(viewProjection, float4(surface.position, 1));
    surface.normal = mul((float3x3)world, normal);
    surface.uv = uv;
    return surface;
}

float4 Pixel(Surface surface) : SV_Target
{
    float4 color = albedo.Sample(bilinear, surface.uv);
    color.rgb *= Illuminate(surface.position, normalize(surface.normal));
#if FOG
    color.rgb = lerp(fogColor, color.rgb, exp(-fogDensity * distance(eye, surface.position)));
#endif
    return color;
}
