//! Gives each resource its set and binding.
//!
//! A slot from the source or from an option comes first. Otherwise the set is the register's space,
//! and the binding follows from its number. What has no register takes the lowest free binding.

use prismc_base::{Arena, Diagnostic, Result};
use prismc_ir::{BufferRole, Module, RegisterClass, Resource, ResourceKind, Slot, Variable, VariableId};
use rustc_hash::FxHashMap;

use super::Usage;
use crate::{Bindings, Conventions, Options};

/// Each register number has a binding for `b`, `t`, `s`, `u` and a counter.
const CLASSES: u32 = 5;
const COUNTER: u32 = 4;

pub(super) struct Slots {
    pub(super) resources: Arena<VariableId, Slot>,
    pub(super) counters: FxHashMap<VariableId, Slot>,
}

/// Maps each taken slot to a later binding, below which none is free.
#[derive(Default)]
struct Taken(FxHashMap<Slot, u32>);

impl Taken {
    fn take(&mut self, slot: Slot) -> Slot {
        self.0.entry(slot).or_insert(slot.binding.saturating_add(1));
        slot
    }

    fn take_free(&mut self, from: Slot) -> Slot {
        let mut slot = from;
        while let Some(&binding) = self.0.get(&slot).filter(|&&next| next != slot.binding) {
            slot.binding = binding;
        }
        self.0.insert(from, slot.binding.saturating_add(1));
        self.take(slot)
    }
}

pub(super) fn assign(module: &Module, usage: &Arena<VariableId, Usage>, options: &Options) -> Result<Slots> {
    let (bindings, is_dxc) = (&options.bindings, options.conventions == Conventions::Dxc);
    let resources = Arena::filled(Slot::default(), module.variables.len());
    let mut slots = Slots { resources, counters: FxHashMap::default() };
    let (mut taken, mut waiting, mut heaps) = (Taken::default(), Vec::new(), Vec::new());

    for (id, variable) in module.variables.iter() {
        // DXC numbers resources before it knows which are used.
        let Some(resource) =
            variable.resource().filter(|_| usage[id].is_used || is_dxc || options.keep_resources)
        else {
            continue;
        };
        if resource.heap {
            heaps.extend(usage[id].is_used.then_some((id, resource)));
        } else if resource.kind != ResourceKind::PushConstants {
            let slot = fixed_slot(variable, resource, options)?.map(|slot| taken.take(slot));
            slots.resources[id] = slot.unwrap_or_default();
            let has_counter = usage[id].has_counter || is_dxc && resource.role != BufferRole::Plain;
            let set = slot.map_or(resource.register.space, |slot| slot.set);
            let counter = fixed_counter(resource, options).map(|binding| Slot { set, binding });
            if let Some(counter) = counter.filter(|_| has_counter) {
                slots.counters.insert(id, taken.take(counter));
            }
            waiting.push((id, resource, slot.is_none(), has_counter && counter.is_none()));
        }
    }
    for slot in [bindings.resource_heap, bindings.sampler_heap, bindings.counter_heap].into_iter().flatten() {
        taken.take(slot);
    }

    for (id, resource, needs_slot, needs_counter) in waiting {
        if needs_slot {
            let set =
                Some(resource.register.space).filter(|&space| space != 0).unwrap_or(bindings.default_set);
            let binding = shift(bindings, resource.class(), set).filter(|_| bindings.shift_all).unwrap_or(0);
            slots.resources[id] = taken.take_free(Slot { set, binding });
        }
        if needs_counter {
            slots.counters.insert(id, taken.take_free(Slot { binding: 0, ..slots.resources[id] }));
        }
    }

    let mut heap = |given: Option<Slot>| given.unwrap_or_else(|| taken.take_free(Slot::default()));
    for (is_sampler, given) in [(false, bindings.resource_heap), (true, bindings.sampler_heap)] {
        let mut slot = None;
        for (id, resource) in heaps.iter().filter(|it| (it.1.kind == ResourceKind::Sampler) == is_sampler) {
            slots.resources[*id] = resource.slot.unwrap_or_else(|| *slot.get_or_insert_with(|| heap(given)));
        }
    }
    let mut slot = None;
    for &(id, _) in heaps.iter().filter(|(id, _)| usage[*id].has_counter) {
        slots.counters.insert(id, *slot.get_or_insert_with(|| heap(bindings.counter_heap)));
    }
    Ok(slots)
}

fn fixed_slot(variable: &Variable, resource: &Resource, options: &Options) -> Result<Option<Slot>> {
    let class = if resource.combined { RegisterClass::ShaderResource } else { resource.class() };
    let (bindings, register) = (&options.bindings, resource.register);
    let is_dxc = options.conventions == Conventions::Dxc;
    let globals = bindings.globals.filter(|_| variable.name == "$Globals");
    let index = register.index.filter(|_| register.explicit || !is_dxc);
    let mut pins = bindings.pins.iter().rev();
    let pin = pins.find(|pin| (pin.class, Some(pin.register), pin.space) == (class, index, register.space));
    if let Some(slot) = globals.or(pin.map(|pin| pin.slot)).or(resource.slot) {
        return Ok(Some(slot));
    }
    let Some(index) = index else { return Ok(None) };
    let binding = match shift(bindings, class, register.space) {
        Some(amount) => index.checked_add(amount),
        None if is_dxc => Some(index),
        None => spread(index, class as u32),
    };
    let too_high = || {
        let message = format!("the register of `{}` is too high for a Vulkan binding", variable.name);
        Diagnostic::error(variable.position, message)
    };
    Ok(Some(Slot { set: register.space, binding: binding.ok_or_else(too_high)? }))
}

/// Once any register of a space is moved, no binding is sure to be kept for a counter.
fn fixed_counter(resource: &Resource, options: &Options) -> Option<u32> {
    let Bindings { shifts, pins, .. } = &options.bindings;
    let is_moved = resource.slot.is_some()
        || !pins.is_empty()
        || shifts.iter().any(|shift| shift.space.is_none_or(|space| space == resource.register.space));
    let index = resource.register.index.filter(|_| !is_moved && options.conventions == Conventions::Direct3d);
    resource.counter_binding.or_else(|| spread(index?, COUNTER))
}

fn spread(register: u32, class: u32) -> Option<u32> {
    register.checked_mul(CLASSES)?.checked_add(class)
}

fn shift(bindings: &Bindings, class: RegisterClass, space: u32) -> Option<u32> {
    let last = |space| bindings.shifts.iter().rfind(|shift| shift.class == class && shift.space == space);
    last(Some(space)).or_else(|| last(None)).map(|shift| shift.amount)
}
