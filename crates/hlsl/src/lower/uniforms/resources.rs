//! Textures, samplers and buffers, alone, in arrays and in structs.

use prismc_base::{Limit, Model, Result, Span};
use prismc_ir::{
    self as ir, BufferRole, Data, DataId, Image, Number, Op, Resource, ResourceKind, Slot, Value, Values,
};
use smallvec::SmallVec;

use super::super::anatomy::{number, stored};
use super::super::{Lowering, error};
use super::blocks::BUFFER_BYTES;
use crate::tree::{
    Access, Dimension, Modifiers, Normalization, Object, ObjectKind, Register, Type, TypeId, Variable,
    VariableId, VulkanAttributes,
};

const RESOURCES: Limit = Limit::new("resources in one struct or array of structs", 1 << 16);

/// The names that `[[vk::image_format]]` takes, each at its number in SPIR-V.
#[rustfmt::skip]
const IMAGE_FORMATS: [&str; 42] = [
    "unknown", "rgba32f", "rgba16f", "r32f", "rgba8", "rgba8snorm", "rg32f", "rg16f", "r11g11b10f", "r16f",
    "rgba16", "rgb10a2", "rg16", "rg8", "r16", "r8", "rgba16snorm", "rg16snorm", "rg8snorm", "r16snorm",
    "r8snorm", "rgba32i", "rgba16i", "rgba8i", "r32i", "rg32i", "rg16i", "rg8i", "r16i", "r8i", "rgba32ui",
    "rgba16ui", "rgba8ui", "r32ui", "rgb10a2ui", "rg32ui", "rg16ui", "rg8ui", "r16ui", "r8ui", "r64ui", "r64i",
];

/// What the source gave for one class of registers.
pub(super) fn register(given: &[Register], class: u8) -> ir::Register {
    let found = given.iter().find(|register| register.class == class);
    let index = found.and_then(|register| register.index);
    ir::Register { index, space: found.map_or(0, |register| register.space), explicit: index.is_some() }
}

pub(super) fn slot(vulkan: &VulkanAttributes, default_set: u32) -> Option<Slot> {
    vulkan.binding.map(|binding| Slot { set: vulkan.set.unwrap_or(default_set), binding })
}

/// One variable's resources, which take consecutive registers and bindings.
struct Run<'a> {
    variable: &'a Variable,
    registers: SmallVec<[Register; 2]>,
    vulkan: VulkanAttributes,
    owner: Option<ir::VariableId>,
    /// Those of the variable, and of the fields around the next resource.
    modifiers: Modifiers,
}

impl Lowering<'_> {
    pub(super) fn declare_resources(&mut self, id: VariableId) -> Result<()> {
        let variable = &self.program[id];
        let count = self.anatomy.extent(variable.ty).resources;
        if count == 0 {
            return Ok(());
        }
        RESOURCES.check(count as usize, variable.span)?;
        let is_struct = self.program.types.object(self.program.types.innermost(variable.ty)).is_none();
        let owner = is_struct.then(|| self.builder.module.variables.next_id());
        let mut registers: SmallVec<[Register; 2]> = self.program[variable.registers].into();
        // DXC takes the number of a register whose letter doesn't fit.
        if let ([only], Some(object)) =
            (&mut registers[..], self.program.types.object(self.program.types.innermost(variable.ty)))
            && !self.follows_fxc()
        {
            only.class = object.kind.register_class().unwrap_or(only.class);
        }
        let mut run = Run {
            variable,
            registers,
            vulkan: self.program.vulkan(variable.vulkan),
            owner,
            modifiers: variable.modifiers,
        };
        self.declare_part(&mut run, self.text(variable.name).into(), variable.ty)
    }

    fn declare_part(&mut self, run: &mut Run<'_>, name: String, ty: TypeId) -> Result<()> {
        let types = &self.program.types;
        match (types.object(types.innermost(ty)), types.get(ty)) {
            _ if self.anatomy.extent(ty).resources == 0 => Ok(()),
            (Some(object), whole) => {
                let count = match whole {
                    Type::Array { length: None, .. } => Some(0),
                    Type::Array { .. } => Some(u32::try_from(types.components(ty)).unwrap_or(u32::MAX)),
                    _ => None,
                };
                self.declare_object(run, name, object, count)
            }
            (_, Type::Array { length: None, .. }) => {
                Err(error(3074, run.variable.span, "an array of structs needs a length"))
            }
            (_, Type::Array { element, length: Some(length), .. }) => {
                (0..length).try_for_each(|index| self.declare_part(run, format!("{name}[{index}]"), element))
            }
            (_, Type::Struct(id)) => types[id].fields.iter().try_for_each(|field| {
                let outer = run.modifiers;
                run.modifiers |= field.modifiers;
                self.declare_part(run, format!("{name}.{}", self.text(field.name)), field.ty)?;
                run.modifiers = outer;
                Ok(())
            }),
            _ => Ok(()),
        }
    }

    fn declare_object(
        &mut self,
        run: &mut Run<'_>,
        name: String,
        object: Object,
        count: Option<u32>,
    ) -> Result<()> {
        let (span, class) = (run.variable.span, object.kind.register_class().expect("it is a resource"));
        // Direct3D 9 has no `t` registers: a texture is bound with its sampler.
        let is_combined =
            matches!(object.kind, ObjectKind::Texture(..)) && self.dialect.profile.model < Model(4, 0);
        let class = if is_combined { b's' } else { class };
        let (mut resource, data) = self.describe_object(object, span)?;
        resource.count = count;
        resource.owner = run.owner;
        resource.coherent = run.modifiers.contains(Modifiers::GLOBALLY_COHERENT);
        resource.register = register(&run.registers, class);
        let is_packed_sampler = class == b's' && run.variable.pack_offset.is_some();
        resource.lacks_register = !resource.register.explicit
            && (is_packed_sampler
                || run.owner.is_some() && run.registers.iter().any(|given| given.class != b'c'));
        resource.slot = slot(&run.vulkan, self.options.default_set);
        resource.combined = run.vulkan.combined_image_sampler;
        resource.counter_binding = run.vulkan.counter_binding;
        resource.image.attachment_index = run.vulkan.input_attachment_index;
        if let Some(format) = run.vulkan.image_format.map(|format| self.text(format)) {
            let Some(number) = IMAGE_FORMATS.iter().position(|&known| known == format) else {
                return Err(error(3554, span, format!("`{format}` is not an image format")));
            };
            resource.image.format = Some(number as u32);
        }
        for register in run.registers.iter_mut().filter(|register| register.class == class) {
            register.index = register.index.map(|index| index.saturating_add(count.unwrap_or(1)));
        }
        run.vulkan.binding = run.vulkan.binding.map(|binding| binding.saturating_add(1));
        self.add_resource(name, data, resource, span);
        Ok(())
    }

    pub(super) fn add_resource(
        &mut self,
        name: String,
        data: DataId,
        resource: Resource,
        span: Span,
    ) -> ir::VariableId {
        let storage = ir::Storage::Resource(Box::new(resource));
        self.builder.module.variables.push(ir::Variable { name, data, storage, position: span.start })
    }

    fn describe_object(&mut self, object: Object, span: Span) -> Result<(Resource, DataId)> {
        use ObjectKind::*;
        let mut resource = Resource {
            kind: match object.kind {
                Sampler(_) | ComparisonSampler => ResourceKind::Sampler,
                Texture(..) | SubpassInput { .. } => ResourceKind::Image,
                ConstantBuffer => ResourceKind::ConstantBuffer,
                TextureBuffer => ResourceKind::TextureBuffer,
                AccelerationStructure => ResourceKind::AccelerationStructure,
                _ => ResourceKind::StorageBuffer,
            },
            role: match object.kind {
                Append => BufferRole::Append,
                Consume => BufferRole::Consume,
                _ => BufferRole::Plain,
            },
            writable: object.kind.register_class() == Some(b'u'),
            rasterizer_ordered: matches!(
                object.kind,
                Texture(_, Access::RasterizerOrdered)
                    | Structured(Access::RasterizerOrdered)
                    | ByteAddress(Access::RasterizerOrdered)
            ),
            comparison: object.kind == ComparisonSampler,
            ..Resource::default()
        };
        let mut data = Data::Opaque;
        match object.kind {
            Texture(dimension, _) | Sampler(Some(dimension)) => {
                resource.image = self.image(object, dimension)
            }
            SubpassInput { multisampled } => {
                let image = self.image(object, Dimension::D2);
                resource.image = Image { dimension: ir::Dimension::InputAttachment, multisampled, ..image };
            }
            ByteAddress(_) => data = Data::Words { stride: 0 },
            Structured(_) | Append | Consume => {
                let rules = self.options.layout.storage_rules();
                let (element, stride) =
                    (self.layout(object.element, rules).data, self.element_stride(object.element));
                BUFFER_BYTES.check(stride as usize, span)?;
                resource.element = Some(self.source_type(object.element, rules));
                data = Data::Array { element, length: 0, stride, matrix: false };
            }
            ConstantBuffer | TextureBuffer => {
                return self
                    .describe_contents(&mut resource, object.element, span)
                    .map(|data| (resource, data));
            }
            _ => {}
        }
        Ok((resource, self.builder.module.data.intern(data)))
    }

    fn image(&self, object: Object, dimension: Dimension) -> Image {
        let types = &self.program.types;
        let first = types.flatten(object.element).next().and_then(|first| types.numeric(first));
        Image {
            dimension: match dimension.axes() {
                _ if dimension == Dimension::Buffer => ir::Dimension::Buffer,
                _ if dimension.is_cube() => ir::Dimension::Cube,
                1 => ir::Dimension::One,
                2 => ir::Dimension::Two,
                _ => ir::Dimension::Three,
            },
            arrayed: dimension.is_array(),
            multisampled: dimension.is_multisampled(),
            samples: object.count,
            texel: match object.normalization {
                Some(Normalization::Unsigned) => Number::Unorm,
                Some(Normalization::Signed) => Number::Snorm,
                None => first.map_or(Number::Float, |first| number(stored(first.scalar))),
            },
            lanes: if first.is_some() { types.components(object.element) as u8 } else { 4 },
            ..Image::default()
        }
    }

    /// The resource of type `ty` at an index of its descriptor heap.
    pub(in super::super) fn heap_element(&mut self, ty: TypeId, index: Value) -> Result<Values> {
        let span = self.builder.position.into();
        let view = match self.uniforms.heaps.get(&ty) {
            Some(&view) => view,
            None => {
                let (resource, data) =
                    self.describe_object(self.program.types.object(ty).expect("it is a resource"), span)?;
                let is_sampler = resource.kind == ResourceKind::Sampler;
                let name = if is_sampler { "SamplerDescriptorHeap" } else { "ResourceDescriptorHeap" };
                let coherent = self.program.coherent_types.contains(&ty);
                self.add_resource(
                    name.into(),
                    data,
                    Resource { heap: true, coherent, count: Some(0), ..resource },
                    span,
                )
            }
        };
        self.uniforms.heaps.insert(ty, view);
        Ok([self.builder.binary(Op::Element, view.into(), index)][..].into())
    }
}
