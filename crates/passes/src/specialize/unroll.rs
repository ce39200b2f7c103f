//! Unrolling: the walk runs trip after trip, until constants lead it out of the loop.
//!
//! Whether they will can't be known beforehand. An attempt that shows no promise is undone, and the
//! loop is emitted as a loop.

use prismc_base::{Id, Result};
use prismc_ir::{Checkpoint, FunctionId, Hint, Label, Op, Value};
use rustc_hash::FxHashMap;

use super::Walker;
use super::frames::{Frame, Kind};
use crate::limits;

/// How long an attempt goes on when the loop also ends at run time. FXC gives up here too.
const PATIENCE_TRIPS: usize = 1024;
const PATIENCE_INSTRUCTIONS: usize = 250_000;
/// A loop that failed this often isn't tried again, or nested failures would multiply.
const MOST_FAILURES: u8 = 2;

struct Attempt {
    /// The depth of its `Unrolled` frame.
    depth: usize,
    checkpoint: Checkpoint,
    spent_before: usize,
    trips: usize,
    /// Whether a test that can end the loop was decided by a constant in this trip.
    decided: bool,
    /// Whether a jump out of the loop was emitted, which a run-time test decides.
    escaped: bool,
}

#[derive(Default)]
pub(super) struct Attempts {
    open: Vec<Attempt>,
    failures: FxHashMap<(FunctionId, Label), u8>,
}

impl Attempts {
    /// Notes a jump to the frame at `depth`.
    pub(super) fn note_escape(&mut self, depth: usize) {
        self.open
            .iter_mut()
            .rev()
            .take_while(|attempt| attempt.depth >= depth)
            .for_each(|attempt| attempt.escaped = true);
    }

    pub(super) fn finish(&mut self) {
        self.open.pop();
    }
}

impl Walker<'_, '_> {
    pub(super) fn should_unroll(&self, label: Label) -> bool {
        let hint = self.function().instructions[label.index()].hint();
        let wanted = matches!(hint, Hint::Unroll | Hint::MustUnroll);
        let failures = || self.attempts.failures.get(&(self.activation.id, label)).copied().unwrap_or(0);
        wanted && self.mode.reshape && failures() < MOST_FAILURES
    }

    /// Whether a run-time test may have left a loop that is being unrolled, or skipped the rest of its trip.
    pub(super) fn trip_may_not_run(&self) -> bool {
        let Some(outermost) = self.attempts.open.first() else { return false };
        // The `continue` of a `do` leaves a block.
        let was_left =
            |frame: &Frame| matches!(frame.kind, Kind::Trip | Kind::Block) && !frame.exits.is_empty();
        self.attempts.open.iter().any(|attempt| attempt.escaped)
            || self.frames[outermost.depth..].iter().any(was_left)
    }

    pub(super) fn begin_unrolling(&mut self, label: Label) {
        self.attempts.open.push(Attempt {
            depth: self.frames.len(),
            checkpoint: self.builder.checkpoint(),
            spent_before: self.budget.spent(),
            trips: 0,
            decided: false,
            escaped: false,
        });
        self.open_block(Kind::Unrolled, label);
        self.begin_trip(label, &self.initial_values(label.index()));
    }

    fn begin_trip(&mut self, label: Label, parameters: &[Value]) {
        self.open_block(Kind::Trip, label);
        self.receive(label.index() + 1, Op::Parameter, parameters);
    }

    /// Notes that the `if` at `label` has a constant condition.
    pub(super) fn note_constant_branch(&mut self, label: Label) {
        let (function, outline) = (self.function(), self.outline());
        let Some(attempt) = self.attempts.open.last_mut() else { return };
        let unrolled = self.frames[attempt.depth].source;
        let leaves_loop = |marker| {
            let terminator = &function.instructions[outline.next_marker(marker) - 1];
            terminator.op == Op::Return || terminator.op == Op::Exit && terminator.label() <= Some(unrolled)
        };
        attempt.decided |=
            attempt.depth >= self.activation.first_frame && outline.markers(label).any(leaves_loop);
    }

    /// Goes on after a trip of the innermost frame's loop.
    pub(super) fn next_trip(&mut self, parameters: &[Value]) -> Result<()> {
        let label = self.top().source;
        let marker = &self.function().instructions[label.index()];
        let insists = marker.hint() == Hint::MustUnroll || self.mode.fxc_limits;
        let attempt = self.attempts.open.last_mut().expect("the frame has an attempt");
        attempt.trips += 1;
        let has_patience = attempt.trips < PATIENCE_TRIPS;
        let has_promise = match std::mem::take(&mut attempt.decided) {
            true => has_patience || insists && attempt.trips < limits::TRIPS.maximum,
            false => {
                insists && has_patience && self.budget.spent() - attempt.spent_before < PATIENCE_INSTRUCTIONS
            }
        };
        if attempt.escaped && !has_promise {
            return self.give_up(label);
        }
        limits::TRIPS.check(attempt.trips, marker.position)?;
        self.begin_trip(label, parameters);
        Ok(())
    }

    fn give_up(&mut self, label: Label) -> Result<()> {
        let attempt = self.attempts.open.pop().expect("the frame has an attempt");
        let frame = self.frames.pop().expect("the attempt has a frame");
        *self.attempts.failures.entry((self.activation.id, label)).or_default() += 1;
        self.memory.slots.undo(frame.scope);
        self.builder.rewind(attempt.checkpoint);
        let first = Some(self.builder.next_index());
        for edges in self.frames.iter_mut().flat_map(|frame| [&mut frame.exits, &mut frame.onward]) {
            edges.truncate(edges.partition_point(|edge| edge.jump < first));
        }
        self.forget_back_edges();
        self.builder.position = self.function().instructions[label.index()].position;
        self.enter_loop(label)
    }
}
