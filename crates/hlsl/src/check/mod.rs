//! The unchecked tree to the checked one.
//!
//! Declarations are checked in order, in one walk. Two things wait: the bodies of methods, until their
//! struct is complete, and the bodies of template instances, until the end of the file.
//!
//! An error is reported where it is found, and unwinds as [`Reported`] to the enclosing statement or
//! declaration. A name whose declaration failed stays declared as poisoned, so that its uses fail
//! without a second message.

mod access;
mod attributes;
mod bindings;
mod call_graph;
mod calls;
mod conversions;
mod declarations;
mod deduction;
mod effects;
mod entry;
mod evaluate;
mod expressions;
mod files;
mod fold;
mod functions;
mod inert;
mod initializers;
mod intrinsics;
mod lookup;
mod operators;
mod overloads;
mod places;
mod predeclared;
mod records;
mod scopes;
mod statements;
mod templates;
mod types;
mod variables;

use std::cell::Cell;

use prismc_base::{
    Arena, Budget, Cause, Diagnostic, Diagnostics, Error, Interner, Limit, Model, Span, Symbol,
};

use crate::limits::{EXPANSION, NESTING};
use crate::list::Pool;
use crate::syntax::Syntax;
use crate::tree::{BufferId, FunctionId, Program, StructId, TypeId, VariableId};
use crate::vocabulary::Vocabulary;
use crate::{Dialect, Reported};
use call_graph::CallGraph;
use functions::{Body, Signature};
use records::Record;
use scopes::{ScopeId, Scopes};
use templates::{InstantiationId, Templates};

pub use files::Files;
pub(crate) use predeclared::{is_predeclared_type, unsupported_type};

type Checked<T> = Result<T, Reported>;

/// What the checker has found out about a file. While it runs, these are its own fields.
struct Tables {
    program: Program,
    scopes: Scopes,
    signatures: Arena<FunctionId, Signature>,
    records: Arena<StructId, Record>,
    templates: Templates,
    graph: CallGraph,
    /// How many `register`s name a stage. They and the entry point are all that is checked differently for another.
    staged_registers: usize,
}

impl Tables {
    /// Empty, with room for what `syntax` usually becomes.
    fn for_syntax(syntax: &Syntax, interner: &Interner) -> Self {
        let (expressions, functions) = (syntax.expressions.len(), syntax.functions.len());
        let variables = syntax.declarators.len() + syntax.parameters.len() + functions;
        let program = Program {
            variables: Vec::with_capacity(variables).into(),
            functions: Vec::with_capacity(functions).into(),
            expressions: Vec::with_capacity(expressions * 3 / 2).into(),
            operands: Pool::with_capacity(syntax.operands.len()),
            arguments: Pool::with_capacity(syntax.operands.len()),
            statements: Pool::with_capacity(syntax.statements.len()),
            parameters: Pool::with_capacity(syntax.parameters.len() + functions),
            ..Program::default()
        };
        let (records, templates, graph, staged_registers) = Default::default();
        let scopes = Scopes::new(interner, functions + syntax.declarators.len() / 2);
        let signatures = Vec::with_capacity(functions).into();
        Self { program, scopes, signatures, records, templates, graph, staged_registers }
    }
}

struct Checker<'a> {
    syntax: &'a Syntax,
    program: Program,
    scopes: Scopes,
    context: Context,
    signatures: Arena<FunctionId, Signature>,
    records: Arena<StructId, Record>,
    templates: Templates,
    graph: CallGraph,
    staged_registers: usize,
    /// The variables that a `for` has declared and leaked, in order.
    loop_variables: Vec<VariableId>,
    /// How deep the checker has recursed. Instantiation stacks one piece of source on another.
    depth: usize,
    expansion: Budget,
    /// The components that queries have gone through, since the budget was last charged.
    unpaid: Cell<usize>,
    is_past_limit: bool,
    vocabulary: &'a mut Vocabulary,
    interner: &'a mut Interner,
    dialect: Dialect,
    diagnostics: &'a mut Diagnostics,
}

/// Where the source that is being checked stands.
#[derive(Clone, Copy)]
struct Context {
    /// The innermost namespace, struct or list of template parameters.
    scope: ScopeId,
    /// Locals before this one belong to an enclosing function.
    first_local: usize,
    body: Option<Body>,
    buffer: Option<BufferId>,
    instantiation: Option<InstantiationId>,
    /// Whether an unknown name is a state's value, such as `LINEAR`.
    in_state_block: bool,
    /// Whether an error only rules out a template, and goes unreported.
    is_tentative: bool,
}

impl Context {
    fn at(scope: ScopeId) -> Self {
        Self {
            scope,
            first_local: 0,
            body: None,
            buffer: None,
            instantiation: None,
            in_state_block: false,
            is_tentative: false,
        }
    }
}

impl<'a> Checker<'a> {
    fn new(
        syntax: &'a Syntax,
        tables: Tables,
        vocabulary: &'a mut Vocabulary,
        interner: &'a mut Interner,
        dialect: &Dialect,
        diagnostics: &'a mut Diagnostics,
    ) -> Self {
        let Tables { program, scopes, signatures, records, templates, graph, staged_registers } = tables;
        Self {
            syntax,
            program,
            scopes,
            context: Context::at(ScopeId::GLOBAL),
            signatures,
            records,
            templates,
            graph,
            staged_registers,
            loop_variables: Vec::new(),
            depth: 0,
            expansion: Budget::new(EXPANSION),
            unpaid: Cell::new(0),
            is_past_limit: false,
            vocabulary,
            interner,
            dialect: *dialect,
            diagnostics,
        }
    }

    fn file(mut self) -> Tables {
        self.declarations(self.syntax.file);
        self.define_instances();
        self.finish_calls();
        self.into_tables()
    }

    fn into_tables(self) -> Tables {
        let Self { program, scopes, signatures, records, templates, graph, staged_registers, .. } = self;
        Tables { program, scopes, signatures, records, templates, graph, staged_registers }
    }

    /// Runs `check` in another context.
    fn within<T>(&mut self, context: Context, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.context, context);
        let result = check(self);
        self.context = outer;
        result
    }

    /// The context of a declaration in `scope`, which sees nothing of the function being checked.
    fn context_at(&self, scope: ScopeId) -> Context {
        Context {
            first_local: self.scopes.local_count(),
            instantiation: self.context.instantiation,
            ..Context::at(scope)
        }
    }

    /// Runs `check` as many levels deeper as its frames weigh.
    #[inline]
    fn nested<T>(
        &mut self,
        levels: usize,
        span: Span,
        check: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<T> {
        if self.depth > 2 * NESTING.maximum {
            return Err(self.fail(NESTING.exceeded(span)));
        }
        self.depth += levels;
        let result = check(self);
        self.depth -= levels;
        result
    }

    /// Checks every item, whichever has an error.
    fn each<T: Copy>(
        &mut self,
        items: &[T],
        mut check: impl FnMut(&mut Self, T) -> Checked<()>,
    ) -> Checked<()> {
        let mut result = Ok(());
        for &item in items {
            result = result.and(check(self, item));
            if result.is_err() && self.has_given_up() {
                break;
            }
        }
        result
    }

    fn hold_to(&mut self, limit: Limit, amount: usize, span: Span) -> Checked<()> {
        limit.check(amount, span).map_err(|error| self.fail(error))
    }

    #[inline]
    fn expand(&mut self, amount: usize, span: Span) -> Checked<()> {
        self.expansion.spend(amount + self.unpaid.take(), span).map_err(|error| self.fail(error))
    }

    /// Whether looking for more errors is wasted work.
    fn has_given_up(&self) -> bool {
        self.is_past_limit || self.diagnostics.is_full()
    }

    #[cold]
    fn fail(&mut self, error: Error) -> Reported {
        let is_limit = error.cause == Cause::Limit;
        if !self.is_past_limit && (is_limit || !self.context.is_tentative) {
            let error = self.with_instantiations(error);
            self.diagnostics.report(error);
        }
        self.is_past_limit |= is_limit;
        Reported
    }

    /// Reports an error that FXC numbers `code`.
    #[cold]
    fn error(&mut self, code: u16, span: Span, message: impl Into<String>) -> Reported {
        self.fail(Diagnostic::error(span, message).with_code(code))
    }

    /// Reports an error in a part of the language that FXC doesn't have.
    #[cold]
    fn modern_error(&mut self, span: Span, message: impl Into<String>) -> Reported {
        self.fail(Diagnostic::error(span, message))
    }

    #[cold]
    fn warn(&mut self, code: u16, span: Span, message: impl Into<String>) {
        self.fail(Diagnostic::warning(span, message).with_code(code));
    }

    /// Refuses what has a clear meaning, if `is_refused` by Microsoft's compiler.
    fn refuse_if(&mut self, is_refused: bool, code: u16, span: Span, message: &str) -> Checked<()> {
        if !is_refused {
            return Ok(());
        }
        let (error, note) =
            (Diagnostic::error(span, message).with_code(code), "prismc accepts this without `--fxc-limits`");
        Err(self.fail(if self.dialect.profile.model < Model(6, 0) { error.with_note(note) } else { error }))
    }

    /// Refuses Direct3D 9's way to write something, under `-Ges`.
    fn refuse_if_strict(&mut self, span: Span, what: &str) -> Checked<()> {
        if self.dialect.strict {
            Err(self.error(3086, span, format!("`-Ges` refuses Direct3D 9's {what}")))
        } else {
            Ok(())
        }
    }

    fn text(&self, symbol: Symbol) -> &str {
        self.interner.text(symbol)
    }

    fn type_name(&self, ty: TypeId) -> String {
        self.program.types.name(ty, self.interner)
    }
}
