//! Finds the loops that FXC unrolls unasked, of those whose trips are known:
//!
//! - one whose counter indexes a local array, because the elements then become plain values;
//! - one that computes only with constants, because nothing is left of it;
//! - one that is hardly longer when unrolled.

use prismc_base::Id;
use prismc_ir::{Effect, Function, Hint, Label, Module, Op, Storage, Value};

use crate::Liveness;
use crate::counted::{Counted, Trips};

/// A loop stays if it would unroll to more instructions.
const LARGEST: usize = 1024;
/// About what the loop itself costs, in instructions.
const OVERHEAD: usize = 16;

/// Which of the enclosing loops' counters a value follows from: one bit for each depth.
type Counters = u64;
/// It depends on something else too.
const OTHER: Counters = 1 << 63;

struct Open {
    label: Label,
    trips: Option<usize>,
    /// The instructions of one trip.
    size: usize,
    /// The first instruction that it takes a value from, or None if it touches memory.
    earliest: Option<usize>,
}

/// The opening markers of those loops.
pub(crate) fn find(module: &Module, function: &Function, liveness: &Liveness) -> Vec<usize> {
    let instructions = &function.instructions;
    if !instructions.iter().any(|it| it.op == Op::Loop && it.hint() == Hint::None) {
        return Vec::new();
    }
    let storage = |root: Value| root.variable().map(|id| &module.variables[id].storage);
    let (mut follows, mut indexing) = (vec![OTHER; instructions.len()], 0);
    let (mut open, mut found) = (Vec::<Open>::new(), Vec::new());
    for (index, instruction) in instructions.iter().enumerate() {
        let (operands, effect) = (function.operands(instruction), instruction.op.effect());
        let counters = |values: &[Value]| -> Counters {
            values.iter().filter_map(|value| value.instruction()).fold(0, |all, index| all | follows[index])
        };
        let mut size = 1;
        let mut earliest =
            Some(operands.iter().filter_map(|value| value.instruction()).fold(index, usize::min));
        match (instruction.op, function.access(instruction)) {
            (Op::Loop, _) => {
                let (label, mut trips) = (Label::new(index), None);
                if let Some(Counted { trips: Trips::Constant(count), counter, .. }) =
                    Counted::find(module, function, &liveness.outline, label)
                    && instruction.hint() == Hint::None
                    && liveness.lanes(index) != 0
                {
                    follows[counter.instruction().expect("it is a parameter")] = 1 << open.len().min(63);
                    trips = Some(count as usize);
                }
                open.push(Open { label, trips, size: 0, earliest });
            }
            (Op::End, _) if let Some(ended) = open.pop_if(|open| instruction.label() == Some(open.label)) => {
                let own = 1 << open.len().min(63) & !OTHER;
                let is_simpler = indexing & own != 0 || ended.earliest >= Some(ended.label.index());
                let most = if is_simpler { LARGEST } else { ended.size + OVERHEAD };
                let unrolled =
                    ended.trips.map(|trips| trips * ended.size).filter(|&unrolled| unrolled <= most);
                found.extend(unrolled.map(|_| ended.label.index()));
                indexing &= !own;
                (size, earliest) = (unrolled.unwrap_or(ended.size), unrolled.and(ended.earliest));
            }
            _ if liveness.lanes(index) == 0 => continue,
            (_, Some(access)) if matches!(storage(access.root), Some(Storage::Table(_))) => {}
            (_, Some(access)) => {
                let counters = counters(access.path);
                let is_local = matches!(storage(access.root), Some(Storage::Local));
                indexing |= if is_local && counters & OTHER == 0 { counters } else { 0 };
                earliest = None;
            }
            _ if matches!(effect, Effect::Structure | Effect::Terminator) => size = 0,
            _ if effect == Effect::Pure && operands.iter().all(|operand| operand.variable().is_none()) => {
                follows[index] = counters(operands);
            }
            _ => earliest = None,
        }
        if let Some(innermost) = open.last_mut() {
            (innermost.size, innermost.earliest) = (innermost.size + size, innermost.earliest.min(earliest));
        }
    }
    found
}
