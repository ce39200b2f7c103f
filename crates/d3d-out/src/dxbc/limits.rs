//! What each profile has, and how much of it.

use prismc_base::{Diagnostic, Error, Limit, Model, Position, Profile, Result, Span, Stage};
use prismc_d3d::Keyword;
use prismc_d3d::code::{Class, Dimension, File, GlobalFlags, Opcode};
use prismc_ir::{Builtin, Module, Primitive, ResourceKind, Sampling, Variable};

use super::bindings::Binding;
use super::operator::{Code, Operation};
use super::storage::LocalArrays;
use crate::machine::Allocation;

pub(super) const NESTING: usize = 64;
pub(super) const CONSTANT_ROWS: Limit = Limit::new("registers in one constant buffer", 4096);
pub(super) const TABLE_ROWS: Limit = Limit::new("registers of constant tables", 4096);
const TEMPORARIES: Limit = Limit::new("temporary registers, with those of local arrays", 4096);
const STRIDE: Limit = Limit::new("bytes in one element of a structured buffer", 2048);
const EMITTED: Limit = Limit::new("scalars in all the vertices that a geometry shader emits", 1024);
const INSTANCES: Limit = Limit::new("instances of a geometry shader", 32);
const CONTROL_POINTS: Limit = Limit::new("control points in a patch", 32);

pub(super) fn shared_bytes(profile: Profile) -> Limit {
    Limit::new("bytes of shared memory", if profile.model < Model(5, 0) { 16 << 10 } else { 32 << 10 })
}

fn lacks(profile: Profile, position: impl Into<Span>, what: &str) -> Error {
    Diagnostic::unsupported(position, format!("{profile} has no {what}"))
}

/// The nearest thing that an entry point has to a place.
fn entry_position(module: &Module) -> Position {
    module.functions[module.entry].instructions.last().map(|last| last.position).unwrap_or_default()
}

pub(super) fn check_stage(module: &Module) -> Result<()> {
    let (profile, settings, position) = (module.profile, &module.settings, entry_position(module));
    let is_model_4 = profile.model < Model(5, 0);
    match profile.stage {
        Stage::Amplification | Stage::Mesh => Err(lacks(profile, position, "form in DXBC")),
        Stage::Hull if module.patch_constants.is_none() => Err(Diagnostic::unsupported(
            position,
            "in DXBC, a hull shader needs a separate function for its patch constants",
        )),
        Stage::Hull | Stage::Domain => {
            CONTROL_POINTS.check(settings.input_vertices.max(settings.output_vertices) as usize, position)
        }
        Stage::Geometry if is_model_4 && settings.instances > 1 => Err(lacks(profile, position, "instances")),
        Stage::Geometry if is_model_4 && settings.streams > 1 => {
            Err(lacks(profile, position, "second stream"))
        }
        Stage::Geometry if is_model_4 && settings.input_primitive == Some(Primitive::Patch) => {
            Err(lacks(profile, position, "patches"))
        }
        Stage::Geometry => INSTANCES.check(settings.instances as usize, position),
        Stage::Compute => {
            let (threads, depth) = if is_model_4 { (768, 1) } else { (1024, 64) };
            let count =
                settings.group_size.iter().fold(1usize, |count, &size| count.saturating_mul(size as usize));
            Limit::new("threads in a group", threads).check(count, position)?;
            Limit::new("threads along a group's z", depth).check(settings.group_size[2] as usize, position)
        }
        Stage::Pixel => check_conservative_depth(module),
        Stage::Vertex => Ok(()),
    }
}

/// The bound on the depth is the rasterizer's at the centroid or the sample, so the position has to be too.
fn check_conservative_depth(module: &Module) -> Result<()> {
    let find = |builtins: &[Builtin]| {
        let is_meant =
            |it: &Variable| it.varying().and_then(|it| it.builtin).is_some_and(|it| builtins.contains(&it));
        module.variables.iter().find(|(_, variable)| is_meant(variable))
    };
    let Some((_, depth)) = find(&[Builtin::DepthGreaterEqual, Builtin::DepthLessEqual]) else {
        return Ok(());
    };
    if module.profile.model < Model(5, 0) {
        return Err(lacks(module.profile, depth.position, "conservative depth"));
    }
    let mut samplings = module.variables.values().filter_map(Variable::varying);
    let runs_per_sample =
        samplings.any(|it| it.sampling == Sampling::Sample || it.builtin == Some(Builtin::SampleIndex));
    match find(&[Builtin::Position]) {
        Some((id, position))
            if !runs_per_sample
                && module.used_variables()[id]
                && position.varying().is_some_and(|it| it.sampling == Sampling::Center) =>
        {
            let message = "with conservative depth, the position must be declared `centroid` or `sample`";
            Err(Diagnostic::error(position.position, message).with_code(8000))
        }
        _ => Ok(()),
    }
}

/// An empty vertex counts as one scalar, since the count of vertices has the same bound.
pub(super) fn check_emitted(module: &Module, lanes: u32) -> Result<()> {
    let scalars = lanes.max(1) as usize * module.settings.output_vertices as usize;
    EMITTED.check(scalars, entry_position(module)).map_err(|error| error.with_code(8000))
}

pub(super) fn check_varying(profile: Profile, variable: &Variable, file: File, row: u32) -> Result<()> {
    let is_first = profile.model == Model(4, 0);
    let limit = match (file, profile.stage) {
        (File::Output, Stage::Pixel) => Limit::new("render targets", 8),
        (File::Output, Stage::Vertex) if is_first => Limit::new("output registers", 16),
        (File::Output, _) => Limit::new("output registers", 32),
        (_, Stage::Vertex | Stage::Geometry) if is_first => Limit::new("input registers", 16),
        _ => Limit::new("input registers", 32),
    };
    limit.check(row as usize + 1, variable.position).map_err(|error| error.with_code(4571))
}

pub(super) fn check_binding(profile: Profile, binding: &Binding<'_>) -> Result<()> {
    let Binding { variable, resource, .. } = *binding;
    let refuse =
        |what: &str| Err(lacks(profile, variable.position, &format!("{what}, such as `{}`", variable.name)));
    STRIDE.check(binding.stride as usize, variable.position)?;
    if resource.count.zip(binding.element).is_some_and(|(count, element)| count > 0 && element >= count) {
        let message = format!("an index into `{}` is out of bounds", variable.name);
        return Err(Diagnostic::error(variable.position, message).with_code(3504));
    }
    let is_model_4 = profile.model < Model(5, 0);
    let limit = match binding.file {
        File::Uav
            if matches!(
                binding.dimension(),
                Dimension::Texture2DMs
                    | Dimension::Texture2DMsArray
                    | Dimension::TextureCube
                    | Dimension::TextureCubeArray
            ) =>
        {
            return refuse("writable cube or multisampled textures");
        }
        _ if resource.image.texel.scalar().bits() == 16 => return refuse("textures of 16-bit types"),
        // The last number stands for a range without an end.
        _ if binding.register.checked_add(binding.count().max(1)).is_none() => {
            return refuse("resources that reach register 4294967295");
        }
        _ if profile.model >= Model(5, 1) => return Ok(()),
        _ if resource.register.space > 0 => return refuse("resources in other register spaces"),
        _ if profile.model == Model(4, 0) && binding.dimension() == Dimension::TextureCubeArray => {
            return refuse("arrays of cube textures");
        }
        File::Uav if is_model_4 && profile.stage != Stage::Compute => return refuse("writable resources"),
        File::Uav if is_model_4 && resource.kind == ResourceKind::Image => {
            return refuse("writable typed resources");
        }
        File::Uav => Limit::new("`u` registers", if is_model_4 { 1 } else { 64 }),
        File::ConstantBuffer => Limit::new("`b` registers", 14),
        File::Sampler => Limit::new("`s` registers", 16),
        _ => Limit::new("`t` registers", 128),
    };
    let note = || format!("`{}` is bound to register {}", variable.name, binding.register);
    limit
        .check(binding.register as usize + 1, variable.position)
        .map_err(|error| error.with_code(4509).with_note(note()))
}

/// Checks one phase, and gives the flags that its instructions need.
pub(super) fn check_code(
    profile: Profile,
    code: &Code,
    allocation: &Allocation,
    arrays: &LocalArrays,
) -> Result<GlobalFlags> {
    if let Some(first) = allocation.first_beyond(&code.operations, TEMPORARIES.maximum) {
        return Err(TEMPORARIES.exceeded(first.position.into()).with_code(4505));
    }
    let mut registers = allocation.registers as usize;
    for &(length, position) in &arrays.lengths {
        registers += length as usize;
        TEMPORARIES.check(registers, position).map_err(|error| error.with_code(4505))?;
    }
    code.operations.iter().map(|operation| check_operation(profile, operation)).collect()
}

fn check_operation(profile: Profile, operation: &Operation) -> Result<GlobalFlags> {
    use Opcode::*;
    let (opcode, row) = (operation.opcode.opcode, operation.opcode.opcode.row());
    let model = match opcode {
        _ if opcode < DclResource => Model(4, 0),
        LdRaw | StoreRaw | LdStructured | StoreStructured | Sync => Model(4, 0),
        Lod | Gather4 | SamplePos | SampleInfo => Model(4, 1),
        _ => Model(5, 0),
    };
    let needs_pixels = matches!(opcode, DerivRtx | DerivRty | Discard | Lod | Sample | SampleB | SampleC)
        || matches!(opcode, SampleClampFeedback | SampleBClampFeedback | SampleCClampFeedback)
        || (DerivRtxCoarse..=DerivRtyFine).contains(&opcode)
        || (EvalSnapped..=EvalCentroid).contains(&opcode);
    let is_misplaced = needs_pixels && profile.stage != Stage::Pixel
        || matches!(row.class, Class::Emit | Class::Cut) && profile.stage != Stage::Geometry;
    if is_misplaced || profile.model < model {
        let error =
            lacks(profile, operation.position, &format!("`{}` instruction", opcode.name())).with_code(4532);
        return Err(error.with_note(match is_misplaced {
            true => format!("a {} shader can't do this", profile.stage.name()),
            false => format!("it needs model {model}"),
        }));
    }
    let is_extension = matches!(opcode, DDiv | DFma | DRcp | DToI | DToU | IToD | UToD);
    Ok(if is_extension { GlobalFlags::DOUBLE_EXTENSIONS } else { GlobalFlags::empty() })
}
