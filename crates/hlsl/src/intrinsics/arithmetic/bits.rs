//! Casts and searches of bits. Vulkan counts and searches only 32 bits at a time.

use prismc_ir::{Builder, Detail, Op, Scalar, Type, Value, Values};

use super::resize;
use crate::intrinsics::Operands;

pub(crate) fn cast(builder: &mut Builder, x: Operands<Value>) -> Value {
    match x.values[0] {
        truth if truth.ty().scalar == Scalar::Bool => {
            let [zero, one] = [0, 1].map(|bits| builder.bits(truth.ty().with_scalar(x.result), bits));
            builder.select(truth, one, zero)
        }
        number => builder.convert(Op::Bitcast, number, x.result),
    }
}

pub(crate) fn pack_half(builder: &mut Builder, x: Operands<Value>) -> Value {
    builder.convert(Op::PackHalf, x.values[0], Scalar::I32)
}

pub(crate) fn unpack_half(builder: &mut Builder, x: Operands<Value>) -> Value {
    builder.convert(Op::UnpackHalf, x.values[0], Scalar::F32)
}

/// The low and the high words of each lane of 64 bits.
pub(crate) fn split_double(builder: &mut Builder, x: Value) -> [Value; 2] {
    let pairs: Values = (0..x.ty().lanes)
        .map(|lane| {
            let lane = builder.lane(x, lane);
            builder.emit(Op::Bitcast, Type::I32.with_lanes(2), &[lane], Detail::None)
        })
        .collect();
    [0, 1].map(|word| builder.shuffle(pairs.iter().map(|&pair| (pair, word))))
}

pub(crate) fn join_double(builder: &mut Builder, operands: Operands<Value>) -> Value {
    let &[low, high] = operands.all();
    join_words(builder, low, high, operands.result)
}

pub(crate) fn join_words(builder: &mut Builder, low: Value, high: Value, scalar: Scalar) -> Value {
    let lanes: Values = (0..low.ty().lanes)
        .map(|lane| {
            let pair = builder.shuffle([(low, lane), (high, lane)]);
            builder.emit(Op::Bitcast, Type::new(scalar, 1), &[pair], Detail::None)
        })
        .collect();
    builder.concatenate(&lanes)
}

pub(crate) fn count(builder: &mut Builder, operands: Operands<Value>) -> Value {
    let &[x] = operands.all();
    if x.ty().scalar == Scalar::I64 {
        let counts = split_double(builder, x).map(|word| builder.unary(Op::BitCount, word));
        return builder.apply(Op::IAdd, &counts);
    }
    let word = resize(builder, Op::UConvert, x, Scalar::I32);
    builder.unary(Op::BitCount, word)
}

pub(crate) fn find_low(builder: &mut Builder, operands: Operands<Value>) -> Value {
    let &[x] = operands.all();
    if x.ty().scalar == Scalar::I64 {
        let found = find_in_words(builder, Op::FindLow, x);
        return builder.apply(Op::UMin, &found);
    }
    let word = resize(builder, Op::UConvert, x, Scalar::I32);
    builder.unary(Op::FindLow, word)
}

pub(crate) fn find_high(builder: &mut Builder, operands: Operands<Value>) -> Value {
    let (mut x, is_signed) = (operands.values[0], operands.scalar.is_signed());
    if x.ty().scalar == Scalar::I64 {
        if is_signed {
            let sign = builder.with_bits(Op::SShr, x, 63);
            x = builder.binary(Op::Xor, x, sign);
        }
        let found = find_in_words(builder, Op::UFindHigh, x);
        return builder.apply(Op::SMax, &found);
    }
    let (extend, find) =
        if is_signed { (Op::SConvert, Op::SFindHigh) } else { (Op::UConvert, Op::UFindHigh) };
    let word = resize(builder, extend, x, Scalar::I32);
    builder.unary(find, word)
}

/// The bit that `op` finds in each word of 64 bits, numbered within the whole, or all ones.
fn find_in_words(builder: &mut Builder, op: Op, x: Value) -> [Value; 2] {
    let [low, high] = split_double(builder, x).map(|word| builder.unary(op, word));
    [low, builder.with_bits(Op::Or, high, 32)]
}

pub(crate) fn reverse(builder: &mut Builder, operands: Operands<Value>) -> Value {
    let &[x] = operands.all();
    match x.ty().scalar {
        Scalar::I64 => {
            let [high, low] = split_double(builder, x).map(|word| builder.unary(Op::BitReverse, word));
            join_words(builder, low, high, Scalar::I64)
        }
        Scalar::I16 => {
            let word = builder.convert(Op::UConvert, x, Scalar::I32);
            let reversed = builder.unary(Op::BitReverse, word);
            let lowered = builder.with_bits(Op::UShr, reversed, 16);
            builder.convert(Op::UConvert, lowered, Scalar::I16)
        }
        _ => builder.unary(Op::BitReverse, x),
    }
}
