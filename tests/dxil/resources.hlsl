// -T cs_6_6
struct Item { float3 position; double mass; float2x3 frame; uint tags[3]; };

cbuffer Frame : register(b1, space2) { min16float4 tint; uint64_t stamp; uint index; row_major float3x2 skew; Item items[2]; };
tbuffer Bones : register(t9) { float4 bones[4]; };
ConstantBuffer<Item> presets[2] : register(b4);
StructuredBuffer<Item> source : register(t0);
Texture2D<unorm float2> layers[4] : register(t20);
Texture2DMS<int, 4> samples : register(t1);
SamplerComparisonState shadow : register(s0);
RWStructuredBuffer<Item> target : register(u0);
RWByteAddressBuffer raw : register(u1);
RWTexture2D<uint64_t> stamps : register(u2);
globallycoherent RWBuffer<double> masses : register(u3);

[numthreads(4, 2, 1)]
void main(uint2 id : SV_DispatchThreadID)
{
    target[target.IncrementCounter()] = source[id.x];
    InterlockedMax(stamps[id], stamp);
    stamps[id + 1] = stamps[id];
    masses[0] = masses[1] + items[index].mass;

    RWTexture2D<float4> image = ResourceDescriptorHeap[NonUniformResourceIndex(index)];
    ConstantBuffer<Item> preset = ResourceDescriptorHeap[2];
    SamplerState filter = SamplerDescriptorHeap[1];
    uint status, count, stride;
    float4 color = layers[index].SampleLevel(filter, 0.5, 0, 1, status).xyxy * tint * bones[index];
    color += layers[1].SampleCmpLevelZero(shadow, 0, 1) + samples.Load(id, 1);
    image[id] = color + preset.position.x + presets[index].position.y + skew[1].x;
    source.GetDimensions(count, stride);
    raw.Store2(8, uint2(count, CheckAccessFullyMapped(status)));
}
