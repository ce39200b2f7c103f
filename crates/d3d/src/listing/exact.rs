//! The exact form. People store it, so a later release must read what any earlier one wrote.
//!
//! It is a version line, then each chunk in order. Code and signatures are text where that text
//! gives the same bytes again, which is checked as they are printed. All else is in hexadecimal.

use prismc_base::{Position, Result};

use super::{Form, instruction};
use crate::code::{Instruction, Program};
use crate::cursor::Cursor;
use crate::signature::{self, Element};
use crate::text::{mask_letters, quoted};
use crate::{Chunk, Container, Keyword, Tag, assembler};

pub(crate) const HEADER: &str = ".exact dxbc";
pub(crate) const VERSION: u32 = 1;
const BYTES_PER_LINE: usize = 32;

pub(super) fn container(text: &mut String, container: &Container<'_>) -> Result<()> {
    put!(text, "{HEADER} {VERSION}\n");
    if container.debug_only {
        text.push_str(".debug_only\n");
    }
    for chunk in &container.chunks {
        put!(text, "\n.chunk {}\n", quoted(&chunk.tag.0));
        let is_text = match chunk.tag {
            Tag::SHDR | Tag::SHEX => code(text, chunk)?,
            tag if signature::is_signature(tag) => signature(text, chunk)?,
            _ => false,
        };
        if !is_text {
            bytes(text, &chunk.data);
        }
    }
    Ok(())
}

pub(super) fn bytes(text: &mut String, bytes: &[u8]) {
    for line in bytes.chunks(BYTES_PER_LINE) {
        text.push_str(".bytes");
        for group in line.chunks(4) {
            text.push(' ');
            group.iter().for_each(|byte| put!(text, "{byte:02x}"));
        }
        text.push('\n');
    }
}

/// Returns whether it printed the chunk.
fn signature(text: &mut String, chunk: &Chunk<'_>) -> Result<bool> {
    let elements = signature::read(chunk)?;
    let has_plain_masks = elements.iter().all(|element| (element.mask | element.usage_mask) <= 0xf);
    if !has_plain_masks || signature::write(chunk.tag, &elements).data != chunk.data {
        return Ok(false);
    }
    text.push_str(".signature\n");
    for element in &elements {
        let Element { index, register, stream, .. } = element;
        put!(
            text,
            "{} {index} {} {}",
            quoted(element.semantic.as_bytes()),
            element.system_value.name(),
            element.component_type.name()
        );
        put!(text, " {} stream={stream} register={}", element.precision.name(), *register as i32);
        put!(text, " mask={} usage={}\n", mask_letters(element.mask), mask_letters(element.usage_mask));
    }
    Ok(true)
}

/// Returns whether it printed the chunk.
fn code(text: &mut String, chunk: &Chunk<'_>) -> Result<bool> {
    let program = Program::read(chunk)?;
    let words: Vec<u32> = chunk.data.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    if chunk.data.len() != 4 * words[1] as usize || words[0] != program.version_token() {
        return Ok(false);
    }
    let word_index = |instruction: &Instruction| (instruction.offset as usize - chunk.offset) / 4;
    let mut ends = program.instructions.iter().skip(1).map(word_index);
    super::code(text, &program, |text, instruction| {
        let stored = &words[word_index(instruction)..ends.next().unwrap_or(words.len())];
        let start = text.len();
        instruction::print(text, instruction, Form::Exact, program.has_spaces());
        text.truncate(start + text[start..].trim_end().len());
        if tokens_of(&text[start..], &program).as_deref() != Some(stored) {
            let comment = text.split_off(start).replace('\n', "");
            text.push_str(".words");
            stored.iter().for_each(|word| put!(text, " {word:#010x}"));
            put!(text, " // {comment}");
        }
    });
    Ok(true)
}

fn tokens_of(text: &str, program: &Program) -> Option<Vec<u32>> {
    let mut lines = Cursor::new(text, Position(0)).lines();
    let mut tokens = Vec::new();
    assembler::instruction::parse(lines.next()?, &mut lines, program).ok()?.write(&mut tokens);
    Some(tokens)
}
