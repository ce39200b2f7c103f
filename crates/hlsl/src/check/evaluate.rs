//! The values of constant expressions, for array lengths, labels, attributes and default values.

use std::cell::Cell;

use prismc_base::Diagnostic;
use smallvec::{SmallVec, smallvec};

use super::{Checked, Checker, fold};
use crate::limits::EXPANSION;
use crate::list::List;
use crate::tree::{
    Argument, BinaryOperator, Constant, Expression, ExpressionId, ExpressionKind, IntrinsicId, Modifiers,
    Program, Reshape, Scalar, Storage, Type, TypeId, Variable, VariableId,
};
use crate::{Dialect, intrinsics, syntax};

/// The components of a value.
pub(super) type Constants = SmallVec<[Constant; 4]>;

/// A cast that repeats a number more often than this is left to lowering, which fills memory with it.
const LONGEST_SPLAT: usize = 4096;

impl Checker<'_> {
    pub(super) fn evaluate(&self, id: ExpressionId) -> Option<Constants> {
        self.evaluator(false).value(id)
    }

    /// In an attribute FXC takes any `static` variable for its first value.
    pub(super) fn evaluate_attribute(&self, id: ExpressionId) -> Option<Constant> {
        self.evaluator(self.dialect.is_fxc()).value(id)?.first().copied()
    }

    pub(super) fn constant_value(&self, id: VariableId) -> Option<List<Constant>> {
        self.evaluator(false).variable(id)
    }

    /// The value of `written`, which is `what`.
    pub(super) fn integer_constant(&mut self, written: syntax::ExpressionId, what: &str) -> Checked<i64> {
        let (operand, span) = (self.expression(written)?, self.syntax[written].span);
        let Some(numeric) =
            self.program.types.numeric(operand.ty).filter(|numeric| numeric.shape.count() == 1)
        else {
            return Err(self.error(
                3058,
                span,
                format!("{what} must be an integer, not `{}`", self.type_name(operand.ty)),
            ));
        };
        self.refuse_if(
            numeric.scalar.is_float() && self.dialect.refuses_as_dxc(),
            3058,
            span,
            "this must be an integer",
        )?;
        if let Some(value) = self.evaluate(operand.id) {
            return Ok(value[0].integer());
        }
        let mut error = Diagnostic::error(span, format!("{what} must be a constant")).with_code(3058);
        if let ExpressionKind::Variable(id) = self.program[operand.id].kind {
            let Variable { storage, span, .. } = self.program[id];
            error = error.with_label(span, "this is its declaration");
            if matches!(storage, Storage::Uniform(_) | Storage::Static) {
                error = error.with_help("a global is a constant only if it is `static const`");
            }
        }
        Err(self.fail(error))
    }

    fn evaluator(&self, reads_statics: bool) -> Evaluator<'_> {
        Evaluator {
            program: &self.program,
            dialect: &self.dialect,
            unpaid: &self.unpaid,
            reads_statics,
            previous: Constants::new(),
        }
    }
}

struct Evaluator<'a> {
    program: &'a Program,
    dialect: &'a Dialect,
    unpaid: &'a Cell<usize>,
    reads_statics: bool,
    previous: Constants,
}

impl Evaluator<'_> {
    fn value(&mut self, id: ExpressionId) -> Option<Constants> {
        use ExpressionKind::*;
        let Expression { kind, ty, .. } = self.program[id];
        let value = match kind {
            Constant(constant) => Some(smallvec![constant]),
            Variable(_) | Field { .. } | Index { .. } => self.part(id, 0, self.program.types.components(ty)),
            Swizzle { base, components } => {
                let whole = self.value(base)?;
                Some(
                    components[..self.program.types.components(ty)]
                        .iter()
                        .map(|&index| whole[usize::from(index)])
                        .collect(),
                )
            }
            Convert { operand, reshape } => self.convert(operand, reshape, ty),
            Construct(operands) => self.construct(&self.program[operands], ty),
            Unary { operator, operand } => {
                let scalar = self.scalar(ty)?;
                Some(
                    self.value(operand)?
                        .iter()
                        .map(|&value| fold::kept(fold::unary(operator, value), scalar, self.dialect))
                        .collect(),
                )
            }
            Binary { operator, left, right } => self.binary(operator, left, right, ty),
            Select { condition, accept, reject } => self.select(condition, accept, reject),
            Conditional { condition, accept, reject } => {
                let is_accepted = self.value(condition)?[0].is_true();
                self.value(if is_accepted { accept } else { reject })
            }
            Chain(elements) => {
                for &element in &self.program[elements] {
                    self.previous = self.value(element)?;
                }
                Some(std::mem::take(&mut self.previous))
            }
            Previous => Some(std::mem::take(&mut self.previous)),
            Intrinsic { intrinsic, arguments } => self.intrinsic(intrinsic, &self.program[arguments], ty),
            Effect | Bits { .. } | Contents(_) | Heap(_) | Assign { .. } | Modify { .. } | Call { .. } => {
                None
            }
        }?;
        self.unpaid.update(|unpaid| unpaid + value.len());
        (self.unpaid.get() <= EXPANSION.maximum).then_some(value)
    }

    fn variable(&self, id: VariableId) -> Option<List<Constant>> {
        let Variable { storage, modifiers, value, .. } = self.program[id];
        let is_constant = modifiers.contains(Modifiers::CONST) || self.reads_statics;
        value.filter(|_| is_constant && matches!(storage, Storage::Static | Storage::Local))
    }

    /// `count` components from the one at `first`, without copying the rest of a table.
    fn part(&mut self, id: ExpressionId, first: usize, count: usize) -> Option<Constants> {
        let (Expression { kind, ty, .. }, types) = (self.program[id], &self.program.types);
        match kind {
            ExpressionKind::Variable(id) => {
                self.program[self.variable(id)?].get(first..first + count).map(Constants::from)
            }
            ExpressionKind::Field { base, index } => {
                let Type::Struct(owner) = types.get(self.program[base].ty) else { return None };
                let before: usize = types[owner].fields[..index as usize]
                    .iter()
                    .map(|field| types.components(field.ty))
                    .sum();
                self.part(base, before + first, count)
            }
            ExpressionKind::Index { base, index } => {
                let previous = std::mem::take(&mut self.previous);
                let index = u32::try_from(self.value(index)?[0].integer()).ok()? as usize;
                self.previous = previous;
                let start = index * types.components(ty) + first;
                (start + count <= types.components(self.program[base].ty))
                    .then(|| self.part(base, start, count))?
            }
            _ => self.value(id)?.get(first..first + count).map(Constants::from),
        }
    }

    fn scalar(&self, ty: TypeId) -> Option<Scalar> {
        self.program.types.numeric(ty).map(|numeric| numeric.scalar)
    }

    /// The components of `id`, each with its scalar type.
    fn typed(&mut self, id: ExpressionId, components: &mut Vec<(Constant, Scalar)>) -> Option<()> {
        for (value, ty) in self.value(id)?.into_iter().zip(self.program.types.flatten(self.program[id].ty)) {
            components.push((value, self.scalar(ty)?));
        }
        Some(())
    }

    fn assemble(
        &self,
        components: impl Iterator<Item = (Constant, Scalar)>,
        ty: TypeId,
    ) -> Option<Constants> {
        let convert = |((value, from), to)| Some(fold::convert(value, from, self.scalar(to)?, self.dialect));
        components.zip(self.program.types.flatten(ty)).map(convert).collect()
    }

    fn convert(&mut self, operand: ExpressionId, reshape: Reshape, ty: TypeId) -> Option<Constants> {
        let (types, mut components) = (&self.program.types, Vec::new());
        self.typed(operand, &mut components)?;
        match reshape {
            Reshape::Prefix => self.assemble(components.into_iter(), ty),
            Reshape::Splat if types.components(ty) <= LONGEST_SPLAT => {
                self.assemble(components.into_iter().cycle(), ty)
            }
            Reshape::Submatrix => {
                let [from, to] = [self.program[operand].ty, ty]
                    .map(|ty| types.numeric(ty).map_or(1, |matrix| matrix.shape.columns().into()));
                self.assemble(components.chunks(from).flat_map(|row| &row[..to]).copied(), ty)
            }
            _ => None,
        }
    }

    fn construct(&mut self, operands: &[ExpressionId], ty: TypeId) -> Option<Constants> {
        let mut components = Vec::with_capacity(operands.len());
        for &operand in operands {
            match self.program[operand] {
                Expression { kind: ExpressionKind::Constant(value), ty, .. } => {
                    components.push((value, self.scalar(ty)?))
                }
                _ => self.typed(operand, &mut components)?,
            }
        }
        self.assemble(components.into_iter(), ty)
    }

    fn binary(
        &mut self,
        operator: BinaryOperator,
        left: ExpressionId,
        right: ExpressionId,
        ty: TypeId,
    ) -> Option<Constants> {
        let (scalar, result) = (self.scalar(self.program[left].ty)?, self.scalar(ty)?);
        let pairs = self.value(left)?.into_iter().zip(self.value(right)?);
        pairs
            .map(|(left, right)| {
                Some(fold::kept(
                    fold::binary(operator, scalar, left, right, self.dialect)?,
                    result,
                    self.dialect,
                ))
            })
            .collect()
    }

    fn select(
        &mut self,
        condition: ExpressionId,
        accept: ExpressionId,
        reject: ExpressionId,
    ) -> Option<Constants> {
        let (conditions, pairs) =
            (self.value(condition)?, self.value(accept)?.into_iter().zip(self.value(reject)?));
        Some(
            pairs
                .zip(conditions.iter().cycle())
                .map(|(pair, truth)| if truth.is_true() { pair.0 } else { pair.1 })
                .collect(),
        )
    }

    fn intrinsic(&mut self, intrinsic: IntrinsicId, arguments: &[Argument], ty: TypeId) -> Option<Constants> {
        let types = &self.program.types;
        let values = arguments
            .iter()
            .map(|argument| Some((types.numeric(argument.passed)?, self.value(argument.value)?)));
        let values: Vec<_> = values.collect::<Option<_>>()?;
        let borrowed: Vec<_> = values.iter().map(|(numeric, value)| (*numeric, &value[..])).collect();
        intrinsics::fold(intrinsic, &borrowed, types.numeric(ty)?)
    }
}
