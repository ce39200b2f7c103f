// Saved as UTF-8 with a byte order mark and CRLF, where a backslash still joins lines.
// profile: ps_5_0, entry main
// uniforms: u = (3, 6, 9, 12)
// expected: (1, 2, 3, 4)

#define THIRD(value) \
    ((value) / 3)

int4 whole(float4 value) { return value; }

float4 u;

float4 main() : SV_Target
{
    return THIRD(whole(u));
}
