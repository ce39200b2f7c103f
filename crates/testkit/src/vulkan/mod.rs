//! A [`Device`] on Vulkan 1.3, made to behave as Direct3D does.
//!
//! The viewport has a negative height, clockwise triangles face front, reads out of bounds or of unbound
//! resources give zero, and every feature that the driver has is on. Descriptor layouts and vertex inputs
//! are read from the modules, each of which passes `spirv-val` first.
//!
//! Nothing overlaps: a call records its commands, submits them and waits, and images stay in the general
//! layout. So no object is in use when it is dropped, which is what the `unsafe` blocks rely on, beside
//! handles that come from this device and pointers to values that outlive the call.

#![allow(unsafe_code)]

mod buffer;
mod context;
mod descriptors;
mod draw;
mod features;
mod formats;
mod image;
mod pipeline;
mod reflect;

use std::rc::Rc;

use anyhow::{Result, bail};

use self::buffer::Buffer;
use self::context::Context;
use self::image::Texture;
use self::pipeline::Pipeline;
use crate::{Device, Feature, Handle, Pass, Region, Resource, Shape, Work};

pub struct Vulkan {
    context: Rc<Context>,
    objects: Objects,
    /// Tests often run one pipeline many times, and building it is most of the cost.
    last_pipeline: Option<Pipeline>,
}

#[derive(Default)]
struct Objects(Vec<Object>);

enum Object {
    Buffer(Buffer),
    Texture(Texture),
}

impl Objects {
    fn get(&self, handle: Handle) -> &Object {
        &self.0[handle.0]
    }

    fn buffer(&self, handle: Handle) -> Result<&Buffer> {
        match self.get(handle) {
            Object::Buffer(buffer) => Ok(buffer),
            Object::Texture(_) => bail!("an image stands where a buffer is needed"),
        }
    }

    fn texture(&self, handle: Handle) -> Result<&Texture> {
        match self.get(handle) {
            Object::Texture(texture) => Ok(texture),
            Object::Buffer(_) => bail!("a buffer stands where an image is needed"),
        }
    }
}

impl Vulkan {
    /// Opens a software driver if there is one, since results vary least there, and else the first.
    pub fn open() -> Result<Self> {
        Ok(Self { context: Rc::new(Context::open()?), objects: Objects::default(), last_pipeline: None })
    }
}

impl Device for Vulkan {
    fn tags(&self) -> Vec<String> {
        ["vulkan".into()].into_iter().chain(self.context.features.driver_tags()).collect()
    }

    fn supports(&self, feature: Feature) -> bool {
        features::supports(&self.context, feature)
    }

    fn create(&mut self, resource: &Resource) -> Result<Handle> {
        self.objects.0.push(match resource.shape {
            Shape::Image(image) => Object::Texture(Texture::new(&self.context, resource, image)?),
            _ => {
                let buffer = Buffer::new(&self.context, resource.size(), &resource.data)?;
                Object::Buffer(buffer.with_format(resource.format))
            }
        });
        Ok(Handle(self.objects.0.len() - 1))
    }

    fn reset(&mut self) -> Result<()> {
        self.last_pipeline = None;
        self.objects.0.clear();
        Ok(())
    }

    fn clear(&mut self, target: Handle, value: [f32; 4]) -> Result<()> {
        self.objects.texture(target)?.clear(value)
    }

    fn copy(&mut self, from: Handle, to: Handle) -> Result<()> {
        match self.objects.get(from) {
            Object::Texture(from) => from.copy_to(self.objects.texture(to)?),
            Object::Buffer(from) => self.objects.buffer(to)?.write(&from.read()?),
        }
    }

    fn run(&mut self, pass: &Pass) -> Result<()> {
        let (context, objects) = (&self.context, &self.objects);
        let pipeline = match self.last_pipeline.take().filter(|pipeline| pipeline.fits(pass)) {
            Some(pipeline) => pipeline,
            None => Pipeline::new(context, objects, pass)?,
        };
        let pipeline = self.last_pipeline.insert(pipeline);
        let sets = descriptors::Sets::new(context, objects, &pipeline.layout, pass)?;
        let bind = |commands| pipeline.bind(commands, &sets, &pass.push_constants);
        match &pass.work {
            Work::Draw(draw) => draw::run(context, objects, draw, bind),
            &Work::Dispatch([x, y, z]) => context.submit(|commands| {
                bind(commands);
                unsafe { context.device.cmd_dispatch(commands, x, y, z) };
            }),
        }
    }

    fn read_buffer(&mut self, buffer: Handle) -> Result<Vec<u8>> {
        self.objects.buffer(buffer)?.read()
    }

    fn read_image(&mut self, image: Handle, region: Region) -> Result<Vec<u8>> {
        self.objects.texture(image)?.read(region)
    }
}
