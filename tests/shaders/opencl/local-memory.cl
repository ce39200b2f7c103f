/*!
# Local variables and arguments, barriers, atomics and copies by the whole group.
[config]
global_size: 8
local_size: 4

[test]
name: two arguments and a variable, chosen at run time
kernel_name: arguments
arg_in: 1 buffer int[4] NULL
arg_in: 2 buffer int[100] NULL
arg_out: 0 buffer int[8] 3 12 101 0 7 16 105 4

[test]
name: a sum with a barrier in a loop
kernel_name: reduce
arg_in: 1 buffer float[8] 1 2 3 4 10 20 30 40
arg_in: 2 buffer float[4] NULL
arg_out: 0 buffer float[2] 10 100

[test]
name: neighbours write the bytes of a word that also takes atomics
kernel_name: bytes_and_atomics
arg_out: 0 buffer uint[8] repeat 0x04030205

[test]
name: an exchange of floats, and a sum by comparing
kernel_name: float_atomics
arg_in: 0 buffer float[2] 0.5 7
arg_out: 0 buffer float[2] 28.5 -1

[test]
name: asynchronous copies, with and without a stride
kernel_name: group_copies
arg_in: 1 buffer short[12] 1 2 3 4 5 6 7 8 9 10 11 12
arg_in: 0 buffer short[12] repeat 0
arg_out: 0 buffer short[12] 6 12 5 11 4 10 3 9 2 8 1 7
!*/

kernel void arguments(global int *out, local int *small, local int *large)
{
    local int own[4];
    uint id = get_local_id(0);
    small[id] = get_global_id(0);
    large[96 + id] = 10 + get_global_id(0);
    own[id] = 100 + get_global_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    local int *from = id == 1 ? large + 96 : id == 2 ? own : small;
    out[get_global_id(0)] = from[3 - id];
}

kernel void reduce(global float *out, global const float *in, local float *sums)
{
    uint id = get_local_id(0);
    sums[id] = in[get_global_id(0)];
    for (uint step = get_local_size(0) / 2; step; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < step)
            sums[id] += sums[id + step];
    }
    if (id == 0)
        out[get_group_id(0)] = sums[0];
}

kernel void bytes_and_atomics(global uint *out)
{
    local uint word;
    ((local uchar *)&word)[get_local_id(0)] = get_local_id(0) + 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&word);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = word;
}

kernel void float_atomics(volatile global float *out)
{
    uint seen;
    do
        seen = as_uint(*out);
    while (atomic_cmpxchg((volatile global uint *)out, seen, as_uint(as_float(seen) + get_global_id(0))) != seen);
    atomic_xchg(out + 1, -1.0f);
}

kernel void group_copies(global short *out, global const short *in)
{
    local short row[6], reversed[6];
    event_t event = async_work_group_copy(row, in + 6 * get_group_id(0), 6, 0);
    wait_group_events(1, &event);
    for (uint i = get_local_id(0); i < 6; i += get_local_size(0))
        reversed[i] = row[5 - i];
    barrier(CLK_LOCAL_MEM_FENCE);
    event = async_work_group_strided_copy(out + get_group_id(0), reversed, 6, 2, 0);
    wait_group_events(1, &event);
}
