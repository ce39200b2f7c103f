//! What a test asks of a graphics API.

use std::fmt;

use anyhow::Result;
use prismc_base::Stage;

use crate::{Bound, Format, Pass, Region, Resource, Role, Shader, Shape, Slot, Work, to_bytes, to_words};

/// Each call has finished on the device when it returns.
pub trait Device {
    /// The words that a test's conditions know this device by, such as `vulkan` and `llvmpipe`.
    fn tags(&self) -> Vec<String>;

    fn supports(&self, feature: Feature) -> bool;

    fn create(&mut self, resource: &Resource) -> Result<Handle>;

    /// Destroys every resource.
    fn reset(&mut self) -> Result<()>;

    /// Fills a target. A depth target takes the first value.
    fn clear(&mut self, target: Handle, value: [f32; 4]) -> Result<()>;

    /// Copies between resources of one size.
    fn copy(&mut self, from: Handle, to: Handle) -> Result<()>;

    fn run(&mut self, pass: &Pass) -> Result<()>;

    fn read_buffer(&mut self, buffer: Handle) -> Result<Vec<u8>>;

    /// What `vk::RawBufferLoad` takes.
    fn address(&mut self, _buffer: Handle) -> Result<u64> {
        Err(Unsupported("device addresses".into()).into())
    }

    /// The region's rows, packed. Samples are averaged.
    fn read_image(&mut self, image: Handle, region: Region) -> Result<Vec<u8>>;

    /// Runs a compute shader on raw buffers of words, and reads them back. Destroys every resource.
    fn dispatch(&mut self, code: &[u8], groups: [u32; 3], buffers: &mut [(Slot, Vec<u32>)]) -> Result<()> {
        let mut handles = Vec::new();
        for (_, words) in &*buffers {
            let (shape, data) = (Shape::Raw(4 * words.len() as u32), to_bytes(words));
            handles.push(self.create(&Resource { role: Role::Write, format: Format::UINT, shape, data })?);
        }
        let bindings = buffers.iter().zip(&handles).map(|((slot, _), &it)| (*slot, Bound::Resource(it)));
        self.run(&Pass {
            shaders: vec![Shader::new(Stage::Compute, code)],
            bindings: bindings.collect(),
            push_constants: Vec::new(),
            work: Work::Dispatch(groups),
        })?;
        for ((_, words), handle) in buffers.iter_mut().zip(handles) {
            *words = to_words(&self.read_buffer(handle)?);
        }
        self.reset()
    }
}

/// A resource on the device that made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handle(pub(crate) usize);

/// What a test may need and a device may lack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    Float64,
    Float16,
    Int64,
    Int16,
    Int64BufferAtomics,
    Int64SharedAtomics,
    Int64ImageAtomics,
    Waves,
    WaveSize(u32),
    MaximalReconvergence,
    ComputeDerivatives,
    GeometryShaders,
    Tessellation,
    MeshShaders,
    ClipDistance,
    CullDistance,
    DepthBounds,
    LargePoints,
    LayerFromAnyStage,
    OrderedViews,
    DenormalsKept,
    /// Reading an unordered access view of this format.
    Load(Format),
}

/// The error of a device that can't do what it was asked. The test is skipped.
#[derive(Debug)]
pub struct Unsupported(pub String);

impl fmt::Display for Unsupported {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "the driver lacks {}", self.0)
    }
}

impl std::error::Error for Unsupported {}
