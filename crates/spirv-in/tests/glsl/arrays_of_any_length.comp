#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(constant_id = 3) const int SIDE = 2;
layout(binding = 1) buffer Tail { uint first; uint rest[SIDE * 8]; };

shared uint tile[SIDE][SIDE > 2 ? 16 : 8];

void main() {
    uint lane = gl_LocalInvocationIndex, own[SIDE + 1];
    for (int i = 0; i <= SIDE; i++) own[i] = seed() >> i;
    for (uint i = lane; i < SIDE * tile[0].length(); i += 16) tile[i % SIDE][i / SIDE] = i * 3;
    barrier();
    put(own[seed() % (SIDE + 1)]); put(own[SIDE]); put(tile[SIDE - 1][seed() % tile[0].length()]);
    put(rest[SIDE * 8 - 1 - lane]);
}
