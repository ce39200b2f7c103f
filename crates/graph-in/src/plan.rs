//! Where each block's values are visible, and how long each local must live.
//!
//! A local is declared in the innermost region that holds all its uses. Otherwise every construct around it
//! would carry it, and building SSA would cost the count of locals times the count of jumps.

use prismc_base::{Arena, Id, Result};
use prismc_ir::{Module, Type, VariableId};
use prismc_structurize::{Block, Dispatcher, Graph, Kind, Lists, Program, Step, Test, structurize};

prismc_base::id! {
    /// A step, by how many come before it.
    pub(crate) struct StepId
}

pub struct Plan {
    pub(crate) program: Program,
    blocks: Arena<Block, Placed>,
    dispatchers: Arena<Dispatcher, Stretch>,
    locals: Vec<(Type, Purpose)>,
}

/// The variables of one expansion of a function. A variable is declared only once, so no two expansions share one.
#[derive(Clone, Copy)]
pub struct Locals(VariableId);

impl Locals {
    /// The variable for a number that the plan gave out.
    pub fn get(self, number: u32) -> VariableId {
        VariableId(self.0.0 + number)
    }
}

/// The positions of a first and a last step.
#[derive(Clone, Copy)]
struct Stretch {
    first: usize,
    last: usize,
}

impl Stretch {
    const EMPTY: Stretch = Stretch { first: usize::MAX, last: 0 };

    fn include(&mut self, position: usize) {
        *self = Stretch { first: self.first.min(position), last: self.last.max(position) };
    }
}

#[derive(Clone, Copy)]
struct Placed {
    /// From the block's code to the end of its region.
    scope: Stretch,
    /// From the block's code to the last use of one of its values.
    uses: Stretch,
    /// The block's code, and the edges that arrive at it.
    arrivals: Stretch,
}

#[derive(Clone, Copy)]
enum Purpose {
    Phi(Block),
    Escape(Block),
    Dispatch(Dispatcher),
}

impl Plan {
    pub fn new(graph: &Graph) -> Result<Plan> {
        let program = structurize(graph)?;
        let unplaced = Placed { scope: Stretch::EMPTY, uses: Stretch::EMPTY, arrivals: Stretch::EMPTY };
        let mut blocks = Arena::filled(unplaced, graph.block_count());
        let mut dispatchers = Arena::filled(Stretch::EMPTY, program.dispatcher_count);
        // The blocks of the open regions, with `None` before those of each.
        let mut in_scope: Vec<Option<Block>> = Vec::new();
        for (position, step) in program.steps.iter().enumerate() {
            if ends_region(step) {
                while let Some(Some(block)) = in_scope.pop() {
                    blocks[block].scope.last = position;
                }
            }
            match *step {
                Step::Code(block) => {
                    blocks[block].scope = Stretch { first: position, last: usize::MAX };
                    blocks[block].uses.include(position);
                    blocks[block].arrivals.include(position);
                    in_scope.push(Some(block));
                }
                Step::Edge { to, via, .. } => {
                    let arrivals = &mut blocks[to].arrivals;
                    arrivals.include(position);
                    // The values go round the dispatcher's loop, before which its variable is first set.
                    arrivals.first =
                        via.map_or(arrivals.first, |via| arrivals.first.min(dispatchers[via].first));
                }
                Step::Select { dispatcher, .. } => dispatchers[dispatcher].include(position),
                Step::Open(
                    _,
                    Kind::If(Test::Variable(dispatcher)) | Kind::Switch(Test::Variable(dispatcher)),
                ) => dispatchers[dispatcher].include(position),
                _ => {}
            }
            in_scope.extend(starts_region(step).then_some(None));
        }
        Ok(Plan { program, blocks, dispatchers, locals: Vec::new() })
    }

    /// A reader never lifts a block that isn't reachable, and may ignore all that is in it.
    pub fn is_reachable(&self, block: Block) -> bool {
        self.blocks[block].scope.first != Stretch::EMPTY.first
    }

    /// Whether the values of `defined` can be used as they are in `used`, and on the edges that leave it.
    pub fn is_visible(&self, defined: Block, used: Block) -> bool {
        let scope = self.blocks[defined].scope;
        (scope.first..scope.last).contains(&self.blocks[used].scope.first)
    }

    /// Notes that a value of `defined` is used in `used`, and returns whether it escapes its region to get there.
    /// A phi uses each of its inputs in the block that the input comes from.
    pub fn note_use(&mut self, defined: Block, used: Block) -> bool {
        let escapes =
            self.is_reachable(defined) && self.is_reachable(used) && !self.is_visible(defined, used);
        if escapes {
            let position = self.blocks[used].scope.first;
            self.blocks[defined].uses.include(position);
        }
        escapes
    }

    /// Numbers a local for a value of `defined` that escapes. The reader stores the value as soon as it has it, and loads
    /// it wherever it [isn't visible](Self::is_visible).
    pub fn escape_local(&mut self, defined: Block, ty: Type) -> u32 {
        self.local(ty, Purpose::Escape(defined))
    }

    /// Numbers a local for a phi of `block`.
    pub fn phi_local(&mut self, block: Block, ty: Type) -> u32 {
        self.local(ty, Purpose::Phi(block))
    }

    /// Makes the locals that have been numbered, for one expansion.
    pub fn add_locals(&self, module: &mut Module) -> Locals {
        let first = module.variables.next_id();
        self.locals.iter().for_each(|&(ty, _)| _ = module.add_local(ty));
        Locals(first)
    }

    pub(crate) fn dispatch_locals(&self, module: &mut Module) -> Arena<Dispatcher, VariableId> {
        self.dispatchers.ids().map(|_| module.add_local(Type::I32)).collect()
    }

    fn local(&mut self, ty: Type, purpose: Purpose) -> u32 {
        self.locals.push((ty, purpose));
        self.locals.len() as u32 - 1
    }

    /// The locals to declare before each step, which is the first of their region.
    pub(crate) fn declarations(
        &self,
        locals: Locals,
        dispatch: &Arena<Dispatcher, VariableId>,
    ) -> Lists<VariableId, StepId> {
        let dispatch = dispatch.iter().map(|(dispatcher, &local)| (local, Purpose::Dispatch(dispatcher)));
        let own = (0..).zip(&self.locals).map(|(number, &(_, purpose))| (locals.get(number), purpose));
        let lives = own.chain(dispatch).map(|(local, purpose)| match purpose {
            Purpose::Phi(block) => (self.blocks[block].arrivals, local),
            Purpose::Escape(block) => (self.blocks[block].uses, local),
            Purpose::Dispatch(dispatcher) => (self.dispatchers[dispatcher], local),
        });
        let lives: Vec<_> = lives.filter(|(life, _)| life.first <= life.last).collect();
        let step_count = self.program.steps.len();
        let ending =
            Lists::group(step_count, lives.iter().map(|(life, _)| StepId::new(life.last)).zip(0u32..));

        let mut declarations: Vec<_> = lives.iter().map(|&(_, local)| (StepId(0), local)).collect();
        let mut region_starts = vec![0];
        for (position, step) in self.program.steps.iter().enumerate() {
            for &number in &ending[StepId::new(position)] {
                let (life, _) = lives[number as usize];
                let holding = region_starts.partition_point(|&start| start <= life.first);
                declarations[number as usize].0 = StepId::new(region_starts[holding - 1]);
            }
            region_starts.truncate(region_starts.len() - usize::from(ends_region(step)));
            region_starts.extend(starts_region(step).then_some(position + 1));
        }
        Lists::group(step_count, declarations)
    }
}

fn starts_region(step: &Step) -> bool {
    matches!(step, Step::Open(..) | Step::Else | Step::Continuing | Step::Case(_))
}

fn ends_region(step: &Step) -> bool {
    matches!(step, Step::End | Step::Else | Step::Continuing | Step::Case(_))
}
