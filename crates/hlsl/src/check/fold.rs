//! Operators and conversions on scalar constants.

use crate::Dialect;
use crate::tree::{BinaryOperator, Constant, Scalar, UnaryOperator};

/// `value` as the dialect keeps a constant of `scalar`. FXC folds every float as a `double`.
pub(super) fn kept(value: Constant, scalar: Scalar, dialect: &Dialect) -> Constant {
    if scalar.is_float() && dialect.is_fxc() { Constant::Float(value.float()) } else { value.wrapped(scalar) }
}

/// A float that is too large for an integer saturates, as it does on Direct3D's devices. FXC rounds a
/// `float` on its way to a `double`, even a literal.
pub(super) fn convert(value: Constant, from: Scalar, to: Scalar, dialect: &Dialect) -> Constant {
    let value = match value {
        Constant::Float(number) if to.is_signed() => {
            let most = i64::MAX >> (64 - to.bits());
            Constant::Integer((number as i64).clamp(!most, most))
        }
        Constant::Float(number) if to.is_unsigned() => {
            Constant::Integer((number as u64).min(u64::MAX >> (64 - to.bits())) as i64)
        }
        Constant::Float(_) if to == Scalar::Double && dialect.is_fxc() => value.wrapped(from),
        Constant::Integer(bits) if from == Scalar::Uint64 && to.is_float() => {
            Constant::Float(bits as u64 as f64)
        }
        _ => value,
    };
    kept(value, to, dialect)
}

/// The result is not yet cut to its type.
pub(super) fn unary(operator: UnaryOperator, value: Constant) -> Constant {
    match (operator, value) {
        (UnaryOperator::Not, _) => Constant::Bool(!value.is_true()),
        (UnaryOperator::Negate, Constant::Float(number)) => Constant::Float(-number),
        (UnaryOperator::Negate, _) => Constant::Integer(value.integer().wrapping_neg()),
        (UnaryOperator::Complement, _) => Constant::Integer(!value.integer()),
    }
}

/// Both operands are of `scalar`. The result is not yet cut to its type. A division by zero has none.
pub(super) fn binary(
    operator: BinaryOperator,
    scalar: Scalar,
    left: Constant,
    right: Constant,
    dialect: &Dialect,
) -> Option<Constant> {
    use BinaryOperator::*;
    let widen = |value: Constant| match scalar {
        Scalar::Uint64 => i128::from(value.integer() as u64),
        _ => value.integer().into(),
    };
    let ((x, y), (m, n)) = ((left.float(), right.float()), (widen(left), widen(right)));
    let order = if scalar.is_float() { x.partial_cmp(&y) } else { Some(m.cmp(&n)) };
    let distance = n as u32 & (scalar.bits() - 1);
    let number = |float: f64, integer: i128| match scalar.is_float() {
        true => Constant::Float(float),
        // FXC's constants don't wrap around: what overflows is the least `int`.
        false if scalar == Scalar::Int && dialect.is_fxc() => {
            Constant::Integer(i32::try_from(integer).unwrap_or(i32::MIN).into())
        }
        false => Constant::Integer(integer as i64),
    };
    Some(match operator {
        Divide | Remainder if y == 0.0 && (operator == Remainder || !scalar.is_float()) => return None,
        Add => number(x + y, m + n),
        Subtract => number(x - y, m - n),
        Multiply => number(x * y, m.wrapping_mul(n)),
        Divide => number(x / y, m.checked_div(n).unwrap_or(0)),
        Remainder => number(x % y, m.checked_rem(n).unwrap_or(0)),
        ShiftLeft => Constant::Integer((m << distance) as i64),
        ShiftRight => Constant::Integer((m >> distance) as i64),
        BitAnd => Constant::Integer((m & n) as i64),
        BitOr => Constant::Integer((m | n) as i64),
        BitXor => Constant::Integer((m ^ n) as i64),
        And => Constant::Bool(left.is_true() && right.is_true()),
        Or => Constant::Bool(left.is_true() || right.is_true()),
        Less => Constant::Bool(order.is_some_and(|order| order.is_lt())),
        Greater => Constant::Bool(order.is_some_and(|order| order.is_gt())),
        LessEqual => Constant::Bool(order.is_some_and(|order| order.is_le())),
        GreaterEqual => Constant::Bool(order.is_some_and(|order| order.is_ge())),
        Equal => Constant::Bool(order.is_some_and(|order| order.is_eq())),
        NotEqual => Constant::Bool(order.is_none_or(|order| order.is_ne())),
    })
}
