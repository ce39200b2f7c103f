//! Instructions to and from their 32-bit tokens.

use prismc_base::{Model, Result, Stage};

use super::{
    Destination, File, Instruction, Opcode, Program, Register, Relative, ResultFlags, Source, TextureType,
    Usage, Version,
};
use crate::bytes::{Field, Reader, bits};
use crate::code::Swizzle;
use crate::{Keyword, Place, Tag};

const END: u32 = 0xffff;
const PIXEL: u32 = 0xffff;
const VERTEX: u32 = 0xfffe;

/// Set in every token but an instruction's first.
const OPERAND: u32 = 1 << 31;
const CO_ISSUED: u32 = 1 << 30;
const PREDICATED: u32 = 1 << 28;
const RELATIVE: u32 = 1 << 13;

const OPCODE: Field = bits(0, 16);
const CONTROLS: Field = bits(16, 8);
const LENGTH: Field = bits(24, 4);
const COMMENT_LENGTH: Field = bits(16, 15);
const INDEX: Field = bits(0, 11);
const FILE_LOW: Field = bits(28, 3);
const FILE_HIGH: Field = bits(11, 2);
const MASK: Field = bits(16, 4);
const RESULT_FLAGS: Field = bits(20, 4);
const SHIFT: Field = bits(24, 4);
const SWIZZLE: Field = bits(16, 8);
const MODIFIER: Field = bits(24, 4);
const USAGE: Field = bits(0, 5);
const USAGE_INDEX: Field = bits(16, 4);
const TEXTURE_TYPE: Field = bits(27, 4);

/// The most words that one comment holds.
pub(super) const LONGEST_COMMENT: usize = COMMENT_LENGTH.maximum() as usize;

pub(super) fn usage_token(usage: Usage, index: u8) -> u32 {
    OPERAND | USAGE.put(usage.code()) | USAGE_INDEX.put(index)
}

pub(super) fn texture_token(texture: TextureType) -> u32 {
    OPERAND | TEXTURE_TYPE.put(texture.code())
}

impl Version {
    pub(crate) fn token(self) -> u32 {
        let stage = if self.is_pixel() { PIXEL } else { VERTEX };
        stage << 16 | u32::from(self.model.0) << 8 | u32::from(self.model.1)
    }

    pub(super) fn read(reader: &mut Reader<'_>) -> Result<Version> {
        let token = reader.word()?;
        let stage = if token >> 16 == PIXEL { Stage::Pixel } else { Stage::Vertex };
        let version = Version { stage, model: Model((token >> 8) as u8, token as u8) };
        if version.token() != token || !Version::all().any(|known| known == version) {
            return Err(reader.last_place().error(format!("{token:#010x} is no version of Direct3D 9")));
        }
        Ok(version)
    }

    /// Whether instructions give their lengths, and relative addresses their registers.
    fn is_self_describing(self) -> bool {
        self.model.0 >= 2
    }
}

impl Program {
    pub(crate) const END: u32 = END;

    /// Whether the bytes start with a version token.
    pub fn detect(bytes: &[u8]) -> bool {
        matches!(bytes, [_, 1..=3, 0xfe | 0xff, 0xff, ..])
    }

    /// Decodes up to the end token. Each instruction has at least the operands that its row gives;
    /// whether the program makes sense is not checked.
    pub fn read(bytes: &[u8]) -> Result<Program> {
        Self::read_from(&mut Reader::new(bytes, Self::place(0)))
    }

    /// A place in a file of this format.
    pub fn place(offset: u32) -> Place {
        Place { chunk: Tag::NONE, offset: offset as usize }
    }

    pub(crate) fn read_from(reader: &mut Reader<'_>) -> Result<Program> {
        let version = Version::read(reader)?;
        let mut instructions = Vec::with_capacity(reader.remaining().min(1 << 16) / 16);
        loop {
            let offset = reader.place().offset as u32;
            match reader.word()? {
                END => return Ok(Program { version, instructions }),
                token => {
                    instructions.push(Instruction { offset, ..read_instruction(reader, token, version)? })
                }
            }
        }
    }

    pub fn write(&self) -> Vec<u8> {
        let mut tokens = vec![self.version.token()];
        self.instructions.iter().for_each(|instruction| instruction.write(self.version, &mut tokens));
        tokens.into_iter().chain([END]).flat_map(u32::to_le_bytes).collect()
    }
}

fn read_instruction(outer: &mut Reader<'_>, token: u32, version: Version) -> Result<Instruction> {
    let place = outer.last_place();
    let opcode: Opcode = outer.decode(OPCODE.get(token))?;
    let mut instruction = Instruction::new(opcode, None, []);
    if opcode == Opcode::Comment {
        let (words, _) = outer.bytes(4 * COMMENT_LENGTH.get(token) as usize)?.as_chunks();
        instruction.words.extend(words.iter().map(|&word| u32::from_le_bytes(word)));
        return Ok(instruction);
    }
    (instruction.controls, instruction.is_co_issued) = (CONTROLS.get(token) as u8, token & CO_ISSUED != 0);

    let has_length = version.is_self_describing();
    let mut body = if has_length { Some(outer.take(4 * LENGTH.get(token) as usize)?) } else { None };
    let reader = body.as_mut().unwrap_or(outer);
    if opcode == Opcode::Dcl {
        instruction.words.push(reader.word()?);
    }
    if opcode.has_destination() {
        instruction.destination = Some(read_destination(reader, version)?);
    }
    if has_length && token & PREDICATED != 0 {
        instruction.predicate = Some(read_source(reader, version)?);
    }
    while instruction.words.len() < opcode.words() {
        instruction.words.push(reader.word()?);
    }
    for _ in 0..opcode.sources(version) {
        instruction.sources.push(read_source(reader, version)?);
    }
    if has_length && reader.remaining() > 0 {
        return Err(place.error(format!("`{}` is longer than its operands", opcode.name())));
    }
    Ok(instruction)
}

fn read_register(reader: &mut Reader<'_>) -> Result<(u32, Register)> {
    let token = reader.word()?;
    if token & OPERAND == 0 {
        return Err(reader.last_place().error("an operand is missing"));
    }
    let file: File = reader.decode(FILE_LOW.get(token) | FILE_HIGH.get(token) << FILE_LOW.width)?;
    Ok((token, Register::new(file, INDEX.get(token) as u16)))
}

fn read_relative(reader: &mut Reader<'_>, token: u32, version: Version) -> Result<Option<Relative>> {
    if token & RELATIVE == 0 || !version.is_self_describing() {
        return Ok((token & RELATIVE != 0).then_some(Relative::address(0)));
    }
    let (token, register) = read_register(reader)?;
    Ok(Some(Relative { register, swizzle: Swizzle(SWIZZLE.get(token) as u8) }))
}

fn read_destination(reader: &mut Reader<'_>, version: Version) -> Result<Destination> {
    let (token, register) = read_register(reader)?;
    Ok(Destination {
        register,
        mask: MASK.get(token) as u8,
        flags: ResultFlags::from_bits_retain(RESULT_FLAGS.get(token) as u8),
        shift: (SHIFT.get(token) as i8) << 4 >> 4,
        relative: read_relative(reader, token, version)?,
    })
}

fn read_source(reader: &mut Reader<'_>, version: Version) -> Result<Source> {
    let (token, register) = read_register(reader)?;
    let (swizzle, modifier) = (Swizzle(SWIZZLE.get(token) as u8), reader.decode(MODIFIER.get(token))?);
    Ok(Source { register, swizzle, modifier, relative: read_relative(reader, token, version)? })
}

impl Instruction {
    /// What a `dcl` of an input or an output says, unless it is no known usage.
    pub fn usage(&self) -> Option<(Usage, u8)> {
        let token = *self.words.first()?;
        Some((Usage::from_code(USAGE.get(token))?, USAGE_INDEX.get(token) as u8))
    }

    /// What a `dcl` of a sampler says.
    pub fn texture_type(&self) -> Option<TextureType> {
        TextureType::from_code(TEXTURE_TYPE.get(*self.words.first()?))
    }

    pub(crate) fn write(&self, version: Version, tokens: &mut Vec<u32>) {
        let start = tokens.len();
        tokens.push(self.opcode.code());
        if self.opcode == Opcode::Comment {
            tokens[start] |= COMMENT_LENGTH.put(self.words.len() as u32);
            return tokens.extend(&self.words);
        }
        let (before, after) = self.words.split_at(usize::from(self.opcode == Opcode::Dcl));
        tokens.extend(before);
        if let Some(Destination { register, relative, mask, flags, shift }) = self.destination {
            let fields = MASK.put(mask) | RESULT_FLAGS.put(flags.bits()) | SHIFT.put(shift as u8);
            write_operand(tokens, register, fields, relative, version);
        }
        for source in self.predicate.iter().chain(&self.sources) {
            let fields = SWIZZLE.put(source.swizzle.0) | MODIFIER.put(source.modifier.code());
            write_operand(tokens, source.register, fields, source.relative, version);
        }
        tokens.extend(after);
        let length = if version.is_self_describing() { tokens.len() - start - 1 } else { 0 };
        tokens[start] |= CONTROLS.put(self.controls)
            | LENGTH.put(length as u32)
            | if self.is_co_issued { CO_ISSUED } else { 0 }
            | self.predicate.map_or(0, |_| PREDICATED);
    }
}

fn write_operand(
    tokens: &mut Vec<u32>,
    register: Register,
    fields: u32,
    relative: Option<Relative>,
    version: Version,
) {
    let file = register.file.code();
    let name = FILE_LOW.put(file) | FILE_HIGH.put(file >> FILE_LOW.width) | INDEX.put(register.index);
    tokens.push(OPERAND | name | fields | relative.map_or(0, |_| RELATIVE));
    if let Some(Relative { register, swizzle }) = relative.filter(|_| version.is_self_describing()) {
        write_operand(tokens, register, SWIZZLE.put(swizzle.0), None, version);
    }
}
