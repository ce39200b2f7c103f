//! Immediate dominators, by the simple form of Lengauer and Tarjan's algorithm ("A Fast Algorithm for
//! Finding Dominators in a Flowgraph", 1979). The iterative algorithms are shorter, but quadratic on a
//! long chain of jumps to one exit.
//!
//! Everything here is indexed by preorder number.

use prismc_base::Arena;

use crate::Block;
use crate::flow::ENTRY;
use crate::lists::Lists;

const NONE: u32 = u32::MAX;

/// `preorder` pairs each reachable block with its parent in a depth-first search.
pub(crate) fn immediate_dominators(
    block_count: usize,
    preorder: &[(Block, Block)],
    predecessors: &Lists<Block>,
) -> Arena<Block, Block> {
    let mut number = Arena::filled(0, block_count);
    for (index, &(block, _)) in preorder.iter().enumerate() {
        number[block] = index as u32;
    }
    let mut forest = Forest::new(preorder.len());
    let mut dominator = vec![Dominator::Is(0); preorder.len()];
    // Linked lists of the vertices that each vertex semidominates.
    let (mut first_waiting, mut next_waiting) = (vec![NONE; preorder.len()], vec![NONE; preorder.len()]);
    for (vertex, &(block, parent)) in preorder.iter().enumerate().skip(1).rev() {
        let parent = number[parent];
        let candidates = predecessors[block].iter().map(|&from| forest.lowest(number[from]).semidominator);
        let semidominator = candidates.fold(parent, u32::min);
        forest.link(vertex as u32, parent, semidominator);
        next_waiting[vertex] = std::mem::replace(&mut first_waiting[semidominator as usize], vertex as u32);

        let mut waiting = std::mem::replace(&mut first_waiting[parent as usize], NONE);
        while waiting != NONE {
            let lowest = forest.lowest(waiting);
            let is_deferred = lowest.semidominator < parent;
            dominator[waiting as usize] =
                if is_deferred { Dominator::SameAs(lowest.vertex) } else { Dominator::Is(parent) };
            waiting = next_waiting[waiting as usize];
        }
    }
    let mut result = Arena::filled(ENTRY, block_count);
    for (&(block, _), dominator) in preorder.iter().zip(dominator) {
        result[block] = match dominator {
            Dominator::Is(vertex) => preorder[vertex as usize].0,
            Dominator::SameAs(vertex) => result[preorder[vertex as usize].0],
        };
    }
    result
}

#[derive(Clone, Copy)]
enum Dominator {
    Is(u32),
    /// The same as that of an earlier vertex.
    SameAs(u32),
}

#[derive(Clone, Copy)]
struct Label {
    vertex: u32,
    semidominator: u32,
}

/// The part of the search tree that is done, with compressed paths.
struct Forest {
    ancestor: Vec<u32>,
    label: Vec<Label>,
    path: Vec<u32>,
}

impl Forest {
    fn new(size: usize) -> Self {
        let label = (0..size as u32).map(|vertex| Label { vertex, semidominator: vertex }).collect();
        Self { ancestor: vec![NONE; size], label, path: Vec::new() }
    }

    fn link(&mut self, vertex: u32, parent: u32, semidominator: u32) {
        self.ancestor[vertex as usize] = parent;
        self.label[vertex as usize].semidominator = semidominator;
    }

    /// The vertex with the lowest semidominator on the path from `vertex` up to just below its root.
    fn lowest(&mut self, vertex: u32) -> Label {
        let mut current = vertex;
        while self.ancestor[current as usize] != NONE {
            self.path.push(current);
            current = self.ancestor[current as usize];
        }
        let root = current;
        if let Some(top) = self.path.pop() {
            let mut best = self.label[top as usize];
            while let Some(below) = self.path.pop() {
                let label = &mut self.label[below as usize];
                best = if best.semidominator < label.semidominator { best } else { *label };
                *label = best;
                self.ancestor[below as usize] = root;
            }
        }
        self.label[vertex as usize]
    }
}
