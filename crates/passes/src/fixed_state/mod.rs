//! Builds Direct3D 9's fixed state into a shader, because Vulkan has none of it.
//!
//! A new entry point wraps the old one. A varying that the state affects becomes a private variable,
//! which the wrapper fills before the call or copies out after it. This runs before the other passes,
//! which then inline the call.

mod options;
mod pixel;
mod vertex;

pub use options::{Comparison, FixedState, Fog, FogMode, FogSource, SamplerDimension};
use prismc_base::{Model, Result, Stage};
use prismc_ir::{Builder, Data, Module, Packing, Storage, Type, Value, VariableId, Varying};

/// From model 4 on, stages link by register, and the pixel shader can't know the fog's.
const FOG_LOCATION: u32 = 30;

/// Only vertex and pixel shaders change.
pub fn build_in(module: &mut Module, state: &FixedState) -> Result<()> {
    if module.profile.stage == Stage::Vertex && module.profile.model < Model(3, 0) {
        wrap_entry(module, vertex::default_to_white)?;
    }
    let wrap = match module.profile.stage {
        _ if *state == FixedState::default() => return Ok(()),
        Stage::Vertex => vertex::wrap,
        Stage::Pixel => pixel::wrap,
        _ => return Ok(()),
    };
    wrap_entry(module, |builder| wrap(builder, state))
}

fn wrap_entry(module: &mut Module, wrap: impl FnOnce(&mut Builder<'_>) -> Result<()>) -> Result<()> {
    let name = module.functions[module.entry].name.clone();
    let mut builder = Builder::new(module, name);
    wrap(&mut builder)?;
    let function = builder.finish();
    module.entry = module.functions.push(function);
    Ok(())
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    In,
    Out,
}

/// The varyings of 32-bit floats that pass a test.
fn find(module: &Module, direction: Direction, test: impl Fn(&Varying) -> bool) -> Vec<(VariableId, Type)> {
    let found = module.variables.iter().filter_map(|(id, variable)| {
        match (&variable.storage, direction, &module.data[variable.data]) {
            (Storage::Input(varying), Direction::In, &Data::Leaf { ty, .. })
            | (Storage::Output(varying), Direction::Out, &Data::Leaf { ty, .. }) => {
                (ty.with_lanes(1) == Type::F32 && test(varying)).then_some((id, ty))
            }
            _ => None,
        }
    });
    found.collect()
}

pub(crate) fn is_named(varying: &Varying, semantic: &str) -> bool {
    varying.builtin.is_none() && varying.semantic.eq_ignore_ascii_case(semantic)
}

/// Makes a varying private to the shader, and gives the variable that takes its place outside.
fn intercept(module: &mut Module, inner: VariableId) -> VariableId {
    let outer = module.variables.push(module.variables[inner].clone());
    module.variables[inner].storage = Storage::Private;
    outer
}

/// Copies the first such output out after the call, through `change`. Gives what was copied.
fn rewrite_output(
    builder: &mut Builder<'_>,
    test: impl Fn(&Varying) -> bool,
    change: impl FnOnce(&mut Builder<'_>, Value) -> Value,
) -> Option<Value> {
    let &(inner, ty) = find(builder.module, Direction::Out, test).first()?;
    let (outer, value) = (intercept(builder.module, inner), builder.load(ty, inner, &[]));
    let value = change(builder, value);
    builder.store(outer, &[], value);
    Some(value)
}

fn add_varying(module: &mut Module, direction: Direction, lanes: u8, varying: Varying) -> VariableId {
    let (data, name) =
        (module.data.leaf(Type::F32.with_lanes(lanes)), format!("{}{}", varying.semantic, varying.index));
    match direction {
        Direction::In => module.add_variable(format!("in.{name}"), data, Storage::Input(varying.into())),
        Direction::Out => module.add_variable(format!("out.{name}"), data, Storage::Output(varying.into())),
    }
}

fn is_fog(varying: &Varying) -> bool {
    is_named(varying, "FOG") && varying.index == 0
}

/// Whether the shader's own `FOG` is the varying that carries the fog between the stages.
fn links_by_semantic(module: &Module) -> bool {
    module.profile.model < Model(4, 0)
}

fn add_fog(module: &mut Module, direction: Direction) -> VariableId {
    let location = (!links_by_semantic(module)).then_some(Packing { row: FOG_LOCATION, lane: 0 });
    add_varying(module, direction, 1, Varying { semantic: "FOG".into(), location, ..Varying::default() })
}
