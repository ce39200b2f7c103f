//! The module's variables as Vulkan sees them. Each is declared at its first use.

mod annotations;
mod bindings;
pub(crate) mod builtins;
pub(crate) mod image_types;
pub(crate) mod layout;
mod lengths;
mod locations;
pub(crate) mod resources;
mod usage;
pub(crate) mod variables;
pub(crate) mod varyings;

use prismc_base::{Arena, Result};
use prismc_ir::{Module, Packing, Slot, VariableId};
use rustc_hash::FxHashMap;
use spirv::{BuiltIn, StorageClass};

use crate::Options;
use crate::binary::{Id, Leaf};
pub(crate) use usage::Usage;

pub(crate) struct Interface {
    pub(crate) usage: Arena<VariableId, Usage>,
    slots: bindings::Slots,
    locations: Arena<VariableId, Option<Packing>>,
    pub(crate) layouts: layout::Layouts,
    declared: Arena<VariableId, Option<variables::Declared>>,
    /// The further variables of buffers.
    views: FxHashMap<(VariableId, resources::View), variables::Declared>,
    builtins: Vec<(BuiltIn, StorageClass, Id)>,
    /// For each clip or cull distance so far: where it starts in its array, and that array's length.
    distances: Vec<(VariableId, (u32, u32))>,
    specializations: FxHashMap<u32, (Id, Leaf)>,
    pub(crate) sample_positions: Option<Id>,
}

impl Interface {
    pub(crate) fn new(module: &Module, options: &Options) -> Result<Interface> {
        let usage = usage::scan(module);
        Ok(Interface {
            slots: bindings::assign(module, &usage, options)?,
            locations: locations::assign(module)?,
            usage,
            layouts: layout::Layouts::default(),
            declared: Arena::filled(None, module.variables.len()),
            views: FxHashMap::default(),
            builtins: Vec::new(),
            distances: Vec::new(),
            specializations: FxHashMap::default(),
            sample_positions: None,
        })
    }
}

/// Where [`write`](crate::write) puts each variable, for reflection.
pub struct Placement(Interface);

impl Placement {
    pub fn new(module: &Module, options: &Options) -> Result<Placement> {
        Interface::new(module, options).map(Placement)
    }

    /// Of a resource that the code uses, other than push constants.
    pub fn slot(&self, resource: VariableId) -> Slot {
        self.0.slots.resources[resource]
    }

    pub fn counter(&self, buffer: VariableId) -> Option<Slot> {
        self.0.slots.counters.get(&buffer).copied().filter(|_| self.0.usage[buffer].has_counter)
    }

    pub fn location(&self, varying: VariableId) -> Option<Packing> {
        self.0.locations[varying]
    }
}
