//! Conversions and division of integers, which are whole floats and so exact up to 2^24.

use prismc_d3d::d3dbc::Opcode;
use prismc_ir::{Flags, Instruction, Op};

use super::{Selector, filled};
use crate::machine::{Source, Vector};

impl Selector<'_> {
    pub(super) fn integers(&mut self, instruction: &Instruction, sources: &[Source]) -> Option<Vector> {
        use Op::*;
        let operand = self.function.definition(self.function.operands(instruction)[0]);
        let is_whole = instruction.flags.contains(Flags::UNCHECKED)
            || operand
                .is_some_and(|operand| matches!(operand.op, Floor | Ceil | Round | Trunc | SToF | UToF));
        let are_all = |source: Source, test: fn(f32) -> bool| {
            source.lanes.all_literals(|bits| test(f32::from_bits(bits)))
        };
        let powers = |counts: Source| {
            Source::from(
                counts
                    .lanes
                    .map_literals(|bits| ((1u32 << (f32::from_bits(bits) as u32 % 32)) as f32).to_bits()),
            )
        };
        let result = match (instruction.op, sources) {
            (SToF | UToF, &[x]) => x,
            (FToS, &[x]) if is_whole => x,
            (FToS, &[x]) => self.truncate(x),
            (FToU, &[x]) => {
                let positive = self.apply(Opcode::Max, &[x, filled(x, 0.0)]);
                if is_whole { positive } else { self.floor(positive) }
            }
            (UDiv, &[a, b]) => self.quotient(a, b),
            (URem, &[a, b]) => self.remainder(a, b),
            (SDiv | SRem, &[a, b]) => {
                let magnitudes = [a, b].map(|operand| self.absolute(operand));
                let (sign, magnitude) = match instruction.op {
                    SDiv if are_all(b, f32::is_sign_positive) => (a, self.quotient(magnitudes[0], b)),
                    SDiv => (self.multiply(a, b), self.quotient(magnitudes[0], magnitudes[1])),
                    _ => (a, self.remainder(magnitudes[0], magnitudes[1])),
                };
                self.with_sign_of(sign, magnitude)
            }
            // The builder makes these of unsigned divisions by powers of two.
            (UShr | SShr, &[x, counts]) if are_all(counts, |_| true) => {
                let inverse = self.reciprocal(powers(counts));
                let scaled = self.multiply(x, inverse);
                self.floor(scaled)
            }
            (Shl, &[x, counts]) if are_all(counts, |count| count < 31.0) => self.multiply(x, powers(counts)),
            (And, &[x, masks])
                if are_all(masks, |mask| {
                    (1.0..16_777_216.0).contains(&mask) && (mask as u32 + 1).is_power_of_two()
                }) =>
            {
                let modulus = self.add(masks, filled(masks, 1.0));
                let inverse = self.reciprocal(modulus);
                let scaled = self.multiply(x, inverse);
                let fraction = self.fraction(scaled);
                self.multiply(fraction, modulus)
            }
            _ => return None,
        };
        Some(self.code.value_of(result))
    }

    /// Of numbers that aren't negative. Half a unit more keeps a rounded reciprocal from making 6 / 3 one.
    fn quotient(&mut self, a: Source, b: Source) -> Source {
        let (raised, inverse) = (self.add(a, filled(a, 0.5)), self.reciprocal(b));
        let ratio = self.multiply(raised, inverse);
        self.floor(ratio)
    }

    fn remainder(&mut self, a: Source, b: Source) -> Source {
        let quotient = self.quotient(a, b);
        self.multiply_add(quotient.negated(), b, a)
    }
}
