//! Unsigned constants of 2^31 and more.
//!
//! The IR's integers have no sign, so `0xffffffff` becomes the float -1. It is *wrapped*, and so is what may
//! hold it after selects, jumps and reads from a table. An unsigned op adds 2^32 to such an operand where it is negative.

use prismc_base::Id;
use prismc_ir::{Function, Module, Op, Outline, Scalar, Storage, Value, Variable};

use super::{Selector, filled};
use crate::machine::Source;

const MODULUS: f32 = (1u64 << 32) as f32;

impl Selector<'_> {
    /// Whether the op takes its operands as unsigned, and one of them may be wrapped.
    pub(super) fn reads_wrapped(&self, op: Op, operands: &[Value]) -> bool {
        use Op::*;
        matches!(op, ULt | UGe | UMin | UMax | UDiv | URem | UShr | UToF)
            && operands.iter().any(|&operand| self.may_be_wrapped(operand))
    }

    /// Makes the sources of such an op what it takes them for. Gives the result of a minimum or a maximum,
    /// which has to stay wrapped to equal its constant.
    pub(super) fn unwrap_sources(
        &mut self,
        op: Op,
        operands: &[Value],
        sources: &mut [Source],
    ) -> Option<Source> {
        let (first, last) = (sources[0], sources[sources.len() - 1]);
        for (source, &operand) in sources.iter_mut().zip(operands) {
            if self.may_be_wrapped(operand) {
                *source = self.unwrapped(*source);
            }
        }
        let (then, otherwise) = match op {
            Op::UMin => (last, first),
            Op::UMax => (first, last),
            _ => return None,
        };
        let is_first_larger = self.at_least(sources[0], sources[1]);
        Some(self.select(is_first_larger, then, otherwise))
    }

    fn unwrapped(&mut self, x: Source) -> Source {
        if x.lanes.all_literals(|_| true) {
            let unwrap = |number: f32| if number < 0.0 { number + MODULUS } else { number };
            return x.lanes.map_literals(|bits| unwrap(f32::from_bits(bits)).to_bits()).into();
        }
        let (is_positive, raised) = (self.at_least(x, filled(x, 0.0)), self.add(x, filled(x, MODULUS)));
        self.select(is_positive, x, raised)
    }

    fn may_be_wrapped(&self, value: Value) -> bool {
        match value.instruction() {
            Some(index) => {
                self.wrapped.get_or_init(|| trace(self.module, self.function, &self.outline))[index]
            }
            None => is_wrapped_constant(self.module, value),
        }
    }
}

fn is_wrapped_constant(module: &Module, value: Value) -> bool {
    module.constants.get(value).is_some_and(|constant| {
        constant.ty.scalar == Scalar::I32
            && (0..constant.ty.lanes.into()).any(|lane| constant.signed(lane) < 0)
    })
}

/// For each instruction, whether a wrapped constant may reach it unchanged.
fn trace(module: &Module, function: &Function, outline: &Outline) -> Vec<bool> {
    let count = function.instructions.len();
    let (mut receivers, mut pending) = (vec![Vec::new(); count], Vec::new());
    let holds_wrapped = |variable: &Variable| match &variable.storage {
        Storage::Table(leaves) => leaves.iter().any(|&leaf| is_wrapped_constant(module, leaf)),
        _ => false,
    };
    let tables: Vec<_> = module.variables.values().map(holds_wrapped).collect();
    for (index, instruction) in function.instructions.iter().enumerate() {
        let marker = outline.destination(function, index);
        let passes_on = matches!(
            instruction.op,
            Op::Shuffle | Op::Select | Op::UMin | Op::UMax | Op::Parameter | Op::Extract | Op::Insert
        );
        if instruction.op == Op::Load
            && function.operands(instruction)[0].variable().is_some_and(|id| tables[id.index()])
        {
            pending.push(index);
        }
        for (place, &operand) in function.operands(instruction).iter().enumerate() {
            let Some(receiver) = marker.map(|marker| marker + 1 + place).or(passes_on.then_some(index))
            else {
                break;
            };
            match operand.instruction() {
                Some(source) => receivers[source].push(receiver),
                None => pending.extend(is_wrapped_constant(module, operand).then_some(receiver)),
            }
        }
    }
    let mut wrapped = vec![false; count];
    while let Some(index) = pending.pop() {
        wrapped[index] = true;
        pending.append(&mut receivers[index]);
    }
    wrapped
}
