//! Structs, classes, interfaces and enums.

use prismc_base::{Diagnostic, Span, Symbol, sort};

use super::scopes::{BitField, Callable, Declared, Entity, Member, ScopeId};
use super::types::{OF_TYPES, Specified};
use super::{Checked, Checker, Context};
use crate::Version;
use crate::limits::TYPE_DEPTH;
use crate::list::List;
use crate::syntax::{self, Attribute, Declarator, Enumerator, Name};
use crate::tree::{
    Constant, Field, FunctionId, Modifiers, Numeric, Scalar, Shape, Sign, Struct, StructId, Type, TypeId,
};

/// What the checker knows of a struct beside its fields.
pub(super) struct Record {
    pub(super) ty: TypeId,
    pub(super) scope: ScopeId,
    state: State,
    /// Its own methods, in order.
    pub(super) methods: Vec<FunctionId>,
    /// Every bit field, after the index of the field that holds it.
    pub(super) bit_fields: Vec<(u32, BitField)>,
    /// How many bit fields, its own and those of its fields, share a field with an earlier one.
    pub(super) spare_bit_fields: usize,
    /// How many bits of the last field are taken, while another bit field can join it.
    open_bits: Option<u8>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Announced,
    Open,
    Complete,
}

impl Record {
    pub(super) fn is_complete(&self) -> bool {
        self.state == State::Complete
    }
}

impl Checker<'_> {
    pub(super) fn new_record(
        &mut self,
        name: Option<Symbol>,
        parent: ScopeId,
        is_interface: bool,
    ) -> StructId {
        let (fields, interfaces, implementations) = Default::default();
        let id =
            self.program.types.structs.push(Struct { name, fields, base: None, interfaces, implementations });
        let ty = self.program.types.intern(if is_interface { Type::Interface(id) } else { Type::Struct(id) });
        let scope = self.scopes.add_scope(parent, name, Some(id));
        let (methods, bit_fields) = Default::default();
        self.records.push(Record {
            ty,
            scope,
            state: State::Announced,
            methods,
            bit_fields,
            spare_bit_fields: 0,
            open_bits: None,
        })
    }

    /// The struct that `struct name` declares here, which an earlier `struct name;` may have announced.
    pub(super) fn announce(&mut self, name: Name, is_interface: bool) -> Checked<StructId> {
        if let Some(Declared { entity: Entity::Type(earlier), .. }) = self.declared_here(name.text)
            && let Type::Struct(id) = self.program.types.get(earlier.ty)
            && self.records[id].state == State::Announced
        {
            return Ok(id);
        }
        let qualified = self.qualified(name.text);
        let id = self.new_record(Some(qualified), self.context.scope, is_interface);
        self.declare(name, Entity::Type(self.records[id].ty.into())).map(|()| id)
    }

    pub(super) fn record(&mut self, written: syntax::RecordId) -> Checked<TypeId> {
        let record = &self.syntax[written];
        let id = match record.name {
            Some(path) if path.arguments.is_some() => {
                return Err(self.modern_error(record.span, "a specialization starts with `template<>`"));
            }
            Some(path) => self.announce(path.name, record.is_interface)?,
            None => self.new_record(None, self.context.scope, record.is_interface),
        };
        self.define_record(id, record)
    }

    pub(super) fn define_record(&mut self, id: StructId, record: &syntax::Record) -> Checked<TypeId> {
        self.records[id].state = State::Open;
        for &base in &self.syntax[record.bases] {
            // Without its base, the rest of the struct is still worth having.
            _ = self.inherit(id, base);
        }
        let context = self.context_at(self.records[id].scope);
        self.within(context, |checker| checker.declarations(record.members));
        let ty = self.close_record(id);
        self.hold_size(ty, record.span)?;
        if !record.is_interface {
            self.implement_interfaces(id, record.span)?;
        }
        if self.context.instantiation.is_none() {
            for index in 0..self.records[id].methods.len() {
                self.define_waiting(self.records[id].methods[index]);
            }
        }
        Ok(ty)
    }

    pub(super) fn close_record(&mut self, id: StructId) -> TypeId {
        let shared = self.records[id].bit_fields.windows(2).filter(|pair| pair[0].0 == pair[1].0).count();
        let nested = self.program[id].fields.iter().map(|field| self.spare_bit_fields(field.ty));
        self.records[id].spare_bit_fields = nested.fold(shared, usize::saturating_add);
        self.records[id].state = State::Complete;
        self.program.types.complete(self.records[id].ty);
        self.records[id].ty
    }

    pub(super) fn is_only_announced(&self, ty: TypeId) -> bool {
        matches!(self.program.types.get(ty), Type::Struct(id) if self.records[id].state == State::Announced)
    }

    pub(super) fn require_complete_or_open(&mut self, id: StructId, span: Span) -> Checked<ScopeId> {
        if self.records[id].state == State::Announced {
            self.require_complete(self.records[id].ty, span)?;
        }
        Ok(self.records[id].scope)
    }

    fn inherit(&mut self, id: StructId, written: syntax::TypeId) -> Checked<()> {
        let (ty, span) = (self.bare_type(written)?.ty, self.syntax[written].span);
        self.require_complete(ty, span)?;
        let is_interface = matches!(self.program.types.get(self.records[id].ty), Type::Interface(_));
        let base = match self.program.types.get(ty) {
            Type::Interface(base) if base != id && !(is_interface && self.dialect.is_limited()) => {
                self.program.types.structs[id].interfaces.push(base);
                base
            }
            Type::Struct(base) if !is_interface && self.program[id].base.is_none() => {
                let fields = self.program[base].fields.clone();
                self.expand(fields.len(), span)?;
                let derived = &mut self.program.types.structs[id];
                (derived.base, derived.fields) = (Some(base), fields);
                self.records[id].bit_fields = self.records[base].bit_fields.clone();
                base
            }
            _ => {
                return Err(self.error(
                    3101,
                    span,
                    "a struct derives from one struct at most, and from interfaces",
                ));
            }
        };
        let inherited = self.program[base].interfaces.clone();
        let interfaces = &mut self.program.types.structs[id].interfaces;
        interfaces.extend(inherited);
        sort(interfaces);
        interfaces.dedup();
        let scope = self.records[id].scope;
        self.scopes.include(scope, self.records[base].scope);
        self.hold_to(TYPE_DEPTH, self.scopes.scopes[scope].included.len(), span)
    }

    /// Whether `derived` is `base`, derives from it, or implements it.
    pub(super) fn derives(&self, derived: StructId, base: StructId) -> bool {
        self.program.types.lineage(derived).any(|id| id == base)
            || self.program[derived].interfaces.contains(&base)
    }

    fn implement_interfaces(&mut self, id: StructId, span: Span) -> Checked<()> {
        for interface in self.program[id].interfaces.clone() {
            for method in self.records[interface].methods.clone() {
                let Some(implementation) = self.implementation(id, method) else {
                    let (class, name) =
                        (self.type_name(self.records[id].ty), self.text(self.program[method].name));
                    let error = Diagnostic::error(span, format!("`{class}` doesn't implement `{name}`"))
                        .with_code(3108);
                    return Err(self.fail(error.with_label(self.program[method].span, "it is declared here")));
                };
                self.program.types.structs[id].implementations.push((method, implementation));
            }
        }
        Ok(())
    }

    fn implementation(&mut self, class: StructId, method: FunctionId) -> Option<FunctionId> {
        let (wanted, name) = (self.program[method], self.signatures[method].name);
        let classes: Vec<_> = self.program.types.lineage(class).collect();
        classes.into_iter().find_map(|class| {
            let Entity::Functions(head) = self.scopes.own(self.records[class].scope, name)?.entity else {
                return None;
            };
            match self.same_overload(head, &wanted)? {
                Callable::Function(id) if self.program[id].return_type == wanted.return_type => Some(id),
                _ => None,
            }
        })
    }

    pub(super) fn field(
        &mut self,
        owner: StructId,
        specified: Specified,
        declarator: &Declarator,
        attributes: List<Attribute>,
    ) -> Checked<()> {
        let (Name { text, span }, tail) = (declarator.name.name, declarator.tail);
        let allowed = OF_TYPES | Modifiers::INTERPOLATION | Modifiers::VOLATILE;
        self.allow_modifiers(specified.modifiers, allowed, "a field", span)?;
        self.check_interpolation(specified.modifiers, span)?;
        let is_refused = self.dialect.refuses_as_fxc();
        self.refuse_if(
            is_refused && specified.modifiers.contains(Modifiers::CONST),
            3035,
            span,
            "a field can't be `const`",
        )?;
        self.refuse_if(is_refused && !tail.bindings.is_empty(), 3202, span, "a field has no register")?;
        let ty = self.array_type(specified.ty, declarator.dimensions, span)?;
        self.require_complete(ty, span)?;
        self.require_length(ty, span)?;
        self.refuse_pack_offset(&tail)?;
        if matches!(self.program.types.get(self.records[owner].ty), Type::Interface(_)) {
            return Err(self.error(3103, span, "an interface has only methods"));
        }
        if declarator.initializer.is_some() {
            return Err(self.error(3009, span, "a field can't have a default value"));
        }
        if let Some(earlier) = self.declared_here(text).filter(|_| !self.text(text).is_empty()) {
            return Err(self.redefinition(declarator.name.name, earlier));
        }
        let vulkan = self.vulkan_attributes(attributes)?.attributes;
        let field =
            Field { name: text, ty, modifiers: specified.modifiers, semantic: tail.semantic, vulkan, span };
        match self.bit_width(&field, tail.bit_width)? {
            Some(width) => self.add_bit_field(owner, Field { semantic: None, ..field }, width),
            None => {
                self.add_field(owner, field);
                Ok(())
            }
        }
    }

    pub(super) fn add_field(&mut self, owner: StructId, field: Field) {
        self.program.types.structs[owner].fields.push(field);
        self.records[owner].open_bits = None;
        self.name_last_field(owner, &field, None);
    }

    fn name_last_field(&mut self, owner: StructId, field: &Field, bits: Option<BitField>) {
        let entity =
            Entity::Field(Member { owner, index: self.program[owner].fields.len() as u32 - 1, bits });
        self.scopes.insert(self.records[owner].scope, field.name, Declared { entity, span: field.span });
    }

    /// A lone name after the colon was parsed as a semantic, but may be a constant.
    fn bit_width(&mut self, field: &Field, written: Option<syntax::ExpressionId>) -> Checked<Option<i64>> {
        if let Some(written) = written {
            return self.integer_constant(written, "the width of a bit field").map(Some);
        }
        let semantic = field
            .semantic
            .filter(|_| self.dialect.version >= Version::V2021 && self.is_integer_scalar(field.ty));
        let constant = match semantic.and_then(|semantic| self.lookup(semantic.text)) {
            Some(Entity::Constant(_, constant)) => Some(constant),
            Some(Entity::Variable(id)) => {
                self.constant_value(id).and_then(|value| self.program[value].first().copied())
            }
            _ => None,
        };
        Ok(constant.map(Constant::integer))
    }

    pub(super) fn is_integer_scalar(&self, ty: TypeId) -> bool {
        self.program
            .types
            .numeric(ty)
            .is_some_and(|numeric| numeric.shape == Shape::Scalar && !numeric.scalar.is_float())
    }

    /// A bit field joins the last one if their types are equally wide and it fits.
    fn add_bit_field(&mut self, owner: StructId, field: Field, width: i64) -> Checked<()> {
        let scalar = self.program.types.numeric(field.ty).map(|numeric| numeric.scalar);
        let Some(scalar) = scalar
            .filter(|scalar| self.is_integer_scalar(field.ty) && (0..=scalar.bits().into()).contains(&width))
        else {
            return Err(self.modern_error(field.span, "a bit field is an integer, no wider than its type"));
        };
        let (width, last) = (width as u8, self.program[owner].fields.last());
        if width == 0 {
            self.records[owner].open_bits = None;
            return Ok(());
        }
        let last_bits =
            last.and_then(|last| self.program.types.numeric(last.ty)).map(|last| last.scalar.bits());
        let fits =
            |&taken: &u8| last_bits == Some(scalar.bits()) && u32::from(taken + width) <= scalar.bits();
        let offset = self.records[owner].open_bits.filter(fits).unwrap_or_else(|| {
            let unit = if scalar == Scalar::Bool { Scalar::Uint } else { scalar };
            self.program.types.structs[owner].fields.push(Field { ty: TypeId::scalar(unit), ..field });
            0
        });
        let bits = BitField { ty: field.ty, offset, width };
        self.records[owner].open_bits = Some(offset + width);
        self.records[owner].bit_fields.push((self.program[owner].fields.len() as u32 - 1, bits));
        if !self.text(field.name).is_empty() {
            self.name_last_field(owner, &field, Some(bits));
        }
        Ok(())
    }

    pub(super) fn enumeration(
        &mut self,
        name: Option<Name>,
        scoped: bool,
        underlying: Option<syntax::TypeId>,
        enumerators: List<Enumerator>,
    ) -> Checked<TypeId> {
        let mut scalar =
            underlying.map_or(Ok(Scalar::Int), |underlying| self.underlying_scalar(underlying))?;
        let qualified = match name {
            Some(name) => self.qualified(name.text),
            None => self.interner.intern("<unnamed>"),
        };
        let scope = self.scopes.add_scope(self.context.scope, Some(qualified), None);
        let ty = self.program.types.intern(Type::Enum {
            name: qualified,
            scalar,
            scoped,
            sign: None,
            serial: scope.0,
        });
        if let Some(name) = name {
            self.declare(name, Entity::Type(ty.into()))?;
        }
        let (is_inferred, mut next, mut least, mut most) = (underlying.is_none() && !scoped, 0, 0, 0);
        for &Enumerator { name, value } in &self.syntax[enumerators] {
            let inside = Context { scope, ..self.context };
            let given = value
                .map(|value| self.within(inside, |checker| checker.integer_constant(value, "an enumerator")));
            let value = given.unwrap_or(Ok(next))?;
            if is_inferred {
                (least, most) = (value.min(least), value.max(most));
                scalar = holding(least, most);
                self.program.types.infer_enum(ty, scalar, None);
            }
            let value = Constant::Integer(value).wrapped(scalar);
            let entity = Entity::Constant(ty, value);
            if let Some(earlier) = self.scopes.own(scope, name.text) {
                return Err(self.redefinition(name, earlier));
            }
            self.scopes.insert(scope, name.text, Declared { entity, span: name.span });
            if !scoped {
                self.declare(name, entity)?;
            }
            next = value.integer().wrapping_add(1);
        }
        let sign = if least < 0 { Sign::Signed } else { Sign::Unsigned };
        self.program.types.infer_enum(ty, scalar, is_inferred.then_some(sign));
        Ok(ty)
    }

    fn underlying_scalar(&mut self, written: syntax::TypeId) -> Checked<Scalar> {
        let ty = self.bare_type(written)?.ty;
        match self.program.types.get(ty) {
            Type::Numeric(Numeric { scalar, shape: Shape::Scalar }) if scalar.is_integer() => Ok(scalar),
            _ => Err(self.modern_error(self.syntax[written].span, "an enum's type must be an integer")),
        }
    }
}

/// The first integer type that holds all from `least` to `most`.
fn holding(least: i64, most: i64) -> Scalar {
    match (least, most) {
        (-0x8000_0000.., ..=0x7fff_ffff) => Scalar::Int,
        (0.., ..=0xffff_ffff) => Scalar::Uint,
        (0.., _) => Scalar::Uint64,
        _ => Scalar::Int64,
    }
}
