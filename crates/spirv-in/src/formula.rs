//! Arithmetic on IR values, written as it reads: `x - y * (x / y).floor()`.
//!
//! An operator picks its op by the type of its left operand. A number on the right takes that type, and a scalar
//! serves all lanes of a vector. Integers count as unsigned, unless a method's name says otherwise.

use std::cell::RefCell;
use std::ops;

use prismc_ir::{Builder, Constant, Flags, Op, Scalar, Type, Value, Values};
use smallvec::SmallVec;

/// A value, and the builder that takes what is computed from it.
#[derive(Clone, Copy)]
pub(crate) struct Term<'b> {
    builder: &'b dyn SharedBuilder,
    pub(crate) value: Value,
}

/// Hides the builder's own lifetimes.
trait SharedBuilder {
    fn build(&self, step: &mut dyn FnMut(&mut Builder<'_>) -> Value) -> Value;
}

impl SharedBuilder for RefCell<&mut Builder<'_>> {
    fn build(&self, step: &mut dyn FnMut(&mut Builder<'_>) -> Value) -> Value {
        step(&mut self.borrow_mut())
    }
}

pub(crate) type Formula = for<'b> fn(&[Term<'b>]) -> Term<'b>;

pub(crate) fn evaluate(
    builder: &mut Builder<'_>,
    operands: &[Value],
    formula: impl for<'b> Fn(&[Term<'b>]) -> Term<'b>,
) -> Value {
    let mut value = Value::NONE;
    with_terms(builder, operands, &mut |terms| value = formula(terms).value);
    value
}

pub(crate) fn evaluate_all(
    builder: &mut Builder<'_>,
    operands: &[Value],
    formula: impl for<'b> Fn(&[Term<'b>]) -> Vec<Term<'b>>,
) -> Values {
    let mut values = Values::new();
    with_terms(builder, operands, &mut |terms| values = values_of(formula(terms)));
    values
}

/// One copy of this serves all formulas.
#[inline(never)]
fn with_terms(builder: &mut Builder<'_>, operands: &[Value], formula: &mut dyn FnMut(&[Term<'_>])) {
    let builder = RefCell::new(builder);
    let terms: SmallVec<[Term<'_>; 4]> =
        operands.iter().map(|&value| Term { builder: &builder, value }).collect();
    formula(&terms);
}

#[inline(never)]
fn values_of(terms: Vec<Term<'_>>) -> Values {
    terms.iter().map(|term| term.value).collect()
}

/// What can stand beside a term.
pub(crate) trait Operand: Copy {
    fn beside(self, term: Term<'_>) -> Value;
}

impl Operand for Term<'_> {
    fn beside(self, term: Term<'_>) -> Value {
        term.build(|builder| builder.splat(self.value, term.ty().lanes)).value
    }
}

impl Operand for f64 {
    fn beside(self, term: Term<'_>) -> Value {
        term.build(|builder| builder.float(term.ty(), self)).value
    }
}

impl Operand for i64 {
    fn beside(self, term: Term<'_>) -> Value {
        term.build(|builder| builder.bits(term.ty(), self as u64)).value
    }
}

impl<'b> Term<'b> {
    pub(crate) fn build(self, mut step: impl FnMut(&mut Builder<'_>) -> Value) -> Self {
        Term { value: self.builder.build(&mut step), ..self }
    }

    pub(crate) fn ty(self) -> Type {
        self.value.ty()
    }

    /// The bits of one lane.
    pub(crate) fn width(self) -> i64 {
        self.ty().scalar.bits().into()
    }

    /// `operand`, in this term's type.
    pub(crate) fn like(self, operand: impl Operand) -> Self {
        Term { value: operand.beside(self), ..self }
    }

    /// An `i32` vector whose lanes are `0, step, 2 * step…`.
    pub(crate) fn ramp(self, lanes: u8, step: u64) -> Self {
        self.build(|builder| {
            builder.constant(Constant::from_lanes(Type::I32.with_lanes(lanes), |lane| lane as u64 * step))
        })
    }

    pub(crate) fn unary(self, op: Op) -> Self {
        self.build(|builder| builder.unary(op, self.value))
    }

    pub(crate) fn binary(self, op: Op, right: impl Operand) -> Self {
        let right = right.beside(self);
        self.build(|builder| builder.binary(op, self.value, right))
    }

    /// With the corner cases that the IR's table of ops gives.
    pub(crate) fn checked(self, op: Op, right: impl Operand) -> Self {
        let right = right.beside(self);
        self.build(|builder| {
            let flags = builder.flags;
            builder.flags.remove(Flags::UNCHECKED);
            let value = builder.binary(op, self.value, right);
            builder.flags = flags;
            value
        })
    }

    pub(crate) fn convert(self, op: Op, scalar: Scalar) -> Self {
        self.build(|builder| builder.convert(op, self.value, scalar))
    }

    /// A float as the integer that has its bits.
    pub(crate) fn bits(self) -> Self {
        self.convert(Op::Bitcast, integer_of_width(self.ty().scalar.bits()))
    }

    pub(crate) fn lane(self, lane: u8) -> Self {
        self.build(|builder| builder.lane(self.value, lane))
    }

    pub(crate) fn splat(self, lanes: u8) -> Self {
        self.build(|builder| builder.splat(self.value, lanes))
    }

    /// Combines the lanes.
    pub(crate) fn reduce(self, op: Op) -> Self {
        self.build(|builder| builder.reduce(op, self.value))
    }

    /// `then` where this holds.
    pub(crate) fn choose(self, then: Self, otherwise: impl Operand) -> Self {
        let otherwise = otherwise.beside(then);
        self.build(|builder| builder.select(self.value, then.value, otherwise))
    }

    pub(crate) fn equals(self, right: impl Operand) -> Self {
        self.either(Op::FEq, Op::IEq, right)
    }

    pub(crate) fn below(self, right: impl Operand) -> Self {
        self.either(Op::FLt, Op::ULt, right)
    }

    pub(crate) fn at_least(self, right: impl Operand) -> Self {
        self.either(Op::FGe, Op::UGe, right)
    }

    /// Whether the highest bit of an integer is set.
    pub(crate) fn is_negative(self) -> Self {
        self.binary(Op::SLt, 0)
    }

    pub(crate) fn min(self, right: impl Operand) -> Self {
        self.either(Op::FMin, Op::UMin, right)
    }

    pub(crate) fn max(self, right: impl Operand) -> Self {
        self.either(Op::FMax, Op::UMax, right)
    }

    pub(crate) fn signed_clamp(self, low: impl Operand, high: impl Operand) -> Self {
        self.binary(Op::SMax, low).binary(Op::SMin, high)
    }

    pub(crate) fn abs(self) -> Self {
        self.unary(if self.ty().scalar.is_float() { Op::FAbs } else { Op::IAbs })
    }

    pub(crate) fn floor(self) -> Self {
        self.unary(Op::Floor)
    }

    pub(crate) fn sqrt(self) -> Self {
        self.unary(Op::Sqrt)
    }

    pub(crate) fn log(self) -> Self {
        self.unary(Op::Log)
    }

    pub(crate) fn dot(self, right: Self) -> Self {
        if self.ty().lanes == 1 { self * right } else { self.binary(Op::Dot, right) }
    }

    fn either(self, float: Op, integer: Op, right: impl Operand) -> Self {
        self.binary(if self.ty().scalar.is_float() { float } else { integer }, right)
    }
}

pub(crate) fn integer_of_width(bits: u32) -> Scalar {
    match bits {
        8 => Scalar::I8,
        16 => Scalar::I16,
        32 => Scalar::I32,
        _ => Scalar::I64,
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident: $float:ident, $integer:ident;)*) => {$(
        impl<Right: Operand> ops::$operator<Right> for Term<'_> {
            type Output = Self;

            fn $method(self, right: Right) -> Self {
                self.either(Op::$float, Op::$integer, right)
            }
        }
    )*};
}

operators! {
    Add add: FAdd, IAdd;
    Sub sub: FSub, ISub;
    Mul mul: FMul, IMul;
    Div div: FDiv, UDiv;
    BitAnd bitand: And, And;
    BitOr bitor: Or, Or;
    BitXor bitxor: Xor, Xor;
    Shl shl: Shl, Shl;
    Shr shr: UShr, UShr;
}

impl ops::Neg for Term<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.unary(if self.ty().scalar.is_float() { Op::FNeg } else { Op::INeg })
    }
}

impl ops::Not for Term<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.unary(Op::Not)
    }
}
