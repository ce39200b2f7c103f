//! The constructs that the walk is inside, and the jumps between them.

use prismc_base::{Id, Result};
use prismc_ir::{Hint, Label, Op, Value, Values};

use super::Walker;
use super::loops::Header;
use super::merge::{Edge, Meeting};
use super::slots::Scope;

pub(super) enum Kind {
    If {
        condition: Value,
        hint: Hint,
    },
    Switch,
    Loop(Header),
    /// A block of the source, or a branch on a constant.
    Block,
    /// An inlined call. Its label is the index of the `Call`.
    Call,
    /// An entry point that may only return at its end.
    Body,
    /// All the trips of an unrolled loop.
    Unrolled,
    /// The first region of one trip, which `Continue` leaves.
    Trip,
}

pub(super) struct Frame {
    pub(super) kind: Kind,
    pub(super) source: Label,
    pub(super) output: Label,
    /// The source marker of the region being emitted.
    pub(super) marker: usize,
    pub(super) scope: Scope,
    /// The jumps to its end.
    pub(super) exits: Vec<Edge>,
    /// The jumps to its next region: a loop's `Continue`s, or a case's `Fallthrough`.
    pub(super) onward: Vec<Edge>,
}

impl Frame {
    /// Whether it is emitted as a block that nothing has targeted yet.
    fn can_dissolve(&self) -> bool {
        !matches!(self.kind, Kind::If { .. } | Kind::Switch | Kind::Loop(_)) && self.exits.is_empty()
    }
}

impl Walker<'_, '_> {
    pub(super) fn open(&mut self, kind: Kind, source: Label, output: Label) {
        let (marker, scope) = (source.index(), self.memory.slots.enter());
        self.frames.push(Frame {
            kind,
            source,
            output,
            marker,
            scope,
            exits: Vec::new(),
            onward: Vec::new(),
        });
    }

    pub(super) fn open_block(&mut self, kind: Kind, source: Label) {
        let output = self.builder.begin_block();
        self.open(kind, source, output);
    }

    pub(super) fn top(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("a frame is open")
    }

    pub(super) fn enter_if(&mut self, label: Label, condition: Value, hint: Hint) {
        let Some(truth) = self.builder.known(condition) else {
            let output = self.builder.begin_if(condition, hint);
            return self.open(Kind::If { condition, hint }, label, output);
        };
        self.note_constant_branch(label);
        self.open_block(Kind::Block, label);
        if truth == 0 {
            self.activation.next = self.outline().next_marker(label.index()) + 1;
        }
    }

    pub(super) fn enter_switch(&mut self, label: Label, selector: Value, hint: Hint) {
        let known = self.builder.known(selector).filter(|_| self.mode.reshape);
        let Some(known) = known else {
            let output = self.builder.begin_switch(selector, hint);
            return self.open(Kind::Switch, label, output);
        };
        let function = self.function();
        let cases =
            || self.outline().markers(label).skip(1).map(|marker| (marker, &function.instructions[marker]));
        let matches =
            |case| function.operands(case).iter().any(|&value| self.builder.known(value) == Some(known));
        let chosen =
            cases().find(|case| matches(case.1)).or_else(|| cases().find(|case| case.1.op == Op::Default));
        let marker = chosen.expect("a switch has a default").0;
        self.open_block(Kind::Block, label);
        self.receive(marker + 1, Op::Parameter, &self.initial_values(marker));
    }

    pub(super) fn fall_through(&mut self, index: usize, values: Values) {
        if matches!(self.top().kind, Kind::Switch) && self.mode.target.fallthrough {
            let edge = self.edge(self.frames.len() - 1, index + 1, values);
            self.top().onward.push(edge);
            self.builder.fallthrough(&[]);
        } else {
            self.receive(index + 2, Op::Parameter, &values);
        }
    }

    /// Follows the `Exit`, `Continue` or `Return` at `index`.
    pub(super) fn jump(&mut self, index: usize, values: Values) -> Result<()> {
        let instruction = &self.function().instructions[index];
        let continues = instruction.op == Op::Continue;
        let first = self.activation.first_frame;
        let depth = match instruction.label() {
            // An unrolled loop has two frames, and `Continue` targets the inner one if it is open.
            Some(label) if continues => {
                first + self.frames[first..].partition_point(|frame| frame.source <= label) - 1
            }
            Some(label) => first + self.frames[first..].partition_point(|frame| frame.source < label),
            None if first > 0 => first - 1,
            None => {
                self.attempts.note_escape(0);
                self.builder.return_values(&[]);
                return Ok(());
            }
        };
        // Blocks that end in this jump, and in no other, are over.
        while self.frames.len() > depth + 1 && self.top().can_dissolve() {
            self.dissolve();
        }
        let is_tail = self.frames.len() == depth + 1;
        let marker = self.outline().destination(self.function(), index);
        let frame = &self.frames[depth];
        match frame.kind {
            Kind::Loop(_) if continues => {
                self.continue_loop(depth, marker.expect("it has a target"), values)?
            }
            Kind::Unrolled if continues => return self.next_trip(&values),
            _ if is_tail && frame.can_dissolve() => {
                let frame = self.dissolve();
                return self.resume_after(&frame, &values);
            }
            _ => {
                self.attempts.note_escape(depth);
                // At a `Return`, none of the function's locals matter any more.
                let (edge, output) =
                    (self.edge(depth, marker.unwrap_or(usize::MAX), values), self.frames[depth].output);
                self.frames[depth].exits.push(edge);
                self.builder.exit(output, &[]);
            }
        }
        Ok(())
    }

    /// Describes a jump that is about to be emitted, to a source marker of the frame at `depth`.
    pub(super) fn edge(&self, depth: usize, marker: usize, values: Values) -> Edge {
        let slots = &self.memory.slots;
        let is_live = |&slot: &u32| {
            self.lifetimes.is_live(self.memory.field(slot).variable, self.activation.id, marker)
        };
        let changes =
            slots.changed(self.frames[depth].scope).filter(is_live).map(|slot| (slot, slots.get(slot)));
        Edge { jump: Some(self.builder.next_index()), values, changes: changes.collect() }
    }

    fn pop_frame(&mut self) -> Frame {
        let frame = self.frames.pop().expect("a frame is open");
        match frame.kind {
            Kind::Call => self.leave_callee(),
            Kind::Unrolled => self.attempts.finish(),
            _ => {}
        }
        frame
    }

    fn dissolve(&mut self) -> Frame {
        let frame = self.pop_frame();
        self.memory.slots.keep(frame.scope);
        self.builder.dissolve_block();
        frame
    }

    /// Moves on once the current region has its terminator.
    pub(super) fn end_region(&mut self) -> Result<()> {
        let outline = self.outline();
        let frame = self.top();
        match frame.kind {
            Kind::If { .. } | Kind::Switch
                if outline.next_marker(frame.marker) != outline.end(frame.source) =>
            {
                self.next_region()?;
            }
            Kind::Loop(_) => self.end_loop_region()?,
            _ if frame.can_dissolve() => drop(self.dissolve()),
            _ => {
                self.builder.end();
                self.close()?;
            }
        }
        Ok(())
    }

    /// Starts an `Else` or the next case.
    fn next_region(&mut self) -> Result<()> {
        let (previous, scope) = (self.top().marker, self.top().scope);
        let marker = self.outline().next_marker(previous);
        self.memory.slots.undo(scope);
        (self.top().marker, self.top().scope) = (marker, self.memory.slots.enter());
        let instruction = &self.function().instructions[marker];
        if instruction.op == Op::Else {
            self.builder.begin_else();
        } else {
            self.builder.begin_case(self.function().operands(instruction));
        }
        let mut values = self.initial_values(marker);
        if let Some(fallthrough) = self.top().onward.pop() {
            let edges = [Edge { jump: None, values, changes: Default::default() }, fallthrough];
            values = self.merge(&edges, Meeting::Case, self.frames[self.frames.len() - 1].output.index())?;
        }
        self.receive(marker + 1, Op::Parameter, &values);
        Ok(())
    }

    /// Takes the results of the innermost frame, whose `End` has just been emitted.
    pub(super) fn close(&mut self) -> Result<()> {
        let frame = self.pop_frame();
        self.memory.slots.undo(frame.scope);
        if frame.exits.is_empty() {
            self.builder.unreachable();
            return Ok(());
        }
        let meeting = match (&frame.kind, &frame.exits[..]) {
            (&Kind::If { condition, hint }, [then, otherwise]) if hint != Hint::Keep => {
                let between = then.jump.unwrap_or_default()..otherwise.jump.unwrap_or_default();
                let marker = &self.builder.function.instructions[between.start + 1];
                let one_from_each = marker.op == Op::Else && marker.label() == Some(frame.output);
                if one_from_each { Meeting::Arms(condition) } else { Meeting::End }
            }
            _ => Meeting::End,
        };
        let values = self.merge(&frame.exits, meeting, frame.output.index())?;
        self.resume_after(&frame, &values)
    }

    fn resume_after(&mut self, frame: &Frame, values: &[Value]) -> Result<()> {
        match frame.kind {
            Kind::Call => self.receive(frame.source.index() + 1, Op::Result, values),
            Kind::Body => self.activation.next = usize::MAX,
            Kind::Trip => match self.outline().continuing(frame.source) {
                Some(marker) => self.receive(marker + 1, Op::Parameter, values),
                None => return self.next_trip(values),
            },
            _ => self.receive(self.outline().end(frame.source) + 1, Op::Result, values),
        }
        Ok(())
    }
}
