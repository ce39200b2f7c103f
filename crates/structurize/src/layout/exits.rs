//! Decides what comes after a loop, and what ends each trip.
//!
//! A block that can't reach a back edge belongs after the loop: there the lanes that left on different trips
//! run it together. But a loop can only break to one place, and each further one costs a trampoline. So a few
//! blocks on a way out stay where their edge is, as in `if (found) { index = i; break; }`, provided that they
//! can't tell the difference.

use super::Facts;
use crate::graph::Shape;
use crate::tree::Tree;
use crate::{Block, Contents};

/// The most blocks that stay inside a loop on one way out. Lanes run them one trip after another.
const SHORT_WAY_OUT: u32 = 8;

/// Those of the blocks `outside` the loop of `header` that are written after it.
pub(super) fn loop_followers(
    tree: &Tree,
    header: Block,
    outside: &[Block],
    next: Option<Block>,
) -> Vec<Block> {
    let must_follow = |&block: &Block| {
        let subtree = tree.subtree[block];
        tree.arrivals[block] > 1 || subtree.is_convergent || subtree.has_loop || subtree.size > SHORT_WAY_OUT
    };
    let followers: Vec<_> = outside.iter().copied().filter(must_follow).collect();
    if !followers.is_empty() {
        return followers;
    }
    // One way out may follow for free, unless others need the end of the loop to lead to `next`.
    let edges_to_next = tree.edges_to(header, next);
    let is_free = |&block: &Block| tree.edges_to(block, next) == edges_to_next;
    Vec::from_iter(outside.iter().copied().filter(is_free).max_by_key(|&block| tree.subtree[block].size))
}

/// The block to write as the continuing part of the loop of `header`, if that saves its predecessors an exit
/// from a block. `after` is where the end of the loop leads. In SPIR-V a continuing part must run to its end,
/// so it holds no call.
pub(super) fn continuing(
    Facts { flow, loops, tree }: Facts<'_>,
    header: Block,
    after: Option<Block>,
) -> Option<Block> {
    let mut latches = flow.latches(header);
    let (Some(latch), None) = (latches.next(), latches.next()) else { return None };
    let is_plain = loops.enclosing[latch] == Some(header)
        && !loops.is_header[latch]
        && tree.subtree[latch].size == 1
        && flow.graph.nodes[latch].shape != Shape::Switch
        && flow.graph.nodes[latch].contents != Contents::Call
        && flow.graph.targets(latch).contains(&header)
        && flow.graph.targets(latch).iter().all(|&target| target == header || Some(target) == after);
    // A latch that merely joins the two arms of an `if` is better off in the body, where it sees its values.
    let is_only_join = || {
        let mut joins = tree.children[tree.parent[latch]].iter().filter(|&&child| tree.arrivals[child] > 1);
        tree.arrivals[latch] == 2 && joins.next() == Some(&latch)
    };
    (is_plain && tree.arrivals[latch] > 1 && !is_only_join()).then_some(latch)
}
