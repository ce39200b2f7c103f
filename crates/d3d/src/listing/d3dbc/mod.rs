//! Listings of models 1 to 3.

mod constants;
pub(crate) mod instruction;
pub(crate) mod level9;

use prismc_base::{Position, Result};

use super::{MOST_INDENTS, exact};
use crate::assembler;
use crate::bytes::Reader;
use crate::cursor::Cursor;
use crate::d3dbc::{Instruction, Opcode, Program, Slots};

pub(crate) const EXACT_HEADER: &str = ".exact d3dbc";
pub(crate) const EXACT_VERSION: u32 = 1;
const WORDS_PER_LINE: usize = 8;

pub(super) fn microsoft(text: &mut String, bytes: &[u8]) -> Result<()> {
    let program = Program::read(bytes)?;
    if let Some(table) = program.constant_table()? {
        constants::table(text, &table);
    }
    code(text, &program);
    Ok(())
}

fn code(text: &mut String, program: &Program) {
    put!(text, "    {}\n", program.version);
    for (instruction, depth) in
        nested(program).filter(|(instruction, _)| instruction.opcode != Opcode::Comment)
    {
        put!(text, "{:1$}", "", 2 * depth + if instruction.is_co_issued { 2 } else { 4 });
        instruction::print(text, instruction, program.version);
        text.push('\n');
    }
    let slots @ Slots { texture, arithmetic } = program.slots();
    put!(
        text,
        "\n// approximately {} instruction slot{} used",
        slots.total(),
        if slots.total() == 1 { "" } else { "s" }
    );
    if texture > 0 {
        put!(text, " ({texture} texture, {arithmetic} arithmetic)");
    }
    text.push('\n');
}

/// Each instruction, with its depth.
fn nested(program: &Program) -> impl Iterator<Item = (&Instruction, usize)> {
    use Opcode::*;
    program.instructions.iter().scan(0_usize, |depth, instruction| {
        let own = depth.saturating_sub(matches!(instruction.opcode, Else | EndIf | EndLoop | EndRep).into());
        *depth = own + usize::from(matches!(instruction.opcode, If | IfC | Else | Loop | Rep));
        Some((instruction, own.min(MOST_INDENTS)))
    })
}

/// An instruction is text where that text gives the same tokens again, and otherwise words.
pub(super) fn exact(text: &mut String, bytes: &[u8]) -> Result<()> {
    let mut reader = Reader::new(bytes, Program::place(0));
    let program = Program::read_from(&mut reader)?;
    let (version, (code, trailer)) = (program.version, bytes.split_at(reader.place().offset));
    put!(text, "{EXACT_HEADER} {EXACT_VERSION}\n{version}\n");
    let words: Vec<u32> = code.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    let mut ends = program.instructions.iter().skip(1).map(|next| next.offset as usize / 4);
    for (instruction, depth) in nested(&program) {
        let stored = &words[instruction.offset as usize / 4..ends.next().unwrap_or(words.len() - 1)];
        let (mut line, mut tokens) = (String::new(), Vec::new());
        instruction::print(&mut line, instruction, version);
        if let Ok(parsed) = assembler::d3dbc::instruction::parse(Cursor::new(&line, Position(0)), version) {
            parsed.write(version, &mut tokens);
        }
        if tokens == stored {
            put!(text, "{:1$}{line}\n", "", 2 * depth);
            continue;
        }
        put!(text, "// {line}\n");
        for run in stored.chunks(WORDS_PER_LINE) {
            text.push_str(".words");
            run.iter().for_each(|word| put!(text, " {word:#010x}"));
            text.push('\n');
        }
    }
    exact::bytes(text, trailer);
    Ok(())
}
