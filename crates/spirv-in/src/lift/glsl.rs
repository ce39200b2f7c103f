//! The instruction set GLSL.std.450.

use std::f64::consts::PI;

use prismc_base::Result;
use prismc_ir::{Detail, Flags, Op, Scalar, Signature, Type, Value, Values};
use smallvec::smallvec;
use spirv::GLOp;

use super::arithmetic::{apply, derive, unpack};
use super::{matrices, stages};
use crate::context::Context;
use crate::error::{require_types, unsupported};
use crate::exponents;
use crate::formula::{Formula, evaluate, evaluate_all};
use crate::pointers::Place;

fn same(op: GLOp) -> Option<Op> {
    Some(match op {
        GLOp::Round | GLOp::RoundEven => Op::Round,
        GLOp::Trunc => Op::Trunc,
        GLOp::FAbs => Op::FAbs,
        GLOp::SAbs => Op::IAbs,
        GLOp::FSign => Op::FSign,
        GLOp::Floor => Op::Floor,
        GLOp::Ceil => Op::Ceil,
        GLOp::Fract => Op::Fract,
        GLOp::Sin => Op::Sin,
        GLOp::Cos => Op::Cos,
        GLOp::Tan => Op::Tan,
        GLOp::Asin => Op::Asin,
        GLOp::Acos => Op::Acos,
        GLOp::Atan => Op::Atan,
        GLOp::Sinh => Op::Sinh,
        GLOp::Cosh => Op::Cosh,
        GLOp::Tanh => Op::Tanh,
        GLOp::Atan2 => Op::Atan2,
        GLOp::Pow => Op::Pow,
        GLOp::Exp => Op::Exp,
        GLOp::Log => Op::Log,
        GLOp::Exp2 => Op::Exp2,
        GLOp::Log2 => Op::Log2,
        GLOp::Sqrt => Op::Sqrt,
        GLOp::InverseSqrt => Op::Rsqrt,
        GLOp::FMin => Op::FMin,
        GLOp::UMin => Op::UMin,
        GLOp::SMin => Op::SMin,
        GLOp::FMax => Op::FMax,
        GLOp::UMax => Op::UMax,
        GLOp::SMax => Op::SMax,
        GLOp::FClamp => Op::FClamp,
        GLOp::FMix => Op::Lerp,
        GLOp::Step => Op::Step,
        GLOp::SmoothStep => Op::SmoothStep,
        GLOp::Cross => Op::Cross,
        GLOp::FindILsb => Op::FindLow,
        GLOp::FindSMsb => Op::SFindHigh,
        GLOp::FindUMsb => Op::UFindHigh,
        _ => return None,
    })
}

fn derived(op: GLOp) -> Option<(Signature, Formula)> {
    use Signature::{Float, Integer, Measure};
    Some(match op {
        GLOp::SSign => (Integer(1), |x| x[0].signed_clamp(-1, 1)),
        GLOp::SClamp => (Integer(3), |x| x[0].signed_clamp(x[1], x[2])),
        GLOp::UClamp => (Integer(3), |x| x[0].max(x[1]).min(x[2])),
        GLOp::NMin => (Float(2), |x| x[0].checked(Op::FMin, x[1])),
        GLOp::NMax => (Float(2), |x| x[0].checked(Op::FMax, x[1])),
        GLOp::NClamp => (Float(3), |x| x[0].checked(Op::FMax, x[1]).checked(Op::FMin, x[2])),
        GLOp::Radians => (Float(1), |x| x[0] * (PI / 180.0)),
        GLOp::Degrees => (Float(1), |x| x[0] * (180.0 / PI)),
        GLOp::Asinh => {
            (Float(1), |x| x[0].unary(Op::FSign) * (x[0].abs() + (x[0] * x[0] + 1.0).sqrt()).log())
        }
        GLOp::Acosh => (Float(1), |x| (x[0] + (x[0] * x[0] - 1.0).sqrt()).log()),
        GLOp::Atanh => (Float(1), |x| ((x[0] + 1.0) / (-x[0] + 1.0)).log() * 0.5),
        GLOp::Length => {
            (Measure(1), |x| if x[0].ty().lanes == 1 { x[0].abs() } else { x[0].unary(Op::Length) })
        }
        GLOp::Distance => {
            (Measure(2), |x| (x[0] - x[1]).unary(if x[0].ty().lanes == 1 { Op::FAbs } else { Op::Length }))
        }
        GLOp::Normalize => {
            (Float(1), |x| x[0].unary(if x[0].ty().lanes == 1 { Op::FSign } else { Op::Normalize }))
        }
        GLOp::FaceForward => (Float(3), |x| x[2].dot(x[1]).below(0.0).choose(x[0], -x[0])),
        GLOp::Reflect => (Float(2), |x| match x[0].ty().lanes {
            1 => x[0] - x[1] * (x[0] * x[1] * 2.0),
            _ => x[0].binary(Op::Reflect, x[1]),
        }),
        _ => return None,
    })
}

pub(super) fn lift(context: &mut Context<'_, '_>) -> Result<Values> {
    let op = context.operands.named("GLSL.std.450 instruction", GLOp::from_u32)?;
    if (GLOp::Sin as u32..=GLOp::Log2 as u32).contains(&(op as u32)) {
        require_types(context.result_type()?.scalar != Scalar::F64)?;
    }
    if let Some(same) = same(op) {
        require_types(op != GLOp::Cross || context.result_type()?.lanes == 3)?;
        return Ok(smallvec![apply(context, same)?]);
    }
    if let Some((signature, formula)) = derived(op) {
        return Ok(smallvec![derive(context, signature, formula)?]);
    }
    Ok(smallvec![match op {
        // Without `NoContraction`, it may be rounded twice.
        GLOp::Fma if context.builder.flags.contains(Flags::PRECISE) => apply(context, Op::Fma)?,
        GLOp::Fma if context.result_type()?.scalar == Scalar::F64 => apply(context, Op::Fma)?,
        GLOp::Fma => apply(context, Op::Mad)?,
        GLOp::Refract => refract(context)?,
        GLOp::Ldexp => {
            let x = context.float()?;
            let exponent = context.value_that(|ty| ty.scalar.is_integer() && ty.lanes == x.ty().lanes)?;
            evaluate(&mut context.builder, &[x, exponent], |x| exponents::ldexp(x[0], x[1]))
        }
        GLOp::Modf | GLOp::ModfStruct | GLOp::Frexp | GLOp::FrexpStruct => return split(context, op),
        GLOp::Determinant => matrices::determinant(context)?,
        GLOp::MatrixInverse => return matrices::inverse(context),
        GLOp::InterpolateAtCentroid => stages::interpolate(context, Op::InterpolateCentroid)?,
        GLOp::InterpolateAtSample => stages::interpolate(context, Op::InterpolateSample)?,
        GLOp::InterpolateAtOffset => stages::interpolate(context, Op::InterpolateOffset)?,
        _ => packing(context, op)?,
    }])
}

fn refract(context: &mut Context<'_, '_>) -> Result<Value> {
    let mut operands = context.operands_of(Signature::Float(2))?;
    operands.push(context.value_that(|ty| ty.scalar.is_float() && ty.lanes == 1)?);
    Ok(evaluate(&mut context.builder, &operands, |x| {
        let (incident, normal, ratio) = (x[0], x[1], x[2].convert(Op::FConvert, x[0].ty().scalar));
        let cosine = normal.dot(incident);
        let square = (cosine * cosine - 1.0) * ratio * ratio + 1.0;
        square
            .below(0.0)
            .choose(incident.like(0.0), incident * ratio - normal * (ratio * cosine + square.sqrt()))
    }))
}

/// The functions with two results, of which the second goes into a struct or through a pointer.
fn split(context: &mut Context<'_, '_>, op: GLOp) -> Result<Values> {
    let x = context.float()?;
    let place = matches!(op, GLOp::Modf | GLOp::Frexp).then(|| Place::operand(context)).transpose()?;
    let second = match &place {
        Some(place) => place.pointer.pointee,
        None => context.types.child(context.result, 1)?.0,
    };
    let (second, is_modf) = (context.types.leaf(second)?, matches!(op, GLOp::Modf | GLOp::ModfStruct));
    require_types(if is_modf {
        second == x.ty()
    } else {
        second.scalar.is_integer() && second.lanes == x.ty().lanes
    })?;
    let mut parts = evaluate_all(&mut context.builder, &[x], |x| {
        if is_modf {
            let whole = x[0].unary(Op::Trunc);
            return vec![x[0] - whole, whole];
        }
        let [fraction, exponent] = exponents::frexp(x[0]);
        vec![fraction, exponent.convert(Op::SConvert, second.scalar)]
    });
    if let Some(place) = place {
        place.store(context, &[parts.remove(1)])?;
    }
    Ok(parts)
}

fn packing(context: &mut Context<'_, '_>, op: GLOp) -> Result<Value> {
    let (lanes, is_signed) = match op {
        GLOp::PackSnorm4x8 | GLOp::UnpackSnorm4x8 => (4, true),
        GLOp::PackUnorm4x8 | GLOp::UnpackUnorm4x8 => (4, false),
        GLOp::PackSnorm2x16 | GLOp::UnpackSnorm2x16 => (2, true),
        GLOp::PackUnorm2x16 | GLOp::UnpackUnorm2x16 | GLOp::PackHalf2x16 | GLOp::UnpackHalf2x16 => (2, false),
        GLOp::PackDouble2x32 | GLOp::UnpackDouble2x32 => {
            let mut types = [Type::I32.with_lanes(2), Type::F64];
            types.rotate_left(usize::from(op == GLOp::UnpackDouble2x32));
            let value = context.value_of(types[0])?;
            return Ok(context.builder.emit(Op::Bitcast, types[1], &[value], Detail::None));
        }
        _ => return Err(unsupported(format_args!("the GLSL.std.450 instruction {op:?}"))),
    };
    let bits = 32 / u32::from(lanes);
    let (largest, lowest) =
        (f64::from((1u32 << (bits - u32::from(is_signed))) - 1), if is_signed { -1.0 } else { 0.0 });
    if op as u32 >= GLOp::UnpackSnorm2x16 as u32 {
        let word = context.value_of(Type::I32)?;
        return Ok(evaluate(&mut context.builder, &[word], |x| match (op, unpack(x[0], lanes, is_signed)) {
            (GLOp::UnpackHalf2x16, fields) => fields.convert(Op::UnpackHalf, Scalar::F32),
            (_, fields) => (fields.convert(Op::SToF, Scalar::F32) / largest).max(lowest),
        }));
    }
    let vector = context.value_of(Type::F32.with_lanes(lanes))?;
    Ok(evaluate(&mut context.builder, &[vector], |x| {
        let fields = match op {
            GLOp::PackHalf2x16 => x[0].convert(Op::PackHalf, Scalar::I32),
            _ => {
                (x[0].max(lowest).min(1.0) * largest).unary(Op::Round).convert(Op::FToS, Scalar::I32)
                    & ((1 << bits) - 1)
            }
        };
        (fields << fields.ramp(lanes, bits.into())).reduce(Op::Or)
    }))
}
