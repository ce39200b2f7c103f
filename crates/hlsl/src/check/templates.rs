//! Templates and their instances.
//!
//! A template is kept as unchecked syntax. An instance is that syntax, checked in a layer of scope that
//! binds the parameters. The body of an instance's function is checked only if it is called, and only at
//! the end of the file, so a chain of instantiations doesn't deepen the stack.

use prismc_base::{Arena, Error, Span, id};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::scopes::{Callable, Declared, Entity, ScopeId};
use super::{Checked, Checker, Context};
use crate::Reported;
use crate::limits::{INSTANTIATIONS, OPEN_INSTANCES, OVERLOADS, TEMPLATE_DEPTH};
use crate::list::List;
use crate::syntax::{
    self, DeclarationId, DeclarationKind, Name, Path, Qualifier, TemplateParameter, TypeKind,
};
use crate::tree::{Constant, FunctionId, StructId, Type, TypeId};

id!(pub(super) struct TemplateId);
id!(pub(super) struct InstantiationId);

/// What a template parameter stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Value {
    Type(TypeId),
    Integer(i64),
    Template(TemplateId),
}

pub(super) type Values = SmallVec<[Value; 2]>;

/// A declaration after `template<…>`.
#[derive(Clone, Copy)]
pub(super) struct Generic {
    pub(super) parameters: List<TemplateParameter>,
    pub(super) declaration: DeclarationId,
}

pub(super) struct Template {
    name: Name,
    pub(super) scope: ScopeId,
    /// The first declaration, which has the default arguments.
    pub(super) first: Generic,
    pub(super) definition: Generic,
    /// Of a struct or a variable.
    pub(super) specializations: Vec<Generic>,
    /// The methods of a struct that are defined outside it.
    methods: Vec<Generic>,
}

pub(super) struct Instantiation {
    pub(super) template: TemplateId,
    pub(super) values: Values,
    /// The one that asked for it, at `span`.
    parent: Option<InstantiationId>,
    span: Span,
    depth: usize,
}

#[derive(Default)]
pub(super) struct Templates {
    pub(super) list: Arena<TemplateId, Template>,
    pub(super) instantiations: Arena<InstantiationId, Instantiation>,
    pub(super) instances: FxHashMap<(TemplateId, Values), Entity>,
    pub(super) structs: FxHashMap<StructId, InstantiationId>,
    /// Called functions whose bodies wait.
    wanted: Vec<FunctionId>,
    /// How many structs, aliases and variables are being instantiated.
    open: usize,
}

impl Templates {
    /// Grows with each instance, and with each first call of one.
    pub(super) fn size(&self) -> usize {
        self.instantiations.len() + self.wanted.len()
    }

    pub(super) fn name(&self, id: TemplateId) -> Name {
        self.list[id].name
    }
}

const INSTANTIATIONS_SHOWN: usize = 8;

impl<'a> Checker<'a> {
    pub(super) fn template(
        &mut self,
        parameters: List<TemplateParameter>,
        declaration: DeclarationId,
    ) -> Checked<()> {
        let generic = Generic { parameters, declaration };
        let Some(path) = self.declared_path(declaration) else {
            return Err(self.modern_error(
                self.syntax[declaration].span,
                "a template is a struct, a function, an alias or a variable",
            ));
        };
        if let DeclarationKind::Function(function) = self.syntax[declaration].kind {
            return self.function_template(generic, function);
        }
        match (self.declared_here(path.name.text).map(|earlier| earlier.entity), path.arguments) {
            (_, Some(_)) => {
                let Some(Entity::Template(id)) = self.find(&path)? else {
                    return Err(self.unknown(&path, "template"));
                };
                self.templates.list[id].specializations.push(generic);
                self.hold_to(OVERLOADS, self.templates.list[id].specializations.len(), path.name.span)
            }
            (Some(Entity::Template(_)), None) if !self.is_definition(declaration) => Ok(()),
            (Some(Entity::Template(id)), None)
                if !self.is_definition(self.templates.list[id].definition.declaration) =>
            {
                self.templates.list[id].definition = generic;
                Ok(())
            }
            _ => {
                let id = self.new_template(path.name, generic);
                self.declare(path.name, Entity::Template(id))
            }
        }
    }

    fn new_template(&mut self, name: Name, generic: Generic) -> TemplateId {
        let (scope, specializations, methods) = (self.context.scope, Vec::new(), Vec::new());
        self.templates.list.push(Template {
            name,
            scope,
            first: generic,
            definition: generic,
            specializations,
            methods,
        })
    }

    pub(super) fn declared_path(&self, declaration: DeclarationId) -> Option<Path> {
        match self.syntax[declaration].kind {
            DeclarationKind::Function(function) => Some(self.syntax[function].name),
            DeclarationKind::Variables { declarators, .. } | DeclarationKind::Typedef { declarators, .. }
                if declarators.len() == 1 =>
            {
                Some(self.syntax[declarators][0].name)
            }
            DeclarationKind::Variables { ty, .. } => match self.syntax[ty].kind {
                TypeKind::Record(record) => self.syntax[record].name,
                TypeKind::Tagged(path) => Some(path),
                _ => None,
            },
            _ => None,
        }
    }

    fn is_definition(&self, declaration: DeclarationId) -> bool {
        match self.syntax[declaration].kind {
            DeclarationKind::Function(function) => self.syntax[function].body.is_some(),
            DeclarationKind::Variables { ty, declarators } => {
                !declarators.is_empty() || !matches!(self.syntax[ty].kind, TypeKind::Tagged(_))
            }
            _ => true,
        }
    }

    pub(super) fn written_function(&self, generic: Generic) -> syntax::FunctionId {
        match self.syntax[generic.declaration].kind {
            DeclarationKind::Function(function) => function,
            _ => unreachable!("only a function template is an overload or a method"),
        }
    }

    fn function_template(&mut self, generic: Generic, written: syntax::FunctionId) -> Checked<()> {
        let (function, attributes) = (&self.syntax[written], self.syntax[generic.declaration].attributes);
        let name = function.name.name;
        if let Qualifier::Path(owner) = function.name.qualifier
            && let Some(Entity::Template(owner)) = self.find(&self.syntax[owner])?
        {
            if generic.parameters.is_empty() {
                return self.function(written, attributes);
            }
            self.templates.list[owner].methods.push(generic);
            return Ok(());
        }
        let scope = self.qualifying_scope(function.name.qualifier)?.unwrap_or(self.context.scope);
        self.within(self.context_at(scope), |checker| {
            let head = checker.overloads_here(name)?;
            let earlier = head.iter().flat_map(|&head| checker.scopes.overloads(head));
            let earlier: Vec<_> = earlier
                .filter_map(|callable| if let Callable::Template(id) = callable { Some(id) } else { None })
                .collect();
            if generic.parameters.is_empty() {
                return checker.specialize_function(&earlier, written, attributes);
            }
            let is_announced = |&&id: &&TemplateId| {
                let other = checker.templates.list[id].definition;
                !checker.is_definition(other.declaration) && checker.is_same_template(other, generic)
            };
            match earlier.iter().find(is_announced) {
                Some(&id) => checker.templates.list[id].definition = generic,
                None => {
                    let id = checker.new_template(name, generic);
                    checker.add_overload(name, Callable::Template(id))?;
                }
            }
            Ok(())
        })
    }

    /// The struct, alias or variable that `path` names.
    pub(super) fn instantiate(&mut self, template: TemplateId, path: &Path) -> Checked<Entity> {
        let (first, span) = (self.templates.list[template].first, path.name.span);
        let given = self.given_values(first.parameters, path.arguments)?;
        let values = given.map(|given| self.complete_values(template, given)).transpose()?.flatten();
        let Some(values) = values else {
            let message =
                format!("these are not the template arguments that `{}` takes", self.text(path.name.text));
            let error = prismc_base::Diagnostic::error(span, message)
                .with_label(self.templates.name(template).span, "it is declared here");
            return Err(self.fail(error));
        };
        match self.templates.instances.get(&(template, values.clone())) {
            Some(Entity::Poisoned) => Err(Reported),
            Some(&entity) => Ok(entity),
            None => {
                self.hold_to(OPEN_INSTANCES, self.templates.open + 1, span)?;
                self.templates.open += 1;
                let instance =
                    self.nested(2, span, |checker| checker.new_instance(template, values.clone(), span));
                self.templates.open -= 1;
                if !matches!(instance, Ok(Entity::Type(specified)) if self.is_only_announced(specified.ty)) {
                    self.templates.instances.insert((template, values), instance.unwrap_or(Entity::Poisoned));
                }
                instance
            }
        }
    }

    fn new_instance(&mut self, template: TemplateId, values: Values, span: Span) -> Checked<Entity> {
        let (generic, bound) = self.best_specialization(template, &values, span)?;
        let instantiation = self.begin_instantiation(template, values.clone(), span)?;
        let (name, scope) = (
            self.templates.name(template),
            self.bind(self.templates.list[template].scope, generic.parameters, &bound)?,
        );
        let context = Context { instantiation: Some(instantiation), ..self.context_at(scope) };
        self.within(context, |checker| match checker.syntax[generic.declaration].kind {
            DeclarationKind::Variables { ty, declarators } if declarators.is_empty() => {
                let spelling = checker.instance_name(instantiation);
                let spelling = checker.interner.intern(&spelling);
                let qualified = checker.qualified(spelling);
                let id = checker.new_record(Some(qualified), scope, false);
                let entity = Entity::Type(checker.records[id].ty.into());
                checker.redeclare(name, entity);
                checker.templates.structs.insert(id, instantiation);
                if let TypeKind::Record(record) = checker.syntax[ty].kind {
                    checker.templates.instances.insert((template, values), entity);
                    checker.define_record(id, &checker.syntax[record])?;
                }
                Ok(entity)
            }
            _ => {
                checker.declaration(generic.declaration)?;
                checker
                    .declared_here(name.text)
                    .map(|declared| declared.entity)
                    .filter(|entity| !matches!(entity, Entity::Poisoned))
                    .ok_or(Reported)
            }
        })
    }

    pub(super) fn begin_instantiation(
        &mut self,
        template: TemplateId,
        values: Values,
        span: Span,
    ) -> Checked<InstantiationId> {
        let parent = self.context.instantiation;
        let depth = parent.map_or(0, |parent| self.templates.instantiations[parent].depth) + 1;
        self.hold_to(TEMPLATE_DEPTH, depth, span)?;
        self.hold_to(INSTANTIATIONS, self.templates.instantiations.len(), span)?;
        Ok(self.templates.instantiations.push(Instantiation { template, values, parent, span, depth }))
    }

    /// A layer over `parent`, in which the first of `parameters` stand for `values`.
    pub(super) fn bind(
        &mut self,
        parent: ScopeId,
        parameters: List<TemplateParameter>,
        values: &[Value],
    ) -> Checked<ScopeId> {
        let scope = self.scopes.add_layer(parent);
        for (parameter, &value) in self.syntax[parameters].iter().zip(values) {
            self.bind_one(scope, parameter, value)?;
        }
        Ok(scope)
    }

    pub(super) fn bind_one(
        &mut self,
        scope: ScopeId,
        parameter: &TemplateParameter,
        value: Value,
    ) -> Checked<()> {
        let entity = match (value, parameter.ty) {
            (Value::Integer(integer), Some(written)) => {
                let context = Context { is_tentative: self.context.is_tentative, ..self.context_at(scope) };
                let ty = self.within(context, |checker| checker.bare_type(written))?.ty;
                if !self.is_integer_scalar(ty) {
                    return Err(self.modern_error(
                        parameter.name.span,
                        "a template's value parameter is an integer, an enum or a `bool`",
                    ));
                }
                Entity::Constant(ty, Constant::Integer(integer).wrapped(self.numeric(ty).scalar))
            }
            (Value::Template(template), None) => Entity::Template(template),
            (Value::Type(ty), None) => Entity::Type(self.settled(ty)),
            _ => {
                return Err(
                    self.modern_error(parameter.name.span, "this parameter's argument is of the wrong kind")
                );
            }
        };
        self.scopes.insert(scope, parameter.name.text, Declared { entity, span: parameter.name.span });
        Ok(())
    }

    /// The template that `ty` is an instance of.
    pub(super) fn template_of(&self, ty: TypeId) -> Option<TemplateId> {
        let Type::Struct(id) = self.program.types.get(ty) else { return None };
        self.templates
            .structs
            .get(&id)
            .map(|&instantiation| self.templates.instantiations[instantiation].template)
    }

    /// Has the body of `function` checked, if it belongs to an instance.
    pub(super) fn want_instance(&mut self, function: FunctionId) {
        let signature = &mut self.signatures[function];
        if signature.instantiation.is_some() && !std::mem::replace(&mut signature.is_wanted, true) {
            self.templates.wanted.push(function);
        }
    }

    pub(super) fn define_instances(&mut self) {
        while let Some(function) = self.templates.wanted.pop() {
            if !self.signatures[function].is_waiting && self.program[function].body.is_none() {
                _ = self.find_definition(function);
            }
            self.define_waiting(function);
        }
    }

    /// Looks for the body of an instance that was made from a declaration without one.
    fn find_definition(&mut self, function: FunctionId) -> Checked<()> {
        let signature = self.signatures[function];
        let Some(instantiation) = signature.instantiation else { return Ok(()) };
        let Instantiation { template, ref values, .. } = self.templates.instantiations[instantiation];
        let (values, template) = (values.clone(), &self.templates.list[template]);
        let is_function =
            matches!(self.syntax[template.definition.declaration].kind, DeclarationKind::Function(_));
        for generic in if is_function { vec![template.definition] } else { template.methods.clone() } {
            let (written, attributes) =
                (self.written_function(generic), self.syntax[generic.declaration].attributes);
            if self.syntax[written].name.name.text != signature.name {
                continue;
            }
            let scope = self.bind(signature.scope, generic.parameters, &values)?;
            self.within(
                Context { instantiation: Some(instantiation), ..self.context_at(scope) },
                |checker| {
                    let defined = checker.prototype(written, attributes)?;
                    if checker.same_parameters(function, &defined) {
                        checker.redeclare_function(function, defined, written, attributes)
                    } else {
                        Ok(())
                    }
                },
            )?;
        }
        Ok(())
    }

    fn instance_name(&self, id: InstantiationId) -> String {
        const LONGEST: usize = 1024;
        let instantiation = &self.templates.instantiations[id];
        let spell = |value: &Value| match *value {
            Value::Type(ty) => self.type_name(ty),
            Value::Integer(integer) => integer.to_string(),
            Value::Template(template) => self.text(self.templates.name(template).text).into(),
        };
        let values = instantiation.values.iter().map(spell).collect::<Vec<_>>().join(", ");
        // Names that nest double in length at each level.
        let values = if values.len() > LONGEST { "..." } else { &values };
        format!("{}<{values}>", self.text(self.templates.name(instantiation.template).text))
    }

    /// Adds the chain of instantiations that led here: its innermost links, and the outermost.
    pub(super) fn with_instantiations(&self, mut error: Error) -> Error {
        let chain =
            std::iter::successors(self.context.instantiation, |&id| self.templates.instantiations[id].parent);
        for (index, id) in chain.enumerate() {
            let Instantiation { span, depth, .. } = self.templates.instantiations[id];
            if index < INSTANTIATIONS_SHOWN || depth == 1 {
                error = error
                    .with_label(span, format!("in `{}`, which is asked for here", self.instance_name(id)));
            } else if index == INSTANTIATIONS_SHOWN {
                error = error.with_note(format!("{} instantiations in between are not shown", depth - 1));
            }
        }
        error
    }
}
