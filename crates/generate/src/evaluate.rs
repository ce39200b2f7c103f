//! Runs a program by walking its tree, which gives the results that a compiled one must match.

use crate::operators::{Operator, Shape};
use crate::program::{
    Case, Expression, Kind, Loop, LoopForm, Passing, Place, Program, Statement, Step, Type,
};

/// More trips than any loop is given.
const MOST_TRIPS: u32 = 8;

type Value = Vec<u32>;

/// How a statement ends.
enum Flow {
    Next,
    Break,
    Continue,
    Return(Value),
}

impl Program {
    /// What each input gives. A program that shrinking has spoilt,
    /// with an index out of range or a jump without a target, gives nothing.
    pub(crate) fn results(&self) -> Option<Vec<[u32; 4]>> {
        self.inputs.iter().map(|input| self.run(input)).collect()
    }

    fn run(&self, input: &[u32; 4]) -> Option<[u32; 4]> {
        let mut machine = Machine { program: self, memory: vec![Value::new(); self.variables.len()] };
        for (variable, initial) in &self.statics {
            machine.memory[*variable] = machine.evaluate(initial)?;
        }
        let arguments = input.iter().map(|&lane| Expression::Literal(Kind::Uint, lane)).collect();
        let argument = Expression::Construct(Type::Vector(Kind::Uint, 4), arguments);
        machine.call(self.functions.len() - 1, &[argument])?.try_into().ok()
    }
}

/// There is no recursion, so each variable needs only one home.
struct Machine<'a> {
    program: &'a Program,
    memory: Vec<Value>,
}

impl Machine<'_> {
    fn call(&mut self, function: usize, arguments: &[Expression]) -> Option<Value> {
        let function = &self.program.functions[function];
        let values: Vec<Value> =
            arguments.iter().map(|argument| self.evaluate(argument)).collect::<Option<_>>()?;
        let mut copies_out = Vec::new();
        for (&(parameter, passing), argument) in function.parameters.iter().zip(arguments) {
            if passing != Passing::In {
                let Expression::Load(place) = argument else { return None };
                copies_out.push((parameter, place.variable, self.lanes(place)?));
            }
        }
        for (&(parameter, passing), value) in function.parameters.iter().zip(values) {
            self.memory[parameter] = if passing == Passing::Out { vec![0; value.len()] } else { value };
        }
        let result = match (self.block(&function.body)?, &function.result) {
            (Flow::Return(value), _) => value,
            (Flow::Next, Some((_, last))) => self.evaluate(last)?,
            (Flow::Next, None) => Value::new(),
            (Flow::Break | Flow::Continue, _) => return None,
        };
        for (parameter, variable, lanes) in copies_out {
            self.store(variable, &lanes, &self.memory[parameter].clone())?;
        }
        Some(result)
    }

    fn block(&mut self, statements: &[Statement]) -> Option<Flow> {
        for statement in statements {
            match self.execute(statement)? {
                Flow::Next => {}
                flow => return Some(flow),
            }
        }
        Some(Flow::Next)
    }

    fn execute(&mut self, statement: &Statement) -> Option<Flow> {
        match statement {
            Statement::Declare(variable, initial) => self.memory[*variable] = self.evaluate(initial)?,
            Statement::Assign(place, value) => {
                let (lanes, value) = (self.lanes(place)?, self.evaluate(value)?);
                self.store(place.variable, &lanes, &value)?;
            }
            Statement::Update(place, operator, operand) => {
                let operands = [self.load(place)?, self.evaluate(operand)?];
                let lanes = self.lanes(place)?;
                self.store(place.variable, &lanes, &apply(operator, Kind::Uint, &operands))?;
            }
            Statement::Evaluate(call) => drop(self.evaluate(call)?),
            Statement::If { condition, then, otherwise, .. } => {
                let is_true = self.scalar(condition)? != 0;
                return self.block(if is_true { then } else { otherwise });
            }
            Statement::Loop(repeat) => return self.repeat(repeat),
            Statement::Switch { selector, cases, .. } => return self.switch(selector, cases),
            Statement::Break => return Some(Flow::Break),
            Statement::Continue => return Some(Flow::Continue),
            Statement::Return(None) => return Some(Flow::Return(Value::new())),
            Statement::Return(Some(value)) => return self.evaluate(value).map(Flow::Return),
        }
        Some(Flow::Next)
    }

    /// A bound never mentions its own loop's counter.
    fn repeat(&mut self, Loop { form, counter, bound, body, .. }: &Loop) -> Option<Flow> {
        for trip in 0..MOST_TRIPS {
            let is_tested = trip > 0 || *form != LoopForm::DoWhile;
            if is_tested && trip >= self.scalar(bound).filter(|&bound| bound < MOST_TRIPS)? {
                return Some(Flow::Next);
            }
            let counts_first = matches!(form, LoopForm::While | LoopForm::Endless);
            self.memory[*counter] = vec![trip + u32::from(counts_first)];
            match self.block(body)? {
                Flow::Break => return Some(Flow::Next),
                Flow::Next | Flow::Continue => {}
                flow @ Flow::Return(_) => return Some(flow),
            }
        }
        None
    }

    fn switch(&mut self, selector: &Expression, cases: &[Case]) -> Option<Flow> {
        let selected = self.scalar(selector)?;
        let labelled = |label| cases.iter().position(|case| case.labels.contains(&label));
        for case in &cases[labelled(Some(selected)).or(labelled(None)).unwrap_or(cases.len())..] {
            match self.block(&case.body)? {
                Flow::Next if case.falls_through => {}
                Flow::Next | Flow::Break => break,
                flow => return Some(flow),
            }
        }
        Some(Flow::Next)
    }

    fn evaluate(&mut self, expression: &Expression) -> Option<Value> {
        Some(match expression {
            Expression::Literal(_, lane) => vec![*lane],
            Expression::Zero(of) => vec![0; self.program.size(of)],
            Expression::Load(place) => self.load(place)?,
            Expression::Construct(_, parts) => self.evaluate_all(parts)?.concat(),
            Expression::Swizzle(vector, lanes) => pick(&self.evaluate(vector)?, lanes)?,
            Expression::Operation(operator, kind, operands) => {
                apply(operator, *kind, &self.evaluate_all(operands)?)
            }
            Expression::Call(function, arguments) => self.call(*function, arguments)?,
        })
    }

    fn evaluate_all(&mut self, expressions: &[Expression]) -> Option<Vec<Value>> {
        expressions.iter().map(|expression| self.evaluate(expression)).collect()
    }

    fn scalar(&mut self, expression: &Expression) -> Option<u32> {
        self.evaluate(expression)?.first().copied()
    }

    fn load(&mut self, place: &Place) -> Option<Value> {
        let lanes = self.lanes(place)?;
        pick(&self.memory[place.variable], &lanes)
    }

    fn store(&mut self, variable: usize, lanes: &[usize], value: &[u32]) -> Option<()> {
        for (&lane, &value) in lanes.iter().zip(value.iter().cycle()) {
            *self.memory[variable].get_mut(lane)? = value;
        }
        Some(())
    }

    /// Which of its variable's lanes a place stands for.
    fn lanes(&mut self, place: &Place) -> Option<Vec<usize>> {
        let program = self.program;
        let mut current = program.variables[place.variable].clone();
        let mut offset = 0;
        for step in &place.path {
            match (step, &current) {
                (Step::Lanes(lanes), _) => return Some(lanes.iter().map(|lane| offset + lane).collect()),
                (Step::Member(member), Type::Struct(index)) => {
                    let members = &program.structs[*index];
                    offset += members[..*member].iter().map(|member| program.size(member)).sum::<usize>();
                    current = members[*member].clone();
                }
                (Step::Member(_), _) => unreachable!("only structs have members"),
                (Step::Index(index), _) => {
                    let (element, length) = current.elements()?;
                    offset += Some(self.scalar(index)? as usize).filter(|&index| index < length)?
                        * program.size(&element);
                    current = element;
                }
            }
        }
        Some((offset..offset + program.size(&current)).collect())
    }
}

fn pick(value: &[u32], lanes: &[usize]) -> Option<Value> {
    lanes.iter().map(|&lane| value.get(lane).copied()).collect()
}

/// A scalar operand stands for all lanes.
fn apply(operator: &Operator, kind: Kind, operands: &[Value]) -> Value {
    let width = operands.iter().map(Vec::len).max().unwrap_or(0);
    let operand =
        |index: usize, lane: usize| operands.get(index).map_or(0, |value| value[lane % value.len()]);
    let lanes = (0..width).map(|lane| (operator.evaluate)(kind, [0, 1, 2].map(|index| operand(index, lane))));
    match operator.shape {
        Shape::Reduce(finish) => vec![finish.apply(lanes.fold(0, u32::wrapping_add))],
        _ => lanes.collect(),
    }
}
