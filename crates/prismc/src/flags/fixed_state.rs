//! The flags that build Direct3D 9's fixed state into SPIR-V.

use super::{Flag, Refusal, choose, flag, number, set};
use crate::{Comparison, FogMode, FogSource, SamplerDimension};

#[rustfmt::skip]
pub(super) const FLAGS: &[Flag] = &[
    flag("--alpha-test", &["never|less|equal|less-equal|greater|not-equal|greater-equal|always", "REFERENCE"],
        "Keep the pixels whose alpha compares so",
        |options, values| set(&mut options.fixed_state.alpha_test, Some((choose(values[0], COMPARISONS)?, float(values[1])?)))),
    flag("--fog", &["vertex|linear|exp|exp2"], "Add fog, by the vertex shader's factor or by distance",
        |options, values| set(&mut options.fixed_state.fog.mode, Some(choose(values[0], FOG_MODES)?))),
    flag("--fog-source", &["z|w"], "The fog's distance [default: z]",
        |options, values| set(&mut options.fixed_state.fog.source, choose(values[0], FOG_SOURCES)?)),
    flag("--fog-color", &["R", "G", "B", "A"], "The fog's colour [default: 0 0 0 0]",
        |options, values| set(&mut options.fixed_state.fog.color, floats(values)?)),
    flag("--fog-range", &["START", "END"], "Of linear fog [default: 0 1]",
        |options, values| set(&mut options.fixed_state.fog.range, floats(values)?)),
    flag("--fog-density", &["DENSITY"], "Of exponential fog [default: 1]",
        |options, values| set(&mut options.fixed_state.fog.density, float(values[0])?)),
    flag("--clip-plane", &["0..7", "X", "Y", "Z", "W"], "Cut off what lies behind a plane in clip space",
        |options, values| set(element(&mut options.fixed_state.clip_planes, values[0])?, Some(floats(&values[1..])?))),
    flag("--flat-shading", &[], "Don't interpolate COLOR inputs",
        |options, _| set(&mut options.fixed_state.flat_shading, true)),
    flag("--point-size", &["SIZE", "LEAST", "GREATEST"], "Size points, or clamp the shader's size",
        |options, values| set(&mut options.fixed_state.point_size, Some(floats(values)?))),
    flag("--point-sprite", &[], "TEXCOORD inputs are the place within the point",
        |options, _| set(&mut options.fixed_state.point_sprite, true)),
    flag("--sampler-dimension", &["0..5", "2d|3d|cube"], "What a sampler of ps_1_x bytecode reads [default: 2d]",
        |options, values| set(element(&mut options.fixed_state.sampler_dimensions, values[0])?, choose(values[1], DIMENSIONS)?)),
];

const COMPARISONS: &[(&str, Comparison)] = &[
    ("never", Comparison::Never),
    ("less", Comparison::Less),
    ("equal", Comparison::Equal),
    ("less-equal", Comparison::LessEqual),
    ("greater", Comparison::Greater),
    ("not-equal", Comparison::NotEqual),
    ("greater-equal", Comparison::GreaterEqual),
    ("always", Comparison::Always),
];

const FOG_MODES: &[(&str, FogMode)] = &[
    ("vertex", FogMode::Vertex),
    ("linear", FogMode::Linear),
    ("exp", FogMode::Exponential),
    ("exp2", FogMode::ExponentialSquared),
];

const FOG_SOURCES: &[(&str, FogSource)] = &[("z", FogSource::Z), ("w", FogSource::W)];

const DIMENSIONS: &[(&str, SamplerDimension)] =
    &[("2d", SamplerDimension::Two), ("3d", SamplerDimension::Three), ("cube", SamplerDimension::Cube)];

fn float(value: &str) -> Result<f32, Refusal> {
    value.parse().ok().filter(|number: &f32| number.is_finite()).ok_or(Refusal::Value)
}

fn floats<const N: usize>(values: &[&str]) -> Result<[f32; N], Refusal> {
    let numbers: Vec<f32> = values.iter().map(|value| float(value)).collect::<Result<_, _>>()?;
    numbers.try_into().map_err(|_| Refusal::Value)
}

fn element<'a, T>(list: &'a mut [T], index: &str) -> Result<&'a mut T, Refusal> {
    list.get_mut(number(index)? as usize).ok_or(Refusal::Value)
}
