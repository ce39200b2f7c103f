#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

void put_wide(uint64_t value) { put(unpack32(value).x); put(uint(value >> 32)); }

void main() {
    uint x = seed();
    uint64_t wide = uint64_t(x) * 0x100000001b3ul + pack64(uvec2(x, 5));
    put_wide(wide); put_wide(wide / 1000ul); put_wide(uint64_t(int64_t(int(x)) >> 3)); put_wide(wide << (x & 63));
    double fine = double(x) / 3.0lf + sqrt(double(x));
    put(uint(fine)); put(float(fract(fine))); put(unpackDouble2x32(fine).y); put(float(packDouble2x32(uvec2(x, 0x40000000))));
    int16_t narrow = int16_t(x);
    put(int(narrow * 3s)); put(uint(uint16_t(narrow) >> 2)); put(pack32(u16vec2(narrow, 7))); put(x >> uint16_t(3));
    float16_t coarse = float16_t(fraction(0)) * 2.0hf;
    put(float(coarse)); put(uint(float16BitsToUint16(coarse)));
}
