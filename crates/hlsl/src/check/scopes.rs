//! The symbol table.
//!
//! Namespaces, structs and lists of template parameters are *scopes*, which last, and share one hash
//! map. The names of blocks are a stack, with an index from each symbol to its innermost entry.

use prismc_base::{Arena, Id, Interner, Span, Symbol, id};
use rustc_hash::FxHashMap;

use super::templates::TemplateId;
use super::types::Specified;
use crate::tree::{Constant, FunctionId, StructId, TypeId, VariableId};

id!(pub(super) struct ScopeId);
id!(pub(super) struct OverloadId);

impl ScopeId {
    pub(super) const GLOBAL: ScopeId = ScopeId(0);
}

/// What a name stands for.
#[derive(Clone, Copy, Debug)]
pub(super) enum Entity {
    Variable(VariableId),
    /// The latest of a list.
    Functions(OverloadId),
    Type(Specified),
    Namespace(ScopeId),
    /// An enumerator, or a template's value parameter.
    Constant(TypeId, Constant),
    Field(Member),
    /// Of a struct, an alias or a variable.
    Template(TemplateId),
    Technique,
    /// Its declaration had an error.
    Poisoned,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Member {
    pub(super) owner: StructId,
    pub(super) index: u32,
    pub(super) bits: Option<BitField>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct BitField {
    pub(super) ty: TypeId,
    pub(super) offset: u8,
    pub(super) width: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Callable {
    Function(FunctionId),
    Template(TemplateId),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Declared {
    pub(super) entity: Entity,
    pub(super) span: Span,
}

pub(super) struct Scope {
    pub(super) parent: Option<ScopeId>,
    /// What qualifies the names in it, with the names of its own parents.
    pub(super) name: Option<Symbol>,
    /// The struct that it is, or whose member template it holds the parameters of.
    pub(super) record: Option<StructId>,
    /// Where to look next: all bases and interfaces, or all namespaces that `using` has brought in.
    pub(super) included: Vec<ScopeId>,
}

struct Local {
    name: Symbol,
    declared: Declared,
    /// The `local` of the name before this one hid it.
    hidden: u32,
}

/// Where a block's names start.
#[derive(Clone, Copy)]
pub(super) struct BlockStart(usize);

pub(super) struct Scopes {
    pub(super) scopes: Arena<ScopeId, Scope>,
    members: FxHashMap<(ScopeId, Symbol), Declared>,
    /// The types whose names a variable or a function has taken in the same scope.
    hidden_types: FxHashMap<(ScopeId, Symbol), Declared>,
    overloads: Arena<OverloadId, (Callable, Option<OverloadId>)>,
    locals: Vec<Local>,
    block: usize,
    inclusions: usize,
    /// By symbol: one more than the index of the innermost local of that name, or zero.
    innermost: Vec<u32>,
    /// By symbol: whether any scope has a member of that name.
    is_in_a_scope: Vec<bool>,
}

impl Scopes {
    pub(super) fn new(interner: &Interner, members: usize) -> Self {
        Self {
            scopes: vec![Scope { parent: None, name: None, record: None, included: Vec::new() }].into(),
            members: FxHashMap::with_capacity_and_hasher(members, Default::default()),
            hidden_types: FxHashMap::default(),
            overloads: Arena::default(),
            locals: Vec::with_capacity(64),
            block: 0,
            inclusions: 0,
            innermost: vec![0; interner.count()],
            is_in_a_scope: vec![false; interner.count()],
        }
    }

    pub(super) fn add_scope(
        &mut self,
        parent: ScopeId,
        name: Option<Symbol>,
        record: Option<StructId>,
    ) -> ScopeId {
        self.scopes.push(Scope { parent: Some(parent), name, record, included: Vec::new() })
    }

    /// A scope that adds names to `parent` without being a place of its own.
    pub(super) fn add_layer(&mut self, parent: ScopeId) -> ScopeId {
        let Scope { name, record, .. } = self.scopes[parent];
        self.add_scope(parent, name, record)
    }

    pub(super) fn include(&mut self, scope: ScopeId, other: ScopeId) {
        self.inclusions += 1;
        for added in [other].into_iter().chain(self.scopes[other].included.clone()) {
            if added != scope && !self.scopes[scope].included.contains(&added) {
                self.scopes[scope].included.push(added);
            }
        }
    }

    pub(super) fn insert(&mut self, scope: ScopeId, name: Symbol, declared: Declared) {
        *entry(&mut self.is_in_a_scope, name) = true;
        if let Some(hidden @ Declared { entity: Entity::Type(_), .. }) =
            self.members.insert((scope, name), declared)
        {
            self.hidden_types.insert((scope, name), hidden);
        }
    }

    #[inline(always)]
    pub(super) fn insert_local(&mut self, name: Symbol, declared: Declared) {
        let local = self.locals.len() as u32 + 1;
        let hidden = std::mem::replace(entry(&mut self.innermost, name), local);
        self.locals.push(Local { name, declared, hidden });
    }

    /// What `scope` itself declares as `name`.
    pub(super) fn own(&self, scope: ScopeId, name: Symbol) -> Option<Declared> {
        self.is_in_a_scope.get(name.index())?.then_some(())?;
        self.members.get(&(scope, name)).copied()
    }

    /// The innermost local named `name`, with its position among the locals.
    #[inline]
    pub(super) fn local(&self, name: Symbol) -> Option<(usize, Declared)> {
        let index = (*self.innermost.get(name.index())? as usize).checked_sub(1)?;
        Some((index, self.locals[index].declared))
    }

    /// The short way for most names: a variable among the locals from `first` on.
    #[inline]
    pub(super) fn local_variable(&self, name: Symbol, first: usize) -> Option<VariableId> {
        match self.local(name)? {
            (index, Declared { entity: Entity::Variable(id), .. }) if index >= first => Some(id),
            _ => None,
        }
    }

    /// Whether no open block and no scope at all has the name.
    #[inline]
    pub(super) fn is_free(&self, name: Symbol) -> bool {
        self.innermost.get(name.index()) == Some(&0) && self.is_in_a_scope.get(name.index()) == Some(&false)
    }

    pub(super) fn in_this_block(&self, name: Symbol) -> Option<Declared> {
        self.local(name).filter(|&(index, _)| index >= self.block).map(|(_, declared)| declared)
    }

    /// What `scope::name` stands for.
    pub(super) fn member(&mut self, scope: ScopeId, name: Symbol) -> Option<Entity> {
        let mut found = self.own(scope, name).map(|declared| declared.entity);
        for index in 0..self.scopes[scope].included.len() {
            let next = self.own(self.scopes[scope].included[index], name).map(|declared| declared.entity);
            found = match (found, next) {
                // Namespaces pool their overloads, while a struct's methods hide those of its base.
                (Some(Entity::Functions(head)), Some(Entity::Functions(more)))
                    if self.scopes[scope].record.is_none() =>
                {
                    Some(Entity::Functions(self.join(head, more)))
                }
                _ => found.or(next),
            };
        }
        found
    }

    /// What `name` stands for in `scope` or a scope around it.
    pub(super) fn visible(&mut self, scope: ScopeId, name: Symbol) -> Option<Entity> {
        self.is_in_a_scope.get(name.index())?.then_some(())?;
        let mut next = Some(scope);
        while let Some(scope) = next {
            if let Some(entity) = self.member(scope, name) {
                return Some(entity);
            }
            next = self.scopes[scope].parent;
        }
        None
    }

    /// The same, looking past all that isn't a function.
    pub(super) fn functions_visible(&mut self, scope: ScopeId, name: Symbol) -> Option<Entity> {
        let found = self.member(scope, name).filter(|entity| matches!(entity, Entity::Functions(_)));
        found.or_else(|| self.functions_visible(self.scopes[scope].parent?, name))
    }

    /// The same, looking past all that isn't a type.
    pub(super) fn type_visible(&mut self, scope: ScopeId, name: Symbol) -> Option<Specified> {
        let hidden = self.hidden_types.get(&(scope, name)).map(|declared| declared.entity);
        match (self.member(scope, name), hidden) {
            (Some(Entity::Type(specified)), _) | (_, Some(Entity::Type(specified))) => Some(specified),
            _ => self.type_visible(self.scopes[scope].parent?, name),
        }
    }

    /// What `scope` and the scopes around it include.
    pub(super) fn in_use(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        self.chain(scope).flat_map(|scope| &self.scopes[scope].included).copied()
    }

    /// `scope` and the scopes around it, from the inside out.
    fn chain(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self.scopes[scope].parent)
    }

    /// The innermost namespace that `scope` is or stands in.
    pub(super) fn namespace_around(&self, scope: ScopeId) -> ScopeId {
        self.chain(scope).find(|&scope| self.scopes[scope].record.is_none()).unwrap_or(ScopeId::GLOBAL)
    }

    pub(super) fn add_overload(&mut self, callable: Callable, earlier: Option<OverloadId>) -> OverloadId {
        self.overloads.push((callable, earlier))
    }

    /// The list of the overloads of both.
    pub(super) fn join(&mut self, mut head: OverloadId, more: OverloadId) -> OverloadId {
        for callable in self.overloads(more).collect::<Vec<_>>() {
            if self.overloads(head).all(|present| present != callable) {
                head = self.add_overload(callable, Some(head));
            }
        }
        head
    }

    /// The first of a list, and the rest.
    pub(super) fn split(&self, head: OverloadId) -> (Callable, Option<OverloadId>) {
        self.overloads[head]
    }

    pub(super) fn overloads(&self, head: OverloadId) -> impl Iterator<Item = Callable> {
        std::iter::successors(Some(head), |&id| self.overloads[id].1).map(|id| self.overloads[id].0)
    }

    /// Grows with all that outlasts a block.
    pub(super) fn size(&self) -> usize {
        self.scopes.len() + self.members.len() + self.inclusions
    }

    pub(super) fn local_count(&self) -> usize {
        self.locals.len()
    }

    pub(super) fn open_block(&mut self) -> BlockStart {
        BlockStart(std::mem::replace(&mut self.block, self.locals.len()))
    }

    pub(super) fn close_block(&mut self, outer: BlockStart) {
        for local in self.locals.drain(self.block..).rev() {
            self.innermost[local.name.index()] = local.hidden;
        }
        self.block = outer.0;
    }

    /// The names of `scope` and of what it includes, in no order.
    pub(super) fn names_in(&self, scope: ScopeId) -> impl Iterator<Item = Symbol> {
        let included = &self.scopes[scope].included;
        self.members.keys().filter(move |key| key.0 == scope || included.contains(&key.0)).map(|key| key.1)
    }

    /// The names that can stand unqualified in `scope`, in no order.
    pub(super) fn names_visible(&self, scope: ScopeId) -> impl Iterator<Item = Symbol> {
        self.locals
            .iter()
            .map(|local| local.name)
            .chain(self.chain(scope).flat_map(|scope| self.names_in(scope)))
    }
}

/// The checker makes up names too, which lie past the end of a table.
fn entry<T: Clone + Default>(table: &mut Vec<T>, name: Symbol) -> &mut T {
    if name.index() >= table.len() {
        table.resize(name.index() + 1, T::default());
    }
    &mut table[name.index()]
}
