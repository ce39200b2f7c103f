//! What the metadata declares: the stage and its settings, the signatures and the resources.

mod component;
mod layouts;
mod resources;
mod settings;
mod signature;

use prismc_base::{Model, Profile, Result, Stage};
use prismc_ir::{Module, VariableId};

pub(crate) use component::Precision;
pub(crate) use resources::{Properties, Resources};
pub(crate) use signature::{Element, Side, Signatures};

use crate::error::unsupported;
use crate::llvm::{self, FunctionId, Node, ValueKind};

const FLAGS_TAG: u32 = 0;
const NO_REFACTORING: u64 = 1 << 1;
const EARLY_DEPTH_STENCIL: u64 = 1 << 3;
const NATIVE_16_BITS: u64 = 1 << 23;
const LATEST: Model = Model(6, 8);

/// What the code refers to.
pub(crate) struct Interface {
    pub(crate) name: String,
    /// A hull shader has none if it passes its control points through.
    pub(crate) entry: Option<FunctionId>,
    pub(crate) patch_constants: Option<FunctionId>,
    pub(crate) precision: Precision,
    /// Whether all arithmetic is `precise`.
    pub(crate) is_strict: bool,
    pub(crate) signatures: Signatures,
    pub(crate) resources: Resources,
    /// A mesh shader's vertex numbers, which stand in no signature. The first write declares them.
    pub(crate) mesh_indices: Option<VariableId>,
}

/// Makes a module that lacks only its code. `reflection` is the module that holds the names and layouts.
pub(crate) fn read(source: &llvm::Module, reflection: &llvm::Module) -> Result<(Module, Interface)> {
    let mut module = Module::new(profile(source.named_node("dx.shaderModel")?)?);
    let entry = source.named_node("dx.entryPoints")?;
    let properties = entry.list(4)?;
    let flags = properties.tagged(FLAGS_TAG)?.map_or(Ok(0), |index| properties.bits(index))?;
    let precision = if flags & NATIVE_16_BITS == 0 { Precision::Minimum } else { Precision::Native };

    let stage = module.profile.stage;
    let patch_constants = settings::read(properties, stage, &mut module.settings)?;
    module.settings.early_depth_stencil = stage == Stage::Pixel && flags & EARLY_DEPTH_STENCIL != 0;
    let interface = Interface {
        name: entry.text(1)?.into_owned(),
        entry: if stage == Stage::Hull && entry.is_null(0) { None } else { Some(function(entry, 0)?) },
        patch_constants,
        precision,
        is_strict: flags & NO_REFACTORING != 0,
        signatures: Signatures::read(entry.list(2)?, precision, &mut module)?,
        resources: Resources::read(source, entry.list(3)?, reflection, precision, &mut module)?,
        mesh_indices: None,
    };
    Ok((module, interface))
}

fn profile(node: Node<'_>) -> Result<Profile> {
    let prefix = node.text(0)?;
    if prefix == "lib" {
        return Err(node.locate(unsupported("libraries, which ray pipelines and work graphs come in,")));
    }
    let model = Model(
        node.within(1, "major shader model", 6..=6)? as u8,
        node.within(2, "minor shader model", 0..=15)? as u8,
    );
    if model > LATEST {
        return Err(node.locate(unsupported(format_args!("shader models after {LATEST}, such as {model},"))));
    }
    let stage =
        Stage::from_prefix(&prefix).ok_or_else(|| node.error(format_args!("{prefix:?} is not a stage")))?;
    Ok(Profile::new(stage, model))
}

fn function(node: Node<'_>, index: usize) -> Result<FunctionId> {
    match node.value(index)?.kind {
        ValueKind::Function(id) => Ok(id),
        _ => Err(node.error("an entry point is not a function")),
    }
}
