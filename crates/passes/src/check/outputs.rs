//! Outputs that are left unset.

use prismc_base::{Arena, Diagnostic, Diagnostics, Result, Stage};
use prismc_ir::{Builtin, Constants, Data, Detail, Function, Module, Op, Storage, Value, VariableId};

/// A mask of the lanes that something has given a value.
pub(crate) fn defined_lanes(constants: &Constants, function: &Function, value: Value) -> u8 {
    let is_defined = |&lane: &u8| {
        let (source, lane) = function.lane_source(value, lane);
        constants.get(source).is_none_or(|constant| constant.undefined >> lane & 1 == 0)
    };
    (0..value.ty().lanes).filter(is_defined).map(|lane| 1 << lane).sum()
}

/// Warns of each output with a lane that is stored, but never with a value.
pub(super) fn check(module: &Module, fxc_limits: bool, diagnostics: &mut Diagnostics) -> Result<()> {
    let mut lanes = Arena::<VariableId, Option<u8>>::filled(None, module.variables.len());
    for function in module.functions.values() {
        for store in function.instructions.iter().filter(|instruction| instruction.op == Op::Store) {
            if let (&[value, root, ..], Detail::Mask(mask)) = (function.operands(store), store.detail)
                && let Some(variable) = root.variable()
                && matches!(module.variables[variable].storage, Storage::Output(_))
            {
                *lanes[variable].get_or_insert(0) |= mask & defined_lanes(&module.constants, function, value);
            }
        }
    }
    for (variable, &lanes) in module.variables.values().zip(lanes.values()) {
        let (Some(varying), Some(lanes), &Data::Leaf { ty, .. }) =
            (variable.varying(), lanes, &module.data[variable.data])
        else {
            continue;
        };
        if lanes != ty.mask() && !varying.semantic.is_empty() {
            let message = format!("the output `{}{}` is not completely set", varying.semantic, varying.index);
            if fxc_limits
                && varying.builtin == Some(Builtin::Position)
                && module.profile.stage == Stage::Vertex
            {
                return Err(Diagnostic::error(variable.position, message).with_code(4580));
            }
            diagnostics.report(Diagnostic::warning(variable.position, message).with_code(3578));
        }
    }
    Ok(())
}
