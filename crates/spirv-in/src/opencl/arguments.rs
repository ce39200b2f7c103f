//! How values reach a kernel from the application, and a function from its caller.
//!
//! All of a kernel's arguments lie in one block, after the global offset and the count of dimensions. A `local`
//! argument has no place there, only a size, which is a specialization constant.

use prismc_base::Result;
use prismc_ir::{
    Argument, ArgumentKind, Data, Member, Resource, ResourceKind, Scalar, Slot, Storage, Type, Value, Values,
    VariableId,
};
use smallvec::smallvec;
use spirv::{Decoration, StorageClass};

use super::layout::{self, size_of};
use super::memory::{Pointer, join, split};
use super::work_items::{GROUP_SIZE_IDS, specialization};
use super::{arenas, pointers};
use crate::binary::Id;
use crate::calls;
use crate::context::Context;
use crate::error::{require, unsupported};
use crate::types::Shape;

pub(super) const OFFSET_MEMBER: u32 = 0;
pub(super) const DIMENSIONS_MEMBER: u32 = 1;

/// Every Vulkan device has so many bytes of push constants.
const PUSH_CONSTANT_BYTES: u32 = 128;
pub(super) const WORD: u32 = 4;
const LARGEST_ALIGNMENT: u32 = 16;
const DEFAULT_LOCAL_BYTES: u32 = 16;

pub(super) struct Arguments {
    pub(super) block: VariableId,
    /// Each with the type and the id of its parameter.
    list: Vec<((Id, Id), Passing)>,
}

#[derive(Clone, Copy)]
enum Passing {
    /// A member of the block that has the argument's own type.
    Typed(u32, Type),
    /// A member of the block that is an array of so many words.
    Words(u32, u32),
    /// With its size in bytes.
    Local(Value),
}

/// The block, as it is being laid out.
#[derive(Default)]
struct Block {
    members: Vec<Member>,
    size: u32,
}

impl Block {
    /// Adds a `ty`, or so many `words`. Returns the member's number.
    fn add(&mut self, context: &mut Context<'_, '_>, name: &str, ty: Type, words: Option<u32>) -> u32 {
        let table = &mut context.builder.module.data;
        let element = table.leaf(ty);
        let data = words.map_or(element, |length| {
            table.intern(Data::Array { element, length, stride: WORD, matrix: false })
        });
        self.members.push(Member { name: name.to_owned(), data, offset: self.size });
        self.size += words.unwrap_or(ty.lanes.into()) * size_of(ty.scalar);
        self.members.len() as u32 - 1
    }

    fn add_argument(
        &mut self,
        context: &mut Context<'_, '_>,
        name: &str,
        ty: Id,
        kind: ArgumentKind,
    ) -> Result<Passing> {
        let (layout, shape) = (layout::of(context, ty)?.clone(), context.types.shape(ty)?);
        let (offset, size) =
            (self.size.next_multiple_of(layout.alignment.clamp(WORD, LARGEST_ALIGNMENT)), layout.size as u32);
        let words = size.div_ceil(WORD).max(1);
        context.spend(words as usize)?;
        let lanes = match shape {
            Shape::Leaf { .. } | Shape::Pointer { .. } => Some(1),
            Shape::Lanes { count: count @ ..=4, .. } => Some(count as u8),
            _ => None,
        };
        self.size = offset;
        let passing = match layout.scalar.filter(|scalar| scalar.bits() >= 32).zip(lanes) {
            Some((scalar, lanes)) => Passing::Typed(
                self.add(context, name, Type::new(scalar, lanes), None),
                Type::new(scalar, lanes),
            ),
            None => Passing::Words(self.add(context, name, Type::I32, Some(words)), words),
        };
        self.size = offset + words * WORD;
        let argument = Argument { kind, offset: Some(offset), size: Some(size), size_constant: None };
        context.builder.module.settings.arguments.push(argument);
        Ok(passing)
    }
}

/// Whether a pointer parameter stands for a copy of its pointee.
pub(super) fn is_copy(context: &Context<'_, '_>, parameter: Id) -> bool {
    context.annotations.has(parameter, Decoration::FuncParamAttr)
}

impl Arguments {
    pub(super) fn new(context: &mut Context<'_, '_>) -> Result<Arguments> {
        let (mut block, mut list) = (Block::default(), Vec::new());
        block.add(context, "global_offset", Type::I32.with_lanes(3), None);
        block.add(context, "work_dim", Type::I32, None);
        for (position, (ty, id)) in (0..).zip(context.sections.parameters(context.entry.function)) {
            let name = format!("arg{position}");
            let passing = match context.types.shape(ty)? {
                Shape::Pointer { class: StorageClass::Function, pointee } if is_copy(context, id) => {
                    require(
                        matches!(context.types.shape(pointee)?, Shape::Struct { .. }),
                        "only a struct is passed as a copy",
                    )?;
                    block.add_argument(context, &name, pointee, ArgumentKind::Value)?
                }
                Shape::Pointer { class: StorageClass::CrossWorkgroup, .. } => {
                    block.add_argument(context, &name, ty, ArgumentKind::Global)?
                }
                Shape::Pointer { class: StorageClass::UniformConstant, .. } => {
                    block.add_argument(context, &name, ty, ArgumentKind::Constant)?
                }
                Shape::Pointer { class: StorageClass::Workgroup, .. } if !is_copy(context, id) => {
                    let id = GROUP_SIZE_IDS.len() as u32 + position;
                    let argument = Argument {
                        kind: ArgumentKind::Local,
                        size_constant: Some(id),
                        ..Argument::default()
                    };
                    context.builder.module.settings.arguments.push(argument);
                    Passing::Local(specialization(
                        &mut context.builder,
                        &format!("{name}_size"),
                        id,
                        DEFAULT_LOCAL_BYTES,
                    ))
                }
                Shape::Pointer { class, .. } => {
                    return Err(unsupported(format_args!("an argument that points to {class:?} storage")));
                }
                _ => block.add_argument(context, &name, ty, ArgumentKind::Value)?,
            };
            list.push(((ty, id), passing));
        }
        let Block { members, size } = block;
        let (kind, slot) = match size {
            ..=PUSH_CONSTANT_BYTES => (ResourceKind::PushConstants, None),
            _ => (ResourceKind::StorageBuffer, Some(Slot { set: 0, binding: 0 })),
        };
        let (module, resource) =
            (&mut context.builder.module, Resource { kind, slot, size, ..Resource::default() });
        let data = module.data.intern(Data::Struct { name: "Arguments".to_owned(), members });
        Ok(Arguments {
            block: module.add_variable("arguments", data, Storage::Resource(Box::new(resource))),
            list,
        })
    }

    pub(super) fn local_sizes(&self) -> Vec<(Id, Value)> {
        let size = |&((_, id), passing): &(_, Passing)| {
            if let Passing::Local(size) = passing { Some((id, size)) } else { None }
        };
        self.list.iter().filter_map(size).collect()
    }

    /// The leaves of each parameter.
    pub(super) fn load(&self, context: &mut Context<'_, '_>) -> Result<Vec<Values>> {
        self.list.iter().map(|&(parameter, passing)| self.load_one(context, parameter, passing)).collect()
    }

    fn load_one(
        &self,
        context: &mut Context<'_, '_>,
        (ty, id): (Id, Id),
        passing: Passing,
    ) -> Result<Values> {
        let builder = &mut context.builder;
        let words: Values = match passing {
            Passing::Local(_) => return Ok(smallvec![arenas::begin_variable(context, id)?]),
            Passing::Typed(member, ty) => {
                let member = builder.u32(member);
                let whole = builder.load(ty, self.block, &[member]);
                return Ok((0..ty.lanes).map(|lane| builder.lane(whole, lane)).collect());
            }
            Passing::Words(member, count) => {
                let word = |index| {
                    let path = [builder.u32(member), builder.u32(index)];
                    builder.load(Type::I32, self.block, &path)
                };
                (0..count).map(word).collect()
            }
        };
        if is_copy(context, id) {
            let address = arenas::begin_variable(context, id)?;
            let runs: Vec<_> = layout::row(Scalar::I32, words.len() as u32, 0).collect();
            Pointer::new(context, (ty, id), address)?.store(context, &runs, &words)?;
            return Ok(smallvec![address]);
        }
        let (grain, runs) = (layout::of(context, ty)?.grain.min(WORD), layout::runs(context, ty)?);
        let pieces: Values =
            words.into_iter().flat_map(|word| split(&mut context.builder, word, grain)).collect();
        let mut leaves = Values::new();
        for (offset, ty) in runs {
            let scalars =
                pieces[(offset / u64::from(grain)) as usize..].chunks((size_of(ty.scalar) / grain) as usize);
            leaves.extend(
                scalars.take(ty.lanes.into()).map(|pieces| join(&mut context.builder, pieces, ty.scalar)),
            );
        }
        Ok(leaves)
    }
}

/// The current instruction, a call. The caller makes the copies of what is passed by value.
pub(super) fn call(context: &mut Context<'_, '_>) -> Result<Values> {
    calls::lift_call(context, |context, (ty, id)| {
        if !is_copy(context, id) {
            return Ok((context.aggregate_of(ty)?, None));
        }
        let (source, address) = (Pointer::operand(context)?, arenas::begin_variable(context, id)?);
        let copy = Pointer::new(context, (ty, id), address)?;
        require(copy.storage == StorageClass::Function, "a copy of an argument is private")?;
        pointers::copy_value(context, copy, source)?;
        Ok((smallvec![address], None))
    })
}
