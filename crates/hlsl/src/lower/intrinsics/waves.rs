//! Wave and quad operations.

use prismc_ir::{Builder, Detail, Op, Reduction, Scan, Type, Value, Values};

use super::{Call, one};
use crate::intrinsics::Wave;
use crate::lower::Lowering;

const BALLOT: Type = Type::I32.with_lanes(4);

pub(super) fn build(cx: &mut Lowering, call: &Call, action: Wave) -> Values {
    let is_unsigned = cx.scalar(call.inputs[0].ty).is_unsigned();
    let (builder, rows) = (&mut cx.builder, &call.inputs[0].leaves);
    if let Wave::Match = action {
        let ballots: Values = rows.iter().map(|&row| builder.wave_match(row)).collect();
        return one(ballots[1..]
            .iter()
            .fold(ballots[0], |common, &ballot| builder.binary(Op::And, common, ballot)));
    }
    let row = |&x: &Value| match action {
        Wave::Each(op) => {
            let mut operands = call.operands();
            operands[0] = x;
            builder.apply(op, &operands)
        }
        Wave::AllEqual => {
            let lane = |lane| {
                let lane = builder.lane(x, lane);
                builder.emit(Op::WaveAllEqual, Type::BOOL, &[lane], Detail::None)
            };
            let lanes: Values = (0..x.ty().lanes).map(lane).collect();
            builder.concatenate(&lanes)
        }
        Wave::Reduce(Reduction::Min, scan) if is_unsigned => reduce(builder, x, Reduction::UMin, scan),
        Wave::Reduce(Reduction::Max, scan) if is_unsigned => reduce(builder, x, Reduction::UMax, scan),
        Wave::Reduce(reduction, scan) => reduce(builder, x, reduction, scan),
        Wave::CountBits(scan) => count(builder, x, scan),
        Wave::MultiPrefix(reduction) => builder.wave_multi_prefix(reduction, x, call.value("mask")),
        Wave::MultiPrefixCountBits => {
            let ballot = ballot(builder, x);
            let counted = builder.binary(Op::And, ballot, call.value("mask"));
            builder.emit(
                Op::WaveCountBits,
                Type::I32,
                &[counted],
                Detail::Reduce(Reduction::Add, Scan::Exclusive),
            )
        }
        Wave::QuadSwap(direction) => builder.emit(Op::QuadSwap, x.ty(), &[x], Detail::Index(direction)),
        Wave::QuadVote(op) => builder.quad_vote(op, x),
        Wave::Match => unreachable!("it takes all rows at once"),
    };
    rows.iter().map(row).collect()
}

fn ballot(builder: &mut Builder, condition: Value) -> Value {
    builder.emit(Op::WaveBallot, BALLOT, &[condition], Detail::None)
}

fn count(builder: &mut Builder, condition: Value, scan: Scan) -> Value {
    let ballot = ballot(builder, condition);
    builder.emit(Op::WaveCountBits, Type::I32, &[ballot], Detail::Reduce(Reduction::Add, scan))
}

fn reduce(builder: &mut Builder, x: Value, reduction: Reduction, scan: Scan) -> Value {
    builder.emit(Op::WaveReduce, x.ty(), &[x, Value::NONE], Detail::Reduce(reduction, scan))
}
