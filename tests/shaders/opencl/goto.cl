/*!
# Jumps that C's loops and switches can't express. Each lane takes another path.
[config]
global_size: 8

[test]
name: a loop with two entries
kernel_name: two_entries
arg_out: 0 buffer uint[8] 5 111 195 3069 8820 3069 226530 3069

[test]
name: a jump into the middle of nested loops
kernel_name: into_nested_loops
arg_out: 0 buffer uint[8] 0 8 340 1182 2612 7574826 18676879 3201700471

[test]
name: a switch that enters a loop at each of its steps
kernel_name: duffs_device
arg_out: 0 buffer uint[8] 60 340 1810 4260 23860 126760 298260 1670260

[test]
name: three states that each reach the others
kernel_name: state_machine
arg_out: 0 buffer uint[8] 4145195 11379517 31673770 25728424 17844253 51423221 18175728 25728424

[test]
name: jumps out of one, two and three loops
kernel_name: out_of_loops
arg_out: 0 buffer uint[8] 4294967295 1 4294799195 1321294204 1163211811 618652829 2816997805 297250703

[test]
name: an irreducible loop in a function that a loop calls
kernel_name: called_in_a_loop
arg_out: 0 buffer uint[8] 5 121 437 3943 16706 36481 299492 602053
!*/

uint tangle(uint n)
{
    uint a = 1, b = 2;
    if (n & 1)
        goto second;
first:
    a = a * 3 + b;
    if (n-- == 0)
        return a;
second:
    b = b * 5 + a;
    if (b % 7 != 3)
        goto first;
    return b;
}

kernel void two_entries(global uint *out)
{
    out[get_global_id(0)] = tangle(get_global_id(0));
}

kernel void into_nested_loops(global uint *out)
{
    uint id = get_global_id(0), sum = 0, i = id / 2, j = 1;
    if (id & 1)
        goto inner;
    if (id > 3)
        goto between;
    for (i = 0; i < id; ++i) {
        for (j = 0; j < i + 2; ++j) {
            sum = sum * 3 + 1;
        inner:
            sum += i ^ j;
        }
    between:
        sum ^= 9;
    }
    out[id] = sum;
}

kernel void duffs_device(global uint *out)
{
    uint id = get_global_id(0), count = id + 3, trips = (count + 2) / 3, sum = 0;
    volatile uint entry = count % 3; // llvm-spirv refuses the two-bit selector that clang would make of it.
    switch (entry) {
    case 0: do { sum = sum * 2 + 1;
    case 2:      sum = sum * 5 + 3;
    case 1:      sum = sum * 7 + 4;
            } while (--trips);
    }
    out[id] = sum;
}

kernel void state_machine(global uint *out)
{
    uint id = get_global_id(0), tape = 0x2d9b * (id + 1), trace = 0;
    if (id < 3)
        goto blue;
    if (id < 6)
        goto green;
red:
    trace = trace * 3;
    if (!(tape >>= 1))
        goto done;
    if (tape & 1)
        goto blue;
green:
    trace = trace * 3 + 1;
    if (!(tape >>= 1))
        goto done;
    if (tape & 1)
        goto red;
blue:
    trace = trace * 3 + 2;
    if (!(tape >>= 1))
        goto done;
    if (tape & 1)
        goto green;
    goto red;
done:
    out[id] = trace;
}

kernel void out_of_loops(global uint *out)
{
    uint id = get_global_id(0), sum = 0;
    for (uint i = 0; i < id; ++i) {
        for (uint j = 0; j < id; ++j) {
            for (uint k = 0; k < id; ++k) {
                sum = sum * 3 + k + 1;
                if (sum % 5 == 0)
                    break;
                if (sum % 11 == 0)
                    goto next;
                if (sum % 29 == id)
                    goto done;
            }
            sum += 100;
        }
        sum += 1000;
    next:;
    }
    sum = ~sum;
done:
    out[id] = sum;
}

kernel void called_in_a_loop(global uint *out)
{
    uint id = get_global_id(0), sum = 0;
    for (uint i = 0; i <= id; ++i)
        sum = sum * 2 + tangle(i);
    out[id] = sum;
}
