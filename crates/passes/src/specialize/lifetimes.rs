//! How long each local matters, so that jumps carry only what may still be read.

use prismc_base::{Arena, Id, sort};
use prismc_ir::{Detail, FunctionId, Label, Module, Op, Storage, VariableId};

use super::{Source, Sources};

#[derive(Clone, Copy, Default)]
struct Lifetime {
    private: bool,
    owner: Option<FunctionId>,
    /// The index of its `Declare`, and the end of the region that holds it.
    declared: Option<(usize, usize)>,
    last_use: usize,
    /// No load runs after the walk has passed this index.
    expiry: usize,
}

/// What a call can change.
#[derive(Default)]
pub(super) struct Effects {
    /// The indices of its own stores to private variables.
    pub(super) private_stores: Vec<usize>,
    pub(super) callees: Vec<FunctionId>,
}

pub(super) struct Lifetimes {
    variables: Arena<VariableId, Lifetime>,
    pub(super) effects: Arena<FunctionId, Effects>,
}

impl Lifetimes {
    pub(super) fn new(module: &Module, sources: &Sources) -> Lifetimes {
        let lifetime = |storage: &Storage| Lifetime {
            private: matches!(storage, Storage::Private),
            ..Lifetime::default()
        };
        let variables = module.variables.values().map(|variable| lifetime(&variable.storage)).collect();
        let mut lifetimes = Lifetimes { variables, effects: Arena::default() };
        for (id, source) in sources.iter() {
            let effects = lifetimes.scan(id, source);
            lifetimes.effects.push(effects);
        }
        lifetimes
    }

    fn scan(&mut self, id: FunctionId, Source { function, outline }: &Source) -> Effects {
        let mut effects = Effects::default();
        let (mut loops, mut region_ends) = (Vec::<Label>::new(), Vec::new());
        for (index, instruction) in function.instructions.iter().enumerate() {
            let op = instruction.op;
            if op == Op::End || op.divides_construct() {
                region_ends.pop();
                loops.pop_if(|label| outline.end(*label) == index);
            }
            if op.opens_construct() || op.divides_construct() {
                region_ends.push(outline.next_marker(index));
                loops.extend((op == Op::Loop).then(|| Label::new(index)));
            }
            if let Detail::Function(callee) = instruction.detail {
                effects.callees.push(callee);
            }
            if !matches!(op, Op::Declare | Op::Load | Op::Store) {
                continue;
            }
            let Some(variable) = function.operands(instruction)[usize::from(op == Op::Store)].variable()
            else {
                continue;
            };
            let lifetime = &mut self.variables[variable];
            (lifetime.owner, lifetime.last_use) = (Some(id), index);
            match op {
                Op::Declare => {
                    lifetime.declared = Some((index, region_ends.last().copied().unwrap_or(usize::MAX)))
                }
                Op::Store if lifetime.private => effects.private_stores.push(index),
                Op::Load => {
                    // A load runs again in each loop that began after the variable did.
                    let began = lifetime.declared.map_or(0, |declared| declared.0 + 1);
                    let outermost = loops.get(loops.partition_point(|label| label.index() < began));
                    lifetime.expiry =
                        lifetime.expiry.max(outermost.map_or(index, |&label| outline.end(label)));
                }
                _ => {}
            }
        }
        sort(&mut effects.callees);
        effects.callees.dedup();
        effects
    }

    /// Whether what a variable holds at a marker of `function` may still be read.
    #[inline]
    pub(super) fn is_live(&self, variable: VariableId, function: FunctionId, marker: usize) -> bool {
        let lifetime = &self.variables[variable];
        let began = lifetime.declared.is_none_or(|declared| declared.0 < marker);
        lifetime.private || lifetime.owner == Some(function) && began && marker < lifetime.expiry
    }

    /// Whether a local is only used in the region of its `Declare`.
    pub(super) fn is_confined(&self, variable: VariableId) -> bool {
        let lifetime = &self.variables[variable];
        lifetime.declared.is_some_and(|(_, region_end)| lifetime.last_use < region_end)
    }
}
