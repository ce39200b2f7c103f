//! Copies constructs region by region, with guards, and with rests moved into arms.

use prismc_base::{Id, sort};
use prismc_ir::{Hint, Label, Op};

use super::Lowerer;
use super::selector::{Goal, Goals};

/// Rests move into arms up to this depth. Beyond it, guards keep the nesting flat.
const DEEPEST_MOVE: usize = 16;

pub(super) struct Frame {
    pub(super) op: Op,
    pub(super) source: Label,
    pub(super) output: Label,
    /// The depths of the innermost loop or switch, and of the innermost loop. Zero for none.
    pub(super) breakable: usize,
    pub(super) looping: usize,
    /// The jumps that may be under way at its end.
    pub(super) leaving: Goals,
    /// The source marker of the current region.
    marker: usize,
    /// For an `if` that takes in the rest of the region around it, the marker of that arm.
    open_arm: Option<usize>,
    pub(super) region: Region,
}

/// The state of the region being copied.
#[derive(Default)]
pub(super) struct Region {
    /// The jumps that may be under way right here.
    pub(super) skipping: Goals,
    /// The open guard: the jumps that went around it, and the scope of its values.
    guard: Option<(Goals, usize)>,
    /// How many `if`s end with the region, and the jumps that went through their other arms.
    unclosed: usize,
    bypassing: Goals,
    scope: usize,
}

impl Frame {
    fn new(op: Op, source: Label, output: Label, (breakable, looping): (usize, usize)) -> Frame {
        let (leaving, region, marker) = (Goals::default(), Region::default(), source.index());
        Frame { op, source, output, breakable, looping, leaving, marker, open_arm: None, region }
    }

    pub(super) fn function() -> Frame {
        Frame::new(Op::Nop, Label(0), Label(0), (0, 0))
    }
}

impl Lowerer<'_> {
    pub(super) fn top(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("the function's frame is open")
    }

    pub(super) fn begin(&mut self, label: Label) {
        let (source, outline) = (self.source, self.outline);
        let instruction = &source.instructions[label.index()];
        for marker in outline.markers(label).chain([outline.end(label)]) {
            self.carriers.prepare_receivers(&mut self.builder, source, marker);
        }
        let operands = self.carriers.operands(&mut self.builder, source, label.index());
        let (depth, hint, open_arm) = (self.frames.len(), instruction.hint(), self.open_arm(label));
        let (breakable, looping) = (self.top().breakable, self.top().looping);
        let (output, innermost) = match instruction.op {
            // The arm that stays open has to come last.
            Op::If if open_arm == Some(label.index()) => {
                let opposite = self.builder.unary(Op::Not, operands[0]);
                (self.builder.begin_if(opposite, hint), (breakable, looping))
            }
            Op::If => (self.builder.begin_if(operands[0], hint), (breakable, looping)),
            Op::Switch => (self.builder.begin_switch(operands[0], hint), (depth, looping)),
            Op::Loop => (self.begin_loop(label, hint), (depth, depth)),
            _ => (label, (breakable, looping)),
        };
        self.frames.push(Frame { open_arm, ..Frame::new(instruction.op, label, output, innermost) });
        let skips_first = instruction.op == Op::Switch || open_arm == Some(label.index());
        self.begin_region(if skips_first { outline.next_marker(label.index()) } else { label.index() });
    }

    /// A jump that is under way never passes a loop's start. So there, the locals that carry its values
    /// hold what they did before the loop, and saying so keeps them out of the loop's parameters.
    fn begin_loop(&mut self, label: Label, hint: Hint) -> Label {
        let (source, outline, end) = (self.source, self.outline, self.outline.end(label));
        let is_beyond = |&marker: &usize| marker < label.index() || marker >= end;
        let jumps = (label.index()..end).filter_map(|index| outline.destination(source, index));
        let mut markers: Vec<usize> = jumps.filter(is_beyond).chain(outline.continuing(label)).collect();
        sort(&mut markers);
        markers.dedup();
        let contents = |marker| self.carriers.contents(&mut self.builder, source, marker);
        let contents: Vec<_> = markers.into_iter().flat_map(contents).collect();
        let output = self.builder.begin_loop(hint);
        contents.into_iter().for_each(|(local, value)| self.builder.store(local, &[], value));
        output
    }

    /// The arm of an `if` that alone reaches its end, if the other leaves in a way that needs a guard.
    fn open_arm(&self, label: Label) -> Option<usize> {
        let is_candidate = self.source.instructions[label.index()].op == Op::If
            && self.exit_counts[label.index()] == 1
            && self.builder.depth() < DEEPEST_MOVE;
        let arms = is_candidate.then(|| [label.index(), self.outline.next_marker(label.index())])?;
        let terminator = |marker| &self.source.instructions[self.outline.next_marker(marker) - 1];
        let open = arms.iter().position(|&arm| terminator(arm).label() == Some(label))?;
        let other = terminator(arms[1 - open]);
        let breakable = self.frames[self.frames.len() - 1].breakable;
        let needs_guard = match other.label() {
            Some(target) => other.op == Op::Exit && self.depth_of(target) > breakable,
            // The terminator of a loop's or a case's own region has to stay there.
            None => other.op == Op::Unreachable && self.frames.len() - 1 > breakable,
        };
        needs_guard.then_some(arms[open])
    }

    pub(super) fn depth_of(&self, label: Label) -> usize {
        1 + self.frames[1..].partition_point(|frame| frame.source < label)
    }

    fn begin_region(&mut self, marker: usize) {
        let instruction = &self.source.instructions[marker];
        match instruction.op {
            Op::Case | Op::Default => self.builder.begin_case(self.source.operands(instruction)),
            Op::Continuing => self.builder.begin_continuing(),
            _ => {}
        }
        if self.top().op == Op::Loop {
            self.selector.clear(&mut self.builder);
        }
        (self.top().marker, self.top().region.scope) = (marker, self.carriers.scope());
        self.next = marker + 1;
    }

    /// Makes sure that what comes next is skipped while a jump is under way.
    pub(super) fn open_guard(&mut self) {
        if !self.top().region.skipping.is_empty() {
            let is_normal = self.selector.test(&mut self.builder, Op::IEq);
            self.builder.begin_if(is_normal, Hint::None);
            self.selector.clear(&mut self.builder);
            let scope = self.carriers.scope();
            let region = &mut self.top().region;
            region.guard = Some((std::mem::take(&mut region.skipping), scope));
        }
    }

    /// Notes jumps that may be under way from here. The open guard ends, and the next starts later.
    pub(super) fn start_skipping(&mut self, mut goals: Goals) {
        if !goals.is_empty() {
            self.close_guard();
            self.top().region.skipping.absorb(&mut goals);
        }
    }

    fn close_guard(&mut self) {
        if let Some((mut around, scope)) = self.top().region.guard.take() {
            self.carriers.spill(&mut self.builder, scope, self.next);
            self.builder.end();
            self.top().region.skipping.absorb(&mut around);
        }
    }

    /// Moves on after a region's terminator.
    pub(super) fn end_region(&mut self) {
        let scope = self.top().region.scope;
        let mut region = std::mem::take(&mut self.top().region);
        self.carriers.leave(scope);
        (0..region.unclosed + usize::from(region.guard.is_some())).for_each(|_| self.builder.end());
        region.skipping.absorb(&mut region.bypassing);
        region.skipping.absorb(&mut region.guard.unwrap_or_default().0);

        let Frame { op, source, marker, open_arm, .. } = *self.top();
        if op == Op::Nop {
            return;
        }
        if open_arm == Some(marker) {
            return self.move_rest_into_arm(region.skipping);
        }
        self.top().leaving.absorb(&mut region.skipping);
        let next = open_arm.unwrap_or(self.outline.next_marker(marker));
        if next == self.outline.end(source) {
            return self.end_construct();
        }
        if op == Op::If {
            self.builder.begin_else();
        }
        self.begin_region(next);
    }

    fn pop_frame(&mut self) -> Frame {
        let frame = self.frames.pop().expect("a construct is open");
        self.next = self.source.receivers(self.outline.end(frame.source)).end;
        frame
    }

    fn move_rest_into_arm(&mut self, skipping: Goals) {
        let mut frame = self.pop_frame();
        let region = &mut self.top().region;
        region.unclosed += 1 + usize::from(region.guard.is_some());
        region.bypassing.absorb(&mut frame.leaving);
        region.bypassing.absorb(&mut region.guard.take().unwrap_or_default().0);
        region.skipping = skipping;
    }

    fn end_construct(&mut self) {
        let Frame { op, mut leaving, .. } = self.pop_frame();
        if op != Op::Block {
            self.builder.end();
        }
        let end = self.builder.next_index() - 1;
        let own = Goal::end_of(self.frames.len());
        if leaving.0.remove(&own) && !leaving.is_empty() {
            self.selector.arrive(&mut self.builder, own);
        }
        if matches!(op, Op::Loop | Op::Switch) && self.add_trampolines(&mut leaving) {
            self.trampolines.push(end);
        }
        if leaving.is_empty() {
            self.selector.clear(&mut self.builder);
        }
        self.start_skipping(leaving);
    }
}
