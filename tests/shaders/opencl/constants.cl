/*!
# Constants at program scope.
[config]
global_size: 4

[test]
name: structs, strings and pointers to other constants
kernel_name: tables
arg_out: 0 buffer uint[4] 1110201 1160734 1014203 1100701

[test]
name: a pointer to either a table or a buffer
kernel_name: table_or_buffer
arg_in: 1 buffer int[2] 70 80
arg_out: 0 buffer int[4] 2 70 5 80
!*/

struct entry {
    char small;
    double real;
    constant char *name;
};

constant struct entry entries[] = {{-1, 0.5, "one"}, {2, 8.0, "two"}, {3, 1e3, "three" + 2}};
constant int primes[] = {2, 3, 5, 7};
constant int *constant ends[] = {primes, &primes[3]};

kernel void tables(global uint *out)
{
    uint id = get_global_id(0);
    struct entry it = entries[id % 3];
    out[id] = it.small + (int)(it.real * 4) + 10000 * it.name[id / 2] + 100 * *ends[id & 1];
}

kernel void table_or_buffer(global int *out, constant int *given)
{
    uint id = get_global_id(0);
    constant int *from = id & 1 ? given + id / 2 : primes + id;
    out[id] = *from;
}
