//! Arithmetic on numbers that are packed into words, or spread over them.

use prismc_ir::{Builder, Constant, Op, Scalar, Type, Value, Values};

use super::{dot_product, resize};
use crate::intrinsics::Operands;

const WORDS: Type = Type::I32.with_lanes(4);

/// Where each byte of a word starts.
fn byte_offsets(builder: &mut Builder) -> Value {
    builder.constant(Constant::from_lanes(WORDS, |lane| 8 * lane as u64))
}

fn bytes(builder: &mut Builder, word: Value, is_signed: bool) -> Value {
    let operands = [builder.splat(word, 4), byte_offsets(builder), builder.bits(WORDS, 8)];
    builder.apply(if is_signed { Op::SBitExtract } else { Op::UBitExtract }, &operands)
}

pub(crate) fn unpack<const SIGNED: bool>(builder: &mut Builder, word: Operands<Value>) -> Value {
    let bytes = bytes(builder, word.values[0], SIGNED);
    resize(builder, Op::UConvert, bytes, word.result)
}

pub(crate) fn pack(builder: &mut Builder, x: Operands<Value>) -> Value {
    let (bytes, offsets) = (builder.with_bits(Op::And, x.values[0], 0xff), byte_offsets(builder));
    let placed = builder.binary(Op::Shl, bytes, offsets);
    builder.reduce(Op::Or, placed)
}

pub(crate) fn pack_clamped<const LEAST: i64>(builder: &mut Builder, x: Operands<Value>) -> Value {
    let raised = builder.with_bits(Op::SMax, x.values[0], LEAST as u64);
    let clamped = builder.with_bits(Op::SMin, raised, (LEAST + 255) as u64);
    pack(builder, Operands { values: &[clamped], ..x })
}

pub(crate) fn dot4add<const SIGNED: bool>(builder: &mut Builder, operands: Operands<Value>) -> Value {
    let &[a, b, sum] = operands.all();
    let [a, b] = [a, b].map(|word| bytes(builder, word, SIGNED));
    let product = dot_product(builder, a, b);
    builder.binary(Op::IAdd, product, sum)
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
    let (reference, zero) = (bytes(builder, reference, false), builder.zero(WORDS));
    let source = [0, 1].map(|lane| {
        let word = builder.lane(source, lane);
        bytes(builder, word, false)
    });
    (0..4).fold(sum, |sum, byte| {
        let wanted = builder.swizzle(reference, &[byte; 4]);
        let found =
            builder.shuffle((byte..byte + 4).map(|index| (source[usize::from(index / 4)], index % 4)));
        let difference = builder.binary(Op::ISub, wanted, found);
        let (distance, counts) = (builder.unary(Op::IAbs, difference), builder.binary(Op::INe, wanted, zero));
        let counted = builder.select(counts, distance, zero);
        builder.binary(Op::IAdd, sum, counted)
    })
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
