//! `vs_2_0` can repeat as often as an `i` register says, but can't break. So such a loop runs all its trips, and does
//! nothing in those after a jump out of it. The jump follows the loop.
//!
//! ```text
//! loop { TEST; A; if c { exit ^x(v) }; B }
//! left = 0; loop { TEST; block { if left != 0 { exit }; A; if c { kept = v; left = 1; exit }; B } }
//! if left == 1 { exit ^x(kept) }
//! ```

use prismc_base::{Id, Result};
use prismc_ir::{Function, Hint, Label, Module, Op, Outline, Type, Value, Values, VariableId};

use super::statics::is_count;
use crate::bounds;
use crate::copier::{Copier, edit_entry};
use crate::counted::{Counted, Trips};

struct Loop {
    label: Label,
    end: usize,
    counted: Counted,
    /// Zero, or one more than the place among `jumps` of the one that was taken.
    left: VariableId,
    /// Each with a local for each of its operands.
    jumps: Vec<(usize, Vec<VariableId>)>,
    /// In the copy, the blocks around the loop and around one trip.
    whole: Label,
    trip: Label,
}

/// Tells whether there was such a loop. The module then has to be specialized again.
pub(super) fn defer(module: &mut Module, outline: &Outline) -> Result<bool> {
    let function = std::mem::take(&mut module.functions[module.entry]);
    let outermost = (0..function.instructions.len()).filter(|&index| {
        let is_loop = |index: usize| function.instructions[index].op == Op::Loop;
        is_loop(index) && !outline.parents(index).any(|parent| is_loop(parent.index()))
    });
    let mut loops: Vec<_> =
        outermost.filter_map(|index| Loop::find(module, &function, outline, Label::new(index))).collect();
    module.functions[module.entry] = function;
    if loops.is_empty() {
        return Ok(false);
    }
    edit_entry(module, |copier, index, operands| {
        let place = loops.partition_point(|found| found.label.index() <= index).checked_sub(1);
        Ok(place.is_some_and(|place| loops[place].replace(copier, index, operands)))
    })?;
    Ok(true)
}

impl Loop {
    fn find(module: &mut Module, function: &Function, outline: &Outline, label: Label) -> Option<Loop> {
        let counted = Counted::find(module, function, outline, label)?;
        let (end, hint) = (outline.end(label), function.instructions[label.index()].hint());
        let is_counted = matches!(counted.trips, Trips::UpTo(bound) if is_count(module, function, bound));
        if !is_counted || !matches!(hint, Hint::None | Hint::Keep) {
            return None;
        }
        let leaves = |&index: &usize| {
            let instruction = &function.instructions[index];
            instruction.op == Op::Exit && instruction.label() <= Some(label) && index != counted.exit
        };
        let jumps: Vec<_> = (label.index()..end).filter(leaves).collect();
        // FXC would rather unroll a loop that an array bounds.
        if jumps.is_empty() || bounds::limit(module, function, outline, label, counted).is_some() {
            return None;
        }
        let with_locals = |jump: usize| {
            let operands = function.operands(&function.instructions[jump]);
            (jump, operands.iter().map(|operand| module.add_local(operand.ty())).collect())
        };
        let jumps = jumps.into_iter().map(with_locals).collect();
        Some(Loop {
            label,
            end,
            counted,
            left: module.add_local(Type::I32),
            jumps,
            whole: label,
            trip: label,
        })
    }

    fn replace(&mut self, copier: &mut Copier, index: usize, operands: &[Value]) -> bool {
        let source = copier.source;
        let (parameters, results) = (source.receivers(self.label.index()), source.receivers(self.end));
        if index == self.label.index() {
            self.begin(copier);
        } else if index == self.end - 1 {
            self.end_trip(copier, operands);
            return true;
        } else if let Ok(place) = self.jumps.binary_search_by_key(&index, |jump| jump.0) {
            let (builder, locals) = (&mut copier.builder, &self.jumps[place].1);
            locals.iter().zip(operands).for_each(|(&local, &operand)| builder.store(local, &[], operand));
            let number = builder.u32(place as u32 + 1);
            builder.store(self.left, &[], number);
            self.skip_trip(copier);
            return true;
        }
        copier.copy(index, operands);
        if index + 1 == parameters.end {
            self.trip = copier.builder.begin_block();
        } else if index + 1 == results.end {
            self.jump_at_last(copier);
        } else if source.instructions[index].op == Op::End
            && source.instructions[index].label() == Some(self.counted.test)
        {
            self.begin_if_left(copier, Op::INe, 0);
            self.skip_trip(copier);
            copier.builder.end();
        }
        true
    }

    fn begin(&mut self, Copier { builder, source, .. }: &mut Copier) {
        let mut clear = |local, ty: Type| {
            let zero = if ty == Type::HANDLE { builder.undefined(ty) } else { builder.zero(ty) };
            builder.store(local, &[], zero);
        };
        clear(self.left, Type::I32);
        for (jump, locals) in &self.jumps {
            let operands = source.operands(&source.instructions[*jump]);
            locals.iter().zip(operands).for_each(|(&local, operand)| clear(local, operand.ty()));
        }
        self.whole = builder.begin_block();
    }

    fn begin_if_left(&self, Copier { builder, .. }: &mut Copier, comparison: Op, number: usize) {
        let left = builder.load(Type::I32, self.left, &[]);
        let condition = builder.with_bits(comparison, left, number as u64);
        builder.begin_if(condition, Hint::None);
    }

    fn skip_trip(&self, copier: &mut Copier) {
        let unchanged = received(copier, self.label.index());
        copier.builder.exit(self.trip, &unchanged);
    }

    /// The counter advances outside the trip's block, so that the loop is still seen to be counted.
    fn end_trip(&self, copier: &mut Copier, passed: &[Value]) {
        let (parameters, counter) =
            (received(copier, self.label.index()), copier.value(self.counted.counter));
        let builder = &mut copier.builder;
        builder.exit(self.trip, passed);
        builder.end();
        let mut next: Values = passed.iter().map(|value| builder.result(value.ty())).collect();
        let place = parameters.iter().position(|&parameter| parameter == counter).expect("it is a parameter");
        next[place] = match counter.ty().scalar.is_float() {
            true => builder.with_float(Op::FAdd, counter, 1.0),
            false => builder.with_bits(Op::IAdd, counter, 1),
        };
        builder.continue_loop(copier.labels[self.label.index()], &next);
    }

    fn jump_at_last(&self, copier: &mut Copier) {
        let source = copier.source;
        for (place, (jump, locals)) in self.jumps.iter().enumerate() {
            self.begin_if_left(copier, Op::IEq, place + 1);
            let (jump, builder) = (&source.instructions[*jump], &mut copier.builder);
            let kept = locals.iter().zip(source.operands(jump));
            let kept: Values = kept.map(|(&local, operand)| builder.load(operand.ty(), local, &[])).collect();
            let outer = jump.label().filter(|&target| target != self.label);
            builder.exit(outer.map_or(self.whole, |target| copier.labels[target.index()]), &kept);
            builder.end();
        }
        let results = received(copier, self.end);
        copier.builder.exit(self.whole, &results);
        copier.builder.end();
        for (index, old) in source.receivers(self.end).zip(results) {
            let result = copier.builder.result(old.ty());
            copier.define(index, result);
        }
    }
}

/// The copies of the parameters or results after a marker.
fn received(copier: &Copier, marker: usize) -> Values {
    copier.source.receivers(marker).map(|index| copier.value(copier.source.value(index))).collect()
}
