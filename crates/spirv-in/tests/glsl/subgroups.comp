#version 460
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

void main() {
    uint x = seed(), lane = gl_SubgroupInvocationID;
    put(subgroupElect()); put(subgroupAny(x > 99)); put(subgroupAll((x & 1) == 0)); put(subgroupAllEqual(uvec2(1, x & 1)));
    put(subgroupAdd(x)); put(subgroupMul(x | 1)); put(subgroupMin(int(x))); put(subgroupMax(x)); put(subgroupMin(fraction(0)));
    put(subgroupAnd(x)); put(subgroupOr(x)); put(subgroupXor(x)); put(subgroupXor(x > 99)); put(subgroupAnd(x > 9));
    put(subgroupExclusiveAdd(x)); put(subgroupInclusiveAdd(fraction(3))); put(subgroupInclusiveMax(x));
    put(subgroupExclusiveMul(x | 1)); put(subgroupExclusiveOr(x)); put(subgroupInclusiveXor(x));
    put(subgroupBroadcast(x, 2)); put(subgroupBroadcastFirst(x)); put(subgroupShuffle(x, lane ^ 3));
    put(subgroupShuffleXor(x, 1));
    uint up = subgroupShuffleUp(x, 1), down = subgroupShuffleDown(x, 1);
    put(lane > 0 ? up : 0); put(lane + 1 < gl_SubgroupSize ? down : 0);
    put(subgroupQuadBroadcast(x, 1)); put(subgroupQuadSwapHorizontal(x)); put(subgroupQuadSwapVertical(x));
    put(subgroupQuadSwapDiagonal(x));
    uvec4 ballot = subgroupBallot((x & 4) != 0 || lane == 2);
    put(ballot.x); put(subgroupBallotBitCount(ballot)); put(subgroupBallotInclusiveBitCount(ballot));
    put(subgroupBallotExclusiveBitCount(ballot)); put(subgroupBallotFindLSB(ballot)); put(subgroupBallotFindMSB(ballot));
    put(subgroupBallotBitExtract(ballot, 3)); put(subgroupInverseBallot(ballot));
    put(gl_SubgroupEqMask.x); put(gl_SubgroupLtMask.x); put(gl_SubgroupLeMask.x); put(gl_SubgroupGtMask.x);
    put(gl_SubgroupGeMask.x); put(gl_SubgroupID); put(gl_NumSubgroups);
    subgroupBarrier();
    uint together = 0;
    for (uint trip = 0; trip < x % 4; trip++) together += subgroupAdd(1u);
    put(together); put(subgroupAdd(1u));
}
