//! Branches, loops and subroutines.

use prismc_base::{Result, Span};
use prismc_d3d::Keyword;
use prismc_d3d::d3dbc::{File, Instruction, Opcode, Register, Source};
use prismc_ir::{Hint, Label, Op, Type, Value};

use super::Lifter;
use crate::{invalid, limits, require};

/// A construct that hasn't ended.
pub(super) struct Open {
    /// `If`, `Else`, `Loop` or `Rep`.
    opcode: Opcode,
    label: Label,
    /// What a `loop` adds to `aL` after each trip, and what `aL` was before the loop.
    counter: Option<(Value, Value)>,
}

impl Lifter<'_> {
    pub(super) fn flow(&mut self, instruction: &Instruction) -> Result<()> {
        use Opcode::*;
        match instruction.opcode {
            If | IfC => {
                let condition = self.condition(instruction)?;
                let label = self.builder.begin_if(condition, Hint::None);
                self.open.push(Open { opcode: If, label, counter: None });
            }
            Else => {
                let open = self.close(instruction, &[If])?;
                self.open.push(Open { opcode: Else, ..open });
                self.builder.begin_else();
            }
            Loop | Rep => self.begin_loop(instruction)?,
            EndIf => self.close(instruction, &[If, Else]).map(|_| self.builder.end())?,
            EndRep => self.close(instruction, &[Rep]).map(|_| self.builder.end())?,
            EndLoop => {
                let (step, outer) = self.close(instruction, &[Loop])?.counter.expect("a loop has a counter");
                let counter = self.load(Register::LOOP);
                let next = self.builder.binary(Op::IAdd, counter, step);
                self.store(Register::LOOP, next, 0xf);
                self.builder.end();
                self.store(Register::LOOP, outer, 0xf);
            }
            Break | BreakC | BreakP => {
                let open = self.open.iter().rfind(|open| matches!(open.opcode, Loop | Rep));
                let label = open.ok_or_else(|| invalid("`break` is in no loop"))?.label;
                self.conditionally(instruction, |lifter| lifter.builder.exit(label, &[]))?;
            }
            Call | CallNz => {
                let Register { file, index } = instruction.sources[0].register;
                let callee = self
                    .state
                    .labels
                    .get(usize::from(index))
                    .copied()
                    .flatten()
                    .filter(|_| file == File::Label);
                let callee = callee.ok_or_else(|| invalid("there is no such subroutine"))?;
                self.conditionally(instruction, |lifter| lifter.builder.call(callee, &[]))?;
            }
            _ => {
                require(self.open.is_empty(), "`ret` is inside an `if`, a `loop` or a `rep`")?;
                self.builder.return_values(&[]);
            }
        }
        limits::NESTING.check(self.open.len(), Span::NONE)
    }

    fn begin_loop(&mut self, instruction: &Instruction) -> Result<()> {
        let integers = self.integer_constant(instruction.sources.last().expect("its row has one"))?;
        let mut counter = None;
        if instruction.opcode == Opcode::Loop {
            let [start, step] = [1, 2].map(|lane| self.builder.swizzle(integers, &[lane; 4]));
            counter = Some((step, self.load(Register::LOOP)));
            self.store(Register::LOOP, start, 0xf);
        }
        let builder = &mut self.builder;
        let (trips, count, zero) =
            (builder.module.add_local(Type::I32), builder.lane(integers, 0), builder.u32(0));
        builder.store(trips, &[], zero);
        let label = builder.begin_loop(Hint::None);
        let done = builder.load(Type::I32, trips, &[]);
        let is_last = builder.binary(Op::SGe, done, count);
        builder.exit_if(is_last, label);
        let more = builder.with_bits(Op::IAdd, done, 1);
        builder.store(trips, &[], more);
        self.open.push(Open { opcode: instruction.opcode, label, counter });
        Ok(())
    }

    fn close(&mut self, instruction: &Instruction, openers: &[Opcode]) -> Result<Open> {
        let open = self.open.pop().filter(|open| openers.contains(&open.opcode));
        let (name, opener) = (instruction.opcode.name(), openers[0].name());
        open.ok_or_else(|| invalid(format!("this `{name}` belongs to no `{opener}`")))
    }

    fn conditionally(&mut self, instruction: &Instruction, act: impl FnOnce(&mut Self)) -> Result<()> {
        if matches!(instruction.opcode, Opcode::Break | Opcode::Call) {
            act(self);
            return Ok(());
        }
        let condition = self.condition(instruction)?;
        self.builder.begin_if(condition, Hint::None);
        act(self);
        self.builder.end();
        Ok(())
    }

    fn condition(&mut self, instruction: &Instruction) -> Result<Value> {
        let last: &Source = instruction.sources.last().expect("its row has one");
        let lanes = if instruction.opcode.compares() {
            self.compare(instruction)
        } else {
            self.read_condition(last)
        }?;
        Ok(self.builder.lane(lanes, 0))
    }
}
