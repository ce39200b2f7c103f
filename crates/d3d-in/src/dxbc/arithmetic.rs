//! Instructions that compute 32-bit lanes from registers.

use prismc_base::{Result, Stage};
use prismc_d3d::code::{Instruction, Kind, Modifier, Opcode};
use prismc_ir::{Effect, Op, Scalar, Signature, Value, Values};

use super::Lifter;
use super::lanes::{self, Lanes};
use super::operands::written;

/// The instructions that are one op, with the same operands in the same order.
fn direct(opcode: Opcode) -> Option<Op> {
    use Opcode::*;
    Some(match opcode {
        Add => Op::FAdd,
        Mul => Op::FMul,
        Div => Op::FDiv,
        Mad => Op::Mad,
        Min => Op::FMin,
        Max => Op::FMax,
        Exp => Op::Exp2,
        Log => Op::Log2,
        Frc => Op::Fract,
        Rcp => Op::Rcp,
        Rsq => Op::Rsqrt,
        Sqrt => Op::Sqrt,
        RoundNe => Op::Round,
        RoundNi => Op::Floor,
        RoundPi => Op::Ceil,
        RoundZ => Op::Trunc,
        Eq => Op::FEq,
        Ne => Op::FNe,
        Lt => Op::FLt,
        Ge => Op::FGe,
        IEq => Op::IEq,
        INe => Op::INe,
        ILt => Op::SLt,
        IGe => Op::SGe,
        ULt => Op::ULt,
        UGe => Op::UGe,
        IAdd => Op::IAdd,
        INeg => Op::INeg,
        IMin => Op::SMin,
        IMax => Op::SMax,
        UMin => Op::UMin,
        UMax => Op::UMax,
        IShl => Op::Shl,
        IShr => Op::SShr,
        UShr => Op::UShr,
        CountBits => Op::BitCount,
        BfRev => Op::BitReverse,
        FirstBitLo => Op::FindLow,
        FToI => Op::FToS,
        FToU => Op::FToU,
        IToF => Op::SToF,
        UToF => Op::UToF,
        F32ToF16 => Op::PackHalf,
        F16ToF32 => Op::UnpackHalf,
        DerivRtx => Op::Ddx,
        DerivRty => Op::Ddy,
        DerivRtxCoarse => Op::DdxCoarse,
        DerivRtyCoarse => Op::DdyCoarse,
        DerivRtxFine => Op::DdxFine,
        DerivRtyFine => Op::DdyFine,
        _ => return None,
    })
}

pub(super) fn scalar_of(kind: Kind) -> Scalar {
    match kind {
        Kind::Float => Scalar::F32,
        Kind::Double => Scalar::F64,
        Kind::Condition => Scalar::Bool,
        _ => Scalar::I32,
    }
}

impl Lifter<'_, '_> {
    pub(super) fn arithmetic(&mut self, instruction: &Instruction) -> Result<()> {
        // Every result is computed before any is written, since it may replace a source.
        let mut results = [None, None];
        for (number, destination) in instruction.destinations().iter().enumerate() {
            results[number] =
                written(destination).map(|mask| self.compute(instruction, number, mask)).transpose()?;
        }
        let results = instruction.destinations().iter().zip(&results);
        (results.filter_map(|(destination, values)| Some((destination, values.as_ref()?))))
            .try_for_each(|(destination, values)| self.write_result(instruction, destination, values))
    }

    /// The lanes in `mask` of result `number`.
    fn compute(&mut self, instruction: &Instruction, number: usize, mask: u8) -> Result<Lanes> {
        use Opcode::*;
        let sources = instruction.sources();
        let value = match instruction.opcode {
            Mov if !instruction.saturates() => return self.read_moved(&sources[0], mask),
            Mov => self.read(&sources[0], mask, Scalar::F32)?,
            MovC => self.select(instruction, mask, [1, 2])?,
            SwapC => self.select(instruction, mask, [[2, 1], [1, 2]][number])?,
            And => self.logic(instruction, Op::And, mask)?,
            Or => self.logic(instruction, Op::Or, mask)?,
            Xor => self.logic(instruction, Op::Xor, mask)?,
            Not => self.logic(instruction, Op::Not, mask)?,
            opcode @ (Dp2 | Dp3 | Dp4) => {
                let operands = self.sources(instruction, 0xf >> (Dp4 as u8 - opcode as u8))?;
                let product = self.builder.apply(Op::Dot, &operands);
                return Ok(Lanes::from_elem((product, 0), mask.count_ones() as usize));
            }
            opcode if let Some(op) = direct(opcode) => {
                if op.effect() == Effect::Derivative {
                    self.require_stage(Stage::Pixel, instruction)?;
                }
                let operands = self.sources(instruction, mask)?;
                match op.signature() {
                    Signature::Convert(..) => {
                        self.builder.convert(op, operands[0], scalar_of(opcode.row().kinds()[0]))
                    }
                    _ => self.builder.apply(op, &operands),
                }
            }
            CheckAccessMapped => {
                let status = self.read(&sources[0], 1, Scalar::I32)?;
                let is_mapped = self.builder.with_bits(Op::INe, status, 0);
                return Ok(Lanes::from_elem((is_mapped, 0), mask.count_ones() as usize));
            }
            opcode => {
                let operands = self.sources(instruction, mask)?;
                self.composite(opcode, number, &operands)
            }
        };
        Ok(lanes::split(value))
    }

    /// The sources, each in the type that the opcode's row gives.
    fn sources(&mut self, instruction: &Instruction, mask: u8) -> Result<Values> {
        let kinds = &instruction.opcode.row().kinds()[instruction.destinations().len()..];
        let sources = instruction.sources().iter().zip(kinds);
        sources.map(|(source, &kind)| self.read(source, mask, scalar_of(kind))).collect()
    }

    /// The instructions that take several ops, or the same op with its operands in another order.
    fn composite(&mut self, opcode: Opcode, number: usize, operands: &[Value]) -> Value {
        use Opcode::*;
        let builder = &mut self.builder;
        match (opcode, operands) {
            (SinCos, _) => builder.apply([Op::Sin, Op::Cos][number], operands),
            (IMul, _) => builder.apply([Op::SMulHigh, Op::IMul][number], operands),
            (UMul, _) => builder.apply([Op::UMulHigh, Op::IMul][number], operands),
            (UDiv, _) => builder.apply([Op::UDiv, Op::URem][number], operands),
            (IMad | UMad, &[left, right, addend]) => {
                let product = builder.binary(Op::IMul, left, right);
                builder.binary(Op::IAdd, product, addend)
            }
            (UAddC, _) if number == 0 => builder.apply(Op::IAdd, operands),
            (USubB, _) if number == 0 => builder.apply(Op::ISub, operands),
            (UAddC | USubB, &[left, right]) => {
                let left = if opcode == UAddC { builder.unary(Op::Not, left) } else { left };
                let (carries, ty) = (builder.binary(Op::ULt, left, right), left.ty());
                let (one, zero) = (builder.bits(ty, 1), builder.zero(ty));
                builder.select(carries, one, zero)
            }
            (UBfe, &[count, offset, value]) => builder.apply(Op::UBitExtract, &[value, offset, count]),
            (IBfe, &[count, offset, value]) => builder.apply(Op::SBitExtract, &[value, offset, count]),
            (Bfi, &[count, offset, field, base]) => {
                builder.apply(Op::BitInsert, &[base, field, offset, count])
            }
            // These count from the top. All ones, for no bit, stay.
            (FirstBitHi | FirstBitShi, _) => {
                let found =
                    builder.apply(if opcode == FirstBitHi { Op::UFindHigh } else { Op::SFindHigh }, operands);
                let (is_none, from_top) =
                    (builder.with_bits(Op::SLt, found, 0), builder.with_bits(Op::Xor, found, 31));
                builder.select(is_none, found, from_top)
            }
            (Msad, _) => {
                let mut sum = |lane| {
                    let [reference, source, sum] = [0, 1, 2].map(|index| builder.lane(operands[index], lane));
                    builder.masked_byte_differences(reference, source, sum)
                };
                let sums: Values = (0..operands[0].ty().lanes).map(&mut sum).collect();
                builder.concatenate(&sums)
            }
            _ => unreachable!("`Lifter::instruction` sends only arithmetic here"),
        }
    }

    /// `arms` are the sources for where the first is set, and for where it isn't.
    fn select(&mut self, instruction: &Instruction, mask: u8, arms: [usize; 2]) -> Result<Value> {
        let sources = instruction.sources();
        let condition = self.read(&sources[0], mask, Scalar::Bool)?;
        let (then, otherwise) =
            (self.read_moved(&sources[arms[0]], mask)?, self.read_moved(&sources[arms[1]], mask)?);
        let builder = &mut self.builder;
        let scalar = lanes::common_scalar(builder, &[&then[..], &otherwise].concat());
        let (then, otherwise) =
            (lanes::join(builder, &then, scalar), lanes::join(builder, &otherwise, scalar));
        Ok(builder.select(condition, then, otherwise))
    }

    /// Logic on the masks of comparisons stays `bool`, and `and` with one mask is a choice.
    fn logic(&mut self, instruction: &Instruction, op: Op, mask: u8) -> Result<Value> {
        let mut sides = [Lanes::new(), Lanes::new()];
        for (side, source) in sides.iter_mut().zip(instruction.sources()) {
            *side = match source.modifier {
                Modifier::None => self.read_lanes(source, mask, Some(Scalar::I32))?,
                _ => lanes::split(self.read(source, mask, Scalar::I32)?),
            };
        }
        let builder = &mut self.builder;
        let scalar = match sides.each_ref().map(|side| lanes::are_masks(builder, side)) {
            [true, true] => Scalar::Bool,
            [first, second] if op == Op::And && first != second => {
                let (masks, others) = (&sides[usize::from(second)], &sides[usize::from(first)]);
                let scalar = lanes::common_scalar(builder, others);
                let (condition, kept) =
                    (lanes::join(builder, masks, Scalar::Bool), lanes::join(builder, others, scalar));
                let zero = builder.zero(kept.ty());
                return Ok(builder.select(condition, kept, zero));
            }
            _ => Scalar::I32,
        };
        let sides = sides.iter().filter(|side| !side.is_empty());
        let operands: Values = sides.map(|side| lanes::join(builder, side, scalar)).collect();
        Ok(builder.apply(op, &operands))
    }

    /// The low `bits` of each lane, as a signed number.
    pub(super) fn sign_extend(&mut self, value: Value, bits: u64) -> Value {
        let raised = self.builder.with_bits(Op::Shl, value, 32 - bits);
        self.builder.with_bits(Op::SShr, raised, 32 - bits)
    }
}
