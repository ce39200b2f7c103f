//! Which of a name's functions a call means.
//!
//! Microsoft's compilers don't compare argument by argument, as C++ does. They count the conversions of
//! each [`Kind`] in the whole call, and take the overload that has the fewest of the worst kind.

use prismc_base::{Diagnostic, Span};

use super::expressions::Operand;
use super::scopes::{Callable, OverloadId};
use super::{Checked, Checker};
use crate::Reported;
use crate::intrinsics::Overloads;
use crate::list::List;
use crate::syntax::{Name, TemplateArgument};
use crate::tree::{Direction, FunctionId, Scalar, Type, Variable};

/// A call whose arguments have been checked.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub(super) name: Name,
    pub(super) template: Option<List<TemplateArgument>>,
    pub(super) arguments: &'a [Operand],
    pub(super) span: Span,
}

/// From the mildest to the worst.
#[derive(Clone, Copy)]
enum Kind {
    /// A weak literal as another type than its own, or a shape as another that is as large. Microsoft's
    /// compilers don't count these, and find the call ambiguous.
    Trifle,
    Splat,
    /// To a wider float or a wider integer.
    Promotion,
    Sign,
    /// To a scalar of lower rank.
    Narrowing,
    /// To a scalar of higher rank.
    Widening,
    Truncation,
}

/// A count for each kind, with the worst in the highest bits.
type Cost = u128;

impl Kind {
    const BITS: u32 = 16;

    const fn cost(self) -> Cost {
        1 << (Self::BITS * self as u32)
    }
}

#[derive(Clone, Copy)]
struct Candidate {
    function: FunctionId,
    /// Lower is better. After the cost, a plain function beats a template, and a template a more general one.
    rank: (Cost, usize),
}

const CANDIDATES_SHOWN: usize = 8;

impl Checker<'_> {
    pub(super) fn call_overloaded(
        &mut self,
        head: OverloadId,
        builtin: Option<Overloads>,
        object: Option<Operand>,
        request: Request,
    ) -> Checked<Operand> {
        let (mut best, mut rival, mut next) = (None::<Candidate>, None, Some(head));
        while let Some((callable, rest)) = next.map(|head| self.scopes.split(head)) {
            match (self.candidate(callable, &request)?, best) {
                (Some(new), Some(old)) if new.rank == old.rank => rival = Some(new),
                (Some(new), _) if best.is_none_or(|old| new.rank < old.rank) => {
                    (best, rival) = (Some(new), None)
                }
                _ => {}
            }
            next = rest;
        }
        // To FXC any function that fits hides the intrinsic of its name. To DXC only a method does.
        let is_hiding = |best: Candidate| {
            self.dialect.is_fxc() || self.scopes.scopes[self.signatures[best.function].scope].record.is_some()
        };
        if let Some(builtin) = &builtin
            && !best.is_some_and(is_hiding)
            && self.resolve_builtin(builtin, None, request.arguments).is_some()
        {
            return self.call_builtin(builtin, request);
        }
        match (best, rival) {
            (Some(best), None) => self.call_function(best.function, object, request),
            (Some(best), Some(rival)) => Err(self.ambiguity([rival.function, best.function], &request)),
            (None, _) => Err(self.no_overload(head, builtin, &request)),
        }
    }

    fn candidate(&mut self, callable: Callable, request: &Request) -> Checked<Option<Candidate>> {
        let (function, generality) = match callable {
            Callable::Function(_) if request.template.is_some() => return Ok(None),
            Callable::Function(id) => (id, 0),
            Callable::Template(template) => match self.function_instance(template, request)? {
                Some(instance) => instance,
                None => return Ok(None),
            },
        };
        let parameters = &self.program[self.program[function].written_parameters()];
        let Some((given, omitted)) = parameters.split_at_checked(request.arguments.len()) else {
            return Ok(None);
        };
        let costs = given
            .iter()
            .zip(request.arguments)
            .map(|(&parameter, &argument)| self.parameter_cost(&self.program[parameter], argument));
        let cost = costs
            .sum::<Option<Cost>>()
            .filter(|_| omitted.iter().all(|&parameter| self.program[parameter].initializer.is_some()));
        let cost =
            cost.map(|cost| if self.dialect.is_limited() { cost >> Kind::BITS << Kind::BITS } else { cost });
        Ok(cost.map(|cost| Candidate { function, rank: (cost, generality) }))
    }

    fn parameter_cost(&self, parameter: &Variable, argument: Operand) -> Option<Cost> {
        let (types, ty, direction) = (&self.program.types, parameter.ty, parameter.direction());
        if argument.ty == ty {
            return Some(0);
        }
        if !self.converts(argument, ty) {
            return None;
        }
        let (Some(from), Some(to)) = (types.numeric(argument.ty), types.numeric(ty)) else {
            return Some(match (types.get(argument.ty), types.get(ty)) {
                (Type::Struct(derived), Type::Struct(base) | Type::Interface(base))
                    if self.derives(derived, base) =>
                {
                    let distance = types.lineage(derived).take_while(|&id| id != base).count();
                    Kind::Promotion.cost() * distance as Cost
                }
                _ => Kind::Splat.cost(),
            });
        };
        let shape = match from.shape.count().cmp(&to.shape.count()) {
            std::cmp::Ordering::Equal if from.shape.plain() == to.shape.plain() => 0,
            std::cmp::Ordering::Equal => Kind::Trifle.cost(),
            std::cmp::Ordering::Less if direction == Direction::In || !self.dialect.refuses_as_fxc() => {
                Kind::Splat.cost()
            }
            _ if direction != Direction::In => return None,
            _ => Kind::Truncation.cost(),
        };
        let from_enum =
            if matches!(types.get(argument.ty), Type::Enum { .. }) { Kind::Promotion.cost() } else { 0 };
        Some(shape + from_enum + scalar_cost(from.scalar, to.scalar, argument.is_weak))
    }

    #[cold]
    fn ambiguity(&mut self, functions: [FunctionId; 2], request: &Request) -> Reported {
        let message = format!("the call `{}` is ambiguous", self.call_text(request));
        let mut error = Diagnostic::error(request.name.span, message).with_code(3067);
        for function in functions {
            error = error.with_label(
                self.program[function].span,
                format!("it could be `{}`", self.signature_text(function)),
            );
        }
        self.fail(error.with_help("cast the arguments to the types of one overload"))
    }

    #[cold]
    fn no_overload(&mut self, head: OverloadId, builtin: Option<Overloads>, request: &Request) -> Reported {
        let mut error = self.no_match(request);
        let callables: Vec<_> = self.scopes.overloads(head).collect();
        for &callable in callables.iter().rev().take(CANDIDATES_SHOWN) {
            error = match callable {
                Callable::Function(id) => {
                    let label = format!("`{}` {}", self.signature_text(id), self.mismatch(id, request));
                    error.with_label(self.program[id].span, label)
                }
                Callable::Template(id) => {
                    error.with_label(self.templates.name(id).span, "this template doesn't fit the arguments")
                }
            };
        }
        if callables.len() > CANDIDATES_SHOWN {
            error = error.with_note(format!("and {} more overloads", callables.len() - CANDIDATES_SHOWN));
        }
        let builtins = builtin.iter().flat_map(Overloads::candidates);
        self.fail(
            builtins.fold(error, |error, candidate| error.with_note(format!("built in: `{candidate}`"))),
        )
    }

    pub(super) fn no_match(&self, request: &Request) -> prismc_base::Error {
        Diagnostic::error(
            request.name.span,
            format!("no overload matches the call `{}`", self.call_text(request)),
        )
        .with_code(3013)
    }

    /// Why `function` can't be called.
    fn mismatch(&self, function: FunctionId, request: &Request) -> String {
        let parameters = &self.program[self.program[function].written_parameters()];
        let fails = |(&parameter, &argument)| {
            self.parameter_cost(&self.program.variables[parameter], argument).is_none()
        };
        match parameters.iter().zip(request.arguments).position(fails) {
            _ if request.template.is_some() => "is not a template".into(),
            Some(index) if parameters.len() >= request.arguments.len() => {
                format!(
                    "can't take `{}` as argument {}",
                    self.type_name(request.arguments[index].ty),
                    index + 1
                )
            }
            _ => {
                format!("takes {} argument{}", parameters.len(), if parameters.len() == 1 { "" } else { "s" })
            }
        }
    }

    fn call_text(&self, request: &Request) -> String {
        let types: Vec<_> = request.arguments.iter().map(|argument| self.type_name(argument.ty)).collect();
        format!("{}({})", self.text(request.name.text), types.join(", "))
    }

    fn signature_text(&self, function: FunctionId) -> String {
        let spell = |&parameter| {
            let parameter = &self.program.variables[parameter];
            format!("{}{}", parameter.direction().prefix(), self.type_name(parameter.ty))
        };
        let parameters: Vec<_> =
            self.program[self.program[function].written_parameters()].iter().map(spell).collect();
        format!("{}({})", self.text(self.program[function].name), parameters.join(", "))
    }
}

/// An argument is taken up to the type that it has in common with the parameter, then down from there.
fn scalar_cost(from: Scalar, to: Scalar, is_weak: bool) -> Cost {
    let is_same_class =
        |other: Scalar| (from.is_float(), from.is_integer()) == (other.is_float(), other.is_integer());
    if is_weak && from != to && is_same_class(to) {
        return if to.is_minimum_precision() { Kind::Widening } else { Kind::Trifle }.cost();
    }
    let common = from.common(to);
    let differ_in_sign = |left: Scalar| left.unsigned() == common && !left.is_minimum_precision();
    let is_promoted =
        is_same_class(common) && (from.is_signed() == common.is_signed() || !from.is_minimum_precision());
    let up = match () {
        _ if from == common => 0,
        _ if differ_in_sign(from) => Kind::Sign.cost(),
        _ if is_promoted => Kind::Promotion.cost(),
        _ => Kind::Widening.cost(),
    };
    match () {
        _ if to == common || (is_weak && up != 0) => up,
        _ if differ_in_sign(to) => up + Kind::Sign.cost(),
        _ => up + Kind::Narrowing.cost(),
    }
}
