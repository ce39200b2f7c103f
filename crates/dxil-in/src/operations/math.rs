//! Operations on numbers alone.

use prismc_base::Result;
use prismc_ir::{Detail, Op, Scalar, Signature, Type, Value, Values};

use super::NO_FORM;
use crate::error::require;
use crate::lift::{Lifter, Number, Sign, reinterpret, resize};
use crate::llvm::Numeric;

/// All operands after the opcode, which must be `count` of the result's type.
fn operands(call: &mut Lifter<'_, '_>, count: u8) -> Result<smallvec::SmallVec<[Number; 3]>> {
    let numeric = call.result_numeric()?;
    (1..=count.into()).map(|index| Ok(Number { value: call.typed(index, numeric)?, numeric })).collect()
}

fn words<const N: usize>(call: &mut Lifter<'_, '_>) -> Result<[Value; N]> {
    let mut words = [Value::NONE; N];
    for (word, index) in words.iter_mut().zip(1..) {
        *word = call.typed(index, Numeric::I32)?;
    }
    Ok(words)
}

pub(super) fn float(call: &mut Lifter<'_, '_>, op: Op) -> Result<()> {
    let Signature::Float(count) = op.signature() else { unreachable!("the table names ops on floats") };
    let Numeric { float, bits } = call.result_numeric()?;
    let takes_doubles = count > 1 || matches!(op, Op::FAbs | Op::Saturate);
    require(float && (bits < 64 || takes_doubles), NO_FORM)?;
    let operands: Values = operands(call, count)?.iter().map(|number| number.value).collect();
    let value = call.builder.apply(op, &operands);
    call.define(value)
}

pub(super) fn test(call: &mut Lifter<'_, '_>, op: Op) -> Result<()> {
    let number = call.float(1)?;
    let value = call.builder.unary(op, number.value);
    call.define(value)
}

pub(super) enum Least {
    Zero,
    Normal,
}

/// Whether a float is finite, and no closer to zero than `least`. The bits tell, whatever becomes of denormals.
pub(super) fn has_magnitude(call: &mut Lifter<'_, '_>, least: Least) -> Result<()> {
    let number = call.float(1)?.value;
    let (scalar, builder) = (number.ty().scalar, &mut call.builder);
    require(scalar != Scalar::F64, NO_FORM)?;
    let exponent_mask = scalar.encode_float(f64::INFINITY);
    let bits = resize(builder, number, Scalar::I32, Sign::Unsigned);
    let exponent = builder.with_bits(Op::And, bits, exponent_mask);
    let mut holds = builder.with_bits(Op::INe, exponent, exponent_mask);
    if let Least::Normal = least {
        let is_large = builder.with_bits(Op::INe, exponent, 0);
        holds = builder.binary(Op::And, holds, is_large);
    }
    call.define(holds)
}

pub(super) fn integer(call: &mut Lifter<'_, '_>, op: Op, sign: Sign) -> Result<()> {
    call.integer(1)?;
    let operands: Values =
        operands(call, 2)?.iter().map(|number| number.extended(&mut call.builder, sign)).collect();
    let value = call.builder.apply(op, &operands);
    call.define(value)
}

pub(super) fn multiply_add(call: &mut Lifter<'_, '_>) -> Result<()> {
    require(call.integer(1)?.numeric != Numeric::BOOL, NO_FORM)?;
    let operands = operands(call, 3)?;
    let product = call.builder.binary(Op::IMul, operands[0].value, operands[1].value);
    let sum = call.builder.binary(Op::IAdd, product, operands[2].value);
    call.define(sum)
}

/// The operand in at least 32 bits, and its own count of them.
fn widened(call: &mut Lifter<'_, '_>, sign: Sign) -> Result<(Value, u64)> {
    let number = call.integer(1)?;
    let scalar = if number.numeric.bits > 32 { Scalar::I64 } else { Scalar::I32 };
    Ok((number.resized(&mut call.builder, scalar, sign), number.numeric.bits.into()))
}

pub(super) fn reverse_bits(call: &mut Lifter<'_, '_>) -> Result<()> {
    let (value, bits) = widened(call, Sign::Unsigned)?;
    let reversed = call.builder.unary(Op::BitReverse, value);
    let lowered = call.builder.with_bits(Op::UShr, reversed, u64::from(value.ty().scalar.bits()) - bits);
    call.define_resized(lowered, Sign::Unsigned)
}

/// DXIL counts the highest bit's position from the top, and the IR from the bottom.
pub(super) fn scan_bits(call: &mut Lifter<'_, '_>, op: Op) -> Result<()> {
    let (value, bits) = widened(call, Sign::of(op == Op::SFindHigh))?;
    let builder = &mut call.builder;
    let found = builder.unary(op, value);
    let mut found = builder.convert(Op::SConvert, found, Scalar::I32);
    if matches!(op, Op::UFindHigh | Op::SFindHigh) {
        let top = builder.bits(Type::I32, bits - 1);
        let (is_missing, from_top) =
            (builder.with_bits(Op::SLt, found, 0), builder.binary(Op::ISub, top, found));
        found = builder.select(is_missing, found, from_top);
    }
    call.define(found)
}

pub(super) fn two_results(call: &mut Lifter<'_, '_>, first: Op, second: Op) -> Result<()> {
    let [left, right] = words(call)?;
    let results = [first, second].map(|op| call.builder.binary(op, left, right));
    call.define_struct(&results)
}

pub(super) fn add_with_carry(call: &mut Lifter<'_, '_>) -> Result<()> {
    let [left, right] = words(call)?;
    let sum = call.builder.binary(Op::IAdd, left, right);
    let carry = call.builder.binary(Op::ULt, sum, left);
    call.define_struct(&[sum, carry])
}

/// `order` picks the op's operands from the call's.
pub(super) fn bit_field(call: &mut Lifter<'_, '_>, op: Op, order: &[usize]) -> Result<()> {
    let numeric = call.result_numeric()?;
    require(!numeric.float && matches!(numeric.bits, 32 | 64), NO_FORM)?;
    let operands = order.iter().map(|&index| call.typed(index, numeric)).collect::<Result<Values>>()?;
    let value = call.builder.apply(op, &operands);
    call.define(value)
}

pub(super) fn dot(call: &mut Lifter<'_, '_>, lanes: u8) -> Result<()> {
    let numeric = call.float(1)?.numeric;
    let (left, right) =
        (call.vector(1, lanes, numeric)?, call.vector(1 + usize::from(lanes), lanes, numeric)?);
    let value = call.builder.binary(Op::Dot, left, right);
    call.define(value)
}

pub(super) fn dot_halves(call: &mut Lifter<'_, '_>) -> Result<()> {
    let (sum, halves) =
        (call.typed(1, Numeric::F32)?, [call.vector(2, 2, Numeric::F16)?, call.vector(4, 2, Numeric::F16)?]);
    let [left, right] = halves.map(|halves| call.builder.convert(Op::FConvert, halves, Scalar::F32));
    let dot = call.builder.binary(Op::Dot, left, right);
    let value = call.builder.binary(Op::FAdd, sum, dot);
    call.define(value)
}

pub(super) fn dot_bytes(call: &mut Lifter<'_, '_>, sign: Sign) -> Result<()> {
    let [sum, left, right] = words(call)?;
    let value = call.builder.dot_bytes(left, right, sum, sign == Sign::Signed);
    call.define(value)
}

pub(super) fn masked_differences(call: &mut Lifter<'_, '_>) -> Result<()> {
    let [reference, source, sum] = words(call)?;
    let value = call.builder.masked_byte_differences(reference, source, sum);
    call.define(value)
}

pub(super) fn unpack_bytes(call: &mut Lifter<'_, '_>) -> Result<()> {
    let (signed, packed) = (call.choice(1, &[false, true])?, call.typed(2, Numeric::I32)?);
    let bytes = call.builder.unpack_bytes(packed, signed);
    call.define_lanes(bytes)
}

pub(super) fn pack_bytes(call: &mut Lifter<'_, '_>) -> Result<()> {
    let mut lanes = [Value::NONE; 4];
    for (lane, index) in lanes.iter_mut().zip(2..) {
        *lane = call.integer(index)?.resized(&mut call.builder, Scalar::I32, Sign::Signed);
    }
    let mut lanes = call.builder.concatenate(&lanes);
    if let Some(signed) = call.choice(1, &[None, Some(false), Some(true)])? {
        lanes = call.builder.clamp_to_bytes(lanes, signed);
    }
    let packed = call.builder.pack_bytes(lanes);
    call.define(packed)
}

pub(super) fn make_double(call: &mut Lifter<'_, '_>) -> Result<()> {
    let halves = call.vector(1, 2, Numeric::I32)?;
    let double = call.builder.emit(Op::Bitcast, Type::F64, &[halves], Detail::None);
    call.define(double)
}

pub(super) fn split_double(call: &mut Lifter<'_, '_>) -> Result<()> {
    let double = call.typed(1, Numeric::F64)?;
    let halves = call.builder.emit(Op::Bitcast, Type::I32.with_lanes(2), &[double], Detail::None);
    call.define_lanes(halves)
}

pub(super) fn bitcast(call: &mut Lifter<'_, '_>) -> Result<()> {
    let (number, to) = (call.number(1)?, call.result_numeric()?);
    require(number.numeric.bits == to.bits, NO_FORM)?;
    let carrier = call.carrier(to);
    let value = reinterpret(&mut call.builder, number, carrier);
    call.define(value)
}

pub(super) fn convert(call: &mut Lifter<'_, '_>, op: Op, from: Numeric, to: Scalar) -> Result<()> {
    let value = call.typed(1, from)?;
    let value = call.builder.convert(op, value, to);
    call.define(value)
}
