//! Calls of built-in functions and methods.

use prismc_base::Span;
use prismc_ir::AtomicOp;
use smallvec::SmallVec;

use super::expressions::{Operand, Operands};
use super::overloads::Request;
use super::{Checked, Checker};
use crate::intrinsics::{self, Action, Overloads, Pipeline, Resolution};
use crate::syntax::{Name, Path, Qualifier};
use crate::tree::{Direction, ExpressionKind, TypeId};

impl Checker<'_> {
    pub(super) fn builtin_function(&self, path: &Path) -> Option<Overloads> {
        let name = self.text(path.name.text);
        match path.qualifier {
            Qualifier::None | Qualifier::Global => intrinsics::function(name, &self.dialect),
            Qualifier::Path(id) => intrinsics::function(
                &format!("{}::{name}", self.text(self.syntax[id].name.text)),
                &self.dialect,
            ),
        }
    }

    /// A method that the syntax stands for. Its object is the first of `operands`.
    pub(super) fn builtin_method(
        &mut self,
        name: &str,
        operands: &[Operand],
        span: Span,
    ) -> Checked<Operand> {
        let name = Name { text: self.interner.intern(name), span };
        self.call_builtin_method(
            operands[0],
            Request { name, template: None, arguments: &operands[1..], span },
        )
    }

    pub(super) fn call_builtin_method(&mut self, object: Operand, request: Request) -> Checked<Operand> {
        let method = |object| intrinsics::method(object, self.text(request.name.text), &self.dialect);
        let Some(overloads) = self.program.types.object(object.ty).and_then(method) else {
            return Err(self.no_member(object.ty, request.name, "method"));
        };
        let operands: Operands = [object].iter().chain(request.arguments).copied().collect();
        self.call_intrinsic(&overloads, &operands, request)
    }

    pub(super) fn call_builtin(&mut self, overloads: &Overloads, request: Request) -> Checked<Operand> {
        self.call_intrinsic(overloads, request.arguments, request)
    }

    pub(super) fn resolve_builtin(
        &self,
        overloads: &Overloads,
        template: Option<TypeId>,
        operands: &[Operand],
    ) -> Option<Resolution> {
        let operands: SmallVec<[_; 8]> = operands
            .iter()
            .map(|operand| intrinsics::Operand { ty: operand.ty, is_weak: operand.is_weak })
            .collect();
        overloads.resolve(&operands, template, &self.program.types, &self.dialect)
    }

    fn call_intrinsic(
        &mut self,
        overloads: &Overloads,
        operands: &[Operand],
        request: Request,
    ) -> Checked<Operand> {
        let template = match self.syntax[request.template.unwrap_or_default()] {
            [] => None,
            [argument] => Some(self.type_argument(argument)?.ty),
            _ => {
                return Err(self.modern_error(
                    request.name.span,
                    "a built-in function takes at most one template argument",
                ));
            }
        };
        let Some(Resolution { intrinsic, parameters, result }) =
            self.resolve_builtin(overloads, template, operands)
        else {
            let error = self.no_match(&request);
            return Err(self.fail(
                overloads
                    .candidates()
                    .fold(error, |error, candidate| error.with_note(format!("built in: `{candidate}`"))),
            ));
        };
        if let Action::Pipeline(Pipeline::Synchronize(_) | Pipeline::SynchronizeByFlags) =
            intrinsic.row().action
        {
            self.note_changed_memory();
        }
        let mut arguments = SmallVec::<[_; 8]>::new();
        for (&(mut operand), (ty, direction)) in operands.iter().zip(parameters) {
            if let (Action::Atomic(op), Direction::In) = (intrinsic.row().action, direction) {
                operand = self.atomic_operand(op, operand, ty)?;
            }
            arguments.push(self.pass(operand, ty, direction)?);
        }
        let is_weak = !operands.is_empty()
            && operands.iter().all(|operand| operand.is_weak)
            && result == arguments[0].passed;
        let arguments = self.program.arguments.add(arguments);
        Ok(Operand {
            is_weak,
            ..self.add(ExpressionKind::Intrinsic { intrinsic, arguments }, result, request.span)
        })
    }

    /// Whatever the destination, a float becomes an `int` for a minimum or a maximum, and else a `uint`.
    fn atomic_operand(&mut self, op: AtomicOp, operand: Operand, passed: TypeId) -> Checked<Operand> {
        let is_float = self.program.types.numeric(operand.ty).is_some_and(|it| it.scalar.is_float());
        if !is_float || ![TypeId::INT, TypeId::UINT].contains(&passed) {
            return Ok(operand);
        }
        self.convert(
            operand,
            if matches!(op, AtomicOp::SMin | AtomicOp::SMax) { TypeId::INT } else { TypeId::UINT },
        )
    }
}
