//! Arithmetic, bits, comparisons and conversions.

use prismc_base::Result;
use prismc_ir::{Detail, Op, Scalar, Signature, Type, Value, Values};
use spirv::Op as Spirv;

use super::{Lifted, one};
use crate::context::Context;
use crate::error::require_types;
use crate::formula::{Formula, Term, evaluate, evaluate_all};

/// The IR's op for one that is just the same.
fn same(op: Spirv) -> Option<Op> {
    Some(match op {
        Spirv::FNegate => Op::FNeg,
        Spirv::FAdd => Op::FAdd,
        Spirv::FSub => Op::FSub,
        Spirv::FMul => Op::FMul,
        Spirv::FDiv => Op::FDiv,
        Spirv::FRem => Op::FRem,
        Spirv::SNegate => Op::INeg,
        Spirv::IAdd => Op::IAdd,
        Spirv::ISub => Op::ISub,
        Spirv::IMul => Op::IMul,
        Spirv::UDiv => Op::UDiv,
        Spirv::SDiv => Op::SDiv,
        Spirv::UMod => Op::URem,
        Spirv::Not | Spirv::LogicalNot => Op::Not,
        Spirv::BitwiseAnd | Spirv::LogicalAnd => Op::And,
        Spirv::BitwiseOr | Spirv::LogicalOr => Op::Or,
        Spirv::BitwiseXor => Op::Xor,
        Spirv::BitReverse => Op::BitReverse,
        Spirv::IsNan => Op::IsNan,
        Spirv::IsInf => Op::IsInf,
        Spirv::FOrdEqual => Op::FEq,
        Spirv::FUnordNotEqual => Op::FNe,
        Spirv::FOrdLessThan => Op::FLt,
        Spirv::FOrdGreaterThanEqual => Op::FGe,
        Spirv::IEqual | Spirv::LogicalEqual => Op::IEq,
        Spirv::INotEqual | Spirv::LogicalNotEqual => Op::INe,
        Spirv::ConvertFToS => Op::FToS,
        Spirv::ConvertFToU => Op::FToU,
        Spirv::ConvertSToF => Op::SToF,
        Spirv::ConvertUToF => Op::UToF,
        Spirv::FConvert => Op::FConvert,
        Spirv::SConvert => Op::SConvert,
        Spirv::UConvert | Spirv::ConvertPtrToU | Spirv::ConvertUToPtr => Op::UConvert,
        _ => return None,
    })
}

fn derived(op: Spirv) -> Option<(Signature, Formula)> {
    use Signature::{Float, FloatTest, Integer, Measure};
    Some(match op {
        Spirv::Dot => (Measure(2), |x| x[0].dot(x[1])),
        Spirv::FMod => (Float(2), |x| x[0] - x[1] * (x[0] / x[1]).floor()),
        Spirv::SRem => (Integer(2), |x| x[0].checked(Op::SRem, x[1])),
        Spirv::SMod => (Integer(2), |x| {
            let rest = x[0].checked(Op::SRem, x[1]);
            (!rest.equals(0) & (rest ^ x[1]).is_negative()).choose(rest + x[1], rest)
        }),
        Spirv::FOrdGreaterThan => (FloatTest(2), |x| x[1].below(x[0])),
        Spirv::FOrdLessThanEqual => (FloatTest(2), |x| x[1].at_least(x[0])),
        Spirv::FOrdNotEqual | Spirv::LessOrGreater => (FloatTest(2), |x| x[0].below(x[1]) | x[1].below(x[0])),
        Spirv::FUnordEqual => (FloatTest(2), |x| !(x[0].below(x[1]) | x[1].below(x[0]))),
        Spirv::FUnordLessThan => (FloatTest(2), |x| !x[0].at_least(x[1])),
        Spirv::FUnordGreaterThan => (FloatTest(2), |x| !x[1].at_least(x[0])),
        Spirv::FUnordLessThanEqual => (FloatTest(2), |x| !x[1].below(x[0])),
        Spirv::FUnordGreaterThanEqual => (FloatTest(2), |x| !x[0].below(x[1])),
        _ => return None,
    })
}

/// An ordering of integers, and whether its operands trade places.
fn ordering(op: Spirv) -> Option<(Op, bool)> {
    Some(match op {
        Spirv::ULessThan => (Op::ULt, false),
        Spirv::SLessThan => (Op::SLt, false),
        Spirv::UGreaterThanEqual => (Op::UGe, false),
        Spirv::SGreaterThanEqual => (Op::SGe, false),
        Spirv::UGreaterThan => (Op::ULt, true),
        Spirv::SGreaterThan => (Op::SLt, true),
        Spirv::ULessThanEqual => (Op::UGe, true),
        Spirv::SLessThanEqual => (Op::SGe, true),
        _ => return None,
    })
}

pub(crate) fn lift(context: &mut Context<'_, '_>, op: Spirv) -> Lifted {
    if let Some(op) = same(op) {
        return one(apply(context, op)?);
    }
    if let Some((signature, formula)) = derived(op) {
        return one(derive(context, signature, formula)?);
    }
    if let Some((op, is_swapped)) = ordering(op) {
        let left = context.integer()?;
        let right = context.value_of(left.ty())?;
        return one(context.builder.apply(op, &if is_swapped { [right, left] } else { [left, right] }));
    }
    one(match op {
        Spirv::ShiftLeftLogical => shift(context, Op::Shl)?,
        Spirv::ShiftRightLogical => shift(context, Op::UShr)?,
        Spirv::ShiftRightArithmetic => shift(context, Op::SShr)?,
        Spirv::BitFieldUExtract => bit_field(context, Op::UBitExtract)?,
        Spirv::BitFieldSExtract => bit_field(context, Op::SBitExtract)?,
        Spirv::BitFieldInsert => bit_field(context, Op::BitInsert)?,
        Spirv::BitCount => {
            let (value, ty) = (context.integer()?, context.result_type()?);
            require_types(ty.scalar.is_integer())?;
            evaluate(&mut context.builder, &[value], |x| {
                x[0].unary(Op::BitCount).convert(Op::UConvert, ty.scalar)
            })
        }
        Spirv::Any | Spirv::All => {
            let lanes = context.value_that(|ty| ty.scalar == Scalar::Bool && ty.lanes > 1)?;
            context.builder.unary(if op == Spirv::Any { Op::Any } else { Op::All }, lanes)
        }
        Spirv::VectorTimesScalar => {
            let vector = context.float()?;
            let factor = context.value_of(vector.ty().with_lanes(1))?;
            context.builder.scale(vector, factor)
        }
        Spirv::Bitcast => {
            let (ty, size) = (context.result_type()?, |ty: Type| ty.scalar.bits() * u32::from(ty.lanes));
            let value = context.value_that(|from| size(from) == size(ty) && size(ty) >= 8)?;
            context.builder.emit(Op::Bitcast, ty, &[value], Detail::None)
        }
        Spirv::QuantizeToF16 => {
            let value = context.value_that(|ty| ty.scalar == Scalar::F32)?;
            evaluate(&mut context.builder, &[value], quantize)
        }
        Spirv::IAddCarry | Spirv::ISubBorrow | Spirv::UMulExtended | Spirv::SMulExtended => {
            return extended(context, op).map(Some);
        }
        _ => return dot_product(context, op),
    })
}

pub(crate) fn apply(context: &mut Context<'_, '_>, op: Op) -> Result<Value> {
    let (operands, ty) = (context.operands_of(op.signature())?, context.result_type()?);
    Ok(context.builder.emit(op, ty, &operands, Detail::None))
}

pub(crate) fn derive(context: &mut Context<'_, '_>, signature: Signature, formula: Formula) -> Result<Value> {
    let operands = context.operands_of(signature)?;
    Ok(evaluate(&mut context.builder, &operands, formula))
}

fn shift(context: &mut Context<'_, '_>, op: Op) -> Result<Value> {
    let value = context.integer()?;
    let count = context.value_that(|ty| ty.scalar.is_integer() && ty.lanes == value.ty().lanes)?;
    let count = context.builder.convert(Op::UConvert, count, value.ty().scalar);
    Ok(context.builder.binary(op, value, count))
}

/// Unlike the IR, SPIR-V has fields as wide as the whole number.
fn bit_field(context: &mut Context<'_, '_>, op: Op) -> Result<Value> {
    let mut operands = Values::from_slice(&[context.integer()?]);
    let ty = operands[0].ty();
    if op == Op::BitInsert {
        operands.push(context.value_of(ty)?);
    }
    let whole = operands[operands.len() - 1];
    for _ in ["offset", "count"] {
        let number = context.index()?;
        let number = context.builder.convert(Op::UConvert, number, ty.scalar);
        operands.push(context.builder.splat(number, ty.lanes));
    }
    let is_whole = context.builder.with_bits(Op::IEq, operands[operands.len() - 1], ty.scalar.bits().into());
    let field = context.builder.apply(op, &operands);
    Ok(context.builder.select(is_whole, whole, field))
}

/// What is too small for a normal half becomes zero, and what is too large infinite.
fn quantize<'b>(x: &[Term<'b>]) -> Term<'b> {
    const LEAST_NORMAL_HALF: f64 = 1.0 / 16384.0;
    const BEYOND_HALVES: f64 = 65520.0;
    let rounded = x[0].convert(Op::PackHalf, Scalar::I32).convert(Op::UnpackHalf, Scalar::F32);
    let signed_zero = (x[0].bits() & (1 << 31)).convert(Op::Bitcast, Scalar::F32);
    let infinity = (signed_zero.bits() | 0x7f80_0000).convert(Op::Bitcast, Scalar::F32);
    let rounded = x[0].abs().at_least(BEYOND_HALVES).choose(infinity, rounded);
    x[0].abs().below(LEAST_NORMAL_HALF).choose(signed_zero, rounded)
}

/// The low half of a result, and the high.
fn extended(context: &mut Context<'_, '_>, op: Spirv) -> Result<Values> {
    let left = context.integer()?;
    let right = context.value_of(left.ty())?;
    Ok(evaluate_all(&mut context.builder, &[left, right], |x| match op {
        Spirv::IAddCarry => {
            let sum = x[0] + x[1];
            vec![sum, sum.below(x[0]).choose(sum.like(1), 0)]
        }
        Spirv::ISubBorrow => vec![x[0] - x[1], x[0].below(x[1]).choose(x[0].like(1), 0)],
        Spirv::UMulExtended => vec![x[0] * x[1], x[0].binary(Op::UMulHigh, x[1])],
        _ => vec![x[0] * x[1], x[0].binary(Op::SMulHigh, x[1])],
    }))
}

/// The dot products of integers. A scalar operand is four packed bytes.
fn dot_product(context: &mut Context<'_, '_>, op: Spirv) -> Lifted {
    let signs = match op {
        Spirv::SDot | Spirv::SDotAccSat => [true, true],
        Spirv::UDot | Spirv::UDotAccSat => [false, false],
        Spirv::SUDot | Spirv::SUDotAccSat => [true, false],
        _ => return Ok(None),
    };
    let (ty, left) = (context.result_type()?, context.integer()?);
    require_types(ty.scalar.is_integer() && (left.ty().lanes > 1 || left.ty() == Type::I32))?;
    let mut operands = Values::from_slice(&[left, context.value_of(left.ty())?]);
    if matches!(op, Spirv::SDotAccSat | Spirv::UDotAccSat | Spirv::SUDotAccSat) {
        operands.push(context.value_of(ty.with_lanes(1))?);
    }
    one(evaluate(&mut context.builder, &operands, |x| {
        let [left, right] = [0, 1].map(|side| {
            let lanes = if x[side].ty().lanes == 1 { unpack(x[side], 4, signs[side]) } else { x[side] };
            lanes.convert(if signs[side] { Op::SConvert } else { Op::UConvert }, ty.scalar)
        });
        let sum = (left * right).reduce(Op::IAdd);
        x.get(2).map_or(sum, |&total| saturating_sum(sum, total, signs[0]))
    }))
}

/// The fields of an `i32`, lowest first.
pub(super) fn unpack(word: Term<'_>, lanes: u8, is_signed: bool) -> Term<'_> {
    let bits = 32 / i64::from(lanes);
    let offsets = word.ramp(lanes, bits as u64);
    (word.splat(lanes) << (offsets.like(32 - bits) - offsets))
        .binary(if is_signed { Op::SShr } else { Op::UShr }, 32 - bits)
}

pub(crate) fn saturating_sum<'b>(left: Term<'b>, right: Term<'b>, is_signed: bool) -> Term<'b> {
    let sum = left + right;
    if !is_signed {
        return sum.below(left).choose(sum.like(-1), sum);
    }
    let bound = left.binary(Op::SShr, left.width() - 1) ^ (i64::MAX >> (64 - left.width()));
    ((sum ^ left) & (sum ^ right)).is_negative().choose(bound, sum)
}
