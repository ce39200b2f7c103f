//! Instructions on doubles, each of which takes a pair of lanes.

use prismc_base::Result;
use prismc_d3d::code::{Instruction, Kind, Opcode, Operand};
use prismc_ir::{Detail, Op, Scalar, Type, Value, Values};

use super::Lifter;
use super::arithmetic::scalar_of;
use super::lanes::{self, Lanes};
use super::operands::written;
use crate::require;

const PAIRS: [u8; 2] = [0b0011, 0b1100];

pub(super) fn has_doubles(opcode: Opcode) -> bool {
    opcode.row().kinds().contains(&Kind::Double)
}

impl Lifter<'_, '_> {
    /// A double result comes from the pair in the same place, and from lane `x` or `y` of a 32-bit
    /// source. 32-bit results come from the pairs in order, wherever they go.
    pub(super) fn double_arithmetic(&mut self, instruction: &Instruction) -> Result<()> {
        let destination = &instruction.operands[0];
        let Some(mask) = written(destination) else { return Ok(()) };
        let mut results = Lanes::new();
        if instruction.opcode.row().kinds()[0] == Kind::Double {
            require(matches!(mask, 0b0011 | 0b1100 | 0b1111), "a double needs the lanes `xy` or `zw`")?;
            for pair in (0..2).filter(|&pair| mask & PAIRS[pair] != 0) {
                let value = self.double(instruction, pair)?;
                let halves = self.builder.emit(Op::Bitcast, Type::I32.with_lanes(2), &[value], Detail::None);
                results.extend(lanes::split(halves));
            }
        } else {
            require(mask.count_ones() <= 2, "a register holds only two doubles")?;
            for pair in 0..mask.count_ones() as usize {
                results.push((self.double(instruction, pair)?, 0));
            }
        }
        self.write(destination, &results)
    }

    fn double(&mut self, instruction: &Instruction, pair: usize) -> Result<Value> {
        use Opcode::*;
        let kinds = instruction.opcode.row().kinds();
        let read = |(source, &kind)| match kind {
            Kind::Double => self.read_double(source, pair),
            _ => self.read(source, 1 << pair, scalar_of(kind)),
        };
        let operands = instruction.sources().iter().zip(&kinds[1..]).map(read).collect::<Result<Values>>()?;
        let builder = &mut self.builder;
        let mut convert = |op| builder.convert(op, operands[0], scalar_of(kinds[0]));
        let value = match instruction.opcode {
            DToF | FToD => convert(Op::FConvert),
            DToI => convert(Op::FToS),
            DToU => convert(Op::FToU),
            IToD => convert(Op::SToF),
            UToD => convert(Op::UToF),
            DAdd => builder.apply(Op::FAdd, &operands),
            DMul => builder.apply(Op::FMul, &operands),
            DDiv => builder.apply(Op::FDiv, &operands),
            DFma => builder.apply(Op::Fma, &operands),
            DRcp => builder.apply(Op::Rcp, &operands),
            DMin => builder.apply(Op::FMin, &operands),
            DMax => builder.apply(Op::FMax, &operands),
            DEq => builder.apply(Op::FEq, &operands),
            DNe => builder.apply(Op::FNe, &operands),
            DLt => builder.apply(Op::FLt, &operands),
            DGe => builder.apply(Op::FGe, &operands),
            DMovC => builder.apply(Op::Select, &operands),
            _ => operands[0],
        };
        let saturates = instruction.saturates() && value.ty().scalar.is_float();
        Ok(if saturates { builder.unary(Op::Saturate, value) } else { value })
    }

    fn read_double(&mut self, source: &Operand, pair: usize) -> Result<Value> {
        let halves = self.read_lanes(source, PAIRS[pair], Some(Scalar::I32))?;
        let halves = lanes::join(&mut self.builder, &halves, Scalar::I32);
        let value = self.builder.emit(Op::Bitcast, Type::F64, &[halves], Detail::None);
        Ok(self.modify(value, source.modifier))
    }
}
