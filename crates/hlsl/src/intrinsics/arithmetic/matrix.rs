//! Products, transposes and determinants.

use prismc_ir::{Builder, Op, Value, Values};

use super::{dot_product, multiply, multiply_add};
use crate::intrinsics::Operands;

/// One of the two is a scalar.
pub(crate) fn scale(builder: &mut Builder, operands: Operands<Values>) -> Values {
    let [a, b] = operands.all();
    let (scalar, rows) = if a.len() == 1 && a[0].ty().lanes == 1 { (a[0], b) } else { (b[0], a) };
    let factor = builder.splat(scalar, rows[0].ty().lanes);
    rows.iter().map(|&row| multiply(builder, row, factor)).collect()
}

/// A matrix or a row, times a matrix.
pub(crate) fn product(builder: &mut Builder, operands: Operands<Values>) -> Values {
    let [a, b] = operands.all();
    let columns = stored_columns(builder, b);
    let times_row = |&row: &Value| match &columns {
        Some(columns) => dot_each(builder, columns, row),
        None => combine(builder, b, row),
    };
    a.iter().map(times_row).collect()
}

pub(crate) fn times_column(builder: &mut Builder, operands: Operands<Values>) -> Values {
    let [rows, column] = operands.all();
    Values::from_slice(&[match stored_columns(builder, rows) {
        Some(columns) => combine(builder, &columns, column[0]),
        None => dot_each(builder, rows, column[0]),
    }])
}

/// The columns of a matrix whose rows were made by transposing them. Working on those needs no shuffle.
fn stored_columns(builder: &mut Builder, rows: &[Value]) -> Option<Values> {
    let source = |row, column| builder.function.lane_source(row, column).0;
    let is_whole = |column| rows.iter().all(|&row| source(row, column) == source(rows[0], column));
    let is_stored = rows.len() > 1 && (0..rows[0].ty().lanes).all(is_whole);
    is_stored.then(|| transposed(builder, rows))
}

/// The dot product of `vector` with each of `vectors`.
fn dot_each(builder: &mut Builder, vectors: &[Value], vector: Value) -> Value {
    let products: Values = vectors.iter().map(|&each| dot_product(builder, vector, each)).collect();
    builder.concatenate(&products)
}

/// The sum of `vectors`, each scaled by its lane of `weights`. Like FXC, it starts with the second.
fn combine(builder: &mut Builder, vectors: &[Value], weights: Value) -> Value {
    let order: &[u8] = if vectors.len() == 1 { &[0] } else { &[1, 0, 2, 3][..vectors.len()] };
    let sum = order.iter().fold(None, |sum, &lane| {
        let vector = vectors[usize::from(lane)];
        let weight = builder.shuffle((0..vector.ty().lanes).map(|_| (weights, lane)));
        Some(match sum {
            Some(sum) => multiply_add(builder, vector, weight, sum),
            None => multiply(builder, vector, weight),
        })
    });
    sum.expect("a matrix has a row")
}

pub(crate) fn transpose(builder: &mut Builder, x: Operands<Values>) -> Values {
    transposed(builder, &x.values[0])
}

/// Rows from columns, or columns from rows.
pub(crate) fn transposed(builder: &mut Builder, rows: &[Value]) -> Values {
    (0..rows[0].ty().lanes).map(|column| builder.shuffle(rows.iter().map(|&row| (row, column)))).collect()
}

pub(crate) fn determinant(builder: &mut Builder, x: Operands<Values>) -> Values {
    Values::from_slice(&[match x.values[0][..] {
        [a, b] => {
            let crossed = builder.swizzle(b, &[1, 0]);
            let products = builder.binary(Op::FMul, a, crossed);
            builder.reduce(Op::FSub, products)
        }
        [a, b, c] => {
            let normal = builder.binary(Op::Cross, b, c);
            builder.binary(Op::Dot, a, normal)
        }
        [a, b, c, d] => {
            let cofactors = cofactors(builder, b, c, d);
            builder.binary(Op::Dot, a, cofactors)
        }
        ref single => single[0],
    }])
}

/// The cofactors of the first row of a 4 by 4 matrix, from its other rows.
fn cofactors(builder: &mut Builder, b: Value, c: Value, d: Value) -> Value {
    // Lane `i` of these names the columns of the minor that lacks column `i`, with two of them
    // exchanged where the cofactor's sign is negative.
    const COLUMNS: [[u8; 4]; 3] = [[1, 2, 0, 1], [2, 0, 1, 0], [3, 3, 3, 2]];
    let mut sum = None;
    for first in 0..3 {
        let [outer, left, right] = [0, 1, 2].map(|step| &COLUMNS[(first + step) % 3]);
        let products = [(left, right), (right, left)].map(|(of_c, of_d)| {
            let (c, d) = (builder.swizzle(c, of_c), builder.swizzle(d, of_d));
            builder.binary(Op::FMul, c, d)
        });
        let (factor, minor) = (builder.swizzle(b, outer), builder.apply(Op::FSub, &products));
        sum = Some(match sum {
            Some(sum) => multiply_add(builder, factor, minor, sum),
            None => multiply(builder, factor, minor),
        });
    }
    sum.expect("there are three terms")
}
