//! Conversions, with saturation and rounding.

use prismc_base::Result;
use prismc_ir::{Flags, Op, Scalar, Signature, Value};
use spirv::{Decoration, FPRoundingMode as Rounding, Op as Spirv};

use super::library::floats::nearest;
use crate::binary::Id;
use crate::context::Context;
use crate::error::invalid;
use crate::formula::{Term, evaluate};

/// `None` if the op is no conversion. `id` is its result.
pub(super) fn convert(context: &mut Context<'_, '_>, op: Spirv, id: Id) -> Result<Option<Value>> {
    let (op, changes_sign) = match op {
        Spirv::ConvertFToS => (Op::FToS, false),
        Spirv::ConvertFToU => (Op::FToU, false),
        Spirv::ConvertSToF => (Op::SToF, false),
        Spirv::ConvertUToF => (Op::UToF, false),
        Spirv::FConvert => (Op::FConvert, false),
        Spirv::SConvert => (Op::SConvert, false),
        Spirv::UConvert => (Op::UConvert, false),
        Spirv::SatConvertSToU => (Op::SConvert, true),
        Spirv::SatConvertUToS => (Op::UConvert, true),
        _ => return Ok(None),
    };
    let saturates = changes_sign || context.annotations.has(id, Decoration::SaturatedConversion);
    let rounding = context.annotations.get(id, Decoration::FPRoundingMode).map(rounding).transpose()?;
    let (operands, to) = (context.operands_of(op.signature())?, context.result_type()?.scalar);
    Ok(Some(evaluate(&mut context.builder, &operands, |x| match op.signature() {
        Signature::Convert(_, true) => to_float(x[0], op, to, rounding.unwrap_or(Rounding::RTE)),
        Signature::Convert(true, _) => {
            let whole = match rounding.unwrap_or(Rounding::RTZ) {
                Rounding::RTE => nearest(x[0]),
                Rounding::RTP => x[0].unary(Op::Ceil),
                Rounding::RTN => x[0].floor(),
                Rounding::RTZ => x[0],
            };
            if saturates { clamped(whole, op, to) } else { whole.convert(op, to) }
        }
        _ if saturates => saturate(x[0], op == Op::SConvert, to, (op == Op::SConvert) != changes_sign),
        _ => x[0].convert(op, to),
    })))
}

pub(super) fn rounding(number: u32) -> Result<Rounding> {
    Rounding::from_u32(number).ok_or_else(|| invalid("there is no such rounding mode"))
}

/// A float as an integer, with the IR's own corner cases.
fn clamped(x: Term<'_>, op: Op, to: Scalar) -> Term<'_> {
    x.build(|builder| {
        let flags = std::mem::replace(&mut builder.flags, Flags::PRECISE);
        let value = builder.convert(op, x.value, to);
        builder.flags = flags;
        value
    })
}

/// The nearest integer of another type.
pub(super) fn saturate(x: Term<'_>, from_signed: bool, to: Scalar, to_signed: bool) -> Term<'_> {
    let largest = |scalar: Scalar, is_signed: bool| scalar.ones() >> u32::from(is_signed);
    let highest = largest(to, to_signed).min(largest(x.ty().scalar, from_signed)) as i64;
    if from_signed {
        x.signed_clamp(if to_signed { !highest } else { 0 }, highest).convert(Op::SConvert, to)
    } else {
        x.min(highest).convert(Op::UConvert, to)
    }
}

/// Converts as the device does, to one of the two neighbours, and steps to the other if that is the wrong one.
pub(super) fn to_float(x: Term<'_>, op: Op, to: Scalar, rounding: Rounding) -> Term<'_> {
    let near = x.convert(op, to);
    if rounding == Rounding::RTE || op == Op::FConvert && to.bits() >= x.ty().scalar.bits() {
        return near;
    }
    let (is_above, is_below) = if op == Op::FConvert {
        let back = near.convert(Op::FConvert, x.ty().scalar);
        (x.below(back), back.below(x))
    } else {
        let is_signed = op == Op::SToF;
        let (back, less) = if is_signed { (Op::FToS, Op::SLt) } else { (Op::FToU, Op::ULt) };
        let (back, bound) =
            (clamped(near, back, x.ty().scalar), 2f64.powi(x.width() as i32 - i32::from(is_signed)));
        (x.binary(less, back) | near.at_least(bound), back.binary(less, x) | near.equals(f64::NEG_INFINITY))
    };
    let (bits, is_negative) = (near.bits(), near.bits().is_negative());
    let (up, down) = (is_negative.choose(bits - 1, bits + 1), is_negative.choose(bits + 1, bits - 1));
    let stepped = match rounding {
        Rounding::RTP => is_below.choose(up, bits),
        Rounding::RTN => is_above.choose(down, bits),
        _ => is_negative.choose(is_below, is_above).choose(bits - 1, bits),
    };
    stepped.convert(Op::Bitcast, to)
}
