//! Local rules that replace a new instruction with something simpler.
//!
//! A rule looks at most one step back, and constants of commutative ops are on the right.

use prismc_base::Model;
use smallvec::SmallVec;

use super::Builder;
use crate::fold::{fold, is_undefined_division};
use crate::{Constant, Data, Detail, Effect, Flags, Instruction, Op, Scalar, Storage, Type, Value, Values};

/// FXC multiplies out whole powers up to about here, which gives negative bases a meaning.
const LARGEST_MULTIPLIED_POWER: f64 = 32.0;

impl Builder<'_> {
    pub(super) fn simplify(&mut self, op: Op, ty: Type, operands: &[Value], detail: Detail) -> Option<Value> {
        match (op, detail) {
            (Op::Shuffle, Detail::Lanes(lanes)) => {
                return Some(self.shuffle(operands.iter().copied().zip(lanes)));
            }
            (Op::Load, _) => return self.read_table(ty, operands[0], &operands[1..]),
            (Op::Discard, _) => return (self.known(operands[0]) == Some(0)).then_some(Value::NONE),
            _ if !matches!(op.effect(), Effect::Pure | Effect::Derivative) => return None,
            _ => {}
        }
        if let Some(value) =
            self.fold(op, ty, operands).or_else(|| self.fold_through_select(op, ty, operands))
        {
            return Some(value);
        }
        match *operands {
            [operand] => self.simplify_unary(op, ty, operand),
            [left, right] if ty.scalar.is_float() => self.simplify_float(op, left, right),
            [left, right] => self.simplify_binary(op, ty, left, right),
            [first, second, third] => self.simplify_ternary(op, first, second, third),
            _ => None,
        }
    }

    #[inline]
    fn fold(&mut self, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
        let is_constant = !operands.is_empty() && operands.iter().all(|operand| operand.is_constant());
        is_constant.then(|| self.fold_constants(op, ty, operands))?
    }

    #[inline(never)]
    fn fold_constants(&mut self, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
        let constants: SmallVec<[Constant; 4]> =
            operands.iter().filter_map(|&operand| self.module.constants.get(operand).copied()).collect();
        if self.module.profile.model >= Model(6, 0) && is_undefined_division(op, &constants) {
            return Some(self.zero(ty));
        }
        // Before model 4 an integer is a whole float, which may be too large for its type.
        let is_wide =
            |constant: &Constant| (0..ty.lanes.into()).any(|lane| constant.float(lane) > i32::MAX.into());
        if op == Op::FToS && self.flags.contains(Flags::UNCHECKED) && is_wide(&constants[0]) {
            return None;
        }
        match fold(op, ty, &constants) {
            Some(constant) => Some(self.constant(constant)),
            None if op.signature() == crate::Signature::Integer(2) => None,
            None => self.expand(op, ty, operands),
        }
    }

    /// `op(select(c, a, b), k)` is `select(c, op(a, k), op(b, k))`, where all but `c` are constants.
    /// This undoes the trip from `bool` to a number and back.
    fn fold_through_select(&mut self, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
        let (&first, rest) = operands.split_first()?;
        let &[condition, then, otherwise] = self.function.operands_if(first, Op::Select)? else {
            return None;
        };
        let lanewise = op.is_lanewise() || op == Op::Bitcast && ty.lanes == first.ty().lanes;
        if !lanewise || !rest.iter().chain([&then, &otherwise]).all(|value| value.is_constant()) {
            return None;
        }
        // A neighbouring pixel may take the other arm, and a mark is meant for the condition too.
        if op.effect() == Effect::Derivative || matches!(op, Op::Precise | Op::NonUniform) {
            return None;
        }
        let mut arm = |chosen| {
            self.fold(op, ty, &std::iter::once(chosen).chain(rest.iter().copied()).collect::<Values>())
        };
        let (then, otherwise) = (arm(then)?, arm(otherwise)?);
        Some(self.select(condition, then, otherwise))
    }

    fn read_table(&mut self, ty: Type, root: Value, path: &[Value]) -> Option<Value> {
        let variable = &self.module.variables[root.variable()?];
        let Storage::Table(leaves) = &variable.storage else { return None };
        let table = &self.module.data;
        let (mut data, mut leaf) = (variable.data, 0);
        for &step in path {
            let step = self.known(step)? as usize;
            leaf += match &table[data] {
                Data::Array { length, .. } if step >= *length as usize => return Some(self.zero(ty)),
                Data::Array { element, .. } => step * table.leaves(*element) as usize,
                Data::Struct { members, .. } => {
                    members.iter().take(step).map(|member| table.leaves(member.data) as usize).sum()
                }
                _ => {
                    let vector = *leaves.get(leaf)?;
                    return Some(self.binary(Op::Extract, vector, path[path.len() - 1]));
                }
            };
            data = table.child(data, step as u64)?;
        }
        leaves.get(leaf).copied()
    }

    fn simplify_unary(&mut self, op: Op, ty: Type, operand: Value) -> Option<Value> {
        match op {
            Op::Bitcast | Op::FConvert | Op::SConvert | Op::UConvert | Op::Any | Op::All
                if operand.ty() == ty =>
            {
                return Some(operand);
            }
            Op::Length if operand.ty().lanes == 1 => return Some(self.unary(Op::FAbs, operand)),
            _ => {}
        }
        let inner = *self.function.definition(operand)?;
        let inputs = |builder: &Self| Values::from_slice(builder.function.operands(&inner));
        let ignores_nan = self.inexact && self.flags.contains(Flags::ORDERED);
        let opposite = match (op, inner.op) {
            (Op::Not, Op::Not) | (Op::FNeg, Op::FNeg) | (Op::INeg, Op::INeg) => return Some(inputs(self)[0]),
            (Op::FAbs, Op::FAbs) | (Op::Saturate, Op::Saturate) | (Op::Precise, Op::Precise) => {
                return Some(operand);
            }
            (
                Op::Floor | Op::Ceil | Op::Trunc | Op::Round,
                Op::Floor | Op::Ceil | Op::Trunc | Op::Round | Op::SToF | Op::UToF,
            ) => {
                return Some(operand);
            }
            (Op::FAbs, Op::FNeg) | (Op::Bitcast, Op::Bitcast) | (Op::FToS | Op::FToU, Op::Trunc) => {
                return Some(self.emit(op, ty, &inputs(self), Detail::None));
            }
            (Op::Not, Op::IEq) => Op::INe,
            (Op::Not, Op::INe) => Op::IEq,
            (Op::Not, Op::FEq) => Op::FNe,
            (Op::Not, Op::FNe) => Op::FEq,
            (Op::Not, Op::FLt) if ignores_nan => Op::FGe,
            (Op::Not, Op::FGe) if ignores_nan => Op::FLt,
            (Op::Not, Op::SLt) => Op::SGe,
            (Op::Not, Op::SGe) => Op::SLt,
            (Op::Not, Op::ULt) => Op::UGe,
            (Op::Not, Op::UGe) => Op::ULt,
            _ => return None,
        };
        Some(self.apply(opposite, &inputs(self)))
    }

    fn simplify_float(&mut self, op: Op, left: Value, right: Value) -> Option<Value> {
        match op {
            Op::Dot if left.ty().lanes == 1 => return Some(self.binary(Op::FMul, left, right)),
            Op::Extract => return self.extract_known(left, right),
            Op::FMin | Op::FMax if left == right => return Some(left),
            Op::FMulLegacy if left == right || self.is_ordinary(right) => {
                return Some(self.binary(Op::FMul, left, right));
            }
            _ => {}
        }
        if op == Op::FMul
            && let Some(product) = self.join_factors(left, right)
        {
            return Some(product);
        }
        let number = self.known_float(right)?;
        match op {
            Op::Pow if !self.flags.contains(Flags::UNCHECKED) => self.multiply_out(left, number),
            _ if !self.inexact => None,
            Op::FAdd | Op::FSub if number == 0.0 => Some(left),
            Op::FMul | Op::FMulLegacy | Op::FDiv if number == 1.0 => Some(left),
            Op::FMul | Op::FMulLegacy | Op::FDiv if number == -1.0 => Some(self.unary(Op::FNeg, left)),
            Op::FMul | Op::FMulLegacy | Op::Dot if number == 0.0 => {
                Some(self.zero(if op == Op::Dot { left.ty().with_lanes(1) } else { left.ty() }))
            }
            _ => None,
        }
    }

    /// `x * a * b` is `x * (a * b)`, where both are constants whose product is an ordinary number.
    fn join_factors(&mut self, scaled: Value, factor: Value) -> Option<Value> {
        let &[base, first] = self.function.operands_if(scaled, Op::FMul).filter(|_| self.inexact)? else {
            return None;
        };
        if self.function.definition(scaled)?.flags.contains(Flags::PRECISE)
            || factor.ty().scalar != Scalar::F32
        {
            return None;
        }
        let both = self.fold(Op::FMul, factor.ty(), &[first, factor])?;
        let is_normal = self
            .module
            .constants
            .get(both)?
            .lanes()
            .iter()
            .all(|&bits| f32::from_bits(bits as u32).is_normal());
        is_normal.then(|| self.binary(Op::FMul, base, both))
    }

    /// `base` to a small whole power, by squaring.
    fn multiply_out(&mut self, base: Value, power: f64) -> Option<Value> {
        if power.fract() != 0.0 || !(0.0..=LARGEST_MULTIPLIED_POWER).contains(&power) {
            return None;
        }
        let (mut product, mut square, mut remaining) = (None, base, power as u32);
        while remaining > 0 {
            if remaining & 1 == 1 {
                product = Some(product.map_or(square, |product| self.binary(Op::FMul, product, square)));
            }
            remaining >>= 1;
            if remaining > 0 {
                square = self.binary(Op::FMul, square, square);
            }
        }
        Some(product.unwrap_or_else(|| self.float(base.ty(), 1.0)))
    }

    fn simplify_binary(&mut self, op: Op, ty: Type, left: Value, right: Value) -> Option<Value> {
        use Op::*;
        match op {
            Extract => return self.extract_known(left, right),
            Element => return self.join_elements(left, right),
            And | Or | UMin | UMax | SMin | SMax if left == right => return Some(left),
            ISub | Xor | INe | SLt | ULt if left == right => return Some(self.zero(ty)),
            IEq | SGe | UGe if left == right => return Some(self.bits(ty, 1)),
            _ => {}
        }
        let (bits, scalar) = (self.known(right)?, right.ty().scalar);
        let (zero, ones) = (bits == 0, bits == scalar.ones());
        Some(match op {
            IAdd | ISub | Or | Xor | Shl | UShr | SShr | UMax if zero => left,
            IMul | And | UMin if zero => self.zero(ty),
            ULt | UGe if zero => self.bits(ty, (op == UGe).into()),
            And if ones => left,
            Or if ones => right,
            Xor if ones => self.unary(Not, left),
            IEq | INe if scalar == Scalar::Bool && ones == (op == IEq) => left,
            IEq | INe if scalar == Scalar::Bool => self.unary(Not, left),
            IMul | UDiv | SDiv if bits == 1 => left,
            UDiv if bits.is_power_of_two() => self.with_bits(UShr, left, bits.trailing_zeros().into()),
            URem if bits.is_power_of_two() => self.with_bits(And, left, bits - 1),
            IAdd => {
                let &[base, offset] = self.function.operands_if(left, IAdd)? else { return None };
                self.with_bits(IAdd, base, self.known(offset)?.wrapping_add(bits))
            }
            _ => return None,
        })
    }

    fn simplify_ternary(&mut self, op: Op, first: Value, second: Value, third: Value) -> Option<Value> {
        match op {
            Op::Select => self.simplify_select(first, second, third),
            Op::Insert if first.ty().lanes == 1 => Some(third),
            Op::Insert => {
                let place = self.known(second)?;
                let source = |lane| if u64::from(lane) == place { (third, 0) } else { (first, lane) };
                Some(self.shuffle((0..first.ty().lanes).map(source)))
            }
            Op::FClamp if self.known_float(second)? == 0.0 && self.known_float(third)? == 1.0 => {
                Some(self.unary(Op::Saturate, first))
            }
            _ => None,
        }
    }

    fn simplify_select(&mut self, condition: Value, then: Value, otherwise: Value) -> Option<Value> {
        if let Some(constant) = self.module.constants.get(condition) {
            let mask = constant.lanes().iter().rev().fold(0, |mask, &bit| mask << 1 | bit as u8);
            return Some(self.blend(otherwise, then, mask));
        }
        if then == otherwise || otherwise.is_constant() && self.is_undefined(otherwise) {
            return Some(then);
        }
        if then.is_constant() && self.is_undefined(then) {
            return Some(otherwise);
        }
        let may_invert = |not: &Instruction| not.flags.contains(Flags::ORDERED) && self.target.is_none();
        if let Some(&[opposite]) = self.function.operands_if(condition, Op::Not)
            && !self.function.definition(condition).is_some_and(may_invert)
        {
            return Some(self.select(opposite, otherwise, then));
        }
        match then.ty().scalar {
            Scalar::Bool => match (self.known(then), self.known(otherwise)) {
                (Some(0), Some(1)) => Some(self.unary(Op::Not, condition)),
                (Some(1), _) => Some(self.binary(Op::Or, condition, otherwise)),
                (_, Some(0)) => Some(self.binary(Op::And, condition, then)),
                _ => None,
            },
            Scalar::Handle => {
                let (then, otherwise) = (self.function.resource(then)?, self.function.resource(otherwise)?);
                let indices =
                    then.index.zip(otherwise.index).filter(|_| then.variable == otherwise.variable)?;
                let index = self.select(condition, indices.0, indices.1);
                Some(self.with_flags(Flags::NON_UNIFORM, |builder| {
                    builder.binary(Op::Element, then.variable.into(), index)
                }))
            }
            _ => None,
        }
    }

    fn extract_known(&mut self, vector: Value, index: Value) -> Option<Value> {
        let lanes = vector.ty().lanes;
        let lane = if lanes == 1 { 0 } else { self.known(index)? };
        Some(self.lane(vector, (lane % u64::from(lanes)) as u8))
    }

    /// An element of a part of an array is an element of the array.
    fn join_elements(&mut self, part: Value, index: Value) -> Option<Value> {
        let &[array, first] = self.function.operands_if(part, Op::Element)? else { return None };
        let flags = self.function.definition(part)?.flags;
        let index = self.binary(Op::IAdd, first, index);
        Some(self.with_flags(flags, |builder| builder.binary(Op::Element, array, index)))
    }

    /// Whether it is a constant without a zero, an infinity or a NaN.
    fn is_ordinary(&self, value: Value) -> bool {
        let constant = self.module.constants.get(value);
        constant
            .is_some_and(|constant| (0..constant.lanes().len()).all(|lane| constant.float(lane).is_normal()))
    }

    fn known_float(&self, value: Value) -> Option<f64> {
        let constant = self.module.constants.get(value)?;
        (constant.ty.scalar.is_float() && constant.splat().is_some()).then(|| constant.float(0))
    }
}
