//! Finds the loops whose trips are known when they start, which can be unrolled, or run by
//! Direct3D 9's `rep` without a test.
//!
//! ```text
//! loop
//!     %i = parameter START
//!     if %i < BOUND { } else { exit }
//!     …
//!     continue %i + STEP
//! ```

use prismc_base::Id;
use prismc_ir::{Effect, Function, Label, Module, Op, Outline, Type, Value};

/// No more trips are counted. It is the most that an `i` register of Direct3D 9 holds.
pub const MOST_TRIPS: u32 = 255;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trips {
    Constant(u32),
    /// Constants decide them, and there are more than [`MOST_TRIPS`].
    TooMany,
    /// The counter, which may be a float, goes from zero up to this integer in steps of one.
    UpTo(Value),
    /// It rises in some other way, until a run-time value stops it. [`Counted::find`] never gives this.
    Rising,
}

#[derive(Clone, Copy, Debug)]
pub struct Counted {
    pub trips: Trips,
    /// The `if` that ends the loop. Its arms hold only their exits.
    pub test: Label,
    /// The exit from the loop. It passes only parameters, and values from before the loop.
    pub exit: usize,
    /// The parameter that counts, and its value on the next trip.
    pub counter: Value,
    pub next: Value,
}

impl Counted {
    pub fn find(module: &Module, function: &Function, outline: &Outline, label: Label) -> Option<Counted> {
        Self::find_any(module, function, outline, label).filter(|counted| counted.trips != Trips::Rising)
    }

    pub(crate) fn find_any(
        module: &Module,
        function: &Function,
        outline: &Outline,
        label: Label,
    ) -> Option<Counted> {
        let (instructions, parameters) = (&function.instructions, function.receivers(label.index()));
        let operands = |index: usize| function.operands(&instructions[index]);
        let is_idle = |op: Op| matches!(op.effect(), Effect::Pure | Effect::Reads) || op == Op::Block;
        let test = (parameters.end..).find(|&index| !is_idle(instructions[index].op))?;
        if instructions[test].op != Op::If || outline.end(Label::new(test)) != test + 4 {
            return None;
        }
        let exit_to = |target: usize| {
            let leads_there = |&exit: &usize| {
                instructions[exit].op == Op::Exit && instructions[exit].label() == Some(Label::new(target))
            };
            [test + 1, test + 3].into_iter().find(leads_there)
        };
        let (exit, stay) = (exit_to(label.index())?, exit_to(test)?);
        let is_early = |value: &Value| value.instruction().is_none_or(|index| index < parameters.end);
        let last = outline.end(label) - 1;
        if !operands(stay).is_empty()
            || !operands(exit).iter().all(is_early)
            || instructions[last].op != Op::Continue
        {
            return None;
        }

        let (mut condition, mut stays_if) = (operands(test)[0], stay < exit);
        if let Some(&[opposite]) = function.operands_if(condition, Op::Not) {
            (condition, stays_if) = (opposite, !stays_if);
        }
        let comparison = function.definition(condition)?;
        let &[left, right] = function.operands(comparison) else { return None };
        let as_counter = |value: Value| {
            let unconverted = [Op::SToF, Op::UToF].iter().find_map(|&op| function.operands_if(value, op));
            unconverted
                .map_or(value, |operands| operands[0])
                .instruction()
                .filter(|index| parameters.contains(index))
        };
        let (counter, bound, is_left) = match as_counter(left) {
            Some(counter) => (counter, right, true),
            None => (as_counter(right)?, left, false),
        };
        let next = operands(last)[counter - parameters.start];
        let advance = function.definition(next)?;
        let &[stepped, step] = function.operands(advance) else { return None };
        let (start, step) = (number(module, operands(counter)[0])?, number(module, step)?);
        let counter = function.value(counter);
        if stepped != counter {
            return None;
        }

        let trips = if let Some(bound) = number(module, bound) {
            let (mut value, mut trips) = (start, 0);
            let sides = |value| if is_left { (value, bound) } else { (bound, value) };
            while trips <= MOST_TRIPS && compare(comparison.op, sides(value))? == stays_if {
                (value, trips) = (apply(advance.op, value, step)?, trips + 1);
            }
            if trips > MOST_TRIPS { Trips::TooMany } else { Trips::Constant(trips) }
        } else {
            let is_below = matches!(
                (comparison.op, stays_if),
                (Op::SLt | Op::ULt | Op::FLt, true) | (Op::SGe | Op::UGe | Op::FGe, false)
            );
            let counts_up = is_left && is_below && (start, step) == (0.0, 1.0);
            match advance.op {
                Op::IAdd if counts_up && !bound.ty().scalar.is_float() => Trips::UpTo(bound),
                Op::FAdd if counts_up => Trips::UpTo(function.operands_if(bound, Op::SToF)?[0]),
                Op::IAdd if start >= 0.0 && step > 0.0 && counter.ty() == Type::I32 => Trips::Rising,
                _ => return None,
            }
        };
        Some(Counted { trips, test: Label::new(test), exit, counter, next })
    }
}

/// A scalar constant of 32 bits.
fn number(module: &Module, value: Value) -> Option<f64> {
    let constant = module.constants.get(value).filter(|constant| constant.ty.scalar.bits() == 32)?;
    Some(if constant.ty.scalar.is_float() { constant.float(0) } else { constant.signed(0) as f64 })
}

fn compare(op: Op, (left, right): (f64, f64)) -> Option<bool> {
    let unsigned = |number: f64| number as i64 as u32;
    Some(match op {
        Op::FLt | Op::SLt => left < right,
        Op::FGe | Op::SGe => left >= right,
        Op::ULt => unsigned(left) < unsigned(right),
        Op::UGe => unsigned(left) >= unsigned(right),
        Op::FEq | Op::IEq => left == right,
        Op::FNe | Op::INe => left != right,
        _ => return None,
    })
}

fn apply(op: Op, value: f64, step: f64) -> Option<f64> {
    let (float, integer) = ((value as f32, step as f32), (value as i32, step as i32));
    Some(match op {
        Op::FAdd => (float.0 + float.1).into(),
        Op::FSub => (float.0 - float.1).into(),
        Op::FMul => (float.0 * float.1).into(),
        Op::IAdd => integer.0.wrapping_add(integer.1).into(),
        Op::ISub => integer.0.wrapping_sub(integer.1).into(),
        Op::IMul => integer.0.wrapping_mul(integer.1).into(),
        _ => return None,
    })
}
