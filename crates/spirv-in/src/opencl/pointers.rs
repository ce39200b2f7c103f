//! The instructions on pointers: arithmetic, loads, stores, copies and atomics.

use prismc_base::Result;
use prismc_ir::{Flags, Hint, Op, Scalar, Type, Value, Values};
use spirv::{MemoryAccess, Op as Spirv};

use super::arenas::Home;
use super::layout::{self, alignment_at, size_of};
use super::memory::Pointer;
use super::tracing::promised_alignment;
use super::work_items;
use crate::binary::Id;
use crate::context::Context;
use crate::error::{invalid, require, require_types};
use crate::formula::{evaluate, integer_of_width};
use crate::lift::atomics::Atomic;
use crate::types::Shape;

/// A longer copy is a loop.
const MOST_UNROLLED_PIECES: u64 = 64;

/// `None` if the op isn't pointer arithmetic.
pub(super) fn compute(context: &mut Context<'_, '_>, op: Spirv) -> Result<Option<Value>> {
    Ok(Some(match op {
        Spirv::AccessChain | Spirv::InBoundsAccessChain => chain(context, false)?,
        Spirv::PtrAccessChain | Spirv::InBoundsPtrAccessChain => chain(context, true)?,
        Spirv::PtrCastToGeneric | Spirv::GenericCastToPtr => Pointer::operand(context)?.address,
        Spirv::PtrEqual | Spirv::PtrNotEqual | Spirv::PtrDiff => {
            let (left, right) = (Pointer::operand(context)?, Pointer::operand(context)?);
            if op != Spirv::PtrDiff {
                return Ok(Some(context.builder.binary(
                    if op == Spirv::PtrEqual { Op::IEq } else { Op::INe },
                    left.address,
                    right.address,
                )));
            }
            let (size, scalar) =
                (layout::of(context, left.pointee)?.size.max(1) as i64, context.result_type()?.scalar);
            require_types(scalar.is_integer())?;
            evaluate(&mut context.builder, &[left.address, right.address], |x| {
                (x[0] - x[1]).binary(Op::SDiv, size).convert(Op::SConvert, scalar)
            })
        }
        _ => return Ok(None),
    }))
}

/// The next operand, as a count of bytes: so many times `stride`, which may be negative.
pub(super) fn distance(context: &mut Context<'_, '_>, stride: u64) -> Result<Value> {
    let index = context.integer()?;
    Ok(evaluate(&mut context.builder, &[index], |x| x[0].convert(Op::SConvert, Scalar::I64) * stride as i64))
}

fn chain(context: &mut Context<'_, '_>, has_element: bool) -> Result<Value> {
    let Pointer { mut address, pointee: mut ty, .. } = Pointer::operand(context)?;
    if has_element {
        let distance = distance(context, layout::of(context, ty)?.size)?;
        address = context.builder.binary(Op::IAdd, address, distance);
    }
    while !context.operands.is_empty() {
        let distance = match context.types.shape(ty)? {
            Shape::Array { element, .. } | Shape::Lanes { component: element, .. } => {
                ty = element;
                distance(context, layout::of(context, element)?.size)?
            }
            Shape::Struct { .. } => {
                let member = context.constant()?;
                let (outer, inner) = (ty, context.types.child(ty, member)?.0);
                ty = inner;
                context.builder.bits(Type::I64, layout::of(context, outer)?.offsets[member as usize])
            }
            _ => return Err(invalid("an index goes into a type that has no parts")),
        };
        address = context.builder.binary(Op::IAdd, address, distance);
    }
    Ok(address)
}

pub(super) fn load(context: &mut Context<'_, '_>, id: Id) -> Result<Values> {
    if context.operands.0.first().is_some_and(|&variable| work_items::is_size(context, variable)) {
        context.kernel.sizes.insert(id);
    }
    let pointer = Pointer {
        alignment: promised_alignment(context.operands.0.get(1..).unwrap_or_default()),
        ..Pointer::operand(context)?
    };
    context.types.require_same(context.result, pointer.pointee)?;
    note_volatile(context);
    let (runs, pointer) = (layout::runs(context, pointer.pointee)?, with_alignment(context, pointer)?);
    pointer.load(context, &runs)
}

pub(super) fn store(context: &mut Context<'_, '_>) -> Result<()> {
    let pointer = Pointer::operand(context)?;
    let leaves = context.aggregate_of(pointer.pointee)?;
    note_volatile(context);
    store_value(context, Pointer { alignment: promised_alignment(context.operands.0), ..pointer }, &leaves)
}

/// The next operand is the optional mask of a load or a store.
fn note_volatile(context: &mut Context<'_, '_>) {
    let mask = MemoryAccess::from_bits_retain(context.operands.0.first().copied().unwrap_or(0));
    context.builder.flags.set(Flags::VOLATILE, mask.contains(MemoryAccess::VOLATILE));
}

/// `leaves` are those of the pointee's type.
pub(super) fn store_value(context: &mut Context<'_, '_>, pointer: Pointer, leaves: &[Value]) -> Result<()> {
    let (runs, pointer) = (layout::runs(context, pointer.pointee)?, with_alignment(context, pointer)?);
    pointer.store(context, &runs, leaves)
}

/// Without a promise, a pointer is aligned as its pointee is.
fn with_alignment(context: &Context<'_, '_>, pointer: Pointer) -> Result<Pointer> {
    Ok(Pointer {
        alignment: pointer.alignment.or(Some(layout::of(context, pointer.pointee)?.alignment)),
        ..pointer
    })
}

pub(super) fn atomic(context: &mut Context<'_, '_>, op: Spirv) -> Result<Value> {
    let pointer = Pointer::operand(context)?;
    let ty = context.types.leaf(pointer.pointee)?;
    require(op != Spirv::AtomicFAddEXT, "a kernel's atomics work on integers")?;
    let mut atomic = Atomic::read(context, op, ty)?;
    atomic.value = context.builder.convert(Op::Bitcast, atomic.value, integer_of_width(ty.scalar.bits()));
    let old = pointer.atomic(context, &atomic)?;
    Ok(context.builder.convert(Op::Bitcast, old, ty.scalar))
}

pub(super) fn copy(context: &mut Context<'_, '_>, op: Spirv) -> Result<()> {
    let (target, source) = (Pointer::operand(context)?, Pointer::operand(context)?);
    if op == Spirv::CopyMemory {
        return copy_value(
            context,
            Pointer { alignment: promised_alignment(context.operands.0), ..target },
            source,
        );
    }
    let size = context.integer()?;
    let size = context.builder.convert(Op::UConvert, size, Scalar::I64);
    copy_bytes(context, [target, source], size, promised_alignment(context.operands.0).unwrap_or(1))
}

/// Copies the target's pointee.
pub(super) fn copy_value(context: &mut Context<'_, '_>, target: Pointer, source: Pointer) -> Result<()> {
    let layout = layout::of(context, target.pointee)?;
    let (size, alignment) = (layout.size, target.alignment.unwrap_or(layout.alignment));
    let size = context.builder.bits(Type::I64, size);
    copy_bytes(context, [target, source], size, alignment)
}

fn copy_bytes(
    context: &mut Context<'_, '_>,
    pointers: [Pointer; 2],
    size: Value,
    alignment: u32,
) -> Result<()> {
    let known = context.builder.known(size);
    // A step covers whole elements at both ends, and no more.
    let mut widest = 1;
    for pointer in pointers {
        for home in context.kernel.arenas.homes(pointer)? {
            widest = widest.max(match home {
                Home::Arena(class, space) => size_of(context.kernel.arenas.element(class, space)),
                Home::Device => size_of(Scalar::I64),
            });
        }
    }
    let step = alignment_at(alignment, known.unwrap_or(1)).min(widest);
    let piece = [(0, Type::new(integer_of_width(8 * step), 1))];
    let copy_piece = |context: &mut Context<'_, '_>, offset: Value| {
        let [target, source] = pointers.map(|pointer| Pointer {
            address: context.builder.binary(Op::IAdd, pointer.address, offset),
            alignment: Some(step),
            ..pointer
        });
        let value = source.load(context, &piece)?;
        target.store(context, &piece, &value)
    };
    if let Some(size) = known.filter(|&size| size / u64::from(step) <= MOST_UNROLLED_PIECES) {
        return (0..size).step_by(step as usize).try_for_each(|offset| {
            let offset = context.builder.bits(Type::I64, offset);
            copy_piece(context, offset)
        });
    }
    let (zero, label) = (context.builder.zero(Type::I64), context.builder.begin_loop(Hint::None));
    let offset = context.builder.parameter(Type::I64, Some(zero));
    let is_done = context.builder.binary(Op::UGe, offset, size);
    context.builder.exit_if(is_done, label);
    copy_piece(context, offset)?;
    let next = context.builder.with_bits(Op::IAdd, offset, step.into());
    context.builder.continue_loop(label, &[next]);
    context.builder.end();
    Ok(())
}
