//! The input: blocks, and where each of them jumps.

use std::ops::Range;

use prismc_base::{Arena, Diagnostic, Id, Result, Span};

prismc_base::id! {
    /// A basic block. The first one is the entry.
    pub struct Block
}

prismc_base::id! {
    /// The header that an irreducible loop is given, and the variable that tells it where to go.
    pub struct Dispatcher
}

/// How a block ends. The position of a target is its *arm*.
#[derive(Clone, Copy, Debug)]
pub enum Terminator<'a> {
    /// A return, a kill, or an end that is never reached.
    Leave,
    Jump(Block),
    /// The targets for true and for false.
    Branch(Block, Block),
    /// The default target, then the target of each case.
    Switch(&'a [Block]),
}

/// What in a block's code limits where it may stand. A block has the greatest that its instructions have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Contents {
    #[default]
    Plain,
    /// A wave operation, a derivative or a barrier, which can tell which other lanes run it.
    Convergent,
    /// A call, which may be convergent, and may never return.
    Call,
}

/// The structure that the input declares for a block. A wrong declaration never changes the paths taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Merge {
    Selection { merge: Block },
    Loop { merge: Block, continuing: Block },
}

impl Merge {
    pub(crate) fn merge(self) -> Block {
        match self {
            Merge::Selection { merge } | Merge::Loop { merge, .. } => merge,
        }
    }

    pub(crate) fn continuing(self) -> Option<Block> {
        match self {
            Merge::Selection { .. } => None,
            Merge::Loop { continuing, .. } => Some(continuing),
        }
    }

    pub(crate) fn blocks(self) -> impl Iterator<Item = Block> {
        std::iter::once(self.merge()).chain(self.continuing())
    }
}

#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub(crate) nodes: Arena<Block, Node>,
    targets: Vec<Block>,
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub(crate) origin: Origin,
    pub(crate) shape: Shape,
    pub(crate) contents: Contents,
    pub(crate) merge: Option<Merge>,
    targets: Range<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Input,
    Dispatch(Dispatcher),
    /// Stands on an edge to `target`, which now goes there by way of a dispatcher.
    Select {
        dispatcher: Dispatcher,
        arm: u32,
        target: Block,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Leave,
    Jump,
    Branch,
    Switch,
}

impl Graph {
    /// Adds the next block. Its targets may be blocks that are added later.
    pub fn push(&mut self, terminator: Terminator<'_>, contents: Contents, merge: Option<Merge>) -> Block {
        let start = self.targets.len() as u32;
        let (shape, targets): (_, &[Block]) = match terminator {
            Terminator::Leave | Terminator::Switch([]) => (Shape::Leave, &[]),
            Terminator::Jump(target) => (Shape::Jump, &[target]),
            Terminator::Branch(first, second) if first == second => (Shape::Jump, &[first]),
            Terminator::Branch(first, second) => (Shape::Branch, &[first, second]),
            Terminator::Switch([first, rest @ ..])
                if merge.is_none() && rest.iter().all(|other| other == first) =>
            {
                (Shape::Jump, &[*first])
            }
            Terminator::Switch(targets) => (Shape::Switch, targets),
        };
        self.targets.extend_from_slice(targets);
        let targets = start..self.targets.len() as u32;
        self.nodes.push(Node { origin: Origin::Input, shape, contents, merge, targets })
    }

    pub fn block_count(&self) -> usize {
        self.nodes.len()
    }

    /// The target of each arm.
    pub fn targets(&self, block: Block) -> &[Block] {
        let Range { start, end } = self.nodes[block].targets;
        &self.targets[start as usize..end as usize]
    }

    pub(crate) fn targets_mut(&mut self, block: Block) -> &mut [Block] {
        let Range { start, end } = self.nodes[block].targets;
        &mut self.targets[start as usize..end as usize]
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.nodes.is_empty() {
            return Err(Diagnostic::error(Span::NONE, "a function has no blocks"));
        }
        for (block, node) in self.nodes.iter() {
            let declared = node.merge.into_iter().flat_map(Merge::blocks);
            let mut named = self.targets(block).iter().copied().chain(declared);
            if let Some(missing) = named.find(|target| target.index() >= self.nodes.len()) {
                let message = format!("block {} jumps to block {}, which doesn't exist", block.0, missing.0);
                return Err(Diagnostic::error(Span::NONE, message));
            }
        }
        Ok(())
    }
}
