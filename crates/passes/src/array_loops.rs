//! Finds the loops that FXC unrolls unasked: those whose counters index a local array. The array's
//! elements then become plain values.

use prismc_base::Id;
use prismc_ir::{Effect, Function, Hint, Label, Module, Op, Storage, Value};

use crate::Liveness;
use crate::direct3d9::{Counted, Trips};

/// A loop stays if it would unroll to more instructions.
const LARGEST: usize = 2048;

/// Which of the enclosing loops' counters a value follows from: one bit for each depth.
type Counters = u64;
/// It depends on something else too.
const OTHER: Counters = 1 << 63;

struct Open {
    label: Label,
    trips: usize,
    /// The instructions of one trip.
    size: usize,
}

/// The opening markers of those loops.
pub(crate) fn find(module: &Module, function: &Function, liveness: &Liveness) -> Vec<usize> {
    let is_local = |root: Value| root.variable().is_some_and(|id| module.variables[id].storage == Storage::Local);
    let instructions = &function.instructions;
    if !instructions.iter().any(|it| it.op == Op::Loop && it.hint() == Hint::None) {
        return Vec::new();
    }
    let (mut follows, mut indexing) = (vec![OTHER; instructions.len()], 0);
    let (mut open, mut found) = (Vec::<Open>::new(), Vec::new());
    for (index, instruction) in instructions.iter().enumerate() {
        let own = 1 << open.len().min(63);
        let counters = |values: &[Value]| -> Counters {
            values.iter().filter_map(|value| value.instruction()).fold(0, |all, index| all | follows[index])
        };
        match instruction.op {
            Op::Loop => {
                let label = Label::new(index);
                let counted = Counted::find(module, function, &liveness.outline, label);
                let mut trips = 1;
                if let Some(Counted { trips: Trips::Constant(count), counter, .. }) = counted
                    && instruction.hint() == Hint::None
                {
                    (follows[counter.instruction().expect("it is a parameter")], trips) = (own, count as usize);
                }
                open.push(Open { label, trips, size: 0 });
            }
            Op::End if let Some(ended) = open.pop_if(|open| instruction.label() == Some(open.label)) => {
                let (own, unrolled) = (1 << open.len().min(63) & !OTHER, ended.trips * ended.size);
                let is_wanted = indexing & own != 0 && unrolled <= LARGEST;
                found.extend(is_wanted.then_some(ended.label.index()));
                indexing &= !own;
                open.last_mut().into_iter().for_each(|outer| outer.size += if is_wanted { unrolled } else { ended.size });
            }
            _ if liveness.lanes(index) == 0 => continue,
            op if op.effect() == Effect::Pure => follows[index] = counters(function.operands(instruction)),
            _ => {
                let access = function.access(instruction).filter(|access| is_local(access.root));
                indexing |= access.map(|access| counters(access.path)).filter(|it| it & OTHER == 0).unwrap_or(0);
            }
        }
        open.last_mut().into_iter().for_each(|innermost| innermost.size += 1);
    }
    found
}
