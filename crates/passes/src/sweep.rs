//! Copies what is live, and makes it legal for the target.
//!
//! Only now is it known what `precise` protects, so this is where inexact folds happen.

use prismc_base::{Id, Result};
use prismc_ir::{Builder, Detail, Flags, Function, Instruction, Label, Module, Op, Target, Value, Values};

use crate::Liveness;
use crate::check::defined_lanes;
use crate::trace::{Tracer, non_uniform_values};

pub(crate) fn sweep(
    module: &mut Module,
    source: &Function,
    liveness: &Liveness,
    target: &Target,
) -> Result<Function> {
    let mut builder = Builder::for_copy(module, source);
    builder.target = Some(*target);
    let values = vec![Value::NONE; source.instructions.len()];
    let divergent = non_uniform_values(source);
    let mut sweeper = Sweeper {
        builder,
        source,
        liveness,
        values,
        divergent,
        labels: Vec::new(),
        tracer: Tracer::default(),
    };
    let mut index = 0;
    while let Some(instruction) = source.instructions.get(index) {
        let is_boundary =
            instruction.op.divides_construct() || matches!(instruction.op, Op::End | Op::Unreachable);
        if is_boundary || liveness.lanes(index) != 0 {
            sweeper.copy(index, instruction)?;
        } else if instruction.op.opens_construct() {
            index = liveness.outline.end(Label::new(index));
        }
        index += 1;
    }
    Ok(sweeper.builder.finish())
}

struct Sweeper<'a> {
    builder: Builder<'a>,
    source: &'a Function,
    liveness: &'a Liveness,
    values: Vec<Value>,
    divergent: Vec<bool>,
    /// The source and output labels of the open constructs.
    labels: Vec<(Label, Label)>,
    tracer: Tracer,
}

impl Sweeper<'_> {
    fn copy(&mut self, index: usize, instruction: &Instruction) -> Result<()> {
        let flags =
            instruction.flags | if self.liveness.is_precise(index) { Flags::PRECISE } else { Flags::empty() };
        let is_divergent = instruction.op == Op::Element && self.divergent.get(index) == Some(&true);
        let flags = if is_divergent { flags | Flags::NON_UNIFORM } else { flags };
        let builder = &mut self.builder;
        (builder.position, builder.flags, builder.inexact) =
            (instruction.position, flags, !flags.contains(Flags::PRECISE));
        if let (Op::Shuffle, Detail::Lanes(lanes)) = (instruction.op, instruction.detail) {
            self.values[index] = self.shuffle(index, instruction, lanes);
            return Ok(());
        }
        let operands = self.operands(index, instruction);
        let target = instruction
            .label()
            .map(|label| self.labels[self.labels.partition_point(|open| open.0 < label)].1);
        let (builder, source) = (&mut self.builder, Label::new(index));
        match instruction.op {
            op if op.opens_construct() => {
                self.labels.push((source, builder.copy_opening(instruction, &operands)))
            }
            op if op.is_boundary() => {
                builder.copy_boundary(instruction, &operands, target);
                self.labels.pop_if(|_| op == Op::End);
            }
            Op::Precise | Op::NonUniform => self.values[index] = operands[0],
            Op::Store if let Detail::Mask(mask) = instruction.detail => {
                let mask = mask & defined_lanes(&builder.module.constants, &builder.function, operands[0]);
                if mask != 0 {
                    builder.effect(Op::Store, &operands, Detail::Mask(mask));
                }
            }
            _ => {
                let traced = self.tracer.trace(builder, instruction, &operands)?;
                self.values[index] = traced.unwrap_or_else(|| {
                    builder.emit(instruction.op, instruction.ty, &operands, instruction.detail)
                });
            }
        }
        Ok(())
    }

    /// A jump keeps only the operands whose receivers are live.
    fn operands(&mut self, index: usize, instruction: &Instruction) -> Values {
        let (liveness, operands) = (self.liveness, self.source.operands(instruction).iter());
        match liveness.outline.destination(self.source, index) {
            Some(marker) => (operands.zip(marker + 1..))
                .filter(|&(_, receiver)| liveness.lanes(receiver) != 0)
                .map(|(&operand, _)| self.value(operand))
                .collect(),
            None => operands.map(|&operand| self.value(operand)).collect(),
        }
    }

    #[inline]
    fn value(&mut self, value: Value) -> Value {
        match value.instruction() {
            Some(index) if self.values[index].is_present() => self.values[index],
            Some(_) => self.builder.undefined(value.ty()),
            None => value,
        }
    }

    /// A dead lane takes its neighbour's source, so that the shuffle gets simpler or vanishes.
    fn shuffle(&mut self, index: usize, instruction: &Instruction, lanes: [u8; 4]) -> Value {
        let (live, operands) = (self.liveness.lanes(index), self.source.operands(instruction));
        let model = live.trailing_zeros() as usize;
        let mut sources = [(Value::NONE, 0); 4];
        for (place, source) in sources.iter_mut().enumerate().take(operands.len()) {
            *source = match live >> place & 1 {
                1 => (self.value(operands[place]), lanes[place]),
                _ if place < operands[model].ty().lanes.into() => (self.value(operands[model]), place as u8),
                _ => (self.value(operands[model]), lanes[model]),
            };
        }
        self.builder.shuffle(sources.into_iter().take(operands.len()))
    }
}
