//! Terminators, and the trampolines that carry a jump on after a loop or a switch.

use prismc_ir::{Hint, Op};

use super::Lowerer;
use super::selector::{Goal, Goals};

impl Lowerer<'_> {
    pub(super) fn terminate(&mut self, index: usize) {
        let instruction = &self.source.instructions[index];
        // Only a jump that is under way gets here.
        if instruction.op == Op::Unreachable && !self.top().region.skipping.is_empty() {
            return;
        }
        let (own, breakable, looping) = (self.frames.len() - 1, self.top().breakable, self.top().looping);
        let depth = instruction.label().map(|label| self.depth_of(label));
        let falls_out = instruction.op == Op::Exit && depth == Some(own) && own != breakable;
        if falls_out && self.source.operands(instruction).is_empty() {
            return;
        }
        self.open_guard();
        if let Some(marker) = self.outline.destination(self.source, index) {
            self.carriers.pass(&mut self.builder, self.source, index, marker);
        }
        match (instruction.op, depth) {
            _ if falls_out => {}
            (Op::Exit, Some(depth)) if depth == breakable => {
                self.builder.exit(self.frames[depth].output, &[])
            }
            (Op::Continue, Some(depth)) if depth == looping => {
                self.builder.continue_loop(self.frames[depth].output, &[])
            }
            (_, Some(depth)) => {
                let goal = self.goal(index).expect("it has a target");
                self.selector.set(&mut self.builder, goal);
                if depth > breakable {
                    self.top().region.skipping.0.insert(goal);
                } else {
                    self.frames[breakable].leaving.0.insert(goal);
                    self.builder.exit(self.frames[breakable].output, &[]);
                }
            }
            (Op::Fallthrough, _) => self.builder.fallthrough(&[]),
            (Op::Return, _) => self.builder.return_values(&[]),
            (Op::Terminate, _) => self.builder.terminate_invocation(),
            _ => self.builder.unreachable(),
        }
    }

    fn goal(&self, index: usize) -> Option<Goal> {
        let jump = &self.source.instructions[index];
        let depth = self.depth_of(jump.label()?);
        Some(if jump.op == Op::Continue { Goal::next_trip_of(depth) } else { Goal::end_of(depth) })
    }

    /// Carries on the jumps that left a loop or a switch and go at least to the next, and leaves the
    /// others in `goals`. Returns whether that took a test.
    pub(super) fn add_trampolines(&mut self, goals: &mut Goals) -> bool {
        let (breakable, looping) = (self.top().breakable, self.top().looping);
        let next = &self.source.instructions[self.next];
        let mut tested = false;

        // Where normal flow does just what the only jump does, nothing needs to tell them apart.
        let is_bare_jump =
            matches!(next.op, Op::Exit | Op::Continue) && self.source.operands(next).is_empty();
        if is_bare_jump && goals.0.len() == 1 && goals.0.first().copied() == self.goal(self.next) {
            goals.0.clear();
            return false;
        }
        let has_normal_flow = next.op != Op::Unreachable;

        let next_trip = Goal::next_trip_of(looping);
        if goals.0.remove(&next_trip) {
            let is_conditional = has_normal_flow || !goals.is_empty();
            if is_conditional {
                let continues = self.selector.compare(&mut self.builder, Op::IEq, next_trip);
                self.builder.begin_if(continues, Hint::None);
            }
            self.builder.continue_loop(self.frames[looping].output, &[]);
            if is_conditional {
                self.builder.end();
            }
            tested |= is_conditional;
        }

        let nearest = Goal::end_of(breakable);
        let mut beyond = Goals(goals.0.split_off(&nearest));
        if !beyond.is_empty() {
            self.frames[breakable].leaving.absorb(&mut beyond);
            let output = self.frames[breakable].output;
            let breaks = match goals.is_empty() {
                true => has_normal_flow.then(|| self.selector.test(&mut self.builder, Op::INe)),
                false => Some(self.selector.compare(&mut self.builder, Op::UGe, nearest)),
            };
            match breaks {
                Some(breaks) => self.builder.exit_if(breaks, output),
                None => self.builder.exit(output, &[]),
            }
            tested |= breaks.is_some();
        }
        tested
    }
}
