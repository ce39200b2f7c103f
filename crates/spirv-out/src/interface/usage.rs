//! How the code uses each variable, where that decides how it is declared.

use prismc_base::Arena;
use prismc_ir::{AtomicOp, Data, Detail, Function, Instruction, Module, Op, Scalar, Value, VariableId};

#[derive(Clone, Copy, Default)]
pub(crate) struct Usage {
    is_named: bool,
    /// Of a storage image.
    pub(crate) is_read: bool,
    pub(crate) has_atomics: bool,
    /// An atomic treats its floats as integers.
    pub(crate) has_bitwise_atomics: bool,
    pub(crate) has_counter: bool,
    /// An input that is read before interpolation.
    pub(crate) is_per_vertex: bool,
    /// For a buffer of words, the sum of the different sizes of its units.
    pub(crate) unit_sizes: u8,
}

impl Usage {
    pub(crate) fn is_used(self) -> bool {
        self.is_named
    }
}

pub(super) fn scan(module: &Module) -> Arena<VariableId, Usage> {
    let mut usage = Arena::<VariableId, Usage>::filled(Usage::default(), module.variables.len());
    for function in module.entry_points().map(|entry| &module.functions[entry]) {
        for instruction in &function.instructions {
            let handles = function.operands(instruction).iter().filter(|it| it.ty().scalar == Scalar::Handle);
            for variable in handles.filter_map(|&handle| Some(function.resource(handle)?.variable)) {
                let is_words = matches!(module.data[module.variables[variable].data], Data::Words { .. });
                usage[variable].note(function, instruction, is_words);
            }
        }
    }
    usage
}

impl Usage {
    fn note(&mut self, function: &Function, instruction: &Instruction, is_words: bool) {
        self.is_named = true;
        match instruction.op {
            Op::ImageLoad => self.is_read = true,
            Op::Atomic => {
                (self.is_read, self.has_atomics) = (true, true);
                let suits_floats =
                    matches!(instruction.detail, Detail::Atomic(AtomicOp::Exchange | AtomicOp::Add));
                self.has_bitwise_atomics |= !suits_floats;
            }
            Op::CounterIncrement | Op::CounterDecrement => self.has_counter = true,
            Op::AttributeAtVertex => self.is_per_vertex = true,
            _ => {}
        }
        if is_words && function.access(instruction).is_some() {
            let stored = function.operands(instruction).first().filter(|_| instruction.op == Op::Store);
            let ty = stored.copied().map_or(instruction.ty, Value::ty);
            self.unit_sizes |= (super::resources::unit(instruction.op, ty.scalar).bits() / 8) as u8;
        }
    }
}
