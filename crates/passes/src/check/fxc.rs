//! What FXC refuses although it has a clear meaning.

use prismc_base::{Arena, Diagnostic, Id, Model, Result};
use prismc_ir::{Data, Detail, Function, FunctionId, Instruction, Module, Op, Storage, Value};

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

/// Microsoft's compilers refuse a recursion even where constants would end it.
pub(crate) fn recursion(module: &Module) -> Result<()> {
    let calls = |id: FunctionId| {
        let instructions = module.functions[id].instructions.iter();
        instructions.filter_map(|call| {
            if let Detail::Function(callee) = call.detail { Some((callee, call)) } else { None }
        })
    };
    let mut callers = Arena::filled(0, module.functions.len());
    module.functions.ids().flat_map(calls).for_each(|(callee, _)| callers[callee] += 1);
    let mut free: Vec<_> = module.functions.ids().filter(|&id| callers[id] == 0).collect();
    while let Some(id) = free.pop() {
        for (callee, _) in calls(id) {
            callers[callee] -= 1;
            free.extend((callers[callee] == 0).then_some(callee));
        }
    }
    // Each function that is left has a caller that is left, so going from caller to caller ends in a cycle.
    let (mut called_from, mut last) = (Arena::filled(None, module.functions.len()), None);
    for id in module.functions.ids().filter(|&id| callers[id] > 0) {
        for (callee, call) in calls(id) {
            last = Some((id, call));
            called_from[callee] = last;
        }
    }
    let mut way = std::iter::successors(last, |&(caller, _)| called_from[caller]);
    way.nth(module.functions.len()).map_or(Ok(()), |(_, call)| {
        Err(Diagnostic::error(call.position, "this call is part of a recursion").with_code(3500))
    })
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
