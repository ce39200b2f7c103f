//! Copies what is live, and makes it legal for the target.
//!
//! Only now is it known what `precise` protects, so this is where inexact folds happen.

use prismc_base::{Id, Result};
use prismc_ir::{Builder, Detail, Flags, Function, Instruction, Label, Module, Op, Target, Value};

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
    let (divergent, tracer) = (non_uniform_values(builder.module, source), Tracer::new(builder.module));
    let mut sweeper = Sweeper { builder, source, liveness, values, divergent, labels: Vec::new(), tracer };
    let (mut index, mut operands) = (0, Vec::new());
    while let Some(instruction) = source.instructions.get(index) {
        if is_kept(instruction, liveness.lanes(index)) {
            sweeper.copy(index, instruction, &mut operands)?;
        } else if instruction.op.opens_construct() {
            index = liveness.outline.end(Label::new(index));
        }
        index += 1;
    }
    Ok(sweeper.builder.finish())
}

/// For a function as a sweep has left it. Spares the copy if nothing has died.
pub(crate) fn sweep_again(module: &mut Module, function: Function, target: &Target) -> Result<Function> {
    let liveness = Liveness::new(module, &function);
    if is_clean(&function, &liveness) { Ok(function) } else { sweep(module, &function, &liveness, target) }
}

fn is_clean(function: &Function, liveness: &Liveness) -> bool {
    function.instructions.iter().enumerate().all(|(index, instruction)| {
        let (live, operands) = (liveness.lanes(index), function.operands(instruction));
        match instruction.detail {
            Detail::Lanes(lanes) if live != 0 && live != instruction.ty.mask() => (0..operands.len())
                .all(|place| lane_source(operands, lanes, live, place) == (operands[place], lanes[place])),
            _ => is_kept(instruction, live),
        }
    })
}

#[inline]
fn is_kept(instruction: &Instruction, live_lanes: u8) -> bool {
    live_lanes != 0
        || instruction.op.divides_construct()
        || matches!(instruction.op, Op::End | Op::Unreachable)
}

/// A shuffle's dead lane takes the first live lane's source, so that the shuffle gets simpler or vanishes.
#[inline]
fn lane_source(operands: &[Value], lanes: [u8; 4], live: u8, place: usize) -> (Value, u8) {
    let model = live.trailing_zeros() as usize;
    match live >> place & 1 {
        1 => (operands[place], lanes[place]),
        _ if place < operands[model].ty().lanes.into() => (operands[model], place as u8),
        _ => (operands[model], lanes[model]),
    }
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
    fn copy(&mut self, index: usize, instruction: &Instruction, operands: &mut Vec<Value>) -> Result<()> {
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
        self.gather(index, instruction, operands);
        let operands = &operands[..];
        let target = instruction
            .label()
            .map(|label| self.labels[self.labels.partition_point(|open| open.0 < label)].1);
        let (builder, source) = (&mut self.builder, Label::new(index));
        match instruction.op {
            op if op.opens_construct() => {
                self.labels.push((source, builder.copy_opening(instruction, operands)))
            }
            op if op.is_boundary() => {
                builder.copy_boundary(instruction, operands, target);
                self.labels.pop_if(|_| op == Op::End);
            }
            Op::Precise | Op::NonUniform => self.values[index] = operands[0],
            Op::Store if let Detail::Mask(mask) = instruction.detail => {
                let mask = mask & defined_lanes(&builder.module.constants, &builder.function, operands[0]);
                if mask != 0 {
                    builder.effect(Op::Store, operands, Detail::Mask(mask));
                }
            }
            _ => {
                let traced = self.tracer.trace(builder, instruction, operands)?;
                self.values[index] = traced.unwrap_or_else(|| {
                    builder.emit(instruction.op, instruction.ty, operands, instruction.detail)
                });
            }
        }
        Ok(())
    }

    /// A jump keeps only the operands whose receivers are live.
    fn gather(&mut self, index: usize, instruction: &Instruction, copies: &mut Vec<Value>) {
        let destination = self.liveness.outline.destination(self.source, index);
        copies.clear();
        for (place, &operand) in self.source.operands(instruction).iter().enumerate() {
            if destination.is_none_or(|marker| self.liveness.lanes(marker + 1 + place) != 0) {
                copies.push(self.value(operand));
            }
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

    fn shuffle(&mut self, index: usize, instruction: &Instruction, lanes: [u8; 4]) -> Value {
        let (live, operands) = (self.liveness.lanes(index), self.source.operands(instruction));
        let mut sources = [(Value::NONE, 0); 4];
        for (place, source) in sources.iter_mut().enumerate().take(operands.len()) {
            let (value, lane) = lane_source(operands, lanes, live, place);
            *source = (self.value(value), lane);
        }
        self.builder.shuffle(sources.into_iter().take(operands.len()))
    }
}
