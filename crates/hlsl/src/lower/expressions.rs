//! Expressions, as values and as places.

use prismc_base::{Diagnostic, Result};
use prismc_ir::{Flags, Hint, Op, Value, Values};

use super::anatomy::value_type;
use super::conversions::Components;
use super::places::{Kind, Place, pick};
use super::survey::root;
use super::{Lowering, intrinsics};
use crate::tree::{
    BinaryOperator, Expression, ExpressionId, ExpressionKind, List, Modified, ObjectKind, Reshape, Shape,
    TypeId, VariableId,
};

impl Lowering<'_> {
    /// The leaves of an expression's value.
    pub(super) fn evaluate(&mut self, id: ExpressionId) -> Result<Values> {
        let expression = &self.program[id];
        let outer = (self.builder.position, self.builder.flags);
        (self.builder.position, self.builder.flags) = (expression.span.start, self.flags_of(expression));
        self.budget.spend(1, expression.span)?;
        self.depth += 1;
        let leaves = self.compute(id, expression)?;
        self.depth -= 1;
        (self.builder.position, self.builder.flags) = outer;
        Ok(leaves)
    }

    /// The value of a scalar, a vector or an object.
    pub(super) fn leaf(&mut self, id: ExpressionId) -> Result<Value> {
        Ok(self.evaluate(id)?[0])
    }

    /// Evaluates an expression for its effects alone.
    pub(super) fn run(&mut self, id: ExpressionId) -> Result<()> {
        match self.program[id].kind {
            ExpressionKind::Assign { target, value } if let Some(operand) = self.repeated_scalar(value) => {
                let (scalar, place) = self.sides(target, operand)?;
                self.fill(&place, scalar[0], self.scalar(self.program[operand].ty))
            }
            _ => self.evaluate(id).map(drop),
        }
    }

    /// The number that a cast repeats over an array or a struct.
    pub(super) fn repeated_scalar(&self, id: ExpressionId) -> Option<ExpressionId> {
        let (program, types) = (self.program, &self.program.types);
        let ExpressionKind::Convert { operand, reshape: Reshape::Splat } = program[id].kind else {
            return None;
        };
        (types.numeric(program[id].ty).is_none() && types.numeric(program[operand].ty).is_some())
            .then_some(operand)
    }

    fn flags_of(&self, expression: &Expression) -> Flags {
        use ExpressionKind::*;
        let computes =
            matches!(expression.kind, Unary { .. } | Binary { .. } | Modify { .. } | Intrinsic { .. });
        let numeric = self.program.types.numeric(expression.ty).filter(|_| computes);
        match numeric.is_some_and(|numeric| numeric.scalar.is_minimum_precision()) {
            true => self.plain_flags() | Flags::RELAXED,
            false => self.plain_flags(),
        }
    }

    /// Each arm is one call, which keeps this frame small where expressions nest.
    fn compute(&mut self, id: ExpressionId, expression: &Expression) -> Result<Values> {
        use ExpressionKind::*;
        let ty = expression.ty;
        match expression.kind {
            Constant(constant) => Ok([self.constant(value_type(self.scalar(ty), 1), &[constant])][..].into()),
            Effect => self.undefined(ty),
            Index { base, index } if self.is_vector(self.program[base].ty) => self.lane(base, index, ty),
            Variable(_) | Field { .. } | Bits { .. } | Index { .. } | Contents(_) => self.read_expression(id),
            Heap(index) => self.leaf(index).and_then(|index| self.heap_element(ty, index)),
            Swizzle { base, components } => self.swizzle(base, components, ty),
            Convert { operand, reshape: Reshape::Interface } => self.refer_to(operand, ty),
            Convert { operand, .. } => self.evaluate_as(operand, ty),
            Construct(operands) => self.construct(operands, ty),
            Unary { operator, operand } => {
                self.evaluate(operand).map(|value| self.unary(operator, ty, &value))
            }
            Binary { operator, left, right } => self.operate(operator, left, right),
            Select { condition, accept, reject } => self.select(condition, accept, reject),
            Conditional { condition, accept, reject } => self.conditional(condition, [accept, reject], ty),
            Assign { target, value } => self.assign(target, value),
            Modify { operator, target, value, result } => self.modify(operator, target, value, result, ty),
            Chain(elements) => self.chain(elements),
            Previous => Ok(std::mem::take(&mut self.previous)),
            Call { function, arguments } => self.call(function, &self.program[arguments]),
            Intrinsic { intrinsic, arguments } => {
                intrinsics::call(self, expression, intrinsic, &self.program[arguments])
            }
        }
    }

    /// Where an expression lies. One that is no place is evaluated.
    pub(super) fn place(&mut self, id: ExpressionId) -> Result<Place> {
        let Expression { kind, ty, .. } = self.program[id];
        self.depth += 1;
        let place = match kind {
            ExpressionKind::Variable(variable) => self.variable(variable),
            ExpressionKind::Field { base, index } => {
                self.place(base).map(|base| self.field(&base, index as usize))
            }
            ExpressionKind::Bits { base, offset, width } => self.place(base).map(|base| {
                let is_whole = u32::from(width) == self.scalar(base.ty).bits();
                if is_whole {
                    base.components(ty, [0])
                } else {
                    Place::new(ty, Kind::Bits { base: Box::new(base), offset, width })
                }
            }),
            ExpressionKind::Index { base, index } => self.index(base, index, ty),
            ExpressionKind::Contents(buffer) => {
                self.leaf(buffer).map(|buffer| Place::memory(ty, buffer, true))
            }
            ExpressionKind::Swizzle { base, components } => self.place(base).map(|base| {
                let shape = self.numeric(base.ty).shape;
                base.components(ty, components.map(|component| pick(shape, component)))
            }),
            ExpressionKind::Convert { operand, .. } => {
                self.place(operand).and_then(|base| self.cast(base, ty))
            }
            _ => self.evaluate(id).map(|leaves| Place::new(ty, Kind::Value(leaves))),
        };
        self.depth -= 1;
        place
    }

    fn read_expression(&mut self, id: ExpressionId) -> Result<Values> {
        let place = self.place(id)?;
        if let Kind::Value(leaves) = place.kind { Ok(leaves) } else { self.read(&place) }
    }

    /// FXC's interface refers to its object. Ours holds a copy, which mustn't grow stale.
    #[cold]
    fn refer_to(&mut self, object: ExpressionId, interface: TypeId) -> Result<Values> {
        // An interface that is assigned in a loop lives on into the next trip.
        let looping =
            self.jumps.looping.filter(|_| self.survey.assigns_interface(self.program, Some(object)));
        let may_change = |&variable: &VariableId| match self.is_local(Some(variable)) {
            true => self.survey.is_written_after(variable, looping.unwrap_or(object)),
            false => self.survey.is_written(variable),
        };
        if root(self.program, object).as_ref().is_some_and(may_change) {
            let message = "an object that may change can't be kept in an interface";
            return Err(Diagnostic::unsupported(self.program[object].span, message));
        }
        self.evaluate_as(object, interface)
    }

    pub(super) fn evaluate_as(&mut self, id: ExpressionId, ty: TypeId) -> Result<Values> {
        let leaves = self.evaluate(id)?;
        self.convert(&leaves, self.program[id].ty, ty)
    }

    fn is_vector(&self, ty: TypeId) -> bool {
        self.program.types.numeric(ty).is_some_and(|numeric| !numeric.shape.is_matrix())
    }

    fn index(&mut self, base: ExpressionId, index: ExpressionId, ty: TypeId) -> Result<Place> {
        let object = self.program[base].ty;
        let Some(kind) = self.program.types.object(object).map(|object| object.kind) else {
            let (base, index) = self.base_and_index(base, index, Self::place)?;
            return self.element(&base, index);
        };
        let (handle, index) = (self.leaf(base)?, self.leaf(index)?);
        Ok(match kind {
            ObjectKind::Texture(..) => {
                Place::new(ty, Kind::Texel { image: handle, object, coordinate: index })
            }
            _ => Place::buffer_element(ty, handle, index),
        })
    }

    /// FXC evaluates the index first, and DXC the base.
    fn base_and_index<T>(
        &mut self,
        base: ExpressionId,
        index: ExpressionId,
        lower: fn(&mut Self, ExpressionId) -> Result<T>,
    ) -> Result<(T, Value)> {
        if !self.dialect.is_fxc() {
            return Ok((lower(self, base)?, self.leaf(index)?));
        }
        let index = self.leaf(index)?;
        Ok((lower(self, base)?, index))
    }

    fn lane(&mut self, base: ExpressionId, index: ExpressionId, ty: TypeId) -> Result<Values> {
        let (vector, index) = self.base_and_index(base, index, Self::leaf)?;
        if self.builder.known(index).is_some_and(|lane| lane >= vector.ty().lanes.into()) {
            return self.past_the_end(ty);
        }
        Ok([self.builder.binary(Op::Extract, vector, index)][..].into())
    }

    fn swizzle(&mut self, base: ExpressionId, components: [u8; 4], ty: TypeId) -> Result<Values> {
        let rows = self.evaluate(base)?;
        let (from, to): (Shape, Shape) = (self.numeric(self.program[base].ty).shape, self.numeric(ty).shape);
        let picks = components[..to.count().into()].iter().map(|&component| pick(from, component));
        Ok([self.builder.shuffle(picks.map(|pick| (rows[usize::from(pick / 4)], pick % 4)))][..].into())
    }

    fn construct(&mut self, operands: List<ExpressionId>, ty: TypeId) -> Result<Values> {
        let mut components = Box::new(Components::new());
        for &operand in &self.program[operands] {
            let leaves = self.evaluate(operand)?;
            self.add_components(&leaves, self.program[operand].ty, &mut components);
        }
        self.assemble(components.iter().copied(), ty)
    }

    fn operate(
        &mut self,
        operator: BinaryOperator,
        left: ExpressionId,
        right: ExpressionId,
    ) -> Result<Values> {
        let ty = self.program[left].ty;
        let (left, right) = (self.evaluate(left)?, self.evaluate(right)?);
        Ok(self.binary(operator, ty, &left, &right))
    }

    fn select(
        &mut self,
        condition: ExpressionId,
        accept: ExpressionId,
        reject: ExpressionId,
    ) -> Result<Values> {
        let (conditions, accept, reject) =
            (self.evaluate(condition)?, self.evaluate(accept)?, self.evaluate(reject)?);
        let choose = |((&condition, &accept), reject): ((&Value, &Value), Value)| match accept.is_present() {
            true if reject.is_present() => self.builder.select(condition, accept, reject),
            true => accept,
            false => reject,
        };
        Ok(conditions.iter().cycle().zip(&accept).zip(reject).map(choose).collect())
    }

    fn conditional(
        &mut self,
        condition: ExpressionId,
        arms: [ExpressionId; 2],
        ty: TypeId,
    ) -> Result<Values> {
        let condition = self.leaf(condition)?;
        if let Some(truth) = self.builder.known(condition) {
            return self.evaluate(arms[usize::from(truth == 0)]);
        }
        let label = self.builder.begin_if(condition, Hint::None);
        let accepted = self.evaluate(arms[0])?;
        self.builder.exit(label, &accepted);
        self.builder.begin_else();
        let rejected = self.evaluate(arms[1])?;
        self.builder.exit(label, &rejected);
        self.builder.end();
        self.results(ty)
    }

    /// Receives a value from the construct or the call that has just ended.
    pub(super) fn results(&mut self, ty: TypeId) -> Result<Values> {
        Ok(self.leaves(ty)?.iter().map(|leaf| self.builder.result(leaf.ty())).collect())
    }

    fn assign(&mut self, target: ExpressionId, value: ExpressionId) -> Result<Values> {
        let (leaves, place) = self.sides(target, value)?;
        self.write_and_keep(&place, leaves)
    }

    #[inline]
    fn sides(&mut self, target: ExpressionId, value: ExpressionId) -> Result<(Values, Place)> {
        if self.is_target_first(target, value) {
            let place = self.place(target)?;
            return Ok((self.evaluate(value)?, place));
        }
        Ok((self.evaluate(value)?, self.place(target)?))
    }

    /// Returns what the place holds afterwards.
    fn write_and_keep(&mut self, place: &Place, leaves: Values) -> Result<Values> {
        self.write(place, &leaves)?;
        Ok(match place.kind {
            Kind::Bits { width, .. } => [self.extract_bits(leaves[0], place.ty, 0, width)][..].into(),
            _ => leaves,
        })
    }

    fn modify(
        &mut self,
        operator: BinaryOperator,
        target: ExpressionId,
        value: ExpressionId,
        result: Modified,
        ty: TypeId,
    ) -> Result<Values> {
        let operation = self.program[value].ty;
        let (right, place) = (self.evaluate(value)?, self.place(target)?);
        let old = self.read(&place)?;
        let left = self.convert(&old, place.ty, operation)?;
        let new = self.binary(operator, operation, &left, &right);
        let new = self.convert(&new, operation, place.ty)?;
        let new = self.write_and_keep(&place, new)?;
        self.convert(if result == Modified::Old { &old } else { &new }, place.ty, ty)
    }

    fn chain(&mut self, elements: List<ExpressionId>) -> Result<Values> {
        let [first, rest @ ..] = &self.program[elements] else { unreachable!("a chain has elements") };
        // The first element may use the value that precedes the whole chain. If not, that is still to be used.
        let mut last = self.evaluate(*first)?;
        let outer = std::mem::take(&mut self.previous);
        for &element in rest {
            self.previous = last;
            last = self.evaluate(element)?;
        }
        self.previous = outer;
        Ok(last)
    }
}
