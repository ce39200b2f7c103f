//! Tokens to instructions.

use prismc_base::{Model, Result};

use super::tokens::*;
use super::{Instruction, Opcode, Operand, Program, Relative, ReturnType, Selection, Swizzle};
use crate::bytes::Reader;
use crate::{Chunk, Keyword};

/// The words of a typical instruction, to guess how many a program has.
const TYPICAL_LENGTH: usize = 6;

impl Program {
    /// Decodes a `SHDR` or `SHEX` chunk. Each instruction has the shape that its row gives; whether
    /// the program makes sense is not checked.
    pub fn read(chunk: &Chunk<'_>) -> Result<Program> {
        let mut reader = chunk.reader();
        let version = reader.word()?;
        let model = Model(MAJOR.get(version) as u8, MINOR.get(version) as u8);
        let Some(&stage) = STAGES.get(STAGE.get(version) as usize) else {
            let message =
                format!("programs of type {:#x}, such as libraries, are not supported", STAGE.get(version));
            return Err(reader.last_place().unsupported(message));
        };
        if !matches!(model, Model(4 | 5, 0 | 1)) {
            return Err(reader.last_place().error(format!("DXBC has no shader model {model}")));
        }
        let length = reader.word()? as usize;
        let mut reader = rest_of(&mut reader, length, 2)?;

        let instructions = Vec::with_capacity(length / TYPICAL_LENGTH + 4);
        let mut program = Program { stage, model, instructions };
        let has_spaces = program.has_spaces();
        while reader.remaining() > 0 {
            read_instruction(&mut reader, has_spaces, &mut program.instructions)?;
        }
        Ok(program)
    }
}

/// Splits off the rest of something of `length` words, of which `read` have been read.
#[inline]
fn rest_of<'a>(reader: &mut Reader<'a>, length: usize, read: usize) -> Result<Reader<'a>> {
    match length.checked_sub(read) {
        Some(rest) => reader.take(rest.saturating_mul(4)),
        None => Err(reader.last_place().error(format!("a length of {length} words is too short"))),
    }
}

fn read_instruction(reader: &mut Reader<'_>, has_spaces: bool, list: &mut Vec<Instruction>) -> Result<()> {
    let place = reader.place();
    let token = reader.word()?;
    let opcode: Opcode = reader.decode(OPCODE.get(token))?;
    let instruction = list.push_mut(Instruction::new(opcode, []));
    instruction.offset = place.offset as u32;
    instruction.controls = token & if opcode == Opcode::CustomData { !OPCODE.maximum() } else { CONTROLS };

    let is_table = matches!(opcode, Opcode::DclFunctionTable | Opcode::DclInterface);
    let mut body;
    if opcode == Opcode::CustomData || is_table && token & EXTENDED != 0 {
        let length = reader.word()? as usize;
        body = rest_of(reader, length, 2)?;
    } else {
        body = rest_of(reader, LENGTH.get(token) as usize, 1)?;
        read_extensions(&mut body, token, instruction)?;
    }

    if opcode == Opcode::InterfaceCall {
        instruction.words.push(body.word()?);
    }
    let row = opcode.row();
    for _ in row.kinds() {
        instruction.operands.push(read_operand(&mut body, false)?);
    }
    while body.remaining() > 0 {
        instruction.words.push(body.word()?);
    }
    if instruction.words.len() < row.parts.iter().map(|part| part.words(has_spaces)).sum() {
        return Err(place.error(format!("`{}` is cut short", opcode.name())));
    }
    Ok(())
}

fn read_extensions(reader: &mut Reader<'_>, mut token: u32, instruction: &mut Instruction) -> Result<()> {
    while token & EXTENDED != 0 {
        token = reader.word()?;
        match EXTENSION.get(token) {
            0 => {}
            TEXEL_OFFSET_EXTENSION => {
                instruction.texel_offset =
                    Some(TEXEL_OFFSETS.map(|field| (field.get(token) as i8) << 4 >> 4));
            }
            DIMENSION_EXTENSION => {
                let dimension = reader.decode(DIMENSION.get(token))?;
                instruction.resource_dimension = Some((dimension, STRIDE.get(token) as u16));
            }
            RETURN_TYPE_EXTENSION => {
                let types = ReturnType::unpack(RETURN_TYPES.get(token));
                instruction.return_types =
                    Some(types.ok_or_else(|| reader.last_place().error("unknown return type"))?);
            }
            other => return Err(reader.last_place().error(format!("unknown opcode extension {other}"))),
        }
    }
    Ok(())
}

#[inline(always)]
pub(super) fn read_operand(reader: &mut Reader<'_>, is_index: bool) -> Result<Operand> {
    let token = reader.word()?;
    let selected = SELECTION.get(token) as u8;
    let selection = match (LANE_COUNT.get(token), SELECTION_MODE.get(token)) {
        (NO_LANES, _) => Selection::None,
        (ONE_LANE, _) => Selection::Scalar,
        (FOUR_LANES, MASK_MODE) => Selection::Mask(selected & 0xf),
        (FOUR_LANES, SWIZZLE_MODE) => Selection::Swizzle(Swizzle(selected)),
        (FOUR_LANES, LANE_MODE) => Selection::Lane(selected & 3),
        _ => return Err(reader.last_place().error("unknown way of selecting an operand's lanes")),
    };
    let (file, dimensions) = (reader.decode(FILE.get(token))?, DIMENSIONS.get(token) as u8);
    let mut operand = Operand { file, selection, dimensions, ..Operand::NULL };
    if operand.is_literal() && (dimensions > 0 || selection == Selection::None) {
        return Err(reader.last_place().error("a literal has an index, or no lanes"));
    }
    if token & EXTENDED != 0 {
        read_modifiers(reader, &mut operand)?;
    }
    for lane in 0..operand.literal_words() {
        operand.values[lane] = reader.word()?;
    }
    for (dimension, form) in INDEX_FORMS[..dimensions.into()].iter().enumerate() {
        match form.get(token) {
            CONSTANT_INDEX => operand.values[dimension] = reader.word()?,
            _ if is_index => return Err(reader.place().error("an index is itself indexed by a register")),
            RELATIVE_INDEX => operand.relative[dimension] = Some(read_relative(reader)?),
            CONSTANT_AND_RELATIVE_INDEX => {
                operand.values[dimension] = reader.word()?;
                operand.relative[dimension] = Some(read_relative(reader)?);
            }
            other => return Err(reader.place().error(format!("unknown form of index {other}"))),
        }
    }
    Ok(operand)
}

fn read_modifiers(reader: &mut Reader<'_>, operand: &mut Operand) -> Result<()> {
    let mut token = EXTENDED;
    while token & EXTENDED != 0 {
        token = reader.word()?;
        match EXTENSION.get(token) {
            0 => {}
            MODIFIER_EXTENSION => {
                operand.modifier = reader.decode(MODIFIER.get(token))?;
                operand.precision = reader.decode(PRECISION.get(token))?;
                operand.non_uniform = NON_UNIFORM.get(token) != 0;
            }
            other => return Err(reader.last_place().error(format!("unknown operand extension {other}"))),
        }
    }
    Ok(())
}

#[inline(never)]
fn read_relative(reader: &mut Reader<'_>) -> Result<Relative> {
    let place = reader.place();
    Relative::from_operand(&read_operand(reader, true)?)
        .ok_or_else(|| place.error("this operand can't be an index"))
}
