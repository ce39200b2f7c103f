//! Where Microsoft's compilers evaluate in another order than the checked tree's.
//!
//! ```text
//! direction(random(seed), random(seed));  // DXC for Direct3D calls the second `random` first.
//! stack[top++] = stack[top];              // FXC steps `top` before it reads the right side.
//! ```
//!
//! Their order is taken only where one operand stores to what another uses.

use prismc_base::{Result, sort_by_key};
use prismc_ir::Values;
use smallvec::SmallVec;

use super::Lowering;
use super::survey::{any_part, root};
use crate::tree::{Argument, Direction, ExpressionId, ExpressionKind, VariableId};

/// Operands with more stores than this are taken to interfere.
const MOST_STORES_COMPARED: usize = 16;

/// What an operand can use, and another store to.
#[derive(Clone, Copy, PartialEq)]
enum State {
    Local(VariableId),
    /// All that a callee can reach by itself.
    Shared,
}

/// When DXC evaluates an argument.
#[derive(Clone, Copy)]
enum Turn {
    /// What is copied in from shared state. Only a method's object comes earlier.
    First,
    /// From right to left.
    Value,
    /// What is passed by its address, so that the callee sees all that the other arguments do.
    Last,
}

/// The indices of a call's arguments. It is empty for the order in which they are written.
pub(super) struct Order(Vec<usize>);

impl Order {
    /// The argument that is evaluated after `step` others.
    pub(super) fn at(&self, step: usize) -> usize {
        self.0.get(step).copied().unwrap_or(step)
    }
}

impl Lowering<'_> {
    pub(super) fn argument_order(&self, arguments: &[Argument], has_object: bool) -> Order {
        let (count, mut order) = (arguments.len(), Vec::new());
        if self.arguments_interfere(arguments) {
            order.extend(0..count);
            sort_by_key(&mut order, |&index| match self.turn(&arguments[index]) {
                _ if index == 0 && has_object => 0,
                Turn::First => index,
                Turn::Value => 2 * count - index,
                Turn::Last => 3 * count + index,
            });
        }
        Order(order)
    }

    /// The values of an intrinsic's `in` arguments, from the last to the first, if that order matters.
    pub(super) fn inputs_out_of_order(&mut self, arguments: &[Argument]) -> Result<Vec<Values>> {
        let mut inputs = Vec::new();
        if self.arguments_interfere(arguments) {
            for argument in arguments.iter().rev().filter(|argument| argument.direction == Direction::In) {
                inputs.push(self.evaluate(argument.value)?);
            }
        }
        Ok(inputs)
    }

    fn arguments_interfere(&self, arguments: &[Argument]) -> bool {
        arguments.len() > 1
            && self.follows_dxil()
            && self.interfere(arguments.len(), &|index| arguments[index].value)
    }

    fn turn(&self, argument: &Argument) -> Turn {
        let variable = root(self.program, argument.value);
        match (argument.direction, self.state(variable)) {
            (Direction::In, _)
                if variable.is_none() || self.program.types.numeric(argument.passed).is_some() =>
            {
                Turn::Value
            }
            (Direction::In, _) | (_, State::Local(_)) => Turn::Last,
            (_, State::Shared) => Turn::First,
        }
    }

    /// Whether an assignment works out its target before its value.
    pub(super) fn is_target_first(&self, mut target: ExpressionId, value: ExpressionId) -> bool {
        while self.follows_fxc() {
            target = match self.program[target].kind {
                ExpressionKind::Index { index, .. }
                    if !matches!(self.program[index].kind, ExpressionKind::Constant(_))
                        && self.interfere(2, &|side| [index, value][side]) =>
                {
                    return true;
                }
                ExpressionKind::Index { base, .. }
                | ExpressionKind::Field { base, .. }
                | ExpressionKind::Swizzle { base, .. } => base,
                _ => break,
            };
        }
        false
    }

    /// Whether one of `count` operands may store to what another uses.
    fn interfere(&self, count: usize, operand: &dyn Fn(usize) -> ExpressionId) -> bool {
        let (program, mut stores) = (self.program, SmallVec::<[_; 4]>::new());
        for index in 0..count {
            any_part(program, operand(index), &mut |kind| {
                let mut store = |variable| stores.push((self.state(variable), index));
                match *kind {
                    ExpressionKind::Assign { target, .. } | ExpressionKind::Modify { target, .. } => {
                        store(root(program, target))
                    }
                    ExpressionKind::Call { arguments, .. } | ExpressionKind::Intrinsic { arguments, .. } => {
                        let outputs = program[arguments].iter().filter(|it| it.direction != Direction::In);
                        outputs.for_each(|output| store(root(program, output.value)));
                    }
                    _ => {}
                }
                if matches!(*kind, ExpressionKind::Call { function, .. } if program[function].changes_memory)
                {
                    store(None);
                }
                false
            });
        }
        let uses_a_store = |index| {
            any_part(program, operand(index), &mut |kind| {
                let used = match *kind {
                    ExpressionKind::Variable(id) if self.survey.is_written(id) => self.state(Some(id)),
                    ExpressionKind::Call { .. } => State::Shared,
                    _ => return false,
                };
                stores.iter().any(|&(stored, by)| stored == used && by != index)
            })
        };
        stores.len() > MOST_STORES_COMPARED || !stores.is_empty() && (0..count).any(uses_a_store)
    }

    fn state(&self, variable: Option<VariableId>) -> State {
        variable.filter(|_| self.is_local(variable)).map_or(State::Shared, State::Local)
    }
}
