//! Groups the arms of a switch into cases, and tells fall-through from the code after the switch.

use prismc_base::Arena;

use super::Facts;
use crate::{Block, Merge};

pub(super) struct Case {
    pub(super) target: Block,
    pub(super) arms: Vec<u32>,
    /// The target of the next case, if this one runs on into it.
    pub(super) falls_into: Option<Block>,
    is_fallen_into: bool,
}

/// The cases of `switch`, in order. Those that are fallen into are taken out of `followers`, and a case that
/// is really the rest of the program is put in. `next` is where control goes after the followers.
pub(super) fn arrange(
    facts: Facts<'_>,
    switch: Block,
    followers: &mut Vec<Block>,
    next: Option<Block>,
    positions: &mut Arena<Block, u32>,
) -> Vec<Case> {
    let Facts { flow, loops, tree } = facts;
    let declared = match flow.graph.nodes[switch].merge {
        Some(Merge::Selection { merge }) => Some(merge),
        _ => None,
    };
    let mut cases = Cases::new(flow.graph.targets(switch), positions);
    let is_own =
        |block: Block| block != switch && tree.parent[block] == switch && loops.left[block].is_none();
    // Whatever follows the switch stands between the other cases and `next`.
    let may_follow = |block: Block| tree.edges_to(block, next) == tree.edges_to(switch, next);

    if followers.is_empty() {
        let is_the_rest = |block: Block| 2 * tree.subtree[block].size > tree.subtree[switch].size;
        let targets = cases.list.iter().map(|case| case.target);
        followers.extend(targets.filter(|&block| {
            is_own(block) && tree.arrivals[block] == 1 && is_the_rest(block) && may_follow(block)
        }));
    }
    let last = followers.last().copied();
    followers.retain(|&follower| {
        // Lanes that fall into a case need not meet those that start there, but they do meet after the switch.
        let must_follow = match declared {
            Some(merge) => follower == merge,
            None => tree.subtree[follower].is_convergent || (Some(follower) == last && may_follow(follower)),
        };
        let feeder = tree.sole_feeder(follower).filter(|&feeder| is_own(feeder));
        must_follow || !feeder.is_some_and(|feeder| cases.chain(feeder, follower, tree.arrivals[feeder] == 1))
    });
    cases.into_order()
}

struct Cases<'a> {
    /// In the order of their first arms.
    list: Vec<Case>,
    /// Where each target stands in `list`. All switches share the table, so other blocks have stale entries.
    positions: &'a mut Arena<Block, u32>,
}

impl<'a> Cases<'a> {
    fn new(targets: &[Block], positions: &'a mut Arena<Block, u32>) -> Self {
        let mut cases = Self { list: Vec::new(), positions };
        for (&target, arm) in targets.iter().zip(0..) {
            match cases.find(target) {
                Some(position) => cases.list[position].arms.push(arm),
                None => {
                    cases.positions[target] = cases.list.len() as u32;
                    cases.list.push(Case {
                        target,
                        arms: vec![arm],
                        falls_into: None,
                        is_fallen_into: false,
                    });
                }
            }
        }
        cases
    }

    fn find(&self, target: Block) -> Option<usize> {
        let position = self.positions[target] as usize;
        (self.list.get(position)?.target == target).then_some(position)
    }

    /// Lets `from` fall into `to`, if the code of `from` stands in a case that has no such plan yet.
    fn chain(&mut self, from: Block, to: Block, is_from_in_place: bool) -> bool {
        let (Some(first), Some(second)) = (self.find(from), self.find(to)) else { return false };
        let can_fall =
            (is_from_in_place || self.list[first].is_fallen_into) && self.list[first].falls_into.is_none();
        if can_fall {
            self.list[first].falls_into = Some(to);
            self.list[second].is_fallen_into = true;
        }
        can_fall
    }

    /// The order of the arms, with the default last, as far as fall-through allows.
    fn into_order(mut self) -> Vec<Case> {
        let mut ordered = Vec::with_capacity(self.list.len());
        for head in (1..self.list.len()).chain([0]) {
            let mut current = Some(head).filter(|_| !self.list[head].is_fallen_into);
            while let Some(index) = current {
                let case = &mut self.list[index];
                let falls_into = case.falls_into;
                ordered.push(Case { arms: std::mem::take(&mut case.arms), ..*case });
                current = falls_into.and_then(|target| self.find(target));
            }
        }
        ordered
    }
}
