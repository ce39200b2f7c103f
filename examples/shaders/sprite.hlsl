// A tinted sprite for Direct3D 9. It fits vs_1_1 and ps_2_0.

float4x4 Transform;
sampler2D Sprite;

struct Corner
{
    float4 position : POSITION;
    float4 tint : COLOR;
    float2 place : TEXCOORD;
};

Corner Vertex(Corner corner)
{
    corner.position = mul(corner.position, Transform);
    return corner;
}

float4 Pixel(float4 tint : COLOR, float2 place : TEXCOORD) : COLOR
{
    return tex2D(Sprite, place) * tint;
}
