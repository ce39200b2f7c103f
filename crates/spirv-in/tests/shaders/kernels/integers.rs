//! The integer functions and operators, at every width, against wide arithmetic.

use super::formulas::{Integer, assert_none, evaluate};

type Reference = fn(Integer, [i128; 3]) -> i128;

const FUNCTIONS: &[(&str, Reference)] = &[
    ("abs(x)", |_, [x, ..]| x.abs()),
    ("abs_diff(x, y)", |_, [x, y, _]| (x - y).abs()),
    ("add_sat(x, y)", |ty, [x, y, _]| ty.clamp(x + y)),
    ("sub_sat(x, y)", |ty, [x, y, _]| ty.clamp(x - y)),
    ("hadd(x, y)", |_, [x, y, _]| (x + y) >> 1),
    ("rhadd(x, y)", |_, [x, y, _]| (x + y + 1) >> 1),
    ("clamp(x, min(y, z), max(y, z))", |_, [x, y, z]| x.clamp(y.min(z), y.max(z))),
    ("clz(x)", |ty, [x, ..]| (x << (128 - ty.width)).leading_zeros().min(ty.width).into()),
    ("popcount(x)", |ty, [x, ..]| (x << (128 - ty.width)).count_ones().into()),
    ("mul_hi(x, y)", |ty, [x, y, _]| x.wrapping_mul(y) >> ty.width),
    ("mad_hi(x, y, z)", |ty, [x, y, z]| (x.wrapping_mul(y) >> ty.width) + z),
    ("mad_sat(x, y, z)", |ty, [x, y, z]| ty.clamp(x.saturating_mul(y).saturating_add(z))),
    ("rotate(x, y)", |ty, [x, y, _]| {
        let (bits, count) = (x.rem_euclid(1 << ty.width), y.rem_euclid(ty.width.into()) as u32);
        bits << count | bits >> (ty.width - count)
    }),
    ("bitselect(x, y, z)", |_, [x, y, z]| x & !z | y & z),
    ("select(x, y, z)", |_, [x, y, z]| if z == 0 { x } else { y }),
    ("y == 0 || y == (T)-1 ? 0 : x / y", |ty, [x, y, _]| if y == 0 || y == ty.wrap(-1) { 0 } else { x / y }),
    ("y == 0 || y == (T)-1 ? 0 : x % y", |ty, [x, y, _]| if y == 0 || y == ty.wrap(-1) { 0 } else { x % y }),
    ("x >> y", |ty, [x, y, _]| x >> y.rem_euclid(ty.width.max(32).into())),
];

#[test]
fn each_is_exact_at_every_width() {
    let mut faults = Vec::new();
    for ty in Integer::all() {
        let samples = ty.samples();
        let count = samples.len();
        let row = |index: usize| [1, count, count * count].map(|step| samples[index / step % count]);
        let rows: Vec<_> = (0..count.pow(3)).map(row).collect();
        let expressions: Vec<_> = FUNCTIONS.iter().map(|row| row.0.to_owned()).collect();
        let bits: Vec<_> = rows.iter().map(|row| row.map(|operand| operand as u64)).collect();
        for (&row, results) in rows.iter().zip(evaluate((ty.name, ty.name), &expressions, &bits)) {
            for (&(expression, reference), found) in FUNCTIONS.iter().zip(results) {
                let (found, wanted) = (ty.wrap(found.into()), ty.wrap(reference(ty, row)));
                if found != wanted {
                    faults.push((
                        format!("{} {expression}", ty.name),
                        format!("{row:?} gives {found}, not {wanted}"),
                    ));
                }
            }
        }
    }
    assert_none(faults);
}
