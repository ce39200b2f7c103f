//! Execution modes.

use prismc_base::{Result, Stage};
use prismc_ir::{Domain, Op, Partitioning, Primitive, Storage, Type, Value, Winding};
use spirv::{BuiltIn, Decoration, ExecutionMode as Mode};

use super::GROUP_STAGES;

use crate::context::Context;
use crate::error::{require, require_types, unsupported};

const TESSELLATION: &[Stage] = &[Stage::Hull, Stage::Domain];

/// The whole shader becomes the critical section, and each writable resource a rasterizer ordered view.
pub(super) const INTERLOCKS: [Mode; 2] = [Mode::PixelInterlockOrderedEXT, Mode::SampleInterlockOrderedEXT];

pub(super) fn has_mode(context: &Context<'_, '_>, mode: Mode) -> bool {
    context.interface.modes.contains(&mode)
}

/// In a group, the IR has the quads that Direct3D makes of it: two by two where both sides are even.
pub(crate) fn require_derivatives(context: &Context<'_, '_>) -> Result<()> {
    let settings = &context.builder.module.settings;
    let is_even = settings.group_size[..2].iter().all(|length| length % 2 == 0);
    match [Mode::DerivativeGroupQuadsNV, Mode::DerivativeGroupLinearNV].map(|mode| has_mode(context, mode)) {
        [false, false] => context.require_stage(&[Stage::Pixel]),
        [is_square, _] if is_square == is_even && settings.group_size_ids == [None; 3] => Ok(()),
        _ => Err(unsupported("this way of dividing this group into quads")),
    }
}

pub(crate) fn read_settings(context: &mut Context<'_, '_>) -> Result<()> {
    for &instruction in &context.entry.modes {
        context.begin(instruction)?;
        context.operands.word()?;
        let mode = context.operands.named("execution mode", Mode::from_u32)?;
        let stages = read_mode(context, mode)?;
        context.require_stage(stages)?;
    }
    context.begin(context.entry.instruction)?;
    let stage = context.entry.stage;
    if GROUP_STAGES.contains(&stage) {
        read_group_size_constant(context)?;
    }
    let settings = &mut context.builder.module.settings;
    let makes_geometry = settings.output_primitive.is_some() && settings.output_vertices > 0;
    let has_group = settings.group_size.iter().all(|&size| size > 0);
    settings.streams = (stage == Stage::Geometry).into();
    let is_complete = match stage {
        Stage::Geometry => makes_geometry && settings.input_primitive.is_some(),
        Stage::Mesh => makes_geometry && has_group && settings.output_primitives > 0,
        Stage::Compute | Stage::Amplification => has_group,
        _ => true,
    };
    require(is_complete, "an execution mode that the stage needs is missing or zero")
}

/// Returns the stages that have the mode.
fn read_mode<'a>(context: &mut Context<'a, '_>, mode: Mode) -> Result<&'a [Stage]> {
    if mode == Mode::LocalSizeId {
        let sizes =
            [context.value_of(Type::I32)?, context.value_of(Type::I32)?, context.value_of(Type::I32)?];
        return set_group_size(context, sizes).map(|()| GROUP_STAGES);
    }
    let (own, operands) = (&context.entry.stage, &mut context.operands);
    let settings = &mut context.builder.module.settings;
    let input = match mode {
        Mode::InputPoints => Some((Primitive::Point, 1)),
        Mode::InputLines => Some((Primitive::Line, 2)),
        Mode::InputLinesAdjacency => Some((Primitive::LineAdjacency, 4)),
        Mode::Triangles if *own == Stage::Geometry => Some((Primitive::Triangle, 3)),
        Mode::InputTrianglesAdjacency => Some((Primitive::TriangleAdjacency, 6)),
        _ => None,
    };
    if let Some((primitive, vertices)) = input {
        (settings.input_primitive, settings.input_vertices) = (Some(primitive), vertices);
        return Ok(&[Stage::Geometry]);
    }
    let (stages, ()): (&[Stage], ()) = match mode {
        Mode::LocalSize => (GROUP_STAGES, settings.group_size = operands.words()?),
        Mode::SignedZeroInfNanPreserve => (std::slice::from_ref(own), settings.keeps_special_floats = true),
        Mode::DerivativeGroupQuadsNV | Mode::DerivativeGroupLinearNV => (GROUP_STAGES, ()),
        Mode::OriginUpperLeft | Mode::DepthReplacing | Mode::StencilRefReplacingEXT => (&[Stage::Pixel], ()),
        Mode::DepthGreater | Mode::DepthLess | Mode::DepthUnchanged => (&[Stage::Pixel], ()),
        // In the IR, a shader that runs for each sample orders samples only.
        Mode::PixelInterlockOrderedEXT if context.sections.shades_samples => {
            return Err(unsupported("an interlock of pixels, in a shader that runs for each sample,"));
        }
        _ if INTERLOCKS.contains(&mode) => (&[Stage::Pixel], ()),
        Mode::EarlyFragmentTests => (&[Stage::Pixel], settings.early_depth_stencil = true),
        Mode::PostDepthCoverage => (&[Stage::Pixel], settings.post_depth_coverage = true),
        Mode::Invocations => (&[Stage::Geometry], settings.instances = operands.word()?),
        Mode::OutputVertices => (
            &[Stage::Hull, Stage::Domain, Stage::Geometry, Stage::Mesh],
            settings.output_vertices = operands.word()?,
        ),
        Mode::OutputPrimitivesNV => (&[Stage::Mesh], settings.output_primitives = operands.word()?),
        Mode::OutputPoints => {
            (&[Stage::Geometry, Stage::Mesh], settings.output_primitive = Some(Primitive::Point))
        }
        Mode::OutputLineStrip => (&[Stage::Geometry], settings.output_primitive = Some(Primitive::Line)),
        Mode::OutputTriangleStrip => {
            (&[Stage::Geometry], settings.output_primitive = Some(Primitive::Triangle))
        }
        Mode::OutputLinesNV => (&[Stage::Mesh], settings.output_primitive = Some(Primitive::Line)),
        Mode::OutputTrianglesNV => (&[Stage::Mesh], settings.output_primitive = Some(Primitive::Triangle)),
        Mode::PointMode => (TESSELLATION, settings.output_primitive = Some(Primitive::Point)),
        Mode::Triangles => (TESSELLATION, settings.domain = Some(Domain::Triangle)),
        Mode::Quads => (TESSELLATION, settings.domain = Some(Domain::Quad)),
        Mode::Isolines => (TESSELLATION, settings.domain = Some(Domain::Isoline)),
        Mode::SpacingEqual => (TESSELLATION, settings.partitioning = Some(Partitioning::Integer)),
        Mode::SpacingFractionalEven => {
            (TESSELLATION, settings.partitioning = Some(Partitioning::FractionalEven))
        }
        Mode::SpacingFractionalOdd => {
            (TESSELLATION, settings.partitioning = Some(Partitioning::FractionalOdd))
        }
        Mode::VertexOrderCw => (TESSELLATION, settings.winding = Some(Winding::Clockwise)),
        Mode::VertexOrderCcw => (TESSELLATION, settings.winding = Some(Winding::CounterClockwise)),
        _ => return Err(unsupported(format_args!("the execution mode {mode:?}"))),
    };
    Ok(stages)
}

/// A constant that is the built-in `WorkgroupSize` overrides the mode.
fn read_group_size_constant(context: &mut Context<'_, '_>) -> Result<()> {
    let is_group_size =
        |id: &u32| context.annotations.get(*id, Decoration::BuiltIn) == Some(BuiltIn::WorkgroupSize as u32);
    let constants = context.sections.globals.iter().filter(|global| {
        matches!(global.op, spirv::Op::ConstantComposite | spirv::Op::SpecConstantComposite)
    });
    let Some(id) = constants.filter_map(|constant| constant.operands.0.get(1).copied()).find(is_group_size)
    else {
        return Ok(());
    };
    let leaves = context.values.leaves(&mut context.builder, id)?;
    require_types(leaves.len() == 1 && leaves[0].ty() == Type::I32.with_lanes(3))?;
    let sizes = [0, 1, 2].map(|lane| context.builder.lane(leaves[0], lane));
    set_group_size(context, sizes)
}

fn set_group_size(context: &mut Context<'_, '_>, sizes: [Value; 3]) -> Result<()> {
    let builder = &mut context.builder;
    for (axis, size) in sizes.into_iter().enumerate() {
        let variable = builder.function.operands_if(size, Op::Load).and_then(|load| load[0].variable());
        let (size, id) = match variable.map(|variable| &builder.module.variables[variable].storage) {
            Some(&Storage::Specialization { id, default }) => (default, Some(id)),
            _ => (size, None),
        };
        let size = builder
            .known(size)
            .ok_or_else(|| unsupported("a group size that is computed from specialization constants"))?;
        (builder.module.settings.group_size[axis], builder.module.settings.group_size_ids[axis]) =
            (size as u32, id);
    }
    Ok(())
}
