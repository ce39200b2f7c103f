/*!
# Private pointers, which are traced to their variables.
[config]
global_size: 4

[test]
name: a select, a phi and a call each choose between arrays
kernel_name: chosen_at_run_time
arg_out: 0 buffer uint[4] 2847 2931 2530 2964

[test]
name: pointers that are stored in memory
kernel_name: linked_list
arg_out: 0 buffer uint[4] 19 219 3219 43219

[test]
name: one variable as bytes, shorts, floats and longs
kernel_name: casts
arg_out: 0 buffer uint[4] 1952666286 135730681 3781251136 1069547520

[test]
name: differences, comparisons and numbers
kernel_name: arithmetic
# In a wider group, Mesa 22 lets lanes that have left the loop go on changing its result. Mesa 26 doesn't.
local_size: 1
arg_out: 0 buffer uint[4] 187 333 59 77

[test]
name: structs are copied, cleared, passed and returned
kernel_name: copies
arg_out: 0 buffer uint[4] 703081 92 3 700114

[test]
name: packed members are not aligned
kernel_name: packed_members
arg_out: 0 buffer uint[4] 859006622 875915678 909733804 892824740

[test]
name: a copy whose length is known only at run time
kernel_name: runs_of_bytes
arg_out: 0 buffer uint[4] 0 67322112 1113200658 1629555200

[test]
name: each call has variables of its own
kernel_name: two_calls
arg_out: 0 buffer uint[4] 40502 20705 20707 20607
!*/

__attribute__((noinline)) uint *larger(uint *a, uint *b)
{
    return *a > *b ? a : b;
}

kernel void chosen_at_run_time(global uint *out)
{
    uint id = get_global_id(0), a[4] = {1, 2, 3, 4}, b[3] = {10, 20, 30}, c = 25;
    uint *from = id & 1 ? a : b, *to = id & 1 ? b : a;
    for (uint i = 0; i <= id; ++i) {
        to[i % 3] += from[(i + 1) % 3];
        uint *next = from;
        from = to;
        to = next;
    }
    *larger(&c, b + id % 3) += 100;
    out[id] = a[0] + 3 * a[1] + 5 * a[2] + 7 * b[0] + 11 * b[1] + 13 * b[2] + 17 * c;
}

struct node {
    uchar value;
    struct node *next;
};

kernel void linked_list(global uint *out)
{
    uint id = get_global_id(0), sum = 0;
    struct node last = {9, 0}, nodes[4], *head = &last;
    for (uint i = 0; i <= id; ++i) {
        nodes[i].value = i + 1;
        nodes[i].next = head;
        head = &nodes[i];
    }
    for (; head; head = head->next)
        sum = sum * 10 + head->value;
    out[id] = sum;
}

kernel void casts(global uint *out)
{
    uint id = get_global_id(0);
    union { ulong wide[2]; float real[4]; uint words[4]; ushort halves[8]; uchar bytes[16]; } it;
    it.wide[0] = 0x0807060504030201;
    it.wide[1] = 0;
    it.real[2 + id / 2] = 1.5f;
    it.bytes[id * 3] = 0xee;
    it.halves[7 - id] += 0x101;
    out[id] = it.words[id] ^ (uint)(it.wide[id & 1] >> 20);
}

kernel void arithmetic(global uint *out)
{
    uint id = get_global_id(0), other = 5, sum = 0;
    ushort row[8];
    for (ushort *at = row + 8; at != row;) {
        --at;
        *at = at - row;
    }
    ushort *middle = (ushort *)((size_t)row + 2 * id + 4);
    for (ushort *at = middle; at < row + 8; at += 2)
        sum = sum * 8 + at[-1];
    out[id] = sum * 2 + (larger(&id, &other) == &other);
}

struct record {
    char tag;
    long wide;
    short row[40];
};

__attribute__((noinline)) struct record changed(struct record it, uint index)
{
    it.row[index] += it.tag;
    it.wide <<= 30;
    return it;
}

kernel void copies(global uint *out)
{
    uint id = get_global_id(0);
    struct record all[3] = {0}, first = {7, 12, {1, 2, 3, 4}};
    all[id % 3] = changed(first, id);
    all[2] = all[id / 2];
    out[id] = first.row[id] + 10 * all[id % 3].row[id] + 1000 * (all[2].wide >> 32) + 100000 * all[0].tag;
}

struct __attribute__((packed)) tight {
    uchar first;
    uint second;
    ulong third;
};

kernel void packed_members(global uint *out)
{
    uint id = get_global_id(0);
    struct tight row[4];
    for (uint i = 0; i < 4; ++i)
        row[i ^ id] = (struct tight){i, 0x01020304 * i, 0x1111111122222222 * i};
    out[id] = row[id / 2].second + (row[3 - id].third >> 16) + ((uchar *)row)[14 + id] + sizeof row;
}

kernel void runs_of_bytes(global uint *out)
{
    uint id = get_global_id(0), from[4] = {0x04030201, 0x08070605, 0x0c0b0a09, 0x100f0e0d}, to[4] = {0};
    __builtin_memcpy((uchar *)to + 1, (uchar *)from + id, 3 * id);
    __builtin_memset((uchar *)to + id, 0x40 + id, id);
    out[id] = to[0] + 3 * to[1] + 5 * to[2];
}

__attribute__((noinline)) uint with_a_row(uint *outer, uint index)
{
    uint row[4] = {index, 2, 3, 4};
    uint before = (*larger(outer, row + index % 4))++;
    return before + row[index % 3];
}

kernel void two_calls(global uint *out)
{
    uint id = get_global_id(0), kept = 2;
    uint first = with_a_row(&kept, id);
    uint second = with_a_row(&kept, id + 1);
    out[id] = first + 100 * second + 10000 * kept;
}
