//! The tree of a generated program.
//!
//! Every value is a flat list of 32-bit lanes. A float is always a small whole number, held as the
//! integer that it equals, so that no order of evaluation can round it.

use crate::Flavour;
use crate::operators::{Operator, Shape};

/// Functions, statics and structs. The last function maps four inputs to four results.
#[derive(Clone)]
pub struct Program {
    pub(crate) flavour: Flavour,
    pub(crate) structs: Vec<Vec<Type>>,
    /// The types of all variables. A variable is its index here.
    pub(crate) variables: Vec<Type>,
    pub(crate) statics: Vec<(Variable, Expression)>,
    pub(crate) functions: Vec<Function>,
    /// What each invocation starts from.
    pub(crate) inputs: Vec<[u32; 4]>,
}

pub(crate) type Variable = usize;

/// The static that statements fold what they see into, and that becomes the result.
pub(crate) const TRACE: Variable = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Bool,
    Int,
    Uint,
    Float,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    /// One lane is a scalar.
    Vector(Kind, usize),
    Matrix {
        kind: Kind,
        rows: usize,
        columns: usize,
    },
    Array(Box<Type>, usize),
    Struct(usize),
}

#[derive(Clone)]
pub(crate) struct Function {
    pub(crate) parameters: Vec<(Variable, Passing)>,
    pub(crate) body: Vec<Statement>,
    /// The type that it returns, and its last `return`.
    pub(crate) result: Option<(Type, Expression)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Passing {
    In,
    InOut,
    /// The function starts by setting it to zero.
    Out,
}

#[derive(Clone)]
pub(crate) enum Statement {
    Declare(Variable, Expression),
    Assign(Place, Expression),
    /// A compound assignment.
    Update(Place, &'static Operator, Expression),
    Evaluate(Expression),
    If {
        attribute: &'static str,
        condition: Expression,
        then: Vec<Statement>,
        otherwise: Vec<Statement>,
    },
    Loop(Loop),
    Switch {
        attribute: &'static str,
        selector: Expression,
        cases: Vec<Case>,
    },
    Break,
    Continue,
    Return(Option<Expression>),
}

/// Counts from zero to a bound, which is evaluated again on each trip. The body can't write the counter.
#[derive(Clone)]
pub(crate) struct Loop {
    pub(crate) attribute: &'static str,
    pub(crate) form: LoopForm,
    pub(crate) counter: Variable,
    pub(crate) bound: Expression,
    pub(crate) body: Vec<Statement>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LoopForm {
    /// `for (i = 0; i < bound; i++)`
    For,
    /// `while (i++ < bound)`
    While,
    /// `do … while (++i < bound)`
    DoWhile,
    /// `for (;;) { if (i++ >= bound) break; … }`
    Endless,
}

#[derive(Clone)]
pub(crate) struct Case {
    /// `None` is `default`.
    pub(crate) labels: Vec<Option<u32>>,
    pub(crate) body: Vec<Statement>,
    pub(crate) falls_through: bool,
}

#[derive(Clone)]
pub(crate) enum Expression {
    Literal(Kind, u32),
    Zero(Type),
    Load(Place),
    /// A constructor call, or for an array or a struct, an initializer list.
    Construct(Type, Vec<Expression>),
    Swizzle(Box<Expression>, Vec<usize>),
    /// The kind is that of the operands.
    Operation(&'static Operator, Kind, Vec<Expression>),
    /// An argument that the callee writes to is a `Load`.
    Call(usize, Vec<Expression>),
}

#[derive(Clone)]
pub(crate) struct Place {
    pub(crate) variable: Variable,
    pub(crate) path: Vec<Step>,
}

#[derive(Clone)]
pub(crate) enum Step {
    Member(usize),
    Index(Expression),
    Lanes(Vec<usize>),
}

impl Program {
    /// How many lanes a value of the type has.
    pub(crate) fn size(&self, of: &Type) -> usize {
        match of {
            Type::Vector(_, lanes) => *lanes,
            Type::Matrix { rows, columns, .. } => rows * columns,
            Type::Array(element, length) => length * self.size(element),
            Type::Struct(index) => self.structs[*index].iter().map(|member| self.size(member)).sum(),
        }
    }

    pub(crate) fn type_of(&self, expression: &Expression) -> Option<Type> {
        Some(match expression {
            Expression::Literal(kind, _) => Type::Vector(*kind, 1),
            Expression::Zero(of) | Expression::Construct(of, _) => of.clone(),
            Expression::Load(place) => {
                let whole = self.variables[place.variable].clone();
                place.path.iter().try_fold(whole, |of, step| self.type_after(&of, step))?
            }
            Expression::Swizzle(vector, lanes) => {
                self.type_after(&self.type_of(vector)?, &Step::Lanes(lanes.clone()))?
            }
            Expression::Call(function, _) => self.functions[*function].result.as_ref()?.0.clone(),
            Expression::Operation(operator, kind, operands) => {
                let lanes = operands.iter().map(|operand| self.width(operand)).max()?;
                match operator.shape {
                    Shape::Same | Shape::Compound(_) | Shape::Select => Type::Vector(*kind, lanes),
                    Shape::To(kind) => Type::Vector(kind, lanes),
                    Shape::Reduce(_) => Type::Vector(*kind, 1),
                }
            }
        })
    }

    pub(crate) fn width(&self, expression: &Expression) -> usize {
        self.type_of(expression).map_or(0, |of| self.size(&of))
    }

    pub(crate) fn type_after(&self, of: &Type, step: &Step) -> Option<Type> {
        match (step, of) {
            (Step::Member(member), Type::Struct(index)) => Some(self.structs[*index][*member].clone()),
            (Step::Lanes(lanes), Type::Vector(kind, _)) => Some(Type::Vector(*kind, lanes.len())),
            (Step::Index(_), _) => of.elements().map(|(element, _)| element),
            _ => None,
        }
    }
}

impl Type {
    /// What `[i]` gives, and how many there are.
    pub(crate) fn elements(&self) -> Option<(Type, usize)> {
        match *self {
            Type::Vector(_, 1) | Type::Struct(_) => None,
            Type::Vector(kind, lanes) => Some((Type::Vector(kind, 1), lanes)),
            Type::Matrix { kind, rows, columns } => Some((Type::Vector(kind, columns), rows)),
            Type::Array(ref element, length) => Some(((**element).clone(), length)),
        }
    }
}

impl Expression {
    pub(crate) fn is_constant(&self) -> bool {
        match self {
            Self::Literal(..) | Self::Zero(_) => true,
            Self::Load(_) | Self::Call(..) => false,
            Self::Swizzle(vector, _) => vector.is_constant(),
            Self::Construct(_, parts) | Self::Operation(_, _, parts) => parts.iter().all(Self::is_constant),
        }
    }
}

impl Place {
    pub(crate) fn whole(variable: Variable) -> Self {
        Self { variable, path: Vec::new() }
    }
}

impl Statement {
    pub(crate) fn is_jump(&self) -> bool {
        matches!(self, Self::Break | Self::Continue | Self::Return(_))
    }
}
