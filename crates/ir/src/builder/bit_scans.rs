//! Counting, finding and reversing bits at any width, from the 32-bit ops that every target has.

use super::Builder;
use crate::{Op, Scalar, Value};

impl Builder<'_> {
    pub(super) fn expand_bit_scan(&mut self, op: Op, x: Value) -> Option<Value> {
        match x.ty().scalar.bits() {
            32 => None,
            64 => Some(self.scan_halves(op, x)),
            bits => {
                let widen = if op == Op::SFindHigh { Op::SConvert } else { Op::UConvert };
                let wide = self.convert(widen, x, Scalar::I32);
                let found = self.unary(op, wide);
                let shift = if op == Op::BitReverse { 32 - bits } else { 0 };
                let found = self.with_bits(Op::UShr, found, shift.into());
                Some(self.convert(Op::UConvert, found, x.ty().scalar))
            }
        }
    }

    fn scan_halves(&mut self, op: Op, x: Value) -> Value {
        if op == Op::SFindHigh {
            let sign = self.with_bits(Op::SShr, x, 63);
            let differences = self.binary(Op::Xor, x, sign);
            return self.scan_halves(Op::UFindHigh, differences);
        }
        let [low, high] = [x, self.with_bits(Op::UShr, x, 32)].map(|half| {
            let half = self.convert(Op::UConvert, half, Scalar::I32);
            self.unary(op, half)
        });
        let found = match op {
            Op::BitReverse => {
                let [low, high] = [low, high].map(|half| self.convert(Op::UConvert, half, Scalar::I64));
                let raised = self.with_bits(Op::Shl, low, 32);
                return self.binary(Op::Or, raised, high);
            }
            Op::BitCount => self.binary(Op::IAdd, low, high),
            // All ones, for no bit, stays so, and loses either comparison.
            _ => {
                let high = self.with_bits(Op::Or, high, 32);
                self.binary(if op == Op::FindLow { Op::UMin } else { Op::SMax }, low, high)
            }
        };
        self.convert(Op::SConvert, found, Scalar::I64)
    }
}
