//! Functions that take floats and integers alike, and those of `bool`.

use prismc_ir::{Builder, Flags, Op, Scalar, Value, Values};

use super::{multiply_add, resize};
use crate::intrinsics::Operands;

pub(crate) fn abs(builder: &mut Builder, x: Operands<Value>) -> Value {
    match x.scalar {
        scalar if scalar.is_unsigned() => x.values[0],
        scalar => builder.unary(if scalar.is_float() { Op::FAbs } else { Op::IAbs }, x.values[0]),
    }
}

pub(crate) fn sign(builder: &mut Builder, operands: Operands<Value>) -> Value {
    let &[x] = operands.all();
    if operands.scalar.is_float() {
        let sign = builder.unary(Op::FSign, x);
        return builder.with_flags(Flags::UNCHECKED, |builder| builder.convert(Op::FToS, sign, Scalar::I32));
    }
    let sign = if operands.scalar.is_signed() {
        let raised = builder.with_bits(Op::SMax, x, u64::MAX);
        builder.with_bits(Op::SMin, raised, 1)
    } else {
        builder.with_bits(Op::UMin, x, 1)
    };
    resize(builder, Op::SConvert, sign, Scalar::I32)
}

pub(crate) fn clamp(builder: &mut Builder, operands: Operands<Value>) -> Value {
    if operands.scalar.is_float() {
        return builder.apply(Op::FClamp, operands.values);
    }
    let &[x, low, high] = operands.all();
    let (raise, lower) =
        if operands.scalar.is_signed() { (Op::SMax, Op::SMin) } else { (Op::UMax, Op::UMin) };
    let raised = builder.binary(raise, x, low);
    builder.binary(lower, raised, high)
}

pub(crate) fn mad(builder: &mut Builder, operands: Operands<Value>) -> Value {
    let &[a, b, c] = operands.all();
    multiply_add(builder, a, b, c)
}

pub(crate) fn all(builder: &mut Builder, x: Operands<Values>) -> Values {
    vote(builder, &x.values[0], Op::And, Op::All)
}

pub(crate) fn any(builder: &mut Builder, x: Operands<Values>) -> Values {
    vote(builder, &x.values[0], Op::Or, Op::Any)
}

fn vote(builder: &mut Builder, rows: &[Value], over_rows: Op, over_lanes: Op) -> Values {
    let row = rows[1..].iter().fold(rows[0], |total, &row| builder.binary(over_rows, total, row));
    Values::from_slice(&[builder.unary(over_lanes, row)])
}
