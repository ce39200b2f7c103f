//! Compound ops in terms of simpler ones, for folding and for targets that lack them.

use std::f64::consts::{FRAC_PI_2, LN_2, LOG2_E, PI};

use super::Builder;
use crate::{Op, Type, Value};

/// `acos(x) / sqrt(1 - x)` on [0, 1], highest power first: Abramowitz and Stegun, 4.4.45.
const ARCCOSINE: [f64; 4] = [-0.018_729_3, 0.074_261_0, -0.212_114_4, 1.570_728_8];
/// `atan(x) / x` on [0, 1] in powers of `x * x`: Abramowitz and Stegun, 4.4.47.
const ARCTANGENT: [f64; 5] = [0.020_835_1, -0.085_133_0, 0.180_141_0, -0.330_299_5, 0.999_866_0];

impl Builder<'_> {
    /// Builds `op` from other ops, if it has an expansion. Those may be compound in turn, but never
    /// lead back to `op`.
    pub fn expand(&mut self, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
        match *operands {
            [x] => self.expand_unary(op, ty, x),
            [a, b] => self.expand_binary(op, ty, a, b),
            [a, b, c] => self.expand_ternary(op, ty, a, b, c),
            [base, field, offset, count] if op == Op::BitInsert => {
                let mask = self.low_bits(count);
                let mask = self.binary(Op::Shl, mask, offset);
                let field = self.binary(Op::Shl, field, offset);
                let changed = self.binary(Op::Xor, base, field);
                let changed = self.binary(Op::And, changed, mask);
                Some(self.binary(Op::Xor, base, changed))
            }
            _ => None,
        }
    }

    fn expand_unary(&mut self, op: Op, ty: Type, x: Value) -> Option<Value> {
        Some(match op {
            // A target that can't tell takes a buffer to be mapped.
            Op::IsResident => {
                let read = self.function.operands_if(x, Op::Status)?[0];
                self.function.operands_if(read, Op::Load)?;
                self.bool(true)
            }
            Op::FSign => {
                let [zero, one, minus_one] = [0.0, 1.0, -1.0].map(|number| self.float(ty, number));
                let (positive, negative) = (self.binary(Op::FLt, zero, x), self.binary(Op::FLt, x, zero));
                let otherwise = self.select(negative, minus_one, zero);
                self.select(positive, one, otherwise)
            }
            Op::Rcp => {
                let one = self.float(ty, 1.0);
                self.binary(Op::FDiv, one, x)
            }
            Op::Exp => {
                let scaled = self.with_float(Op::FMul, x, LOG2_E);
                self.unary(Op::Exp2, scaled)
            }
            Op::Log => {
                let binary = self.unary(Op::Log2, x);
                self.with_float(Op::FMul, binary, LN_2)
            }
            Op::Tan => {
                let (sine, cosine) = (self.unary(Op::Sin, x), self.unary(Op::Cos, x));
                self.binary(Op::FDiv, sine, cosine)
            }
            Op::Acos => self.arccosine(x),
            Op::Asin => {
                let angle = self.arccosine(x);
                self.subtract_from(FRAC_PI_2, angle)
            }
            Op::Atan => {
                let one = self.float(ty, 1.0);
                self.arctangent(x, one)
            }
            Op::Sinh | Op::Cosh | Op::Tanh => self.hyperbolic(op, x),
            Op::Length => {
                let square = self.binary(Op::Dot, x, x);
                self.unary(Op::Sqrt, square)
            }
            Op::Normalize => {
                let square = self.binary(Op::Dot, x, x);
                let scale = self.unary(Op::Rsqrt, square);
                self.scale(x, scale)
            }
            Op::IsNan => self.binary(Op::FNe, x, x),
            Op::IsInf => {
                let magnitude = self.unary(Op::FAbs, x);
                self.with_float(Op::FEq, magnitude, f64::INFINITY)
            }
            Op::IAbs => {
                let negated = self.unary(Op::INeg, x);
                self.binary(Op::SMax, x, negated)
            }
            Op::BitCount | Op::BitReverse | Op::FindLow | Op::UFindHigh | Op::SFindHigh => {
                return self.expand_bit_scan(op, x);
            }
            Op::Any => self.reduce(Op::Or, x),
            Op::All => self.reduce(Op::And, x),
            _ => return None,
        })
    }

    fn expand_binary(&mut self, op: Op, ty: Type, a: Value, b: Value) -> Option<Value> {
        Some(match op {
            Op::FMulLegacy => {
                let (a_zero, b_zero) = (self.with_float(Op::FEq, a, 0.0), self.with_float(Op::FEq, b, 0.0));
                let (either, zero) = (self.binary(Op::Or, a_zero, b_zero), self.zero(ty));
                let product = self.binary(Op::FMul, a, b);
                self.select(either, zero, product)
            }
            Op::FRem => {
                let quotient = self.binary(Op::FDiv, a, b);
                let whole = self.unary(Op::Trunc, quotient);
                let multiple = self.binary(Op::FMul, whole, b);
                self.binary(Op::FSub, a, multiple)
            }
            Op::Pow => {
                let logarithm = self.unary(Op::Log2, a);
                let scaled = self.binary(Op::FMul, logarithm, b);
                self.unary(Op::Exp2, scaled)
            }
            Op::Atan2 => self.arctangent(a, b),
            Op::Step => {
                let (reached, one, zero) = (self.binary(Op::FGe, b, a), self.float(ty, 1.0), self.zero(ty));
                self.select(reached, one, zero)
            }
            Op::Dot => {
                let products = self.binary(Op::FMul, a, b);
                self.reduce(Op::FAdd, products)
            }
            Op::Cross => {
                let [forward, backward] = [[a, b], [b, a]].map(|[first, second]| {
                    let (first, second) = (self.swizzle(first, &[1, 2, 0]), self.swizzle(second, &[2, 0, 1]));
                    self.binary(Op::FMul, first, second)
                });
                self.binary(Op::FSub, forward, backward)
            }
            Op::Reflect => {
                let along = self.binary(Op::Dot, a, b);
                let twice = self.binary(Op::FAdd, along, along);
                let bounce = self.scale(b, twice);
                self.binary(Op::FSub, a, bounce)
            }
            Op::SDiv | Op::SRem => {
                let magnitudes = [a, b].map(|operand| self.unary(Op::IAbs, operand));
                let magnitude = self.apply(if op == Op::SDiv { Op::UDiv } else { Op::URem }, &magnitudes);
                let sign = if op == Op::SDiv { self.binary(Op::Xor, a, b) } else { a };
                let (negative, negated) = (self.with_bits(Op::SLt, sign, 0), self.unary(Op::INeg, magnitude));
                self.select(negative, negated, magnitude)
            }
            Op::Extract => (1..a.ty().lanes).fold(self.lane(a, 0), |chosen, lane| {
                let (hit, value) = (self.with_bits(Op::IEq, b, lane.into()), self.lane(a, lane));
                self.select(hit, value, chosen)
            }),
            _ => return None,
        })
    }

    fn expand_ternary(&mut self, op: Op, ty: Type, a: Value, b: Value, c: Value) -> Option<Value> {
        Some(match op {
            Op::Mad => {
                let product = self.binary(Op::FMul, a, b);
                self.binary(Op::FAdd, product, c)
            }
            Op::FClamp => {
                let raised = self.binary(Op::FMax, a, b);
                self.binary(Op::FMin, raised, c)
            }
            Op::Lerp => {
                let span = self.binary(Op::FSub, b, a);
                self.apply(Op::Mad, &[c, span, a])
            }
            Op::SmoothStep => {
                let (along, span) = (self.binary(Op::FSub, c, a), self.binary(Op::FSub, b, a));
                let t = self.binary(Op::FDiv, along, span);
                let t = self.unary(Op::Saturate, t);
                let (ease, square) = (self.polynomial(t, &[-2.0, 3.0]), self.binary(Op::FMul, t, t));
                self.binary(Op::FMul, square, ease)
            }
            Op::Insert => {
                let places = self
                    .constant(crate::Constant::from_lanes(b.ty().with_lanes(ty.lanes), |lane| lane as u64));
                let (index, new) = (self.splat(b, ty.lanes), self.splat(c, ty.lanes));
                let hit = self.binary(Op::IEq, index, places);
                self.select(hit, new, a)
            }
            Op::UBitExtract => {
                let (shifted, mask) = (self.binary(Op::UShr, a, b), self.low_bits(c));
                self.binary(Op::And, shifted, mask)
            }
            Op::SBitExtract => {
                let (shifted, mask) = (self.binary(Op::SShr, a, b), self.low_bits(c));
                let field = self.binary(Op::And, shifted, mask);
                let below_sign = self.with_bits(Op::UShr, mask, 1);
                let sign = self.binary(Op::Xor, mask, below_sign);
                let flipped = self.binary(Op::Xor, field, sign);
                self.binary(Op::ISub, flipped, sign)
            }
            _ => return None,
        })
    }

    /// Combines a vector's lanes, from the first to the last.
    pub fn reduce(&mut self, op: Op, vector: Value) -> Value {
        (1..vector.ty().lanes).fold(self.lane(vector, 0), |total, lane| {
            let next = self.lane(vector, lane);
            self.binary(op, total, next)
        })
    }

    /// A float vector times a scalar.
    pub fn scale(&mut self, vector: Value, scalar: Value) -> Value {
        let factor = self.splat(scalar, vector.ty().lanes);
        self.binary(Op::FMul, vector, factor)
    }

    fn low_bits(&mut self, count: Value) -> Value {
        let one = self.bits(count.ty(), 1);
        let above = self.binary(Op::Shl, one, count);
        self.binary(Op::ISub, above, one)
    }

    fn subtract_from(&mut self, number: f64, value: Value) -> Value {
        let number = self.float(value.ty(), number);
        self.binary(Op::FSub, number, value)
    }

    fn polynomial(&mut self, x: Value, coefficients: &[f64]) -> Value {
        coefficients[1..].iter().fold(self.float(x.ty(), coefficients[0]), |sum, &coefficient| {
            let coefficient = self.float(x.ty(), coefficient);
            self.apply(Op::Mad, &[sum, x, coefficient])
        })
    }

    /// `total - angle` where `condition` holds, and otherwise `angle`.
    fn mirror_if(&mut self, condition: Value, total: f64, angle: Value) -> Value {
        let mirrored = self.subtract_from(total, angle);
        self.select(condition, mirrored, angle)
    }

    fn arccosine(&mut self, x: Value) -> Value {
        let magnitude = self.unary(Op::FAbs, x);
        let (factor, rest) = (self.polynomial(magnitude, &ARCCOSINE), self.subtract_from(1.0, magnitude));
        let root = self.unary(Op::Sqrt, rest);
        let (angle, negative) = (self.binary(Op::FMul, factor, root), self.with_float(Op::FLt, x, 0.0));
        self.mirror_if(negative, PI, angle)
    }

    /// Finds the angle in the first octant, and mirrors it into place.
    fn arctangent(&mut self, y: Value, x: Value) -> Value {
        let magnitudes = [x, y].map(|value| self.unary(Op::FAbs, value));
        let (small, large) = (self.apply(Op::FMin, &magnitudes), self.apply(Op::FMax, &magnitudes));
        let ratio = self.binary(Op::FDiv, small, large);
        let square = self.binary(Op::FMul, ratio, ratio);
        let factor = self.polynomial(square, &ARCTANGENT);
        let (angle, steep) = (self.binary(Op::FMul, ratio, factor), self.apply(Op::FLt, &magnitudes));
        let angle = self.mirror_if(steep, FRAC_PI_2, angle);
        let left = self.with_float(Op::FLt, x, 0.0);
        let angle = self.mirror_if(left, PI, angle);
        let (below, negated) = (self.with_float(Op::FLt, y, 0.0), self.unary(Op::FNeg, angle));
        self.select(below, negated, angle)
    }

    fn hyperbolic(&mut self, op: Op, x: Value) -> Value {
        let scaled = self.with_float(Op::FMul, x, LOG2_E);
        let negated = self.unary(Op::FNeg, scaled);
        let powers = [scaled, negated].map(|exponent| self.unary(Op::Exp2, exponent));
        let combined = self.apply(if op == Op::Cosh { Op::FAdd } else { Op::FSub }, &powers);
        if op == Op::Tanh {
            let sum = self.apply(Op::FAdd, &powers);
            self.binary(Op::FDiv, combined, sum)
        } else {
            self.with_float(Op::FMul, combined, 0.5)
        }
    }
}
