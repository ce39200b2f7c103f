//! What a shader declares: the types of its memory, its resources, its inputs and outputs, and its settings.

mod builtins;
mod data;
mod resources;
mod settings;
mod varyings;

use prismc_base::Stage;
use rustc_hash::FxHashSet;
use spirv::ExecutionMode;

pub(crate) use builtins::{compute_builtin, integer_input, lanes_below};
pub(crate) use data::{own_data, plain_data};
pub(crate) use resources::declare_resource;

pub(crate) use settings::{read_settings, require_derivatives};
pub(crate) use varyings::{block_member, declare_varying};

use crate::binary::Id;
use crate::sections::EntryPoint;

pub(crate) const STREAMS: u32 = 4;

/// The stages that run in groups. The last two have a payload.
pub(crate) const GROUP_STAGES: &[Stage] = &[Stage::Compute, Stage::Amplification, Stage::Mesh];

pub(crate) struct Interface {
    /// The variables that the entry point lists.
    listed: FxHashSet<Id>,
    /// Each of the entry point's modes, once.
    modes: Vec<ExecutionMode>,
    data: data::Translations,
    varyings: varyings::Varyings,
}

impl Interface {
    pub(crate) fn new(entry: &EntryPoint<'_>) -> Self {
        let mut modes = Vec::new();
        for mode in entry.modes.iter().filter_map(|mode| ExecutionMode::from_u32(*mode.operands.0.get(1)?)) {
            if !modes.contains(&mode) {
                modes.push(mode);
            }
        }
        Self {
            listed: entry.interface.iter().copied().collect(),
            modes,
            data: Default::default(),
            varyings: Default::default(),
        }
    }
}
