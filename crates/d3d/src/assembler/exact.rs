//! Reads the exact form.

use prismc_base::{Diagnostic, Result};

use super::instruction;
use crate::code::Program;
use crate::cursor::Cursor;
use crate::listing::exact::VERSION;
use crate::signature::{self, Element};
use crate::{Chunk, Container, Tag};

/// What a chunk holds so far. Its first line decides which.
enum Contents {
    Bytes(Vec<u8>),
    Signature(Vec<Element<'static>>),
    Code(Program, Vec<u32>),
}

/// `version` is what follows the header on its line.
pub(super) fn assemble<'a>(
    version: Cursor<'a>,
    mut lines: impl Iterator<Item = Cursor<'a>>,
) -> Result<Vec<u8>> {
    check_version(version, VERSION)?;
    let mut container = Container::default();
    let mut chunks = Vec::new();
    while let Some(mut line) = lines.next() {
        if line.is_finished() {
            continue;
        } else if line.eat(".debug_only") {
            container.debug_only = true;
        } else if line.eat(".chunk") {
            let start = line;
            let tag = line.string()?.try_into().map_err(|_| start.error("a chunk's tag has four bytes"))?;
            chunks.push((Tag(tag), Contents::Bytes(Vec::new())));
        } else {
            let (_, contents) = chunks.last_mut().ok_or_else(|| line.expected("`.chunk`"))?;
            add_line(contents, line, &mut lines)?;
            continue;
        }
        line.finish()?;
    }
    container.chunks.extend(chunks.into_iter().map(|(tag, contents)| match contents {
        Contents::Bytes(bytes) => Chunk::new(tag, bytes),
        Contents::Signature(elements) => signature::write(tag, &elements),
        Contents::Code(program, tokens) => Chunk::new(tag, program.write_around(&tokens)),
    }));
    Ok(container.write())
}

pub(super) fn check_version(mut version: Cursor<'_>, latest: u32) -> Result<()> {
    let span = version.span();
    if !(1..=latest).contains(&version.integer()?) {
        return Err(Diagnostic::unsupported(
            span,
            format!("this release reads exact listings up to version {latest}"),
        ));
    }
    version.finish()
}

pub(super) fn bytes(mut line: Cursor<'_>, bytes: &mut Vec<u8>) -> Result<()> {
    while !line.is_finished() {
        bytes.push(line.hex_byte()?);
    }
    Ok(())
}

pub(super) fn words(mut line: Cursor<'_>, words: &mut Vec<u32>) -> Result<()> {
    while !line.is_finished() {
        words.push(line.integer()?);
    }
    Ok(())
}

fn add_line<'a>(
    contents: &mut Contents,
    mut line: Cursor<'a>,
    lines: &mut impl Iterator<Item = Cursor<'a>>,
) -> Result<()> {
    match contents {
        Contents::Bytes(list) if line.eat(".bytes") => return bytes(line, list),
        Contents::Bytes(bytes) if !bytes.is_empty() => return Err(line.expected("`.bytes` or `.chunk`")),
        Contents::Bytes(_) if line.eat(".signature") => *contents = Contents::Signature(Vec::new()),
        Contents::Bytes(_) => {
            *contents = Contents::Code(super::profile(line)?, Vec::new());
            return Ok(());
        }
        Contents::Signature(elements) => elements.push(element(&mut line)?),
        Contents::Code(_, tokens) if line.eat(".words") => return words(line, tokens),
        Contents::Code(program, tokens) => {
            instruction::parse(line, lines, program)?.write(tokens);
            return Ok(());
        }
    }
    line.finish()
}

fn element(line: &mut Cursor<'_>) -> Result<Element<'static>> {
    Ok(Element {
        semantic: String::from_utf8_lossy(&line.string()?).into_owned().into(),
        index: line.integer()?,
        system_value: line.keyword()?,
        component_type: line.keyword()?,
        precision: line.keyword()?,
        stream: line.expect("stream=").and_then(|()| line.integer())?,
        register: line.expect("register=").and_then(|()| line.integer())?,
        mask: line.expect("mask=").map(|()| line.mask())?,
        usage_mask: line.expect("usage=").map(|()| line.mask())?,
    })
}
