//! Makes a random program that is well typed, ends, and depends on nothing undefined.
//!
//! Only pure functions are called inside expressions, so the order of evaluation never matters.
//! The others are called by a statement of their own, with a different local for each argument that
//! they write. A budget, which a loop's trips divide, bounds the program after inlining and unrolling.

mod expressions;
mod statements;

use fastrand::Rng;

use crate::Flavour;
use crate::program::{Expression, Function, Kind, Passing, Place, Program, Statement, TRACE, Type, Variable};

/// Values with more lanes than this make slow shaders and find nothing more.
const LARGEST_VALUE: usize = 24;

struct Composer {
    random: Rng,
    program: Program,
    /// For each function so far.
    summaries: Vec<Summary>,
    /// The variables that can be named here, innermost last.
    visible: Vec<Visible>,
    /// Of the function that is being made.
    is_pure: bool,
    result: Option<Type>,
    /// What is left to spend, in statements as they would be after inlining and unrolling.
    budget: isize,
    /// How often the code that is being made may run.
    trips: isize,
}

struct Summary {
    /// It writes no static and no argument.
    is_pure: bool,
    cost: isize,
}

#[derive(Clone, Copy)]
struct Visible {
    variable: Variable,
    role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Static,
    Local,
    Counter,
}

impl Program {
    /// The same flavour and seed always give the same program.
    pub(crate) fn new(flavour: Flavour, seed: u64) -> Program {
        let program = Program {
            flavour,
            structs: Vec::new(),
            variables: Vec::new(),
            statics: Vec::new(),
            functions: Vec::new(),
            inputs: Vec::new(),
        };
        let (random, summaries, visible) = (Rng::with_seed(seed), Vec::new(), Vec::new());
        Composer { random, program, summaries, visible, is_pure: false, result: None, budget: 0, trips: 1 }
            .compose()
    }
}

impl Composer {
    fn compose(mut self) -> Program {
        let flavour = self.program.flavour;
        let words = Type::Vector(flavour.word(), 4);
        let (functions, budget, invocations) = match flavour {
            Flavour::Direct3d9("ps_3_0" | "vs_3_0") => (2, 50, 4),
            Flavour::Direct3d9("ps_2_a" | "ps_2_b") => (2, 24, 4),
            Flavour::Direct3d9(_) => (1, 12, 4),
            _ => (4, 240, 16),
        };
        for _ in 0..self.random.usize(..3) {
            let members = (0..self.random.usize(1..4)).map(|_| self.any_type()).collect();
            self.program.structs.push(members);
        }
        self.statics(&words);
        for _ in 0..self.random.usize(..=functions) {
            self.is_pure = self.chance(35);
            let result = (self.is_pure || self.chance(70)).then(|| self.result_type());
            let parameters =
                (0..self.random.usize(1..4)).map(|_| (self.any_type(), self.passing())).collect();
            self.function(parameters, result, budget / 6);
        }
        self.is_pure = false;
        self.function(vec![(words.clone(), Passing::In)], Some(words.clone()), budget);
        self.conclude(&words);
        self.program.inputs = (0..invocations).map(|_| [(); 4].map(|()| self.lane(flavour.word()))).collect();
        self.program
    }

    fn statics(&mut self, words: &Type) {
        let mut types = vec![words.clone()];
        types.extend((0..self.random.usize(..3)).map(|_| self.any_type()));
        for of in types {
            let initial = self.constant(&of);
            let variable = self.declare(of, Role::Static);
            self.program.statics.push((variable, initial));
        }
    }

    fn function(&mut self, parameters: Vec<(Type, Passing)>, result: Option<Type>, budget: isize) {
        let outer = self.visible.len();
        (self.result, self.budget) = (result.clone(), budget);
        let parameters =
            parameters.into_iter().map(|(of, passing)| (self.declare(of, Role::Local), passing)).collect();
        let mut body = self.function_body();
        if !self.is_pure {
            body.extend(self.observe_all(outer));
        }
        let result = result.map(|of| (of.clone(), self.value(&of, 2)));
        self.visible.truncate(outer);
        self.program.functions.push(Function { parameters, body, result });
        self.summaries.push(Summary { is_pure: self.is_pure, cost: budget - self.budget });
    }

    /// A last function, which calls the one before it, and folds its result and the statics into the trace.
    fn conclude(&mut self, words: &Type) {
        let input = self.declare(words.clone(), Role::Counter);
        let call =
            Expression::Call(self.program.functions.len() - 1, vec![Expression::Load(Place::whole(input))]);
        self.visible.pop();
        let returned = self.declare(words.clone(), Role::Local);
        let mut body = vec![Statement::Declare(returned, call)];
        body.extend(self.observe_all(TRACE + 1));
        let result = Some((words.clone(), Expression::Load(Place::whole(TRACE))));
        self.program.functions.push(Function { parameters: vec![(input, Passing::In)], body, result });
    }

    fn declare(&mut self, of: Type, role: Role) -> Variable {
        let variable = self.program.variables.len();
        self.program.variables.push(of);
        self.visible.push(Visible { variable, role });
        variable
    }

    fn passing(&mut self) -> Passing {
        if self.is_pure {
            Passing::In
        } else {
            self.pick(&[Passing::In, Passing::In, Passing::InOut, Passing::InOut, Passing::Out])
        }
    }

    fn result_type(&mut self) -> Type {
        match self.any_type() {
            Type::Array(..) => Type::Vector(self.program.flavour.word(), 1),
            other => other,
        }
    }

    fn any_type(&mut self) -> Type {
        let kind = self.kind();
        let of = match self.random.u32(..100) {
            0..15 => Type::Array(Box::new(self.any_type()), self.random.usize(2..5)),
            15..30 if !self.program.structs.is_empty() => {
                Type::Struct(self.random.usize(..self.program.structs.len()))
            }
            30..36 => Type::Matrix { kind, rows: self.random.usize(2..4), columns: self.random.usize(2..4) },
            36..65 => Type::Vector(kind, self.random.usize(2..5)),
            _ => Type::Vector(kind, 1),
        };
        let largest = if self.program.flavour.has_integers() { LARGEST_VALUE } else { LARGEST_VALUE / 4 };
        if self.program.size(&of) <= largest { of } else { Type::Vector(kind, 1) }
    }

    fn kind(&mut self) -> Kind {
        self.pick(self.program.flavour.kinds())
    }

    fn chance(&mut self, percent: u32) -> bool {
        self.random.u32(..100) < percent
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    /// Takes the cost of something that runs each time this code does, if the budget covers it.
    fn afford(&mut self, cost: isize) -> bool {
        let can = cost * self.trips <= self.budget;
        self.budget -= if can { cost * self.trips } else { 0 };
        can
    }
}
