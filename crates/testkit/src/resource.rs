//! Buffers, images and samplers, described apart from any graphics API.

use crate::Format;

#[derive(Clone, Debug, PartialEq)]
pub struct Resource {
    pub role: Role,
    pub format: Format,
    pub shape: Shape,
    /// The first contents, with zeros after them. An image's levels come in order, each with all its layers.
    pub data: Vec<u8>,
}

/// What a resource is bound as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Read,
    Write,
    /// A colour or depth target.
    Target,
    /// An acceleration structure, whose data is the vertices of triangles. It holds one opaque instance
    /// of them, which has the id 7 and is moved by 1 along z.
    Scene,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// So many texels.
    Typed(u32),
    /// So many bytes.
    Raw(u32),
    Structured {
        count: u32,
        stride: u32,
    },
    Image(Image),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Image {
    /// 1, 2 or 3.
    pub dimensions: u32,
    pub size: [u32; 3],
    /// Each face of a cube is a layer.
    pub layers: u32,
    pub levels: u32,
    pub samples: u32,
    pub is_array: bool,
    pub is_cube: bool,
}

impl Image {
    /// A plain two-dimensional image.
    pub const fn new(width: u32, height: u32) -> Self {
        let size = [width, height, 1];
        Self { dimensions: 2, size, layers: 1, levels: 1, samples: 1, is_array: false, is_cube: false }
    }

    pub fn level_size(&self, level: u32) -> [u32; 3] {
        self.size.map(|length| length.unbounded_shr(level).max(1))
    }

    pub(crate) fn holds(&self, region: Region) -> bool {
        let [width, height, depth] = self.size;
        region.x + region.width <= width
            && region.y + region.height <= height
            && region.z < depth * self.layers
    }

    /// The texels of one layer of a level.
    pub fn level_texels(&self, level: u32) -> usize {
        self.level_size(level).iter().map(|&length| length as usize).product()
    }
}

impl Resource {
    /// The size of a texel or of a structure, in bytes.
    pub fn element_size(&self) -> usize {
        match self.shape {
            Shape::Structured { stride, .. } => stride as usize,
            _ => self.format.size() as usize,
        }
    }

    /// The level, layer and data of each part of an image that has any data.
    pub(crate) fn subresources(&self) -> Vec<(u32, u32, Vec<u8>)> {
        let (Shape::Image(image), [_, ..]) = (self.shape, &self.data[..]) else { return Vec::new() };
        let mut bytes = self.data.iter().copied().chain(std::iter::repeat(0));
        let parts = (0..image.levels).flat_map(|level| (0..image.layers).map(move |layer| (level, layer)));
        let size = |level| image.level_texels(level) * self.element_size();
        parts.map(|(level, layer)| (level, layer, bytes.by_ref().take(size(level)).collect())).collect()
    }

    /// The size of all the contents, in bytes.
    pub fn size(&self) -> usize {
        match self.shape {
            Shape::Raw(size) => size as usize,
            Shape::Typed(count) | Shape::Structured { count, .. } => count as usize * self.element_size(),
            Shape::Image(image) => {
                let texels: usize = (0..image.levels).map(|level| image.level_texels(level)).sum();
                texels * image.layers as usize * self.element_size()
            }
        }
    }
}

/// A rectangle of an image's first level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    pub x: u32,
    pub y: u32,
    /// A layer, or a slice of a three-dimensional image.
    pub z: u32,
    pub width: u32,
    pub height: u32,
}

/// The default is point filtering with clamped coordinates.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sampler {
    /// For minification, magnification and levels.
    pub filters: [Filter; 3],
    pub address: [Address; 3],
    pub comparison: Option<Comparison>,
    pub level_bias: f32,
    pub level_range: Option<[f32; 2]>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Filter {
    #[default]
    Point,
    Linear,
}

/// In the order that Vulkan and Direct3D number them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Address {
    Wrap,
    Mirror,
    #[default]
    Clamp,
    /// Transparent black outside.
    Border,
    MirrorOnce,
}

/// In the order that Vulkan and Direct3D number them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Never,
    Less,
    Equal,
    LessEqual,
    Greater,
    NotEqual,
    GreaterEqual,
    Always,
}
