//! Sums of products, as dot products or as chains of `mad`, whichever fits how the factors lie.
//!
//! A matrix is rows in the IR, but may be columns in registers. Then each row of a chain would have to
//! be gathered, while each lane of the result is one `dp4`.

use prismc_ir::{Flags, Function, Op, Value};
use smallvec::SmallVec;

use crate::machine::{Builder, ONE, Opcode, Vector};

/// The two factors of each product.
type Terms = SmallVec<[[Vector; 2]; 4]>;
/// Each position of a result, and the two factors of its dot product.
type Dots = SmallVec<[(usize, [Vector; 2]); 4]>;
/// The lanes of a value that the sum needs, if it has been selected.
type Lanes<'a> = &'a dyn Fn(Value) -> Option<Vector>;

/// The sum at `index` as one dot product for each lane, if that takes fewer instructions. The vector has
/// the result's shape.
pub(crate) fn as_dots<O: Opcode>(
    code: &Builder<O>,
    function: &Function,
    index: usize,
    lanes: Lanes,
) -> Option<(Vector, Dots)> {
    let mut terms = Terms::new();
    collect_terms(function, function.value(index), lanes, &mut terms, 3)?;
    let is_product = |term: &&[Vector; 2]| !term[1].all_literals(|bits| bits == ONE);
    let products = terms.iter().filter(is_product).count();
    if products < 2 {
        return None;
    }
    let pieces = |term: &[Vector; 2]| code.spread(term[0]).max(code.spread(term[1]));
    let chain = terms.iter().map(pieces).sum::<usize>() - usize::from(products < terms.len());

    let result = terms[0][0];
    let across = |at: usize| [0, 1].map(|side| terms.iter().map(|term| term[side][at]).collect::<Vector>());
    let dots: SmallVec<[_; 4]> = result.positions().map(|at| (at, across(at))).collect();
    let mut gathered = SmallVec::<[Vector; 8]>::new();
    for &factors in dots.iter().flat_map(|dot| &dot.1) {
        if code.spread(factors) > 1 && !gathered.contains(&factors) {
            gathered.push(factors);
        }
    }
    let cost = dots.len() + gathered.iter().map(|&factors| code.spread(factors)).sum::<usize>();
    // Lanes that will be computed together are best read together.
    let are_alike = |factors: &[Vector; 2]| factors.iter().all(|&lanes| code.are_computed_alike(lanes));
    let is_closer = || !terms.iter().all(are_alike) && dots.iter().all(|dot| are_alike(&dot.1));
    if cost > chain || cost == chain && !is_closer() {
        return None;
    }
    Some((result, dots))
}

/// Fails if there are more than four. What is no product is multiplied by one.
fn collect_terms(function: &Function, sum: Value, lanes: Lanes, terms: &mut Terms, depth: u8) -> Option<()> {
    let definition = function.definition(sum).filter(|it| !it.flags.contains(Flags::PRECISE));
    let term = match definition.map(|it| (it.op, function.operands(it))) {
        Some((Op::FAdd, &[a, b])) => {
            collect_terms(function, a, lanes, terms, depth.checked_sub(1)?)?;
            return collect_terms(function, b, lanes, terms, depth - 1);
        }
        Some((Op::Mad, &[a, b, addend])) => {
            collect_terms(function, addend, lanes, terms, depth.checked_sub(1)?)?;
            [lanes(a)?, lanes(b)?]
        }
        Some((Op::FMul, &[a, b])) => [lanes(a)?, lanes(b)?],
        _ => [lanes(sum)?, lanes(sum)?.filled(ONE)],
    };
    (terms.len() < 4).then(|| terms.push(term))
}
