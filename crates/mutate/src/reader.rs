//! One input through one reader and every writer.

use std::{io, panic};

use anyhow::{Context, Result, anyhow, ensure};
use prismc::{Cause, Compiler, Format, Include, Listing, Options, Source};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reader {
    /// The first line is a comment that holds the flags. An `#include` finds the input itself.
    Preprocessor,
    /// The same.
    Hlsl,
    Assembler,
    Dxbc,
    D3dbc,
    Dxil,
    Spirv,
}

/// Where a container has its checksum. One of zeros isn't checked.
const CHECKSUM: std::ops::Range<usize> = 4..20;

impl Reader {
    pub const ALL: [Reader; 7] =
        [Self::Preprocessor, Self::Hlsl, Self::Assembler, Self::Dxbc, Self::D3dbc, Self::Dxil, Self::Spirv];

    /// That of its fuzz target.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub(crate) fn reads_text(self) -> bool {
        matches!(self, Self::Preprocessor | Self::Hlsl | Self::Assembler)
    }

    /// Fails on a panic, an internal error, or output that doesn't validate. Otherwise it tells
    /// whether there was output.
    pub fn exercise(self, input: &[u8]) -> Result<bool> {
        panic::catch_unwind(|| self.read(input)).map_err(|payload| {
            let text = payload.downcast_ref::<String>().map(String::as_str);
            anyhow!("panic: {}", text.or(payload.downcast_ref::<&str>().copied()).unwrap_or_default())
        })?
    }

    fn read(self, input: &[u8]) -> Result<bool> {
        let mut input = input.to_vec();
        if let Some(checksum) = input.starts_with(b"DXBC").then(|| input.get_mut(CHECKSUM)).flatten() {
            checksum.fill(0);
        }
        let source = Source::new("input", input);
        match self {
            Self::Preprocessor => {
                let text = Compiler::new().preprocess(&source, &options_of(&source), &mut itself);
                Ok(refusable(text)?.is_some())
            }
            Self::Hlsl => {
                let has_output = to_every_format(&source, options_of(&source))?;
                has_output.then(|| is_alike_after_another(&source)).transpose().map(|_| has_output)
            }
            Self::Assembler => refusable(prismc::assemble(&source))?.map_or(Ok(false), |bytecode| {
                refusable(prismc::disassemble(&Source::new("output", bytecode), Listing::Exact)).map(|_| true)
            }),
            Self::Dxbc | Self::D3dbc => {
                refusable(prismc::disassemble(&source, Listing::Microsoft))?;
                refusable(prismc::disassemble(&source, Listing::Exact))?;
                to_every_format(&source, Options::default())
            }
            Self::Dxil | Self::Spirv => to_every_format(&source, Options::default()),
        }
    }
}

pub(crate) fn options_of(source: &Source) -> Options {
    let text = String::from_utf8_lossy(source.bytes());
    let flags: Vec<&str> = text.lines().next().unwrap_or_default().split_whitespace().skip(1).collect();
    Options::from_flags(&flags).unwrap_or_default()
}

/// The third level of includes is empty. Otherwise most inputs with an `#include` would run into a limit, slowly.
fn itself(include: &Include) -> io::Result<Source> {
    Ok(match include.includers {
        [input] | [input, _] => input.clone(),
        _ => Source::new("empty", ""),
    })
}

/// A compiler may skip what it knows from a file that starts alike, or from another stage, and must give the same.
fn is_alike_after_another(source: &Source) -> Result<()> {
    let (options, other) = (options_of(source), Source::new("input", [source.bytes(), b"\n;"].concat()));
    let mut compiler = Compiler::new();
    _ = compiler.compile(&other, &options, &mut itself);
    let mut for_vertices = options.clone();
    for_vertices.profile =
        options.profile.and_then(|it| format!("vs{}", it.to_string().get(2..)?).parse().ok());
    _ = compiler.compile(source, &for_vertices, &mut itself);
    let later = compiler.compile(source, &options, &mut itself).ok().map(|output| output.code);
    ensure!(later == compile(source, &options)?, "an earlier compilation changed the result");
    Ok(())
}

/// Bytecode counts as valid if it translates to valid SPIR-V.
fn to_every_format(source: &Source, mut options: Options) -> Result<bool> {
    let Some(module) = compile(source, &options)? else { return Ok(false) };
    prismc_testkit::validate(&module)?;
    options.target = options.profile.map_or(Format::Dxbc, |profile| profile.bytecode());
    if let Some(bytecode) = compile(source, &options)? {
        let bytecode = Source::new("our bytecode", bytecode);
        // The default conventions add to a register's number, which may be too high for that.
        let read = |options: &Options| Compiler::new().compile(&bytecode, options, &mut prismc::NoIncludes);
        let unshifted = Options::from_flags(&["--conventions", "dxc"])?;
        let read_back = read(&Options::default()).or_else(|_| read(&unshifted));
        let module = read_back.map_err(|error| anyhow!("{}", error.diagnostics[0].message()));
        prismc_testkit::validate(&module.context("our bytecode is refused")?.code).context("our bytecode")?;
    }
    Ok(true)
}

pub(crate) fn compile(source: &Source, options: &Options) -> Result<Option<Vec<u8>>> {
    Ok(refusable(Compiler::new().compile(source, options, &mut itself))?.map(|output| output.code))
}

/// A refusal is nothing. It must render, and must not be prismc's own fault.
fn refusable<T>(result: Result<T, prismc::Error>) -> Result<Option<T>> {
    if let Err(error) = &result {
        ensure!(!error.to_string().is_empty(), "an error without a message");
        if let Some(bug) = error.diagnostics.iter().find(|diagnostic| diagnostic.cause() == Cause::Internal) {
            return Err(anyhow!("internal error: {}", bug.message()));
        }
    }
    Ok(result.ok())
}
