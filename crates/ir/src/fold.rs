//! Ops on constants, with the same result on every host.
//!
//! Floats are computed as doubles and rounded once. Compound ops fold through their expansions.

use crate::{Constant, Op, Scalar, Signature, Type};

/// None for a compound op, and for an integer division by zero, which the passes may report.
pub(crate) fn fold(op: Op, ty: Type, operands: &[Constant]) -> Option<Constant> {
    match op {
        Op::Precise | Op::NonUniform => return Some(operands[0]),
        Op::Bitcast => return Some(bitcast(ty, &operands[0])),
        _ if !op.is_lanewise() || op == Op::Select => return None,
        _ => {}
    }
    let mut bits = [0; 4];
    for (lane, bits) in bits.iter_mut().enumerate().take(ty.lanes.into()) {
        let (first, last) = (&operands[0], &operands[operands.len() - 1]);
        *bits = match op.signature() {
            Signature::Float(_) => float(op, ty.scalar, operands, lane)?,
            Signature::FloatTest(_) => float_test(op, first.float(lane), last.float(lane))?.into(),
            Signature::Convert(..) => convert(op, ty.scalar, first, lane)?,
            _ if operands.len() <= 2 => integer(op, first, last, lane)?,
            _ => return None,
        };
    }
    Some(Constant::from_lanes(ty, |lane| bits[lane]))
}

/// Whether every lane divides by zero, or overflows. DXC folds that to zero.
pub(crate) fn is_undefined_division(op: Op, operands: &[Constant]) -> bool {
    let (Op::UDiv | Op::URem | Op::SDiv | Op::SRem, [left, right]) = (op, operands) else { return false };
    let lowest = 1 << (left.ty.scalar.bits() - 1);
    let overflows =
        op == Op::SDiv && left.splat() == Some(lowest) && right.splat() == Some(right.ty.scalar.ones());
    overflows || right.splat() == Some(0)
}

fn bitcast(ty: Type, from: &Constant) -> Constant {
    let (old, new) = (from.ty.scalar.bits() as usize, ty.scalar.bits() as usize);
    let mut cast = Constant::from_lanes(ty, |lane| {
        if old >= new {
            from.bits[lane * new / old] >> (lane * new % old)
        } else {
            from.bits[lane * new / old..][..new / old].iter().rev().fold(0, |bits, part| bits << old | part)
        }
    });
    cast.undefined = if old == new { from.undefined } else { 0 };
    cast
}

fn float(op: Op, scalar: Scalar, operands: &[Constant], lane: usize) -> Option<u64> {
    let [x, y, z] = [0, 1, 2].map(|index| operands.get(index).map_or(0.0, |operand| operand.float(lane)));
    let sign = 1 << (scalar.bits() - 1);
    Some(scalar.encode_float(match op {
        Op::FNeg => return Some(operands[0].bits[lane] ^ sign),
        Op::FAbs => return Some(operands[0].bits[lane] & !sign),
        Op::Saturate if x > 0.0 => x.min(1.0),
        Op::Saturate => 0.0,
        Op::Floor => x.floor(),
        Op::Ceil => x.ceil(),
        Op::Trunc => x.trunc(),
        Op::Round => x.round_ties_even(),
        Op::Fract => x - x.floor(),
        Op::Sqrt => x.sqrt(),
        Op::Rsqrt => 1.0 / x.sqrt(),
        Op::Exp2 => libm::exp2(x),
        Op::Log2 => libm::log2(x),
        Op::Exp => libm::exp(x),
        Op::Log => libm::log(x),
        Op::Sin => libm::sin(x),
        Op::Cos => libm::cos(x),
        Op::Tan => libm::tan(x),
        Op::Asin => libm::asin(x),
        Op::Acos => libm::acos(x),
        Op::Atan => libm::atan(x),
        Op::Sinh => libm::sinh(x),
        Op::Cosh => libm::cosh(x),
        Op::Tanh => libm::tanh(x),
        Op::FAdd => x + y,
        Op::FSub => x - y,
        Op::FMul => x * y,
        Op::FDiv => x / y,
        // Direct3D has no exact remainder, so for a float the expansion gives what a shader would.
        Op::FRem if scalar != Scalar::F32 => libm::fmod(x, y),
        Op::FMin if x.is_nan() || y < x => y,
        Op::FMax if x.is_nan() || y > x => y,
        Op::FMin | Op::FMax => x,
        Op::Pow => libm::pow(x, y),
        Op::Atan2 => libm::atan2(x, y),
        Op::Fma if scalar == Scalar::F32 => libm::fmaf(x as f32, y as f32, z as f32).into(),
        Op::Fma => libm::fma(x, y, z),
        Op::Ddx | Op::Ddy | Op::DdxCoarse | Op::DdyCoarse | Op::DdxFine | Op::DdyFine => 0.0,
        _ => return None,
    }))
}

fn float_test(op: Op, x: f64, y: f64) -> Option<bool> {
    match op {
        Op::FEq => Some(x == y),
        Op::FNe => Some(x != y),
        Op::FLt => Some(x < y),
        Op::FGe => Some(x >= y),
        _ => None,
    }
}

fn convert(op: Op, to: Scalar, from: &Constant, lane: usize) -> Option<u64> {
    let largest = (to.ones() >> 1) as i64;
    Some(match op {
        Op::FToS => (from.float(lane) as i64).clamp(!largest, largest) as u64,
        Op::FToU => (from.float(lane) as u64).min(to.ones()),
        // Going by way of a double would round a 64-bit integer twice.
        Op::SToF if to == Scalar::F32 => (from.signed(lane) as f32).to_bits().into(),
        Op::UToF if to == Scalar::F32 => (from.bits[lane] as f32).to_bits().into(),
        Op::SToF => to.encode_float(from.signed(lane) as f64),
        Op::UToF => to.encode_float(from.bits[lane] as f64),
        Op::FConvert => to.encode_float(from.float(lane)),
        Op::SConvert => from.signed(lane) as u64,
        Op::UConvert => from.bits[lane],
        Op::PackHalf => half_toward_zero(from.float(lane)),
        Op::UnpackHalf => to.encode_float(half::f16::from_bits(from.bits[lane] as u16).to_f64_const()),
        _ => return None,
    })
}

/// Direct3D narrows floats by rounding toward zero, so nothing finite becomes infinite.
fn half_toward_zero(number: f64) -> u64 {
    let nearest = Scalar::F16.encode_float(number);
    nearest - u64::from(half::f16::from_bits(nearest as u16).to_f64_const().abs() > number.abs())
}

fn integer(op: Op, left: &Constant, right: &Constant, lane: usize) -> Option<u64> {
    let (a, b) = (left.bits[lane], right.bits[lane]);
    let (signed_a, signed_b) = (left.signed(lane), right.signed(lane));
    let width = left.ty.scalar.bits();
    let count = b % u64::from(width);
    let highest = |bits: u64| bits.checked_ilog2().map_or(u64::MAX, u64::from);
    Some(match op {
        Op::UDiv | Op::URem | Op::SDiv | Op::SRem if b == 0 => return None,
        Op::INeg => a.wrapping_neg(),
        Op::IAdd => a.wrapping_add(b),
        Op::ISub => a.wrapping_sub(b),
        Op::IMul => a.wrapping_mul(b),
        Op::UMulHigh => ((u128::from(a) * u128::from(b)) >> width) as u64,
        Op::SMulHigh => ((i128::from(signed_a) * i128::from(signed_b)) >> width) as u64,
        Op::UDiv => a / b,
        Op::URem => a % b,
        Op::SDiv => signed_a.wrapping_div(signed_b) as u64,
        Op::SRem => signed_a.wrapping_rem(signed_b) as u64,
        Op::UMin => a.min(b),
        Op::UMax => a.max(b),
        Op::SMin => signed_a.min(signed_b) as u64,
        Op::SMax => signed_a.max(signed_b) as u64,
        Op::Shl => a << count,
        Op::UShr => a >> count,
        Op::SShr => (signed_a >> count) as u64,
        Op::Not => !a,
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::BitCount => a.count_ones().into(),
        Op::BitReverse => a.reverse_bits() >> (64 - width),
        Op::FindLow => highest(a & a.wrapping_neg()),
        Op::UFindHigh => highest(a),
        Op::SFindHigh => highest((signed_a ^ signed_a >> 63) as u64),
        Op::IEq => (a == b).into(),
        Op::INe => (a != b).into(),
        Op::SLt => (signed_a < signed_b).into(),
        Op::SGe => (signed_a >= signed_b).into(),
        Op::ULt => (a < b).into(),
        Op::UGe => (a >= b).into(),
        _ => return None,
    })
}
