//! Gives a register to each used resource that has none, as FXC does.
//!
//! It runs last, because a resource that nothing uses takes no register. Each goes to the lowest
//! free run of its class and space, by `Turn` and then in the order of declaration. Before model 5.1
//! samplers, and the textures made from them, take only as many registers as reach their last used
//! element, and the longest run of samplers goes first.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use prismc_base::{Arena, Diagnostic, Model, Result, Stage, sort, sort_by_key};
use prismc_ir::{Builtin, Module, Op, RegisterClass, Resource, ResourceKind, Storage, Variable, VariableId};

use crate::Options;

/// The taken runs of one class and space, as a map from first to one past the last. Runs that touch
/// are joined, so that the first gap is found at once.
#[derive(Default)]
pub(crate) struct Taken(BTreeMap<u64, u64>);

impl Taken {
    pub(crate) fn take(&mut self, mut start: u64, mut end: u64) {
        while let Some((&first, &past)) = self.0.range(..=end).next_back().filter(|run| *run.1 >= start) {
            self.0.remove(&first);
            (start, end) = (start.min(first), end.max(past));
        }
        self.0.insert(start, end);
    }

    pub(crate) fn first_gap(&self, length: u64) -> u64 {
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

/// One variable of the source, or its resources of one class, which needs a run of registers.
struct Request {
    /// Each resource, and where in the run it lies.
    members: Vec<(VariableId, u64)>,
    /// The registers that all members span, and those up to the last that is used.
    length: u64,
    reach: u64,
}

type File = (RegisterClass, u32);

/// The order in which resources get their registers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    /// A texture that `tex2D` or its kin made from a sampler.
    Implied,
    EarlyTextureBuffer,
    Declared,
    LateTextureBuffer,
    Unbounded,
}

impl Turn {
    fn of(resource: &Resource, model: Model) -> Self {
        match resource.kind {
            _ if resource.paired_sampler.is_some() => Self::Implied,
            _ if resource.count == Some(0) => Self::Unbounded,
            ResourceKind::TextureBuffer if model < Model(5, 1) => Self::EarlyTextureBuffer,
            ResourceKind::TextureBuffer => Self::LateTextureBuffer,
            _ => Self::Declared,
        }
    }
}

pub(crate) fn assign(module: &mut Module, options: &Options<'_>) -> Result<()> {
    let (reaches, model) = (reaches(module), module.profile.model);
    let mut taken = BTreeMap::<File, Taken>::new();
    // Before model 5.1, a pixel shader's targets and its UAVs share their registers.
    let targets = last_target(module).filter(|_| model < Model(5, 1)).map_or(0, |last| u64::from(last) + 1);
    taken.entry((RegisterClass::UnorderedAccess, 0)).or_default().take(0, targets);

    let (mut placed, mut requests) = (Vec::new(), BTreeMap::new());
    for (id, variable) in module.variables.iter() {
        let Some(resource) = variable.resource() else { continue };
        let (file, is_used) = ((resource.class(), resource.register.space), reaches[id] > 0);
        if options.fxc_limits && is_used && model < Model(6, 0) {
            check_as_fxc(variable, resource, targets)?;
        }
        match resource.register.index.map(u64::from) {
            _ if resource.heap || resource.kind == ResourceKind::PushConstants => {}
            Some(first) if is_used || options.reserve_unused_registers => {
                taken.entry(file).or_default().take(first, first + length(resource));
                let reach = if model < Model(5, 1) { reaches[id] } else { length(resource) };
                placed.extend((is_used && resource.slot.is_none()).then_some((
                    file,
                    first,
                    first + reach,
                    id,
                )));
            }
            None if is_used || resource.owner.is_some() && model < Model(6, 0) => {
                let key = (Turn::of(resource, model), resource.owner.unwrap_or(id), file);
                let request =
                    requests.entry(key).or_insert(Request { members: Vec::new(), length: 0, reach: 0 });
                request.members.push((id, request.length));
                request.reach = if is_used { request.length + reaches[id] } else { request.reach };
                request.length += length(resource);
            }
            _ => {}
        }
    }
    if !options.share_registers {
        // Bindless code views one table as several types.
        placed.retain(|&(.., id)| {
            model < Model(6, 0) || module.variables[id].resource().is_some_and(|found| found.count.is_none())
        });
        sort(&mut placed);
        // Before model 4, an array of samplers is one variable for each dimension.
        let name = |id| &module.variables[id].name;
        placed.dedup_by(|a, b| model < Model(4, 0) && (a.0, a.1, name(a.3)) == (b.0, b.1, name(b.3)));
        if let Some(pair) = placed.windows(2).find(|pair| pair[0].0 == pair[1].0 && pair[1].1 < pair[0].2) {
            return Err(overlap(&module.variables[pair[0].3], &module.variables[pair[1].3]));
        }
    }

    let mut requests: Vec<_> = requests.into_iter().filter(|(_, request)| request.reach > 0).collect();
    let is_trimmed = |file: File| file.0 == RegisterClass::Sampler && model < Model(5, 1);
    sort_by_key(&mut requests, |((.., file), request)| {
        Reverse(if is_trimmed(*file) { request.reach } else { 0 })
    });
    for ((turn, _, file), request) in requests {
        let length = if is_trimmed(file) || turn == Turn::Implied { request.reach } else { request.length };
        let taken = taken.entry(file).or_default();
        let first = taken.first_gap(length);
        taken.take(first, first + length);
        for (id, offset) in request.members.into_iter().filter(|member| reaches[member.0] > 0) {
            place(&mut module.variables[id], first + offset)?;
        }
    }
    Ok(())
}

/// For each resource, how many of its elements there are up to the last that the code may use.
fn reaches(module: &Module) -> Arena<VariableId, u64> {
    let mut reaches = Arena::filled(0, module.variables.len());
    for function in module.functions.values() {
        for instruction in &function.instructions {
            let operands = function.operands(instruction);
            for id in operands.iter().filter_map(|operand| operand.variable()) {
                let Some(resource) = module.variables[id].resource() else { continue };
                let index =
                    (instruction.op == Op::Element).then(|| module.constants.splat(operands[1])).flatten();
                reaches[id] =
                    index.map_or(u64::MAX, |index| index + 1).min(length(resource)).max(reaches[id]);
            }
        }
    }
    reaches
}

fn place(variable: &mut Variable, register: u64) -> Result<()> {
    let Variable { name, storage: Storage::Resource(resource), position, .. } = variable else {
        unreachable!("only resources wait for registers")
    };
    resource.register.index = u32::try_from(register).ok();
    if resource.register.index.is_none() && resource.slot.is_none() {
        let error = Diagnostic::error(*position, format!("no register is left for `{name}`")).with_code(4509);
        return Err(error
            .with_help("an unbounded array takes all registers that follow it, so give it its own space"));
    }
    Ok(())
}

fn check_as_fxc(variable: &Variable, resource: &Resource, targets: u64) -> Result<()> {
    let complaint = match resource.register.index {
        None if resource.lacks_register => "needs a `register` here",
        Some(index) if resource.writable && u64::from(index) < targets => {
            "has a register that a render target takes"
        }
        _ => return Ok(()),
    };
    Err(Diagnostic::error(variable.position, format!("`{}` {complaint}", variable.name)).with_code(4509))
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
