//! What an application sees of a kernel: its arguments, its constants, and the refusals.

use prismc::reflection::{ArgumentKind, Reflection, ResourceKind};
use prismc::{Cause, Compiler, NoIncludes, Options};

use super::{build, compile};

fn reflect(source: &str) -> Reflection {
    Compiler::new().reflect(&build(source, "-O2"), &Options::default(), &mut NoIncludes).unwrap().code
}

#[test]
fn arguments_lie_in_order_after_the_offset_and_the_dimensions() {
    let reflection = reflect(
        "struct pair { char a; long b; };
        kernel void k(char c, global int *out, local int *scratch, float3 v, struct pair p, constant int *table) {
            *scratch = c + v.z + p.b + *table;
            *out = scratch[1];
        }",
    );
    let arguments: Vec<_> =
        reflection.arguments.iter().map(|it| (it.kind, it.offset, it.size, it.size_constant)).collect();
    let wanted = [
        (ArgumentKind::Value, Some(16), Some(1), None),
        (ArgumentKind::Global, Some(24), Some(8), None),
        (ArgumentKind::Local, None, None, Some(5)),
        (ArgumentKind::Value, Some(32), Some(16), None),
        (ArgumentKind::Value, Some(48), Some(16), None),
        (ArgumentKind::Constant, Some(64), Some(8), None),
    ];
    assert_eq!(arguments, wanted);
    assert_eq!(reflection.resources[0].kind, ResourceKind::PushConstants);
    let ids: Vec<u32> = reflection.specialization_constants.iter().map(|constant| constant.id).collect();
    assert_eq!(ids, [0, 1, 2, 5]);
}

#[test]
fn arguments_past_128_bytes_move_to_a_buffer() {
    let reflection = reflect("kernel void k(global long *out, long16 v) { *out = v.sf; }");
    assert_eq!(reflection.resources[0].kind, ResourceKind::StorageBuffer);
    assert_eq!(reflection.arguments[1].offset, Some(32));
}

#[test]
fn a_required_size_is_no_constant() {
    let reflection = reflect(
        "__attribute__((reqd_work_group_size(8, 4, 1))) kernel void k(global int *out) { *out = get_local_size(1); }",
    );
    assert_eq!((reflection.group_size, reflection.specialization_constants.len()), (Some([8, 4, 1]), 0));
}

#[test]
fn a_refusal_names_the_kernel_and_the_cause_and_spares_its_neighbours() {
    let source = r#"
        kernel void reads(global float4 *out, read_only image2d_t image) { *out = read_imagef(image, (int2)(0)); }
        kernel void samples(sampler_t sampler) {}
        kernel void prints(int x) { printf("%d", x); }
        int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
        kernel void recurses(global int *out) { *out = fibonacci(*out); }
        kernel void guesses(global ulong *out) { *out = *(private int *)*out; }
        kernel void plain(global int *out) { *out = 1; }
    "#;
    let causes = [
        ("reads", "an image"),
        ("samples", "a sampler"),
        ("prints", "`printf`"),
        ("recurses", "recursion"),
        ("guesses", "can't be traced"),
    ];
    for level in ["-O0", "-O2"] {
        let module = build(source, level);
        for (kernel, cause) in causes {
            let error = compile(&module, &["-E", kernel]).unwrap_err();
            let text = error.to_string();
            assert!(text.contains(&format!("kernel `{kernel}`")) && text.contains(cause), "{text}");
            assert_eq!(error.cause(), Cause::Unsupported, "{text}");
        }
        prismc_testkit::validate(&compile(&module, &["-E", "plain"]).unwrap().code).unwrap();
    }
}

#[test]
fn a_pipe_is_refused() {
    let module = prismc_testkit::assemble(
        r#"OpCapability Addresses
        OpCapability Kernel
        OpCapability Pipes
        OpMemoryModel Physical64 OpenCL
        OpEntryPoint Kernel %drains "drains"
        %void = OpTypeVoid
        %pipe = OpTypePipe ReadOnly
        %type = OpTypeFunction %void %pipe
        %drains = OpFunction %void None %type
        %from = OpFunctionParameter %pipe
        %start = OpLabel
        OpReturn
        OpFunctionEnd"#,
    );
    let error = compile(&prismc::Source::new("pipe.spv", module.unwrap()), &[]).unwrap_err().to_string();
    assert!(error.contains("kernel `drains`") && error.contains("a pipe"), "{error}");
}

#[test]
fn a_volatile_access_stays_volatile() {
    let module = compile(
        &build("kernel void k(volatile global int *flag) { while (!*flag); flag[1] = 1; }", "-O2"),
        &[],
    );
    let listing = prismc_testkit::disassemble(&module.unwrap().code).unwrap();
    assert_eq!(listing.matches("Volatile|Aligned").count(), 2, "{listing}");
}

#[test]
fn clearing_an_array_needs_no_table_of_zeros() {
    let source =
        "kernel void k(global int *at) { uchar row[70000] = {0}; row[at[0]] = 7; at[1] = row[at[2]]; }";
    let module = compile(&build(source, "-O2"), &[]).unwrap().code;
    prismc_testkit::validate(&module).unwrap();
    assert!(module.len() < 4096);
}
