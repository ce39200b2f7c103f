//! Direct3D's corner cases, spelled out for a target that leaves them undefined.

use super::Builder;
use crate::{Detail, Flags, Op, Scalar, Type, Value};

impl Builder<'_> {
    /// Builds a checked `op` from unchecked ones and others that have no corner cases.
    ///
    /// `FMin`, `FMax` and `Saturate` are left to the target, since SPIR-V has both forms.
    pub(super) fn spell_out_corner_cases(&mut self, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
        match (op, operands) {
            (Op::Shl | Op::UShr | Op::SShr, &[value, count]) => {
                let count = self.with_bits(Op::And, count, (ty.scalar.bits() - 1).into());
                Some(self.unchecked(op, ty, &[value, count]))
            }
            (Op::UDiv | Op::URem, &[dividend, divisor]) => {
                let (by_zero, ones) = (self.with_bits(Op::IEq, divisor, 0), self.bits(ty, u64::MAX));
                let divisor = self.select(by_zero, ones, divisor);
                let answer = self.unchecked(op, ty, &[dividend, divisor]);
                Some(self.select(by_zero, ones, answer))
            }
            // Not so `SRem`: Vulkan's remainder is also undefined for a negative dividend.
            (Op::SDiv, &[_, divisor]) if self.is_positive(divisor) => Some(self.unchecked(op, ty, operands)),
            (Op::FClamp, &[_, low, high]) if self.is_ordered(low, high) => None,
            (Op::FToS | Op::FToU, &[number]) => Some(self.saturating_conversion(op, ty, number)),
            (Op::SDiv | Op::SRem | Op::UBitExtract | Op::SBitExtract | Op::BitInsert, _)
            | (Op::FClamp | Op::SmoothStep | Op::Lerp | Op::Pow | Op::FSign, _) => {
                self.expand(op, ty, operands)
            }
            _ => None,
        }
    }

    fn unchecked(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        self.with_flags(Flags::UNCHECKED, |builder| builder.emit(op, ty, operands, Detail::None))
    }

    fn is_positive(&self, value: Value) -> bool {
        let constant = self.module.constants.get(value);
        constant.is_some_and(|constant| (0..constant.lanes().len()).all(|lane| constant.signed(lane) > 0))
    }

    fn is_ordered(&self, low: Value, high: Value) -> bool {
        let bounds = self.module.constants.get(low).zip(self.module.constants.get(high));
        bounds
            .is_some_and(|(low, high)| (0..low.lanes().len()).all(|lane| low.float(lane) <= high.float(lane)))
    }

    fn saturating_conversion(&mut self, op: Op, ty: Type, number: Value) -> Value {
        // A half can't hold the bounds.
        let number = match number.ty().scalar {
            Scalar::F16 => self.convert(Op::FConvert, number, Scalar::F32),
            _ => number,
        };
        let signed = op == Op::FToS;
        let bound = libm::exp2(f64::from(ty.scalar.bits() - u32::from(signed)));
        // `FMax` turns NaN into the lower bound, which is only right for an unsigned result.
        let raised = self.with_float(Op::FMax, number, if signed { -bound } else { 0.0 });
        let converted = self.unchecked(op, ty, &[raised]);
        let (too_large, largest) =
            (self.with_float(Op::FGe, number, bound), ty.scalar.ones() >> u32::from(signed));
        let largest = self.bits(ty, largest);
        let clamped = self.select(too_large, largest, converted);
        if !signed {
            return clamped;
        }
        let (is_nan, zero) = (self.unary(Op::IsNan, number), self.zero(ty));
        self.select(is_nan, zero, clamped)
    }
}
