//! Direct3D 11's numbers, and its descriptions as lists of their fields.

use crate::{Filter, Format, Image, Number, Resource, Role, Sampler, Shape, Topology, Unsupported};

/// For each kind of channel, the `DXGI_FORMAT`s with one to four of them. Zero is none.
const FORMATS: [(Number, u32, [u32; 4]); 13] = [
    (Number::Unorm, 8, [61, 49, 0, 28]),
    (Number::Uint, 8, [62, 50, 0, 30]),
    (Number::Snorm, 8, [63, 51, 0, 31]),
    (Number::Sint, 8, [64, 52, 0, 32]),
    (Number::Float, 16, [54, 34, 0, 10]),
    (Number::Unorm, 16, [56, 35, 0, 11]),
    (Number::Uint, 16, [57, 36, 0, 12]),
    (Number::Snorm, 16, [58, 37, 0, 13]),
    (Number::Sint, 16, [59, 38, 0, 14]),
    (Number::Float, 32, [41, 16, 6, 2]),
    (Number::Uint, 32, [42, 17, 7, 3]),
    (Number::Sint, 32, [43, 18, 8, 4]),
    (Number::Depth, 32, [41, 0, 0, 0]),
];
const R32_TYPELESS: u32 = 39;
const D32_FLOAT: u32 = 40;

pub(super) const BIND_VERTICES: u32 = 0x1;
pub(super) const BIND_CONSTANTS: u32 = 0x4;
const BIND_READ: u32 = 0x8;
const BIND_COLOUR: u32 = 0x20;
const BIND_DEPTH: u32 = 0x40;
const BIND_WRITE: u32 = 0x80;

const MISC_CUBE: u32 = 0x4;
const MISC_RAW: u32 = 0x20;
const MISC_STRUCTURED: u32 = 0x40;

const VIEW_RAW: u32 = 0x1;
const VIEW_COUNTER: u32 = 0x4;

/// Whether a resource is for shaders, or a copy for the host to read.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Usage {
    Default = 0,
    Staging = 3,
}

impl Usage {
    /// The fields `Usage`, `BindFlags`, `CPUAccessFlags` and `MiscFlags`.
    fn fields(self, bind: u32, misc: u32) -> [u32; 4] {
        const CPU_READ: u32 = 0x20000;
        if self == Usage::Staging { [self as u32, 0, CPU_READ, 0] } else { [self as u32, bind, 0, misc] }
    }
}

pub(super) fn format(format: Format) -> Result<u32, Unsupported> {
    let row = FORMATS.iter().find(|row| (row.0, row.1) == (format.number, format.bits));
    let found = row.map(|row| row.2[format.channels as usize - 1]).filter(|&found| found != 0);
    found.ok_or_else(|| Unsupported(format!("{format:?}")))
}

fn bind_flags(resource: &Resource) -> u32 {
    match (resource.role, resource.format) {
        (Role::Target, Format::DEPTH) => BIND_DEPTH,
        (Role::Read, Format::DEPTH) => BIND_DEPTH | BIND_READ,
        (Role::Target, _) => BIND_COLOUR,
        (Role::Read | Role::Scene, _) => BIND_READ,
        (Role::Write, _) => BIND_WRITE,
    }
}

pub(super) fn plain_buffer(size: usize, bind: u32) -> Vec<u32> {
    [&[size as u32][..], &Usage::Default.fields(bind, 0), &[0]].concat()
}

pub(super) fn buffer(resource: &Resource, usage: Usage) -> Vec<u32> {
    let (misc, stride) = match resource.shape {
        Shape::Structured { stride, .. } if usage == Usage::Default => (MISC_STRUCTURED, stride),
        Shape::Raw(_) => (MISC_RAW, 0),
        _ => (0, 0),
    };
    [&[resource.size() as u32][..], &usage.fields(bind_flags(resource), misc), &[stride]].concat()
}

pub(super) fn texture(resource: &Resource, image: Image, usage: Usage) -> Result<Vec<u32>, Unsupported> {
    let Image { size: [width, height, depth], layers, levels, samples, .. } = image;
    let format = match (resource.role, resource.format) {
        (Role::Target, Format::DEPTH) => D32_FLOAT,
        (_, Format::DEPTH) => R32_TYPELESS,
        (_, other) => format(other)?,
    };
    let shape = match image.dimensions {
        1 => vec![width, levels, layers, format],
        2 => vec![width, height, levels, layers, format, samples, 0],
        _ => vec![width, height, depth, levels, format],
    };
    Ok([&shape[..], &usage.fields(bind_flags(resource), if image.is_cube { MISC_CUBE } else { 0 })].concat())
}

/// A buffer view's format, number of elements and flags.
fn elements(resource: &Resource) -> Result<[u32; 3], Unsupported> {
    Ok(match resource.shape {
        Shape::Raw(size) => [R32_TYPELESS, size / 4, VIEW_RAW],
        Shape::Structured { count, .. } => [0, count, 0],
        _ => [format(resource.format)?, (resource.size() / resource.element_size()) as u32, 0],
    })
}

/// `D3D11_SRV_DIMENSION`. Where `D3D11_UAV_DIMENSION` has the same kind, it has the same number.
fn dimension(image: Image) -> u32 {
    let plain = match image {
        Image { is_cube: true, .. } => 9,
        Image { dimensions: 3, .. } => 8,
        Image { samples: 2.., .. } => 6,
        Image { dimensions: 2, .. } => 4,
        _ => 2,
    };
    plain + u32::from(image.is_array)
}

pub(super) fn read_view(resource: &Resource) -> Result<[u32; 6], Unsupported> {
    const BUFFER_WITH_FLAGS: u32 = 11;
    let Shape::Image(image) = resource.shape else {
        return elements(resource)
            .map(|[format, count, flags]| [format, BUFFER_WITH_FLAGS, 0, count, flags, 0]);
    };
    let count = if image.is_cube { image.layers / 6 } else { image.layers };
    let levels_or_count = if image.samples > 1 { count } else { image.levels };
    Ok([format(resource.format)?, dimension(image), 0, levels_or_count, 0, count])
}

pub(super) fn write_view(resource: &Resource, counter: Option<u32>) -> Result<[u32; 5], Unsupported> {
    const BUFFER: u32 = 1;
    let Shape::Image(image) = resource.shape else {
        let counted = counter.map_or(0, |_| VIEW_COUNTER);
        return elements(resource).map(|[format, count, flags]| [format, BUFFER, 0, count, flags | counted]);
    };
    Ok([format(resource.format)?, dimension(image), 0, 0, image.layers * image.size[2]])
}

pub(super) fn sampler(sampler: &Sampler) -> Vec<u32> {
    const COMPARING: u32 = 0x80;
    let [minify, magnify, level] = sampler.filters.map(|filter| u32::from(filter == Filter::Linear));
    let filter = minify << 4 | magnify << 2 | level | sampler.comparison.map_or(0, |_| COMPARING);
    let [u, v, w] = sampler.address.map(|address| address as u32 + 1);
    let comparison = sampler.comparison.map_or(1, |comparison| comparison as u32 + 1);
    let [first, last] = sampler.level_range.unwrap_or([0.0, f32::MAX]).map(f32::to_bits);
    vec![filter, u, v, w, sampler.level_bias.to_bits(), 1, comparison, 0, 0, 0, 0, first, last]
}

/// Direct3D 9 numbers the first five alike.
pub(super) fn topology(topology: Topology) -> u32 {
    match topology {
        Topology::PointList => 1,
        Topology::LineList => 2,
        Topology::LineStrip => 3,
        Topology::TriangleList => 4,
        Topology::TriangleStrip => 5,
        Topology::LineListWithAdjacency => 10,
        Topology::TriangleListWithAdjacency => 12,
        Topology::PatchList(control_points) => 32 + control_points,
    }
}
