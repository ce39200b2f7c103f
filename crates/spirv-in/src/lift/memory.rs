//! Variables, access chains, loads and stores.

use prismc_base::Result;
use prismc_ir::{Data, Detail, Op, Scalar, Type};
use spirv::{Decoration, MemoryAccess, Op as Spirv, StorageClass};

use super::{Lifted, images, one};
use crate::binary::Id;
use crate::context::Context;
use crate::error::{invalid, require, unsupported};
use crate::globals;
use crate::pointers::{Place, Root};
use crate::types::Shape;

/// An instruction whose result is a logical pointer.
pub(super) fn define_pointer(context: &mut Context<'_, '_>, op: Spirv, id: Id) -> Result<()> {
    let mut place = match op {
        Spirv::Variable => return globals::declare_variable(context, id),
        Spirv::CopyObject | Spirv::AccessChain | Spirv::InBoundsAccessChain => chain(context, op)?,
        Spirv::ImageTexelPointer => images::texel_pointer(context)?,
        _ => return Err(unsupported("a variable pointer")),
    };
    require(place.pointer.root != Root::Address, "a physical pointer stands for a logical one")?;
    place.pointer.is_non_uniform |= context.annotations.has(id, Decoration::NonUniform);
    context.values.define(&mut context.builder, (context.result, id), place.path, Some(place.pointer))
}

pub(super) fn lift(context: &mut Context<'_, '_>, op: Spirv, id: Id) -> Lifted {
    match op {
        Spirv::Load => {
            let mut place = Place::operand(context)?;
            place.pointer.is_non_uniform |= context.annotations.has(id, Decoration::NonUniform);
            place.pointer.is_volatile |= is_volatile(context).unwrap_or(false);
            context.types.require_same(context.result, place.pointer.pointee)?;
            place.load(context).map(Some)
        }
        Spirv::AccessChain | Spirv::InBoundsAccessChain | Spirv::PtrAccessChain => {
            let place = chain(context, op)?;
            require(place.pointer.root == Root::Address, "a logical pointer stands for a physical one")?;
            context.values.note_pointer(id, place.pointer)?;
            Ok(Some(place.path))
        }
        Spirv::ArrayLength => array_length(context),
        _ => Ok(None),
    }
}

fn chain(context: &mut Context<'_, '_>, op: Spirv) -> Result<Place> {
    let base = context.operands.0.first().copied().unwrap_or_default();
    let mut place = Place::operand(context)?;
    if op == Spirv::PtrAccessChain {
        require(place.pointer.root == Root::Address, "a logical pointer stands for a physical one")?;
        let stride = context.annotations.get(context.values.get(base)?.ty, Decoration::ArrayStride);
        let element = context.value_that(|ty| ty.scalar.is_integer() && ty.lanes == 1)?;
        place.advance(context, element, stride.unwrap_or(0))?;
    }
    while let Some(&index) = context.operands.0.first() {
        place.pointer.is_non_uniform |= context.annotations.has(index, Decoration::NonUniform);
        let index = match place.pointer.root {
            Root::Address => context.value_that(|ty| ty.scalar.is_integer() && ty.lanes == 1)?,
            _ => context.index()?,
        };
        place.step(context, index)?;
    }
    match context.types.shape(context.result)? {
        Shape::Pointer { pointee, .. } => {
            context.types.require_same(pointee, place.pointer.pointee).map(|()| place)
        }
        _ => Err(invalid("the result is not a pointer")),
    }
}

fn array_length(context: &mut Context<'_, '_>) -> Lifted {
    let (place, member) = (Place::operand(context)?, context.operands.word()?);
    let (handle, path) = place.handle(context)?;
    let (function, module) = (&context.builder.function, &*context.builder.module);
    let buffer = function.resource(handle).map(|buffer| module.variables[buffer.variable].data);
    let array =
        buffer.and_then(|data| module.data.child(data, member.into())).map(|array| &module.data[array]);
    let is_buffer = matches!(place.pointer.class, StorageClass::StorageBuffer | StorageClass::Uniform);
    let fits = is_buffer && path.is_empty() && matches!(array, Some(Data::Array { length: 0, .. }));
    require(fits, "the member is not a buffer's runtime array")?;
    let length = context.builder.emit(Op::BufferLength, Type::I32, &[handle], Detail::None);
    let scalar = if context.result_type()? == Type::I64 { Scalar::I64 } else { Scalar::I32 };
    one(context.builder.convert(Op::UConvert, length, scalar))
}

pub(super) fn store(context: &mut Context<'_, '_>) -> Result<()> {
    let mut place = Place::operand(context)?;
    let leaves = context.aggregate_of(place.pointer.pointee)?;
    place.pointer.is_volatile |= is_volatile(context).unwrap_or(false);
    place.store(context, &leaves)
}

pub(super) fn copy(context: &mut Context<'_, '_>) -> Result<()> {
    let (mut target, mut source) = (Place::operand(context)?, Place::operand(context)?);
    // The source shares the target's mask, unless it has its own.
    let first = is_volatile(context).unwrap_or(false);
    target.pointer.is_volatile |= first;
    source.pointer.is_volatile |= is_volatile(context).unwrap_or(first);
    context.types.require_same(source.pointer.pointee, target.pointer.pointee)?;
    let leaves = source.load(context)?;
    target.store(context, &leaves)
}

/// Reads the mask of an access, if there is one. The IR has no scopes, so an access in a scope is volatile too.
fn is_volatile(context: &mut Context<'_, '_>) -> Option<bool> {
    let mask = MemoryAccess::from_bits_retain(context.operands.optional()?);
    let scoped = MemoryAccess::MAKE_POINTER_AVAILABLE | MemoryAccess::MAKE_POINTER_VISIBLE;
    // Each of these has one operand.
    for _ in 0..(mask & (MemoryAccess::ALIGNED | scoped)).bits().count_ones() {
        context.operands.optional();
    }
    Some(mask.intersects(MemoryAccess::VOLATILE | scoped))
}
