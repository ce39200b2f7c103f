// -T cs_6_6
#include "checks.hlsli"

[numthreads(1, 1, 1)]
void main()
{
    uint zero = hidden(0), seven = hidden(7);
    int minus = -(int)seven;
    CHECK(seven / zero == 0xffffffff && seven % zero == 0xffffffff);
    CHECK(minus / 2 == -3 && minus % (int)hidden(4) == -3);
    CHECK(seven << hidden(33) == 14 && minus >> hidden(1) == -4);
    CHECK(firstbithigh(seven) == 2 && firstbithigh(minus) == 2 && firstbithigh(zero) == -1);
    CHECK(firstbitlow(hidden(8)) == 3 && countbits(seven) == 3 && reversebits(seven) == 0xe0000000);
    CHECK(AddUint64(uint2(~zero, 1), uint2(seven, 1)) == uint2(6, 3));
    CHECK(msad4(0x00030201 + zero, uint2(0x04030201, 0x08070605), 1) == uint4(1, 4, 7, 10));
    CHECK(dot4add_i8packed(0xff020304 + zero, 0x01010101, 10) == 18);
    CHECK(unpack_s8s32((int8_t4_packed)(0x80ff017f + zero)) == int4(127, 1, -1, -128));
    CHECK((uint)pack_clamp_u8(int4(minus, 300, seven, 255)) == 0xff07ff00);

    uint64_t wide = (uint64_t)seven << 40;
    CHECK(firstbithigh(wide) == 42 && firstbitlow(wide) == 40 && countbits(wide) == 3);
    CHECK(wide / seven == 1ull << 40 && (int64_t)minus < 0);

    // Minimum precision, whose upper bits must not leak into comparisons, divisions and shifts.
    min16int small = (min16int)minus;
    min16uint large = (min16uint)(0xfff0 + seven);
    CHECK(small < 0 && (int)(small * small) == 49 && (int)(small >> 1) == -4 && (float)small == -7);
    CHECK(large > 0x8000 && (uint)(large / (min16uint)seven) == 9361 && (uint)(large - (min16uint)1) == 0xfff6);

    // The optimizer sums this in 33 bits.
    uint sum = 0, count = hidden(10) * 10000;
    for (uint i = 0; i < count; ++i)
        sum += i;
    CHECK(sum == 704982704);
}
