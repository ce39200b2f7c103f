//! Each operation: its text beside its meaning.
//!
//! An operation is defined for all operands, because its text holds any guard that it needs: a divisor
//! is made odd, and `WRAP` brings a float back between -32 and 32.

use crate::program::Kind::{self, Bool, Float, Int, Uint};

pub(crate) struct Operator {
    /// `A`, `B` and `C` after a `$` are the operands, and `$N` is the number of lanes.
    pub(crate) text: &'static str,
    pub(crate) operands: &'static [Kind],
    pub(crate) shape: Shape,
    /// One lane of the result. The lanes of a reduction are then summed.
    pub(crate) evaluate: fn(Kind, [u32; 3]) -> u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    /// Lane by lane, to the operands' kind.
    Same,
    /// The same, and there is a compound assignment of this spelling.
    Compound(&'static str),
    /// Lane by lane, to another kind.
    To(Kind),
    /// The same as `Same`, but the first operand is a condition.
    Select,
    /// Vectors to one lane of their kind, by a sum and then this function.
    Reduce(Finish),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Finish {
    Sum,
    Wrap,
    NonZero,
    Zero,
}

pub(crate) const WRAP_MACRO: &str = "#define WRAP(x) (frac((x) / 64.0f) * 64.0f - 32.0f)";
/// DXC folds `frac(-0.25)` to 0.25, so here the argument is never negative.
pub(crate) const DXC_WRAP_MACRO: &str = "#define WRAP(x) (frac((x) / 64.0f + 1024.0f) * 64.0f - 32.0f)";

fn wrap(value: u32) -> u32 {
    (value & 63).wrapping_sub(32)
}

fn less(kind: Kind, left: u32, right: u32) -> bool {
    if kind == Uint { left < right } else { (left as i32) < right as i32 }
}

impl Finish {
    pub(crate) fn apply(self, sum: u32) -> u32 {
        match self {
            Finish::Sum => sum,
            Finish::Wrap => wrap(sum),
            Finish::NonZero => u32::from(sum != 0),
            Finish::Zero => u32::from(sum == 0),
        }
    }
}

impl Operator {
    pub(crate) fn arity(&self) -> usize {
        ["$A", "$B", "$C"].iter().filter(|operand| self.text.contains(**operand)).count()
    }

    /// Whether it adds, subtracts or multiplies its first two operands.
    pub(crate) fn is_arithmetic(&self) -> bool {
        ["$A + $B", "$A - $B", "$A * $B"].iter().any(|step| self.text.contains(step))
    }
}

const fn operator(
    text: &'static str,
    operands: &'static [Kind],
    shape: Shape,
    evaluate: fn(Kind, [u32; 3]) -> u32,
) -> Operator {
    Operator { text, operands, shape, evaluate }
}

const INTEGERS: &[Kind] = &[Int, Uint];
const NUMBERS: &[Kind] = &[Int, Uint, Float];

/// Folds the second operand into the first, so that a wrong one can't be lost later.
pub(crate) static MIX_UINT: Operator =
    operator("($A * 31u + $B)", &[Uint], Shape::Same, |_, [a, b, _]| a.wrapping_mul(31).wrapping_add(b));
pub(crate) static MIX_FLOAT: Operator =
    operator("WRAP($A * 3.0f + $B)", &[Float], Shape::Same, |_, [a, b, _]| {
        wrap(a.wrapping_mul(3).wrapping_add(b))
    });

pub(crate) static TO_UINT: Operator = operator("(uint$N)$A", &[Bool, Int], Shape::To(Uint), |_, [a, ..]| a);
pub(crate) static FLOAT_TO_UINT: Operator =
    operator("(uint$N)($A + 32.0f)", &[Float], Shape::To(Uint), |_, [a, ..]| a.wrapping_add(32));
pub(crate) static BOOL_TO_FLOAT: Operator =
    operator("(float$N)$A", &[Bool], Shape::To(Float), |_, [a, ..]| a);

/// For indices, selectors and bounds, whose second operand is a positive literal.
pub(crate) static REMAINDER: Operator = operator("($A % $B)", &[Uint], Shape::Same, |_, [a, b, _]| a % b);
/// From 0 to 3, and no more than the second operand.
pub(crate) static FLOAT_BOUND: Operator =
    operator("min(frac($A / 4.0f) * 4.0f, $B)", &[Float], Shape::Same, |_, [a, b, _]| (a & 3).min(b));

#[rustfmt::skip]
pub(crate) static OPERATORS: &[Operator] = &[
    operator("($A + $B)", INTEGERS, Shape::Compound("+="), |_, [a, b, _]| a.wrapping_add(b)),
    operator("($A - $B)", INTEGERS, Shape::Compound("-="), |_, [a, b, _]| a.wrapping_sub(b)),
    operator("($A * $B)", INTEGERS, Shape::Compound("*="), |_, [a, b, _]| a.wrapping_mul(b)),
    operator("($A & $B)", INTEGERS, Shape::Compound("&="), |_, [a, b, _]| a & b),
    operator("($A | $B)", INTEGERS, Shape::Compound("|="), |_, [a, b, _]| a | b),
    operator("($A ^ $B)", INTEGERS, Shape::Compound("^="), |_, [a, b, _]| a ^ b),
    operator("($A << $B)", INTEGERS, Shape::Compound("<<="), |_, [a, b, _]| a.wrapping_shl(b)),
    operator("($A >> $B)", &[Uint], Shape::Compound(">>="), |_, [a, b, _]| a.wrapping_shr(b)),
    operator("($A >> $B)", &[Int], Shape::Compound(">>="), |_, [a, b, _]| (a as i32).wrapping_shr(b) as u32),
    operator("($A / ($B | 1u))", &[Uint], Shape::Same, |_, [a, b, _]| a / (b | 1)),
    operator("($A % ($B | 1u))", &[Uint], Shape::Same, |_, [a, b, _]| a % (b | 1)),
    operator("($A / (($B & 7) + 1))", &[Int], Shape::Same, |_, [a, b, _]| (a as i32 / ((b & 7) as i32 + 1)) as u32),
    operator("($A % (($B & 7) + 1))", &[Int], Shape::Same, |_, [a, b, _]| (a as i32 % ((b & 7) as i32 + 1)) as u32),
    operator("($A * $B + $C)", INTEGERS, Shape::Same, |_, [a, b, c]| a.wrapping_mul(b).wrapping_add(c)),
    operator("(~$A)", INTEGERS, Shape::Same, |_, [a, ..]| !a),
    operator("countbits($A)", &[Uint], Shape::Same, |_, [a, ..]| a.count_ones()),
    operator("reversebits($A)", &[Uint], Shape::Same, |_, [a, ..]| a.reverse_bits()),
    operator("dot($A, $B)", INTEGERS, Shape::Reduce(Finish::Sum), |_, [a, b, _]| a.wrapping_mul(b)),

    operator("(-$A)", &[Int, Float], Shape::Same, |_, [a, ..]| a.wrapping_neg()),
    operator("abs($A)", &[Int, Float], Shape::Same, |_, [a, ..]| (a as i32).unsigned_abs()),
    operator("min($A, $B)", NUMBERS, Shape::Same, |kind, [a, b, _]| if less(kind, a, b) { a } else { b }),
    operator("max($A, $B)", NUMBERS, Shape::Same, |kind, [a, b, _]| if less(kind, a, b) { b } else { a }),
    operator("($A ? $B : $C)", NUMBERS, Shape::Select, |_, [a, b, c]| if a != 0 { b } else { c }),

    operator("WRAP($A + $B)", &[Float], Shape::Same, |_, [a, b, _]| wrap(a.wrapping_add(b))),
    operator("WRAP($A - $B)", &[Float], Shape::Same, |_, [a, b, _]| wrap(a.wrapping_sub(b))),
    operator("WRAP($A * $B + $C)", &[Float], Shape::Same, |_, [a, b, c]| wrap(a.wrapping_mul(b).wrapping_add(c))),
    operator("floor($A * 0.5f)", &[Float], Shape::Same, |_, [a, ..]| (a as i32 >> 1) as u32),
    operator("ceil($A * 0.25f)", &[Float], Shape::Same, |_, [a, ..]| ((a as i32 + 3) >> 2) as u32),
    operator("trunc($A * 0.5f)", &[Float], Shape::Same, |_, [a, ..]| (a as i32 / 2) as u32),
    operator("fmod($A, 4.0f)", &[Float], Shape::Same, |_, [a, ..]| (a as i32 % 4) as u32),
    operator("(float$N)((int$N)$A / 4)", &[Float], Shape::Same, |_, [a, ..]| (a as i32 / 4) as u32),
    operator("(float$N)((int$N)$A % 8)", &[Float], Shape::Same, |_, [a, ..]| (a as i32 % 8) as u32),
    operator("(float$N)sign($A)", &[Float], Shape::Same, |_, [a, ..]| (a as i32).signum() as u32),
    operator("saturate($A)", &[Float], Shape::Same, |_, [a, ..]| (a as i32).clamp(0, 1) as u32),
    operator("step($A, $B)", &[Float], Shape::Same, |kind, [a, b, _]| u32::from(!less(kind, b, a))),
    operator("lerp($A, $B, saturate($C))", &[Float], Shape::Same, |_, [a, b, c]| if c as i32 > 0 { b } else { a }),
    operator("WRAP(dot($A, $B))", &[Float], Shape::Reduce(Finish::Wrap), |_, [a, b, _]| a.wrapping_mul(b)),

    operator("($A < $B)", NUMBERS, Shape::To(Bool), |kind, [a, b, _]| u32::from(less(kind, a, b))),
    operator("($A > $B)", NUMBERS, Shape::To(Bool), |kind, [a, b, _]| u32::from(less(kind, b, a))),
    operator("($A <= $B)", NUMBERS, Shape::To(Bool), |kind, [a, b, _]| u32::from(!less(kind, b, a))),
    operator("($A >= $B)", NUMBERS, Shape::To(Bool), |kind, [a, b, _]| u32::from(!less(kind, a, b))),
    operator("($A != $B)", NUMBERS, Shape::To(Bool), |_, [a, b, _]| u32::from(a != b)),
    operator("($A == $B)", &[Bool, Int, Uint, Float], Shape::To(Bool), |_, [a, b, _]| u32::from(a == b)),
    operator("(($A & 1) == 0)", INTEGERS, Shape::To(Bool), |_, [a, ..]| !a & 1),
    operator("(bool$N)($A & 2)", INTEGERS, Shape::To(Bool), |_, [a, ..]| a >> 1 & 1),
    operator("(!$A)", &[Bool], Shape::Same, |_, [a, ..]| a ^ 1),
    operator("($A && $B)", &[Bool], Shape::Same, |_, [a, b, _]| a & b),
    operator("($A || $B)", &[Bool], Shape::Same, |_, [a, b, _]| a | b),
    operator("any($A)", &[Bool], Shape::Reduce(Finish::NonZero), |_, [a, ..]| a),
    operator("all($A)", &[Bool], Shape::Reduce(Finish::Zero), |_, [a, ..]| a ^ 1),

    operator("(uint$N)$A", &[Bool, Int], Shape::To(Uint), |_, [a, ..]| a),
    operator("(uint$N)abs($A)", &[Float], Shape::To(Uint), |_, [a, ..]| (a as i32).unsigned_abs()),
    operator("(int$N)$A", &[Bool, Uint, Float], Shape::To(Int), |_, [a, ..]| a),
    operator("(float$N)$A", &[Bool], Shape::To(Float), |_, [a, ..]| a),
    operator("(float$N)($A & 31u)", &[Uint], Shape::To(Float), |_, [a, ..]| a & 31),
    operator("(float$N)($A >> 26)", &[Int], Shape::To(Float), |_, [a, ..]| (a as i32 >> 26) as u32),
];
