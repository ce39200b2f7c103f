#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(constant_id = 3) const uint COUNT = 4;
layout(constant_id = 5) const bool DOUBLES = true;
layout(constant_id = 8) const float SCALE = 1.5;
layout(constant_id = 9) const int SHIFT = -2;
const uint MORE = COUNT * 2 + uint(-SHIFT);
const uvec2 PAIR = uvec2(MORE, 7).yx;

void main() {
    uint sum = 0;
    for (uint i = 0; i < COUNT; i++) sum += seed() >> i;
    put(DOUBLES ? 2 * sum : sum); put(SCALE * fraction(0)); put(MORE); put(PAIR[seed() & 1]); put(DOUBLES && SHIFT < 0);
}
