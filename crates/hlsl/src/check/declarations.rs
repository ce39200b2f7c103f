//! The walk over declarations, with the kinds that need little: namespaces, typedefs, buffers, `using`.

use prismc_base::{Diagnostic, Span};

use super::scopes::{Declared, Entity};
use super::types::{OF_TYPES, Specified};
use super::{Checked, Checker, Context};
use crate::limits::NAMESPACES_USED;
use crate::list::List;
use crate::syntax::{
    self, Attribute, DeclarationId, DeclarationKind, Declarator, ExpressionKind, Name, Path, Tail, TypeKind,
};
use crate::tree::{Buffer, BufferKind, Modifiers, Numeric, TypeId};
use crate::vocabulary::{BuiltinType, Word};

impl Checker<'_> {
    pub(super) fn declarations(&mut self, list: List<DeclarationId>) {
        _ = self.each(&self.syntax[list], Self::declaration);
    }

    pub(super) fn declaration(&mut self, id: DeclarationId) -> Checked<()> {
        self.nested(1, self.syntax[id].span, |checker| checker.declaration_kind(&checker.syntax[id]))
    }

    fn declaration_kind(&mut self, declaration: &syntax::Declaration) -> Checked<()> {
        let &syntax::Declaration { ref kind, attributes, span } = declaration;
        let is_at_file_level =
            self.context.body.is_none() && self.scopes.scopes[self.context.scope].record.is_none();
        match *kind {
            DeclarationKind::Variables { ty, declarators } if declarators.is_empty() => self.lone_type(ty),
            DeclarationKind::Variables { ty, declarators } => self.variables(ty, declarators, attributes),
            DeclarationKind::Typedef { .. }
                if !is_at_file_level && self.context.body.is_none() && self.dialect.refuses_as_fxc() =>
            {
                Err(self.error(3000, span, "FXC takes no `typedef` in a struct"))
            }
            DeclarationKind::Typedef { ty, declarators } => self.typedef(ty, declarators),
            DeclarationKind::Function(function) => self.function(function, attributes),
            DeclarationKind::Template { parameters, declaration } if self.context.body.is_none() => {
                self.template(parameters, declaration)
            }
            DeclarationKind::Using(ref path) => self.using(path),
            DeclarationKind::UsingNamespace(ref path) => self.using_namespace(path),
            DeclarationKind::StaticAssert { condition, message } => self.static_assert(condition, message),
            _ if !is_at_file_level => {
                Err(self.error(3000, span, "this can only be declared outside functions and structs"))
            }
            DeclarationKind::Namespace { name, body } => self.namespace(name, body),
            DeclarationKind::Buffer { kind, name, ref tail, body } => {
                self.buffer(kind, name, tail, body, attributes)
            }
            DeclarationKind::Technique { name, annotations, body } => self.technique(name, annotations, body),
            DeclarationKind::Pass { annotations, states } => self.technique_pass(annotations, states),
            DeclarationKind::Template { .. } => unreachable!("a template is at file level or in a struct"),
        }
    }

    /// A type with no variable: a definition, or `struct S;`.
    fn lone_type(&mut self, ty: syntax::TypeId) -> Checked<()> {
        match self.syntax[ty].kind {
            TypeKind::Tagged(Path { name, .. }) if self.declared_here(name.text).is_none() => {
                self.refuse_if(
                    self.dialect.refuses_as_fxc(),
                    3000,
                    name.span,
                    "a struct can't be declared ahead",
                )?;
                self.announce(name, false).map(drop)
            }
            _ => self.specified(ty).map(drop),
        }
    }

    fn typedef(&mut self, ty: syntax::TypeId, declarators: List<Declarator>) -> Checked<()> {
        let specified = self.specified(ty);
        for declarator in &self.syntax[declarators] {
            let name = declarator.name.name;
            let aliased = specified.and_then(|specified| self.aliased(specified, declarator));
            match (aliased, self.declared_here(name.text)) {
                (Err(_), _) => self.poison(name),
                (Ok(aliased), Some(Declared { entity: Entity::Type(earlier), .. }))
                    if earlier.ty == aliased.ty && !self.dialect.refuses_as_fxc() => {}
                (Ok(aliased), None) if !self.dialect.is_fxc() && self.is_builtin_name(name, aliased.ty) => {}
                (Ok(aliased), _) => self.declare(name, Entity::Type(aliased))?,
            }
        }
        Ok(())
    }

    fn is_builtin_name(&mut self, name: Name, ty: TypeId) -> bool {
        let numeric =
            self.program.types.numeric(ty).map(|numeric| Numeric { shape: numeric.shape.plain(), ..numeric });
        numeric.is_some_and(|numeric| {
            self.vocabulary.word(name.text, self.interner) == Word::Type(BuiltinType::Numeric(numeric))
        })
    }

    fn aliased(&mut self, specified: Specified, declarator: &Declarator) -> Checked<Specified> {
        let span = declarator.name.name.span;
        self.allow_modifiers(specified.modifiers, OF_TYPES | Modifiers::VOLATILE, "a type", span)?;
        if declarator.initializer.is_some() || declarator.tail.semantic.is_some() {
            return Err(self.error(3000, span, "a `typedef` has no semantic and no value"));
        }
        let ty = self.array_type(specified.ty, declarator.dimensions, span)?;
        self.refuse_if(
            self.dialect.refuses_as_fxc() && self.lacks_length(ty),
            3072,
            span,
            "this array needs a length",
        )?;
        Ok(Specified { ty, ..specified })
    }

    fn namespace(&mut self, name: Option<Name>, body: List<DeclarationId>) -> Checked<()> {
        let scope = match name.map(|name| (name, self.declared_here(name.text))) {
            None => self.context.scope,
            Some((_, Some(Declared { entity: Entity::Namespace(scope), .. }))) => scope,
            Some((name, _)) => {
                let qualified = self.qualified(name.text);
                let scope = self.scopes.add_scope(self.context.scope, Some(qualified), None);
                self.declare(name, Entity::Namespace(scope))?;
                scope
            }
        };
        self.within(Context { scope, ..self.context }, |checker| checker.declarations(body));
        Ok(())
    }

    fn buffer(
        &mut self,
        kind: BufferKind,
        name: Name,
        tail: &Tail,
        body: List<DeclarationId>,
        attributes: List<Attribute>,
    ) -> Checked<()> {
        let vulkan = self.vulkan_attributes(attributes).unwrap_or_default();
        let registers = self.buffer_registers(tail, kind).unwrap_or_default();
        self.annotations(tail.annotations);
        let kind = if vulkan.is_push_constant { BufferKind::PushConstant } else { kind };
        let (span, name) = (name.span, self.qualified(name.text));
        let id = self.program.buffers.push(Buffer { name, kind, registers, vulkan: vulkan.attributes, span });
        self.within(Context { buffer: Some(id), ..self.context }, |checker| checker.declarations(body));
        Ok(())
    }

    fn using(&mut self, path: &Path) -> Checked<()> {
        let Some(entity) = self.find(path)? else { return Err(self.unknown(path, "name")) };
        match (entity, self.declared_here(path.name.text).map(|earlier| earlier.entity)) {
            (Entity::Functions(more), Some(Entity::Functions(head))) => {
                let joined = self.scopes.join(head, more);
                self.redeclare(path.name, Entity::Functions(joined));
                Ok(())
            }
            _ => self.declare(path.name, entity),
        }
    }

    fn using_namespace(&mut self, path: &Path) -> Checked<()> {
        let namespace = self.scope_named(path)?;
        if self.context.body.is_some()
            && self.scopes.in_use(self.context.scope).any(|scope| scope == namespace)
        {
            return Ok(());
        }
        let in_use = self.scopes.in_use(self.context.scope).count();
        self.hold_to(NAMESPACES_USED, in_use + self.scopes.scopes[namespace].included.len(), path.name.span)?;
        if self.context.body.is_some() {
            self.context.scope = self.scopes.add_layer(self.context.scope);
        }
        self.scopes.include(self.context.scope, namespace);
        Ok(())
    }

    fn static_assert(
        &mut self,
        condition: syntax::ExpressionId,
        message: Option<syntax::ExpressionId>,
    ) -> Checked<()> {
        if self.integer_constant(condition, "a static assertion")? != 0 {
            return Ok(());
        }
        let span: Span = self.syntax[condition].span;
        let reason = match message.map(|message| self.syntax[message].kind) {
            Some(ExpressionKind::String(text)) => format!(": {}", self.text(text).escape_debug()),
            _ => String::new(),
        };
        Err(self.fail(Diagnostic::error(span, format!("a static assertion failed{reason}"))))
    }
}
