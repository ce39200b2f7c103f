//! Matrices, as the vectors that are their columns.

use prismc_base::Result;
use prismc_ir::{Builder, Op, Value, Values};
use smallvec::smallvec;
use spirv::Op as Spirv;

use super::Lifted;
use crate::context::Context;
use crate::error::require_types;
use crate::formula::{Term, evaluate, evaluate_all};
use crate::types::Shape;

pub(super) fn lift(context: &mut Context<'_, '_>, op: Spirv) -> Lifted {
    Ok(Some(match op {
        Spirv::Transpose => {
            let columns = matrix(context)?;
            let row = |lane| context.builder.shuffle(columns.iter().map(|&column| (column, lane)));
            (0..columns[0].ty().lanes).map(row).collect()
        }
        Spirv::MatrixTimesScalar => {
            let columns = matrix(context)?;
            let factor = context.value_of(columns[0].ty().with_lanes(1))?;
            columns.into_iter().map(|column| context.builder.scale(column, factor)).collect()
        }
        Spirv::VectorTimesMatrix => {
            let (vector, columns) = (context.float()?, matrix(context)?);
            require_types(vector.ty() == columns[0].ty())?;
            let lanes: Values =
                columns.into_iter().map(|column| context.builder.binary(Op::Dot, vector, column)).collect();
            smallvec![context.builder.concatenate(&lanes)]
        }
        Spirv::MatrixTimesVector => {
            let (columns, vector) = (matrix(context)?, context.float()?);
            smallvec![transform(&mut context.builder, &columns, vector)?]
        }
        Spirv::MatrixTimesMatrix => {
            let (left, right) = (matrix(context)?, matrix(context)?);
            right
                .into_iter()
                .map(|column| transform(&mut context.builder, &left, column))
                .collect::<Result<_>>()?
        }
        Spirv::OuterProduct => {
            let column = context.float()?;
            let row = context.value_that(|ty| ty.scalar == column.ty().scalar)?;
            let product = |lane| evaluate(&mut context.builder, &[column, row], |x| x[0] * x[1].lane(lane));
            (0..row.ty().lanes).map(product).collect()
        }
        _ => return Ok(None),
    }))
}

fn matrix(context: &mut Context<'_, '_>) -> Result<Values> {
    let (ty, columns) = context.aggregate()?;
    require_types(matches!(context.types.shape(ty)?, Shape::Matrix { .. })).map(|()| columns)
}

fn transform(builder: &mut Builder<'_>, columns: &[Value], vector: Value) -> Result<Value> {
    require_types(vector.ty() == columns[0].ty().with_lanes(columns.len() as u8))?;
    let operands: Values = columns.iter().copied().chain([vector]).collect();
    Ok(evaluate(builder, &operands, |x| {
        let share = |index: usize| x[index] * x[columns.len()].lane(index as u8);
        (1..columns.len()).fold(share(0), |sum, index| sum + share(index))
    }))
}

fn square(context: &mut Context<'_, '_>) -> Result<Values> {
    let columns = matrix(context)?;
    require_types(columns.len() == columns[0].ty().lanes.into()).map(|()| columns)
}

pub(super) fn determinant(context: &mut Context<'_, '_>) -> Result<Value> {
    let columns = square(context)?;
    let all = columns[0].ty().mask();
    Ok(evaluate(&mut context.builder, &columns, |columns| minor(columns, all, all)))
}

/// The adjugate over the determinant. Value numbering shares the minors.
pub(super) fn inverse(context: &mut Context<'_, '_>) -> Result<Values> {
    let columns = square(context)?;
    let (size, all) = (columns[0].ty().lanes, columns[0].ty().mask());
    let entries = evaluate_all(&mut context.builder, &columns, |columns| {
        let scale = columns[0].lane(0).like(1.0) / minor(columns, all, all);
        let entry = |index: u8| {
            let (column, row) = (index / size, index % size);
            let entry = minor(columns, all ^ 1 << row, all ^ 1 << column) * scale;
            if (column + row) % 2 == 0 { entry } else { -entry }
        };
        (0..size * size).map(entry).collect()
    });
    Ok(entries.chunks(size.into()).map(|column| context.builder.concatenate(column)).collect())
}

/// The determinant of the columns and rows in two masks, expanded along the first column.
fn minor<'b>(matrix: &[Term<'b>], columns: u8, rows: u8) -> Term<'b> {
    let (first, others) = (matrix[columns.trailing_zeros() as usize], columns & (columns - 1));
    let product = |row: u8| match others {
        0 => first.lane(row),
        _ => first.lane(row) * minor(matrix, others, rows ^ 1 << row),
    };
    let mut products = (0..4).filter(|row| rows >> row & 1 == 1).map(product);
    let leading = products.next().expect("a minor has a row");
    products
        .enumerate()
        .fold(leading, |sum, (index, product)| if index % 2 == 0 { sum - product } else { sum + product })
}
