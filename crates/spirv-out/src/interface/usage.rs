//! How the code uses each variable, where that decides how it is declared.

use prismc_base::{Arena, Stage};
use prismc_ir::{
    AtomicOp, Barrier, Data, Detail, Function, Instruction, Module, Op, Scalar, Value, VariableId,
};

#[derive(Clone, Copy, Default)]
pub(crate) struct Usage {
    pub(crate) is_used: bool,
    has_loads: bool,
    has_stores: bool,
    pub(crate) has_atomics: bool,
    /// An atomic treats its floats as integers.
    pub(crate) has_bitwise_atomics: bool,
    pub(crate) has_counter: bool,
    /// A barrier may hand what one thread of a group wrote to another. Direct3D promises that for any
    /// writable resource, and Vulkan only for one that is `Coherent`.
    pub(crate) crosses_barrier: bool,
    /// An input that is read before interpolation.
    pub(crate) is_per_vertex: bool,
    /// For a buffer of words, the sum of the different sizes of its units.
    pub(crate) unit_sizes: u8,
}

impl Usage {
    pub(crate) fn is_read(self) -> bool {
        self.has_loads || self.has_atomics
    }

    pub(crate) fn is_written(self) -> bool {
        self.has_stores || self.has_atomics
    }

    fn note(&mut self, function: &Function, instruction: &Instruction, is_words: bool) {
        self.is_used = true;
        match instruction.op {
            Op::Load | Op::ImageLoad => self.has_loads = true,
            Op::Store | Op::ImageStore => self.has_stores = true,
            Op::Atomic => {
                self.has_atomics = true;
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

pub(super) fn scan(module: &Module) -> Arena<VariableId, Usage> {
    let mut usage = Arena::<VariableId, Usage>::filled(Usage::default(), module.variables.len());
    let mut orders_resources = false;
    for function in module.entry_points().map(|entry| &module.functions[entry]) {
        for instruction in &function.instructions {
            if let Detail::Barrier(barrier) = instruction.detail {
                orders_resources |= barrier.intersects(Barrier::RESOURCES | Barrier::RESOURCES_IN_GROUP);
            }
            let handles = function.operands(instruction).iter().filter(|it| it.ty().scalar == Scalar::Handle);
            for variable in handles.filter_map(|&handle| Some(function.resource(handle)?.variable)) {
                let is_words = matches!(module.data[module.variables[variable].data], Data::Words { .. });
                usage[variable].note(function, instruction, is_words);
            }
        }
    }
    if orders_resources && matches!(module.profile.stage, Stage::Compute | Stage::Mesh | Stage::Amplification)
    {
        for usage in usage.values_mut() {
            // Atomics alone see each other anyway.
            usage.crosses_barrier =
                usage.is_read() && usage.is_written() && (usage.has_loads || usage.has_stores);
        }
    }
    usage
}
