//! Random statements and control flow.

use super::expressions::Access;
use super::{Composer, Role};
use crate::Flavour;
use crate::operators::{
    BOOL_TO_FLOAT, FLOAT_TO_UINT, MIX_FLOAT, MIX_UINT, OPERATORS, Operator, Shape, TO_UINT,
};
use crate::program::{Case, Expression, Kind, Loop, LoopForm, Passing, Place, Statement, Step, TRACE, Type};

const DEEPEST_NESTING: u32 = 5;
const MOST_TRIPS: usize = 4;

/// What surrounds a statement.
#[derive(Clone, Copy, Default)]
struct Context {
    depth: u32,
    in_loop: bool,
    /// Whether a switch lies between here and the innermost loop.
    switch_is_nearer: bool,
    in_switch_in_loop: bool,
}

impl Composer {
    pub(super) fn function_body(&mut self) -> Vec<Statement> {
        let mut body = Vec::new();
        for _ in 0..self.random.usize(1..4) {
            body.push(self.declaration());
        }
        for _ in 0..self.random.usize(3..10) {
            self.statement(Context::default(), &mut body);
        }
        body
    }

    /// Folds every lane of the variables from the `first` visible one on into the trace.
    pub(super) fn observe_all(&mut self, first: usize) -> Vec<Statement> {
        let variables = self.visible[first..].iter().rev().map(|visible| visible.variable);
        let mut pending: Vec<_> = variables
            .map(|variable| (Place::whole(variable), self.program.variables[variable].clone()))
            .collect();
        let mut statements = Vec::new();
        while let Some((place, of)) = pending.pop() {
            if let Type::Vector(kind, lanes) = of {
                statements.push(self.observe(Expression::Load(place), kind, lanes));
                continue;
            }
            for (index, part) in self.parts(&of).into_iter().enumerate() {
                let step = match of {
                    Type::Struct(_) => Step::Member(index),
                    _ => Step::Index(Expression::Literal(Kind::Uint, index as u32)),
                };
                pending.push((
                    Place { variable: place.variable, path: [&place.path[..], &[step]].concat() },
                    part,
                ));
            }
        }
        statements
    }

    fn observe(&mut self, value: Expression, kind: Kind, lanes: usize) -> Statement {
        let word = self.program.flavour.word();
        let value = match (kind, word) {
            _ if kind == word => value,
            (Kind::Float, _) => Expression::Operation(&FLOAT_TO_UINT, kind, vec![value]),
            (_, Kind::Float) => Expression::Operation(&BOOL_TO_FLOAT, kind, vec![value]),
            _ => Expression::Operation(&TO_UINT, kind, vec![value]),
        };
        let first = self.random.usize(..4);
        let trace = Place {
            variable: TRACE,
            path: vec![Step::Lanes((first..first + lanes).map(|lane| lane % 4).collect())],
        };
        let mix = if word == Kind::Float { &MIX_FLOAT } else { &MIX_UINT };
        Statement::Assign(
            trace.clone(),
            Expression::Operation(mix, word, vec![Expression::Load(trace), value]),
        )
    }

    /// Some statements in a scope of their own, and with this chance a jump after them.
    fn block(&mut self, context: Context, jump_chance: u32) -> Vec<Statement> {
        let (outer, context) = (self.visible.len(), Context { depth: context.depth + 1, ..context });
        let mut statements = Vec::new();
        for _ in 0..self.random.usize(..4) + usize::from(jump_chance < 20) {
            self.statement(context, &mut statements);
        }
        if self.chance(jump_chance) {
            statements.extend(self.jump(context));
        }
        self.visible.truncate(outer);
        statements
    }

    fn statement(&mut self, context: Context, statements: &mut Vec<Statement>) {
        if !self.afford(1) {
            return;
        }
        let flavour = self.program.flavour;
        let may_nest = context.depth < if flavour.has_integers() { DEEPEST_NESTING } else { 3 };
        let statement = match self.random.u32(..100) {
            0..24 if may_nest => Some(self.branch(context)),
            24..42 if may_nest => Some(self.repeat(context)),
            42..50 if may_nest => Some(self.switch(context)),
            50..62 => self.call(statements),
            62..68 => Some(self.declaration()),
            68..80 if !self.is_pure => {
                let (kind, lanes) = (self.kind(), self.random.usize(1..3));
                let value = self.value(&Type::Vector(kind, lanes), 1);
                Some(self.observe(value, kind, lanes))
            }
            _ => None,
        };
        statements.extend(statement.or_else(|| self.assignment()));
    }

    fn declaration(&mut self) -> Statement {
        let of = self.any_type();
        let initial = self.initializer(&of);
        Statement::Declare(self.declare(of, Role::Local), initial)
    }

    fn assignment(&mut self) -> Option<Statement> {
        let (place, of) = (0..8).find_map(|_| self.place(None, Access::Write, 2))?;
        let value = self.value(&of, 2);
        let updates = |operator: &&Operator| match (operator.shape, &of) {
            (Shape::Compound(_), Type::Vector(kind, _)) => operator.operands.contains(kind),
            _ => false,
        };
        let operators: Vec<&Operator> = OPERATORS.iter().filter(updates).collect();
        Some(match self.random.choice(operators).filter(|_| self.chance(50)) {
            Some(operator) => Statement::Update(place, operator, value),
            None => Statement::Assign(place, value),
        })
    }

    /// An argument that is written and that no visible variable fits gets a new one.
    fn call(&mut self, statements: &mut Vec<Statement>) -> Option<Statement> {
        let callee = self.random.choice(0..self.summaries.len())?;
        if self.is_pure && !self.summaries[callee].is_pure || !self.afford(self.summaries[callee].cost) {
            return None;
        }
        let (mut arguments, mut lent) = (Vec::new(), Vec::new());
        for (parameter, passing) in self.program.functions[callee].parameters.clone() {
            let of = self.program.variables[parameter].clone();
            if passing == Passing::In {
                arguments.push(self.value(&of, 1));
                continue;
            }
            let existing =
                self.place_of(&of, Access::Lend, 1).filter(|place| !lent.contains(&place.variable));
            let place = existing.unwrap_or_else(|| {
                let initial = self.initializer(&of);
                let variable = self.declare(of, Role::Local);
                statements.push(Statement::Declare(variable, initial));
                Place::whole(variable)
            });
            lent.push(place.variable);
            arguments.push(Expression::Load(place));
        }
        let call = Expression::Call(callee, arguments);
        Some(match self.program.type_of(&call) {
            Some(of) => Statement::Declare(self.declare(of, Role::Local), call),
            None => Statement::Evaluate(call),
        })
    }

    fn branch(&mut self, context: Context) -> Statement {
        let attribute = self.pick(&["", "", "", "", "[branch] ", "[flatten] "]);
        let condition = self.value(&Type::Vector(Kind::Bool, 1), 2);
        let then = self.block(context, 50);
        let otherwise = if self.chance(40) { self.block(context, 20) } else { Vec::new() };
        Statement::If { attribute, condition, then, otherwise }
    }

    fn repeat(&mut self, context: Context) -> Statement {
        let word = self.program.flavour.word();
        let form =
            self.pick(&[LoopForm::For, LoopForm::For, LoopForm::While, LoopForm::DoWhile, LoopForm::Endless]);
        let is_dynamic = self.program.flavour.has_dynamic_loops();
        let (is_fixed, trips) = (self.chance(50) || !is_dynamic, self.random.usize(1..MOST_TRIPS));
        let attribute = self.pick(&["", "[loop] ", if is_fixed { "[unroll] " } else { "" }]);
        let outer_trips = self.trips;
        self.trips *= trips as isize;
        let bound = if is_fixed { Expression::Literal(word, trips as u32) } else { self.small(trips + 1, 1) };
        let counter = self.declare(Type::Vector(word, 1), Role::Counter);
        let body = self.block(Context { in_loop: true, switch_is_nearer: false, ..context }, 5);
        self.visible.pop();
        self.trips = outer_trips;
        Statement::Loop(Loop { attribute, form, counter, bound, body })
    }

    fn switch(&mut self, context: Context) -> Statement {
        let flavour = self.program.flavour;
        let attribute = self.pick(&["", "", "", "[branch] ", "[forcecase] "]);
        let selector = self.small(6, 1);
        let mut labels: Vec<Option<u32>> = (0..6).map(Some).chain([None, None]).collect();
        self.random.shuffle(&mut labels);
        let second_default = labels.iter().rposition(Option::is_none).expect("there are two");
        labels.remove(second_default);
        labels.truncate(self.random.usize(if flavour.goes_beyond_fxc() { 1 } else { 2 }..6));
        let in_switch_in_loop = context.in_switch_in_loop || context.in_loop;
        let context = Context { switch_is_nearer: true, in_switch_in_loop, ..context };
        let mut cases = Vec::new();
        while !labels.is_empty() {
            let count = if self.chance(25) { 2 } else { 1 };
            let own = labels.split_off(labels.len().saturating_sub(count));
            let falls_through = flavour == Flavour::Model6 && !labels.is_empty() && self.chance(35);
            cases.push(Case { labels: own, body: self.block(context, 20), falls_through });
        }
        Statement::Switch { attribute, selector, cases }
    }

    fn jump(&mut self, context: Context) -> Option<Statement> {
        let is_free = self.program.flavour.goes_beyond_fxc();
        match self.random.u32(..10) {
            0..4 if context.in_loop || context.switch_is_nearer => Some(Statement::Break),
            4..7 if context.in_loop && (is_free || !context.switch_is_nearer) => Some(Statement::Continue),
            // Fewer near the top, where a return would cut most of the function off.
            _ if (is_free || !context.in_switch_in_loop) && (context.depth > 1 || self.chance(40)) => {
                Some(Statement::Return(self.result.clone().map(|of| self.value(&of, 1))))
            }
            _ => None,
        }
    }
}
