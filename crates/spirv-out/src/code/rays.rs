//! Ray queries.

use prismc_ir::{Detail, Instruction, Op, RayProperty, Type, Value};
use spirv::Op as Spv;

use super::{NO_VALUE, traced};
use crate::binary::{Id, Ids};
use crate::interface::{resources, variables};
use crate::writer::Writer;

pub(super) fn write(writer: &mut Writer<'_>, instruction: &Instruction, operands: &[Value]) -> Id {
    let query = variables::declared(writer, traced(writer, operands[0]).variable).id;
    match (instruction.op, instruction.detail) {
        (_, Detail::Ray(property)) => return get(writer, query, property, instruction.ty, operands),
        (Op::RayProceed, _) => return writer.out.emit(Spv::RayQueryProceedKHR, Type::BOOL, &[query]),
        (Op::RayTrace, _) => {
            let scene = resources::load(writer, traced(writer, operands[1]));
            let words: Ids = [query, scene].into_iter().chain(writer.ids(&operands[2..])).collect();
            writer.out.effect(Spv::RayQueryInitializeKHR, &words);
        }
        (Op::RayCommit, _) if operands[1].is_present() => {
            let distance = writer.id(operands[1]);
            writer.out.effect(Spv::RayQueryGenerateIntersectionKHR, &[query, distance]);
        }
        (Op::RayCommit, _) => writer.out.effect(Spv::RayQueryConfirmIntersectionKHR, &[query]),
        _ => writer.out.effect(Spv::RayQueryTerminateKHR, &[query]),
    }
    NO_VALUE
}

fn get(writer: &mut Writer<'_>, query: Id, property: RayProperty, ty: Type, operands: &[Value]) -> Id {
    use RayProperty::*;
    let (op, is_of_hit) = match property {
        Flags => (Spv::RayQueryGetRayFlagsKHR, false),
        MinimumDistance => (Spv::RayQueryGetRayTMinKHR, false),
        WorldOrigin => (Spv::RayQueryGetWorldRayOriginKHR, false),
        WorldDirection => (Spv::RayQueryGetWorldRayDirectionKHR, false),
        ProceduralOpaque => (Spv::RayQueryGetIntersectionCandidateAABBOpaqueKHR, false),
        HitKind => (Spv::RayQueryGetIntersectionTypeKHR, true),
        Distance => (Spv::RayQueryGetIntersectionTKHR, true),
        ObjectOrigin => (Spv::RayQueryGetIntersectionObjectRayOriginKHR, true),
        ObjectDirection => (Spv::RayQueryGetIntersectionObjectRayDirectionKHR, true),
        InstanceIndex => (Spv::RayQueryGetIntersectionInstanceIdKHR, true),
        InstanceId => (Spv::RayQueryGetIntersectionInstanceCustomIndexKHR, true),
        HitGroupOffset => (Spv::RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR, true),
        GeometryIndex => (Spv::RayQueryGetIntersectionGeometryIndexKHR, true),
        PrimitiveIndex => (Spv::RayQueryGetIntersectionPrimitiveIndexKHR, true),
        Barycentrics => (Spv::RayQueryGetIntersectionBarycentricsKHR, true),
        FrontFace => (Spv::RayQueryGetIntersectionFrontFaceKHR, true),
        ObjectToWorld => (Spv::RayQueryGetIntersectionObjectToWorldKHR, true),
        WorldToObject => (Spv::RayQueryGetIntersectionWorldToObjectKHR, true),
    };
    let [committed, column] = [1, 2].map(|place| writer.known(operands[place]).unwrap_or(0) as u32);
    let out = &mut writer.out;
    let words: Ids = [query].into_iter().chain(is_of_hit.then(|| out.u32(committed))).collect();
    if !matches!(property, ObjectToWorld | WorldToObject) {
        return out.emit(op, ty, &words);
    }
    let vector = out.ty(ty);
    let matrix = out.shared_type(Spv::TypeMatrix, &[vector, 4]);
    let transform = out.emit_typed(op, matrix, &words);
    out.emit(Spv::CompositeExtract, ty, &[transform, column])
}
