//! The arrays that hold a kernel's variables: one for each class of pointers and each kind of memory.
//!
//! An arena's elements are as large as every access to it allows, and have that access's type if all agree. So a
//! variable whose address goes nowhere gets an array of its own type, with constant indices, and the passes turn that
//! into plain values.

use prismc_base::{Result, Span};
use prismc_ir::{Constant, Detail, Op, Scalar, Storage, Type, Value, VariableId};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use spirv::{Decoration, StorageClass};

use super::arguments::WORD;
use super::layout::{self, size_of};
use super::memory::Pointer;
use super::tracing::{AccessKind, Class, Classes, ESCAPED, Variable};
use crate::binary::Id;
use crate::context::Context;
use crate::error::{invalid, unsupported};
use crate::formula::{evaluate, integer_of_width};
use crate::lengths::Length;
use crate::limits;

/// What the size of a `local` argument is rounded up to.
const ARGUMENT_ALIGNMENT: i64 = 16;
/// In bytes.
const LARGEST_ELEMENT: u32 = 8;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Space {
    Private,
    Shared,
    /// Program-scope constants.
    Table,
}

impl Space {
    const ALL: [Space; 3] = [Space::Private, Space::Shared, Space::Table];

    fn of(storage: StorageClass) -> Option<Space> {
        match storage {
            StorageClass::Function | StorageClass::Input => Some(Space::Private),
            StorageClass::Workgroup => Some(Space::Shared),
            StorageClass::UniformConstant => Some(Space::Table),
            _ => None,
        }
    }

    fn is_reached_by(self, storage: StorageClass) -> bool {
        storage == StorageClass::Generic || Space::of(storage) == Some(self)
    }

    /// The high half of an address, which no device's memory has. The low half is the offset.
    pub(super) fn tag(self) -> u64 {
        0x7f00_0001 + self as u64
    }
}

/// Where a pointer may point.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Home {
    Device,
    Arena(Class, Space),
}

#[derive(Default)]
pub(super) struct Arenas {
    classes: Classes,
    arenas: FxHashMap<(Class, Space), Arena>,
    addresses: FxHashMap<Id, Value>,
    /// The classes that hold a pointer that the application gave.
    on_device: FxHashSet<Class>,
}

struct Arena {
    first: Variable,
    /// Whether all its variables belong to one function, and so end with its call.
    is_transient: bool,
    size: u64,
    /// Where the last `local` argument ends.
    end: Option<Value>,
    grain: u32,
    /// The type of the typed accesses: unknown, or that on which all agree.
    scalar: Option<Option<Scalar>>,
    /// The sizes of the atomics, as a mask.
    atomics: u32,
    contents: Vec<u8>,
    /// Of a table: unknown, or the byte that all its bytes are.
    only_byte: Option<Option<u8>>,
    array: Option<VariableId>,
}

impl Arena {
    fn element(&self) -> Scalar {
        let own_type =
            self.scalar.flatten().filter(|&scalar| scalar.bits() == 8 * self.grain && self.atomics == 0);
        own_type.unwrap_or(integer_of_width(8 * if self.atomics == 0 { self.grain } else { self.atomics }))
    }
}

impl Arenas {
    /// `local_sizes` has the bytes of each `local` argument.
    pub(super) fn new(
        context: &mut Context<'_, '_>,
        classes: Classes,
        local_sizes: &[(Id, Value)],
    ) -> Result<Arenas> {
        let mut this = Arenas { on_device: [ESCAPED].into_iter().collect(), ..Arenas::default() };
        for &variable in &classes.variables {
            this.place(context, classes.of(variable.id).expect("a variable is a pointer"), variable)?;
        }
        for &(id, size) in local_sizes {
            let arena = classes.of(id).and_then(|class| this.arenas.get_mut(&(class, Space::Shared)));
            let arena = arena.ok_or_else(|| invalid(format!("%{id} is defined twice")))?;
            let start = arena.end.unwrap_or_else(|| {
                context.builder.u32(arena.size.next_multiple_of(ARGUMENT_ALIGNMENT as u64) as u32)
            });
            let builder = &mut context.builder;
            arena.end = Some(evaluate(builder, &[start, size], |x| {
                ((x[1] + (ARGUMENT_ALIGNMENT - 1)) & -ARGUMENT_ALIGNMENT) + x[0]
            }));
            let tag = (Space::Shared.tag() << 32) as i64;
            this.addresses
                .insert(id, evaluate(builder, &[start], |x| x[0].convert(Op::UConvert, Scalar::I64) + tag));
        }
        for access in &classes.accesses {
            for space in Space::ALL.into_iter().filter(|space| space.is_reached_by(access.storage)) {
                let Some(arena) =
                    classes.of(access.pointer).and_then(|class| this.arenas.get_mut(&(class, space)))
                else {
                    continue;
                };
                arena.grain = arena.grain.min(access.grain);
                match access.kind {
                    AccessKind::Typed(scalar) => {
                        arena.scalar =
                            Some(scalar.filter(|_| arena.scalar.is_none_or(|known| known == scalar)))
                    }
                    AccessKind::Atomic if space == Space::Shared && access.grain >= 4 => {
                        arena.atomics |= access.grain
                    }
                    _ => {}
                }
                if arena.atomics.count_ones() > 1 {
                    return Err(unsupported(
                        "mixing 32-bit and 64-bit atomics through pointers to the same local memory",
                    ));
                }
            }
        }
        Ok(Arenas { classes, ..this })
    }

    fn place(&mut self, context: &mut Context<'_, '_>, class: Class, variable: Variable) -> Result<()> {
        let space = match Space::of(variable.storage) {
            None | Some(Space::Table) if variable.is_argument => {
                self.on_device.insert(class);
                return Ok(());
            }
            None => return Err(unsupported(format_args!("a variable in {:?} storage", variable.storage))),
            Some(space) => space,
        };
        let arena = self.arenas.entry((class, space)).or_insert_with(|| Arena {
            first: variable,
            is_transient: space == Space::Private,
            size: 0,
            end: None,
            grain: LARGEST_ELEMENT,
            scalar: None,
            atomics: 0,
            contents: Vec::new(),
            only_byte: None,
            array: None,
        });
        arena.is_transient &= variable.function == arena.first.function;
        if !variable.is_argument {
            let layout = layout::of(context, variable.pointee)?;
            let wanted = context
                .annotations
                .get(variable.id, Decoration::Alignment)
                .filter(|wanted| wanted.is_power_of_two());

            let offset = arena
                .size
                .next_multiple_of(layout.alignment.max(wanted.unwrap_or(0)).max(LARGEST_ELEMENT).into());
            // An argument that is a copy arrives in whole words.
            arena.size = offset + layout.size.max(1).next_multiple_of(WORD.into());
            limits::KERNEL_BYTES.check(arena.size.min(u32::MAX.into()) as usize, Span::NONE)?;
            self.addresses.insert(variable.id, context.builder.bits(Type::I64, space.tag() << 32 | offset));
        }
        Ok(())
    }

    pub(super) fn class(&self, pointer: Id) -> Option<Class> {
        self.classes.of(pointer)
    }

    /// Empty for a pointer that is always null.
    pub(super) fn homes(&self, pointer: Pointer) -> Result<SmallVec<[Home; 4]>> {
        let Some(class) = pointer.class else { return Ok(SmallVec::new()) };
        let is_there = |space: &Space| {
            space.is_reached_by(pointer.storage) && self.arenas.contains_key(&(class, *space))
        };
        let mut homes: SmallVec<_> =
            Space::ALL.into_iter().filter(is_there).map(|space| Home::Arena(class, space)).collect();
        let is_on_device = match pointer.storage {
            StorageClass::CrossWorkgroup => true,
            StorageClass::UniformConstant | StorageClass::Generic => self.on_device.contains(&class),
            _ => false,
        };
        homes.extend(is_on_device.then_some(Home::Device));
        if homes.is_empty() && class == ESCAPED {
            return Err(unsupported("a private or local pointer that can't be traced to a variable"));
        }
        Ok(homes)
    }

    pub(super) fn element(&self, class: Class, space: Space) -> Scalar {
        self.arenas[&(class, space)].element()
    }

    /// `memset` arrives as a copy from a table of one byte, which needs no array.
    pub(super) fn only_byte(&self, class: Class, space: Space) -> Option<u8> {
        self.arenas[&(class, space)].only_byte.flatten()
    }
}

/// Starts the life of a variable or of a `local` argument, and gives its address.
pub(super) fn begin_variable(context: &mut Context<'_, '_>, id: Id) -> Result<Value> {
    let arenas = &mut context.kernel.arenas;
    let (&address, class) = arenas
        .addresses
        .get(&id)
        .zip(arenas.classes.of(id))
        .ok_or_else(|| invalid("the type of a variable is a pointer"))?;
    if let Some(arena) = arenas
        .arenas
        .get_mut(&(class, Space::Private))
        .filter(|arena| arena.first.id == id && arena.is_transient)
    {
        arena.array = None;
        let array = array(context, class, Space::Private)?;
        context.builder.effect(Op::Declare, &[array.into()], Detail::None);
    }
    Ok(address)
}

/// Writes the initializer of a program-scope constant.
pub(super) fn fill_table(context: &mut Context<'_, '_>, pointer: Pointer, leaves: &[Value]) -> Result<()> {
    let (runs, start) =
        (layout::runs(context, pointer.pointee)?, context.builder.known(pointer.address).unwrap_or(0) as u32);
    let arena = pointer.class.and_then(|class| context.kernel.arenas.arenas.get_mut(&(class, Space::Table)));
    let arena = arena.ok_or_else(|| invalid("the variable is defined twice"))?;
    arena.contents.resize(arena.size as usize, 0);
    let lanes = |&(offset, ty): &layout::Run| {
        (0..ty.lanes).map(move |lane| offset + u64::from(lane) * u64::from(size_of(ty.scalar)))
    };
    for (offset, &leaf) in runs.iter().flat_map(lanes).zip(leaves) {
        let bits = context
            .builder
            .known(leaf)
            .ok_or_else(|| unsupported("an initializer that isn't a plain constant"))?;
        let (first, size) = (start as usize + offset as usize, size_of(leaf.ty().scalar) as usize);
        let bytes = arena
            .contents
            .get_mut(first..first + size)
            .ok_or_else(|| invalid("the variable is defined twice"))?;
        bytes.copy_from_slice(&bits.to_le_bytes()[..size]);
        let first = arena.only_byte.unwrap_or(Some(bytes[0]));
        arena.only_byte = Some(first.filter(|&first| bytes.iter().all(|&byte| byte == first)));
    }
    Ok(())
}

pub(super) fn array(context: &mut Context<'_, '_>, class: Class, space: Space) -> Result<VariableId> {
    let Arena { array, first, .. } = context.kernel.arenas.arenas[&(class, space)];
    if let Some(array) = array {
        return Ok(array);
    }
    let name = context.name(first.id)?;
    let (arena, builder) =
        (context.kernel.arenas.arenas.get_mut(&(class, space)).expect("it is a home"), &mut context.builder);
    let (ty, size) = (Type::new(arena.element(), 1), size_of(arena.element()));
    let length = match arena.end {
        Some(end) => {
            let length = evaluate(builder, &[end], |x| x[0] / i64::from(size));
            Length::of(builder, length)?
        }
        None => Length { default: arena.size.div_ceil(size.into()) as u32, steps: Vec::new() },
    };
    let element = builder.module.data.leaf(ty);
    let mut data = builder.module.data.array(element, length.default);
    if !length.steps.is_empty() {
        data = builder.module.data.specialize(data, length.steps);
    }
    let storage = match space {
        Space::Private => Storage::Local,
        Space::Shared => Storage::Shared,
        Space::Table => {
            arena.contents.resize((length.default * size) as usize, 0);
            let bits = |bytes: &[u8]| bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
            let leaf = |bytes| builder.constant(Constant::from_lanes(ty, |_| bits(bytes)));
            Storage::Table(arena.contents.chunks(size as usize).map(leaf).collect())
        }
    };
    Ok(*arena.array.insert(builder.module.add_variable(name, data, storage)))
}
