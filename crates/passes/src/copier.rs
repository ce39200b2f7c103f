//! Copies a function, for the passes that replace only some of its instructions.

use prismc_base::{Id, Result};
use prismc_ir::{Builder, Function, FunctionId, Label, Module, Op, Value, Values};

pub(crate) struct Copier<'a> {
    pub(crate) builder: Builder<'a>,
    pub(crate) source: &'a Function,
    values: Vec<Value>,
    /// For each opening marker, its copy.
    pub(crate) labels: Vec<Label>,
}

impl<'a> Copier<'a> {
    pub(crate) fn new(module: &'a mut Module, source: &'a Function) -> Self {
        let (count, mut builder) = (source.instructions.len(), Builder::new(module, source.name.as_str()));
        builder.function.instructions.reserve(count);
        Copier { builder, source, values: vec![Value::NONE; count], labels: vec![Label(0); count] }
    }

    pub(crate) fn value(&self, value: Value) -> Value {
        value.instruction().map_or(value, |index| self.values[index])
    }

    pub(crate) fn define(&mut self, index: usize, value: Value) {
        self.values[index] = value;
    }

    /// Starts on an instruction, and gives its operands' copies.
    pub(crate) fn enter(&mut self, index: usize) -> Values {
        let instruction = &self.source.instructions[index];
        (self.builder.position, self.builder.flags) = (instruction.position, instruction.flags);
        self.source.operands(instruction).iter().map(|&operand| self.value(operand)).collect()
    }

    pub(crate) fn copy(&mut self, index: usize, operands: &[Value]) {
        let (instruction, builder) = (&self.source.instructions[index], &mut self.builder);
        let target = instruction.label().map(|label| self.labels[label.index()]);
        match instruction.op {
            Op::Nop => {}
            op if op.opens_construct() => self.labels[index] = builder.copy_opening(instruction, operands),
            op if op.is_boundary() => builder.copy_boundary(instruction, operands, target),
            _ => self.values[index] = builder.copy(instruction, operands),
        }
    }
}

pub(crate) fn edit_entry(
    module: &mut Module,
    replace: impl FnMut(&mut Copier, usize, &[Value]) -> Result<bool>,
) -> Result<()> {
    edit(module, module.entry, replace)
}

/// Copies a function. `replace` is given each instruction's index and operands, and tells whether
/// it has built something in its place.
pub(crate) fn edit(
    module: &mut Module,
    id: FunctionId,
    mut replace: impl FnMut(&mut Copier, usize, &[Value]) -> Result<bool>,
) -> Result<()> {
    let source = std::mem::take(&mut module.functions[id]);
    let mut copier = Copier::new(module, &source);
    for index in 0..source.instructions.len() {
        let operands = copier.enter(index);
        if !replace(&mut copier, index, &operands)? {
            copier.copy(index, &operands);
        }
    }
    module.functions[id] = copier.builder.finish();
    Ok(())
}
