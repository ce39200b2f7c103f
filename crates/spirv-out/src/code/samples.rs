//! How many samples a pixel has, and where they are. Vulkan tells a shader little of this.

use prismc_ir::{Constant, Type, Value};
use spirv::{Capability, Op as Spv, StorageClass};

use super::images::image;
use crate::binary::{Id, Ids};
use crate::interface::variables::specialization;
use crate::writer::Writer;

/// The specialization constant that holds the render target's count of samples. It defaults to one.
pub const RASTERIZER_SAMPLES_ID: u32 = 0x1_0000;

/// The standard patterns, in sixteenths of a pixel. That of `n` samples starts at index `n`.
#[rustfmt::skip]
const POSITIONS: [[i8; 2]; 32] = [
    [0, 0],
    [0, 0],
    [4, 4], [-4, -4],
    [-2, -6], [6, -2], [-6, 2], [2, 6],
    [1, -3], [-1, 3], [5, 1], [-3, -5], [-5, 5], [-7, -1], [3, 7], [7, -7],
    [1, 1], [-1, -3], [-3, 2], [4, -1], [-5, -2], [2, 5], [5, 3], [3, -5],
    [-2, 6], [0, -7], [-4, -6], [-6, 4], [-8, 0], [7, -4], [6, 7], [-7, -8],
];
const MOST_SAMPLES: u32 = 16;
const PAIR: Type = Type::F32.with_lanes(2);

/// Of an image or, without one, of the render target.
pub(super) fn count(writer: &mut Writer<'_>, handle: Value) -> Id {
    if !handle.is_present() {
        return specialization(writer, RASTERIZER_SAMPLES_ID, "rasterizer_samples", Type::I32.into(), 1);
    }
    let (image, resource) = image(writer, handle);
    if !resource.image.multisampled {
        return writer.out.u32(1);
    }
    writer.out.require(Capability::ImageQuery);
    writer.out.emit(Spv::ImageQuerySamples, Type::I32, &[image])
}

/// A sample that doesn't exist is at the centre.
pub(super) fn position(writer: &mut Writer<'_>, handle: Value, sample: Value) -> Id {
    let (count, sample, table) = (count(writer, handle), writer.id(sample), table(writer));
    let out = &mut writer.out;
    let (zero, most) = (out.u32(0), out.u32(MOST_SAMPLES));
    let exists = out.emit(Spv::ULessThan, Type::BOOL, &[sample, count]);
    let is_standard = out.emit(Spv::ULessThanEqual, Type::BOOL, &[count, most]);
    let is_listed = out.emit(Spv::LogicalAnd, Type::BOOL, &[exists, is_standard]);
    let index = out.emit(Spv::IAdd, Type::I32, &[count, sample]);
    let index = out.emit(Spv::Select, Type::I32, &[is_listed, index, zero]);
    let pair = out.ty(PAIR);
    let pointer = out.chain(StorageClass::Private, pair, table, &[index]);
    out.emit(Spv::Load, PAIR, &[pointer])
}

fn table(Writer { out, interface, .. }: &mut Writer<'_>) -> Id {
    *interface.sample_positions.get_or_insert_with(|| {
        let constant = |position: &[i8; 2]| {
            Constant::from_lanes(PAIR, |lane| (f32::from(position[lane]) / 16.0).to_bits().into())
        };
        let positions: Ids = POSITIONS.iter().map(|position| out.constant(&constant(position))).collect();
        let pair = out.ty(PAIR);
        let ty = out.array_type(pair, POSITIONS.len() as u32);
        let initializer = out.composite(ty, &positions);
        out.variable(StorageClass::Private, ty, Some(initializer))
    })
}
