// -T cs_6_7
#include "checks.hlsli"

[numthreads(4, 1, 1)]
void main()
{
    uint lane = WaveGetLaneIndex();
    int value = (int)lane - 2;
    CHECK(WaveActiveMin(value) == -2 && WaveActiveMin((uint)value) == 0 && WaveActiveMax((float)value) == 1);
    CHECK(WavePrefixSum(lane) == lane * (lane - 1) / 2 && WaveActiveBitOr(lane) == 3);
    CHECK(WaveActiveBallot(lane & 1).x == 10 && WavePrefixCountBits(lane & 1) == lane / 2);
    CHECK(QuadReadAcrossDiagonal(lane) == 3 - lane && QuadAny(lane == 2) + 2 * QuadAll(lane != 2) == 1);

    uint4 group = WaveMatch(lane & 1);
    CHECK(group.x == (lane & 1 ? 10 : 5));
    CHECK(WaveMultiPrefixSum(lane + 1, group) == (lane < 2 ? 0 : lane - 1));
    CHECK(WaveMultiPrefixProduct(3, group) == (lane < 2 ? 1 : 3));

    // The sum runs inside the loop, where only the lanes of one trip are active.
    for (;;)
    {
        if (WaveReadLaneFirst(lane / 2) == lane / 2)
        {
            words.Store(200 + 4 * lane, WaveActiveSum(lane));
            break;
        }
    }
    CHECK(words.Load(200 + 4 * lane) == (lane < 2 ? 1 : 5));
}
