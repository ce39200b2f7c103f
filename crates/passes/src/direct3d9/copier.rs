//! Copies a function, for the passes that replace only some of its instructions.

use prismc_base::{Id, Result};
use prismc_ir::{Builder, Function, Label, Module, Op, Value, Values};

pub(super) struct Copier<'a> {
    pub(super) builder: Builder<'a>,
    pub(super) source: &'a Function,
    values: Vec<Value>,
    /// For each opening marker, its copy.
    pub(super) labels: Vec<Label>,
}

impl<'a> Copier<'a> {
    pub(super) fn new(module: &'a mut Module, source: &'a Function) -> Self {
        let (count, builder) = (source.instructions.len(), Builder::new(module, source.name.as_str()));
        Copier { builder, source, values: vec![Value::NONE; count], labels: vec![Label(0); count] }
    }

    pub(super) fn value(&self, value: Value) -> Value {
        value.instruction().map_or(value, |index| self.values[index])
    }

    pub(super) fn define(&mut self, index: usize, value: Value) {
        self.values[index] = value;
    }

    /// Starts on an instruction, and gives its operands' copies.
    pub(super) fn enter(&mut self, index: usize) -> Values {
        let instruction = &self.source.instructions[index];
        (self.builder.position, self.builder.flags) = (instruction.position, instruction.flags);
        self.source.operands(instruction).iter().map(|&operand| self.value(operand)).collect()
    }

    pub(super) fn copy(&mut self, index: usize, operands: &[Value]) {
        let (instruction, builder) = (&self.source.instructions[index], &mut self.builder);
        let target = instruction.label().map(|label| self.labels[label.index()]);
        match (instruction.op, target) {
            (Op::Nop, _) => {}
            (Op::If, _) => self.labels[index] = builder.begin_if(operands[0], instruction.hint()),
            (Op::Loop, _) => self.labels[index] = builder.begin_loop(instruction.hint()),
            (Op::Block, _) => self.labels[index] = builder.begin_block(),
            (Op::Else, _) => builder.begin_else(),
            (Op::End, _) => builder.end(),
            (Op::Exit, Some(target)) => builder.exit(target, operands),
            (Op::Continue, Some(target)) => builder.continue_loop(target, operands),
            (Op::Return, _) => builder.return_values(operands),
            (Op::Terminate, _) => builder.terminate_invocation(),
            (Op::Unreachable, _) => builder.unreachable(),
            _ => self.values[index] = builder.copy(instruction, operands),
        }
    }
}

/// Copies the entry point. `replace` is given each instruction's index and operands, and tells whether
/// it has built something in its place.
pub(super) fn edit_entry(
    module: &mut Module,
    mut replace: impl FnMut(&mut Copier, usize, &[Value]) -> Result<bool>,
) -> Result<()> {
    let entry = module.entry;
    let source = std::mem::take(&mut module.functions[entry]);
    let mut copier = Copier::new(module, &source);
    for index in 0..source.instructions.len() {
        let operands = copier.enter(index);
        if !replace(&mut copier, index, &operands)? {
            copier.copy(index, &operands);
        }
    }
    module.functions[entry] = copier.builder.finish();
    Ok(())
}
