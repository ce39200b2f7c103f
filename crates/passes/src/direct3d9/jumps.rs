//! Direct3D 9 has no `switch` and no `continue`. Both become exits from a block.
//!
//! ```text
//! switch x { case 1: A; case 2: B; break; default: C }
//! ^b = block { if x == 1 { A }; if x == 1 | x == 2 { B; exit ^b }; if x != 1 & x != 2 { C } }
//!
//! loop { A; continue; B; continuing C }
//! loop { ^b = block { A; exit ^b; B }; C }
//! ```
//!
//! Afterwards a loop's only `Continue` is its last instruction.

use prismc_base::Id;
use prismc_ir::{Function, Hint, Label, Module, Op, Outline, Value, Values};

use crate::copier::Copier;

pub(super) fn simplify(module: &mut Module, source: &mut Function) -> Function {
    if !source.instructions.iter().any(|instruction| matches!(instruction.op, Op::Loop | Op::Switch)) {
        return std::mem::take(source);
    }
    let outline = Outline::new(source);
    let mut simplifier = Simplifier { copier: Copier::new(module, source), outline, open: Vec::new() };
    (0..source.instructions.len()).for_each(|index| simplifier.visit(index));
    simplifier.copier.builder.finish()
}

struct Simplifier<'a> {
    copier: Copier<'a>,
    outline: Outline,
    /// Each open loop and switch, and the block or `if` that holds its current region.
    open: Vec<Open>,
}

struct Open {
    source: Label,
    region: Option<Label>,
    /// The condition of the case that has fallen through to here.
    fallen: Option<Value>,
    condition: Value,
}

impl Simplifier<'_> {
    fn visit(&mut self, index: usize) {
        let (source, operands) = (self.copier.source, self.copier.enter(index));
        let instruction = &source.instructions[index];
        let open = Open { source: Label::new(index), region: None, fallen: None, condition: Value::NONE };
        let own = instruction
            .label()
            .and_then(|label| self.open.binary_search_by_key(&label, |open| open.source).ok());
        match (instruction.op, own) {
            (Op::Switch, _) => {
                self.copier.labels[index] = self.copier.builder.begin_block();
                self.open.push(open);
            }
            (Op::Case | Op::Default, Some(own)) => self.begin_case(own, &operands),
            (Op::Fallthrough, _) => {
                let switch = self.open.last_mut().expect("a switch is open");
                switch.fallen = Some(switch.condition);
            }
            (Op::Loop, _) => {
                self.copier.copy(index, &operands);
                self.open.push(open);
            }
            (Op::Continue, Some(own)) if let Some(block) = self.open[own].region => {
                self.copier.builder.exit(block, &operands)
            }
            (Op::Continuing, Some(own)) => self.end_region(own),
            (Op::Parameter, _) if operands.is_empty() && !self.open.is_empty() => {
                let result = self.copier.builder.result(instruction.ty);
                self.copier.define(index, result);
            }
            (Op::End, Some(own)) => {
                let label = self.open[own].source.index();
                let repeats = source.instructions[label].op == Op::Loop && self.open[own].region.is_some();
                self.end_region(own);
                if repeats {
                    let types = source.receivers(label).map(|parameter| source.instructions[parameter].ty);
                    let passed: Values = types.map(|ty| self.copier.builder.result(ty)).collect();
                    self.copier.builder.continue_loop(self.copier.labels[label], &passed);
                }
                self.copier.builder.end();
                self.open.pop();
            }
            _ => self.copier.copy(index, &operands),
        }
        // A loop's block starts after its parameters.
        if let Some(Open { source: label, region, .. }) = self.open.last_mut()
            && source.instructions[label.index()].op == Op::Loop
            && source.receivers(label.index()).end == index + 1
        {
            *region = Some(self.copier.builder.begin_block());
        }
    }

    fn end_region(&mut self, depth: usize) {
        if self.open[depth].region.take().is_some() {
            self.copier.builder.end();
        }
    }

    /// Without constants, the default.
    fn begin_case(&mut self, depth: usize, constants: &[Value]) {
        self.end_region(depth);
        let (source, switch) = (self.copier.source, &mut self.open[depth]);
        let operands = |index: usize| source.operands(&source.instructions[index]);
        let (selector, builder) =
            (self.copier.value(operands(switch.source.index())[0]), &mut self.copier.builder);
        let tested: Values = match constants {
            [] => self.outline.markers(switch.source).skip(1).flat_map(operands).copied().collect(),
            _ => constants.into(),
        };
        let found = tested.iter().fold(builder.bool(false), |found, &constant| {
            let equal = builder.binary(Op::IEq, selector, constant);
            builder.binary(Op::Or, found, equal)
        });
        let chosen = if constants.is_empty() { builder.unary(Op::Not, found) } else { found };
        switch.condition =
            switch.fallen.take().map_or(chosen, |fallen| builder.binary(Op::Or, fallen, chosen));
        switch.region = Some(builder.begin_if(switch.condition, Hint::None));
    }
}
