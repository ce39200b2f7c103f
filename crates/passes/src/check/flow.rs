//! What FXC refuses because threads may part ways: barriers, derivatives and stores that race.
//!
//! Where FXC might prove more than this does, the shader is accepted.

use prismc_base::{Diagnostic, Id, Result, Stage};
use prismc_ir::{
    Barrier, Builtin, Detail, Effect, Function, Hint, Label, Module, Op, Outline, Storage, Value,
};

use crate::{Liveness, bounds};

/// A fact crosses one back edge in each round.
const MOST_ROUNDS: usize = 8;

bitflags::bitflags! {
    #[derive(Clone, Copy, Default, PartialEq)]
    struct Facts: u8 {
        /// A value may differ between threads. Of a construct: so may the way through it.
        const VARIES = 1;
        /// Constants don't limit the value's range.
        const UNBOUNDED = 2;
        /// Of a loop: one of its tests has bounded operands, or its counter is an index, so FXC may be able to unroll it.
        const COUNTED = 4;
    }
}

struct Flow<'a> {
    module: &'a Module,
    function: &'a Function,
    outline: &'a Outline,
    facts: Vec<Facts>,
    changed: bool,
}

pub(super) fn check(module: &Module, function: &Function, liveness: &Liveness) -> Result<()> {
    let facts = vec![Facts::empty(); function.instructions.len()];
    let mut flow = Flow { module, function, outline: &liveness.outline, facts, changed: true };
    for _ in 0..MOST_ROUNDS {
        if std::mem::take(&mut flow.changed) {
            (0..function.instructions.len()).for_each(|index| flow.learn(index));
        }
    }
    let live = || (0..function.instructions.len()).filter(|&index| liveness.lanes(index) != 0);
    for index in live().filter(|&index| function.instructions[index].op == Op::Loop) {
        if bounds::is_suggested(module, function, flow.outline, Label::new(index)) {
            flow.add(index, Facts::COUNTED);
        }
    }
    let shares = live().any(|index| matches!(flow.storage(index), Some(Storage::Shared)));
    let mut has_parted = false;
    for index in live() {
        let instruction = &function.instructions[index];
        let is_apart = || has_parted || flow.outline.parents(index).any(|label| flow.varies(label.index()));
        let (code, message) = match (instruction.op, instruction.detail) {
            (Op::Return, _) => {
                has_parted = is_apart();
                continue;
            }
            (_, Detail::Barrier(barrier))
                if barrier.contains(Barrier::WAIT_GROUP) && shares && is_apart() =>
            {
                (
                    3663,
                    "all threads of a group must reach a barrier, but the way here may differ between them",
                )
            }
            (Op::Store | Op::ImageStore, _) if flow.races(index) && !is_apart() => {
                (3695, "all threads store to this one place, and their values may differ")
            }
            (op, _)
                if op.effect() == Effect::Derivative
                    && flow.outline.parents(index).any(|label| flow.is_unruly(label)) =>
            {
                (
                    3511,
                    "this needs derivatives, but its loop ends differently for each pixel and can't be unrolled",
                )
            }
            (Op::Loop, Detail::Hint(Hint::Unroll)) if !flow.facts[index].contains(Facts::COUNTED) => {
                (3511, super::fxc::UNDECIDED)
            }
            (Op::Loop, _) if flow.is_endless(Label::new(index)) => (3696, "this loop never ends"),
            _ => continue,
        };
        return Err(Diagnostic::error(instruction.position, message).with_code(code));
    }
    Ok(())
}

impl Flow<'_> {
    fn of(&self, value: Value) -> Facts {
        value.instruction().map_or(Facts::empty(), |index| self.facts[index])
    }

    fn varies(&self, index: usize) -> bool {
        self.facts[index].contains(Facts::VARIES)
    }

    fn add(&mut self, index: usize, facts: Facts) {
        self.changed |= !self.facts[index].contains(facts);
        self.facts[index] |= facts;
    }

    fn storage(&self, index: usize) -> Option<&Storage> {
        let root = self.function.resource(self.function.access(&self.function.instructions[index])?.root)?;
        Some(&self.module.variables[root.variable].storage)
    }

    fn learn(&mut self, index: usize) {
        use Op::*;
        let instruction = &self.function.instructions[index];
        let operands = self.function.operands(instruction).iter();
        let given = operands.fold(Facts::empty(), |facts, &operand| facts | self.of(operand));
        let facts = match (instruction.op, self.storage(index)) {
            (Exit | Continue | Fallthrough | Return, _) => return self.learn_jump(index),
            (Load, Some(Storage::Input(varying))) if varying.builtin != Some(Builtin::GroupId) => {
                Facts::VARIES | Facts::UNBOUNDED
            }
            (Load, Some(Storage::Table(_) | Storage::Local)) => given & Facts::VARIES,
            (Atomic | CounterIncrement | CounterDecrement, _) => Facts::VARIES | Facts::UNBOUNDED,
            (Load | ImageLoad | Sample | SampleLevel | SampleGradient | Gather, _) => {
                given | Facts::UNBOUNDED
            }
            (
                FMin | SMin | UMin | Saturate | FClamp | Fract | Sin | Cos | URem | SRem | UShr | Select
                | Step | SmoothStep,
                _,
            ) => given & Facts::VARIES,
            (And, _) if instruction.ty.scalar.is_integer() => given & Facts::VARIES,
            // One bounded test among several is enough to end a loop.
            (And | Or, _) if instruction.ty == prismc_ir::Type::BOOL => {
                let operands = self.function.operands(instruction);
                given & Facts::VARIES | self.of(operands[0]) & self.of(operands[1])
            }
            _ => given,
        };
        self.add(index, facts);
    }

    /// The tests between a jump and its target decide what arrives there, and when a loop ends.
    fn learn_jump(&mut self, index: usize) {
        let (function, jump) = (self.function, &self.function.instructions[index]);
        let (mut way, mut next) = (Facts::empty(), self.outline.parent(index));
        let test = next.filter(|label| function.instructions[label.index()].op == Op::If);
        let is_counted = test.is_some_and(|test| !self.facts[test.index()].contains(Facts::UNBOUNDED));
        while let Some(label) =
            next.filter(|&label| jump.label() <= Some(label) && jump.op != Op::Fallthrough)
        {
            let is_left = jump.op != Op::Continue || jump.label() != Some(label);
            if function.instructions[label.index()].op == Op::Loop && is_left {
                self.add(label.index(), way | if is_counted { Facts::COUNTED } else { Facts::empty() });
            }
            way |= self.facts[label.index()] & Facts::VARIES;
            next = self.outline.parent(label.index());
        }
        let Some(marker) = self.outline.destination(function, index) else { return };
        let way = if jump.op == Op::Exit { way } else { Facts::empty() };
        for (receiver, &operand) in function.receivers(marker).zip(function.operands(jump)) {
            self.add(receiver, way | self.of(operand));
        }
    }

    fn is_unruly(&self, label: Label) -> bool {
        let marker = &self.function.instructions[label.index()];
        marker.op == Op::Loop && marker.hint() != Hint::Keep && self.facts[label.index()] == Facts::VARIES
    }

    fn is_endless(&self, label: Label) -> bool {
        let leaves = |jump: &prismc_ir::Instruction| match jump.op {
            Op::Exit => jump.label() <= Some(label),
            op => matches!(op, Op::Return | Op::Terminate | Op::Discard),
        };
        !self.function.instructions[label.index()..self.outline.end(label)].iter().any(leaves)
    }

    fn races(&self, index: usize) -> bool {
        let instruction = &self.function.instructions[index];
        let (value, place) = match *self.function.operands(instruction) {
            [_, coordinate, _, texel] if instruction.op == Op::ImageStore => (texel, vec![coordinate]),
            [value, _, ref path @ ..]
                if matches!(self.storage(index), Some(Storage::Shared | Storage::Resource(_))) =>
            {
                (value, path.to_vec())
            }
            _ => return false,
        };
        self.module.profile.stage == Stage::Compute
            && self.module.settings.group_size != [1; 3]
            && self.of(value).contains(Facts::VARIES)
            && place.iter().all(|step| step.is_constant())
    }
}
