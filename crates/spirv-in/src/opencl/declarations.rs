//! Types, constants and variables.
//!
//! The address of a variable is known only once pointers are traced, and tracing needs the types. So types and the
//! numbers that size them come first, and then the other globals that the kernel reaches.

use prismc_base::{Cause, Result};
use prismc_ir::{Type, Values, VariableId};
use rustc_hash::FxHashSet;
use spirv::{Decoration, Op, StorageClass};

use super::memory::Pointer;
use super::{arenas, layout, pointers, vectors, work_items};
use crate::binary::Id;
use crate::context::Context;
use crate::error::{invalid, require, unsupported};
use crate::types::Shape;
use crate::{globals, lift};

pub(super) fn is_type(op: Op) -> bool {
    (Op::TypeVoid..=Op::TypeForwardPointer).contains(&op)
}

fn is_number(op: Op) -> bool {
    matches!(op, Op::ConstantTrue | Op::ConstantFalse | Op::Constant)
}

pub(super) fn declare_types(context: &mut Context<'_, '_>) -> Result<()> {
    for &instruction in
        context.sections.globals.iter().filter(|global| is_type(global.op) || is_number(global.op))
    {
        context.begin(instruction)?;
        if is_number(instruction.op) {
            globals::declare_value(context)?;
            continue;
        }
        let id = context.operands.word()?;
        match declare_type(context, id) {
            // Another kernel may use what this one doesn't.
            Err(error) if error.cause != Cause::Input => context.types.fail(id, error),
            declared => declared?,
        }
    }
    Ok(())
}

fn declare_type(context: &mut Context<'_, '_>, id: Id) -> Result<()> {
    let shape = match context.instruction.op {
        Op::TypeVector => {
            let [component, count] = context.operands.words()?;
            let is_scalar = matches!(context.types.shape(component)?, Shape::Leaf { .. });
            require(is_scalar && matches!(count, 2..=4 | 8 | 16), "a vector is 2, 3, 4, 8 or 16 scalars")?;
            Shape::Lanes { component, count }
        }
        Op::TypeArray => {
            let (element, length) = (context.operands.word()?, context.constant()?);
            require(length > 0, "an array's length is positive")?;
            Shape::Array { element, length }
        }
        Op::TypeImage | Op::TypeSampledImage => return Err(unsupported("an image")),
        Op::TypeSampler => return Err(unsupported("a sampler")),
        Op::TypePipe | Op::TypeReserveId => return Err(unsupported("a pipe")),
        // An event says nothing, but takes the room of a pointer.
        Op::TypeEvent => Shape::Leaf { ty: Type::I64, signed: false, component: id },
        Op::TypeDeviceEvent | Op::TypeQueue => return Err(unsupported("enqueuing from the device")),
        Op::TypeOpaque | Op::TypeMatrix | Op::TypeRuntimeArray => {
            return Err(unsupported("a type without a size"));
        }
        op => context.types.read(op, id, &mut context.operands, context.annotations)?,
    };
    let layout = layout::compute(context, id, shape)?;
    context.types.declare(id, shape)?;
    context.kernel.layouts.extend(layout.map(|layout| (id, layout)));
    Ok(())
}

/// `arguments` is the block of the kernel's arguments.
pub(super) fn declare_values(
    context: &mut Context<'_, '_>,
    reached: &FxHashSet<Id>,
    arguments: VariableId,
) -> Result<()> {
    for &instruction in
        context.sections.globals.iter().filter(|global| !is_type(global.op) && !is_number(global.op))
    {
        let Some(&[result, id]) = instruction.operands.0.first_chunk().filter(|[_, id]| reached.contains(id))
        else {
            continue;
        };
        context.begin(instruction)?;
        context.operands.words::<2>()?;
        context.result = result;
        let leaves = match instruction.op {
            Op::ExtInst => {
                lift::require_non_semantic(context)?;
                continue;
            }
            Op::Variable if context.annotations.has(id, Decoration::BuiltIn) => {
                let (address, leaves) =
                    (declare_variable(context, id)?, work_items::builtin(context, id, arguments)?);
                let pointer = Pointer::new(context, (result, id), address[0])?;
                pointers::store_value(context, pointer, &leaves)?;
                address
            }
            Op::Variable => declare_variable(context, id)?,
            Op::ConstantNull => globals::null(context)?,
            Op::ConstantComposite | Op::SpecConstantComposite => vectors::construct(context)?,
            Op::Undef => lift::compute(context, Op::Undef)?,
            Op::SpecConstantOp => {
                let op = context.operands.named("opcode", Op::from_u32)?;
                super::compute(context, op, id)?
            }
            _ => return Err(unsupported("this instruction, outside a function,")),
        };
        context.define(id, leaves)?;
    }
    Ok(())
}

/// Gives the variable's address, and stores its initializer.
pub(super) fn declare_variable(context: &mut Context<'_, '_>, id: Id) -> Result<Values> {
    let address = arenas::begin_variable(context, id)?;
    let pointer = Pointer::new(context, (context.result, id), address)?;
    require(context.operands.word()? == pointer.storage as u32, "the storage class is not that of the type")?;
    let is_in_function = context.values.scope.is_some();
    require(
        is_in_function == (pointer.storage == StorageClass::Function),
        "the storage class doesn't fit the place",
    )?;
    if context.operands.is_empty() {
        return match pointer.storage {
            StorageClass::UniformConstant => {
                Err(invalid(format!("`{}` is not defined in this module", context.annotations.name(id))))
            }
            _ => Ok(Values::from_slice(&[address])),
        };
    }
    let leaves = context.aggregate_of(pointer.pointee)?;
    match pointer.storage {
        StorageClass::UniformConstant => arenas::fill_table(context, pointer, &leaves)?,
        _ if leaves.iter().all(|&leaf| context.builder.is_undefined(leaf)) => {}
        StorageClass::Function => pointers::store_value(context, pointer, &leaves)?,
        other => return Err(unsupported(format_args!("an initializer in {other:?} storage"))),
    }
    Ok(Values::from_slice(&[address]))
}
