//! The methods of `RayQuery`.

use prismc_ir::{Detail, Op, RayProperty, Type, Value, Values};

use super::{Call, one};
use crate::intrinsics::Ray;
use crate::intrinsics::arithmetic::matrix::transposed;
use crate::lower::Lowering;

pub(super) fn build(cx: &mut Lowering, call: &Call, action: Ray) -> Values {
    let (query, object) = call.object();
    match action {
        Ray::Trace => {
            let flags = cx.builder.with_bits(Op::Or, call.value("flags"), object.count.into());
            let mut operands = vec![query, call.value("scene"), flags, call.value("mask")];
            let ray = &call.input("ray").expect("a trace has a ray").leaves;
            let numbers: Vec<_> =
                ray.iter().flat_map(|&leaf| (0..leaf.ty().lanes).map(move |lane| (leaf, lane))).collect();
            operands.extend(
                [0..3, 3..4, 4..7, 7..8].map(|field| cx.builder.shuffle(numbers[field].iter().copied())),
            );
            cx.builder.effect(Op::RayTrace, &operands, Detail::None);
        }
        Ray::Commit => cx.builder.effect(Op::RayCommit, &[query, call.value("distance")], Detail::None),
        Ray::Candidate(property) => return get(cx, call, property, false),
        Ray::Committed(property) => return get(cx, call, property, true),
    }
    Values::new()
}

fn get(cx: &mut Lowering, call: &Call, property: RayProperty, committed: bool) -> Values {
    let (ty, builder) = (call.result_type(cx), &mut cx.builder);
    let (query, committed, detail) = (call.object().0, builder.bool(committed), Detail::Ray(property));
    if let RayProperty::ObjectToWorld | RayProperty::WorldToObject = property {
        let column = |column| {
            let operands = [query, committed, builder.u32(column)];
            builder.emit(Op::RayGet, Type::F32.with_lanes(3), &operands, detail)
        };
        let columns: Values = (0..4).map(column).collect();
        return if ty.lanes == 3 { columns } else { transposed(builder, &columns) };
    }
    let value = builder.emit(Op::RayGet, ty, &[query, committed, Value::NONE], detail);
    // HLSL asks whether the primitive is not opaque.
    one(if property == RayProperty::ProceduralOpaque { builder.unary(Op::Not, value) } else { value })
}
