//! Writes steps, and knows for each block which construct to leave in order to get there.

use prismc_base::{Arena, Id};

use crate::{Block, Construct, Kind, Program, Step};

pub(super) struct Writer {
    program: Program,
    open: Vec<Open>,
    route: Arena<Block, Option<Route>>,
    /// A block that nothing leaves is dropped.
    is_needed: Arena<Construct, bool>,
    /// How many of the open constructs are not blocks.
    pub(super) depth: usize,
}

struct Open {
    construct: Construct,
    kind: Kind,
    /// The block that follows the construct, and the route there from outside it.
    after: Option<(Block, Option<Route>)>,
}

#[derive(Clone, Copy)]
enum Route {
    /// Leave an `if` or a block, which takes a flag.
    Skip(Construct),
    /// Leave a loop or a switch, as every target can.
    Break(Construct),
    Continue(Construct),
}

impl Writer {
    pub(super) fn new(block_count: usize) -> Self {
        let route = Arena::filled(None, block_count);
        Self { program: Program::default(), open: Vec::new(), route, is_needed: Arena::default(), depth: 0 }
    }

    pub(super) fn step(&mut self, step: Step) {
        if let Step::Select { dispatcher, .. } = step {
            self.program.dispatcher_count = self.program.dispatcher_count.max(dispatcher.index() + 1);
        }
        self.program.steps.push(step);
    }

    /// The step that starts a case, to be written later.
    pub(super) fn case(&mut self, arms: impl Iterator<Item = u32>) -> Step {
        let start = self.program.arms.len() as u32;
        self.program.arms.extend(arms);
        Step::Case(start..self.program.arms.len() as u32)
    }

    /// Opens a construct whose end leads to `after`. Where the ends of several lead to one block, a jump takes
    /// the innermost loop or switch among them, and else the innermost of any kind.
    pub(super) fn open(&mut self, kind: Kind, after: Option<Block>) -> Construct {
        let construct = self.is_needed.push(kind != Kind::Block);
        let after = after.map(|block| (block, self.route[block]));
        if let Some((block, outer)) = after {
            self.route[block] = match (kind, outer) {
                (Kind::Loop { .. } | Kind::Switch(_), _) => Some(Route::Break(construct)),
                (_, None | Some(Route::Skip(_))) => Some(Route::Skip(construct)),
                (_, Some(Route::Break(_) | Route::Continue(_))) => outer,
            };
        }
        self.depth += usize::from(kind != Kind::Block);
        self.open.push(Open { construct, kind, after });
        self.step(Step::Open(construct, kind));
        construct
    }

    pub(super) fn continue_at(&mut self, block: Block, construct: Construct) {
        self.route[block] = Some(Route::Continue(construct));
    }

    pub(super) fn close(&mut self) {
        let Open { construct, kind, after } = self.open.pop().expect("each close has its open");
        if let Some((block, outer)) = after {
            self.route[block] = outer;
        }
        self.depth -= usize::from(kind != Kind::Block);
        if self.is_needed[construct] {
            self.step(Step::End);
        }
    }

    pub(super) fn jump(&mut self, target: Block) {
        let step = match self.route[target].expect("a jump goes to the end or the start of an open construct")
        {
            Route::Continue(construct) => Step::Continue(construct),
            Route::Skip(construct) | Route::Break(construct) => {
                self.is_needed[construct] = true;
                Step::Exit(construct)
            }
        };
        self.step(step);
    }

    pub(super) fn finish(self) -> Program {
        let Self { mut program, is_needed, .. } = self;
        program.steps.retain(|step| !matches!(*step, Step::Open(construct, _) if !is_needed[construct]));
        program.construct_count = is_needed.len();
        program
    }
}
