//! Loads and stores: index paths to access chains.

use prismc_base::Result;
use prismc_ir::{Access, Data, Detail, Flags, Instruction, Op, Storage, Type, Value};
use spirv::{Capability, MemoryAccess, Op as Spv, StorageClass};

use super::lanes::lane;
use super::{NO_VALUE, index_detail, system_values, traced, words};
use crate::binary::{Id, Ids, Leaf};
use crate::interface::layout::{Memory, require_storage};
use crate::interface::resources::{self, View};
use crate::interface::{builtins, variables};
use crate::writer::Writer;

/// A scalar or a vector in memory.
#[derive(Clone)]
pub(super) struct Place {
    pub(super) base: Id,
    pub(super) class: StorageClass,
    pub(super) steps: Ids,
    pub(super) leaf: Leaf,
    pub(super) non_uniform: bool,
}

impl Place {
    pub(super) fn pointer(&self, Writer { out, .. }: &mut Writer<'_>) -> Id {
        let ty = out.ty(self.leaf);
        let pointer = out.chain(self.class, ty, self.base, &self.steps);
        resources::mark(out, pointer, self.non_uniform)
    }

    /// A scalar that lies one step further.
    pub(super) fn part(&self, step: Id) -> Place {
        let mut part = Place { leaf: self.leaf.with_lanes(1), ..self.clone() };
        part.steps.push(step);
        part
    }

    pub(super) fn load(&self, writer: &mut Writer<'_>) -> Id {
        let pointer = self.pointer(writer);
        writer.out.emit(Spv::Load, self.leaf, &[pointer])
    }

    pub(super) fn store(&self, writer: &mut Writer<'_>, value: Id) {
        let pointer = self.pointer(writer);
        writer.out.effect(Spv::Store, &[pointer, value]);
    }
}

/// Follows a path through a variable that has types.
pub(super) fn place(writer: &mut Writer<'_>, Access { root, path }: Access<'_>) -> Place {
    let (module, used) = (writer.module, traced(writer, root));
    let declared = variables::declared(writer, used.variable);
    let mut steps: Ids = resources::element(writer, used).into_iter().collect();
    if declared.is_wrapped {
        steps.push(writer.out.u32(0));
    }
    let (mut data, mut lanes) = (module.variables[used.variable].data, None);
    for &step in path {
        match &module.data[data] {
            Data::Struct { members, .. } => {
                let index = writer.known(step).expect("a member's number is constant") as usize;
                steps.push(writer.out.u32(writer.interface.layouts.member(data, index)));
                data = members[index].data;
            }
            Data::Array { element, .. } => {
                steps.push(writer.id(step));
                data = *element;
            }
            Data::Leaf { ty, .. } if ty.lanes > 1 => {
                steps.push(writer.id(step));
                lanes = Some(1);
            }
            _ => {}
        }
    }
    let Data::Leaf { ty, signed } = module.data[data] else { unreachable!("a path ends at a leaf") };
    let leaf = declared.form.leaf(ty.with_lanes(lanes.unwrap_or(ty.lanes)), signed);
    Place {
        base: declared.id,
        class: declared.class,
        steps,
        leaf,
        non_uniform: resources::is_non_uniform(used),
    }
}

pub(super) fn load(writer: &mut Writer<'_>, instruction: &Instruction) -> Result<Id> {
    let (access, ty) = (writer.function.access(instruction).expect("it is a load"), instruction.ty);
    let id = traced(writer, access.root).variable;
    let (module, variable) = (writer.module, &writer.module.variables[id]);
    Ok(match (&variable.storage, &module.data[variable.data]) {
        (_, Data::Words { .. }) => words::load(writer, access, ty),
        (&Storage::Specialization { id, default }, &Data::Leaf { signed, .. }) => {
            let (leaf, default) = (Leaf::new(ty, signed), writer.known(default).unwrap_or(0));
            let constant = variables::specialization(writer, id, &variable.name, leaf, default);
            writer.out.cast(constant, leaf, ty)
        }
        _ if builtins::of(variable).is_some() => system_values::load(writer, id, access.path, ty)?,
        _ => {
            let place = place(writer, access);
            let value = place.load(writer);
            writer.out.adapt(value, place.leaf, ty)
        }
    })
}

/// The lanes of a mask.
pub(super) fn lanes_of(mask: u8) -> impl Iterator<Item = u8> {
    (0..4).filter(move |lane| mask >> lane & 1 == 1)
}

pub(super) fn store(writer: &mut Writer<'_>, instruction: &Instruction) -> Result<()> {
    let access = writer.function.access(instruction).expect("it is a store");
    let value = writer.function.operands(instruction)[0];
    let Detail::Mask(mask) = instruction.detail else { unreachable!("a store has a mask") };
    let (id, ty) = (traced(writer, access.root).variable, value.ty());
    let variable = &writer.module.variables[id];
    if builtins::of(variable).is_some() {
        return system_values::store(writer, id, access.path, value, mask);
    } else if let Data::Words { .. } = writer.module.data[variable.data] {
        words::store(writer, access, value, mask);
        return Ok(());
    }
    let place = place(writer, access);
    if mask == ty.mask() {
        let value = writer.id(value);
        let value = writer.out.adapt(value, ty, place.leaf);
        place.store(writer, value);
        return Ok(());
    }
    // Another invocation may own the other lanes.
    for written in lanes_of(mask) {
        let (part, value) = (place.part(writer.out.u32(written.into())), lane(writer, value, written));
        let value = writer.out.adapt(value, ty.with_lanes(1), part.leaf);
        part.store(writer, value);
    }
    Ok(())
}

pub(super) fn length(writer: &mut Writer<'_>, buffer: Value) -> Result<Id> {
    let (module, used) = (writer.module, traced(writer, buffer));
    let data = module.variables[used.variable].data;
    let (declared, member) = match &module.data[data] {
        Data::Words { .. } => (resources::view(writer, used.variable, View::Units(Type::I32.scalar)), 0),
        Data::Struct { members, .. } if !members.is_empty() => (
            variables::declared(writer, used.variable),
            writer.interface.layouts.member(data, members.len() - 1),
        ),
        Data::Array { element, .. } if module.data.leaves(*element) > 0 => {
            (variables::declared(writer, used.variable), 0)
        }
        _ => return Err(writer.unsupported("the length of a buffer of empty elements")),
    };
    let pointer = resources::pointer(writer, used, declared);
    let length = writer.out.emit(Spv::ArrayLength, Type::I32, &[pointer, member]);
    let Data::Words { stride } = module.data[data] else { return Ok(length) };
    let four = writer.out.u32(4);
    let bytes = writer.out.emit(Spv::IMul, Type::I32, &[length, four]);
    if stride == 0 {
        return Ok(bytes);
    }
    let stride = writer.out.u32(stride);
    Ok(writer.out.emit(Spv::UDiv, Type::I32, &[bytes, stride]))
}

pub(super) fn physical_pointer(writer: &mut Writer<'_>, address: Value, ty: Type) -> Id {
    let (address, out) = (writer.id(address), &mut writer.out);
    out.require(Capability::PhysicalStorageBufferAddresses);
    require_storage(out, Memory::Storage, ty.scalar);
    let pointee = out.ty(ty);
    let pointer = out.pointer_type(StorageClass::PhysicalStorageBuffer, pointee);
    out.emit_typed(Spv::ConvertUToPtr, pointer, &[address])
}

/// A load or a store at a device address.
pub(super) fn through_address(writer: &mut Writer<'_>, instruction: &Instruction, operands: &[Value]) -> Id {
    let ty = if instruction.op == Op::LoadAddress { instruction.ty } else { operands[0].ty() };
    let pointer = physical_pointer(writer, operands[operands.len() - 1], ty);
    let (operands, out) = (writer.ids(operands), &mut writer.out);
    let mut access = MemoryAccess::ALIGNED;
    access.set(MemoryAccess::VOLATILE, instruction.flags.contains(Flags::VOLATILE));
    let (access, alignment) = (access.bits(), index_detail(instruction).max(1));
    if instruction.op == Op::LoadAddress {
        return out.emit(Spv::Load, ty, &[pointer, access, alignment]);
    }
    out.effect(Spv::Store, &[pointer, operands[0], access, alignment]);
    NO_VALUE
}
