//! Atomics, counters and barriers. Direct3D's atomics order nothing, so all are relaxed.

use prismc_base::{Result, Stage};
use prismc_ir::{Access, AtomicOp, Barrier, Data, Detail, Instruction, Op, Scalar, Type, Value};
use spirv::{Capability, MemorySemantics, Op as Spv, Scope, StorageClass};

use super::images::or_zero;
use super::memory::{self, Place};
use super::traced;
use super::words::Units;
use crate::binary::{Assembler, Id, Ids, Leaf};
use crate::interface::resources::{self, View};
use crate::interface::{image_types, variables};
use crate::writer::Writer;

pub(super) fn atomic(writer: &mut Writer<'_>, instruction: &Instruction, operands: &[Value]) -> Result<Id> {
    let Detail::Atomic(kind) = instruction.detail else { unreachable!("an atomic has its kind") };
    let ty = operands[0].ty();
    let (pointer, class, leaf) = match writer.function.access(instruction) {
        Some(access) => variable_pointer(writer, access, ty),
        None => (
            memory::physical_pointer(writer, operands[2], ty),
            StorageClass::PhysicalStorageBuffer,
            ty.into(),
        ),
    };
    let op = match (kind, leaf.ty.scalar.is_float()) {
        (AtomicOp::Exchange, _) => Spv::AtomicExchange,
        (AtomicOp::Add, true) if ty.scalar.is_float() => {
            let is_wide = ty.scalar == Scalar::F64;
            writer.out.require(if is_wide {
                Capability::AtomicFloat64AddEXT
            } else {
                Capability::AtomicFloat32AddEXT
            });
            Spv::AtomicFAddEXT
        }
        (_, true) => return Err(writer.unsupported("this atomic operation on an image of floats")),
        (AtomicOp::CompareExchange, _) => Spv::AtomicCompareExchange,
        _ if ty.scalar.is_float() => return Err(writer.unsupported("this atomic operation on floats")),
        (AtomicOp::Add, _) => Spv::AtomicIAdd,
        (AtomicOp::And, _) => Spv::AtomicAnd,
        (AtomicOp::Or, _) => Spv::AtomicOr,
        (AtomicOp::Xor, _) => Spv::AtomicXor,
        (AtomicOp::SMin, _) => Spv::AtomicSMin,
        (AtomicOp::SMax, _) => Spv::AtomicSMax,
        (AtomicOp::UMin, _) => Spv::AtomicUMin,
        (AtomicOp::UMax, _) => Spv::AtomicUMax,
    };
    if leaf.ty.scalar == Scalar::I64 {
        writer.out.require(Capability::Int64Atomics);
    }
    let is_shared = matches!(class, StorageClass::Workgroup | StorageClass::TaskPayloadWorkgroupEXT);
    let scope = writer.out.u32(if is_shared { Scope::Workgroup } else { Scope::Device } as u32);
    let (values, relaxed) =
        (&operands[..1 + usize::from(op == Spv::AtomicCompareExchange)], writer.out.u32(0));
    let mut words: Ids = [pointer, scope].into_iter().chain(values.iter().map(|_| relaxed)).collect();
    for value in writer.ids(values) {
        words.push(writer.out.cast(value, ty, leaf));
    }
    let old = writer.out.emit(op, leaf, &words);
    Ok(writer.out.cast(old, leaf, ty))
}

fn variable_pointer(writer: &mut Writer<'_>, access: Access<'_>, ty: Type) -> (Id, StorageClass, Leaf) {
    let variable = traced(writer, access.root).variable;
    let place = match writer.module.data[writer.module.variables[variable].data] {
        Data::Opaque => return texel_pointer(writer, access),
        Data::Words { .. } => {
            Units::new(writer, access, resources::unit(Op::Atomic, ty.scalar)).at(writer, 0)
        }
        _ => memory::place(writer, access),
    };
    (place.pointer(writer), place.class, place.leaf)
}

fn texel_pointer(writer: &mut Writer<'_>, Access { root, path }: Access<'_>) -> (Id, StorageClass, Leaf) {
    let used = traced(writer, root);
    let declared = variables::declared(writer, used.variable);
    let image = resources::pointer(writer, used, declared);
    let leaf = image_types::texel(&resources::resource_of(writer, used.variable).image);
    let sample = or_zero(writer, path[1]);
    let (coordinate, texel) = (writer.id(path[0]), writer.out.ty(leaf));
    let ty = writer.out.pointer_type(StorageClass::Image, texel);
    let pointer = writer.out.emit_typed(Spv::ImageTexelPointer, ty, &[image, coordinate, sample]);
    (resources::mark(&mut writer.out, pointer, resources::is_non_uniform(used)), StorageClass::Image, leaf)
}

pub(super) fn counter(writer: &mut Writer<'_>, op: Op, buffer: Value) -> Id {
    let used = traced(writer, buffer);
    let (view, zero) = (resources::view(writer, used.variable, View::Counter), writer.out.u32(0));
    let steps = resources::element(writer, used).into_iter().chain([zero]).collect();
    let non_uniform = resources::is_non_uniform(used);
    let pointer = Place { base: view.id, class: view.class, steps, leaf: Type::I32.into(), non_uniform }
        .pointer(writer);
    let out = &mut writer.out;
    let (scope, step) =
        (out.u32(Scope::Device as u32), out.u32(if op == Op::CounterIncrement { 1 } else { u32::MAX }));
    let before = out.emit(Spv::AtomicIAdd, Type::I32, &[pointer, scope, zero, step]);
    if op == Op::CounterIncrement { before } else { out.emit(Spv::IAdd, Type::I32, &[before, step]) }
}

pub(crate) fn barrier(out: &mut Assembler, barrier: Barrier, stage: Stage) {
    let has_groups = matches!(stage, Stage::Compute | Stage::Mesh | Stage::Amplification);
    let mut semantics = MemorySemantics::empty();
    if barrier.contains(Barrier::SHARED) && has_groups {
        semantics |= MemorySemantics::WORKGROUP_MEMORY | MemorySemantics::ACQUIRE_RELEASE;
    }
    let orders_resources = barrier.intersects(Barrier::RESOURCES | Barrier::RESOURCES_IN_GROUP);
    if orders_resources {
        semantics |= MemorySemantics::UNIFORM_MEMORY
            | MemorySemantics::IMAGE_MEMORY
            | MemorySemantics::ACQUIRE_RELEASE;
    }
    let memory = match () {
        // Waiting is all that a hull shader's outputs need.
        () if semantics.is_empty() && !has_groups => Scope::Invocation,
        () if barrier.contains(Barrier::RESOURCES) || !has_groups => Scope::Device,
        () => Scope::Workgroup,
    };
    let waiting = match () {
        () if barrier.contains(Barrier::WAIT_GROUP) && (has_groups || stage == Stage::Hull) => {
            Some(Scope::Workgroup)
        }
        () if barrier.contains(Barrier::WAIT_WAVE) => Some(Scope::Subgroup),
        () if semantics.is_empty() => return,
        () => None,
    };
    if waiting == Some(Scope::Subgroup) {
        out.require(Capability::GroupNonUniform);
    }
    let numbers = waiting.map(|scope| scope as u32).into_iter().chain([memory as u32, semantics.bits()]);
    let operands: Ids = numbers.map(|number| out.u32(number)).collect();
    out.effect(if waiting.is_some() { Spv::ControlBarrier } else { Spv::MemoryBarrier }, &operands);
}
