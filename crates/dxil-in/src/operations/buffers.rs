//! Constant, raw and structured buffers, and atomics. A typed buffer shares their operations, but is an image.

use prismc_base::Result;
use prismc_ir::{AtomicOp, Builder, Detail, Dimension, Op, ResourceKind, Scalar, Type, Value};

use super::handles::Bound;
use super::{NO_FORM, textures};
use crate::error::{invalid, require, unsupported};
use crate::lift::{Lifter, Number, Sign, resize};
use crate::llvm::Numeric;

const ROW: Type = Type::new(Scalar::F32, 4);

/// Gives a row of sixteen bytes as so many fields of one type.
pub(super) fn load_row(call: &mut Lifter<'_, '_>) -> Result<()> {
    let buffer = Bound::of(call, 1)?;
    define_row(
        call,
        buffer.require(matches!(buffer.kind, ResourceKind::ConstantBuffer | ResourceKind::TextureBuffer))?,
    )
}

fn define_row(call: &mut Lifter<'_, '_>, buffer: Bound) -> Result<()> {
    let index = call.word(2)?;
    let row = call.builder.load(ROW, buffer.handle, &[index]);
    let holds_halves = call.field(0)?.0 == Numeric::F16;
    call.define_fields(|builder, index, ty| {
        if ty.scalar == Scalar::Bool || u32::from(index) * ty.scalar.bits() >= 128 {
            return Ok(textures::mapped(builder));
        }
        // Unlike model 5, drivers take a `min16float` for a half, in the low bits of its word.
        if holds_halves && ty == Type::F32 {
            let word = cut(builder, row, index, Type::I32);
            return Ok(builder.convert(Op::UnpackHalf, word, Scalar::F32));
        }
        Ok(cut(builder, row, index, ty))
    })
}

/// One of the numbers of type `ty` that a row holds.
fn cut(builder: &mut Builder<'_>, row: Value, index: u8, ty: Type) -> Value {
    let (words, lanes, lane) = match ty.scalar.bits() {
        16 => (builder.lane(row, index / 2), 2, index % 2),
        32 => (builder.lane(row, index), 1, 0),
        _ => (builder.swizzle(row, &[2 * index, 2 * index + 1]), 1, 0),
    };
    let numbers = builder.emit(Op::Bitcast, ty.with_lanes(lanes), &[words], Detail::None);
    builder.lane(numbers, lane)
}

/// Loads one number by its byte offset.
pub(super) fn load_constant(call: &mut Lifter<'_, '_>) -> Result<()> {
    let (buffer, offset) = (Bound::of_kind(call, 1, ResourceKind::ConstantBuffer)?, call.word(2)?);
    let (ty, builder) = (call.carrier(call.result_numeric()?), &mut call.builder);
    let bytes = ty.scalar.bits() / 8;
    require(bytes > 0, NO_FORM)?;
    let (index, within) = (builder.with_bits(Op::UShr, offset, 4), builder.with_bits(Op::And, offset, 15));
    let row = builder.load(ROW, buffer.handle, &[index]);
    let value = (1..16 / bytes).fold(cut(builder, row, 0, ty), |earlier, index| {
        let (is_reached, number) =
            (builder.with_bits(Op::UGe, within, (index * bytes).into()), cut(builder, row, index as u8, ty));
        builder.select(is_reached, number, earlier)
    });
    call.define(value)
}

/// The element and the byte offset that two operands give.
fn path(call: &mut Lifter<'_, '_>, buffer: Bound, operand: usize) -> Result<[Value; 2]> {
    let first = call.word(operand)?;
    Ok(match buffer.is_structured {
        true if call.is_undefined(operand + 1) => [first, call.builder.u32(0)],
        true => [first, call.word(operand + 1)?],
        false => [call.builder.u32(0), first],
    })
}

fn is_typed(buffer: Bound) -> bool {
    buffer.kind == ResourceKind::Image && buffer.image.dimension == Dimension::Buffer
}

pub(super) fn load(call: &mut Lifter<'_, '_>) -> Result<()> {
    let buffer = Bound::of(call, 1)?;
    if buffer.kind == ResourceKind::TextureBuffer {
        return define_row(call, buffer);
    } else if is_typed(buffer) {
        let index = call.word(2)?;
        return textures::define_texel(
            call,
            Op::ImageLoad,
            buffer,
            4,
            &[buffer.handle, index, Value::NONE, Value::NONE],
            Detail::None,
        );
    }
    let path = path(call, buffer.require(buffer.kind == ResourceKind::StorageBuffer)?, 2)?;
    // The fields that are extracted say as much as the mask that only one of the two operations has.
    let last = (0..4).rev().find(|&lane| call.field(lane).is_ok_and(|(_, is_used)| is_used)).unwrap_or(0);
    let ty = call.carrier(call.field(0)?.0).with_lanes(last + 1);
    require(ty.scalar != Scalar::Bool, NO_FORM)?;
    let lanes = call.builder.load(ty, buffer.handle, &path);
    call.define_fields(|builder, index, _| {
        Ok(if index <= last { builder.lane(lanes, index) } else { textures::mapped(builder) })
    })
}

pub(super) fn store(call: &mut Lifter<'_, '_>) -> Result<()> {
    let buffer = Bound::of(call, 1)?;
    if is_typed(buffer.require(buffer.writable)?) {
        let index = call.word(2)?;
        return textures::store_texel(call, buffer, index, Value::NONE, 4);
    }
    let path = path(call, buffer.require(buffer.kind == ResourceKind::StorageBuffer)?, 2)?;
    let (numeric, mask) = (call.number(4)?.numeric, call.constant(8)?);
    require((1..16).contains(&mask) && numeric != Numeric::BOOL, "its mask or its type is impossible")?;
    let value = call.vector(4, mask.ilog2() as u8 + 1, numeric)?;
    let value = Number { value, numeric }.extended(&mut call.builder, Sign::Unsigned);
    call.builder.store_lanes(buffer.handle, &path, value, mask as u8);
    Ok(())
}

pub(super) fn update_counter(call: &mut Lifter<'_, '_>) -> Result<()> {
    let buffer = Bound::of(call, 1)?;
    buffer.require(buffer.is_structured && buffer.writable)?;
    let op = match call.constant(2)? as i8 {
        1 => Op::CounterIncrement,
        -1 => Op::CounterDecrement,
        _ => return Err(invalid("a counter only steps by one")),
    };
    let value = call.builder.emit(op, Type::I32, &[buffer.handle], Detail::None);
    call.define(value)
}

pub(super) fn atomic(call: &mut Lifter<'_, '_>) -> Result<()> {
    use AtomicOp::*;
    let op = call.choice(2, &[Add, And, Or, Xor, SMin, SMax, UMin, UMax, Exchange])?;
    modify(call, op, 3, Value::NONE)
}

pub(super) fn compare_exchange(call: &mut Lifter<'_, '_>) -> Result<()> {
    let comparand = call.typed(5, call.result_numeric()?)?;
    modify(call, AtomicOp::CompareExchange, 2, comparand)
}

/// `address` is the first of the three operands that say where.
fn modify(call: &mut Lifter<'_, '_>, op: AtomicOp, address: usize, comparand: Value) -> Result<()> {
    let numeric = call.result_numeric()?;
    require(!numeric.float && matches!(numeric.bits, 32 | 64), NO_FORM)?;
    let (target, mut value) =
        (Bound::viewed(call, 1, |view| view.for_atomic(numeric.bits))?, call.typed(6, numeric)?);
    let [first, second] = if target.require(target.writable)?.kind == ResourceKind::Image {
        let texel = textures::texel_scalar(target.require(!target.image.multisampled)?);
        target.require(texel.bits() == numeric.bits.into())?;
        if texel.is_float() && op != AtomicOp::Exchange {
            return Err(unsupported(
                "atomics other than an exchange on a texture or a typed buffer of floats",
            ));
        }
        value = resize(&mut call.builder, value, texel, Sign::Unsigned);
        [textures::coordinate(call, target, address, Numeric::I32)?, Value::NONE]
    } else {
        path(call, target, address)?
    };
    let old = call.builder.emit(
        Op::Atomic,
        value.ty(),
        &[value, comparand, target.handle, first, second],
        Detail::Atomic(op),
    );
    call.define_resized(old, Sign::Unsigned)
}
