//! Puts the declarations of each stage, and its phases, in FXC's order.

use prismc_base::{Diagnostic, Model, Result, Span, Stage};
use prismc_d3d::code::{
    self, ControlPoints, File, GlobalFlags, Instruction, Opcode, Operand, OutputPrimitive, Topology,
};
use prismc_ir::{Domain, Partitioning, Primitive, Settings, Winding};

use super::varyings::Signature;
use super::{Interface, Options, Phase, limits};

pub(super) fn arrange(
    interface: &mut Interface<'_>,
    options: Options,
    main: Phase,
    patch: Option<Phase>,
) -> Result<Vec<Instruction>> {
    let (profile, settings) = (interface.module.profile, &interface.module.settings);
    let mut program = Vec::with_capacity(main.instructions.len() + 32);
    if profile.stage == Stage::Hull {
        program.push(bare(Opcode::HsDecls));
    }
    if matches!(profile.stage, Stage::Hull | Stage::Domain) {
        tessellator(profile.stage, settings, &mut program)?;
    }
    let flags = global_flags(interface, options);
    program.extend((!flags.is_empty()).then(|| bare(Opcode::DclGlobalFlags).with(flags)));
    program.extend(interface.storage.table_declaration());
    program.extend(interface.bindings.declarations());
    if let Some(patch) = patch {
        hull_phases(interface, main, patch, &mut program);
        return Ok(program);
    }

    program.extend(interface.varyings.declare_inputs(&main.touched));
    if profile.stage != Stage::Geometry {
        program.extend(interface.varyings.declare_outputs(&main.touched, Signature::Output, 0));
    }
    declare_temporaries(&main, &mut program);
    match profile.stage {
        Stage::Geometry => geometry(interface, &main, &mut program)?,
        Stage::Compute => {
            program.extend_from_slice(interface.storage.shared_declarations());
            program.push(bare(Opcode::DclThreadGroup).with_words(settings.group_size));
        }
        _ => {}
    }
    program.extend(main.instructions);
    Ok(program)
}

fn bare(opcode: Opcode) -> Instruction {
    Instruction::new(opcode, [])
}

fn global_flags(interface: &Interface<'_>, options: Options) -> GlobalFlags {
    let (profile, mut flags) = (interface.module.profile, interface.flags);
    let is_model_4 = profile.model < Model(5, 0);
    let is_first = profile.model == Model(4, 0) && profile.stage != Stage::Compute;
    // Model 4 can't mark single instructions as precise.
    let is_exact = options.ieee_strict || is_model_4 && interface.has_precise;
    flags.set(GlobalFlags::EARLY_DEPTH_STENCIL, interface.module.settings.early_depth_stencil && !is_model_4);
    flags.set(GlobalFlags::ALL_RESOURCES_BOUND, options.all_resources_bound && profile.model >= Model(5, 1));
    let is_untyped = |binding: &super::bindings::Binding<'_>| {
        binding.resource.kind == prismc_ir::ResourceKind::StorageBuffer
    };
    if is_model_4 && profile.stage != Stage::Compute && interface.bindings.iter().any(is_untyped) {
        flags |= GlobalFlags::RAW_AND_STRUCTURED_BUFFERS;
    }
    if interface.varyings.has_minimum_precision() || interface.bindings.has_minimum_precision() {
        flags |= GlobalFlags::MINIMUM_PRECISION;
    }
    flags.set(GlobalFlags::REFACTORING_ALLOWED, !(is_exact || is_first && flags.is_empty()));
    flags
}

fn declare_temporaries(phase: &Phase, program: &mut Vec<Instruction>) {
    program.extend((phase.temporaries > 0).then(|| bare(Opcode::DclTemps).with_words([phase.temporaries])));
    program.extend(phase.arrays.declarations());
}

fn missing(what: &str) -> prismc_base::Error {
    Diagnostic::unsupported(Span::NONE, format!("Direct3D needs this shader to declare its {what}"))
}

fn geometry(interface: &mut Interface<'_>, main: &Phase, program: &mut Vec<Instruction>) -> Result<()> {
    let (profile, settings) = (interface.module.profile, &interface.module.settings);
    if settings.instances > 0 && profile.model >= Model(5, 0) {
        program.push(bare(Opcode::DclGsInstances).with_words([settings.instances]));
    }
    program.push(bare(Opcode::DclInputPrimitive).with(
        match settings.input_primitive.ok_or_else(|| missing("input"))? {
            Primitive::Point => code::Primitive::Point,
            Primitive::Line => code::Primitive::Line,
            Primitive::Triangle => code::Primitive::Triangle,
            Primitive::LineAdjacency => code::Primitive::LineAdjacent,
            Primitive::TriangleAdjacency => code::Primitive::TriangleAdjacent,
            Primitive::Patch => code::Primitive::Patch(settings.input_vertices as u8),
        },
    ));
    let topology = match settings.output_primitive {
        Some(Primitive::Line) => Topology::LineStrip,
        Some(Primitive::Triangle) => Topology::TriangleStrip,
        _ => Topology::PointList,
    };
    for stream in 0..settings.streams.max(1) {
        if profile.model >= Model(5, 0) {
            program.push(Instruction::new(Opcode::DclStream, [Operand::new(File::Stream, &[stream.into()])]));
        }
        program.push(bare(Opcode::DclOutputTopology).with(topology));
        program.extend(interface.varyings.declare_outputs(&main.touched, Signature::Output, stream));
        limits::check_emitted(interface.module, interface.varyings.output_lanes(stream))?;
    }
    program.push(bare(Opcode::DclMaxOutputVertices).with_words([settings.output_vertices]));
    Ok(())
}

fn tessellator(stage: Stage, settings: &Settings, program: &mut Vec<Instruction>) -> Result<()> {
    let domain = settings.domain.ok_or_else(|| missing("domain"))?;
    program.push(
        bare(Opcode::DclInputControlPoints)
            .with(ControlPoints(settings.input_vertices.max((stage == Stage::Hull).into()) as u8)),
    );
    if stage == Stage::Hull {
        program
            .push(bare(Opcode::DclOutputControlPoints).with(ControlPoints(settings.output_vertices as u8)));
    }
    program.push(bare(Opcode::DclDomain).with(match domain {
        Domain::Isoline => code::Domain::Isoline,
        Domain::Triangle => code::Domain::Triangle,
        Domain::Quad => code::Domain::Quad,
    }));
    if stage == Stage::Domain {
        return Ok(());
    }
    program.push(bare(Opcode::DclPartitioning).with(
        match settings.partitioning.ok_or_else(|| missing("partitioning"))? {
            Partitioning::Integer => code::Partitioning::Integer,
            Partitioning::PowerOfTwo => code::Partitioning::PowerOfTwo,
            Partitioning::FractionalOdd => code::Partitioning::FractionalOdd,
            Partitioning::FractionalEven => code::Partitioning::FractionalEven,
        },
    ));
    program.push(bare(Opcode::DclOutputPrimitive).with(
        match (settings.output_primitive, settings.winding) {
            (Some(Primitive::Point), _) => OutputPrimitive::Point,
            _ if domain == Domain::Isoline => OutputPrimitive::Line,
            (_, Some(Winding::CounterClockwise)) => OutputPrimitive::CounterClockwise,
            _ => OutputPrimitive::Clockwise,
        },
    ));
    // The largest that there is needs no declaration.
    let factor = settings.maximum_tess_factor.filter(|&factor| factor < 64.0);
    program.extend(factor.map(|factor| bare(Opcode::DclMaxTessFactor).with_words([factor.to_bits()])));
    Ok(())
}

/// The patch constant function is one fork phase. A control point phase that only copies is left out,
/// and then the control points that come in are also those that go out.
fn hull_phases(interface: &mut Interface<'_>, main: Phase, patch: Phase, program: &mut Vec<Instruction>) {
    let (varyings, settings) = (&mut interface.varyings, &interface.module.settings);
    let mut declarations = varyings.declare_inputs(&main.touched);
    declarations.extend(varyings.declare_outputs(&main.touched, Signature::Output, 0));
    let passes_through = settings.input_vertices == settings.output_vertices
        && varyings.control_points_match()
        && only_copies(&main.instructions)
        && !patch.touched.has(File::OutputControlPoint);
    if !passes_through {
        program.push(bare(Opcode::HsControlPointPhase));
        program.extend(declarations);
        declare_temporaries(&main, program);
        program.extend(main.instructions);
    }
    program.push(bare(Opcode::HsForkPhase));
    program.extend(varyings.declare_inputs(&patch.touched));
    program.extend(varyings.declare_outputs(&patch.touched, Signature::Patch, 0));
    declare_temporaries(&patch, program);
    program.extend(patch.instructions);
}

/// Whether it puts its control point's number in a temporary, and then copies lanes of that point in place.
fn only_copies(instructions: &[Instruction]) -> bool {
    let [first, copies @ .., _] = instructions else { return false };
    let is_plain_move = |it: &Instruction| it.opcode == Opcode::Mov && !it.saturates();
    let copies_in_place = |copy: &Instruction| {
        let [to, from] = copy.operands[..] else { return false };
        let stays = |lane: u8| {
            to.selection.mask() >> lane & 1 == 0 || from.selection.swizzle()[usize::from(lane)] == lane
        };
        (to.file, from.file, from.modifier) == (File::Output, File::Input, code::Modifier::None)
            && from.relative[0].is_some()
            && from.values[..2] == [0, to.values[0]]
            && (0..4).all(stays)
    };
    is_plain_move(first)
        && (first.operands[0].file, first.operands[1].file) == (File::Temp, File::OutputControlPointId)
        && copies.iter().all(|copy| is_plain_move(copy) && copies_in_place(copy))
}
