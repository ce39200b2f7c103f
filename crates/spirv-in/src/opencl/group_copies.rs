//! `async_work_group_copy`. The work-items share the elements out and copy them at once, so waiting is a barrier.

use prismc_base::Result;
use prismc_ir::{Barrier, Builtin, Detail, Hint, Op, Scalar, Type, Values};
use spirv::{Scope, StorageClass};

use super::memory::Pointer;
use super::{layout, pointers, work_items};
use crate::context::Context;
use crate::error::require;
use crate::formula::evaluate;
use crate::interface::integer_input;

/// Gives the event.
pub(super) fn start(context: &mut Context<'_, '_>) -> Result<Values> {
    require(context.constant()? == Scope::Workgroup as u32, "a copy is made by a whole group")?;
    let (target, source) = (Pointer::operand(context)?, Pointer::operand(context)?);
    let (count, stride) = (context.value_of(Type::I64)?, context.value_of(Type::I64)?);
    let (event, size) = (context.aggregate_of(context.result)?, layout::of(context, target.pointee)?.size);

    let builder = &mut context.builder;
    let items = [integer_input(builder, Builtin::GroupIndex), work_items::group_size(builder)];
    let first = builder.convert(Op::UConvert, items[0], Scalar::I64);
    let step = evaluate(builder, &items, |x| x[1].reduce(Op::IMul).convert(Op::UConvert, Scalar::I64));
    let label = builder.begin_loop(Hint::None);
    let index = builder.parameter(Type::I64, Some(first));
    let is_done = builder.binary(Op::UGe, index, count);
    builder.exit_if(is_done, label);
    let [target, source] = [target, source].map(|pointer| {
        let address = evaluate(builder, &[pointer.address, index, stride], |x| {
            x[0] + if pointer.storage == StorageClass::Workgroup { x[1] } else { x[1] * x[2] } * size as i64
        });
        Pointer { address, ..pointer }
    });
    pointers::copy_value(context, target, source)?;
    let next = context.builder.binary(Op::IAdd, index, step);
    context.builder.continue_loop(label, &[next]);
    context.builder.end();
    Ok(event)
}

pub(super) fn wait(context: &mut Context<'_, '_>) {
    let barrier = Barrier::WAIT_GROUP | Barrier::SHARED | Barrier::RESOURCES_IN_GROUP;
    context.builder.effect(Op::Barrier, &[], Detail::Barrier(barrier));
}
