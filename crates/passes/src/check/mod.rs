//! Errors that only show once calls are inlined and constants are known.

mod flow;
mod fxc;
mod outputs;
mod recursion;

use prismc_base::{Diagnostic, Diagnostics, Error, Limit, Model, Position, Profile, Result, Stage};
use prismc_ir::{Effect, Function, Instruction, Module, Op, Target, Type, Value};

use crate::Liveness;
pub(crate) use outputs::defined_lanes;
pub(crate) use recursion::recursion;

/// Checks the live instructions of the specialized entry points.
pub(crate) fn source_rules(
    module: &Module,
    liveness: &[Liveness],
    fxc_limits: bool,
    diagnostics: &mut Diagnostics,
) -> Result<()> {
    let is_fxcs = module.profile.model < Model(6, 0);
    for (function, liveness) in module.functions.values().zip(liveness) {
        for (index, instruction) in function.instructions.iter().enumerate() {
            if liveness.lanes(index) != 0 {
                handles_are_set(instruction.op, function.operands(instruction), instruction.position)?;
                handle_traces(instruction)?;
                stage_has(module.profile, instruction)?;
                offset_fits(module, function, instruction)?;
            }
        }
        if fxc_limits {
            fxc::check(module, function, liveness)?;
        }
        if fxc_limits && is_fxcs {
            flow::check(module, function, liveness)?;
        }
    }
    if is_fxcs {
        outputs::check(module, fxc_limits, diagnostics)?;
    }
    Ok(())
}

/// Refuses a use of a resource variable that nothing has assigned.
#[inline]
pub(crate) fn handles_are_set(op: Op, operands: &[Value], position: Position) -> Result<()> {
    use Op::*;
    let handles = match op {
        Sample | SampleLevel | SampleGradient | Gather | QueryLevel | RayTrace => 0..2,
        Load | ImageLoad | ImageStore | ImageSize | ImageLevels | PairedImage | Element => 0..1,
        BufferLength | CounterIncrement | CounterDecrement | RayProceed | RayAbort | RayCommit | RayGet => {
            0..1
        }
        Store => 1..2,
        Atomic => 2..3,
        Select => 1..3,
        _ => return Ok(()),
    };
    if operands[handles].iter().all(|handle| handle.is_present()) {
        return Ok(());
    }
    Err(Diagnostic::error(position, "this resource variable is used before anything is assigned to it")
        .with_code(4000))
}

pub(crate) fn out_of_bounds(position: Position) -> Error {
    Diagnostic::error(position, "this array index is out of bounds").with_code(3504)
}

fn handle_traces(instruction: &Instruction) -> Result<()> {
    if instruction.ty != Type::HANDLE || matches!(instruction.op, Op::Element | Op::PairedImage) {
        return Ok(());
    }
    Err(untraced_handle(instruction.position))
}

pub(crate) fn untraced_handle(position: Position) -> Error {
    Diagnostic::error(position, "which resource this is depends on a run-time value")
        .with_code(3512)
        .with_help("use one resource in each branch, or index a global array of resources")
}

fn stage_has(Profile { stage, model, .. }: Profile, instruction: &Instruction) -> Result<()> {
    let has_quads =
        model >= Model(6, 0) && matches!(stage, Stage::Compute | Stage::Amplification | Stage::Mesh);
    let refuse = |what| Diagnostic::error(instruction.position, format!("a {} shader {what}", stage.name()));
    match instruction.op {
        _ if stage == Stage::Pixel => Ok(()),
        Op::Discard => Err(refuse("has no pixel to discard").with_code(4532)),
        op if op.effect() == Effect::Derivative && !has_quads => Err(refuse("has no derivatives")
            .with_code(4532)
            .with_help("give a sample its level, as with `SampleLevel` or `tex2Dlod`")),
        _ => Ok(()),
    }
}

/// Direct3D has four bits for a texel offset, and Vulkan promises no more.
fn offset_fits(module: &Module, function: &Function, instruction: &Instruction) -> Result<()> {
    let offset = match instruction.op {
        Op::ImageLoad => function.operands(instruction)[2],
        Op::Sample | Op::SampleLevel | Op::SampleGradient => function.operands(instruction)[3],
        _ => return Ok(()),
    };
    let refuse = |code, message| Err(Diagnostic::error(instruction.position, message).with_code(code));
    match module.constants.get(offset) {
        Some(offset) if (0..4).any(|lane| !(-8..8).contains(&offset.signed(lane))) => {
            refuse(4566, "a texel offset must lie between -8 and 7")
        }
        None if offset.is_present() && instruction.op != Op::ImageLoad => {
            refuse(3582, "a texel offset must be a constant")
        }
        _ => Ok(()),
    }
}

pub(crate) fn nesting(module: &Module, target: &Target) -> Result<()> {
    let limit = Limit::new("nested branches and loops after inlining", target.nesting);
    let mut depth = 0;
    for instruction in module.functions.values().flat_map(|function| &function.instructions) {
        depth += usize::from(instruction.op.opens_construct());
        depth -= usize::from(instruction.op == Op::End);
        limit.check(depth, instruction.position)?;
    }
    Ok(())
}
