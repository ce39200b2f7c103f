//! The geometric functions.

use prismc_base::Result;
use prismc_ir::{Op, Scalar, Values};
use spirv::CLOp;

use super::floats::{copy_sign, is_infinite, is_zero, larger};
use crate::context::Context;
use crate::error::require_types;
use crate::exponents::{frexp, ldexp};
use crate::formula::{Term, evaluate_all};
use crate::opencl::vectors::{dot, float_pair, lanes};

pub(super) fn lift(context: &mut Context<'_, '_>, op: CLOp) -> Result<Values> {
    let takes_two = matches!(op, CLOp::cross | CLOp::distance | CLOp::fast_distance);
    let operands = if takes_two { float_pair(context)? } else { lanes(context, Scalar::is_float)? };
    require_types(op != CLOp::cross || matches!(operands.len(), 6 | 8))?;
    Ok(evaluate_all(&mut context.builder, &operands, |x| {
        let (left, right) = x.split_at(x.len() / 2);
        let difference = || left.iter().zip(right).map(|(&left, &right)| left - right).collect::<Vec<_>>();
        match op {
            CLOp::cross => {
                let product = |first: usize, second: usize| left[first % 3] * right[second % 3];
                let lane = |lane| {
                    if lane < 3 {
                        product(lane + 1, lane + 2) - product(lane + 2, lane + 1)
                    } else {
                        x[0].like(0.0)
                    }
                };
                (0..left.len()).map(lane).collect()
            }
            CLOp::length => vec![length(x)],
            CLOp::distance => vec![length(&difference())],
            CLOp::fast_length => vec![dot(x, x).sqrt()],
            CLOp::fast_distance => vec![dot(&difference(), &difference()).sqrt()],
            CLOp::fast_normalize => normalize(x),
            _ => normalize(&scaled(&without_infinities(x)).0),
        }
    }))
}

/// The lanes over a power of two that brings the largest near one, so that no square overflows; and its exponent.
fn scaled<'b>(lanes: &[Term<'b>]) -> (Vec<Term<'b>>, Term<'b>) {
    let exponent =
        frexp(lanes[1..].iter().fold(lanes[0].abs(), |largest, lane| larger(largest, lane.abs())))[1];
    (lanes.iter().map(|&lane| ldexp(lane, -exponent)).collect(), exponent)
}

fn length<'b>(lanes: &[Term<'b>]) -> Term<'b> {
    let (lanes, exponent) = scaled(lanes);
    ldexp(dot(&lanes, &lanes).sqrt(), exponent)
}

/// Beside an infinite lane, the finite ones count as zero.
fn without_infinities<'b>(lanes: &[Term<'b>]) -> Vec<Term<'b>> {
    let has_infinity = lanes[1..].iter().fold(is_infinite(lanes[0]), |any, &lane| any | is_infinite(lane));
    let limit = |lane: Term<'b>| is_infinite(lane).choose(copy_sign(lane.like(1.0), lane), lane * 0.0);
    lanes.iter().map(|&lane| has_infinity.choose(limit(lane), lane)).collect()
}

/// Zero stays zero.
fn normalize<'b>(lanes: &[Term<'b>]) -> Vec<Term<'b>> {
    let square = dot(lanes, lanes);
    let factor = is_zero(square).choose(square.like(1.0), square.unary(Op::Rsqrt));
    lanes.iter().map(|&lane| lane * factor).collect()
}
