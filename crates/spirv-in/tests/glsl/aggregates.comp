#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

struct Inner { uvec2 pair; uint list[3]; };
struct Outer { Inner inner[2]; bool flag; mat2 turn; };

const uint PRIMES[6] = uint[](2, 3, 5, 7, 11, 13);
Outer global = Outer(Inner[](Inner(uvec2(1), uint[](2, 3, 4)), Inner(uvec2(5), uint[](6, 7, 8))), true, mat2(2.0));
uint large[300];

Inner make(uint x) { return Inner(uvec2(x, x + 1), uint[](x + 2, x + 3, x + 4)); }
void swap(inout Inner first, inout Inner second) { Inner kept = first; first = second; second = kept; }
uint total(Outer outer, uint which) { return outer.inner[which].list[which + 1] + outer.inner[0].pair[which]; }
uint last(uint copy[300]) { copy[0] = 1; return copy[299 - (seed() & 1)]; }

void main() {
    uint x = seed();
    Outer local = global;
    local.inner[x & 1] = make(x);
    for (uint i = 0; i < x % 4; i++) swap(local.inner[0], global.inner[i & 1]);
    local.inner[1].pair[x >> 1 & 1] = PRIMES[x % 6];
    Outer chosen = (x & 8) == 0 ? local : global;
    put(total(chosen, x >> 2 & 1)); put(total(global, 0)); put(local == global); put(chosen.turn[1].y);
    for (uint i = 0; i < 300; i++) large[i] = i * x;
    put(last(large)); put(large[0]);
}
