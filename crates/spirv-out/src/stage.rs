//! The entry point: how its stage runs, and what surrounds its code.
//!
//! Vulkan has one function for a hull shader, so the two are written in a row:
//!
//! ```text
//! control point
//! barrier
//! if invocation == 0
//!     patch constants
//! ```

use prismc_base::{Diagnostic, Result, Span, Stage};
use prismc_ir::{
    Barrier, Builtin, Domain, Module, Partitioning, Primitive, Promise, Scalar, Storage, Type, Winding,
};
use spirv::{BuiltIn, Capability, Decoration, ExecutionMode as Mode, ExecutionModel, Op as Spv};

use crate::binary::{Assembler, EntryPoint, Ids};
use crate::code::{self, Ending};
use crate::interface::{builtins, variables};
use crate::writer::Writer;

const MAXIMALLY_RECONVERGES: u32 = 6023;

pub(crate) fn has_ordered_views(module: &Module) -> bool {
    let mut resources = module.variables.values().filter_map(|variable| variable.resource());
    module.profile.stage == Stage::Pixel && resources.any(|resource| resource.rasterizer_ordered)
}

pub(crate) fn write_entry_point<'a>(writer: &mut Writer<'a>) -> Result<EntryPoint<'a>> {
    let (module, options) = (writer.module, writer.options);
    variables::declare_required(writer);
    let uses_ordered_view = module.variables.iter().any(|(id, variable)| {
        writer.interface.usage[id].is_used && variable.resource().is_some_and(|it| it.rasterizer_ordered)
    });
    let is_ordered = uses_ordered_view && module.profile.stage == Stage::Pixel;
    if is_ordered {
        writer.out.effect(Spv::BeginInvocationInterlockEXT, &[]);
    }
    let goes_on = is_ordered || module.patch_constants.is_some();
    code::write_function(writer, module.entry, if goes_on { Ending::GoOn } else { Ending::Return })?;
    if let Some(patch_constants) = module.patch_constants {
        code::barrier(&mut writer.out, Barrier::WAIT_GROUP | Barrier::OUTPUTS, Stage::Hull);
        let invocation = builtins::read(writer, Builtin::InvocationId)?;
        let zero = writer.out.u32(0);
        let is_first = writer.out.emit(Spv::IEqual, Type::BOOL, &[invocation, zero]);
        let merge = code::begin_guard(&mut writer.out, is_first);
        code::write_function(writer, patch_constants, Ending::GoOn)?;
        writer.out.effect(Spv::Branch, &[merge]);
        writer.out.begin_block(merge);
    }
    if is_ordered {
        writer.out.effect(Spv::EndInvocationInterlockEXT, &[]);
        interlock_mode(writer);
    }
    if goes_on {
        code::write_held_ending(writer);
    }
    if module.settings.keeps_special_floats {
        special_float_modes(&mut writer.out);
    }
    if options.maximal_reconvergence {
        writer.out.require_extension("SPV_KHR_maximal_reconvergence");
        writer.out.mode(MAXIMALLY_RECONVERGES, &[]);
    }
    let name = options.entry_name.as_ref().unwrap_or(&module.functions[module.entry].name);
    Ok(EntryPoint { model: modes(writer)?, name })
}

/// Only for the widths in use, since a device may lack the mode for the others.
fn special_float_modes(out: &mut Assembler) {
    for scalar in [Scalar::F16, Scalar::F32, Scalar::F64] {
        if out.is_declared(scalar) {
            out.require(Capability::SignedZeroInfNanPreserve);
            out.mode(Mode::SignedZeroInfNanPreserve as u32, &[scalar.bits()]);
        }
    }
}

fn interlock_mode(writer: &mut Writer<'_>) {
    let (capability, mode) = match writer.out.has(Capability::SampleRateShading) {
        true => (Capability::FragmentShaderSampleInterlockEXT, Mode::SampleInterlockOrderedEXT),
        false => (Capability::FragmentShaderPixelInterlockEXT, Mode::PixelInterlockOrderedEXT),
    };
    writer.out.require(capability);
    writer.out.mode(mode as u32, &[]);
}

fn modes(writer: &mut Writer<'_>) -> Result<ExecutionModel> {
    Ok(match writer.module.profile.stage {
        Stage::Vertex => ExecutionModel::Vertex,
        Stage::Hull => {
            tessellation_modes(writer);
            writer.out.mode(Mode::OutputVertices as u32, &[writer.module.settings.output_vertices.max(1)]);
            ExecutionModel::TessellationControl
        }
        Stage::Domain => {
            tessellation_modes(writer);
            ExecutionModel::TessellationEvaluation
        }
        Stage::Geometry => {
            geometry_modes(writer)?;
            ExecutionModel::Geometry
        }
        Stage::Pixel => {
            pixel_modes(writer);
            ExecutionModel::Fragment
        }
        Stage::Compute => {
            group_size(writer);
            ExecutionModel::GLCompute
        }
        Stage::Amplification => {
            writer.out.require(Capability::MeshShadingEXT);
            group_size(writer);
            ExecutionModel::TaskEXT
        }
        Stage::Mesh => {
            mesh_modes(writer);
            ExecutionModel::MeshEXT
        }
    })
}

fn tessellation_modes(Writer { module, out, .. }: &mut Writer<'_>) {
    let settings = &module.settings;
    out.require(Capability::Tessellation);
    let domain = settings.domain.map(|domain| match domain {
        Domain::Isoline => Mode::Isolines,
        Domain::Triangle => Mode::Triangles,
        Domain::Quad => Mode::Quads,
    });
    // Direct3D's tessellator also treats `pow2` as `integer`.
    let spacing = settings.partitioning.map(|partitioning| match partitioning {
        Partitioning::Integer | Partitioning::PowerOfTwo => Mode::SpacingEqual,
        Partitioning::FractionalOdd => Mode::SpacingFractionalOdd,
        Partitioning::FractionalEven => Mode::SpacingFractionalEven,
    });
    let winding = settings.winding.map(|winding| match winding {
        Winding::Clockwise => Mode::VertexOrderCw,
        Winding::CounterClockwise => Mode::VertexOrderCcw,
    });
    let points = (settings.output_primitive == Some(Primitive::Point)).then_some(Mode::PointMode);
    for mode in [domain, spacing, winding, points].into_iter().flatten() {
        out.mode(mode as u32, &[]);
    }
}

fn geometry_modes(Writer { module, out, .. }: &mut Writer<'_>) -> Result<()> {
    let settings = &module.settings;
    // A patch comes as the primitive that has as many vertices.
    let input = match (settings.input_primitive.unwrap_or_default(), settings.input_vertices) {
        (Primitive::Point, _) | (Primitive::Patch, 1) => Mode::InputPoints,
        (Primitive::Line, _) | (Primitive::Patch, 2) => Mode::InputLines,
        (Primitive::Triangle, _) | (Primitive::Patch, 3) => Mode::Triangles,
        (Primitive::LineAdjacency, _) | (Primitive::Patch, 4) => Mode::InputLinesAdjacency,
        (Primitive::TriangleAdjacency, _) | (Primitive::Patch, 6) => Mode::InputTrianglesAdjacency,
        (Primitive::Patch, points) => {
            let message =
                format!("a geometry shader that reads a patch of {points} is not supported on Vulkan");
            return Err(Diagnostic::unsupported(Span::NONE, message));
        }
    };
    let output = match settings.output_primitive {
        Some(Primitive::Triangle) => Mode::OutputTriangleStrip,
        Some(Primitive::Line) => Mode::OutputLineStrip,
        _ => Mode::OutputPoints,
    };
    out.require(Capability::Geometry);
    out.mode(input as u32, &[]);
    out.mode(output as u32, &[]);
    out.mode(Mode::OutputVertices as u32, &[settings.output_vertices.max(1)]);
    out.mode(Mode::Invocations as u32, &[settings.instances.max(1)]);
    Ok(())
}

fn pixel_modes(Writer { module, out, .. }: &mut Writer<'_>) {
    out.mode(Mode::OriginUpperLeft as u32, &[]);
    if module.settings.early_depth_stencil || module.settings.post_depth_coverage {
        out.mode(Mode::EarlyFragmentTests as u32, &[]);
    }
    if module.settings.post_depth_coverage {
        out.require(Capability::SampleMaskPostDepthCoverage);
        out.mode(Mode::PostDepthCoverage as u32, &[]);
    }
    for &promise in &module.settings.promises {
        let mode = match promise {
            Promise::EarlyAndLateTests => Mode::EarlyAndLateFragmentTestsAMD,
            Promise::DepthUnchanged => Mode::DepthUnchanged,
            Promise::FrontStencilUnchanged => Mode::StencilRefUnchangedFrontAMD,
            Promise::FrontStencilGreater => Mode::StencilRefGreaterFrontAMD,
            Promise::FrontStencilLess => Mode::StencilRefLessFrontAMD,
            Promise::BackStencilUnchanged => Mode::StencilRefUnchangedBackAMD,
            Promise::BackStencilGreater => Mode::StencilRefGreaterBackAMD,
            Promise::BackStencilLess => Mode::StencilRefLessBackAMD,
        };
        if promise != Promise::DepthUnchanged {
            out.require_extension("SPV_AMD_shader_early_and_late_fragment_tests");
        }
        if promise >= Promise::FrontStencilUnchanged {
            out.require(Capability::StencilExportEXT);
        }
        out.mode(mode as u32, &[]);
    }
}

fn mesh_modes(writer: &mut Writer<'_>) {
    let settings = &writer.module.settings;
    let output = match settings.output_primitive {
        Some(Primitive::Point) => Mode::OutputPoints,
        Some(Primitive::Line) => Mode::OutputLinesNV,
        _ => Mode::OutputTrianglesNV,
    };
    writer.out.require(Capability::MeshShadingEXT);
    writer.out.mode(output as u32, &[]);
    writer.out.mode(Mode::OutputVertices as u32, &[settings.output_vertices.max(1)]);
    writer.out.mode(Mode::OutputPrimitivesNV as u32, &[settings.output_primitives.max(1)]);
    group_size(writer);
}

fn group_size(writer: &mut Writer<'_>) {
    let module = writer.module;
    let size = module.settings.group_size.map(|length| length.max(1));
    writer.out.mode(Mode::LocalSize as u32, &size);
    if module.settings.group_size_ids == [None; 3] {
        return;
    }
    let lengths = module.settings.group_size_ids.into_iter().zip(size).map(|(id, length)| {
        let Some(id) = id else { return writer.out.u32(length) };
        let is_it =
            |storage: &Storage| matches!(storage, Storage::Specialization { id: its, .. } if *its == id);
        let name = module.variables.values().find(|it| is_it(&it.storage)).map_or("", |it| &it.name);
        variables::specialization(writer, id, name, Type::I32.into(), length.into())
    });
    let lengths: Ids = lengths.collect();
    let ty = writer.out.ty(Type::I32.with_lanes(3));
    let size = writer.out.new_constant(Spv::SpecConstantComposite, ty, &lengths);
    writer.out.decorate(size, Decoration::BuiltIn, &[BuiltIn::WorkgroupSize as u32]);
}

/// Makes derivatives available, and says whether the stage can have them.
pub(crate) fn require_derivatives(writer: &mut Writer<'_>) -> bool {
    match writer.module.profile.stage {
        Stage::Compute | Stage::Mesh | Stage::Amplification => {}
        stage => return stage == Stage::Pixel,
    }
    let (capability, mode) = match writer.module.settings.group_size {
        [x, y, _] if x % 2 == 0 && y % 2 == 0 => {
            (Capability::ComputeDerivativeGroupQuadsNV, Mode::DerivativeGroupQuadsNV)
        }
        [x, y, z] if x.wrapping_mul(y).wrapping_mul(z) % 4 == 0 => {
            (Capability::ComputeDerivativeGroupLinearNV, Mode::DerivativeGroupLinearNV)
        }
        _ => return false,
    };
    if !writer.out.has(capability) {
        // The two extensions have the same numbers. The older is the one that all tools know.
        const OLDER: &str = "SPV_NV_compute_shader_derivatives";
        let is_older =
            writer.module.profile.stage == Stage::Compute && writer.options.allows_extension(OLDER);
        writer.out.require_extension(if is_older { OLDER } else { "SPV_KHR_compute_shader_derivatives" });
        writer.out.require(capability);
        writer.out.mode(mode as u32, &[]);
    }
    true
}
