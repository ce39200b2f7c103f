//! OpenCL kernels, as Vulkan compute shaders. `docs/opencl.md` says what an application sees.
//!
//! Blocks, phis, calls and scalar arithmetic are read as in a shader. These modules hold what differs:
//!
//! | OpenCL | IR | Module |
//! |---|---|---|
//! | A vector of 2 to 16 | One leaf for each lane | `vectors` |
//! | Any pointer | A 64-bit integer | `pointers`, `layout` |
//! | A `global` pointer's value | A device address | `memory` |
//! | Another pointer's value | An offset into an *arena*: one array for all the variables that it may point to | `tracing`, `arenas` |
//! | The kernel's parameters | Push constants, or a buffer | `arguments`, `work_items` |
//! | A copy by the whole group | A loop, and a barrier | `group_copies` |
//! | OpenCL.std, and the conversions | Formulas | `library`, `conversions` |

mod arenas;
mod arguments;
mod conversions;
mod declarations;
mod group_copies;
mod layout;
mod library;
mod memory;
mod pointers;
mod tracing;
mod vectors;
mod work_items;

use prismc_base::Result;
use prismc_ir::{Flags, Values};
use rustc_hash::FxHashSet;
use spirv::Op;

use crate::binary::Id;
use crate::context::Context;
use crate::error::{invalid, unsupported};
use crate::{calls, lift};

/// OpenCL keeps every operation as written. What it leaves undefined is what SPIR-V does.
const FLAGS: Flags = Flags::UNCHECKED.union(Flags::PRECISE);

#[derive(Default)]
pub(crate) struct Kernel {
    layouts: layout::Layouts,
    arenas: arenas::Arenas,
    /// The loaded work-item vectors that hold sizes, and so count as 1 past their end.
    sizes: FxHashSet<Id>,
}

pub(crate) fn lift_kernel(context: &mut Context<'_, '_>) -> Result<()> {
    let name = context.entry.name.as_str();
    translate(context).map_err(|mut error| {
        error.message = format!("in the kernel `{name}`, {}", error.message);
        error
    })
}

fn translate(context: &mut Context<'_, '_>) -> Result<()> {
    context.builder.flags = FLAGS;
    context.builder.module.settings.keeps_special_floats = true;
    declarations::declare_types(context)?;
    let trace = tracing::trace(context)?;
    work_items::read_modes(context)?;
    let arguments = arguments::Arguments::new(context)?;
    context.kernel.arenas = arenas::Arenas::new(context, trace.classes, &arguments.local_sizes())?;
    declarations::declare_values(context, &trace.globals, arguments.block)?;
    let values = arguments.load(context)?;
    calls::lift_entry_point(context, values)
}

/// Lifts the current instruction of a block.
pub(crate) fn instruction(context: &mut Context<'_, '_>, op: Op) -> Result<()> {
    context.builder.flags = FLAGS;
    match op {
        Op::Store => pointers::store(context),
        Op::CopyMemory | Op::CopyMemorySized => pointers::copy(context, op),
        Op::AtomicStore => pointers::atomic(context, op).map(drop),
        Op::ControlBarrier | Op::MemoryBarrier => lift::atomics::barrier(context, op),
        Op::GroupWaitEvents => {
            group_copies::wait(context);
            Ok(())
        }
        Op::LifetimeStart | Op::LifetimeStop | Op::AssumeTrueKHR => Ok(()),
        _ if !context.operands.0.first().is_some_and(|&ty| context.types.knows(ty)) => {
            Err(unsupported("this instruction"))
        }
        _ => define(context, op),
    }
}

fn define(context: &mut Context<'_, '_>, op: Op) -> Result<()> {
    let [result, id] = context.operands.words()?;
    context.result = result;
    context.types.shape(result)?;
    let leaves = match op {
        Op::Variable => declarations::declare_variable(context, id)?,
        Op::Load => pointers::load(context, id)?,
        Op::GroupAsyncCopy => group_copies::start(context)?,
        Op::FunctionCall => arguments::call(context)?,
        Op::ExtInst if lift::is_non_semantic(context) => return Ok(()),
        Op::ExtInst => match context.sections.imports.get(&context.operands.word()?) {
            Some(set) if set == "OpenCL.std" => library::lift(context)?,
            _ => return Err(invalid("the instruction set is not OpenCL.std")),
        },
        _ if lift::atomics::Atomic::is_atomic(op) => Values::from_slice(&[pointers::atomic(context, op)?]),
        _ => compute(context, op, id)?,
    };
    context.define(id, leaves)
}

/// An op whose result depends on its operands alone.
fn compute(context: &mut Context<'_, '_>, op: Op, id: Id) -> Result<Values> {
    if let Some(address) = pointers::compute(context, op)? {
        return Ok(Values::from_slice(&[address]));
    }
    if let Some(leaves) = vectors::compute(context, op)? {
        return Ok(leaves);
    }
    vectors::each_lane(context, &|context| match conversions::convert(context, op, id)? {
        Some(value) => Ok(value),
        None => library::core(context, op),
    })
}
