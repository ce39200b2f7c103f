//! Taking a float apart and putting it together, which the IR has no ops for.

use prismc_ir::{Op, Scalar};

use crate::formula::{Term, integer_of_width};

/// The bits of a float's fraction, and the bias of its exponent.
pub(crate) fn format(scalar: Scalar) -> (i64, i64) {
    match scalar {
        Scalar::F16 => (10, 15),
        Scalar::F32 => (23, 127),
        _ => (52, 1023),
    }
}

/// `x` times two to an integer power of any width.
pub(crate) fn ldexp<'b>(x: Term<'b>, exponent: Term<'b>) -> Term<'b> {
    let scalar = x.ty().scalar;
    let (fraction_bits, bias) = format(scalar);
    let wide = if exponent.width() < 32 { exponent.convert(Op::SConvert, Scalar::I32) } else { exponent };
    let exponent = wide.signed_clamp(3 * (1 - bias), 3 * bias).convert(Op::SConvert, Scalar::I32);
    // Three normal factors reach from the smallest subnormal to past the largest number.
    let third = exponent.binary(Op::SDiv, 3);
    let half = (exponent - third).binary(Op::SDiv, 2);
    [third, half, exponent - third - half].into_iter().fold(x, |product, part| {
        let field = (part + bias).convert(Op::UConvert, integer_of_width(scalar.bits()));
        product * (field << fraction_bits).convert(Op::Bitcast, scalar)
    })
}

/// The fraction, from a half to one, and the exponent as an `i32`. Zero, infinity and NaN stay, with exponent zero.
pub(crate) fn frexp(x: Term<'_>) -> [Term<'_>; 2] {
    let scalar = x.ty().scalar;
    let (fraction_bits, bias) = format(scalar);
    let (all_ones, magnitude) = (2 * bias + 1, x.bits() & (i64::MAX >> (64 - x.width())));
    let is_subnormal = (magnitude >> fraction_bits).equals(0);
    let is_special = magnitude.equals(0) | (magnitude >> fraction_bits).equals(all_ones);
    // The integer converts exactly, and no device flushes it.
    let normal = is_subnormal.choose(magnitude.convert(Op::UToF, scalar).bits(), magnitude);
    let field = (normal >> fraction_bits).convert(Op::UConvert, Scalar::I32);
    let exponent = field - is_subnormal.choose(field.like(2 * bias - 2 + fraction_bits), bias - 1);
    let fraction =
        normal & ((1 << fraction_bits) - 1) | (x.bits() ^ magnitude) | ((bias - 1) << fraction_bits);
    [
        is_special.choose(x, fraction.convert(Op::Bitcast, scalar)),
        is_special.choose(exponent.like(0), exponent),
    ]
}
