//! The instruction set OpenCL.std, and the core instructions that only kernels have.

mod elementary;
pub(super) mod floats;
mod geometry;
mod integers;
mod remainders;
mod transcendental;
mod vector_memory;

use prismc_base::Result;
use prismc_ir::{Op, Scalar, Signature, Type, Value, Values};
use spirv::{CLOp, Op as Spirv};

use super::layout::{self, size_of};
use super::memory::Pointer;
use super::vectors::{each_lane, lanes, pick};
use crate::context::Context;
use crate::error::{require_types, unsupported};
use crate::formula::{Formula, Term, evaluate, evaluate_all};
use crate::lift::arithmetic::derive;
use crate::{exponents, lift};

pub(super) fn lift(context: &mut Context<'_, '_>) -> Result<Values> {
    let op = context.operands.named("OpenCL.std instruction", CLOp::from_u32)?;
    match op {
        CLOp::prefetch => Ok(Values::new()),
        CLOp::shuffle | CLOp::shuffle2 => shuffle(context, op),
        CLOp::fract | CLOp::modf | CLOp::frexp | CLOp::sincos | CLOp::remquo => {
            each_lane(context, &|context| with_second_result(context, op))
        }
        _ if (CLOp::vloadn as u32..=CLOp::vstorea_halfn_r as u32).contains(&(op as u32)) => {
            vector_memory::lift(context, op)
        }
        _ if (CLOp::cross as u32..=CLOp::fast_normalize as u32).contains(&(op as u32)) => {
            geometry::lift(context, op)
        }
        _ => each_lane(context, &|context| scalar(context, op)),
    }
}

/// One lane of a core instruction.
pub(super) fn core(context: &mut Context<'_, '_>, op: Spirv) -> Result<Value> {
    let (count, test): (_, Formula) = match op {
        Spirv::IsFinite => (1, |x| floats::is_finite(x[0])),
        Spirv::IsNormal => (1, |x| floats::is_normal(x[0])),
        Spirv::SignBitSet => (1, |x| x[0].bits().is_negative()),
        Spirv::Ordered => (2, |x| !(floats::is_nan(x[0]) | floats::is_nan(x[1]))),
        Spirv::Unordered => (2, |x| floats::is_nan(x[0]) | floats::is_nan(x[1])),
        Spirv::Select => {
            let (condition, then) = (context.value_of(Type::BOOL)?, context.value()?);
            let otherwise = context.value_of(then.ty())?;
            return Ok(context.builder.select(condition, then, otherwise));
        }
        Spirv::FRem => return scalar(context, CLOp::fmod),
        _ => {
            return lift::arithmetic::lift(context, op)?
                .and_then(|leaves| leaves.first().copied().filter(|_| leaves.len() == 1))
                .ok_or_else(|| unsupported("this instruction"));
        }
    };
    derive(context, Signature::FloatTest(count), test)
}

fn scalar(context: &mut Context<'_, '_>, op: CLOp) -> Result<Value> {
    if let Some((count, formula)) = integers::formula(op) {
        return derive(context, Signature::Integer(count), formula);
    }
    if let Some((count, formula)) = floats::formula(op) {
        return derive(context, Signature::Float(count), formula);
    }
    if let Some((count, formula)) = transcendental::formula(op) {
        let mut operands = context.operands_of(Signature::Float(count))?;
        if matches!(op, CLOp::pown | CLOp::rootn) {
            operands.push(context.value_of(Type::I32)?);
        }
        return Ok(at_full_width(context, &operands, formula));
    }
    let ty = context.result_type()?;
    let (operands, formula): (&[Value], Formula) = match op {
        CLOp::fmod | CLOp::remainder => return Ok(remainders::lift(context, op)?[0]),
        CLOp::ldexp => (&[context.float()?, context.integer()?], |x| exponents::ldexp(x[0], x[1])),
        CLOp::ilogb => (&[context.float()?], |x| floats::ilogb(x[0])),
        CLOp::nan if ty.scalar.is_float() => return Ok(context.builder.float(ty, f64::NAN)),
        CLOp::u_upsample | CLOp::s_upsample => {
            let high = context.value_that(|half| half.scalar.is_integer() && half.scalar.bits() < 64)?;
            (&[high, context.value_of(high.ty())?], |x| {
                integers::widen(x[0], false) << x[0].width() | integers::widen(x[1], false)
            })
        }
        CLOp::bitselect if ty.scalar.bits() >= 8 => {
            (&[context.value_of(ty)?, context.value_of(ty)?, context.value_of(ty)?], |x| {
                (x[0].bits() & !x[2].bits() | x[1].bits() & x[2].bits())
                    .convert(Op::Bitcast, x[0].ty().scalar)
            })
        }
        // A vector looks only at the highest bit of each lane.
        CLOp::select => (
            &[context.value_of(ty)?, context.value_of(ty)?, context.integer()?],
            match context.lane {
                Some(_) => |x| x[2].is_negative().choose(x[1], x[0]),
                None => |x| x[2].equals(0).choose(x[0], x[1]),
            },
        ),
        _ => return Err(unsupported(format_args!("`{op:?}`"))),
    };
    Ok(evaluate(&mut context.builder, operands, formula))
}

/// A `half` is computed as a `float`.
fn at_full_width(context: &mut Context<'_, '_>, operands: &[Value], formula: Formula) -> Value {
    evaluate(&mut context.builder, operands, |x| {
        let widened = x
            .iter()
            .map(|x| if x.ty().scalar == Scalar::F16 { x.convert(Op::FConvert, Scalar::F32) } else { *x });
        formula(&widened.collect::<Vec<Term<'_>>>()).convert(Op::FConvert, x[0].ty().scalar)
    })
}

/// One lane of a function that stores a second result through its last operand.
fn with_second_result(context: &mut Context<'_, '_>, op: CLOp) -> Result<Value> {
    let results = match op {
        CLOp::remquo => remainders::lift(context, op)?,
        CLOp::sincos => {
            let x = context.operands_of(Signature::Float(1))?;
            let formulas: [Formula; 2] = [|x| elementary::sin(x[0]), |x| elementary::cos(x[0])];
            formulas.into_iter().map(|formula| at_full_width(context, &x, formula)).collect()
        }
        _ => {
            let x = context.operands_of(Signature::Float(1))?;
            let parts: for<'b> fn(Term<'b>) -> [Term<'b>; 2] = match op {
                CLOp::fract => floats::fract,
                CLOp::modf => floats::modf,
                _ => exponents::frexp,
            };
            evaluate_all(&mut context.builder, &x, |x| parts(x[0]).into())
        }
    };
    let (pointer, ty) = (Pointer::operand(context)?, results[1].ty());
    require_types(layout::of(context, pointer.pointee)?.scalar == Some(ty.scalar))?;
    pointer.store(
        context,
        &[((context.lane.unwrap_or(0) * size_of(ty.scalar)).into(), ty)],
        &results[1..],
    )?;
    Ok(results[0])
}

fn shuffle(context: &mut Context<'_, '_>, op: CLOp) -> Result<Values> {
    let mut sources = lanes(context, |_| true)?;
    if op == CLOp::shuffle2 {
        sources.extend(lanes(context, |scalar| scalar == sources[0].ty().scalar)?);
    }
    let (masks, last) = (lanes(context, Scalar::is_integer)?, sources.len() - 1);
    let lane = |mask| {
        let index = context.builder.with_bits(Op::And, mask, last as u64);
        pick(&mut context.builder, &sources[..last], index, sources[last])
    };
    Ok(masks.into_iter().map(lane).collect())
}
