//! Unary, binary and conditional operators, and assignments.

use prismc_base::{Diagnostic, Span};
use smallvec::SmallVec;

use super::conversions::reshapes;
use super::expressions::Operand;
use super::{Checked, Checker, fold};
use crate::Reported;
use crate::list::List;
use crate::syntax::{self, Link};
use crate::tree::{
    BinaryOperator, Constant, ExpressionId, ExpressionKind, Modified, Numeric, Scalar, Shape, Type, TypeId,
    UnaryOperator,
};

/// A longer run of operators is cut into the elements of a chain, so that it doesn't deepen the tree.
const OPERATORS_IN_A_TREE: usize = 3;

impl Checker<'_> {
    /// The numeric type that `ty` is known to be.
    #[inline]
    pub(super) fn numeric(&self, ty: TypeId) -> Numeric {
        self.program.types.numeric(ty).expect("the type was found to be numeric")
    }

    #[inline]
    fn number_for(&mut self, operator: &str, operand: Operand) -> Checked<Numeric> {
        self.program.types.numeric(operand.ty).ok_or_else(|| self.not_a_number(operator, operand))
    }

    #[cold]
    fn not_a_number(&mut self, operator: &str, operand: Operand) -> Reported {
        let message = format!("`{operator}` takes numbers, not `{}`", self.type_name(operand.ty));
        self.error(3022, self.span_of(operand), message)
    }

    fn integer_for(&mut self, operator: &str, operand: Operand) -> Checked<()> {
        if !self.numeric(operand.ty).scalar.is_float() {
            return Ok(());
        }
        let message = format!("`{operator}` takes integers, not `{}`", self.type_name(operand.ty));
        Err(self.error(3082, self.span_of(operand), message))
    }

    pub(super) fn unary(
        &mut self,
        operator: Option<UnaryOperator>,
        written: syntax::ExpressionId,
        span: Span,
    ) -> Checked<Operand> {
        let operand = self.expression(written)?;
        let spelling = operator.map_or("+", UnaryOperator::spelling);
        if let Some(result) = self.overloaded_operator(spelling, &[operand], span) {
            return result;
        }
        let Numeric { scalar, shape } = self.number_for(spelling, operand)?;
        if operator == Some(UnaryOperator::Complement) {
            self.integer_for(spelling, operand)?;
        }
        let scalar = if operator == Some(UnaryOperator::Not) { Scalar::Bool } else { scalar.arithmetic() };
        let ty = self.keeping_enum(operand.ty, TypeId::new(scalar, shape.plain()));
        match (operator, self.literal(operand.id)) {
            (None, _) if operand.is_weak => Ok(operand),
            (None, _) => Ok(self.coerce(operand, ty)),
            (Some(operator), Some(value)) => {
                Ok(self.folded(fold::unary(operator, value), ty, operand.is_weak, span))
            }
            (Some(operator), None) => {
                let kind = ExpressionKind::Unary { operator, operand: self.coerce(operand, ty).id };
                Ok(Operand { is_weak: operand.is_weak && scalar != Scalar::Bool, ..self.add(kind, ty, span) })
            }
        }
    }

    /// In DXC, arithmetic on one unscoped enum gives that enum, so flags combine without a cast.
    #[inline]
    fn keeping_enum(&self, operands: TypeId, result: TypeId) -> TypeId {
        let is_kept = operands != result
            && result != TypeId::BOOL
            && matches!(self.program.types.get(operands), Type::Enum { scoped: false, .. });
        if is_kept { operands } else { result }
    }

    fn folded(&mut self, value: Constant, ty: TypeId, is_weak: bool, span: Span) -> Operand {
        if is_weak {
            return self.weak(value, span);
        }
        self.constant(fold::kept(value, self.numeric(ty).scalar, &self.dialect), ty, span)
    }

    pub(super) fn operators(&mut self, first: syntax::ExpressionId, links: List<Link>) -> Checked<Operand> {
        let start = self.syntax[first].span;
        let (mut result, mut elements) = (self.expression(first), SmallVec::<[_; 4]>::new());
        for (index, link) in self.syntax[links].iter().enumerate() {
            let right = self.expression(link.operand);
            let Ok((mut left, right)) = result.and_then(|left| Ok((left, right?))) else {
                result = result.and(right);
                continue;
            };
            if index > 0 && index % OPERATORS_IN_A_TREE == 0 && self.literal(left.id).is_none() {
                elements.push(left.id);
                left.id = self.add(ExpressionKind::Previous, left.ty, self.span_of(left)).id;
            }
            result = self.binary(link.operator, left, right, start.to(self.syntax[link.operand].span));
        }
        let last = result?;
        if elements.is_empty() {
            return Ok(last);
        }
        let elements = self.program.operands.add(elements.into_iter().chain([last.id]));
        Ok(Operand {
            is_weak: last.is_weak,
            ..self.add(ExpressionKind::Chain(elements), last.ty, self.span_of(last))
        })
    }

    #[inline(never)]
    pub(super) fn binary(
        &mut self,
        operator: BinaryOperator,
        left: Operand,
        right: Operand,
        span: Span,
    ) -> Checked<Operand> {
        if let Some(result) = self.overloaded_operator(operator.spelling(), &[left, right], span) {
            return result;
        }
        let Numeric { scalar, shape } = self.operation(operator, left, right, span)?;
        let ty = TypeId::new(scalar, shape);
        let result = if operator.is_comparison() { TypeId::new(Scalar::Bool, shape) } else { ty };
        let is_weak = left.is_weak && (right.is_weak || (operator.is_shift() && self.dialect.is_fxc()));
        let is_weak = is_weak && result == ty && scalar != Scalar::Bool;
        let result = if left.ty == right.ty { self.keeping_enum(left.ty, result) } else { result };
        let wide = if self.dialect.is_fxc() || scalar.is_float() { scalar } else { Scalar::Int64 };
        if let (true, Some(x), Some(y)) =
            (left.is_weak && right.is_weak, self.literal(left.id), self.literal(right.id))
            && let Some(value) = fold::binary(operator, wide, x, y, &self.dialect)
        {
            return Ok(self.weak(value, span));
        }
        let [left, right] = [left, right].map(|operand| {
            self.inline_constant(operand);
            self.coerce_and_warn(operand, ty)
        });
        if let (Some(x), Some(y)) = (self.literal(left.id), self.literal(right.id))
            && let Some(value) = fold::binary(operator, scalar, x, y, &self.dialect)
        {
            return Ok(self.folded(value, result, is_weak, span));
        }
        if matches!(operator, BinaryOperator::And | BinaryOperator::Or) && self.dialect.short_circuits() {
            if shape.count() == 1 {
                return Ok(self.short_circuit(operator, left, right, span));
            }
            let message = "`&&` and `||` take scalars in HLSL 2021: use `and` and `or`";
            self.refuse_if(self.dialect.is_limited(), 3022, span, message)?;
        }
        Ok(Operand {
            is_weak,
            ..self.add(ExpressionKind::Binary { operator, left: left.id, right: right.id }, result, span)
        })
    }

    /// Puts the value of a constant scalar in the place of its name.
    #[inline]
    fn inline_constant(&mut self, operand: Operand) {
        if let ExpressionKind::Variable(id) = self.program[operand.id].kind
            && let Some(value) = self.constant_value(id)
            && self.numeric(operand.ty).shape == Shape::Scalar
        {
            self.program.expressions[operand.id].kind = ExpressionKind::Constant(self.program[value][0]);
        }
    }

    fn short_circuit(
        &mut self,
        operator: BinaryOperator,
        left: Operand,
        right: Operand,
        span: Span,
    ) -> Operand {
        let [condition, right] = [left, right].map(|operand| self.coerce(operand, TypeId::BOOL).id);
        let known = self.constant(Constant::Bool(operator == BinaryOperator::Or), TypeId::BOOL, span).id;
        let (accept, reject) = if operator == BinaryOperator::Or { (known, right) } else { (right, known) };
        self.add(ExpressionKind::Conditional { condition, accept, reject }, TypeId::BOOL, span)
    }

    /// The type that both operands are converted to.
    fn operation(
        &mut self,
        operator: BinaryOperator,
        left: Operand,
        right: Operand,
        span: Span,
    ) -> Checked<Numeric> {
        use BinaryOperator::*;
        let spelling = operator.spelling();
        let (first, second) = (self.number_for(spelling, left)?, self.number_for(spelling, right)?);
        let Some(shape) = common_shape(first.shape, second.shape) else {
            return Err(self.error(
                3020,
                span,
                format!("`{spelling}` can't combine `{first}` and `{second}`"),
            ));
        };
        if operator.is_shift() || matches!(operator, BitAnd | BitOr | BitXor) {
            self.integer_for(spelling, left)?;
            self.integer_for(spelling, right)?;
        }
        let scalar = match operator {
            And | Or => Scalar::Bool,
            ShiftLeft | ShiftRight if !left.is_weak || self.dialect.is_fxc() => first.scalar.arithmetic(),
            // DXC shifts a literal in 32 bits, however wide the distance is.
            ShiftLeft | ShiftRight if !right.is_weak && second.scalar == Scalar::Uint => Scalar::Uint,
            ShiftLeft | ShiftRight if !right.is_weak => Scalar::Int,
            _ if operator.is_comparison() => self.common_scalar(left, right),
            _ => self.common_scalar(left, right).arithmetic(),
        };
        Ok(Numeric { scalar, shape })
    }

    /// The higher-ranking scalar, but a weak literal counts only for its being a number or a float.
    fn common_scalar(&self, left: Operand, right: Operand) -> Scalar {
        // Beside another type, DXC takes an enum that names no type of its own for an `int`.
        let scalar = |ty| match self.program.types.inferred_sign(ty) {
            Some(_) if left.ty != right.ty => Scalar::Int,
            _ => self.numeric(ty).scalar,
        };
        let (first, second) = (scalar(left.ty), scalar(right.ty));
        let (strong, weak) = match (left.is_weak, right.is_weak) {
            (false, true) => (first, second),
            (true, false) => (second, first),
            _ => return first.common(second),
        };
        if strong == Scalar::Bool || (weak.is_float() && !strong.is_float()) { weak } else { strong }
    }

    pub(super) fn conditional(
        &mut self,
        condition: syntax::ExpressionId,
        arms: [syntax::ExpressionId; 2],
        span: Span,
    ) -> Checked<Operand> {
        let (condition, accept, reject) =
            (self.expression(condition), self.expression(arms[0]), self.expression(arms[1]));
        self.choose(condition?, accept?, reject?, span)
    }

    #[inline(never)]
    fn choose(
        &mut self,
        condition: Operand,
        accept: Operand,
        reject: Operand,
        span: Span,
    ) -> Checked<Operand> {
        if let (TypeId::VOID, ExpressionKind::Heap(first), ExpressionKind::Heap(second)) =
            (accept.ty, self.program[accept.id].kind, self.program[reject.id].kind)
            && reject.ty == TypeId::VOID
        {
            let [first, second] = [first, second].map(|id| Operand { id, ty: TypeId::UINT, is_weak: false });
            let index = self.choose(condition, first, second, span)?;
            return self
                .convert(index, TypeId::UINT)
                .map(|index| self.add(ExpressionKind::Heap(index.id), TypeId::VOID, span));
        }
        let tested = self.number_for("?:", condition)?.shape;
        let (ty, shape) = self.choice_type(tested, accept, reject, span)?;
        let is_weak = accept.is_weak && reject.is_weak;
        let is_aggregate = matches!(self.program.types.get(ty), Type::Struct(_) | Type::Array { .. });
        self.refuse_if(
            is_aggregate && self.dialect.refuses_as_fxc(),
            3020,
            span,
            "`?:` can't choose a struct or an array",
        )?;
        let message = "`?:` takes a scalar condition in HLSL 2021: use `select`";
        self.refuse_if(
            shape != Shape::Scalar && self.dialect.short_circuits() && self.dialect.is_limited(),
            3020,
            span,
            message,
        )?;
        let condition = self.coerce(condition, TypeId::new(Scalar::Bool, shape)).id;
        // A weak literal keeps all its digits until the choice itself is converted.
        let [accept, reject] = [accept, reject]
            .map(|arm| if is_weak && arm.ty == ty { arm } else { self.coerce_and_warn(arm, ty) });
        if let (Some(truth), Some(_), Some(_)) =
            (self.literal(condition), self.literal(accept.id), self.literal(reject.id))
        {
            return Ok(Operand { is_weak, ..if truth.is_true() { accept } else { reject } });
        }
        let kind = match (accept.id, reject.id) {
            (accept, reject) if shape == Shape::Scalar && self.dialect.short_circuits() => {
                ExpressionKind::Conditional { condition, accept, reject }
            }
            (accept, reject) => ExpressionKind::Select { condition, accept, reject },
        };
        Ok(Operand { is_weak, ..self.add(kind, ty, span) })
    }

    /// The type of a choice, and the shape of its condition.
    fn choice_type(
        &mut self,
        tested: Shape,
        accept: Operand,
        reject: Operand,
        span: Span,
    ) -> Checked<(TypeId, Shape)> {
        let types = &self.program.types;
        let is_scalar = tested.count() == 1;
        let is_untyped = |arm: Operand| {
            arm.ty == TypeId::VOID && matches!(self.program[arm.id].kind, ExpressionKind::Heap(_))
        };
        let chosen = match types.numeric(accept.ty).zip(types.numeric(reject.ty)) {
            _ if is_scalar && accept.ty == reject.ty => {
                (!is_untyped(accept) && !is_untyped(reject)).then_some((accept.ty, Shape::Scalar))
            }
            Some((first, second)) => common_shape(first.shape, second.shape).and_then(|shape| {
                let shape = if shape.count() == 1 && !is_scalar { tested.plain() } else { shape };
                let ty = TypeId::new(self.common_scalar(accept, reject), shape);
                let is_alike = (tested.rows(), tested.columns()) == (shape.rows(), shape.columns());
                let fits = is_alike || (!self.dialect.refuses_as_fxc() && reshapes(tested, shape));
                if is_scalar { Some((ty, Shape::Scalar)) } else { fits.then_some((ty, shape)) }
            }),
            None if is_scalar && self.converts(reject, accept.ty) => Some((accept.ty, Shape::Scalar)),
            None if is_scalar && self.converts(accept, reject.ty) => Some((reject.ty, Shape::Scalar)),
            None => None,
        };
        chosen.ok_or_else(|| {
            let [first, second] = [accept, reject].map(|arm| self.type_name(arm.ty));
            let tested = Numeric { scalar: Scalar::Bool, shape: tested };
            let error = Diagnostic::error(
                span,
                format!("a `{tested}` can't choose between `{first}` and `{second}`"),
            );
            self.fail(error.with_code(3020))
        })
    }

    pub(super) fn assignment(
        &mut self,
        operator: Option<BinaryOperator>,
        target: syntax::ExpressionId,
        value: syntax::ExpressionId,
        span: Span,
    ) -> Checked<Operand> {
        let (target, value) = (self.expression(target), self.expression(value));
        let (target, value) = (target?, value?);
        let first = self.assign_to(target)?;
        let result = match operator {
            Some(operator) => self.modify(operator, target, value, Modified::New, span)?,
            None => {
                let value = self.convert(value, target.ty)?.id;
                self.add(ExpressionKind::Assign { target: target.id, value }, target.ty, span)
            }
        };
        Ok(self.after(first, result))
    }

    /// `last`, with `first` run before it.
    pub(super) fn after(&mut self, first: Option<ExpressionId>, last: Operand) -> Operand {
        let Some(first) = first else { return last };
        let elements = self.program.operands.add([first, last.id]);
        self.add(ExpressionKind::Chain(elements), last.ty, self.span_of(last))
    }

    pub(super) fn step(
        &mut self,
        operator: BinaryOperator,
        target: syntax::ExpressionId,
        result: Modified,
        span: Span,
    ) -> Checked<Operand> {
        let target = self.expression(target)?;
        let (first, one) = (self.assign_to(target)?, self.weak(Constant::Integer(1), span));
        self.modify(operator, target, one, result, span).map(|result| self.after(first, result))
    }

    #[inline(never)]
    fn modify(
        &mut self,
        operator: BinaryOperator,
        target: Operand,
        value: Operand,
        result: Modified,
        span: Span,
    ) -> Checked<Operand> {
        let operation = self.operation(operator, target, value, span)?;
        let is_bool = self.numeric(target.ty).scalar == Scalar::Bool
            && !matches!(operator, BinaryOperator::BitAnd | BinaryOperator::BitOr | BinaryOperator::BitXor);
        self.refuse_if(
            is_bool && self.dialect.is_limited(),
            3020,
            span,
            "this operator can't change a `bool`",
        )?;
        if !reshapes(operation.shape, self.numeric(target.ty).shape) {
            return Err(self.no_conversion(value, target.ty));
        }
        if operation.shape.count() > self.numeric(target.ty).shape.count() {
            self.warn(
                3206,
                span,
                format!("this `{operation}` is cut short to `{}`", self.type_name(target.ty)),
            );
        }
        let value = self.coerce_and_warn(value, operation.into()).id;
        Ok(self.add(ExpressionKind::Modify { operator, target: target.id, value, result }, target.ty, span))
    }
}

/// A single component is repeated, and otherwise the larger is cut to the smaller.
#[inline]
fn common_shape(left: Shape, right: Shape) -> Option<Shape> {
    let shape = match (left.count(), right.count()) {
        (_, 1) if left != Shape::Scalar => left,
        (1, _) => right,
        _ if reshapes(right, left) => left,
        _ if reshapes(left, right) => right,
        _ => return None,
    };
    Some(shape.plain())
}
