//! Structured and raw buffers, device addresses, and atomics.

use prismc_base::{Diagnostic, Result};
use prismc_ir::{AtomicOp, Builder, Detail, Flags, Op, Scalar, Type, Values};

use super::Call;
use crate::intrinsics::Buffer;
use crate::lower::anatomy::value_type;
use crate::lower::places::Place;
use crate::lower::{Lowering, error};

pub(super) fn build(cx: &mut Lowering, call: &Call, action: Buffer) -> Result<Values> {
    let (address, stored) = (call.value("address"), call.input("value"));
    let stored = || stored.expect("a store has a value");
    let at = |builder: &mut Builder, offset: u32| builder.with_bits(Op::IAdd, address, offset.into());
    match action {
        Buffer::LoadElement => {
            let element = Place::buffer_element(call.result, call.object().0, call.value("index"));
            return with_status(cx, call, |cx| cx.read(&element));
        }
        Buffer::Consume => {
            let element = counted_element(cx, call, Op::CounterDecrement);
            return cx.read(&element);
        }
        Buffer::LoadBytes => {
            let (buffer, element) = (call.object().0, cx.builder.u32(0));
            let load = |builder: &mut Builder, ty, offset| {
                let address = at(builder, offset);
                builder.load(ty, buffer, &[element, address])
            };
            return with_status(cx, call, |cx| cx.read_bytes(call.result, load));
        }
        Buffer::LoadAddress => {
            let alignment = alignment(cx, call)?;
            return cx.read_bytes(call.result, |builder, ty, offset| {
                let address = at(builder, offset);
                builder.emit(Op::LoadAddress, ty, &[address], aligned(alignment, offset, ty))
            });
        }
        Buffer::Append => {
            let element = counted_element(cx, call, Op::CounterIncrement);
            cx.write(&element, &stored().leaves)?;
        }
        Buffer::StoreBytes => {
            let (buffer, element) = (call.object().0, cx.builder.u32(0));
            cx.write_bytes(stored().ty, &stored().leaves, |builder, value, offset| {
                let address = at(builder, offset);
                builder.store(buffer, &[element, address], value);
            })?;
        }
        Buffer::StoreAddress => {
            let alignment = alignment(cx, call)?;
            cx.write_bytes(stored().ty, &stored().leaves, |builder, value, offset| {
                let address = at(builder, offset);
                builder.effect(Op::StoreAddress, &[value, address], aligned(alignment, offset, value.ty()));
            })?;
        }
        Buffer::Dimensions => {
            let (buffer, object) = call.object();
            let count = cx.builder.emit(Op::BufferLength, Type::I32, &[buffer], Detail::None);
            call.give(cx, "count", count)?;
            if call.output("stride").is_some() {
                let stride = cx.element_stride(object.element);
                let stride = cx.builder.u32(stride);
                call.give(cx, "stride", stride)?;
            }
        }
    }
    Ok(Values::new())
}

fn counted_element(cx: &mut Lowering, call: &Call, step: Op) -> Place {
    let (buffer, object) = call.object();
    let index = cx.builder.emit(step, Type::I32, &[buffer], Detail::None);
    Place::buffer_element(object.element, buffer, index)
}

/// The status of a read, if the call asks for it, is that of its first load.
fn with_status(
    cx: &mut Lowering,
    call: &Call,
    read: impl FnOnce(&mut Lowering) -> Result<Values>,
) -> Result<Values> {
    let start = cx.builder.next_index();
    let leaves = read(cx)?;
    if let Some(output) = call.output("status")
        && let Some(load) =
            cx.builder.function.instructions[start..].iter().position(|found| found.op == Op::Load)
    {
        cx.builder.function.instructions[start + load].flags |= Flags::SPARSE;
        let loaded = cx.builder.function.value(start + load);
        let status = cx.builder.emit(Op::Status, Type::I32, &[loaded], Detail::None);
        output.write(cx, &[status])?;
    }
    Ok(leaves)
}

fn alignment(cx: &Lowering, call: &Call) -> Result<u32> {
    let alignment = if call.input("alignment").is_some() { call.constant(cx, "alignment")? } else { 4 };
    match alignment.is_power_of_two() {
        true => Ok(alignment),
        false => Err(Diagnostic::error(call.span, "an alignment must be a power of two")),
    }
}

/// The alignment of a value at `offset` from an aligned address. No scalar is less aligned than its size.
fn aligned(alignment: u32, offset: u32, ty: Type) -> Detail {
    Detail::Index((1 << (alignment | offset).trailing_zeros()).max(ty.scalar.bits() / 8))
}

pub(super) fn atomic(cx: &mut Lowering, call: &Call, op: AtomicOp) -> Result<Values> {
    let scalar = cx.scalar(call.input("value").expect("an atomic has a value").ty);
    let op = match op {
        AtomicOp::SMin if scalar.is_unsigned() => AtomicOp::UMin,
        AtomicOp::SMax if scalar.is_unsigned() => AtomicOp::UMax,
        _ => op,
    };
    let mut operands = Values::from_slice(&[call.value("value"), call.value("comparand")]);
    if let Some(destination) = call.output("destination") {
        let Some((root, path)) = cx.atomic_address(&destination.place) else {
            let message = format!("`{}` needs `groupshared` memory or a writable resource", call.name());
            return Err(error(3669, call.span, message));
        };
        operands.push(root);
        operands.extend(path);
    } else {
        // A raw buffer holds integers.
        for value in operands.iter_mut().filter(|value| value.ty() == Type::F32) {
            *value = cx.builder.convert(Op::Bitcast, *value, Scalar::I32);
        }
        operands.extend([call.object().0, cx.builder.u32(0), call.value("address")]);
    }
    let original = cx.builder.emit(Op::Atomic, operands[0].ty(), &operands, Detail::Atomic(op));
    let original = cx.builder.convert(Op::Bitcast, original, value_type(scalar, 1).scalar);
    call.give(cx, "original", original)?;
    Ok(Values::new())
}
