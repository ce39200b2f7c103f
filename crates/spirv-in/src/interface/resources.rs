//! Buffers, images and samplers.

use prismc_base::Result;
use prismc_ir::{Data, DataId, Dimension, Image, Resource, ResourceKind, Slot, Storage, VariableId};
use spirv::{Decoration, MemoryModel, StorageClass};

use super::data::buffer_data;
use super::settings::{INTERLOCKS, has_mode};
use crate::annotations::Target;
use crate::binary::Id;
use crate::context::Context;
use crate::error::{invalid, require, unsupported};
use crate::types::Shape;

pub(crate) fn declare_resource(
    context: &mut Context<'_, '_>,
    id: Id,
    class: StorageClass,
    pointee: Id,
) -> Result<VariableId> {
    let (ty, count) = match context.types.shape(pointee)? {
        Shape::Array { element, .. } if context.types.specialized.contains_key(&pointee) => {
            (element, Some(0))
        }
        Shape::Array { element, length } => (element, Some(length)),
        _ => (pointee, None),
    };
    let (data, mut resource) = match class {
        StorageClass::UniformConstant => {
            (context.builder.module.data.intern(Data::Opaque), opaque(context, id, ty)?)
        }
        StorageClass::Uniform | StorageClass::StorageBuffer | StorageClass::PushConstant => {
            buffer(context, id, class, ty)?
        }
        _ => return Err(unsupported(format_args!("{class:?} storage"))),
    };
    let decoration = |decoration| context.annotations.get(id, decoration);
    if class != StorageClass::PushConstant {
        let binding =
            decoration(Decoration::Binding).ok_or_else(|| unsupported("a resource without a binding"))?;
        resource.slot = Some(Slot { set: decoration(Decoration::DescriptorSet).unwrap_or(0), binding });
    }
    // Vulkan's memory model says at each access what older modules say of the variable.
    resource.coherent |= context.sections.memory_model == MemoryModel::Vulkan;
    resource.coherent |= decoration(Decoration::Coherent).or(decoration(Decoration::Volatile)).is_some();
    resource.coherent &= resource.writable;
    resource.rasterizer_ordered = resource.writable && INTERLOCKS.iter().any(|&mode| has_mode(context, mode));
    require(count.is_none() || class != StorageClass::PushConstant, "push constants are no array")?;
    resource.count = count;
    // A block without a name of its own goes by that of its type.
    let name = context.name(if context.annotations.name(id).is_empty() { ty } else { id })?;
    Ok(context.builder.module.add_variable(name, data, Storage::Resource(Box::new(resource))))
}

fn opaque(context: &Context<'_, '_>, id: Id, ty: Id) -> Result<Resource> {
    let (kind, shape) = match context.types.shape(ty)? {
        Shape::Sampler => return Ok(Resource { kind: ResourceKind::Sampler, ..Resource::default() }),
        Shape::AccelerationStructure => {
            return Ok(Resource { kind: ResourceKind::AccelerationStructure, ..Resource::default() });
        }
        Shape::SampledImage { image } => (ResourceKind::CombinedImage, context.types.shape(image)?),
        shape => (ResourceKind::Image, shape),
    };
    let Shape::Image { image, is_storage } = shape else {
        return Err(unsupported(
            "a uniform that is neither a block, an image, a sampler nor a flat array of those",
        ));
    };
    let attachment_index = context.annotations.get(id, Decoration::InputAttachmentIndex);
    let is_attachment = image.dimension == Dimension::InputAttachment;
    require(
        attachment_index.is_some() == is_attachment,
        "exactly the input attachments have an attachment index",
    )?;
    require(!is_attachment || kind == ResourceKind::Image, "an input attachment has no sampler")?;
    // Some compilers wrap a texel buffer as if it had a sampler.
    let kind = if image.dimension == Dimension::Buffer { ResourceKind::Image } else { kind };
    Ok(Resource {
        kind,
        writable: is_storage,
        image: Image { attachment_index, ..image },
        ..Resource::default()
    })
}

fn buffer(context: &mut Context<'_, '_>, id: Id, class: StorageClass, ty: Id) -> Result<(DataId, Resource)> {
    let annotations = context.annotations;
    let Shape::Struct { count: count @ 1.., .. } = context.types.shape(ty)? else {
        return Err(invalid("a buffer is a struct with members"));
    };
    let kind = match class {
        StorageClass::PushConstant => ResourceKind::PushConstants,
        StorageClass::Uniform if !annotations.has(ty, Decoration::BufferBlock) => {
            ResourceKind::ConstantBuffer
        }
        _ => ResourceKind::StorageBuffer,
    };
    context.spend(count as usize)?;
    let layout = buffer_data(context, ty)?;
    require(
        !layout.is_open || kind == ResourceKind::StorageBuffer,
        "only a storage buffer has a runtime array",
    )?;
    let members_with = |decoration| {
        (0..count).filter(|&member| annotations.has(Target(ty, Some(member)), decoration)).count()
    };
    let any_has = |decoration| annotations.has(id, decoration) || members_with(decoration) > 0;
    let is_read_only = annotations.has(id, Decoration::NonWritable)
        || members_with(Decoration::NonWritable) == count as usize;
    // In the IR, what is read-only never changes.
    let coherent = any_has(Decoration::Coherent) || any_has(Decoration::Volatile);
    let writable =
        kind == ResourceKind::StorageBuffer && (!is_read_only || coherent || any_has(Decoration::Aliased));
    let size = u32::try_from(layout.size).map_err(|_| invalid("the struct is larger than any buffer"))?;
    Ok((layout.data, Resource { kind, writable, coherent, size, ..Resource::default() }))
}
