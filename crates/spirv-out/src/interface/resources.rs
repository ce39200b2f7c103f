//! Declares buffers, images and samplers, and picks elements from arrays of them.

use prismc_ir::{Data, Dimension, Op, Resource, ResourceKind, ResourceUse, Scalar, Slot, Type, VariableId};
use spirv::{Capability, Decoration, Op as Spv, StorageClass};

use super::Usage;
use super::annotations::{annotate, annotate_counter, name_block};
use super::image_types::{image_type, is_combined};
use super::layout::{Form, Memory, storage_class};
use super::variables::{Declared, declared, layout};
use crate::binary::{Assembler, Id};
use crate::writer::Writer;

/// A variable for one way to see a buffer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum View {
    /// A buffer of words, as an array of this scalar. All such views share one binding.
    Units(Scalar),
    Counter,
}

/// The pieces in which `op` touches a `scalar` in a buffer of words. A 64-bit value needs no more than
/// four bytes of alignment, unless it is atomic.
pub(crate) fn unit(op: Op, scalar: Scalar) -> Scalar {
    match scalar.bits() {
        8 => Scalar::I8,
        16 => Scalar::I16,
        64 if op == Op::Atomic => Scalar::I64,
        _ => Scalar::I32,
    }
}

pub(super) fn declare(writer: &mut Writer<'_>, id: VariableId, resource: &Resource) -> Declared {
    let (variable, usage) = (&writer.module.variables[id], writer.interface.usage[id]);
    if let Data::Words { .. } = writer.module.data[variable.data] {
        return declare_view(writer, id, View::Units(Scalar::I32));
    }
    let memory = match resource.kind {
        ResourceKind::ConstantBuffer => Memory::Constants,
        ResourceKind::PushConstants => Memory::PushConstants,
        ResourceKind::TextureBuffer | ResourceKind::StorageBuffer => Memory::Storage,
        _ => return declare_opaque(writer, id, resource),
    };
    let form = Form::new(memory, usage);
    let ty = layout(writer, form).block(variable.data, memory == Memory::Storage && !resource.writable);
    let (type_name, is_wrapped) = match &writer.module.data[variable.data] {
        Data::Struct { name, .. } => (name, false),
        _ => (&variable.name, true),
    };
    name_block(writer, ty, type_name);
    Declared { is_wrapped, ..declare_buffer(writer, id, ty, form, writer.interface.slots.resources[id]) }
}

pub(crate) fn view(writer: &mut Writer<'_>, id: VariableId, view: View) -> Declared {
    if view == View::Units(Scalar::I32) {
        return declared(writer, id);
    } else if let Some(&declared) = writer.interface.views.get(&(id, view)) {
        return declared;
    }
    let declared = declare_view(writer, id, view);
    match view {
        View::Counter => annotate_counter(writer, declared.id, id),
        View::Units(_) => annotate(writer, declared.id, &writer.module.variables[id]),
    }
    writer.interface.views.insert((id, view), declared);
    declared
}

fn declare_view(writer: &mut Writer<'_>, id: VariableId, view: View) -> Declared {
    let (name, resource) = (&writer.module.variables[id].name, resource_of(writer, id));
    let form = Form { memory: Memory::Storage, ..Form::OWN };
    let (member, slot, name) = match view {
        View::Counter => (writer.out.ty(Type::I32), writer.interface.slots.counters[&id], "counter"),
        View::Units(scalar) => {
            let mut layout = layout(writer, form);
            let unit = layout.leaf(Type::new(scalar, 1).into());
            (layout.array(unit, 0, scalar.bits() / 8), writer.interface.slots.resources[id], name.as_str())
        }
    };
    let ty = writer.out.new_type(Spv::TypeStruct, &[member]);
    name_block(writer, ty, name);
    writer.out.decorate_member(ty, 0, Decoration::Offset, &[0]);
    let declared = declare_buffer(writer, id, ty, form, slot);
    if !resource.writable {
        writer.out.decorate_member(ty, 0, Decoration::NonWritable, &[]);
    } else if view != View::Counter && writer.interface.usage[id].unit_sizes.count_ones() > 1 {
        writer.out.decorate(declared.id, Decoration::Aliased, &[]);
    }
    declared
}

pub(crate) fn resource_of<'a>(writer: &Writer<'a>, id: VariableId) -> &'a Resource {
    writer.module.variables[id].resource().expect("the handle is a resource's")
}

fn declare_buffer(writer: &mut Writer<'_>, id: VariableId, ty: Id, form: Form, slot: Slot) -> Declared {
    let class = match form.memory {
        Memory::Storage => storage_class(&writer.out),
        Memory::PushConstants => StorageClass::PushConstant,
        _ => StorageClass::Uniform,
    };
    let is_old_storage = form.memory == Memory::Storage && class == StorageClass::Uniform;
    writer.out.decorate(ty, if is_old_storage { Decoration::BufferBlock } else { Decoration::Block }, &[]);
    Declared { id: bind(writer, id, class, ty, slot), class, ty, form, is_wrapped: true }
}

fn declare_opaque(writer: &mut Writer<'_>, id: VariableId, resource: &Resource) -> Declared {
    let ty = match resource.kind {
        ResourceKind::Sampler => writer.out.shared_type(Spv::TypeSampler, &[]),
        ResourceKind::AccelerationStructure => {
            writer.out.require(Capability::RayQueryKHR);
            writer.out.shared_type(Spv::TypeAccelerationStructureKHR, &[])
        }
        _ if is_combined(resource) => {
            let image = image_type(writer, id);
            writer.out.shared_type(Spv::TypeSampledImage, &[image])
        }
        _ => image_type(writer, id),
    };
    let (usage, slot) = (writer.interface.usage[id], writer.interface.slots.resources[id]);
    let class = StorageClass::UniformConstant;
    let (id, out) = (bind(writer, id, class, ty, slot), &mut writer.out);
    if resource.writable && !usage.is_read() {
        out.decorate(id, Decoration::NonReadable, &[]);
    }
    // Some drivers take this to mean that the image never changes.
    if resource.writable && !usage.is_written() && !is_coherent(resource, usage) && !resource.heap {
        out.decorate(id, Decoration::NonWritable, &[]);
    }
    if resource.kind == ResourceKind::Image && resource.image.dimension == Dimension::InputAttachment {
        out.decorate(id, Decoration::InputAttachmentIndex, &[resource.image.attachment_index.unwrap_or(0)]);
    }
    Declared { id, class, ty, form: Form::OWN, is_wrapped: false }
}

fn is_coherent(resource: &Resource, usage: Usage) -> bool {
    resource.coherent || resource.rasterizer_ordered || usage.crosses_barrier
}

fn bind(writer: &mut Writer<'_>, id: VariableId, class: StorageClass, element: Id, slot: Slot) -> Id {
    let (resource, usage, out) = (resource_of(writer, id), writer.interface.usage[id], &mut writer.out);
    let ty = match resource.count {
        None => element,
        Some(0) => {
            out.require(Capability::RuntimeDescriptorArray);
            out.shared_type(Spv::TypeRuntimeArray, &[element])
        }
        Some(count) => out.array_type(element, count),
    };
    let id = out.variable(class, ty, None);
    if class != StorageClass::PushConstant {
        out.decorate(id, Decoration::DescriptorSet, &[slot.set]);
        out.decorate(id, Decoration::Binding, &[slot.binding]);
    }
    if is_coherent(resource, usage) {
        out.decorate(id, Decoration::Coherent, &[]);
    }
    id
}

/// Whether two handles are the halves of one descriptor.
pub(crate) fn are_combined(writer: &Writer<'_>, image: ResourceUse, sampler: ResourceUse) -> bool {
    let place = |used: ResourceUse| (writer.interface.slots.resources[used.variable], used.index);
    is_combined(resource_of(writer, image.variable)) && place(image) == place(sampler)
}

/// The step that picks a resource from its array, if it is in one.
pub(crate) fn element(writer: &mut Writer<'_>, used: ResourceUse) -> Option<Id> {
    use Capability::*;
    let resource = writer.module.variables[used.variable].resource().filter(|it| it.count.is_some())?;
    let Some(index) = used.index else { return Some(writer.out.u32(0)) };
    let is_image = resource.kind != ResourceKind::Sampler;
    let (dynamic, non_uniform) = match (resource.kind, resource.image.dimension, resource.writable) {
        (ResourceKind::AccelerationStructure, ..) => (Shader, ShaderNonUniform),
        (ResourceKind::ConstantBuffer, ..) => {
            (UniformBufferArrayDynamicIndexing, UniformBufferArrayNonUniformIndexing)
        }
        (ResourceKind::StorageBuffer | ResourceKind::TextureBuffer, ..) => {
            (StorageBufferArrayDynamicIndexing, StorageBufferArrayNonUniformIndexing)
        }
        (_, Dimension::Buffer, true) => {
            (StorageTexelBufferArrayDynamicIndexing, StorageTexelBufferArrayNonUniformIndexing)
        }
        (_, Dimension::Buffer, false) if is_image => {
            (UniformTexelBufferArrayDynamicIndexing, UniformTexelBufferArrayNonUniformIndexing)
        }
        (_, Dimension::InputAttachment, _) => {
            (InputAttachmentArrayDynamicIndexing, InputAttachmentArrayNonUniformIndexing)
        }
        (.., true) => (StorageImageArrayDynamicIndexing, StorageImageArrayNonUniformIndexing),
        (.., false) => (SampledImageArrayDynamicIndexing, SampledImageArrayNonUniformIndexing),
    };
    if !index.is_constant() {
        writer.out.require(dynamic);
    }
    if is_non_uniform(used) {
        writer.out.require(ShaderNonUniform);
        writer.out.require(non_uniform);
    }
    Some(writer.id(index))
}

pub(crate) fn is_non_uniform(used: ResourceUse) -> bool {
    used.non_uniform && used.index.is_some_and(|index| !index.is_constant())
}

/// Tells the driver that `id`, which comes from a resource, may differ between lanes.
pub(crate) fn mark(out: &mut Assembler, id: Id, non_uniform: bool) -> Id {
    if non_uniform {
        out.decorate(id, Decoration::NonUniform, &[]);
    }
    id
}

/// A pointer to one whole resource.
pub(crate) fn pointer(writer: &mut Writer<'_>, used: ResourceUse, declared: Declared) -> Id {
    let element = element(writer, used);
    let pointer = writer.out.chain(declared.class, declared.ty, declared.id, element.as_slice());
    mark(&mut writer.out, pointer, is_non_uniform(used))
}

/// An image, a sampler or an acceleration structure, as a value.
pub(crate) fn load(writer: &mut Writer<'_>, used: ResourceUse) -> Id {
    let declared = declared(writer, used.variable);
    let pointer = pointer(writer, used, declared);
    let value = writer.out.emit_typed(Spv::Load, declared.ty, &[pointer]);
    mark(&mut writer.out, value, is_non_uniform(used))
}
