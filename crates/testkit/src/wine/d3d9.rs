//! Direct3D 9, for float textures and targets. `d3d9.c` is the other half.

use anyhow::{Result, bail, ensure};
use prismc_base::Stage;

use super::{Message, Server, dxgi};
use crate::{
    Attribute, Bound, Class, Device, Draw, Feature, Format, Handle, Image, Number, Pass, Primitives, Region,
    Resource, Role, Sampler, Shape, Slot, Topology, Unsupported, Work, to_bytes,
};

pub struct Direct3d9 {
    server: Server,
    /// Each with the server's number for it.
    images: Vec<(Image, Format, u32)>,
}

const VERTEX_REGISTERS: u32 = 256;
const PIXEL_REGISTERS: u32 = 224;

/// In the order of `D3DDECLUSAGE`.
const USAGES: [&str; 14] = [
    "POSITION",
    "BLENDWEIGHT",
    "BLENDINDICES",
    "NORMAL",
    "PSIZE",
    "TEXCOORD",
    "TANGENT",
    "BINORMAL",
    "TESSFACTOR",
    "POSITIONT",
    "COLOR",
    "FOG",
    "DEPTH",
    "SAMPLE",
];
const END_OF_LAYOUT: [u32; 2] = [0xff, 17];

fn lacks<T>(what: impl Into<String>) -> Result<T> {
    bail!(Unsupported(what.into()))
}

/// A `D3DFORMAT`.
fn format_number(format: Format) -> Result<u32> {
    match (format.number, format.bits, format.channels) {
        (Number::Float, 32, 1) => Ok(114),
        (Number::Float, 32, 2) => Ok(115),
        (Number::Float, 32, 4) => Ok(116),
        _ => lacks(format!("{format:?}")),
    }
}

/// A `D3DRESOURCETYPE`.
fn texture_kind(image: Image) -> u32 {
    match image {
        Image { is_cube: true, .. } => 5,
        Image { dimensions: 3, .. } => 4,
        _ => 3,
    }
}

/// A `D3DVERTEXELEMENT9`.
fn element(attribute: &Attribute) -> Result<[u32; 2]> {
    let usage = USAGES.iter().position(|&usage| usage == attribute.semantic.trim_start_matches("SV_"));
    match (usage, attribute.format) {
        (Some(usage), Format { number: Number::Float, bits: 32, channels }) => Ok([
            attribute.buffer | attribute.offset << 16,
            (channels - 1) | (usage as u32) << 16 | attribute.index << 24,
        ]),
        _ => lacks(format!("{} as {:?}", attribute.semantic, attribute.format)),
    }
}

impl Direct3d9 {
    pub fn open() -> Result<Self> {
        Ok(Self { server: Server::start(include_str!("d3d9.c"), "d3d9")?, images: Vec::new() })
    }

    fn send(&mut self, message: Message) -> Result<()> {
        self.server.send(message).map(drop)
    }

    fn set_sampler(&mut self, register: u32, sampler: &Sampler) -> Result<()> {
        let message = Message::new("set sampler").words(&[register]);
        self.send(
            message
                .words(&sampler.filters.map(|it| it as u32 + 1))
                .words(&sampler.address.map(|it| it as u32 + 1)),
        )
    }

    /// Constant buffer 0 is the `c` registers, and a texture is at its sampler's register.
    fn bind(&mut self, bindings: &[(Slot, Bound)]) -> Result<()> {
        let (mut constants, mut samplers) = (Vec::new(), Vec::new());
        for (slot, bound) in bindings {
            match (*slot, bound) {
                (Slot::Register { space: 0, register: 0, .. }, Bound::Constants(data)) => {
                    constants.clone_from(data)
                }
                (Slot::Register { space: 0, register, .. }, Bound::Sampler(sampler)) => {
                    samplers.push((register, sampler))
                }
                (
                    Slot::Register { class: Class::ShaderResource, space: 0, register },
                    Bound::Resource(handle),
                ) => {
                    self.send(Message::new("set texture").words(&[register, self.images[handle.0].2]))?;
                    self.set_sampler(register, &Sampler::default())?;
                }
                _ => return lacks(format!("{slot:?}")),
            }
        }
        samplers.into_iter().try_for_each(|(register, sampler)| self.set_sampler(register, sampler))?;
        constants.resize(16 * VERTEX_REGISTERS as usize, 0);
        self.send(Message::new("set constants").words(&[VERTEX_REGISTERS, PIXEL_REGISTERS]).blob(&constants))
    }

    fn draw(&mut self, draw: &Draw) -> Result<()> {
        let Primitives::Vertices { topology, count, instances: 1 } = draw.primitives else {
            return lacks("instances");
        };
        let primitives = match topology {
            Topology::PointList => count,
            Topology::LineList => count / 2,
            Topology::LineStrip => count.saturating_sub(1),
            Topology::TriangleList => count / 3,
            Topology::TriangleStrip => count.saturating_sub(2),
            _ => return lacks(format!("{topology:?}")),
        };
        let mut layout = draw.attributes.iter().map(element).collect::<Result<Vec<_>>>()?;
        layout.push(END_OF_LAYOUT);
        self.send(Message::new("set layout").fields(layout.as_flattened()))?;
        for (slot, buffer) in (0..).zip(&draw.vertex_buffers).filter(|(_, it)| !it.data.is_empty()) {
            self.send(Message::new("set vertices").words(&[slot, buffer.stride]).blob(&buffer.data))?;
        }
        for (slot, target) in (0..).zip(&draw.targets).filter_map(|(slot, it)| Some((slot, (*it)?))) {
            self.send(Message::new("set target").words(&[slot, self.images[target.0].2]))?;
        }
        self.send(Message::new("draw").words(&[dxgi::topology(topology), primitives]))
    }
}

impl Device for Direct3d9 {
    fn tags(&self) -> Vec<String> {
        ["d3d9", "wine", "llvmpipe"].map(String::from).into()
    }

    fn supports(&self, _: Feature) -> bool {
        false
    }

    fn create(&mut self, resource: &Resource) -> Result<Handle> {
        let Shape::Image(image @ Image { samples: 1, is_array: false, .. }) = resource.shape else {
            return lacks("buffers, arrays and multisampling");
        };
        let ([width, height, depth], format) = (image.size, format_number(resource.format)?);
        let object = self.server.create(match resource.role {
            Role::Target => Message::new("create target").words(&[width, height, format]),
            _ => Message::new("create texture").words(&[
                texture_kind(image),
                width,
                height,
                depth,
                image.levels,
                format,
            ]),
        })?;
        for (level, face, data) in
            resource.subresources().into_iter().filter(|_| resource.role != Role::Target)
        {
            self.send(Message::new("update").words(&[object, level, face]).blob(&data))?;
        }
        self.images.push((image, resource.format, object));
        Ok(Handle(self.images.len() - 1))
    }

    fn reset(&mut self) -> Result<()> {
        self.images.clear();
        self.send(Message::new("reset"))
    }

    fn clear(&mut self, target: Handle, value: [f32; 4]) -> Result<()> {
        let (image, format, object) = self.images[target.0];
        let texel = to_bytes(&value.map(f32::to_bits)[..format.channels as usize]);
        self.send(Message::new("fill").words(&[object, image.level_texels(0) as u32]).blob(&texel))
    }

    fn copy(&mut self, _: Handle, _: Handle) -> Result<()> {
        lacks("copies")
    }

    fn run(&mut self, pass: &Pass) -> Result<()> {
        let Work::Draw(draw) = &pass.work else { return lacks("compute shaders") };
        self.send(Message::new("unbind"))?;
        for shader in &pass.shaders {
            let name = if shader.stage == Stage::Vertex { "set vertex shader" } else { "set pixel shader" };
            self.send(Message::new(name).blob(&shader.code))?;
        }
        self.bind(&pass.bindings)?;
        self.draw(draw)
    }

    fn read_buffer(&mut self, _: Handle) -> Result<Vec<u8>> {
        lacks("buffers")
    }

    fn read_image(&mut self, image: Handle, region: Region) -> Result<Vec<u8>> {
        let (image, format, object) = self.images[image.0];
        ensure!(image.holds(region), "the place lies outside the image");
        let rows = [object, region.x * format.size(), region.y, region.width * format.size(), region.height];
        self.server.send(Message::new("read").words(&rows))
    }
}
