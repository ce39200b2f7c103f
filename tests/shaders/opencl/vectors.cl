/*!
# Vectors: their lanes, their loads and stores, and the geometric functions.
[test]
name: loads and stores need only the alignment of a lane
kernel_name: unaligned
arg_in: 1 buffer uchar[20] 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19
arg_in: 0 buffer uchar[12] repeat 99
arg_out: 0 buffer uchar[12] 99 3 5 7 9 11 13 15 17 8 9 10

[test]
name: halves in memory, with each rounding
kernel_name: halves
arg_in: 1 buffer half[8] 0 1 2 3 2048 5 -2048 7
arg_out: 0 buffer half[8] 2048 6 -2047 2050 2048 -2050 3 5

[test]
name: lanes chosen at run time, and casts between shapes
kernel_name: lanes
arg_in: 1 int 5
arg_out: 0 buffer int[6] 50 -1 0x0605 7 30 1

[test]
name: a comparison gives all ones, and a select looks at the top bit
kernel_name: relations
arg_in: 1 float4 1 5 nan -2
arg_out: 0 buffer int4[4] -1 0 0 -1  0 0 -1 0  7 1 1 7  1 0 1 0

[test]
name: geometry
kernel_name: geometry
arg_in: 1 float3 3 0 4
arg_in: 2 float3 1 2 2
arg_out: 0 buffer float[11] -8 -2 6 11 5 3.4641016 0.6 0 0.8 5e30 0 tolerance 4 ulp

[test]
name: the second results of vectors
kernel_name: second_results
arg_in: 1 float3 1.5 -8 0.25
arg_out: 0 buffer float3[3] 0.75 -0.5 0.5  1 4 -1  1 -8 0
!*/

kernel void unaligned(global uchar *out, global const uchar *in)
{
    uchar row[17];
    vstore16(vload16(0, in + 3), 0, row + 1);
    vstore8(vload16(0, row + 1).even, 0, out + 1);
    vstore3(vload3(2, in + 2), 3, out);
}

kernel void halves(global half *out, global const half *in)
{
    float3 large = vloada_half3(1, in);
    vstore_half3(large + 1, 0, out);
    vstore_half_rtp(large.x + 0.5f, 3, out);
    vstore_half_rtz(large.x + 1.5f, 4, out);
    vstore_half_rtn(large.z - 0.5f, 5, out);
    vstore_half2(vload_half3(1, in).xz, 3, out);
}

kernel void lanes(global int *out, int index)
{
    int8 tens = (int8)(0, 10, 20, 30, 40, 50, 60, 70);
    out[0] = tens[index];
    tens[index + 1] = -1;
    out[1] = tens.s6;
    uchar8 bytes = (uchar8)(index) + (uchar8)(0, 1, 2, 3, 4, 5, 6, 7);
    out[2] = as_short4(bytes).x;
    out[3] = as_ulong(bytes) >> 16 & 0xff;
    out[4] = shuffle(tens, (uint2)(index + 6, 0)).x;
    out[5] = any(tens);
}

kernel void relations(global int4 *out, float4 x)
{
    out[0] = x < 2;
    out[1] = isnan(x);
    out[2] = select((int4)(1), (int4)(7), (x < 2) | 1);
    out[3] = (int4)(any(x < 2), all(x < 2), isless(x.x, x.y), isless(x.x, x.z));
}

kernel void geometry(global float *out, float3 a, float3 b)
{
    vstore3(cross(a, b), 0, out);
    out[3] = dot(a, b);
    out[4] = length(a);
    out[5] = distance(a, b);
    vstore3(normalize(a), 2, out);
    out[9] = length(a * 1e30f);
    out[10] = normalize(a - a).x;
}

kernel void second_results(global float3 *out, float3 x)
{
    int3 exponents;
    out[0] = frexp(x, &exponents);
    out[1] = convert_float3(exponents);
    modf(x, out + 2);
}
