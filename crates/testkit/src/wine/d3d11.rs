//! Direct3D 11 at feature level 11_0. `d3d11.c` is the other half.

use anyhow::{Context, Result, bail, ensure};
use prismc_base::Stage;

use super::dxgi::{self, Usage};
use super::{Message, Server};
use crate::{
    Bound, Class, Device, Draw, Feature, Format, Handle, Image, Pass, Primitives, Region, Resource, Role,
    Shape, Slot, Unsupported, Work, to_words,
};

pub struct Direct3d11 {
    server: Server,
    /// Each with the server's number for it.
    resources: Vec<(Resource, u32)>,
}

impl Direct3d11 {
    pub fn open() -> Result<Self> {
        Ok(Self { server: Server::start(include_str!("d3d11.c"), "d3d11")?, resources: Vec::new() })
    }

    fn send(&mut self, message: Message) -> Result<()> {
        self.server.send(message).map(drop)
    }

    fn object(&self, handle: Handle) -> u32 {
        self.resources[handle.0].1
    }

    fn create_buffer(&mut self, description: &[u32], data: &[u8]) -> Result<u32> {
        let mut data = data.to_vec();
        data.resize(description[0] as usize, 0);
        self.server.create(Message::new("create buffer").fields(description).blob(&data))
    }

    fn create_texture(&mut self, resource: &Resource, image: Image, usage: Usage) -> Result<u32> {
        let description = dxgi::texture(resource, image, usage)?;
        self.server.create(Message::new("create texture").words(&[image.dimensions]).fields(&description))
    }

    fn bind(&mut self, pass: &Pass) -> Result<()> {
        for (slot, bound) in &pass.bindings {
            let &Slot::Register { class, space: 0, register } = slot else {
                bail!(Unsupported("register spaces".into()))
            };
            let message = match (class, bound) {
                (Class::ConstantBuffer, Bound::Constants(data)) => {
                    let buffer =
                        self.create_buffer(&dxgi::plain_buffer(data.len(), dxgi::BIND_CONSTANTS), data)?;
                    Message::new("set constants").words(&[register, buffer])
                }
                (Class::Sampler, Bound::Sampler(sampler)) => {
                    Message::new("set sampler").words(&[register]).fields(&dxgi::sampler(sampler))
                }
                (Class::ShaderResource, Bound::Resource(handle)) => {
                    let (resource, object) = &self.resources[handle.0];
                    Message::new("set read view")
                        .words(&[register, *object])
                        .fields(&dxgi::read_view(resource)?)
                }
                (Class::UnorderedAccess, &Bound::Resource(handle)) => {
                    self.write_view(register, handle, None)?
                }
                (Class::Counter, &Bound::Resource(counter)) => self.counted_view(register, counter, pass)?,
                _ => bail!("{slot:?} can't take {bound:?}"),
            };
            self.send(message)?;
        }
        Ok(())
    }

    fn write_view(&self, register: u32, handle: Handle, count: Option<u32>) -> Result<Message> {
        let (resource, object) = &self.resources[handle.0];
        Ok(Message::new("set write view")
            .words(&[register, *object])
            .fields(&dxgi::write_view(resource, count)?))
    }

    /// A counter is part of its buffer's view, so this replaces that view. If no buffer is bound, any will do.
    fn counted_view(&mut self, register: u32, counter: Handle, pass: &Pass) -> Result<Message> {
        let buffer = match pass
            .bindings
            .iter()
            .find(|(slot, _)| *slot == Slot::register(Class::UnorderedAccess, register))
        {
            Some(&(_, Bound::Resource(buffer))) => buffer,
            _ => {
                let shape = Shape::Structured { count: 1, stride: 4 };
                self.create(&Resource { role: Role::Write, format: Format::UINT, shape, data: Vec::new() })?
            }
        };
        let count = to_words(&self.read_buffer(counter)?)[0];
        self.send(Message::new("set counter").words(&[register, self.object(counter), count]))?;
        self.write_view(register, buffer, Some(count))
    }

    fn set_vertices(&mut self, draw: &Draw, pass: &Pass) -> Result<()> {
        let vertex = pass.shaders.iter().find(|it| it.stage == Stage::Vertex).context("no vertex shader")?;
        // Tests take `POSITION` and `SV_POSITION` for one semantic, so a position is given as both.
        let mut layout = Vec::new();
        for attribute in &draw.attributes {
            let is_position = attribute.semantic.trim_start_matches("SV_") == "POSITION";
            let names =
                if is_position { vec!["POSITION", "SV_POSITION"] } else { vec![&*attribute.semantic] };
            layout.extend(names.into_iter().map(|name| (name, attribute)));
        }
        let mut message = Message::new("set layout").blob(&vertex.code).words(&[layout.len() as u32]);
        for (name, it) in layout {
            message = message.text(name).words(&[it.index, dxgi::format(it.format)?, it.buffer, it.offset]);
        }
        self.send(message)?;
        for (slot, buffer) in (0..).zip(&draw.vertex_buffers).filter(|(_, it)| !it.data.is_empty()) {
            let object = self
                .create_buffer(&dxgi::plain_buffer(buffer.data.len(), dxgi::BIND_VERTICES), &buffer.data)?;
            self.send(Message::new("set vertices").words(&[slot, buffer.stride, object]))?;
        }
        Ok(())
    }

    fn draw(&mut self, draw: &Draw) -> Result<()> {
        let Primitives::Vertices { topology, count, instances } = draw.primitives else {
            bail!(Unsupported("mesh shaders".into()))
        };
        let mut viewports = draw.viewports.clone();
        for (slot, target) in (0..).zip(&draw.targets).filter_map(|(slot, it)| Some((slot, (*it)?))) {
            self.send(Message::new("set target").words(&[slot, self.object(target)]))?;
            if let (Shape::Image(image), []) = (self.resources[target.0].0.shape, &viewports[..]) {
                viewports.push([0.0, 0.0, image.size[0] as f32, image.size[1] as f32]);
            }
        }
        if let Some((target, comparison)) = draw.depth {
            self.send(Message::new("set depth").words(&[self.object(target), comparison as u32 + 1]))?;
        }
        let viewports =
            viewports.iter().flat_map(|area| area.iter().chain(&[0.0, 1.0])).map(|it| it.to_bits());
        let counts =
            [dxgi::topology(topology), count, instances, draw.sample_mask, draw.targets.len() as u32];
        self.send(Message::new("draw").words(&counts).fields(&viewports.collect::<Vec<_>>()))
    }
}

impl Device for Direct3d11 {
    fn tags(&self) -> Vec<String> {
        ["d3d11", "wine", "llvmpipe"].map(String::from).into()
    }

    fn supports(&self, feature: Feature) -> bool {
        use Feature::*;
        matches!(
            feature,
            GeometryShaders | Tessellation | CullDistance | Load(Format { bits: 32, channels: 1, .. })
        )
    }

    fn create(&mut self, resource: &Resource) -> Result<Handle> {
        let object = match resource.shape {
            Shape::Image(image) => {
                let texture = self.create_texture(resource, image, Usage::Default)?;
                for (level, layer, data) in resource.subresources() {
                    let [width, height, _] = image.level_size(level);
                    let row = width * resource.format.size();
                    let place = [texture, layer * image.levels + level, row, row * height];
                    self.send(Message::new("update").words(&place).blob(&data))?;
                }
                texture
            }
            _ => self.create_buffer(&dxgi::buffer(resource, Usage::Default), &resource.data)?,
        };
        self.resources.push((resource.clone(), object));
        Ok(Handle(self.resources.len() - 1))
    }

    fn reset(&mut self) -> Result<()> {
        self.resources.clear();
        self.send(Message::new("reset"))
    }

    fn clear(&mut self, target: Handle, value: [f32; 4]) -> Result<()> {
        let name =
            if self.resources[target.0].0.format == Format::DEPTH { "clear depth" } else { "clear colour" };
        self.send(Message::new(name).words(&[self.object(target)]).fields(&value.map(f32::to_bits)))
    }

    fn copy(&mut self, from: Handle, to: Handle) -> Result<()> {
        self.send(Message::new("copy").words(&[self.object(from), self.object(to)]))
    }

    fn run(&mut self, pass: &Pass) -> Result<()> {
        self.send(Message::new("unbind"))?;
        for shader in &pass.shaders {
            self.send(Message::new("set shader").text(shader.stage.prefix()).blob(&shader.code))?;
        }
        self.bind(pass)?;
        match &pass.work {
            Work::Dispatch(groups) => self.send(Message::new("dispatch").words(groups)),
            Work::Draw(draw) => self.set_vertices(draw, pass).and_then(|()| self.draw(draw)),
        }
    }

    fn read_buffer(&mut self, buffer: Handle) -> Result<Vec<u8>> {
        let description = dxgi::buffer(&self.resources[buffer.0].0, Usage::Staging);
        let staging = self.create_buffer(&description, &[])?;
        self.send(Message::new("copy").words(&[self.object(buffer), staging]))?;
        self.server.send(Message::new("read").words(&[staging, 0, 0, 0, 0, description[0], 1]))
    }

    fn read_image(&mut self, image: Handle, region: Region) -> Result<Vec<u8>> {
        let (resource, mut object) = self.resources[image.0].clone();
        let Shape::Image(image) = resource.shape else { bail!("a buffer stands where an image is needed") };
        ensure!(image.holds(region), "the place lies outside the image");
        let (slice, index) = if image.dimensions == 3 { (region.z, 0) } else { (0, region.z * image.levels) };
        let single = Image { samples: 1, ..image };
        if image.samples > 1 {
            let resolved = self.create_texture(&resource, single, Usage::Default)?;
            self.send(Message::new("resolve").words(&[
                object,
                resolved,
                index,
                dxgi::format(resource.format)?,
            ]))?;
            object = resolved;
        }
        let (staging, size) =
            (self.create_texture(&resource, single, Usage::Staging)?, resource.format.size());
        self.send(Message::new("copy").words(&[object, staging]))?;
        let rows = [staging, index, region.x * size, region.y, slice, region.width * size, region.height];
        self.server.send(Message::new("read").words(&rows))
    }
}
