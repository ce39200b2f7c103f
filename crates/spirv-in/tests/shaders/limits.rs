//! Small modules that would cost far more than their size.

use prismc::{Cause, Options};
use prismc_testkit::assemble;

use crate::compile;

fn assert_exceeds_a_limit(annotations: &str, globals: &str, functions: &str) {
    let text = format!(
        r#"OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %f0 "main"
        OpExecutionMode %f0 LocalSize 1 1 1
        {annotations}
        %void = OpTypeVoid
        %procedure = OpTypeFunction %void
        %uint = OpTypeInt 32 0
        {globals}
        {functions}"#
    );
    let error = compile(&assemble(&text).unwrap(), &Options::default()).unwrap_err();
    assert_eq!(error.cause(), Cause::Limit, "{error}");
}

fn function(number: usize, code: &str) -> String {
    format!(
        "%f{number} = OpFunction %void None %procedure\n%l{number} = OpLabel\n{code}\nOpReturn\nOpFunctionEnd\n"
    )
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

#[test]
fn a_long_name_counts_for_each_call() {
    let calls = function(0, &lines(2000, |call| format!("%c{call} = OpFunctionCall %void %f1")));
    assert_exceeds_a_limit(
        &format!(r#"OpName %local "{}""#, "a".repeat(200_000)),
        "%pointer = OpTypePointer Function %uint",
        &(calls + &function(1, "%local = OpVariable %pointer Function")),
    );
}

#[test]
fn the_members_of_a_struct_count_for_each_buffer() {
    const COUNT: usize = 3000;
    let decorations = |index| {
        format!("OpMemberDecorate %block {index} Offset {}\nOpDecorate %b{index} Binding {index}", 4 * index)
    };
    let types = format!(
        "%block = OpTypeStruct{}\n%pointer = OpTypePointer StorageBuffer %block\n",
        " %uint".repeat(COUNT)
    );
    let buffers = lines(COUNT, |index| format!("%b{index} = OpVariable %pointer StorageBuffer"));
    assert_exceeds_a_limit(&lines(COUNT, decorations), &(types + &buffers), &function(0, ""));
}
