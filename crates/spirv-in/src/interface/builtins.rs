//! The built-in variables: where each exists, and with which type.

use prismc_base::{Result, Stage};
use prismc_ir::{Builder, Builtin, Detail, Op, Scalar, Type, Value};
use spirv::BuiltIn;

use crate::error::unsupported;
use crate::formula::{Term, evaluate};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Single(Type),
    /// With this length, or with any.
    Array(Type, Option<u32>),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Meaning {
    Variable(Builtin),
    /// The IR has no variable for it: see [`compute_builtin`].
    Computed,
}

pub(super) struct Description {
    pub(super) meaning: Meaning,
    pub(super) form: Form,
    /// The stages that read it and those that write it, by the first letters of their profiles.
    inputs: &'static str,
    outputs: &'static str,
}

impl Description {
    pub(super) fn exists(&self, stage: Stage, is_input: bool) -> bool {
        if is_input { self.inputs } else { self.outputs }.contains(&stage.prefix()[..1])
    }
}

pub(super) fn describe(builtin: BuiltIn) -> Result<Description> {
    const EVERY_STAGE: &str = "vhdgpcam";
    let [float, float2, float3, float4] =
        [1, 2, 3, 4].map(|lanes| Form::Single(Type::new(Scalar::F32, lanes)));
    let [integer, integer3, ballot] = [1, 3, 4].map(|lanes| Form::Single(Type::new(Scalar::I32, lanes)));
    let (truth, distances) = (Form::Single(Type::BOOL), Form::Array(Type::F32, None));
    let computed = |form, inputs| Ok(Description { meaning: Meaning::Computed, form, inputs, outputs: "" });
    let (builtin, form, inputs, outputs) = match builtin {
        BuiltIn::Position => (Builtin::Position, float4, "hdg", "vhdgm"),
        BuiltIn::PointSize => (Builtin::PointSize, float, "hdg", "vhdgm"),
        BuiltIn::ClipDistance => (Builtin::ClipDistance, distances, "hdgp", "vhdgm"),
        BuiltIn::CullDistance => (Builtin::CullDistance, distances, "hdgp", "vhdgm"),
        BuiltIn::VertexIndex => (Builtin::VertexIndex, integer, "v", ""),
        BuiltIn::InstanceIndex => (Builtin::InstanceIndex, integer, "v", ""),
        BuiltIn::BaseVertex => (Builtin::BaseVertex, integer, "v", ""),
        BuiltIn::BaseInstance => (Builtin::BaseInstance, integer, "v", ""),
        BuiltIn::DrawIndex => (Builtin::DrawIndex, integer, "vam", ""),
        BuiltIn::ViewIndex => (Builtin::ViewId, integer, "vhdgpam", ""),
        BuiltIn::DeviceIndex => (Builtin::DeviceIndex, integer, EVERY_STAGE, ""),
        BuiltIn::PrimitiveId => (Builtin::PrimitiveId, integer, "hdgp", "gm"),
        BuiltIn::InvocationId => (Builtin::InvocationId, integer, "hg", ""),
        BuiltIn::Layer => (Builtin::Layer, integer, "p", "vdgm"),
        BuiltIn::ViewportIndex => (Builtin::Viewport, integer, "p", "vdgm"),
        BuiltIn::TessLevelOuter => (Builtin::TessFactor, Form::Array(Type::F32, Some(4)), "d", "h"),
        BuiltIn::TessLevelInner => (Builtin::InsideTessFactor, Form::Array(Type::F32, Some(2)), "d", "h"),
        BuiltIn::TessCoord => (Builtin::DomainLocation, float3, "d", ""),
        BuiltIn::PatchVertices => (Builtin::PatchVertices, integer, "hd", ""),
        BuiltIn::FragCoord => (Builtin::FragCoord, float4, "p", ""),
        BuiltIn::PointCoord => (Builtin::PointCoord, float2, "p", ""),
        BuiltIn::FrontFacing => (Builtin::FrontFace, truth, "p", ""),
        BuiltIn::SampleId => (Builtin::SampleIndex, integer, "p", ""),
        BuiltIn::SamplePosition => (Builtin::SamplePosition, float2, "p", ""),
        BuiltIn::SampleMask => (Builtin::Coverage, Form::Array(Type::I32, Some(1)), "p", "p"),
        BuiltIn::FullyCoveredEXT => (Builtin::InnerCoverage, truth, "p", ""),
        BuiltIn::FragDepth => (Builtin::Depth, float, "", "p"),
        BuiltIn::FragStencilRefEXT => (Builtin::StencilReference, integer, "", "p"),
        BuiltIn::BaryCoordKHR | BuiltIn::BaryCoordNoPerspKHR => (Builtin::Barycentrics, float3, "p", ""),
        BuiltIn::ShadingRateKHR => (Builtin::ShadingRate, integer, "p", ""),
        BuiltIn::PrimitiveShadingRateKHR => (Builtin::ShadingRate, integer, "", "vgm"),
        BuiltIn::CullPrimitiveEXT => (Builtin::CullPrimitive, truth, "", "m"),
        BuiltIn::PrimitivePointIndicesEXT => (Builtin::PrimitiveIndices, integer, "", "m"),
        BuiltIn::PrimitiveLineIndicesEXT => {
            (Builtin::PrimitiveIndices, Form::Single(Type::I32.with_lanes(2)), "", "m")
        }
        BuiltIn::PrimitiveTriangleIndicesEXT => (Builtin::PrimitiveIndices, integer3, "", "m"),
        BuiltIn::NumWorkgroups => (Builtin::GroupCount, integer3, "cam", ""),
        BuiltIn::WorkgroupId => (Builtin::GroupId, integer3, "cam", ""),
        BuiltIn::LocalInvocationId => (Builtin::GroupThreadId, integer3, "cam", ""),
        BuiltIn::GlobalInvocationId => (Builtin::DispatchThreadId, integer3, "cam", ""),
        BuiltIn::LocalInvocationIndex => (Builtin::GroupIndex, integer, "cam", ""),
        BuiltIn::SubgroupSize => (Builtin::WaveLaneCount, integer, EVERY_STAGE, ""),
        BuiltIn::SubgroupLocalInvocationId => (Builtin::WaveLaneIndex, integer, EVERY_STAGE, ""),
        BuiltIn::NumSubgroups => (Builtin::WaveCount, integer, "cam", ""),
        BuiltIn::SubgroupId => (Builtin::WaveIndex, integer, "cam", ""),
        BuiltIn::HelperInvocation => return computed(truth, "p"),
        BuiltIn::SubgroupEqMask
        | BuiltIn::SubgroupGeMask
        | BuiltIn::SubgroupGtMask
        | BuiltIn::SubgroupLeMask
        | BuiltIn::SubgroupLtMask => {
            return computed(ballot, EVERY_STAGE);
        }
        _ => return Err(unsupported(format_args!("the built-in {builtin:?}"))),
    };
    Ok(Description { meaning: Meaning::Variable(builtin), form, inputs, outputs })
}

pub(crate) fn compute_builtin(builder: &mut Builder<'_>, builtin: BuiltIn) -> Value {
    if builtin == BuiltIn::HelperInvocation {
        return builder.emit(Op::IsHelper, Type::BOOL, &[], Detail::None);
    }
    let inputs = [Builtin::WaveLaneIndex, Builtin::WaveLaneCount].map(|input| integer_input(builder, input));
    evaluate(builder, &inputs, |x| {
        let (below, through, all) = (lanes_below(x[0]), lanes_below(x[0] + 1), lanes_below(x[1]));
        match builtin {
            BuiltIn::SubgroupLtMask => below,
            BuiltIn::SubgroupLeMask => through,
            BuiltIn::SubgroupGtMask => all ^ through,
            BuiltIn::SubgroupGeMask => all ^ below,
            _ => through ^ below,
        }
    })
}

pub(crate) fn integer_input(builder: &mut Builder<'_>, builtin: Builtin) -> Value {
    let input = builder.module.builtin_input(builtin, Type::I32);
    builder.load(Type::I32, input, &[])
}

/// The ballot of the first `count` lanes.
pub(crate) fn lanes_below(count: Term<'_>) -> Term<'_> {
    let bits = (count.splat(4) - count.ramp(4, 32)).binary(Op::SMax, 0);
    bits.at_least(32).choose(bits.like(-1), (bits.like(1) << (bits & 31)) - 1)
}
