//! Which expressions can be stored to.

use prismc_base::{Diagnostic, Model};

use super::call_graph::Receiver;
use super::expressions::Operand;
use super::{Checked, Checker};
use crate::tree::{
    Access, ArrayRole, Contents, Expression, ExpressionId, ExpressionKind, Modified, Modifiers, ObjectKind,
    Reshape, Storage, Type, VariableId,
};

/// Why an expression can't be stored to.
#[derive(Clone, Copy)]
enum Obstacle {
    Value,
    Constant(VariableId),
    ConstantField,
    Uniform(VariableId),
    ReadOnlyResource,
    Repeats,
}

impl Checker<'_> {
    /// Refuses a store to `target`, or takes note of it.
    pub(super) fn store_to(&mut self, target: Operand) -> Checked<()> {
        let obstacle = match self.root(target.id) {
            Ok(root) => {
                let is_own = |id: VariableId| {
                    matches!(self.program[id].storage, Storage::Local | Storage::Parameter(_))
                };
                if !root.is_some_and(is_own) {
                    self.note_changed_memory();
                } else if root == self.this()
                    && let Some(method) = self.body().function
                {
                    self.signatures[method].stores_to_this = true;
                }
                return Ok(());
            }
            Err(obstacle) => obstacle,
        };
        let error = |message: &str| Diagnostic::error(self.span_of(target), message).with_code(3025);
        let about = |id: VariableId, what: &str| {
            let variable = &self.program[id];
            error(&format!("`{}` is {what}, and can't be changed", self.text(variable.name)))
                .with_label(variable.span, "it is declared here")
        };
        let error = match obstacle {
            Obstacle::Value => error("this is a value, not a place that can be stored to"),
            Obstacle::Constant(id) => about(id, "a constant"),
            Obstacle::ConstantField => error("this field is a constant, and can't be changed"),
            Obstacle::Uniform(id) => {
                about(id, "a uniform").with_help("make it `static`, or compile with `-Gec`")
            }
            Obstacle::ReadOnlyResource => error("this resource is read-only"),
            Obstacle::Repeats => error("this names a component more than once, so it can't be stored to"),
        };
        Err(self.fail(error))
    }

    pub(super) fn note_changed_memory(&mut self) {
        if let Some(function) = self.context.body.and_then(|body| body.function) {
            self.program.functions[function].changes_memory = true;
        }
    }

    pub(super) fn receiver(&self, object: Operand) -> Receiver {
        match self.root(object.id) {
            Ok(root) if root.is_some() && root == self.this() => Receiver::This,
            Ok(_) => Receiver::Writable,
            Err(Obstacle::Uniform(_) | Obstacle::ReadOnlyResource) => Receiver::ReadOnly,
            Err(_) => Receiver::Temporary,
        }
    }

    /// The variable that a store to `id` changes. It has none if it goes to a resource.
    fn root(&self, mut id: ExpressionId) -> Result<Option<VariableId>, Obstacle> {
        let types = &self.program.types;
        loop {
            let Expression { kind, ty, .. } = self.program[id];
            id = match kind {
                ExpressionKind::Variable(id) => return self.writable(id).map(Some),
                ExpressionKind::Field { base, index } => match types.get(self.program[base].ty) {
                    Type::Struct(owner)
                        if types[owner].fields[index as usize].modifiers.contains(Modifiers::CONST) =>
                    {
                        return Err(Obstacle::ConstantField);
                    }
                    _ => base,
                },
                ExpressionKind::Index { base, .. } => {
                    match types.object(self.program[base].ty).map(|object| object.kind) {
                        Some(ObjectKind::Structured(Access::Read)) => return Err(Obstacle::ReadOnlyResource),
                        Some(_) => return Ok(None),
                        None => base,
                    }
                }
                ExpressionKind::Swizzle { base, components } => {
                    let components = &components[..types.components(ty)];
                    if (1..components.len()).any(|index| components[..index].contains(&components[index])) {
                        return Err(Obstacle::Repeats);
                    }
                    base
                }
                // Before model 4, the last component wins.
                ExpressionKind::Convert { reshape: Reshape::Splat, .. }
                    if self.dialect.profile.model >= Model(4, 0) || types.numeric(ty).is_none() =>
                {
                    return Err(Obstacle::Repeats);
                }
                ExpressionKind::Convert { operand, .. } => {
                    let is_twice = self.changes_scalar(operand) && self.dialect.profile.model >= Model(4, 0);
                    if (self.dialect.refuses_as_dxc() && self.changes_scalar(id))
                        || (self.dialect.refuses_as_fxc() && is_twice)
                    {
                        return Err(Obstacle::Value);
                    }
                    operand
                }
                ExpressionKind::Bits { base, .. } => base,
                ExpressionKind::Contents(_) => return Err(Obstacle::ReadOnlyResource),
                ExpressionKind::Intrinsic { intrinsic, .. }
                    if intrinsic.row().signature.name.ends_with(']') =>
                {
                    return Err(Obstacle::ReadOnlyResource);
                }
                _ => return Err(Obstacle::Value),
            };
        }
    }

    fn changes_scalar(&self, id: ExpressionId) -> bool {
        let scalar =
            |id: ExpressionId| self.program.types.numeric(self.program[id].ty).map(|numeric| numeric.scalar);
        matches!(self.program[id].kind, ExpressionKind::Convert { operand, .. } if scalar(id).zip(scalar(operand)).is_some_and(|(to, from)| to != from))
    }

    /// The targets that can be passed to an `out` parameter, but not assigned to.
    fn refuse_as_microsoft(&mut self, target: Operand) -> Checked<()> {
        let (types, dialect) = (&self.program.types, self.dialect);
        let is_refused = match self.program[target.id].kind {
            ExpressionKind::Variable(id) if dialect.refuses_as_fxc() && !dialect.backwards_compatible => {
                matches!(self.program[id].storage, Storage::Uniform(_)) && types.object(target.ty).is_some()
            }
            ExpressionKind::Convert { .. } if dialect.refuses_as_fxc() => {
                dialect.profile.model >= Model(4, 0) && self.changes_scalar(target.id)
            }
            ExpressionKind::Convert { operand, .. }
                if dialect.refuses_as_dxc() && types.numeric(target.ty).is_some() =>
            {
                (2..types.components(self.program[operand].ty)).contains(&types.components(target.ty))
            }
            _ => false,
        };
        self.refuse_if(is_refused, 3025, self.span_of(target), "this can't be assigned to")
    }

    /// As [`store_to`](Self::store_to). In `(a = b).x = c` the inner assignment gives way to its own target,
    /// and is returned to run first.
    pub(super) fn assign_to(&mut self, target: Operand) -> Checked<Option<ExpressionId>> {
        self.refuse_as_microsoft(target)?;
        let (mut id, mut first) = (target.id, None);
        loop {
            let expression = self.program[id];
            id = match expression.kind {
                ExpressionKind::Field { base, .. } | ExpressionKind::Swizzle { base, .. } => base,
                ExpressionKind::Assign { target: inner, .. }
                | ExpressionKind::Modify { target: inner, result: Modified::New, .. }
                    if self.is_fixed(inner) =>
                {
                    first = Some(self.program.expressions.push(expression));
                    self.program.expressions[id].kind = self.program[inner].kind;
                    break;
                }
                _ => break,
            };
        }
        self.store_to(target).map(|()| first)
    }

    /// Whether `id` names a uniform, or a part of one.
    pub(super) fn is_uniform(&self, id: ExpressionId) -> bool {
        match self.program[id].kind {
            ExpressionKind::Field { base, .. } | ExpressionKind::Swizzle { base, .. } => {
                self.is_uniform(base)
            }
            ExpressionKind::Variable(id) => matches!(self.program[id].storage, Storage::Uniform(_)),
            _ => false,
        }
    }

    /// Whether `id` names the same place whenever it is evaluated.
    fn is_fixed(&self, id: ExpressionId) -> bool {
        match self.program[id].kind {
            ExpressionKind::Field { base, .. } | ExpressionKind::Swizzle { base, .. } => self.is_fixed(base),
            kind => matches!(kind, ExpressionKind::Variable(_)),
        }
    }

    fn writable(&self, id: VariableId) -> Result<VariableId, Obstacle> {
        let variable = &self.program[id];
        match variable.storage {
            _ if variable.modifiers.contains(Modifiers::CONST) => Err(Obstacle::Constant(id)),
            _ if matches!(self.program.types.get(variable.ty), Type::Array { role, .. } if role != ArrayRole::Plain)
                && self.dialect.is_limited() =>
            {
                Err(Obstacle::Constant(id))
            }
            Storage::Specialization(_) | Storage::PushConstant => Err(Obstacle::Constant(id)),
            Storage::Uniform(_) if self.program.types.contents(variable.ty) == Contents::RESOURCES => Ok(id),
            Storage::Uniform(_) if !self.dialect.backwards_compatible => Err(Obstacle::Uniform(id)),
            _ => Ok(id),
        }
    }
}
