//! Functions that belong to a stage: clipping, interpolation, barriers and streams.

use prismc_base::{Diagnostic, Result, Stage};
use prismc_ir::{Barrier, Detail, Op, Scalar, Type, Value, Values};

use super::{Call, one, tessellation};
use crate::intrinsics::Pipeline;
use crate::lower::Lowering;
use crate::tree::Argument;

pub(super) fn build(cx: &mut Lowering, call: &Call, action: Pipeline) -> Result<Values> {
    let builder = &mut cx.builder;
    match action {
        Pipeline::Interpolate(op) => return Ok(each_row(cx, call, op, call.operands().get(1).copied())),
        Pipeline::InterpolateSnapped => {
            // Only the low four bits count, as a signed number of sixteenths.
            let raised = builder.with_bits(Op::Shl, call.value("offset"), 28);
            let steps = builder.with_bits(Op::SShr, raised, 28);
            let steps = builder.convert(Op::SToF, steps, Scalar::F32);
            let offset = builder.with_float(Op::FMul, steps, 1.0 / 16.0);
            return Ok(each_row(cx, call, Op::InterpolateOffset, Some(offset)));
        }
        Pipeline::NonUniform => return Ok(each_row(cx, call, Op::NonUniform, None)),
        Pipeline::SampleCount => {
            return Ok(one(builder.emit(Op::ImageSamples, Type::I32, &[Value::NONE], Detail::None)));
        }
        Pipeline::SamplePosition => {
            let operands = [Value::NONE, call.value("sample")];
            return Ok(one(builder.emit(
                Op::SamplePosition,
                Type::F32.with_lanes(2),
                &operands,
                Detail::None,
            )));
        }
        Pipeline::Select => {
            let pairs = call.inputs[1].leaves.iter().zip(&call.inputs[2].leaves);
            return Ok(pairs.map(|(&x, &y)| builder.select(call.value("condition"), x, y)).collect());
        }
        Pipeline::Clip => {
            for &row in &call.inputs[0].leaves {
                let negative = builder.with_float(Op::FLt, row, 0.0);
                let condition = builder.unary(Op::Any, negative);
                builder.effect(Op::Discard, &[condition], Detail::None);
            }
        }
        Pipeline::Synchronize(barrier) => builder.effect(Op::Barrier, &[], Detail::Barrier(barrier)),
        Pipeline::SynchronizeByFlags => synchronize(cx, call)?,
        Pipeline::Emit => cx.append(call.object().0, call.object().1.element, &call.inputs[0].leaves)?,
        Pipeline::Cut => cx.restart_strip(call.object().0)?,
        Pipeline::TessellationFactors(kind) => tessellation::process(cx, call, kind)?,
        Pipeline::Message => {
            let message = format!("`{}` prints nothing: messages to a debug layer are left out", call.name());
            cx.diagnostics.report(Diagnostic::warning(call.span, message));
        }
        Pipeline::DispatchMesh => unreachable!("its payload is never evaluated"),
    }
    Ok(Values::new())
}

fn each_row(cx: &mut Lowering, call: &Call, op: Op, second: Option<Value>) -> Values {
    let row = |&row: &Value| cx.builder.apply(op, &[row].into_iter().chain(second).collect::<Values>());
    call.inputs[0].leaves.iter().map(row).collect()
}

fn synchronize(cx: &mut Lowering, call: &Call) -> Result<()> {
    const UAV_MEMORY: u32 = 1;
    const GROUP_SHARED_MEMORY: u32 = 2;
    const GROUP_SYNC: u32 = 1;
    const GROUP_SCOPE: u32 = 2;
    const DEVICE_SCOPE: u32 = 4;
    let memory = if call.input("memory").is_some() { call.constant(cx, "memory")? } else { UAV_MEMORY };
    let semantics = call.constant(cx, "semantics")?;
    let has_groups = matches!(cx.dialect.profile.stage, Stage::Compute | Stage::Amplification | Stage::Mesh);
    if !has_groups && semantics & (GROUP_SYNC | GROUP_SCOPE) != 0 {
        return Err(Diagnostic::error(call.span, "this stage has no thread groups to synchronize"));
    }
    let mut barrier = Barrier::empty();
    barrier.set(Barrier::WAIT_GROUP, semantics & GROUP_SYNC != 0);
    barrier.set(Barrier::SHARED, has_groups && memory & GROUP_SHARED_MEMORY != 0);
    if memory & UAV_MEMORY != 0 && semantics & (GROUP_SCOPE | DEVICE_SCOPE) != 0 {
        barrier |=
            if semantics & DEVICE_SCOPE != 0 { Barrier::RESOURCES } else { Barrier::RESOURCES_IN_GROUP };
    }
    if !barrier.is_empty() {
        cx.builder.effect(Op::Barrier, &[], Detail::Barrier(barrier));
    }
    Ok(())
}

pub(super) fn dispatch_mesh(cx: &mut Lowering, arguments: &[Argument]) -> Result<Values> {
    let (payload, counts) = arguments.split_last().expect("the signature ends with the payload");
    let mut operands: Values = counts.iter().map(|count| cx.leaf(count.value)).collect::<Result<_>>()?;
    operands.push(cx.payload(payload.value)?);
    cx.builder.effect(Op::DispatchMesh, &operands, Detail::None);
    Ok(Values::new())
}
