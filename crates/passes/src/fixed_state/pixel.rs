//! What surrounds the pixel shader: flat shading and sprites before it, fog and the alpha test after.

use prismc_base::Result;
use prismc_ir::{Builder, Builtin, Constant, Detail, Interpolation, Op, Sampling, Storage, Type, Value};

use super::{
    Comparison, Direction, FixedState, Fog, FogMode, FogSource, add_fog, find, intercept, is_fog, is_named,
    links_by_semantic, rewrite_output,
};

pub(super) fn wrap(builder: &mut Builder<'_>, state: &FixedState) -> Result<()> {
    if state.flat_shading {
        for (color, _) in find(builder.module, Direction::In, |varying| is_named(varying, "COLOR")) {
            if let Storage::Input(varying) = &mut builder.module.variables[color].storage {
                (varying.interpolation, varying.sampling) = (Interpolation::Flat, Sampling::Center);
            }
        }
    }
    if state.point_sprite {
        replace_coordinates(builder);
    }
    builder.call(builder.module.entry, &[]);

    let fog = |builder: &mut Builder<'_>, color| {
        state.fog.mode.map_or(color, |mode| fade(builder, &state.fog, mode, color))
    };
    let color = rewrite_output(
        builder,
        |varying| (varying.builtin, varying.index) == (Some(Builtin::Target), 0),
        fog,
    );
    if let Some((comparison, reference)) = state.alpha_test {
        let alpha = match color {
            Some(color) if color.ty().lanes == 4 => builder.lane(color, 3),
            _ => builder.float(Type::F32, 1.0),
        };
        let reference = builder.float(Type::F32, reference.into());
        let passes = compare(builder, comparison, alpha, reference);
        let fails = builder.unary(Op::Not, passes);
        builder.effect(Op::Discard, &[fails], Detail::None);
    }
    Ok(())
}

/// The inputs stay declared, so that the others keep their locations.
fn replace_coordinates(builder: &mut Builder<'_>) {
    for (inner, ty) in find(builder.module, Direction::In, |varying| is_named(varying, "TEXCOORD")) {
        intercept(builder.module, inner);
        let place = load_builtin(builder, Builtin::PointCoord, 2);
        let (zero, one) = (builder.zero(Type::F32), builder.float(Type::F32, 1.0));
        let whole = builder.concatenate(&[place, zero, one]);
        let coordinate = builder.truncate(whole, ty.lanes);
        builder.store(inner, &[], coordinate);
    }
}

fn load_builtin(builder: &mut Builder<'_>, builtin: Builtin, lanes: u8) -> Value {
    let ty = Type::F32.with_lanes(lanes);
    let input = builder.module.builtin_input(builtin, ty);
    builder.load(ty, input, &[])
}

fn fade(builder: &mut Builder<'_>, fog: &Fog, mode: FogMode, color: Value) -> Value {
    let factor = factor(builder, fog, mode);
    let factor = builder.unary(Op::Saturate, factor);
    let (ty, factor) = (color.ty(), builder.splat(factor, color.ty().lanes));
    let haze = builder.constant(Constant::from_lanes(ty, |lane| fog.color[lane].to_bits().into()));
    let faded = builder.apply(Op::Lerp, &[haze, color, factor]);
    builder.blend(color, faded, 0b111)
}

fn factor(builder: &mut Builder<'_>, fog: &Fog, mode: FogMode) -> Value {
    if mode == FogMode::Vertex {
        let declared =
            find(builder.module, Direction::In, is_fog).pop().filter(|_| links_by_semantic(builder.module));
        let (input, ty) = declared.unwrap_or_else(|| (add_fog(builder.module, Direction::In), Type::F32));
        let value = builder.load(ty, input, &[]);
        return builder.lane(value, 0);
    }
    let position = load_builtin(builder, Builtin::FragCoord, 4);
    let distance = match fog.source {
        FogSource::Z => builder.lane(position, 2),
        FogSource::W => {
            let reciprocal = builder.lane(position, 3);
            builder.unary(Op::Rcp, reciprocal)
        }
    };
    if mode == FogMode::Linear {
        let [start, end] = fog.range.map(f64::from);
        let beyond = builder.with_float(Op::FSub, distance, end);
        return builder.with_float(Op::FDiv, beyond, start - end);
    }
    let mut thickness = builder.with_float(Op::FMul, distance, fog.density.into());
    if mode == FogMode::ExponentialSquared {
        thickness = builder.binary(Op::FMul, thickness, thickness);
    }
    let exponent = builder.unary(Op::FNeg, thickness);
    builder.unary(Op::Exp, exponent)
}

fn compare(builder: &mut Builder<'_>, comparison: Comparison, value: Value, reference: Value) -> Value {
    match comparison {
        Comparison::Never => builder.bool(false),
        Comparison::Always => builder.bool(true),
        Comparison::Equal => builder.binary(Op::FEq, value, reference),
        Comparison::NotEqual => builder.binary(Op::FNe, value, reference),
        Comparison::Less => builder.binary(Op::FLt, value, reference),
        Comparison::Greater => builder.binary(Op::FLt, reference, value),
        Comparison::GreaterEqual => builder.binary(Op::FGe, value, reference),
        Comparison::LessEqual => builder.binary(Op::FGe, reference, value),
    }
}
