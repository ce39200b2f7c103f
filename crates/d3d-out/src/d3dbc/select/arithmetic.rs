//! Arithmetic on floats.

use std::f32::consts::{PI, TAU};

use arrayvec::ArrayVec;
use prismc_d3d::d3dbc::{Opcode, Register};
use prismc_ir::{Op, Value};

use super::{Selector, filled, is_all};
use crate::machine::{Kind, Lane, Modifier, Reading, Source, Vector};
use crate::products;

/// `cos(2πt)` on [-1/2, 1/2] in powers of `t * t`, the highest first. It is exact at zero and at the ends,
/// and never off by more than 2e-6.
const COSINE: [f32; 6] = [-21.071_106, 58.815_994, -85.284_39, 64.930_66, -19.739_08, 1.0];

impl Selector<'_> {
    /// None for an op that isn't one of these, or that the profile lacks.
    pub(super) fn arithmetic(&mut self, op: Op, sources: &[Source]) -> Option<Vector> {
        use Op::*;
        let result = match (op, sources) {
            (FNeg | INeg, &[x]) => x.negated(),
            (FAbs | IAbs, &[x]) => self.absolute(x),
            (Saturate, &[x]) if self.limits.is_pixel() || self.limits.model() == 3 => {
                self.code.saturate(x).into()
            }
            (Saturate, &[x]) => {
                let raised = self.apply(Opcode::Max, &[x, filled(x, 0.0)]);
                self.apply(Opcode::Min, &[raised, filled(x, 1.0)])
            }
            (Fract, &[x]) => self.fraction(x),
            (Floor, &[x]) => self.floor(x),
            (Ceil, &[x]) => {
                let missing = self.fraction(x.negated());
                self.apply(Opcode::Add, &[x, missing])
            }
            (Trunc, &[x]) => self.truncate(x),
            // As in FXC, halves go up.
            (Round, &[x]) => {
                let raised = self.add(x, filled(x, 0.5));
                self.floor(raised)
            }
            (Rcp, &[x]) => self.reciprocal(x),
            (Rsqrt, &[x]) => self.apply(Opcode::Rsq, &[x]),
            (Sqrt, &[x]) => {
                let inverse = self.apply(Opcode::Rsq, &[x]);
                self.apply(Opcode::Rcp, &[inverse])
            }
            (Exp2, &[x]) => self.apply(Opcode::Exp, &[x]),
            (Log2, &[x]) => self.apply(Opcode::Log, &[x]),
            (Sin | Cos, &[x]) => self.wave(op, x),
            (Ddx, &[x]) if self.limits.has_derivatives => self.apply(Opcode::Dsx, &[x]),
            (Ddy, &[x]) if self.limits.has_derivatives => self.apply(Opcode::Dsy, &[x]),
            (FAdd | IAdd, &[a, b]) => self.add(a, b),
            (FSub | ISub, &[a, b]) => self.add(a, b.negated()),
            (FMul | FMulLegacy | IMul, &[a, b]) => self.multiply(a, b),
            (FDiv, &[a, b]) => {
                let inverse = self.reciprocal(b);
                self.multiply(a, inverse)
            }
            (FMin | SMin | UMin, &[a, b]) => self.apply(Opcode::Min, &[a, b]),
            (FMax | SMax | UMax, &[a, b]) => self.apply(Opcode::Max, &[a, b]),
            (Mad, &[a, b, c]) => self.multiply_add(a, b, c),
            (Lerp, &[a, b, t]) => self.interpolate(a, b, t),
            _ => return None,
        };
        Some(self.code.value_of(result))
    }

    pub(super) fn reduce(&mut self, op: Op, operands: &[Value]) -> Lane {
        let (first, last) = (self.source(operands[0], 0xf), self.source(operands[operands.len() - 1], 0xf));
        let result = if op == Op::Dot { self.dot(first, last) } else { self.vote(op, first) };
        self.code.value_of(result)[0]
    }

    pub(super) fn sum_as_dots(&mut self, index: usize, live: u8) -> Option<Vector> {
        let is_selected =
            |value: Value| value.instruction().is_none_or(|index| !self.values[index].is_empty());
        let lanes = |value| is_selected(value).then(|| self.lanes(value, live));
        let (mut result, dots) = products::as_dots(&self.code, self.function, index, &lanes)?;
        if dots[0].1[0].len() < 3 {
            return None;
        }
        for (at, [a, b]) in dots {
            let dot = self.dot(self.code.floats(a), self.code.floats(b));
            result[at] = self.code.value_of(dot)[0];
        }
        Some(result)
    }

    /// Terms with a literal zero are left out.
    pub(super) fn dot(&mut self, a: Source, b: Source) -> Source {
        let term =
            |source: Source, position: usize| Source { lanes: source.lanes.pick(&[position]), ..source };
        let counts = |&position: &usize| {
            self.code.precise || !is_all(term(a, position), 0.0) && !is_all(term(b, position), 0.0)
        };
        let terms: ArrayVec<usize, 4> = (0..a.lanes.len()).filter(counts).collect();
        let is_scattered = |source: Source| self.code.spread(source.lanes.pick(&terms)) == terms.len();
        if terms.len() < 3 || !self.code.precise && (is_scattered(a) || is_scattered(b)) {
            return terms.into_iter().fold(Vector::from(Lane::Literal(0)).into(), |sum, position| {
                self.multiply_add(term(a, position), term(b, position), sum)
            });
        }
        let sources =
            [a, b].map(|source| Source { lanes: source.lanes.pick(&terms), ..source }.read(Reading::Whole));
        let opcode = if terms.len() == 3 { Opcode::Dp3 } else { Opcode::Dp4 };
        self.code.compute(opcode.into(), Kind::Value, 1, &sources).into()
    }

    pub(super) fn add(&mut self, a: Source, b: Source) -> Source {
        for (product, addend) in [(b, a), (a, b)] {
            if is_all(addend, 0.0) && !self.code.precise {
                return product;
            }
            if let Some([first, second]) = self.code.sources_of(product.lanes, Opcode::Mul.into(), false) {
                let magnitude = Modifier { negate: false, ..product.modifier };
                return self.apply(
                    Opcode::Mad,
                    &[first.modified(product.modifier), second.modified(magnitude), addend],
                );
            }
        }
        self.apply(Opcode::Add, &[a, b])
    }

    pub(super) fn multiply(&mut self, a: Source, b: Source) -> Source {
        for (value, factor) in [(a, b), (b, a)] {
            if is_all(factor, 1.0) || is_all(factor, -1.0) {
                return if is_all(factor, 1.0) { value } else { value.negated() };
            }
            // Two literal factors in a row are one.
            if factor.lanes.all_literals(|_| true)
                && !value.modifier.absolute
                && let Some([inner, earlier]) = self.code.sources_of(value.lanes, Opcode::Mul.into(), false)
                && earlier.lanes.all_literals(|_| true)
            {
                let both = self.apply(Opcode::Mul, &[earlier, factor]);
                if both.lanes.all_literals(|bits| f32::from_bits(bits).is_normal()) {
                    return self.apply(Opcode::Mul, &[inner.modified(value.modifier), both]);
                }
            }
        }
        self.apply(Opcode::Mul, &[a, b])
    }

    pub(super) fn multiply_add(&mut self, a: Source, b: Source, c: Source) -> Source {
        if self.code.precise && !is_all(c, 0.0) {
            return self.apply(Opcode::Mad, &[a, b, c]);
        }
        let product = self.multiply(a, b);
        if is_all(c, 0.0) { product } else { self.add(c, product) }
    }

    fn interpolate(&mut self, a: Source, b: Source, t: Source) -> Source {
        let is_literal = |source: Source| source.lanes.all_literals(|_| true);
        if self.limits.model() > 1 && !is_all(a, 0.0) && !(is_literal(a) && is_literal(b)) {
            return self.apply(Opcode::Lrp, &[t, b, a]);
        }
        let span = self.add(b, a.negated());
        self.multiply_add(t, span, a)
    }

    pub(super) fn reciprocal(&mut self, x: Source) -> Source {
        let reciprocal = |bits| f32::from_bits(x.modifier.apply(bits)).recip();
        if x.lanes.all_literals(|bits| reciprocal(bits).is_normal()) {
            return x.lanes.map_literals(|bits| reciprocal(bits).to_bits()).into();
        }
        // The reciprocal of a square root is what that was made from.
        match self.code.sources_of(x.lanes, Opcode::Rcp.into(), false) {
            Some([inner]) => inner.modified(x.modifier),
            None => self.apply(Opcode::Rcp, &[x]),
        }
    }

    pub(super) fn absolute(&mut self, x: Source) -> Source {
        if self.limits.model() == 3 || x.lanes.all_literals(|_| true) {
            return x.modified(Modifier::ABSOLUTE);
        }
        self.apply(Opcode::Max, &[x, x.negated()])
    }

    /// Model 1's `frc` writes only `x` and `y`.
    pub(super) fn fraction(&mut self, x: Source) -> Source {
        if self.limits.model() > 1 {
            return self.apply(Opcode::Frc, &[x]);
        }
        let (mut lanes, positions) = (x.lanes, x.lanes.positions().collect::<Vec<_>>());
        for pair in positions.chunks(2) {
            let source = Source { lanes: x.lanes.pick(&[pair[0], pair[pair.len() - 1]]), ..x };
            let fractions = self.code.compute(Opcode::Frc.into(), Kind::Whole, 2, &[source]);
            pair.iter().zip(fractions.iter()).for_each(|(&position, &lane)| lanes[position] = lane);
        }
        lanes.into()
    }

    pub(super) fn floor(&mut self, x: Source) -> Source {
        if x.lanes.used().all(|lane| {
            self.code.register(lane).is_some_and(|fixed| fixed.register == Register::PIXEL_POSITION)
        }) {
            return x;
        }
        let fraction = self.fraction(x);
        self.apply(Opcode::Add, &[x, fraction.negated()])
    }

    pub(super) fn truncate(&mut self, x: Source) -> Source {
        let magnitude = self.absolute(x);
        let whole = self.floor(magnitude);
        self.with_sign_of(x, whole)
    }

    /// `sincos` takes eight slots for one angle, so several go through a polynomial together.
    fn wave(&mut self, op: Op, x: Source) -> Source {
        let first = x.lanes.used().next();
        let has_instruction = self.limits.model() > 1 && x.lanes.used().all(|lane| Some(lane) == first);
        let phase = if op == Op::Sin && !has_instruction { 0.25 } else { 0.5 };
        let turns = self.multiply_add(x, filled(x, TAU.recip()), filled(x, phase));
        let turns = self.fraction(turns);
        if !has_instruction {
            let centered = self.apply(Opcode::Add, &[turns, filled(x, -0.5)]);
            let square = self.apply(Opcode::Mul, &[centered, centered]);
            let step =
                |sum, &coefficient: &f32| self.apply(Opcode::Mad, &[square, sum, filled(x, coefficient)]);
            return COSINE[1..].iter().fold(filled(x, COSINE[0]), step);
        }
        let angle = self
            .apply(Opcode::Mad, &[turns, filled(x, TAU), filled(x, -PI)])
            .lanes
            .used()
            .next()
            .expect("a lane is live");
        let both = match self.angles.get(&angle) {
            Some(&(both, region)) if self.code.is_open(region) => both,
            _ => {
                let both = self.code.compute(Opcode::SinCos.into(), Kind::Whole, 4, &[angle.into()]);
                self.angles.insert(angle, (both, self.code.region()));
                both
            }
        };
        x.lanes.map(|lane| if lane.is_used() { both[usize::from(op == Op::Sin)] } else { lane }).into()
    }
}
