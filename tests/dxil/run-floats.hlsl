// -T cs_6_2 -Gis
#include "checks.hlsli"

[numthreads(1, 1, 1)]
void main()
{
    float two = hidden(2), nan = asfloat(0x7fc00000 + hidden(0)), infinity = two / hidden(0);
    CHECK(!(nan < two) && !(nan >= two) && nan != nan && !(nan == nan));
    CHECK(isnan(nan) && isinf(infinity) && !isfinite(nan) && !isfinite(infinity) && isfinite(two));
    CHECK(min(nan, two) == 2 && max(two, nan) == 2 && saturate(nan) == 0);
    CHECK((uint)-two == 0 && (int)infinity == 0x7fffffff && (int)nan == 0);
    CHECK(round(two + 0.5) == 2 && floor(-0.25 * two) == -1 && frac(-0.125 * two) == 0.75);
    CHECK(asuint(-(two - 2)) == 0x80000000);
    CHECK(dot(float3(two, 1, 3), float3(4, two, two)) == 16);
    CHECK(f32tof16(two) == 0x4000 && f16tof32(0xc200 + hidden(0)) == -3);

    double third = (double)hidden(1) / 3;
    uint low, high;
    asuint(third, low, high);
    CHECK(low == 0x55555555 && high == 0x3fd55555 && asdouble(low, high + 0x100000) == 2 * third);
}
