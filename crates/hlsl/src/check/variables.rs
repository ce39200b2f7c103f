//! Global, local and static member variables.

use prismc_base::{Diagnostic, Model, Span};

use super::attributes::Vulkan;
use super::expressions::Operand;
use super::scopes::Entity;
use super::types::{OF_TYPES, Specified};
use super::{Checked, Checker};
use crate::list::List;
use crate::syntax::{self, Attribute, Declarator, Qualifier, TypeKind};
use crate::tree::{
    Arm, ArrayRole, BranchHint, Constant, Contents, EffectObject, ExpressionKind, Modifiers, Object,
    ObjectKind, Scalar, Shape, StatementKind, Storage, Type, TypeId, UnaryOperator, Variable, VariableId,
};

const OF_LOCALS: Modifiers =
    OF_TYPES.union(Modifiers::STATIC).union(Modifiers::VOLATILE).union(Modifiers::INTERPOLATION);
const OF_GLOBALS: Modifiers = OF_LOCALS
    .union(Modifiers::UNIFORM)
    .union(Modifiers::EXTERN)
    .union(Modifiers::SHARED)
    .union(Modifiers::GROUP_SHARED);

impl Checker<'_> {
    pub(super) fn variables(
        &mut self,
        ty: syntax::TypeId,
        declarators: List<Declarator>,
        attributes: List<Attribute>,
    ) -> Checked<()> {
        let written = &self.syntax[ty];
        let specified = if matches!(written.kind, TypeKind::Auto) { None } else { Some(self.specified(ty)) };
        let owner = self.scopes.scopes[self.context.scope].record.filter(|_| self.context.body.is_none());
        let mut result = Ok(());
        for declarator in &self.syntax[declarators] {
            let declared = match (specified, owner) {
                (Some(Err(reported)), _) => Err(reported),
                (None, _) => self.inferred_variable(written.modifiers, declarator),
                (Some(Ok(specified)), Some(owner)) if !specified.modifiers.contains(Modifiers::STATIC) => {
                    self.field(owner, specified, declarator, attributes)
                }
                (Some(Ok(specified)), _) if declarator.name.qualifier != Qualifier::None => {
                    self.define_member(specified, declarator)
                }
                (Some(Ok(specified)), _) => self.variable(specified, declarator, attributes),
            };
            if declared.is_err() {
                self.poison(declarator.name.name);
            }
            result = result.and(declared);
        }
        result
    }

    fn inferred_variable(&mut self, modifiers: Modifiers, declarator: &Declarator) -> Checked<()> {
        let Some(initializer) = declarator.initializer else {
            return Err(
                self.modern_error(declarator.name.name.span, "an `auto` variable needs an initializer")
            );
        };
        let value = self.expression(initializer)?;
        let id = self.declare_variable(Specified { ty: value.ty, modifiers }, declarator, List::EMPTY)?;
        let value = self.coerce(value, value.ty);
        self.finish_variable(id, Some(value))
    }

    /// `static float S::member = 1;`
    fn define_member(&mut self, specified: Specified, declarator: &Declarator) -> Checked<()> {
        let path = &declarator.name;
        if self.context.body.is_some() {
            return Err(self.error(3000, path.name.span, "a local variable can't have a qualified name"));
        }
        let (Some(scope), Some(Entity::Variable(id))) =
            (self.qualifying_scope(path.qualifier)?, self.find(path)?)
        else {
            return Err(self.unknown(path, "static variable"));
        };
        let ty = self.array_type(specified.ty, declarator.dimensions, path.name.span)?;
        if ty != self.program[id].ty {
            return Err(self.error(3003, path.name.span, "this type differs from that of the declaration"));
        }
        let Some(initializer) = declarator.initializer else { return Ok(()) };
        let value = self.within(self.context_at(scope), |checker| checker.initializer(ty, initializer))?;
        self.finish_variable(id, Some(value))
    }

    fn variable(
        &mut self,
        specified: Specified,
        declarator: &Declarator,
        attributes: List<Attribute>,
    ) -> Checked<()> {
        let id = self.declare_variable(specified, declarator, attributes)?;
        let Variable { ty, storage, span, .. } = self.program[id];
        self.variable_states(ty, declarator)?;
        if let Some(body) = &mut self.context.body {
            body.has_read_local = false;
        }
        let value = match declarator.initializer {
            Some(initializer) if matches!(storage, Storage::Uniform(_)) => {
                if self.program[id].modifiers.contains(Modifiers::CONST)
                    && self.dialect.is_fxc()
                    && self.dialect.profile.model >= Model(4, 0)
                    && self.program.types.contents(ty) == Contents::NUMBERS
                {
                    let warning = Diagnostic::warning(
                        span,
                        "this is a uniform, and its initializer is only a default for the application",
                    );
                    self.fail(warning.with_code(3207).with_help("a constant is `static const`"));
                }
                self.default_value(ty, initializer)?
            }
            Some(initializer) => Some(self.initializer(ty, initializer)?),
            None => None,
        };
        match value {
            Some(value) if self.lacks_length(ty) => self.program.variables[id].ty = value.ty,
            Some(_) => {}
            None => self.check_uninitialized(id, span)?,
        }
        self.finish_variable(id, value)
    }

    fn declare_variable(
        &mut self,
        specified: Specified,
        declarator: &Declarator,
        attributes: List<Attribute>,
    ) -> Checked<VariableId> {
        let (name, tail, is_local) = (declarator.name.name, &declarator.tail, self.context.body.is_some());
        let Specified { mut ty, mut modifiers } = specified;
        let vulkan = self.vulkan_attributes(attributes)?;
        // FXC's local `ConstantBuffer<T>` is a constant `T`.
        if let Some(Object { kind: ObjectKind::ConstantBuffer, element, .. }) = self.program.types.object(ty)
            && (vulkan.is_push_constant || (is_local && self.dialect.is_fxc()))
        {
            (ty, modifiers) = (element, modifiers | Modifiers::CONST);
        }
        let ty = self.array_type(ty, declarator.dimensions, name.span)?;
        self.require_complete(ty, name.span)?;
        let storage = self.storage(ty, modifiers, &vulkan, name.span)?;
        self.check_storable(ty, storage, name.span)?;
        let types = &self.program.types;
        let is_view = types
            .object(types.innermost(ty))
            .is_some_and(|object| object.kind.register_class() == Some(b'u'));
        let is_refused =
            modifiers.contains(Modifiers::GLOBALLY_COHERENT) && !is_view && self.dialect.is_limited();
        self.refuse_if(is_refused, 3679, name.span, "only a writable resource can be `globallycoherent`")?;
        if !self.dialect.is_fxc()
            && self.program.types.object(self.program.types.innermost(ty)).map(|object| object.kind)
                == Some(ObjectKind::Effect(EffectObject::String))
        {
            self.refuse_if(
                self.dialect.is_limited() && self.program.types.object(ty).is_none(),
                3000,
                name.span,
                "DXC has no arrays of strings",
            )?;
        }
        if tail.bit_width.is_some() {
            return Err(self.error(3000, name.span, "only a field can have a width in bits"));
        }
        let has_tail = tail.semantic.is_some() || (!tail.bindings.is_empty() && self.dialect.is_fxc());
        self.refuse_if(
            is_local && has_tail && self.dialect.is_limited(),
            3043,
            name.span,
            "a local has no semantic or register",
        )?;
        let (registers, pack_offset) = (self.variable_registers(tail, ty, storage)?, self.pack_offset(tail)?);
        let variable = Variable {
            storage,
            is_in_function: is_local,
            modifiers,
            semantic: tail.semantic,
            registers,
            pack_offset,
            vulkan: vulkan.attributes,
            ..Variable::local(self.qualified(name.text), ty, name.span)
        };
        let id = self.program.variables.push(variable);
        self.declare_or_shadow(name, id).map(|()| id)
    }

    /// Where a `for` leaks its variable, the next `for` may declare it again.
    fn declare_or_shadow(&mut self, name: syntax::Name, id: VariableId) -> Checked<()> {
        let earlier = self.declared_here(name.text).map(|earlier| earlier.entity);
        let Some(body) = self.context.body.filter(|_| self.dialect.leaks_loop_variables()) else {
            return self.declare(name, Entity::Variable(id));
        };
        if body.in_loop_header {
            self.loop_variables.push(id);
        }
        match earlier {
            Some(Entity::Variable(earlier))
                if body.in_loop_header
                    || (!self.dialect.is_limited()
                        && self.loop_variables.binary_search(&earlier).is_ok()) =>
            {
                let message = format!(
                    "`{}` hides an earlier variable, to the end of the enclosing block",
                    self.text(name.text)
                );
                self.warn(3078, name.span, message);
                self.redeclare(name, Entity::Variable(id));
                Ok(())
            }
            _ => self.declare(name, Entity::Variable(id)),
        }
    }

    fn storage(&mut self, ty: TypeId, modifiers: Modifiers, vulkan: &Vulkan, span: Span) -> Checked<Storage> {
        let is_static = modifiers.contains(Modifiers::STATIC);
        if self.context.body.is_some() {
            self.allow_modifiers(modifiers, OF_LOCALS, "a local variable", span)?;
            return Ok(if is_static { Storage::Static } else { Storage::Local });
        }
        let is_strict = self.dialect.is_limited();
        self.allow_modifiers(
            modifiers,
            if is_strict { OF_GLOBALS - Modifiers::VOLATILE } else { OF_GLOBALS },
            "a global variable",
            span,
        )?;
        let external = Modifiers::UNIFORM | Modifiers::EXTERN;
        if modifiers.contains(Modifiers::GROUP_SHARED) {
            self.allow_modifiers(modifiers, !external, "a `groupshared` variable", span)?;
            return Ok(Storage::GroupShared);
        }
        match (vulkan.constant_id, self.program.types.get(ty)) {
            (Some(id), Type::Numeric(numeric)) if numeric.shape == Shape::Scalar => {
                Ok(Storage::Specialization(id))
            }
            (Some(_), _) => Err(self.modern_error(span, "a specialization constant must be a scalar")),
            (_, Type::Struct(_)) if vulkan.is_push_constant => Ok(Storage::PushConstant),
            _ if vulkan.is_push_constant => Err(self.modern_error(span, "a push constant must be a struct")),
            _ if is_static => self
                .allow_modifiers(modifiers, !external, "a `static` variable", span)
                .map(|()| Storage::Static),
            _ => Ok(Storage::Uniform(self.context.buffer)),
        }
    }

    fn check_storable(&mut self, ty: TypeId, storage: Storage, span: Span) -> Checked<()> {
        let (types, dialect) = (&self.program.types, self.dialect);
        let contents = types.contents(ty);
        let is_half =
            types.numeric(types.innermost(ty)).is_some_and(|numeric| numeric.scalar == Scalar::Half);
        let is_mixed = contents.contains(Contents::NUMBERS)
            && contents.intersects(Contents::RESOURCES | Contents::EFFECT_OBJECTS);
        match storage {
            Storage::Local => Ok(()),
            _ if contents.contains(Contents::STREAMS) => {
                Err(self.error(3045, span, "a stream can't be a global variable"))
            }
            Storage::GroupShared if !(contents - Contents::NUMBERS).is_empty() => {
                Err(self.error(3010, span, "a `groupshared` variable holds only numbers"))
            }
            Storage::Static => self.refuse_if(
                is_mixed && dialect.refuses_as_fxc(),
                3090,
                span,
                "a static struct can't mix objects and numbers",
            ),
            Storage::Uniform(buffer) if dialect.is_limited() => {
                let is_loose_half =
                    is_half && buffer.is_none() && dialect.is_fxc() && dialect.profile.model >= Model(4, 0);
                self.refuse_if(
                    is_loose_half && !dialect.backwards_compatible,
                    3650,
                    span,
                    "a global can be a `half` only with `-Gec`",
                )?;
                let is_too_early = is_mixed
                    && (dialect.profile.model < Model(5, 0) || contents.contains(Contents::EFFECT_OBJECTS));
                self.refuse_if(
                    is_too_early,
                    3090,
                    span,
                    "this profile has no structs that mix objects and numbers",
                )
            }
            _ => Ok(()),
        }
    }

    fn check_uninitialized(&mut self, id: VariableId, span: Span) -> Checked<()> {
        let Variable { ty, storage, modifiers, .. } = self.program[id];
        let is_unbounded_table =
            matches!(storage, Storage::Uniform(_)) && self.program.types.contents(ty) == Contents::RESOURCES;
        if self.lacks_length(ty)
            && (self.dialect.is_fxc() || !self.program.types.contents(ty).contains(Contents::EFFECT_OBJECTS))
        {
            if !is_unbounded_table {
                return Err(self.error(3074, span, "this array needs a length or an initializer"));
            }
            let is_too_early = self.dialect.is_limited() && self.dialect.profile.model < Model(5, 1);
            return self.refuse_if(is_too_early, 3074, span, "an unbounded array needs shader model 5.1");
        }
        let is_patch =
            matches!(self.program.types.get(ty), Type::Array { role, .. } if role != ArrayRole::Plain);
        match storage {
            Storage::Local if (is_patch || modifiers.contains(Modifiers::CONST)) && self.dialect.is_fxc() => {
                Err(self.error(3012, span, "a constant needs an initializer"))
            }
            Storage::Specialization(_) => {
                Err(self.modern_error(span, "a specialization constant needs a default value"))
            }
            _ => Ok(()),
        }
    }

    fn finish_variable(&mut self, id: VariableId, initializer: Option<Operand>) -> Checked<()> {
        let Variable { ty, storage, modifiers, span, .. } = self.program[id];
        let is_wanted = storage != Storage::Local || modifiers.contains(Modifiers::CONST);
        let value = initializer.filter(|_| is_wanted && self.program.types.contents(ty) == Contents::NUMBERS);
        let value = value.and_then(|value| self.evaluate(value.id));
        self.expand(value.as_ref().map_or(0, |value| value.len()), span)?;
        self.program.variables[id].value = value.map(|value| self.program.constants.add(value));
        let (is_known, initializer_id) =
            (self.program[id].value.is_some(), initializer.map(|value| value.id));
        self.graph.computed_statics += usize::from(storage == Storage::Static && !is_known);
        match (storage, initializer) {
            (Storage::Local, _) => {
                self.program.variables[id].initializer = initializer_id;
                self.emit(StatementKind::Declare(id), span);
            }
            (Storage::Static, Some(value)) if !is_known && self.must_wait(id) => {
                return self.initialize_once(id, value);
            }
            (Storage::Static, _) => self.program.variables[id].initializer = initializer_id,
            (Storage::Specialization(_), Some(_)) if !is_known => {
                return Err(
                    self.modern_error(span, "the default of a specialization constant must be a constant")
                );
            }
            (Storage::GroupShared, Some(_)) => {
                self.program.variables[id].value = None;
                self.fail(Diagnostic::warning(span, "a `groupshared` variable's initializer is ignored"));
            }
            _ => {}
        }
        Ok(())
    }

    /// Whether a static local must wait for its declaration to be reached. FXC initializes them all
    /// before the entry point runs, so it refuses those that need a local.
    fn must_wait(&self, id: VariableId) -> bool {
        let is_number = self.program.types.contents(self.program[id].ty) == Contents::NUMBERS;
        self.context.body.is_some_and(|body| body.has_read_local || (is_number && !self.dialect.is_fxc()))
    }

    /// `if (!done) { done = true; variable = value; }`
    fn initialize_once(&mut self, id: VariableId, value: Operand) -> Checked<()> {
        let Variable { name, span, .. } = self.program[id];
        self.refuse_if(
            self.dialect.refuses_as_fxc(),
            3691,
            span,
            "a local can't initialize a static variable",
        )?;
        let flag = self
            .program
            .variables
            .push(Variable { storage: Storage::Static, ..Variable::local(name, TypeId::BOOL, span) });
        let [done, target] =
            [flag, id].map(|id| self.add(ExpressionKind::Variable(id), self.program[id].ty, span));
        let condition = self
            .add(ExpressionKind::Unary { operator: UnaryOperator::Not, operand: done.id }, TypeId::BOOL, span)
            .id;
        let truth = self.constant(Constant::Bool(true), TypeId::BOOL, span);
        let mark = self.program.statements.mark();
        for (target, value) in [(done, truth), (target, value)] {
            let assignment =
                self.add(ExpressionKind::Assign { target: target.id, value: value.id }, target.ty, span);
            self.emit(StatementKind::Expression(assignment.id), span);
        }
        let body = self.program.statements.finish(mark);
        let arms = self.program.arms.add([Arm { condition, body, hint: BranchHint::None }]);
        self.emit(StatementKind::If { arms, otherwise: List::EMPTY }, span);
        Ok(())
    }

    pub(super) fn check_interpolation(&mut self, modifiers: Modifiers, span: Span) -> Checked<()> {
        if modifiers.contains(Modifiers::NO_INTERPOLATION) {
            let others = Modifiers::INTERPOLATION - Modifiers::NO_INTERPOLATION;
            self.allow_modifiers(modifiers, !others, "what is `nointerpolation`", span)?;
        }
        Ok(())
    }
}
