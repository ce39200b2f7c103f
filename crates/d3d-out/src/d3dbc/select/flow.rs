//! Branches and loops.
//!
//! A branch that the profile can't take, or that is short, is *flattened*: both arms run, selects choose
//! the results, and a `discard` inside is predicated. Every loop is a `rep`. One whose trips aren't counted
//! beforehand repeats at most 255 times, as in FXC, and leaves by `break`.
//!
//! The recursion is as deep as the constructs nest, which the passes have limited.

use prismc_base::{Id, Result};
use prismc_d3d::d3dbc::{Comparison, File, Opcode};
use prismc_ir::{Effect, Hint, Label, Op, Value};
use prismc_passes::direct3d9::{Counted, LONG_BRANCH, MOST_TRIPS, Trips, takes_a_slot};

use super::Selector;
use crate::d3dbc::limits::NESTED_BRANCHES;
use crate::d3dbc::operator::Operator;
use crate::machine::{Flow, Lane, Modifier, Reading, Source};

#[derive(Default)]
pub(super) struct State {
    /// The conditions of the flattened arms around here.
    pub(super) predicates: Vec<Lane>,
    /// How many constructs around here pixels may take differently.
    pub(super) dynamic_depth: usize,
    branch_depth: usize,
    loop_depth: usize,
    /// The tests of the loops around here that `rep` makes instead.
    implied: Vec<usize>,
    /// How often each instruction's value is read, once a loop has asked.
    reads: Vec<u32>,
}

pub(in crate::d3dbc) fn opposite(comparison: Comparison) -> Comparison {
    use Comparison::*;
    match comparison {
        Greater => LessEqual,
        Equal => NotEqual,
        GreaterEqual => Less,
        Less => GreaterEqual,
        NotEqual => Equal,
        LessEqual => Greater,
    }
}

impl Selector<'_> {
    /// Selects from `index` up to the terminator of its region, whose index it returns.
    pub(super) fn region(&mut self, mut index: usize) -> Result<usize> {
        loop {
            let (instruction, label) = (&self.function.instructions[index], Label::new(index));
            self.code.position = instruction.position;
            match instruction.op {
                op if op.effect() == Effect::Terminator => return Ok(index),
                _ if self.liveness.lanes(index) == 0 || self.flow.implied.contains(&index) => {}
                Op::Parameter | Op::Result => {}
                Op::If => self.branch(label)?,
                Op::Loop => self.repeat(label)?,
                _ => self.instruction(index, instruction)?,
            }
            index = 1 + if instruction.op.opens_construct() { self.outline.end(label) } else { index };
        }
    }

    fn operands(&self, index: usize) -> &[Value] {
        self.function.operands(&self.function.instructions[index])
    }

    fn branch(&mut self, label: Label) -> Result<()> {
        let (function, end) = (self.function, self.outline.end(label));
        let (marker, condition) = (&function.instructions[label.index()], self.operands(label.index())[0]);
        if let Some(register) = self.static_test(condition) {
            return self.take_branch(label, Opcode::If.into(), &[register]);
        }
        let arms = &function.instructions[label.index() + 1..end];
        let breaks = arms.iter().any(|inner| inner.op == Op::Exit && inner.label() < Some(label));
        let can_branch = self.limits.flow.is_dynamic && self.flow.branch_depth < NESTED_BRANCHES;
        if !can_branch && breaks {
            return Err(self.endless());
        }
        if !can_branch && self.options.fxc_limits && marker.hint() == Hint::Keep {
            return Err(self.lacks("branches on computed values").with_code(3528));
        }
        let is_worth_it = marker.hint() == Hint::Keep
            || arms.iter().any(|inner| matches!(inner.op, Op::Loop | Op::SampleLevel | Op::SampleGradient))
            || arms.iter().filter(|inner| takes_a_slot(inner.op)).count() > LONG_BRANCH;
        let must_flatten = marker.hint() == Hint::Flatten
            || arms.iter().any(|inner| inner.op.effect() == Effect::Derivative);
        if !(breaks || can_branch && is_worth_it && !must_flatten) {
            return self.flatten(label, condition);
        }
        let (comparison, sides) = self.comparison(condition);
        self.flow.dynamic_depth += 1;
        self.take_branch(label, Operator::with(Opcode::IfC, comparison), &sides)?;
        self.flow.dynamic_depth -= 1;
        Ok(())
    }

    /// The `b` register that a condition tests, negated if it tests for false.
    fn static_test(&self, condition: Value) -> Option<Source> {
        let test = self.function.definition(condition).filter(|test| matches!(test.op, Op::INe | Op::IEq))?;
        let lane = self.scalar(self.function.operands(test)[0]);
        let modifier = Modifier { negate: test.op == Op::IEq, absolute: false };
        (self.code.register(lane)?.register.file == File::Bool).then(|| Source { modifier, ..lane.into() })
    }

    fn comparison(&self, condition: Value) -> (Comparison, [Source; 2]) {
        let (source, lane) = self.function.lane_source(condition, 0);
        let side =
            |value| self.code.floats(self.lanes(value, 0xf).pick(&[lane.into()])).read(Reading::Scalar);
        let comparison = self.function.definition(source).and_then(|test| {
            let comparison = match test.op {
                op if self.reads_wrapped(op, self.function.operands(test)) => return None,
                Op::FLt | Op::SLt | Op::ULt => Comparison::Less,
                Op::FGe | Op::SGe | Op::UGe => Comparison::GreaterEqual,
                Op::FEq | Op::IEq => Comparison::Equal,
                Op::FNe | Op::INe => Comparison::NotEqual,
                _ => return None,
            };
            Some((comparison, [0, 1].map(|operand| side(self.function.operands(test)[operand]))))
        });
        comparison.unwrap_or_else(|| match self.function.operands_if(source, Op::Not) {
            Some(&[inner]) if lane == 0 && inner.ty().lanes == 1 => {
                let (comparison, sides) = self.comparison(inner);
                (opposite(comparison), sides)
            }
            _ => (Comparison::NotEqual, [side(source), side(source).negated()]),
        })
    }

    fn flatten(&mut self, label: Label, condition: Value) -> Result<()> {
        let condition = Source::from(self.lanes(condition, 1));
        let opposite = self.not(condition);
        let mut exits = [0; 2];
        for ((marker, predicate), exit) in self
            .outline
            .markers(label)
            .collect::<Vec<_>>()
            .into_iter()
            .zip([condition, opposite])
            .zip(&mut exits)
        {
            let predicate = self.code.value_of(predicate)[0];
            self.flow.predicates.push(predicate);
            *exit = self.region(marker + 1)?;
            self.flow.predicates.pop();
        }
        for (place, result) in self.function.receivers(self.outline.end(label)).enumerate() {
            let live = self.liveness.lanes(result);
            // An arm that never ends gives nothing.
            let arms = exits.map(|exit| self.operands(exit).get(place).map(|&value| self.lanes(value, live)));
            let (Some(then), Some(otherwise)) = (arms[0].or(arms[1]), arms[1].or(arms[0])) else { continue };
            let differing =
                then.positions().filter(|&at| then[at] != otherwise[at]).fold(0, |mask, at| mask | 1 << at);
            self.values[result] = then;
            if differing != 0 {
                let conditions =
                    then.masked(differing).map(|lane| if lane.is_used() { condition.lanes[0] } else { lane });
                let [then, otherwise] = [then, otherwise].map(|arm| self.code.floats(arm.masked(differing)));
                let chosen = self.select(conditions.into(), then, otherwise);
                let chosen = self.code.value_of(chosen);
                chosen.positions().for_each(|at| self.values[result][at] = chosen[at]);
            }
        }
        Ok(())
    }

    /// An arm that breaks goes first, and then the other needs no `else`.
    fn take_branch(&mut self, label: Label, operator: Operator, sides: &[Source]) -> Result<()> {
        let (arms, end) = ([label.index(), self.outline.next_marker(label.index())], self.outline.end(label));
        let arrives = arms
            .map(|arm| self.function.instructions[self.outline.next_marker(arm) - 1].label() == Some(label));
        if arrives == [true; 2] {
            for result in self.function.receivers(end) {
                self.values[result] = self
                    .code
                    .variable(self.function.instructions[result].ty.lanes, self.liveness.lanes(result));
            }
        }
        self.flow.branch_depth += 1;
        self.code.flow(Flow::If, operator, sides);
        if !arrives[0] || arrives[1] {
            self.arm(arms[0], label)?;
        }
        if arrives[0] {
            self.code.flow(Flow::Else, Opcode::Else.into(), &[]);
            self.arm(arms[1], label)?;
        }
        self.code.flow(Flow::EndIf, Opcode::EndIf.into(), &[]);
        self.flow.branch_depth -= 1;
        if arrives == [true; 2] {
            return Ok(());
        }
        let exit = self.region(arms[usize::from(!arrives[0])] + 1)?;
        if !arrives.contains(&true) {
            return self.jump(exit, label);
        }
        for (result, place) in self.function.receivers(end).zip(0..) {
            self.values[result] = self.lanes(self.operands(exit)[place], self.liveness.lanes(result));
        }
        Ok(())
    }

    fn arm(&mut self, marker: usize, label: Label) -> Result<()> {
        let terminator = self.region(marker + 1)?;
        self.jump(terminator, label)
    }

    /// `own` is the construct whose region the terminator ends.
    fn jump(&mut self, index: usize, own: Label) -> Result<()> {
        let (function, instruction) = (self.function, &self.function.instructions[index]);
        let (Some(marker), Some(target)) = (self.outline.destination(function, index), instruction.label())
        else {
            return if instruction.op == Op::Unreachable {
                Ok(())
            } else {
                Err(self.lacks_op(instruction.op))
            };
        };
        let receivers = (marker + 1..).zip(function.operands(instruction).iter().copied());
        self.pass(receivers.collect());
        match (instruction.op, function.instructions[target.index()].op) {
            (Op::Exit, Op::Loop) if self.limits.flow.is_dynamic => {
                self.code.flow(Flow::Break, Opcode::Break.into(), &[])
            }
            (Op::Exit, Op::Loop) => return Err(self.endless()),
            _ => assert_eq!(target, own, "no other jumps are left"),
        }
        Ok(())
    }

    /// Copies values to the variables of their receivers.
    fn pass(&mut self, arrivals: Vec<(usize, Value)>) {
        let copy = |(receiver, value): (usize, Value)| {
            let to = self.values[receiver].masked(self.liveness.lanes(receiver));
            (!to.is_empty()).then(|| (to, self.lanes(value, self.liveness.lanes(receiver))))
        };
        let mut copies: Vec<_> = arrivals.into_iter().filter_map(copy).collect();
        self.code.copy_at_once(&mut copies);
    }

    fn repeat(&mut self, label: Label) -> Result<()> {
        let (function, position) = (self.function, self.code.position);
        let counted = Counted::find(self.module, function, &self.outline, label);
        let count = match counted.map(|counted| counted.trips) {
            Some(Trips::Constant(trips)) => Some(self.literals.count(trips, self.limits, position)?),
            Some(Trips::UpTo(bound)) => self.integer_register(bound),
            _ => None,
        };
        let counted = counted.filter(|_| count.is_some());
        if self.flow.loop_depth >= self.limits.flow.loop_depth
            || counted.is_none() && !self.limits.flow.is_dynamic
        {
            return Err(self.endless());
        }
        let count = count.map_or_else(|| self.literals.count(MOST_TRIPS, self.limits, position), Ok)?;
        let is_exit = |&index: &usize| {
            function.instructions[index].op == Op::Exit && function.instructions[index].label() == Some(label)
        };
        let exits: Vec<_> = (label.index()..self.outline.end(label)).filter(is_exit).collect();
        let is_dynamic = counted.is_none() || exits.len() > 1;
        let idle = counted.and_then(|counted| self.imply(counted));

        let parameters = function.receivers(label.index());
        for parameter in parameters.clone().filter(|&parameter| Some(parameter) != idle) {
            self.values[parameter] =
                self.code.variable(function.instructions[parameter].ty.lanes, self.liveness.lanes(parameter));
        }
        let initial = |parameter: usize| function.operands(&function.instructions[parameter])[0];
        self.pass(parameters.clone().map(|parameter| (parameter, initial(parameter))).collect());
        let followers = self.add_results(label, exits.first().copied());

        let count = self.fixed(count, None)[0];
        (self.flow.loop_depth, self.flow.dynamic_depth) =
            (self.flow.loop_depth + 1, self.flow.dynamic_depth + usize::from(is_dynamic));
        self.code.flow(Flow::Loop, Opcode::Rep.into(), &[count.into()]);
        [Flow::If, Flow::Break, Flow::EndIf]
            .into_iter()
            .for_each(|flow| self.code.flow(flow, Opcode::Nop.into(), &[]));
        let last = self.region(parameters.end)?;
        if function.instructions[last].op == Op::Continue {
            let passed = function.operands(&function.instructions[last]);
            let followers = followers
                .into_iter()
                .map(|(result, parameter)| (result, passed[parameter - parameters.start]));
            self.pass(parameters.clone().zip(passed.iter().copied()).chain(followers).collect());
        } else {
            self.jump(last, label)?;
        }
        self.code.flow(Flow::EndLoop, Opcode::EndRep.into(), &[]);
        self.flow.implied.pop_if(|_| counted.is_some());
        (self.flow.loop_depth, self.flow.dynamic_depth) =
            (self.flow.loop_depth - 1, self.flow.dynamic_depth - usize::from(is_dynamic));
        Ok(())
    }

    /// The `i` register that a bound is read from, be that before the loop or in it.
    fn integer_register(&mut self, bound: Value) -> Option<prismc_d3d::d3dbc::Register> {
        let load = self
            .function
            .definition(self.function.lane_source(bound, 0).0)
            .filter(|load| load.op == Op::Load)?;
        let lanes = self.load(load, self.function.operands(load)).ok()?;
        self.code
            .register(lanes[0])
            .map(|fixed| fixed.register)
            .filter(|register| register.file == File::Integer)
    }

    /// Leaves a loop's test to `rep`. Returns the counter if nothing else reads it.
    fn imply(&mut self, counted: Counted) -> Option<usize> {
        self.flow.implied.push(counted.test.index());
        let (function, reads) = (self.function, &mut self.flow.reads);
        if reads.is_empty() {
            reads.resize(function.instructions.len(), 0);
            let operands =
                function.instructions.iter().flat_map(|instruction| function.operands(instruction));
            operands.filter_map(|operand| operand.instruction()).for_each(|index| reads[index] += 1);
        }
        let condition = function.operands(&function.instructions[counted.test.index()])[0];
        let compares = function.operands(function.definition(condition)?).contains(&counted.counter);
        let [condition, next, counter] = [condition, counted.next, counted.counter].map(Value::instruction);
        (compares && [reads[condition?], reads[next?], reads[counter?]] == [1, 1, 2]).then_some(counter?)
    }

    /// Gives the results of a loop the values that its first exit would pass at the top of a trip, since a
    /// `rep` can end there. A result shares the variable of the parameter that it is. Returns each result that
    /// has to follow a parameter instead, because another shares that.
    fn add_results(&mut self, label: Label, exit: Option<usize>) -> Vec<(usize, usize)> {
        let (function, mut followers) = (self.function, Vec::new());
        let parameters = function.receivers(label.index());
        let mut is_shared = vec![false; parameters.len()];
        let passed = exit.map_or(&[][..], |exit| function.operands(&function.instructions[exit]));
        for (result, &value) in function.receivers(self.outline.end(label)).zip(passed) {
            let (live, parameter) =
                (self.liveness.lanes(result), value.instruction().filter(|index| parameters.contains(index)));
            if let Some(parameter) = parameter
                && !std::mem::replace(&mut is_shared[parameter - parameters.start], true)
            {
                self.values[result] = self.values[parameter];
                continue;
            }
            self.values[result] = self.code.variable(value.ty().lanes, live);
            // What the loop has yet to compute reads as zero.
            self.pass(vec![(result, value)]);
            followers.extend(parameter.map(|parameter| (result, parameter)));
        }
        followers
    }

    fn endless(&self) -> prismc_base::Error {
        let message =
            format!("{} can't run this loop, and constants don't decide its trips", self.limits.profile);
        self.error(3511, &message).with_help("give it a constant bound, so that it can be unrolled")
    }
}
