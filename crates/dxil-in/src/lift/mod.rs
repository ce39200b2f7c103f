//! Functions to IR.
//!
//! Calls are inlined here, because they may pass pointers and the IR has none. `graph-in` builds each function's
//! regions, and calls back for the code of its blocks.

mod arithmetic;
mod frame;
mod memory;
mod numbers;
mod operands;

use prismc_base::{Budget, Result, Span};
use prismc_graph_in::{Block, Reader};
use prismc_ir::{Builder, Flags, Function, Hint, Module, Type, Value};
use rustc_hash::FxHashSet;

pub(crate) use frame::{Handle, Lifted, Meaning};
pub(crate) use memory::{Memory, Pointer};
pub(crate) use numbers::{Number, Sign, reinterpret, resize};

use self::frame::Frame;
use crate::error::{invalid, require, unsupported};
use crate::interface::Interface;
use crate::llvm::{self, FunctionId, Instruction, Numeric, Opcode, ValueId};
use crate::{limits, operations};

/// Gives the module its entry points.
pub(crate) fn lift(
    source: &llvm::Module,
    interface: Interface,
    module: &mut Module,
    graphs: Option<&mut String>,
) -> Result<()> {
    if let Some(graphs) = graphs {
        frame::draw(source, graphs)?;
    }
    let (name, entry, patch_constants) = (interface.name.clone(), interface.entry, interface.patch_constants);
    let memory = Memory::new(source, interface.precision, module)?;
    let mut shader = Shader { interface, memory, instructions: Budget::new(limits::INSTRUCTIONS) };
    let function = shader.entry_point(source, name, entry, module)?;
    module.functions[module.entry] = function;
    if patch_constants.is_some() {
        let function = shader.entry_point(source, "patch_constants".into(), patch_constants, module)?;
        module.patch_constants = Some(module.functions.push(function));
    }
    Ok(())
}

/// What all functions share.
pub(crate) struct Shader {
    pub(crate) interface: Interface,
    pub(crate) memory: Memory,
    instructions: Budget,
}

impl Shader {
    fn entry_point(
        &mut self,
        source: &llvm::Module,
        name: String,
        id: Option<FunctionId>,
        module: &mut Module,
    ) -> Result<Function> {
        let mut builder = Builder::new(module, name);
        let Some(id) = id else {
            operations::pass_control_point(&mut builder, &self.interface)
                .map_err(|error| source.place(0).locate(error))?;
            return Ok(builder.finish());
        };
        let frame = Frame::new(source, id, self.interface.precision, builder.module);
        let frame = frame.map_err(|error| source.place(0).locate(error))?;
        builder.function.instructions.reserve(2 * frame.body.instructions.len());
        self.memory.initialize(&mut builder);
        let mut lifter =
            Lifter { source, builder, shader: self, frame, operands: &[], result: None, depth: 0 };
        lifter.frame.plan().lift(lifter.frame.locals, &mut lifter)?;
        Ok(lifter.builder.finish())
    }
}

/// The work on one entry point, as it stands at one instruction.
pub(crate) struct Lifter<'a, 'm> {
    pub(crate) source: &'a llvm::Module,
    pub(crate) builder: Builder<'m>,
    pub(crate) shader: &'a mut Shader,
    frame: Frame<'a>,
    operands: &'a [ValueId],
    result: Option<ValueId>,
    /// How many calls and constant expressions are open.
    depth: usize,
}

impl<'a> Lifter<'a, '_> {
    /// Does `work` with an instruction's operands and result at hand, and gives its errors their place.
    fn at<T>(&mut self, instruction: &Instruction, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        (self.operands, self.result) = (instruction.operands.of(&self.source.operands), instruction.result);
        work(self).map_err(|error| self.source.place(instruction.offset).locate(error))
    }

    fn instruction(&mut self, instruction: &Instruction) -> Result<()> {
        self.shader.instructions.spend(1, Span::NONE)?;
        match instruction.opcode {
            Opcode::Cast(_) if matches!(self.result_type(), llvm::Type::Pointer(_)) => memory::cast(self),
            opcode @ (Opcode::Binary(_) | Opcode::Compare(_) | Opcode::Cast(_) | Opcode::Select) => {
                let Lifted { value, meaning } = arithmetic::compute(self, opcode)?;
                self.define_as(value, meaning)
            }
            Opcode::Alloca => memory::allocate(self),
            Opcode::Address => memory::address(self),
            Opcode::Load => memory::load(self),
            Opcode::Store => memory::store(self),
            Opcode::Atomic(operator) => memory::atomic(self, operator),
            Opcode::CompareExchange => memory::compare_exchange(self),
            Opcode::Call(callee) => match self.source.functions[callee].name.of(&self.source.text) {
                name if name.starts_with(b"dx.op.") => operations::lift(self),
                name if name.starts_with(b"llvm.lifetime.") => Ok(()),
                name => Err(unsupported(format_args!(
                    "calls of functions without a body, such as `{}`,",
                    name.escape_ascii()
                ))),
            },
            Opcode::Return | Opcode::Branch(_) | Opcode::Switch(_) | Opcode::Unreachable => Ok(()),
        }
    }

    /// What an instruction's float arithmetic may do.
    fn flags(&self, instruction: &Instruction) -> Flags {
        let (Opcode::Binary(_) | Opcode::Compare(_) | Opcode::Call(_), Some(last)) =
            (instruction.opcode, instruction.operands.of(&self.source.operands).last())
        else {
            return Flags::empty();
        };
        let llvm::Type::Number(numeric @ Numeric { float: true, .. }) = self.source.values[*last].ty else {
            return Flags::empty();
        };
        let mut flags = Flags::empty();
        flags.set(Flags::PRECISE, instruction.precise || self.shader.interface.is_strict);
        let is_half_result = instruction
            .result
            .is_some_and(|result| self.source.values[result].ty == llvm::Type::Number(numeric));
        flags.set(Flags::RELAXED, is_half_result && numeric.bits == 16 && self.carrier(numeric) == Type::F32);
        flags
    }

    fn inline(&mut self, call: &Instruction, callee: FunctionId) -> Result<()> {
        let frame = self.at(call, |lifter| {
            limits::NESTING.check(lifter.depth, Span::NONE)?;
            let mut frame =
                Frame::new(lifter.source, callee, lifter.shader.interface.precision, lifter.builder.module)?;
            lifter.shader.instructions.spend(frame.size(), Span::NONE)?;
            for (index, parameter) in
                frame.body.values.clone().take(frame.body.arguments as usize).enumerate()
            {
                let argument = lifter.operand_like(index, ValueId(parameter))?;
                frame.define(&mut lifter.builder, ValueId(parameter), argument);
            }
            let result = call.result.map(|_| lifter.result_numeric()).transpose()?;
            let local =
                result.map(|numeric| (lifter.builder.module.add_local(lifter.carrier(numeric)), numeric));
            frame.exit = Some((lifter.builder.begin_block(), local));
            Ok(frame)
        })?;
        let caller = std::mem::replace(&mut self.frame, frame);
        self.depth += 1;
        self.frame.plan().lift(self.frame.locals, self)?;
        self.depth -= 1;
        self.builder.end();
        let Some((_, Some((local, numeric)))) = std::mem::replace(&mut self.frame, caller).exit else {
            return Ok(());
        };
        let value = self.builder.load(self.carrier(numeric), local, &[]);
        self.at(call, |lifter| lifter.define(value))
    }

    fn switch_selector(&mut self) -> Result<Value> {
        let (selector, mut cases) = (self.integer(0)?, FxHashSet::default());
        for &case in &self.operands[1..] {
            let is_typed = self.source.values[case].ty == llvm::Type::Number(selector.numeric);
            let is_new = self.source.bits(case).is_some_and(|bits| cases.insert(bits));
            require(is_typed && is_new, "the cases of a switch aren't distinct constants of its type")?;
        }
        Ok(selector.extended(&mut self.builder, Sign::Unsigned))
    }
}

impl<'m> Reader<'m> for Lifter<'_, 'm> {
    fn builder(&mut self) -> &mut Builder<'m> {
        &mut self.builder
    }

    fn code(&mut self, block: Block) -> Result<()> {
        self.frame.enter(&mut self.builder, block);
        for instruction in self.frame.body.code(block) {
            match instruction.opcode {
                Opcode::Call(callee) if self.source.functions[callee].body.is_some() => {
                    self.inline(instruction, callee)?
                }
                _ => {
                    self.builder.flags = self.flags(instruction);
                    self.at(instruction, |lifter| lifter.instruction(instruction))?;
                    self.builder.flags = Flags::empty();
                }
            }
        }
        Ok(())
    }

    fn edge(&mut self, from: Block, to: Block) -> Result<()> {
        let body = self.frame.body;
        self.frame.block = from;
        self.at(body.terminator(from), |lifter| {
            let (mut latest, mut count) = (None, 0);
            // A block that jumps to another in several ways is listed as often.
            for input in body.inputs(from, to).filter(|input| latest.replace(input.phi) != Some(input.phi)) {
                let lifted = lifter.value_like(input.value, input.phi)?;
                lifter.frame.arrive(&mut lifter.builder, input.phi, lifted)?;
                count += 1;
            }
            require(count == body.blocks[to].phis.len(), "a phi has no value for a jump to its block")
        })
    }

    fn leave(&mut self, block: Block) -> Result<()> {
        let terminator = self.frame.body.terminator(block);
        self.frame.block = block;
        match (terminator.opcode, self.frame.exit) {
            (Opcode::Return, Some((label, result))) => {
                if let Some((local, numeric)) = result {
                    let value = self.at(terminator, |lifter| lifter.typed(0, numeric))?;
                    self.builder.store(local, &[], value);
                }
                self.builder.exit(label, &[]);
            }
            (Opcode::Return, None) => self.builder.return_values(&[]),
            _ => self.builder.unreachable(),
        }
        Ok(())
    }

    fn condition(&mut self, block: Block) -> Result<Value> {
        let terminator = self.frame.body.terminator(block);
        self.frame.block = block;
        self.at(terminator, |lifter| match terminator.opcode {
            Opcode::Switch(_) => lifter.switch_selector(),
            Opcode::Branch(_) => lifter.typed(0, Numeric::BOOL),
            _ => Err(invalid("a block has no condition")),
        })
    }

    fn case_bits(&self, block: Block, arm: u32) -> u64 {
        let cases = self.frame.body.terminator(block).operands.of(&self.source.operands);
        self.source.bits(cases[arm as usize]).expect("the cases were checked with the selector")
    }

    fn selection_hint(&self, block: Block) -> Hint {
        self.frame.body.terminator(block).hint
    }

    /// DXC has unrolled all that the source asked for.
    fn loop_hint(&self, header: Block) -> Hint {
        if self.frame.body.blocks[header].keeps_loop { Hint::Keep } else { Hint::None }
    }
}
