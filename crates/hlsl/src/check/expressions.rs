//! The walk over expressions, with the kinds that need little: literals, names, commas and `sizeof`.

use prismc_base::Span;
use smallvec::SmallVec;

use super::scopes::Entity;
use super::{Checked, Checker, fold};
use crate::Reported;
use crate::list::List;
use crate::syntax::{
    self, ExpressionKind as Written, FloatSuffix, Literal, Path, Qualifier, TemplateArgument,
};
use crate::tree::{
    Constant, Contents, EffectObject, Expression, ExpressionId, ExpressionKind, Modifiers, ObjectKind,
    Scalar, Storage, Type, TypeId, VariableId,
};

/// A checked expression.
#[derive(Clone, Copy, Debug)]
pub(super) struct Operand {
    pub(super) id: ExpressionId,
    /// `NULL`, a state block and an element of a heap are `void` until they are converted to an object.
    pub(super) ty: TypeId,
    /// Whether it is made of literals without a suffix, and so gives way to the type of what it meets.
    pub(super) is_weak: bool,
}

pub(super) type Operands = SmallVec<[Operand; 4]>;

impl Checker<'_> {
    pub(super) fn expression(&mut self, written: syntax::ExpressionId) -> Checked<Operand> {
        let syntax::Expression { ref kind, span } = self.syntax[written];
        self.expand(1, span)?;
        self.nested(1, span, |checker| checker.expression_kind(kind, span))
    }

    /// Each arm is one call, which keeps this frame small where expressions nest.
    #[inline]
    fn expression_kind(&mut self, kind: &Written, span: Span) -> Checked<Operand> {
        match *kind {
            Written::Literal(literal) => self.written_literal(literal, span),
            Written::String(_) => Ok(self.effect_value(ObjectKind::Effect(EffectObject::String), span)),
            Written::Name(ref path) => self.named_value(path, span),
            Written::Member { base, ref member } => self.member(base, member, span),
            Written::Index { base, index } => self.subscript(base, index, span),
            Written::Call { callee, arguments } => self.call(callee, arguments, span),
            Written::Cast { ty, operand } => self.written_cast(ty, operand, span),
            Written::SizeOf(argument) => self.size_of(argument, span),
            Written::Unary { operator, operand } => self.unary(operator, operand, span),
            Written::Step { operator, target, result } => self.step(operator, target, result, span),
            Written::Binary { first, links } => self.operators(first, links),
            Written::Assign { operator, target, value } => self.assignment(operator, target, value, span),
            Written::Conditional { condition, accept, reject } => {
                self.conditional(condition, [accept, reject], span)
            }
            Written::Comma(list) => self.comma(list, span),
            Written::Initializer(_) => {
                Err(self.error(3000, span, "a list in braces can only initialize a variable"))
            }
            Written::Null => self.null(span),
            Written::Compile(call) => self.compiled_shader(call, span),
            Written::States(values) => self.state_block(values, span),
        }
    }

    /// Checks them all, whichever has an error.
    pub(super) fn expressions(&mut self, list: List<syntax::ExpressionId>) -> Checked<Operands> {
        let mut operands = Operands::new();
        self.each(&self.syntax[list], |checker, written| {
            checker.expression(written).map(|operand| operands.push(operand))
        })?;
        Ok(operands)
    }

    /// An expression whose value is dropped.
    pub(super) fn side_effect(&mut self, written: syntax::ExpressionId) -> Checked<ExpressionId> {
        let operand = self.expression(written)?;
        if let (TypeId::VOID, ExpressionKind::Heap(index)) = (operand.ty, self.program[operand.id].kind) {
            return Ok(index);
        }
        Ok(operand.id)
    }

    #[inline]
    pub(super) fn add(&mut self, kind: ExpressionKind, ty: TypeId, span: Span) -> Operand {
        Operand { id: self.program.expressions.push(Expression { kind, ty, span }), ty, is_weak: false }
    }

    pub(super) fn constant(&mut self, value: Constant, ty: TypeId, span: Span) -> Operand {
        self.add(ExpressionKind::Constant(value), ty, span)
    }

    /// The value of `id`, if it has been folded to one scalar.
    #[inline]
    pub(super) fn literal(&self, id: ExpressionId) -> Option<Constant> {
        if let ExpressionKind::Constant(value) = self.program[id].kind { Some(value) } else { None }
    }

    pub(super) fn span_of(&self, operand: Operand) -> Span {
        self.program[operand.id].span
    }

    /// A weak literal. FXC's integers have 32 bits, and DXC's have 64 until they are used.
    pub(super) fn weak(&mut self, value: Constant, span: Span) -> Operand {
        let (value, scalar) = match value {
            Constant::Bool(_) => return self.constant(value, TypeId::BOOL, span),
            Constant::Float(_) => (value, Scalar::Float),
            Constant::Integer(_) if self.dialect.is_fxc() => (value.wrapped(Scalar::Int), Scalar::Int),
            Constant::Integer(integer) if i32::try_from(integer).is_ok() => (value, Scalar::Int),
            Constant::Integer(integer) if u32::try_from(integer).is_ok() => (value, Scalar::Uint),
            Constant::Integer(_) => (value, Scalar::Int64),
        };
        Operand { is_weak: true, ..self.constant(value, TypeId::scalar(scalar), span) }
    }

    fn written_literal(&mut self, literal: Literal, span: Span) -> Checked<Operand> {
        let dialect = self.dialect;
        let (value, scalar) = match literal {
            Literal::Bool(truth) => (Constant::Bool(truth), Some(Scalar::Bool)),
            Literal::Float { value, suffix } => {
                let scalar = match suffix {
                    None if dialect.has_weak_literals() => None,
                    None | Some(FloatSuffix::Float) => Some(Scalar::Float),
                    Some(FloatSuffix::Half) => Some(dialect.native(Scalar::Half)),
                    Some(FloatSuffix::Double) => Some(Scalar::Double),
                };
                (Constant::Float(value), scalar)
            }
            Literal::Integer { value, is_decimal, is_unsigned, longs } if dialect.is_fxc() => {
                if value > u32::MAX.into() {
                    return Err(self.error(3000, span, "this number doesn't fit in 32 bits"));
                }
                self.refuse_if(longs > 1 && dialect.is_limited(), 3000, span, "FXC has no `ll` suffix")?;
                (Constant::Integer(value as i64), (is_unsigned || !is_decimal).then_some(Scalar::Uint))
            }
            Literal::Integer { value, is_decimal, is_unsigned, longs } if !dialect.has_weak_literals() => (
                Constant::Integer(value as i64),
                Some(integer_type(value, is_decimal, is_unsigned, longs > 0)),
            ),
            Literal::Integer { value, is_unsigned, longs, .. } => {
                let scalar = match (is_unsigned, longs) {
                    (false, 0) => (value > i64::MAX as u64).then_some(Scalar::Uint64),
                    (false, 1) => Some(Scalar::Int),
                    (false, _) => Some(Scalar::Int64),
                    (true, 2) => Some(Scalar::Uint64),
                    (true, _) => Some(Scalar::Uint),
                };
                if value > u32::MAX.into() && scalar.is_some_and(|scalar| scalar.bits() == 32) {
                    self.warn(3205, span, "this number is cut to 32 bits: a 64-bit suffix is `ll` or `ull`");
                }
                (Constant::Integer(value as i64), scalar)
            }
        };
        Ok(match scalar {
            Some(scalar) => self.constant(fold::kept(value, scalar, &dialect), TypeId::scalar(scalar), span),
            None => self.weak(value, span),
        })
    }

    fn named_value(&mut self, path: &Path, span: Span) -> Checked<Operand> {
        if path.qualifier == Qualifier::None
            && let Some(id) = self.scopes.local_variable(path.name.text, self.context.first_local)
        {
            return Ok(self.variable_value(id, span));
        }
        let entity = match self.find(path)? {
            Some(Entity::Template(template)) => Some(self.instantiate(template, path)?),
            None if path.qualifier == Qualifier::None => self.predeclared(path.name.text),
            entity => entity,
        };
        match entity {
            Some(Entity::Variable(id)) => Ok(self.variable_value(id, span)),
            Some(Entity::Constant(ty, value)) => Ok(self.constant(value, ty, span)),
            Some(Entity::Field(member)) => {
                let this = self.own_object(member.owner, path.name)?;
                Ok(self.field_of(this, member, span))
            }
            _ if self.context.in_state_block => Ok(self.constant(Constant::Integer(0), TypeId::UINT, span)),
            None => Err(self.unknown(path, "variable")),
            Some(entity) => Err(self.not_a_value(entity, path)),
        }
    }

    #[cold]
    fn not_a_value(&mut self, entity: Entity, path: &Path) -> Reported {
        let what = match entity {
            Entity::Functions(_) => "a function",
            Entity::Namespace(_) => "a namespace",
            Entity::Technique => "a technique",
            _ => "a type",
        };
        self.error(3005, path.name.span, format!("`{}` is {what}, not a value", self.text(path.name.text)))
    }

    pub(super) fn variable_value(&mut self, id: VariableId, span: Span) -> Operand {
        let variable = &self.program[id];
        let (ty, is_local) =
            (variable.ty, matches!(variable.storage, Storage::Local | Storage::Parameter(_)));
        let is_fixed = matches!(variable.storage, Storage::Uniform(_)) && !self.dialect.backwards_compatible
            || variable.modifiers.contains(Modifiers::CONST);
        self.graph.names_of_mutable_globals += usize::from(!is_local && !is_fixed);
        if let Some(body) = &mut self.context.body {
            body.has_read_local |= is_local;
        }
        self.add(ExpressionKind::Variable(id), ty, span)
    }

    fn comma(&mut self, list: List<syntax::ExpressionId>, span: Span) -> Checked<Operand> {
        let elements = self.syntax[list].iter().map(|&written| self.side_effect(written));
        let elements: SmallVec<[_; 4]> = elements.collect::<Checked<_>>()?;
        let ty = self.program[elements[elements.len() - 1]].ty;
        let elements = self.program.operands.add(elements);
        Ok(self.add(ExpressionKind::Chain(elements), ty, span))
    }

    fn size_of(&mut self, argument: TemplateArgument, span: Span) -> Checked<Operand> {
        let ty = match argument {
            TemplateArgument::Type(ty) => self.bare_type(ty)?.ty,
            TemplateArgument::Value(value) => self.expression(value)?.ty,
        };
        self.require_complete(ty, span)?;
        if !(self.program.types.contents(ty) - Contents::NUMBERS).is_empty() {
            return Err(self.modern_error(span, format!("`{}` has no size in bytes", self.type_name(ty))));
        }
        let (size, _) = self.size_and_alignment(ty, span)?;
        Ok(self.constant(Constant::Integer(size.into()), TypeId::UINT, span))
    }

    /// As in a structured buffer: each scalar is aligned to its own size.
    fn size_and_alignment(&mut self, ty: TypeId, span: Span) -> Checked<(u32, u32)> {
        self.expand(1, span)?;
        Ok(match (self.program.types.numeric(ty), self.program.types.get(ty)) {
            (Some(numeric), _) => {
                (numeric.scalar.bits() / 8 * u32::from(numeric.shape.count()), numeric.scalar.bits() / 8)
            }
            (_, Type::Array { element, length, .. }) => {
                let (size, alignment) = self.size_and_alignment(element, span)?;
                (size * length.unwrap_or(0), alignment)
            }
            (_, Type::Struct(id)) => {
                let (mut end, mut widest) = (0u32, 1);
                for index in 0..self.program[id].fields.len() {
                    if self.program.types.follows_base(id, index) {
                        end = end.next_multiple_of(widest);
                    }
                    let (size, alignment) =
                        self.size_and_alignment(self.program[id].fields[index].ty, span)?;
                    (end, widest) = (end.next_multiple_of(alignment) + size, alignment.max(widest));
                }
                (end.next_multiple_of(widest), widest)
            }
            _ => (0, 1),
        })
    }
}

/// The first type that holds `value`, as in C. Only a decimal number never becomes unsigned by itself.
fn integer_type(value: u64, is_decimal: bool, is_unsigned: bool, is_long: bool) -> Scalar {
    match value {
        ..=0x7fff_ffff if !is_long && !is_unsigned => Scalar::Int,
        ..=0xffff_ffff if !is_long && (is_unsigned || !is_decimal) => Scalar::Uint,
        ..=0x7fff_ffff_ffff_ffff if !is_unsigned => Scalar::Int64,
        _ => Scalar::Uint64,
    }
}
