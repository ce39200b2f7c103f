//! The 32 bits of a register's lane, held in whatever type computed them.
//!
//! A lane is an `f32`, an `i32`, or a `bool` that stands for all ones or all zeros. It changes type
//! only where an instruction needs another, so `mov` costs nothing and most shaders need no casts.

use prismc_ir::{Builder, Constant, Op, Scalar, Type, Value};
use smallvec::SmallVec;

/// One lane of a value.
pub(super) type Lane = (Value, u8);
pub(super) type Lanes = SmallVec<[Lane; 4]>;

pub(super) fn split(value: Value) -> Lanes {
    (0..value.ty().lanes).map(|lane| (value, lane)).collect()
}

/// The same bits in another type. A cast to `bool` keeps only whether any bit is set.
pub(super) fn cast(builder: &mut Builder<'_>, value: Value, scalar: Scalar) -> Value {
    match (value.ty().scalar, scalar) {
        (from, to) if from == to => value,
        (Scalar::Bool, _) => {
            let ty = value.ty().with_scalar(scalar);
            let (ones, zero) = (builder.bits(ty, u64::MAX), builder.zero(ty));
            builder.select(value, ones, zero)
        }
        (_, Scalar::Bool) => {
            let bits = cast(builder, value, Scalar::I32);
            builder.with_bits(Op::INe, bits, 0)
        }
        _ => builder.convert(Op::Bitcast, value, scalar),
    }
}

/// The lanes as one value.
pub(super) fn join(builder: &mut Builder<'_>, lanes: &[Lane], scalar: Scalar) -> Value {
    let first = lanes[0].0.ty().scalar;
    if lanes.iter().all(|lane| lane.0.ty().scalar == first) {
        let value = builder.shuffle(lanes.iter().copied());
        return cast(builder, value, scalar);
    }
    let mut lanes = Lanes::from_slice(lanes);
    for lane in lanes.iter_mut().filter(|lane| lane.0.ty().scalar != scalar) {
        let value = builder.lane(lane.0, lane.1);
        *lane = (cast(builder, value, scalar), 0);
    }
    builder.shuffle(lanes)
}

pub(super) fn constant(builder: &mut Builder<'_>, words: &[u32], scalar: Scalar) -> Value {
    builder.constant(Constant::from_lanes(Type::new(scalar, words.len() as u8), |lane| words[lane].into()))
}

/// Whether bits are more likely a float than an integer: their exponent is an everyday one.
pub(super) fn looks_like_float(bits: u32) -> bool {
    (0x20..0xe0).contains(&(bits >> 23 & 0xff))
}

fn known(builder: &Builder<'_>, (value, lane): Lane) -> Option<u32> {
    builder.module.constants.get(value).map(|constant| constant.bits[usize::from(lane)] as u32)
}

/// Whether each lane is sure to be all ones or all zeros.
pub(super) fn are_masks(builder: &Builder<'_>, lanes: &[Lane]) -> bool {
    let is_mask = |&lane: &Lane| matches!(known(builder, lane), Some(0 | u32::MAX));
    lanes.iter().all(|lane| lane.0.ty().scalar == Scalar::Bool || is_mask(lane))
}

/// The type that holds all the lanes with the fewest casts, and loses no bit.
pub(super) fn common_scalar(builder: &Builder<'_>, lanes: &[Lane]) -> Scalar {
    let mut computed = lanes.iter().filter(|lane| !lane.0.is_constant()).map(|lane| lane.0.ty().scalar);
    match computed.next() {
        Some(Scalar::Bool) if are_masks(builder, lanes) => Scalar::Bool,
        Some(Scalar::F32) if computed.all(|scalar| scalar == Scalar::F32) => Scalar::F32,
        None if lanes.iter().filter_map(|&lane| known(builder, lane)).any(looks_like_float) => Scalar::F32,
        _ => Scalar::I32,
    }
}
