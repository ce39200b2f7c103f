//! The reachable part of a graph: its edges, its order and its dominators.
//!
//! A declared merge adds an edge from the header to the merge block, which is never taken. It makes the
//! header that block's immediate dominator and makes the block a join, so that the later steps put it after
//! the header's construct with no rule of their own. So does a continue target that several edges reach.

use prismc_base::Arena;

use crate::dominators::immediate_dominators;
use crate::lists::Lists;
use crate::{Block, Graph};

pub(crate) const ENTRY: Block = Block(0);

pub(crate) struct Flow<'a> {
    pub(crate) graph: &'a Graph,
    /// Each real edge once, however many arms share it, and the declared edges besides.
    pub(crate) successors: Lists<Block>,
    pub(crate) predecessors: Lists<Block>,
    /// The reachable blocks in reverse postorder.
    pub(crate) order: Vec<Block>,
    /// The position of each block in `order`.
    rank: Arena<Block, u32>,
    /// The immediate dominator. The entry is its own.
    pub(crate) dominator: Arena<Block, Block>,
}

impl<'a> Flow<'a> {
    pub(crate) fn new(graph: &'a Graph) -> Self {
        let count = graph.block_count();
        let edges = edges(graph);
        let successors = Lists::group(count, edges.iter().copied());
        let predecessors = Lists::group(count, edges.iter().map(|&(from, to)| (to, from)));
        let Search { preorder, postorder: mut order } = search(count, &successors);
        order.reverse();
        let mut rank = Arena::filled(0, count);
        for (position, &block) in order.iter().enumerate() {
            rank[block] = position as u32;
        }
        let dominator = immediate_dominators(count, &preorder, &predecessors);
        Self { graph, successors, predecessors, order, rank, dominator }
    }

    /// A side table with an entry for each block.
    pub(crate) fn table<T: Clone>(&self, value: T) -> Arena<Block, T> {
        Arena::filled(value, self.graph.block_count())
    }

    /// Whether `from` doesn't come before `to`. In a reducible graph, the edges that retreat are back edges.
    pub(crate) fn retreats(&self, from: Block, to: Block) -> bool {
        self.rank[from] >= self.rank[to]
    }

    /// The blocks with an edge that retreats to `block`.
    pub(crate) fn latches(&self, block: Block) -> impl Iterator<Item = Block> {
        self.predecessors[block].iter().copied().filter(move |&from| self.retreats(from, block))
    }
}

/// The edges of reachable blocks. The search takes them in this order, so merge blocks come last in
/// reverse postorder, and the arms keep their order.
fn edges(graph: &Graph) -> Vec<(Block, Block)> {
    let mut arrivals = Arena::filled(0u32, graph.block_count());
    let mut last_source = Arena::filled(None, graph.block_count());
    let mut reached = vec![ENTRY];
    let mut edges = Vec::new();
    let mut next = 0;
    while let Some(&from) = reached.get(next) {
        next += 1;
        for &to in graph.targets(from) {
            if last_source[to].replace(from) != Some(from) {
                edges.push((from, to));
                arrivals[to] += 1;
                reached.extend((arrivals[to] == 1 && to != ENTRY).then_some(to));
            }
        }
    }
    for &header in &reached {
        let Some(declared) = graph.nodes[header].merge else { continue };
        let continuing = declared.continuing().filter(|&block| arrivals[block] > 1);
        let merge = Some(declared.merge()).filter(|&block| arrivals[block] > 0);
        edges.extend(continuing.into_iter().chain(merge).filter(|&to| to != header).map(|to| (header, to)));
    }
    edges.reverse();
    edges
}

struct Search {
    /// Each block, with the block that the search came from.
    preorder: Vec<(Block, Block)>,
    postorder: Vec<Block>,
}

fn search(block_count: usize, successors: &Lists<Block>) -> Search {
    let mut search = Search { preorder: vec![(ENTRY, ENTRY)], postorder: Vec::new() };
    let mut seen = Arena::filled(false, block_count);
    seen[ENTRY] = true;
    let mut stack = vec![(ENTRY, successors[ENTRY].iter())];
    while let Some((block, remaining)) = stack.last_mut() {
        match remaining.find(|&&next| !seen[next]) {
            Some(&next) => {
                seen[next] = true;
                search.preorder.push((next, *block));
                stack.push((next, successors[next].iter()));
            }
            None => {
                search.postorder.push(*block);
                stack.pop();
            }
        }
    }
    search
}
