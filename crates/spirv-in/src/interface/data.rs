//! SPIR-V's types as the types of memory.
//!
//! A buffer's layout is held to the scalar rules, which are the loosest that Vulkan has.

use prismc_base::{Result, sort_by_key};
use prismc_ir::{Data, DataId, Member, Scalar, Type};
use rustc_hash::FxHashMap;
use spirv::Decoration;

use crate::annotations::Target;
use crate::binary::Id;
use crate::context::Context;
use crate::error::{invalid, require, unsupported};
use crate::types::{MatrixLayout, Shape};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Memory {
    /// It may hold resources.
    Own,
    Plain,
    Buffer(MatrixLayout),
}

#[derive(Clone, Copy)]
pub(super) struct Translation {
    pub(super) data: DataId,
    /// In a buffer, the bytes from the first to the last that it occupies. A runtime array counts as empty.
    pub(super) size: u64,
    alignment: u32,
    /// Whether it ends in a runtime array.
    pub(super) is_open: bool,
}

pub(super) type Translations = FxHashMap<(Id, Memory), Translation>;

/// For a variable that only one invocation sees.
pub(crate) fn own_data(context: &mut Context<'_, '_>, id: Id) -> Result<DataId> {
    Ok(translate(context, id, Memory::Own)?.data)
}

/// For other memory without a layout.
pub(crate) fn plain_data(context: &mut Context<'_, '_>, id: Id) -> Result<DataId> {
    Ok(translate(context, id, Memory::Plain)?.data)
}

pub(super) fn buffer_data(context: &mut Context<'_, '_>, id: Id) -> Result<Translation> {
    translate(context, id, Memory::Buffer(MatrixLayout::default()))
}

fn translate(context: &mut Context<'_, '_>, id: Id, memory: Memory) -> Result<Translation> {
    if let Some(&known) = context.interface.data.get(&(id, memory)) {
        return Ok(known);
    }
    let translation = match (context.types.shape(id)?, memory) {
        (Shape::Leaf { ty, .. }, Memory::Buffer(_)) if ty.scalar == Scalar::Bool => {
            return Err(invalid("a buffer holds a `bool`"));
        }
        (Shape::Leaf { ty, signed, .. }, _) => leaf(context, ty, signed),
        (Shape::Pointer { .. }, _) if context.types.is_logical_pointer(id) => {
            return Err(unsupported("a variable pointer"));
        }
        (Shape::Pointer { .. }, _) => leaf(context, Type::I64, false),
        (Shape::Image { .. } | Shape::Sampler | Shape::AccelerationStructure, Memory::Own) => {
            leaf(context, Type::HANDLE, false)
        }
        (Shape::Matrix { column, columns }, _) => {
            let ty = context.types.leaf(column)?;
            let layout = if let Memory::Buffer(layout) = memory { Some(layout) } else { None };
            let (lanes, length) = match layout.is_some_and(|layout| layout.is_row_major) {
                true => (columns as u8, ty.lanes.into()),
                false => (ty.lanes, columns),
            };
            let vector = leaf(context, ty.with_lanes(lanes), false);
            array(context, vector, length, layout.map(|layout| layout.stride), true)?
        }
        (Shape::Array { element, length }, _) => {
            let stride = matches!(memory, Memory::Buffer(_))
                .then(|| context.annotations.get(id, Decoration::ArrayStride).unwrap_or(0));
            let element = translate(context, element, memory)?;
            let mut array = array(context, element, length, stride, false)?;
            if let Some(steps) = context.types.specialized.get(&id) {
                array.data = context.builder.module.data.specialize(array.data, steps.clone());
            }
            array
        }
        (Shape::Struct { count, .. }, _) => structure(context, id, count, memory)?,
        _ => return Err(unsupported(format_args!("the type %{id}, in this kind of memory,"))),
    };
    context.interface.data.insert((id, memory), translation);
    Ok(translation)
}

fn leaf(context: &mut Context<'_, '_>, ty: Type, signed: bool) -> Translation {
    let (data, alignment) =
        (context.builder.module.data.intern(Data::Leaf { ty, signed }), (ty.scalar.bits() / 8).max(1));
    Translation { data, size: (alignment * u32::from(ty.lanes)).into(), alignment, is_open: false }
}

/// Only an array in a buffer has a stride.
fn array(
    context: &mut Context<'_, '_>,
    element: Translation,
    length: u32,
    stride: Option<u32>,
    matrix: bool,
) -> Result<Translation> {
    require(
        !element.is_open && (length > 0 || stride.is_some()),
        "a runtime array stands only at a buffer's end",
    )?;
    let fits = |stride: u32| {
        stride > 0 && stride.is_multiple_of(element.alignment) && u64::from(stride) >= element.size
    };
    require(stride.is_none_or(fits), "the stride of an array or a matrix doesn't fit its elements")?;
    let stride = stride.unwrap_or(0);
    let data =
        context.builder.module.data.intern(Data::Array { element: element.data, length, stride, matrix });
    let size = u64::from(length).checked_sub(1).map_or(0, |last| last * u64::from(stride) + element.size);
    require(size <= u32::MAX.into(), "an array is larger than any buffer")?;
    Ok(Translation { data, size, alignment: element.alignment, is_open: length == 0 })
}

fn structure(context: &mut Context<'_, '_>, id: Id, count: u32, memory: Memory) -> Result<Translation> {
    let (shape, is_buffer) = (context.types.shape(id)?, matches!(memory, Memory::Buffer(_)));
    context.spend(count as usize)?;
    let (mut members, mut extents) = (Vec::new(), Vec::new());
    for index in 0..count {
        let member = context.types.members(shape)[index as usize];
        let part =
            translate(context, member.ty, if is_buffer { Memory::Buffer(member.matrix) } else { memory })?;
        let offset = if is_buffer {
            member.offset.ok_or_else(|| invalid("a member of a buffer has no offset"))?
        } else {
            0
        };
        let is_array = matches!(context.types.shape(member.ty)?, Shape::Array { .. });
        require(
            !part.is_open || is_array && index + 1 == count,
            "a runtime array stands only at a buffer's end",
        )?;
        require(offset.is_multiple_of(part.alignment), "the offset of a member is not aligned")?;
        members.push(Member {
            name: context.annotations.name(Target(id, Some(index))).to_owned(),
            data: part.data,
            offset,
        });
        extents.push((u64::from(offset), part));
    }
    sort_by_key(&mut extents, |&(offset, _)| offset);
    let ends_before =
        |pair: &[(u64, Translation)]| !pair[0].1.is_open && pair[0].0 + pair[0].1.size <= pair[1].0;
    require(!is_buffer || extents.windows(2).all(ends_before), "members of a buffer overlap")?;
    let data = context
        .builder
        .module
        .data
        .intern(Data::Struct { name: context.annotations.name(id).to_owned(), members });
    let alignment = extents.iter().map(|(_, part)| part.alignment).max().unwrap_or(1);
    let (size, is_open) =
        extents.last().map_or((0, false), |(offset, part)| (offset + part.size, part.is_open));
    Ok(Translation { data, size, alignment, is_open })
}
