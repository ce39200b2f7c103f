//! LLVM's own operators, comparisons, casts and `select`.

use prismc_base::Result;
use prismc_ir::{Builder, Flags, Op, Scalar, Value};

use super::Sign::{Signed, Unsigned};
use super::operands::WRONG_RESULT;
use super::{Lifted, Lifter, Meaning, Number, Sign, reinterpret, resize};
use crate::error::invalid;
use crate::llvm::{Numeric, Opcode};

/// By the bitcode's number: the op for integers, how it needs them extended, and the op for floats.
const OPERATORS: [(Op, Option<Sign>, Option<Op>); 13] = [
    (Op::IAdd, None, Some(Op::FAdd)),
    (Op::ISub, None, Some(Op::FSub)),
    (Op::IMul, None, Some(Op::FMul)),
    (Op::UDiv, Some(Unsigned), None),
    (Op::SDiv, Some(Signed), Some(Op::FDiv)),
    (Op::URem, Some(Unsigned), None),
    (Op::SRem, Some(Signed), Some(Op::FRem)),
    (Op::Shl, Some(Unsigned), None),
    (Op::UShr, Some(Unsigned), None),
    (Op::SShr, Some(Signed), None),
    (Op::And, None, None),
    (Op::Or, None, None),
    (Op::Xor, None, None),
];

/// The value of an instruction or of a constant expression.
pub(super) fn compute(lifter: &mut Lifter<'_, '_>, opcode: Opcode) -> Result<Lifted> {
    let value = match opcode {
        Opcode::Binary(operator) => binary(lifter, operator)?,
        Opcode::Compare(predicate) => compare(lifter, predicate)?,
        Opcode::Cast(operator) => cast(lifter, operator)?,
        _ => return select(lifter),
    };
    let scalar = lifter.carrier(lifter.result_numeric()?).scalar;
    Ok(Lifted { value: resize(&mut lifter.builder, value, scalar, Unsigned), meaning: Meaning::Number })
}

fn binary(lifter: &mut Lifter<'_, '_>, operator: u8) -> Result<Value> {
    let no_such = || invalid("there is no such operator");
    let &(op, sign, float_op) = OPERATORS.get(usize::from(operator)).ok_or_else(no_such)?;
    let [left, right] = pair(lifter)?;
    let builder = &mut lifter.builder;
    let value = if left.numeric.float {
        let negative_zero = left.value.ty().scalar.encode_float(-0.0);
        match float_op.ok_or_else(no_such)? {
            Op::FSub if builder.known(left.value) == Some(negative_zero) => {
                builder.unary(Op::FNeg, right.value)
            }
            op => builder.binary(op, left.value, right.value),
        }
    } else if op == Op::Xor && builder.known(right.value) == Some(left.numeric.ones()) {
        builder.unary(Op::Not, left.value)
    } else {
        let is_bitwise = matches!(op, Op::And | Op::Or | Op::Xor);
        let sign = sign.or((left.numeric == Numeric::BOOL && !is_bitwise).then_some(Unsigned));
        let [left, right] =
            [left, right].map(|number| sign.map_or(number.value, |sign| number.extended(builder, sign)));
        // A count of the width or more is undefined, so DXC masks it.
        builder.flags.set(Flags::UNCHECKED, matches!(op, Op::Shl | Op::UShr | Op::SShr));
        let value = builder.binary(op, left, right);
        builder.flags.remove(Flags::UNCHECKED);
        value
    };
    Ok(value)
}

fn pair(lifter: &mut Lifter<'_, '_>) -> Result<[Number; 2]> {
    let left = lifter.number(0)?;
    Ok([left, Number { value: lifter.typed(1, left.numeric)?, ..left }])
}

fn compare(lifter: &mut Lifter<'_, '_>, predicate: u8) -> Result<Value> {
    const FIRST_INTEGER_PREDICATE: u8 = 32;
    /// The op, the sign of its operands, and whether they trade places.
    const INTEGER_PREDICATES: [(Op, Sign, bool); 10] = [
        (Op::IEq, Unsigned, false),
        (Op::INe, Unsigned, false),
        (Op::ULt, Unsigned, true),
        (Op::UGe, Unsigned, false),
        (Op::ULt, Unsigned, false),
        (Op::UGe, Unsigned, true),
        (Op::SLt, Signed, true),
        (Op::SGe, Signed, false),
        (Op::SLt, Signed, false),
        (Op::SGe, Signed, true),
    ];
    let [left, right] = pair(lifter)?;
    let builder = &mut lifter.builder;
    let integer = INTEGER_PREDICATES.get(usize::from(predicate.wrapping_sub(FIRST_INTEGER_PREDICATE)));
    let value = match (left.numeric.float, integer) {
        (true, _) if predicate < 16 => compare_floats(builder, predicate, left.value, right.value),
        (false, Some(&(op, sign, swapped))) => {
            let [left, right] = [left, right].map(|number| number.extended(builder, sign));
            if swapped { builder.binary(op, right, left) } else { builder.binary(op, left, right) }
        }
        _ => return Err(invalid("there is no such comparison")),
    };
    Ok(value)
}

/// The predicate's bits say in which cases it holds: equal, greater, less, unordered.
fn compare_floats(builder: &mut Builder<'_>, predicate: u8, left: Value, right: Value) -> Value {
    let mut either = |op, [first, second]: [&[Value]; 2]| {
        let (first, second) = (builder.apply(op, first), builder.apply(op, second));
        builder.binary(Op::Or, first, second)
    };
    match predicate {
        0b0110 => either(Op::FLt, [&[left, right], &[right, left]]),
        0b1000 => either(Op::IsNan, [&[left], &[right]]),
        0b0000 => builder.bool(false),
        0b0001 => builder.binary(Op::FEq, left, right),
        0b0010 => builder.binary(Op::FLt, right, left),
        0b0011 => builder.binary(Op::FGe, left, right),
        0b0100 => builder.binary(Op::FLt, left, right),
        0b0101 => builder.binary(Op::FGe, right, left),
        0b1110 => builder.binary(Op::FNe, left, right),
        _ => {
            let opposite = compare_floats(builder, predicate ^ 0b1111, left, right);
            builder.unary(Op::Not, opposite)
        }
    }
}

fn cast(lifter: &mut Lifter<'_, '_>, operator: u8) -> Result<Value> {
    const TRUNCATE: u8 = 0;
    const ZERO_EXTEND: u8 = 1;
    const SIGN_EXTEND: u8 = 2;
    const FLOAT_TO_UNSIGNED: u8 = 3;
    const FLOAT_TO_SIGNED: u8 = 4;
    const UNSIGNED_TO_FLOAT: u8 = 5;
    const SIGNED_TO_FLOAT: u8 = 6;
    const FLOAT_TRUNCATE: u8 = 7;
    const FLOAT_EXTEND: u8 = 8;
    const BITCAST: u8 = 11;

    let (number, to) = (lifter.number(0)?, lifter.result_numeric()?);
    let (carrier, builder) = (lifter.carrier(to), &mut lifter.builder);
    let sign = Sign::of(matches!(operator, SIGN_EXTEND | FLOAT_TO_SIGNED | SIGNED_TO_FLOAT));
    let value = match (operator, number.numeric.float, to.float) {
        // DXC converts a float literal that slips out as if it were an integer.
        (TRUNCATE | ZERO_EXTEND | SIGN_EXTEND, false, false)
        | (FLOAT_TRUNCATE | FLOAT_EXTEND | SIGNED_TO_FLOAT, true, true) => {
            let value =
                if to.bits > number.numeric.bits { number.extended(builder, sign) } else { number.value };
            resize(builder, value, carrier.scalar, sign)
        }
        (FLOAT_TO_UNSIGNED | FLOAT_TO_SIGNED, true, false) => {
            let scalar = if to == Numeric::BOOL { Scalar::I32 } else { carrier.scalar };
            builder.convert(if sign == Signed { Op::FToS } else { Op::FToU }, number.value, scalar)
        }
        (UNSIGNED_TO_FLOAT | SIGNED_TO_FLOAT, false, true) => {
            let integer = number.extended(builder, sign);
            builder.convert(if sign == Signed { Op::SToF } else { Op::UToF }, integer, carrier.scalar)
        }
        (BITCAST, ..) if number.numeric.bits == to.bits => reinterpret(builder, number, carrier),
        _ => return Err(invalid("there is no such cast between these types")),
    };
    Ok(value)
}

fn select(lifter: &mut Lifter<'_, '_>) -> Result<Lifted> {
    let result = lifter.result.ok_or_else(|| invalid(WRONG_RESULT))?;
    let (then, otherwise) = (lifter.operand_like(0, result)?, lifter.operand_like(1, result)?);
    let condition = lifter.typed(2, Numeric::BOOL)?;
    let value = lifter.builder.select(condition, then.value, otherwise.value);
    Ok(Lifted { value, meaning: then.meaning.merge(otherwise.meaning)? })
}
