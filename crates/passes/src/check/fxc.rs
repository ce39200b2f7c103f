//! What FXC refuses although it has a clear meaning.

use prismc_base::{Diagnostic, Id, Model, Result};
use prismc_ir::{Data, Function, Instruction, Module, Op, Storage, Value};

use crate::Liveness;
use crate::specialize::is_unexcused_overrun;

pub(super) const UNDECIDED: &str = "this loop has to be unrolled, but constants don't decide its trips";

pub(super) fn check(module: &Module, function: &Function, liveness: &Liveness) -> Result<()> {
    let outline = liveness.outline();
    for (index, instruction) in function.instructions.iter().enumerate() {
        let lanes = liveness.lanes(index);
        let operands = function.operands(instruction);
        let is_in_loop =
            || outline.parents(index).any(|parent| function.instructions[parent.index()].op == Op::Loop);
        // FXC unrolls a loop even for a dead store, and we don't.
        if lanes != 0 || instruction.op == Op::Insert && !is_in_loop() {
            check_instruction(module, function, instruction, lanes)?;
        } else if instruction.op == Op::Sample && module.profile.model < Model(6, 0) {
            super::handles_are_set(Op::Load, &operands[1..], instruction.position)?;
        }
    }
    Ok(())
}

/// Before model 5, each thread may store only to its own element of a shared array.
fn is_foreign_store(module: &Module, function: &Function, store: &Instruction) -> bool {
    let access = function.access(store).expect("it is a store");
    let Some(variable) = access.root.variable().map(|id| &module.variables[id]) else { return false };
    let threads: u32 = module.settings.group_size.iter().product();
    let is_own = matches!(module.data[variable.data], Data::Array { length, .. } if length == threads)
        && (threads == 1 || !access.path[0].is_constant());
    variable.storage == Storage::Shared && !is_own
}

fn check_instruction(
    module: &Module,
    function: &Function,
    instruction: &Instruction,
    lanes: u8,
) -> Result<()> {
    let refuse = |code, message: &str| Err(Diagnostic::error(instruction.position, message).with_code(code));
    let (operands, model) = (function.operands(instruction), module.profile.model);
    let live_lanes = |value: Value| {
        let constant = module.constants.get(value).into_iter();
        constant
            .flat_map(|constant| (0..4).filter(|lane| lanes >> lane & 1 == 1).map(|lane| constant.bits[lane]))
    };
    let is_variable = |value: Value| value.instruction().is_some();
    let is_unset =
        |&value: &Value| module.constants.get(value).is_some_and(|found| found.undefined == found.ty.mask());
    match instruction.op {
        Op::Loop if crate::must_unroll(instruction.hint(), model >= Model(6, 0)) => refuse(3511, UNDECIDED),
        Op::UDiv | Op::URem | Op::SDiv | Op::SRem if live_lanes(operands[1]).any(|bits| bits == 0) => {
            refuse(4010, "integer division by zero")
        }
        op if op.is_arithmetic() && model < Model(6, 0) && operands.iter().any(is_unset) => {
            refuse(4000, "this uses a variable before anything is assigned to it")
        }
        Op::Store if model < Model(5, 0) && is_foreign_store(module, function, instruction) => refuse(
            3695,
            "before model 5, shared memory has one element for each thread, which alone stores to it",
        ),
        Op::Insert if model < Model(6, 0) => {
            refuse(3500, "FXC can't store to a component that is picked at run time")
        }
        Op::Element if model < Model(5, 1) && is_variable(operands[1]) => {
            refuse(3512, "before model 5.1, the index into an array of resources must be a constant")
        }
        Op::ImageLoad if is_variable(operands[2]) => refuse(3582, "a texel offset must be a constant"),
        Op::Gather if model < Model(5, 0) && is_variable(operands[3]) => {
            refuse(3582, "before model 5, the offset of a gather must be a constant")
        }
        Op::Load | Op::Store if is_unexcused_overrun(module, function, instruction) => {
            Err(super::out_of_bounds(instruction.position))
        }
        _ => Ok(()),
    }
}
