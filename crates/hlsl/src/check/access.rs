//! Parts of values: fields, swizzles and subscripts.

use prismc_base::{Diagnostic, Span};

use super::expressions::{Operand, Operands};
use super::scopes::{Entity, Member};
use super::{Checked, Checker};
use crate::spelling::suggest;
use crate::syntax::{self, ExpressionKind as Written, Name, Path, Qualifier};
use crate::tree::{
    Access, ArrayRole, Constant, Contents, Dimension, ExpressionKind, Numeric, Object, ObjectKind, Scalar,
    Shape, StatementKind, StructId, Type, TypeId, Variable,
};
use crate::{Reported, Version, intrinsics};

const HEAPS: [&str; 2] = ["ResourceDescriptorHeap", "SamplerDescriptorHeap"];

impl Checker<'_> {
    pub(super) fn member(
        &mut self,
        base: syntax::ExpressionId,
        member: &Path,
        span: Span,
    ) -> Checked<Operand> {
        let base = self.object(base, member)?;
        self.member_of(base, member.name, span)
    }

    /// What stands before `.member`, as the base struct that qualifies the member, if one does.
    pub(super) fn object(&mut self, written: syntax::ExpressionId, member: &Path) -> Checked<Operand> {
        let object = self.expression(written)?;
        let Qualifier::Path(base) = member.qualifier else { return Ok(object) };
        let base = self.named_type(&self.syntax[base])?.ty;
        self.convert(object, base)
    }

    #[inline(never)]
    pub(super) fn member_of(&mut self, base: Operand, name: Name, span: Span) -> Checked<Operand> {
        if let Some(numeric) = self.program.types.numeric(base.ty) {
            return self.swizzle(base, numeric, name, span);
        }
        let base = self.contents(base);
        let has_length = |is_patch| {
            self.text(name.text) == "Length"
                && (is_patch || !self.dialect.is_limited() || self.dialect.version <= Version::V2016)
        };
        match self.program.types.get(base.ty) {
            Type::Struct(id) => match self.scopes.member(self.records[id].scope, name.text) {
                Some(Entity::Field(member)) => Ok(self.field_of(base, member, span)),
                Some(Entity::Variable(id)) => Ok(self.variable_value(id, span)),
                Some(Entity::Constant(ty, value)) => Ok(self.constant(value, ty, span)),
                Some(Entity::Poisoned) => Err(Reported),
                _ => Err(self.no_member(base.ty, name, "field")),
            },
            Type::Array { length: Some(length), role, .. } if has_length(role != ArrayRole::Plain) => {
                Ok(self.constant(Constant::Integer(length.into()), TypeId::UINT, span))
            }
            Type::Object(object) if has_length(false) && self.context.body.is_some() => {
                self.length(base, object, name, span)
            }
            _ => Err(self.no_member(base.ty, name, "field")),
        }
    }

    #[cold]
    pub(super) fn no_member(&mut self, ty: TypeId, name: Name, kind: &str) -> Reported {
        let text = self.text(name.text);
        let code = if kind == "field" { 3018 } else { 3087 };
        let error = Diagnostic::error(name.span, format!("`{}` has no {kind} `{text}`", self.type_name(ty)))
            .with_code(code);
        let error = match self.program.types.get(ty) {
            Type::Struct(id) | Type::Interface(id) => {
                suggest(error, text, self.scopes.names_in(self.records[id].scope).map(|name| self.text(name)))
            }
            Type::Object(object) => {
                suggest(error, text, intrinsics::method_names(object).map(|name| -> &str { name }))
            }
            _ => error,
        };
        self.fail(error)
    }

    /// A derived struct starts with the fields of its base, so an index holds for both.
    pub(super) fn field_of(&mut self, base: Operand, member: Member, span: Span) -> Operand {
        let ty = self.program[member.owner].fields[member.index as usize].ty;
        let field = self.add(ExpressionKind::Field { base: base.id, index: member.index }, ty, span);
        member.bits.map_or(field, |bits| {
            self.add(
                ExpressionKind::Bits { base: field.id, offset: bits.offset, width: bits.width },
                bits.ty,
                span,
            )
        })
    }

    /// The object that `name`, a member of `owner`, belongs to when it stands alone.
    pub(super) fn own_object(&mut self, owner: StructId, name: Name) -> Checked<Operand> {
        match self.this().map(|this| (this, self.program.types.get(self.program[this].ty))) {
            Some((this, Type::Struct(id))) if self.derives(id, owner) => {
                Ok(self.variable_value(this, name.span))
            }
            _ => Err(self.error(
                3004,
                name.span,
                format!("`{}` is not `static`, so it needs an object", self.text(name.text)),
            )),
        }
    }

    fn swizzle(&mut self, base: Operand, numeric: Numeric, name: Name, span: Span) -> Checked<Operand> {
        let text = self.text(name.text);
        let parsed = if numeric.shape.is_matrix() {
            matrix_swizzle(text, numeric.shape)
        } else {
            vector_swizzle(text, numeric.shape)
        };
        let Some((components, count)) = parsed else {
            return Err(self.error(3018, name.span, format!("`{numeric}` has no component `{text}`")));
        };
        let ty = TypeId::new(numeric.scalar, Shape::lanes(count));
        Ok(Operand {
            is_weak: base.is_weak,
            ..self.add(ExpressionKind::Swizzle { base: base.id, components }, ty, span)
        })
    }

    /// FXC's `Length` of a resource, which is what `GetDimensions` gives.
    fn length(&mut self, base: Operand, object: Object, name: Name, span: Span) -> Checked<Operand> {
        let (kept, dropped) = match object.kind {
            ObjectKind::Texture(dimension, _) if !dimension.is_cube() => {
                (dimension.extents(), dimension.is_multisampled().into())
            }
            ObjectKind::Structured(_) => (1, 1),
            ObjectKind::ByteAddress(_) => (1, 0),
            _ => return Err(self.no_member(base.ty, name, "field")),
        };
        let sizes = self.program.variables.push(Variable::local(
            name.text,
            TypeId::new(Scalar::Uint, Shape::Vector(4)),
            span,
        ));
        self.emit(StatementKind::Declare(sizes), span);
        let mut lanes = |components, count| {
            let base = self.variable_value(sizes, span).id;
            self.add(
                ExpressionKind::Swizzle { base, components },
                TypeId::new(Scalar::Uint, Shape::lanes(count)),
                span,
            )
        };
        let arguments: Operands =
            [base].into_iter().chain((0..kept + dropped).map(|lane| lanes([lane; 4], 1))).collect();
        let result = lanes([0, 1, 2, 3], kept);
        let call = self.builtin_method("GetDimensions", &arguments, span)?;
        Ok(self.after(Some(call.id), result))
    }

    pub(super) fn subscript(
        &mut self,
        base: syntax::ExpressionId,
        index: syntax::ExpressionId,
        span: Span,
    ) -> Checked<Operand> {
        match self.syntax[base].kind {
            Written::Name(ref path) if self.is_heap(path) => return self.heap_element(index, span),
            Written::Index { base, index: first }
                if let Written::Member { base, ref member } = self.syntax[base].kind =>
            {
                return self.member_and_subscripts(base, member, [first, index], span);
            }
            _ => {}
        }
        let (base, index) = (self.expression(base), self.expression(index));
        self.element(base?, index?, span)
    }

    fn is_heap(&mut self, path: &Path) -> bool {
        !self.dialect.is_fxc()
            && path.qualifier == Qualifier::None
            && HEAPS.contains(&self.text(path.name.text))
            && self.lookup(path.name.text).is_none()
    }

    fn heap_element(&mut self, index: syntax::ExpressionId, span: Span) -> Checked<Operand> {
        let index = self.value_of_type(index, TypeId::UINT)?.id;
        let is_too_early = self.dialect.is_limited() && self.dialect.profile.model < prismc_base::Model(6, 6);
        self.refuse_if(is_too_early, 3004, span, "descriptor heaps need shader model 6.6")?;
        Ok(self.add(ExpressionKind::Heap(index), TypeId::VOID, span))
    }

    /// `base.member[first][second]`, which on a texture is one operation.
    fn member_and_subscripts(
        &mut self,
        base: syntax::ExpressionId,
        member: &Path,
        indices: [syntax::ExpressionId; 2],
        span: Span,
    ) -> Checked<Operand> {
        let (base, first, second) =
            (self.object(base, member)?, self.expression(indices[0])?, self.expression(indices[1])?);
        let texture = match self.program.types.object(base.ty) {
            Some(Object { kind: ObjectKind::Texture(dimension, access), element, .. }) => {
                Some((dimension, access, element))
            }
            _ => None,
        };
        match (self.text(member.name.text), texture) {
            ("mips", Some(_)) => self.builtin_method(intrinsics::MIPS, &[base, first, second], span),
            ("sample", Some((dimension, access, element)))
                if dimension.is_multisampled() && access != Access::Read =>
            {
                let unsigned = |lanes| TypeId::new(Scalar::Uint, Shape::lanes(lanes));
                let parts = [
                    self.convert(second, unsigned(dimension.coordinates()))?.id,
                    self.convert(first, TypeId::UINT)?.id,
                ];
                let parts = ExpressionKind::Construct(self.program.operands.add(parts));
                let index = self.add(parts, unsigned(dimension.coordinates() + 1), span).id;
                Ok(self.add(ExpressionKind::Index { base: base.id, index }, element, span))
            }
            ("sample", Some(_)) => self.builtin_method(intrinsics::SAMPLE, &[base, first, second], span),
            _ => {
                let whole = self.member_of(base, member.name, span)?;
                let row = self.element(whole, first, span)?;
                self.element(row, second, span)
            }
        }
    }

    #[inline(never)]
    fn element(&mut self, base: Operand, index: Operand, span: Span) -> Checked<Operand> {
        let (ty, length) = match self.program.types.get(base.ty) {
            Type::Array { element, length: None, .. }
                if self.program.types.contents(element) == Contents::NUMBERS =>
            {
                return Err(self.fail(Diagnostic::unsupported(
                    self.span_of(base),
                    "an array without a length can't be indexed",
                )));
            }
            Type::Array { element, length, .. } => (element, length),
            Type::Numeric(Numeric { scalar, shape: Shape::Vector(length) }) => {
                (TypeId::scalar(scalar), Some(length.into()))
            }
            Type::Numeric(Numeric { scalar, shape: Shape::Matrix { rows, columns, .. } }) => {
                (TypeId::new(scalar, Shape::Vector(columns)), Some(rows.into()))
            }
            Type::Object(Object { kind: ObjectKind::Structured(_), element, .. }) => (element, None),
            Type::Object(Object { kind: ObjectKind::Texture(dimension, access), element, .. })
                if !dimension.is_cube() =>
            {
                return self.texel(base, dimension, access, element, index, span);
            }
            _ => {
                return self.overloaded_operator("[]", &[base, index], span).unwrap_or_else(|| {
                    Err(self.error(
                        3121,
                        self.span_of(base),
                        format!("`{}` can't be indexed", self.type_name(base.ty)),
                    ))
                });
            }
        };
        let is_vector = |ty| {
            self.program.types.numeric(ty).is_some_and(|numeric| matches!(numeric.shape, Shape::Vector(_)))
        };
        let is_vector_base = is_vector(base.ty);
        let is_refused = self.dialect.refuses_as_fxc() && is_vector_base && is_vector(index.ty);
        self.refuse_if(is_refused, 3120, self.span_of(index), "the index of a vector must be a scalar")?;
        let index = self.index(index)?;
        let is_array = matches!(self.program.types.get(base.ty), Type::Array { .. });
        let is_minded =
            is_vector_base || (is_array && self.context.body.is_none_or(|body| body.is_reachable));
        if let (Some(value), Some(length), true) =
            (self.literal(index.id), length, self.dialect.refuses_as_dxc() && is_minded)
            && !(0..length.into()).contains(&value.integer())
        {
            let message = format!("the index {} is outside `{}`", value.integer(), self.type_name(base.ty));
            return Err(self.error(3504, self.span_of(index), message));
        }
        Ok(self.add(ExpressionKind::Index { base: base.id, index: index.id }, ty, span))
    }

    fn index(&mut self, index: Operand) -> Checked<Operand> {
        match self.program.types.numeric(index.ty) {
            Some(numeric) if numeric.shape.count() == 1 || !self.dialect.is_limited() => Ok(self
                .coerce_and_warn(index, if numeric.scalar.is_signed() { TypeId::INT } else { TypeId::UINT })),
            _ => Err(self.error(
                3120,
                self.span_of(index),
                format!("an index must be a scalar, not `{}`", self.type_name(index.ty)),
            )),
        }
    }

    fn texel(
        &mut self,
        base: Operand,
        dimension: Dimension,
        access: Access,
        element: TypeId,
        index: Operand,
        span: Span,
    ) -> Checked<Operand> {
        let ty = TypeId::new(Scalar::Uint, Shape::lanes(dimension.coordinates()));
        if self.dialect.is_limited()
            && self.program.types.components(index.ty) != dimension.coordinates().into()
        {
            return Err(self.error(
                3120,
                self.span_of(index),
                format!("this index must be a `{}`", self.type_name(ty)),
            ));
        }
        let index = self.convert(index, ty)?;
        match access {
            Access::Read => self.builtin_method(intrinsics::SUBSCRIPT, &[base, index], span),
            _ => Ok(self.add(ExpressionKind::Index { base: base.id, index: index.id }, element, span)),
        }
    }
}

/// The components of `xzy` or `rgb`, and their count.
fn vector_swizzle(text: &str, shape: Shape) -> Option<([u8; 4], u8)> {
    let letters = if matches!(text.as_bytes().first()?, b'w'..=b'z') { b"xyzw" } else { b"rgba" };
    let mut components = [0; 4];
    for (index, letter) in text.bytes().enumerate() {
        *components.get_mut(index)? =
            letters[..shape.columns().into()].iter().position(|&known| known == letter)? as u8;
    }
    Some((components, text.len() as u8))
}

/// The components of `_m00_m12` or `_11_23`, and their count.
fn matrix_swizzle(text: &str, shape: Shape) -> Option<([u8; 4], u8)> {
    let (prefix, first) = if text.starts_with("_m") { (&b"_m"[..], b'0') } else { (&b"_"[..], b'1') };
    let (mut components, mut count) = ([0; 4], 0);
    for part in text.as_bytes().chunks(prefix.len() + 2) {
        let &[row, column] = part.strip_prefix(prefix)? else { return None };
        let (row, column) = (row.wrapping_sub(first), column.wrapping_sub(first));
        *components.get_mut(count)? =
            (row < shape.rows() && column < shape.columns()).then(|| row * shape.columns() + column)?;
        count += 1;
    }
    Some((components, count as u8))
}
