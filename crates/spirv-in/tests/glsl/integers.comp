#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

void main() {
    uint x = seed(), y = x * 7919u + 13u, low, high, carry;
    int s = int(x), t = int(y % 19u) - 9;
    t = t == 0 ? 11 : t;
    put(x / (y % 100 + 1)); put(x % (y % 100 + 1)); put(s / t); put(abs(s) % abs(t)); put(-s); put(~x);
    put(s >> (y & 31)); put(x >> (y & 31)); put(x << (y & 31));
    put(min(s, t)); put(max(x, y)); put(clamp(s, -5, 1000)); put(clamp(x, 7u, 900u)); put(sign(t));
    put(bitCount(x)); put(bitfieldReverse(x)); put(findLSB(x & 0xf0u)); put(findMSB(x & 0xf00u)); put(findMSB(t));
    put(bitfieldExtract(s, 3, 9)); put(bitfieldExtract(x, 0, 32)); put(bitfieldExtract(x, 0, int(y % 33)));
    put(bitfieldExtract(s, 0, int(gl_LocalInvocationIndex & 3) * 8 + 8)); put(bitfieldInsert(x, y, 4, 12));
    put(bitfieldInsert(x, y, 0, int(gl_LocalInvocationIndex & 1) * 32));
    put(bitfieldExtract(uvec2(x, y), 5, 7).y);
    put(uaddCarry(x, y, carry)); put(carry); put(usubBorrow(x, y, carry)); put(carry);
    umulExtended(x, y, high, low); put(high); put(low);
    int signed_high, signed_low;
    imulExtended(s, t, signed_high, signed_low); put(signed_high); put(signed_low);
    bvec3 less = lessThan(ivec3(s, t, 3), ivec3(t, 0, s));
    put(any(less)); put(all(not(less))); put(mix(uvec3(1, 2, 3), uvec3(x), less).z); put(less.x ^^ less.y);
    put(uvec2(x, y) == uvec2(x, 13)); put(x >= y); put(s <= t); put(less.x == less.z);
}
