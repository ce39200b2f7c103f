// -T cs_6_0 -Od
#include "checks.hlsli"

[numthreads(1, 1, 1)]
void main()
{
    float squares[4];
    for (uint i = 0; i < 4; ++i)
        squares[i] = i * i;
    CHECK(squares[hidden(3)] == 9);
}
