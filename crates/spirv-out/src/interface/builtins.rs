//! Vulkan's built-in variables: which one a system value is, its type, and what it needs.
//!
//! Several of the IR's variables may share one, as all clip distances share an array.

use prismc_base::{Result, Stage};
use prismc_ir::{Builtin, Data, DataId, Interpolation, Module, Rate, Type, Variable, VariableId, Varying};
use spirv::{BuiltIn, Capability, Decoration, ExecutionMode, Op, StorageClass};

use super::annotations::annotate;
use super::varyings::{class_of, decorate_rate, decorate_sampling};
use crate::Version;
use crate::binary::Id;
use crate::writer::Writer;

/// A built-in variable, as one of the IR's variables sees it.
#[derive(Clone, Copy)]
pub(crate) struct Port {
    pub(crate) builtin: Builtin,
    pub(crate) id: Id,
    pub(crate) class: StorageClass,
    /// Whether the first step of a path picks a vertex or a primitive.
    pub(crate) is_arrayed: bool,
    /// What the IR's variable holds after that step.
    pub(crate) data: DataId,
    /// What Vulkan's holds after that step: one of these, or an array of them.
    pub(crate) ty: Type,
    /// Where the IR's variable starts in that array.
    pub(crate) first: Option<u32>,
}

/// The variable's meaning, if it has no location.
pub(crate) fn of(variable: &Variable) -> Option<Builtin> {
    variable.varying()?.builtin.filter(|&builtin| builtin != Builtin::Target)
}

pub(crate) fn port(writer: &mut Writer<'_>, id: VariableId) -> Result<Port> {
    let (module, variable) = (writer.module, &writer.module.variables[id]);
    let (builtin, varying) = of(variable).zip(variable.varying()).expect("it is built in");
    let class = class_of(&variable.storage);
    let (count, data) = split_rate(module, variable);
    let (name, ty) = name_and_type(writer, builtin, varying, class, scalars(module, data));
    let (first, length) = match builtin {
        Builtin::ClipDistance | Builtin::CullDistance => distances(writer, id),
        Builtin::TessFactor => (varying.index, 4),
        Builtin::InsideTessFactor => (varying.index, 2),
        Builtin::Coverage => (0, 1),
        _ => (0, 0),
    };
    let id = match find(writer, name, class) {
        Some(id) => id,
        None => {
            let lengths = [Some(length).filter(|&length| length > 0), count].into_iter().flatten();
            let whole =
                lengths.fold(writer.out.ty(ty), |element, length| writer.out.array_type(element, length));
            let id = declare(writer, builtin, name, class, (whole, ty))?;
            annotate(writer, id, variable);
            decorate(writer, id, builtin, varying, class);
            id
        }
    };
    Ok(Port {
        builtin,
        id,
        class,
        is_arrayed: count.is_some(),
        data,
        ty,
        first: (length > 0).then_some(first),
    })
}

/// The value of a scalar input that the code needs, whether or not the module has a variable for it.
pub(crate) fn read(writer: &mut Writer<'_>, builtin: Builtin) -> Result<Id> {
    let class = StorageClass::Input;
    let (name, ty) = name_and_type(writer, builtin, &Varying::default(), class, 1);
    let id = match find(writer, name, class) {
        Some(id) => id,
        None => {
            let whole = writer.out.ty(ty);
            declare(writer, builtin, name, class, (whole, ty))?
        }
    };
    Ok(writer.out.emit(Op::Load, ty, &[id]))
}

fn find(writer: &Writer<'_>, name: BuiltIn, class: StorageClass) -> Option<Id> {
    writer.interface.builtins.iter().find(|known| (known.0, known.1) == (name, class)).map(|known| known.2)
}

/// The count of vertices or primitives that a variable is an array of, and what it holds for each.
fn split_rate(module: &Module, variable: &Variable) -> (Option<u32>, DataId) {
    let is_arrayed = variable.varying().is_some_and(|varying| match varying.rate {
        _ if varying.builtin == Some(Builtin::PrimitiveIndices) => true,
        Rate::Vertex => true,
        Rate::Primitive => module.profile.stage == Stage::Mesh,
        Rate::Invocation | Rate::Patch => false,
    });
    match module.data[variable.data] {
        Data::Array { element, length, .. } if is_arrayed => (Some(length.max(1)), element),
        _ => (None, variable.data),
    }
}

pub(crate) fn scalars(module: &Module, data: DataId) -> u32 {
    match module.data[data] {
        Data::Leaf { ty, .. } => ty.lanes.into(),
        Data::Array { element, length, .. } => length.saturating_mul(scalars(module, element)),
        _ => 0,
    }
}

/// Where a variable starts among all distances of its kind, and how many there are.
fn distances(Writer { module, interface, .. }: &mut Writer<'_>, id: VariableId) -> (u32, u32) {
    if let Some(&(_, place)) = interface.distances.iter().find(|known| known.0 == id) {
        return place;
    }
    let key = |variable: &Variable| {
        let varying = variable.varying()?;
        Some(((varying.builtin, class_of(&variable.storage)), varying.stream, varying.index))
    };
    let (kind, stream, index) = key(&module.variables[id]).expect("it is a varying");
    let (mut first, mut lengths) = (0, [0; 4]);
    for (other, variable) in module.variables.iter() {
        let Some((_, its_stream, its_index)) = key(variable).filter(|key| key.0 == kind) else { continue };
        let count = scalars(module, split_rate(module, variable).1);
        lengths[usize::from(its_stream) % lengths.len()] += count;
        if its_stream == stream && (its_index, other) < (index, id) {
            first += count;
        }
    }
    let place = (first, lengths.into_iter().fold(0, u32::max));
    interface.distances.push((id, place));
    place
}

fn name_and_type(
    writer: &Writer<'_>,
    builtin: Builtin,
    varying: &Varying,
    class: StorageClass,
    lanes: u32,
) -> (BuiltIn, Type) {
    let (float, integer) = (|lanes| Type::F32.with_lanes(lanes), |lanes| Type::I32.with_lanes(lanes));
    let is_pixel = writer.module.profile.stage == Stage::Pixel;
    match builtin {
        Builtin::Position if !is_pixel => (BuiltIn::Position, float(4)),
        Builtin::Position | Builtin::FragCoord => (BuiltIn::FragCoord, float(4)),
        Builtin::PointSize => (BuiltIn::PointSize, Type::F32),
        Builtin::PointCoord => (BuiltIn::PointCoord, float(2)),
        Builtin::ClipDistance => (BuiltIn::ClipDistance, Type::F32),
        Builtin::CullDistance => (BuiltIn::CullDistance, Type::F32),
        Builtin::VertexId | Builtin::VertexIndex => (BuiltIn::VertexIndex, Type::I32),
        Builtin::InstanceId | Builtin::InstanceIndex => (BuiltIn::InstanceIndex, Type::I32),
        Builtin::BaseVertex => (BuiltIn::BaseVertex, Type::I32),
        Builtin::BaseInstance => (BuiltIn::BaseInstance, Type::I32),
        Builtin::DrawIndex => (BuiltIn::DrawIndex, Type::I32),
        Builtin::PrimitiveId => (BuiltIn::PrimitiveId, Type::I32),
        Builtin::Layer => (BuiltIn::Layer, Type::I32),
        Builtin::Viewport => (BuiltIn::ViewportIndex, Type::I32),
        Builtin::ViewId => (BuiltIn::ViewIndex, Type::I32),
        Builtin::DeviceIndex => (BuiltIn::DeviceIndex, Type::I32),
        Builtin::FrontFace => (BuiltIn::FrontFacing, Type::BOOL),
        Builtin::SampleIndex => (BuiltIn::SampleId, Type::I32),
        Builtin::SamplePosition => (BuiltIn::SamplePosition, float(2)),
        Builtin::Coverage => (BuiltIn::SampleMask, Type::I32),
        Builtin::InnerCoverage => (BuiltIn::FullyCoveredEXT, Type::BOOL),
        Builtin::Depth | Builtin::DepthGreaterEqual | Builtin::DepthLessEqual => {
            (BuiltIn::FragDepth, Type::F32)
        }
        Builtin::StencilReference => (BuiltIn::FragStencilRefEXT, Type::I32),
        Builtin::Barycentrics if varying.interpolation == Interpolation::NoPerspective => {
            (BuiltIn::BaryCoordNoPerspKHR, float(3))
        }
        Builtin::Barycentrics => (BuiltIn::BaryCoordKHR, float(3)),
        Builtin::ShadingRate if class == StorageClass::Input => (BuiltIn::ShadingRateKHR, Type::I32),
        Builtin::ShadingRate => (BuiltIn::PrimitiveShadingRateKHR, Type::I32),
        Builtin::CullPrimitive => (BuiltIn::CullPrimitiveEXT, Type::BOOL),
        Builtin::PrimitiveIndices => match lanes {
            1 => (BuiltIn::PrimitivePointIndicesEXT, Type::I32),
            2 => (BuiltIn::PrimitiveLineIndicesEXT, integer(2)),
            _ => (BuiltIn::PrimitiveTriangleIndicesEXT, integer(3)),
        },
        Builtin::InvocationId => (BuiltIn::InvocationId, Type::I32),
        Builtin::PatchVertices => (BuiltIn::PatchVertices, Type::I32),
        Builtin::TessFactor => (BuiltIn::TessLevelOuter, Type::F32),
        Builtin::InsideTessFactor => (BuiltIn::TessLevelInner, Type::F32),
        Builtin::DomainLocation => (BuiltIn::TessCoord, float(3)),
        Builtin::DispatchThreadId => (BuiltIn::GlobalInvocationId, integer(3)),
        Builtin::GroupId => (BuiltIn::WorkgroupId, integer(3)),
        Builtin::GroupThreadId => (BuiltIn::LocalInvocationId, integer(3)),
        Builtin::GroupIndex => (BuiltIn::LocalInvocationIndex, Type::I32),
        Builtin::GroupCount => (BuiltIn::NumWorkgroups, integer(3)),
        Builtin::WaveLaneIndex => (BuiltIn::SubgroupLocalInvocationId, Type::I32),
        Builtin::WaveLaneCount => (BuiltIn::SubgroupSize, Type::I32),
        Builtin::WaveIndex => (BuiltIn::SubgroupId, Type::I32),
        Builtin::WaveCount => (BuiltIn::NumSubgroups, Type::I32),
        Builtin::Target => unreachable!("a target has a location"),
    }
}

fn declare(
    writer: &mut Writer<'_>,
    builtin: Builtin,
    name: BuiltIn,
    class: StorageClass,
    (whole, element): (Id, Type),
) -> Result<Id> {
    let stage = writer.module.profile.stage;
    if class == StorageClass::Input
        && stage != Stage::Pixel
        && matches!(name, BuiltIn::Layer | BuiltIn::ViewportIndex)
    {
        return Err(writer.unsupported("reading the layer or the viewport before the pixel shader"));
    }
    let out = &mut writer.out;
    let id = out.variable(class, whole, None);
    out.decorate(id, Decoration::BuiltIn, &[name as u32]);
    if stage == Stage::Pixel && class == StorageClass::Input && element.scalar.is_integer() {
        out.decorate(id, Decoration::Flat, &[]);
    }
    capabilities(name, stage, out.version).iter().for_each(|&capability| out.require(capability));
    let modes: &[ExecutionMode] = match builtin {
        Builtin::Depth => &[ExecutionMode::DepthReplacing],
        Builtin::DepthGreaterEqual => &[ExecutionMode::DepthReplacing, ExecutionMode::DepthGreater],
        Builtin::DepthLessEqual => &[ExecutionMode::DepthReplacing, ExecutionMode::DepthLess],
        Builtin::StencilReference => &[ExecutionMode::StencilRefReplacingEXT],
        _ => &[],
    };
    modes.iter().for_each(|&mode| out.mode(mode as u32, &[]));
    writer.interface.builtins.push((name, class, id));
    Ok(id)
}

fn decorate(writer: &mut Writer<'_>, id: Id, builtin: Builtin, varying: &Varying, class: StorageClass) {
    let stage = writer.module.profile.stage;
    let rate = match builtin {
        Builtin::TessFactor | Builtin::InsideTessFactor => Rate::Patch,
        Builtin::PrimitiveIndices => Rate::Invocation,
        _ if stage == Stage::Mesh => varying.rate,
        _ => Rate::Invocation,
    };
    // All streams share the variable.
    let shared = Varying { rate, invariant: varying.invariant, ..Varying::default() };
    decorate_rate(writer, id, &shared, class);
    if stage == Stage::Pixel
        && matches!(builtin, Builtin::Position | Builtin::FragCoord | Builtin::Barycentrics)
    {
        decorate_sampling(writer, id, varying.sampling);
    }
}

fn capabilities(name: BuiltIn, stage: Stage, version: Version) -> &'static [Capability] {
    use Capability::*;
    let before_geometry = matches!(stage, Stage::Vertex | Stage::Domain);
    match name {
        BuiltIn::PointSize if stage == Stage::Geometry => &[GeometryPointSize],
        BuiltIn::PointSize if matches!(stage, Stage::Hull | Stage::Domain) => &[TessellationPointSize],
        BuiltIn::ClipDistance => &[ClipDistance],
        BuiltIn::CullDistance => &[CullDistance],
        BuiltIn::BaseVertex | BuiltIn::BaseInstance | BuiltIn::DrawIndex => &[DrawParameters],
        BuiltIn::PrimitiveId | BuiltIn::Layer if stage == Stage::Pixel => &[Geometry],
        BuiltIn::Layer if before_geometry && version >= Version::V1_5 => &[ShaderLayer],
        BuiltIn::ViewportIndex if before_geometry && version >= Version::V1_5 => {
            &[MultiViewport, ShaderViewportIndex]
        }
        BuiltIn::Layer | BuiltIn::ViewportIndex if before_geometry => &[ShaderViewportIndexLayerEXT],
        BuiltIn::ViewportIndex if stage != Stage::Mesh => &[MultiViewport],
        BuiltIn::ViewIndex => &[MultiView],
        BuiltIn::DeviceIndex => &[DeviceGroup],
        BuiltIn::SampleId | BuiltIn::SamplePosition => &[SampleRateShading],
        BuiltIn::FullyCoveredEXT => &[FragmentFullyCoveredEXT],
        BuiltIn::FragStencilRefEXT => &[StencilExportEXT],
        BuiltIn::BaryCoordKHR | BuiltIn::BaryCoordNoPerspKHR => &[FragmentBarycentricKHR],
        BuiltIn::ShadingRateKHR | BuiltIn::PrimitiveShadingRateKHR => &[FragmentShadingRateKHR],
        BuiltIn::SubgroupLocalInvocationId | BuiltIn::SubgroupSize => &[GroupNonUniform],
        BuiltIn::SubgroupId | BuiltIn::NumSubgroups => &[GroupNonUniform],
        _ => &[],
    }
}
