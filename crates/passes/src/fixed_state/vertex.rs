//! What follows the vertex shader: clip planes, the point's size and the fog's factor.

use prismc_base::{Diagnostic, Limit, Result, Span};
use prismc_ir::{Builder, Builtin, Constant, Op, Storage, Type, Value, Variable, Varying};

use super::{
    Direction, FixedState, FogMode, add_fog, add_varying, find, is_fog, is_named, links_by_semantic,
    rewrite_output,
};

const DISTANCES: Limit = Limit::new("clip planes, clip distances and cull distances together", 8);

pub(super) fn wrap(builder: &mut Builder<'_>, state: &FixedState) -> Result<()> {
    builder.call(builder.module.entry, &[]);
    if state.clip_planes.iter().any(Option::is_some) {
        clip(builder, &state.clip_planes)?;
    }
    if let Some(sizes) = state.point_size {
        size_points(builder, sizes);
    }
    if state.fog.mode == Some(FogMode::Vertex) {
        pass_fog(builder);
    }
    Ok(())
}

/// Before model 3, a pixel shader sees white where the vertex shader gives no `COLOR0`.
pub(super) fn default_to_white(builder: &mut Builder<'_>) -> Result<()> {
    builder.call(builder.module.entry, &[]);
    let is_diffuse = |variable: &Variable| matches!(&variable.storage, Storage::Output(varying) if is_named(varying, "COLOR") && varying.index == 0);
    if !builder.module.variables.values().any(is_diffuse) {
        let varying = Varying { semantic: "COLOR".into(), ..Varying::default() };
        let output = add_varying(builder.module, Direction::Out, 4, varying);
        let white = builder.float(Type::F32.with_lanes(4), 1.0);
        builder.store(output, &[], white);
    }
    Ok(())
}

fn read_output(builder: &mut Builder<'_>, test: impl Fn(&Varying) -> bool) -> Option<Value> {
    rewrite_output(builder, test, |_, value| value)
}

/// The planes' distances follow the shader's own.
fn clip(builder: &mut Builder<'_>, planes: &[Option<[f32; 4]>]) -> Result<()> {
    let is_distance =
        |varying: &Varying| matches!(varying.builtin, Some(Builtin::ClipDistance | Builtin::CullDistance));
    let own: usize = find(builder.module, Direction::Out, is_distance)
        .iter()
        .map(|found| usize::from(found.1.lanes))
        .sum();
    DISTANCES.check(own + planes.iter().flatten().count(), Span::NONE)?;
    let position = read_output(builder, |varying| varying.builtin == Some(Builtin::Position));
    let position = position
        .ok_or_else(|| Diagnostic::error(Span::NONE, "clip planes need a shader that writes a position"))?;
    for (plane, index) in planes.iter().flatten().zip(DISTANCES.maximum as u32..) {
        let plane =
            builder.constant(Constant::from_lanes(position.ty(), |lane| plane[lane].to_bits().into()));
        let distance = builder.binary(Op::Dot, position, plane);
        let (semantic, builtin) = ("SV_ClipDistance".into(), Some(Builtin::ClipDistance));
        let output = add_varying(
            builder.module,
            Direction::Out,
            1,
            Varying { semantic, index, builtin, ..Varying::default() },
        );
        builder.store(output, &[], distance);
    }
    Ok(())
}

fn size_points(builder: &mut Builder<'_>, sizes: [f32; 3]) {
    let [size, least, greatest] = sizes.map(|size| builder.float(Type::F32, size.into()));
    let clamp = |builder: &mut Builder<'_>, size| builder.apply(Op::FClamp, &[size, least, greatest]);
    let builtin = Some(Builtin::PointSize);
    if rewrite_output(builder, |varying| varying.builtin == builtin, clamp).is_none() {
        let varying = Varying { semantic: "PSIZE".into(), builtin, ..Varying::default() };
        let (output, size) = (add_varying(builder.module, Direction::Out, 1, varying), clamp(builder, size));
        builder.store(output, &[], size);
    }
}

fn pass_fog(builder: &mut Builder<'_>) {
    let factor = match read_output(builder, is_fog) {
        Some(_) if links_by_semantic(builder.module) => return,
        Some(fog) => builder.lane(fog, 0),
        None => match read_output(builder, |varying| is_named(varying, "COLOR") && varying.index == 1) {
            Some(specular) if specular.ty().lanes == 4 => builder.lane(specular, 3),
            _ => builder.float(Type::F32, 1.0),
        },
    };
    let output = add_fog(builder.module, Direction::Out);
    builder.store(output, &[], factor);
}
