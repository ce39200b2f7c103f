//! Declaring names, finding them, and suggesting others for those that aren't found.

use prismc_base::{Diagnostic, Symbol};

use super::scopes::{Declared, Entity, ScopeId};
use super::{Checked, Checker};
use crate::spelling::suggest;
use crate::syntax::{Name, Path, Qualifier};
use crate::tree::{OBJECTS, SCALARS, Storage, Type};
use crate::vocabulary::Word;
use crate::{Reported, intrinsics};

impl Checker<'_> {
    /// Declares `name` in the open block, or outside a function in the current scope.
    pub(super) fn declare(&mut self, name: Name, entity: Entity) -> Checked<()> {
        if let Some(earlier) =
            self.declared_here(name.text).filter(|earlier| !self.may_hide(entity, earlier.entity))
        {
            return Err(self.redefinition(name, earlier));
        }
        if self.context.scope == ScopeId::GLOBAL
            && self.context.body.is_none()
            && matches!(self.vocabulary.word(name.text, self.interner), Word::Type(_))
        {
            return Err(self.error(
                3003,
                name.span,
                format!("`{}` is a built-in type", self.text(name.text)),
            ));
        }
        self.redeclare(name, entity);
        Ok(())
    }

    /// As in C++, a variable can take the name of a struct or an enum.
    fn may_hide(&self, entity: Entity, earlier: Entity) -> bool {
        let (Entity::Variable(_), Entity::Type(earlier)) = (entity, earlier) else { return false };
        matches!(self.program.types.get(earlier.ty), Type::Struct(_) | Type::Enum { .. })
            && !self.dialect.refuses_as_fxc()
    }

    /// Declares `name`, whatever it stood for before.
    #[inline(always)]
    pub(super) fn redeclare(&mut self, name: Name, entity: Entity) {
        let declared = Declared { entity, span: name.span };
        match self.context.body {
            Some(_) => self.scopes.insert_local(name.text, declared),
            None => self.scopes.insert(self.context.scope, name.text, declared),
        }
    }

    /// Keeps later uses of `name` quiet, if its declaration failed before it was declared.
    pub(super) fn poison(&mut self, name: Name) {
        if self.declared_here(name.text).is_none() {
            self.redeclare(name, Entity::Poisoned);
        }
    }

    pub(super) fn declared_here(&self, name: Symbol) -> Option<Declared> {
        match self.context.body {
            Some(_) => self.scopes.in_this_block(name),
            None => self.scopes.own(self.context.scope, name),
        }
    }

    #[cold]
    pub(super) fn redefinition(&mut self, name: Name, earlier: Declared) -> Reported {
        let error = Diagnostic::error(name.span, format!("`{}` is defined twice", self.text(name.text)));
        self.fail(error.with_code(3003).with_label(earlier.span, "it is first defined here"))
    }

    /// `name` with the namespaces and structs around it.
    pub(super) fn qualified(&mut self, name: Symbol) -> Symbol {
        match self.scopes.scopes[self.context.scope].name {
            Some(prefix) if self.context.body.is_none() => {
                self.interner.intern(&format!("{}::{}", self.text(prefix), self.text(name)))
            }
            _ => name,
        }
    }

    /// What the source has declared as `name`. A struct in a function sees that function's types and
    /// constants, but only after its own members.
    #[inline]
    pub(super) fn lookup(&mut self, name: Symbol) -> Option<Entity> {
        match self.scopes.local(name) {
            Some((index, declared)) if index >= self.context.first_local => Some(declared.entity),
            outer => self.scopes.visible(self.context.scope, name).or_else(|| {
                outer.map(|(_, declared)| declared.entity).filter(|entity| match *entity {
                    Entity::Variable(id) => {
                        self.program[id].storage == Storage::Static || self.constant_value(id).is_some()
                    }
                    _ => true,
                })
            }),
        }
    }

    /// What the source has declared as `path`, without applying the template arguments of its last name.
    #[inline]
    pub(super) fn find(&mut self, path: &Path) -> Checked<Option<Entity>> {
        let entity = match self.qualifying_scope(path.qualifier)? {
            Some(scope) => self.scopes.member(scope, path.name.text),
            None => self.lookup(path.name.text),
        };
        if matches!(entity, Some(Entity::Poisoned)) { Err(Reported) } else { Ok(entity) }
    }

    #[inline]
    pub(super) fn qualifying_scope(&mut self, qualifier: Qualifier) -> Checked<Option<ScopeId>> {
        match qualifier {
            Qualifier::None => Ok(None),
            Qualifier::Global => Ok(Some(ScopeId::GLOBAL)),
            Qualifier::Path(id) => self.scope_named(&self.syntax[id]).map(Some),
        }
    }

    /// The namespace, struct or enum that `path` names.
    pub(super) fn scope_named(&mut self, path: &Path) -> Checked<ScopeId> {
        let mut entity = self.find(path)?;
        // A variable doesn't hide a namespace.
        if let (Some(Entity::Variable(_) | Entity::Field(_)), Qualifier::None) = (entity, path.qualifier) {
            entity = self.scopes.member(ScopeId::GLOBAL, path.name.text);
        }
        let ty = match entity {
            Some(Entity::Namespace(scope)) => return Ok(scope),
            None if self.text(path.name.text) == "vk" => return Ok(self.vulkan_namespace(path.name)),
            None => return Err(self.unknown(path, "namespace or struct")),
            Some(_) => self.named_type(path)?.ty,
        };
        match self.program.types.get(ty) {
            Type::Struct(id) | Type::Interface(id) => self.require_complete_or_open(id, path.name.span),
            Type::Enum { serial, .. } => Ok(ScopeId(serial)),
            _ => Err(self.error(3000, path.name.span, format!("`{}` has no members", self.type_name(ty)))),
        }
    }

    /// Reports that there is no `kind` of thing named `path`.
    #[cold]
    pub(super) fn unknown(&mut self, path: &Path, kind: &str) -> Reported {
        if self.context.is_tentative {
            return Reported;
        }
        let scope = self.qualifying_scope(path.qualifier).ok().flatten();
        let name = self.text(path.name.text);
        if let Some(message) = super::unsupported_type(name).filter(|_| !self.dialect.is_fxc()) {
            return self.fail(Diagnostic::unsupported(path.name.span, message));
        }
        let place = scope.and_then(|scope| self.scopes.scopes[scope].name);
        let place = place.map_or(String::new(), |place| format!(" in `{}`", self.text(place)));
        let code = if kind == "type" { 3000 } else { 3004 };
        let error =
            Diagnostic::error(path.name.span, format!("there is no {kind} `{name}`{place}")).with_code(code);
        let error = match scope {
            Some(scope) => suggest(error, name, self.scopes.names_in(scope).map(|name| self.text(name))),
            None if name.contains("16_t") && !self.dialect.native_16_bit => {
                error.with_help("16-bit types need shader model 6.2 and `-enable-16bit-types`")
            }
            None => {
                let suffix = &name[name.trim_end_matches(['1', '2', '3', '4', 'x']).len()..];
                let numbers: Vec<_> = SCALARS.iter().map(|row| format!("{}{suffix}", row.1)).collect();
                let builtins = numbers.iter().map(String::as_str).chain(OBJECTS.iter().map(|row| row.0));
                let functions =
                    intrinsics::function_names().filter(|_| kind == "function").map(|name| -> &str { name });
                let declared = self.scopes.names_visible(self.context.scope).map(|name| self.text(name));
                suggest(error, name, declared.chain(builtins.filter(|_| kind != "variable")).chain(functions))
            }
        };
        self.fail(error)
    }
}
