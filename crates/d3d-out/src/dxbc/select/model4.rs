//! The instructions on bits and halves that came with model 5, made of those of model 4.

use prismc_d3d::code::Opcode::{self, *};
use prismc_ir::Op;

use super::Selector;
use crate::dxbc::operator::{Operator, TRUE};
use crate::machine::Vector;

const INFINITY: u32 = f32::INFINITY.to_bits();
const HALF_INFINITY: u32 = 0x7c00;
const HALF_SIGN: u32 = 0x8000;
const HALF_FRACTION: u32 = 0x3ff;
/// How many more bits the fraction of a float has than that of a half.
const EXTRA_BITS: u32 = 13;
/// The difference of their exponents' biases, in a float's exponent.
const REBIAS: u32 = (127 - 15) << 23;
/// How many of the smallest denormal half make one.
const DENORMAL_STEPS: f32 = (1 << 24) as f32;

impl Selector<'_, '_> {
    pub(super) fn emulate(&mut self, op: Op, x: Vector) -> Option<Vector> {
        Some(match op {
            Op::BitCount => {
                let mut sums = x;
                for (width, mask) in [(1, 0x5555_5555), (2, 0x3333_3333), (4, 0x0f0f_0f0f)] {
                    let parts = [self.with(And, sums, mask), self.field(sums, width, mask)];
                    sums = self.apply(IAdd, parts);
                }
                let total = self.apply(Operator::second(IMul), [sums, x.filled(0x0101_0101)]);
                self.with(UShr, total, 24)
            }
            Op::BitReverse => [1, 2, 4, 8, 16].into_iter().fold(x, |bits, width| {
                let mask = TRUE / ((1 << width) + 1);
                let low = self.with(And, bits, mask);
                let swapped = [self.with(IShl, low, width), self.field(bits, width, mask)];
                self.apply(Or, swapped)
            }),
            Op::FindLow => {
                let negated = self.apply(INeg, [x]);
                let lowest = self.apply(And, [x, negated]);
                self.exponent(lowest)
            }
            Op::UFindHigh => {
                // With the bit below the highest clear, the conversion can't round up to the next power.
                let next = self.with(UShr, x, 1);
                let clear = self.apply(Not, [next]);
                let sparse = self.apply(And, [x, clear]);
                self.exponent(sparse)
            }
            Op::SFindHigh => {
                let sign = self.with(IShr, x, 31);
                let differences = self.apply(Xor, [x, sign]);
                return self.emulate(Op::UFindHigh, differences);
            }
            Op::UnpackHalf => self.unpack_half(x),
            Op::PackHalf => self.pack_half(x),
            _ => return None,
        })
    }

    /// The number of the highest bit, or all ones.
    fn exponent(&mut self, bits: Vector) -> Vector {
        let float = self.apply(UToF, [bits]);
        let biased = self.with(UShr, float, 23);
        let exponent = self.with(IAdd, biased, 127u32.wrapping_neg());
        self.with(IMax, exponent, TRUE)
    }

    fn unpack_half(&mut self, half: Vector) -> Vector {
        let magnitude = self.with(And, half, HALF_SIGN - 1);
        let widened = self.with(IShl, magnitude, EXTRA_BITS);
        let (normal, special) = (self.with(IAdd, widened, REBIAS), self.with(Or, widened, INFINITY));
        let steps = self.apply(UToF, [magnitude]);
        let denormal = self.with(Mul, steps, DENORMAL_STEPS.recip().to_bits());
        let (is_finite, is_tiny) =
            (self.with(ULt, magnitude, HALF_INFINITY), self.with(ULt, magnitude, HALF_FRACTION + 1));
        let large = self.apply(MovC, [is_finite, normal, special]);
        let (float, sign) = (self.apply(MovC, [is_tiny, denormal, large]), self.with(And, half, HALF_SIGN));
        let sign = self.with(IShl, sign, 16);
        self.apply(Or, [float, sign])
    }

    /// Rounds toward zero, as the instruction does.
    fn pack_half(&mut self, float: Vector) -> Vector {
        let magnitude = self.with(And, float, TRUE >> 1);
        let rebiased = self.with(IAdd, magnitude, REBIAS.wrapping_neg());
        let narrowed = self.with(UShr, rebiased, EXTRA_BITS);
        let normal = self.with(UMin, narrowed, HALF_INFINITY - 1);
        let steps = self.with(Mul, magnitude, DENORMAL_STEPS.to_bits());
        let denormal = self.apply(FToU, [steps]);
        let is_nan = self.with(UGe, magnitude, INFINITY + 1);
        let special = self.apply(MovC, [is_nan, float.filled(HALF_SIGN - 1), float.filled(HALF_INFINITY)]);
        let (is_finite, is_tiny) =
            (self.with(ULt, magnitude, INFINITY), self.with(ULt, magnitude, REBIAS + (1 << 23)));
        let large = self.apply(MovC, [is_finite, normal, special]);
        let parts = [self.apply(MovC, [is_tiny, denormal, large]), self.field(float, 16, HALF_SIGN)];
        self.apply(Or, parts)
    }

    fn field(&mut self, bits: Vector, shift: u32, mask: u32) -> Vector {
        let shifted = self.with(UShr, bits, shift);
        self.with(And, shifted, mask)
    }

    fn with(&mut self, opcode: Opcode, left: Vector, right: u32) -> Vector {
        match opcode {
            IShl | IShr | UShr => self.shift(opcode, left, left.filled(right)),
            _ => self.apply(opcode, [left, left.filled(right)]),
        }
    }
}
