//! Made-up contents for whatever a shader reads: modest floats, and integers small enough to index and to count loops.

use anyhow::{Result, bail};
use prismc::reflection::{self, Dimension, Member, ResourceKind, Scalar};
use prismc_testkit::{
    Address, Bound, Device, Filter, Format, Handle, Image, Number, Resource, Role, Sampler, Shape, Slot,
    Unsupported, Vulkan, to_bytes,
};

use super::Written;

/// Of an image.
pub(super) const SIDE: u32 = 16;
/// The least and the most, by seed. Each leads a shader down other branches.
const FLOATS: [(f32, f32); 3] = [(0.1, 1.2), (-1.0, 1.2), (0.0, 12.0)];
const BUFFER_ELEMENTS: u32 = 1024;
/// Of a resource array without a bound. Integers stay below it.
const ARRAY_LENGTH: u32 = 8;

pub(super) struct Data<'a> {
    device: &'a mut Vulkan,
    random: fastrand::Rng,
    floats: (f32, f32),
    pub(super) written: Vec<Written>,
}

impl<'a> Data<'a> {
    pub(super) fn new(device: &'a mut Vulkan, seed: u64) -> Self {
        let floats = FLOATS[seed as usize % FLOATS.len()];
        Self { device, random: fastrand::Rng::with_seed(seed), floats, written: Vec::new() }
    }

    /// The first resource of each binding counts.
    pub(super) fn bind<'r>(
        &mut self,
        resources: impl Iterator<Item = &'r reflection::Resource>,
    ) -> Result<Vec<(Slot, Bound)>> {
        let mut bindings: Vec<(Slot, Bound)> = Vec::new();
        for resource in resources {
            let Some(reflection::Slot { set, binding, .. }) = resource.slot else { continue };
            if bindings.iter().all(|bound| bound.0 != Slot::binding(set, binding)) {
                for element in 0..if resource.count == 0 { ARRAY_LENGTH } else { resource.count } {
                    bindings.push((Slot::Binding { set, binding, element }, self.bound(resource)?));
                }
            }
        }
        Ok(bindings)
    }

    pub(super) fn create(&mut self, name: &str, resource: &Resource) -> Result<Handle> {
        let handle = self.device.create(resource)?;
        if resource.role != Role::Read {
            self.written.push(Written { name: format!("`{name}`"), handle, shape: resource.shape });
        }
        Ok(handle)
    }

    /// Before model 4, an index comes as a float.
    pub(super) fn whole_floats(&mut self, count: usize) -> Vec<u8> {
        to_bytes(&Vec::from_iter((0..count).map(|_| (self.random.u32(..ARRAY_LENGTH) as f32).to_bits())))
    }

    pub(super) fn numbers(&mut self, scalar: Scalar, count: usize) -> Vec<u8> {
        let (least, most) = self.floats;
        let word = |_| match scalar {
            Scalar::Float32 => (least + self.random.f32() * (most - least)).to_bits(),
            // Two halves between 0.5 and 1, or half of a double near 0.
            Scalar::Float16 | Scalar::Float64 => self.random.u32(..) & 0x03ff_03ff | 0x3800_3800,
            _ => self.random.u32(..ARRAY_LENGTH),
        };
        to_bytes(&Vec::from_iter((0..count).map(word)))
    }

    fn bound(&mut self, resource: &reflection::Resource) -> Result<Bound> {
        let role = if resource.writable { Role::Write } else { Role::Read };
        let made = match (resource.kind, resource.image) {
            (ResourceKind::Sampler, _) => {
                let (filters, address) = ([Filter::Linear; 3], [Address::Wrap; 3]);
                return Ok(Bound::Sampler(Sampler { filters, address, ..Sampler::default() }));
            }
            (ResourceKind::UniformBuffer, _) => {
                let size = resource.size.unwrap_or(0).next_multiple_of(16);
                return Ok(Bound::Constants(self.structs(&resource.members, size, 1)));
            }
            (ResourceKind::StorageBuffer, _) => {
                let stride = resource.stride.or(resource.size).unwrap_or(4);
                let data = self.structs(&resource.members, stride, BUFFER_ELEMENTS);
                Resource { role, format: Format::UINT, shape: Shape::Raw(data.len() as u32), data }
            }
            (_, Some(image)) if !image.multisampled => {
                // Atomics need a single channel.
                let channels = if resource.writable && image.scalar != Scalar::Float32 { 1 } else { 4 };
                let format = format(image.scalar, channels);
                let empty = Resource { role, format, shape: shape(image), data: Vec::new() };
                Resource { data: self.numbers(image.scalar, empty.size() / 4), ..empty }
            }
            _ => bail!(Unsupported(format!("made-up data for `{}`", resource.name))),
        };
        self.create(&resource.name, &made).map(Bound::Resource)
    }

    fn structs(&mut self, members: &[Member], size: u32, count: u32) -> Vec<u8> {
        let mut bytes = self.numbers(Scalar::Uint32, (size * count).div_ceil(4) as usize);
        bytes.chunks_mut(size.max(1) as usize).for_each(|element| self.fill(element, members));
        bytes
    }

    fn fill(&mut self, bytes: &mut [u8], members: &[Member]) {
        for member in members {
            let end = bytes.len().min((member.offset + member.size) as usize);
            let bytes = bytes.get_mut(member.offset as usize..end).unwrap_or_default();
            match member.scalar {
                Some(scalar) => bytes.copy_from_slice(&self.numbers(scalar, end.div_ceil(4))[..bytes.len()]),
                None => (bytes.chunks_mut(member.stride.unwrap_or(member.size).max(1) as usize))
                    .for_each(|element| self.fill(element, &member.members)),
            }
        }
    }
}

pub(super) fn format(scalar: Scalar, channels: u32) -> Format {
    let number = match scalar {
        Scalar::Float16 | Scalar::Float32 => Number::Float,
        Scalar::Int16 | Scalar::Int32 => Number::Sint,
        _ => Number::Uint,
    };
    Format::new(number, 32, channels)
}

fn shape(image: reflection::Image) -> Shape {
    let layers = if image.arrayed { 2 } else { 1 };
    let flat = Image { layers, is_array: image.arrayed, ..Image::new(SIDE, SIDE) };
    Shape::Image(match image.dimension {
        Dimension::Buffer => return Shape::Typed(BUFFER_ELEMENTS),
        Dimension::One => Image { dimensions: 1, size: [SIDE, 1, 1], ..flat },
        Dimension::Three => Image { dimensions: 3, size: [SIDE; 3], ..flat },
        Dimension::Cube => Image { layers: 6 * layers, is_cube: true, ..flat },
        _ => flat,
    })
}
