//! Reads source operands and writes destinations, in whichever register file.

use prismc_base::Result;
use prismc_d3d::code::{File, Instruction, Modifier, Operand, Test};
use prismc_ir::{Op, Scalar, Type, Value};
use smallvec::SmallVec;

use super::lanes::{self, Lane, Lanes};
use super::signatures::Side;
use super::{Lifter, control};
use crate::{lanes_of, require, unsupported};

/// The lanes that a destination takes, if it takes any.
pub(super) fn written(destination: &Operand) -> Option<u8> {
    Some(destination.selection.mask()).filter(|&mask| mask != 0 && destination.file != File::Null)
}

/// The lanes of its register that a source gives for the lanes of `mask`.
pub(super) fn picks(source: &Operand, mask: u8) -> SmallVec<[u8; 4]> {
    // A lone double has two words, which every pair of lanes reads.
    let swizzle = if source.literal_words() == 2 { [0, 1, 0, 1] } else { source.selection.swizzle() };
    lanes_of(mask).map(|lane| swizzle[usize::from(lane)]).collect()
}

impl Lifter<'_, '_> {
    /// A source as a value of one type, with one lane for each of `mask`.
    pub(super) fn read(&mut self, source: &Operand, mask: u8, scalar: Scalar) -> Result<Value> {
        let is_modified = source.modifier != Modifier::None;
        let held = if scalar == Scalar::Bool && is_modified { Scalar::I32 } else { scalar };
        let values = self.read_lanes(source, mask, Some(held))?;
        let value = lanes::join(&mut self.builder, &values, held);
        let value = self.modify(value, source.modifier);
        Ok(lanes::cast(&mut self.builder, value, scalar))
    }

    /// A source that is only moved. A modifier makes it a float.
    pub(super) fn read_moved(&mut self, source: &Operand, mask: u8) -> Result<Lanes> {
        match source.modifier {
            Modifier::None => self.read_lanes(source, mask, None),
            _ => self.read(source, mask, Scalar::F32).map(lanes::split),
        }
    }

    /// Whether a conditional instruction acts.
    pub(super) fn condition(&mut self, instruction: &Instruction) -> Result<Value> {
        let is_set = self.read(&instruction.operands[0], 1, Scalar::Bool)?;
        Ok(match control(instruction)? {
            Test::NonZero => is_set,
            Test::Zero => self.builder.unary(Op::Not, is_set),
        })
    }

    pub(super) fn modify(&mut self, mut value: Value, modifier: Modifier) -> Value {
        let is_float = value.ty().scalar.is_float();
        if matches!(modifier, Modifier::Absolute | Modifier::NegateAbsolute) {
            value = self.builder.unary(if is_float { Op::FAbs } else { Op::IAbs }, value);
        }
        if matches!(modifier, Modifier::Negate | Modifier::NegateAbsolute) {
            value = self.builder.unary(if is_float { Op::FNeg } else { Op::INeg }, value);
        }
        value
    }

    /// A source without its modifier. Its lanes have the type of `wish` where that is free.
    pub(super) fn read_lanes(&mut self, source: &Operand, mask: u8, wish: Option<Scalar>) -> Result<Lanes> {
        let picks = picks(source, mask);
        let register = match source.file {
            File::Temp => {
                let (temps, register) = (&mut self.registers.temps, direct(source)?);
                return picks
                    .iter()
                    .map(|&lane| temps.read(&mut self.builder, register, lane, wish))
                    .collect();
            }
            File::Literal | File::DoubleLiteral => {
                let words: SmallVec<[u32; 4]> =
                    picks.iter().map(|&lane| source.values[usize::from(lane)]).collect();
                let scalar = if wish == Some(Scalar::F32) { Scalar::F32 } else { Scalar::I32 };
                return Ok(lanes::split(lanes::constant(&mut self.builder, &words, scalar)));
            }
            File::ConstantBuffer => self.load_constants(source)?,
            File::ImmediateConstantBuffer => {
                let index = self.index(source, 0)?;
                self.registers.arrays.load_immediate(&mut self.builder, index, wish)
            }
            File::IndexableTemp => {
                let index = self.index(source, 1)?;
                self.registers.arrays.load(&mut self.builder, source.values[0], index, wish)?
            }
            File::ForkInstanceId | File::JoinInstanceId if let Some(instance) = self.context.instance => {
                self.builder.load(Type::I32, instance, &[])
            }
            File::This | File::Interface => return Err(unsupported("class linkage is not supported")),
            File::CycleCounter => return Err(unsupported("`vCycleCounter` is not supported")),
            file if file != File::Output
                && let Some(side) = Side::of(file, self.context.outputs) =>
            {
                return self.read_varying(source, side, &picks);
            }
            file => {
                let (variable, ty) = self.registers.signatures.special(self.builder.module, file, false)?;
                self.builder.load(ty, variable, &[])
            }
        };
        Ok(picks.iter().map(|&lane| (register, lane.min(register.ty().lanes - 1))).collect())
    }

    /// The value of one of an operand's indices.
    pub(super) fn index(&mut self, operand: &Operand, dimension: usize) -> Result<Value> {
        require(dimension < operand.dimensions.into(), "the register lacks an index")?;
        let constant = self.builder.u32(operand.values[dimension]);
        let Some(relative) = operand.relative[dimension] else { return Ok(constant) };
        let variable = self.read(&relative.operand(), 1, Scalar::I32)?;
        Ok(self.builder.binary(Op::IAdd, variable, constant))
    }

    /// Writes a result, which has one lane for each of the destination's, and obeys `_sat`.
    pub(super) fn write_result(
        &mut self,
        instruction: &Instruction,
        destination: &Operand,
        values: &[Lane],
    ) -> Result<()> {
        if !instruction.saturates() {
            return self.write(destination, values);
        }
        let value = lanes::join(&mut self.builder, values, Scalar::F32);
        let value = self.builder.unary(Op::Saturate, value);
        self.write(destination, &lanes::split(value))
    }

    /// `values` has one lane for each of the destination's.
    pub(super) fn write(&mut self, destination: &Operand, values: &[Lane]) -> Result<()> {
        let Some(mask) = written(destination) else { return Ok(()) };
        match destination.file {
            File::Temp => {
                let (temps, register) = (&mut self.registers.temps, direct(destination)?);
                lanes_of(mask).zip(values).try_for_each(|(lane, &value)| temps.write(register, lane, value))
            }
            File::IndexableTemp => {
                let index = self.index(destination, 1)?;
                self.registers.arrays.store(&mut self.builder, destination.values[0], index, mask, values)
            }
            File::Output => self.write_output(destination, mask, values),
            file => {
                let (variable, ty) = self.registers.signatures.special(self.builder.module, file, true)?;
                let value = lanes::join(&mut self.builder, &values[..1], ty.scalar);
                self.builder.store(variable, &[], value);
                Ok(())
            }
        }
    }

    /// Writes what a resource gave, through the swizzle on the resource's operand. The lanes that
    /// `fetched` lacks are zero.
    pub(super) fn write_swizzled(
        &mut self,
        instruction: &Instruction,
        resource: &Operand,
        fetched: &[Lane],
    ) -> Result<()> {
        let destination = &instruction.operands[0];
        let Some(mask) = written(destination) else { return Ok(()) };
        let zero = (self.builder.zero(fetched[0].0.ty().with_lanes(1)), 0);
        let pick = |&lane: &u8| fetched.get(usize::from(lane)).copied().unwrap_or(zero);
        let values: Lanes = picks(resource, mask).iter().map(pick).collect();
        self.write_result(instruction, destination, &values)
    }
}

/// The number of a register that can't be indexed.
fn direct(operand: &Operand) -> Result<u32> {
    require(operand.dimensions == 1 && operand.relative[0].is_none(), "an `r` register can't be indexed")?;
    Ok(operand.values[0])
}
