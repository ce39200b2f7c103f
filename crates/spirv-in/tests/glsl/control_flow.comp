#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

uint search(uint x) {
    for (uint i = 0; i < 5; i++) {
        for (uint j = 0; j < 4; j++) {
            if ((x >> (i + j) & 7) == 5) return 10 * i + j;
            if ((x >> j & 3) == i) break;
            if ((x >> i & 1) == 1) continue;
            x = x * 3 + 1;
        }
    }
    return x;
}

uint cases(uint x) {
    uint sum = 0;
    for (int i = 0; i < 6 && sum < 900; i++, x >>= 2) {
        switch (int(x & 7) - 1) {
        case -1: sum += 1;
        case 1: case 2: sum *= 3; if (sum > 20) break;
        default: sum += 7;
        case 3: sum ^= 5; break;
        case 4: continue;
        case 5: if (i > 3) return sum;
        }
        sum += 100;
    }
    return sum;
}

bool count(inout uint calls, bool result) { calls++; return result; }

void main() {
    uint x = seed(), calls = 0, a = 1, b = 2, c = 3;
    put(search(x));
    put(cases(x));
    if (count(calls, (x & 1) == 0) && count(calls, (x & 2) == 0) || count(calls, (x & 4) == 0)) calls += 10;
    do { uint t = a; a = b; b = c; c = t; } while (count(calls, calls < x % 7) || count(calls, a == 2));
    do { if (a == 1) { if (x > 99) break; b++; } c += 5; } while (false);
    while (true) { if (++calls > 20) break; }
    put(calls); put(a); put(b); put(c);
}
