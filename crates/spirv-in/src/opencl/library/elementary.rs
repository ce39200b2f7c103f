//! The functions from which the other transcendental ones follow.
//!
//! For 32 bits they are Vulkan's. It has none for 64, so those reduce the operand and sum a Taylor series.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_PI, FRAC_PI_2, LN_2, LOG2_E};

use prismc_ir::{Op, Scalar};

use super::floats::{copy_sign, is_finite, is_nan, is_zero, nearest};
use crate::exponents::{frexp, ldexp};
use crate::formula::Term;

/// What rounding to a double took from each constant.
const LN_2_REST: f64 = 2.3190468138462996e-17;
const FRAC_PI_2_REST: f64 = 6.123233995736766e-17;

/// Past this, the exponential of a double is zero or infinite, to either base.
const LARGEST_EXPONENT: f64 = 1100.0;

fn is_double(x: Term<'_>) -> bool {
    x.ty().scalar == Scalar::F64
}

pub(super) fn exp(x: Term<'_>) -> Term<'_> {
    if !is_double(x) {
        return x.unary(Op::Exp);
    }
    let bounded = x.max(-LARGEST_EXPONENT).min(LARGEST_EXPONENT);
    let doublings = nearest(bounded * LOG2_E);
    is_nan(x).choose(x, doubled_exp(reduce(bounded, doublings, LN_2, LN_2_REST), doublings))
}

pub(super) fn exp2(x: Term<'_>) -> Term<'_> {
    if !is_double(x) {
        return x.unary(Op::Exp2);
    }
    let bounded = x.max(-LARGEST_EXPONENT).min(LARGEST_EXPONENT);
    let doublings = nearest(bounded);
    is_nan(x).choose(x, doubled_exp((bounded - doublings) * LN_2, doublings))
}

fn doubled_exp<'b>(small: Term<'b>, doublings: Term<'b>) -> Term<'b> {
    ldexp(small_expm1(small) + 1.0, doublings.convert(Op::FToS, Scalar::I32))
}

/// `exp(x) - 1`, for a magnitude below a half.
pub(super) fn small_expm1(x: Term<'_>) -> Term<'_> {
    let last = if is_double(x) { 14 } else { 7 };
    x * (2..=last).rev().fold(x.like(1.0), |tail, power| x * tail * f64::from(power).recip() + 1.0)
}

/// With the results outside the domain, which Vulkan leaves undefined.
pub(super) fn log2(x: Term<'_>) -> Term<'_> {
    let inside = if is_double(x) {
        let [fraction, exponent] = frexp(x);
        let is_low = fraction.below(FRAC_1_SQRT_2);
        small_log1p(is_low.choose(fraction * 2.0, fraction) - 1.0) * LOG2_E
            + is_low.choose(exponent - 1, exponent).convert(Op::SToF, Scalar::F64)
    } else {
        x.unary(Op::Log2)
    };
    let positive = is_finite(x).choose(inside, x);
    is_zero(x).choose(x.like(f64::NEG_INFINITY), x.below(0.0).choose(x.like(f64::NAN), positive))
}

/// `log(1 + x)` near zero, as twice `atanh(x / (2 + x))`.
pub(super) fn small_log1p(x: Term<'_>) -> Term<'_> {
    let ratio = x / (x + 2.0);
    odd_series(ratio, ratio * ratio) * 2.0
}

/// `x + x * square / 3 + x * square² / 5…`: `atanh` for the square of `x`, and `atan` for its negative.
fn odd_series<'b>(x: Term<'b>, square: Term<'b>) -> Term<'b> {
    let terms = if is_double(x) { 12 } else { 5 };
    x * (0..terms).rev().fold(x.like(0.0), |tail, term| square * tail + f64::from(2 * term + 1).recip())
}

pub(super) fn sin(x: Term<'_>) -> Term<'_> {
    is_finite(x).choose(if is_double(x) { turned_sin(x, 0.0) } else { x.unary(Op::Sin) }, f64::NAN)
}

pub(super) fn cos(x: Term<'_>) -> Term<'_> {
    is_finite(x).choose(if is_double(x) { turned_sin(x, 1.0) } else { x.unary(Op::Cos) }, f64::NAN)
}

/// The sine of `x` and so many quarter turns more.
fn turned_sin(x: Term<'_>, more: f64) -> Term<'_> {
    let quarters = nearest(x * FRAC_2_PI);
    // A huge operand doesn't reduce, but its sine stays a sine.
    let angle = reduce(x, quarters, FRAC_PI_2, FRAC_PI_2_REST).max(-1.0).min(1.0);
    let series = |first: u32| {
        let term = |tail, step: u32| {
            let power = first + 2 * step;
            angle * angle * tail * -f64::from(power * (power - 1)).recip() + 1.0
        };
        (1..=8).rev().fold(x.like(1.0), term)
    };
    let quarter = (quarters - (quarters * 0.25).floor() * 4.0 + more).convert(Op::FToU, Scalar::I32);
    let size = (quarter & 1).equals(0).choose(is_zero(x).choose(x, angle * series(1)), series(0));
    (quarter & 2).equals(0).choose(size, -size)
}

/// `x - count * (step + rest)`. The step is taken in two parts, whose products with a count below 2²⁶ are exact.
fn reduce<'b>(x: Term<'b>, count: Term<'b>, step: f64, rest: f64) -> Term<'b> {
    let high = f64::from_bits(step.to_bits() & !0 << 27);
    x - count * high - count * (step - high) - count * rest
}

pub(super) fn atan(x: Term<'_>) -> Term<'_> {
    if !is_double(x) {
        return is_nan(x).choose(x, x.unary(Op::Atan));
    }
    let is_steep = x.like(1.0).below(x.abs());
    let slope = halved(halved(is_steep.choose(x.like(1.0) / x.abs(), x.abs())));
    let angle = odd_series(slope, -slope * slope) * 4.0;
    copy_sign(is_steep.choose(-angle + FRAC_PI_2, angle), x)
}

/// The tangent of half the angle.
fn halved(slope: Term<'_>) -> Term<'_> {
    slope / ((slope * slope + 1.0).sqrt() + 1.0)
}
