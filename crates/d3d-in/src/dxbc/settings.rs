//! The declarations that say how a stage runs.

use std::ops::RangeInclusive;

use prismc_base::{Result, Stage};
use prismc_d3d::Keyword;
use prismc_d3d::code::{self, ControlPoints, GlobalFlags, Instruction, Opcode, OutputPrimitive, Topology};
use prismc_ir::{Domain, Partitioning, Primitive, Settings, Winding};

use super::{Code, control};
use crate::{invalid, require};

const MOST_CONTROL_POINTS: u32 = 32;
const MOST_THREADS: u32 = 1024;
const MOST_GEOMETRY_VERTICES: u32 = 1024;
const MOST_GEOMETRY_INSTANCES: u32 = 32;
pub(super) const STREAMS: u32 = 4;

/// The declarations that a stage can't do without.
const REQUIRED: [(Stage, &[Opcode]); 4] = {
    use Opcode::*;
    [
        (Stage::Compute, &[DclThreadGroup]),
        (Stage::Geometry, &[DclInputPrimitive, DclMaxOutputVertices]),
        (Stage::Domain, &[DclDomain]),
        (Stage::Hull, &[DclDomain, DclPartitioning, DclOutputPrimitive, DclOutputControlPoints]),
    ]
};

pub(super) fn read(code: Code<'_>) -> Result<Settings> {
    let stage = code.program.stage;
    let mut settings = Settings::default();
    if stage == Stage::Geometry {
        // FXC declares neither for a shader without a stream.
        (settings.output_primitive, settings.streams) = (Some(Primitive::Point), 1);
    }
    code.declarations(|declaration| apply(&mut settings, stage, declaration))?;
    for &opcode in REQUIRED.iter().filter(|row| row.0 == stage).flat_map(|row| row.1) {
        if !code.program.instructions.iter().any(|instruction| instruction.opcode == opcode) {
            return Err(code.start.error(format!("a {} shader needs `{}`", stage.name(), opcode.name())));
        }
    }
    Ok(settings)
}

fn apply(settings: &mut Settings, stage: Stage, declaration: &Instruction) -> Result<()> {
    let words = &declaration.words;
    let points = || within(control::<ControlPoints>(declaration)?.0.into(), 0..=MOST_CONTROL_POINTS);
    let undefined = || invalid(format!("`{}` has no valid value", declaration.opcode.name()));
    match (stage, declaration.opcode) {
        (Stage::Pixel, Opcode::DclGlobalFlags) => {
            let flags: GlobalFlags = control(declaration)?;
            settings.early_depth_stencil |= flags.contains(GlobalFlags::EARLY_DEPTH_STENCIL);
        }
        (Stage::Compute, Opcode::DclThreadGroup) => {
            settings.group_size = [words[0], words[1], words[2]];
            within(settings.group_size.into_iter().fold(1, u32::saturating_mul), 1..=MOST_THREADS)?;
        }
        (Stage::Geometry, Opcode::DclInputPrimitive) => {
            let (primitive, vertices) = match control(declaration)? {
                code::Primitive::Point => (Primitive::Point, 1),
                code::Primitive::Line => (Primitive::Line, 2),
                code::Primitive::Triangle => (Primitive::Triangle, 3),
                code::Primitive::LineAdjacent => (Primitive::LineAdjacency, 4),
                code::Primitive::TriangleAdjacent => (Primitive::TriangleAdjacency, 6),
                code::Primitive::Patch(points) => (Primitive::Patch, points.into()),
            };
            (settings.input_primitive, settings.input_vertices) = (Some(primitive), vertices);
        }
        (Stage::Geometry, Opcode::DclOutputTopology) => {
            settings.output_primitive = Some(match control(declaration)? {
                Topology::PointList => Primitive::Point,
                Topology::LineStrip => Primitive::Line,
                Topology::TriangleStrip => Primitive::Triangle,
                _ => return Err(undefined()),
            });
        }
        (Stage::Geometry, Opcode::DclMaxOutputVertices) => {
            // Vulkan has no geometry shader without vertices.
            settings.output_vertices = within(words[0], 0..=MOST_GEOMETRY_VERTICES)?.max(1);
        }
        (Stage::Geometry, Opcode::DclGsInstances) => {
            settings.instances = within(words[0], 1..=MOST_GEOMETRY_INSTANCES)?;
        }
        (Stage::Geometry, Opcode::DclStream) => {
            let stream = declaration.operands[0].values[0];
            require(stream < STREAMS, "there are only four streams")?;
            settings.streams = settings.streams.max(stream as u8 + 1);
        }
        (Stage::Hull | Stage::Domain, Opcode::DclInputControlPoints) => settings.input_vertices = points()?,
        // Nor has it a patch without control points.
        (Stage::Hull, Opcode::DclOutputControlPoints) => settings.output_vertices = points()?.max(1),
        (Stage::Hull | Stage::Domain, Opcode::DclDomain) => {
            settings.domain = Some(match control(declaration)? {
                code::Domain::Isoline => Domain::Isoline,
                code::Domain::Triangle => Domain::Triangle,
                code::Domain::Quad => Domain::Quad,
                code::Domain::Undefined => return Err(undefined()),
            });
        }
        (Stage::Hull, Opcode::DclPartitioning) => {
            settings.partitioning = Some(match control(declaration)? {
                code::Partitioning::Integer => Partitioning::Integer,
                code::Partitioning::PowerOfTwo => Partitioning::PowerOfTwo,
                code::Partitioning::FractionalOdd => Partitioning::FractionalOdd,
                code::Partitioning::FractionalEven => Partitioning::FractionalEven,
                code::Partitioning::Undefined => return Err(undefined()),
            });
        }
        (Stage::Hull, Opcode::DclOutputPrimitive) => {
            let (primitive, winding) = match control(declaration)? {
                OutputPrimitive::Point => (Primitive::Point, None),
                OutputPrimitive::Line => (Primitive::Line, None),
                OutputPrimitive::Clockwise => (Primitive::Triangle, Some(Winding::Clockwise)),
                OutputPrimitive::CounterClockwise => (Primitive::Triangle, Some(Winding::CounterClockwise)),
                OutputPrimitive::Undefined => return Err(undefined()),
            };
            (settings.output_primitive, settings.winding) = (Some(primitive), winding);
        }
        (Stage::Hull, Opcode::DclMaxTessFactor) => {
            settings.maximum_tess_factor = Some(f32::from_bits(words[0]));
        }
        _ => {}
    }
    Ok(())
}

fn within(count: u32, range: RangeInclusive<u32>) -> Result<u32> {
    if range.contains(&count) {
        return Ok(count);
    }
    Err(invalid(format!("the count must be from {} to {}, and is {count}", range.start(), range.end())))
}
