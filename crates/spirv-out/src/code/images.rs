//! Sampling, loading, storing and measuring images.

use prismc_base::Result;
use prismc_ir::{Dimension, Flags, Instruction, Op, Resource, Type, Value};
use rustc_hash::FxHashMap;
use spirv::{Capability, ImageFormat, ImageOperands as Extra, Op as Spv};

use super::{NO_VALUE, index_detail, traced};
use crate::binary::{Id, Ids, Leaf};
use crate::interface::image_types::{self, image_type, is_combined};
use crate::interface::resources::{self, is_non_uniform, mark, resource_of};
use crate::stage::require_derivatives;
use crate::writer::Writer;

/// The status of each sparse read, by the id of its texel.
#[derive(Default)]
pub(super) struct Statuses(FxHashMap<Id, Id>);

impl Statuses {
    pub(super) fn of(&self, writer: &mut Writer<'_>, texel: Value) -> Result<Id> {
        let what = "keeping the status of a read from a raw or structured buffer";
        self.0.get(&writer.id(texel)).copied().ok_or_else(|| writer.unsupported(what))
    }
}

/// An instruction's optional operands. They must be added in the order of their bits.
struct Extras {
    mask: Extra,
    ids: Ids,
}

impl Extras {
    fn new() -> Extras {
        Extras { mask: Extra::empty(), ids: Ids::new() }
    }

    fn add(&mut self, writer: &mut Writer<'_>, bit: Extra, value: Value) {
        if value.is_present() {
            self.add_id(bit, writer.id(value));
        }
    }

    fn add_id(&mut self, bit: Extra, id: Id) {
        self.mask |= bit;
        self.ids.push(id);
    }

    fn append_to(self, operands: &mut Ids) {
        if !self.mask.is_empty() {
            operands.push(self.mask.bits());
            operands.extend(self.ids);
        }
    }
}

/// An image without its sampler.
pub(super) fn image<'a>(writer: &mut Writer<'a>, handle: Value) -> (Id, &'a Resource) {
    let used = traced(writer, handle);
    let (resource, mut id) = (resource_of(writer, used.variable), resources::load(writer, used));
    if is_combined(resource) {
        let ty = image_type(writer, used.variable);
        id = writer.out.emit_typed(Spv::Image, ty, &[id]);
        mark(&mut writer.out, id, is_non_uniform(used));
    }
    (id, resource)
}

fn sampled_image(writer: &mut Writer<'_>, handle: Value, sampler: Value) -> Id {
    let (used, sampler) = (traced(writer, handle), traced(writer, sampler));
    if resources::are_combined(writer, used, sampler) {
        return resources::load(writer, used);
    }
    let operands = [image(writer, handle).0, resources::load(writer, sampler)];
    let ty = image_type(writer, used.variable);
    let ty = writer.out.shared_type(Spv::TypeSampledImage, &[ty]);
    let id = writer.out.emit_typed(Spv::SampledImage, ty, &operands);
    mark(&mut writer.out, id, is_non_uniform(used) || is_non_uniform(sampler))
}

/// Drops an offset of zero.
fn nonzero(writer: &Writer<'_>, offset: Value) -> Value {
    if writer.known(offset) == Some(0) { Value::NONE } else { offset }
}

/// A constant offset as signed integers, which is how drivers and other tools expect it.
fn constant_offset(writer: &mut Writer<'_>, offset: Value) -> Option<Id> {
    Some(writer.out.signed_constant(writer.module.constants.get(offset)?))
}

pub(super) fn sample(
    writer: &mut Writer<'_>,
    instruction: &Instruction,
    operands: &[Value],
    statuses: &mut Statuses,
) -> Result<Id> {
    let &[image, sampler, coordinate, offset, reference, ref rest @ ..] = operands else {
        unreachable!("a sample has five operands")
    };
    let resource = resource_of(writer, traced(writer, image).variable);
    let mut words = Ids::from_slice(&[sampled_image(writer, image, sampler), writer.id(coordinate)]);
    let (compares, mut extras) = (reference.is_present(), Extras::new());
    if compares {
        words.push(writer.id(reference));
    } else if instruction.op == Op::Gather {
        words.push(writer.out.u32(index_detail(instruction)));
    }
    let (mut is_implicit, mut minimum_level) = (false, Value::NONE);
    match (instruction.op, rest) {
        (Op::Sample, &[bias, minimum]) if require_derivatives(writer) => {
            extras.add(writer, Extra::BIAS, bias);
            (is_implicit, minimum_level) = (true, minimum);
        }
        (Op::Sample, _) => {
            return Err(writer.unsupported("sampling without a level, where there are no derivatives,"));
        }
        (Op::SampleLevel, &[level]) => extras.add(writer, Extra::LOD, level),
        (Op::SampleGradient, &[x, y, minimum]) => {
            extras.add(writer, Extra::GRAD, x);
            extras.add(writer, Extra::GRAD, y);
            minimum_level = minimum;
        }
        _ => {}
    }
    let offset = nonzero(writer, offset);
    if let Some(offset) = constant_offset(writer, offset) {
        extras.add_id(Extra::CONST_OFFSET, offset);
    } else if offset.is_present() && instruction.op == Op::Gather {
        writer.out.require(Capability::ImageGatherExtended);
        extras.add(writer, Extra::OFFSET, offset);
    } else if offset.is_present() {
        return Err(writer.unsupported("sampling with an offset that isn't constant"));
    }
    // No level is below zero.
    if nonzero(writer, minimum_level).is_present() {
        writer.out.require(Capability::MinLod);
        extras.add(writer, Extra::MIN_LOD, minimum_level);
    }
    extras.append_to(&mut words);

    let ops = match (instruction.op == Op::Gather, compares, is_implicit) {
        (true, true, _) => [Spv::ImageDrefGather, Spv::ImageSparseDrefGather],
        (true, false, _) => [Spv::ImageGather, Spv::ImageSparseGather],
        (_, true, true) => [Spv::ImageSampleDrefImplicitLod, Spv::ImageSparseSampleDrefImplicitLod],
        (_, true, false) => [Spv::ImageSampleDrefExplicitLod, Spv::ImageSparseSampleDrefExplicitLod],
        (_, false, true) => [Spv::ImageSampleImplicitLod, Spv::ImageSparseSampleImplicitLod],
        (_, false, false) => [Spv::ImageSampleExplicitLod, Spv::ImageSparseSampleExplicitLod],
    };
    let texel = image_types::texel(&resource.image).with_lanes(instruction.ty.lanes);
    Ok(read(writer, instruction, ops, texel, &words, statuses))
}

/// Writes a read as the first op or, if its status is wanted, as the second.
fn read(
    Writer { out, .. }: &mut Writer<'_>,
    instruction: &Instruction,
    [plain, sparse]: [Spv; 2],
    texel: Leaf,
    operands: &[u32],
    statuses: &mut Statuses,
) -> Id {
    if !instruction.flags.contains(Flags::SPARSE) {
        let value = out.emit(plain, texel, operands);
        return out.cast(value, texel, instruction.ty);
    }
    out.require(Capability::SparseResidency);
    let members = [out.ty(Type::I32), out.ty(texel)];
    let ty = out.shared_type(Spv::TypeStruct, &members);
    let both = out.emit_typed(sparse, ty, operands);
    let value = out.emit(Spv::CompositeExtract, texel, &[both, 1]);
    let value = out.cast(value, texel, instruction.ty);
    statuses.0.insert(value, out.emit(Spv::CompositeExtract, Type::I32, &[both, 0]));
    value
}

fn has_no_format(writer: &Writer<'_>, handle: Value) -> bool {
    image_types::format(writer, traced(writer, handle).variable) == ImageFormat::Unknown
}

fn has_levels(resource: &Resource) -> bool {
    let is_texture = !matches!(resource.image.dimension, Dimension::Buffer | Dimension::InputAttachment);
    is_texture && !resource.writable && !resource.image.multisampled
}

pub(super) fn or_zero(writer: &mut Writer<'_>, value: Value) -> Id {
    if value.is_present() { writer.id(value) } else { writer.out.u32(0) }
}

pub(super) fn load(
    writer: &mut Writer<'_>,
    instruction: &Instruction,
    operands: &[Value],
    statuses: &mut Statuses,
) -> Id {
    let &[handle, coordinate, offset, level] = operands else { unreachable!("a load has four operands") };
    let (image, resource) = image(writer, handle);
    let is_attachment = resource.image.dimension == Dimension::InputAttachment;
    let mut place =
        if is_attachment { writer.out.splat(Type::I32.with_lanes(2), 0) } else { writer.id(coordinate) };
    if nonzero(writer, offset).is_present() {
        let (id, ty) = (writer.id(offset), coordinate.ty());
        let offset = writer.out.resize(id, offset.ty(), ty.lanes);
        place = writer.out.emit(Spv::IAdd, ty, &[place, offset]);
    }
    let (mut words, mut extras) = (Ids::from_slice(&[image, place]), Extras::new());
    if resource.image.multisampled {
        extras.add_id(Extra::SAMPLE, or_zero(writer, level));
    } else if has_levels(resource) {
        extras.add_id(Extra::LOD, or_zero(writer, level));
    }
    extras.append_to(&mut words);
    if resource.writable && has_no_format(writer, handle) {
        writer.out.require(Capability::StorageImageReadWithoutFormat);
    }
    let ops = match resource.writable || is_attachment {
        true => [Spv::ImageRead, Spv::ImageSparseRead],
        false => [Spv::ImageFetch, Spv::ImageSparseFetch],
    };
    read(writer, instruction, ops, image_types::texel(&resource.image).with_lanes(4), &words, statuses)
}

pub(super) fn store(writer: &mut Writer<'_>, operands: &[Value]) -> Id {
    let &[handle, coordinate, sample, texel] = operands else { unreachable!("a store has four operands") };
    let ((image, resource), value) = (image(writer, handle), writer.id(texel));
    let value =
        writer.out.cast(value, texel.ty(), image_types::texel(&resource.image).with_lanes(texel.ty().lanes));
    let mut words = Ids::from_slice(&[image, writer.id(coordinate), value]);
    if resource.image.multisampled {
        words.extend([Extra::SAMPLE.bits(), or_zero(writer, sample)]);
    }
    if has_no_format(writer, handle) {
        writer.out.require(Capability::StorageImageWriteWithoutFormat);
    }
    writer.out.effect(Spv::ImageWrite, &words);
    NO_VALUE
}

pub(super) fn query(writer: &mut Writer<'_>, instruction: &Instruction, operands: &[Value]) -> Result<Id> {
    let has_levels =
        |writer: &Writer<'_>| has_levels(resource_of(writer, traced(writer, operands[0]).variable));
    let (op, words): (_, &[Id]) = match instruction.op {
        Op::IsResident => {
            writer.out.require(Capability::SparseResidency);
            let status = writer.id(operands[0]);
            return Ok(writer.out.emit(Spv::ImageSparseTexelsResident, Type::BOOL, &[status]));
        }
        Op::QueryLevel if require_derivatives(writer) => {
            (Spv::ImageQueryLod, &[sampled_image(writer, operands[0], operands[1]), writer.id(operands[2])])
        }
        Op::QueryLevel => return Err(writer.unsupported("computing a level where there are no derivatives")),
        Op::ImageLevels if has_levels(writer) => (Spv::ImageQueryLevels, &[image(writer, operands[0]).0]),
        Op::ImageLevels => return Ok(writer.out.u32(1)),
        _ if has_levels(writer) => {
            (Spv::ImageQuerySizeLod, &[image(writer, operands[0]).0, or_zero(writer, operands[1])])
        }
        _ => (Spv::ImageQuerySize, &[image(writer, operands[0]).0]),
    };
    writer.out.require(Capability::ImageQuery);
    Ok(writer.out.emit(op, instruction.ty, words))
}
