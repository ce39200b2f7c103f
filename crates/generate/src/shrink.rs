//! Cuts a failing program down to what makes it fail.
//!
//! An edit may leave a program that names a variable which is gone. Such a program fails in another
//! way than the first did, so the caller's test turns it down.

use crate::program::{Expression, Place, Program, Statement, Step};

impl Program {
    /// Makes one small edit after another, and keeps those after which `still_fails` holds.
    pub(crate) fn shrink(mut self, mut still_fails: impl FnMut(&Program) -> bool) -> Program {
        let mut holds = |candidate: &Program| candidate.results().is_some() && still_fails(candidate);
        let alone = |input: &[u32; 4]| Program { inputs: vec![*input], ..self.clone() };
        if let Some(candidate) = self.inputs.iter().map(alone).find(&mut holds) {
            self = candidate;
        }
        loop {
            let mut has_shrunk = false;
            for level in [Level::Statements, Level::Expressions] {
                let mut number = 0;
                while let Some(candidate) = self.edited(level, number) {
                    if holds(&candidate) {
                        (self, has_shrunk) = (candidate, true);
                    } else {
                        number += 1;
                    }
                }
            }
            if !has_shrunk {
                return self;
            }
        }
    }

    fn edited(&self, level: Level, number: usize) -> Option<Program> {
        let mut copy = self.clone();
        let mut editor = Editor { program: self, level, skip: number };
        let is_edited = copy.functions.iter_mut().rev().any(|function| {
            editor.block(&mut function.body)
                || function.result.iter_mut().any(|(_, last)| editor.expression(last))
        });
        is_edited.then_some(copy)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Level {
    Statements,
    Expressions,
}

/// Walks over the possible edits and makes one. Each method tells whether it has.
struct Editor<'a> {
    program: &'a Program,
    level: Level,
    skip: usize,
}

impl Editor<'_> {
    /// One of the candidates, if it is their turn.
    fn choose<T>(&mut self, level: Level, candidates: impl FnOnce() -> Vec<T>) -> Option<T> {
        let mut candidates = if level == self.level { candidates() } else { Vec::new() };
        if self.skip < candidates.len() {
            return Some(candidates.swap_remove(self.skip));
        }
        self.skip -= candidates.len();
        None
    }

    /// From the end, so that uses go before their declarations.
    fn block(&mut self, statements: &mut Vec<Statement>) -> bool {
        (0..statements.len()).rev().any(|index| {
            match self.choose(Level::Statements, || stand_ins(&statements[index])) {
                Some(stand_in) => drop(statements.splice(index..=index, stand_in)),
                None => return self.statement(&mut statements[index]),
            }
            true
        })
    }

    fn statement(&mut self, statement: &mut Statement) -> bool {
        match statement {
            Statement::Declare(_, value) | Statement::Evaluate(value) | Statement::Return(Some(value)) => {
                self.expression(value)
            }
            Statement::Assign(place, value) | Statement::Update(place, _, value) => {
                self.expression(value) || self.place(place)
            }
            Statement::If { condition, then, otherwise, .. } => {
                self.block(otherwise) || self.block(then) || self.expression(condition)
            }
            Statement::Loop(repeat) => self.block(&mut repeat.body) || self.expression(&mut repeat.bound),
            Statement::Switch { selector, cases, .. } => {
                cases.iter_mut().any(|case| self.block(&mut case.body)) || self.expression(selector)
            }
            Statement::Break | Statement::Continue | Statement::Return(None) => false,
        }
    }

    fn expression(&mut self, expression: &mut Expression) -> bool {
        let program = self.program;
        if let Some(simpler) = self.choose(Level::Expressions, || simpler(program, expression)) {
            *expression = simpler;
            return true;
        }
        match expression {
            Expression::Literal(..) | Expression::Zero(_) => false,
            Expression::Load(place) => self.place(place),
            Expression::Swizzle(vector, _) => self.expression(vector),
            Expression::Construct(_, parts)
            | Expression::Operation(_, _, parts)
            | Expression::Call(_, parts) => parts.iter_mut().any(|part| self.expression(part)),
        }
    }

    fn place(&mut self, place: &mut Place) -> bool {
        place.path.iter_mut().any(|step| match step {
            Step::Index(index) => self.expression(index),
            Step::Member(_) | Step::Lanes(_) => false,
        })
    }
}

/// Nothing, one of the statement's own blocks, or a switch less one case.
fn stand_ins(statement: &Statement) -> Vec<Vec<Statement>> {
    let mut stand_ins = vec![Vec::new()];
    match statement {
        Statement::If { then, otherwise, .. } => stand_ins.extend([then.clone(), otherwise.clone()]),
        Statement::Loop(repeat) => stand_ins.push(repeat.body.clone()),
        Statement::Switch { attribute, selector, cases } => {
            stand_ins.extend(cases.iter().map(|case| case.body.clone()));
            stand_ins.extend((0..cases.len()).filter(|_| cases.len() > 1).map(|dropped| {
                let cases = [&cases[..dropped], &cases[dropped + 1..]].concat();
                vec![Statement::Switch { attribute, selector: selector.clone(), cases }]
            }));
        }
        _ => {}
    }
    stand_ins
}

/// Zero, or an operand of the same type.
fn simpler(program: &Program, expression: &Expression) -> Vec<Expression> {
    let operands = match expression {
        Expression::Literal(..) | Expression::Zero(_) => return Vec::new(),
        Expression::Operation(_, _, operands) | Expression::Call(_, operands) => &operands[..],
        _ => &[],
    };
    let of = program.type_of(expression);
    let alike = operands.iter().filter(|operand| program.type_of(operand) == of).cloned();
    of.clone().map(Expression::Zero).into_iter().chain(alike).collect()
}
