//! The `RTS0` chunk. Only version 1.1 stores the flags of descriptors and ranges.

use prismc_base::Result;

use super::{Class, Contents, Parameter, Range, RootSignature, StaticSampler, Version};
use crate::bytes::{Reader, Writer};
use crate::{Chunk, Keyword, Tag};

const HEADER_WORDS: usize = 6;
const PARAMETER_WORDS: usize = 3;
const SAMPLER_WORDS: usize = 13;
const LEAST_RANGE_WORDS: usize = 5;

/// The kinds of parameter. The root descriptors follow, in this order.
const TABLE: u32 = 0;
const CONSTANTS: u32 = 1;
const DESCRIPTORS: [(Class, u32); 3] =
    [(Class::ConstantBuffer, 2), (Class::ShaderResource, 3), (Class::UnorderedAccess, 4)];

impl RootSignature {
    pub fn write(&self) -> Chunk<'static> {
        let mut writer = Writer::default();
        let header = writer.reserve(HEADER_WORDS);
        let table = writer.reserve(self.parameters.len() * PARAMETER_WORDS);
        for (index, parameter) in self.parameters.iter().enumerate() {
            let offset = writer.align();
            let kind = self.write_contents(&mut writer, &parameter.contents);
            writer.fill(table, index, &[kind, parameter.visibility.code(), offset]);
        }
        let samplers = writer.align();
        for sampler in &self.samplers {
            let ([u, v, w], [lowest, highest]) = (sampler.address_modes, sampler.levels.map(f32::to_bits));
            writer.words(&[sampler.filter, u, v, w, sampler.level_bias.to_bits(), sampler.anisotropy]);
            writer.words(&[sampler.comparison, sampler.border_color, lowest, highest]);
            writer.words(&[sampler.register, sampler.space, sampler.visibility.code()]);
        }
        let [parameters, count] = [self.parameters.len(), self.samplers.len()].map(|count| count as u32);
        writer.fill(header, 0, &[self.version.code(), parameters, table, count, samplers, self.flags]);
        Chunk::new(Tag::RTS0, writer.finish())
    }

    /// Returns the parameter's kind.
    fn write_contents(&self, writer: &mut Writer<'_>, contents: &Contents) -> u32 {
        let stored = |flags: u32| (self.version == Version::V1_1).then_some(flags);
        match *contents {
            Contents::Table(ref ranges) => {
                let first = writer.align() + 8;
                writer.words(&[ranges.len() as u32, first]);
                for range in ranges {
                    writer.words(&[range.class.code(), range.count, range.register, range.space]);
                    writer.words(stored(range.flags).as_slice());
                    writer.words(&[range.offset]);
                }
                TABLE
            }
            Contents::Constants { register, space, words } => {
                writer.words(&[register, space, words]);
                CONSTANTS
            }
            Contents::Descriptor { class, register, space, flags } => {
                writer.words(&[register, space]);
                writer.words(stored(flags).as_slice());
                DESCRIPTORS.iter().find(|row| row.0 == class).expect("no sampler is a root descriptor").1
            }
        }
    }

    pub fn read(chunk: &Chunk<'_>) -> Result<Self> {
        let mut header = chunk.reader();
        let (version, [count, offset]) = (header.keyword()?, header.words()?);
        let mut table = header.table(offset, count, 4 * PARAMETER_WORDS)?;
        // Tables that shared their ranges could multiply the chunk.
        let mut room = chunk.data.len() / (4 * LEAST_RANGE_WORDS);
        let parameters =
            (0..count).map(|_| read_parameter(&mut table, version, &mut room)).collect::<Result<_>>()?;
        let [count, offset] = header.words()?;
        let mut table = header.table(offset, count, 4 * SAMPLER_WORDS)?;
        let samplers = (0..count).map(|_| read_sampler(&mut table)).collect::<Result<_>>()?;
        Ok(Self { version, flags: header.word()?, parameters, samplers })
    }
}

fn read_parameter(table: &mut Reader<'_>, version: Version, room: &mut usize) -> Result<Parameter> {
    let (place, kind, visibility, offset) = (table.place(), table.word()?, table.keyword()?, table.word()?);
    let mut record = table.table(offset, 2, 4)?;
    let flags = |reader: &mut Reader<'_>| if version == Version::V1_1 { reader.word() } else { Ok(0) };
    let contents = match (kind, record.words()?) {
        (TABLE, [count, offset]) => {
            let mut ranges = record.table(offset, count, 4 * LEAST_RANGE_WORDS)?;
            *room = room.checked_sub(count as usize).ok_or_else(|| place.error("tables overlap"))?;
            let range = |_| {
                let (class, [count, register, space]) = (ranges.keyword()?, ranges.words()?);
                Ok(Range {
                    class,
                    count,
                    register,
                    space,
                    flags: flags(&mut ranges)?,
                    offset: ranges.word()?,
                })
            };
            Contents::Table((0..count).map(range).collect::<Result<_>>()?)
        }
        (CONSTANTS, [register, space]) => Contents::Constants { register, space, words: record.word()? },
        (_, [register, space]) => {
            let row = DESCRIPTORS.iter().find(|row| row.1 == kind);
            let class = row.ok_or_else(|| place.error(format!("unknown kind of root parameter {kind}")))?.0;
            Contents::Descriptor { class, register, space, flags: flags(&mut record)? }
        }
    };
    Ok(Parameter { visibility, contents })
}

fn read_sampler(table: &mut Reader<'_>) -> Result<StaticSampler> {
    Ok(StaticSampler {
        filter: table.word()?,
        address_modes: table.words()?,
        level_bias: f32::from_bits(table.word()?),
        anisotropy: table.word()?,
        comparison: table.word()?,
        border_color: table.word()?,
        levels: table.words()?.map(f32::from_bits),
        register: table.word()?,
        space: table.word()?,
        visibility: table.keyword()?,
    })
}
