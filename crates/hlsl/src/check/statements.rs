//! Statements, and whether each can be reached.
//!
//! A checked statement is pushed onto the list that is being built, so a block without a construct of its
//! own simply adds to the enclosing one.

use prismc_base::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use super::functions::Body;
use super::{Checked, Checker};
use crate::list::List;
use crate::syntax::{self, Attribute, StatementId, StatementKind as Written};
use crate::tree::{
    Arm, Block, Case, Constant, ExpressionId, ExpressionKind, LoopTest, Scalar, Statement, StatementKind,
    Type, TypeId, VariableId,
};

/// The labels of a `switch` so far.
#[derive(Default)]
struct Labels {
    /// `default` is `None`.
    seen: FxHashMap<Option<i64>, Span>,
    /// The locals that are declared directly in the body, and so live in all later cases.
    hoisted: Vec<VariableId>,
}

impl Checker<'_> {
    pub(super) fn emit(&mut self, kind: StatementKind, span: Span) {
        self.program.statements.push(Statement { kind, span });
    }

    pub(super) fn statements(&mut self, list: List<StatementId>) -> Checked<()> {
        self.each(&self.syntax[list], Self::statement)
    }

    fn statement(&mut self, id: StatementId) -> Checked<()> {
        self.nested(1, self.syntax[id].span, |checker| checker.statement_kind(&checker.syntax[id]))
    }

    fn statement_kind(&mut self, statement: &syntax::Statement) -> Checked<()> {
        let &syntax::Statement { kind, attributes, span } = statement;
        if !matches!(
            kind,
            Written::If { .. }
                | Written::For { .. }
                | Written::Do { .. }
                | Written::Switch { .. }
                | Written::Declaration(_)
                | Written::Block(_)
        ) {
            self.known_attributes(attributes, [])?;
        }
        let kind = match kind {
            Written::Empty => return Ok(()),
            Written::Declaration(declaration) => return self.declaration(declaration),
            Written::Block(list) => return self.scoped(|checker| checker.statements(list)),
            Written::Expression(expression) => StatementKind::Expression(self.side_effect(expression)?),
            Written::If { arms, otherwise } => self.ladder(arms, otherwise)?,
            Written::For { start, condition, step, body } => {
                let check = |checker: &mut Self| checker.for_loop(start, condition, step, body, attributes);
                if self.dialect.leaks_loop_variables() { check(self)? } else { self.scoped(check)? }
            }
            Written::Do { body, condition } => self.do_loop(body, condition, attributes)?,
            Written::Switch { selector, body } => {
                self.scoped(|checker| checker.switch(selector, body, attributes))?
            }
            Written::Label(_) => {
                return Err(self.error(3000, span, "a label must stand directly in a `switch`"));
            }
            Written::Break => self.break_statement(span)?,
            Written::Continue => self.continue_statement(span)?,
            Written::Discard => StatementKind::Discard,
            Written::Return(value) => {
                let checked = self.return_statement(value, span);
                let body = self.body();
                (body.is_reachable, body.has_return) = (false, true);
                checked?
            }
        };
        self.emit(kind, span);
        Ok(())
    }

    pub(super) fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, scope) = (self.scopes.open_block(), self.context.scope);
        let result = check(self);
        self.scopes.close_block(outer);
        self.context.scope = scope;
        result
    }

    /// The body of a construct. Its errors don't stop the construct's other parts from being checked.
    fn block(&mut self, id: StatementId) -> Block {
        let mark = self.program.statements.mark();
        if self.scoped(|checker| checker.statement(id)).is_err() {
            self.body().is_reachable = false;
        }
        self.program.statements.finish(mark)
    }

    /// A condition, and its value if it is a constant.
    fn condition(&mut self, written: syntax::ExpressionId) -> Checked<(ExpressionId, Option<bool>)> {
        let operand = self.expression(written)?;
        if self.program.types.numeric(operand.ty).is_none_or(|numeric| numeric.shape.count() != 1) {
            let message =
                format!("a condition must be a scalar, but this is `{}`", self.type_name(operand.ty));
            let mut error = Diagnostic::error(self.syntax[written].span, message).with_code(3019);
            if self.program.types.numeric(operand.ty).is_some() {
                error = error.with_help("`any` and `all` reduce a vector to one `bool`");
            }
            return Err(self.fail(error));
        }
        let id = self.coerce(operand, TypeId::BOOL).id;
        Ok((id, self.evaluate(id).map(|value| value[0].is_true())))
    }

    fn ladder(&mut self, arms: List<syntax::Arm>, otherwise: Option<StatementId>) -> Checked<StatementKind> {
        let mark = self.program.arms.mark();
        let (mut is_tested, mut is_left, mut result) = (self.body().is_reachable, false, Ok(()));
        for arm in &self.syntax[arms] {
            let (hint, condition) = (self.if_hint(arm.attributes), self.condition(arm.condition));
            let known = condition.ok().and_then(|condition| condition.1);
            self.body().is_reachable = is_tested && known != Some(false);
            let body = self.block(arm.body);
            is_left |= self.body().is_reachable;
            is_tested &= known != Some(true);
            match (condition, hint) {
                (Ok((condition, _)), Ok(hint)) => self.program.arms.push(Arm { condition, body, hint }),
                _ => result = Err(crate::Reported),
            }
        }
        self.body().is_reachable = is_tested;
        let otherwise = otherwise.map_or(List::EMPTY, |otherwise| self.block(otherwise));
        self.body().is_reachable |= is_left;
        let arms = self.program.arms.finish(mark);
        result.map(|()| StatementKind::If { arms, otherwise })
    }

    /// Checks a loop's body. Afterwards its end counts as reachable if a `continue` is, and the result
    /// says whether a `break` is.
    fn loop_body(&mut self, id: StatementId) -> (Block, bool) {
        let outer = *self.body();
        *self.body() =
            Body { in_loop: true, in_switch: false, has_break: false, has_continue: false, ..outer };
        let block = self.block(id);
        let inner = *self.body();
        *self.body() = Body {
            is_reachable: inner.is_reachable || inner.has_continue,
            has_return: inner.has_return,
            has_enum_switch: inner.has_enum_switch,
            ..outer
        };
        (block, inner.has_break)
    }

    fn for_loop(
        &mut self,
        start: Option<StatementId>,
        condition: Option<syntax::ExpressionId>,
        step: Option<syntax::ExpressionId>,
        body: StatementId,
        attributes: List<Attribute>,
    ) -> Checked<StatementKind> {
        let hint = self.loop_hint(attributes);
        self.body().in_loop_header = true;
        let started = start.map(|start| self.statement(start)).transpose();
        self.body().in_loop_header = false;
        let first = self.program.expressions.next_id();
        let condition = condition.map(|condition| self.condition(condition)).transpose();
        let step = step.map(|step| self.side_effect(step)).transpose();
        let was_reachable = self.body().is_reachable;
        let (body, has_break) = self.loop_body(body);
        let condition = started.and(condition)?.filter(|condition| condition.1 != Some(true));
        self.body().is_reachable = has_break || (was_reachable && condition.is_some());
        let test = condition.map_or(LoopTest::Never, |condition| LoopTest::Before(condition.0));
        Ok(StatementKind::Loop { test, step: step?, body, hint: hint?, first })
    }

    fn do_loop(
        &mut self,
        body: StatementId,
        condition: syntax::ExpressionId,
        attributes: List<Attribute>,
    ) -> Checked<StatementKind> {
        let (hint, first) = (self.loop_hint(attributes), self.program.expressions.next_id());
        let (body, has_break) = self.loop_body(body);
        let (condition, known) = self.condition(condition)?;
        self.body().is_reachable = has_break || (self.body().is_reachable && known != Some(true));
        Ok(StatementKind::Loop { test: LoopTest::After(condition), step: None, body, hint: hint?, first })
    }

    fn switch(
        &mut self,
        selector: syntax::ExpressionId,
        body: List<StatementId>,
        attributes: List<Attribute>,
    ) -> Checked<StatementKind> {
        let (hint, span) = (self.switch_hint(attributes)?, self.syntax[selector].span);
        let (selector, scalar) = self.selector(selector)?;
        let outer = *self.body();
        *self.body() = Body { in_switch: true, has_break: false, is_reachable: false, ..outer };
        let (mark, mut labels) = (self.program.cases.mark(), Labels::default());
        let is_label = |id: &StatementId| matches!(self.syntax[*id].kind, Written::Label(_));
        let runs: Vec<_> =
            self.syntax[body].chunk_by(|left, right| is_label(left) || !is_label(right)).collect();
        let mut result = self.refuse_if(
            runs.is_empty() && self.dialect.refuses_as_fxc(),
            3000,
            span,
            "a `switch` needs a case",
        );
        for run in runs {
            let case = self.case(run, scalar, outer.is_reachable, &mut labels);
            result =
                result.and(case.map(|case| case.into_iter().for_each(|case| self.program.cases.push(case))));
        }
        let inner = *self.body();
        let is_reachable =
            inner.is_reachable || inner.has_break || (outer.is_reachable && !labels.seen.contains_key(&None));
        *self.body() = Body { is_reachable, in_switch: outer.in_switch, has_break: outer.has_break, ..inner };
        for variable in labels.hoisted {
            self.emit(StatementKind::Declare(variable), span);
        }
        let cases = self.program.cases.finish(mark);
        result.map(|()| StatementKind::Switch { selector, cases, hint })
    }

    fn selector(&mut self, written: syntax::ExpressionId) -> Checked<(ExpressionId, Scalar)> {
        let (operand, span) = (self.expression(written)?, self.syntax[written].span);
        let scalar = match self.program.types.numeric(operand.ty).filter(|numeric| numeric.shape.count() == 1)
        {
            Some(numeric) if numeric.scalar.is_integer() => numeric.scalar,
            Some(_) => Scalar::Int,
            _ => {
                return Err(self.error(
                    3019,
                    span,
                    format!("a `switch` takes an integer, not `{}`", self.type_name(operand.ty)),
                ));
            }
        };
        // FXC's selector is a `uint`.
        let is_signed = scalar.is_signed() && self.numeric(operand.ty).scalar != Scalar::Bool;
        self.refuse_as_unsigned(is_signed && self.is_uniform(operand.id), operand)?;
        self.body().has_enum_switch |= matches!(self.program.types.get(operand.ty), Type::Enum { .. });
        Ok((self.coerce(operand, TypeId::scalar(scalar)).id, scalar))
    }

    /// Adjacent labels and the statements after them. What stands before the first label is no case.
    fn case(
        &mut self,
        run: &[StatementId],
        scalar: Scalar,
        is_entered: bool,
        labels: &mut Labels,
    ) -> Checked<Option<Case>> {
        let (mut values, mut is_default, span) = (Vec::new(), false, self.syntax[run[0]].span);
        let mut statements = run;
        while let [first, rest @ ..] = statements
            && let Written::Label(value) = self.syntax[*first].kind
        {
            let value = self.label(value, scalar, self.syntax[*first].span, labels)?;
            is_default |= value.is_none();
            values.extend(value.map(Constant::Integer));
            statements = rest;
        }
        let has_label = statements.len() < run.len();
        self.body().is_reachable |= is_entered && has_label;
        let mark = self.program.statements.mark();
        let checked = self.each(statements, |checker, id| checker.case_statement(id, labels));
        let (body, falls_through) = (self.program.statements.finish(mark), self.body().is_reachable);
        checked?;
        self.refuse_if(
            self.dialect.is_limited() && statements.is_empty(),
            3000,
            span,
            "a label needs a statement after it",
        )?;
        self.refuse_if(
            self.dialect.refuses_as_fxc() && !has_label,
            3000,
            span,
            "a `switch` starts with a label",
        )?;
        self.refuse_if(
            self.dialect.refuses_as_fxc() && falls_through,
            3533,
            span,
            "a case must end in `break` or `return`",
        )?;
        Ok(has_label.then(|| Case { labels: self.program.constants.add(values), is_default, body }))
    }

    fn label(
        &mut self,
        written: Option<syntax::ExpressionId>,
        scalar: Scalar,
        span: Span,
        labels: &mut Labels,
    ) -> Checked<Option<i64>> {
        let value = written.map(|written| self.integer_constant(written, "a `case`")).transpose()?;
        let value = value.map(|value| Constant::Integer(value).wrapped(scalar).integer());
        let Some(earlier) = labels.seen.insert(value, span) else { return Ok(value) };
        let error = Diagnostic::error(span, "this `switch` has this label already").with_code(3532);
        Err(self.fail(error.with_label(earlier, "here")))
    }

    /// Leaves the declarations of locals to the enclosing block, and assigns their initializers in place.
    fn case_statement(&mut self, id: StatementId, labels: &mut Labels) -> Checked<()> {
        let mark = self.program.statements.mark();
        self.statement(id)?;
        if !matches!(self.syntax[id].kind, Written::Declaration(_) | Written::For { .. }) {
            return Ok(());
        }
        let checked = self.program.statements.finish(mark);
        for index in 0..checked.len() {
            let Statement { kind, span } = self.program[checked][index];
            let StatementKind::Declare(variable) = kind else {
                self.emit(kind, span);
                continue;
            };
            labels.hoisted.push(variable);
            if let Some(value) = self.program.variables[variable].initializer.take() {
                let target = self.add(ExpressionKind::Variable(variable), self.program[variable].ty, span);
                let assignment =
                    self.add(ExpressionKind::Assign { target: target.id, value }, target.ty, span);
                self.emit(StatementKind::Expression(assignment.id), span);
            }
        }
        Ok(())
    }

    fn break_statement(&mut self, span: Span) -> Checked<StatementKind> {
        let body = self.body();
        if !body.in_loop && !body.in_switch {
            return Err(self.error(3518, span, "`break` must be in a loop or a `switch`"));
        }
        body.has_break |= std::mem::take(&mut body.is_reachable);
        Ok(StatementKind::Break)
    }

    fn continue_statement(&mut self, span: Span) -> Checked<StatementKind> {
        let body = self.body();
        if !body.in_loop {
            return Err(self.error(3519, span, "`continue` must be in a loop"));
        }
        body.has_continue |= std::mem::take(&mut body.is_reachable);
        let is_refused = body.in_switch && self.dialect.refuses_as_fxc();
        self.refuse_if(is_refused, 3708, span, "`continue` can't be used in a `switch`")
            .map(|()| StatementKind::Continue)
    }

    fn return_statement(
        &mut self,
        written: Option<syntax::ExpressionId>,
        span: Span,
    ) -> Checked<StatementKind> {
        let function = self.body().function.expect("statements are in a function");
        let ty = self.program[function].return_type;
        match written {
            None if ty == TypeId::VOID => Ok(StatementKind::Return(None)),
            None => {
                Err(self.error(3080, span, format!("this function must return a `{}`", self.type_name(ty))))
            }
            Some(written) if ty == TypeId::VOID => {
                let value = self.expression(written)?;
                if value.ty != TypeId::VOID || self.dialect.refuses_as_fxc() {
                    return Err(self.error(3079, span, "a `void` function can't return a value"));
                }
                self.emit(StatementKind::Expression(value.id), span);
                Ok(StatementKind::Return(None))
            }
            Some(written) => Ok(StatementKind::Return(Some(self.value_of_type(written, ty)?.id))),
        }
    }
}
