//! Samples, gathers, loads and queries of textures.

use prismc_base::{Model, Result};
use prismc_ir::{self as ir, Builder, Detail, Flags, Op, Type, Value, Values};

use super::texels::{texel_type, unpack};
use super::{Call, one};
use crate::intrinsics::{Legacy, Texture};
use crate::lower::{Lowering, error};
use crate::tree::{Access, Dimension, Object, ObjectKind};

const COLOR: Type = Type::F32.with_lanes(4);
const PAIR: Type = Type::F32.with_lanes(2);

pub(super) fn build(cx: &mut Lowering, call: &Call, action: Texture) -> Result<Values> {
    match action {
        Texture::Sample => sample(cx, call, call.value("level")),
        Texture::SampleLevelZero => {
            let level = cx.builder.zero(Type::F32);
            sample(cx, call, level)
        }
        Texture::Legacy(dimension, legacy) => {
            Ok(one(sample_legacy(&mut cx.builder, call, dimension, legacy)))
        }
        Texture::Gather(channel) => gather(cx, call, channel),
        Texture::QueryLevel(lane) => {
            let levels = cx.builder.emit(Op::QueryLevel, PAIR, &call.operands(), Detail::None);
            Ok(one(cx.builder.lane(levels, lane)))
        }
        Texture::Load => load(cx, call),
        Texture::Dimensions => dimensions(cx, call).map(|()| Values::new()),
        Texture::SamplePosition => {
            Ok(one(cx.builder.emit(Op::SamplePosition, PAIR, &call.operands(), Detail::None)))
        }
    }
}

/// The operands that follow the coordinate of a sample.
#[derive(Clone, Copy)]
struct Sampling {
    offset: Value,
    reference: Value,
    level: Value,
    bias: Value,
    gradients: [Value; 2],
    clamp: Value,
}

impl Sampling {
    fn of(call: &Call) -> Sampling {
        let [offset, reference, level, bias, clamp] =
            ["offset", "reference", "level", "bias", "clamp"].map(|name| call.value(name));
        Sampling {
            offset,
            reference,
            level,
            bias,
            gradients: ["ddx", "ddy"].map(|name| call.value(name)),
            clamp,
        }
    }

    fn instruction(self, [image, sampler, coordinate]: [Value; 3]) -> (Op, smallvec::SmallVec<[Value; 8]>) {
        let Sampling { offset, reference, level, bias, gradients: [x, y], clamp } = self;
        let (op, rest): (_, &[Value]) = match (level.is_present(), x.is_present()) {
            (true, _) => (Op::SampleLevel, &[level]),
            (_, true) => (Op::SampleGradient, &[x, y, clamp]),
            _ => (Op::Sample, &[bias, clamp]),
        };
        (op, [image, sampler, coordinate, offset, reference].iter().chain(rest).copied().collect())
    }
}

fn sample(cx: &mut Lowering, call: &Call, level: Value) -> Result<Values> {
    let (image, object) = call.object();
    let (sampling, texel) = (Sampling { level, ..Sampling::of(call) }, texel_type(cx, object));
    let compares = sampling.reference.is_present();
    if texel != COLOR && (compares || (Model(4, 0)..Model(6, 7)).contains(&cx.dialect.profile.model)) {
        let error = error(4582, call.span, format!("`{}` needs a texture of floats", call.name()));
        return Err(error.with_help("read a texture of integers with `Load` or `Gather`"));
    }
    let (op, operands) = sampling.instruction([image, call.value("sampler"), call.value("location")]);
    let (value, status) =
        read(&mut cx.builder, call, op, if compares { Type::F32 } else { texel }, &operands, Detail::None);
    call.give(cx, "status", status)?;
    if compares { Ok(one(value)) } else { unpack(cx, object, value, call.result) }
}

/// Gives what is read and, if the call asks for it, its status.
fn read(
    builder: &mut Builder,
    call: &Call,
    op: Op,
    ty: Type,
    operands: &[Value],
    detail: Detail,
) -> (Value, Value) {
    if call.output("status").is_none() {
        return (builder.emit(op, ty, operands, detail), Value::NONE);
    }
    let value = builder.with_flags(Flags::SPARSE, |builder| builder.emit(op, ty, operands, detail));
    (value, builder.emit(Op::Status, Type::I32, &[value], Detail::None))
}

/// To Direct3D 9, a texture of one axis is one of two with a single row.
fn sample_legacy(builder: &mut Builder, call: &Call, dimension: ir::Dimension, legacy: Legacy) -> Value {
    let (sampler, location, mut sampling) =
        (call.value("sampler"), call.value("location"), Sampling::of(call));
    let mut coordinate = builder.truncate(location, dimension.axes());
    let is_line = dimension == ir::Dimension::One;
    if is_line && builder.module.profile.model < Model(4, 0) {
        // Where the source gives four lanes, FXC passes them on as they are.
        coordinate = builder.swizzle(location, &[0, u8::from(location.ty().lanes == 4)]);
    }
    match legacy {
        Legacy::Plain => {}
        Legacy::Bias => sampling.bias = builder.lane(location, 3),
        Legacy::Level => sampling.level = builder.lane(location, 3),
        Legacy::Divisor => {
            let divisor = builder.shuffle((0..coordinate.ty().lanes).map(|_| (location, 3)));
            coordinate = builder.binary(Op::FDiv, coordinate, divisor);
        }
    }
    let mut widen = |value: Value, second: f64| match value.ty().lanes {
        1 if is_line && value.is_present() => {
            let second = builder.float(Type::F32, second);
            builder.concatenate(&[value, second])
        }
        _ => value,
    };
    (coordinate, sampling.gradients) =
        (widen(coordinate, 0.5), sampling.gradients.map(|slope| widen(slope, 0.0)));
    let dimension = if is_line { ir::Dimension::Two } else { dimension };
    let image = builder.emit(Op::PairedImage, Type::HANDLE, &[sampler], Detail::Dimension(dimension));
    let (op, operands) = sampling.instruction([image, sampler, coordinate]);
    builder.emit(op, COLOR, &operands, Detail::None)
}

/// With four offsets, each lane comes from a gather of its own.
fn gather(cx: &mut Lowering, call: &Call, channel: u32) -> Result<Values> {
    let (image, object) = call.object();
    let (ty, builder) = (texel_type(cx, object), &mut cx.builder);
    let gather_at = |builder: &mut Builder, offset| {
        let [sampler, location, offset, reference] =
            ["sampler", "location", offset, "reference"].map(|name| call.value(name));
        read(
            builder,
            call,
            Op::Gather,
            ty,
            &[image, sampler, location, offset, reference],
            Detail::Index(channel),
        )
    };
    let (mut texel, mut status) = gather_at(builder, "offset");
    for (offset, lane) in [("offset2", 1), ("offset3", 2), ("offset4", 3)] {
        if call.input(offset).is_some() {
            let (other, other_status) = gather_at(builder, offset);
            texel = builder.blend(texel, other, 1 << lane);
            if status.is_present() {
                let is_mapped = builder.emit(Op::IsResident, Type::BOOL, &[status], Detail::None);
                status = builder.select(is_mapped, other_status, status);
            }
        }
    }
    call.give(cx, "status", status)?;
    unpack(cx, object, texel, call.result)
}

fn load(cx: &mut Lowering, call: &Call) -> Result<Values> {
    let (image, object) = call.object();
    let (mut coordinate, mut index) = (call.value("location"), call.value("sample"));
    if let ObjectKind::Texture(dimension, _) = object.kind {
        if coordinate.ty().lanes > dimension.coordinates() {
            index = cx.builder.lane(coordinate, dimension.coordinates());
            coordinate = cx.builder.truncate(coordinate, dimension.coordinates());
        } else if !index.is_present() && (has_levels(object) || dimension.is_multisampled()) {
            index = level(&mut cx.builder, call);
        }
    }
    let (ty, operands) = (texel_type(cx, object), [image, coordinate, call.value("offset"), index]);
    let (texel, status) = read(&mut cx.builder, call, Op::ImageLoad, ty, &operands, Detail::None);
    call.give(cx, "status", status)?;
    unpack(cx, object, texel, call.result)
}

fn dimensions(cx: &mut Lowering, call: &Call) -> Result<()> {
    let (image, object) = call.object();
    let ObjectKind::Texture(dimension, _) = object.kind else { unreachable!("the row is a texture's") };
    let level = if has_levels(object) { level(&mut cx.builder, call) } else { Value::NONE };
    let size = cx.builder.emit(
        Op::ImageSize,
        Type::I32.with_lanes(dimension.extents()),
        &[image, level],
        Detail::None,
    );
    for (output, lane) in call.outputs.iter().zip(0..) {
        let number = match output.name {
            "levels" => cx.builder.emit(Op::ImageLevels, Type::I32, &[image], Detail::None),
            "samples" => cx.builder.emit(Op::ImageSamples, Type::I32, &[image], Detail::None),
            _ => cx.builder.lane(size, lane),
        };
        output.write(cx, &[number])?;
    }
    Ok(())
}

/// The level that the call names, or the first.
fn level(builder: &mut Builder, call: &Call) -> Value {
    call.input("level").map_or_else(|| builder.u32(0), |level| level.leaves[0])
}

fn has_levels(object: Object) -> bool {
    matches!(object.kind, ObjectKind::Texture(dimension, Access::Read)
        if dimension != Dimension::Buffer && !dimension.is_multisampled())
}
