//! Calls in constant expressions. The IR builder folds what lowering would build, so the two agree.

use prismc_base::{Model, Profile, Stage};
use prismc_ir::{self as ir, Builder, Module, Value, Values};
use smallvec::SmallVec;

use super::{Action, Arithmetic, Operands};
use crate::tree::{Constant, IntrinsicId, Numeric, Scalar};

/// The components of the result, from those of the converted arguments, if the intrinsic folds.
pub(crate) fn fold(
    intrinsic: IntrinsicId,
    arguments: &[(Numeric, &[Constant])],
    result: Numeric,
) -> Option<SmallVec<[Constant; 4]>> {
    let arithmetic = match intrinsic.row().action {
        Action::Arithmetic(arithmetic) if !matches!(arithmetic, Arithmetic::Split(_)) => arithmetic,
        _ => return None,
    };
    let mut module = Module::new(Profile::new(Stage::Pixel, Model(5, 0)));
    let mut builder = Builder::new(&mut module, "");
    let rows = |&(ty, components): &(Numeric, &[Constant])| -> Values {
        components.chunks(ty.shape.columns().into()).map(|row| encode(&mut builder, ty.scalar, row)).collect()
    };
    let values: SmallVec<[Values; 3]> = arguments.iter().map(rows).collect();
    let operands =
        Operands { values: &values, scalar: arguments[0].0.scalar, result: lane_type(result.scalar) };
    let [rows, _] = arithmetic.build(&mut builder, operands);

    let mut components = SmallVec::new();
    for row in rows {
        let row = module.constants.get(row)?;
        components.extend((0..row.ty.lanes.into()).map(|lane| match result.scalar {
            Scalar::Bool => Constant::Bool(row.bits[lane] != 0),
            scalar if scalar.is_float() => Constant::Float(row.float(lane)),
            scalar if scalar.is_signed() => Constant::Integer(row.signed(lane)),
            _ => Constant::Integer(row.bits[lane] as i64),
        }));
    }
    Some(components)
}

fn encode(builder: &mut Builder, scalar: Scalar, row: &[Constant]) -> Value {
    let ty = ir::Type::new(lane_type(scalar), row.len() as u8);
    builder.constant(ir::Constant::from_lanes(ty, |lane| match row[lane] {
        Constant::Bool(truth) => truth.into(),
        Constant::Integer(integer) => integer as u64,
        Constant::Float(number) => ty.scalar.encode_float(number),
    }))
}

fn lane_type(scalar: Scalar) -> ir::Scalar {
    match (scalar.is_float(), scalar.bits()) {
        _ if scalar == Scalar::Bool => ir::Scalar::Bool,
        (true, 16) => ir::Scalar::F16,
        (true, 32) => ir::Scalar::F32,
        (true, _) => ir::Scalar::F64,
        (false, 16) => ir::Scalar::I16,
        (false, 32) => ir::Scalar::I32,
        (false, _) => ir::Scalar::I64,
    }
}
