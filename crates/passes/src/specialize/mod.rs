//! Inlines calls, forwards stores to loads, drops untaken branches and unrolls loops, in one walk.
//!
//! Each of these enables the others, so the walk works like an interpreter. It knows which output
//! value each source value and each piece of a local variable holds. It follows a branch when the
//! condition is a constant, and otherwise emits the construct and visits each of its regions.
//!
//! What vanishes (a call, a constant branch, an unrolled trip) is emitted as a `block`, since a jump
//! may still need it as a target. If its only exit is its last instruction, the block dissolves.
//!
//! | Module | Its part |
//! |---|---|
//! | `fields`, `lifetimes` | What a scan tells about the variables beforehand |
//! | `slots`, `memory`, `copies` | What the variables hold; loads and stores; arrays that only copy others |
//! | `frames`, `merge` | Constructs and jumps; results where jumps meet, which builds SSA |
//! | `loops`, `unroll` | Loops that stay; loops that go |
//! | `overruns` | Constant indices that are out of bounds |

mod copies;
mod fields;
mod frames;
mod lifetimes;
mod loops;
mod memory;
mod merge;
mod overruns;
mod slots;
mod unroll;

use prismc_base::{Arena, Budget, Diagnostic, Id, Limit, Model, Result};
use prismc_ir::{
    Builder, Detail, Function, FunctionId, Instruction, Label, Module, Op, Outline, Target, Type, Value,
    Values,
};

use crate::limits;
use frames::{Frame, Kind};
use lifetimes::Lifetimes;
use memory::Memory;
pub(crate) use overruns::is_unexcused_overrun;
use unroll::Attempts;

#[derive(Clone, Copy)]
pub(crate) struct Mode<'a> {
    pub(crate) target: &'a Target,
    pub(crate) fxc_limits: bool,
    /// Whether loops and switches may vanish. After exit lowering, breaks depend on them.
    pub(crate) reshape: bool,
    pub(crate) expansion: Limit,
}

/// Replaces the module's functions with its specialized entry points. Returns whether it learned
/// something too late to use, so that another round would gain.
pub(crate) fn specialize(module: &mut Module, mode: Mode<'_>) -> Result<bool> {
    let sources: Sources = std::mem::take(&mut module.functions)
        .values_mut()
        .map(|function| Source { outline: Outline::new(function), function: std::mem::take(function) })
        .collect();
    let lifetimes = Lifetimes::new(module, &sources);
    let mut again = false;
    let mut specialize_entry = |module: &mut Module, entry: FunctionId| -> Result<FunctionId> {
        let memory = Memory::new(module, &sources, mode.fxc_limits)?;
        let mut walker = Walker {
            builder: Builder::for_copy(module, &sources[entry].function),
            sources: &sources,
            lifetimes: &lifetimes,
            mode,
            memory,
            activation: Activation {
                id: entry,
                source: &sources[entry],
                next: 0,
                first_value: 0,
                first_frame: 0,
            },
            callers: Vec::new(),
            values: vec![Value::NONE; sources[entry].function.instructions.len()],
            frames: Vec::new(),
            attempts: Attempts::default(),
            loop_depth: 0,
            budget: Budget::new(mode.expansion),
            again: false,
        };
        walker.builder.keeps_undefined = mode.fxc_limits && walker.builder.module.profile.model < Model(6, 0);
        walker.walk()?;
        again |= walker.again || walker.memory.has_needless_array();
        let function = walker.builder.finish();
        Ok(module.functions.push(function))
    };
    module.entry = specialize_entry(module, module.entry)?;
    module.patch_constants =
        module.patch_constants.map(|entry| specialize_entry(module, entry)).transpose()?;
    Ok(again)
}

struct Source {
    function: Function,
    outline: Outline,
}

type Sources = Arena<FunctionId, Source>;

/// One call of a source function.
#[derive(Clone, Copy)]
struct Activation<'a> {
    id: FunctionId,
    source: &'a Source,
    /// The index of the instruction to visit next.
    next: usize,
    first_value: usize,
    /// Its first frame that stands for a construct.
    first_frame: usize,
}

struct Walker<'a, 'm> {
    builder: Builder<'m>,
    sources: &'a Sources,
    lifetimes: &'a Lifetimes,
    mode: Mode<'a>,
    memory: Memory,
    activation: Activation<'a>,
    callers: Vec<Activation<'a>>,
    /// For each activation, the output value of each of its instructions.
    values: Vec<Value>,
    frames: Vec<Frame>,
    attempts: Attempts,
    loop_depth: usize,
    budget: Budget,
    again: bool,
}

impl<'a> Walker<'a, '_> {
    fn walk(&mut self) -> Result<()> {
        if !self.mode.target.returns {
            self.open_block(Kind::Body, Label::new(0));
            self.activation.first_frame = 1;
        }
        let mut operands = Vec::new();
        loop {
            if self.builder.is_reachable() && self.activation.next < self.function().instructions.len() {
                self.visit(&mut operands)?;
            } else if self.frames.is_empty() {
                return Ok(());
            } else {
                self.end_region()?;
            }
        }
    }

    fn visit(&mut self, operands: &mut Vec<Value>) -> Result<()> {
        let index = self.activation.next;
        self.activation.next += 1;
        let instruction = &self.function().instructions[index];
        operands.clear();
        operands.extend(self.function().operands(instruction).iter().map(|&operand| self.value(operand)));
        let operands = &operands[..];
        self.budget.spend(1 + operands.len() / 4, instruction.position)?;
        (self.builder.position, self.builder.flags) = (instruction.position, instruction.flags);
        let label = Label::new(index);
        match instruction.op {
            Op::Nop => {}
            Op::If => self.enter_if(label, operands[0], instruction.hint()),
            Op::Switch => self.enter_switch(label, operands[0], instruction.hint()),
            Op::Block => self.open_block(Kind::Block, label),
            Op::Loop if self.should_unroll(label) => self.begin_unrolling(label),
            Op::Loop => self.enter_loop(label)?,
            Op::Call => self.call(instruction, operands)?,
            Op::Exit | Op::Continue | Op::Return => self.jump(index, operands.into())?,
            Op::Fallthrough => self.fall_through(index, operands.into()),
            Op::Terminate => {
                self.attempts.note_escape(0);
                self.builder.terminate_invocation();
            }
            Op::Unreachable => self.builder.unreachable(),
            Op::Declare => {
                let cost = self.memory.declare(&mut self.builder, self.lifetimes, operands[0]);
                self.budget.spend(cost / 16, instruction.position)?;
            }
            Op::Load if self.memory.holds(operands[0]) => {
                let value = match self.memory.load(&mut self.builder, operands[0], &operands[1..]) {
                    Some(value) => value,
                    None => self.overrun_local(instruction.ty)?,
                };
                self.define(index, value);
            }
            Op::Store if self.memory.holds(operands[1]) => {
                let Detail::Mask(mask) = instruction.detail else { unreachable!("a store has a mask") };
                if !self.memory.store(&mut self.builder, operands[1], &operands[2..], operands[0], mask) {
                    self.overrun_local(Type::VOID)?;
                }
            }
            op => {
                // What gives a handle can't wait for the check of live instructions.
                if instruction.ty == Type::HANDLE {
                    crate::check::handles_are_set(op, operands, instruction.position)?;
                }
                let value = self.builder.copy(instruction, operands);
                if op == Op::Load && self.mode.fxc_limits && self.trip_may_not_run() {
                    self.excuse_overruns(value.instruction().map_or(0..0, |load| load..load + 1));
                }
                self.define(index, value);
            }
        }
        Ok(())
    }

    fn call(&mut self, call: &Instruction, arguments: &[Value]) -> Result<()> {
        let Detail::Function(id) = call.detail else { unreachable!("a call has a callee") };
        // Without recursion, a chain of calls is no longer than the count of functions.
        if self.callers.len() >= self.sources.len() {
            let message = format!("`{}` is part of a recursion", self.function().name);
            return Err(Diagnostic::error(call.position, message)
                .with_code(3500)
                .with_note("shaders can't recurse"));
        }
        limits::NESTED_CALLS.check(self.callers.len(), call.position)?;
        self.open_block(Kind::Call, Label::new(self.activation.next - 1));
        let (source, first_value) = (&self.sources[id], self.values.len());
        self.budget.spend(source.function.instructions.len() / 16, call.position)?;
        let callee = Activation { id, source, next: 0, first_value, first_frame: self.frames.len() };
        self.callers.push(std::mem::replace(&mut self.activation, callee));
        self.values.resize(first_value + source.function.instructions.len(), Value::NONE);
        self.receive(0, Op::Parameter, arguments);
        Ok(())
    }

    fn leave_callee(&mut self) {
        self.values.truncate(self.activation.first_value);
        self.activation = self.callers.pop().expect("a call's frame has a caller");
    }

    /// Defines the parameters or results that start at `first`, and goes on after them.
    fn receive(&mut self, first: usize, op: Op, values: &[Value]) {
        let receivers = self.function().received(first, op);
        self.activation.next = receivers.end;
        receivers.zip(values).for_each(|(index, &value)| self.define(index, value));
    }

    /// The operands of the parameters after a marker: their values on first entry.
    fn initial_values(&self, marker: usize) -> Values {
        let function = self.function();
        function
            .receivers(marker)
            .map(|index| self.value(function.operands(&function.instructions[index])[0]))
            .collect()
    }

    fn function(&self) -> &'a Function {
        &self.activation.source.function
    }

    fn outline(&self) -> &'a Outline {
        &self.activation.source.outline
    }

    #[inline]
    fn value(&self, source: Value) -> Value {
        source.instruction().map_or(source, |index| self.values[self.activation.first_value + index])
    }

    fn define(&mut self, index: usize, value: Value) {
        self.values[self.activation.first_value + index] = value;
    }
}
