//! `fmod`, `remainder` and `remquo`. Vulkan's remainder rounds a quotient, so these use long division, which is exact.

use prismc_base::Result;
use prismc_ir::{Builder, Hint, Op, Signature, Type, Value, Values};
use spirv::CLOp;

use super::floats::{copy_sign, is_finite, is_nan};
use crate::context::Context;
use crate::exponents::{frexp, ldexp};
use crate::formula::{evaluate, evaluate_all};

/// The bits of the quotient that `remquo` gives.
const QUOTIENT_MASK: i64 = 0x7f;

/// The remainder, and the low bits of the quotient.
pub(super) fn lift(context: &mut Context<'_, '_>, op: CLOp) -> Result<Values> {
    let operands = context.operands_of(Signature::Float(2))?;
    let builder = &mut context.builder;
    let is_defined =
        evaluate(builder, &operands, |x| is_finite(x[0]) & !is_nan(x[1]) & x[1].like(0.0).below(x[1].abs()));
    let [dividend, divisor] = [0, 1].map(|index| builder.unary(Op::FAbs, operands[index]));
    let [rest, quotient] = divide(builder, dividend, divisor, is_defined);
    Ok(evaluate_all(builder, &[operands[0], operands[1], rest, quotient, is_defined], |x| {
        let (mut rest, mut quotient) = (x[2], x[3]);
        if op != CLOp::fmod {
            let other = x[1].abs() - rest;
            let rounds_up = other.below(rest) | other.equals(rest) & (quotient & 1).equals(1);
            (rest, quotient) = (rounds_up.choose(-other, rest), rounds_up.choose(quotient + 1, quotient));
        }
        let (sign, quotient) = (copy_sign(rest.like(1.0), x[0]), quotient & QUOTIENT_MASK);
        vec![
            x[4].choose(rest * sign, f64::NAN),
            (x[0].bits() ^ x[1].bits()).is_negative().choose(-quotient, quotient),
        ]
    }))
}

/// Each trip takes away the largest multiple of the divisor by a power of two, which clears a bit of the rest.
fn divide(builder: &mut Builder<'_>, dividend: Value, divisor: Value, is_defined: Value) -> [Value; 2] {
    let (zero, label) = (builder.u32(0), builder.begin_loop(Hint::None));
    let state = [builder.parameter(dividend.ty(), Some(dividend)), builder.parameter(Type::I32, Some(zero))];
    let is_done = evaluate(builder, &[state[0], divisor, is_defined], |x| !(x[2] & x[0].at_least(x[1])));
    builder.begin_if(is_done, Hint::None);
    builder.exit(label, &state);
    builder.end();
    let next = evaluate_all(builder, &[state[0], state[1], divisor], |x| {
        let ([rest_fraction, rest_exponent], [fraction, exponent]) = (frexp(x[0]), frexp(x[2]));
        let shift = rest_exponent - exponent - rest_fraction.below(fraction).choose(exponent.like(1), 0);
        vec![
            x[0] - ldexp(x[2], shift),
            x[1] | shift.below(32).choose(shift.like(1).checked(Op::Shl, shift), 0),
        ]
    });
    builder.continue_loop(label, &next);
    builder.end();
    state.map(|value| builder.result(value.ty()))
}
