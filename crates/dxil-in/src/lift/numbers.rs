//! LLVM's numbers in the IR's types.
//!
//! An integer whose width the IR lacks, as `min16int` and the optimizer's `i33`, lives in a wider one whose upper
//! bits mean nothing. Sums, products and bitwise operations don't care. The rest extends it first.

use prismc_ir::{Builder, Op, Scalar, Type, Value};

use crate::llvm::Numeric;

#[derive(Clone, Copy)]
pub(crate) struct Number {
    pub(crate) value: Value,
    pub(crate) numeric: Numeric,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sign {
    Signed,
    Unsigned,
}

impl Sign {
    pub(crate) fn of(signed: bool) -> Sign {
        if signed { Sign::Signed } else { Sign::Unsigned }
    }
}

impl Number {
    /// The value with all of its type's bits meaningful. A `bool` becomes an `i32`.
    #[inline]
    pub(crate) fn extended(self, builder: &mut Builder<'_>, sign: Sign) -> Value {
        let Self { value, numeric } = self;
        let spare = value.ty().scalar.bits() - u32::from(numeric.bits);
        match sign {
            _ if numeric == Numeric::BOOL => resize(builder, value, Scalar::I32, sign),
            _ if numeric.float || spare == 0 => value,
            Sign::Unsigned => builder.with_bits(Op::And, value, numeric.ones()),
            Sign::Signed => {
                let topmost = builder.with_bits(Op::Shl, value, spare.into());
                builder.with_bits(Op::SShr, topmost, spare.into())
            }
        }
    }

    /// The value in another scalar type: see [`resize`].
    #[inline]
    pub(crate) fn resized(self, builder: &mut Builder<'_>, scalar: Scalar, sign: Sign) -> Value {
        let widens = scalar.bits() > self.numeric.bits.into();
        let value = if widens { self.extended(builder, sign) } else { self.value };
        resize(builder, value, scalar, sign)
    }
}

/// Converts between widths of integers, or of floats. Between the two kinds it keeps the bits, as a register would.
pub(crate) fn resize(builder: &mut Builder<'_>, value: Value, to: Scalar, sign: Sign) -> Value {
    let from = value.ty().scalar;
    match (from, to) {
        _ if from == to => value,
        _ if from.is_float() && to.is_float() => builder.convert(Op::FConvert, value, to),
        _ if from.is_float() => {
            let bits = builder.convert(Op::Bitcast, value, integer_like(from));
            resize(builder, bits, to, sign)
        }
        _ if to.is_float() => {
            let bits = resize(builder, value, integer_like(to), sign);
            builder.convert(Op::Bitcast, bits, to)
        }
        (Scalar::Bool, _) => {
            let ty = value.ty().with_scalar(to);
            let (truth, zero) =
                (builder.bits(ty, if sign == Sign::Signed { u64::MAX } else { 1 }), builder.zero(ty));
            builder.select(value, truth, zero)
        }
        (_, Scalar::Bool) => {
            let lowest = builder.with_bits(Op::And, value, 1);
            builder.with_bits(Op::INe, lowest, 0)
        }
        _ => builder.convert(if sign == Sign::Signed { Op::SConvert } else { Op::UConvert }, value, to),
    }
}

/// The bits of a number as another type of its width, which `carrier` holds.
pub(crate) fn reinterpret(builder: &mut Builder<'_>, number: Number, carrier: Type) -> Value {
    match (number.numeric.bits, number.value.ty().scalar, carrier.scalar) {
        (16, Scalar::F32, Scalar::I32) => builder.convert(Op::PackHalf, number.value, Scalar::I32),
        (16, Scalar::I32, Scalar::F32) => builder.convert(Op::UnpackHalf, number.value, Scalar::F32),
        _ => resize(builder, number.value, carrier.scalar, Sign::Unsigned),
    }
}

fn integer_like(float: Scalar) -> Scalar {
    match float {
        Scalar::F16 => Scalar::I16,
        Scalar::F32 => Scalar::I32,
        _ => Scalar::I64,
    }
}
