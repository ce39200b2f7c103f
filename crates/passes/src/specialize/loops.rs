//! Loops that stay loops.
//!
//! A loop's parameters come before its body, so a scan of the source finds the slots that it may
//! change. Those that turn out never to change are replaced by their first values afterwards.

use prismc_base::{Id, Result, sort_by_key};
use prismc_ir::{Detail, Function, FunctionId, Label, Op, Type, Value, Values};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Walker;
use super::frames::Kind;
use super::merge::Meeting;
use crate::{check, limits};

pub(super) struct Header {
    /// The slots that have parameters, after those of the source. A handle can't travel, so for an
    /// element of an array of resources its index does, and the array stands here.
    slots: Vec<(u32, Option<Value>)>,
    /// The output indices of the jumps to the loop's start.
    back_edges: Vec<usize>,
}

impl Walker<'_, '_> {
    pub(super) fn enter_loop(&mut self, label: Label) -> Result<()> {
        self.loop_depth += 1;
        limits::NESTED_LOOPS.check(self.loop_depth, self.builder.position)?;
        let carried = self.carried_slots(label);
        self.budget.spend(carried.len(), self.builder.position)?;
        let output = self.builder.begin_loop(self.function().instructions[label.index()].hint());
        let function = self.function();
        let parameters: Values = (function.receivers(label.index()).zip(self.initial_values(label.index())))
            .map(|(index, initial)| self.builder.parameter(function.instructions[index].ty, Some(initial)))
            .collect();
        self.receive(label.index() + 1, Op::Parameter, &parameters);

        // The slots change inside the frame's scope, so that every jump lists them.
        self.open(Kind::Block, label, output);
        let mut slots = Vec::with_capacity(carried.len());
        for slot in carried {
            let (field, initial) = (self.memory.field(slot), self.memory.slots.get(slot));
            let (array, index) = initial.and_then(|initial| self.array_and_index(initial)).unzip();
            let ty = index.map_or(field.ty, Value::ty);
            let parameter = (!field.backed).then(|| self.builder.parameter(ty, index.or(initial)));
            self.memory.slots.set(slot, parameter);
            slots.extend(parameter.map(|_| (slot, array)));
        }
        for &(slot, array) in &slots {
            if let (Some(array), Some(index)) = (array, self.memory.slots.get(slot)) {
                let element = self.varying_element(array, index);
                self.memory.slots.set(slot, Some(element));
            }
        }
        self.top().kind = Kind::Loop(Header { slots, back_edges: Vec::new() });
        Ok(())
    }

    /// The slots that the loop or its callees may write, and that a later trip or later code may read.
    fn carried_slots(&self, label: Label) -> Vec<u32> {
        let mut slots = Vec::new();
        let mut note_store = |function: &Function, index: usize| {
            let access = function.access(&function.instructions[index]).expect("it is a store");
            if let Some(variable) = access.root.variable().filter(|_| self.memory.holds(access.root))
                && self.lifetimes.is_live(variable, self.activation.id, label.index())
            {
                slots.push(self.memory.reach(self.builder.module, variable, access.path));
            }
        };
        let (function, mut pending) = (self.function(), Vec::<FunctionId>::new());
        for index in label.index()..self.outline().end(label) {
            match (function.instructions[index].op, function.instructions[index].detail) {
                (Op::Store, _) => note_store(function, index),
                (_, Detail::Function(callee)) => pending.push(callee),
                _ => {}
            }
        }
        let mut seen = FxHashSet::default();
        while let Some(callee) = pending.pop() {
            if seen.insert(callee) {
                let effects = &self.lifetimes.effects[callee];
                effects
                    .private_stores
                    .iter()
                    .for_each(|&index| note_store(&self.sources[callee].function, index));
                pending.extend(&effects.callees);
            }
        }
        sort_by_key(&mut slots, |range| (range.start, range.end));
        let mut covered = 0;
        let new_part = |range: std::ops::Range<u32>| {
            let start = range.start.max(covered);
            covered = covered.max(range.end);
            start..range.end
        };
        slots.into_iter().flat_map(new_part).collect()
    }

    /// Follows a `Continue` to a source marker of the loop at `depth`.
    pub(super) fn continue_loop(&mut self, depth: usize, marker: usize, mut values: Values) -> Result<()> {
        self.attempts.note_escape(depth);
        let is_only_way = self.frames.len() == depth + 1 && self.frames[depth].onward.is_empty();
        let (source, output) = (self.frames[depth].source, self.frames[depth].output);
        if marker == source.index() {
            let Kind::Loop(header) = &mut self.frames[depth].kind else {
                unreachable!("the frame is a loop's")
            };
            header.back_edges.push(self.builder.next_index());
            for &(slot, array) in &header.slots {
                let Some(value) = self.memory.slots.get(slot) else { continue };
                values.push(match (array, self.builder.function.operands_if(value, Op::Element)) {
                    (None, _) => value,
                    (Some(array), Some(&[of, index])) if of == array => index,
                    _ => return Err(check::untraced_handle(self.builder.position)),
                });
            }
            self.builder.continue_loop(output, &values);
        } else if is_only_way {
            self.receive(marker + 1, Op::Parameter, &values);
        } else {
            let edge = self.edge(depth, marker, values);
            self.frames[depth].onward.push(edge);
            self.builder.continue_loop(output, &[]);
        }
        Ok(())
    }

    /// Drops the back edges that a rewind has undone.
    pub(super) fn forget_back_edges(&mut self) {
        let first = self.builder.next_index();
        for frame in &mut self.frames {
            if let Kind::Loop(Header { back_edges, .. }) = &mut frame.kind {
                back_edges.truncate(back_edges.partition_point(|&edge| edge < first));
            }
        }
    }

    pub(super) fn end_loop_region(&mut self) -> Result<()> {
        let (source, output, scope) = (self.top().source, self.top().output, self.top().scope);
        let edges = std::mem::take(&mut self.top().onward);
        if let Some(marker) = self.outline().continuing(source).filter(|_| !edges.is_empty()) {
            // Each edge lists every slot that has a parameter, as changed since before the loop.
            self.memory.slots.undo(scope);
            self.top().scope = self.memory.slots.enter();
            self.builder.begin_continuing();
            let horizon = self.builder.function.receivers(output.index()).end;
            let values = self.merge(&edges, Meeting::Continuing, horizon)?;
            self.receive(marker + 1, Op::Parameter, &values);
            return Ok(());
        }
        self.builder.end();
        self.loop_depth -= 1;
        let Kind::Loop(header) = std::mem::replace(&mut self.top().kind, Kind::Switch) else {
            unreachable!("the frame is a loop's")
        };
        self.replace_invariant_parameters(output, &header.back_edges);
        if header.back_edges.is_empty() && self.mode.reshape {
            turn_into_block(&mut self.builder.function, output);
            // To FXC this is an unrolled loop.
            if self.mode.fxc_limits {
                self.excuse_overruns(output.index()..self.builder.next_index());
            }
        }
        self.close()
    }

    /// Replaces each parameter that every back edge leaves as it is.
    fn replace_invariant_parameters(&mut self, output: Label, back_edges: &[usize]) {
        let function = &mut self.builder.function;
        let mut replacements = FxHashMap::default();
        for (place, index) in function.receivers(output.index()).enumerate() {
            let (parameter, initial) =
                (function.value(index), function.operands(&function.instructions[index])[0]);
            let mut passed =
                back_edges.iter().map(|&edge| function.operands(&function.instructions[edge])[place]);
            if passed.all(|value| value == parameter || value == initial) {
                replacements.insert(parameter, initial);
            }
        }
        if replacements.is_empty() {
            return;
        }
        let replace = |value: &mut Value| replacements.get(value).map(|&initial| *value = initial).is_some();
        for index in output.index()..function.instructions.len() {
            let is_jump = function.instructions[index].op == Op::Continue;
            for operand in function.operands_mut(index) {
                let replaced = replace(operand);
                self.again |= replaced && !is_jump && (operand.is_constant() || operand.ty() == Type::HANDLE);
            }
        }
        // The jumps that left the loop don't have their operands yet.
        for frame in &mut self.frames {
            for edges in [&mut frame.exits, &mut frame.onward] {
                for edge in edges.iter_mut().rev().take_while(|edge| edge.jump > Some(output.index())) {
                    let changes = edge.changes.iter_mut().filter_map(|change| change.1.as_mut());
                    edge.values.iter_mut().chain(changes).for_each(|value| _ = replace(value));
                }
            }
        }
    }
}

/// For a loop that never repeats, whose parameters have all been replaced.
fn turn_into_block(function: &mut Function, label: Label) {
    for index in function.receivers(label.index()) {
        function.instructions[index].op = Op::Nop;
        function.set_operands(index, []);
    }
    let marker = &mut function.instructions[label.index()];
    (marker.op, marker.detail) = (Op::Block, Detail::None);
}
