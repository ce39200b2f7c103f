//! Sampling, loading, storing and measuring images.
//!
//! Every read has a fifth field, its status, which only `CheckAccessFullyMapped` may look at. Here the status is
//! the answer to that question, so it passes through phis and buffers as any number does.

use prismc_base::Result;
use prismc_ir::{Builder, Detail, Dimension, Flags, Op, ResourceKind, Scalar, Type, Value};

use super::handles::Bound;
use crate::error::require;
use crate::lift::{Lifter, Number, Sign, resize};
use crate::llvm::Numeric;

const STATUS: u8 = 4;

/// The operands that follow a sampling operation's offset.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Extra {
    Reference,
    Bias,
    Level,
    /// A level of zero, for which there is no operand.
    LevelZero,
    Gradients,
    Clamp,
}

pub(super) fn sample(call: &mut Lifter<'_, '_>, extras: &[Extra]) -> Result<()> {
    let (texture, sampler) = sampled(call)?;
    let (position, offset) = (coordinate(call, texture, 3, Numeric::F32)?, offset(call, texture, 7)?);
    let [mut reference, mut bias, mut level, mut across, mut down, mut clamp] = [Value::NONE; 6];
    let mut next = 10;
    for &extra in extras {
        match extra {
            Extra::Reference => reference = compared(call, texture, next)?,
            Extra::Bias => bias = call.typed(next, Numeric::F32)?,
            Extra::Level => level = call.typed(next, Numeric::F32)?,
            Extra::LevelZero => level = call.builder.zero(Type::F32),
            Extra::Gradients => {
                let axes = texture.image.dimension.axes();
                (across, down) =
                    (call.vector(next, axes, Numeric::F32)?, call.vector(next + 3, axes, Numeric::F32)?);
            }
            // No level is below zero, and this clamp needs a device feature.
            Extra::Clamp if call.is_undefined(next) || call.constant(next).is_ok_and(|bits| bits == 0) => {}
            Extra::Clamp => clamp = call.typed(next, Numeric::F32)?,
        }
        next += if extra == Extra::Gradients { 6 } else { 1 };
    }
    let (op, rest): (_, &[Value]) = match (level.is_present(), across.is_present()) {
        (true, _) => (Op::SampleLevel, &[level]),
        (_, true) => (Op::SampleGradient, &[across, down, clamp]),
        _ => (Op::Sample, &[bias, clamp]),
    };
    let mut operands =
        smallvec::SmallVec::<[Value; 8]>::from_slice(&[texture.handle, sampler, position, offset, reference]);
    operands.extend_from_slice(rest);
    define_texel(call, op, texture, if reference.is_present() { 1 } else { 4 }, &operands, Detail::None)
}

/// `reference` is the operand to compare with.
pub(super) fn gather(call: &mut Lifter<'_, '_>, reference: Option<usize>) -> Result<()> {
    let (texture, mut operands) = gathered(call)?;
    let channel = call.choice(9, &[0, 1, 2, 3])?;
    if let Some(reference) = reference {
        operands[4] = compared(call, texture, reference)?;
    }
    define_texel(call, Op::Gather, texture, 4, &operands, Detail::Index(channel))
}

/// A 64-bit texel lies in two channels.
pub(super) fn gather_raw(call: &mut Lifter<'_, '_>) -> Result<()> {
    let (texture, operands) = gathered(call)?;
    if call.field(0)?.0 != Numeric::integer(64) {
        return define_texel(call, Op::Gather, texture, 4, &operands, Detail::Index(0));
    }
    let ty = Type::new(texel_scalar(texture.require(texel_scalar(texture) == Scalar::I32)?), 4);
    let (low, status) = read(call, Op::Gather, ty, &operands, Detail::Index(0));
    let high = call.builder.emit(Op::Gather, ty, &operands, Detail::Index(1));
    call.define_fields(|builder, index, _| {
        if index >= STATUS {
            return Ok(status);
        }
        let halves = builder.shuffle([(low, index), (high, index)]);
        Ok(builder.emit(Op::Bitcast, Type::I64, &[halves], Detail::None))
    })
}

fn gathered(call: &mut Lifter<'_, '_>) -> Result<(Bound, [Value; 5])> {
    let (texture, sampler) = sampled(call)?;
    texture.require(matches!(texture.image.dimension, Dimension::Two | Dimension::Cube))?;
    let (position, offset) = (coordinate(call, texture, 3, Numeric::F32)?, offset(call, texture, 7)?);
    Ok((texture, [texture.handle, sampler, position, offset, Value::NONE]))
}

pub(super) fn level_of_detail(call: &mut Lifter<'_, '_>) -> Result<()> {
    let (texture, sampler) = sampled(call)?;
    let position = call.vector(3, texture.image.dimension.axes(), Numeric::F32)?;
    let (operands, lane) = ([texture.handle, sampler, position], call.choice(6, &[1, 0])?);
    let levels = call.builder.emit(Op::QueryLevel, Type::F32.with_lanes(2), &operands, Detail::None);
    let level = call.builder.lane(levels, lane);
    call.define(level)
}

fn sampled(call: &mut Lifter<'_, '_>) -> Result<(Bound, Value)> {
    let texture = Bound::of_kind(call, 1, ResourceKind::Image)?;
    Ok((texture.require(has_levels(texture))?, Bound::of_kind(call, 2, ResourceKind::Sampler)?.handle))
}

fn has_levels(texture: Bound) -> bool {
    !texture.writable && !texture.image.multisampled && texture.image.dimension != Dimension::Buffer
}

fn compared(call: &mut Lifter<'_, '_>, texture: Bound, operand: usize) -> Result<Value> {
    texture.require(texel_scalar(texture).is_float() && texture.image.dimension != Dimension::Three)?;
    call.typed(operand, Numeric::F32)
}

pub(super) fn coordinate(
    call: &mut Lifter<'_, '_>,
    texture: Bound,
    first: usize,
    numeric: Numeric,
) -> Result<Value> {
    call.vector(first, texture.image.dimension.axes() + u8::from(texture.image.arrayed), numeric)
}

fn offset(call: &mut Lifter<'_, '_>, texture: Bound, first: usize) -> Result<Value> {
    if texture.image.dimension == Dimension::Cube {
        return Ok(Value::NONE);
    }
    let offset = call.vector(first, texture.image.dimension.axes(), Numeric::I32)?;
    Ok(if call.builder.known(offset) == Some(0) { Value::NONE } else { offset })
}

pub(super) fn load(call: &mut Lifter<'_, '_>) -> Result<()> {
    let texture = Bound::of_kind(call, 1, ResourceKind::Image)?;
    texture.require(!matches!(texture.image.dimension, Dimension::Cube | Dimension::Buffer))?;
    let (mut position, offset) = (coordinate(call, texture, 3, Numeric::I32)?, offset(call, texture, 6)?);
    if offset.is_present() {
        let layer = texture.image.arrayed.then(|| call.builder.u32(0));
        let offset = layer.map_or(offset, |layer| call.builder.concatenate(&[offset, layer]));
        position = call.builder.binary(Op::IAdd, position, offset);
    }
    let level = if has_levels(texture) || texture.image.multisampled { call.word(2)? } else { Value::NONE };
    define_texel(
        call,
        Op::ImageLoad,
        texture,
        4,
        &[texture.handle, position, Value::NONE, level],
        Detail::None,
    )
}

pub(super) fn store(call: &mut Lifter<'_, '_>) -> Result<()> {
    let texture = Bound::of_kind(call, 1, ResourceKind::Image)?;
    let position = coordinate(call, texture.require(texture.writable)?, 2, Numeric::I32)?;
    let sample = match texture.image.multisampled {
        true if call.operand_count() > 10 => call.word(10)?,
        true => call.builder.u32(0),
        false => Value::NONE,
    };
    store_texel(call, texture, position, sample, 5)
}

/// `first` is the first of the four operands that are stored.
pub(super) fn store_texel(
    call: &mut Lifter<'_, '_>,
    image: Bound,
    position: Value,
    sample: Value,
    first: usize,
) -> Result<()> {
    let (scalar, sign) = (texel_scalar(image), Sign::of(image.image.texel.is_signed_integer()));
    let texel = if scalar == Scalar::I64 {
        let halves = call.vector(first, 2, Numeric::I32)?;
        let whole = call.builder.emit(Op::Bitcast, Type::I64, &[halves], Detail::None);
        call.builder.splat(whole, 4)
    } else {
        let numeric = call.number(first)?.numeric;
        let value = call.vector(first, 4, numeric)?;
        Number { value, numeric }.resized(&mut call.builder, scalar, sign)
    };
    call.builder.effect(Op::ImageStore, &[image.handle, position, sample, texel], Detail::None);
    Ok(())
}

/// The type of the lanes that instructions move.
pub(super) fn texel_scalar(image: Bound) -> Scalar {
    match image.image.texel.scalar() {
        Scalar::I64 => Scalar::I64,
        scalar if scalar.is_float() => Scalar::F32,
        _ => Scalar::I32,
    }
}

/// Defines the result as what a read of so many lanes gives. DXIL sees a 64-bit texel as two lanes.
pub(super) fn define_texel(
    call: &mut Lifter<'_, '_>,
    op: Op,
    image: Bound,
    lanes: u8,
    operands: &[Value],
    detail: Detail,
) -> Result<()> {
    let scalar = texel_scalar(image);
    let (mut texel, status) = read(call, op, Type::new(scalar, lanes), operands, detail);
    if scalar == Scalar::I64 {
        let whole = call.builder.lane(texel, 0);
        texel = call.builder.emit(Op::Bitcast, Type::I32.with_lanes(2), &[whole], Detail::None);
    }
    call.define_fields(|builder, index, _| {
        Ok(if index < STATUS { builder.lane(texel, index % texel.ty().lanes) } else { status })
    })
}

/// A texel and its status.
fn read(call: &mut Lifter<'_, '_>, op: Op, ty: Type, operands: &[Value], detail: Detail) -> (Value, Value) {
    let is_checked = call.field(STATUS).is_ok_and(|(_, is_used)| is_used);
    let builder = &mut call.builder;
    if !is_checked {
        return (builder.emit(op, ty, operands, detail), Value::NONE);
    }
    let texel = builder.with_flags(Flags::SPARSE, |builder| builder.emit(op, ty, operands, detail));
    let status = builder.emit(Op::Status, Type::I32, &[texel], Detail::None);
    let is_resident = builder.emit(Op::IsResident, Type::BOOL, &[status], Detail::None);
    (texel, resize(builder, is_resident, Scalar::I32, Sign::Unsigned))
}

/// The status of a read that can't tell.
pub(super) fn mapped(builder: &mut Builder<'_>) -> Value {
    builder.u32(1)
}

pub(super) fn is_mapped(call: &mut Lifter<'_, '_>) -> Result<()> {
    let status = call.word(1)?;
    let is_mapped = call.builder.with_bits(Op::INe, status, 0);
    call.define(is_mapped)
}

/// The sizes and the layers come first. The last field counts levels or samples.
pub(super) fn dimensions(call: &mut Lifter<'_, '_>) -> Result<()> {
    let resource = Bound::of(call, 1)?;
    let (handle, image) = (resource.handle, resource.image);
    let size = if resource.kind == ResourceKind::StorageBuffer {
        call.builder.emit(Op::BufferLength, Type::I32, &[handle], Detail::None)
    } else {
        let level = if has_levels(resource.require(resource.kind == ResourceKind::Image)?) {
            call.word(2)?
        } else {
            Value::NONE
        };
        let axes = if image.dimension == Dimension::Cube { 2 } else { image.dimension.axes() };
        call.builder.emit(
            Op::ImageSize,
            Type::I32.with_lanes(axes + u8::from(image.arrayed)),
            &[handle, level],
            Detail::None,
        )
    };
    let count = match resource.kind {
        ResourceKind::Image if image.multisampled => Some(Op::ImageSamples),
        ResourceKind::Image if has_levels(resource) => Some(Op::ImageLevels),
        _ => None,
    };
    call.define_fields(|builder, index, _| {
        Ok(match count {
            _ if index < size.ty().lanes => builder.lane(size, index),
            Some(op) if index == 3 => builder.emit(op, Type::I32, &[handle], Detail::None),
            _ => builder.undefined(Type::I32),
        })
    })
}

pub(super) fn sample_position(call: &mut Lifter<'_, '_>) -> Result<()> {
    let texture = Bound::of_kind(call, 1, ResourceKind::Image)?;
    require(texture.image.multisampled, "the texture has no samples")?;
    define_position(call, texture.handle, 2)
}

pub(super) fn target_sample_position(call: &mut Lifter<'_, '_>) -> Result<()> {
    define_position(call, Value::NONE, 1)
}

fn define_position(call: &mut Lifter<'_, '_>, image: Value, operand: usize) -> Result<()> {
    let operands = [image, call.word(operand)?];
    let position = call.builder.emit(Op::SamplePosition, Type::F32.with_lanes(2), &operands, Detail::None);
    call.define_lanes(position)
}

pub(super) fn target_sample_count(call: &mut Lifter<'_, '_>) -> Result<()> {
    let count = call.builder.emit(Op::ImageSamples, Type::I32, &[Value::NONE], Detail::None);
    call.define(count)
}
