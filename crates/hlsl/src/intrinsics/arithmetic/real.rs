//! Functions of floats, lane by lane.

use std::f64::consts::{LOG10_2, PI};

use prismc_base::Model;
use prismc_ir::{Builder, Flags, Op, Scalar, Value};

use crate::intrinsics::Operands;

pub(crate) fn degrees(builder: &mut Builder, x: Operands<Value>) -> Value {
    builder.with_float(Op::FMul, x.values[0], 180.0 / PI)
}

pub(crate) fn radians(builder: &mut Builder, x: Operands<Value>) -> Value {
    builder.with_float(Op::FMul, x.values[0], PI / 180.0)
}

pub(crate) fn log10(builder: &mut Builder, x: Operands<Value>) -> Value {
    let binary = builder.unary(Op::Log2, x.values[0]);
    builder.with_float(Op::FMul, binary, LOG10_2)
}

pub(crate) fn ldexp(builder: &mut Builder, operands: Operands<Value>) -> Value {
    let &[x, exponent] = operands.all();
    let scale = builder.unary(Op::Exp2, exponent);
    builder.binary(Op::FMul, x, scale)
}

pub(crate) fn modf(builder: &mut Builder, x: Value) -> [Value; 2] {
    let whole = builder.unary(Op::Trunc, x);
    [builder.binary(Op::FSub, x, whole), whole]
}

/// As in FXC and DXC, the mantissa loses the sign from model 4 on.
pub(crate) fn frexp(builder: &mut Builder, x: Value) -> [Value; 2] {
    if x.ty().scalar == Scalar::F16 {
        let wide = builder.convert(Op::FConvert, x, Scalar::F32);
        return frexp(builder, wide).map(|part| builder.convert(Op::FConvert, part, Scalar::F16));
    }
    let parts = if builder.module.profile.model < Model(4, 0) {
        let magnitude = builder.unary(Op::FAbs, x);
        let logarithm = builder.unary(Op::Log2, magnitude);
        let exponent = builder.unary(Op::Ceil, logarithm);
        let negated = builder.unary(Op::FNeg, exponent);
        let scale = builder.unary(Op::Exp2, negated);
        [builder.binary(Op::FMul, x, scale), exponent]
    } else {
        let half = u64::from(0.5_f32.to_bits());
        let bits = builder.convert(Op::Bitcast, x, Scalar::I32);
        let fraction = builder.with_bits(Op::And, bits, 0x007f_ffff);
        let mantissa = builder.with_bits(Op::Or, fraction, half);
        let biased = builder.with_bits(Op::And, bits, 0x7f80_0000);
        let exponent = builder.with_bits(Op::ISub, biased, half);
        let exponent = builder.with_bits(Op::SShr, exponent, 23);
        [
            builder.convert(Op::Bitcast, mantissa, Scalar::F32),
            builder.convert(Op::SToF, exponent, Scalar::F32),
        ]
    };
    let (is_nonzero, zero) = (builder.with_float(Op::FNe, x, 0.0), builder.zero(x.ty()));
    parts.map(|part| builder.select(is_nonzero, part, zero))
}

pub(crate) fn sincos(builder: &mut Builder, x: Value) -> [Value; 2] {
    [Op::Sin, Op::Cos].map(|op| builder.unary(op, x))
}

pub(crate) fn isfinite(builder: &mut Builder, x: Operands<Value>) -> Value {
    let magnitude = builder.unary(Op::FAbs, x.values[0]);
    if builder.module.profile.model < Model(4, 0) {
        // Direct3D 9 can't define an infinite constant.
        let largest = builder.float(magnitude.ty(), f32::MAX.into());
        return builder.binary(Op::FGe, largest, magnitude);
    }
    builder.with_float(Op::FLt, magnitude, f64::INFINITY)
}

pub(crate) fn isnormal(builder: &mut Builder, x: Operands<Value>) -> Value {
    let magnitude = builder.unary(Op::FAbs, x.values[0]);
    let is_half = magnitude.ty().scalar == Scalar::F16;
    let least = if is_half { 1.0 / 16384.0 } else { f32::MIN_POSITIVE.into() };
    let (is_large, is_finite) = (builder.with_float(Op::FGe, magnitude, least), isfinite(builder, x));
    builder.binary(Op::And, is_large, is_finite)
}

pub(crate) fn fwidth(builder: &mut Builder, x: Operands<Value>) -> Value {
    let slopes = [Op::Ddx, Op::Ddy].map(|op| {
        let slope = builder.unary(op, x.values[0]);
        builder.unary(Op::FAbs, slope)
    });
    builder.apply(Op::FAdd, &slopes)
}

pub(crate) fn color_to_bytes(builder: &mut Builder, color: Operands<Value>) -> Value {
    let swapped = builder.swizzle(color.values[0], &[2, 1, 0, 3]);
    let scaled = builder.with_float(Op::FMul, swapped, 255.001_953);
    // Before model 4 FXC takes the product for whole as it is.
    let flags = if builder.module.profile.model < Model(4, 0) { Flags::UNCHECKED } else { Flags::empty() };
    builder.with_flags(flags, |builder| builder.convert(Op::FToS, scaled, Scalar::I32))
}
