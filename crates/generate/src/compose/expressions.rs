//! Random values and places of a given type.

use super::{Composer, Role, Visible};
use crate::operators::{FLOAT_BOUND, OPERATORS, Operator, REMAINDER, Shape};
use crate::program::{Expression, Kind, Place, Step, TRACE, Type};

/// What a place is wanted for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Read,
    Write,
    /// As an `out` or `inout` argument.
    Lend,
}

impl Composer {
    /// An expression that is at most `depth` operations deep.
    pub(super) fn value(&mut self, of: &Type, depth: u32) -> Expression {
        if depth > 0
            && self.chance(15)
            && let Some(call) = self.pure_call(of, depth - 1)
        {
            return call;
        }
        match *of {
            Type::Vector(kind, lanes) if depth > 0 && self.chance(80) => match self.random.u32(..10) {
                0 => self.swizzle(kind, lanes, depth - 1),
                1 if lanes > 1 => self.construct(of, depth - 1),
                _ => self.operation(kind, lanes, depth - 1),
            },
            Type::Matrix { .. } if self.chance(50) => self.construct(of, depth.saturating_sub(1)),
            _ => self.leaf(of, depth),
        }
    }

    /// The same, or an initializer list.
    pub(super) fn initializer(&mut self, of: &Type) -> Expression {
        match of {
            Type::Array(..) | Type::Struct(_) if self.chance(70) => Expression::Construct(
                of.clone(),
                self.parts(of).iter().map(|part| self.initializer(part)).collect(),
            ),
            _ => self.value(of, 2),
        }
    }

    pub(super) fn constant(&mut self, of: &Type) -> Expression {
        match *of {
            Type::Vector(kind, 1) => Expression::Literal(kind, self.lane(kind)),
            _ => Expression::Construct(
                of.clone(),
                self.parts(of).iter().map(|part| self.constant(part)).collect(),
            ),
        }
    }

    /// A word below `limit`, or for floats below 4.
    pub(super) fn small(&mut self, limit: usize, depth: u32) -> Expression {
        let word = self.program.flavour.word();
        let any = self.value(&Type::Vector(word, 1), depth);
        match word {
            Kind::Float => Expression::Operation(
                &FLOAT_BOUND,
                word,
                vec![any, Expression::Literal(word, limit as u32 - 1)],
            ),
            _ => Expression::Operation(&REMAINDER, word, vec![any, Expression::Literal(word, limit as u32)]),
        }
    }

    /// Mostly small, so that comparisons go both ways.
    pub(super) fn lane(&mut self, kind: Kind) -> u32 {
        match kind {
            Kind::Bool => self.random.u32(..2),
            Kind::Float => self.random.i32(-12..=12) as u32,
            _ if self.chance(15) => self.random.u32(..).max(1) ^ 0x8000_0000,
            Kind::Int => self.random.i32(-8..=8) as u32,
            Kind::Uint => self.random.u32(..12),
        }
    }

    /// The types of the members, rows or elements.
    pub(super) fn parts(&self, of: &Type) -> Vec<Type> {
        match of {
            Type::Struct(index) => self.program.structs[*index].clone(),
            _ => of.elements().map_or(Vec::new(), |(element, length)| vec![element; length]),
        }
    }

    /// Where no variable has the kind, a word is converted, or too many conditions would be constant.
    fn leaf(&mut self, of: &Type, depth: u32) -> Expression {
        let (word, varies) = (self.program.flavour.word(), self.chance(85));
        let place = if varies { self.place_of(of, Access::Read, depth) } else { None };
        match (place, of) {
            (Some(place), _) => Expression::Load(place),
            (None, &Type::Vector(kind, lanes)) if varies && kind != word => {
                let converts = |operator: &&Operator| {
                    operator.shape == Shape::To(kind) && operator.operands.contains(&word)
                };
                let operator = self.pick(&OPERATORS.iter().filter(converts).collect::<Vec<_>>());
                let operands = (0..operator.arity()).map(|_| self.leaf(&Type::Vector(word, lanes), 0));
                Expression::Operation(operator, word, operands.collect())
            }
            (None, Type::Array(..) | Type::Struct(_)) => Expression::Zero(of.clone()),
            (None, _) => self.constant(of),
        }
    }

    fn construct(&mut self, of: &Type, depth: u32) -> Expression {
        Expression::Construct(of.clone(), self.parts(of).iter().map(|part| self.value(part, depth)).collect())
    }

    fn swizzle(&mut self, kind: Kind, lanes: usize, depth: u32) -> Expression {
        let width = self.random.usize(1..5);
        let vector = self.value(&Type::Vector(kind, width), depth);
        Expression::Swizzle(Box::new(vector), (0..lanes).map(|_| self.random.usize(..width)).collect())
    }

    fn operation(&mut self, result: Kind, lanes: usize, depth: u32) -> Expression {
        let kinds = self.program.flavour.kinds();
        let fits = |&(operator, kind): &(&Operator, Kind)| match operator.shape {
            Shape::To(to) => to == result && kinds.contains(&kind),
            Shape::Reduce(_) => kind == result && lanes == 1,
            _ => kind == result,
        };
        let all =
            OPERATORS.iter().flat_map(|operator| operator.operands.iter().map(move |&kind| (operator, kind)));
        let (operator, kind) = self.pick(&all.filter(fits).collect::<Vec<_>>());
        let is_reduction = matches!(operator.shape, Shape::Reduce(_));
        let lanes = if is_reduction { self.random.usize(2..5) } else { lanes };
        // One operand has all the lanes, and each other may be a scalar that stands for them.
        let full = operator.arity() - 1;
        let operands = (0..operator.arity()).map(|index| {
            let kind = if operator.shape == Shape::Select && index == 0 { Kind::Bool } else { kind };
            let lanes = if index != full && !is_reduction && self.chance(20) { 1 } else { lanes };
            self.value(&Type::Vector(kind, lanes), depth)
        });
        let operands: Vec<Expression> = operands.collect();
        let may_overflow = kind == Kind::Int && operator.is_arithmetic();
        if may_overflow
            && !self.program.flavour.wraps_constants()
            && operands[..2].iter().all(Expression::is_constant)
        {
            return self.operation(result, lanes, depth);
        }
        Expression::Operation(operator, kind, operands)
    }

    fn pure_call(&mut self, of: &Type, depth: u32) -> Option<Expression> {
        let returns = |index: &usize| {
            self.program.functions[*index].result.as_ref().is_some_and(|(result, _)| result == of)
        };
        let callees: Vec<usize> = (0..self.summaries.len())
            .filter(|&index| self.summaries[index].is_pure)
            .filter(returns)
            .collect();
        let callee = self.random.choice(callees)?;
        self.afford(self.summaries[callee].cost).then(|| {
            let parameters = self.program.functions[callee].parameters.clone();
            let types: Vec<Type> =
                parameters.iter().map(|&(parameter, _)| self.program.variables[parameter].clone()).collect();
            Expression::Call(callee, types.iter().map(|of| self.value(of, depth)).collect())
        })
    }

    /// Some part of a visible variable that has this type, if a few tries find one.
    pub(super) fn place_of(&mut self, of: &Type, access: Access, depth: u32) -> Option<Place> {
        (0..12).find_map(|_| self.place(Some(of), access, depth)).map(|(place, _)| place)
    }

    /// Walks down from a random variable, to the wanted type or to any.
    pub(super) fn place(
        &mut self,
        wanted: Option<&Type>,
        access: Access,
        depth: u32,
    ) -> Option<(Place, Type)> {
        let Visible { variable, role } = self.random.choice(&self.visible).copied()?;
        let is_allowed = match (role, access) {
            (_, Access::Read) | (Role::Local, _) => true,
            (Role::Static, Access::Write) => !self.is_pure && variable != TRACE,
            _ => false,
        };
        let mut place = is_allowed.then(|| Place::whole(variable))?;
        let mut of = self.program.variables[variable].clone();
        while wanted.map_or_else(|| self.chance(65) && self.program.size(&of) > 1, |wanted| *wanted != of) {
            if matches!(place.path.last(), Some(Step::Lanes(_))) {
                return wanted.is_none().then_some((place, of));
            }
            let step = self.step(&of, wanted, access, depth)?;
            of = self.program.type_after(&of, &step)?;
            place.path.push(step);
        }
        Some((place, of))
    }

    fn step(&mut self, of: &Type, wanted: Option<&Type>, access: Access, depth: u32) -> Option<Step> {
        let lanes_wanted = match wanted {
            Some(Type::Vector(_, lanes)) => Some(*lanes),
            _ => None,
        };
        match *of {
            Type::Struct(index) => Some(Step::Member(self.random.usize(..self.program.structs[index].len()))),
            Type::Vector(_, width)
                if width == 1 || lanes_wanted.is_some_and(|lanes| lanes > 1) || self.chance(75) =>
            {
                let count = lanes_wanted.unwrap_or_else(|| self.random.usize(1..=width));
                self.lanes(width, count, access).map(Step::Lanes)
            }
            _ => {
                let (_, length) = of.elements()?;
                let flavour = self.program.flavour;
                let may_vary = access == Access::Read
                    || matches!(of, Type::Array(..)) && flavour.has_integers()
                    || flavour.goes_beyond_fxc();
                Some(Step::Index(if may_vary && depth > 0 && self.chance(50) {
                    self.small(length, depth - 1)
                } else {
                    Expression::Literal(Kind::Uint, self.random.u32(..length as u32))
                }))
            }
        }
    }

    /// Lanes that are written are all different.
    fn lanes(&mut self, width: usize, count: usize, access: Access) -> Option<Vec<usize>> {
        if access == Access::Read {
            return Some((0..count).map(|_| self.random.usize(..width)).collect());
        }
        let mut lanes: Vec<usize> = (0..width).collect();
        self.random.shuffle(&mut lanes);
        lanes.get(..count).map(<[usize]>::to_vec)
    }
}
