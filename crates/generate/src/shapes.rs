//! Compute shaders that are large in one way each.
//!
//! Those that grow must compile at a cost that is linear in their size. Those that run away must be
//! refused quickly, for a stated limit.

/// Which all of them compile for.
pub const PROFILE: &str = "cs_5_0";

pub struct Growing {
    pub name: &'static str,
    /// The size that must still compile.
    pub largest: usize,
    pub source: fn(usize) -> String,
}

pub struct Runaway {
    pub name: &'static str,
    /// It may include itself under any name.
    pub source: fn() -> String,
}

pub const GROWING: &[Growing] = &[
    Growing { name: "straight-line statements", largest: 10_000, source: statements },
    Growing { name: "unrolled iterations", largest: 1_000, source: iterations },
    Growing { name: "early returns in one function", largest: 1_000, source: early_returns },
    Growing { name: "nested loops", largest: 60, source: nested_loops },
    Growing { name: "nested branches", largest: 60, source: nested_branches },
    Growing { name: "uncalled functions", largest: 5_000, source: uncalled_functions },
    Growing { name: "macros", largest: 5_000, source: macros },
    Growing { name: "a chain of calls", largest: 500, source: chain_of_calls },
    Growing { name: "constant array elements", largest: 4_000, source: constant_array },
    Growing { name: "constant buffer members", largest: 4_000, source: constant_buffer },
    Growing { name: "switch cases", largest: 2_000, source: switch_cases },
    Growing { name: "groupshared bytes cleared at once", largest: 32_768, source: cleared_groupshared },
    Growing {
        name: "variables that live across as many branches",
        largest: 1_000,
        source: variables_and_branches,
    },
    Growing { name: "loops in a row", largest: 2_000, source: loops_in_a_row },
    Growing {
        name: "terms of one sum",
        largest: 2_000,
        source: |size| shader("", &format!("x = x{};", " * 3 + x".repeat(size))),
    },
];

const DEEP: usize = 100_000;

pub const RUNAWAYS: &[Runaway] = &[
    Runaway { name: "an include of itself", source: || "#include \"runaway.hlsl\"\n".repeat(2) },
    Runaway { name: "exponential macros", source: macro_bomb },
    Runaway { name: "exponential inlining", source: inlining_bomb },
    Runaway { name: "exponential structs", source: struct_bomb },
    Runaway {
        name: "endless unrolling",
        source: || shader("", "[unroll] for (uint i = 1; i != 0; i += 2) x = x * x + i;"),
    },
    Runaway { name: "nested unrolling", source: nested_unrolling },
    Runaway {
        name: "an array of 2^31 elements",
        source: || shader("", "uint a[2147483648u] = (uint[2147483648u])0; x = a[x];"),
    },
    Runaway {
        name: "a huge array of arrays",
        source: || shader("static uint a[60000][60000];", "a[x][x] = 1; x = a[1][x];"),
    },
    Runaway {
        name: "nested parentheses",
        source: || shader("", &format!("x = {};", nest("(", "x", ")", DEEP))),
    },
    Runaway {
        name: "nested subscripts",
        source: || shader("", &format!("x = {};", nest("data[", "x", "]", DEEP))),
    },
    Runaway {
        name: "nested calls",
        source: || shader("", &format!("x = {};", nest("abs(", "x", ")", DEEP))),
    },
    Runaway { name: "nested blocks", source: || shader("", &nest("{", "x++;", "}", DEEP)) },
    Runaway { name: "nested ifs", source: || shader("", &nest("if (x) ", "x++;", "", DEEP)) },
    Runaway {
        name: "nested initializers",
        source: || shader("", &format!("uint y = {};", nest("{", "x", "}", DEEP))),
    },
    Runaway {
        name: "nested negations",
        source: || shader("", &format!("x = {};", nest("~", "x", "", DEEP))),
    },
    Runaway {
        name: "nested conditionals",
        source: || shader("", &format!("x = {};", nest("x ? ", "x", " : 1", DEEP))),
    },
    Runaway { name: "nested assignments", source: || shader("", &nest("x += ", "1;", "", DEEP)) },
    Runaway { name: "nested structs", source: || shader(&nest("struct { ", "uint m;", " } m;", DEEP), "") },
    Runaway { name: "nested namespaces", source: || shader(&nest("namespace n { ", "", " }", DEEP), "") },
    Runaway {
        name: "nested macro calls",
        source: || shader("#define F(a) a\n", &format!("x = {};", nest("F(", "x", ")", DEEP))),
    },
    Runaway {
        name: "nested #if brackets",
        source: || shader(&format!("#if {}\n#endif\n", nest("(", "1", ")", DEEP)), ""),
    },
];

/// A shader whose `body` works on `x`, which comes from a buffer and goes back there.
fn shader(globals: &str, body: &str) -> String {
    format!(
        "RWStructuredBuffer<uint> data : register(u0);\n{globals}\n\
         [numthreads(1, 1, 1)]\nvoid main()\n{{\nuint x = data[0];\n{body}\ndata[0] = x;\n}}\n"
    )
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

fn nest(open: &str, middle: &str, close: &str, depth: usize) -> String {
    [&open.repeat(depth), middle, &close.repeat(depth)].concat()
}

fn statements(size: usize) -> String {
    shader("", &lines(size, |index| format!("x = (x * 3 + {index}) ^ (x >> 7);")))
}

fn iterations(size: usize) -> String {
    shader("", &format!("[unroll] for (uint i = 0; i < {size}; i++) x = x * 3 + data[i];"))
}

fn early_returns(size: usize) -> String {
    let body = lines(size, |index| format!("if (x == {index}) return data[{index}]; x = x * 3 + 1;"));
    shader(&format!("uint f(uint x) {{\n{body}return x; }}"), "x = f(x);")
}

fn nested_loops(size: usize) -> String {
    let heads = lines(size, |index| {
        format!("[loop] for (uint i{index} = 0; i{index} < data[{index}]; i{index}++) {{ x += i{index};")
    });
    shader("", &(heads + &"x *= 3; }\n".repeat(size)))
}

fn nested_branches(size: usize) -> String {
    let heads = lines(size, |index| format!("[branch] if (x > data[{index}]) {{ x += {index};"));
    shader("", &(heads + &"x *= 3; } else x ^= 5;\n".repeat(size)))
}

fn uncalled_functions(size: usize) -> String {
    shader(
        &lines(size, |index| {
            format!("float3 f{index}(float3 a, float b) {{ return normalize(a) * b + {index}; }}")
        }),
        "",
    )
}

fn macros(size: usize) -> String {
    let definitions = lines(size, |index| format!("#define M{index}(a) ((a) * 3 + {index})"));
    shader(&definitions, &lines(size, |index| format!("x = M{index}(x);")))
}

fn chain_of_calls(size: usize) -> String {
    let chain =
        lines(size, |index| format!("uint f{}(uint x) {{ return f{index}(x * 3) + {index}; }}", index + 1));
    shader(&format!("uint f0(uint x) {{ return x; }}\n{chain}"), &format!("x = f{size}(x);"))
}

fn constant_array(size: usize) -> String {
    let elements = lines(size, |index| format!("{},", index * index));
    shader(&format!("static const uint table[{size}] = {{\n{elements}}};"), "x = table[x];")
}

fn constant_buffer(size: usize) -> String {
    let members = lines(size, |index| format!("uint m{index};"));
    shader(
        &format!("cbuffer Constants {{\n{members}}};"),
        &lines(size, |index| format!("x = x * 3 + m{index};")),
    )
}

fn switch_cases(size: usize) -> String {
    let cases = lines(size, |index| format!("case {index}: x = data[{index}] * 3; break;"));
    shader("", &format!("switch (x) {{\n{cases}}}"))
}

fn cleared_groupshared(bytes: usize) -> String {
    let items = bytes / 32;
    let globals = format!(
        "struct Item {{ float4 a; uint b[4]; }};\nstruct All {{ Item items[{items}]; }};\ngroupshared All all;"
    );
    shader(&globals, "all = (All)0;\nGroupMemoryBarrierWithGroupSync();\nx = all.items[x].b[1];")
}

fn variables_and_branches(size: usize) -> String {
    let declarations = lines(size, |index| format!("uint v{index} = data[{index}];"));
    let branches = lines(size, |index| format!("[branch] if (x > {index}) v{index} *= data[x];"));
    shader("", &(declarations + &branches + &lines(size, |index| format!("x = x * 3 + v{index};"))))
}

fn loops_in_a_row(size: usize) -> String {
    shader("", &lines(size, |index| format!("[loop] while (x > data[{index}]) x /= 3;")))
}

fn macro_bomb() -> String {
    let chain = lines(60, |index| format!("#define M{} M{index} + M{index}", index + 1));
    shader(&format!("#define M0 x\n{chain}"), "x = M60;")
}

fn inlining_bomb() -> String {
    let chain =
        lines(60, |index| format!("uint f{}(uint x) {{ return f{index}(f{index}(x) + 1); }}", index + 1));
    shader(&format!("uint f0(uint x) {{ return x * x; }}\n{chain}"), "x = f60(x);")
}

fn struct_bomb() -> String {
    let chain = lines(60, |index| format!("struct S{} {{ S{index} a, b; }};", index + 1));
    shader(&format!("struct S0 {{ uint m; }};\n{chain}"), "S60 s = (S60)x;")
}

fn nested_unrolling() -> String {
    let heads = lines(6, |index| format!("[unroll] for (uint i{index} = 0; i{index} < 1000; i{index}++)"));
    shader("", &(heads + "x = x * x + 1;"))
}
