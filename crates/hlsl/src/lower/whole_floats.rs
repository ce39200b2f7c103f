//! Before model 4 an integer is a whole float. Constants show that where they grow past an `int`.

use prismc_base::Model;
use prismc_ir::{Builder, Constant, Flags, Op, Scalar, Value};

/// The `int` with the value of a constant `uint`. None if that is the one with the same bits.
pub(super) fn from_unsigned(builder: &mut Builder<'_>, value: Value) -> Option<Value> {
    let constant = constant(builder, value)?;
    if lanes(constant).all(|lane| lane >= 0) {
        return None;
    }
    let floats = builder.convert(Op::UToF, value, Scalar::F32);
    Some(whole(builder, floats))
}

/// FXC negates a constant as a float.
pub(super) fn negate(builder: &mut Builder<'_>, value: Value) -> Option<Value> {
    constant(builder, value)?;
    let floats = builder.convert(Op::SToF, value, Scalar::F32);
    let negated = builder.unary(Op::FNeg, floats);
    Some(whole(builder, negated))
}

/// The one quotient of constants that overflows is that of the least `int` by -1.
pub(super) fn divide(builder: &mut Builder<'_>, dividend: Value, divisor: Value) -> Option<Value> {
    let is_least = lanes(constant(builder, dividend)?).all(|lane| lane == i32::MIN.into());
    let negates = lanes(constant(builder, divisor)?).all(|lane| lane == -1);
    if is_least && negates { negate(builder, dividend) } else { None }
}

fn constant(builder: &Builder<'_>, value: Value) -> Option<Constant> {
    let is_float_inside = builder.module.profile.model < Model(4, 0) && value.ty().scalar == Scalar::I32;
    builder.module.constants.get(value).copied().filter(|constant| is_float_inside && constant.undefined == 0)
}

fn lanes(constant: Constant) -> impl Iterator<Item = i64> {
    (0..constant.lanes().len()).map(move |lane| constant.signed(lane))
}

fn whole(builder: &mut Builder<'_>, floats: Value) -> Value {
    builder.with_flags(Flags::UNCHECKED, |builder| builder.convert(Op::FToS, floats, Scalar::I32))
}
