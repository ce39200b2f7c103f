//! An interpreter for the IR's control flow, memory and scalar integers.

use std::collections::HashMap;

use prismc_base::Id;
use prismc_ir::{Detail, Function, Label, Module, Op, Outline, Storage, Value};

const MOST_STEPS: usize = 1_000_000;

/// What the entry point stores to outputs, in order, when every input is `input`.
pub(crate) fn evaluate(module: &Module, input: u32) -> Vec<u32> {
    let mut machine = Machine { module, input, memory: HashMap::new(), outputs: Vec::new(), steps: 0 };
    machine.call(&module.functions[module.entry], Vec::new());
    machine.outputs
}

struct Machine<'a> {
    module: &'a Module,
    input: u32,
    memory: HashMap<(Value, Vec<u32>), u32>,
    outputs: Vec<u32>,
    steps: usize,
}

impl Machine<'_> {
    fn call(&mut self, function: &Function, arguments: Vec<u32>) -> Vec<u32> {
        let (outline, mut values) = (Outline::new(function), vec![0; function.instructions.len()]);
        // What the last jump or call handed over, first value last.
        let (mut next, mut handed): (_, Vec<u32>) = (0, arguments.into_iter().rev().collect());
        loop {
            self.steps += 1;
            assert!(self.steps < MOST_STEPS, "the program doesn't end");
            let (index, instruction) = (next, &function.instructions[next]);
            let operands = function.operands(instruction);
            let value = |value: &Value| match value.instruction() {
                Some(index) => values[index],
                None => self.module.constants.splat(*value).unwrap_or(0) as u32,
            };
            let x: Vec<u32> = operands.iter().map(value).collect();
            next += 1;
            match (instruction.op, instruction.detail) {
                (Op::Nop | Op::Declare | Op::Block | Op::Loop, _) => {}
                (Op::If, _) if x[0] == 0 => next = outline.next_marker(index) + 1,
                (Op::If, _) => {}
                (Op::Switch, _) => {
                    let cases = || outline.markers(Label::new(index)).skip(1);
                    let constants = |marker: usize| function.operands(&function.instructions[marker]);
                    let matching =
                        cases().find(|&case| constants(case).iter().any(|case| value(case) == x[0]));
                    next = matching.or(cases().find(|&case| constants(case).is_empty())).unwrap() + 1;
                }
                (Op::Exit | Op::Continue | Op::Fallthrough, _) => {
                    (next, handed) =
                        (outline.destination(function, index).unwrap() + 1, x.into_iter().rev().collect());
                }
                (Op::Parameter | Op::Result, _) => values[index] = handed.pop().unwrap_or_else(|| x[0]),
                (_, Detail::Function(callee)) => {
                    handed = self.call(&self.module.functions[callee], x).into_iter().rev().collect()
                }
                (Op::Return, _) => return x,
                (Op::Load, _) => values[index] = self.load(operands[0], &x[1..]),
                (Op::Store, _) if matches!(self.storage(operands[1]), Storage::Output(_)) => {
                    self.outputs.push(x[0])
                }
                (Op::Store, _) => _ = self.memory.insert((operands[1], x[2..].to_vec()), x[0]),
                (op, _) => values[index] = compute(op, &x) & instruction.ty.scalar.ones() as u32,
            }
        }
    }

    fn storage(&self, root: Value) -> &Storage {
        &self.module.variables[root.variable().unwrap()].storage
    }

    fn load(&self, root: Value, path: &[u32]) -> u32 {
        match self.storage(root) {
            Storage::Input(_) => self.input,
            Storage::Table(leaves) => self.module.constants.splat(leaves[path[0] as usize]).unwrap() as u32,
            _ => self.memory[&(root, path.to_vec())],
        }
    }
}

fn compute(op: Op, x: &[u32]) -> u32 {
    match op {
        Op::IAdd => x[0].wrapping_add(x[1]),
        Op::IMul => x[0].wrapping_mul(x[1]),
        Op::UShr => x[0] >> x[1],
        Op::And => x[0] & x[1],
        Op::Or => x[0] | x[1],
        Op::Xor => x[0] ^ x[1],
        Op::Not => !x[0],
        Op::IEq => (x[0] == x[1]).into(),
        Op::INe => (x[0] != x[1]).into(),
        Op::ULt => (x[0] < x[1]).into(),
        Op::UGe => (x[0] >= x[1]).into(),
        Op::Select => x[if x[0] != 0 { 1 } else { 2 }],
        _ => panic!("the program reaches {op:?}"),
    }
}
