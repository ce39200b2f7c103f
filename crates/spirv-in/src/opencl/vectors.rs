//! Vectors, as one leaf for each lane: the ops that work lane by lane, and those that move lanes.

use prismc_base::Result;
use prismc_ir::{Builder, Op, Scalar, Type, Value, Values};
use smallvec::smallvec;
use spirv::Op as Spirv;

use super::layout::size_of;
use super::memory::{join, split};
use crate::context::Context;
use crate::error::{invalid, require_types};
use crate::formula::{Term, evaluate};
use crate::lift::{self, composites::ANY_LANE};
use crate::types::Shape;

/// Lifts the current instruction as one on scalars, once for each lane of its result.
pub(super) fn each_lane(
    context: &mut Context<'_, '_>,
    lift: &dyn Fn(&mut Context<'_, '_>) -> Result<Value>,
) -> Result<Values> {
    let (result, operands) = (context.result, context.operands);
    let Shape::Lanes { component, count } = context.types.shape(result)? else {
        return Ok(smallvec![lift(context)?]);
    };
    let lift_lane = |lane| {
        (context.result, context.operands, context.lane) = (component, operands, Some(lane));
        lift(context)
    };
    let lanes = (0..count).map(lift_lane).collect();
    (context.result, context.lane) = (result, None);
    lanes
}

/// The lanes of the next operand, a scalar or a vector whose lanes fit.
pub(super) fn lanes(context: &mut Context<'_, '_>, fits: impl FnOnce(Scalar) -> bool) -> Result<Values> {
    let (ty, lanes) = context.aggregate()?;
    let is_plain =
        matches!(context.types.shape(ty)?, Shape::Leaf { .. } | Shape::Lanes { .. } | Shape::Pointer { .. });
    require_types(is_plain && fits(lanes[0].ty().scalar)).map(|()| lanes)
}

/// `None` if the op works lane by lane.
pub(super) fn compute(context: &mut Context<'_, '_>, op: Spirv) -> Result<Option<Values>> {
    let is_vector = matches!(context.types.shape(context.result)?, Shape::Lanes { .. });
    Ok(Some(match op {
        Spirv::CompositeExtract if reads_vector(context)? => {
            smallvec![extract(context, |context| Ok(context.builder.u32(context.operands.word()?)))?]
        }
        Spirv::Undef | Spirv::CopyObject | Spirv::CompositeExtract | Spirv::CompositeInsert => {
            lift::compute(context, op)?
        }
        Spirv::Select if !is_vector => lift::compute(context, op)?,
        Spirv::ExpectKHR => context.aggregate_of(context.result)?,
        Spirv::CompositeConstruct => construct(context)?,
        Spirv::VectorShuffle => shuffle(context)?,
        Spirv::Bitcast => bitcast(context)?,
        Spirv::VectorExtractDynamic => smallvec![extract(context, Context::integer)?],
        Spirv::VectorInsertDynamic => {
            let lanes = lanes(context, |_| true)?;
            let (new, index) = (context.value_of(lanes[0].ty())?, context.integer()?);
            let insert = |(lane, old): (i64, Value)| {
                evaluate(&mut context.builder, &[index, new, old], |x| x[0].equals(lane).choose(x[1], x[2]))
            };
            (0..).zip(lanes).map(insert).collect()
        }
        Spirv::Any | Spirv::All => {
            let (lanes, op) = (
                lanes(context, |scalar| scalar == Scalar::Bool)?,
                if op == Spirv::Any { Op::Or } else { Op::And },
            );
            smallvec![evaluate(&mut context.builder, &lanes, |x| x[1..]
                .iter()
                .fold(x[0], |all, &next| all.binary(op, next)))]
        }
        Spirv::Dot => {
            let both = float_pair(context)?;
            smallvec![evaluate(&mut context.builder, &both, |x| dot(&x[..x.len() / 2], &x[x.len() / 2..]))]
        }
        _ => return Ok(None),
    }))
}

fn reads_vector(context: &Context<'_, '_>) -> Result<bool> {
    let &[composite, _] = context.operands.0 else { return Ok(false) };
    Ok(matches!(context.types.shape(context.values.get(composite)?.ty)?, Shape::Lanes { .. }))
}

/// The work-item functions become this, and they are defined for any axis.
fn extract<'a, 'm>(
    context: &mut Context<'a, 'm>,
    index: fn(&mut Context<'a, 'm>) -> Result<Value>,
) -> Result<Value> {
    let is_size = context.operands.0.first().is_some_and(|vector| context.kernel.sizes.contains(vector));
    let (lanes, index) = (lanes(context, |_| true)?, index(context)?);
    let past_the_end = context.builder.bits(lanes[0].ty(), is_size.into());
    Ok(match context.builder.known(index) {
        Some(lane) => lanes.get(lane as usize).copied().unwrap_or(past_the_end),
        None => pick(&mut context.builder, &lanes, index, past_the_end),
    })
}

/// The lanes of two operands of one type, in a row.
pub(super) fn float_pair(context: &mut Context<'_, '_>) -> Result<Values> {
    let mut both = lanes(context, Scalar::is_float)?;
    let second = lanes(context, |scalar| scalar == both[0].ty().scalar)?;
    require_types(both.len() == second.len())?;
    both.extend(second);
    Ok(both)
}

pub(super) fn dot<'b>(left: &[Term<'b>], right: &[Term<'b>]) -> Term<'b> {
    (1..left.len()).fold(left[0] * right[0], |sum, lane| sum + left[lane] * right[lane])
}

pub(super) fn pick(builder: &mut Builder<'_>, lanes: &[Value], index: Value, otherwise: Value) -> Value {
    (0..).zip(lanes).fold(otherwise, |otherwise, (lane, &value)| {
        let is_it = builder.with_bits(Op::IEq, index, lane);
        builder.select(is_it, value, otherwise)
    })
}

pub(super) fn construct(context: &mut Context<'_, '_>) -> Result<Values> {
    if !matches!(context.types.shape(context.result)?, Shape::Lanes { .. }) {
        context.types.child_count(context.result)?;
        return lift::compute(context, Spirv::CompositeConstruct);
    }
    let mut all = Values::new();
    while !context.operands.is_empty() {
        all.extend(lanes(context, |_| true)?);
    }
    Ok(all)
}

fn shuffle(context: &mut Context<'_, '_>) -> Result<Values> {
    let mut both = lanes(context, |_| true)?;
    both.extend(lanes(context, |_| true)?);
    let undefined = context.builder.undefined(both[0].ty());
    let lane = |&lane: &u32| match lane {
        ANY_LANE => Ok(undefined),
        _ => both.get(lane as usize).copied().ok_or_else(|| invalid("an index is past the end")),
    };
    context.operands.0.iter().map(lane).collect()
}

/// LLVM also casts a vector of `bool` to an integer.
fn bitcast(context: &mut Context<'_, '_>) -> Result<Values> {
    let (types, from) = (context.leaf_types(context.result)?, lanes(context, |_| true)?);
    let (source, target) = (from[0].ty().scalar, types.first().map_or(Scalar::Void, |ty| ty.scalar));
    require_types(
        target.bits() >= 8 && source.bits() as usize * from.len() == target.bits() as usize * types.len(),
    )?;
    let builder = &mut context.builder;
    if source == Scalar::Bool {
        require_types(types.len() == 1 && target.is_integer())?;
        let zero = builder.zero(Type::new(target, 1));
        let set = |bits, (place, &lane): (u32, &Value)| {
            evaluate(builder, &[bits, lane], |x| x[1].choose(x[0] | (1i64 << place), x[0]))
        };
        return Ok(smallvec![(0..).zip(&from).fold(zero, set)]);
    }
    let size = size_of(source).min(size_of(target));
    let pieces: Values = from.into_iter().flat_map(|lane| split(builder, lane, size)).collect();
    Ok(pieces.chunks((size_of(target) / size) as usize).map(|pieces| join(builder, pieces, target)).collect())
}
