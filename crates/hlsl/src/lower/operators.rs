//! Unary and binary operators, leaf by leaf.

use prismc_ir::{Builder, Flags, Op, Value, Values};

use super::conversions::convert_scalars;
use super::{Lowering, error, whole_floats};
use crate::tree::{BinaryOperator, Scalar, Sign, TypeId, UnaryOperator};

/// The op for floats, for signed integers and for the rest.
#[rustfmt::skip]
fn ops(operator: BinaryOperator) -> [Op; 3] {
    use {BinaryOperator as B, Op::*};
    match operator {
        B::Add => [FAdd, IAdd, IAdd],
        B::Subtract => [FSub, ISub, ISub],
        B::Multiply => [FMul, IMul, IMul],
        B::Divide => [FDiv, SDiv, UDiv],
        B::Remainder => [FRem, SRem, URem],
        B::ShiftLeft => [Shl; 3],
        B::ShiftRight => [SShr, SShr, UShr],
        B::BitAnd | B::And => [And; 3],
        B::BitOr | B::Or => [Or; 3],
        B::BitXor => [Xor; 3],
        B::Less | B::Greater => [FLt, SLt, ULt],
        B::LessEqual | B::GreaterEqual => [FGe, SGe, UGe],
        B::Equal => [FEq, IEq, IEq],
        B::NotEqual => [FNe, INe, INe],
    }
}

impl Lowering<'_> {
    pub(super) fn unary(&mut self, operator: UnaryOperator, ty: TypeId, operand: &[Value]) -> Values {
        let op = match operator {
            UnaryOperator::Negate if self.scalar(ty).is_float() => Op::FNeg,
            UnaryOperator::Negate => Op::INeg,
            UnaryOperator::Not | UnaryOperator::Complement => Op::Not,
        };
        let is_loose = operator == UnaryOperator::Not && self.follows_fxc();
        let flags = if is_loose { Flags::ORDERED } else { Flags::empty() };
        let negates = op == Op::INeg && self.scalar(ty).is_signed();
        let apply = |builder: &mut Builder<'_>, leaf| match op {
            _ if negates && let Some(negated) = whole_floats::negate(builder, leaf) => negated,
            _ => builder.unary(op, leaf),
        };
        self.builder.with_flags(flags, |builder| operand.iter().map(|&leaf| apply(builder, leaf)).collect())
    }

    /// `ty` is that of both operands.
    pub(super) fn binary(
        &mut self,
        operator: BinaryOperator,
        ty: TypeId,
        left: &[Value],
        right: &[Value],
    ) -> Values {
        let scalar = self.scalar(ty);
        let op = ops(operator)[if scalar.is_float() { 0 } else { 1 + usize::from(!scalar.is_signed()) }];
        let swaps = matches!(operator, BinaryOperator::Greater | BinaryOperator::LessEqual);
        let (left, right) = if swaps { (right, left) } else { (left, right) };
        let is_known = left.iter().chain(right).all(|value| value.is_constant());
        if matches!(op, Op::SDiv | Op::SRem) && scalar.is_minimum_precision() && self.is_strict() && !is_known
        {
            let message = "Direct3D can't divide signed integers of minimum precision";
            self.diagnostics.report(error(3664, self.builder.position, message));
        }
        let builder = &mut self.builder;
        let apply = |(&left, &right)| match op {
            Op::ULt | Op::UGe if scalar == Scalar::Bool => {
                let operands =
                    [left, right].map(|truth| convert_scalars(builder, truth, scalar, Scalar::Uint));
                builder.apply(op, &operands)
            }
            Op::SDiv if let Some(quotient) = whole_floats::divide(builder, left, right) => quotient,
            _ => builder.binary(op, left, right),
        };
        left.iter().zip(right).map(apply).collect()
    }

    /// A bit field of type `ty`.
    pub(super) fn extract_bits(&mut self, whole: Value, ty: TypeId, offset: u8, width: u8) -> Value {
        let scalar = self.scalar(ty);
        if u32::from(width) == whole.ty().scalar.bits() && scalar != Scalar::Bool {
            return whole;
        }
        let is_signed = scalar.is_signed() && self.program.types.inferred_sign(ty) != Some(Sign::Unsigned);
        let (op, extended) = match is_signed {
            true => (Op::SBitExtract, Scalar::Int),
            false => (Op::UBitExtract, Scalar::Uint),
        };
        let [offset, width] = [offset, width].map(|number| self.builder.bits(whole.ty(), number.into()));
        let field = self.builder.apply(op, &[whole, offset, width]);
        convert_scalars(&mut self.builder, field, extended, scalar)
    }
}
