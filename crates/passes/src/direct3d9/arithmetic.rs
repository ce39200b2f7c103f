//! Direct3D 9's arithmetic, for a target that has real integers and IEEE's floats. Old shaders count on it:
//! they normalize zero vectors, and take roots and powers of numbers that are slightly negative.

use prismc_ir::{Builder, Constant, Flags, Instruction, Op, Scalar, Value, Values};

use crate::copier::Copier;

pub(super) fn replace(copier: &mut Copier, index: usize, operands: &[Value]) -> bool {
    let value = imitation(&mut copier.builder, &copier.source.instructions[index], operands);
    value.map(|value| copier.define(index, value)).is_some()
}

fn imitation(builder: &mut Builder, instruction: &Instruction, operands: &[Value]) -> Option<Value> {
    use Op::*;
    let (op, is_unchecked) = (instruction.op, instruction.flags.contains(Flags::UNCHECKED));
    Some(match (op, operands) {
        (Sqrt | Rsqrt | Log | Log2 | Pow, &[x, ref rest @ ..]) => {
            let operands: Values = [builder.unary(FAbs, x)].into_iter().chain(rest.iter().copied()).collect();
            builder.apply(op, &operands)
        }
        // A dot product of unit vectors can be a little over one.
        (Asin | Acos, &[x]) => {
            let [low, high] = [-1.0, 1.0].map(|bound| builder.float(x.ty(), bound));
            let within = builder.apply(FClamp, &[x, low, high]);
            builder.unary(op, within)
        }
        (FDiv, &[dividend, divisor]) if !divisor.is_constant() => {
            let quotient = builder.binary(FDiv, dividend, divisor);
            zero_with(builder, dividend, quotient)
        }
        (Normalize, &[vector]) => {
            let unit = builder.unary(Normalize, vector);
            zero_with(builder, vector, unit)
        }
        // Before model 3 FXC tests the square of the difference, which can be too small for a float.
        (FEq | FNe, &[a, b]) if builder.module.profile.model.0 < 3 && !is_unchecked => {
            let difference = builder.binary(FSub, a, b);
            let square = builder.binary(FMul, difference, difference);
            builder.with_float(op, square, 0.0)
        }
        (SToF | UToF, &[integers]) if instruction.ty.scalar == Scalar::F32 => {
            let lanes = 0..integers.ty().lanes;
            if lanes.clone().all(|lane| whole_float(builder, integers, lane).is_none()) {
                return None;
            }
            let converted = builder.convert(op, integers, Scalar::F32);
            let picks: Vec<_> =
                lanes.map(|lane| whole_float(builder, integers, lane).unwrap_or((converted, lane))).collect();
            builder.shuffle(picks)
        }
        // An index is rounded to the nearest, which shows if the application gives an `int` a fraction.
        (FToS, &[floats]) if is_unchecked && !floats.is_constant() => {
            let rounded = builder.unary(Round, floats);
            builder.convert(FToS, rounded, Scalar::I32)
        }
        (IAdd | ISub | IMul | SDiv | SRem, &[a, b]) if a.is_constant() != b.is_constant() => {
            let operands = [a, b].map(|operand| to_precision_of_float(builder, operand));
            builder.apply(op, &operands)
        }
        _ => return None,
    })
}

/// Zero times anything is zero, even times infinity.
fn zero_with(builder: &mut Builder, factor: Value, product: Value) -> Value {
    let vanishes = builder.with_float(Op::FEq, factor, 0.0);
    builder.select(vanishes, factor, product)
}

/// The float that a lane of an integer is kept as, before it was rounded to be an index.
fn whole_float(builder: &Builder, integers: Value, lane: u8) -> Option<(Value, u8)> {
    let (source, lane) = builder.function.lane_source(integers, lane);
    let floats = builder.function.operands_if(source, Op::FToS)?[0];
    let floats = builder.function.operands_if(floats, Op::Round).map_or(floats, |operands| operands[0]);
    let is_whole = builder.function.definition(source)?.flags.contains(Flags::UNCHECKED);
    (is_whole && floats.ty().scalar == Scalar::F32).then_some((floats, lane))
}

fn to_precision_of_float(builder: &mut Builder, value: Value) -> Value {
    let Some(&constant) = builder.module.constants.get(value).filter(|it| it.ty.scalar == Scalar::I32) else {
        return value;
    };
    builder.constant(Constant::from_lanes(constant.ty, |lane| constant.signed(lane) as f32 as i32 as u64))
}
