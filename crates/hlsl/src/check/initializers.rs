//! Constructors and lists in braces. Both flatten their operands, so inner braces mean nothing.

use prismc_base::{Diagnostic, Span};

use super::expressions::{Operand, Operands};
use super::scopes::BitField;
use super::{Checked, Checker};
use crate::Reported;
use crate::syntax::{self, ExpressionKind as Written};
use crate::tree::{BinaryOperator, Constant, Contents, ExpressionKind, Type, TypeId};

impl Checker<'_> {
    /// The first value of a variable of type `ty`. If that lacks a length, the value's type has it.
    pub(super) fn initializer(&mut self, ty: TypeId, written: syntax::ExpressionId) -> Checked<Operand> {
        let (mut operands, span) = (Operands::new(), self.syntax[written].span);
        if matches!(self.syntax[written].kind, Written::Initializer(_)) {
            self.gather(written, &mut operands)?;
            return self.listed(ty, &mut operands, span);
        }
        let operand = self.expression(written)?;
        match (self.program.types.get(ty), self.program.types.get(operand.ty)) {
            (Type::Array { length: None, .. }, Type::Array { length: Some(_), .. }) => {
                self.listed(ty, &mut [operand], span)
            }
            _ => self.convert(operand, ty),
        }
    }

    /// The initializer of a uniform, if it says anything about a shader.
    pub(super) fn default_value(
        &mut self,
        ty: TypeId,
        written: syntax::ExpressionId,
    ) -> Checked<Option<Operand>> {
        if self.is_skipped(ty, written) {
            return Ok(None);
        }
        let (contents, span) = (self.program.types.contents(ty), self.syntax[written].span);
        let value = match self.syntax[written].kind {
            Written::Initializer(_)
                if self.dialect.is_fxc()
                    && contents.contains(Contents::NUMBERS)
                    && !self.lacks_length(ty) =>
            {
                let mut operands = Operands::new();
                self.gather(written, &mut operands)?;
                // FXC drops a list that holds a state block or a shader, whatever their places.
                if operands
                    .iter()
                    .any(|operand| matches!(self.program[operand.id].kind, ExpressionKind::Effect))
                {
                    return Ok(None);
                }
                self.listed(ty, &mut operands, span)?
            }
            _ => self.initializer(ty, written)?,
        };
        if contents.contains(Contents::NUMBERS)
            && !contents.contains(Contents::EFFECT_OBJECTS)
            && self.evaluate(value.id).is_none()
        {
            let is_refused =
                self.dialect.refuses_as_fxc() || (self.dialect.is_limited() && contents != Contents::NUMBERS);
            self.refuse_if(is_refused, 3011, span, "the default value of a uniform must be a constant")?;
            self.warn(3011, span, "this default value is not a constant, and is ignored");
        }
        Ok(Some(value))
    }

    fn gather(&mut self, written: syntax::ExpressionId, operands: &mut Operands) -> Checked<()> {
        let Written::Initializer(items) = self.syntax[written].kind else {
            return self.expression(written).map(|operand| operands.push(operand));
        };
        self.each(&self.syntax[items], |checker, item| checker.gather(item, operands))
    }

    /// `float3(x, v)`. One operand of another size is cast, which Microsoft's compilers refuse.
    pub(super) fn constructor(
        &mut self,
        ty: TypeId,
        operands: &mut [Operand],
        span: Span,
    ) -> Checked<Operand> {
        let types = &self.program.types;
        let is_numeric = types.numeric(ty).is_some();
        match *operands {
            [operand] if is_numeric && types.numeric(operand.ty).is_some() => {
                let (given, wanted) = (types.components(operand.ty), types.components(ty));
                if given == 1 && (wanted == 1 || !self.dialect.is_limited()) {
                    return self.cast(operand, ty, span).map(|value| self.copied(value));
                }
            }
            [operand] if !is_numeric && !self.dialect.refuses_as_fxc() => {
                return self.cast(operand, ty, span);
            }
            _ if !is_numeric => {
                self.refuse_if(self.dialect.is_limited(), 3037, span, "only numbers have constructors")?
            }
            _ => {}
        }
        self.require_complete(ty, span)?;
        self.listed(ty, operands, span)
    }

    /// `value`, but no longer a place.
    fn copied(&mut self, value: Operand) -> Operand {
        if self.literal(value.id).is_some() {
            return value;
        }
        let operands = self.program.operands.add([value.id]);
        self.add(ExpressionKind::Construct(operands), value.ty, self.span_of(value))
    }

    fn listed(&mut self, mut ty: TypeId, operands: &mut [Operand], span: Span) -> Checked<Operand> {
        if !self.program.types.contents(ty).contains(Contents::RESOURCES) {
            operands.iter_mut().for_each(|operand| *operand = self.contents(*operand));
        }
        let given: usize = operands.iter().map(|operand| self.listed_components(operand.ty)).sum();
        if let Type::Array { element, length: None, role } = self.program.types.get(ty) {
            let length =
                given.div_ceil(self.listed_components(element).max(1)).max(self.dialect.is_fxc().into());
            ty = self.checked_array(element, Some(length.try_into().unwrap_or(u32::MAX)), role, span)?;
        }
        if given != self.listed_components(ty) {
            return Err(self.wrong_count(ty, given, span));
        }
        if self.spare_bit_fields(ty) > 0 {
            let mut packed = Operands::new();
            self.pack(ty, &mut &*operands, &mut packed, span)?;
            return self.construct(ty, &mut packed, span);
        }
        self.construct(ty, operands, span)
    }

    #[cold]
    fn wrong_count(&mut self, ty: TypeId, given: usize, span: Span) -> Reported {
        let wanted = self.listed_components(ty);
        let plural = if wanted == 1 { "" } else { "s" };
        self.error(
            3014,
            span,
            format!("`{}` takes {wanted} component{plural}, not {given}", self.type_name(ty)),
        )
    }

    fn construct(&mut self, ty: TypeId, operands: &mut [Operand], span: Span) -> Checked<Operand> {
        let types = &self.program.types;
        match types.numeric(types.innermost(ty)) {
            Some(numeric) => operands
                .iter_mut()
                .try_for_each(|operand| self.fit(operand, &[TypeId::scalar(numeric.scalar)]))?,
            None => {
                let wanted: Vec<_> = types.flatten(ty).collect();
                self.expand(wanted.len(), span)?;
                let mut rest = &wanted[..];
                for operand in &mut *operands {
                    let count = if operand.ty == TypeId::VOID {
                        1
                    } else {
                        self.program.types.components(operand.ty)
                    };
                    let places = rest.split_off(..count).ok_or_else(|| self.split_bit_fields(span))?;
                    self.fit(operand, places)?;
                }
            }
        }
        let operands = self.program.operands.add(operands.iter().map(|operand| operand.id));
        Ok(self.add(ExpressionKind::Construct(operands), ty, span))
    }

    /// Holds the components of `operand` to the types of their `places`, which repeat.
    fn fit(&mut self, operand: &mut Operand, places: &[TypeId]) -> Checked<()> {
        let (types, Some(&first)) = (&self.program.types, places.first()) else { return Ok(()) };
        if operand.ty == TypeId::VOID || types.contents(first) == Contents::INTERFACES {
            *operand = self.convert(*operand, first)?;
        } else if types.numeric(operand.ty).is_some()
            && places.iter().all(|&place| types.numeric(place).is_some())
        {
            if types.components(operand.ty) == 1 && (operand.is_weak || self.literal(operand.id).is_some()) {
                *operand = self.coerce(*operand, first);
            }
        } else if let Some((_, &place)) = types
            .flatten(operand.ty)
            .zip(places.iter().cycle())
            .find(|&(from, &to)| !self.component_converts(from, to))
        {
            return Err(self.no_conversion(*operand, place));
        } else if self.spare_bit_fields(operand.ty) > 0 && places.len() != types.components(operand.ty) {
            return Err(self.split_bit_fields(self.span_of(*operand)));
        }
        Ok(())
    }

    /// How many numbers and objects a list has for `ty`: one for each bit field, and one for `NULL`.
    #[inline]
    fn listed_components(&self, ty: TypeId) -> usize {
        if ty == TypeId::VOID { 1 } else { self.program.types.components(ty) + self.spare_bit_fields(ty) }
    }

    /// How many bit fields in `ty` share a field with an earlier one.
    #[inline]
    pub(super) fn spare_bit_fields(&self, ty: TypeId) -> usize {
        match self.program.types.get(ty) {
            Type::Struct(id) => self.records[id].spare_bit_fields,
            Type::Array { element, length, .. } => {
                self.spare_bit_fields(element) * length.unwrap_or(1) as usize
            }
            _ => 0,
        }
    }

    #[cold]
    fn split_bit_fields(&mut self, span: Span) -> Reported {
        self.fail(Diagnostic::unsupported(
            span,
            "in a list, each bit field must come from a scalar, or go to a struct of its own type",
        ))
    }

    /// Moves the operands of a `ty` from `rest` to `packed`, and joins those of adjacent bit fields.
    fn pack(&mut self, ty: TypeId, rest: &mut &[Operand], packed: &mut Operands, span: Span) -> Checked<()> {
        match self.program.types.get(ty) {
            _ if rest.first().is_some_and(|first| first.ty == ty) => {
                packed.extend(rest.split_off_first().copied())
            }
            Type::Array { element, length, .. } if self.spare_bit_fields(ty) > 0 => {
                (0..length.unwrap_or(0)).try_for_each(|_| self.pack(element, rest, packed, span))?;
            }
            Type::Struct(id) if self.spare_bit_fields(ty) > 0 => {
                let bit_fields = self.records[id].bit_fields.clone();
                let mut runs = bit_fields.chunk_by(|left, right| left.0 == right.0).peekable();
                for index in 0..self.program[id].fields.len() {
                    let ty = self.program[id].fields[index].ty;
                    match runs.next_if(|run| run[0].0 as usize == index) {
                        Some(run) => packed.push(self.join_bits(ty, run, rest, span)?),
                        None => self.pack(ty, rest, packed, span)?,
                    }
                }
            }
            _ => {
                let mut wanted = self.listed_components(ty);
                while wanted > 0 {
                    let next =
                        rest.split_off_first().filter(|next| self.listed_components(next.ty) <= wanted);
                    let &next = next.ok_or_else(|| self.split_bit_fields(span))?;
                    wanted -= self.listed_components(next.ty);
                    packed.push(next);
                }
            }
        }
        Ok(())
    }

    /// `(first & mask) << offset | …`, as a chain.
    fn join_bits(
        &mut self,
        unit: TypeId,
        fields: &[(u32, BitField)],
        rest: &mut &[Operand],
        span: Span,
    ) -> Checked<Operand> {
        let (mut elements, scalar) =
            (vec![self.constant(Constant::Integer(0), unit, span).id], self.numeric(unit).scalar);
        for &(_, BitField { ty, offset, width }) in fields {
            let value = rest.split_off_first().filter(|value| self.program.types.components(value.ty) == 1);
            let &value = value.ok_or_else(|| self.split_bit_fields(span))?;
            let value = self.convert(value, ty)?;
            let mut value = self.coerce(value, unit);
            for (operator, number) in [
                (BinaryOperator::BitAnd, (u64::MAX >> (64 - width)) as i64),
                (BinaryOperator::ShiftLeft, offset.into()),
            ] {
                let number = self.constant(Constant::Integer(number).wrapped(scalar), unit, span);
                value = self.binary(operator, value, number, span)?;
            }
            let previous = self.add(ExpressionKind::Previous, unit, span);
            elements.push(self.binary(BinaryOperator::BitOr, previous, value, span)?.id);
        }
        let elements = self.program.operands.add(elements);
        Ok(self.add(ExpressionKind::Chain(elements), unit, span))
    }
}
