//! Markers, terminators, jumps and the scope of values.

use prismc_base::Id;

use super::{Check, require};
use crate::{Detail, Effect, Function, Instruction, Label, Module, Op, Outline, Type, Value};

/// Checks that markers pair up and that each region ends in one terminator, or says where not.
pub(super) fn check_markers(function: &Function) -> Result<(), (usize, &'static str)> {
    // Each open construct, with its latest marker and its count of defaults.
    let mut open: Vec<(Label, Op, u32)> = Vec::new();
    let (mut terminated, mut declared) = (false, std::collections::HashSet::new());
    for (index, instruction) in function.instructions.iter().enumerate() {
        let op = instruction.op;
        let is_boundary = op.divides_construct() || op == Op::End;
        let mut step = || {
            require(op.accepts_count(function.operands(instruction).len()), "wrong count of operands")?;
            require(terminated == is_boundary, "a region has exactly one terminator, at its end")?;
            let is_new = op != Op::Declare || declared.insert(function.operands(instruction)[0]);
            require(is_new, "a local is declared twice")?;
            if op.opens_construct() {
                open.push((Label::new(index), op, 0));
            } else if is_boundary {
                let (label, previous, defaults) = open.pop().ok_or("no construct is open")?;
                let follows = match (previous, op) {
                    (Op::If, Op::Else) | (Op::Loop, Op::Continuing) => true,
                    (Op::Else | Op::Loop | Op::Continuing | Op::Block, Op::End) => true,
                    (Op::Switch | Op::Case | Op::Default, Op::Case | Op::Default) => true,
                    (Op::Case | Op::Default, Op::End) => defaults == 1,
                    _ => false,
                };
                require(
                    follows && instruction.label() == Some(label),
                    "the marker doesn't fit its construct",
                )?;
                if op != Op::End {
                    open.push((label, op, defaults + u32::from(op == Op::Default)));
                }
            }
            Ok(())
        };
        step().map_err(|problem| (index, problem))?;
        terminated = op.effect() == Effect::Terminator || op == Op::Switch;
    }
    require(terminated && open.is_empty(), "the function is unfinished")
        .map_err(|problem| (function.instructions.len(), problem))
}

/// What is in scope during a walk over a function whose markers are sound.
pub(super) struct Scopes<'a> {
    module: &'a Module,
    function: &'a Function,
    outline: Outline,
    /// Each open construct, with the marker of its current region.
    open: Vec<(Label, usize)>,
    /// For each instruction so far, the index at which it goes out of scope.
    scope_ends: Vec<usize>,
}

impl<'a> Scopes<'a> {
    pub(super) fn new(module: &'a Module, function: &'a Function) -> Self {
        Self { module, function, outline: Outline::new(function), open: Vec::new(), scope_ends: Vec::new() }
    }

    pub(super) fn check(&mut self, index: usize) -> Check {
        let function = self.function;
        let instruction = &function.instructions[index];
        let (op, operands) = (instruction.op, function.operands(instruction));
        let region = self.open.last().map(|top| top.1);
        let region_op = region.map(|marker| function.instructions[marker].op);
        for &operand in operands {
            if let Some(definition) = operand.instruction() {
                let visible = self.scope_ends.get(definition).is_some_and(|&end| index < end);
                require(visible && function.value(definition) == operand, "an operand is out of scope")?;
                require(
                    op != Op::Parameter || Some(definition) < region,
                    "an initial value is computed too late",
                )?;
            }
            let known =
                operand.variable().is_none_or(|variable| self.module.variables.get(variable).is_some());
            require(known, "no such variable")?;
        }

        let previous = index.checked_sub(1).map(|before| function.instructions[before].op);
        match op {
            Op::Parameter => {
                require(previous == region_op || previous == Some(op), "parameters start their region")?;
                let initial: &[_] = match region_op {
                    None | Some(Op::Continuing) => &[],
                    Some(Op::Loop | Op::Case | Op::Default) => &[instruction.ty],
                    _ => return Err("this region takes no parameters"),
                };
                require(
                    operands.iter().map(|&value| passed_type(value)).eq(initial.iter().copied()),
                    "wrong initial value",
                )?;
            }
            Op::Result => {
                require(
                    matches!(previous, Some(Op::End | Op::Call | Op::Result)),
                    "a result follows nothing",
                )?;
            }
            Op::Exit | Op::Continue => self.check_jump(op, instruction.label(), operands)?,
            Op::Fallthrough => {
                let case = region.filter(|_| matches!(region_op, Some(Op::Case | Op::Default)));
                let next = self.outline.next_marker(case.ok_or("only a case falls through")?);
                require(function.instructions[next].op != Op::End, "there is no next case")?;
                passes(function, next + 1, Op::Parameter, operands)?;
            }
            Op::Call => self.check_call(index, instruction.detail, operands)?,
            _ => {}
        }

        // A loop's parameters are visible in its continuing region too.
        self.scope_ends.push(match self.open.last() {
            Some(&(label, _)) if op == Op::Parameter && region_op == Some(Op::Loop) => {
                self.outline.end(label)
            }
            Some(&(_, marker)) => self.outline.next_marker(marker),
            None => usize::MAX,
        });
        if op.opens_construct() {
            self.open.push((Label::new(index), index));
        } else if let Some(top) = self.open.last_mut().filter(|_| op.divides_construct()) {
            top.1 = index;
        } else if op == Op::End {
            self.open.pop();
        }
        Ok(())
    }

    fn check_jump(&self, op: Op, label: Option<Label>, operands: &[Value]) -> Check {
        let function = self.function;
        let label = label.ok_or("a jump has no target")?;
        let depth =
            self.open.binary_search_by_key(&label, |open| open.0).or(Err("the target doesn't enclose it"))?;
        let is_continuing = |marker: usize| function.instructions[marker].op == Op::Continuing;
        let is_back_edge = op == Op::Continue && depth + 1 == self.open.len();
        let leaves_continuing = self.open[depth..].iter().any(|open| is_continuing(open.1));
        require(is_back_edge || !leaves_continuing, "a jump leaves a continuing region")?;
        if op == Op::Exit {
            return passes(function, self.outline.end(label) + 1, Op::Result, operands);
        }
        require(function.instructions[label.index()].op == Op::Loop, "only a loop continues")?;
        let next = self.outline.next_marker(self.open[depth].1);
        passes(function, if is_continuing(next) { next } else { label.index() } + 1, Op::Parameter, operands)
    }

    fn check_call(&self, index: usize, detail: Detail, arguments: &[Value]) -> Check {
        let Detail::Function(id) = detail else { return Err("a call has no callee") };
        let callee = self.module.functions.get(id).ok_or("no such function")?;
        passes(callee, 0, Op::Parameter, arguments)?;
        let mut returns = callee.instructions.iter().filter(|instruction| instruction.op == Op::Return);
        returns.try_for_each(|found| passes(self.function, index + 1, Op::Result, callee.operands(found)))
    }
}

/// An absent value stands for a handle that nothing has set.
fn passed_type(value: Value) -> Type {
    if value.is_present() { value.ty() } else { Type::HANDLE }
}

/// Checks values against the parameters or results that start at `first`.
fn passes(function: &Function, first: usize, op: Op, values: &[Value]) -> Check {
    let receivers = &function.instructions[function.received(first, op)];
    let fits = |(receiver, &value): (&Instruction, &Value)| receiver.ty == passed_type(value);
    let unreceived = function.instructions.get(first).is_some_and(|next| next.op == Op::Unreachable);
    let all_fit = receivers.len() == values.len() && receivers.iter().zip(values).all(fits);
    require(all_fit || unreceived && op == Op::Result, "the values don't fit what receives them")
}
