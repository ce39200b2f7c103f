//! Walks the placement tree and writes the program.
//!
//! The scheme is Ramsey's ("Beyond Relooper", 2022). A block that one edge arrives at is written in place of
//! that edge. The others *follow* their parent's construct, each behind the end of a block that the jumps to
//! it leave:
//!
//! ```text
//!     parent; block { block { if … else … } first } second
//! ```
//!
//! The end of the `if` leads to the first follower too, so the innermost block is never needed, and a graph
//! that came from structured code needs none. Each task knows the block that comes `next` if it just ends,
//! and writes no jump to that one.

mod cases;
mod exits;
mod writer;

use prismc_base::Arena;

use crate::flow::{ENTRY, Flow};
use crate::graph::{Origin, Shape};
use crate::loops::Loops;
use crate::tree::Tree;
use crate::{Block, Kind, Program, Step, Test};
use writer::Writer;

/// From this depth on, a flat program counts for more than a tidy one, since every target limits nesting.
const DEEP: usize = 16;

pub(crate) fn layout(flow: &Flow<'_>, loops: &Loops, tree: &Tree) -> Program {
    let place = tree.arrivals.values().map(|&count| if count == 1 { Place::Edge } else { Place::Follower });
    let mut layout = Layout {
        facts: Facts { flow, loops, tree },
        place: place.collect(),
        writer: Writer::new(flow.graph.block_count()),
        planned: Vec::new(),
        case_positions: flow.table(0),
    };
    let mut stack = vec![Task::Subtree { root: ENTRY, next: None }];
    while let Some(task) = stack.pop() {
        layout.run(task);
        stack.extend(layout.planned.drain(..).rev());
    }
    layout.writer.finish()
}

#[derive(Clone, Copy)]
struct Facts<'a> {
    flow: &'a Flow<'a>,
    loops: &'a Loops,
    tree: &'a Tree,
}

/// Where a block is written.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    /// In place of the one edge that arrives at it.
    Edge,
    Follower,
    /// As a case that another falls into.
    Case,
    Continuing,
}

enum Task {
    Subtree {
        root: Block,
        next: Option<Block>,
    },
    /// A block and those children that are inside any loop that it heads.
    Inside {
        block: Block,
        next: Option<Block>,
    },
    Terminator {
        block: Block,
        next: Option<Block>,
    },
    Edge {
        from: Block,
        to: Block,
        next: Option<Block>,
    },
    Continuing {
        latch: Block,
        header: Block,
    },
    OpenBlock {
        after: Block,
    },
    Close,
    Step(Step),
}

struct Layout<'a> {
    facts: Facts<'a>,
    place: Arena<Block, Place>,
    writer: Writer,
    /// What the running task leaves to do, in order.
    planned: Vec<Task>,
    /// Room for [`cases::arrange`] to work in.
    case_positions: Arena<Block, u32>,
}

impl Layout<'_> {
    fn run(&mut self, task: Task) {
        match task {
            Task::Subtree { root, next } if self.facts.loops.is_header[root] => self.write_loop(root, next),
            Task::Subtree { root: block, next } | Task::Inside { block, next } => {
                self.write_inside(block, next)
            }
            Task::Terminator { block, next } => self.write_terminator(block, next),
            Task::Edge { from, to, next } => self.write_edge(from, to, next),
            Task::Continuing { latch, header } => self.write_continuing(latch, header),
            Task::OpenBlock { after } => _ = self.writer.open(Kind::Block, Some(after)),
            Task::Close => self.writer.close(),
            Task::Step(step) => self.writer.step(step),
        }
    }

    /// Opens a block for each follower, has `construct` plan what they follow, and plans them.
    fn followed_by(
        &mut self,
        followers: &[Block],
        next: Option<Block>,
        construct: impl FnOnce(&mut Self, Option<Block>),
    ) {
        for &follower in followers.iter().rev() {
            self.place[follower] = Place::Follower;
            self.writer.open(Kind::Block, Some(follower));
        }
        construct(self, followers.first().copied().or(next));
        for (index, &root) in followers.iter().enumerate() {
            self.planned.extend([
                Task::Close,
                Task::Subtree { root, next: followers.get(index + 1).copied().or(next) },
            ]);
        }
    }

    fn write_loop(&mut self, header: Block, next: Option<Block>) {
        let Facts { loops, tree, .. } = self.facts;
        let is_outside =
            |&child: &Block| loops.left[child].is_some() && self.place[child] != Place::Continuing;
        let outside: Vec<_> = tree.children[header].iter().copied().filter(is_outside).collect();
        let followers = exits::loop_followers(tree, header, &outside, next);
        self.followed_by(&followers, next, |layout, after| {
            let latch = exits::continuing(layout.facts, header, after);
            let is_input = layout.origin(header) == Origin::Input;
            let tests_last = latch.is_some_and(|latch| layout.facts.flow.graph.targets(latch).len() == 2);
            let kind = Kind::Loop { header: is_input.then_some(header), tests_last };
            let construct = layout.writer.open(kind, after);
            layout.writer.continue_at(latch.unwrap_or(header), construct);
            layout.planned.push(Task::Inside { block: header, next: latch.or(Some(header)) });
            if let Some(latch) = latch {
                layout.place[latch] = Place::Continuing;
                layout.planned.push(Task::Continuing { latch, header });
            }
            layout.planned.push(Task::Close);
        });
    }

    fn write_continuing(&mut self, latch: Block, header: Block) {
        self.writer.step(Step::Continuing);
        self.write_code(latch);
        let targets = self.facts.flow.graph.targets(latch);
        targets.iter().for_each(|&target| self.hand_over(latch, target));
        if let [first, _] = *targets {
            self.writer.step(Step::RepeatIf { block: latch, arm: u32::from(first != header) });
        }
    }

    fn write_inside(&mut self, block: Block, next: Option<Block>) {
        self.write_code(block);
        let Facts { flow, loops, tree } = self.facts;
        let follows = |&child: &Block| self.place[child] == Place::Follower && loops.left[child].is_none();
        let mut followers: Vec<_> = tree.children[block].iter().copied().filter(follows).collect();
        if flow.graph.nodes[block].shape == Shape::Switch {
            let shallow_next = next.filter(|_| self.writer.depth < DEEP);
            let cases =
                cases::arrange(self.facts, block, &mut followers, shallow_next, &mut self.case_positions);
            self.followed_by(&followers, next, |layout, after| layout.write_switch(block, &cases, after));
        } else if followers.is_empty() && flow.graph.nodes[block].shape == Shape::Branch {
            self.write_open_branch(block, next);
        } else {
            self.followed_by(&followers, next, |layout, next| {
                layout.planned.push(Task::Terminator { block, next })
            });
        }
    }

    fn write_terminator(&mut self, from: Block, next: Option<Block>) {
        match *self.facts.flow.graph.targets(from) {
            [] => self.writer.step(Step::Leave(from)),
            [to] => self.write_edge(from, to, next),
            [first, second, ..] => {
                self.writer.open(Kind::If(self.test(from)), next);
                let arm = |to| Task::Edge { from, to, next };
                self.planned.extend([arm(first), Task::Step(Step::Else), arm(second), Task::Close]);
            }
        }
    }

    /// Writes a branch whose arms don't meet again under it. If the smaller arm doesn't run on to `next`, the
    /// larger needs no `else`, which keeps a row of early exits flat.
    fn write_open_branch(&mut self, from: Block, next: Option<Block>) {
        let tree = self.facts.tree;
        let [first, second] = *self.facts.flow.graph.targets(from) else {
            unreachable!("a branch has two arms")
        };
        let weigh = |to: Block| match self.is_in_place(from, to) {
            true => (tree.subtree[to].size, tree.edges_to(to, next) > 0),
            false => (0, Some(to) == next),
        };
        let is_first_smaller = weigh(first) <= weigh(second);
        let (smaller, larger) = if is_first_smaller { (first, second) } else { (second, first) };
        let (_, runs_on) = weigh(smaller);
        if runs_on && self.writer.depth < DEEP {
            return self.write_terminator(from, next);
        }
        self.writer.open(Kind::If(self.test(from)), None);
        if !is_first_smaller {
            self.writer.step(Step::Else);
        }
        let smaller = Task::Edge { from, to: smaller, next: None };
        self.planned.extend([smaller, Task::Close, Task::Edge { from, to: larger, next }]);
    }

    fn write_switch(&mut self, from: Block, cases: &[cases::Case], after: Option<Block>) {
        // Control also falls into these cases, so the switch's own edge can't be handed over inside them.
        for target in cases.iter().filter_map(|case| case.falls_into) {
            self.place[target] = Place::Case;
            self.hand_over(from, target);
        }
        self.writer.open(Kind::Switch(self.test(from)), after);
        for case in cases {
            self.planned.push(Task::Step(self.writer.case(case.arms.iter().copied())));
            let next = case.falls_into.or(after);
            let body = match self.place[case.target] {
                Place::Case if self.facts.tree.parent[case.target] == from => {
                    Task::Subtree { root: case.target, next }
                }
                _ => Task::Edge { from, to: case.target, next },
            };
            match case.falls_into {
                Some(after) => self.planned.extend([
                    Task::OpenBlock { after },
                    body,
                    Task::Close,
                    Task::Step(Step::FallThrough),
                ]),
                None => self.planned.push(body),
            }
        }
        self.planned.push(Task::Close);
    }

    fn write_edge(&mut self, from: Block, to: Block, next: Option<Block>) {
        self.hand_over(from, to);
        if self.is_in_place(from, to) {
            self.planned.push(Task::Subtree { root: to, next });
        } else if Some(to) != next {
            self.writer.jump(to);
        }
    }

    fn write_code(&mut self, block: Block) {
        match self.origin(block) {
            Origin::Input => self.writer.step(Step::Code(block)),
            Origin::Select { dispatcher, arm, .. } => self.writer.step(Step::Select { dispatcher, arm }),
            Origin::Dispatch(_) => {}
        }
    }

    /// Writes the step for the edge of the input that starts with this one.
    fn hand_over(&mut self, from: Block, to: Block) {
        let (to, via) = match self.origin(to) {
            Origin::Select { dispatcher, target, .. } => (target, Some(dispatcher)),
            _ => (to, None),
        };
        if self.origin(from) == Origin::Input {
            self.writer.step(Step::Edge { from, to, via });
        }
    }

    fn is_in_place(&self, from: Block, to: Block) -> bool {
        self.place[to] == Place::Edge && !self.facts.flow.retreats(from, to)
    }

    fn test(&self, block: Block) -> Test {
        match self.origin(block) {
            Origin::Dispatch(dispatcher) => Test::Variable(dispatcher),
            _ => Test::Terminator(block),
        }
    }

    fn origin(&self, block: Block) -> Origin {
        self.facts.flow.graph.nodes[block].origin
    }
}
