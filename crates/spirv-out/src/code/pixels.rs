//! Derivatives, interpolation and discarding.

use prismc_base::{Result, Stage};
use prismc_ir::{Access, Instruction, Interpolation, Op, Scalar, Type, Value};
use spirv::{Capability, GLOp, Op as Spv};

use super::control::{begin_guard, terminate};
use super::{NO_VALUE, memory, traced};
use crate::binary::{DEMOTE, Id, Ids};
use crate::interface::builtins;
use crate::stage::require_derivatives;
use crate::writer::Writer;
use crate::{Conventions, Version};

pub(super) fn derivative(writer: &mut Writer<'_>, op: Op, operand: Value) -> Result<Id> {
    if !require_derivatives(writer) {
        return Err(writer.unsupported("a derivative outside a pixel shader or a group of whole quads"));
    }
    let (value, ty, out) = (writer.id(operand), operand.ty(), &mut writer.out);
    if !matches!(op, Op::Ddx | Op::Ddy) {
        out.require(Capability::DerivativeControl);
    }
    let op = match op {
        Op::Ddx => Spv::DPdx,
        Op::Ddy => Spv::DPdy,
        Op::DdxCoarse => Spv::DPdxCoarse,
        Op::DdyCoarse => Spv::DPdyCoarse,
        Op::DdxFine => Spv::DPdxFine,
        _ => Spv::DPdyFine,
    };
    let single = ty.with_scalar(Scalar::F32);
    let value = out.adapt(value, ty, single);
    let slope = out.emit(op, single, &[value]);
    Ok(out.adapt(slope, single, ty))
}

pub(super) fn interpolate(
    writer: &mut Writer<'_>,
    instruction: &Instruction,
    operands: &[Value],
) -> Result<Id> {
    let (id, ty) = (traced(writer, operands[0]).variable, instruction.ty);
    let variable = &writer.module.variables[id];
    if builtins::of(variable).is_some() {
        return Err(writer.unsupported("evaluating a system value elsewhere in the pixel"));
    }
    let is_flat = variable.varying().is_some_and(|varying| varying.interpolation == Interpolation::Flat);
    let op = match instruction.op {
        Op::InterpolateCentroid => Some(GLOp::InterpolateAtCentroid),
        Op::InterpolateSample => Some(GLOp::InterpolateAtSample),
        Op::InterpolateOffset => Some(GLOp::InterpolateAtOffset),
        _ => None,
    };
    let (position, path) = operands[1..].split_at((instruction.op != Op::InterpolateCentroid).into());
    let mut place = memory::place(writer, Access { root: operands[0], path });
    let value = match op.filter(|_| ty.scalar.is_float() && !is_flat) {
        Some(_) if place.leaf.ty.scalar != Scalar::F32 => {
            return Err(writer.unsupported("evaluating a 16-bit input elsewhere in the pixel"));
        }
        Some(op) => {
            let words: Ids = [place.pointer(writer)].into_iter().chain(writer.ids(position)).collect();
            writer.out.require(Capability::InterpolationFunction);
            writer.out.standard(op, place.leaf.ty, &words)
        }
        None => {
            if instruction.op == Op::AttributeAtVertex {
                place.steps[0] = writer.id(operands[1]);
            }
            place.load(writer)
        }
    };
    Ok(writer.out.adapt(value, place.leaf, ty))
}

/// Whether a discarded pixel runs on for its neighbours' sake, as in Direct3D.
fn demotes(Writer { options, .. }: &Writer<'_>) -> bool {
    let by_default = options.conventions == Conventions::Direct3d && options.allows_extension(DEMOTE);
    by_default || options.version >= Version::V1_6 || options.names_extension(DEMOTE)
}

/// Nothing may leave a loop between its trips, so there the pixel can't be stopped.
pub(super) fn discard(writer: &mut Writer<'_>, condition: Value, is_between_trips: bool) -> Id {
    let demotes = demotes(writer) || is_between_trips;
    let merge = (!demotes || writer.known(condition) != Some(1)).then(|| {
        let condition = writer.id(condition);
        begin_guard(&mut writer.out, condition)
    });
    let out = &mut writer.out;
    if demotes {
        out.require(Capability::DemoteToHelperInvocation);
        out.effect(Spv::DemoteToHelperInvocation, &[]);
    }
    if let Some(merge) = merge {
        if demotes {
            out.effect(Spv::Branch, &[merge])
        } else {
            terminate(out)
        }
        out.begin_block(merge);
    }
    NO_VALUE
}

pub(super) fn is_helper(Writer { out, module, .. }: &mut Writer<'_>) -> Id {
    if module.profile.stage != Stage::Pixel {
        return out.splat(Type::BOOL, 0);
    }
    out.require(Capability::DemoteToHelperInvocation);
    out.require_extension(DEMOTE);
    out.emit(Spv::IsHelperInvocationEXT, Type::BOOL, &[])
}
