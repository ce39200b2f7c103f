//! What each semantic means at each boundary between stages.

use prismc_base::Model;
use prismc_ir::Builtin;

use crate::Dialect;

bitflags::bitflags! {
    /// The places where values enter or leave a stage. A varying has one.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(super) struct Boundary: u32 {
        const VERTEX_IN = 1;
        const VERTEX_OUT = 1 << 1;
        /// The control points that a hull shader reads.
        const HULL_POINTS = 1 << 2;
        const HULL_IN = 1 << 3;
        const HULL_OUT = 1 << 4;
        const PATCH_IN = 1 << 5;
        const PATCH_OUT = 1 << 6;
        const DOMAIN_POINTS = 1 << 7;
        const DOMAIN_IN = 1 << 8;
        const DOMAIN_OUT = 1 << 9;
        const GEOMETRY_VERTICES = 1 << 10;
        const GEOMETRY_IN = 1 << 11;
        const GEOMETRY_OUT = 1 << 12;
        const PIXEL_IN = 1 << 13;
        const PIXEL_OUT = 1 << 14;
        const COMPUTE_IN = 1 << 15;
        const MESH_VERTICES = 1 << 16;
        const MESH_PRIMITIVES = 1 << 17;
    }
}

macro_rules! at {
    ($($name:ident)|*) => { Boundary::empty()$(.union(Boundary::$name))* };
}

impl Boundary {
    pub(super) const OUTPUTS: Self = at!(VERTEX_OUT
        | HULL_OUT
        | PATCH_OUT
        | DOMAIN_OUT
        | GEOMETRY_OUT
        | PIXEL_OUT
        | MESH_VERTICES
        | MESH_PRIMITIVES);
    /// Where a variable is an array, with an element for each vertex or primitive.
    pub(super) const ARRAYED: Self =
        at!(HULL_POINTS | HULL_OUT | DOMAIN_POINTS | GEOMETRY_VERTICES | MESH_VERTICES | MESH_PRIMITIVES);
    pub(super) const PATCH: Self = at!(PATCH_OUT | DOMAIN_IN);
    /// Where the rasterizer may be next.
    pub(super) const RASTERIZED: Self = at!(VERTEX_OUT | DOMAIN_OUT | GEOMETRY_OUT | MESH_VERTICES);
    /// Where vertices pass between two stages.
    pub(super) const BETWEEN: Self =
        Self::RASTERIZED.union(at!(HULL_POINTS | HULL_OUT | DOMAIN_POINTS | GEOMETRY_VERTICES | PIXEL_IN));
    /// Where the application's own data comes or goes, under any name.
    const OPEN: Self = at!(VERTEX_IN | PATCH_OUT | DOMAIN_IN);
    pub(super) const USER: Self = Self::BETWEEN.union(Self::OPEN).union(Self::MESH_PRIMITIVES);
}

/// How a varying stands in a Direct3D signature.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing {
    Packed,
    /// The hardware makes it, and it is packed after all that the previous stage gave.
    Generated,
    /// Listed, with a register of its own kind.
    Apart,
    Unlisted,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Numbers {
    Float,
    Integer,
    Any,
}

pub(super) struct System {
    pub(super) name: &'static str,
    pub(super) builtin: Builtin,
    pub(super) standing: Standing,
    /// Where it has this meaning.
    at: Boundary,
    /// Where it is only passed along.
    passed: Boundary,
    pub(super) numbers: Numbers,
    pub(super) lanes: u8,
    pub(super) last_index: u32,
}

#[rustfmt::skip]
const SYSTEM: &[System] = {
    use {Boundary as B, Builtin::*, Numbers::*, Standing::*};
    const NOWHERE: B = B::empty();
    const PRIMITIVES: B = B::RASTERIZED.difference(B::MESH_VERTICES).union(at!(PIXEL_IN | MESH_PRIMITIVES));
    macro_rules! rows {
        ($($name:literal $builtin:ident $standing:ident $numbers:ident $lanes:literal $last:literal $at:expr, $passed:expr;)*) => {
            &[$(System { name: $name, builtin: $builtin, standing: $standing, at: $at, passed: $passed, numbers: $numbers, lanes: $lanes, last_index: $last }),*]
        };
    }
    rows! {
        "SV_Position"               Position          Packed    Float   4 0 B::BETWEEN, B::OPEN;
        "SV_Target"                 Target            Packed    Any     4 7 B::PIXEL_OUT, NOWHERE;
        "SV_ClipDistance"           ClipDistance      Packed    Float   4 7 B::BETWEEN, B::OPEN;
        "SV_CullDistance"           CullDistance      Packed    Float   4 7 B::BETWEEN, B::OPEN;
        "SV_RenderTargetArrayIndex" Layer             Packed    Integer 1 0 PRIMITIVES, B::BETWEEN.union(B::OPEN);
        "SV_ViewportArrayIndex"     Viewport          Packed    Integer 1 0 PRIMITIVES, B::BETWEEN.union(B::OPEN);
        "SV_ShadingRate"            ShadingRate       Packed    Integer 1 0 PRIMITIVES, B::BETWEEN;
        "SV_VertexID"               VertexId          Packed    Integer 1 0 B::VERTEX_IN, NOWHERE;
        "SV_InstanceID"             InstanceId        Packed    Integer 1 0 B::VERTEX_IN, B::BETWEEN;
        "SV_StartVertexLocation"    BaseVertex        Unlisted  Integer 1 0 B::VERTEX_IN, NOWHERE;
        "SV_StartInstanceLocation"  BaseInstance      Unlisted  Integer 1 0 B::VERTEX_IN, NOWHERE;
        "SV_PrimitiveID"            PrimitiveId       Generated Integer 1 0 at!(PIXEL_IN | GEOMETRY_OUT | MESH_PRIMITIVES), NOWHERE;
        "SV_PrimitiveID"            PrimitiveId       Apart     Integer 1 0 B::GEOMETRY_IN, NOWHERE;
        "SV_PrimitiveID"            PrimitiveId       Unlisted  Integer 1 0 at!(HULL_IN | PATCH_IN | DOMAIN_IN), NOWHERE;
        "SV_IsFrontFace"            FrontFace         Generated Integer 1 0 B::PIXEL_IN, B::GEOMETRY_OUT;
        "SV_SampleIndex"            SampleIndex       Generated Integer 1 0 B::PIXEL_IN, NOWHERE;
        "SV_Coverage"               Coverage          Unlisted  Integer 1 0 B::PIXEL_IN, NOWHERE;
        "SV_Coverage"               Coverage          Apart     Integer 1 0 B::PIXEL_OUT, NOWHERE;
        "SV_InnerCoverage"          InnerCoverage     Unlisted  Integer 1 0 B::PIXEL_IN, NOWHERE;
        "SV_Barycentrics"           Barycentrics      Apart     Float   3 1 B::PIXEL_IN, NOWHERE;
        "SV_Depth"                  Depth             Apart     Float   1 0 B::PIXEL_OUT, NOWHERE;
        "SV_DepthGreaterEqual"      DepthGreaterEqual Apart     Float   1 0 B::PIXEL_OUT, NOWHERE;
        "SV_DepthLessEqual"         DepthLessEqual    Apart     Float   1 0 B::PIXEL_OUT, NOWHERE;
        "SV_StencilRef"             StencilReference  Apart     Integer 1 0 B::PIXEL_OUT, NOWHERE;
        "SV_GSInstanceID"           InvocationId      Unlisted  Integer 1 0 B::GEOMETRY_IN, NOWHERE;
        "SV_OutputControlPointID"   InvocationId      Unlisted  Integer 1 0 B::HULL_IN, NOWHERE;
        "SV_TessFactor"             TessFactor        Packed    Float   1 3 B::PATCH, NOWHERE;
        "SV_InsideTessFactor"       InsideTessFactor  Packed    Float   1 1 B::PATCH, NOWHERE;
        "SV_DomainLocation"         DomainLocation    Unlisted  Float   3 0 B::DOMAIN_IN, NOWHERE;
        "SV_DispatchThreadID"       DispatchThreadId  Unlisted  Integer 3 0 B::COMPUTE_IN, NOWHERE;
        "SV_GroupID"                GroupId           Unlisted  Integer 3 0 B::COMPUTE_IN, NOWHERE;
        "SV_GroupThreadID"          GroupThreadId     Unlisted  Integer 3 0 B::COMPUTE_IN, NOWHERE;
        "SV_GroupIndex"             GroupIndex        Unlisted  Integer 1 0 B::COMPUTE_IN, NOWHERE;
        "SV_CullPrimitive"          CullPrimitive     Apart     Integer 1 0 B::MESH_PRIMITIVES, NOWHERE;
        "SV_ViewID"                 ViewId            Unlisted  Integer 1 0
            at!(VERTEX_IN | HULL_IN | PATCH_IN | DOMAIN_IN | GEOMETRY_IN | PIXEL_IN | COMPUTE_IN), NOWHERE;
    }
};

/// Direct3D 9's names for system values.
const LEGACY: [(&str, Boundary, &str); 6] = [
    ("POSITION", Boundary::BETWEEN.difference(Boundary::PIXEL_IN), "SV_Position"),
    ("POSITION", Boundary::PIXEL_IN, "SV_Position"),
    ("VPOS", Boundary::PIXEL_IN, "SV_Position"),
    ("VFACE", Boundary::PIXEL_IN, "SV_IsFrontFace"),
    ("COLOR", Boundary::PIXEL_OUT, "SV_Target"),
    ("DEPTH", Boundary::PIXEL_OUT, "SV_Depth"),
];

/// What `[[vk::builtin]]` can name.
const VULKAN: [(&str, Builtin); 7] = [
    ("PointSize", Builtin::PointSize),
    ("PointCoord", Builtin::PointCoord),
    ("BaseVertex", Builtin::BaseVertex),
    ("BaseInstance", Builtin::BaseInstance),
    ("DrawIndex", Builtin::DrawIndex),
    ("DeviceIndex", Builtin::DeviceIndex),
    ("SamplePosition", Builtin::SamplePosition),
];

pub(super) enum Meaning {
    User,
    System(&'static System),
    /// A system value by its name in Direct3D 9.
    Legacy(&'static System),
    /// It can't stand at this boundary.
    Misplaced,
    /// It starts with `SV_`, but is no system value.
    Unknown,
}

/// A semantic's name and its index.
pub(super) fn split(text: &str) -> (&str, u32) {
    let name = text.trim_end_matches(|letter: char| letter.is_ascii_digit());
    (name, if name.len() == text.len() { 0 } else { text[name.len()..].parse().unwrap_or(u32::MAX) })
}

/// `TEXCOORD1_centroid` is Direct3D 9's way to write `centroid`, and FXC takes it in every model.
pub(super) fn without_centroid(text: &str) -> Option<&str> {
    text.rsplit_once('_')
        .filter(|(_, suffix)| suffix.eq_ignore_ascii_case("centroid"))
        .map(|(plain, _)| plain)
}

pub(super) fn meaning(
    name: &str,
    index: u32,
    boundary: Boundary,
    dialect: &Dialect,
    is_strict: bool,
) -> Meaning {
    if !name.get(..3).is_some_and(|prefix| prefix.eq_ignore_ascii_case("SV_")) {
        return match legacy(name, index, boundary, dialect, is_strict) {
            Some(system) => Meaning::Legacy(system),
            None if Boundary::USER.contains(boundary) => Meaning::User,
            None => Meaning::Misplaced,
        };
    }
    let mut rows = SYSTEM.iter().filter(|row| row.name.eq_ignore_ascii_case(name));
    match rows.clone().find(|row| row.at.contains(boundary)) {
        // Only the first position is the vertex's.
        Some(row) if row.builtin == Builtin::Position && index > 0 && !is_strict => Meaning::User,
        Some(row) => Meaning::System(row),
        None if rows.clone().any(|row| row.passed.contains(boundary)) => Meaning::User,
        None if rows.next().is_some() => Meaning::Misplaced,
        None => Meaning::Unknown,
    }
}

fn legacy(
    name: &str,
    index: u32,
    boundary: Boundary,
    dialect: &Dialect,
    is_strict: bool,
) -> Option<&'static System> {
    let is_old = dialect.profile.model < Model(4, 0);
    // As a pixel shader's output, an old name can mean nothing else.
    if !(is_old || dialect.backwards_compatible || boundary == Boundary::PIXEL_OUT && !is_strict) {
        return None;
    }
    let &(old, _, new) =
        LEGACY.iter().find(|row| row.1.contains(boundary) && row.0.eq_ignore_ascii_case(name))?;
    let is_attribute = old == "POSITION" && (index > 0 || is_old && boundary == Boundary::PIXEL_IN);
    SYSTEM.iter().find(|row| row.name == new && !is_attribute)
}

pub(super) fn vulkan_builtin(name: &str) -> Option<Builtin> {
    VULKAN.iter().find(|row| row.0 == name).map(|row| row.1)
}
