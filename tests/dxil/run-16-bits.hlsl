// -T cs_6_4 -enable-16bit-types
#include "checks.hlsli"

[numthreads(1, 1, 1)]
void main()
{
    half two = (half)hidden(2);
    uint16_t large = (uint16_t)(0xfff0 + hidden(7));
    CHECK(asuint16(two * half(1.5)) == 0x4200 && asfloat16(uint16_t(large & 0x4400)) == 4);
    CHECK(uint16_t(large + uint16_t(16)) == 7 && (int16_t)large == -9);
    CHECK(countbits(large) == 15 && firstbithigh(large) == 15 && reversebits(large) == 0xefff);
    CHECK(dot2add(half2(two, 3), half2(4, two), 0.5) == 14.5);
    words.Store<uint16_t3>(242, uint16_t3(1, large, 3));
    CHECK(words.Load2(240) == uint2(0x1003a, 0x3fff7));
    CHECK(words.Load<uint16_t>(244) == large);
}
