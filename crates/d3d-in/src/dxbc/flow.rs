//! Constructs and jumps, which map one to one.

use prismc_base::{Result, Span, Stage};
use prismc_d3d::Keyword;
use prismc_d3d::code::{File, Instruction, Opcode};
use prismc_ir::{Detail, Hint, Label, Op, Scalar, Values};
use rustc_hash::FxHashSet;

use super::Lifter;
use super::temps::Mark;
use crate::{invalid, limits, require};

/// A construct that hasn't ended.
pub(super) struct Open {
    /// `If`, `Else`, `Loop` or `Switch`.
    opcode: Opcode,
    label: Label,
    /// What was written after this may differ between the construct's regions.
    mark: Mark,
    /// A switch's cases so far. The default is `None`.
    cases: FxHashSet<Option<u32>>,
    /// Those that wait for the code that they share.
    waiting: Vec<Option<u32>>,
}

impl Lifter<'_, '_> {
    /// `rest` is what follows the instruction.
    pub(super) fn construct(&mut self, instruction: &Instruction, rest: &[Instruction]) -> Result<()> {
        self.settle();
        match instruction.opcode {
            Opcode::If => {
                let condition = self.condition(instruction)?;
                let label = self.builder.begin_if(condition, Hint::None);
                self.enter(Opcode::If, label)
            }
            Opcode::Loop => {
                self.forget_temps();
                let label = self.builder.begin_loop(Hint::None);
                self.enter(Opcode::Loop, label)
            }
            Opcode::Switch => {
                let selector = self.read(&instruction.operands[0], 1, Scalar::I32)?;
                let label = self.builder.begin_switch(selector, Hint::None);
                self.enter(Opcode::Switch, label)
            }
            Opcode::Else => {
                self.end_region(instruction, &[Opcode::If])?.opcode = Opcode::Else;
                self.builder.begin_else();
                Ok(())
            }
            Opcode::Case | Opcode::Default => self.case(instruction, rest.first()),
            Opcode::EndIf => self.leave(instruction, &[Opcode::If, Opcode::Else]),
            Opcode::EndLoop => self.leave(instruction, &[Opcode::Loop]),
            _ => self.leave(instruction, &[Opcode::Switch]),
        }
    }

    fn enter(&mut self, opcode: Opcode, label: Label) -> Result<()> {
        let mark = self.registers.temps.mark();
        self.open.push(Open { opcode, label, mark, cases: FxHashSet::default(), waiting: Vec::new() });
        limits::NESTING.check(self.open.len(), Span::NONE)
    }

    fn leave(&mut self, instruction: &Instruction, openers: &[Opcode]) -> Result<()> {
        self.end_region(instruction, openers)?;
        self.open.pop();
        self.builder.end();
        Ok(())
    }

    fn end_region(&mut self, instruction: &Instruction, openers: &[Opcode]) -> Result<&mut Open> {
        let Some(open) = self.open.last_mut().filter(|open| openers.contains(&open.opcode)) else {
            let (name, opener) = (instruction.opcode.name(), openers[0].name());
            return Err(invalid(format!("this `{name}` belongs to no `{opener}`")));
        };
        self.registers.temps.forget_since(open.mark);
        Ok(open)
    }

    fn case(&mut self, instruction: &Instruction, next: Option<&Instruction>) -> Result<()> {
        let operand = instruction.operands.first();
        require(operand.is_none_or(|operand| operand.file == File::Literal), "a case needs a literal")?;
        let (case, open) =
            (operand.map(|literal| literal.values[0]), self.end_region(instruction, &[Opcode::Switch])?);
        require(open.cases.insert(case), "the switch already has this case")?;
        open.waiting.push(case);
        if next.is_some_and(|next| matches!(next.opcode, Opcode::Case | Opcode::Default)) {
            return Ok(());
        }
        // Cases that share the default's code needn't be named.
        let numbers: Option<Vec<u32>> = std::mem::take(&mut open.waiting).into_iter().collect();
        let constants: Values =
            numbers.into_iter().flatten().map(|number| self.builder.u32(number)).collect();
        self.builder.fallthrough(&[]);
        self.builder.begin_case(&constants);
        Ok(())
    }

    pub(super) fn jump(&mut self, instruction: &Instruction) -> Result<()> {
        use Opcode::*;
        let opcode = instruction.opcode;
        if matches!(opcode, Ret | RetC) {
            self.settle_for_return()
        } else {
            self.settle()
        }
        let is_conditional = matches!(opcode, BreakC | ContinueC | RetC | CallC);
        if is_conditional {
            let condition = self.condition(instruction)?;
            self.builder.begin_if(condition, Hint::None);
        }
        match opcode {
            Break | BreakC => self.builder.exit(self.innermost(instruction, &[Loop, Switch])?, &[]),
            Continue | ContinueC => self.builder.continue_loop(self.innermost(instruction, &[Loop])?, &[]),
            Ret | RetC => self.builder.return_values(&[]),
            _ => {
                let label = instruction.operands[usize::from(is_conditional)].values[0];
                self.builder.call(self.context.subroutine(label)?, &[]);
                self.forget_temps();
            }
        }
        if is_conditional {
            self.builder.end();
        }
        Ok(())
    }

    fn innermost(&self, jump: &Instruction, targets: &[Opcode]) -> Result<Label> {
        let open = self.open.iter().rfind(|open| targets.contains(&open.opcode));
        open.map(|open| open.label).ok_or_else(|| invalid(format!("`{}` is in no loop", jump.opcode.name())))
    }

    pub(super) fn discard(&mut self, instruction: &Instruction) -> Result<()> {
        self.require_stage(Stage::Pixel, instruction)?;
        let condition = self.condition(instruction)?;
        self.builder.effect(Op::Discard, &[condition], Detail::None);
        Ok(())
    }

    /// Stores all that waits, because control is about to branch or merge.
    fn settle(&mut self) {
        self.store_outputs();
        self.registers.temps.save(&mut self.builder);
    }

    /// Only a subroutine's registers are read after it returns.
    pub(super) fn settle_for_return(&mut self) {
        if self.context.is_subroutine { self.settle() } else { self.store_outputs() }
    }

    /// For a place that any register may have changed before.
    fn forget_temps(&mut self) {
        self.registers.temps.forget_since(Mark::default());
        self.open.iter_mut().for_each(|open| open.mark = Mark::default());
    }
}
