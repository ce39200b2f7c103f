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
mod scene;

use std::rc::Rc;

use anyhow::{Result, bail};

use self::buffer::Buffer;
use self::context::Context;
use self::image::Texture;
use self::pipeline::Pipeline;
use self::scene::Scene;
use crate::{Device, Feature, Handle, Pass, Region, Resource, Role, Shape, Unsupported, Work};

pub struct Vulkan {
    context: Rc<Context>,
    objects: Objects,
    /// Tests often run one pipeline many times, and building it is most of the cost.
    last_pipeline: Option<Pipeline>,
}

#[derive(Default)]
struct Objects {
    list: Vec<Object>,
    /// What each was made as.
    uses: Vec<(Role, Shape)>,
}

enum Object {
    Buffer(Buffer),
    Texture(Texture),
    Scene(Box<Scene>),
}

impl Objects {
    fn get(&self, handle: Handle) -> &Object {
        &self.list[handle.0]
    }

    fn buffer(&self, handle: Handle) -> Result<&Buffer> {
        match self.get(handle) {
            Object::Buffer(buffer) => Ok(buffer),
            _ => bail!("something else stands where a buffer is needed"),
        }
    }

    fn texture(&self, handle: Handle) -> Result<&Texture> {
        match self.get(handle) {
            Object::Texture(texture) => Ok(texture),
            // Direct3D's drivers let a typed buffer pass for a texture, although the result is undefined.
            Object::Buffer(_) => bail!(Unsupported("a way to see a buffer as an image".into())),
            Object::Scene(_) => bail!("a scene stands where an image is needed"),
        }
    }

    fn scene(&self, handle: Handle) -> Result<&Scene> {
        let Object::Scene(scene) = self.get(handle) else {
            bail!("something else stands where a scene is needed")
        };
        Ok(scene)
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
        self.objects.list.push(match resource.shape {
            _ if resource.role == Role::Scene => {
                Object::Scene(Scene::new(&self.context, &resource.data)?.into())
            }
            Shape::Image(image) => Object::Texture(Texture::new(&self.context, resource, image)?),
            _ => {
                let buffer = Buffer::new(&self.context, resource.size(), &resource.data)?;
                Object::Buffer(buffer.with_format(resource.format))
            }
        });
        self.objects.uses.push((resource.role, resource.shape));
        Ok(Handle(self.objects.list.len() - 1))
    }

    fn reset(&mut self) -> Result<()> {
        self.last_pipeline = None;
        self.objects = Objects::default();
        Ok(())
    }

    fn clear(&mut self, target: Handle, value: [f32; 4]) -> Result<()> {
        self.objects.texture(target)?.clear(value)
    }

    fn copy(&mut self, from: Handle, to: Handle) -> Result<()> {
        match self.objects.get(from) {
            Object::Texture(from) => from.copy_to(self.objects.texture(to)?),
            _ => self.objects.buffer(to)?.write(&self.objects.buffer(from)?.read()?),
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

    fn address(&mut self, buffer: Handle) -> Result<u64> {
        self.objects.buffer(buffer)?.address()
    }

    fn read_buffer(&mut self, buffer: Handle) -> Result<Vec<u8>> {
        self.objects.buffer(buffer)?.read()
    }

    fn read_image(&mut self, image: Handle, region: Region) -> Result<Vec<u8>> {
        self.objects.texture(image)?.read(region)
    }
}
