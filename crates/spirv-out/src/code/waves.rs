//! Wave and quad operations.

use prismc_base::Result;
use prismc_ir::{Builtin, Detail, Instruction, Op, Reduction, Scalar, Scan, Type, Value};
use spirv::{Capability, GroupOperation, Op as Spv, Scope};

use super::index_detail;
use crate::Version;
use crate::binary::{Id, Ids};
use crate::interface::builtins;
use crate::writer::Writer;

pub(super) fn write(writer: &mut Writer<'_>, instruction: &Instruction, operands: &[Value]) -> Result<Id> {
    use Capability::*;
    let mut words: Ids = operands.iter().filter(|it| it.is_present()).map(|&it| writer.id(it)).collect();
    let has_constant_lane = operands.get(1).is_some_and(|lane| lane.is_constant());
    let (op, capability) = match (instruction.op, instruction.detail) {
        (Op::WaveElect, _) => (Spv::GroupNonUniformElect, GroupNonUniform),
        (Op::WaveAny, _) => (Spv::GroupNonUniformAny, GroupNonUniformVote),
        (Op::WaveAll, _) => (Spv::GroupNonUniformAll, GroupNonUniformVote),
        (Op::WaveAllEqual, _) => (Spv::GroupNonUniformAllEqual, GroupNonUniformVote),
        (Op::WaveBallot, _) => (Spv::GroupNonUniformBallot, GroupNonUniformBallot),
        (Op::WaveReadFirst, _) => (Spv::GroupNonUniformBroadcastFirst, GroupNonUniformBallot),
        (Op::WaveRead, _) if has_constant_lane => (Spv::GroupNonUniformBroadcast, GroupNonUniformBallot),
        (Op::WaveRead, _) => (Spv::GroupNonUniformShuffle, GroupNonUniformShuffle),
        (Op::WaveCountBits, Detail::Reduce(_, scan)) => {
            words.insert(0, operation(scan) as u32);
            (Spv::GroupNonUniformBallotBitCount, GroupNonUniformBallot)
        }
        (Op::WaveReduce, Detail::Reduce(reduction, scan)) => {
            let is_clustered = operands[1].is_present();
            words.insert(
                0,
                if is_clustered { GroupOperation::ClusteredReduce } else { operation(scan) } as u32,
            );
            let capability = if is_clustered { GroupNonUniformClustered } else { GroupNonUniformArithmetic };
            (reducer(reduction, instruction.ty.scalar), capability)
        }
        (Op::QuadRead, _) if has_constant_lane => (Spv::GroupNonUniformQuadBroadcast, GroupNonUniformQuad),
        // A broadcast's lane must be the same throughout the quad, and before SPIR-V 1.5 a constant.
        (Op::QuadRead, _) => {
            words[1] = lane_in_wave(writer, words[1])?;
            (Spv::GroupNonUniformShuffle, GroupNonUniformShuffle)
        }
        (Op::QuadSwap, _) => {
            words.push(writer.out.u32(index_detail(instruction)));
            (Spv::GroupNonUniformQuadSwap, GroupNonUniformQuad)
        }
        (op, _) => unreachable!("`{}` is no wave operation", op.name()),
    };
    if writer.out.version < Version::V1_3 {
        let error = writer.unsupported("before version 1.1, a wave operation");
        return Err(error.with_help("compile with `-fspv-target-env=vulkan1.1`"));
    }
    writer.out.require(GroupNonUniform);
    writer.out.require(capability);
    words.insert(0, writer.out.u32(Scope::Subgroup as u32));
    Ok(writer.out.emit(op, instruction.ty, &words))
}

fn lane_in_wave(writer: &mut Writer<'_>, lane_in_quad: Id) -> Result<Id> {
    let (own, out) = (builtins::read(writer, Builtin::WaveLaneIndex)?, &mut writer.out);
    let (zero, two) = (out.u32(0), out.u32(2));
    Ok(out.emit(Spv::BitFieldInsert, Type::I32, &[own, lane_in_quad, zero, two]))
}

fn operation(scan: Scan) -> GroupOperation {
    match scan {
        Scan::All => GroupOperation::Reduce,
        Scan::Exclusive => GroupOperation::ExclusiveScan,
        Scan::Inclusive => GroupOperation::InclusiveScan,
    }
}

fn reducer(reduction: Reduction, scalar: Scalar) -> Spv {
    let number = |float, integer| if scalar.is_float() { float } else { integer };
    let bits = |logical, bitwise| if scalar == Scalar::Bool { logical } else { bitwise };
    match reduction {
        Reduction::Add => number(Spv::GroupNonUniformFAdd, Spv::GroupNonUniformIAdd),
        Reduction::Multiply => number(Spv::GroupNonUniformFMul, Spv::GroupNonUniformIMul),
        Reduction::Min => number(Spv::GroupNonUniformFMin, Spv::GroupNonUniformSMin),
        Reduction::Max => number(Spv::GroupNonUniformFMax, Spv::GroupNonUniformSMax),
        Reduction::UMin => Spv::GroupNonUniformUMin,
        Reduction::UMax => Spv::GroupNonUniformUMax,
        Reduction::And => bits(Spv::GroupNonUniformLogicalAnd, Spv::GroupNonUniformBitwiseAnd),
        Reduction::Or => bits(Spv::GroupNonUniformLogicalOr, Spv::GroupNonUniformBitwiseOr),
        Reduction::Xor => bits(Spv::GroupNonUniformLogicalXor, Spv::GroupNonUniformBitwiseXor),
    }
}
