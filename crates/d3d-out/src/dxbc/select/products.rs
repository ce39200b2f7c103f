//! Dot products, and the sums that are better off as such.

use arrayvec::ArrayVec;
use prismc_d3d::code::Opcode;
use prismc_ir::Value;

use super::{Selector, Site};
use crate::machine::{Kind, Lane, Reading, Vector};
use crate::products;

impl Selector<'_, '_> {
    pub(super) fn dot(&mut self, mut a: Vector, mut b: Vector) -> Vector {
        if !self.code.precise {
            let counts = |&at: &usize| a[at] != Lane::Literal(0) && b[at] != Lane::Literal(0);
            let kept: ArrayVec<usize, 4> = (0..a.len()).filter(counts).collect();
            (a, b) = (a.pick(&kept), b.pick(&kept));
        }
        if a.is_empty() {
            return Lane::Literal(0).into();
        }
        let is_scattered = |factors: Vector| self.code.spread(factors) == factors.len();
        if a.len() == 1 || !self.code.precise && (is_scattered(a) || is_scattered(b)) {
            let mut sum = Vector::from(Lane::Literal(0));
            for at in 0..a.len() {
                let product =
                    self.code.lanewise(Opcode::Mul.into(), &[a, b].map(|it| self.code.floats(it[at].into())));
                sum = if at == 0 { product } else { self.add(product.into(), sum.into()) };
            }
            return sum;
        }
        let sources = [a, b].map(|lanes| self.code.floats(lanes).read(Reading::Whole));
        self.code.compute(
            [Opcode::Dp2, Opcode::Dp3, Opcode::Dp4][a.len() - 2].into(),
            Kind::Value,
            1,
            &sources,
        )
    }

    pub(super) fn sum_as_dots(&mut self, site: Site<'_>) -> Option<Vector> {
        let is_selected = |value: Value| value.instruction().is_none_or(|index| !self.lows[index].is_empty());
        let lanes = |value| is_selected(value).then(|| self.lanes(value, site.live));
        let (mut result, dots) = products::as_dots(&self.code, self.function, site.index, &lanes)?;
        dots.into_iter().for_each(|(at, [a, b])| result[at] = self.dot(a, b)[0]);
        Some(result)
    }
}
