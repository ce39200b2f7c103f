/*!
# Values of every size as arguments. A struct is given as the numbers that have its bytes.
[test]
name: scalars and vectors
kernel_name: values
arg_in: 1 char -3
arg_in: 2 ushort3 1 2 60000
arg_in: 3 half 2.5
arg_in: 4 double2 0.5 8
arg_in: 5 uchar16 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 200
arg_in: 6 long -5000000000
arg_out: 0 buffer long[6] -3 60000 5 16 201 -5000000000

[test]
name: a struct is the kernel's own copy
kernel_name: structs
global_size: 2
arg_in: 1 uint4 0x000700ff 10 20 30
arg_out: 0 buffer int[2] 46 56

[test]
name: more than push constants hold
kernel_name: many
arg_in: 1 long16 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15
arg_in: 2 short 100
arg_out: 0 buffer long[1] 115

[test]
name: a null pointer
kernel_name: optional
arg_in: 1 buffer int[1] NULL
arg_in: 2 buffer int[1] 6
arg_out: 0 buffer int[1] 6

[test]
name: a kernel calls a kernel
kernel_name: calls_optional
arg_in: 1 buffer int[2] 8 9
arg_out: 0 buffer int[1] 9
!*/

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void values(global long *out, char a, ushort3 b, half c, double2 d, uchar16 e, long f)
{
    out[0] = a;
    out[1] = b.z;
    out[2] = c * 2;
    out[3] = d.y / d.x;
    out[4] = e.sf + e.s1;
    out[5] = f;
}

struct settings {
    char sign;
    short step;
    int row[3];
};

kernel void structs(global int *out, struct settings it)
{
    uint id = get_global_id(0);
    it.row[id] += it.step + it.sign;
    out[id] = it.row[id] + it.row[2];
}

kernel void many(global long *out, long16 wide, short last)
{
    *out = wide.sf + last;
}

kernel void optional(global int *out, global int *first, global int *second)
{
    *out = *(first ? first : second);
}

kernel void calls_optional(global int *out, global int *from)
{
    optional(out, from + 1, 0);
}
