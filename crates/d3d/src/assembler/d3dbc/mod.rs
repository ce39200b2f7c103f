//! Assembles listings of models 1 to 3.

mod constants;
pub(crate) mod instruction;
pub(super) mod level9;

use prismc_base::{Model, Result};

use super::exact;
use crate::cursor::Cursor;
use crate::d3dbc::{Program, Version};
use crate::listing::d3dbc::EXACT_VERSION;

/// The version that a line such as `ps_2_0` or `vs.1.1` names.
pub(super) fn version(mut line: Cursor<'_>) -> Option<Version> {
    let name = without_remark(&mut line).field().replace('.', "_").to_ascii_lowercase();
    let name = name.replace("2_a", "2_x").replace("2_b", "2_x");
    Version::all().find(|version| version.to_string() == name).filter(|_| line.is_finished())
}

/// Direct3D 9's assembly also has comments that start with a semicolon.
fn without_remark<'l, 'a>(line: &'l mut Cursor<'a>) -> &'l mut Cursor<'a> {
    *line = line.before(';');
    line
}

pub(super) fn microsoft<'a>(
    comments: &[Cursor<'a>],
    version: Version,
    lines: impl Iterator<Item = Cursor<'a>>,
) -> Result<Vec<u8>> {
    let mut program = code(version, lines)?;
    if let Some(table) = constants::table(comments, version)? {
        program.instructions.insert(0, table.to_comment(version)?);
    }
    Ok(program.write())
}

pub(super) fn code<'a>(version: Version, lines: impl Iterator<Item = Cursor<'a>>) -> Result<Program> {
    let lines = lines.filter_map(|mut line| (!without_remark(&mut line).is_finished()).then_some(line));
    let instructions = lines.map(|line| instruction::parse(line, version)).collect::<Result<_>>()?;
    Ok(Program { version, instructions })
}

/// `header` is what follows the header on its line.
pub(super) fn exact<'a>(header: Cursor<'a>, lines: impl Iterator<Item = Cursor<'a>>) -> Result<Vec<u8>> {
    exact::check_version(header, EXACT_VERSION)?;
    let mut lines = lines.filter(|&line| !{ line }.is_finished());
    let first = lines.next().ok_or_else(|| header.error("the listing has no code"))?;
    let version = version(first)
        .ok_or_else(|| first.expected(format_args!("a profile up to model {}", Model(3, 0))))?;
    let (mut tokens, mut trailer) = (vec![version.token()], Vec::new());
    for mut line in lines {
        if line.eat(".bytes") {
            exact::bytes(line, &mut trailer)?;
        } else if !trailer.is_empty() {
            return Err(line.expected("`.bytes`"));
        } else if line.eat(".words") {
            exact::words(line, &mut tokens)?;
        } else {
            instruction::parse(line, version)?.write(version, &mut tokens);
        }
    }
    Ok(tokens.into_iter().chain([Program::END]).flat_map(u32::to_le_bytes).chain(trailer).collect())
}
