//! The integer functions. Each is exact, at every width.

use prismc_ir::{Op, Scalar};
use spirv::CLOp;

use crate::formula::{Formula, Term, integer_of_width};
use crate::lift::arithmetic::saturating_sum;
use crate::opencl::conversions::saturate;

/// With its count of operands.
pub(super) fn formula(op: CLOp) -> Option<(u8, Formula)> {
    Some(match op {
        CLOp::s_abs => (1, |x| x[0].abs()),
        CLOp::u_abs => (1, |x| x[0]),
        CLOp::s_abs_diff => (2, |x| x[0].binary(Op::SMax, x[1]) - x[0].binary(Op::SMin, x[1])),
        CLOp::u_abs_diff => (2, |x| x[0].max(x[1]) - x[0].min(x[1])),
        CLOp::s_add_sat => (2, |x| saturating_sum(x[0], x[1], true)),
        CLOp::u_add_sat => (2, |x| saturating_sum(x[0], x[1], false)),
        CLOp::s_sub_sat => (2, |x| !saturating_sum(!x[0], x[1], true)),
        CLOp::u_sub_sat => (2, |x| x[0].max(x[1]) - x[1]),
        CLOp::s_hadd => (2, |x| (x[0] & x[1]) + (x[0] ^ x[1]).binary(Op::SShr, 1)),
        CLOp::u_hadd => (2, |x| (x[0] & x[1]) + ((x[0] ^ x[1]) >> 1)),
        CLOp::s_rhadd => (2, |x| (x[0] | x[1]) - (x[0] ^ x[1]).binary(Op::SShr, 1)),
        CLOp::u_rhadd => (2, |x| (x[0] | x[1]) - ((x[0] ^ x[1]) >> 1)),
        CLOp::s_clamp => (3, |x| x[0].signed_clamp(x[1], x[2])),
        CLOp::u_clamp => (3, |x| x[0].max(x[1]).min(x[2])),
        CLOp::s_max => (2, |x| x[0].binary(Op::SMax, x[1])),
        CLOp::u_max => (2, |x| x[0].max(x[1])),
        CLOp::s_min => (2, |x| x[0].binary(Op::SMin, x[1])),
        CLOp::u_min => (2, |x| x[0].min(x[1])),
        CLOp::clz => (1, |x| x[0].like(x[0].width() - 1) - x[0].unary(Op::UFindHigh)),
        CLOp::ctz => (1, |x| x[0].unary(Op::FindLow).min(x[0].width())),
        CLOp::popcount => (1, |x| x[0].unary(Op::BitCount)),
        CLOp::rotate => (2, |x| x[0].checked(Op::Shl, x[1]) | x[0].checked(Op::UShr, -x[1])),
        CLOp::s_mul_hi => (2, |x| high_product(x[0], x[1], true)),
        CLOp::u_mul_hi => (2, |x| high_product(x[0], x[1], false)),
        CLOp::s_mad_hi => (3, |x| high_product(x[0], x[1], true) + x[2]),
        CLOp::u_mad_hi => (3, |x| high_product(x[0], x[1], false) + x[2]),
        CLOp::s_mad_sat => (3, |x| saturating_mad(x, true)),
        CLOp::u_mad_sat => (3, |x| saturating_mad(x, false)),
        CLOp::s_mul24 | CLOp::u_mul24 => (2, |x| x[0] * x[1]),
        CLOp::s_mad24 | CLOp::u_mad24 => (3, |x| x[0] * x[1] + x[2]),
        _ => return None,
    })
}

/// To twice its width, which is at most 64.
pub(super) fn widen(x: Term<'_>, is_signed: bool) -> Term<'_> {
    x.convert(if is_signed { Op::SConvert } else { Op::UConvert }, integer_of_width(2 * x.width() as u32))
}

fn high_product<'b>(a: Term<'b>, b: Term<'b>, is_signed: bool) -> Term<'b> {
    if a.ty().scalar != Scalar::I64 {
        return ((widen(a, is_signed) * widen(b, is_signed)) >> a.width())
            .convert(Op::UConvert, a.ty().scalar);
    }
    let [[a_low, a_high], [b_low, b_high]] = [a, b].map(|x| [x & 0xffff_ffff, x >> 32]);
    let middle = a_high * b_low + ((a_low * b_low) >> 32);
    let high = a_high * b_high + (middle >> 32) + ((a_low * b_high + (middle & 0xffff_ffff)) >> 32);
    if is_signed { high - (a.binary(Op::SShr, 63) & b) - (b.binary(Op::SShr, 63) & a) } else { high }
}

fn saturating_mad<'b>(x: &[Term<'b>], is_signed: bool) -> Term<'b> {
    let scalar = x[0].ty().scalar;
    if scalar != Scalar::I64 {
        return saturate(
            widen(x[0], is_signed) * widen(x[1], is_signed) + widen(x[2], is_signed),
            is_signed,
            scalar,
            is_signed,
        );
    }
    let low = x[0] * x[1] + x[2];
    let high = high_product(x[0], x[1], is_signed) + low.below(x[2]).choose(low.like(1), 0);
    if !is_signed {
        return high.equals(0).choose(low, -1);
    }
    let high = high + x[2].binary(Op::SShr, 63);
    high.equals(low.binary(Op::SShr, 63)).choose(low, high.binary(Op::SShr, 63) ^ i64::MAX)
}
