//! Which types convert to which, by themselves or through a cast, and the nodes that convert them.

use prismc_base::{Diagnostic, Model, Span};

use super::expressions::Operand;
use super::{Checked, Checker, fold};
use crate::tree::{Contents, EffectObject, ExpressionKind, Object, ObjectKind, Scalar, Shape, Type, TypeId};
use crate::{Reported, Version, syntax};

impl Checker<'_> {
    /// Checks `written`, and converts it to `ty`.
    pub(super) fn value_of_type(&mut self, written: syntax::ExpressionId, ty: TypeId) -> Checked<Operand> {
        let operand = self.expression(written)?;
        self.convert(operand, ty)
    }

    /// An implicit conversion.
    #[inline]
    pub(super) fn convert(&mut self, operand: Operand, to: TypeId) -> Checked<Operand> {
        if operand.ty != to && !self.converts(operand, to) {
            return Err(self.no_conversion(operand, to));
        }
        Ok(self.coerce_and_warn(operand, to))
    }

    /// Whether `operand` converts implicitly.
    pub(super) fn converts(&self, operand: Operand, to: TypeId) -> bool {
        match (operand.ty, self.program[operand.id].kind, self.program.types.object(to)) {
            (TypeId::VOID, ExpressionKind::Effect, Some(_)) => true,
            (_, ExpressionKind::Effect, Some(Object { kind: ObjectKind::ComparisonSampler, .. })) => true,
            (TypeId::VOID, ExpressionKind::Heap(_), Some(object)) => object.kind.register_class().is_some(),
            (from, ..) => from != TypeId::VOID && self.type_converts(from, to),
        }
    }

    pub(super) fn type_converts(&self, from: TypeId, to: TypeId) -> bool {
        let types = &self.program.types;
        let is_array = |ty| matches!(types.get(ty), Type::Array { .. });
        match (types.get(from), types.get(to)) {
            _ if from == to => true,
            (Type::Numeric(source), Type::Numeric(target)) => {
                reshapes(source.shape, target.shape)
                    && !(self.dialect.refuses_as_fxc() && self.cuts_matrix(from, to))
            }
            (Type::Enum { scoped, .. }, Type::Numeric(_)) => !scoped,
            (Type::Object(_), Type::Object(_)) => self.objects_convert(from, to),
            (
                Type::Object(Object {
                    kind: ObjectKind::ConstantBuffer | ObjectKind::TextureBuffer,
                    element,
                    ..
                }),
                _,
            ) => self.type_converts(element, to),
            (
                Type::Struct(derived) | Type::Interface(derived),
                Type::Struct(base) | Type::Interface(base),
            ) if self.derives(derived, base) => {
                !self.dialect.refuses_as_fxc()
                    || types.contents(to) == Contents::INTERFACES
                    || types.components(from) == types.components(to)
            }
            (Type::Array { role, .. }, Type::Array { role: other, .. })
                if role != other && self.dialect.refuses_as_dxc() =>
            {
                false
            }
            (Type::Array { .. }, Type::Array { .. }) if self.differ_only_in_majority(from, to) => true,
            // DXC takes any array for a parameter without a length, and gives the function none of its elements.
            (Type::Array { element, .. }, Type::Array { element: other, length: None, .. }) => {
                element == other && types.contents(to) == Contents::NUMBERS
            }
            (Type::Struct(_) | Type::Array { .. }, Type::Struct(_) | Type::Array { .. }) => {
                (self.dialect.version < Version::V2021 || (is_array(from) && is_array(to)))
                    && !self.lacks_length(from)
                    && !self.lacks_length(to)
                    && types.components(from) == types.components(to)
                    && self.pairs(from, to).all(|(from, to)| from == to || self.objects_convert(from, to))
            }
            _ => false,
        }
    }

    /// The types of their components, side by side.
    fn pairs(&self, left: TypeId, right: TypeId) -> impl Iterator<Item = (TypeId, TypeId)> {
        let types = &self.program.types;
        types.flatten(left).zip(types.flatten(right)).inspect(|_| self.unpaid.update(|unpaid| unpaid + 1))
    }

    fn differ_only_in_majority(&self, left: TypeId, right: TypeId) -> bool {
        match (self.program.types.get(left), self.program.types.get(right)) {
            (Type::Numeric(left), Type::Numeric(right)) => {
                left.scalar == right.scalar && left.shape.plain() == right.shape.plain()
            }
            (
                Type::Array { element: left, length, .. },
                Type::Array { element: right, length: other, .. },
            ) => length == other && self.differ_only_in_majority(left, right),
            _ => left == right,
        }
    }

    /// Whether an object can be known by another type.
    fn objects_convert(&self, from: TypeId, to: TypeId) -> bool {
        let Some((from, to)) = self.program.types.object(from).zip(self.program.types.object(to)) else {
            return false;
        };
        match (from.kind, to.kind) {
            (ObjectKind::Sampler(from), ObjectKind::Sampler(to)) => {
                from == to || from.is_none() || to.is_none()
            }
            (ObjectKind::Texture(..), ObjectKind::Effect(EffectObject::Texture)) => true,
            _ => {
                from.kind == to.kind
                    && from.element == to.element
                    && (from.count == to.count || !self.dialect.refuses_as_dxc())
            }
        }
    }

    /// Whether one component can take the place of another in a cast or a list.
    pub(super) fn component_converts(&self, from: TypeId, to: TypeId) -> bool {
        let types = &self.program.types;
        from == to
            || (types.numeric(from).is_some() && types.numeric(to).is_some())
            || self.objects_convert(from, to)
    }

    #[cold]
    pub(super) fn no_conversion(&mut self, operand: Operand, to: TypeId) -> Reported {
        let message = format!("expected `{}`, found `{}`", self.type_name(to), self.type_name(operand.ty));
        let error = Diagnostic::error(self.span_of(operand), message).with_code(3017);
        let help = format!("a cast would convert it: `({})`", self.type_name(to));
        self.fail(if self.casts(operand.ty, to) { error.with_help(help) } else { error })
    }

    /// As [`coerce`](Self::coerce), with a warning if components are dropped.
    #[inline]
    pub(super) fn coerce_and_warn(&mut self, operand: Operand, to: TypeId) -> Operand {
        if operand.ty != to {
            self.warn_if_cut(operand, to);
        }
        self.coerce(operand, to)
    }

    #[inline(never)]
    fn warn_if_cut(&mut self, operand: Operand, to: TypeId) {
        if let Some((from, to)) = self.program.types.numeric(operand.ty).zip(self.program.types.numeric(to))
            && from.shape.count() > to.shape.count()
        {
            self.warn(3206, self.span_of(operand), format!("this `{from}` is cut short to `{to}`"));
        }
    }

    /// A conversion that is known to exist.
    #[inline]
    pub(super) fn coerce(&mut self, operand: Operand, to: TypeId) -> Operand {
        if operand.ty == to && !operand.is_weak { operand } else { self.reshape(operand, to) }
    }

    #[inline(never)]
    fn reshape(&mut self, mut operand: Operand, to: TypeId) -> Operand {
        let is_old = self.dialect.profile.model < Model(4, 0);
        if is_old && self.program.types.numeric(to).is_some_and(|to| to.scalar == Scalar::Uint) {
            let is_negative = self.literal(operand.id).is_some_and(|value| value.float() < 0.0);
            _ = self.refuse_as_unsigned(is_negative, operand);
        }
        let types = &self.program.types;
        match (types.numeric(operand.ty), types.numeric(to)) {
            // There a large `uint` keeps its value as an `int`, which only lowering can express.
            (Some(from), Some(to))
                if is_old
                    && (from.scalar, to.scalar) == (Scalar::Uint, Scalar::Int)
                    && self.literal(operand.id).is_some_and(|value| value.integer() > i32::MAX.into()) => {}
            (Some(from), Some(numeric)) if from.shape == Shape::Scalar => {
                let scalar = if numeric.shape == Shape::Scalar { to } else { TypeId::scalar(numeric.scalar) };
                operand = self.retype(operand, scalar);
            }
            _ if operand.ty == TypeId::VOID => {
                self.program.expressions[operand.id].ty = to;
                operand.ty = to;
            }
            _ if types.object(to).is_none() => operand = self.contents(operand),
            _ => {}
        }
        if operand.ty == to {
            return Operand { is_weak: false, ..operand };
        }
        let reshape = self.program.types.reshape(operand.ty, to);
        self.add(ExpressionKind::Convert { operand: operand.id, reshape }, to, self.span_of(operand))
    }

    /// Before model 4 FXC makes a `uint` only of what it can prove not to be negative.
    pub(super) fn refuse_as_unsigned(&mut self, is_unproven: bool, operand: Operand) -> Checked<()> {
        let is_old = self.dialect.refuses_as_fxc() && self.dialect.profile.model < Model(4, 0);
        let message = "before model 4, a `uint` must be made from a number that can't be negative";
        self.refuse_if(is_old && is_unproven, 3548, self.span_of(operand), message)
    }

    /// Gives a scalar made of literals another scalar type in place, so that they lose no digits on the way.
    fn retype(&mut self, operand: Operand, to: TypeId) -> Operand {
        let kind = match self.program[operand.id].kind {
            ExpressionKind::Constant(value) => {
                let [from, to] = [operand.ty, to].map(|ty| self.numeric(ty).scalar);
                ExpressionKind::Constant(fold::convert(value, from, to, &self.dialect))
            }
            kind @ (ExpressionKind::Select { accept, reject, .. }
            | ExpressionKind::Conditional { accept, reject, .. })
                if operand.is_weak && self.literal(accept).and(self.literal(reject)).is_some() =>
            {
                for id in [accept, reject] {
                    self.retype(Operand { id, ty: self.program[id].ty, is_weak: true }, to);
                }
                kind
            }
            _ => return operand,
        };
        let expression = &mut self.program.expressions[operand.id];
        (expression.kind, expression.ty) = (kind, to);
        Operand { id: operand.id, ty: to, is_weak: false }
    }

    /// The struct in a `ConstantBuffer` or a `TextureBuffer`. Anything else stays as it is.
    pub(super) fn contents(&mut self, operand: Operand) -> Operand {
        match self.program.types.object(operand.ty) {
            Some(Object {
                kind: ObjectKind::ConstantBuffer | ObjectKind::TextureBuffer, element, ..
            }) => self.add(ExpressionKind::Contents(operand.id), element, self.span_of(operand)),
            _ => operand,
        }
    }

    pub(super) fn written_cast(
        &mut self,
        ty: syntax::TypeId,
        operand: syntax::ExpressionId,
        span: Span,
    ) -> Checked<Operand> {
        let (to, operand) = (self.bare_type(ty), self.expression(operand));
        self.cast(operand?, to?.ty, span)
    }

    pub(super) fn cast(&mut self, mut operand: Operand, to: TypeId, span: Span) -> Checked<Operand> {
        if to == TypeId::VOID && !self.dialect.refuses_as_fxc() {
            let nothing = self.add(ExpressionKind::Effect, to, span);
            return Ok(self.after(Some(operand.id), nothing));
        }
        self.require_complete(to, span)?;
        if !self.converts(operand, to) {
            operand = self.contents(operand);
            if !self.casts(operand.ty, to) {
                let message =
                    format!("`{}` can't be cast to `{}`", self.type_name(operand.ty), self.type_name(to));
                return Err(self.error(3017, span, message));
            }
        }
        self.refuse_if(
            self.dialect.refuses_as_fxc() && self.cuts_matrix(operand.ty, to),
            3017,
            span,
            "this cast takes a part of a matrix, or makes one from a part",
        )?;
        let result = self.coerce(operand, to);
        self.program.expressions[result.id].span = span;
        Ok(result)
    }

    /// What a cast allows beyond implicit conversions.
    fn casts(&self, from: TypeId, to: TypeId) -> bool {
        let types = &self.program.types;
        match (types.numeric(from), types.numeric(to)) {
            (Some(from), Some(to)) => reshapes(from.shape, to.shape),
            _ if from == TypeId::VOID || self.lacks_length(from) || self.lacks_length(to) => false,
            // `(S)0` is the usual way to clear a struct, whatever it holds.
            (Some(from), None) if from.shape.count() == 1 => {
                let is_aggregate = matches!(types.get(to), Type::Struct(_) | Type::Array { .. });
                is_aggregate
                    && (!self.dialect.refuses_as_fxc() || (types.contents(to) - Contents::NUMBERS).is_empty())
            }
            _ if types.components(from) == 1 && types.contents(from) == Contents::NUMBERS => {
                types.contents(to) == Contents::NUMBERS
            }
            _ => {
                let is_numbers = types.contents(from) | types.contents(to) == Contents::NUMBERS;
                types.components(from) >= types.components(to)
                    && (is_numbers
                        || self.pairs(from, to).all(|(from, to)| self.component_converts(from, to)))
            }
        }
    }

    /// FXC casts between a matrix and something else only if no component is lost, or the matrix is one
    /// row, or it is one column and is the source.
    fn cuts_matrix(&self, from: TypeId, to: TypeId) -> bool {
        let types = &self.program.types;
        let [source, target] = [from, to]
            .map(|ty| types.numeric(ty).map(|numeric| numeric.shape).filter(|shape| shape.is_matrix()));
        let is_cut = types.components(from) > types.components(to) && types.components(to) > 1;
        match (source, target) {
            (Some(source), None) => is_cut && source.rows() > 1 && source.columns() > 1,
            (None, Some(target)) => is_cut && target.rows() > 1,
            _ => false,
        }
    }
}

/// A scalar is repeated, and anything larger may be cut short. A vector and a matrix convert if they
/// are equally large, or the matrix is a single row or column.
pub(super) fn reshapes(from: Shape, to: Shape) -> bool {
    let is_line = |shape: Shape| shape.rows() == 1 || shape.columns() == 1;
    if from.count() == 1 || to.count() == 1 {
        true
    } else if from.is_matrix() == to.is_matrix() {
        from.rows() >= to.rows() && from.columns() >= to.columns()
    } else {
        from.count() == to.count() || (from.count() > to.count() && is_line(from) && is_line(to))
    }
}
