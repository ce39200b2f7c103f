//! What tools read to find HLSL's declarations again: names and, on request, Google's decorations.

use prismc_ir::{
    BufferRole, Dimension, Resource, ResourceKind, SourceType, Storage, Variable, VariableId, Varying,
};
use spirv::Decoration;

use crate::binary::Id;
use crate::writer::Writer;
use crate::{Conventions, Version};

const FUNCTIONALITY: &str = "SPV_GOOGLE_hlsl_functionality1";

/// Names a variable, and describes it if that was asked for.
pub(super) fn annotate(writer: &mut Writer<'_>, id: Id, variable: &Variable) {
    let varying = variable.varying().filter(|varying| !varying.semantic.is_empty());
    match varying.filter(|_| writer.options.conventions == Conventions::Dxc) {
        Some(varying) => {
            let direction = if matches!(variable.storage, Storage::Input(_)) { "in" } else { "out" };
            writer.out.name(id, &format!("{direction}.var.{}", semantic(varying)));
        }
        None => writer.out.name(id, &variable.name),
    }
    if !writer.options.reflect {
        return;
    }
    if let Some(varying) = varying {
        require_functionality(writer);
        writer.out.decorate_text(id, Decoration::UserSemantic, &semantic(varying));
    } else if let Some(name) = variable.resource().and_then(type_name) {
        require_functionality(writer);
        writer.out.require_extension("SPV_GOOGLE_user_type");
        writer.out.decorate_text(id, Decoration::UserTypeGOOGLE, &name);
    }
}

/// Names the struct of a buffer.
pub(super) fn name_block(writer: &mut Writer<'_>, id: Id, name: &str) {
    match writer.options.conventions {
        Conventions::Direct3d => writer.out.name(id, name),
        Conventions::Dxc => writer.out.name(id, &format!("type.{name}")),
    }
}

pub(super) fn annotate_counter(writer: &mut Writer<'_>, counter: Id, buffer: VariableId) {
    let infix = if writer.options.conventions == Conventions::Dxc { "var." } else { "" };
    writer.out.name(counter, &format!("counter.{infix}{}", writer.module.variables[buffer].name));
    if writer.options.reflect {
        let buffer = super::variables::declared(writer, buffer).id;
        require_functionality(writer);
        writer.out.decorate_id(buffer, Decoration::CounterBuffer, counter);
    }
}

fn require_functionality(writer: &mut Writer<'_>) {
    if writer.out.version < Version::V1_4 {
        writer.out.require_extension(FUNCTIONALITY);
    }
}

/// As the source spelled it.
fn semantic(varying: &Varying) -> String {
    if varying.omits_index {
        varying.semantic.clone()
    } else {
        format!("{}{}", varying.semantic, varying.index)
    }
}

/// The type in lower case, and after a colon its argument: `rwtexture2d:<float4>`.
fn type_name(resource: &Resource) -> Option<String> {
    let access = match (resource.rasterizer_ordered, resource.writable, resource.role) {
        (true, ..) => "rasterizerordered",
        (_, _, BufferRole::Append) => "append",
        (_, _, BufferRole::Consume) => "consume",
        (_, true, _) => "rw",
        _ => "",
    };
    let element = resource.element.as_ref().map(|SourceType { name, .. }| name);
    Some(match (resource.kind, element) {
        (ResourceKind::ConstantBuffer, None) => "cbuffer".into(),
        (ResourceKind::ConstantBuffer, Some(element)) => format!("constantbuffer:<{element}>"),
        (ResourceKind::TextureBuffer, None) => "tbuffer".into(),
        (ResourceKind::TextureBuffer, Some(element)) => format!("texturebuffer:<{element}>"),
        (ResourceKind::StorageBuffer, None) => format!("{access}byteaddressbuffer"),
        (ResourceKind::StorageBuffer, Some(element)) => format!("{access}structuredbuffer:<{element}>"),
        (ResourceKind::AccelerationStructure, _) => "raytracingaccelerationstructure".into(),
        (ResourceKind::Image | ResourceKind::CombinedImage, _) => {
            let image = &resource.image;
            let shape = match image.dimension {
                Dimension::Buffer => "buffer",
                Dimension::One => "texture1d",
                Dimension::Two => "texture2d",
                Dimension::Three => "texture3d",
                Dimension::Cube => "texturecube",
                Dimension::InputAttachment => "subpassinput",
            };
            let (samples, layers) =
                (if image.multisampled { "ms" } else { "" }, if image.arrayed { "array" } else { "" });
            let lanes = if image.lanes > 1 { image.lanes.to_string() } else { String::new() };
            format!("{access}{shape}{samples}{layers}:<{}{lanes}>", image.texel.name())
        }
        (ResourceKind::Sampler | ResourceKind::PushConstants, _) => return None,
    })
}
