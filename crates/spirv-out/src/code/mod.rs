//! Writes a function's instructions, in order.

mod arithmetic;
mod atomics;
mod control;
mod images;
mod lanes;
mod memory;
mod pixels;
mod primitives;
mod rays;
mod samples;
mod system_values;
mod waves;
mod words;

use prismc_base::{Diagnostic, Result};
use prismc_ir::{Detail, Effect, FunctionId, Instruction, Op, ResourceUse, Value};

use crate::binary::Id;
use crate::writer::Writer;
pub(crate) use arithmetic::core_op;
pub(crate) use atomics::barrier;
pub(crate) use control::{Ending, begin_guard, write_held_ending};
pub use samples::RASTERIZER_SAMPLES_ID;

/// Stands for the id of an instruction that has no value.
const NO_VALUE: Id = 0;

pub(crate) fn write_function(writer: &mut Writer<'_>, function: FunctionId, ending: Ending) -> Result<()> {
    let function = &writer.module.functions[function];
    writer.function = function;
    writer.values = vec![NO_VALUE; function.instructions.len()];
    let mut flow = control::Flow::new(function, ending);
    let absorbed = lanes::absorbed_splats(writer);
    let mut statuses = images::Statuses::default();
    let mut index = 0;
    while let Some(instruction) = function.instructions.get(index) {
        if !instruction.op.divides_construct() && instruction.op != Op::End {
            writer.move_to(instruction.position);
        }
        if matches!(instruction.op.effect(), Effect::Structure | Effect::Terminator) {
            index = flow.write(writer, index);
            continue;
        }
        if !absorbed[index] {
            writer.values[index] = write_instruction(writer, instruction, &flow, &mut statuses)?;
        }
        index += 1;
    }
    Ok(())
}

fn write_instruction(
    writer: &mut Writer<'_>,
    instruction: &Instruction,
    flow: &control::Flow,
    statuses: &mut images::Statuses,
) -> Result<Id> {
    let operands = writer.function.operands(instruction);
    Ok(match instruction.op {
        // An element is picked where it is used.
        Op::Element | Op::Nop | Op::Declare => NO_VALUE,
        Op::Shuffle => lanes::shuffle(writer, instruction, operands),
        Op::Load => memory::load(writer, instruction)?,
        Op::Store => memory::store(writer, instruction).map(|()| NO_VALUE)?,
        Op::BufferLength => memory::length(writer, operands[0])?,
        Op::LoadAddress | Op::StoreAddress => memory::through_address(writer, instruction, operands),
        Op::Atomic | Op::AtomicAddress => atomics::atomic(writer, instruction, operands)?,
        Op::CounterIncrement | Op::CounterDecrement => atomics::counter(writer, instruction.op, operands[0]),
        Op::Barrier => {
            let Detail::Barrier(what) = instruction.detail else { unreachable!("a barrier has its detail") };
            barrier(&mut writer.out, what, writer.module.profile.stage);
            NO_VALUE
        }
        Op::Sample | Op::SampleLevel | Op::SampleGradient | Op::Gather => {
            images::sample(writer, instruction, operands, statuses)?
        }
        Op::ImageLoad => images::load(writer, instruction, operands, statuses),
        Op::ImageStore => images::store(writer, operands),
        Op::Status => statuses.of(writer, operands[0])?,
        Op::QueryLevel | Op::ImageSize | Op::ImageLevels | Op::IsResident => {
            images::query(writer, instruction, operands)?
        }
        Op::ImageSamples => samples::count(writer, operands[0]),
        Op::SamplePosition => samples::position(writer, operands[0], operands[1]),
        Op::Ddx | Op::Ddy | Op::DdxCoarse | Op::DdyCoarse | Op::DdxFine | Op::DdyFine => {
            pixels::derivative(writer, instruction.op, operands[0])?
        }
        Op::InterpolateCentroid | Op::InterpolateSample | Op::InterpolateOffset | Op::AttributeAtVertex => {
            pixels::interpolate(writer, instruction, operands)?
        }
        Op::Discard => pixels::discard(writer, operands[0], flow.is_between_trips()),
        Op::IsHelper => pixels::is_helper(writer),
        Op::Emit | Op::Cut | Op::SetMeshOutputs | Op::DispatchMesh => {
            primitives::write(writer, instruction, operands)
        }
        Op::RayTrace | Op::RayProceed | Op::RayAbort | Op::RayCommit | Op::RayGet => {
            rays::write(writer, instruction, operands)
        }
        op if op.effect() == Effect::Convergent => waves::write(writer, instruction, operands)?,
        op => arithmetic::write(writer, instruction, operands)
            .ok_or_else(|| Diagnostic::internal(format!("the passes left a `{}`", op.name())))?,
    })
}

fn traced(writer: &Writer<'_>, handle: Value) -> ResourceUse {
    writer.function.resource(handle).expect("after the passes, every handle traces")
}

fn index_detail(instruction: &Instruction) -> u32 {
    if let Detail::Index(index) = instruction.detail { index } else { 0 }
}
