//! The entry point's properties: how its stage runs.

use prismc_base::{Result, Stage};
use prismc_ir::{Domain, Partitioning, Primitive, Settings, Winding};

use crate::llvm::{FunctionId, Node};

const GEOMETRY_TAG: u32 = 1;
const DOMAIN_TAG: u32 = 2;
const HULL_TAG: u32 = 3;
const THREADS_TAG: u32 = 4;
const MESH_TAG: u32 = 9;
const AMPLIFICATION_TAG: u32 = 10;
const WAVE_SIZE_TAG: u32 = 11;
const WAVE_SIZE_RANGE_TAG: u32 = 23;

/// Gives a hull shader's patch constant function.
pub(super) fn read(
    properties: Node<'_>,
    stage: Stage,
    settings: &mut Settings,
) -> Result<Option<FunctionId>> {
    let state = |tag| {
        let missing =
            || properties.error(format_args!("the {} shader doesn't say how it runs", stage.name()));
        properties.tagged_node(tag)?.ok_or_else(missing)
    };
    match stage {
        Stage::Vertex | Stage::Pixel => {}
        Stage::Hull => return hull(state(HULL_TAG)?, settings).map(Some),
        Stage::Domain => {
            let state = state(DOMAIN_TAG)?;
            settings.domain = Some(domain(state, 0)?);
            settings.input_vertices = control_points(state, 1)?;
        }
        Stage::Geometry => geometry(state(GEOMETRY_TAG)?, settings)?,
        Stage::Compute => {
            settings.group_size = group_size(state(THREADS_TAG)?)?;
            settings.wave_size = wave_size(properties)?;
        }
        Stage::Amplification => settings.group_size = group_size(state(AMPLIFICATION_TAG)?.node(0)?)?,
        Stage::Mesh => mesh(state(MESH_TAG)?, settings)?,
    }
    Ok(None)
}

fn hull(state: Node<'_>, settings: &mut Settings) -> Result<FunctionId> {
    use Partitioning::*;
    settings.input_vertices = control_points(state, 1)?;
    settings.output_vertices = control_points(state, 2)?;
    settings.domain = Some(domain(state, 3)?);
    settings.partitioning =
        Some(choice(state, 4, "partitioning", [Integer, PowerOfTwo, FractionalOdd, FractionalEven])?);
    let outputs = [
        (Primitive::Point, None),
        (Primitive::Line, None),
        (Primitive::Triangle, Some(Winding::Clockwise)),
        (Primitive::Triangle, Some(Winding::CounterClockwise)),
    ];
    let (primitive, winding) = choice(state, 5, "output primitive", outputs)?;
    (settings.output_primitive, settings.winding) = (Some(primitive), winding);
    settings.maximum_tess_factor = Some(f32::from_bits(state.number(6)?));
    super::function(state, 0)
}

fn geometry(state: Node<'_>, settings: &mut Settings) -> Result<()> {
    use Primitive::*;
    let (input, vertices) = state.keyword(0, "input primitive", |number| match number {
        1 => Some((Point, 1)),
        2 => Some((Line, 2)),
        3 => Some((Triangle, 3)),
        6 => Some((LineAdjacency, 4)),
        7 => Some((TriangleAdjacency, 6)),
        8..=39 => Some((Patch, number - 7)),
        _ => None,
    })?;
    (settings.input_primitive, settings.input_vertices) = (Some(input), vertices);
    settings.output_vertices = state.within(1, "count of vertices", 0..=1024)?;
    settings.streams = (state.within(2, "mask of streams", 0..=15)? | 1).ilog2() as u8 + 1;
    // A shader without a stream has no topology.
    let topologies = [Point, Point, Line, Line, Triangle, Triangle];
    settings.output_primitive =
        Some(state.keyword(3, "topology", |number| topologies.get(number as usize).copied())?);
    settings.instances = match state.within(4, "count of instances", 1..=32)? {
        1 => 0,
        instances => instances,
    };
    Ok(())
}

fn mesh(state: Node<'_>, settings: &mut Settings) -> Result<()> {
    settings.group_size = group_size(state.node(0)?)?;
    settings.output_vertices = state.within(1, "count of vertices", 0..=256)?;
    settings.output_primitives = state.within(2, "count of primitives", 0..=256)?;
    settings.output_primitive = Some(choice(state, 3, "topology", [Primitive::Line, Primitive::Triangle])?);
    Ok(())
}

fn group_size(node: Node<'_>) -> Result<[u32; 3]> {
    let threads = |axis| node.within(axis, "count of threads", 1..=1024);
    Ok([threads(0)?, threads(1)?, threads(2)?])
}

/// Of a range, the preferred size.
fn wave_size(properties: Node<'_>) -> Result<Option<u32>> {
    let Some(sizes) = properties.tagged_node(WAVE_SIZE_TAG)?.or(properties.tagged_node(WAVE_SIZE_RANGE_TAG)?)
    else {
        return Ok(None);
    };
    let is_range = !sizes.is_null(1) && sizes.number(1)? != 0;
    Ok(Some(sizes.within(if is_range { 2 } else { 0 }, "wave size", 0..=128)?).filter(|&size| size != 0))
}

fn domain(state: Node<'_>, index: usize) -> Result<Domain> {
    choice(state, index, "domain", [Domain::Isoline, Domain::Triangle, Domain::Quad])
}

fn control_points(state: Node<'_>, index: usize) -> Result<u32> {
    state.within(index, "count of control points", 0..=32)
}

/// One of a list of things that are numbered from one.
fn choice<T: Copy, const N: usize>(state: Node<'_>, index: usize, what: &str, choices: [T; N]) -> Result<T> {
    state.keyword(index, what, |number| choices.get((number as usize).wrapping_sub(1)).copied())
}
