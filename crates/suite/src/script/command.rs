//! The lines of a `[test]` section.

use anyhow::{Result, bail, ensure};
use prismc_testkit::{Comparison, Primitives, Topology};

use super::fixed::FixedState;
use super::probe::{Probe, Scalar};
use super::resource::{Name, VIEWS, View};
use super::words::{COMPARISONS, Words};
use crate::condition::Condition;

#[derive(Debug)]
pub(crate) struct Step {
    pub(crate) line: usize,
    /// The step runs where all of these hold.
    pub(crate) conditions: Vec<Condition>,
    /// Where a failure is the driver's.
    pub(crate) driver_bug: Condition,
    pub(crate) command: Command,
}

#[derive(Debug)]
pub(crate) enum Command {
    Set(Setting),
    Clear(Name, [f32; 4]),
    Copy(Name, Name),
    /// Writes a buffer's device address at an offset of constant buffer 0.
    Address(usize, Name),
    Dispatch([u32; 3]),
    Draw(Primitives),
    /// Replaces the input layout and vertex buffer 0, then draws over the whole target.
    DrawQuad,
    Probe(Probe),
}

#[derive(Debug)]
pub(crate) enum Setting {
    /// Bytes at an offset of constant buffer 0.
    Uniform(usize, Vec<u8>),
    /// A specialization constant, by its id.
    Constant(u32, Vec<u8>),
    DepthTest(Comparison),
    DepthBounds([f32; 2]),
    SampleMask(u32),
    Viewport(usize, [f32; 4]),
    Fixed(FixedState),
}

const TOPOLOGIES: &[(&str, Topology)] = &[
    ("point list", Topology::PointList),
    ("line list adjacency", Topology::LineListWithAdjacency),
    ("line list", Topology::LineList),
    ("line strip", Topology::LineStrip),
    ("triangle list adjacency", Topology::TriangleListWithAdjacency),
    ("triangle list", Topology::TriangleList),
    ("triangle strip", Topology::TriangleStrip),
];

const UNIFORM_TYPES: [(&str, Scalar); 6] = [
    ("float", Scalar::F32),
    ("double", Scalar::F64),
    ("int", Scalar::I32),
    ("uint", Scalar::U32),
    ("int64_t", Scalar::I64),
    ("uint64_t", Scalar::U64),
];

const CONSTANT_BUFFER_WORDS: u32 = 4 * 4096;
const VIEWPORTS: u32 = 16;

impl Step {
    pub(crate) fn new(line: usize, command: Command) -> Self {
        Self { line, conditions: Vec::new(), driver_bug: Condition::never(), command }
    }

    pub(super) fn parse(line: usize, words: &mut Words) -> Result<Self> {
        let (mut conditions, mut driver_bug) = (Vec::new(), Condition::never());
        loop {
            if words.eat("if") {
                conditions.push(words.condition()?);
            } else if words.eat("bug") {
                driver_bug = driver_bug.or(words.condition()?);
            } else if words.eat("todo") {
                // It marks another compiler's gap.
                words.condition()?;
            } else {
                return Ok(Self { line, conditions, driver_bug, command: parse_command(words)? });
            }
        }
    }
}

fn parse_command(words: &mut Words) -> Result<Command> {
    if let Some(state) = FixedState::parse(words)? {
        return Ok(Command::Set(Setting::Fixed(state)));
    }
    let name = |words: &mut Words| Name::parse(words.choose(VIEWS)?, words);
    Ok(match words.word()? {
        "clear" => match name(words)? {
            target if target.view == View::Depth => Command::Clear(target, [words.float()?; 4]),
            target => Command::Clear(target, words.array(Words::float)?),
        },
        "copy" => Command::Copy(name(words)?, name(words)?),
        "dispatch" => Command::Dispatch(words.array(Words::count)?),
        "draw" if words.eat("quad") => Command::DrawQuad,
        "draw" if words.eat("mesh") => Command::Draw(Primitives::Mesh(words.array(Words::count)?)),
        "draw" => {
            let (topology, count) = (parse_topology(words)?, words.count()?);
            Command::Draw(Primitives::Vertices { topology, count, instances: words.count_or(1)? })
        }
        "probe" => Command::Probe(Probe::parse(words)?),
        "uniform" => Command::Set(Setting::Uniform(parse_offset(words)?, parse_numbers(words)?)),
        "address" => Command::Address(parse_offset(words)?, name(words)?),
        "constant" => Command::Set(Setting::Constant(words.count()?, parse_numbers(words)?)),
        "depth" => Command::Set(Setting::DepthTest(words.choose(COMPARISONS)?)),
        "depth-bounds" => Command::Set(Setting::DepthBounds(words.array(Words::float)?)),
        "sample" if words.eat("mask") => Command::Set(Setting::SampleMask(words.count()?)),
        "viewport" => {
            let index = words.count()?;
            ensure!(index < VIEWPORTS, "there are {VIEWPORTS} viewports");
            Command::Set(Setting::Viewport(index as usize, words.group()?.array(Words::float)?))
        }
        other => bail!("unknown command `{other}`"),
    })
}

fn parse_topology(words: &mut Words) -> Result<Topology> {
    let mut ahead = *words;
    match ahead.count() {
        Ok(points) if ahead.eat("control point patch list") => {
            *words = ahead;
            Ok(Topology::PatchList(points))
        }
        _ => words.choose(TOPOLOGIES),
    }
}

fn parse_offset(words: &mut Words) -> Result<usize> {
    let word = words.count()?;
    ensure!(word < CONSTANT_BUFFER_WORDS, "a constant buffer has {CONSTANT_BUFFER_WORDS} words");
    Ok(4 * word as usize)
}

/// The type's length says how many values count. Missing ones are zero.
fn parse_numbers(words: &mut Words) -> Result<Vec<u8>> {
    let name = words.word()?;
    let base = name.trim_end_matches(['1', '2', '3', '4']);
    let scalar = Words::new(base).choose(&UNIFORM_TYPES)?;
    let mut values = words.list(|words| scalar.parse(words.word()?))?;
    values.resize(name[base.len()..].parse().unwrap_or(1), 0);
    let bytes = values.iter().flat_map(|value| value.to_le_bytes().into_iter().take(scalar.size()));
    Ok(bytes.collect())
}
