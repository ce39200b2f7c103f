//! How source values reach their uses once regions are split and jumps rerouted.

use prismc_ir::{Builder, Detail, Flags, Function, Op, Type, Value, Values, VariableId};

#[derive(Clone, Copy)]
enum Carrier {
    Direct(Value),
    /// Loaded at each use.
    Local(VariableId),
    /// An element of an array of resources, whose index is in a local.
    Element(VariableId, VariableId, Flags),
}

pub(super) struct Carriers {
    carriers: Vec<Carrier>,
    last_uses: Vec<usize>,
    /// The source indices of the direct values that are still in scope.
    in_scope: Vec<usize>,
}

impl Carriers {
    pub(super) fn new(source: &Function) -> Carriers {
        let count = source.instructions.len();
        let mut last_uses = vec![0; count];
        for (index, instruction) in source.instructions.iter().enumerate() {
            for definition in source.operands(instruction).iter().filter_map(|operand| operand.instruction())
            {
                last_uses[definition] = index;
            }
        }
        Carriers { carriers: vec![Carrier::Direct(Value::NONE); count], last_uses, in_scope: Vec::new() }
    }

    pub(super) fn define(&mut self, index: usize, value: Value) {
        self.carriers[index] = Carrier::Direct(value);
        self.in_scope.push(index);
    }

    pub(super) fn operands(&self, builder: &mut Builder<'_>, source: &Function, index: usize) -> Values {
        let fetch = |&operand: &Value| match operand.instruction().map(|definition| self.carriers[definition])
        {
            None => operand,
            Some(Carrier::Direct(value)) => value,
            Some(Carrier::Local(local)) => builder.load(operand.ty(), local, &[]),
            Some(Carrier::Element(array, local, flags)) => {
                let index = builder.load(Type::I32, local, &[]);
                builder.with_flags(flags, |builder| builder.binary(Op::Element, array.into(), index))
            }
        };
        source.operands(&source.instructions[index]).iter().map(fetch).collect()
    }

    /// Gives a local to each parameter or result of a marker, before its construct begins.
    pub(super) fn prepare_receivers(&mut self, builder: &mut Builder<'_>, source: &Function, marker: usize) {
        for index in source.receivers(marker) {
            let local = new_local(builder, source.instructions[index].ty);
            if let Some(&initial) = self.operands(builder, source, index).first() {
                builder.store(local, &[], initial);
            }
            self.carriers[index] = Carrier::Local(local);
        }
    }

    /// Stores a jump's operands for the receivers of a marker. All are read before any is written.
    pub(super) fn pass(&self, builder: &mut Builder<'_>, source: &Function, jump: usize, marker: usize) {
        for (value, receiver) in self.operands(builder, source, jump).into_iter().zip(marker + 1..) {
            if let Carrier::Local(local) = self.carriers[receiver] {
                builder.store(local, &[], value);
            }
        }
    }

    /// What the locals of a marker's receivers hold now.
    pub(super) fn contents(
        &self,
        builder: &mut Builder<'_>,
        source: &Function,
        marker: usize,
    ) -> Vec<(VariableId, Value)> {
        let content = |receiver: usize| match self.carriers[receiver] {
            Carrier::Local(local) => {
                Some((local, builder.load(source.instructions[receiver].ty, local, &[])))
            }
            _ => None,
        };
        source.receivers(marker).filter_map(content).collect()
    }

    /// A point in the list of values in scope.
    pub(super) fn scope(&self) -> usize {
        self.in_scope.len()
    }

    pub(super) fn leave(&mut self, scope: usize) {
        self.in_scope.truncate(scope);
    }

    /// Leaves a guard, and moves to locals its values that are used at or after source index `next`.
    pub(super) fn spill(&mut self, builder: &mut Builder<'_>, scope: usize, next: usize) {
        for index in self.in_scope.drain(scope..).filter(|&index| self.last_uses[index] >= next) {
            let Carrier::Direct(value) = self.carriers[index] else { continue };
            let Some(&definition) = builder.function.definition(value) else { continue };
            let element = builder.function.resource(value).filter(|_| definition.op == Op::Element);
            let stored = element.and_then(|element| element.index).unwrap_or(value);
            let local = new_local(builder, stored.ty());
            builder.store(local, &[], stored);
            self.carriers[index] = element.map_or(Carrier::Local(local), |element| {
                Carrier::Element(element.variable, local, definition.flags)
            });
        }
    }
}

fn new_local(builder: &mut Builder<'_>, ty: Type) -> VariableId {
    let local = builder.module.add_local(ty);
    builder.effect(Op::Declare, &[local.into()], Detail::None);
    local
}
