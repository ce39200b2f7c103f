//! The loop nest of a reducible graph, and the blocks that come after each loop.
//!
//! Loops are found from the inside out, and each is shrunk into its header with union-find (Tarjan, "Testing
//! Flow Graph Reducibility", 1974). A loop holds the blocks that reach its back edges, and no more, unless it
//! is declared: then it holds all that its header dominates and its merge block doesn't.

use prismc_base::Arena;

use crate::flow::Flow;
use crate::lists::Lists;
use crate::{Block, Merge};

pub(crate) struct Loops {
    pub(crate) is_header: Arena<Block, bool>,
    /// The header of the innermost loop around each block, not counting a loop that the block heads.
    pub(crate) enclosing: Arena<Block, Option<Block>>,
    /// The header of the outermost loop that holds a block's immediate dominator but not the block.
    pub(crate) left: Arena<Block, Option<Block>>,
}

impl Loops {
    pub(crate) fn new(flow: &Flow<'_>) -> Self {
        let mut loops =
            Self { is_header: flow.table(false), enclosing: flow.table(None), left: flow.table(None) };
        let declared = declared_members(flow);
        let mut shrunk = Shrunk(flow.graph.nodes.ids().collect());
        let (mut body, mut pending) = (Vec::new(), Vec::new());
        for &header in flow.order.iter().rev() {
            pending.extend(flow.latches(header));
            if pending.is_empty() && declared_merge(flow, header).is_none() {
                continue;
            }
            pending.extend_from_slice(&declared[header]);
            while let Some(block) = pending.pop() {
                let member = shrunk.find(block);
                if member != header && loops.enclosing[member].replace(header).is_none() {
                    body.push(member);
                    pending.extend_from_slice(&flow.predecessors[member]);
                }
            }
            body.iter().for_each(|&member| loops.note_left(flow, &mut shrunk, member));
            body.drain(..).for_each(|member| shrunk.0[member] = header);
            loops.is_header[header] = true;
        }
        for &block in &flow.order[1..] {
            if loops.enclosing[block].is_none() {
                loops.note_left(flow, &mut shrunk, block);
            }
        }
        loops
    }

    /// Called when the loops beside `block` are shrunk, and the loop around it isn't yet.
    fn note_left(&mut self, flow: &Flow<'_>, shrunk: &mut Shrunk, block: Block) {
        self.left[block] = Some(shrunk.find(flow.dominator[block])).filter(|&header| self.is_header[header]);
    }
}

/// Maps each block toward the header of the outermost loop found so far that holds it.
struct Shrunk(Arena<Block, Block>);

impl Shrunk {
    fn find(&mut self, mut block: Block) -> Block {
        while self.0[block] != block {
            self.0[block] = self.0[self.0[block]];
            block = self.0[block];
        }
        block
    }
}

fn declared_merge(flow: &Flow<'_>, header: Block) -> Option<Block> {
    match flow.graph.nodes[header].merge {
        Some(Merge::Loop { merge, .. }) => Some(merge),
        _ => None,
    }
}

/// For each declared loop, the blocks for which it is the innermost.
fn declared_members(flow: &Flow<'_>) -> Lists<Block> {
    let mut innermost = flow.table(None);
    for &block in &flow.order[1..] {
        let dominator = flow.dominator[block];
        let enters = declared_merge(flow, dominator).is_some_and(|merge| merge != block);
        innermost[block] = if enters { Some(dominator) } else { innermost[dominator] };
    }
    Lists::group(
        flow.graph.block_count(),
        innermost.iter().filter_map(|(block, &header)| Some((header?, block))),
    )
}
