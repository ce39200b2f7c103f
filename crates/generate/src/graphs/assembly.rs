//! Generated graphs as SPIR-V assembly.

use std::fmt::{self, Write};

use super::{Block, FUEL, Graph, MULTIPLIER, PHIS, Value};

/// How several graphs make one compute shader.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Joined {
    /// Each is a function, and ends in returns.
    AsFunctions,
    /// Each jumps on to the next.
    InOneFunction,
}

pub(super) const LANES: usize = 16;

const DECLARATIONS: &str = r#"
OpCapability Shader
OpCapability GroupNonUniformVote
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %lane %results %trace
OpExecutionMode %main LocalSize WIDTH 1 1
OpDecorate %lane BuiltIn GlobalInvocationId
OpDecorate %words ArrayStride 4
OpMemberDecorate %buffer 0 Offset 0
OpDecorate %buffer Block
OpDecorate %results DescriptorSet 0
OpDecorate %results Binding 0
%void = OpTypeVoid
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%procedure = OpTypeFunction %void
%function = OpTypeFunction %uint %uint
%words = OpTypeRuntimeArray %uint
%buffer = OpTypeStruct %words
%to_buffer = OpTypePointer StorageBuffer %buffer
%to_word = OpTypePointer StorageBuffer %uint
%uint3 = OpTypeVector %uint 3
%to_input = OpTypePointer Input %uint3
%to_private = OpTypePointer Private %uint
%results = OpVariable %to_buffer StorageBuffer
%lane = OpVariable %to_input Input
%trace = OpVariable %to_private Private
"#;

/// A shader for 16 lanes, in groups of `width`. Each runs every graph on its index, and stores the result of graph `g` in word
/// `16 * g + index` of the buffer at binding 0.
pub(super) fn assembly(graphs: &[Graph], joined: Joined, width: usize) -> String {
    let mut text = DECLARATIONS.replace("WIDTH", &width.to_string());
    write_module(&mut text, graphs, joined).unwrap();
    text
}

fn write_module(text: &mut String, graphs: &[Graph], joined: Joined) -> fmt::Result {
    (0..=FUEL).try_for_each(|number| writeln!(text, "%u{number} = OpConstant %uint {number}"))?;
    writeln!(text, "%multiplier = OpConstant %uint {MULTIPLIER}")?;
    (0..graphs.len())
        .try_for_each(|index| writeln!(text, "%g{index}_row = OpConstant %uint {}", LANES * index))?;
    writeln!(
        text,
        "%main = OpFunction %void None %procedure\n%start = OpLabel\n%id = OpLoad %uint3 %lane\n%input = OpCompositeExtract %uint %id 0"
    )?;
    for (index, graph) in graphs.iter().enumerate() {
        let g = format!("%g{index}");
        if joined == Joined::AsFunctions {
            writeln!(text, "{g}_result = OpFunctionCall %uint {g} %input")?;
        } else {
            write_graph(text, &g, graph, joined)?;
            writeln!(text, "{g}_end = OpLabel\n{g}_result = OpLoad %uint %trace")?;
        }
        writeln!(text, "{g}_index = OpIAdd %uint {g}_row %input")?;
        writeln!(
            text,
            "{g}_word = OpAccessChain %to_word %results %u0 {g}_index\nOpStore {g}_word {g}_result"
        )?;
    }
    writeln!(text, "OpReturn\nOpFunctionEnd")?;
    for (index, graph) in graphs.iter().enumerate().filter(|_| joined == Joined::AsFunctions) {
        let g = format!("%g{index}");
        writeln!(text, "{g} = OpFunction %uint None %function\n{g}_input = OpFunctionParameter %uint")?;
        writeln!(text, "{g}_entry = OpLabel")?;
        write_graph(text, &g, graph, joined)?;
        writeln!(text, "OpFunctionEnd")?;
    }
    Ok(())
}

/// `g` starts the name of everything in the graph.
fn write_graph(text: &mut String, g: &str, graph: &Graph, joined: Joined) -> fmt::Result {
    let input = if joined == Joined::AsFunctions { format!("{g}_input") } else { "%input".into() };
    writeln!(text, "OpBranch {g}_start\n{g}_start = OpLabel\nOpStore %trace {input}\nOpBranch {g}_0")?;
    for (index, block) in graph.blocks.iter().enumerate() {
        let b = format!("{g}_{index}");
        writeln!(text, "{b} = OpLabel")?;
        write_phis(text, g, graph, index, &input)?;
        writeln!(
            text,
            "{b}_shifted = OpShiftRightLogical %uint {far} %u3
             {b}_xor = OpBitwiseXor %uint {b}_phi0 {b}_shifted
             {b}_sum = OpIAdd %uint {b}_xor {b}_phi1
             {b}_old = OpLoad %uint %trace
             {b}_all = OpIAdd %uint {b}_sum {b}_old
             {b}_mix = OpIMul %uint {b}_all %multiplier
             {b}_new = OpBitwiseXor %uint {b}_mix %u{index}
             OpStore %trace {b}_new
             {b}_more = OpIAdd %uint {b}_spent %u1",
            far = name(g, block.far),
        )?;
        match (&block.targets[..], joined) {
            ([], Joined::AsFunctions) => writeln!(text, "OpReturnValue {b}_new")?,
            ([], Joined::InOneFunction) => writeln!(text, "OpBranch {g}_end")?,
            ([target], _) => writeln!(text, "OpBranch {g}_{target}")?,
            _ => write_choice(text, g, &b, block)?,
        }
    }
    Ok(())
}

fn write_phis(text: &mut String, g: &str, graph: &Graph, target: usize, input: &str) -> fmt::Result {
    let arrivals = graph.blocks.iter().enumerate().filter_map(|(from, block)| {
        Some((from, block.handed[block.targets.iter().position(|&to| to == target)?]))
    });
    let mut phi = |suffix: &str, first: &str, incoming: &dyn Fn(usize, [Value; PHIS]) -> String| {
        let pairs = arrivals.clone().map(|(from, values)| format!(" {} {g}_{from}", incoming(from, values)));
        let pairs: String =
            (target == 0).then(|| format!(" {first} {g}_start")).into_iter().chain(pairs).collect();
        writeln!(text, "{g}_{target}_{suffix} = OpPhi %uint{pairs}")
    };
    (0..PHIS)
        .try_for_each(|index| phi(&format!("phi{index}"), input, &|_, values| name(g, values[index])))?;
    phi("spent", "%u0", &|from, _| format!("{g}_{from}_more"))
}

fn write_choice(text: &mut String, g: &str, b: &str, block: &Block) -> fmt::Result {
    let (fuel, arms, escape) = (if block.is_wary { 0 } else { FUEL }, block.targets.len(), block.escape);
    if block.is_convergent {
        writeln!(text, "{b}_own = OpULessThan %bool {b}_spent %u{fuel}")?;
        writeln!(text, "{b}_any = OpGroupNonUniformAny %bool %u3 {b}_own")?;
        writeln!(text, "{b}_is_free = OpLogicalAnd %bool {b}_own {b}_any")?;
    } else {
        writeln!(text, "{b}_is_free = OpULessThan %bool {b}_spent %u{fuel}")?;
    }
    writeln!(
        text,
        "{b}_high = OpShiftRightLogical %uint {b}_mix %u16
         {b}_choice = OpUMod %uint {b}_high %u{arms}
         {b}_arm = OpSelect %uint {b}_is_free {b}_choice %u{escape}"
    )?;
    if let [first, second] = block.targets[..]
        && first != second
    {
        writeln!(text, "{b}_is_first = OpIEqual %bool {b}_arm %u0")?;
        return writeln!(text, "OpBranchConditional {b}_is_first {g}_{first} {g}_{second}");
    }
    let cases = block.targets.iter().enumerate().skip(1).map(|(arm, target)| format!(" {arm} {g}_{target}"));
    writeln!(text, "OpSwitch {b}_arm {g}_{}{}", block.targets[0], cases.collect::<String>())
}

fn name(g: &str, value: Value) -> String {
    match value {
        Value::Phi { block, index } => format!("{g}_{block}_phi{index}"),
        Value::Mix { block } => format!("{g}_{block}_mix"),
    }
}
