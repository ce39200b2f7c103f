//! Atomic operations and barriers.
//!
//! The IR's atomics are relaxed. One that also orders memory gets a barrier on the side that it orders.

use prismc_base::{Result, Stage};
use prismc_ir::{AtomicOp, Barrier, Detail, Op, Scalar, Storage, Type, Value, Values};
use spirv::{MemorySemantics as Semantics, Op as Spirv, Scope, StorageClass};

use super::{Lifted, one};
use crate::context::Context;
use crate::error::{require, require_types, unsupported};
use crate::interface::GROUP_STAGES;
use crate::pointers::{Place, Root};
use crate::types::Shape;

/// An atomic instruction, apart from its pointer.
pub(crate) struct Atomic {
    pub(crate) op: AtomicOp,
    pub(crate) value: Value,
    pub(crate) comparand: Value,
    /// The barriers that go before and after.
    fences: [Barrier; 2],
}

impl Atomic {
    pub(crate) fn is_atomic(op: Spirv) -> bool {
        (Spirv::AtomicLoad..=Spirv::AtomicXor).contains(&op) || op == Spirv::AtomicFAddEXT
    }

    /// Reads the operands after the pointer, which is to a `ty`.
    pub(crate) fn read(context: &mut Context<'_, '_>, op: Spirv, ty: Type) -> Result<Atomic> {
        let moves_only = matches!(op, Spirv::AtomicLoad | Spirv::AtomicStore | Spirv::AtomicExchange);
        let fits = moves_only || ty.scalar.is_float() == (op == Spirv::AtomicFAddEXT);
        require_types(fits && ty.lanes == 1 && ty.scalar.bits() >= 32)?;
        let (scope, semantics) = (context.constant()?, Semantics::from_bits_retain(context.constant()?));
        let (mut comparand, builder) = (Value::NONE, &mut context.builder);
        let (op, value) = match op {
            Spirv::AtomicLoad => (AtomicOp::Or, builder.zero(ty)),
            Spirv::AtomicIIncrement => (AtomicOp::Add, builder.bits(ty, 1)),
            Spirv::AtomicIDecrement => (AtomicOp::Add, builder.bits(ty, u64::MAX)),
            Spirv::AtomicISub => {
                let amount = context.value_of(ty)?;
                (AtomicOp::Add, context.builder.unary(Op::INeg, amount))
            }
            Spirv::AtomicCompareExchange | Spirv::AtomicCompareExchangeWeak => {
                context.constant()?;
                let value = context.value_of(ty)?;
                comparand = context.value_of(ty)?;
                (AtomicOp::CompareExchange, value)
            }
            _ => (operation(op), context.value_of(ty)?),
        };
        let fence = |side: Semantics| {
            let orders =
                semantics.intersects(side | Semantics::ACQUIRE_RELEASE | Semantics::SEQUENTIALLY_CONSISTENT);
            if orders { memory(context.entry.stage, scope, semantics) } else { Barrier::empty() }
        };
        Ok(Atomic { op, value, comparand, fences: [fence(Semantics::RELEASE), fence(Semantics::ACQUIRE)] })
    }

    /// `op` is `Atomic` or `AtomicAddress`, and `place` the operands that say where.
    pub(crate) fn emit(&self, builder: &mut prismc_ir::Builder<'_>, op: Op, place: &[Value]) -> Value {
        let operands: Values = [self.value, self.comparand].iter().chain(place).copied().collect();
        fence(builder, self.fences[0]);
        let old = builder.emit(op, self.value.ty(), &operands, Detail::Atomic(self.op));
        fence(builder, self.fences[1]);
        old
    }
}

fn operation(op: Spirv) -> AtomicOp {
    match op {
        Spirv::AtomicIAdd | Spirv::AtomicFAddEXT => AtomicOp::Add,
        Spirv::AtomicSMin => AtomicOp::SMin,
        Spirv::AtomicUMin => AtomicOp::UMin,
        Spirv::AtomicSMax => AtomicOp::SMax,
        Spirv::AtomicUMax => AtomicOp::UMax,
        Spirv::AtomicAnd => AtomicOp::And,
        Spirv::AtomicOr => AtomicOp::Or,
        Spirv::AtomicXor => AtomicOp::Xor,
        _ => AtomicOp::Exchange,
    }
}

pub(super) fn lift(context: &mut Context<'_, '_>, op: Spirv) -> Lifted {
    if Atomic::is_atomic(op) { one(atomic(context, op)?) } else { Ok(None) }
}

pub(super) fn store(context: &mut Context<'_, '_>) -> Result<()> {
    atomic(context, Spirv::AtomicStore).map(drop)
}

fn atomic(context: &mut Context<'_, '_>, op: Spirv) -> Result<Value> {
    use StorageClass::*;
    let place = Place::operand(context)?;
    let is_shared = matches!(
        place.pointer.class,
        Uniform | StorageBuffer | PhysicalStorageBuffer | Workgroup | TaskPayloadWorkgroupEXT | Image
    );
    require(is_shared, "only one invocation sees the memory of this atomic operation")?;
    let (shape, mut texel) = (context.types.shape(place.pointer.pointee)?, None);
    let ty = match (place.pointer.root, shape) {
        (Root::Texel(_), Shape::Image { image, .. }) => Type::new(texel.insert(image).texel.scalar(), 1),
        _ => context.types.leaf(place.pointer.pointee)?,
    };
    let atomic = Atomic::read(context, op, ty)?;
    if op == Spirv::AtomicLoad && texel.is_none() && (!place.is_writable(context) || ty.scalar.is_float()) {
        return plain_load(context, place, &atomic);
    }
    if ty.scalar == Scalar::F32 && op == Spirv::AtomicLoad {
        return Err(unsupported("an atomic load from an image of floats"));
    }
    place.require_writable(context)?;
    if place.pointer.root == Root::Address {
        return Ok(atomic.emit(&mut context.builder, Op::AtomicAddress, &place.path));
    }
    let (root, path) = place.handle(context)?;
    let mut operands = Values::from_slice(&[root]);
    match (texel, path) {
        (Some(image), &[x, y, z, sample]) => {
            let coordinate =
                context.builder.concatenate(&[x, y, z][..super::images::texel_lanes(image).into()]);
            operands.extend([coordinate, if image.multisampled { sample } else { Value::NONE }]);
        }
        _ => operands.extend_from_slice(path),
    }
    Ok(atomic.emit(&mut context.builder, Op::Atomic, &operands))
}

/// A coherent load of one aligned number is as atomic as a relaxed atomic load.
fn plain_load(context: &mut Context<'_, '_>, mut place: Place, atomic: &Atomic) -> Result<Value> {
    if let Root::Variable(variable) = place.pointer.root
        && let Storage::Resource(resource) = &mut context.builder.module.variables[variable].storage
    {
        resource.coherent |= resource.writable;
    }
    place.pointer.is_volatile = true;
    let value = place.load(context)?[0];
    fence(&mut context.builder, atomic.fences[1]);
    Ok(value)
}

pub(crate) fn barrier(context: &mut Context<'_, '_>, op: Spirv) -> Result<()> {
    let mut barrier = Barrier::empty();
    if op == Spirv::ControlBarrier {
        barrier = match Scope::from_u32(context.constant()?) {
            Some(Scope::Subgroup) => Barrier::WAIT_WAVE,
            Some(Scope::Workgroup) if context.entry.stage == Stage::Hull => {
                Barrier::WAIT_GROUP | Barrier::OUTPUTS
            }
            Some(Scope::Workgroup) => context.require_stage(GROUP_STAGES).map(|()| Barrier::WAIT_GROUP)?,
            _ => return Err(unsupported("a barrier for more than a group")),
        };
    }
    let (scope, semantics) = (context.constant()?, Semantics::from_bits_retain(context.constant()?));
    fence(&mut context.builder, barrier | memory(context.entry.stage, scope, semantics));
    Ok(())
}

fn fence(builder: &mut prismc_ir::Builder<'_>, barrier: Barrier) {
    if !barrier.is_empty() {
        builder.effect(Op::Barrier, &[], Detail::Barrier(barrier));
    }
}

/// The memory that some semantics order, in a scope or a wider one.
fn memory(stage: Stage, scope: u32, semantics: Semantics) -> Barrier {
    let has_group = GROUP_STAGES.contains(&stage);
    let is_narrow = has_group && matches!(Scope::from_u32(scope), Some(Scope::Workgroup | Scope::Subgroup));
    let resources = Semantics::UNIFORM_MEMORY | Semantics::IMAGE_MEMORY | Semantics::CROSS_WORKGROUP_MEMORY;
    let mut barrier = Barrier::empty();
    barrier.set(Barrier::SHARED, has_group && semantics.contains(Semantics::WORKGROUP_MEMORY));
    barrier.set(Barrier::RESOURCES_IN_GROUP, is_narrow && semantics.intersects(resources));
    barrier.set(Barrier::RESOURCES, !is_narrow && semantics.intersects(resources));
    barrier
}
