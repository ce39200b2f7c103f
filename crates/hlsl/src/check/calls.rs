//! Calls: what the callee names, and how arguments are passed.

use prismc_base::Span;
use smallvec::SmallVec;

use super::call_graph::Call;
use super::expressions::{Operand, Operands};
use super::overloads::Request;
use super::scopes::{Entity, OverloadId, ScopeId};
use super::{Checked, Checker};
use crate::Reported;
use crate::list::List;
use crate::syntax::{self, ExpressionKind as Written, Path, Qualifier};
use crate::tree::{Argument, Direction, ExpressionKind, FunctionId, Type, TypeId, Variable};

impl Checker<'_> {
    pub(super) fn call(
        &mut self,
        callee: syntax::ExpressionId,
        arguments: List<syntax::ExpressionId>,
        span: Span,
    ) -> Checked<Operand> {
        match self.syntax[callee].kind {
            Written::Name(ref path) if self.is_effect_function(path) => {
                self.effect_call(path.name, arguments, span)
            }
            Written::Name(ref path) => {
                let mut arguments = self.expressions(arguments)?;
                self.call_by_name(callee, path, &mut arguments, span)
            }
            Written::Member { base, ref member } => {
                let (object, arguments) = (self.object(base, member), self.expressions(arguments));
                self.call_method(
                    object?,
                    Request { name: member.name, template: member.arguments, arguments: &arguments?, span },
                )
            }
            _ => {
                let arguments = self.expressions(arguments)?;
                self.call_value(callee, &arguments, span)
            }
        }
    }

    #[inline(never)]
    fn call_by_name(
        &mut self,
        callee: syntax::ExpressionId,
        path: &Path,
        arguments: &mut [Operand],
        span: Span,
    ) -> Checked<Operand> {
        let found = self.find(path)?;
        let is_value = matches!(found, Some(Entity::Variable(_) | Entity::Field(_) | Entity::Constant(..)));
        // `float distance = distance(a, b)` is clear enough, though the variable hides the function.
        let looks_further = is_value
            && !self.dialect.is_limited()
            && !self.is_struct_value(found)
            && path.qualifier == Qualifier::None;
        let entity = if looks_further {
            self.scopes.functions_visible(self.context.scope, path.name.text)
        } else {
            found
        };
        if let Some(specified) = self.type_of_entity(entity, path)? {
            return self.constructor(specified.ty, arguments, span);
        }
        let request = Request { name: path.name, template: path.arguments, arguments, span };
        let declared = match entity {
            Some(Entity::Functions(head)) => Some(head),
            None => None,
            Some(_) => return self.call_value(callee, arguments, span),
        };
        let declared = if path.qualifier == Qualifier::None {
            self.with_associated(declared, &request)
        } else {
            declared
        };
        match (declared, self.builtin_function(path)) {
            (Some(head), builtin) => self.call_overloaded(head, builtin, None, request),
            (None, Some(builtin)) => self.call_builtin(&builtin, request),
            (None, None) if is_value => self.call_value(callee, arguments, span),
            (None, None) => Err(self.unknown(path, "function")),
        }
    }

    fn is_struct_value(&self, entity: Option<Entity>) -> bool {
        let ty = match entity {
            Some(Entity::Variable(id)) => self.program[id].ty,
            Some(Entity::Field(member)) => self.program[member.owner].fields[member.index as usize].ty,
            _ => return false,
        };
        matches!(self.program.types.get(ty), Type::Struct(_))
    }

    /// Adds the functions in the namespaces of the arguments' types, as C++ does.
    fn with_associated(&mut self, mut declared: Option<OverloadId>, request: &Request) -> Option<OverloadId> {
        for argument in request.arguments.iter().filter(|_| !self.dialect.is_fxc()) {
            let home = match self.program.types.get(argument.ty) {
                Type::Struct(id) if let Some(&instance) = self.templates.structs.get(&id) => {
                    self.templates.list[self.templates.instantiations[instance].template].scope
                }
                Type::Struct(id) => self.records[id].scope,
                Type::Enum { serial, .. } => {
                    self.scopes.scopes[ScopeId(serial)].parent.unwrap_or(ScopeId::GLOBAL)
                }
                _ => continue,
            };
            let home = self.scopes.namespace_around(home);
            if home != ScopeId::GLOBAL
                && let Some(Entity::Functions(more)) = self.scopes.member(home, request.name.text)
            {
                declared = Some(declared.map_or(more, |head| self.scopes.join(head, more)));
            }
        }
        declared
    }

    fn call_value(
        &mut self,
        callee: syntax::ExpressionId,
        arguments: &[Operand],
        span: Span,
    ) -> Checked<Operand> {
        let object = self.expression(callee)?;
        let operands: Operands = [object].iter().chain(arguments).copied().collect();
        self.overloaded_operator("()", &operands, span).unwrap_or_else(|| {
            Err(self.error(
                3005,
                self.span_of(object),
                format!("this is a `{}`, not a function", self.type_name(object.ty)),
            ))
        })
    }

    #[inline(never)]
    fn call_method(&mut self, object: Operand, request: Request) -> Checked<Operand> {
        let object = self.contents(object);
        match self.program.types.get(object.ty) {
            Type::Object(_) => self.call_builtin_method(object, request),
            Type::Struct(id) | Type::Interface(id) => {
                match self.scopes.member(self.records[id].scope, request.name.text) {
                    Some(Entity::Functions(head)) => self.call_overloaded(head, None, Some(object), request),
                    Some(Entity::Poisoned) => Err(Reported),
                    Some(Entity::Field(member)) => {
                        let field = self.field_of(object, member, request.name.span);
                        let operands: Operands = [field].iter().chain(request.arguments).copied().collect();
                        self.overloaded_operator("()", &operands, request.span)
                            .unwrap_or_else(|| Err(self.no_member(object.ty, request.name, "method")))
                    }
                    _ => Err(self.no_member(object.ty, request.name, "method")),
                }
            }
            _ => Err(self.no_member(object.ty, request.name, "method")),
        }
    }

    /// The call that an operator stands for, if it has a struct operand and the source has defined it.
    #[inline]
    pub(super) fn overloaded_operator(
        &mut self,
        spelling: &str,
        operands: &[Operand],
        span: Span,
    ) -> Option<Checked<Operand>> {
        operands
            .iter()
            .any(|operand| self.program.types.numeric(operand.ty).is_none())
            .then(|| self.call_operator(spelling, operands, span))?
    }

    fn call_operator(
        &mut self,
        spelling: &str,
        operands: &[Operand],
        span: Span,
    ) -> Option<Checked<Operand>> {
        let name = syntax::Name { text: self.interner.intern(&format!("operator{spelling}")), span };
        let request = Request { name, template: None, arguments: operands, span };
        let object = self.contents(operands[0]);
        if let Type::Struct(id) = self.program.types.get(object.ty)
            && let Some(Entity::Functions(head)) = self.scopes.member(self.records[id].scope, name.text)
        {
            return Some(self.call_overloaded(
                head,
                None,
                Some(object),
                Request { arguments: &operands[1..], ..request },
            ));
        }
        let namespace = self.scopes.namespace_around(self.context.scope);
        let declared = if let Some(Entity::Functions(head)) = self.scopes.visible(namespace, name.text) {
            Some(head)
        } else {
            None
        };
        let head = self.with_associated(declared, &request)?;
        Some(self.call_overloaded(head, None, None, request))
    }

    /// The call of the overload that has been chosen.
    pub(super) fn call_function(
        &mut self,
        function: FunctionId,
        object: Option<Operand>,
        request: Request,
    ) -> Checked<Operand> {
        let (mut arguments, mut receiver) = (SmallVec::<[Argument; 8]>::new(), None);
        if let Some(owner) = self.scopes.scopes[self.signatures[function].scope]
            .record
            .filter(|_| self.program[function].has_this)
        {
            let object = object.map_or_else(|| self.own_object(owner, request.name), Ok)?;
            receiver = Some(self.receiver(object));
            let passed = self.records[owner].ty;
            arguments.push(Argument {
                value: self.coerce(object, passed).id,
                passed,
                direction: Direction::In,
            });
        }
        let parameters = self.program[function].written_parameters();
        for index in 0..parameters.len() {
            let parameter = &self.program[self.program[parameters][index]];
            let (&Variable { ty, initializer, .. }, direction) = (parameter, parameter.direction());
            arguments.push(match request.arguments.get(index) {
                Some(&operand) => self.pass(operand, ty, direction)?,
                None => {
                    self.graph.defaults_used += 1;
                    Argument {
                        value: initializer.expect("the overload was viable"),
                        passed: ty,
                        direction: Direction::In,
                    }
                }
            });
        }
        let (arguments, span) = (self.program.arguments.add(arguments), request.span);
        let caller = self.context.body.and_then(|body| body.function);
        self.graph.method_calls += usize::from(receiver.is_some());
        self.graph.calls.push(Call { caller, callee: function, arguments, object: receiver, span });
        self.want_instance(function);
        Ok(self.add(ExpressionKind::Call { function, arguments }, self.program[function].return_type, span))
    }

    pub(super) fn pass(
        &mut self,
        mut operand: Operand,
        passed: TypeId,
        direction: Direction,
    ) -> Checked<Argument> {
        if direction == Direction::In {
            return Ok(Argument { value: self.convert(operand, passed)?.id, passed, direction });
        }
        self.store_to(operand)?;
        if let (Type::Struct(derived), Type::Struct(base)) =
            (self.program.types.get(operand.ty), self.program.types.get(passed))
            && self.derives(derived, base)
        {
            operand = self.coerce(operand, passed);
        }
        let is_interface = matches!(self.program.types.get(passed), Type::Interface(_));
        if !is_interface && !self.type_converts(passed, operand.ty) {
            let message =
                format!("this `{}` can't receive a `{}`", self.type_name(operand.ty), self.type_name(passed));
            return Err(self.error(3017, self.span_of(operand), message));
        }
        Ok(Argument { value: operand.id, passed, direction })
    }
}
