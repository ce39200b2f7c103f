//! What FXC refuses although it has a clear meaning.

use prismc_base::{Diagnostic, Model, Result};
use prismc_ir::{Data, Function, Hint, Instruction, Module, Op, Value};

use crate::Liveness;

pub(super) fn check(module: &Module, function: &Function, liveness: &Liveness) -> Result<()> {
    for (index, instruction) in function.instructions.iter().enumerate() {
        let lanes = liveness.lanes(index);
        if lanes != 0 {
            check_instruction(module, function, instruction, lanes)?;
        }
    }
    Ok(())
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
    let is_far = |offset: Value| {
        module
            .constants
            .get(offset)
            .is_some_and(|offset| (0..4).any(|lane| !(-8..8).contains(&offset.signed(lane))))
    };
    let is_unset =
        |&value: &Value| module.constants.get(value).is_some_and(|found| found.undefined == found.ty.mask());
    match instruction.op {
        Op::Loop if matches!(instruction.hint(), Hint::Unroll | Hint::MustUnroll) => {
            refuse(3511, "this loop has to be unrolled, but constants don't decide its trips")
        }
        Op::UDiv | Op::URem | Op::SDiv | Op::SRem if live_lanes(operands[1]).any(|bits| bits == 0) => {
            refuse(4010, "integer division by zero")
        }
        op if op.is_lanewise()
            && !matches!(op, Op::Select | Op::Precise | Op::Bitcast)
            && model < Model(6, 0)
            && operands.iter().any(is_unset) =>
        {
            refuse(4000, "this uses a variable before anything is assigned to it")
        }
        Op::Insert => refuse(3500, "FXC can't store to a component that is picked at run time"),
        Op::Element if model < Model(5, 1) && is_variable(operands[1]) => {
            refuse(3512, "before model 5.1, the index into an array of resources must be a constant")
        }
        Op::ImageLoad if is_variable(operands[2]) => refuse(3582, "a texel offset must be a constant"),
        Op::Gather if model < Model(5, 0) && is_variable(operands[3]) => {
            refuse(3582, "before model 5, the offset of a gather must be a constant")
        }
        Op::ImageLoad if is_far(operands[2]) => refuse(4566, "a texel offset must lie between -8 and 7"),
        Op::Sample | Op::SampleLevel | Op::SampleGradient if is_far(operands[3]) => {
            refuse(4566, "a texel offset must lie between -8 and 7")
        }
        Op::Load | Op::Store if is_out_of_bounds(module, function, instruction) => {
            Err(super::out_of_bounds(instruction.position))
        }
        _ => Ok(()),
    }
}

fn is_out_of_bounds(module: &Module, function: &Function, instruction: &Instruction) -> bool {
    let access = function.access(instruction).expect("it is a load or a store");
    let mut data = function.resource(access.root).map(|root| module.variables[root.variable].data);
    access.path.iter().any(|&step| {
        let (Some(outer), index) = (data, module.constants.splat(step)) else { return false };
        data = module.data.child(outer, index.unwrap_or(0));
        matches!(module.data[outer], Data::Array { length: length @ 1.., .. } if index >= Some(length.into()))
    })
}
