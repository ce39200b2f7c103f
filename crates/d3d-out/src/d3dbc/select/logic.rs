//! Comparisons, selects and `bool`s. A pixel shader has `cmp`, which chooses by the sign of a number. A
//! vertex shader has `slt` and `sge`, which give 0 or 1, and chooses by multiplying.

use prismc_d3d::d3dbc::Opcode;
use prismc_ir::{Flags, Instruction, Op, Scalar, Value};

use super::{Selector, filled, is_all};
use crate::machine::{Reading, Source, Vector};

impl Selector<'_> {
    pub(super) fn logic(&mut self, instruction: &Instruction, sources: &[Source]) -> Option<Vector> {
        use Op::*;
        let is_of_bools = self.function.operands(instruction)[0].ty().scalar == Scalar::Bool;
        let result = match (instruction.op, sources) {
            (FGe | SGe | UGe, &[a, b]) => self.at_least(a, b),
            (FLt | SLt | ULt, &[a, b]) => self.below(a, b),
            (FNe, &[x, _]) if instruction.flags.contains(Flags::UNCHECKED) => x,
            (FEq | IEq, &[a, b]) => self.equal(a, b),
            (FNe | INe | Xor, &[a, b]) if is_of_bools || instruction.op != Xor => {
                let equal = self.equal(a, b);
                self.not(equal)
            }
            (IsInf, &[x]) => {
                let inverse = self.reciprocal(x);
                self.equal(inverse, filled(x, 0.0))
            }
            (FSign, &[x]) if self.limits.is_pixel() => {
                let otherwise = self.cmp(x, filled(x, 0.0), filled(x, -1.0));
                self.cmp(x.negated(), otherwise, filled(x, 1.0))
            }
            (FSign, &[x]) => {
                let (positive, negative) = (self.below(x.negated(), x), self.below(x, x.negated()));
                self.add(positive, negative.negated())
            }
            (Not, &[x]) if is_of_bools => self.not(x),
            (And, &[a, b]) if is_of_bools => self.select(a, b, filled(a, 0.0)),
            (Or, &[a, b]) if is_of_bools && self.limits.is_pixel() => self.select(a, filled(a, 1.0), b),
            (Or, &[a, b]) if is_of_bools => self.apply(Opcode::Max, &[a, b]),
            (Select, &[condition, then, otherwise]) => self.select(condition, then, otherwise),
            _ => return None,
        };
        Some(self.code.value_of(result))
    }

    /// `then` where `test` isn't negative. A test that was itself chosen from literals is looked through.
    fn cmp(&mut self, test: Source, then: Source, otherwise: Source) -> Source {
        let passes = |arm: Source| {
            let outcome = |wanted| {
                arm.lanes.all_literals(|bits| {
                    (f32::from_bits(test.modifier.apply(arm.modifier.apply(bits))) >= 0.0) == wanted
                })
            };
            [true, false].into_iter().find(|&wanted| outcome(wanted))
        };
        if let Some([inner, first, second]) = self.code.sources_of(test.lanes, Opcode::Cmp.into(), true)
            && let Some(outcomes) = passes(first).zip(passes(second))
        {
            let [first, second] =
                [outcomes.0, outcomes.1].map(|passes| if passes { then } else { otherwise });
            return self.apply(Opcode::Cmp, &[inner, first, second]);
        }
        self.apply(Opcode::Cmp, &[test, then, otherwise])
    }

    pub(super) fn at_least(&mut self, a: Source, b: Source) -> Source {
        if !self.limits.is_pixel() {
            return self.apply(Opcode::Sge, &[a, b]);
        }
        let difference = self.difference(a, b);
        self.cmp(difference, filled(a, 1.0), filled(a, 0.0))
    }

    fn below(&mut self, a: Source, b: Source) -> Source {
        let opposite = self.at_least(a, b);
        self.not(opposite)
    }

    fn equal(&mut self, a: Source, b: Source) -> Source {
        let difference = self.difference(a, b);
        let is_chosen = self.code.sources_of(difference.lanes, Opcode::Cmp.into(), true);
        let magnitude = match is_chosen {
            // A choice between 0 and a positive literal is its own magnitude.
            Some([_, first, second])
                if [first, second].iter().all(|arm| arm.lanes.all_literals(|bits| bits >> 31 == 0)) =>
            {
                difference.lanes.into()
            }
            _ if self.limits.model() < 3 => self.multiply(difference, difference),
            _ => self.absolute(difference),
        };
        self.at_least(magnitude.negated(), if self.limits.is_pixel() { filled(a, 0.0) } else { magnitude })
    }

    /// A product isn't fused into it where it may be compared with itself, rounded.
    fn difference(&mut self, a: Source, b: Source) -> Source {
        match (is_all(a, 0.0), is_all(b, 0.0)) {
            (_, true) => a,
            (true, _) => b.negated(),
            _ if a.lanes.all_literals(|_| true) || b.lanes.all_literals(|_| true) => self.add(a, b.negated()),
            _ => self.apply(Opcode::Add, &[a, b.negated()]),
        }
    }

    pub(super) fn not(&mut self, x: Source) -> Source {
        if self.limits.is_pixel() {
            return self.select(x, filled(x, 0.0), filled(x, 1.0));
        }
        for (opcode, opposite) in [(Opcode::Slt, Opcode::Sge), (Opcode::Sge, Opcode::Slt)] {
            if let Some(sources) = self.code.sources_of::<2>(x.lanes, opcode.into(), true) {
                return self.apply(opposite, &sources);
            }
        }
        self.apply(Opcode::Add, &[x.negated(), filled(x, 1.0)])
    }

    /// In a vertex shader each arm is multiplied by 0 or 1, which keeps the chosen one exact.
    pub(super) fn select(&mut self, condition: Source, then: Source, otherwise: Source) -> Source {
        if is_all(then, 1.0) && is_all(otherwise, 0.0) {
            return condition;
        }
        if then == otherwise {
            return then;
        }
        if self.limits.is_pixel() {
            return self.cmp(condition.negated(), otherwise, then);
        }
        let is_whole = |arm: Source| {
            arm.lanes.all_literals(|bits| {
                (f32::from_bits(bits) * 256.0).fract() == 0.0 && f32::from_bits(bits).abs() < 4096.0
            })
        };
        if is_whole(then) && is_whole(otherwise) {
            let span = self.apply(Opcode::Add, &[then, otherwise.negated()]);
            return self.multiply_add(condition, span, otherwise);
        }
        let opposite = self.not(condition);
        let rest = if is_all(otherwise, 0.0) { otherwise } else { self.multiply(opposite, otherwise) };
        if is_all(then, 0.0) { rest } else { self.multiply_add(condition, then, rest) }
    }

    /// `magnitude`, negated where `sign` is negative.
    pub(super) fn with_sign_of(&mut self, sign: Source, magnitude: Source) -> Source {
        if self.limits.is_pixel() {
            return self.cmp(sign, magnitude, magnitude.negated());
        }
        let is_positive = self.at_least(sign, sign.negated());
        let factor = self.select(is_positive, filled(sign, 1.0), filled(sign, -1.0));
        self.multiply(magnitude, factor)
    }

    /// `Any` or `All`.
    pub(super) fn vote(&mut self, op: Op, truths: Source) -> Source {
        let count = self.dot(truths, truths);
        self.at_least(count, filled(count, if op == Op::All { truths.lanes.len() as f32 } else { 1.0 }))
    }

    /// `texkill` takes four lanes, and kills if one is negative.
    pub(super) fn discard(&mut self, condition: Value) {
        let truths = self.function.operands_if(condition, Op::Any).map_or(condition, |operands| operands[0]);
        let truths = self.source(truths, 0xf);
        let mut signs = match self.code.sources_of(truths.lanes, Opcode::Cmp.into(), true) {
            Some([test, first, second]) if is_all(first, 0.0) && is_all(second, 1.0) => test,
            _ => self.select(truths, filled(truths, -1.0), filled(truths, 0.0)),
        };
        for predicate in self.flow.predicates.clone() {
            signs = self.select(signs.lanes.map(|_| predicate).into(), signs, filled(signs, 0.0));
        }
        let last = signs.lanes.len() - 1;
        let signs = self.code.value_of(signs).pick(&[0, 1, 2, 3].map(|lane| last.min(lane)));
        let signs = self.code.repeat(signs);
        self.code.effect(Opcode::TexKill.into(), &[Source::from(signs).read(Reading::Whole)]);
    }
}
