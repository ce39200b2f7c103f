//! Gives a register to each used resource that has none, as FXC does.
//!
//! It runs last, because a resource that nothing uses takes no register. Each goes to the lowest
//! free run of its class and space, in the order of declaration. The textures that `tex2D` and its
//! kin made go first.

use std::collections::BTreeMap;

use prismc_base::{Diagnostic, Model, Result, Stage};
use prismc_ir::{Builtin, Module, RegisterClass, Resource, ResourceKind, Storage, Variable, VariableId};

use crate::Options;

/// The taken runs of one class and space, as a map from first to one past the last. Runs that touch
/// are joined, so that the first gap is found at once.
#[derive(Default)]
struct Taken(BTreeMap<u64, u64>);

impl Taken {
    fn take(&mut self, mut start: u64, mut end: u64) {
        while let Some((&first, &past)) = self.0.range(..=end).next_back().filter(|run| *run.1 >= start) {
            self.0.remove(&first);
            (start, end) = (start.min(first), end.max(past));
        }
        self.0.insert(start, end);
    }

    fn first_gap(&self, length: u64) -> u64 {
        let mut start = 0;
        for (&first, &past) in &self.0 {
            if start + length <= first {
                break;
            }
            start = past;
        }
        start
    }
}

/// The registers that a resource spans. An unbounded array takes all that follow.
fn length(resource: &Resource) -> u64 {
    match resource.count {
        Some(0) => 1 << 32,
        count => count.unwrap_or(1).into(),
    }
}

pub(crate) fn assign(module: &mut Module, options: &Options<'_>) -> Result<()> {
    let used = module.used_variables();
    let mut taken = BTreeMap::<(RegisterClass, u32), Taken>::new();
    // Before model 5.1, a pixel shader's targets and its UAVs share their registers.
    if let Some(last) = last_target(module).filter(|_| module.profile.model < Model(5, 1)) {
        taken.entry((RegisterClass::UnorderedAccess, 0)).or_default().take(0, u64::from(last) + 1);
    }

    let (mut placed, mut waiting) = (Vec::new(), Vec::new());
    for (id, resource) in
        module.variables.iter().filter_map(|(id, variable)| Some((id, variable.resource()?)))
    {
        match resource.register.index.map(u64::from) {
            _ if resource.heap || resource.kind == ResourceKind::PushConstants => {}
            Some(first) if used[id] || options.reserve_unused_registers => {
                let file = (resource.class(), resource.register.space);
                taken.entry(file).or_default().take(first, first + length(resource));
                placed.extend((used[id] && resource.slot.is_none()).then_some((
                    file,
                    first,
                    first + length(resource),
                    id,
                )));
            }
            None if used[id] => {
                waiting.push((resource.paired_sampler.is_none(), resource.count == Some(0), id))
            }
            _ => {}
        }
    }
    if module.profile.model < Model(6, 0) {
        placed.sort_unstable();
        if let Some(pair) = placed.windows(2).find(|pair| pair[0].0 == pair[1].0 && pair[1].1 < pair[0].2) {
            return Err(overlap(&module.variables[pair[0].3], &module.variables[pair[1].3]));
        }
    }

    waiting.sort_unstable();
    for (_, _, id) in waiting {
        place(module, id, &mut taken)?;
    }
    Ok(())
}

fn place(
    module: &mut Module,
    id: VariableId,
    taken: &mut BTreeMap<(RegisterClass, u32), Taken>,
) -> Result<()> {
    let Variable { name, storage: Storage::Resource(resource), position, .. } = &mut module.variables[id]
    else {
        unreachable!("only resources wait for registers")
    };
    let taken = taken.entry((resource.class(), resource.register.space)).or_default();
    let first = taken.first_gap(length(resource));
    taken.take(first, first + length(resource));
    resource.register.index = u32::try_from(first).ok();
    if resource.register.index.is_none() && resource.slot.is_none() {
        let error = Diagnostic::error(*position, format!("no register is left for `{name}`")).with_code(4509);
        return Err(error
            .with_help("an unbounded array takes all registers that follow it, so give it its own space"));
    }
    Ok(())
}

fn last_target(module: &Module) -> Option<u32> {
    let varyings = module.variables.values().filter_map(Variable::varying);
    let targets = varyings.filter(|varying| varying.builtin == Some(Builtin::Target));
    targets.map(|target| target.index).max().filter(|_| module.profile.stage == Stage::Pixel)
}

fn overlap(first: &Variable, second: &Variable) -> prismc_base::Error {
    let message =
        format!("`{}` and `{}` are both used, and their registers overlap", first.name, second.name);
    Diagnostic::error(second.position, message).with_code(4500).with_label(first.position, "the other one")
}
