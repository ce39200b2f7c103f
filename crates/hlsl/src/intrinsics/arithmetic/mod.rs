//! The functions of numbers alone, as IR. Lowering and constant folding share them.
//!
//! A value is the list of its rows, and a scalar or a vector has one row.

pub(crate) mod bits;
pub(super) mod geometry;
pub(crate) mod matrix;
pub(super) mod number;
pub(super) mod packed;
pub(super) mod real;

use prismc_ir::{Builder, Op, Value, Values};

use super::{Arithmetic, Operands};

impl Arithmetic {
    /// Gives the result, and for a `Split` its second value.
    pub(crate) fn build(self, builder: &mut Builder, arguments: Operands<Values>) -> [Values; 2] {
        let Operands { values, scalar, result } = arguments;
        let (mut first, mut second) = (Values::new(), Values::new());
        for row in 0..values[0].len() {
            let row = || values.iter().map(|rows| rows[row]).collect::<Values>();
            first.push(match self {
                Self::Op(op) => builder.apply(op, &row()),
                Self::Typed(op, ..) if scalar.is_float() => builder.apply(op, &row()),
                Self::Typed(_, op, _) if scalar.is_signed() => builder.apply(op, &row()),
                Self::Typed(.., op) => builder.apply(op, &row()),
                Self::Rows(build) => build(builder, Operands { values: &row(), scalar, result }),
                Self::Split(build) => {
                    let halves = build(builder, row()[0]);
                    second.push(halves[1]);
                    halves[0]
                }
                Self::Whole(build) => return [build(builder, arguments), second],
            });
        }
        [first, second]
    }
}

impl<T> Operands<'_, T> {
    fn all<const N: usize>(&self) -> &[T; N] {
        self.values.try_into().expect("the signature has as many parameters")
    }
}

fn multiply(builder: &mut Builder, a: Value, b: Value) -> Value {
    builder.binary(if a.ty().scalar.is_float() { Op::FMul } else { Op::IMul }, a, b)
}

fn multiply_add(builder: &mut Builder, a: Value, b: Value, c: Value) -> Value {
    if a.ty().scalar.is_float() {
        return builder.apply(Op::Mad, &[a, b, c]);
    }
    let product = builder.binary(Op::IMul, a, b);
    builder.binary(Op::IAdd, product, c)
}

fn dot_product(builder: &mut Builder, a: Value, b: Value) -> Value {
    if a.ty().scalar.is_float() {
        return builder.binary(Op::Dot, a, b);
    }
    let products = builder.binary(Op::IMul, a, b);
    builder.reduce(Op::IAdd, products)
}

/// An integer at another width. `op` says how it is extended.
fn resize(builder: &mut Builder, op: Op, value: Value, scalar: prismc_ir::Scalar) -> Value {
    if value.ty().scalar == scalar { value } else { builder.convert(op, value, scalar) }
}
