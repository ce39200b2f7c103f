//! Operations across the lanes of a wave or of a quad.

use prismc_base::{Result, Stage};
use prismc_ir::{Detail, Op, Reduction, Scalar, Scan, Type, Value};

use super::NO_FORM;
use crate::error::require;
use crate::lift::{Lifter, Sign};
use crate::llvm::Numeric;

const BALLOT: Type = Type::new(Scalar::I32, 4);

pub(super) fn state(call: &mut Lifter<'_, '_>, op: Op) -> Result<()> {
    let value = call.builder.emit(op, Type::BOOL, &[], Detail::None);
    call.define(value)
}

pub(super) fn is_helper(call: &mut Lifter<'_, '_>) -> Result<()> {
    if call.builder.module.profile.stage == Stage::Pixel {
        return state(call, Op::IsHelper);
    }
    let never = call.builder.bool(false);
    call.define(never)
}

pub(super) fn vote(call: &mut Lifter<'_, '_>, op: Op) -> Result<()> {
    let condition = call.typed(1, Numeric::BOOL)?;
    let value = call.builder.unary(op, condition);
    call.define(value)
}

pub(super) fn all_equal(call: &mut Lifter<'_, '_>) -> Result<()> {
    let value = call.number(1)?.extended(&mut call.builder, Sign::Unsigned);
    let equal = call.builder.emit(Op::WaveAllEqual, Type::BOOL, &[value], Detail::None);
    call.define(equal)
}

fn ballot_of_operand(call: &mut Lifter<'_, '_>) -> Result<Value> {
    let condition = call.typed(1, Numeric::BOOL)?;
    Ok(call.builder.emit(Op::WaveBallot, BALLOT, &[condition], Detail::None))
}

pub(super) fn ballot(call: &mut Lifter<'_, '_>) -> Result<()> {
    let ballot = ballot_of_operand(call)?;
    call.define_lanes(ballot)
}

pub(super) fn count_bits(call: &mut Lifter<'_, '_>, scan: Scan) -> Result<()> {
    let ballot = ballot_of_operand(call)?;
    let count =
        call.builder.emit(Op::WaveCountBits, Type::I32, &[ballot], Detail::Reduce(Reduction::Add, scan));
    call.define(count)
}

pub(super) fn read_first(call: &mut Lifter<'_, '_>) -> Result<()> {
    let value = call.number(1)?.value;
    let first = call.builder.unary(Op::WaveReadFirst, value);
    call.define(first)
}

pub(super) fn read_lane(call: &mut Lifter<'_, '_>, op: Op) -> Result<()> {
    let (value, lane) = (call.number(1)?.value, call.word(2)?);
    let read = call.builder.binary(op, value, lane);
    call.define(read)
}

pub(super) fn quad_swap(call: &mut Lifter<'_, '_>) -> Result<()> {
    let (value, direction) = (call.number(1)?.value, call.choice(2, &[0, 1, 2])?);
    let swapped = call.builder.emit(Op::QuadSwap, value.ty(), &[value], Detail::Index(direction));
    call.define(swapped)
}

pub(super) fn quad_vote(call: &mut Lifter<'_, '_>) -> Result<()> {
    let (condition, op) = (call.typed(1, Numeric::BOOL)?, call.choice(2, &[Op::Or, Op::And])?);
    let vote = call.builder.quad_vote(op, condition);
    call.define(vote)
}

pub(super) fn arithmetic(call: &mut Lifter<'_, '_>, scan: Scan) -> Result<()> {
    use Reduction::*;
    let sign = call.choice(3, &[Sign::Signed, Sign::Unsigned])?;
    let is_unsigned = sign == Sign::Unsigned && !call.result_numeric()?.float;
    let reduction =
        call.choice(2, &if is_unsigned { [Add, Multiply, UMin, UMax] } else { [Add, Multiply, Min, Max] })?;
    reduce(call, reduction, scan, sign)
}

pub(super) fn bitwise(call: &mut Lifter<'_, '_>) -> Result<()> {
    call.integer(1)?;
    let reduction = call.choice(2, &[Reduction::And, Reduction::Or, Reduction::Xor])?;
    reduce(call, reduction, Scan::All, Sign::Unsigned)
}

fn reduce(call: &mut Lifter<'_, '_>, reduction: Reduction, scan: Scan, sign: Sign) -> Result<()> {
    let value = call.number(1)?.extended(&mut call.builder, sign);
    let reduced =
        call.builder.emit(Op::WaveReduce, value.ty(), &[value, Value::NONE], Detail::Reduce(reduction, scan));
    call.define_resized(reduced, sign)
}

pub(super) fn matching(call: &mut Lifter<'_, '_>) -> Result<()> {
    let value = call.number(1)?.extended(&mut call.builder, Sign::Unsigned);
    let ballot = call.builder.wave_match(value);
    call.define_lanes(ballot)
}

pub(super) fn multi_prefix(call: &mut Lifter<'_, '_>) -> Result<()> {
    use Reduction::*;
    let reduction = call.choice(6, &[Add, And, Or, Xor, Multiply])?;
    require(matches!(reduction, Add | Multiply) || !call.number(1)?.numeric.float, NO_FORM)?;
    scan_group(call, reduction)
}

pub(super) fn multi_prefix_count(call: &mut Lifter<'_, '_>) -> Result<()> {
    scan_group(call, Reduction::Add)
}

fn scan_group(call: &mut Lifter<'_, '_>, reduction: Reduction) -> Result<()> {
    let (value, group) =
        (call.number(1)?.extended(&mut call.builder, Sign::Unsigned), call.vector(2, 4, Numeric::I32)?);
    let scanned = call.builder.wave_multi_prefix(reduction, value, group);
    call.define_resized(scanned, Sign::Unsigned)
}
