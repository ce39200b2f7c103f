//! Text to bytecode, from either form of listing.
//!
//! Microsoft's form keeps its signatures and reflection in comments, so the comments before the
//! profile are read too. The assembler checks the text's form, not whether the program makes sense.

mod bindings;
mod buffers;
mod comments;
pub(crate) mod d3dbc;
mod exact;
pub(crate) mod instruction;
mod operand;

use prismc_base::{Diagnostic, Model, Position, Profile, Result, Variant};

use crate::Container;
use crate::code::{Opcode, Program};
use crate::cursor::Cursor;
use crate::listing::d3dbc::{EXACT_HEADER, level9};
use crate::listing::exact::HEADER;

/// Assembles a listing. Spans count from `start`, the address of the text's first byte.
pub fn assemble(text: &str, start: Position) -> Result<Vec<u8>> {
    let whole = Cursor::new(text, start);
    let mut lines = whole.lines();
    let mut comments = Vec::new();
    while let Some(mut line) = lines.next() {
        if line.is_finished() || line.rest().starts_with(';') {
            comments.extend(line.eat("//").then_some(line));
        } else if line.eat(HEADER) {
            return exact::assemble(line, lines);
        } else if line.eat(EXACT_HEADER) {
            return d3dbc::exact(line, lines);
        } else if let Some(version) = d3dbc::version(line) {
            if !comments.iter().any(|&comment| { comment }.rest() == level9::CODE_TITLE) {
                return d3dbc::microsoft(&comments, version, lines);
            }
            // The level 9 code runs up to the profile of the model 4 code.
            let is_profile = |&line: &Cursor<'_>| profile(line).is_ok();
            let program = d3dbc::code(version, lines.clone().take_while(|line| !is_profile(line)))?;
            let first = lines
                .find(is_profile)
                .ok_or_else(|| line.error("no model 4 code follows this level 9 code"))?;
            let mut container = microsoft(&comments, first, lines)?;
            d3dbc::level9::read(&comments, program)?.add_to(&mut container);
            return Ok(container.write());
        } else {
            return Ok(microsoft(&comments, line, lines)?.write());
        }
    }
    Err(whole.error("the listing has no code: it should start with a profile, such as `ps_5_0`"))
}

fn microsoft<'a>(
    comments: &[Cursor<'a>],
    first: Cursor<'a>,
    mut lines: impl Iterator<Item = Cursor<'a>>,
) -> Result<Container<'static>> {
    let mut program = profile(first)?;
    while let Some(mut line) = lines.next() {
        if line.is_finished() {
            continue;
        }
        let instruction = instruction::parse(line, &mut lines, &program)?;
        if instruction.opcode == Opcode::DclInterface {
            let message = "class linkage can't be assembled from Microsoft's form of listing";
            return Err(Diagnostic::unsupported(line.span(), message).with_help("use an exact listing"));
        }
        program.instructions.push(instruction);
    }
    Ok(comments::shader(comments, program)?.to_container())
}

/// The empty program that a line such as `ps_5_0` starts.
fn profile(mut line: Cursor<'_>) -> Result<Program> {
    let start = line;
    match Profile::parse(line.word()) {
        Ok(Profile { stage, model: model @ Model(4 | 5, _), variant: Variant::Plain }) => {
            line.finish()?;
            Ok(Program { stage, model, instructions: Vec::new() })
        }
        _ => Err(start.expected("a profile up to model 5.1, such as `ps_5_0`")),
    }
}
