//! A module that has been through the passes, to its reflection.

use prismc_base::Result;
use prismc_ir::{self as ir, Data, Module, Rate, Storage, Variable, VariableId};
use prismc_spirv_out::Placement;

use super::members::{self, Layouts};
use super::{
    Argument, ArgumentKind, Dimension, Image, Place, Reflection, Register, Resource, ResourceKind, Slot,
    SpecializationConstant, Stage, Varying,
};
use crate::{Format, Options, RegisterClass};

pub(crate) fn gather(module: &Module, input: Format, options: &Options) -> Result<Reflection> {
    let placement = Placement::new(module, &crate::vulkan::options(options))?;
    let mut gatherer = Gatherer { module, input, placement, layouts: Layouts::new(&module.data) };
    let stage = stage(module.profile.stage);
    let has_groups = matches!(stage, Stage::Compute | Stage::Amplification | Stage::Mesh);
    let mut reflection = Reflection {
        stage,
        entry: options.vulkan.entry_name.as_ref().unwrap_or(&module.functions[module.entry].name).clone(),
        group_size: has_groups.then_some(module.settings.group_size),
        resources: Vec::new(),
        inputs: Vec::new(),
        outputs: Vec::new(),
        specialization_constants: Vec::new(),
        arguments: module.settings.arguments.iter().map(argument).collect(),
    };
    let used = module.used_variables();
    for (id, variable) in module.variables.iter() {
        match variable.storage {
            Storage::Resource(ref resource) if used[id] => {
                reflection.resources.push(gatherer.resource(id, resource)?)
            }
            Storage::Input(ref varying) => reflection.inputs.extend(gatherer.varying(id, varying)),
            Storage::Output(ref varying) => reflection.outputs.extend(gatherer.varying(id, varying)),
            Storage::Specialization { id: number, default }
                if used[id] || module.settings.group_size_ids.contains(&Some(number)) =>
            {
                let signed = matches!(module.data[variable.data], Data::Leaf { signed: true, .. });
                reflection.specialization_constants.push(SpecializationConstant {
                    name: variable.name.clone(),
                    id: number,
                    scalar: members::scalar(default.ty().scalar, signed),
                    default: module.constants.splat(default).unwrap_or(0),
                });
            }
            _ => {}
        }
    }
    Ok(reflection)
}

struct Gatherer<'a> {
    module: &'a Module,
    input: Format,
    placement: Placement,
    layouts: Layouts<'a>,
}

impl Gatherer<'_> {
    fn resource(&mut self, id: VariableId, resource: &ir::Resource) -> Result<Resource> {
        let Variable { name, data, .. } = &self.module.variables[id];
        let kind = kind(resource);
        let (element, stride) = match self.module.data[*data] {
            Data::Array { element, length: 0, stride, .. } => (element, Some(stride)),
            Data::Words { stride } => (*data, (stride > 0).then_some(stride)),
            _ => (*data, None),
        };
        let members = self.layouts.members(resource, element)?;
        let has_size = matches!(
            resource.kind,
            ir::ResourceKind::ConstantBuffer
                | ir::ResourceKind::TextureBuffer
                | ir::ResourceKind::PushConstants
        );
        let has_image = matches!(resource.kind, ir::ResourceKind::Image | ir::ResourceKind::CombinedImage);
        let is_bound = kind != ResourceKind::PushConstants;
        let index =
            resource.register.index.filter(|_| is_bound && !resource.heap && self.input != Format::Spirv);
        let slot = |ir::Slot { set, binding }| Slot { set, binding };
        Ok(Resource {
            name: name.clone(),
            kind,
            writable: resource.writable,
            count: resource.count.unwrap_or(1),
            register: index.map(|index| Register {
                class: class(resource),
                index,
                space: resource.register.space,
            }),
            slot: is_bound.then(|| slot(self.placement.slot(id))),
            counter: self.placement.counter(id).map(slot),
            image: has_image.then(|| image(resource.image)),
            size: has_size.then(|| resource.size.max(members::end(&members))),
            stride,
            members,
        })
    }

    /// There is none for a built-in that only the code needs.
    fn varying(&self, id: VariableId, varying: &ir::Varying) -> Option<Varying> {
        let variable = &self.module.variables[id];
        let semantic = match self.input {
            Format::Spirv => &variable.name,
            _ if varying.semantic.is_empty() => return None,
            _ => &varying.semantic,
        };
        let mut data = &self.module.data[variable.data];
        while let Data::Array { element, .. } = data {
            data = &self.module.data[*element];
        }
        let (scalar, lanes) = match *data {
            Data::Leaf { ty, signed } => (Some(members::scalar(ty.scalar, signed)), ty.lanes.into()),
            _ => (None, 1),
        };
        let place = |ir::Packing { row, lane }| Place { index: row, component: lane.into() };
        Some(Varying {
            semantic: semantic.clone(),
            index: varying.index,
            builtin: varying.builtin.map(ir::Builtin::name),
            scalar,
            lanes,
            per_patch: varying.rate == Rate::Patch,
            stream: varying.stream.into(),
            register: varying.register.map(place),
            location: self.placement.location(id).map(place),
        })
    }
}

fn argument(&ir::Argument { kind, offset, size, size_constant }: &ir::Argument) -> Argument {
    let kind = match kind {
        ir::ArgumentKind::Value => ArgumentKind::Value,
        ir::ArgumentKind::Global => ArgumentKind::Global,
        ir::ArgumentKind::Constant => ArgumentKind::Constant,
        ir::ArgumentKind::Local => ArgumentKind::Local,
    };
    Argument { kind, offset, size, size_constant }
}

fn stage(stage: prismc_base::Stage) -> Stage {
    match stage {
        prismc_base::Stage::Vertex => Stage::Vertex,
        prismc_base::Stage::Hull => Stage::Hull,
        prismc_base::Stage::Domain => Stage::Domain,
        prismc_base::Stage::Geometry => Stage::Geometry,
        prismc_base::Stage::Pixel => Stage::Pixel,
        prismc_base::Stage::Compute => Stage::Compute,
        prismc_base::Stage::Amplification => Stage::Amplification,
        prismc_base::Stage::Mesh => Stage::Mesh,
    }
}

fn kind(resource: &ir::Resource) -> ResourceKind {
    match (resource.kind, resource.image.dimension, resource.writable) {
        (ir::ResourceKind::ConstantBuffer, ..) => ResourceKind::UniformBuffer,
        (ir::ResourceKind::TextureBuffer | ir::ResourceKind::StorageBuffer, ..) => {
            ResourceKind::StorageBuffer
        }
        (ir::ResourceKind::PushConstants, ..) => ResourceKind::PushConstants,
        (ir::ResourceKind::Sampler, ..) => ResourceKind::Sampler,
        (ir::ResourceKind::AccelerationStructure, ..) => ResourceKind::AccelerationStructure,
        (_, ir::Dimension::Buffer, false) => ResourceKind::UniformTexelBuffer,
        (_, ir::Dimension::Buffer, true) => ResourceKind::StorageTexelBuffer,
        (_, ir::Dimension::InputAttachment, _) => ResourceKind::InputAttachment,
        (ir::ResourceKind::CombinedImage, ..) => ResourceKind::CombinedImageSampler,
        (ir::ResourceKind::Image, _, false) => ResourceKind::SampledImage,
        (ir::ResourceKind::Image, _, true) => ResourceKind::StorageImage,
    }
}

fn class(resource: &ir::Resource) -> RegisterClass {
    match resource.class() {
        ir::RegisterClass::ConstantBuffer => RegisterClass::ConstantBuffer,
        ir::RegisterClass::ShaderResource => RegisterClass::ShaderResource,
        ir::RegisterClass::Sampler => RegisterClass::Sampler,
        ir::RegisterClass::UnorderedAccess => RegisterClass::UnorderedAccess,
    }
}

fn image(image: ir::Image) -> Image {
    let dimension = match image.dimension {
        ir::Dimension::Buffer => Dimension::Buffer,
        ir::Dimension::One => Dimension::One,
        ir::Dimension::Two | ir::Dimension::InputAttachment => Dimension::Two,
        ir::Dimension::Three => Dimension::Three,
        ir::Dimension::Cube => Dimension::Cube,
    };
    Image {
        dimension,
        arrayed: image.arrayed,
        multisampled: image.multisampled,
        scalar: members::number(image.texel),
    }
}
