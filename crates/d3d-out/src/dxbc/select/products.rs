//! Sums of products, as dot products or as chains of `mad`, whichever fits how the factors lie.
//!
//! A matrix is rows in the IR, but may be columns in registers. Then each row of a chain would have to
//! be gathered, while each lane of the result is one `dp4`.

use prismc_d3d::code::Opcode;
use prismc_ir::{Flags, Op, Value};
use smallvec::SmallVec;

use super::{Selector, Site};
use crate::dxbc::operator::ONE;
use crate::machine::{Kind, Lane, Reading, Vector};

/// The two factors of each product.
type Terms = SmallVec<[[Vector; 2]; 4]>;

impl Selector<'_, '_> {
    pub(super) fn dot(&mut self, mut a: Vector, mut b: Vector) -> Vector {
        if !self.code.precise {
            let counts = |&at: &usize| a[at] != Lane::Literal(0) && b[at] != Lane::Literal(0);
            let kept: SmallVec<[usize; 4]> = (0..a.len()).filter(counts).collect();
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

    /// A sum as one dot product for each lane, if that takes fewer instructions.
    pub(super) fn sum_as_dots(&mut self, site: Site<'_>) -> Option<Vector> {
        let mut terms = Terms::new();
        self.collect_terms(self.function.value(site.index), site.live, &mut terms, 3)?;
        let is_product = |term: &&[Vector; 2]| !term[1].all_literals(|bits| bits == ONE);
        let products = terms.iter().filter(is_product).count();
        if products < 2 {
            return None;
        }
        let pieces = |term: &[Vector; 2]| self.code.spread(term[0]).max(self.code.spread(term[1]));
        let chain = terms.iter().map(pieces).sum::<usize>() - usize::from(products < terms.len());

        let mut result = terms[0][0];
        let across =
            |at: usize| [0, 1].map(|side| terms.iter().map(|term| term[side][at]).collect::<Vector>());
        let dots: SmallVec<[_; 4]> = result.positions().map(|at| (at, across(at))).collect();
        let mut gathered = SmallVec::<[Vector; 8]>::new();
        for &factors in dots.iter().flat_map(|dot| &dot.1) {
            if self.code.spread(factors) > 1 && !gathered.contains(&factors) {
                gathered.push(factors);
            }
        }
        let cost = dots.len() + gathered.iter().map(|&factors| self.code.spread(factors)).sum::<usize>();
        // Lanes that will be computed together are best read together.
        let are_alike =
            |factors: &[Vector; 2]| factors.iter().all(|&lanes| self.code.are_computed_alike(lanes));
        let is_closer = || !terms.iter().all(are_alike) && dots.iter().all(|dot| are_alike(&dot.1));
        if cost > chain || cost == chain && !is_closer() {
            return None;
        }
        dots.into_iter().for_each(|(at, [a, b])| result[at] = self.dot(a, b)[0]);
        Some(result)
    }

    /// Fails if there are more than four. What is no product is multiplied by one.
    fn collect_terms(&self, sum: Value, mask: u8, terms: &mut Terms, depth: u8) -> Option<()> {
        let definition = self.function.definition(sum).filter(|it| !it.flags.contains(Flags::PRECISE));
        let lanes = |value| self.lanes(value, mask);
        let term = match definition.map(|it| (it.op, self.function.operands(it))) {
            Some((Op::FAdd, &[a, b])) => {
                self.collect_terms(a, mask, terms, depth.checked_sub(1)?)?;
                return self.collect_terms(b, mask, terms, depth - 1);
            }
            Some((Op::Mad, &[a, b, addend])) => {
                self.collect_terms(addend, mask, terms, depth.checked_sub(1)?)?;
                [lanes(a), lanes(b)]
            }
            Some((Op::FMul, &[a, b])) => [lanes(a), lanes(b)],
            _ if sum.instruction().is_some_and(|index| self.lows[index].is_empty()) => return None,
            _ => [lanes(sum), lanes(sum).filled(ONE)],
        };
        (terms.len() < 4).then(|| terms.push(term))
    }
}
