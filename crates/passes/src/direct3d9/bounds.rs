//! Gives a loop the bound that an array implies, so that it can be unrolled.
//!
//! `for (i = 0; i < count; ++i) sum += lights[i];` can't run more often than `lights` is long. FXC relies on
//! that where a profile has no loops, and in a feature level's vertex shader.

use prismc_base::{Id, Model, Result};
use prismc_ir::{Data, Detail, Function, Hint, Label, Module, Op, Outline, Value};
use rustc_hash::FxHashMap;

use super::Flow;
use super::copier::edit_entry;
use super::counted::{Counted, Trips};

/// Tells whether any loop has got a bound.
pub(super) fn infer(module: &mut Module, outline: &Outline, flow: Flow) -> Result<bool> {
    if flow.loop_depth > 0 && module.profile.model < Model(4, 0) {
        return Ok(false);
    }
    let (function, mut bounded) = (&module.functions[module.entry], FxHashMap::default());
    for index in (0..function.instructions.len()).filter(|&index| function.instructions[index].op == Op::Loop)
    {
        let label = Label::new(index);
        if let Some(counted @ Counted { trips: Trips::UpTo(_), .. }) =
            Counted::find(module, function, outline, label)
        {
            // Only what runs on every trip limits the trips.
            let is_certain = |&inner: &usize| {
                let mut parents =
                    std::iter::successors(outline.parent(inner), |parent| outline.parent(parent.index()));
                parents.find(|parent| function.instructions[parent.index()].op != Op::Block) == Some(label)
            };
            let lengths = (index..outline.end(label))
                .filter(is_certain)
                .filter_map(|inner| length(module, function, inner, counted.counter));
            bounded.extend(lengths.max().map(|length| (counted.test.index(), (label, counted, length))));
        }
    }
    if bounded.is_empty() {
        return Ok(false);
    }
    edit_entry(module, |copier, index, operands| {
        let Some(&(label, Counted { counter, exit, .. }, length)) = bounded.get(&index) else {
            return Ok(false);
        };
        let (counter, copy, builder) =
            (copier.value(counter), copier.labels[label.index()], &mut copier.builder);
        let (test, join) = if exit == index + 1 { (Op::SGe, Op::Or) } else { (Op::SLt, Op::And) };
        let limited = builder.with_bits(test, counter, length.into());
        let condition = builder.binary(join, operands[0], limited);
        builder.function.instructions[copy.index()].detail = Detail::Hint(Hint::MustUnroll);
        copier.copy(index, &[condition]);
        Ok(true)
    })?;
    Ok(true)
}

/// The length of the array that an instruction indexes with `counter`.
fn length(module: &Module, function: &Function, index: usize, counter: Value) -> Option<u32> {
    let access = function.access(&function.instructions[index])?;
    let mut data = module.variables[access.root.variable()?].data;
    for &step in access.path {
        match module.data[data] {
            Data::Array { length, .. } if step == counter => return Some(length),
            _ => data = module.data.child(data, module.constants.splat(step).unwrap_or(0))?,
        }
    }
    None
}
