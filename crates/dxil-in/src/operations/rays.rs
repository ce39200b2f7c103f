//! Ray queries. The first operand is the number that `AllocateRayQuery` gave.

use prismc_base::Result;
use prismc_ir::{Data, Detail, Op, RayProperty, ResourceKind, Scalar, Storage, Type, Value};

use super::handles::Bound;
use crate::error::unsupported;
use crate::lift::{Lifted, Lifter, Meaning};
use crate::llvm::Numeric;

/// The query's value is the flags of its type, which every ray adds to its own.
pub(super) fn allocate(call: &mut Lifter<'_, '_>) -> Result<()> {
    let flags = call.word(1)?;
    let data = call.builder.module.data.intern(Data::Opaque);
    let query = call.builder.module.add_variable("query", data, Storage::RayQuery);
    call.define_as(flags, Meaning::Query(query))
}

/// The query's handle, and its type's flags.
fn query(call: &mut Lifter<'_, '_>) -> Result<(Value, Value)> {
    match call.operand(1)? {
        Lifted { value, meaning: Meaning::Query(query) } => Ok((query.into(), value)),
        _ => Err(unsupported("ray queries that are chosen at run time")),
    }
}

pub(super) fn trace(call: &mut Lifter<'_, '_>) -> Result<()> {
    let ((query, fixed_flags), flags) = (query(call)?, call.word(3)?);
    let operands = [
        query,
        Bound::of_kind(call, 2, ResourceKind::AccelerationStructure)?.handle,
        call.builder.binary(Op::Or, flags, fixed_flags),
        call.word(4)?,
        call.vector(5, 3, Numeric::F32)?,
        call.typed(8, Numeric::F32)?,
        call.vector(9, 3, Numeric::F32)?,
        call.typed(12, Numeric::F32)?,
    ];
    call.builder.effect(Op::RayTrace, &operands, Detail::None);
    Ok(())
}

pub(super) fn proceed(call: &mut Lifter<'_, '_>) -> Result<()> {
    let (query, _) = query(call)?;
    let has_candidate = call.builder.emit(Op::RayProceed, Type::BOOL, &[query], Detail::None);
    call.define(has_candidate)
}

pub(super) fn abort(call: &mut Lifter<'_, '_>) -> Result<()> {
    let (query, _) = query(call)?;
    call.builder.effect(Op::RayAbort, &[query], Detail::None);
    Ok(())
}

/// `distance` is the operand that a procedural hit has.
pub(super) fn commit(call: &mut Lifter<'_, '_>, distance: Option<usize>) -> Result<()> {
    let operands =
        [query(call)?.0, distance.map_or(Ok(Value::NONE), |operand| call.typed(operand, Numeric::F32))?];
    call.builder.effect(Op::RayCommit, &operands, Detail::None);
    Ok(())
}

/// A property of the candidate, or of the ray itself.
pub(super) fn current(call: &mut Lifter<'_, '_>, property: RayProperty) -> Result<()> {
    let committed = call.builder.bool(false);
    get(call, property, committed)
}

pub(super) fn committed(call: &mut Lifter<'_, '_>, property: RayProperty) -> Result<()> {
    let committed = call.builder.bool(true);
    get(call, property, committed)
}

/// A vector is read one lane at a time, and a transform by row and column.
fn get(call: &mut Lifter<'_, '_>, property: RayProperty, committed: Value) -> Result<()> {
    use RayProperty::*;
    let ty = match property {
        MinimumDistance | Distance => Type::F32,
        Barycentrics => Type::new(Scalar::F32, 2),
        WorldOrigin | WorldDirection | ObjectOrigin | ObjectDirection | ObjectToWorld | WorldToObject => {
            Type::new(Scalar::F32, 3)
        }
        FrontFace | ProceduralOpaque => Type::BOOL,
        _ => Type::I32,
    };
    let column = match property {
        ObjectToWorld | WorldToObject => {
            call.choice(3, &[0, 1, 2, 3]).map(|column| call.builder.u32(column))?
        }
        _ => Value::NONE,
    };
    let operands = [query(call)?.0, committed, column];
    let mut value = call.builder.emit(Op::RayGet, ty, &operands, Detail::Ray(property));
    if ty.lanes > 1 {
        let lane = call.choice(2, &[0, 1, 2][..ty.lanes.into()])?;
        value = call.builder.lane(value, lane);
    } else if property == ProceduralOpaque {
        value = call.builder.unary(Op::Not, value);
    }
    call.define(value)
}
