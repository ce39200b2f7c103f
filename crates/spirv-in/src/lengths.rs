//! The length of an array that depends on specialization constants.

use prismc_base::{Result, Span};
use prismc_ir::{Builder, LengthStep, Op, Scalar, Storage, Type, Value, Values};

use crate::error::unsupported;
use crate::limits;

pub(crate) struct Length {
    /// With every constant at its default.
    pub(crate) default: u32,
    /// Empty if it is fixed.
    pub(crate) steps: Vec<LengthStep>,
}

impl Length {
    /// `value` is an `i32` that the builder has computed from constants and specialization constants.
    pub(crate) fn of(builder: &mut Builder<'_>, value: Value) -> Result<Length> {
        let mut steps = Vec::new();
        let default = if value.is_constant() { value } else { trace(builder, value, &mut steps, 0)? };
        let default = builder.known(default).ok_or_else(|| unsupported("an array of this length"))?;
        Ok(Length { default: default as u32, steps })
    }
}

/// Adds the steps that compute a value, and returns its default.
fn trace(
    builder: &mut Builder<'_>,
    value: Value,
    steps: &mut Vec<LengthStep>,
    depth: usize,
) -> Result<Value> {
    use Op::*;
    limits::LENGTH_STEPS.check(steps.len() + depth, Span::NONE)?;
    let Some(&instruction) = builder.function.definition(value) else {
        steps.push(LengthStep::Push(value));
        return Ok(value);
    };
    let operands = Values::from_slice(builder.function.operands(&instruction));
    let is_plain = [Scalar::I32, Scalar::Bool].map(|scalar| Type::new(scalar, 1)).contains(&value.ty());
    let storage =
        operands.first().and_then(|root| root.variable()).map(|root| &builder.module.variables[root].storage);
    match (instruction.op, storage) {
        (Load, Some(&Storage::Specialization { default, .. })) if is_plain => {
            steps.push(LengthStep::Push(operands[0]));
            Ok(default)
        }
        (
            op @ (INeg | IAdd | ISub | IMul | UDiv | URem | SDiv | SRem | Shl | UShr | SShr | Not | And | Or
            | Xor | IEq | INe | SLt | SGe | ULt | UGe | Select),
            _,
        ) if is_plain => {
            let defaults = operands.into_iter().map(|operand| trace(builder, operand, steps, depth + 1));
            let defaults = defaults.collect::<prismc_base::Result<Values>>()?;
            steps.push(LengthStep::Apply(op));
            Ok(builder.apply(op, &defaults))
        }
        _ => Err(unsupported("a length that isn't computed from 32-bit scalars")),
    }
}
