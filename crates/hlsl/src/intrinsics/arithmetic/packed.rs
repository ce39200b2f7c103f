//! Arithmetic on numbers that are packed into words, or spread over them.

use prismc_ir::{Builder, Op, Scalar, Value, Values};

use super::resize;
use crate::intrinsics::Operands;

pub(crate) fn unpack<const SIGNED: bool>(builder: &mut Builder, word: Operands<Value>) -> Value {
    let bytes = builder.unpack_bytes(word.values[0], SIGNED);
    resize(builder, Op::UConvert, bytes, word.result)
}

pub(crate) fn pack(builder: &mut Builder, x: Operands<Value>) -> Value {
    builder.pack_bytes(x.values[0])
}

pub(crate) fn pack_clamped<const SIGNED: bool>(builder: &mut Builder, x: Operands<Value>) -> Value {
    let clamped = builder.clamp_to_bytes(x.values[0], SIGNED);
    builder.pack_bytes(clamped)
}

pub(crate) fn dot4add<const SIGNED: bool>(builder: &mut Builder, operands: Operands<Value>) -> Value {
    let &[a, b, sum] = operands.all();
    builder.dot_bytes(a, b, sum, SIGNED)
}

pub(crate) fn dot2add(builder: &mut Builder, operands: Operands<Value>) -> Value {
    let &[a, b, sum] = operands.all();
    let factors = [a, b].map(|halves| builder.convert(Op::FConvert, halves, Scalar::F32));
    let product = builder.apply(Op::Dot, &factors);
    builder.binary(Op::FAdd, product, sum)
}

/// Lane `i` compares the reference with the source's bytes from `i` on. Its zero bytes don't count.
pub(crate) fn msad4(builder: &mut Builder, operands: Operands<Value>) -> Value {
    let &[reference, source, sum] = operands.all();
    let [low, high] = [0, 1].map(|lane| builder.lane(source, lane));
    let lane = |lane: u8| {
        let (shift, sum) = (8 * u64::from(lane), builder.lane(sum, lane));
        let mut window = builder.with_bits(Op::UShr, low, shift);
        if lane > 0 {
            let above = builder.with_bits(Op::Shl, high, 32 - shift);
            window = builder.binary(Op::Or, window, above);
        }
        builder.masked_byte_differences(reference, window, sum)
    };
    let lanes: Values = (0..4).map(lane).collect();
    builder.concatenate(&lanes)
}

/// Each pair of lanes is one number, with its low word first.
pub(crate) fn add_uint64(builder: &mut Builder, operands: Operands<Value>) -> Value {
    let &[a, b] = operands.all();
    let sum = builder.binary(Op::IAdd, a, b);
    let (wrapped, never) = (builder.binary(Op::ULt, sum, a), builder.bool(false));
    let carries: Values = (0..a.ty().lanes)
        .map(|lane| if lane % 2 == 0 { never } else { builder.lane(wrapped, lane - 1) })
        .collect();
    let (carries, raised) = (builder.concatenate(&carries), builder.with_bits(Op::IAdd, sum, 1));
    builder.select(carries, raised, sum)
}
