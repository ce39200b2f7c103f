//! Operations that steer the pipeline: barriers, discards, streams and meshes.

use prismc_base::{Result, Stage};
use prismc_ir::{Barrier, Builtin, Detail, Op, Primitive, Rate, Storage, Type, Varying};

use super::handles::Bound;
use crate::error::require;
use crate::lift::Lifter;
use crate::llvm::{self, Numeric, Opcode, ValueId};

const DISPATCH_MESH: u64 = 173;
const DISPATCHED_PAYLOAD: usize = 4;

/// The bits of the memory types of model 6.8.
const RESOURCE_MEMORY: u64 = 1;
const SHARED_MEMORY: u64 = 2;

pub(super) fn barrier(call: &mut Lifter<'_, '_>) -> Result<()> {
    const MODES: [Barrier; 4] =
        [Barrier::WAIT_GROUP, Barrier::RESOURCES, Barrier::RESOURCES_IN_GROUP, Barrier::SHARED];
    let mode = call.constant(1)?;
    synchronize(
        call,
        MODES.into_iter().zip(0..).filter(|(_, bit)| mode >> bit & 1 == 1).map(|(flag, _)| flag).collect(),
    )
}

pub(super) fn barrier_by_type(call: &mut Lifter<'_, '_>) -> Result<()> {
    scoped_barrier(call, call.constant(1)?)
}

pub(super) fn barrier_by_handle(call: &mut Lifter<'_, '_>) -> Result<()> {
    Bound::of(call, 1)?;
    scoped_barrier(call, RESOURCE_MEMORY)
}

fn scoped_barrier(call: &mut Lifter<'_, '_>, memory: u64) -> Result<()> {
    const GROUP_SYNC: u64 = 1;
    const DEVICE_SCOPE: u64 = 4;
    let (semantics, mut barrier) = (call.constant(2)?, Barrier::empty());
    let resources =
        if semantics & DEVICE_SCOPE == 0 { Barrier::RESOURCES_IN_GROUP } else { Barrier::RESOURCES };
    barrier.set(Barrier::WAIT_GROUP, semantics & GROUP_SYNC != 0);
    barrier.set(Barrier::SHARED, memory & SHARED_MEMORY != 0);
    barrier.set(resources, memory & RESOURCE_MEMORY != 0);
    synchronize(call, barrier)
}

/// In a stage without groups, only the order of accesses to resources is left.
fn synchronize(call: &mut Lifter<'_, '_>, mut barrier: Barrier) -> Result<()> {
    if !call.has_groups() {
        require(!barrier.contains(Barrier::WAIT_GROUP), "this stage has no group to wait for")?;
        let orders_resources = barrier.intersects(Barrier::RESOURCES | Barrier::RESOURCES_IN_GROUP);
        barrier = if orders_resources { Barrier::RESOURCES } else { Barrier::empty() };
    }
    if !barrier.is_empty() {
        call.builder.effect(Op::Barrier, &[], Detail::Barrier(barrier));
    }
    Ok(())
}

pub(super) fn discard(call: &mut Lifter<'_, '_>) -> Result<()> {
    let condition = call.typed(1, Numeric::BOOL)?;
    call.builder.effect(Op::Discard, &[condition], Detail::None);
    Ok(())
}

pub(super) fn stream(call: &mut Lifter<'_, '_>, ops: &[Op]) -> Result<()> {
    let stream = call.constant(1)?;
    require(stream < call.builder.module.settings.streams.into(), "no such stream is declared")?;
    ops.iter().for_each(|&op| call.builder.effect(op, &[], Detail::Index(stream as u32)));
    Ok(())
}

pub(super) fn set_mesh_counts(call: &mut Lifter<'_, '_>) -> Result<()> {
    let counts = [call.word(1)?, call.word(2)?];
    call.builder.effect(Op::SetMeshOutputs, &counts, Detail::None);
    Ok(())
}

pub(super) fn emit_indices(call: &mut Lifter<'_, '_>) -> Result<()> {
    let corners = if call.builder.module.settings.output_primitive == Some(Primitive::Line) { 2 } else { 3 };
    let (primitive, indices) = (call.word(1)?, call.vector(2, corners, Numeric::I32)?);
    let module = &mut *call.builder.module;
    let variable = *call.shader.interface.mesh_indices.get_or_insert_with(|| {
        let varying =
            Varying { builtin: Some(Builtin::PrimitiveIndices), rate: Rate::Primitive, ..Varying::default() };
        let leaf = module.data.leaf(Type::I32.with_lanes(corners));
        let data = module.data.array(leaf, module.settings.output_primitives.max(1));
        module.add_variable("out.indices", data, Storage::Output(Box::new(varying)))
    });
    call.builder.store(variable, &[primitive], indices);
    Ok(())
}

pub(super) fn dispatch_mesh(call: &mut Lifter<'_, '_>) -> Result<()> {
    let operands = [call.word(1)?, call.word(2)?, call.word(3)?, call.payload(DISPATCHED_PAYLOAD)?];
    call.builder.effect(Op::DispatchMesh, &operands, Detail::None);
    Ok(())
}

/// The pointer that an amplification shader hands to its mesh shaders.
pub(crate) fn dispatched_payload(source: &llvm::Module, stage: Stage) -> Option<ValueId> {
    let bodies = source
        .functions
        .values()
        .filter(|_| stage == Stage::Amplification)
        .filter_map(|function| function.body.as_ref());
    let calls = bodies
        .flat_map(|body| &body.instructions)
        .filter(|instruction| matches!(instruction.opcode, Opcode::Call(_)));
    let mut operands = calls.map(|call| call.operands.of(&source.operands));
    operands
        .find_map(|operands| {
            operands.get(DISPATCHED_PAYLOAD).filter(|_| source.bits(operands[0]) == Some(DISPATCH_MESH))
        })
        .copied()
}
