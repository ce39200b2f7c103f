//! The sections that hold a shader.

use anyhow::{Context, Result, bail};
use prismc_base::Stage;

use super::words::Words;
use crate::condition::Condition;

#[derive(Debug)]
pub(crate) struct Shader {
    pub(crate) stage: Stage,
    pub(crate) code: Code,
    /// Where the compiler must refuse it.
    pub(crate) refused: Condition,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Code {
    Hlsl(Vec<u8>),
    Binary(Vec<u8>),
    SpirvAssembly(String),
}

pub(super) const STAGES: &[(&str, Stage)] = &[
    ("vertex shader", Stage::Vertex),
    ("hull shader", Stage::Hull),
    ("domain shader", Stage::Domain),
    ("geometry shader", Stage::Geometry),
    ("pixel shader", Stage::Pixel),
    ("compute shader", Stage::Compute),
    ("amplification shader", Stage::Amplification),
    ("mesh shader", Stage::Mesh),
];

/// Reads the marks in a header, and the text in the form that they name.
pub(super) fn parse(header: &mut Words, text: String) -> Result<(Code, Condition)> {
    let (mut code, mut refused) = (None, Condition::never());
    while !header.is_empty() {
        match header.word()? {
            "fail" | "notimpl" => refused = refused.or(header.condition()?),
            "todo" => drop(header.condition()?),
            "spirv-asm" => code = Some(Code::SpirvAssembly(text.clone())),
            "d3d-asm" => code = Some(Code::Binary(prismc::assemble(&prismc::Source::new("listing", &text))?)),
            form if form.ends_with("-hex") => code = Some(Code::Binary(parse_hex(&text)?)),
            other => bail!("unknown mark `{other}`"),
        }
    }
    Ok((code.unwrap_or(Code::Hlsl(text.into_bytes())), refused))
}

fn parse_hex(text: &str) -> Result<Vec<u8>> {
    let word = |words: &mut Words| {
        let word = words.word()?;
        let number = u32::from_str_radix(word.trim_start_matches("0x"), 16);
        Ok(number.with_context(|| format!("`{word}` is no hexadecimal word"))?.to_le_bytes())
    };
    let lines = text.lines().map(|line| Ok(Words::new(line).list(word)?.concat()));
    Ok(lines.collect::<Result<Vec<_>>>()?.concat())
}
