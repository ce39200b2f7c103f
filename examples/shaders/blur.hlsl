// A box blur along each row of an image.
//
//   prismc compile blur.hlsl -T cs_5_0 -o blur.spv

Texture2D<float4> source : register(t0);
RWTexture2D<float4> blurred : register(u0);

cbuffer Settings : register(b0)
{
    int radius;
    int width;
};

[numthreads(8, 8, 1)]
void main(uint2 pixel : SV_DispatchThreadID)
{
    float4 sum = 0;
    for (int offset = -radius; offset <= radius; offset++)
        sum += source[uint2(clamp((int)pixel.x + offset, 0, width - 1), pixel.y)];
    blurred[pixel] = sum / (2 * radius + 1);
}
