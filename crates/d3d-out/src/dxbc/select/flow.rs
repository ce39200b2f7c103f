//! Constructs and jumps. What a jump passes on is copied to the variables of those that receive it.
//!
//! The format has nothing like a `Continuing` region. One stands in place of each jump to it, or else it
//! *leads*: it stands at the top of its loop, and is skipped on the first trip.
//!
//! The recursion is as deep as the constructs nest, which the passes have limited.

use prismc_base::{Id, Result};
use prismc_d3d::code::{Opcode, Test};
use prismc_ir::{Effect, Label, Op, Value};
use smallvec::SmallVec;

use super::{Selector, halves};
use crate::dxbc::operator::{Operator, TRUE};
use crate::machine::{Flow, Kind, Lane, Modifier, Source, Vector};

/// A `Continuing` region of at most so many plain instructions is repeated before each `continue`.
const MOST_REPEATED: usize = 24;

type Copies = SmallVec<[(Vector, Vector); 4]>;

impl Selector<'_, '_> {
    /// Selects from `index` to the end of its region.
    pub(super) fn region(&mut self, mut index: usize) -> Result<()> {
        loop {
            let (instruction, label) = (&self.function.instructions[index], Label::new(index));
            self.code.position = instruction.position;
            match instruction.op {
                op if op.effect() == Effect::Terminator => return self.terminator(index),
                _ if self.liveness.lanes(index) == 0 => {}
                Op::Parameter | Op::Result => {}
                Op::If => self.branch(label)?,
                Op::Loop => self.repeat(label)?,
                Op::Switch => self.switch(label)?,
                _ => self.instruction(index, instruction)?,
            }
            index = 1 + if instruction.op.opens_construct() { self.outline.end(label) } else { index };
        }
    }

    /// An arm that jumps away goes first, and then the other needs no `else`.
    fn branch(&mut self, label: Label) -> Result<()> {
        let (function, end) = (self.function, self.outline.end(label));
        let (condition, mut test) =
            self.condition(function.operands(&function.instructions[label.index()])[0]);
        let mut arms = [label.index(), self.outline.next_marker(label.index())];
        let last = |arm: usize| &function.instructions[self.outline.next_marker(arm) - 1];
        let arrives = |arm: usize| last(arm).op == Op::Exit && last(arm).label() == Some(label);
        if arrives(arms[0]) && !arrives(arms[1]) {
            (arms, test) = ([arms[1], arms[0]], opposite(test));
        }
        self.flow(Flow::If, Operator::new(Opcode::If).with(test), &[condition.into()]);
        if arrives(arms[0]) {
            self.add_variables(end);
            self.region(arms[0] + 1)?;
            self.mark(Flow::Else, Opcode::Else);
            self.region(arms[1] + 1)?;
            self.mark(Flow::EndIf, Opcode::EndIf);
            return Ok(());
        }
        self.region(arms[0] + 1)?;
        self.mark(Flow::EndIf, Opcode::EndIf);
        self.region(arms[1] + 1)
    }

    fn repeat(&mut self, label: Label) -> Result<()> {
        let function = self.function;
        self.add_variables(self.outline.end(label));
        self.add_variables(label.index());
        let initial = |parameter: usize| function.operands(&function.instructions[parameter])[0];
        self.pass(label.index(), function.receivers(label.index()).map(initial));

        let leading = self.outline.continuing(label).filter(|&marker| self.leads(label, marker));
        self.leading.extend(leading);
        if let Some(marker) = leading {
            self.add_variables(marker);
            let started = self.code.variable(1, 1);
            self.code.assign(Kind::Copy, started, started.filled(0).into());
            self.mark(Flow::Loop, Opcode::Loop);
            self.flow(Flow::If, Operator::new(Opcode::If).with(Test::NonZero), &[started[0].into()]);
            self.region(marker + 1)?;
            self.mark(Flow::Else, Opcode::Else);
            self.code.assign(Kind::Copy, started, started.filled(TRUE).into());
            self.mark(Flow::EndIf, Opcode::EndIf);
        } else {
            self.mark(Flow::Loop, Opcode::Loop);
        }
        self.region(label.index() + 1)?;
        self.mark(Flow::EndLoop, Opcode::EndLoop);
        self.leading.pop_if(|_| leading.is_some());
        Ok(())
    }

    fn leads(&self, label: Label, marker: usize) -> bool {
        let region = &self.function.instructions[marker + 1..self.outline.end(label)];
        // What looks at other invocations has to wait until they have all come together.
        let is_plain =
            |op: Op| !op.opens_construct() && op != Op::Barrier && op.effect() != Effect::Derivative;
        let is_small = region.len() <= MOST_REPEATED && region.iter().all(|next| is_plain(next.op));
        let jumps =
            (label.index()..marker).filter(|&at| self.outline.destination(self.function, at) == Some(marker));
        !is_small && !jumps.eq([marker - 1])
    }

    fn switch(&mut self, label: Label) -> Result<()> {
        let function = self.function;
        let operands = |index: usize| function.operands(&function.instructions[index]);
        self.add_variables(self.outline.end(label));
        let selector = operands(label.index())[0];
        if selector.ty().scalar.bits() != 32 {
            return Err(self.lacks("switch on anything but 32 bits"));
        }
        self.flow(Flow::Switch, Opcode::Switch.into(), &[self.scalar(selector).into()]);
        for marker in self.outline.markers(label).skip(1) {
            for &constant in operands(marker) {
                self.flow(Flow::Case, Opcode::Case.into(), &[self.scalar(constant).into()]);
            }
            if operands(marker).is_empty() {
                self.mark(Flow::Case, Opcode::Default);
            }
            self.bind(marker, function.receivers(marker).map(|parameter| operands(parameter)[0]));
            self.region(marker + 1)?;
            // A case has to end in a `break`, even where nothing reaches it.
            self.mark(Flow::Break, Opcode::Break);
        }
        self.mark(Flow::EndSwitch, Opcode::EndSwitch);
        Ok(())
    }

    fn terminator(&mut self, index: usize) -> Result<()> {
        let function = self.function;
        let instruction = &function.instructions[index];
        let values = function.operands(instruction).iter().copied();
        let opener = instruction.label().map(|label| function.instructions[label.index()].op);
        match (instruction.op, self.outline.destination(function, index)) {
            (Op::Exit, Some(end)) if opener == Some(Op::If) => {
                // The results have no variables if only one arm arrives.
                let has_variables = function.receivers(end).any(|result| !self.lows[result].is_empty());
                if has_variables { self.pass(end, values) } else { self.bind(end, values) }
            }
            (Op::Exit, Some(end)) => {
                self.pass(end, values);
                self.mark(Flow::Break, Opcode::Break);
            }
            (Op::Continue, Some(marker))
                if function.instructions[marker].op == Op::Continuing && !self.leading.contains(&marker) =>
            {
                self.bind(marker, values);
                self.region(marker + 1)?;
            }
            (Op::Continue, Some(marker)) => {
                self.pass(marker, values);
                let own = self.outline.continuing(instruction.label().expect("it is a jump"));
                if !own.is_some_and(|own| own < index && self.leading.contains(&own)) {
                    self.mark(Flow::Continue, Opcode::Continue);
                }
            }
            (Op::Terminate, _) => {
                self.code.effect(
                    Operator::new(Opcode::Discard).with(Test::NonZero),
                    &[Lane::Literal(TRUE).into()],
                );
                self.mark(Flow::Return, Opcode::Ret);
            }
            (Op::Return, _) => self.mark(Flow::Return, Opcode::Ret),
            (op, _) => debug_assert_eq!(op, Op::Unreachable),
        }
        Ok(())
    }

    pub(super) fn discard(&mut self, condition: Value) {
        let (condition, test) = self.condition(condition);
        self.code.effect(Operator::new(Opcode::Discard).with(test), &[condition.into()]);
    }

    fn condition(&self, value: Value) -> (Lane, Test) {
        let (lanes, test) = self.tested(self.lanes(value, 1));
        (lanes[0], test)
    }

    /// The bits that decide some `bool`s, which needn't be `bool`s themselves.
    pub(super) fn tested(&self, bools: Vector) -> (Vector, Test) {
        if let Some([inner]) = self.code.sources_of(bools, Opcode::Not.into(), true) {
            let (lanes, test) = self.tested(inner.lanes);
            return (lanes, opposite(test));
        }
        for (opcode, test) in [(Opcode::INe, Test::NonZero), (Opcode::IEq, Test::Zero)] {
            if let Some([bits, zero]) = self.code.sources_of(bools, opcode.into(), true)
                && zero.lanes.all_literals(|bits| bits == 0)
                && bits.modifier == Modifier::default()
            {
                return (bits.lanes, test);
            }
        }
        (bools, Test::NonZero)
    }

    fn flow(&mut self, flow: Flow, operator: Operator, sources: &[Source]) {
        self.recent = Default::default();
        self.code.flow(flow, operator, sources);
    }

    fn mark(&mut self, flow: Flow, opcode: Opcode) {
        self.flow(flow, opcode.into(), &[]);
    }

    /// Gives variables to what receives the values of jumps to a marker.
    fn add_variables(&mut self, marker: usize) {
        for receiver in self.function.receivers(marker) {
            let ty = self.function.instructions[receiver].ty;
            for half in halves(ty) {
                let variable = self.code.variable(ty.lanes, self.liveness.lanes(receiver));
                self.define(receiver, half, variable);
            }
        }
    }

    /// For each receiver that is read, its index and what it gets.
    fn arrivals<Values: Iterator<Item = Value>>(
        &self,
        marker: usize,
        values: Values,
    ) -> SmallVec<[(usize, Value); 4]> {
        (marker + 1..).zip(values).filter(|&(receiver, _)| self.liveness.lanes(receiver) != 0).collect()
    }

    /// Where only one jump arrives, its values serve as they are.
    fn bind(&mut self, marker: usize, values: impl Iterator<Item = Value>) {
        for (receiver, value) in self.arrivals(marker, values) {
            halves(value.ty()).for_each(|half| self.define(receiver, half, self.written(value, half)));
        }
    }

    fn pass(&mut self, marker: usize, values: impl Iterator<Item = Value>) {
        let mut copies = Copies::new();
        for (receiver, value) in self.arrivals(marker, values) {
            let receiver = self.function.value(receiver);
            copies.extend(
                halves(value.ty()).map(|half| (self.written(receiver, half), self.written(value, half))),
            );
        }
        self.code.copy_at_once(&mut copies);
    }
}

fn opposite(test: Test) -> Test {
    if test == Test::Zero { Test::NonZero } else { Test::Zero }
}
