//! The one variable that says which jump is under way.

use std::collections::BTreeSet;

use prismc_ir::{Builder, Function, Op, Type, Value, VariableId};

/// Where a jump goes. The further out, the greater, so one comparison picks all beyond a construct.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Goal(u32);

/// Deeper than any construct can be.
const DEEPEST: u32 = 1 << 26;

impl Goal {
    pub(super) fn end_of(depth: usize) -> Goal {
        Goal(2 * (DEEPEST - depth as u32))
    }

    pub(super) fn next_trip_of(depth: usize) -> Goal {
        Goal(Goal::end_of(depth).0 + 1)
    }
}

/// The jumps that may be under way at some point.
#[derive(Default)]
pub(super) struct Goals(pub(super) BTreeSet<Goal>);

impl Goals {
    /// Moves the smaller set into the larger, so that goals pass through deep nests cheaply.
    pub(super) fn absorb(&mut self, other: &mut Goals) {
        if self.0.len() < other.0.len() {
            std::mem::swap(self, other);
        }
        self.0.extend(std::mem::take(&mut other.0));
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Selector {
    variable: VariableId,
    /// Below every goal of the function. Numbers count from it, so that even a float holds them.
    base: Goal,
}

impl Selector {
    pub(super) fn new(builder: &mut Builder<'_>, source: &Function) -> Selector {
        let depths = source.instructions.iter().scan(0, |depth, instruction| {
            *depth = *depth + usize::from(instruction.op.opens_construct())
                - usize::from(instruction.op == Op::End);
            Some(*depth)
        });
        let base = Goal::next_trip_of(depths.max().unwrap_or(0) + 1);
        let selector = Selector { variable: builder.module.add_local(Type::I32), base };
        builder.module.variables[selector.variable].name = "selector".to_owned();
        selector.clear(builder);
        selector
    }

    pub(super) fn set(self, builder: &mut Builder<'_>, goal: Goal) {
        let value = builder.u32(goal.0 - self.base.0);
        builder.store(self.variable, &[], value);
    }

    pub(super) fn clear(self, builder: &mut Builder<'_>) {
        self.set(builder, self.base);
    }

    /// Ends the jump to `goal`, and lets others go on.
    pub(super) fn arrive(self, builder: &mut Builder<'_>, goal: Goal) {
        let (arrived, zero) = (self.compare(builder, Op::IEq, goal), builder.u32(0));
        let old = builder.load(Type::I32, self.variable, &[]);
        let new = builder.select(arrived, zero, old);
        builder.store(self.variable, &[], new);
    }

    pub(super) fn compare(self, builder: &mut Builder<'_>, op: Op, goal: Goal) -> Value {
        let value = builder.load(Type::I32, self.variable, &[]);
        builder.with_bits(op, value, (goal.0 - self.base.0).into())
    }

    /// Whether a jump is under way (`INe`), or none is (`IEq`).
    pub(super) fn test(self, builder: &mut Builder<'_>, op: Op) -> Value {
        self.compare(builder, op, self.base)
    }
}
