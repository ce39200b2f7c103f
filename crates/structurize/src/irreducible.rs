//! Gives each loop that has several entries one header, a dispatcher.
//!
//! Shrink the dominator subtree of each block to a point, and look at the edges between siblings. The graph
//! is reducible exactly if they form no cycle, and each strongly connected set of siblings is one irreducible
//! loop (Sreedhar, Gao and Lee, "Identifying Loops Using DJ Graphs", 1996). The edges that enter such a set,
//! and those that retreat within it, now set a variable and go to a new block that switches on it:
//!
//! ```text
//!        entry                entry
//!       ╱     ╲           v=0 │   │ v=1
//!      a ◄───► b            dispatch ◄──╮
//!                            │    │     │ v=0
//!                            a ─► b ────╯
//! ```
//!
//! Forward edges stay as they are, and so does every natural loop, inside the set or outside it. One sweep
//! finds all sets, however they nest.

use prismc_base::{Arena, Id};

use crate::flow::{ENTRY, Flow};
use crate::graph::Origin;
use crate::lists::Lists;
use crate::{Block, Contents, Dispatcher, Graph, Terminator};

/// The reducible form of the graph, if it isn't reducible as it is.
pub(crate) fn add_dispatchers(flow: &Flow<'_>) -> Option<Graph> {
    if !flow.order.iter().any(|&block| flow.latches(block).next().is_some()) {
        return None;
    }
    let edges = sibling_edges(flow);
    if edges.iter().all(|edge| !flow.retreats(edge.sibling, edge.to)) {
        return None;
    }
    let (cycle, cycle_count) = cycles(flow, &edges);
    let is_redirected = |edge: &&Edge| {
        cycle[edge.to].is_some()
            && (cycle[edge.sibling] != cycle[edge.to] || flow.retreats(edge.sibling, edge.to))
    };
    let redirected = edges.iter().filter(is_redirected).map(|edge| (edge.from, edge.to));
    let redirected = Lists::group(flow.graph.block_count(), redirected);

    let mut rewrite = Rewrite::new(flow, cycle, cycle_count);
    for &block in &flow.order {
        rewrite.redirect(block, &redirected[block]);
    }
    Some(rewrite.finish())
}

/// An edge that enters the dominator subtree of `to`.
struct Edge {
    from: Block,
    to: Block,
    /// The sibling of `to` that dominates `from`, or else their parent.
    sibling: Block,
}

fn sibling_edges(flow: &Flow<'_>) -> Vec<Edge> {
    let children = flow.order[1..].iter().map(|&block| (flow.dominator[block], block));
    let children = Lists::group(flow.graph.block_count(), children);
    let mut depth = flow.table(0);
    for &block in &flow.order[1..] {
        depth[block] = depth[flow.dominator[block]] + 1;
    }
    let (mut edges, mut ancestors, mut stack) = (Vec::new(), Vec::new(), vec![ENTRY]);
    while let Some(from) = stack.pop() {
        ancestors.truncate(depth[from]);
        ancestors.push(from);
        stack.extend_from_slice(&children[from]);
        for &to in &flow.successors[from] {
            let sibling = ancestors.get(depth[to]).copied().unwrap_or(from);
            edges.extend((sibling != to).then_some(Edge { from, to, sibling }));
        }
    }
    edges
}

/// Numbers the strongly connected sets of more than one sibling. This is the second half of Kosaraju's
/// algorithm, for which the search behind `flow.order` was the first.
fn cycles(flow: &Flow<'_>, edges: &[Edge]) -> (Arena<Block, Option<Dispatcher>>, usize) {
    let sources = Lists::group(flow.graph.block_count(), edges.iter().map(|edge| (edge.to, edge.sibling)));
    let (mut cycle, mut count) = (flow.table(None), 0);
    let mut seen = flow.table(false);
    let mut members = Vec::new();
    for &first in &flow.order {
        if std::mem::replace(&mut seen[first], true) {
            continue;
        }
        members.clear();
        members.push(first);
        let mut next = 0;
        while let Some(&member) = members.get(next) {
            next += 1;
            members.extend(
                sources[member].iter().filter(|&&source| !std::mem::replace(&mut seen[source], true)),
            );
        }
        if members.len() > 1 {
            members.iter().for_each(|&member| cycle[member] = Some(Dispatcher::new(count)));
            count += 1;
        }
    }
    (cycle, count)
}

struct Rewrite {
    graph: Graph,
    cycle: Arena<Block, Option<Dispatcher>>,
    /// Where each dispatcher goes. Its block is added once that is known, and the selections are pointed at
    /// it then.
    targets: Arena<Dispatcher, Vec<Block>>,
    arm: Arena<Block, Option<u32>>,
    /// What the block being redirected does about each of its targets.
    detour: Arena<Block, Detour>,
}

#[derive(Clone, Copy)]
enum Detour {
    None,
    Wanted,
    Through(Block),
}

impl Rewrite {
    fn new(flow: &Flow<'_>, cycle: Arena<Block, Option<Dispatcher>>, cycle_count: usize) -> Self {
        let mut graph = flow.graph.clone();
        // A declared edge can't be redirected, and would be a second entry.
        for node in graph.nodes.values_mut() {
            node.merge.take_if(|merge| merge.blocks().any(|block| cycle[block].is_some()));
        }
        let targets = Arena::filled(Vec::new(), cycle_count);
        Self { graph, cycle, targets, arm: flow.table(None), detour: flow.table(Detour::None) }
    }

    fn redirect(&mut self, from: Block, redirected: &[Block]) {
        redirected.iter().for_each(|&target| self.detour[target] = Detour::Wanted);
        for arm in 0..self.graph.targets(from).len() {
            let target = self.graph.targets(from)[arm];
            let selection = match self.detour[target] {
                Detour::None => continue,
                Detour::Wanted => self.select(target),
                Detour::Through(selection) => selection,
            };
            self.detour[target] = Detour::Through(selection);
            self.graph.targets_mut(from)[arm] = selection;
        }
        redirected.iter().for_each(|&target| self.detour[target] = Detour::None);
    }

    /// Adds a block that selects `target`.
    fn select(&mut self, target: Block) -> Block {
        let dispatcher = self.cycle[target].expect("only edges into a cycle are redirected");
        let targets = &mut self.targets[dispatcher];
        let arm = *self.arm[target].get_or_insert_with(|| {
            targets.push(target);
            targets.len() as u32 - 1
        });
        let selection = self.graph.push(Terminator::Jump(target), Contents::Plain, None);
        self.graph.nodes[selection].origin = Origin::Select { dispatcher, arm, target };
        selection
    }

    fn finish(mut self) -> Graph {
        let first_header = self.graph.block_count();
        for (dispatcher, targets) in self.targets.iter() {
            // An exit crosses an `if` for free, but not a `switch`.
            let terminator = match targets[..] {
                [first, second] => Terminator::Branch(first, second),
                _ => Terminator::Switch(targets),
            };
            let header = self.graph.push(terminator, Contents::Plain, None);
            self.graph.nodes[header].origin = Origin::Dispatch(dispatcher);
        }
        for block in self.graph.nodes.ids() {
            if let Origin::Select { dispatcher, .. } = self.graph.nodes[block].origin {
                self.graph.targets_mut(block)[0] = Block::new(first_header + dispatcher.index());
            }
        }
        self.graph
    }
}
