//! The instructions of a block, by subject.
//!
//! Each subject has a function that reads the operands after the result, and gives the result's leaves. It
//! returns `None` for an op that isn't its own.

pub(crate) mod arithmetic;
pub(crate) mod atomics;
pub(crate) mod composites;
mod glsl;
mod images;
mod matrices;
mod memory;
mod rays;
mod stages;
mod subgroups;

use prismc_base::Result;
use prismc_graph_in::Contents;
use prismc_ir::{Flags, Value, Values};
use smallvec::smallvec;
use spirv::{Decoration, Op};

pub(crate) use stages::dispatch_mesh;

use crate::binary::{Id, Instruction};
use crate::calls;
use crate::context::Context;
use crate::error::{invalid, unsupported};

type Lifted = Result<Option<Values>>;

fn one(value: Value) -> Lifted {
    Ok(Some(smallvec![value]))
}

pub(crate) fn instruction<'a>(context: &mut Context<'a, '_>, instruction: Instruction<'a>) -> Result<()> {
    context.begin(instruction)?;
    #[cfg(feature = "opencl")]
    if context.sections.is_kernel {
        return crate::opencl::instruction(context, instruction.op);
    }
    context.builder.flags = Flags::UNCHECKED;
    context.builder.flags.set(Flags::PRECISE, context.builder.module.settings.keeps_special_floats);
    let op = instruction.op;
    if !instruction.operands.0.first().is_some_and(|&ty| context.types.knows(ty)) {
        return statement(context, op);
    }
    let [result, id] = context.operands.words()?;
    context.result = result;
    for (decoration, _) in context.annotations.all(id) {
        match decoration {
            Decoration::NoContraction => context.builder.flags |= Flags::PRECISE,
            Decoration::RelaxedPrecision => context.builder.flags |= Flags::RELAXED,
            Decoration::FPRoundingMode => return Err(unsupported("a rounding mode in a shader")),
            _ => {}
        }
    }
    if context.types.is_logical_pointer(result) {
        return memory::define_pointer(context, op, id);
    }
    let leaves = match op {
        Op::ExtInst if is_non_semantic(context) => return Ok(()),
        Op::ExtInst => extended(context)?,
        Op::FunctionCall => calls::lift_call(context, calls::argument)?,
        _ => match pure(context, op)? {
            Some(leaves) => leaves,
            None => impure(context, op, id)?,
        },
    };
    context.define(id, leaves)
}

/// An op whose result depends on its operands alone, and so may also make a constant.
pub(crate) fn compute(context: &mut Context<'_, '_>, op: Op) -> Result<Values> {
    pure(context, op)?.ok_or_else(|| unsupported(format_args!("Op{op:?} in a constant")))
}

fn pure(context: &mut Context<'_, '_>, op: Op) -> Lifted {
    for subject in [composites::lift, arithmetic::lift, matrices::lift] {
        if let Some(leaves) = subject(context, op)? {
            return Ok(Some(leaves));
        }
    }
    Ok(None)
}

fn impure(context: &mut Context<'_, '_>, op: Op, id: Id) -> Result<Values> {
    if let Some(leaves) = memory::lift(context, op, id)? {
        return Ok(leaves);
    }
    for subject in [images::lift, atomics::lift, stages::lift, subgroups::lift, rays::lift] {
        if let Some(leaves) = subject(context, op)? {
            return Ok(leaves);
        }
    }
    Err(unsupported("this instruction"))
}

/// An instruction without a result.
fn statement(context: &mut Context<'_, '_>, op: Op) -> Result<()> {
    match op {
        Op::Store => memory::store(context),
        Op::CopyMemory => memory::copy(context),
        Op::ImageWrite => images::write(context),
        Op::AtomicStore => atomics::store(context),
        Op::ControlBarrier | Op::MemoryBarrier => atomics::barrier(context, op),
        Op::RayQueryInitializeKHR
        | Op::RayQueryTerminateKHR
        | Op::RayQueryGenerateIntersectionKHR
        | Op::RayQueryConfirmIntersectionKHR => rays::statement(context, op),
        _ => stages::statement(context, op),
    }
}

fn extended(context: &mut Context<'_, '_>) -> Result<Values> {
    let set = context.operands.word()?;
    match context.sections.imports.get(&set).map(String::as_str) {
        Some("GLSL.std.450") => glsl::lift(context),
        Some(name) => Err(unsupported(format_args!("the instruction set `{name}`"))),
        None => Err(invalid(format!("%{set} is not an instruction set"))),
    }
}

/// Whether the next operand names a set of instructions that may be ignored.
pub(crate) fn is_non_semantic(context: &Context<'_, '_>) -> bool {
    let set = context.operands.0.first().and_then(|set| context.sections.imports.get(set));
    set.is_some_and(|name| name.starts_with("NonSemantic.") || name.contains("DebugInfo"))
}

pub(crate) fn require_non_semantic(context: &Context<'_, '_>) -> Result<()> {
    if is_non_semantic(context) { Ok(()) } else { Err(unsupported("this instruction, outside a function,")) }
}

/// What the op means for the place of its block.
pub(crate) fn contents(op: Op) -> Contents {
    use Op::*;
    let is_convergent = (DPdx..=FwidthCoarse).contains(&op)
        || (GroupNonUniformElect..=GroupNonUniformQuadSwap).contains(&op)
        || (SubgroupBallotKHR..=SubgroupReadInvocationKHR).contains(&op)
        || matches!(op, ControlBarrier | GroupWaitEvents | ImageQueryLod)
        || images::has_implicit_level(op);
    match op {
        FunctionCall => Contents::Call,
        _ if is_convergent => Contents::Convergent,
        _ => Contents::Plain,
    }
}
