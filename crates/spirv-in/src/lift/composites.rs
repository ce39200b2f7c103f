//! Building, taking apart and choosing between vectors and aggregates.

use std::ops::Range;

use prismc_base::Result;
use prismc_ir::{Op, Scalar, Type, Value, Values};
use smallvec::smallvec;
use spirv::Op as Spirv;

use super::{Lifted, one};
use crate::binary::Id;
use crate::context::Context;
use crate::error::{require, require_types, unsupported};
use crate::types::Shape;

/// Stands for a lane of a shuffle that may be anything.
pub(crate) const ANY_LANE: u32 = u32::MAX;

pub(super) fn lift(context: &mut Context<'_, '_>, op: Spirv) -> Lifted {
    Ok(Some(match op {
        Spirv::Undef => {
            let types = context.leaf_types(context.result)?;
            types.into_iter().map(|ty| context.builder.undefined(ty)).collect()
        }
        Spirv::CopyObject => context.aggregate_of(context.result)?,
        Spirv::CopyLogical => {
            let leaves = context.aggregate()?.1;
            require(leaves.iter().all(|leaf| leaf.ty().scalar.bits() > 0), "a resource is copied as data")?;
            leaves
        }
        Spirv::CompositeConstruct => construct(context)?,
        Spirv::CompositeExtract => extract(context)?,
        Spirv::CompositeInsert => insert(context)?,
        Spirv::Select => select(context)?,
        Spirv::VectorShuffle => return one(shuffle(context)?),
        Spirv::VectorExtractDynamic => {
            let (vector, index) = (context.value_that(|ty| ty.lanes > 1)?, context.index()?);
            return one(context.builder.binary(Op::Extract, vector, index));
        }
        Spirv::VectorInsertDynamic => {
            let vector = context.value_that(|ty| ty.lanes > 1)?;
            let (new, index) = (context.value_of(vector.ty().with_lanes(1))?, context.index()?);
            return one(context.builder.apply(Op::Insert, &[vector, index, new]));
        }
        _ => return Ok(None),
    }))
}

fn construct(context: &mut Context<'_, '_>) -> Result<Values> {
    let mut leaves = Values::new();
    if let Shape::Leaf { ty, .. } = context.types.shape(context.result)? {
        while !context.operands.is_empty() {
            leaves.push(context.value_that(|part| part.scalar == ty.scalar)?);
        }
        require_types(
            leaves.iter().map(|part| usize::from(part.ty().lanes)).sum::<usize>() == ty.lanes.into(),
        )?;
        return Ok(smallvec![context.builder.concatenate(&leaves)]);
    }
    for index in 0..context.types.child_count(context.result)? {
        leaves.extend(context.aggregate_of(context.types.child(context.result, index)?.0)?);
    }
    Ok(leaves)
}

/// What the remaining operands pick in a value.
struct Part {
    ty: Id,
    leaves: Range<usize>,
    lane: Option<u8>,
}

fn part(context: &mut Context<'_, '_>, whole: Id) -> Result<Part> {
    require(!context.operands.is_empty(), "an index is missing")?;
    let mut part = Part { ty: whole, leaves: 0..1, lane: None };
    while let Some(index) = context.operands.optional() {
        if let Shape::Leaf { ty, component, .. } = context.types.shape(part.ty)? {
            require(ty.lanes > 1 && index < ty.lanes.into(), "an index is past the end")?;
            (part.ty, part.lane) = (component, Some(index as u8));
        } else {
            let (ty, leaves) = context.types.child(part.ty, index)?;
            let first = part.leaves.start;
            (part.ty, part.leaves) =
                (ty, first.saturating_add(leaves.start)..first.saturating_add(leaves.end));
        }
    }
    Ok(part)
}

fn extract(context: &mut Context<'_, '_>) -> Result<Values> {
    let id = context.operands.word()?;
    let Part { ty, leaves, lane } = part(context, context.values.get(id)?.ty)?;
    context.types.require_same(ty, context.result)?;
    let leaves = context.values.some_leaves(&mut context.builder, id, leaves)?;
    Ok(match lane {
        Some(lane) => smallvec![context.builder.lane(leaves[0], lane)],
        None => leaves,
    })
}

fn insert(context: &mut Context<'_, '_>) -> Result<Values> {
    let ((new_type, new), mut whole) = (context.aggregate()?, context.aggregate_of(context.result)?);
    let Part { ty, leaves, lane } = part(context, context.result)?;
    context.types.require_same(new_type, ty)?;
    match (lane, &mut whole[leaves]) {
        (Some(lane), [vector]) => {
            let source = |place| if place == lane { (new[0], 0) } else { (*vector, place) };
            *vector = context.builder.shuffle((0..vector.ty().lanes).map(source));
        }
        (_, old) => old.copy_from_slice(&new),
    }
    Ok(whole)
}

fn select(context: &mut Context<'_, '_>) -> Result<Values> {
    let condition = context.value_that(|ty| ty.scalar == Scalar::Bool)?;
    let (then, otherwise) = (context.aggregate_of(context.result)?, context.aggregate_of(context.result)?);
    let choose = |(then, otherwise): (Value, Value)| {
        if then.ty() == Type::HANDLE || !then.is_present() {
            return Err(unsupported("a choice between resources"));
        }
        require_types([1, then.ty().lanes].contains(&condition.ty().lanes))?;
        Ok(context.builder.select(condition, then, otherwise))
    };
    then.into_iter().zip(otherwise).map(choose).collect()
}

fn shuffle(context: &mut Context<'_, '_>) -> Result<Value> {
    let (ty, first) = (context.result_type()?, context.value()?);
    let second = context.value_that(|ty| ty.scalar == first.ty().scalar)?;
    require_types(context.operands.0.len() == ty.lanes.into())?;
    let (undefined, split) = (context.builder.undefined(first.ty()), u32::from(first.ty().lanes));
    let source = |&lane: &u32| match lane {
        ANY_LANE => Ok((undefined, 0)),
        _ if lane < split => Ok((first, lane as u8)),
        _ => require(lane - split < second.ty().lanes.into(), "an index is past the end")
            .map(|()| (second, (lane - split) as u8)),
    };
    let sources: smallvec::SmallVec<[_; 4]> = context.operands.0.iter().map(source).collect::<Result<_>>()?;
    Ok(context.builder.shuffle(sources))
}
