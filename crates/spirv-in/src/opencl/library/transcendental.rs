//! The functions that follow from the elementary ones, and have their precision.
//!
//! Vulkan leaves the results outside a function's domain undefined, so those are spelled out.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, LN_2, LOG2_10, LOG10_2, PI};

use prismc_ir::Op;
use spirv::CLOp;

use super::elementary::{atan, cos, exp, exp2, log2, sin, small_expm1, small_log1p};
use super::floats::{copy_sign, is_finite, is_infinite, is_nan, is_zero, nearest};
use crate::formula::{Formula, Term};

/// Below this, a series takes over from a difference that would cancel.
const SMALL: f64 = 0.25;
/// Beside the square of this, one is nothing.
const LARGE: f64 = (1 << 28) as f64;

/// With its count of float operands. `pown` and `rootn` take an integer after theirs.
pub(super) fn formula(op: CLOp) -> Option<(u8, Formula)> {
    Some(match op {
        CLOp::sin | CLOp::half_sin | CLOp::native_sin => (1, |x| sin(x[0])),
        CLOp::cos | CLOp::half_cos | CLOp::native_cos => (1, |x| cos(x[0])),
        CLOp::tan | CLOp::half_tan | CLOp::native_tan => (1, |x| sin(x[0]) / cos(x[0])),
        CLOp::sinpi => (1, |x| sinpi(x[0])),
        CLOp::cospi => (1, |x| cospi(x[0])),
        CLOp::tanpi => (1, |x| sinpi(x[0]) / cospi(x[0])),
        CLOp::asin => (1, |x| asin(x[0])),
        CLOp::acos => (1, |x| acos(x[0])),
        CLOp::atan => (1, |x| atan(x[0])),
        CLOp::atan2 => (2, |x| atan2(x[0], x[1])),
        CLOp::asinpi => (1, |x| asin(x[0]) / PI),
        CLOp::acospi => (1, |x| acos(x[0]) / PI),
        CLOp::atanpi => (1, |x| atan(x[0]) / PI),
        CLOp::atan2pi => (2, |x| atan2(x[0], x[1]) / PI),
        CLOp::exp | CLOp::half_exp | CLOp::native_exp => (1, |x| exp(x[0])),
        CLOp::exp2 | CLOp::half_exp2 | CLOp::native_exp2 => (1, |x| exp2(x[0])),
        CLOp::exp10 | CLOp::half_exp10 | CLOp::native_exp10 => (1, |x| exp2(x[0] * LOG2_10)),
        CLOp::expm1 => (1, |x| expm1(x[0])),
        CLOp::log | CLOp::half_log | CLOp::native_log => (1, |x| log2(x[0]) * LN_2),
        CLOp::log2 | CLOp::half_log2 | CLOp::native_log2 => (1, |x| log2(x[0])),
        CLOp::log10 | CLOp::half_log10 | CLOp::native_log10 => (1, |x| log2(x[0]) * LOG10_2),
        CLOp::log1p => (1, |x| log1p(x[0])),
        CLOp::sinh => (1, |x| {
            let (grown, [up, down]) = (expm1(x[0].abs()), half_exponentials(x[0]));
            copy_sign(x[0].abs().below(1.0).choose((grown + grown / (grown + 1.0)) * 0.5, up - down), x[0])
        }),
        CLOp::cosh => (1, |x| {
            let [up, down] = half_exponentials(x[0]);
            up + down
        }),
        CLOp::tanh => (1, |x| {
            let shrunk = expm1(x[0].abs() * -2.0);
            copy_sign(shrunk / (shrunk + 2.0), x[0])
        }),
        CLOp::asinh => (1, |x| {
            let (size, square) = (x[0].abs(), x[0] * x[0]);
            copy_sign(
                size.at_least(LARGE)
                    .choose((log2(size) + 1.0) * LN_2, log1p(size + square / ((square + 1.0).sqrt() + 1.0))),
                x[0],
            )
        }),
        CLOp::acosh => (1, |x| {
            let over = x[0] - 1.0;
            let near =
                over.below(0.0).choose(over.like(f64::NAN), log1p(over + (over * (over + 2.0)).sqrt()));
            x[0].at_least(LARGE).choose((log2(x[0]) + 1.0) * LN_2, near)
        }),
        CLOp::atanh => (1, |x| copy_sign(log1p(x[0].abs() * 2.0 / (-x[0].abs() + 1.0)) * 0.5, x[0])),
        CLOp::cbrt => (1, |x| {
            let root = exp2(log2(x[0].abs()) / 3.0);
            // One step of Newton's method.
            let root = root - (root - x[0].abs() / (root * root)) / 3.0;
            (is_finite(x[0]) & !is_zero(x[0])).choose(copy_sign(root, x[0]), x[0])
        }),
        CLOp::powr | CLOp::half_powr | CLOp::native_powr => (2, |x| exp2(log2(x[0]) * x[1])),
        CLOp::pow => (2, |x| {
            let is_whole = x[1].floor().equals(x[1]);
            let power = power(x[0], x[1], is_whole & !(x[1] * 0.5).floor().equals(x[1] * 0.5));
            (x[0].below(0.0) & is_finite(x[0]) & !is_whole).choose(power.like(f64::NAN), power)
        }),
        CLOp::pown => (1, |x| power(x[0], x[1].convert(Op::SToF, x[0].ty().scalar), (x[1] & 1).equals(1))),
        CLOp::rootn => (1, |x| {
            let is_odd = (x[1] & 1).equals(1);
            let root = power(x[0], x[0].like(1.0) / x[1].convert(Op::SToF, x[0].ty().scalar), is_odd);
            (x[1].equals(0) | x[0].below(0.0) & !is_odd).choose(root.like(f64::NAN), root)
        }),
        _ => return None,
    })
}

fn asin(x: Term<'_>) -> Term<'_> {
    x.like(1.0).at_least(x.abs()).choose(atan2(x, other_side(x)), f64::NAN)
}

fn acos(x: Term<'_>) -> Term<'_> {
    x.like(1.0).at_least(x.abs()).choose(atan2(other_side(x), x), f64::NAN)
}

/// The cosine for a sine, or the sine for a cosine.
fn other_side(x: Term<'_>) -> Term<'_> {
    ((-x + 1.0) * (x + 1.0)).sqrt()
}

/// Half of `exp(|x|)` and half of its reciprocal, with no overflow on the way.
fn half_exponentials(x: Term<'_>) -> [Term<'_>; 2] {
    let root = exp(x.abs() * 0.5);
    [root * 0.5 * root, x.like(0.5) / root / root]
}

fn expm1(x: Term<'_>) -> Term<'_> {
    x.abs().below(SMALL).choose(small_expm1(x), exp(x) - 1.0)
}

fn log1p(x: Term<'_>) -> Term<'_> {
    x.abs().below(SMALL).choose(small_log1p(x), log2(x + 1.0) * LN_2)
}

/// The distance to the nearest even number, from -1 to 1, which is exact.
fn half_turns(x: Term<'_>) -> Term<'_> {
    x - nearest(x * 0.5) * 2.0
}

fn sinpi(x: Term<'_>) -> Term<'_> {
    let turns = half_turns(x);
    let folded = turns.abs().at_least(0.5).choose(-turns.abs() + 1.0, turns.abs());
    copy_sign(sin(folded * PI), is_zero(folded).choose(x, turns))
}

fn cospi(x: Term<'_>) -> Term<'_> {
    sin((-half_turns(x).abs() + 0.5) * PI)
}

fn atan2<'b>(y: Term<'b>, x: Term<'b>) -> Term<'b> {
    let angle = (is_zero(x) | is_infinite(y)).choose(x.like(FRAC_PI_2), atan(y.abs() / x.abs()));
    let angle = (is_zero(y) | is_infinite(x)).choose(x.like(0.0), angle);
    let angle = (is_infinite(x) & is_infinite(y)).choose(x.like(FRAC_PI_4), angle);
    (is_nan(x) | is_nan(y)).choose(x + y, copy_sign(x.bits().is_negative().choose(-angle + PI, angle), y))
}

/// The power of the magnitude, with the sign of `x` for an odd exponent.
fn power<'b>(x: Term<'b>, exponent: Term<'b>, is_odd: Term<'b>) -> Term<'b> {
    let is_one = is_zero(exponent) | x.equals(1.0) | x.equals(-1.0) & !is_nan(exponent);
    let size = is_one.choose(x.like(1.0), exp2(log2(x.abs()) * exponent));
    is_odd.choose(copy_sign(size, x), size)
}
