//! Groups the arms of a switch into cases, and tells fall-through from the code after the switch.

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
) -> Vec<Case> {
    let Facts { flow, loops, tree } = facts;
    let declared = match flow.graph.nodes[switch].merge {
        Some(Merge::Selection { merge }) => Some(merge),
        _ => None,
    };
    let mut cases = Cases::new(flow.graph.targets(switch));
    let is_own =
        |block: Block| block != switch && tree.parent[block] == switch && loops.left[block].is_none();
    // Whatever follows the switch stands between the other cases and `next`.
    let may_follow = |block: Block| tree.edges_to(block, next) == tree.edges_to(switch, next);

    if followers.is_empty() {
        let is_the_rest = |block: Block| 2 * tree.subtree[block].size > tree.subtree[switch].size;
        let targets = cases.0.iter().map(|case| case.target);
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

/// Sorted by target.
struct Cases(Vec<Case>);

impl Cases {
    fn new(targets: &[Block]) -> Self {
        let mut arms: Vec<(Block, u32)> = targets.iter().copied().zip(0..).collect();
        arms.sort_unstable();
        let case = |arms: &[(Block, u32)]| {
            let (target, arms) = (arms[0].0, arms.iter().map(|arm| arm.1).collect());
            Case { target, arms, falls_into: None, is_fallen_into: false }
        };
        Self(arms.chunk_by(|first, second| first.0 == second.0).map(case).collect())
    }

    fn find(&self, target: Block) -> Option<usize> {
        self.0.binary_search_by_key(&target, |case| case.target).ok()
    }

    /// Lets `from` fall into `to`, if the code of `from` stands in a case that has no such plan yet.
    fn chain(&mut self, from: Block, to: Block, is_from_in_place: bool) -> bool {
        let (Some(first), Some(second)) = (self.find(from), self.find(to)) else { return false };
        let can_fall =
            (is_from_in_place || self.0[first].is_fallen_into) && self.0[first].falls_into.is_none();
        if can_fall {
            self.0[first].falls_into = Some(to);
            self.0[second].is_fallen_into = true;
        }
        can_fall
    }

    /// The order of the arms, with the default last, as far as fall-through allows.
    fn into_order(mut self) -> Vec<Case> {
        let mut heads: Vec<_> = (0..self.0.len()).filter(|&index| !self.0[index].is_fallen_into).collect();
        heads.sort_unstable_by_key(|&index| self.0[index].arms[0].wrapping_sub(1));
        let mut ordered = Vec::with_capacity(self.0.len());
        for head in heads {
            let mut current = Some(head);
            while let Some(index) = current {
                let case = &mut self.0[index];
                let falls_into = case.falls_into;
                ordered.push(Case { arms: std::mem::take(&mut case.arms), ..*case });
                current = falls_into.and_then(|target| self.find(target));
            }
        }
        ordered
    }
}
