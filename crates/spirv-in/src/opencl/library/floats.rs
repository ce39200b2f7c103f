//! The functions of floats that take only arithmetic and bits, and so work at every width.

use std::f64::consts::PI;

use prismc_ir::{Op, Scalar};
use spirv::CLOp;

use crate::exponents::{format, frexp};
use crate::formula::{Formula, Term};

/// With its count of operands.
pub(super) fn formula(op: CLOp) -> Option<(u8, Formula)> {
    Some(match op {
        CLOp::fabs => (1, |x| x[0].abs()),
        CLOp::ceil => (1, |x| x[0].unary(Op::Ceil)),
        CLOp::floor => (1, |x| x[0].floor()),
        CLOp::trunc => (1, |x| x[0].unary(Op::Trunc)),
        CLOp::rint => (1, |x| nearest(x[0])),
        CLOp::round => (1, |x| {
            let whole = x[0].abs().floor();
            copy_sign((x[0].abs() - whole).at_least(0.5).choose(whole + 1.0, whole), x[0])
        }),
        CLOp::sqrt | CLOp::half_sqrt | CLOp::native_sqrt => (1, |x| x[0].sqrt()),
        CLOp::rsqrt | CLOp::half_rsqrt | CLOp::native_rsqrt => (1, |x| x[0].unary(Op::Rsqrt)),
        CLOp::half_recip | CLOp::native_recip => (1, |x| x[0].like(1.0) / x[0]),
        CLOp::half_divide | CLOp::native_divide => (2, |x| x[0] / x[1]),
        CLOp::copysign => (2, |x| copy_sign(x[0], x[1])),
        CLOp::fmax | CLOp::fmax_common => (2, |x| larger(x[0], x[1])),
        CLOp::fmin | CLOp::fmin_common => (2, |x| smaller(x[0], x[1])),
        CLOp::maxmag => (2, |x| by_magnitude(x[1], x[0], x[0], larger(x[0], x[1]), x[1])),
        CLOp::minmag => (2, |x| by_magnitude(x[0], x[1], x[0], smaller(x[0], x[1]), x[1])),
        CLOp::fclamp => (3, |x| smaller(larger(x[0], x[1]), x[2])),
        CLOp::fdim => (2, |x| x[1].at_least(x[0]).choose(x[0].like(0.0), x[0] - x[1])),
        CLOp::fma => {
            (3, |x| x[0].build(|builder| builder.apply(Op::Fma, &[x[0].value, x[1].value, x[2].value])))
        }
        CLOp::mad => (3, |x| x[0] * x[1] + x[2]),
        CLOp::hypot => (2, |x| hypot(x[0].abs(), x[1].abs())),
        CLOp::nextafter => (2, |x| next_after(x[0], x[1])),
        CLOp::logb => (1, |x| {
            let exponent = (frexp(x[0])[1] - 1).convert(Op::SToF, x[0].ty().scalar);
            is_zero(x[0]).choose(x[0].like(f64::NEG_INFINITY), is_finite(x[0]).choose(exponent, x[0].abs()))
        }),
        CLOp::degrees => (1, |x| x[0] * (180.0 / PI)),
        CLOp::radians => (1, |x| x[0] * (PI / 180.0)),
        CLOp::mix => (3, |x| x[0] + (x[1] - x[0]) * x[2]),
        CLOp::step => (2, |x| x[1].below(x[0]).choose(x[0].like(0.0), 1.0)),
        CLOp::smoothstep => (3, |x| {
            let t = smaller(larger((x[2] - x[0]) / (x[1] - x[0]), x[0].like(0.0)), x[0].like(1.0));
            t * t * (t * -2.0 + 3.0)
        }),
        CLOp::sign => (1, |x| {
            is_nan(x[0]).choose(x[0].like(0.0), is_zero(x[0]).choose(x[0], copy_sign(x[0].like(1.0), x[0])))
        }),
        _ => return None,
    })
}

/// All bits but the sign. Tests on these hold even where the device flushes subnormals.
fn magnitude(x: Term<'_>) -> Term<'_> {
    x.bits() & (i64::MAX >> (64 - x.width()))
}

fn infinity(x: Term<'_>) -> Term<'_> {
    x.like(f64::INFINITY).bits()
}

pub(super) fn is_zero(x: Term<'_>) -> Term<'_> {
    magnitude(x).equals(0)
}

pub(super) fn is_nan(x: Term<'_>) -> Term<'_> {
    infinity(x).below(magnitude(x))
}

pub(super) fn is_infinite(x: Term<'_>) -> Term<'_> {
    magnitude(x).equals(infinity(x))
}

pub(super) fn is_finite(x: Term<'_>) -> Term<'_> {
    magnitude(x).below(infinity(x))
}

pub(super) fn is_normal(x: Term<'_>) -> Term<'_> {
    is_finite(x) & magnitude(x).at_least(1 << format(x.ty().scalar).0)
}

pub(super) fn copy_sign<'b>(x: Term<'b>, sign: Term<'b>) -> Term<'b> {
    (magnitude(x) | (sign.bits() ^ magnitude(sign))).convert(Op::Bitcast, x.ty().scalar)
}

/// The nearest whole number, and the even one of two. Mesa 22 gets `RoundEven` of doubles wrong on some CPUs.
pub(in crate::opencl) fn nearest(x: Term<'_>) -> Term<'_> {
    if x.ty().scalar != Scalar::F64 {
        return x.unary(Op::Round);
    }
    let whole = x.abs().floor();
    let (fraction, is_odd) = (x.abs() - whole, ((whole * 0.5).floor() * 2.0).below(whole));
    let goes_up = x.like(0.5).below(fraction) | fraction.equals(0.5) & is_odd;
    copy_sign(goes_up.choose(whole + 1.0, whole), x)
}

/// If one is NaN, the other.
pub(super) fn larger<'b>(x: Term<'b>, y: Term<'b>) -> Term<'b> {
    x.checked(Op::FMax, y)
}

fn smaller<'b>(x: Term<'b>, y: Term<'b>) -> Term<'b> {
    x.checked(Op::FMin, y)
}

/// One of three, as the magnitude of `x` is below, like or above that of `y`.
fn by_magnitude<'b>(x: Term<'b>, y: Term<'b>, below: Term<'b>, alike: Term<'b>, above: Term<'b>) -> Term<'b> {
    x.abs().below(y.abs()).choose(below, y.abs().below(x.abs()).choose(above, alike))
}

fn hypot<'b>(x: Term<'b>, y: Term<'b>) -> Term<'b> {
    let is_swapped = x.below(y);
    let (large, small) = (is_swapped.choose(y, x), is_swapped.choose(x, y));
    let ratio = small / large;
    let length = is_zero(small).choose(large, large * (ratio * ratio + 1.0).sqrt());
    (is_infinite(x) | is_infinite(y)).choose(x.like(f64::INFINITY), length)
}

fn next_after<'b>(x: Term<'b>, toward: Term<'b>) -> Term<'b> {
    let (bits, is_same) = (x.bits(), x.bits().equals(toward.bits()) | is_zero(x) & is_zero(toward));
    let shrinks = (bits ^ toward.bits()).is_negative() | magnitude(toward).below(magnitude(x));
    let next = is_zero(x).choose((toward.bits() ^ magnitude(toward)) | 1, shrinks.choose(bits - 1, bits + 1));
    (is_nan(x) | is_nan(toward))
        .choose(x + toward, is_same.choose(toward, next.convert(Op::Bitcast, x.ty().scalar)))
}

/// With the values of `FP_ILOGB0` and `FP_ILOGBNAN` that clang's header has.
pub(super) fn ilogb(x: Term<'_>) -> Term<'_> {
    let exponent = frexp(x)[1] - 1;
    is_zero(x).choose(exponent.like(i64::from(i32::MIN)), is_finite(x).choose(exponent, i64::from(i32::MAX)))
}

/// The fraction, below one, and the floor.
pub(super) fn fract(x: Term<'_>) -> [Term<'_>; 2] {
    let scalar = x.ty().scalar;
    let below_one = (x.like(1.0).bits() - 1).convert(Op::Bitcast, scalar);
    let fraction = is_finite(x).choose(smaller(x - x.floor(), below_one), x);
    [(is_infinite(x) | is_zero(x)).choose(copy_sign(x.like(0.0), x), fraction), x.floor()]
}

/// The fraction and the whole part, both with the sign of `x`.
pub(super) fn modf(x: Term<'_>) -> [Term<'_>; 2] {
    let whole = x.unary(Op::Trunc);
    [copy_sign(is_infinite(x).choose(x.like(0.0), x - whole), x), whole]
}
