//! Between the element that a texture declares and the four lanes that instructions carry.
//!
//! An element is up to four components of one scalar type, in any shape or struct. A 64-bit number
//! takes two 32-bit lanes, unless it is a lone integer.

use prismc_base::Result;
use prismc_ir::{self as ir, Detail, Op, Value, Values};

use crate::intrinsics::arithmetic::bits::{join_words, split_double};
use crate::lower::Lowering;
use crate::lower::anatomy::value_type;
use crate::lower::conversions::convert_scalars;
use crate::tree::{Object, ObjectKind, Scalar, Shape, TypeId};

/// Reads `image[coordinate]`, where the image is writable.
pub(in crate::lower) fn load(
    cx: &mut Lowering,
    image: Value,
    object: TypeId,
    coordinate: Value,
) -> Result<Values> {
    let [coordinate, sample] = address(cx, object, coordinate);
    let object = cx.program.types.object(object).expect("a texel is a texture's");
    let operands = [image, coordinate, Value::NONE, sample];
    let texel = cx.builder.emit(Op::ImageLoad, texel_type(cx, object), &operands, Detail::None);
    unpack(cx, object, texel, object.element)
}

pub(in crate::lower) fn store(
    cx: &mut Lowering,
    image: Value,
    object: TypeId,
    coordinate: Value,
    leaves: &[Value],
) -> Result<()> {
    let [coordinate, sample] = address(cx, object, coordinate);
    let object = cx.program.types.object(object).expect("a texel is a texture's");
    let (scalar, lanes) = (element_scalar(cx, object), cx.program.types.components(object.element) as u8);
    let vector = cx.convert(leaves, object.element, TypeId::new(scalar, Shape::lanes(lanes)))?[0];
    let texel = if is_split(cx, object) {
        let words = split_double(&mut cx.builder, vector);
        cx.builder.shuffle((0..4).map(|lane| (words[usize::from(lane % 2)], lane / 2 % lanes)))
    } else {
        let vector = convert_scalars(&mut cx.builder, vector, scalar, carrier(scalar));
        // As in FXC, the first lane fills those that the element lacks.
        cx.builder.shuffle((0..4).map(|lane| (vector, if lane < lanes { lane } else { 0 })))
    };
    cx.builder.effect(Op::ImageStore, &[image, coordinate, sample, texel], Detail::None);
    Ok(())
}

/// What an instruction that reads the texture gives.
pub(super) fn texel_type(cx: &Lowering, object: Object) -> ir::Type {
    value_type(if is_split(cx, object) { Scalar::Uint } else { carrier(element_scalar(cx, object)) }, 4)
}

/// The first lanes of a texel, as the components of `ty`.
pub(super) fn unpack(cx: &mut Lowering, object: Object, texel: Value, ty: TypeId) -> Result<Values> {
    let (scalar, lanes) = (element_scalar(cx, object), cx.program.types.components(ty) as u8);
    let vector = if is_split(cx, object) {
        let [low, high] =
            [0, 1].map(|word| cx.builder.shuffle((0..lanes).map(|lane| (texel, (2 * lane + word) % 4))));
        join_words(&mut cx.builder, low, high, value_type(scalar, 1).scalar)
    } else {
        let vector = cx.builder.truncate(texel, lanes);
        convert_scalars(&mut cx.builder, vector, carrier(scalar), scalar)
    };
    cx.convert(&[vector], TypeId::new(scalar, Shape::lanes(lanes)), ty)
}

/// The coordinate and the sample that an index names. Without a sample, it means the first.
pub(in crate::lower) fn address(cx: &mut Lowering, object: TypeId, index: Value) -> [Value; 2] {
    match cx.program.types.object(object).map(|object| object.kind) {
        Some(ObjectKind::Texture(dimension, _)) if dimension.is_multisampled() => {
            let lanes = dimension.coordinates();
            let sample =
                if index.ty().lanes > lanes { cx.builder.lane(index, lanes) } else { cx.builder.u32(0) };
            [cx.builder.truncate(index, lanes), sample]
        }
        _ => [index, Value::NONE],
    }
}

fn element_scalar(cx: &Lowering, object: Object) -> Scalar {
    cx.program.types.flatten(object.element).next().map_or(Scalar::Float, |component| cx.scalar(component))
}

fn is_split(cx: &Lowering, object: Object) -> bool {
    let scalar = element_scalar(cx, object);
    scalar == Scalar::Double || scalar.bits() == 64 && cx.program.types.components(object.element) > 1
}

fn carrier(scalar: Scalar) -> Scalar {
    match scalar {
        Scalar::Bool | Scalar::Uint16 => Scalar::Uint,
        Scalar::Int16 => Scalar::Int,
        Scalar::Float16 => Scalar::Float,
        _ => scalar,
    }
}
