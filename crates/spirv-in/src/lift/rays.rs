//! Ray queries.

use prismc_base::Result;
use prismc_ir::{Detail, Op, RayProperty, Type, Value, Values};
use smallvec::smallvec;
use spirv::Op as Spirv;

use super::{Lifted, one};
use crate::context::Context;
use crate::error::{require, require_types};
use crate::pointers::Place;
use crate::types::Shape;

const POINT: Type = Type::F32.with_lanes(3);

/// What an op asks, the type of the answer or of its columns, and whether an operand says of which hit.
fn property(op: Spirv) -> Option<(RayProperty, Type, bool)> {
    use RayProperty::*;
    Some(match op {
        Spirv::RayQueryGetRayTMinKHR => (MinimumDistance, Type::F32, false),
        Spirv::RayQueryGetRayFlagsKHR => (Flags, Type::I32, false),
        Spirv::RayQueryGetWorldRayOriginKHR => (WorldOrigin, POINT, false),
        Spirv::RayQueryGetWorldRayDirectionKHR => (WorldDirection, POINT, false),
        Spirv::RayQueryGetIntersectionCandidateAABBOpaqueKHR => (ProceduralOpaque, Type::BOOL, false),
        Spirv::RayQueryGetIntersectionTypeKHR => (HitKind, Type::I32, true),
        Spirv::RayQueryGetIntersectionTKHR => (Distance, Type::F32, true),
        Spirv::RayQueryGetIntersectionInstanceCustomIndexKHR => (InstanceId, Type::I32, true),
        Spirv::RayQueryGetIntersectionInstanceIdKHR => (InstanceIndex, Type::I32, true),
        Spirv::RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR => {
            (HitGroupOffset, Type::I32, true)
        }
        Spirv::RayQueryGetIntersectionGeometryIndexKHR => (GeometryIndex, Type::I32, true),
        Spirv::RayQueryGetIntersectionPrimitiveIndexKHR => (PrimitiveIndex, Type::I32, true),
        Spirv::RayQueryGetIntersectionBarycentricsKHR => (Barycentrics, Type::F32.with_lanes(2), true),
        Spirv::RayQueryGetIntersectionFrontFaceKHR => (FrontFace, Type::BOOL, true),
        Spirv::RayQueryGetIntersectionObjectRayOriginKHR => (ObjectOrigin, POINT, true),
        Spirv::RayQueryGetIntersectionObjectRayDirectionKHR => (ObjectDirection, POINT, true),
        Spirv::RayQueryGetIntersectionObjectToWorldKHR => (ObjectToWorld, POINT, true),
        Spirv::RayQueryGetIntersectionWorldToObjectKHR => (WorldToObject, POINT, true),
        _ => return None,
    })
}

pub(super) fn lift(context: &mut Context<'_, '_>, op: Spirv) -> Lifted {
    if op == Spirv::RayQueryProceedKHR {
        let query = query(context)?;
        return one(context.builder.emit(Op::RayProceed, Type::BOOL, &[query], Detail::None));
    }
    let Some((property, ty, names_hit)) = property(op) else { return Ok(None) };
    let (query, is_committed) = (query(context)?, names_hit && context.constant()? != 0);
    let builder = &mut context.builder;
    let committed = builder.bool(is_committed);
    let columns: Values = match property {
        RayProperty::ObjectToWorld | RayProperty::WorldToObject => {
            (0..4).map(|column| builder.u32(column)).collect()
        }
        _ => smallvec![Value::NONE],
    };
    let get = |column| builder.emit(Op::RayGet, ty, &[query, committed, column], Detail::Ray(property));
    Ok(Some(columns.into_iter().map(get).collect()))
}

pub(super) fn statement(context: &mut Context<'_, '_>, op: Spirv) -> Result<()> {
    let mut operands: Values = smallvec![query(context)?];
    let op = match op {
        Spirv::RayQueryInitializeKHR => {
            let (ty, scene) = context.aggregate()?;
            require_types(context.types.shape(ty)? == Shape::AccelerationStructure)?;
            operands.extend(scene);
            for ty in [Type::I32, Type::I32, POINT, Type::F32, POINT, Type::F32] {
                operands.push(context.value_of(ty)?);
            }
            Op::RayTrace
        }
        Spirv::RayQueryTerminateKHR => Op::RayAbort,
        _ => {
            let is_procedural = op == Spirv::RayQueryGenerateIntersectionKHR;
            operands.push(if is_procedural { context.value_of(Type::F32)? } else { Value::NONE });
            Op::RayCommit
        }
    };
    context.builder.effect(op, &operands, Detail::None);
    Ok(())
}

fn query(context: &mut Context<'_, '_>) -> Result<Value> {
    let place = Place::operand(context)?;
    require(
        context.types.shape(place.pointer.pointee)? == Shape::RayQuery,
        "the operand is not a ray query",
    )?;
    Ok(place.handle(context)?.0)
}
