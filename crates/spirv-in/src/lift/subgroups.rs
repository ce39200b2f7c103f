//! Subgroup operations, which the IR calls wave operations.

use prismc_base::Result;
use prismc_ir::{Builder, Builtin, Detail, Op, Reduction, Scalar, Scan, Type, Value};
use spirv::{GroupOperation, Op as Spirv, Scope};

use super::{Lifted, one};
use crate::context::Context;
use crate::error::{require, require_types, unsupported};
use crate::formula::evaluate;
use crate::interface::{integer_input, lanes_below};

const BALLOT: Type = Type::I32.with_lanes(4);

type TypeTest = fn(Scalar) -> bool;

pub(super) fn lift(context: &mut Context<'_, '_>, op: Spirv) -> Lifted {
    let op = match op {
        Spirv::SubgroupBallotKHR => Spirv::GroupNonUniformBallot,
        Spirv::SubgroupFirstInvocationKHR => Spirv::GroupNonUniformBroadcastFirst,
        Spirv::SubgroupAllKHR => Spirv::GroupNonUniformAll,
        Spirv::SubgroupAnyKHR => Spirv::GroupNonUniformAny,
        Spirv::SubgroupAllEqualKHR => Spirv::GroupNonUniformAllEqual,
        Spirv::SubgroupReadInvocationKHR => Spirv::GroupNonUniformBroadcast,
        _ if (Spirv::GroupNonUniformElect..=Spirv::GroupNonUniformQuadSwap).contains(&op) => {
            require(context.constant()? == Scope::Subgroup as u32, "the scope is not the subgroup")?;
            op
        }
        _ => return Ok(None),
    };
    if let Some((reduction, fits)) = reduction(op) {
        return one(reduce(context, reduction, fits)?);
    }
    let mut plain = |op, operand: Option<Type>, result: Option<Type>| {
        let value = context.value_that(|ty| operand.is_none_or(|operand| operand == ty))?;
        one(context.builder.emit(op, result.unwrap_or(value.ty()), &[value], Detail::None))
    };
    match op {
        Spirv::GroupNonUniformAll => plain(Op::WaveAll, Some(Type::BOOL), None),
        Spirv::GroupNonUniformAny => plain(Op::WaveAny, Some(Type::BOOL), None),
        Spirv::GroupNonUniformAllEqual => plain(Op::WaveAllEqual, None, Some(Type::BOOL)),
        Spirv::GroupNonUniformBroadcastFirst => plain(Op::WaveReadFirst, None, None),
        Spirv::GroupNonUniformBallot => plain(Op::WaveBallot, Some(Type::BOOL), Some(BALLOT)),
        Spirv::GroupNonUniformElect => {
            one(context.builder.emit(Op::WaveElect, Type::BOOL, &[], Detail::None))
        }
        Spirv::GroupNonUniformQuadSwap => {
            let (value, direction) = (context.value()?, context.constant()?);
            require(direction < 3, "there is no such direction")?;
            one(context.builder.emit(Op::QuadSwap, value.ty(), &[value], Detail::Index(direction)))
        }
        Spirv::GroupNonUniformBallotBitCount => {
            let (scan, ballot) = (scan(context)?, context.value_of(BALLOT)?);
            let scan = scan.ok_or_else(|| unsupported("a count of bits in clusters"))?;
            one(context.builder.emit(
                Op::WaveCountBits,
                Type::I32,
                &[ballot],
                Detail::Reduce(Reduction::Add, scan),
            ))
        }
        _ if (Spirv::GroupNonUniformInverseBallot..=Spirv::GroupNonUniformBallotFindMSB).contains(&op) => {
            one(search_ballot(context, op)?)
        }
        _ => one(shuffle(context, op)?),
    }
}

fn shuffle(context: &mut Context<'_, '_>, op: Spirv) -> Result<Value> {
    let (value, mut lane) = (context.value()?, context.index()?);
    let relation = match op {
        Spirv::GroupNonUniformShuffleXor => Some(Op::Xor),
        Spirv::GroupNonUniformShuffleUp => Some(Op::ISub),
        Spirv::GroupNonUniformShuffleDown => Some(Op::IAdd),
        _ => None,
    };
    if let Some(relation) = relation {
        let own = integer_input(&mut context.builder, Builtin::WaveLaneIndex);
        lane = context.builder.binary(relation, own, lane);
    }
    Ok(context.builder.binary(
        if op == Spirv::GroupNonUniformQuadBroadcast { Op::QuadRead } else { Op::WaveRead },
        value,
        lane,
    ))
}

fn search_ballot(context: &mut Context<'_, '_>, op: Spirv) -> Result<Value> {
    let ballot = context.value_of(BALLOT)?;
    let lane = match op {
        Spirv::GroupNonUniformBallotBitExtract => context.index()?,
        Spirv::GroupNonUniformInverseBallot => integer_input(&mut context.builder, Builtin::WaveLaneIndex),
        _ => return Ok(find_bit(&mut context.builder, ballot, op == Spirv::GroupNonUniformBallotFindLSB)),
    };
    Ok(evaluate(&mut context.builder, &[ballot, lane], |x| {
        let index = (x[1] >> 5).value;
        let word = x[0].build(|builder| builder.binary(Op::Extract, ballot, index));
        (word >> (x[1] & 31) & 1).equals(1)
    }))
}

fn find_bit(builder: &mut Builder<'_>, ballot: Value, is_lowest: bool) -> Value {
    let count = integer_input(builder, Builtin::WaveLaneCount);
    evaluate(builder, &[ballot, count], |x| {
        let words = x[0] & lanes_below(x[1]);
        // A word without bits gives all ones: the largest unsigned number, and below all others as a signed one.
        let places = words.unary(if is_lowest { Op::FindLow } else { Op::UFindHigh }) | words.ramp(4, 32);
        places.reduce(if is_lowest { Op::UMin } else { Op::SMax })
    })
}

/// The reduction that an op is, and the test of its operand's type.
fn reduction(op: Spirv) -> Option<(Reduction, TypeTest)> {
    let is_bool = |scalar| scalar == Scalar::Bool;
    Some(match op {
        Spirv::GroupNonUniformIAdd => (Reduction::Add, Scalar::is_integer),
        Spirv::GroupNonUniformFAdd => (Reduction::Add, Scalar::is_float),
        Spirv::GroupNonUniformIMul => (Reduction::Multiply, Scalar::is_integer),
        Spirv::GroupNonUniformFMul => (Reduction::Multiply, Scalar::is_float),
        Spirv::GroupNonUniformSMin => (Reduction::Min, Scalar::is_integer),
        Spirv::GroupNonUniformUMin => (Reduction::UMin, Scalar::is_integer),
        Spirv::GroupNonUniformFMin => (Reduction::Min, Scalar::is_float),
        Spirv::GroupNonUniformSMax => (Reduction::Max, Scalar::is_integer),
        Spirv::GroupNonUniformUMax => (Reduction::UMax, Scalar::is_integer),
        Spirv::GroupNonUniformFMax => (Reduction::Max, Scalar::is_float),
        Spirv::GroupNonUniformBitwiseAnd => (Reduction::And, Scalar::is_integer),
        Spirv::GroupNonUniformBitwiseOr => (Reduction::Or, Scalar::is_integer),
        Spirv::GroupNonUniformBitwiseXor => (Reduction::Xor, Scalar::is_integer),
        Spirv::GroupNonUniformLogicalAnd => (Reduction::And, is_bool),
        Spirv::GroupNonUniformLogicalOr => (Reduction::Or, is_bool),
        Spirv::GroupNonUniformLogicalXor => (Reduction::Xor, is_bool),
        _ => return None,
    })
}

/// None for a reduction in clusters.
fn scan(context: &mut Context<'_, '_>) -> Result<Option<Scan>> {
    Ok(match context.operands.named("group operation", GroupOperation::from_u32)? {
        GroupOperation::Reduce => Some(Scan::All),
        GroupOperation::InclusiveScan => Some(Scan::Inclusive),
        GroupOperation::ExclusiveScan => Some(Scan::Exclusive),
        GroupOperation::ClusteredReduce => None,
        other => return Err(unsupported(format_args!("the group operation {other:?}"))),
    })
}

fn reduce(context: &mut Context<'_, '_>, reduction: Reduction, fits: TypeTest) -> Result<Value> {
    let (scan, value, mut cluster) = (scan(context)?, context.value()?, Value::NONE);
    require_types(fits(value.ty().scalar))?;
    if scan.is_none() {
        let size = context.constant()?;
        require(size.is_power_of_two(), "the size of a cluster is a power of two")?;
        cluster = context.builder.u32(size);
    }
    Ok(context.builder.emit(
        Op::WaveReduce,
        value.ty(),
        &[value, cluster],
        Detail::Reduce(reduction, scan.unwrap_or(Scan::All)),
    ))
}
