//! The resources and settings that carry on through a script.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use prismc_base::Stage;
use prismc_testkit::{
    Attribute, Bound, Class, Comparison, Device, Draw, Format, Handle, Image, Number, Pass, Primitives,
    Region, Resource, Role, Sampler, Shader, Shape, Slot, Topology, VertexBuffer, Work, to_bytes,
};

use crate::script::{Body, Code, Name, Probe, Setting, View, stride};

#[derive(Default)]
pub(super) struct State {
    /// Each is made on the device when it is first needed.
    resources: BTreeMap<Name, (Resource, Option<Handle>)>,
    /// Constant and vertex buffers.
    data: BTreeMap<Name, Vec<u8>>,
    samplers: BTreeMap<Name, Sampler>,
    layout: Vec<Attribute>,
    constants: BTreeMap<u32, Vec<u8>>,
    depth_test: Option<Comparison>,
    depth_bounds: Option<[f32; 2]>,
    sample_mask: Option<u32>,
    viewports: Vec<[f32; 4]>,
    /// The flags for each subject of Direct3D 9's fixed state.
    fixed: BTreeMap<String, String>,
}

const DEFAULT_TARGET: Resource = Resource {
    role: Role::Target,
    format: Format::FLOAT4,
    shape: Shape::Image(Image::new(640, 480)),
    data: Vec::new(),
};

const COVERING_TRIANGLE: [f32; 6] = [-2.0, -2.0, -2.0, 4.0, 4.0, -2.0];

const REGISTER_BYTES: usize = 16;

impl State {
    pub(super) fn declare(&mut self, body: &Body) {
        match body {
            Body::Resource(name, resource) => {
                if name.view == View::Write {
                    self.resources.remove(&Name { view: View::Counter, ..*name });
                }
                self.resources.insert(*name, (resource.clone(), None));
            }
            Body::Data(name, data) => drop(self.data.insert(*name, data.clone())),
            Body::Sampler(name, sampler) => drop(self.samplers.insert(*name, *sampler)),
            Body::InputLayout(layout) => self.layout.clone_from(layout),
            _ => {}
        }
    }

    pub(super) fn set(&mut self, setting: &Setting) {
        match setting {
            Setting::Uniform(offset, bytes) => {
                let buffer = self.data.entry(Name::new(View::Constants, 0)).or_default();
                buffer.resize(buffer.len().max(offset + bytes.len()), 0);
                buffer[*offset..][..bytes.len()].copy_from_slice(bytes);
            }
            Setting::Constant(id, bytes) => drop(self.constants.insert(*id, bytes.clone())),
            Setting::DepthTest(comparison) => self.depth_test = Some(*comparison),
            Setting::DepthBounds(bounds) => self.depth_bounds = Some(*bounds),
            Setting::SampleMask(mask) => self.sample_mask = Some(*mask),
            Setting::Viewport(index, viewport) => {
                self.viewports.resize(self.viewports.len().max(index + 1), *viewport);
                self.viewports[*index] = *viewport;
            }
            Setting::Fixed(state) => drop(self.fixed.insert(state.subject.clone(), state.flags.clone())),
        }
    }

    pub(super) fn has_fixed_state(&self) -> bool {
        self.fixed.values().any(|flags| !flags.is_empty())
    }

    /// What the compiler must be told of this state, for a shader that is about to run.
    pub(super) fn spirv_flags(&self, stage: Stage, code: &Code) -> Vec<String> {
        let mut flags: Vec<String> =
            self.fixed.values().filter(|_| stage != Stage::Compute).cloned().collect();
        if matches!(code, Code::Binary(bytes) if matches!(bytes[..], [_, 1, 0xff, 0xff, ..])) {
            // A `ps_1_x` shader doesn't declare its textures.
            for (name, (resource, _)) in self.resources.iter().filter(|(name, _)| name.view == View::Read) {
                let dimension = match resource.shape {
                    Shape::Image(Image { is_cube: true, .. }) => "cube",
                    Shape::Image(Image { dimensions: 3, .. }) => "3d",
                    _ => "2d",
                };
                flags.push(format!("--sampler-dimension {} {dimension}", name.index));
            }
        }
        flags.iter().flat_map(|flags| flags.split_whitespace()).map(String::from).collect()
    }

    fn find(&mut self, device: &mut dyn Device, name: Name) -> Result<(&Resource, Handle)> {
        if name == Name::FIRST_TARGET {
            self.resources.entry(name).or_insert((DEFAULT_TARGET, None));
        }
        // A buffer that is given as its counter alone is probed as that.
        let is_counter = name.view == View::Write && !self.resources.contains_key(&name);
        let name = if is_counter { Name { view: View::Counter, ..name } } else { name };
        let (resource, made) = self.resources.get_mut(&name).context("no section gives that resource")?;
        let handle = made.map_or_else(|| device.create(resource), Ok)?;
        Ok((resource, *made.insert(handle)))
    }

    pub(super) fn clear(&mut self, device: &mut dyn Device, target: Name, value: [f32; 4]) -> Result<()> {
        let (_, target) = self.find(device, target)?;
        device.clear(target, value)
    }

    pub(super) fn copy(&mut self, device: &mut dyn Device, from: Name, to: Name) -> Result<()> {
        let (from, to) = (self.find(device, from)?.1, self.find(device, to)?.1);
        device.copy(from, to)
    }

    pub(super) fn write_address(
        &mut self,
        device: &mut dyn Device,
        offset: usize,
        buffer: Name,
    ) -> Result<()> {
        let (_, buffer) = self.find(device, buffer)?;
        self.set(&Setting::Uniform(offset, device.address(buffer)?.to_le_bytes().into()));
        Ok(())
    }

    pub(super) fn set_quad(&mut self) -> Primitives {
        let format = Format::new(Number::Float, 32, 2);
        self.layout = vec![Attribute { semantic: "POSITION".into(), index: 0, format, buffer: 0, offset: 0 }];
        self.data.insert(Name::new(View::Vertices, 0), to_bytes(&COVERING_TRIANGLE.map(f32::to_bits)));
        Primitives::Vertices { topology: Topology::TriangleList, count: 3, instances: 1 }
    }

    pub(super) fn draw(&mut self, device: &mut dyn Device, primitives: Primitives) -> Result<Work> {
        let mut draw = Draw::new(primitives);
        draw.attributes.clone_from(&self.layout);
        for buffer in 0..self.layout.iter().map(|attribute| attribute.buffer + 1).max().unwrap_or(0) {
            let data = self.data.get(&Name::new(View::Vertices, buffer)).cloned().unwrap_or_default();
            draw.vertex_buffers.push(VertexBuffer { stride: stride(&self.layout, buffer), data });
        }
        self.find(device, Name::FIRST_TARGET)?;
        for name in self.names(|view| view == View::Colour) {
            draw.targets.resize(name.index as usize, None);
            draw.targets.push(Some(self.find(device, name)?.1));
        }
        if self.resources.contains_key(&Name::DEPTH) {
            draw.depth =
                Some((self.find(device, Name::DEPTH)?.1, self.depth_test.unwrap_or(Comparison::Less)));
        }
        draw.depth_bounds = self.depth_bounds;
        draw.sample_mask = self.sample_mask.unwrap_or(draw.sample_mask);
        draw.viewports.clone_from(&self.viewports);
        Ok(Work::Draw(Box::new(draw)))
    }

    fn names(&self, is_wanted: impl Fn(View) -> bool) -> Vec<Name> {
        self.resources.keys().copied().filter(|name| is_wanted(name.view)).collect()
    }

    pub(super) fn run(
        &mut self,
        device: &mut dyn Device,
        mut shaders: Vec<Shader>,
        work: Work,
    ) -> Result<()> {
        let mut bound = Vec::new();
        for name in self.names(|view| class_of(view).is_some()) {
            bound.push((name, Bound::Resource(self.find(device, name)?.1)));
        }
        bound.extend(self.samplers.iter().map(|(&name, &sampler)| (name, Bound::Sampler(sampler))));
        for (&name, data) in &self.data {
            let mut data = data.clone();
            data.resize(data.len().max(1).next_multiple_of(REGISTER_BYTES), 0);
            bound.push((name, Bound::Constants(data)));
        }
        let slot = |name: Name| {
            Some(Slot::Register { class: class_of(name.view)?, space: name.space, register: name.index })
        };
        let bindings = bound.into_iter().filter_map(|(name, bound)| Some((slot(name)?, bound))).collect();
        let mut constants = self.constants.clone();
        if let Some((Resource { shape: Shape::Image(target), .. }, _)) =
            self.resources.get(&Name::FIRST_TARGET)
        {
            constants.insert(prismc::RASTERIZER_SAMPLES_ID, to_bytes(&[target.samples]));
        }
        shaders.iter_mut().for_each(|shader| shader.constants.extend(constants.clone()));
        let push_constants = self.data.get(&Name::new(View::Constants, 0)).cloned().unwrap_or_default();
        device.run(&Pass { shaders, bindings, push_constants, work })
    }

    pub(super) fn probe(&mut self, device: &mut dyn Device, probe: &Probe) -> Result<()> {
        let (resource, handle) = self.find(device, probe.resource)?;
        let (texels, region, step) = match resource.shape {
            Shape::Image(Image { size: [width, height, _], .. }) => {
                let region = probe.region.unwrap_or(Region { x: 0, y: 0, z: 0, width, height });
                (device.read_image(handle, region)?, region, resource.element_size())
            }
            _ => {
                let (all, step) = (device.read_buffer(handle)?, probe.size());
                let region = probe.region.unwrap_or(Region {
                    x: 0,
                    y: 0,
                    z: 0,
                    width: (all.len() / step) as u32,
                    height: 1,
                });
                let part = all.get(region.x as usize * step..(region.x + region.width) as usize * step);
                (part.context("the place lies outside the buffer")?.to_vec(), region, step)
            }
        };
        ensure!(!texels.is_empty(), "the probe covers nothing");
        // Large regions are mostly of one value, which needs comparing once.
        if texels[step..] == texels[..texels.len() - step] {
            return probe
                .compare(&texels[..step])
                .with_context(|| format!("at ({}, {})", region.x, region.y));
        }
        (0..).zip(texels.chunks(step)).try_for_each(|(index, texel)| {
            let place =
                || format!("at ({}, {})", region.x + index % region.width, region.y + index / region.width);
            probe.compare(texel).with_context(place)
        })
    }
}

fn class_of(view: View) -> Option<Class> {
    match view {
        View::Constants => Some(Class::ConstantBuffer),
        View::Read => Some(Class::ShaderResource),
        View::Sampler => Some(Class::Sampler),
        View::Write => Some(Class::UnorderedAccess),
        View::Counter => Some(Class::Counter),
        View::Colour | View::Depth | View::Vertices => None,
    }
}
