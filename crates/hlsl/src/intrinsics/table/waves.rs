//! Wave and quad operations.

use prismc_base::Stage;
use prismc_ir::Reduction::*;
use prismc_ir::{Builtin, Op, Scan};

use crate::intrinsics::Action::{Direct, Input, Wave};
use crate::intrinsics::Wave::*;
use crate::intrinsics::row::Class::*;
use crate::intrinsics::row::{Row, function, generic};

const QUADS: &[Stage] = &[Stage::Pixel, Stage::Compute, Stage::Amplification, Stage::Mesh];

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    function("uint WaveGetLaneCount()", Input(Builtin::WaveLaneCount)).since(6, 0),
    function("uint WaveGetLaneIndex()", Input(Builtin::WaveLaneIndex)).since(6, 0),
    function("bool WaveIsFirstLane()", Direct(Op::WaveElect)).since(6, 0),
    function("bool WaveActiveAnyTrue(bool x)", Direct(Op::WaveAny)).since(6, 0),
    function("bool WaveActiveAllTrue(bool x)", Direct(Op::WaveAll)).since(6, 0),
    function("uint4 WaveActiveBallot(bool x)", Direct(Op::WaveBallot)).since(6, 0),
    generic(Every, "bool<*> WaveActiveAllEqual(T<*> x)", Wave(AllEqual)).since(6, 0),
    generic(Every, "T<*> WaveReadLaneFirst(T<*> x)", Wave(Each(Op::WaveReadFirst))).since(6, 0),
    generic(Every, "T<*> WaveReadLaneAt(T<*> x, uint lane)", Wave(Each(Op::WaveRead))).since(6, 0),
    function("uint WaveActiveCountBits(bool x)", Wave(CountBits(Scan::All))).since(6, 0),
    function("uint WavePrefixCountBits(bool x)", Wave(CountBits(Scan::Exclusive))).since(6, 0),
    generic(Number, "T<*> WaveActiveSum(T<*> x)", Wave(Reduce(Add, Scan::All))).since(6, 0),
    generic(Number, "T<*> WaveActiveProduct(T<*> x)", Wave(Reduce(Multiply, Scan::All))).since(6, 0),
    generic(Number, "T<*> WaveActiveMin(T<*> x)", Wave(Reduce(Min, Scan::All))).since(6, 0),
    generic(Number, "T<*> WaveActiveMax(T<*> x)", Wave(Reduce(Max, Scan::All))).since(6, 0),
    generic(Integer, "T<*> WaveActiveBitAnd(T<*> x)", Wave(Reduce(And, Scan::All))).since(6, 0),
    generic(Integer, "T<*> WaveActiveBitOr(T<*> x)", Wave(Reduce(Or, Scan::All))).since(6, 0),
    generic(Integer, "T<*> WaveActiveBitXor(T<*> x)", Wave(Reduce(Xor, Scan::All))).since(6, 0),
    generic(Number, "T<*> WavePrefixSum(T<*> x)", Wave(Reduce(Add, Scan::Exclusive))).since(6, 0),
    generic(Number, "T<*> WavePrefixProduct(T<*> x)", Wave(Reduce(Multiply, Scan::Exclusive))).since(6, 0),

    generic(Number, "uint4 WaveMatch(T<*> x)", Wave(Match)).since(6, 5),
    function("uint WaveMultiPrefixCountBits(bool x, uint4 mask)", Wave(MultiPrefixCountBits)).since(6, 5),
    generic(Number, "T<*> WaveMultiPrefixSum(T<*> x, uint4 mask)", Wave(MultiPrefix(Add))).since(6, 5),
    generic(Number, "T<*> WaveMultiPrefixProduct(T<*> x, uint4 mask)", Wave(MultiPrefix(Multiply))).since(6, 5),
    generic(Integer, "T<*> WaveMultiPrefixBitAnd(T<*> x, uint4 mask)", Wave(MultiPrefix(And))).since(6, 5),
    generic(Integer, "T<*> WaveMultiPrefixBitOr(T<*> x, uint4 mask)", Wave(MultiPrefix(Or))).since(6, 5),
    generic(Integer, "T<*> WaveMultiPrefixBitXor(T<*> x, uint4 mask)", Wave(MultiPrefix(Xor))).since(6, 5),

    generic(Every, "T<*> QuadReadLaneAt(T<*> x, uint lane)", Wave(Each(Op::QuadRead))).since(6, 0).only_in(QUADS),
    generic(Every, "T<*> QuadReadAcrossX(T<*> x)", Wave(QuadSwap(0))).since(6, 0).only_in(QUADS),
    generic(Every, "T<*> QuadReadAcrossY(T<*> x)", Wave(QuadSwap(1))).since(6, 0).only_in(QUADS),
    generic(Every, "T<*> QuadReadAcrossDiagonal(T<*> x)", Wave(QuadSwap(2))).since(6, 0).only_in(QUADS),
    function("bool QuadAny(bool x)", Wave(QuadVote(Op::Or))).since(6, 0).only_in(QUADS),
    function("bool QuadAll(bool x)", Wave(QuadVote(Op::And))).since(6, 0).only_in(QUADS),
];
