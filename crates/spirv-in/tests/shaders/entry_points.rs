//! Picking an entry point.

use prismc::Cause;
use prismc_testkit::{assemble, disassemble};

use crate::{compile, translate, with_flags};

fn library() -> Vec<u8> {
    let text = r#"
        OpCapability Shader
        OpCapability RayTracingKHR
        OpExtension "SPV_KHR_ray_tracing"
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %first "blur"
        OpEntryPoint Vertex %second "blur"
        OpEntryPoint GLCompute %third "sharpen"
        OpEntryPoint MissKHR %second "sky"
        OpExecutionMode %first LocalSize 8 1 1
        OpExecutionMode %third LocalSize 4 2 1
        %void = OpTypeVoid
        %type = OpTypeFunction %void
    "#;
    let function = |name| {
        format!("%{name} = OpFunction %void None %type\n%{name}_start = OpLabel\nOpReturn\nOpFunctionEnd\n")
    };
    assemble(&(text.to_owned() + &["first", "second", "third"].map(function).concat())).unwrap()
}

fn listing(flags: &[&str]) -> String {
    disassemble(&compile(&library(), &with_flags(flags)).unwrap().code).unwrap()
}

#[test]
fn a_name_or_a_stage_picks_one() {
    assert!(listing(&["-E", "sharpen"]).contains("LocalSize 4 2 1"));
    assert!(listing(&["-E", "blur", "-T", "cs_6_0"]).contains("LocalSize 8 1 1"));
    assert!(listing(&["-T", "vs_6_0"]).contains("OpEntryPoint Vertex %blur \"blur\""));
}

#[test]
fn an_unclear_choice_is_refused_with_the_list() {
    for flags in [&[][..], &["-E", "blur"], &["-E", "missing"]] {
        let error = compile(&library(), &with_flags(flags)).unwrap_err().to_string();
        assert!(error.contains("`sharpen` (GLCompute)"), "{error}");
    }
}

#[test]
fn a_stage_that_cannot_be_written_is_refused_by_name() {
    let error = compile(&library(), &with_flags(&["-E", "sky"])).unwrap_err();
    assert!(error.cause() == Cause::Unsupported && error.to_string().contains("Miss"), "{error}");
}

#[test]
fn either_byte_order_gives_the_same_output() {
    let module = crate::glsl::module("glsl/integers.comp");
    let swapped: Vec<u8> = module.chunks(4).flat_map(|word| word.iter().rev().copied()).collect();
    assert_eq!(translate(&swapped), translate(&module));
}
