//! The size of a group, and the values of the work-item functions.

use prismc_base::Result;
use prismc_ir::{Builder, Builtin, Op, Storage, Type, Value, Values, VariableId};
use spirv::{BuiltIn, Decoration, ExecutionMode as Mode};

use super::arguments::{DIMENSIONS_MEMBER, OFFSET_MEMBER};
use crate::binary::Id;
use crate::context::Context;
use crate::error::{invalid, require, require_types, unsupported};
use crate::formula::evaluate;
use crate::interface::integer_input;
use crate::types::Shape;

/// The specialization constants of the three axes.
pub(super) const GROUP_SIZE_IDS: [u32; 3] = [0, 1, 2];

const TRIPLE: Type = Type::I32.with_lanes(3);

/// A required size is fixed. Any other is a specialization constant, and a hint is its default.
pub(super) fn read_modes(context: &mut Context<'_, '_>) -> Result<()> {
    let (mut required, mut hint) = (None, [1; 3]);
    for &instruction in &context.entry.modes {
        context.begin(instruction)?;
        context.operands.word()?;
        match context.operands.named("execution mode", Mode::from_u32)? {
            Mode::LocalSize => required = Some(context.operands.words()?),
            Mode::LocalSizeHint => hint = context.operands.words()?,
            Mode::VecTypeHint | Mode::ContractionOff => {}
            mode => return Err(unsupported(format_args!("the execution mode {mode:?}"))),
        }
    }
    let settings = &mut context.builder.module.settings;
    settings.group_size = required.unwrap_or(hint);
    settings.group_size_ids = GROUP_SIZE_IDS.map(|id| required.is_none().then_some(id));
    require(!settings.group_size.contains(&0), "the size of the group is zero")?;
    // Reflection lists the constants whether or not the code reads them.
    group_size(&mut context.builder);
    context.begin(context.entry.instruction)
}

/// A number that the application sets when it makes the pipeline.
pub(super) fn specialization(builder: &mut Builder<'_>, name: &str, id: u32, default: u32) -> Value {
    let storage = Storage::Specialization { id, default: builder.u32(default) };
    let known = builder
        .module
        .variables
        .iter()
        .find(|(_, variable)| variable.storage == storage)
        .map(|(known, _)| known);
    let data = builder.module.data.leaf(Type::I32);
    let variable = known.unwrap_or_else(|| builder.module.add_variable(name, data, storage));
    builder.load(Type::I32, variable, &[])
}

pub(super) fn group_size(builder: &mut Builder<'_>) -> Value {
    let (sizes, ids) = (builder.module.settings.group_size, builder.module.settings.group_size_ids);
    let lanes = [0, 1, 2].map(|axis| match ids[axis] {
        Some(id) => {
            specialization(builder, ["local_size_x", "local_size_y", "local_size_z"][axis], id, sizes[axis])
        }
        None => builder.u32(sizes[axis]),
    });
    builder.concatenate(&lanes)
}

fn meaning(context: &Context<'_, '_>, variable: Id) -> Option<BuiltIn> {
    context.annotations.get(variable, Decoration::BuiltIn).and_then(BuiltIn::from_u32)
}

pub(super) fn is_size(context: &Context<'_, '_>, variable: Id) -> bool {
    use BuiltIn::*;
    matches!(
        meaning(context, variable),
        Some(GlobalSize | WorkgroupSize | EnqueuedWorkgroupSize | NumWorkgroups)
    )
}

/// What the built-in variable that is being declared holds.
pub(super) fn builtin(context: &mut Context<'_, '_>, variable: Id, arguments: VariableId) -> Result<Values> {
    let builtin = meaning(context, variable).ok_or_else(|| unsupported("this built-in"))?;
    let value = compute(&mut context.builder, builtin, arguments)?;
    let Shape::Pointer { pointee, .. } = context.types.shape(context.result)? else {
        return Err(invalid("the type of a variable is a pointer"));
    };
    let types = context.leaf_types(pointee)?;
    require_types(types.len() == value.ty().lanes.into() && types.iter().all(|ty| ty.scalar.is_integer()))?;
    let lane = |(lane, ty): (u8, Type)| {
        evaluate(&mut context.builder, &[value], |x| x[0].lane(lane).convert(Op::UConvert, ty.scalar))
    };
    Ok((0..).zip(types).map(lane).collect())
}

fn compute(builder: &mut Builder<'_>, builtin: BuiltIn, arguments: VariableId) -> Result<Value> {
    let input = |builder: &mut Builder<'_>, builtin| {
        let variable = builder.module.builtin_input(builtin, TRIPLE);
        builder.load(TRIPLE, variable, &[])
    };
    let member = |builder: &mut Builder<'_>, member, ty| {
        let member = builder.u32(member);
        builder.load(ty, arguments, &[member])
    };
    let wide = |builder: &mut Builder<'_>, value| builder.convert(Op::UConvert, value, Type::I64.scalar);
    Ok(match builtin {
        BuiltIn::LocalInvocationId => input(builder, Builtin::GroupThreadId),
        BuiltIn::WorkgroupId => input(builder, Builtin::GroupId),
        BuiltIn::NumWorkgroups => input(builder, Builtin::GroupCount),
        BuiltIn::LocalInvocationIndex => integer_input(builder, Builtin::GroupIndex),
        BuiltIn::WorkgroupSize | BuiltIn::EnqueuedWorkgroupSize => group_size(builder),
        BuiltIn::GlobalOffset => member(builder, OFFSET_MEMBER, TRIPLE),
        BuiltIn::WorkDim => member(builder, DIMENSIONS_MEMBER, Type::I32),
        BuiltIn::GlobalInvocationId => {
            let parts = [input(builder, Builtin::DispatchThreadId), member(builder, OFFSET_MEMBER, TRIPLE)]
                .map(|part| wide(builder, part));
            builder.apply(Op::IAdd, &parts)
        }
        BuiltIn::GlobalSize => {
            let parts =
                [input(builder, Builtin::GroupCount), group_size(builder)].map(|part| wide(builder, part));
            builder.apply(Op::IMul, &parts)
        }
        BuiltIn::GlobalLinearId => {
            let (id, size) = (
                input(builder, Builtin::DispatchThreadId),
                compute(builder, BuiltIn::GlobalSize, arguments)?,
            );
            let id = wide(builder, id);
            evaluate(builder, &[id, size], |x| {
                (x[0].lane(2) * x[1].lane(1) + x[0].lane(1)) * x[1].lane(0) + x[0].lane(0)
            })
        }
        _ => return Err(unsupported(format_args!("the built-in {builtin:?}"))),
    })
}
