// Each group adds up its own stretch of `numbers`, and scales the sum.
kernel void sums(global float *out, global const float *numbers, float scale, local float *partial)
{
    size_t id = get_local_id(0);
    partial[id] = numbers[get_global_id(0)];
    for (size_t step = get_local_size(0) / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < step)
            partial[id] += partial[id + step];
    }
    if (id == 0)
        out[get_group_id(0)] = partial[0] * scale;
}
