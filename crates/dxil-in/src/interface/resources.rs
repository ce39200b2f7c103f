//! The declared resources, and the views of the descriptor heaps that the code makes.

use prismc_base::Result;
use prismc_ir::{
    Data, Dimension, Image, Module, Number, Register, Resource, ResourceKind, Scalar, Storage, Type,
    VariableId,
};
use rustc_hash::FxHashMap;

use super::Precision;
use super::layouts::Layouts;
use crate::error::{invalid, require, unsupported};
use crate::llvm::{self, Node};

/// The classes, in the order of the metadata's lists.
const READ_ONLY: usize = 0;
const WRITABLE: usize = 1;
const CONSTANT_BUFFERS: usize = 2;
const SAMPLERS: usize = 3;
const REGISTER_LETTERS: [char; 4] = ['t', 'u', 'b', 's'];

const TYPED_BUFFER: u32 = 10;
const RAW_BUFFER: u32 = 11;
const STRUCTURED_BUFFER: u32 = 12;
const CONSTANT_BUFFER: u32 = 13;
const SAMPLER: u32 = 14;
const TEXTURE_BUFFER: u32 = 15;
const ACCELERATION_STRUCTURE: u32 = 16;
const FEEDBACK_TEXTURES: std::ops::RangeInclusive<u32> = 17..=18;

/// The shapes of textures, which are numbered from one: the dimension, and whether it has layers and samples.
const IMAGES: [(Dimension, bool, bool); TYPED_BUFFER as usize] = [
    (Dimension::One, false, false),
    (Dimension::Two, false, false),
    (Dimension::Two, false, true),
    (Dimension::Three, false, false),
    (Dimension::Cube, false, false),
    (Dimension::One, true, false),
    (Dimension::Two, true, false),
    (Dimension::Two, true, true),
    (Dimension::Cube, true, false),
    (Dimension::Buffer, false, false),
];

const COMPONENT_TAG: u32 = 0;
const STRIDE_TAG: u32 = 1;
const WIDE_ATOMICS_TAG: u32 = 3;
const UNBOUNDED: u32 = u32::MAX;
/// Far above Direct3D's own limits on a constant buffer and on a stride.
const LARGEST_SIZE: u32 = 1 << 24;

/// What kind of resource something is, as both a declaration and `annotateHandle` tell it.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Properties {
    shape: u32,
    writable: bool,
    rasterizer_ordered: bool,
    coherent: bool,
    comparison: bool,
    /// A constant buffer's bytes, or a structured buffer's stride.
    size: u32,
    component: u32,
    lanes: u8,
    samples: u32,
    /// Whether atomics take a texel's two 32-bit lanes for one integer.
    wide: bool,
}

impl Properties {
    /// From the two words of `annotateHandle`.
    pub(crate) fn decode(basic: u32, extra: u32) -> Self {
        let (shape, flag) = (basic & 0xff, |bit: u32| basic >> bit & 1 == 1);
        let [component, lanes, samples, _] = extra.to_le_bytes();
        let common = Self {
            shape,
            writable: flag(12),
            rasterizer_ordered: flag(13),
            coherent: flag(14),
            ..Self::default()
        };
        match shape {
            ..=TYPED_BUFFER => {
                // One integer lane may stand for the two of a 64-bit number.
                let lanes = if matches!(component, 4 | 5) { 4 } else { lanes.clamp(1, 4) };
                Self { component: component.into(), lanes, samples: samples.into(), ..common }
            }
            SAMPLER => Self { comparison: flag(15), ..common },
            _ => Self { size: extra, ..common },
        }
    }

    /// The view that an atomic operation on so many bits needs.
    pub(crate) fn for_atomic(self, bits: u8) -> Self {
        if self.shape <= TYPED_BUFFER { Self { lanes: 1, wide: bits == 64, ..self } } else { self }
    }

    fn read(source: &llvm::Module, node: Node<'_>, class: usize) -> Result<Self> {
        let flag = |index| node.bits(index).map(|bits| bits != 0);
        let (common, extras) = match class {
            CONSTANT_BUFFERS => {
                return Ok(Self { shape: CONSTANT_BUFFER, size: node.number(6)?, ..Self::default() });
            }
            SAMPLERS => {
                return Ok(Self { shape: SAMPLER, comparison: node.number(6)? == 1, ..Self::default() });
            }
            READ_ONLY => (Self { samples: node.number(7)?, ..Self::default() }, node.list(8)?),
            _ => (
                Self { writable: true, coherent: flag(7)?, rasterizer_ordered: flag(9)?, ..Self::default() },
                node.list(10)?,
            ),
        };
        let tagged = |tag| extras.tagged_number(tag).map(Option::unwrap_or_default);
        let wide = tagged(WIDE_ATOMICS_TAG)? != 0;
        Ok(Self {
            shape: node.keyword(6, "shape", |shape| {
                (!matches!(shape, CONSTANT_BUFFER | SAMPLER)).then_some(shape)
            })?,
            size: tagged(STRIDE_TAG)?,
            component: tagged(COMPONENT_TAG)?,
            lanes: if wide { 1 } else { texel_lanes(source, node).unwrap_or(4) },
            wide,
            ..common
        })
    }

    fn describe(self, precision: Precision) -> Result<Resource> {
        let Self { writable, rasterizer_ordered, coherent, comparison, size, .. } = self;
        require(size <= LARGEST_SIZE, "a buffer has an impossible size or stride")?;
        let mut resource = Resource { writable, comparison, ..Resource::default() };
        (resource.rasterizer_ordered, resource.coherent) =
            (writable && rasterizer_ordered, writable && coherent);
        resource.kind = match self.shape {
            1..=TYPED_BUFFER => {
                resource.image = self.image(precision)?;
                ResourceKind::Image
            }
            RAW_BUFFER => ResourceKind::StorageBuffer,
            STRUCTURED_BUFFER if size > 0 => ResourceKind::StorageBuffer,
            CONSTANT_BUFFER if !writable => {
                resource.size = size.next_multiple_of(16);
                ResourceKind::ConstantBuffer
            }
            SAMPLER if !writable => ResourceKind::Sampler,
            TEXTURE_BUFFER if !writable => ResourceKind::TextureBuffer,
            ACCELERATION_STRUCTURE if !writable => ResourceKind::AccelerationStructure,
            shape if FEEDBACK_TEXTURES.contains(&shape) => {
                return Err(unsupported("sampler feedback textures"));
            }
            _ => return Err(invalid("a resource has an impossible shape")),
        };
        Ok(resource)
    }

    fn image(self, precision: Precision) -> Result<Image> {
        let (dimension, arrayed, multisampled) = IMAGES[self.shape as usize - 1];
        require(dimension != Dimension::Cube || !self.writable, "a cube is writable")?;
        let texel = match precision.number(self.component) {
            Some(Number::Int | Number::Int64) if self.wide => Number::Int64,
            Some(Number::Uint | Number::Uint64) if self.wide => Number::Uint64,
            Some(Number::Bool | Number::Double | Number::Int64 | Number::Uint64) => Number::Uint,
            texel => texel.ok_or_else(|| invalid("a texture has no type of texel"))?,
        };

        Ok(Image {
            dimension,
            arrayed,
            multisampled,
            samples: self.samples,
            texel,
            lanes: self.lanes,
            ..Image::default()
        })
    }

    fn declare(self, name: String, resource: Resource, module: &mut Module) -> VariableId {
        let mut rows = |length| {
            let element = module.data.leaf(Type::new(Scalar::F32, 4));
            Data::Array { element, length, stride: 16, matrix: false }
        };
        let data = match self.shape {
            CONSTANT_BUFFER => rows(self.size.div_ceil(16).max(1)),
            TEXTURE_BUFFER => rows(0),
            RAW_BUFFER => Data::Words { stride: 0 },
            STRUCTURED_BUFFER => Data::Words { stride: self.size },
            _ => Data::Opaque,
        };
        let data = module.data.intern(data);
        module.add_variable(name, data, Storage::Resource(Box::new(resource)))
    }
}

/// The 32-bit lanes of a texel. Only the type of the declaration's symbol tells them: its first member is one.
fn texel_lanes(source: &llvm::Module, node: Node<'_>) -> Option<u8> {
    let types = &source.types;
    let texel = types[types.part(types[contents(source, node)?], Some(0)).ok()?.ty];
    let (number, lanes) = match texel {
        llvm::Type::Array { element, length, is_vector: true } => (types[element], length),
        _ => (texel, 1),
    };
    let llvm::Type::Number(number) = number else { return None };
    Some(lanes.saturating_mul(u32::from(number.bits).div_ceil(32)).clamp(1, 4) as u8)
}

/// The type of a declaration's symbol, without the array around an array of resources.
pub(super) fn contents(source: &llvm::Module, node: Node<'_>) -> Option<llvm::TypeId> {
    let llvm::Type::Pointer(mut ty) = node.value(1).ok()?.ty else { return None };
    while let llvm::Type::Array { element, .. } = source.types[ty] {
        ty = element;
    }
    Some(ty)
}

#[derive(Default)]
pub(crate) struct Resources {
    /// For each class, the variables of its list.
    declared: [Vec<VariableId>; 4],
    /// By class, space, first register and last register.
    bound: FxHashMap<[u32; 4], VariableId>,
    views: FxHashMap<Properties, VariableId>,
}

impl Resources {
    pub(super) fn read(
        source: &llvm::Module,
        lists: Node<'_>,
        reflection: &llvm::Module,
        precision: Precision,
        module: &mut Module,
    ) -> Result<Self> {
        let (mut resources, mut layouts) = (Self::default(), Layouts::new(reflection, precision)?);
        let reflected = reflection.named_node("dx.resources").ok();
        for class in [SAMPLERS, READ_ONLY, WRITABLE, CONSTANT_BUFFERS] {
            let list = lists.list(class)?;
            for index in 0..list.len() {
                let node = list.node(index)?;
                let properties = Properties::read(source, node, class)?;
                let mut resource = properties.describe(precision).map_err(|error| node.locate(error))?;
                let (space, first, count) =
                    (node.number(3)?, node.number(4)?, node.within(5, "count", 1..=UNBOUNDED)?);
                resource.register = Register { index: Some(first), space, explicit: true };
                resource.count = (count != 1).then_some(if count == UNBOUNDED { 0 } else { count });

                let twin =
                    reflected.and_then(|lists| lists.node(class).ok()?.node(index).ok()).unwrap_or(node);
                let mut name = twin.text(2)?.into_owned();
                if name.is_empty() {
                    name = format!("{}{first}", REGISTER_LETTERS[class]);
                } else {
                    layouts.describe(twin, properties.shape == STRUCTURED_BUFFER, &mut resource)?;
                }
                let variable = properties.declare(name, resource, module);
                let last = if count == UNBOUNDED { UNBOUNDED } else { first.wrapping_add(count - 1) };
                resources.declared[class].push(variable);
                resources.bound.insert([class as u32, space, first, last], variable);
            }
        }
        Ok(resources)
    }

    pub(crate) fn by_position(&self, class: u64, position: u64) -> Option<VariableId> {
        self.declared.get(class as usize)?.get(position as usize).copied()
    }

    pub(crate) fn by_binding(&self, class: u32, space: u32, first: u32, last: u32) -> Option<VariableId> {
        self.bound.get(&[class, space, first, last]).copied()
    }

    /// A heap, seen as an unbounded array of one kind of resource.
    pub(crate) fn heap_view(
        &mut self,
        properties: Properties,
        precision: Precision,
        module: &mut Module,
    ) -> Result<VariableId> {
        if let Some(&view) = self.views.get(&properties) {
            return Ok(view);
        }
        let resource = Resource { count: Some(0), heap: true, ..properties.describe(precision)? };
        let name =
            if properties.shape == SAMPLER { "SamplerDescriptorHeap" } else { "ResourceDescriptorHeap" };
        let view = properties.declare(name.into(), resource, module);
        self.views.insert(properties, view);
        Ok(view)
    }
}
