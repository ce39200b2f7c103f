//! Bytecode to text: Microsoft's listing, and a form that loses nothing.

mod bindings;
mod buffers;
pub(crate) mod d3dbc;
pub(crate) mod exact;
pub(crate) mod instruction;
mod linkage;
pub(crate) mod notes;
mod operand;
pub(crate) mod signatures;

use prismc_base::{Profile, Result};

use crate::code::{Instruction, Opcode, Program};
use crate::d3dbc::Level9;
use crate::{Container, Shader, Statistic, Statistics, Tag};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// What FXC prints. It rounds floats to six decimals, and shows only part of the reflection.
    Microsoft,
    /// Assembles to the same chunks, byte for byte.
    Exact,
}

/// The deepest nesting that shows in the indentation. Direct3D allows no more.
const MOST_INDENTS: usize = 64;

pub fn disassemble(bytes: &[u8], form: Form) -> Result<String> {
    let mut text = String::with_capacity(4 * bytes.len());
    match (form, crate::d3dbc::Program::detect(bytes)) {
        (Form::Microsoft, true) => d3dbc::microsoft(&mut text, bytes)?,
        (Form::Exact, true) => d3dbc::exact(&mut text, bytes)?,
        (Form::Microsoft, false) => microsoft(&mut text, &Container::read(bytes)?)?,
        (Form::Exact, false) => exact::container(&mut text, &Container::read(bytes)?)?,
    }
    Ok(text)
}

fn microsoft(text: &mut String, container: &Container<'_>) -> Result<()> {
    if let Some(chunk) = container.find(Tag::DXIL) {
        return Err(chunk.place(0).unsupported("listings of DXIL are not supported"));
    }
    let shader = Shader::read(container)?;
    let statistics = container.find(Tag::STAT).map(Statistics::read).transpose()?;

    notes::heading(text, &shader, container.debug_only);
    if let Some(reflection) = &shader.reflection {
        buffers::definitions(text, reflection)?;
        bindings::table(text, reflection);
        text.push_str("//\n");
    }
    signatures::tables(text, &shader);
    if let Some(statistics) = &statistics {
        notes::execution(text, shader.program.stage, statistics);
    }
    if let Some(chunk) = container.find(Tag::IFCE) {
        linkage::tables(text, chunk)?;
    }
    if let Some(chunk) = container.find(Tag::AON9) {
        d3dbc::level9::print(text, &Level9::read(chunk)?);
    }
    let has_spaces = shader.program.has_spaces();
    code(text, &shader.program, |text, each| instruction::print(text, each, Form::Microsoft, has_spaces));
    let slots = statistics.map_or(0, |statistics| statistics[Statistic::Instructions]);
    put!(text, "// Approximately {slots} instruction slots used\n");
    Ok(())
}

/// The profile, then each instruction on its own line, indented by its depth.
fn code(text: &mut String, program: &Program, mut print: impl FnMut(&mut String, &Instruction)) {
    put!(text, "{}\n", Profile::new(program.stage, program.model));
    let mut depth = 0_usize;
    for instruction in &program.instructions {
        if matches!(instruction.opcode, Opcode::Else | Opcode::EndIf | Opcode::EndLoop | Opcode::EndSwitch) {
            depth = depth.saturating_sub(1);
        }
        text.extend(std::iter::repeat_n("  ", depth.min(MOST_INDENTS)));
        print(text, instruction);
        text.push('\n');
        if matches!(instruction.opcode, Opcode::If | Opcode::Else | Opcode::Loop | Opcode::Switch) {
            depth += 1;
        }
    }
}
