//! The types that the source names.

use prismc_base::{Model, Span};

use super::scopes::Entity;
use super::{Checked, Checker};
use crate::limits::{COMPONENTS, TYPE_DEPTH};
use crate::list::List;
use crate::syntax::{self, Name, Path, Qualifier, TemplateArgument, TypeKind};
use crate::tree::{
    Access, ArrayRole, Contents, EffectObject, Majority, Modifiers, Normalization, Numeric, Object,
    ObjectKind, Scalar, Shape, Type, TypeId,
};
use crate::vocabulary::{BuiltinType, Word, modifier_name};

/// A type, with the modifiers written before it or carried by its `typedef`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Specified {
    pub(super) ty: TypeId,
    pub(super) modifiers: Modifiers,
}

impl From<TypeId> for Specified {
    fn from(ty: TypeId) -> Self {
        Self { ty, modifiers: Modifiers::empty() }
    }
}

const MAJORITY: Modifiers = Modifiers::ROW_MAJOR.union(Modifiers::COLUMN_MAJOR);
const NORMALIZED: Modifiers = Modifiers::UNORM.union(Modifiers::SNORM);
/// The modifiers that belong to a type, and so can stand wherever one does.
pub(super) const OF_TYPES: Modifiers = MAJORITY
    .union(NORMALIZED)
    .union(Modifiers::CONST)
    .union(Modifiers::PRECISE)
    .union(Modifiers::GLOBALLY_COHERENT);

const FLOAT4: TypeId = TypeId::new(Scalar::Float, Shape::Vector(4));
const FXC_ARRAY_LENGTH: usize = 65536;

impl Checker<'_> {
    /// Most types are a bare scalar or vector.
    pub(super) fn specified(&mut self, id: syntax::TypeId) -> Checked<Specified> {
        let written = &self.syntax[id];
        if let TypeKind::Named(Path { qualifier: Qualifier::None, name, arguments: None }) = written.kind
            && let Word::Type(BuiltinType::Numeric(numeric)) = self.vocabulary.word(name.text, self.interner)
            && (written.modifiers.is_empty() && written.dimensions.is_empty() && !written.is_unsigned)
            && (!numeric.shape.is_matrix() && self.scopes.is_free(name.text))
        {
            return Ok(TypeId::from(numeric).into());
        }
        self.any_specified(written)
    }

    #[inline(never)]
    fn any_specified(&mut self, written: &syntax::Type) -> Checked<Specified> {
        let mut specified = match &written.kind {
            TypeKind::Void => TypeId::VOID.into(),
            TypeKind::Int => TypeId::INT.into(),
            TypeKind::Named(path) => self.named_type(path)?,
            TypeKind::Tagged(path) => self.tagged_type(path)?,
            TypeKind::Record(record) => self.record(*record)?.into(),
            &TypeKind::Enum { name, scoped, underlying, enumerators } => {
                self.enumeration(name, scoped, underlying, enumerators)?.into()
            }
            &TypeKind::Of(expression) => self.expression(expression)?.ty.into(),
            TypeKind::Auto => {
                return Err(
                    self.modern_error(written.span, "only a variable with an initializer can be `auto`")
                );
            }
        };
        if written.is_unsigned {
            specified.ty = self.unsigned(specified.ty, written.span)?;
        }
        specified.modifiers |= written.modifiers;
        if written.modifiers.contains(Modifiers::GLOBALLY_COHERENT) {
            self.program.coherent_types.push(self.program.types.innermost(specified.ty));
        }
        self.apply_majority(&mut specified, written)?;
        if written.modifiers.intersects(NORMALIZED) {
            let is_float =
                self.program.types.numeric(specified.ty).is_some_and(|numeric| numeric.scalar.is_float());
            if !is_float || specified.modifiers.contains(NORMALIZED) {
                return Err(self.error(
                    3085,
                    written.span,
                    "only a floating-point type can be `unorm` or `snorm`, and not both",
                ));
            }
        }
        specified.ty = self.array_type(specified.ty, written.dimensions, written.span)?;
        Ok(specified)
    }

    /// The type of a cast or a template argument.
    pub(super) fn bare_type(&mut self, id: syntax::TypeId) -> Checked<Specified> {
        let (specified, span) = (self.specified(id)?, self.syntax[id].span);
        self.allow_modifiers(specified.modifiers, OF_TYPES, "a type", span)?;
        self.require_length(specified.ty, span).map(|()| specified)
    }

    pub(super) fn allow_modifiers(
        &mut self,
        modifiers: Modifiers,
        allowed: Modifiers,
        what: &str,
        span: Span,
    ) -> Checked<()> {
        match modifiers - allowed {
            others if others.is_empty() => Ok(()),
            others => Err(self.error(3048, span, format!("{what} can't be `{}`", modifier_name(others)))),
        }
    }

    /// A `typedef` under `#pragma pack_matrix` keeps that majority for good. One under no pragma takes
    /// that of the place where it is used.
    fn apply_majority(&mut self, specified: &mut Specified, written: &syntax::Type) -> Checked<()> {
        let Some(Numeric { scalar, shape: Shape::Matrix { rows, columns, .. } }) =
            self.program.types.numeric(specified.ty)
        else {
            return match written.modifiers.intersects(MAJORITY) {
                true => {
                    Err(self.error(3077, written.span, "only a matrix can be `row_major` or `column_major`"))
                }
                false => Ok(()),
            };
        };
        if !specified.modifiers.intersects(MAJORITY) {
            specified.modifiers |= written.packing.map_or(Modifiers::empty(), majority_modifier);
        }
        let majority = match specified.modifiers & MAJORITY {
            MAJORITY => {
                return Err(self.error(
                    3048,
                    written.span,
                    "a matrix can't be both `row_major` and `column_major`",
                ));
            }
            Modifiers::ROW_MAJOR => Majority::Row,
            Modifiers::COLUMN_MAJOR => Majority::Column,
            _ => self.dialect.majority,
        };
        specified.ty = TypeId::new(scalar, Shape::Matrix { rows, columns, majority });
        Ok(())
    }

    /// `ty` as a template parameter stands for it, with any majority settled.
    pub(super) fn settled(&self, ty: TypeId) -> Specified {
        match self.program.types.numeric(ty) {
            Some(Numeric { shape: Shape::Matrix { majority, .. }, .. }) => {
                Specified { ty, modifiers: majority_modifier(majority) }
            }
            _ => ty.into(),
        }
    }

    /// `ty` with the default majority for that of its matrix, which tells no two values apart.
    pub(super) fn without_majority(&mut self, ty: TypeId) -> TypeId {
        let majority = self.dialect.majority;
        match self.program.types.get(ty) {
            Type::Numeric(Numeric { scalar, shape: Shape::Matrix { rows, columns, .. } }) => {
                TypeId::new(scalar, Shape::Matrix { rows, columns, majority })
            }
            Type::Array { element, length, role } => {
                let element = self.without_majority(element);
                self.program.types.intern(Type::Array { element, length, role })
            }
            _ => ty,
        }
    }

    fn unsigned(&mut self, ty: TypeId, span: Span) -> Checked<TypeId> {
        match self.program.types.numeric(ty) {
            Some(Numeric { scalar, shape }) if scalar.is_integer() => {
                self.refuse_if(
                    scalar.is_unsigned() && self.dialect.refuses_as_fxc(),
                    3085,
                    span,
                    "this type is unsigned already",
                )?;
                Ok(TypeId::new(scalar.unsigned(), shape))
            }
            _ => Err(self.error(3085, span, format!("`{}` can't be `unsigned`", self.type_name(ty)))),
        }
    }

    pub(super) fn named_type(&mut self, path: &Path) -> Checked<Specified> {
        let entity = self.find(path)?;
        match self.type_of_entity(entity, path)? {
            Some(specified) => Ok(specified),
            None if let Some(specified) = self.hidden_type(path) => Ok(specified),
            None if entity.is_none() => Err(self.unknown(path, "type")),
            None => Err(self.error(
                3000,
                path.name.span,
                format!("`{}` is not a type", self.text(path.name.text)),
            )),
        }
    }

    /// Where only a type can stand, a variable doesn't hide one.
    fn hidden_type(&mut self, path: &Path) -> Option<Specified> {
        let is_plain = path.qualifier == Qualifier::None && path.arguments.is_none();
        self.scopes
            .type_visible(self.context.scope, path.name.text)
            .filter(|_| is_plain && !self.dialect.refuses_as_fxc())
    }

    /// The type that `path` names, given what was found for it, if it names one.
    pub(super) fn type_of_entity(
        &mut self,
        entity: Option<Entity>,
        path: &Path,
    ) -> Checked<Option<Specified>> {
        let entity = match (entity, path.arguments) {
            (Some(Entity::Template(template)), _) => Some(self.instantiate(template, path)?),
            (Some(Entity::Type(specified)), Some(_)) => match self.template_of(specified.ty) {
                Some(template) => Some(self.instantiate(template, path)?),
                None => return Err(self.no_arguments(path.name)),
            },
            (None, _) if !matches!(path.qualifier, Qualifier::Path(_)) => {
                match self.vocabulary.word(path.name.text, self.interner) {
                    Word::Type(builtin) | Word::SoftType(builtin) => {
                        return self.builtin_type(builtin, path).map(|ty| Some(ty.into()));
                    }
                    Word::PredeclaredType => self.predeclared(path.name.text),
                    _ => None,
                }
            }
            _ => entity,
        };
        Ok(if let Some(Entity::Type(specified)) = entity { Some(specified) } else { None })
    }

    #[cold]
    pub(super) fn no_arguments(&mut self, name: Name) -> crate::Reported {
        self.error(3000, name.span, format!("`{}` takes no template arguments", self.text(name.text)))
    }

    fn tagged_type(&mut self, path: &Path) -> Checked<Specified> {
        let specified = self.named_type(path)?;
        match self.program.types.get(specified.ty) {
            Type::Struct(_) | Type::Interface(_) => Ok(specified),
            _ => Err(self.error(
                3000,
                path.name.span,
                format!("`{}` is not a struct", self.text(path.name.text)),
            )),
        }
    }

    fn builtin_type(&mut self, builtin: BuiltinType, path: &Path) -> Checked<TypeId> {
        let (arguments, name) = (&self.syntax[path.arguments.unwrap_or_default()], path.name);
        match builtin {
            BuiltinType::Numeric(_) if path.arguments.is_some() => Err(self.no_arguments(name)),
            BuiltinType::Numeric(numeric) => Ok(numeric.into()),
            BuiltinType::Vector => self.generic_numeric(name, arguments, 1),
            BuiltinType::Matrix => self.generic_numeric(name, arguments, 2),
            BuiltinType::Object(kind) => {
                let is_lowercase = self.text(name.text).starts_with(char::is_lowercase);
                if kind == ObjectKind::Effect(EffectObject::Texture)
                    || (is_lowercase && !matches!(self.text(name.text), "sampler" | "string"))
                {
                    self.refuse_if_strict(name.span, "names of types")?;
                }
                self.object_type(kind, name, arguments)
            }
            BuiltinType::Patch(role) => {
                self.count_arguments(name, arguments, 2, 2)?;
                let element = self.type_argument(arguments[0])?.ty;
                let length = self.count_argument(arguments[1], u32::from(self.dialect.is_fxc()), 1 << 16)?;
                self.checked_array(element, Some(length), role, name.span)
            }
        }
    }

    fn count_arguments(
        &mut self,
        name: Name,
        arguments: &[TemplateArgument],
        least: usize,
        most: usize,
    ) -> Checked<()> {
        let count = match arguments.len() {
            count if (least..=most).contains(&count) => return Ok(()),
            _ if most == 0 => return Err(self.no_arguments(name)),
            _ if least == most => least.to_string(),
            _ => format!("{least} to {most}"),
        };
        Err(self.error(
            3000,
            name.span,
            format!("`{}` takes {count} arguments in angle brackets", self.text(name.text)),
        ))
    }

    /// `vector<T, N>` or `matrix<T, R, C>`.
    fn generic_numeric(
        &mut self,
        name: Name,
        arguments: &[TemplateArgument],
        rank: usize,
    ) -> Checked<TypeId> {
        let least = if self.dialect.refuses_as_fxc() && !arguments.is_empty() { rank + 1 } else { 0 };
        self.count_arguments(name, arguments, least, rank + 1)?;
        let element = arguments
            .first()
            .map_or(Ok(TypeId::FLOAT), |&first| self.type_argument(first).map(|first| first.ty))?;
        let Some(Numeric { scalar, shape: Shape::Scalar }) = self.program.types.numeric(element) else {
            return Err(self.error(
                3122,
                name.span,
                format!("`{}` is not a scalar type", self.type_name(element)),
            ));
        };
        let mut size = |index: usize| {
            arguments.get(index).map_or(Ok(4), |&argument| self.count_argument(argument, 1, 4))
        };
        let (first, second) = (size(1)? as u8, size(2)? as u8);
        Ok(TypeId::new(scalar, if rank == 1 { Shape::Vector(first) } else { Shape::matrix(first, second) }))
    }

    /// DXC drops the majority of a matrix here, be it from a modifier or a pragma.
    pub(super) fn type_argument(&mut self, argument: TemplateArgument) -> Checked<Specified> {
        let specified = match argument {
            TemplateArgument::Type(ty) => self.bare_type(ty),
            TemplateArgument::Value(id) => match &self.syntax[id].kind {
                syntax::ExpressionKind::Name(path) => self.named_type(path),
                _ => Err(self.error(3000, self.syntax[id].span, "expected a type")),
            },
        }?;
        Ok(if self.dialect.is_fxc() {
            specified
        } else {
            Specified { ty: self.without_majority(specified.ty), ..specified }
        })
    }

    pub(super) fn value_argument(&mut self, argument: TemplateArgument) -> Checked<(i64, Span)> {
        match argument {
            TemplateArgument::Value(id) => {
                Ok((self.integer_constant(id, "a template argument")?, self.syntax[id].span))
            }
            TemplateArgument::Type(ty) => {
                Err(self.error(3000, self.syntax[ty].span, "expected a number, found a type"))
            }
        }
    }

    fn count_argument(&mut self, argument: TemplateArgument, least: u32, most: u32) -> Checked<u32> {
        let (value, span) = self.value_argument(argument)?;
        match u32::try_from(value) {
            Ok(value) if (least..=most).contains(&value) => Ok(value),
            _ => {
                Err(self.error(3052, span, format!("this must be from {least} to {most}, but it is {value}")))
            }
        }
    }

    fn object_type(
        &mut self,
        kind: ObjectKind,
        name: Name,
        arguments: &[TemplateArgument],
    ) -> Checked<TypeId> {
        use ObjectKind::*;
        let (least, most) = match kind {
            Texture(dimension, access) => {
                let has_default =
                    !self.dialect.is_limited() || (access == Access::Read && !dimension.is_multisampled());
                (usize::from(!has_default), 1 + usize::from(dimension.is_multisampled()))
            }
            SubpassInput { .. } => (0, 1),
            Structured(_) | Append | Consume | ConstantBuffer | TextureBuffer | Stream(_) => (1, 1),
            RayQuery => (1, 2),
            _ => (0, 0),
        };
        self.count_arguments(name, arguments, least, most)?;
        let mut object = Object { kind, element: TypeId::VOID, count: 0, normalization: None };
        if kind == RayQuery {
            object.count = self.count_argument(arguments[0], 0, u32::MAX)?;
        } else if most > 0 {
            let element = arguments.first().map_or(Ok(FLOAT4.into()), |&first| self.type_argument(first))?;
            object.element = self.object_element(kind, element.ty, name)?;
            object.count = arguments.get(1).map_or(Ok(0), |&count| self.count_argument(count, 0, 128))?;
            object.normalization = match element.modifiers & NORMALIZED {
                Modifiers::UNORM => Some(Normalization::Unsigned),
                Modifiers::SNORM => Some(Normalization::Signed),
                _ => None,
            };
        }
        let ty = self.program.types.intern(Type::Object(object));
        self.hold_to(TYPE_DEPTH, self.program.types.depth(ty), name.span).map(|()| ty)
    }

    fn object_element(&mut self, kind: ObjectKind, element: TypeId, name: Name) -> Checked<TypeId> {
        self.require_complete(element, name.span)?;
        let types = &self.program.types;
        let is_struct = matches!(types.get(element), Type::Struct(_));
        let has_objects = !(types.contents(element) - Contents::NUMBERS).is_empty();
        let fault = match kind {
            ObjectKind::Texture(..) | ObjectKind::SubpassInput { .. } => {
                let first = types.flatten(element).next().and_then(|first| types.numeric(first));
                let words = first
                    .map_or(0, |first| types.components(element) * first.scalar.bits().div_ceil(32) as usize);
                let is_plain = types
                    .numeric(element)
                    .is_some_and(|numeric| self.dialect.is_fxc() || !numeric.shape.is_matrix());
                let is_struct = is_struct && !self.dialect.refuses_as_dxc();
                let fits = (is_plain || is_struct) && (1..=4).contains(&words);
                (!fits || types.flatten(element).any(|other| types.numeric(other) != first))
                    .then_some("at most four 32-bit numbers of one type")
            }
            ObjectKind::ConstantBuffer | ObjectKind::TextureBuffer => (!is_struct).then_some("a struct"),
            _ => (has_objects && (self.dialect.is_fxc() || types.object(element).is_none()))
                .then_some("only numbers"),
        };
        if let Some(fault) = fault {
            let message = format!("a `{}` holds {fault}, not `{}`", kind.name(), self.type_name(element));
            return Err(self.error(3037, name.span, message));
        }
        let is_too_new = kind == ObjectKind::ConstantBuffer && self.dialect.profile.model < Model(4, 0);
        self.refuse_if(
            is_too_new && self.dialect.is_limited(),
            3000,
            name.span,
            "`ConstantBuffer` needs shader model 4",
        )?;
        Ok(element)
    }

    /// `element` with the dimensions of a declarator. Only the first can be empty.
    pub(super) fn array_type(
        &mut self,
        element: TypeId,
        dimensions: List<Option<syntax::ExpressionId>>,
        span: Span,
    ) -> Checked<TypeId> {
        self.syntax[dimensions].iter().rev().try_fold(element, |element, &length| {
            let length = length.map(|length| self.array_length(length)).transpose()?;
            self.checked_array(element, length, ArrayRole::Plain, span)
        })
    }

    fn array_length(&mut self, id: syntax::ExpressionId) -> Checked<u32> {
        let (length, span) = (self.integer_constant(id, "the length of an array")?, self.syntax[id].span);
        if length < i64::from(self.dialect.is_fxc()) {
            return Err(self.error(
                3059,
                span,
                format!("the length of an array must be positive, but it is {length}"),
            ));
        }
        let is_refused = self.dialect.refuses_as_fxc() && length as usize > FXC_ARRAY_LENGTH;
        self.refuse_if(is_refused, 3059, span, "an array has at most 65536 elements")?;
        self.hold_to(COMPONENTS, length as usize, span).map(|()| length as u32)
    }

    pub(super) fn checked_array(
        &mut self,
        element: TypeId,
        length: Option<u32>,
        role: ArrayRole,
        span: Span,
    ) -> Checked<TypeId> {
        self.require_complete(element, span)?;
        if self.lacks_length(element) {
            return Err(self.error(3073, span, "only the first dimension of an array can be left out"));
        }
        let ty = self.program.types.intern(Type::Array { element, length, role });
        self.hold_size(ty, span).map(|()| ty)
    }

    pub(super) fn hold_size(&mut self, ty: TypeId, span: Span) -> Checked<()> {
        self.hold_to(TYPE_DEPTH, self.program.types.depth(ty), span)?;
        self.hold_to(COMPONENTS, self.program.types.components(ty), span)
    }

    pub(super) fn lacks_length(&self, ty: TypeId) -> bool {
        matches!(self.program.types.get(ty), Type::Array { length: None, .. })
    }

    pub(super) fn require_length(&mut self, ty: TypeId, span: Span) -> Checked<()> {
        if self.lacks_length(ty) { Err(self.error(3072, span, "this array needs a length")) } else { Ok(()) }
    }

    /// Refuses a type that nothing can have.
    pub(super) fn require_complete(&mut self, ty: TypeId, span: Span) -> Checked<()> {
        match self.program.types.get(ty) {
            Type::Void => Err(self.error(3038, span, "only a function's result can be `void`")),
            Type::Struct(id) if !self.records[id].is_complete() => {
                Err(self.error(3000, span, format!("`{}` is not fully defined yet", self.type_name(ty))))
            }
            _ => Ok(()),
        }
    }
}

fn majority_modifier(majority: Majority) -> Modifiers {
    match majority {
        Majority::Row => Modifiers::ROW_MAJOR,
        Majority::Column => Modifiers::COLUMN_MAJOR,
    }
}
