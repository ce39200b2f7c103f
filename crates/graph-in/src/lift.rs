//! Builds the constructs of a structurized function.

use prismc_base::{Arena, Id, Result};
use prismc_ir::{Builder, Detail, Hint, Label, Op, Type, Value, Values, VariableId};
use prismc_structurize::{Block, Construct, Dispatcher, Kind, Step, Test};

use crate::plan::StepId;
use crate::{Locals, Plan};

/// What only a reader knows of its blocks. Each method adds to the builder, at the place that it is for.
pub trait Reader<'m> {
    fn builder(&mut self) -> &mut Builder<'m>;

    /// Loads the block's phis from their locals, and adds its instructions but for the terminator.
    fn code(&mut self, block: Block) -> Result<()>;

    /// Stores into the locals of the phis of `to` the inputs that come from `from`.
    fn edge(&mut self, from: Block, to: Block) -> Result<()>;

    /// Adds the terminator of a block that has no targets.
    fn leave(&mut self, block: Block) -> Result<()>;

    /// The condition of the block's branch, or the selector of its switch.
    fn condition(&mut self, block: Block) -> Result<Value>;

    /// The bits that select an arm of the block's switch. Arm 0 is the default, and is never asked for.
    fn case_bits(&self, block: Block, arm: u32) -> u64;

    /// How the source asks for the block's branch or switch to be compiled.
    fn selection_hint(&self, block: Block) -> Hint;

    fn loop_hint(&self, header: Block) -> Hint;
}

impl Plan {
    /// Adds the whole function to the reader's builder, after any parameters.
    pub fn lift<'m>(&self, locals: Locals, reader: &mut dyn Reader<'m>) -> Result<()> {
        let dispatch = self.dispatch_locals(reader.builder().module);
        let declarations = self.declarations(locals, &dispatch);
        let mut lifter = Lifter {
            plan: self,
            reader,
            dispatch,
            labels: Arena::filled(Label(0), self.program.construct_count),
            open: Vec::new(),
        };
        for (position, step) in self.program.steps.iter().enumerate() {
            for &local in &declarations[StepId::new(position)] {
                lifter.reader.builder().effect(Op::Declare, &[local.into()], Detail::None);
            }
            lifter.step(step)?;
        }
        lifter.reader.builder().unreachable();
        Ok(())
    }
}

struct Lifter<'a, 'm> {
    plan: &'a Plan,
    reader: &'a mut dyn Reader<'m>,
    dispatch: Arena<Dispatcher, VariableId>,
    labels: Arena<Construct, Label>,
    open: Vec<Open>,
}

#[derive(Clone, Copy)]
enum Open {
    Switch(Test, Type),
    Other(Label),
}

impl Lifter<'_, '_> {
    fn step(&mut self, step: &Step) -> Result<()> {
        let builder = self.reader.builder();
        match *step {
            Step::Code(block) => self.reader.code(block)?,
            Step::Leave(block) => self.reader.leave(block)?,
            Step::Edge { from, to, .. } => self.reader.edge(from, to)?,
            Step::Select { dispatcher, arm } => {
                let arm = builder.u32(arm);
                builder.store(self.dispatch[dispatcher], &[], arm);
            }
            Step::Open(construct, kind) => self.labels[construct] = self.begin(kind)?,
            Step::Else => builder.begin_else(),
            Step::Continuing => builder.begin_continuing(),
            Step::RepeatIf { block, arm } => self.repeat_if(block, arm)?,
            Step::Case(ref arms) => self.begin_case(self.plan.program.arms(arms)),
            Step::FallThrough => builder.fallthrough(&[]),
            Step::End => {
                self.open.pop();
                builder.end();
            }
            Step::Exit(construct) => builder.exit(self.labels[construct], &[]),
            Step::Continue(construct) => builder.continue_loop(self.labels[construct], &[]),
        }
        Ok(())
    }

    fn begin(&mut self, kind: Kind) -> Result<Label> {
        let label = match kind {
            Kind::If(test) => {
                let (mut condition, hint) = self.test(test)?;
                if let Test::Variable(_) = test {
                    condition = self.reader.builder().with_bits(Op::IEq, condition, 0);
                }
                self.reader.builder().begin_if(condition, hint)
            }
            Kind::Switch(test) => {
                let (selector, hint) = self.test(test)?;
                self.open.push(Open::Switch(test, selector.ty()));
                return Ok(self.reader.builder().begin_switch(selector, hint));
            }
            Kind::Loop { header, tests_last } => {
                let hint = header.map_or(Hint::None, |header| self.reader.loop_hint(header));
                let builder = self.reader.builder();
                let label = builder.begin_loop(hint);
                // No jump leaves a continuing region, so its verdict is acted on at the start of the next trip.
                if tests_last {
                    let at_first = builder.bool(false);
                    let is_done = builder.parameter(Type::BOOL, Some(at_first));
                    builder.exit_if(is_done, label);
                }
                label
            }
            Kind::Block => self.reader.builder().begin_block(),
        };
        self.open.push(Open::Other(label));
        Ok(label)
    }

    fn test(&mut self, test: Test) -> Result<(Value, Hint)> {
        Ok(match test {
            Test::Terminator(block) => (self.reader.condition(block)?, self.reader.selection_hint(block)),
            Test::Variable(dispatcher) => {
                (self.reader.builder().load(Type::I32, self.dispatch[dispatcher], &[]), Hint::None)
            }
        })
    }

    fn repeat_if(&mut self, block: Block, arm: u32) -> Result<()> {
        let Some(&Open::Other(label)) = self.open.last() else { unreachable!("a loop is open") };
        let condition = self.reader.condition(block)?;
        let builder = self.reader.builder();
        let is_done = if arm == 0 { builder.unary(Op::Not, condition) } else { condition };
        builder.continue_loop(label, &[is_done]);
        Ok(())
    }

    /// The default needs none of the constants that share it.
    fn begin_case(&mut self, arms: &[u32]) {
        let Some(&Open::Switch(test, ty)) = self.open.last() else { unreachable!("a switch is open") };
        let constant = |&arm: &u32| {
            let bits = match test {
                Test::Terminator(block) => self.reader.case_bits(block, arm),
                Test::Variable(_) => arm.into(),
            };
            self.reader.builder().bits(ty, bits)
        };
        let constants: Values = arms.iter().take_while(|_| arms[0] != 0).map(constant).collect();
        self.reader.builder().begin_case(&constants);
    }
}
