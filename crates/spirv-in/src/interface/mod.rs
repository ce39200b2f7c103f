//! What a shader declares: the types of its memory, its resources, its inputs and outputs, and its settings.

mod builtins;
mod data;
mod resources;
mod settings;
mod varyings;

use prismc_base::Stage;

pub(crate) use builtins::{compute_builtin, lanes_below, wave_input};
pub(crate) use data::{own_data, plain_data};
pub(crate) use resources::declare_resource;
#[cfg(feature = "opencl")]
pub(crate) use settings::modes;
pub(crate) use settings::{read_settings, require_derivatives};
pub(crate) use varyings::{block_member, declare_varying};

/// The stages that run in groups. The last two have a payload.
pub(crate) const GROUP_STAGES: &[Stage] = &[Stage::Compute, Stage::Amplification, Stage::Mesh];

#[derive(Default)]
pub(crate) struct Interface {
    data: data::Translations,
    varyings: varyings::Varyings,
}
