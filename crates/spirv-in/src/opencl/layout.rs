//! Where the parts of a type lie in memory, by the rules of OpenCL C.

use std::rc::Rc;

use prismc_base::{Result, Span};
use prismc_ir::{Scalar, Type};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::Decoration;

use crate::binary::Id;
use crate::context::Context;
use crate::error::invalid;
use crate::limits;
use crate::types::Shape;

pub(super) type Layouts = FxHashMap<Id, Layout>;

#[derive(Clone)]
pub(super) struct Layout {
    pub(super) size: u64,
    pub(super) alignment: u32,
    /// The size of its smallest scalar, or 1 if something in it is packed.
    pub(super) grain: u32,
    /// The type of all its scalars, if they agree.
    pub(super) scalar: Option<Scalar>,
    pub(super) has_pointers: bool,
    pub(super) has_numbers: bool,
    /// Of a struct's members.
    pub(super) offsets: Rc<[u64]>,
}

/// Up to four scalars that lie side by side, and where they start.
pub(super) type Run = (u64, Type);

/// A `bool` takes a byte.
pub(super) fn size_of(scalar: Scalar) -> u32 {
    scalar.bits().div_ceil(8)
}

/// The alignment of what lies `offset` bytes after something with `alignment`.
pub(super) fn alignment_at(alignment: u32, offset: u64) -> u32 {
    1 << (offset | u64::from(alignment)).trailing_zeros()
}

pub(super) fn of<'c>(context: &'c Context<'_, '_>, ty: Id) -> Result<&'c Layout> {
    context.types.shape(ty)?;
    context.kernel.layouts.get(&ty).ok_or_else(|| invalid(format!("the type %{ty} has no size")))
}

/// None for what never lies in memory. The layouts of the type's parts are known.
pub(super) fn compute(context: &Context<'_, '_>, id: Id, shape: Shape) -> Result<Option<Layout>> {
    let single = |scalar: Scalar, is_pointer: bool| {
        let (size, offsets) = (size_of(scalar), Rc::default());
        let (has_pointers, has_numbers) = (is_pointer, !is_pointer);
        Layout {
            size: size.into(),
            alignment: size,
            grain: size,
            scalar: Some(scalar),
            has_pointers,
            has_numbers,
            offsets,
        }
    };
    let layout = match shape {
        Shape::Leaf { ty, .. } => single(ty.scalar, false),
        Shape::Pointer { .. } => single(Scalar::I64, true),
        Shape::Lanes { component, count } => {
            let lane = of(context, component)?;
            let size = lane.alignment * count.next_power_of_two();
            Layout { size: size.into(), alignment: size, ..lane.clone() }
        }
        Shape::Array { element, length } => {
            let element = of(context, element)?;
            Layout { size: element.size * u64::from(length), ..element.clone() }
        }
        Shape::Struct { .. } => structure(context, shape, context.annotations.has(id, Decoration::CPacked))?,
        _ => return Ok(None),
    };
    limits::KERNEL_BYTES.check(layout.size.min(u32::MAX.into()) as usize, Span::NONE)?;
    Ok(Some(layout))
}

fn structure(context: &Context<'_, '_>, shape: Shape, is_packed: bool) -> Result<Layout> {
    let members = context.types.members(shape).iter().map(|member| of(context, member.ty));
    let members = members.collect::<Result<Vec<_>>>()?;
    let alignment_of = |member: &Layout| if is_packed { 1 } else { member.alignment };
    let mut size = 0u64;
    let place = |member: &&Layout| {
        let offset = size.next_multiple_of(alignment_of(member).into());
        size = offset + member.size;
        offset
    };
    let offsets = members.iter().map(place).collect();
    let alignment = members.iter().map(|member| alignment_of(member)).max().unwrap_or(1);
    let first = members.first().and_then(|first| first.scalar);
    Ok(Layout {
        size: size.next_multiple_of(alignment.into()),
        alignment,
        grain: members.iter().map(|member| member.grain).fold(alignment, u32::min),
        scalar: first.filter(|_| members.iter().all(|member| member.scalar == first)),
        has_pointers: members.iter().any(|member| member.has_pointers),
        has_numbers: members.iter().any(|member| member.has_numbers),
        offsets,
    })
}

/// The leaves of a type, in order.
pub(super) fn runs(context: &mut Context<'_, '_>, ty: Id) -> Result<SmallVec<[Run; 4]>> {
    context.spend(context.types.parts(ty)? - 1)?;
    let mut runs = SmallVec::new();
    push_runs(context, ty, 0, &mut runs).map(|()| runs)
}

/// So many scalars in a row.
pub(super) fn row(scalar: Scalar, count: u32, offset: u64) -> impl Iterator<Item = Run> {
    let run = move |first: u32| {
        (offset + u64::from(first * size_of(scalar)), Type::new(scalar, (count - first).min(4) as u8))
    };
    (0..count).step_by(4).map(run)
}

fn push_runs(context: &Context<'_, '_>, ty: Id, offset: u64, runs: &mut SmallVec<[Run; 4]>) -> Result<()> {
    match context.types.shape(ty)? {
        Shape::Lanes { component, count } => {
            runs.extend(row(context.types.leaf(component)?.scalar, count, offset))
        }
        Shape::Array { element, length } => {
            let stride = of(context, element)?.size;
            (0..length.into())
                .try_for_each(|index: u64| push_runs(context, element, offset + index * stride, runs))?;
        }
        shape @ Shape::Struct { .. } => {
            let mut members = context.types.members(shape).iter().zip(of(context, ty)?.offsets.iter());
            members.try_for_each(|(member, start)| push_runs(context, member.ty, offset + start, runs))?;
        }
        _ => runs.push((offset, context.types.leaf(ty)?)),
    }
    Ok(())
}
