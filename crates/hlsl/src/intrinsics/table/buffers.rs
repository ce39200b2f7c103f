//! The methods of structured and raw buffers, device addresses, and atomics.

use prismc_ir::{AtomicOp, Op};

use crate::intrinsics::Action::{self, Buffer, Direct};
use crate::intrinsics::Buffer::*;
use crate::intrinsics::row::Class::*;
use crate::intrinsics::row::{Receivers, Row, function, generic, method};

const INDEXED: Receivers = Receivers::STRUCTURED.union(Receivers::WRITABLE_STRUCTURED);
const STRUCTURED: Receivers = INDEXED.union(Receivers::APPEND).union(Receivers::CONSUME);
const WRITABLE: Receivers = Receivers::WRITABLE_RAW;
const RAW: Receivers = Receivers::RAW.union(WRITABLE);

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    method(INDEXED, "Element Load(int index, out uint status?)", Buffer(LoadElement)).since(4, 0),
    method(STRUCTURED, "void GetDimensions(out uint count, out uint stride)", Buffer(Dimensions)).since(4, 0),
    method(Receivers::WRITABLE_STRUCTURED, "uint IncrementCounter()", Direct(Op::CounterIncrement)).since(5, 0),
    method(Receivers::WRITABLE_STRUCTURED, "uint DecrementCounter()", Direct(Op::CounterDecrement)).since(5, 0),
    method(Receivers::APPEND, "void Append(Element value)", Buffer(Append)).since(5, 0),
    method(Receivers::CONSUME, "Element Consume()", Buffer(Consume)).since(5, 0),

    method(RAW, "void GetDimensions(out uint count)", Buffer(Dimensions)).since(4, 0),
    method(RAW, "uint Load(uint address, out uint status?)", Buffer(LoadBytes)).since(4, 0),
    method(RAW, "uint2 Load2(uint address, out uint status?)", Buffer(LoadBytes)).since(4, 0),
    method(RAW, "uint3 Load3(uint address, out uint status?)", Buffer(LoadBytes)).since(4, 0),
    method(RAW, "uint4 Load4(uint address, out uint status?)", Buffer(LoadBytes)).since(4, 0),
    method(RAW, "Data Load(uint address, out uint status?)", Buffer(LoadBytes)).since(4, 0).only_dxc(),
    method(WRITABLE, "void Store(uint address, Data value)", Buffer(StoreBytes)).since(4, 0).only_dxc(),
    method(WRITABLE, "void Store(uint address, uint value)", Buffer(StoreBytes)).since(4, 0).only_fxc(),
    method(WRITABLE, "void Store2(uint address, uint2 value)", Buffer(StoreBytes)).since(4, 0),
    method(WRITABLE, "void Store3(uint address, uint3 value)", Buffer(StoreBytes)).since(4, 0),
    method(WRITABLE, "void Store4(uint address, uint4 value)", Buffer(StoreBytes)).since(4, 0),

    function("uint vk::RawBufferLoad(uint64_t address, uint alignment?)", Buffer(LoadAddress)).since(6, 0),
    function("Data vk::RawBufferLoad(uint64_t address, uint alignment?)", Buffer(LoadAddress)).since(6, 0),
    function("void vk::RawBufferStore(uint64_t address, Data value, uint alignment?)", Buffer(StoreAddress)).since(6, 0),

    generic(Atomic, "void InterlockedAdd(inout T destination, T value, out T original?)", Action::Atomic(AtomicOp::Add)).since(5, 0),
    generic(Atomic, "void InterlockedAnd(inout T destination, T value, out T original?)", Action::Atomic(AtomicOp::And)).since(5, 0),
    generic(Atomic, "void InterlockedOr(inout T destination, T value, out T original?)", Action::Atomic(AtomicOp::Or)).since(5, 0),
    generic(Atomic, "void InterlockedXor(inout T destination, T value, out T original?)", Action::Atomic(AtomicOp::Xor)).since(5, 0),
    generic(Atomic, "void InterlockedMin(inout T destination, T value, out T original?)", Action::Atomic(AtomicOp::SMin)).since(5, 0),
    generic(Atomic, "void InterlockedMax(inout T destination, T value, out T original?)", Action::Atomic(AtomicOp::SMax)).since(5, 0),
    generic(Exchanged, "void InterlockedExchange(inout T destination, T value, out T original)", Action::Atomic(AtomicOp::Exchange)).since(5, 0),
    generic(Atomic, "void InterlockedCompareExchange(inout T destination, T comparand, T value, out T original)", Action::Atomic(AtomicOp::CompareExchange)).since(5, 0),
    generic(Atomic, "void InterlockedCompareStore(inout T destination, T comparand, T value)", Action::Atomic(AtomicOp::CompareExchange)).since(5, 0),
    generic(Exchanged, "void InterlockedCompareExchangeFloatBitwise(inout T destination, T comparand, T value, out T original)", Action::Atomic(AtomicOp::CompareExchange)).since(6, 6),
    generic(Exchanged, "void InterlockedCompareStoreFloatBitwise(inout T destination, T comparand, T value)", Action::Atomic(AtomicOp::CompareExchange)).since(6, 6),

    generic(Integer32, "void InterlockedAdd(uint address, T value, out T original?)", Action::Atomic(AtomicOp::Add)).on(WRITABLE).since(5, 0),
    generic(Integer32, "void InterlockedAnd(uint address, T value, out T original?)", Action::Atomic(AtomicOp::And)).on(WRITABLE).since(5, 0),
    generic(Integer32, "void InterlockedOr(uint address, T value, out T original?)", Action::Atomic(AtomicOp::Or)).on(WRITABLE).since(5, 0),
    generic(Integer32, "void InterlockedXor(uint address, T value, out T original?)", Action::Atomic(AtomicOp::Xor)).on(WRITABLE).since(5, 0),
    generic(Integer32, "void InterlockedMin(uint address, T value, out T original?)", Action::Atomic(AtomicOp::SMin)).on(WRITABLE).since(5, 0),
    generic(Integer32, "void InterlockedMax(uint address, T value, out T original?)", Action::Atomic(AtomicOp::SMax)).on(WRITABLE).since(5, 0),
    generic(Integer32, "void InterlockedExchange(uint address, T value, out T original)", Action::Atomic(AtomicOp::Exchange)).on(WRITABLE).since(5, 0),
    generic(Integer32, "void InterlockedCompareExchange(uint address, T comparand, T value, out T original)", Action::Atomic(AtomicOp::CompareExchange)).on(WRITABLE).since(5, 0),
    generic(Integer32, "void InterlockedCompareStore(uint address, T comparand, T value)", Action::Atomic(AtomicOp::CompareExchange)).on(WRITABLE).since(5, 0),
    generic(Integer64, "void InterlockedAdd64(uint address, T value, out T original?)", Action::Atomic(AtomicOp::Add)).on(WRITABLE).since(6, 6),
    generic(Integer64, "void InterlockedAnd64(uint address, T value, out T original?)", Action::Atomic(AtomicOp::And)).on(WRITABLE).since(6, 6),
    generic(Integer64, "void InterlockedOr64(uint address, T value, out T original?)", Action::Atomic(AtomicOp::Or)).on(WRITABLE).since(6, 6),
    generic(Integer64, "void InterlockedXor64(uint address, T value, out T original?)", Action::Atomic(AtomicOp::Xor)).on(WRITABLE).since(6, 6),
    generic(Integer64, "void InterlockedMin64(uint address, T value, out T original?)", Action::Atomic(AtomicOp::SMin)).on(WRITABLE).since(6, 6),
    generic(Integer64, "void InterlockedMax64(uint address, T value, out T original?)", Action::Atomic(AtomicOp::SMax)).on(WRITABLE).since(6, 6),
    generic(Integer64, "void InterlockedExchange64(uint address, T value, out T original)", Action::Atomic(AtomicOp::Exchange)).on(WRITABLE).since(6, 6),
    generic(Integer64, "void InterlockedCompareExchange64(uint address, T comparand, T value, out T original)", Action::Atomic(AtomicOp::CompareExchange)).on(WRITABLE).since(6, 6),
    generic(Integer64, "void InterlockedCompareStore64(uint address, T comparand, T value)", Action::Atomic(AtomicOp::CompareExchange)).on(WRITABLE).since(6, 6),
    method(WRITABLE, "void InterlockedExchangeFloat(uint address, float value, out float original)", Action::Atomic(AtomicOp::Exchange)).since(6, 6),
    method(WRITABLE, "void InterlockedCompareExchangeFloatBitwise(uint address, float comparand, float value, out float original)", Action::Atomic(AtomicOp::CompareExchange)).since(6, 6),
    method(WRITABLE, "void InterlockedCompareStoreFloatBitwise(uint address, float comparand, float value)", Action::Atomic(AtomicOp::CompareExchange)).since(6, 6),
];
