// -T cs_6_6
#include "checks.hlsli"

static uint calls;

[noinline] uint take(inout uint numbers[3], uint index, out uint rest)
{
    calls += 1;
    rest = numbers[0] + numbers[1] + numbers[2] - numbers[index];
    if (index == 0)
        return 100;
    numbers[index] = 0;
    return index;
}

[numthreads(1, 1, 1)]
void main()
{
    // Phis that feed each other, and a value that leaves two loops at once.
    uint a = hidden(1), b = hidden(2), found = 0;
    [loop] for (uint i = 0; i < hidden(5) && !found; ++i)
    {
        [loop] for (uint j = 0; j < hidden(3); ++j)
        {
            uint first = a; a = b; b = first;
            if (i * j == 4) { found = 10 * i + j; break; }
        }
    }
    CHECK(a == 2 && b == 1 && found == 22);

    uint path = 0, count = hidden(5);
    [loop] for (uint k = 0; k < count; ++k)
    {
        switch (k)
        {
        case 0: path += 1;
        case 1: path += 10; break;
        case 3: continue;
        default: path += 100;
        }
        path += 1000;
    }
    CHECK(path == 4221);

    uint numbers[3] = { hidden(4), 5, 6 }, rest;
    CHECK(take(numbers, hidden(1), rest) == 1 && rest == 10);
    CHECK(take(numbers, hidden(0), rest) == 100 && rest == 6 && calls == 2);
}
