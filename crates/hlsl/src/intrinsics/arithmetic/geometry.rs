//! Functions of whole vectors.

use prismc_ir::{Builder, Op, Value};

use super::{dot_product, multiply};
use crate::intrinsics::Operands;

pub(crate) fn dot(builder: &mut Builder, operands: Operands<Value>) -> Value {
    let &[x, y] = operands.all();
    dot_product(builder, x, y)
}

pub(crate) fn distance(builder: &mut Builder, operands: Operands<Value>) -> Value {
    let difference = builder.apply(Op::FSub, operands.values);
    builder.unary(Op::Length, difference)
}

/// Total internal reflection gives zero.
pub(crate) fn refract(builder: &mut Builder, operands: Operands<Value>) -> Value {
    let &[incident, normal, ratio] = operands.all();
    let ratio = builder.lane(ratio, 0);
    let cosine = builder.binary(Op::Dot, incident, normal);
    let one = builder.float(cosine.ty(), 1.0);
    let cosine_squared = builder.binary(Op::FMul, cosine, cosine);
    let sine_squared = builder.binary(Op::FSub, one, cosine_squared);
    let ratio_squared = builder.binary(Op::FMul, ratio, ratio);
    let new_sine_squared = builder.binary(Op::FMul, ratio_squared, sine_squared);
    let new_cosine_squared = builder.binary(Op::FSub, one, new_sine_squared);
    let new_cosine = builder.unary(Op::Sqrt, new_cosine_squared);

    let bend = builder.apply(Op::Mad, &[ratio, cosine, new_cosine]);
    let (along, across) = (builder.scale(incident, ratio), builder.scale(normal, bend));
    let refracted = builder.binary(Op::FSub, along, across);
    let (passes, zero) = (builder.with_float(Op::FGe, new_cosine_squared, 0.0), builder.zero(incident.ty()));
    builder.select(passes, refracted, zero)
}

pub(crate) fn faceforward(builder: &mut Builder, operands: Operands<Value>) -> Value {
    let &[normal, incident, reference] = operands.all();
    let cosine = builder.binary(Op::Dot, incident, reference);
    let (faces, flipped) = (builder.with_float(Op::FLt, cosine, 0.0), builder.unary(Op::FNeg, normal));
    builder.select(faces, normal, flipped)
}

pub(crate) fn lit(builder: &mut Builder, operands: Operands<Value>) -> Value {
    let &[light, halfway, power] = operands.all();
    let [zero, one] = [0.0, 1.0].map(|number| builder.float(light.ty(), number));
    let diffuse = builder.binary(Op::FMax, light, zero);
    let facing = [light, halfway].map(|cosine| builder.binary(Op::FGe, cosine, zero));
    let (shines, highlight) = (builder.apply(Op::And, &facing), builder.binary(Op::Pow, halfway, power));
    let specular = builder.select(shines, highlight, zero);
    builder.concatenate(&[one, diffuse, specular, one])
}

pub(crate) fn dst(builder: &mut Builder, operands: Operands<Value>) -> Value {
    let &[x, y] = operands.all();
    let one = if operands.scalar.is_float() { builder.float(x.ty(), 1.0) } else { builder.bits(x.ty(), 1) };
    let factors = [x, y].map(|vector| builder.lane(vector, 1));
    let product = multiply(builder, factors[0], factors[1]);
    builder.shuffle([(one, 0), (product, 0), (x, 2), (y, 3)])
}
