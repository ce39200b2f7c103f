#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

void main() {
    float x = fraction(0), y = fraction(6) * 5.0 - 2.5, whole;
    vec3 u = direction(2), v = direction(11);
    put(x / y); put(mod(y, x)); put(mod(x, -0.3)); put(-y); put(abs(y)); put(sign(y)); put(fma(x, y, x));
    put(floor(y)); put(ceil(y)); put(trunc(y)); put(round(y)); put(roundEven(y)); put(fract(y));
    put(sin(y)); put(cos(y)); put(tan(x)); put(asin(x)); put(acos(x)); put(atan(y)); put(atan(y, x - 0.5));
    put(sinh(y)); put(cosh(y)); put(tanh(y)); put(asinh(y)); put(acosh(x + 1.0)); put(atanh(x));
    put(pow(x, y) / 1024.0); put(exp(y)); put(exp2(y)); put(log(x)); put(log2(x)); put(sqrt(x)); put(inversesqrt(x));
    put(radians(y)); put(degrees(x)); put(min(x, y)); put(max(x, y)); put(clamp(y, -1.0, x));
    put(mix(u, v, x)); put(step(x, y)); put(smoothstep(-1.0, 2.0, y)); put(modf(y, whole)); put(whole);
    int exponent;
    put(frexp(y * 100.0, exponent)); put(exponent); put(ldexp(y, int(seed() & 7) - 3));
    put(dot(u, v)); put(cross(u, v)); put(length(u)); put(length(y)); put(distance(u, v)); put(normalize(u));
    put(reflect(u, normalize(v))); put(refract(normalize(u), normalize(v), 2.0 * x)); put(faceforward(u, v, u.zxy));
    float strange = uintBitsToFloat(0x7f800000u + (seed() & 3) * 0x200000u - (seed() & 4));
    put(isnan(strange)); put(isinf(strange)); put(strange != 1.0); put(!(strange < 1.0)); put(uint(x * 100.0));
    put(packUnorm4x8(vec4(u, y))); put(packSnorm4x8(vec4(u, y))); put(packUnorm2x16(vec2(x, y)));
    put(packSnorm2x16(vec2(x, y))); put(packHalf2x16(vec2(x, y)));
    put(unpackUnorm4x8(seed()).yzw); put(unpackSnorm4x8(seed()).xyw); put(unpackUnorm2x16(seed()).xyy);
    put(unpackSnorm2x16(seed()).xyy); put(unpackHalf2x16(seed() & 0xbfff3fffu).xyy);
}
