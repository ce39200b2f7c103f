//! The `Aon9` chunk: model 2 code for feature level 9, and how the runtime fills its registers.

use prismc_base::{Model, Result, sort_by_key};

use super::{Program, Version};
use crate::bytes::{Reader, Writer, pair};
use crate::{Chunk, Container, Keyword, Tag};

const HEADER_WORDS: usize = 9;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Level9 {
    /// It has no constant table.
    pub program: Program,
    pub buffers: Vec<BufferMapping>,
    /// For the `i` registers.
    pub loops: Vec<ScalarMapping>,
    /// For the `b` registers.
    pub bools: Vec<ScalarMapping>,
    pub samplers: Vec<SamplerMapping>,
    /// The `c` register with the half-pixel offset that a vertex shader adds to its position.
    pub position_offset: Option<u16>,
}

/// Copies a run of a constant buffer's registers to `c` registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BufferMapping {
    pub buffer: u16,
    pub start: u16,
    pub count: u16,
    /// From `CLIP_PLANES` on, a user clip plane.
    pub target: u16,
    /// What each lane holds in the buffer. It becomes a float.
    pub conversions: [Conversion; 4],
}

impl BufferMapping {
    pub(crate) const CLIP_PLANES: u16 = 0x1000;
}

keywords! {
    pub enum Conversion "conversion" {
        Float = 0 "FLT",
        Bool = 1 "BOOL",
        Int = 2 "INT",
        Uint = 3 "UINT",
    }
}

/// Copies one lane of a constant buffer's register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScalarMapping {
    pub buffer: u16,
    pub register: u16,
    pub lane: u16,
    pub target: u16,
}

/// Joins a texture and a sampler into an `s` register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SamplerMapping {
    pub texture: u8,
    pub sampler: u8,
    pub target: u8,
}

impl Level9 {
    /// Without any mapping.
    pub fn new(program: Program) -> Self {
        Self {
            program,
            buffers: vec![],
            loops: vec![],
            bools: vec![],
            samplers: vec![],
            position_offset: None,
        }
    }

    pub fn read(chunk: &Chunk<'_>) -> Result<Self> {
        let mut header = chunk.reader();
        let [_size, _version, length, offset] = header.words()?;
        let program = Program::read_from(&mut header.table(offset, length, 1)?.take(length as usize)?)?;
        let scalar = |table: &mut Reader<'_>| {
            table.half_words().map(|[buffer, register, lane, target]| ScalarMapping {
                buffer,
                register,
                lane,
                target,
            })
        };
        Ok(Self {
            program,
            buffers: records(&mut header, |table| {
                let ([buffer, start, count, target], codes) = (table.half_words()?, table.array::<4>()?);
                let [x, y, z, w] = codes.map(|code| table.decode(code.into()));
                Ok(BufferMapping { buffer, start, count, target, conversions: [x?, y?, z?, w?] })
            })?,
            loops: records(&mut header, scalar)?,
            bools: records(&mut header, scalar)?,
            samplers: records(&mut header, |table| {
                table.array().map(|[texture, sampler, target, _]| SamplerMapping { texture, sampler, target })
            })?,
            position_offset: records(&mut header, |table| table.half_words().map(|[_kind, target]| target))?
                .pop(),
        })
    }

    /// Adds the chunk, and puts the others in the order that FXC has at these profiles.
    pub fn add_to(&self, container: &mut Container<'_>) {
        const ORDER: [Tag; 5] = [Tag::AON9, Tag::SHDR, Tag::SHEX, Tag::STAT, Tag::RDEF];
        container.chunks.push(self.write());
        sort_by_key(&mut container.chunks, |chunk| {
            ORDER.iter().position(|&tag| tag == chunk.tag).unwrap_or(ORDER.len())
        });
    }

    fn write(&self) -> Chunk<'static> {
        let mut writer = Writer::default();
        let header = writer.reserve(HEADER_WORDS);
        let mut table = |count: usize, words: Vec<u32>| pair(count as u16, writer.words(&words) as u16);
        let scalars = |mappings: &[ScalarMapping]| {
            mappings
                .iter()
                .flat_map(|each| [pair(each.buffer, each.register), pair(each.lane, each.target)])
                .collect()
        };
        let sampler =
            |each: &SamplerMapping| u32::from_le_bytes([each.texture, each.sampler, each.target, 0]);
        let buffer = |each: &BufferMapping| {
            let conversions = u32::from_le_bytes(each.conversions.map(|conversion| conversion.code() as u8));
            [pair(each.buffer, each.start), pair(each.count, each.target), conversions]
        };
        let samplers = table(self.samplers.len(), self.samplers.iter().map(sampler).collect());
        let buffers = table(self.buffers.len(), self.buffers.iter().flat_map(buffer).collect());
        let bools = table(self.bools.len(), scalars(&self.bools));
        let loops = table(self.loops.len(), scalars(&self.loops));
        let runtime: Vec<u32> = self.position_offset.iter().map(|&target| pair(0, target)).collect();
        let runtime = table(runtime.len(), runtime);

        let code = self.program.write();
        let (length, offset) = (code.len() as u32, writer.bytes(&code));
        let version = Version { model: Model(2, 0), ..self.program.version }.token();
        writer.fill(
            header,
            0,
            &[offset + length, version, length, offset, buffers, loops, bools, samplers, runtime],
        );
        Chunk::new(Tag::AON9, writer.finish())
    }
}

/// Reads a count and an offset, and the records there.
fn records<T>(header: &mut Reader<'_>, read: impl Fn(&mut Reader<'_>) -> Result<T>) -> Result<Vec<T>> {
    let [count, offset] = header.half_words()?;
    let mut table = header.table(offset.into(), count.into(), 1)?;
    (0..count).map(|_| read(&mut table)).collect()
}
