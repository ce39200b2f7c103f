//! `vload`, `vstore`, and their forms that keep floats in memory as halves.

use prismc_base::Result;
use prismc_ir::{Op, Scalar, Values};
use spirv::{CLOp, FPRoundingMode as Rounding};

use crate::context::Context;
use crate::error::require_types;
use crate::formula::evaluate;
use crate::opencl::conversions::{rounding, to_float};
use crate::opencl::layout::{self, Run, size_of};
use crate::opencl::memory::Pointer;
use crate::opencl::pointers::distance;
use crate::opencl::vectors::lanes;

pub(super) fn lift(context: &mut Context<'_, '_>, op: CLOp) -> Result<Values> {
    let halves = !matches!(op, CLOp::vloadn | CLOp::vstoren);
    if matches!(op, CLOp::vloadn | CLOp::vload_half | CLOp::vload_halfn | CLOp::vloada_halfn) {
        let types = context.leaf_types(context.result)?;
        let scalar = types.first().map_or(Scalar::Void, |ty| ty.scalar);
        require_types(scalar.is_float() || !halves && scalar.is_integer())?;
        let (pointer, runs) = place(context, op, if halves { Scalar::F16 } else { scalar }, types.len())?;
        let lanes = pointer.load(context, &runs)?;
        return Ok(lanes
            .into_iter()
            .map(|lane| if halves { context.builder.convert(Op::FConvert, lane, scalar) } else { lane })
            .collect());
    }
    let mut lanes = lanes(context, |scalar| scalar.is_float() || !halves && scalar.is_integer())?;
    let (pointer, runs) =
        place(context, op, if halves { Scalar::F16 } else { lanes[0].ty().scalar }, lanes.len())?;
    if halves {
        let rounding = context.operands.optional().map_or(Ok(Rounding::RTE), rounding)?;
        for lane in &mut lanes {
            *lane = evaluate(&mut context.builder, &[*lane], |x| {
                to_float(x[0], Op::FConvert, Scalar::F16, rounding)
            });
        }
    }
    pointer.store(context, &runs, &lanes).map(|()| Values::new())
}

/// Reads the offset, which counts vectors, and the pointer.
fn place(
    context: &mut Context<'_, '_>,
    op: CLOp,
    scalar: Scalar,
    count: usize,
) -> Result<(Pointer, Vec<Run>)> {
    let is_aligned = matches!(op, CLOp::vloada_halfn | CLOp::vstorea_halfn | CLOp::vstorea_halfn_r);
    let stride =
        if is_aligned { count.next_power_of_two() } else { count } as u64 * u64::from(size_of(scalar));
    let (distance, pointer) = (distance(context, stride)?, Pointer::operand(context)?);
    require_types(context.types.leaf(pointer.pointee)?.scalar == scalar)?;
    let address = context.builder.binary(Op::IAdd, pointer.address, distance);
    Ok((Pointer { address, ..pointer }, layout::row(scalar, count as u32, 0).collect()))
}
