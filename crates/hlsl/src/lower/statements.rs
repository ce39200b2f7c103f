//! Statements, as constructs and jumps.

use prismc_base::Result;
use prismc_ir::{Detail, Hint, Label, Op, Values};

use super::Lowering;
use super::places::Place;
use crate::tree::{
    Arm, Block, BranchHint, Case, ExpressionId, LoopHint, LoopTest, Statement, StatementKind, TypeId,
};

/// A longer `else if` ladder is laid out flat, since Direct3D limits nesting.
const MOST_NESTED_ARMS: usize = 24;

/// Where `break` and `continue` lead.
#[derive(Clone, Copy, Default)]
pub(super) struct Jumps {
    leave: Option<Label>,
    repeat: Option<Repeat>,
    /// The first expression of the outermost loop.
    pub(super) looping: Option<ExpressionId>,
}

#[derive(Clone, Copy)]
enum Repeat {
    Loop(Label),
    /// The body of a `do`. The test follows it, where it can still leave the loop.
    Body(Label),
}

fn branch_hint(hint: BranchHint) -> Hint {
    match hint {
        BranchHint::None => Hint::None,
        BranchHint::Branch => Hint::Keep,
        BranchHint::Flatten => Hint::Flatten,
    }
}

impl Lowering<'_> {
    pub(super) fn block(&mut self, block: Block) -> Result<()> {
        self.depth += 1;
        self.program[block].iter().try_for_each(|statement| self.statement(statement))?;
        self.depth -= 1;
        Ok(())
    }

    fn statement(&mut self, statement: &Statement) -> Result<()> {
        if !self.builder.is_reachable() {
            return Ok(());
        }
        self.builder.position = statement.span.start;
        self.budget.spend(1, statement.span)?;
        match statement.kind {
            StatementKind::Expression(expression) => self.run(expression)?,
            StatementKind::Declare(variable) => self.declare(variable)?,
            StatementKind::If { arms, otherwise } => self.ladder(&self.program[arms], otherwise)?,
            StatementKind::Loop { test, step, body, hint, first } => {
                let outer = self.jumps.looping;
                self.jumps.looping = outer.or(Some(first));
                self.repeat(test, step, body, hint)?;
                self.jumps.looping = outer;
            }
            StatementKind::Switch { selector, cases, hint } => {
                self.switch(selector, &self.program[cases], hint)?
            }
            StatementKind::Break => self.builder.exit(self.jumps.leave.expect("`break` has a target"), &[]),
            StatementKind::Continue => match self.jumps.repeat.expect("`continue` has a target") {
                Repeat::Loop(label) => self.builder.continue_loop(label, &[]),
                Repeat::Body(label) => self.builder.exit(label, &[]),
            },
            StatementKind::Discard => {
                let always = self.builder.bool(true);
                self.builder.effect(Op::Discard, &[always], Detail::None);
            }
            StatementKind::Return(value) => self.return_value(value)?,
        }
        Ok(())
    }

    fn ladder(&mut self, arms: &[Arm], mut otherwise: Block) -> Result<()> {
        let depth = self.builder.depth();
        let flat = (arms.len() > MOST_NESTED_ARMS).then(|| self.builder.begin_block());
        for arm in arms {
            let condition = self.leaf(arm.condition)?;
            match self.builder.known(condition).filter(|_| self.builder.is_reachable()) {
                Some(0) => continue,
                Some(_) => {
                    otherwise = arm.body;
                    break;
                }
                None => {}
            }
            self.builder.position = self.program[arm.condition].span.start;
            self.builder.begin_if(condition, branch_hint(arm.hint));
            self.block(arm.body)?;
            if let Some(label) = flat {
                self.builder.exit(label, &[]);
                self.builder.end();
            } else {
                self.builder.begin_else();
            }
        }
        self.block(otherwise)?;
        while self.builder.depth() > depth {
            self.builder.end();
        }
        Ok(())
    }

    fn repeat(
        &mut self,
        test: LoopTest,
        step: Option<ExpressionId>,
        body: Block,
        hint: LoopHint,
    ) -> Result<()> {
        let (hint, trips) = match hint {
            LoopHint::None => (Hint::None, None),
            LoopHint::Unroll(most) => (Hint::Unroll, most.map(|most| self.trip_counter(most)).transpose()?),
            LoopHint::Loop => (Hint::Keep, None),
        };
        let (outer, label) = (self.jumps, self.builder.begin_loop(hint));
        if let Some(left) = &trips {
            self.count_trip(left, label)?;
        }
        if let LoopTest::Before(condition) = test {
            self.leave_unless(condition, label)?;
        }
        let repeat = match test {
            LoopTest::After(_) => Repeat::Body(self.builder.begin_block()),
            _ => Repeat::Loop(label),
        };
        self.jumps = Jumps { leave: Some(label), repeat: Some(repeat), ..outer };
        self.block(body)?;
        self.jumps = outer;
        if let LoopTest::After(condition) = test {
            self.builder.end();
            self.leave_unless(condition, label)?;
        }
        if let Some(step) = step {
            self.builder.begin_continuing();
            self.run(step)?;
        }
        self.builder.end();
        Ok(())
    }

    /// `[unroll(N)]` ends a loop after N trips, whatever its own test says.
    fn trip_counter(&mut self, most: u32) -> Result<Place> {
        let (left, most) = (self.temporary(TypeId::UINT), self.builder.u32(most));
        self.write(&left, &[most]).map(|()| left)
    }

    fn count_trip(&mut self, counter: &Place, label: Label) -> Result<()> {
        let left = self.read(counter)?[0];
        let is_over = self.builder.with_bits(Op::IEq, left, 0);
        self.builder.exit_if(is_over, label);
        let left = self.builder.with_bits(Op::ISub, left, 1);
        self.write(counter, &[left])
    }

    fn leave_unless(&mut self, condition: ExpressionId, label: Label) -> Result<()> {
        let condition = self.leaf(condition)?;
        let is_over = self.builder.unary(Op::Not, condition);
        self.builder.exit_if(is_over, label);
        Ok(())
    }

    fn switch(&mut self, selector: ExpressionId, cases: &[Case], hint: BranchHint) -> Result<()> {
        let selector = self.leaf(selector)?;
        let label = self.builder.begin_switch(selector, branch_hint(hint));
        let outer = self.jumps.leave.replace(label);
        for (index, case) in cases.iter().enumerate() {
            let labels = if case.is_default { &[] } else { &self.program[case.labels] };
            let labels: Values = labels.iter().map(|&label| self.constant(selector.ty(), &[label])).collect();
            self.builder.begin_case(&labels);
            self.block(case.body)?;
            if index + 1 < cases.len() {
                self.builder.fallthrough(&[]);
            }
        }
        self.jumps.leave = outer;
        self.builder.end();
        Ok(())
    }
}
