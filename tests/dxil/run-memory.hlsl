// -T cs_6_6
#include "checks.hlsli"

struct Particle { float2 position; int tags[3]; double mass; };

static const int3 table[2] = { 1, 2, 3, 4, 5, 6 };
static float history[4] = { 10, 20, 30, 40 };
groupshared Particle particles[4];
groupshared float slots[2][2];
groupshared uint total;

[numthreads(4, 1, 1)]
void main(uint thread : SV_GroupIndex)
{
    Particle own = { thread, 2 * thread, 7, 8, 9 + thread, 0.5 };
    particles[thread] = own;
    slots[thread / 2][thread % 2] = thread;
    total = 0;
    GroupMemoryBarrierWithGroupSync();

    uint other = thread ^ hidden(1);
    CHECK(particles[other].position == float2(other, 2 * other));
    CHECK(particles[other].mass == 0.5);
    CHECK(particles[other].tags[hidden(2)] == 9 + other);
    CHECK(table[thread % 2][hidden(2)] == 3 + 3 * (thread % 2));

    history[thread] += 1;
    CHECK(history[thread] == 11 + 10 * thread && history[other] == 10 + 10 * other);

    float before;
    InterlockedCompareExchangeFloatBitwise(slots[thread / 2][thread % 2], 2, -1, before);
    InterlockedAdd(total, thread);
    GroupMemoryBarrierWithGroupSync();
    CHECK(before == thread && slots[1][0] == -1 && slots[1][1] == 3 && total == 6);
}
