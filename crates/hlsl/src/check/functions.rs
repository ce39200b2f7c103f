//! Declarations and definitions of functions and methods.

use prismc_base::{Diagnostic, Span, Symbol};

use super::scopes::{Callable, Declared, Entity, OverloadId, ScopeId};
use super::templates::InstantiationId;
use super::types::{OF_TYPES, Specified};
use super::{Checked, Checker, Context};
use crate::limits::OVERLOADS;
use crate::list::List;
use crate::syntax::{self, Attribute, Name, Parameter};
use crate::tree::{
    Contents, Direction, Function, FunctionId, Modifiers, Storage, StructId, Type, TypeId, Variable,
    VariableId,
};

/// What the checker knows of a function beside what lowering needs.
#[derive(Clone, Copy)]
pub(super) struct Signature {
    /// Without qualifiers.
    pub(super) name: Symbol,
    /// Where its names are looked up.
    pub(super) scope: ScopeId,
    /// The declaration that its parameters come from.
    pub(super) written: syntax::FunctionId,
    /// Those that count if it is the entry point.
    pub(super) attributes: List<Attribute>,
    /// Whether its body is written but not yet checked.
    pub(super) is_waiting: bool,
    pub(super) instantiation: Option<InstantiationId>,
    /// Whether it belongs to an instance, and has been called.
    pub(super) is_wanted: bool,
    pub(super) stores_to_this: bool,
    pub(super) ending: Ending,
}

/// Whether a function that has a result gives it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    Returns,
    /// Its end can be reached, unless loops or constants see to it that it isn't.
    MayNotReturn,
    NeverReturns,
}

/// The state of the walk through a function's body.
#[derive(Clone, Copy, Default)]
pub(super) struct Body {
    /// An annotation has a block but no function.
    pub(super) function: Option<FunctionId>,
    pub(super) is_reachable: bool,
    pub(super) has_return: bool,
    /// A `switch` on an enum needs no `default` to cover all its values.
    pub(super) has_enum_switch: bool,
    pub(super) in_loop: bool,
    /// Whether the innermost construct that `break` can leave is a `switch`.
    pub(super) in_switch: bool,
    /// Whether a reachable `break` leaves that construct.
    pub(super) has_break: bool,
    pub(super) has_continue: bool,
    pub(super) in_loop_header: bool,
    /// Whether the current initializer has used a local or a parameter.
    pub(super) has_read_local: bool,
}

const OF_PARAMETERS: Modifiers = OF_TYPES
    .union(Modifiers::INTERPOLATION)
    .union(Modifiers::PRIMITIVE)
    .union(Modifiers::MESH)
    .union(Modifiers::IN)
    .union(Modifiers::OUT)
    .union(Modifiers::UNIFORM)
    .union(Modifiers::VOLATILE);
const OF_FUNCTIONS: Modifiers = OF_TYPES
    .union(Modifiers::INTERPOLATION)
    .union(Modifiers::STATIC)
    .union(Modifiers::INLINE)
    .union(Modifiers::EXPORT);

impl Checker<'_> {
    pub(super) fn function(
        &mut self,
        written: syntax::FunctionId,
        attributes: List<Attribute>,
    ) -> Checked<()> {
        let function = &self.syntax[written];
        let (name, has_body) = (function.name.name, function.body.is_some());
        if (has_body || self.dialect.refuses_as_fxc()) && self.context.body.is_some() {
            return Err(self.error(3000, name.span, "a function can't be defined inside another"));
        }
        let qualifier = self.qualifying_scope(function.name.qualifier)?;
        let context = self.context_at(qualifier.unwrap_or(self.context.scope));
        let declared = self.within(context, |checker| {
            let declared = checker.declare_function(written, attributes, qualifier.is_some());
            declared.inspect_err(|_| checker.poison(name))
        })?;
        if self.dialect.refuses_as_dxc()
            && let Some(attribute) = self.attribute(declared, "numthreads")
        {
            for &argument in self.attribute_arguments(attribute, 3)? {
                self.specializable_number(argument)?;
            }
        }
        self.define_when_complete(declared);
        Ok(())
    }

    /// The body of a method waits for the end of its struct.
    pub(super) fn define_when_complete(&mut self, id: FunctionId) {
        let owner = self.scopes.scopes[self.signatures[id].scope].record;
        if owner.is_none_or(|owner| self.records[owner].is_complete()) {
            self.define_waiting(id);
        }
    }

    fn declare_function(
        &mut self,
        written: syntax::FunctionId,
        attributes: List<Attribute>,
        is_qualified: bool,
    ) -> Checked<FunctionId> {
        let name = self.syntax[written].name.name;
        let function = self.prototype(written, attributes)?;
        let head = self.overloads_here(name)?;
        if let Some(Callable::Function(earlier)) = head.and_then(|head| self.same_overload(head, &function)) {
            return self.redeclare_function(earlier, function, written, attributes).map(|()| earlier);
        }
        if is_qualified {
            return Err(self.error(
                3004,
                name.span,
                "no earlier declaration has this name and these parameters",
            ));
        }
        let id = self.add_function(function, written, attributes);
        if let Some(owner) = self.scopes.scopes[self.context.scope].record {
            self.records[owner].methods.push(id);
        }
        self.add_overload(name, Callable::Function(id)).map(|()| id)
    }

    pub(super) fn add_function(
        &mut self,
        function: Function,
        written: syntax::FunctionId,
        attributes: List<Attribute>,
    ) -> FunctionId {
        self.signatures.push(Signature {
            name: self.syntax[written].name.name.text,
            scope: self.context.scope,
            written,
            attributes,
            is_waiting: self.syntax[written].body.is_some(),
            instantiation: self.context.instantiation,
            is_wanted: false,
            stores_to_this: false,
            ending: Ending::Returns,
        });
        self.program.functions.push(function)
    }

    /// The functions that the current scope already has as `name`.
    pub(super) fn overloads_here(&mut self, name: Name) -> Checked<Option<OverloadId>> {
        match self.declared_here(name.text) {
            None | Some(Declared { entity: Entity::Poisoned, .. }) => Ok(None),
            Some(Declared { entity: Entity::Functions(head), .. }) => Ok(Some(head)),
            Some(earlier) => Err(self.redefinition(name, earlier)),
        }
    }

    pub(super) fn add_overload(&mut self, name: Name, callable: Callable) -> Checked<()> {
        let earlier = self.overloads_here(name)?;
        self.hold_to(
            OVERLOADS,
            earlier.map_or(0, |head| self.scopes.overloads(head).count()) + 1,
            name.span,
        )?;
        let entity = Entity::Functions(self.scopes.add_overload(callable, earlier));
        match self.declared_here(name.text) {
            None => self.declare(name, entity),
            Some(_) => {
                self.redeclare(name, entity);
                Ok(())
            }
        }
    }

    /// The overload that has the parameters of `function`.
    pub(super) fn same_overload(&mut self, head: OverloadId, function: &Function) -> Option<Callable> {
        let mut next = Some(head);
        while let Some((callable, rest)) = next.map(|head| self.scopes.split(head)) {
            if matches!(callable, Callable::Function(id) if self.same_parameters(id, function)) {
                return Some(callable);
            }
            next = rest;
        }
        None
    }

    pub(super) fn same_parameters(&mut self, id: FunctionId, function: &Function) -> bool {
        let (left, right) = (self.program[id].written_parameters(), function.written_parameters());
        left.len() == right.len()
            && (0..left.len()).all(|index| {
                let [left, right] = [left, right].map(|list| self.program[self.program[list][index]]);
                left.storage == right.storage
                    && self.without_majority(left.ty) == self.without_majority(right.ty)
            })
    }

    /// Default arguments come from the first declaration, and the rest from the definition.
    pub(super) fn redeclare_function(
        &mut self,
        id: FunctionId,
        mut function: Function,
        written: syntax::FunctionId,
        attributes: List<Attribute>,
    ) -> Checked<()> {
        // The definition of a static method needn't say `static` again.
        if function.has_this && !self.program[id].has_this {
            (function.has_this, function.parameters) = (false, function.written_parameters());
        }
        // An explicit specialization takes the place of what its template says.
        if self.context.instantiation.is_none() && self.signatures[id].instantiation.take().is_some() {
            self.signatures[id].is_waiting = false;
        }
        let (earlier, has_body) = (self.program[id], self.syntax[written].body.is_some());
        let conflict = if function.has_this != earlier.has_this {
            Some((3003, "was not declared `static`"))
        } else if has_body && (earlier.body.is_some() || self.signatures[id].is_waiting) {
            Some((3003, "is defined twice"))
        } else {
            (self.without_majority(earlier.return_type) != self.without_majority(function.return_type))
                .then_some((3068, "was declared with another return type"))
        };
        if let Some((code, conflict)) = conflict {
            let error =
                Diagnostic::error(function.span, format!("`{}` {conflict}", self.text(function.name)));
            return Err(self.fail(error.with_code(code).with_label(earlier.span, "here is the earlier one")));
        }
        if !has_body {
            return Ok(());
        }
        for index in 0..function.parameters.len() {
            let [old, new] = [earlier.parameters, function.parameters].map(|list| self.program[list][index]);
            let (old, is_repeated) = (self.program[old], self.program[new].initializer.is_some());
            let message = "only the first declaration can give default arguments";
            self.refuse_if(
                is_repeated
                    && (self.dialect.refuses_as_fxc()
                        || (self.dialect.is_limited() && old.initializer.is_some())),
                3114,
                self.program[new].span,
                message,
            )?;
            let new = &mut self.program.variables[new];
            // Calls that were checked against the declaration pass its types, majority and all.
            (new.ty, new.initializer, new.semantic) =
                (old.ty, old.initializer.or(new.initializer), new.semantic.or(old.semantic));
        }
        let semantic = function.semantic.or(earlier.semantic);
        self.program.functions[id] = Function { semantic, return_type: earlier.return_type, ..function };
        let signature = &mut self.signatures[id];
        (signature.written, signature.scope, signature.is_waiting) = (written, self.context.scope, true);
        // FXC goes by the attributes of the first declaration alone.
        if !attributes.is_empty()
            && !self.dialect.refuses_as_fxc()
            && (signature.attributes.is_empty() || !self.dialect.is_fxc())
        {
            signature.attributes = attributes;
        }
        Ok(())
    }

    /// A function without its body.
    pub(super) fn prototype(
        &mut self,
        written: syntax::FunctionId,
        attributes: List<Attribute>,
    ) -> Checked<Function> {
        let function = &self.syntax[written];
        let Name { text, span } = function.name.name;
        let Specified { ty: return_type, modifiers } = self.specified(function.return_type)?;
        self.allow_modifiers(modifiers, OF_FUNCTIONS, "a function", span)?;
        self.check_interpolation(modifiers, span)?;
        self.require_length(return_type, span)?;
        self.refuse_pack_offset(&function.tail)?;
        if return_type == TypeId::VOID && function.tail.semantic.is_some() && self.dialect.refuses_as_fxc() {
            return Err(self.error(3076, span, "a `void` function can't have a semantic"));
        }
        let owner =
            self.scopes.scopes[self.context.scope].record.filter(|_| !modifiers.contains(Modifiers::STATIC));
        let mark = self.program.parameters.mark();
        if let Some(owner) = owner {
            self.add_this(owner, span);
        }
        let mut has_default = false;
        let added = self.syntax[function.parameters].iter().try_for_each(|parameter| {
            let id = self.parameter(parameter)?;
            self.program.parameters.push(id);
            if std::mem::replace(&mut has_default, self.program[id].initializer.is_some()) && !has_default {
                return Err(self.error(
                    3044,
                    self.program[id].span,
                    "a parameter after one with a default needs a default too",
                ));
            }
            Ok(())
        });
        let parameters = self.program.parameters.finish(mark);
        let (name, vulkan) =
            (self.qualified(text), added.and_then(|()| self.vulkan_attributes(attributes))?.attributes);
        let (has_this, semantic) = (owner.is_some(), function.tail.semantic);
        Ok(Function {
            name,
            parameters,
            has_this,
            changes_memory: false,
            return_type,
            modifiers,
            semantic,
            vulkan,
            body: None,
            span,
        })
    }

    fn add_this(&mut self, owner: StructId, span: Span) {
        let this = Variable::local(self.interner.intern("this"), self.records[owner].ty, span);
        let id = self.program.variables.push(Variable { storage: Storage::Parameter(Direction::In), ..this });
        self.program.parameters.push(id);
    }

    fn parameter(&mut self, parameter: &Parameter) -> Checked<VariableId> {
        let (declarator, dialect) = (&parameter.declarator, self.dialect);
        let Name { text, span } = declarator.name.name;
        let Specified { ty, modifiers } = self.specified(parameter.ty)?;
        self.allow_modifiers(modifiers, OF_PARAMETERS, "a parameter", span)?;
        self.check_interpolation(modifiers, span)?;
        self.refuse_pack_offset(&declarator.tail)?;
        if ty == TypeId::VOID {
            self.require_complete(ty, span)?;
        }
        let is_lost = self.program.types.contents(ty) == Contents::STREAMS
            && !modifiers.contains(Modifiers::IN | Modifiers::OUT);
        self.refuse_if(is_lost && dialect.is_limited(), 3522, span, "a stream must be `inout`")?;
        let ty = self.array_type(ty, declarator.dimensions, span)?;
        if dialect.is_fxc() && self.program.types.contents(ty) != Contents::RESOURCES {
            self.require_length(ty, span)?;
        }
        let direction = match (modifiers.contains(Modifiers::IN), modifiers.contains(Modifiers::OUT)) {
            (_, false) => Direction::In,
            (false, true) => Direction::Out,
            (true, true) => Direction::InOut,
        };
        if direction == Direction::Out || (direction == Direction::InOut && dialect.is_fxc()) {
            let refused = Modifiers::UNIFORM
                | if direction == Direction::Out && dialect.is_fxc() {
                    Modifiers::CONST
                } else {
                    Modifiers::empty()
                };
            self.allow_modifiers(modifiers, !refused, "an output", span)?;
        }
        if direction != Direction::In && declarator.initializer.is_some() && dialect.is_fxc() {
            return Err(self.error(3047, span, "an output can't have a default value"));
        }
        let storage = Storage::Parameter(direction);
        let variable = Variable {
            storage,
            modifiers,
            semantic: declarator.tail.semantic,
            registers: self.variable_registers(&declarator.tail, ty, storage)?,
            vulkan: self.vulkan_attributes(parameter.attributes)?.attributes,
            ..Variable::local(text, ty, span)
        };
        let id = self.program.variables.push(variable);
        self.annotations(declarator.tail.annotations);
        declarator.initializer.map_or(Ok(()), |default| self.default_argument(id, default)).map(|()| id)
    }

    fn default_argument(&mut self, id: VariableId, written: syntax::ExpressionId) -> Checked<()> {
        let (span, is_list) = (
            self.syntax[written].span,
            matches!(self.syntax[written].kind, syntax::ExpressionKind::Initializer(_)),
        );
        self.refuse_if(
            is_list && self.dialect.refuses_as_dxc(),
            3000,
            span,
            "a default argument can't be a list",
        )?;
        let defaults_before = self.graph.defaults_used;
        let value = self.initializer(self.program[id].ty, written)?;
        // Lowering walks a default anew in each call, so defaults within defaults would have no bound.
        if self.graph.defaults_used > defaults_before {
            let message = "a call in a default argument must give all its own arguments";
            return Err(self.fail(Diagnostic::unsupported(span, message)));
        }
        let is_number = self.program.types.contents(value.ty) == Contents::NUMBERS;
        let constant = self.evaluate(value.id).filter(|_| is_number);
        self.refuse_if(
            is_number && constant.is_none() && self.dialect.refuses_as_fxc(),
            3011,
            span,
            "a default argument must be a constant",
        )?;
        self.program.variables[id].initializer = Some(value.id);
        // An entry point's uniform parameter has it as its default value.
        self.program.variables[id].value = constant.map(|constant| self.program.constants.add(constant));
        Ok(())
    }

    /// Checks the body of `id`, if it has one that waits.
    pub(super) fn define_waiting(&mut self, id: FunctionId) {
        let Signature { scope, written, instantiation, is_waiting, .. } = self.signatures[id];
        let Some(statements) = self.syntax[written].body.filter(|_| is_waiting && !self.has_given_up())
        else {
            return;
        };
        self.signatures[id].is_waiting = false;
        let body = Body { function: Some(id), is_reachable: true, ..Body::default() };
        let context = Context { body: Some(body), instantiation, ..self.context_at(scope) };
        let (traces, is_skipped) = (self.traces(), self.syntax[written].is_skipped);
        self.within(context, |checker| {
            let outer = checker.scopes.open_block();
            checker.declare_parameters(id);
            let mark = checker.program.statements.mark();
            let is_sound = checker.statements(statements).is_ok();
            checker.program.functions[id].body = Some(checker.program.statements.finish(mark));
            checker.scopes.close_block(outer);
            if is_sound && !is_skipped {
                checker.note_ending(id);
            }
        });
        self.note_if_inert(id, &traces);
    }

    fn declare_parameters(&mut self, id: FunctionId) {
        let parameters = self.program[id].parameters;
        for index in 0..parameters.len() {
            let parameter = self.program[parameters][index];
            let Variable { name, span, ty, .. } = self.program[parameter];
            if matches!(self.program.types.get(ty), Type::Struct(_)) {
                _ = self.require_complete(ty, span);
            }
            if !self.text(name).is_empty() {
                _ = self.declare(Name { text: name, span }, Entity::Variable(parameter));
            }
        }
    }

    fn note_ending(&mut self, id: FunctionId) {
        let (body, Function { return_type, span, .. }) = (*self.body(), self.program[id]);
        if return_type == TypeId::VOID || !body.is_reachable {
            return;
        }
        self.signatures[id].ending =
            if body.has_return { Ending::MayNotReturn } else { Ending::NeverReturns };
        _ = self.refuse_if(
            self.dialect.refuses_as_dxc() && !body.has_enum_switch,
            3507,
            span,
            "this function can end without returning a value",
        );
    }

    pub(super) fn body(&mut self) -> &mut Body {
        self.context.body.as_mut().expect("statements are in a function")
    }

    /// The object of the method that is being checked.
    pub(super) fn this(&self) -> Option<VariableId> {
        let function = &self.program[self.context.body?.function?];
        function.has_this.then(|| self.program[function.parameters][0])
    }
}
