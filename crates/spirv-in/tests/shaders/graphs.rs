//! Graphs without merge instructions: generated ones on Vulkan, and the dumps.

use prismc_generate::graphs;
use prismc_testkit::{Vulkan, assemble};
use spirv::Op;

use crate::words::count;
use crate::{compile, translate, with_flags};

#[test]
fn generated_graphs_give_what_walking_them_gives() {
    assert_eq!(graphs::check(&mut Vulkan::open().unwrap(), 0..300).unwrap(), Vec::<u64>::new());
}

/// Each line is a block and its one or two targets. The first is the entry, and `end` the last.
fn shader(blocks: &str) -> Vec<u8> {
    let mut text = r#"
        OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main" %state
        OpExecutionMode %main LocalSize 1 1 1
        %void = OpTypeVoid
        %bool = OpTypeBool
        %uint = OpTypeInt 32 0
        %one = OpConstant %uint 1
        %zero = OpConstant %uint 0
        %group = OpConstant %uint 2
        %pointer = OpTypePointer Workgroup %uint
        %state = OpVariable %pointer Workgroup
        %type = OpTypeFunction %void
        %main = OpFunction %void None %type
    "#
    .to_owned();
    for line in blocks.split(';').chain(["end"]) {
        let words: Vec<_> = line.split_whitespace().collect();
        let name = words[0];
        text += &format!("%{name} = OpLabel\n%{name}_old = OpAtomicIAdd %uint %state %group %zero %one\n");
        text += &match words[1..] {
            [] => "OpReturn\nOpFunctionEnd".to_owned(),
            [target] => format!("OpBranch %{target}\n"),
            _ => format!(
                "%{name}_test = OpIEqual %bool %{name}_old %one\nOpBranchConditional %{name}_test %{} %{}\n",
                words[1], words[2]
            ),
        };
    }
    assemble(&text).unwrap()
}

fn dump(module: &[u8], what: &str) -> String {
    compile(module, &with_flags(&["--dump", what])).unwrap().dump
}

fn three_loops(jump: &str) -> Vec<u8> {
    shader(&format!(
        "start outer; outer middle after; middle inner outer_latch; inner test middle_latch; test {jump} inner_latch;
         inner_latch inner; middle_latch middle; outer_latch outer; after end"
    ))
}

#[test]
fn the_structure_marks_a_trampoline_after_each_loop_that_a_jump_crosses() {
    for (jump, trampolines) in [("middle_latch", 0), ("outer_latch", 1), ("after", 2)] {
        let (module, structure) = (three_loops(jump), dump(&three_loops(jump), "structure"));
        let marked: Vec<_> = structure.lines().filter(|line| line.contains("trampoline")).collect();
        assert_eq!(marked.len(), trampolines, "{structure}");
        assert!(marked.iter().all(|line| line.trim_start().starts_with("end")), "{structure}");
        assert_eq!(count(&translate(&module), Op::LoopMerge), 3, "{structure}");
    }
}

#[test]
fn no_block_is_duplicated_and_no_loop_is_added() {
    let crossing = "start left right; left shared after; right shared after; shared after; after end";
    let irreducible = "start left right; left right after; right left after; after end";
    for (blocks, loops) in [(crossing, 0), (irreducible, 1)] {
        let module = translate(&shader(blocks));
        assert_eq!(
            (count(&module, Op::AtomicIAdd), count(&module, Op::LoopMerge)),
            (blocks.split(';').count() + 1, loops)
        );
    }
}

#[test]
fn the_graph_is_drawn_with_its_loops_marked() {
    let graph = dump(&three_loops("after"), "cfg");
    assert!(graph.starts_with("digraph"), "{graph}");
    assert_eq!((graph.matches("label=\"loop\"").count(), graph.matches(" -> ").count()), (3, 13), "{graph}");
    let graph = dump(&shader("start left right; left right end; right left end"), "cfg");
    assert_eq!(graph.matches("label=\"irreducible loop\"").count(), 1, "{graph}");
}
