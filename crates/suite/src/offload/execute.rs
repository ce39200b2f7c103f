//! Makes a pipeline's resources, runs it once, and reads back what it could write.

use anyhow::{Context, Result, bail};
use prismc_base::Stage;
use prismc_testkit::{
    Address, Attribute, Bound, Class, Comparison, Device, Draw, Filter, Format, Handle, Image, Pass,
    Primitives, Region, Resource, Role, Sampler, Shader, Shape, Slot, Topology, VertexBuffer, Work, to_words,
};

use super::checks::Contents;
use super::pipeline::{Buffer, Descriptor, Drawing, Kind, Pipeline};

/// Which of a descriptor's two places counts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Addressing {
    Bindings,
    Registers,
}

/// The suite gives the heaps no place, so they get a set of their own.
pub(super) const HEAP_FLAGS: [&str; 6] =
    ["-fvk-bind-resource-heap", "0", "3", "-fvk-bind-sampler-heap", "1", "3"];
const HEAP_SET: u32 = 3;

/// What is read back.
struct Made {
    buffer: usize,
    element: usize,
    handle: Handle,
    shape: Shape,
    counter: Option<Handle>,
}

struct Execution<'a> {
    pipeline: &'a Pipeline,
    addressing: Addressing,
    device: &'a mut dyn Device,
    contents: Vec<Contents>,
    bindings: Vec<(Slot, Bound)>,
    written: Vec<Made>,
}

pub(super) fn execute(
    pipeline: &Pipeline,
    mut shaders: Vec<Shader>,
    addressing: Addressing,
    device: &mut dyn Device,
) -> Result<Vec<Contents>> {
    for (shader, described) in shaders.iter_mut().zip(&pipeline.shaders) {
        for constant in &described.specialization_constants {
            shader.constants.push((constant.id, constant.format.encode(&constant.value)?));
        }
    }
    let contents = pipeline
        .buffers
        .iter()
        .map(|buffer| Ok(Contents { bytes: buffer.contents()?, counters: Vec::new() }));
    let contents = contents.collect::<Result<_>>()?;
    let mut this =
        Execution { pipeline, addressing, device, contents, bindings: Vec::new(), written: Vec::new() };
    for (number, set) in (0..).zip(&pipeline.descriptor_sets) {
        set.resources.iter().try_for_each(|descriptor| this.bind(number, descriptor))?;
    }
    let groups = pipeline.dispatch_parameters.dispatch_group_count.unwrap_or([1; 3]);
    let work = match &pipeline.bindings {
        Some(drawing) => {
            this.draw(drawing, shaders.iter().any(|it| it.stage == Stage::Mesh).then_some(groups))?
        }
        None => Work::Dispatch(groups),
    };
    let Execution { device, mut contents, bindings, written, .. } = this;
    device.run(&Pass { shaders, bindings, push_constants: push_constants(pipeline)?, work })?;
    for Made { buffer, element, handle, shape, counter } in written {
        let found = match shape {
            Shape::Image(Image { size: [width, height, _], .. }) => {
                device.read_image(handle, Region { x: 0, y: 0, z: 0, width, height })?
            }
            _ => device.read_buffer(handle)?,
        };
        contents[buffer].bytes[element].iter_mut().zip(found).for_each(|(byte, new)| *byte = new);
        if let Some(counter) = counter {
            contents[buffer].counters.push(to_words(&device.read_buffer(counter)?)[0]);
        }
    }
    Ok(contents)
}

fn push_constants(pipeline: &Pipeline) -> Result<Vec<u8>> {
    let mut all = Vec::new();
    for value in pipeline.push_constants.iter().flat_map(|block| &block.values) {
        let bytes = value.data.encode(value.format)?.concat();
        all.resize(all.len().max(value.offset + bytes.len()), 0);
        all[value.offset..][..bytes.len()].copy_from_slice(&bytes);
    }
    Ok(all)
}

fn class(kind: Kind) -> Class {
    match kind {
        Kind::ConstantBuffer => Class::ConstantBuffer,
        Kind::Sampler => Class::Sampler,
        Kind::RWBuffer | Kind::RWStructuredBuffer | Kind::RWByteAddressBuffer | Kind::RWTexture2D => {
            Class::UnorderedAccess
        }
        _ => Class::ShaderResource,
    }
}

fn image(buffer: &Buffer) -> Result<Shape> {
    let extent = buffer.output_props.as_ref().with_context(|| format!("`{}` has no size", buffer.name))?;
    Ok(Shape::Image(Image {
        levels: extent.mip_levels.unwrap_or(1),
        ..Image::new(extent.width, extent.height)
    }))
}

impl Execution<'_> {
    fn slot(&self, set: u32, descriptor: &Descriptor, class: Class, element: u32) -> Result<Slot> {
        if let Some(index) = descriptor.heap_index {
            return Ok(Slot::Binding {
                set: HEAP_SET,
                binding: (class == Class::Sampler).into(),
                element: index + element,
            });
        }
        let slot = match self.addressing {
            Addressing::Registers => (descriptor.direct_x_binding.as_ref()).map(|it| Slot::Register {
                class,
                space: it.space,
                register: it.register + element,
            }),
            Addressing::Bindings => (descriptor.vulkan_binding.as_ref())
                .and_then(|it| if class == Class::Counter { it.counter_binding } else { Some(it.binding) })
                .map(|binding| Slot::Binding { set, binding, element }),
        };
        slot.with_context(|| format!("`{}` is bound nowhere", descriptor.name))
    }

    fn bind(&mut self, set: u32, descriptor: &Descriptor) -> Result<()> {
        let class = class(descriptor.kind);
        if matches!(descriptor.kind, Kind::Sampler | Kind::SampledTexture2D) {
            self.bindings.push((
                self.slot(set, descriptor, class, 0)?,
                Bound::Sampler(self.sampler(&descriptor.name)?),
            ));
        }
        if class == Class::Sampler {
            return Ok(());
        }
        let number = self.pipeline.buffer(&descriptor.name)?;
        let buffer = &self.pipeline.buffers[number];
        let format = buffer.format.texel(buffer.channels.unwrap_or(1));
        for (element, mut data) in self.contents[number].bytes.clone().into_iter().enumerate() {
            let slot = self.slot(set, descriptor, class, element as u32)?;
            let shape = match descriptor.kind {
                Kind::ConstantBuffer => {
                    data.resize(data.len().next_multiple_of(256), 0);
                    self.bindings.push((slot, Bound::Constants(data)));
                    continue;
                }
                Kind::Buffer | Kind::RWBuffer => Shape::Typed(data.len() as u32 / format.size()),
                Kind::Texture2D | Kind::RWTexture2D | Kind::SampledTexture2D => image(buffer)?,
                _ => Shape::Raw(data.len().next_multiple_of(4) as u32),
            };
            let role = if class == Class::UnorderedAccess { Role::Write } else { Role::Read };
            let handle = self.device.create(&Resource { role, format, shape, data })?;
            self.bindings.push((slot, Bound::Resource(handle)));
            let counter =
                descriptor.has_counter.then(|| self.counter(set, descriptor, element as u32)).transpose()?;
            self.written.extend((role == Role::Write).then_some(Made {
                buffer: number,
                element,
                handle,
                shape,
                counter,
            }));
        }
        Ok(())
    }

    fn counter(&mut self, set: u32, descriptor: &Descriptor, element: u32) -> Result<Handle> {
        let counter =
            Resource { role: Role::Write, format: Format::UINT, shape: Shape::Raw(4), data: Vec::new() };
        let handle = self.device.create(&counter)?;
        self.bindings.push((self.slot(set, descriptor, Class::Counter, element)?, Bound::Resource(handle)));
        Ok(handle)
    }

    fn sampler(&self, name: &str) -> Result<Sampler> {
        let sampler = self.pipeline.samplers.iter().find(|sampler| sampler.name == name);
        let sampler = sampler.with_context(|| format!("there is no sampler `{name}`"))?;
        let filter = |name: &Option<String>| {
            if name.as_deref() == Some("Nearest") { Filter::Point } else { Filter::Linear }
        };
        let address = match sampler.address.as_deref().unwrap_or("Clamp") {
            "Clamp" => Address::Clamp,
            "Repeat" => Address::Wrap,
            "Mirror" => Address::Mirror,
            "Border" => Address::Border,
            "MirrorOnce" => Address::MirrorOnce,
            other => bail!("unknown address mode `{other}`"),
        };
        let comparison = |name: &String| {
            use Comparison::*;
            let all = [Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always];
            all.into_iter()
                .find(|it| format!("{it:?}") == *name)
                .with_context(|| format!("unknown comparison `{name}`"))
        };
        Ok(Sampler {
            filters: [filter(&sampler.min_filter), filter(&sampler.mag_filter), Filter::Point],
            address: [address; 3],
            comparison: sampler.comparison_op.as_ref().map(comparison).transpose()?,
            level_bias: sampler.level_bias,
            level_range: Some([sampler.first_level.unwrap_or(0.0), sampler.last_level.unwrap_or(f32::MAX)]),
        })
    }

    fn draw(&mut self, drawing: &Drawing, mesh_groups: Option<[u32; 3]>) -> Result<Work> {
        let describe = |attribute: &super::pipeline::Attribute| Attribute {
            semantic: attribute.name.to_uppercase(),
            index: 0,
            format: attribute.format.texel(attribute.channels),
            buffer: 0,
            offset: attribute.offset,
        };
        let attributes: Vec<_> = drawing.vertex_attributes.iter().map(describe).collect();
        let stride = attributes.iter().map(|it| it.format.size()).sum();
        let vertices = drawing.vertex_buffer.as_ref().map(|name| self.pipeline.buffer(name)).transpose()?;
        let vertices =
            vertices.map(|number| VertexBuffer { stride, data: self.contents[number].bytes.concat() });
        let count = vertices.as_ref().and_then(|it| (it.data.len() as u32).checked_div(stride));
        let count = self.pipeline.dispatch_parameters.vertex_count.or(count).unwrap_or(0);
        let topology = match drawing.topology.as_deref().unwrap_or("TriangleList") {
            "TriangleList" => Topology::TriangleList,
            "LineList" => Topology::LineList,
            "PointList" => Topology::PointList,
            "PatchList" => Topology::PatchList(drawing.patch_control_points.context("a patch has no size")?),
            other => bail!("unknown topology `{other}`"),
        };
        let primitives =
            mesh_groups.map_or(Primitives::Vertices { topology, count, instances: 1 }, Primitives::Mesh);

        let buffer = self.pipeline.buffer(&drawing.render_target)?;
        let target = &self.pipeline.buffers[buffer];
        let (format, shape) = (target.format.texel(target.channels.unwrap_or(1)), image(target)?);
        let handle = self.device.create(&Resource { role: Role::Target, format, shape, data: Vec::new() })?;
        self.written.push(Made { buffer, element: 0, handle, shape, counter: None });
        let (vertex_buffers, targets) = (vertices.into_iter().collect(), vec![Some(handle)]);
        Ok(Work::Draw(Box::new(Draw { attributes, vertex_buffers, targets, ..Draw::new(primitives) })))
    }
}
