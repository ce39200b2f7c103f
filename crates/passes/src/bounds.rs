//! Gives a loop the bound that its code implies, so that it can be unrolled.
//!
//! `for (i = 0; i < count; ++i) sum += lights[i];` can't run more often than `lights` is long, and
//! `i < min(count, 4)` holds four times at most. FXC relies on both wherever it has to unroll.

use prismc_base::{Id, Result};
use prismc_ir::{Data, Detail, Effect, Function, FunctionId, Hint, Label, Module, Op, Outline, Value};

use crate::copier::edit;
use crate::counted::{Counted, Trips};

/// So many parameters of a loop are tried as its counter.
const MOST_COUNTERS: usize = 32;

/// Bounds the loops whose hint `is_wanted`, and tells whether there were any.
pub(crate) fn infer(
    module: &mut Module,
    id: FunctionId,
    outline: &Outline,
    is_wanted: impl Fn(Hint) -> bool,
) -> Result<bool> {
    let (function, mut bounded) = (&module.functions[id], Vec::new());
    for (index, instruction) in function.instructions.iter().enumerate() {
        let label = Label::new(index);
        if instruction.op == Op::Loop
            && is_wanted(instruction.hint())
            && let Some(counted) = Counted::find_any(module, function, outline, label)
        {
            let limit = limit(module, function, outline, label, counted);
            bounded.extend(limit.map(|limit| (label, counted, limit)));
        }
    }
    if bounded.is_empty() {
        return Ok(false);
    }
    // A loop's test comes before any loop inside it, so the tests are in order too.
    let mut remaining = bounded.into_iter().peekable();
    edit(module, id, |copier, index, operands| {
        let Some((label, Counted { counter, exit, .. }, limit)) =
            remaining.next_if(|(_, counted, _)| counted.test.index() == index)
        else {
            return Ok(false);
        };
        let (counter, copy, builder) =
            (copier.value(counter), copier.labels[label.index()], &mut copier.builder);
        let (test, join) = if exit == index + 1 { (Op::SGe, Op::Or) } else { (Op::SLt, Op::And) };
        let limited = builder.with_bits(test, counter, limit);
        let condition = builder.binary(join, operands[0], limited);
        builder.function.instructions[copy.index()].detail = Detail::Hint(Hint::MustUnroll);
        copier.copy(index, &[condition]);
        Ok(true)
    })?;
    Ok(true)
}

/// The bound that [`infer`] would give a loop.
pub(crate) fn limit(
    module: &Module,
    function: &Function,
    outline: &Outline,
    label: Label,
    counted: Counted,
) -> Option<u64> {
    let counter = Counter { module, function, outline, label, value: counted.counter };
    counter.limit(counted).filter(|_| !counted.counter.ty().scalar.is_float())
}

/// Whether a counter of the loop indexes something, if only on some trips. FXC may take that for a bound.
pub(crate) fn is_suggested(module: &Module, function: &Function, outline: &Outline, label: Label) -> bool {
    let starts_at_constant =
        |&index: &usize| function.operands(&function.instructions[index])[0].is_constant();
    let candidates = function.receivers(label.index()).filter(starts_at_constant);
    candidates.take(MOST_COUNTERS).any(|parameter| {
        let counter = Counter { module, function, outline, label, value: function.value(parameter) };
        (label.index()..outline.end(label)).any(|index| counter.overrun(index).is_some())
    })
}

/// A parameter of a loop.
struct Counter<'a> {
    module: &'a Module,
    function: &'a Function,
    outline: &'a Outline,
    label: Label,
    value: Value,
}

impl Counter<'_> {
    /// A value that it stays below, if it rises until a run-time value stops it.
    fn limit(&self, counted: Counted) -> Option<u64> {
        let indexed = || self.certain(counted.exit).filter_map(|index| self.overrun(index)).max();
        match counted.trips {
            Trips::UpTo(bound) => self.greatest(bound).or_else(indexed),
            Trips::Rising => indexed(),
            Trips::Constant(_) | Trips::TooMany => None,
        }
    }

    /// The instructions that a trip reaches, unless it leaves the loop as `exit` would have.
    fn certain(&self, exit: usize) -> impl Iterator<Item = usize> {
        let (function, mut skipped_until, mut has_written) = (self.function, 0, false);
        let results = function.operands(&function.instructions[exit]);
        (self.label.index() + 1..self.outline.end(self.label)).filter(move |&index| {
            let instruction = &function.instructions[index];
            has_written |= instruction.op.effect() == Effect::Writes;
            let is_idle = !has_written && function.operands(instruction) == results;
            let skipped = match (instruction.op, instruction.label()) {
                (Op::If | Op::Switch | Op::Loop, _) => Some(Label::new(index)),
                (Op::Exit, Some(target)) if target == self.label && is_idle => None,
                (Op::Exit | Op::Continue, Some(target)) => Some(target.max(self.label)),
                (Op::Return | Op::Terminate, _) => Some(self.label),
                _ => None,
            };
            skipped_until = skipped.map_or(0, |label| self.outline.end(label)).max(skipped_until);
            index > skipped_until
        })
    }

    fn greatest(&self, value: Value) -> Option<u64> {
        let definition = self.function.definition(value)?;
        let &[_, last] = self.function.operands(definition) else { return None };
        match definition.op {
            Op::SMin | Op::UMin | Op::And => self.natural(last),
            Op::SRem | Op::URem => self.natural(last)?.checked_sub(1),
            _ => None,
        }
    }

    /// The first value of the counter at which an instruction indexes past the end.
    fn overrun(&self, index: usize) -> Option<u64> {
        let (module, instruction) = (self.module, &self.function.instructions[index]);
        match (instruction.op, self.function.operands(instruction)) {
            (Op::Extract | Op::Insert, &[vector, lane, ..]) => self.reaches(lane, vector.ty().lanes.into()),
            (Op::Element, &[array, element]) => {
                self.reaches(element, module.variables[array.variable()?].resource()?.count?.into())
            }
            _ => {
                let access = self.function.access(instruction)?;
                let mut data = module.variables[access.root.variable()?].data;
                for &step in access.path {
                    let length = match module.data[data] {
                        Data::Array { length, .. } => length,
                        Data::Leaf { ty, .. } => ty.lanes.into(),
                        _ => 0,
                    };
                    match self.reaches(step, length.into()) {
                        None => data = module.data.child(data, module.constants.splat(step).unwrap_or(0))?,
                        overrun => return overrun,
                    }
                }
                None
            }
        }
    }

    /// The first value of the counter that brings `index` to `length`. Zero is no length.
    fn reaches(&self, mut index: Value, mut length: u64) -> Option<u64> {
        while index != self.value {
            let definition = self.function.definition(index)?;
            let constant = match *self.function.operands(definition) {
                [_] => 0,
                [_, constant] => self.natural(constant)?,
                _ => return None,
            };
            index = self.function.operands(definition)[0];
            length = match definition.op {
                Op::FToS | Op::FToU => length,
                Op::IAdd => length.checked_sub(constant)?,
                Op::IMul if constant > 0 => length.div_ceil(constant),
                Op::Shl => length.div_ceil(1 << (constant % 32)),
                Op::SDiv | Op::UDiv => length.checked_mul(constant)?,
                Op::SShr | Op::UShr => length.checked_mul(1 << (constant % 32))?,
                _ => return None,
            };
        }
        (1..1 << 31).contains(&length).then_some(length)
    }

    /// A constant that isn't negative.
    fn natural(&self, value: Value) -> Option<u64> {
        self.module.constants.splat(value).filter(|&bits| bits < 1 << 31)
    }
}
