/*!
# The work-item functions, with an axis that is known only at run time. Past the last one, sizes are 1 and the rest 0.
[test]
name: each axis, with an offset
kernel_name: last_item
dimensions: 2
global_size: 6 4
local_size: 3 2
global_offset: 10 20
arg_in: 1 uint 4
arg_out: 0 buffer uint8[4] 15 2 1 6 3 2 10 2  23 1 1 4 2 2 20 2  0 0 0 1 1 1 0 2  0 0 0 1 1 1 0 2

[test]
name: a constant axis past the last
kernel_name: past_the_end
arg_out: 0 buffer uint[4] 0 1 1 1
!*/

kernel void last_item(global uint8 *out, uint axes)
{
    if (get_global_id(0) == 15 && get_global_id(1) == 23)
        for (uint i = 0; i < axes; ++i)
            out[i] = (uint8)(get_global_id(i), get_local_id(i), get_group_id(i), get_global_size(i), get_local_size(i),
                             get_num_groups(i), get_global_offset(i), get_work_dim());
}

kernel void past_the_end(global uint *out)
{
    out[0] = get_global_id(3);
    out[1] = get_global_size(3);
    out[2] = get_local_size(7);
    out[3] = get_num_groups(3);
}
