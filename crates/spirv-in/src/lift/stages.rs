//! What only some stages have: derivatives, interpolation, helpers, and making geometry.

use prismc_base::{Result, Stage};
use prismc_ir::{Data, Detail, Op, Primitive, Scalar, Storage, Type, Value, Values};
use spirv::{Op as Spirv, StorageClass};

use super::{Lifted, one};
use crate::context::Context;
use crate::error::{invalid, require, require_types, unsupported};
use crate::formula::evaluate;
use crate::interface::{STREAMS, require_derivatives};
use crate::pointers::Place;

pub(super) fn lift(context: &mut Context<'_, '_>, op: Spirv) -> Lifted {
    let derivatives: &[Op] = match op {
        Spirv::DPdx => &[Op::Ddx],
        Spirv::DPdy => &[Op::Ddy],
        Spirv::Fwidth => &[Op::Ddx, Op::Ddy],
        Spirv::DPdxFine => &[Op::DdxFine],
        Spirv::DPdyFine => &[Op::DdyFine],
        Spirv::FwidthFine => &[Op::DdxFine, Op::DdyFine],
        Spirv::DPdxCoarse => &[Op::DdxCoarse],
        Spirv::DPdyCoarse => &[Op::DdyCoarse],
        Spirv::FwidthCoarse => &[Op::DdxCoarse, Op::DdyCoarse],
        Spirv::IsHelperInvocationEXT => {
            context.require_stage(&[Stage::Pixel])?;
            return one(context.builder.emit(Op::IsHelper, Type::BOOL, &[], Detail::None));
        }
        _ => return Ok(None),
    };
    require_derivatives(context)?;
    let value = context.value_that(|ty| ty.scalar == Scalar::F32)?;
    one(evaluate(&mut context.builder, &[value], |x| match *derivatives {
        [across, down] => x[0].unary(across).abs() + x[0].unary(down).abs(),
        _ => x[0].unary(derivatives[0]),
    }))
}

/// The IR evaluates whole vectors, so a last step to a lane comes afterwards.
pub(super) fn interpolate(context: &mut Context<'_, '_>, op: Op) -> Result<Value> {
    context.require_stage(&[Stage::Pixel])?;
    let place = Place::operand(context)?;
    require(place.pointer.class == StorageClass::Input, "only an input is interpolated")?;
    require_types(context.types.leaf(place.pointer.pointee)?.scalar == Scalar::F32)?;
    let (root, mut path) = place.handle(context)?;
    let mut operands = Values::from_slice(&[root]);
    match op {
        Op::InterpolateSample => operands.push(context.index()?),
        Op::InterpolateOffset => operands.push(context.value_of(Type::F32.with_lanes(2))?),
        _ => {}
    }
    let builder = &mut context.builder;
    let mut data = builder.module.variables[root.variable().expect("an input is no array of resources")].data;
    let ty = loop {
        if let Data::Leaf { ty, .. } = builder.module.data[data] {
            break ty;
        }
        let step = *path.split_off_first().expect("the path reaches a leaf");
        data =
            builder.module.data.child(data, builder.known(step).unwrap_or(0)).expect("each step was checked");
        operands.push(step);
    };
    let whole = builder.emit(op, ty, &operands, Detail::None);
    Ok(path.first().map_or(whole, |&lane| builder.binary(Op::Extract, whole, lane)))
}

pub(super) fn statement(context: &mut Context<'_, '_>, op: Spirv) -> Result<()> {
    match op {
        Spirv::DemoteToHelperInvocation => {
            context.require_stage(&[Stage::Pixel])?;
            let always = context.builder.bool(true);
            context.builder.effect(Op::Discard, &[always], Detail::None);
        }
        // The resources carry the order.
        Spirv::BeginInvocationInterlockEXT | Spirv::EndInvocationInterlockEXT => {
            context.require_stage(&[Stage::Pixel])?
        }
        Spirv::EmitVertex | Spirv::EndPrimitive | Spirv::EmitStreamVertex | Spirv::EndStreamPrimitive => {
            context.require_stage(&[Stage::Geometry])?;
            let has_stream = matches!(op, Spirv::EmitStreamVertex | Spirv::EndStreamPrimitive);
            let stream = if has_stream { context.constant()? } else { 0 };
            let settings = &mut context.builder.module.settings;
            require(stream < STREAMS, "there is no such stream")?;
            require(
                stream == 0 || settings.output_primitive == Some(Primitive::Point),
                "only points go to several streams",
            )?;
            settings.streams = settings.streams.max(stream as u8 + 1);
            let emits = matches!(op, Spirv::EmitVertex | Spirv::EmitStreamVertex);
            context.builder.effect(if emits { Op::Emit } else { Op::Cut }, &[], Detail::Index(stream));
        }
        Spirv::SetMeshOutputsEXT => {
            context.require_stage(&[Stage::Mesh])?;
            let counts = [context.value_of(Type::I32)?, context.value_of(Type::I32)?];
            context.builder.effect(Op::SetMeshOutputs, &counts, Detail::None);
        }
        _ => return Err(unsupported("this instruction, with these operands,")),
    }
    Ok(())
}

pub(crate) fn dispatch_mesh(context: &mut Context<'_, '_>) -> Result<()> {
    context.require_stage(&[Stage::Amplification])?;
    let mut operands = [
        context.value_of(Type::I32)?,
        context.value_of(Type::I32)?,
        context.value_of(Type::I32)?,
        Value::NONE,
    ];
    if !context.operands.is_empty() {
        operands[3] = Place::operand(context)?.handle(context)?.0;
        let storage =
            operands[3].variable().map(|payload| &context.builder.module.variables[payload].storage);
        if storage != Some(&Storage::Payload) {
            return Err(invalid("the last operand is not the payload"));
        }
    }
    context.builder.effect(Op::DispatchMesh, &operands, Detail::None);
    context.builder.return_values(&[]);
    Ok(())
}
