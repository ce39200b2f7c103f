//! Arithmetic on 32 bits.

use arrayvec::ArrayVec;
use prismc_base::{Model, Result};
use prismc_d3d::code::{Opcode, Test};
use prismc_ir::{Op, Value};

use super::{Half, Selector, Site};
use crate::dxbc::operator::{Operator, TRUE};
use crate::machine::{Modifier, Source, Vector};

const LOW_PRODUCT: Operator = Operator::second(Opcode::IMul);

/// The ops that are one instruction with the same operands.
fn counterpart(op: Op, model: Model) -> Option<Operator> {
    use Opcode::*;
    Some(Operator::new(match op {
        Op::Floor => RoundNi,
        Op::Ceil => RoundPi,
        Op::Trunc => RoundZ,
        Op::Round => RoundNe,
        Op::Fract => Frc,
        Op::Sqrt => Sqrt,
        Op::Rsqrt => Rsq,
        Op::Rcp => Rcp,
        Op::Exp2 => Exp,
        Op::Log2 => Log,
        Op::Sin => SinCos,
        Op::Cos => return Some(Operator::second(SinCos)),
        Op::FMul => Mul,
        Op::FMin => Min,
        Op::FMax => Max,
        Op::Mad | Op::Fma => Mad,
        Op::INeg => INeg,
        Op::UMulHigh => UMul,
        Op::SMulHigh => IMul,
        Op::UDiv => UDiv,
        Op::URem => return Some(Operator::second(UDiv)),
        Op::UMin => UMin,
        Op::UMax => UMax,
        Op::SMin => IMin,
        Op::SMax => IMax,
        Op::Not => Not,
        Op::Or => Or,
        Op::Xor => Xor,
        Op::BitCount => CountBits,
        Op::BitReverse => BfRev,
        Op::FindLow => FirstBitLo,
        Op::FEq => Eq,
        Op::FNe => Ne,
        Op::FLt => Lt,
        Op::FGe => Ge,
        Op::IEq => IEq,
        Op::INe => INe,
        Op::SLt => ILt,
        Op::SGe => IGe,
        Op::ULt => ULt,
        Op::UGe => UGe,
        Op::FToU => FToU,
        Op::SToF => IToF,
        Op::UToF => UToF,
        Op::PackHalf => F32ToF16,
        Op::UnpackHalf => F16ToF32,
        Op::Ddx | Op::DdxCoarse if model < Model(5, 0) => DerivRtx,
        Op::Ddy | Op::DdyCoarse if model < Model(5, 0) => DerivRty,
        Op::Ddx | Op::DdxCoarse => DerivRtxCoarse,
        Op::Ddy | Op::DdyCoarse => DerivRtyCoarse,
        Op::DdxFine => DerivRtxFine,
        Op::DdyFine => DerivRtyFine,
        _ => return None,
    }))
}

impl Selector<'_, '_> {
    pub(super) fn arithmetic(&mut self, site: Site<'_>) -> Result<Vector> {
        if !site.op.is_lanewise() {
            return match (site.op, site.operands) {
                (Op::Dot, &[a, b]) => Ok(self.dot(self.lanes(a, 0xf), self.lanes(b, 0xf))),
                (Op::Any, &[bools]) => Ok(self.reduce(Opcode::Or, self.lanes(bools, 0xf))),
                (Op::All, &[bools]) => Ok(self.reduce(Opcode::And, self.lanes(bools, 0xf))),
                _ => Err(self.lacks(&format!("instruction for `{}`", site.op.name()))),
            };
        }
        let sources: ArrayVec<Source, 4> =
            site.operands.iter().map(|&it| self.source(it, site.live)).collect();
        if matches!(site.op, Op::FAdd | Op::Mad)
            && let Some(dots) = self.sum_as_dots(site)
        {
            return Ok(dots);
        }
        if self.model() < Model(5, 0)
            && let Some(emulated) = self.emulate(site.op, self.lanes(site.operands[0], site.live))
        {
            return Ok(emulated);
        }
        if let Some(operator) = counterpart(site.op, self.model()) {
            return Ok(self.code.lanewise(operator, &sources));
        }
        Ok(match (site.op, &sources[..]) {
            (Op::FNeg, &[x]) => self.code.value_of(x.negated()),
            (Op::FAbs, &[x]) => self.code.value_of(x.modified(Modifier::ABSOLUTE)),
            (Op::Saturate, &[x]) => self.code.saturate(x),
            (Op::FSign, &[x]) => {
                let sign = self.sign(x);
                self.apply(Opcode::IToF, [sign])
            }
            (Op::FToS, &[x]) => match self.function.operands_if(site.operands[0], Op::FSign) {
                Some(&[signed]) => self.sign(self.source(signed, site.live)),
                _ => self.code.lanewise(Opcode::FToI.into(), &[x]),
            },
            (Op::FAdd, &[a, b]) => self.add(a, b),
            (Op::FSub, &[a, b]) => self.add(a, b.negated()),
            (Op::FDiv, &[a, b]) => self.divide(a, b),
            (Op::IAbs, &[x]) => self.code.lanewise(Opcode::IMax.into(), &[x, negative(x)]),
            (Op::IAdd, &[a, b]) => self.add_integers(a, b),
            (Op::ISub, &[a, b]) => self.add_integers(a, negative(b)),
            (Op::IMul, &[a, b]) => self.multiply_integers(a.lanes, b.lanes),
            (Op::And, &[a, b]) => self.and(a.lanes, b.lanes),
            (Op::Shl, &[a, b]) => self.shift_left(a.lanes, b.lanes),
            (Op::UShr, &[a, b]) => self.shift(Opcode::UShr, a.lanes, b.lanes),
            (Op::SShr, &[a, b]) => self.shift(Opcode::IShr, a.lanes, b.lanes),
            (Op::UFindHigh, &[x]) => self.find_high(Opcode::FirstBitHi, x.lanes),
            (Op::SFindHigh, &[x]) => self.find_high(Opcode::FirstBitShi, x.lanes),
            (Op::UBitExtract, &[x, at, count]) => self.code.lanewise(Opcode::UBfe.into(), &[count, at, x]),
            (Op::SBitExtract, &[x, at, count]) => self.code.lanewise(Opcode::IBfe.into(), &[count, at, x]),
            (Op::BitInsert, &[base, field, at, count]) => {
                self.code.lanewise(Opcode::Bfi.into(), &[count, at, field, base])
            }
            (op, _) => return Err(self.lacks(&format!("instruction for `{}`", op.name()))),
        })
    }

    /// Floats come with the modifiers that were applied to them.
    fn source(&self, value: Value, mask: u8) -> Source {
        let lanes = self.lanes(value, mask);
        if value.ty().scalar.is_float() { self.code.floats(lanes) } else { lanes.into() }
    }

    pub(super) fn apply<const N: usize>(
        &mut self,
        operator: impl Into<Operator>,
        sources: [Vector; N],
    ) -> Vector {
        self.code.lanewise(operator.into(), &sources.map(Source::from))
    }

    pub(super) fn choice(&mut self, site: Site<'_>, half: Half) {
        let bools = self.lanes(site.operands[0], site.live);
        let [then, otherwise] = [1, 2].map(|number| match site.ty.scalar.bits() {
            64 => self.words(site.operands[number], half, site.live).into(),
            _ => self.source(site.operands[number], site.live),
        });
        let (condition, test) = self.tested(bools);
        let is_masked = condition == bools && then.lanes.all_literals(|_| true);
        let chosen = match test {
            _ if is_masked && otherwise.lanes.all_literals(|bits| bits == 0) => {
                self.code.lanewise(Opcode::And.into(), &[bools.into(), then])
            }
            Test::NonZero => self.code.lanewise(Opcode::MovC.into(), &[condition.into(), then, otherwise]),
            Test::Zero => self.code.lanewise(Opcode::MovC.into(), &[condition.into(), otherwise, then]),
        };
        self.define(site.index, half, chosen);
    }

    pub(super) fn add(&mut self, a: Source, b: Source) -> Vector {
        for (product, addend) in [(b, a), (a, b)] {
            if let Some(factors) = self.code.sources_of::<2>(product.lanes, Opcode::Mul.into(), false)
                && !addend.lanes.all_literals(|bits| bits << 1 == 0)
            {
                let magnitude = Modifier { negate: false, ..product.modifier };
                let sources = [factors[0].modified(product.modifier), factors[1].modified(magnitude), addend];
                return self.code.lanewise(Opcode::Mad.into(), &sources);
            }
        }
        self.code.lanewise(Opcode::Add.into(), &[a, b])
    }

    /// As FXC does, this multiplies by the reciprocal of a constant.
    fn divide(&mut self, a: Source, b: Source) -> Vector {
        let reciprocal = |bits| f32::from_bits(bits).recip();
        if self.code.precise || !b.lanes.all_literals(|bits| reciprocal(bits).is_normal()) {
            return self.code.lanewise(Opcode::Div.into(), &[a, b]);
        }
        let lanes = b.lanes.map_literals(|bits| reciprocal(bits).to_bits());
        self.code.lanewise(Opcode::Mul.into(), &[a, Source { lanes, ..b }])
    }

    /// Combines the two halves of some `bool`s until one is left.
    fn reduce(&mut self, opcode: Opcode, mut bools: Vector) -> Vector {
        while bools.len() > 1 {
            let half = bools.len() / 2;
            let halves = [0, half].map(|first| bools[first..first + half].iter().copied().collect());
            bools = self.apply(opcode, halves).iter().chain(&bools[2 * half..]).copied().collect();
        }
        bools
    }

    /// -1, 0 or 1, as integers.
    fn sign(&mut self, x: Source) -> Vector {
        let zero = Source::from(x.lanes.filled(0));
        let [above, below] =
            [[zero, x], [x, zero]].map(|sources| self.code.lanewise(Opcode::Lt.into(), &sources));
        self.code.lanewise(Opcode::IAdd.into(), &[negative(above.into()), below.into()])
    }

    pub(super) fn add_integers(&mut self, a: Source, b: Source) -> Vector {
        let [a, b] =
            [a, b].map(|source| match self.code.sources_of(source.lanes, Opcode::INeg.into(), true) {
                Some([inner]) if source.modifier.negate => inner,
                Some([inner]) => negative(inner),
                None => source,
            });
        for (product, addend) in [(a, b), (b, a)] {
            if let Some([first, second]) = self.factors(product.lanes)
                && !addend.lanes.all_literals(|bits| bits == 0)
            {
                let second = if product.modifier.negate { negative(second) } else { second };
                return self.code.lanewise(Opcode::IMad.into(), &[first, second, addend]);
            }
        }
        self.code.lanewise(Opcode::IAdd.into(), &[a, b])
    }

    /// What some integers are the product of. A shift by a constant is a product too.
    pub(super) fn factors(&self, integers: Vector) -> Option<[Source; 2]> {
        self.code.sources_of(integers, LOW_PRODUCT, true).or_else(|| {
            let [value, count] = self.code.sources_of(integers, Opcode::IShl.into(), true)?;
            let factor = count.lanes.map_literals(|count| 1 << (count % 32));
            count.lanes.all_literals(|_| true).then(|| [value, factor.into()])
        })
    }

    pub(super) fn multiply_integers(&mut self, a: Vector, b: Vector) -> Vector {
        let is_uniform = || b.used().all(|lane| Some(lane) == b.used().next());
        if b.all_literals(|bits| bits == 1) {
            a
        } else if b.all_literals(u32::is_power_of_two) && (self.model() >= Model(5, 0) || is_uniform()) {
            self.shift(Opcode::IShl, a, b.map_literals(u32::ilog2))
        } else {
            self.apply(LOW_PRODUCT, [a, b])
        }
    }

    /// `(x & 0b111) << k` inserts a field into zero.
    fn shift_left(&mut self, a: Vector, count: Vector) -> Vector {
        if self.model() >= Model(5, 0)
            && let Some([value, mask]) = self.code.sources_of(a, Opcode::And.into(), true)
            && mask.lanes.all_literals(is_low_bits)
        {
            return self.apply(
                Opcode::Bfi,
                [mask.lanes.map_literals(u32::count_ones), count, value.lanes, a.filled(0)],
            );
        }
        self.shift(Opcode::IShl, a, count)
    }

    /// Model 4 shifts all lanes by one count.
    pub(super) fn shift(&mut self, opcode: Opcode, value: Vector, count: Vector) -> Vector {
        if self.model() >= Model(5, 0) {
            return self.apply(opcode, [value, count]);
        }
        let mut result = value;
        for set in crate::machine::partition(value.positions(), |a, b| count[a] == count[b]) {
            let sources = [value.pick(&set).into(), count[set[0]].into()];
            let shifted = self.code.lanewise(opcode.into(), &sources);
            set.iter().zip(shifted.iter()).for_each(|(&at, &lane)| result[at] = lane);
        }
        result
    }

    /// `(x >> k) & 0b111` extracts a field.
    fn and(&mut self, a: Vector, mask: Vector) -> Vector {
        if self.model() >= Model(5, 0)
            && mask.all_literals(is_low_bits)
            && let Some([value, count]) = self.code.sources_of(a, Opcode::UShr.into(), true)
        {
            return self.apply(Opcode::UBfe, [mask.map_literals(u32::count_ones), count.lanes, value.lanes]);
        }
        self.apply(Opcode::And, [a, mask])
    }

    /// The instructions count from the top, and give all ones if there is no such bit.
    fn find_high(&mut self, opcode: Opcode, x: Vector) -> Vector {
        let from_top = self.apply(opcode, [x]);
        let from_bottom = self.apply(Opcode::Xor, [from_top, x.filled(31)]);
        let found = if opcode == Opcode::FirstBitHi { x } else { self.apply(Opcode::Not, [from_top]) };
        self.apply(Opcode::MovC, [found, from_bottom, x.filled(TRUE)])
    }
}

/// Whether it is a run of ones from the lowest bit, short of all.
fn is_low_bits(bits: u32) -> bool {
    bits.wrapping_add(1).is_power_of_two()
}

/// Integers, negated as they are read.
fn negative(source: Source) -> Source {
    if source.lanes.all_literals(|_| true) {
        return Source { lanes: source.lanes.map_literals(u32::wrapping_neg), ..source };
    }
    Source { modifier: Modifier { negate: !source.modifier.negate, absolute: false }, ..source }
}
