//! Types, constants and variables.

use prismc_base::{Cause, Result};
use prismc_ir::{Detail, Flags, Storage, Type, Value, Values};
use smallvec::smallvec;
use spirv::{Decoration, Op, StorageClass};

use crate::binary::Id;
use crate::context::Context;
use crate::error::{invalid, require, require_types, unsupported};
use crate::interface::{self, GROUP_STAGES};
use crate::lengths::Length;
use crate::lift;
use crate::pointers::{Place, Root};
use crate::types::Shape;

/// Declares all that stands before the functions, and reads the entry point's settings.
pub(crate) fn declare(context: &mut Context<'_, '_>) -> Result<()> {
    context.builder.flags = Flags::UNCHECKED;
    for &instruction in &context.sections.globals {
        context.begin(instruction)?;
        let is_type = is_type(instruction.op);
        let declared = if is_type { declare_type(context) } else { declare_value(context) };
        match (declared, instruction.operands.0) {
            (Ok(()), _) => {}
            (Err(error), &[id, ..]) if error.cause == Cause::Unsupported && is_type => {
                context.types.fail(id, error)
            }
            (Err(error), &[first, id, ..])
                if error.cause == Cause::Unsupported && context.types.knows(first) =>
            {
                context.values.fail(id, error)
            }
            (Err(error), _) => return Err(error),
        }
    }
    interface::read_settings(context)
}

fn is_type(op: Op) -> bool {
    (Op::TypeVoid..=Op::TypeForwardPointer).contains(&op)
        && !(Op::TypeEvent..=Op::TypePipe).contains(&op)
        && op != Op::TypeOpaque
        || matches!(op, Op::TypeAccelerationStructureKHR | Op::TypeRayQueryKHR)
}

fn declare_type(context: &mut Context<'_, '_>) -> Result<()> {
    let (op, id) = (context.instruction.op, context.operands.word()?);
    let shape = if op == Op::TypeArray {
        let element = context.operands.word()?;
        let length = context.index()?;
        let Length { default: length, steps } = Length::of(&mut context.builder, length)?;
        require(length > 0 && length <= i32::MAX as u32, "an array's length is positive")?;
        context.types.specialized.extend((!steps.is_empty()).then_some((id, steps)));
        Shape::Array { element, length }
    } else {
        context.types.read(op, id, &mut context.operands, context.annotations)?
    };
    context.types.declare(id, shape)
}

pub(crate) fn declare_value(context: &mut Context<'_, '_>) -> Result<()> {
    let op = context.instruction.op;
    let [result, id] = context.operands.words()?;
    context.result = result;
    let leaves = match op {
        Op::Variable => return declare_variable(context, id),
        Op::ExtInst => return lift::require_non_semantic(context),
        Op::ConstantTrue | Op::ConstantFalse | Op::Constant => smallvec![scalar(context)?],
        Op::SpecConstantTrue | Op::SpecConstantFalse | Op::SpecConstant => {
            smallvec![specialization(context, id)?]
        }
        Op::ConstantNull => null(context)?,
        Op::ConstantComposite | Op::SpecConstantComposite => lift::compute(context, Op::CompositeConstruct)?,
        Op::Undef => lift::compute(context, op)?,
        Op::SpecConstantOp => {
            let op = context.operands.named("opcode", Op::from_u32)?;
            lift::compute(context, op)?
        }
        _ => return Err(unsupported("this instruction, outside a function,")),
    };
    context.define(id, leaves)
}

fn scalar(context: &mut Context<'_, '_>) -> Result<Value> {
    let (op, ty) = (context.instruction.op, context.result_type()?);
    let is_number = matches!(op, Op::Constant | Op::SpecConstant);
    require_types(ty.lanes == 1 && is_number == (ty != Type::BOOL))?;
    let truth = matches!(op, Op::ConstantTrue | Op::SpecConstantTrue);
    let bits = if is_number { context.operands.literal(ty.scalar.bits())? } else { truth.into() };
    Ok(context.builder.bits(ty, bits))
}

fn specialization(context: &mut Context<'_, '_>, id: Id) -> Result<Value> {
    let default = scalar(context)?;
    let Some(number) = context.annotations.get(id, Decoration::SpecId) else { return Ok(default) };
    let (data, name) = (interface::plain_data(context, context.result)?, context.annotations.name(id));
    let variable =
        context.builder.module.add_variable(name, data, Storage::Specialization { id: number, default });
    Ok(context.builder.load(default.ty(), variable, &[]))
}

pub(crate) fn null(context: &mut Context<'_, '_>) -> Result<Values> {
    let types = context.leaf_types(context.result)?;
    require(!types.contains(&Type::HANDLE), "no resource is null")?;
    Ok(types.into_iter().map(|ty| context.builder.zero(ty)).collect())
}

/// Declares a variable, in a function or outside, and stores its initializer.
pub(crate) fn declare_variable(context: &mut Context<'_, '_>, id: Id) -> Result<()> {
    let Shape::Pointer { class, pointee } = context.types.shape(context.result)? else {
        return Err(invalid("the type of a variable is a pointer"));
    };
    require(context.operands.word()? == class as u32, "the storage class is not that of the type")?;
    let is_in_function = context.values.scope.is_some();
    require(is_in_function == (class == StorageClass::Function), "the storage class doesn't fit the place")?;
    let has_initializer = !context.operands.is_empty();
    let root = match class {
        StorageClass::Function | StorageClass::Private => own_variable(context, id, pointee)?,
        StorageClass::Output => interface::declare_varying(context, id, class, pointee)?,
        _ if has_initializer => return Err(unsupported(format_args!("an initializer in {class:?} storage"))),
        StorageClass::Input => interface::declare_varying(context, id, class, pointee)?,
        StorageClass::Workgroup | StorageClass::TaskPayloadWorkgroupEXT => {
            let stages = if class == StorageClass::Workgroup { GROUP_STAGES } else { &GROUP_STAGES[1..] };
            context
                .require_stage(stages)
                .map_err(|_| unsupported(format_args!("{class:?} storage in this stage")))?;
            let storage = if class == StorageClass::Workgroup { Storage::Shared } else { Storage::Payload };
            let data = interface::plain_data(context, pointee)?;
            Root::Variable(context.builder.module.add_variable(context.annotations.name(id), data, storage))
        }
        _ => Root::Variable(interface::declare_resource(context, id, class, pointee)?),
    };
    let (ty, place) = (context.result, Place::new(root, class, pointee));
    if has_initializer {
        let leaves = context.aggregate_of(pointee)?;
        place.store(context, &leaves)?;
    }
    context.values.define(&mut context.builder, (ty, id), place.path, Some(place.pointer))
}

/// A variable that only one invocation sees. All code ends up in one function, so a private one is a local too.
fn own_variable(context: &mut Context<'_, '_>, id: Id, pointee: Id) -> Result<Root> {
    let name = context.name(id)?;
    if context.types.shape(pointee)? == Shape::RayQuery {
        let module = &mut context.builder.module;
        let data = module.data.intern(prismc_ir::Data::Opaque);
        return Ok(Root::Variable(module.add_variable(name, data, Storage::RayQuery)));
    }
    let data = interface::own_data(context, pointee)?;
    let is_typed = |&value: &Id| context.values.announced(value).is_some_and(|found| found.ty == pointee);
    let constant =
        context.tables.only_value(id).filter(is_typed).and_then(|value| context.values.constant(value));
    if let Some(leaves) = constant.map(<[Value]>::to_vec) {
        context.spend(leaves.len())?;
        return Ok(Root::Table(context.builder.module.add_variable(name, data, Storage::Table(leaves))));
    }
    let variable = context.builder.module.add_variable(name, data, Storage::Local);
    context.builder.effect(prismc_ir::Op::Declare, &[variable.into()], Detail::None);
    Ok(Root::Variable(variable))
}
