#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(binding = 1) coherent buffer Counters { uint sum, lowest, highest, all_bits, any_bits, odd_bits; int signed_low, signed_high; uint own[]; };

shared uint total;
shared uvec2 table[16];

void main() {
    uint lane = gl_LocalInvocationIndex, x = seed();
    if (lane == 0) total = 0;
    table[lane] = uvec2(x, lane);
    memoryBarrierShared();
    barrier();
    atomicAdd(total, x & 255);
    atomicXor(table[(lane + 1) % 16].y, x);
    groupMemoryBarrier();
    barrier();
    put(total); put(table[15 - lane].x); put(table[lane].y);
    atomicAdd(sum, x); atomicMin(lowest, x); atomicMax(highest, x);
    atomicAnd(all_bits, x | 0xffff0u); atomicOr(any_bits, 1u << lane); atomicXor(odd_bits, x);
    atomicMin(signed_low, int(x)); atomicMax(signed_high, int(x));
    memoryBarrierBuffer();
    put(atomicExchange(own[lane], lane & 1));
    put(atomicCompSwap(own[lane], 1, x));
    put(gl_GlobalInvocationID.x + gl_LocalInvocationID.y + gl_WorkGroupID.z + gl_NumWorkGroups.x + gl_WorkGroupSize.x);
}
