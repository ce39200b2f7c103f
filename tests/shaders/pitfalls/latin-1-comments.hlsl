// Saved as Latin-1. In UTF-8, the byte that ends a comment below would take the line break with it.
// profile: ps_5_0, entry main
// uniforms: u = (3, 6, 9, 12)
// expected: (2, 5, 8, 11)

float4 u;

float4 main() : SV_Target
{
    float4 value = u; /* Größe ±1 â*/ // qualité
    value -= 1;
    return value;
}
