//! Pure ops on scalars and vectors. The passes have spelled out the corner cases that Vulkan leaves open.

use prismc_ir::{Flags, Instruction, Op, Scalar, Type, Value};
use spirv::{Decoration, GLOp, Op as Spv};

use super::lanes::{lane, scalar_operand};
use crate::binary::{Assembler, Id, Ids};
use crate::writer::Writer;

/// How an op is written.
enum Form {
    Core(Spv),
    Standard(GLOp),
    /// An instruction of `GLSL.std.450` that takes no doubles.
    Narrow(GLOp),
}

fn form(op: Op, first: Type, flags: Flags) -> Option<Form> {
    use Form::*;
    let bits = |logical, bitwise| Core(if first.scalar == Scalar::Bool { logical } else { bitwise });
    let nan = |any, checked| Standard(if flags.contains(Flags::UNCHECKED) { any } else { checked });
    Some(match op {
        Op::Extract => Core(Spv::VectorExtractDynamic),
        Op::Select => Core(Spv::Select),
        Op::Bitcast => Core(Spv::Bitcast),
        Op::FNeg => Core(Spv::FNegate),
        Op::FAbs => Standard(GLOp::FAbs),
        Op::FSign => Standard(GLOp::FSign),
        Op::Floor => Standard(GLOp::Floor),
        Op::Ceil => Standard(GLOp::Ceil),
        Op::Trunc => Standard(GLOp::Trunc),
        Op::Round => Standard(GLOp::RoundEven),
        Op::Fract => Standard(GLOp::Fract),
        Op::Sqrt => Standard(GLOp::Sqrt),
        Op::Rsqrt => Standard(GLOp::InverseSqrt),
        Op::Exp2 => Narrow(GLOp::Exp2),
        Op::Log2 => Narrow(GLOp::Log2),
        Op::Exp => Narrow(GLOp::Exp),
        Op::Log => Narrow(GLOp::Log),
        Op::Sin => Narrow(GLOp::Sin),
        Op::Cos => Narrow(GLOp::Cos),
        Op::Tan => Narrow(GLOp::Tan),
        Op::Asin => Narrow(GLOp::Asin),
        Op::Acos => Narrow(GLOp::Acos),
        Op::Atan => Narrow(GLOp::Atan),
        Op::Sinh => Narrow(GLOp::Sinh),
        Op::Cosh => Narrow(GLOp::Cosh),
        Op::Tanh => Narrow(GLOp::Tanh),
        Op::Pow => Narrow(GLOp::Pow),
        Op::Atan2 => Narrow(GLOp::Atan2),
        Op::FAdd => Core(Spv::FAdd),
        Op::FSub => Core(Spv::FSub),
        Op::FMul => Core(Spv::FMul),
        Op::FDiv => Core(Spv::FDiv),
        Op::FRem => Core(Spv::FRem),
        Op::FMin => nan(GLOp::FMin, GLOp::NMin),
        Op::FMax => nan(GLOp::FMax, GLOp::NMax),
        Op::FClamp | Op::Saturate => nan(GLOp::FClamp, GLOp::NClamp),
        Op::Mad | Op::Fma => Standard(GLOp::Fma),
        Op::Lerp => Standard(GLOp::FMix),
        Op::SmoothStep => Standard(GLOp::SmoothStep),
        Op::Dot => Core(if first.lanes == 1 { Spv::FMul } else { Spv::Dot }),
        Op::Length => Standard(GLOp::Length),
        Op::Normalize => Standard(GLOp::Normalize),
        Op::Cross => Standard(GLOp::Cross),
        Op::Reflect => Standard(GLOp::Reflect),
        Op::INeg => Core(Spv::SNegate),
        Op::IAbs => Standard(GLOp::SAbs),
        Op::IAdd => Core(Spv::IAdd),
        Op::ISub => Core(Spv::ISub),
        Op::IMul => Core(Spv::IMul),
        Op::UDiv => Core(Spv::UDiv),
        Op::URem => Core(Spv::UMod),
        Op::SDiv => Core(Spv::SDiv),
        Op::SRem => Core(Spv::SRem),
        Op::UMin => Standard(GLOp::UMin),
        Op::UMax => Standard(GLOp::UMax),
        Op::SMin => Standard(GLOp::SMin),
        Op::SMax => Standard(GLOp::SMax),
        Op::Shl => Core(Spv::ShiftLeftLogical),
        Op::UShr => Core(Spv::ShiftRightLogical),
        Op::SShr => Core(Spv::ShiftRightArithmetic),
        Op::Not => bits(Spv::LogicalNot, Spv::Not),
        Op::And => bits(Spv::LogicalAnd, Spv::BitwiseAnd),
        Op::Or => bits(Spv::LogicalOr, Spv::BitwiseOr),
        Op::Xor => bits(Spv::LogicalNotEqual, Spv::BitwiseXor),
        Op::BitCount => Core(Spv::BitCount),
        Op::BitReverse => Core(Spv::BitReverse),
        Op::FindLow => Standard(GLOp::FindILsb),
        Op::UFindHigh => Standard(GLOp::FindUMsb),
        Op::SFindHigh => Standard(GLOp::FindSMsb),
        Op::FEq => Core(Spv::FOrdEqual),
        Op::FNe => Core(Spv::FUnordNotEqual),
        Op::FLt => Core(Spv::FOrdLessThan),
        Op::FGe => Core(Spv::FOrdGreaterThanEqual),
        Op::IsNan => Core(Spv::IsNan),
        Op::IsInf => Core(Spv::IsInf),
        Op::IEq => bits(Spv::LogicalEqual, Spv::IEqual),
        Op::INe => bits(Spv::LogicalNotEqual, Spv::INotEqual),
        Op::SLt => Core(Spv::SLessThan),
        Op::SGe => Core(Spv::SGreaterThanEqual),
        Op::ULt => Core(Spv::ULessThan),
        Op::UGe => Core(Spv::UGreaterThanEqual),
        Op::Any => Core(Spv::Any),
        Op::All => Core(Spv::All),
        Op::FToS => Core(Spv::ConvertFToS),
        Op::FToU => Core(Spv::ConvertFToU),
        Op::SToF => Core(Spv::ConvertSToF),
        Op::UToF => Core(Spv::ConvertUToF),
        Op::FConvert => Core(Spv::FConvert),
        Op::SConvert => Core(Spv::SConvert),
        Op::UConvert => Core(Spv::UConvert),
        _ => return None,
    })
}

/// The one core instruction that an op is, if there is one.
pub(crate) fn core_op(op: Op, operand: Type) -> Option<Spv> {
    if let Form::Core(op) = form(op, operand, Flags::empty())? { Some(op) } else { None }
}

/// `None` if the op isn't arithmetic.
pub(super) fn write(writer: &mut Writer<'_>, instruction: &Instruction, operands: &[Value]) -> Option<Id> {
    let Instruction { op, ty, flags, .. } = *instruction;
    let first = operands.first()?.ty();
    let is_precise = flags.contains(Flags::PRECISE);
    let id = match (op, scalar_operand(writer, instruction)) {
        (Op::Any | Op::All | Op::Extract, _) if first.lanes == 1 => return Some(writer.id(operands[0])),
        (Op::Insert, _) if first.lanes == 1 => return Some(writer.id(operands[2])),
        (Op::FMul, Some((place, scalar))) => {
            let operands = writer.ids(&[operands[1 - place], scalar]);
            writer.out.emit(Spv::VectorTimesScalar, ty, &operands)
        }
        (Op::Select, Some((_, condition))) => {
            let operands = writer.ids(&[condition, operands[1], operands[2]]);
            writer.out.emit(Spv::Select, ty, &operands)
        }
        (Op::Insert, _) => {
            let operands = writer.ids(&[operands[0], operands[2], operands[1]]);
            writer.out.emit(Spv::VectorInsertDynamic, ty, &operands)
        }
        (Op::UMulHigh | Op::SMulHigh, _) => return Some(high_product(writer, op, ty, operands)),
        (Op::UBitExtract | Op::SBitExtract | Op::BitInsert | Op::PackHalf | Op::UnpackHalf, _) => {
            let lanes: Ids =
                (0..ty.lanes).map(|place| one_lane(writer, instruction, operands, place)).collect();
            return Some(writer.out.construct(ty, &lanes));
        }
        _ => {
            let mut ids = writer.ids(operands);
            if op == Op::Saturate {
                ids.extend([0.0, 1.0].map(|bound| writer.out.float(ty, bound)));
            }
            apply(writer, form(op, first, flags)?, ty, &mut ids)
        }
    };
    if ty.scalar.is_float() && (op == Op::Fma || is_precise && can_contract(op)) {
        writer.out.decorate(id, Decoration::NoContraction, &[]);
    }
    // A driver widens a relaxed integer by its type's sign, and ours are all unsigned.
    if flags.contains(Flags::RELAXED) && ty.scalar == Scalar::F32 && op != Op::Bitcast {
        writer.out.decorate(id, Decoration::RelaxedPrecision, &[]);
    }
    Some(id)
}

fn can_contract(op: Op) -> bool {
    matches!(op, Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FRem | Op::FNeg | Op::Mad | Op::Dot)
        || matches!(op, Op::Lerp | Op::SmoothStep | Op::Length | Op::Normalize | Op::Cross | Op::Reflect)
        // A driver may otherwise drop a narrowing that is widened again.
        || op == Op::FConvert
}

fn apply(Writer { out, .. }: &mut Writer<'_>, form: Form, ty: Type, operands: &mut [Id]) -> Id {
    match form {
        Form::Core(op) => out.emit(op, ty, operands),
        Form::Narrow(op) if ty.scalar == Scalar::F64 => {
            let narrow = ty.with_scalar(Scalar::F32);
            operands.iter_mut().for_each(|operand| *operand = out.emit(Spv::FConvert, narrow, &[*operand]));
            let result = out.standard(op, narrow, operands);
            out.emit(Spv::FConvert, ty, &[result])
        }
        Form::Standard(op) | Form::Narrow(op) => out.standard(op, ty, operands),
    }
}

fn high_product(writer: &mut Writer<'_>, op: Op, ty: Type, operands: &[Value]) -> Id {
    let (operands, half) = (writer.ids(operands), writer.out.ty(ty));
    let halves = writer.out.shared_type(Spv::TypeStruct, &[half, half]);
    let op = if op == Op::UMulHigh { Spv::UMulExtended } else { Spv::SMulExtended };
    let product = writer.out.emit_typed(op, halves, &operands);
    writer.out.emit(Spv::CompositeExtract, ty, &[product, 1])
}

/// One lane of an op that SPIR-V doesn't have for vectors.
fn one_lane(writer: &mut Writer<'_>, instruction: &Instruction, operands: &[Value], place: u8) -> Id {
    let operands: Ids = operands.iter().map(|&operand| lane(writer, operand, place)).collect();
    let (out, pair) = (&mut writer.out, Type::F32.with_lanes(2));
    let unpack = |out: &mut Assembler, half: Id| {
        let halves = out.standard(GLOp::UnpackHalf2x16, pair, &[half]);
        out.lane(halves, pair, 0)
    };
    match instruction.op {
        Op::UBitExtract => out.emit(Spv::BitFieldUExtract, Type::I32, &operands),
        Op::SBitExtract => out.emit(Spv::BitFieldSExtract, Type::I32, &operands),
        Op::BitInsert => out.emit(Spv::BitFieldInsert, Type::I32, &operands),
        Op::PackHalf => {
            let zero = out.float(Type::F32, 0.0);
            let halves = out.construct(pair, &[operands[0], zero]);
            let half = out.standard(GLOp::PackHalf2x16, Type::I32, &[halves]);
            if instruction.flags.contains(Flags::UNCHECKED) {
                return half;
            }
            // Direct3D rounds toward zero, so a finite number never becomes infinite. A driver may round either way.
            let magnitudes =
                [unpack(out, half), operands[0]].map(|x| out.standard(GLOp::FAbs, Type::F32, &[x]));
            let has_grown = out.emit(Spv::FOrdGreaterThan, Type::BOOL, &magnitudes);
            let one = out.u32(1);
            let smaller = out.emit(Spv::ISub, Type::I32, &[half, one]);
            out.emit(Spv::Select, Type::I32, &[has_grown, smaller, half])
        }
        _ => unpack(out, operands[0]),
    }
}
