//! Arithmetic on doubles, one at a time. Each takes half a register.

use prismc_base::Result;
use prismc_d3d::code::Opcode;
use prismc_ir::{Op, Scalar, Value};
use smallvec::SmallVec;

use super::{Half, Selector, Site};
use crate::machine::{Kind, Lane, Modifier, Reading, Source, Vector};

impl Selector<'_, '_> {
    pub(super) fn double(&mut self, site: Site<'_>) -> Result<()> {
        let mut words = SmallVec::<[Lane; 8]>::new();
        let width = if site.ty.scalar == Scalar::F64 { 2 } else { 1 };
        for lane in 0..site.ty.lanes {
            match site.live >> lane & 1 {
                0 => words.resize(words.len() + width, Lane::Unused),
                _ => words.extend_from_slice(&self.double_lane(site, lane, width)?),
            }
        }
        self.define_from_memory(site, &words);
        Ok(())
    }

    fn double_lane(&mut self, site: Site<'_>, lane: u8, width: usize) -> Result<Vector> {
        let mut sources: SmallVec<[Source; 3]> =
            site.operands.iter().map(|&it| self.pair(it, lane)).collect();
        let kind = if width == 2 { Kind::Pair } else { Kind::Value };
        let mut modify = |number: usize, modifier, opcode| {
            sources[number].modifier = modifier;
            opcode
        };
        let opcode = match site.op {
            Op::FNeg => modify(0, Modifier::NEGATE, Opcode::DMov),
            Op::FAbs => modify(0, Modifier::ABSOLUTE, Opcode::DMov),
            Op::FSub => modify(1, Modifier::NEGATE, Opcode::DAdd),
            Op::Saturate => {
                let raised = self.code.compute(Opcode::DMax.into(), kind, 2, &[sources[0], literal(0.0)]);
                sources = [Source::from(raised).read(Reading::Pair), literal(1.0)][..].into();
                Opcode::DMin
            }
            Op::FAdd => Opcode::DAdd,
            Op::FMul => Opcode::DMul,
            Op::FDiv => Opcode::DDiv,
            Op::FMin => Opcode::DMin,
            Op::FMax => Opcode::DMax,
            Op::Fma => Opcode::DFma,
            Op::Rcp => Opcode::DRcp,
            Op::FEq => Opcode::DEq,
            Op::FNe => Opcode::DNe,
            Op::FLt => Opcode::DLt,
            Op::FGe => Opcode::DGe,
            Op::FToS => Opcode::DToI,
            Op::FToU => Opcode::DToU,
            Op::SToF => Opcode::IToD,
            Op::UToF => Opcode::UToD,
            Op::FConvert if width == 2 => Opcode::FToD,
            Op::FConvert => Opcode::DToF,
            op => return Err(self.lacks(&format!("instruction for `{}` of a double", op.name()))),
        };
        Ok(self.code.compute(opcode.into(), kind, width, &sources))
    }

    /// One lane of an operand, which for a conversion may have 32 bits.
    fn pair(&self, value: Value, lane: u8) -> Source {
        let word = |half| self.words(value, half, 0xf)[usize::from(lane)];
        match value.ty().scalar {
            Scalar::F64 => {
                Source::from(Vector::from_iter([Half::Low, Half::High].map(word))).read(Reading::Pair)
            }
            _ => word(Half::Low).into(),
        }
    }
}

fn literal(number: f64) -> Source {
    let words = [number.to_bits() as u32, (number.to_bits() >> 32) as u32];
    Source::from(Vector::from_iter(words.map(Lane::Literal))).read(Reading::Pair)
}
