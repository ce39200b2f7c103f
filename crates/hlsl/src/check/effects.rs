//! Techniques, annotations and state blocks. They are checked, and leave nothing in the program.

use prismc_base::Span;

use super::expressions::Operand;
use super::functions::Body;
use super::scopes::Entity;
use super::{Checked, Checker, Context};
use crate::list::List;
use crate::syntax::{
    self, DeclarationId, DeclarationKind, Declarator, ExpressionKind as Written, Name, Path, Qualifier,
};
use crate::tree::{EffectObject, ExpressionKind, Object, ObjectKind, Type, TypeId};

const EFFECT_FUNCTIONS: [&str; 3] = ["CompileShader", "ConstructGSWithSO", "BindInterfaces"];

impl Checker<'_> {
    pub(super) fn technique(
        &mut self,
        name: Option<Name>,
        annotations: List<DeclarationId>,
        body: List<DeclarationId>,
    ) -> Checked<()> {
        self.annotations(annotations);
        if !body.is_empty() {
            let scope = self.scopes.add_layer(self.context.scope);
            self.within(Context { scope, ..self.context }, |checker| checker.declarations(body));
        }
        name.filter(|_| self.dialect.refuses_as_fxc())
            .map_or(Ok(()), |name| self.declare(name, Entity::Technique))
    }

    pub(super) fn technique_pass(
        &mut self,
        annotations: List<DeclarationId>,
        states: syntax::ExpressionId,
    ) -> Checked<()> {
        self.annotations(annotations);
        self.expression(states).map(drop)
    }

    /// They are checked as the locals of a block that never runs. DXC ignores them.
    pub(super) fn annotations(&mut self, list: List<DeclarationId>) {
        if list.is_empty() || !self.dialect.is_fxc() {
            return;
        }
        let (context, mark) = (
            Context { body: Some(Body::default()), buffer: None, ..self.context },
            self.program.statements.mark(),
        );
        self.within(context, |checker| {
            checker.scoped(|checker| {
                for &id in &checker.syntax[list] {
                    _ = match checker.syntax[id].kind {
                        DeclarationKind::Variables { .. } => checker.declaration(id),
                        _ => Err(checker.error(3000, checker.syntax[id].span, "an annotation is a variable")),
                    };
                }
            })
        });
        self.program.statements.finish(mark);
    }

    /// What follows the name of a variable of type `ty` in an effect.
    pub(super) fn variable_states(&mut self, ty: TypeId, declarator: &Declarator) -> Checked<()> {
        self.annotations(declarator.tail.annotations);
        let (blocks, types, span) = (declarator.states.len(), &self.program.types, declarator.name.name.span);
        if blocks == 0 {
            return Ok(());
        }
        if blocks != types.components(ty) && self.dialect.is_limited() {
            return Err(self.error(
                3014,
                span,
                format!("`{}` takes {} state blocks", self.type_name(ty), types.components(ty)),
            ));
        }
        self.in_effect(|checker| checker.expressions(declarator.states)).map(drop)
    }

    /// `sampler_state { … }`, or the block of a variable or a pass.
    pub(super) fn state_block(&mut self, values: List<syntax::ExpressionId>, span: Span) -> Checked<Operand> {
        let is_misplaced =
            !self.context.in_state_block && self.context.body.is_some_and(|body| body.function.is_some());
        self.refuse_if(
            is_misplaced && self.dialect.refuses_as_fxc(),
            3000,
            span,
            "`sampler_state` can't stand in a function",
        )?;
        self.in_effect(|checker| checker.state_values(values))?;
        Ok(self.effect_value(ObjectKind::Sampler(None), span))
    }

    pub(super) fn null(&mut self, span: Span) -> Checked<Operand> {
        self.refuse_if(self.dialect.refuses_as_dxc(), 3004, span, "DXC has no `NULL`")?;
        Ok(self.add(ExpressionKind::Effect, TypeId::VOID, span))
    }

    /// Whether the initializer of a global of type `ty` is one that DXC skips.
    pub(super) fn is_skipped(&self, ty: TypeId, initializer: syntax::ExpressionId) -> bool {
        let kind = self.program.types.object(self.program.types.innermost(ty)).map(|object| object.kind);
        let is_effect = matches!(kind, Some(ObjectKind::Effect(kind)) if kind != EffectObject::String);
        !self.dialect.is_fxc() && (is_effect || matches!(self.syntax[initializer].kind, Written::States(_)))
    }

    fn state_values(&mut self, values: List<syntax::ExpressionId>) -> Checked<()> {
        self.each(&self.syntax[values], |checker, value| match checker.syntax[value].kind {
            Written::Initializer(values) => checker.state_values(values),
            _ => checker.expression(value).map(drop),
        })
    }

    /// Runs `check` on what no shader runs.
    fn in_effect<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let calls = self.graph.calls.len();
        let result = self.within(Context { in_state_block: true, ..self.context }, check);
        self.graph.calls.truncate(calls);
        result
    }

    /// A value that is bound to nothing.
    pub(super) fn effect_value(&mut self, kind: ObjectKind, span: Span) -> Operand {
        let object = Object { kind, element: TypeId::VOID, count: 0, normalization: None };
        let ty = self.program.types.intern(Type::Object(object));
        self.add(ExpressionKind::Effect, ty, span)
    }

    /// `compile vs_3_0 f(uniforms)`. The call has arguments only for the uniform parameters.
    pub(super) fn compiled_shader(
        &mut self,
        call: Option<syntax::ExpressionId>,
        span: Span,
    ) -> Checked<Operand> {
        if let Some(call) = call {
            let Written::Call { callee, arguments } = self.syntax[call].kind else {
                return Err(self.error(
                    3000,
                    self.syntax[call].span,
                    "expected a call of the function to compile",
                ));
            };
            match &self.syntax[callee].kind {
                Written::Name(path) if matches!(self.find(path)?, Some(Entity::Functions(_))) => {}
                Written::Name(path) => return Err(self.unknown(path, "function")),
                _ => {
                    return Err(self.error(
                        3000,
                        self.syntax[callee].span,
                        "expected the name of a function",
                    ));
                }
            }
            self.in_effect(|checker| checker.state_values(arguments))?;
        }
        Ok(self.add(ExpressionKind::Effect, TypeId::VOID, span))
    }

    pub(super) fn is_effect_function(&mut self, path: &Path) -> bool {
        EFFECT_FUNCTIONS.contains(&self.text(path.name.text))
            && path.qualifier == Qualifier::None
            && self.lookup(path.name.text).is_none()
    }

    pub(super) fn effect_call(
        &mut self,
        name: Name,
        arguments: List<syntax::ExpressionId>,
        span: Span,
    ) -> Checked<Operand> {
        self.refuse_if(self.dialect.refuses_as_dxc(), 3004, name.span, "DXC has no functions for effects")?;
        match (self.text(name.text), &self.syntax[arguments]) {
            ("CompileShader", &[_, call]) => self.compiled_shader(Some(call), span),
            ("ConstructGSWithSO", [_, _] | [_, _, _, _, _, _]) | ("BindInterfaces", [_, ..]) => {
                self.in_effect(|checker| checker.state_values(arguments))?;
                Ok(self.add(ExpressionKind::Effect, TypeId::VOID, span))
            }
            (text, arguments) => Err(self.error(
                3013,
                name.span,
                format!("`{text}` doesn't take {} arguments", arguments.len()),
            )),
        }
    }
}
