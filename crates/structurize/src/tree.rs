//! The placement tree, and what the layout asks about its subtrees.
//!
//! It is the dominator tree, except that a block which leaves loops hangs from the header of the outermost
//! of them. Blocks are numbered in preorder, so a subtree is an interval, and counting its edges to some
//! block is a binary search.

use prismc_base::Arena;

use crate::flow::Flow;
use crate::lists::Lists;
use crate::loops::Loops;
use crate::{Block, Contents};

pub(crate) struct Tree {
    pub(crate) parent: Arena<Block, Block>,
    /// In reverse postorder, so that a child jumps only to later ones.
    pub(crate) children: Lists<Block>,
    pub(crate) subtree: Arena<Block, Subtree>,
    /// How many edges arrive at each block, back edges aside.
    pub(crate) arrivals: Arena<Block, u32>,
    /// The positions of each block's predecessors, in ascending order.
    sources: Lists<u32>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Subtree {
    position: u32,
    pub(crate) size: u32,
    pub(crate) has_loop: bool,
    pub(crate) is_convergent: bool,
}

impl Tree {
    pub(crate) fn new(flow: &Flow<'_>, loops: &Loops) -> Self {
        let count = flow.graph.block_count();
        let parent: Arena<Block, Block> =
            loops.left.iter().map(|(block, left)| left.unwrap_or(flow.dominator[block])).collect();
        let children = Lists::group(count, flow.order[1..].iter().map(|&block| (parent[block], block)));

        let mut subtree = flow.table(Subtree::default());
        for &block in flow.order.iter().rev() {
            let is_convergent = flow.graph.nodes[block].contents != Contents::Plain;
            let mut whole = Subtree { position: 0, size: 1, has_loop: loops.is_header[block], is_convergent };
            for &child in &children[block] {
                whole.size += subtree[child].size;
                whole.has_loop |= subtree[child].has_loop;
                whole.is_convergent |= subtree[child].is_convergent;
            }
            subtree[block] = whole;
        }

        let mut preorder = flow.order.clone();
        let mut arrivals = flow.table(0);
        for &block in &flow.order {
            let mut position = subtree[block].position + 1;
            for &child in &children[block] {
                subtree[child].position = position;
                preorder[position as usize] = child;
                position += subtree[child].size;
            }
            arrivals[block] = (flow.predecessors[block].len() - flow.latches(block).count()) as u32;
        }
        let sources = (0..)
            .zip(&preorder)
            .flat_map(|(position, &from)| flow.successors[from].iter().map(move |&to| (to, position)));
        let sources = Lists::group(count, sources);
        Self { parent, children, subtree, arrivals, sources }
    }

    /// How many edges go from the subtree of `root` to `target`.
    pub(crate) fn edges_to(&self, root: Block, target: Option<Block>) -> usize {
        let Some(target) = target else { return 0 };
        let (Subtree { position, size, .. }, sources) = (self.subtree[root], &self.sources[target]);
        sources.partition_point(|&source| source < position + size)
            - sources.partition_point(|&source| source < position)
    }

    /// The sibling whose subtree holds all but one of the edges that arrive at `block`, if the other one comes
    /// from their parent.
    pub(crate) fn sole_feeder(&self, block: Block) -> Option<Block> {
        let parent = self.parent[block];
        let [first, second, ..] = self.sources[block] else { return None };
        let siblings = &self.children[parent];
        let before = siblings.partition_point(|&sibling| self.subtree[sibling].position <= second);
        let feeder = *siblings[..before].last()?;
        let holds_the_rest = self.edges_to(feeder, Some(block)) + 1 == self.arrivals[block] as usize;
        (first == self.subtree[parent].position && feeder != block && holds_the_rest).then_some(feeder)
    }
}
