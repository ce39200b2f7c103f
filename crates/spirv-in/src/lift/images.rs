//! Sampling, reading, writing and measuring images.

use prismc_base::{Result, Stage};
use prismc_ir::{Detail, Dimension, Flags, Image, Op, Type, Value, Values};
use smallvec::smallvec;
use spirv::{ImageFormat, ImageOperands as Mask, Op as Spirv, StorageClass};

use super::{Lifted, one};
use crate::context::Context;
use crate::error::{invalid, require, require_types, unsupported};
use crate::formula::evaluate;
use crate::interface::require_derivatives;
use crate::pointers::{Place, Root};
use crate::types::Shape;

const NONE: Value = Value::NONE;

/// What the name of a sampling op says.
#[derive(Clone, Copy)]
struct Sampling {
    is_explicit: bool,
    compares: bool,
    projects: bool,
}

fn sampling(op: Spirv) -> Option<Sampling> {
    let first = [Spirv::ImageSampleImplicitLod, Spirv::ImageSparseSampleImplicitLod];
    // Each family has all eight, in this order.
    let index = first
        .into_iter()
        .find_map(|first| (op as u32).checked_sub(first as u32).filter(|&index| index < 8))?;
    Some(Sampling { is_explicit: index & 1 != 0, compares: index & 2 != 0, projects: index & 4 != 0 })
}

pub(super) fn has_implicit_level(op: Spirv) -> bool {
    sampling(op).is_some_and(|sampling| !sampling.is_explicit)
}

pub(super) fn lift(context: &mut Context<'_, '_>, op: Spirv) -> Lifted {
    let is_sparse = (Spirv::ImageSparseSampleImplicitLod..=Spirv::ImageSparseDrefGather).contains(&op)
        || op == Spirv::ImageSparseRead;
    context.builder.flags.set(Flags::SPARSE, is_sparse);
    let reads: Values = match op {
        _ if let Some(sampling) = sampling(op) => smallvec![sample(context, sampling)?],
        Spirv::ImageGather | Spirv::ImageSparseGather => gather(context, false)?,
        Spirv::ImageDrefGather | Spirv::ImageSparseDrefGather => gather(context, true)?,
        Spirv::ImageFetch | Spirv::ImageSparseFetch | Spirv::ImageRead | Spirv::ImageSparseRead => {
            smallvec![read(context, is_sparse)?]
        }
        _ => return query(context, op),
    };
    context.builder.flags.remove(Flags::SPARSE);
    let ty = context.types.leaf(if is_sparse {
        context.types.child(context.result, 1)?.0
    } else {
        context.result
    })?;
    require_types(ty.lanes <= reads[0].ty().lanes)?;
    let builder = &mut context.builder;
    let status = is_sparse.then(|| builder.emit(Op::Status, Type::I32, &reads[..1], Detail::None));
    let texel = match reads[..] {
        [texel] => builder.truncate(texel, ty.lanes),
        _ if is_sparse => return Err(unsupported("a sparse gather with four offsets")),
        // Each offset names the texel that a plain gather puts last.
        _ => builder.shuffle(reads.iter().map(|&texels| (texels, 3))),
    };
    Ok(Some(status.into_iter().chain([texel]).collect()))
}

/// An operand that is an image, alone or with a sampler.
struct Texture {
    image: Image,
    is_storage: bool,
    handle: Value,
    sampler: Value,
}

impl Texture {
    fn operand(context: &mut Context<'_, '_>, is_sampled: bool) -> Result<Texture> {
        let (ty, leaves) = context.aggregate()?;
        let ty = match context.types.shape(ty)? {
            Shape::SampledImage { image } if is_sampled => image,
            _ => require_types(!is_sampled).map(|()| ty)?,
        };
        let Shape::Image { image, is_storage } = context.types.shape(ty)? else {
            return Err(invalid("the operand is not an image"));
        };
        require(leaves.iter().all(|leaf| leaf.is_present()), "the image is undefined")?;
        require(!is_sampled || has_levels(image), "this kind of image can't be sampled")?;
        Ok(Texture { image, is_storage, handle: leaves[0], sampler: leaves.get(1).copied().unwrap_or(NONE) })
    }

    fn texel(&self, lanes: u8) -> Type {
        Type::new(self.image.texel.scalar(), lanes)
    }
}

fn has_levels(image: Image) -> bool {
    !image.multisampled && !matches!(image.dimension, Dimension::Buffer | Dimension::InputAttachment)
}

/// The lanes of an integer coordinate. A cube's layer is part of its face.
pub(super) fn texel_lanes(image: Image) -> u8 {
    image.dimension.axes() + u8::from(image.arrayed && image.dimension != Dimension::Cube)
}

/// The first `lanes` of the next operand, as 32-bit floats or integers.
fn vector(context: &mut Context<'_, '_>, scalar: Type, lanes: u8) -> Result<Value> {
    let is_float = scalar.scalar.is_float();
    let value = context.value_that(|ty| {
        ty.lanes >= lanes && if is_float { ty.scalar.is_float() } else { ty.scalar.is_integer() }
    })?;
    let value = context.builder.truncate(value, lanes);
    Ok(context.builder.convert(if is_float { Op::FConvert } else { Op::SConvert }, value, scalar.scalar))
}

/// The optional operands.
struct Extras {
    bias: Value,
    level: Value,
    gradients: [Value; 2],
    offsets: Values,
    sample: Value,
    minimum_level: Value,
}

impl Extras {
    /// `level` is the type that a level has for this op.
    fn read(context: &mut Context<'_, '_>, image: Image, allowed: Mask, level: Type) -> Result<Extras> {
        let hints = Mask::MAKE_TEXEL_AVAILABLE
            | Mask::MAKE_TEXEL_VISIBLE
            | Mask::NON_PRIVATE_TEXEL
            | Mask::VOLATILE_TEXEL
            | Mask::NONTEMPORAL;
        let signed = if image.texel.is_signed_integer() { Mask::SIGN_EXTEND } else { Mask::ZERO_EXTEND };
        let mask = Mask::from_bits_retain(context.operands.optional().unwrap_or(0));
        if !(allowed | hints | signed).contains(mask) {
            return Err(unsupported(format_args!(
                "{:?}, for this instruction and image,",
                mask - allowed - hints - signed
            )));
        }
        let axes = image.dimension.axes();
        let mut next = |bits: Mask, scalar, lanes| {
            if mask.intersects(bits) { vector(context, scalar, lanes) } else { Ok(NONE) }
        };
        let (bias, level) = (next(Mask::BIAS, Type::F32, 1)?, next(Mask::LOD, level, 1)?);
        let gradients = [next(Mask::GRAD, Type::F32, axes)?, next(Mask::GRAD, Type::F32, axes)?];
        let mut offsets: Values = smallvec![next(Mask::CONST_OFFSET | Mask::OFFSET, Type::I32, axes)?];
        if mask.contains(Mask::CONST_OFFSETS) {
            offsets = context.aggregate()?.1;
            require_types(
                offsets.len() == 4 && offsets.iter().all(|offset| offset.ty() == Type::I32.with_lanes(2)),
            )?;
        }
        require(image.dimension != Dimension::Cube || !offsets[0].is_present(), "a cube takes no offset")?;
        let mut next =
            |bits: Mask, scalar| if mask.intersects(bits) { vector(context, scalar, 1) } else { Ok(NONE) };
        let (sample, minimum_level) = (next(Mask::SAMPLE, Type::I32)?, next(Mask::MIN_LOD, Type::F32)?);
        require(
            sample.is_present() == image.multisampled,
            "exactly the images with several samples take a sample",
        )?;
        Ok(Extras { bias, level, gradients, offsets, sample, minimum_level })
    }
}

fn sample(
    context: &mut Context<'_, '_>,
    Sampling { is_explicit, compares, projects }: Sampling,
) -> Result<Value> {
    let texture = Texture::operand(context, true)?;
    let (image, lanes) = (texture.image, texture.image.dimension.axes() + u8::from(texture.image.arrayed));
    require(
        !projects || !image.arrayed && image.dimension != Dimension::Cube,
        "this kind of image has no projection",
    )?;
    let mut coordinate = vector(context, Type::F32, lanes + u8::from(projects))?;
    let mut reference = reference(context, image, compares)?;
    if projects {
        let divisor = context.builder.lane(coordinate, lanes);
        coordinate = context.builder.truncate(coordinate, lanes);
        for value in [&mut coordinate, &mut reference].into_iter().filter(|value| value.is_present()) {
            *value = evaluate(&mut context.builder, &[*value, divisor], |x| x[0] / x[1]);
        }
    }
    let levels = if is_explicit { Mask::LOD | Mask::GRAD } else { Mask::BIAS };
    let extras =
        Extras::read(context, image, levels | Mask::CONST_OFFSET | Mask::OFFSET | Mask::MIN_LOD, Type::F32)?;
    let mut operands: Values =
        smallvec![texture.handle, texture.sampler, coordinate, extras.offsets[0], reference];
    let (op, rest): (_, &[Value]) =
        match (is_explicit, extras.level.is_present(), extras.gradients[0].is_present()) {
            (false, ..) => {
                require_derivatives(context)?;
                (Op::Sample, &[extras.bias, extras.minimum_level])
            }
            (_, true, false) => (Op::SampleLevel, &[extras.level]),
            (_, false, true) => {
                (Op::SampleGradient, &[extras.gradients[0], extras.gradients[1], extras.minimum_level])
            }
            _ => return Err(invalid("the instruction takes either a level or gradients")),
        };
    operands.extend_from_slice(rest);
    Ok(context.builder.emit(op, texture.texel(if compares { 1 } else { 4 }), &operands, Detail::None))
}

fn reference(context: &mut Context<'_, '_>, image: Image, compares: bool) -> Result<Value> {
    if !compares {
        return Ok(NONE);
    }
    require(
        image.dimension != Dimension::Three && image.texel.scalar().is_float(),
        "this kind of image holds no depths",
    )?;
    vector(context, Type::F32, 1)
}

/// One gather for each offset.
fn gather(context: &mut Context<'_, '_>, compares: bool) -> Result<Values> {
    let texture = Texture::operand(context, true)?;
    let image = texture.image;
    require(matches!(image.dimension, Dimension::Two | Dimension::Cube), "this kind of image has no gather")?;
    let coordinate = vector(context, Type::F32, image.dimension.axes() + u8::from(image.arrayed))?;
    let (reference, channel) =
        (reference(context, image, compares)?, if compares { 0 } else { context.constant()? });
    require(channel < 4, "there is no such channel")?;
    let extras =
        Extras::read(context, image, Mask::CONST_OFFSET | Mask::OFFSET | Mask::CONST_OFFSETS, Type::F32)?;
    let gather = |offset| {
        let operands = [texture.handle, texture.sampler, coordinate, offset, reference];
        context.builder.emit(Op::Gather, texture.texel(4), &operands, Detail::Index(channel))
    };
    Ok(extras.offsets.into_iter().map(gather).collect())
}

fn read(context: &mut Context<'_, '_>, is_sparse: bool) -> Result<Value> {
    let texture = Texture::operand(context, false)?;
    let (image, mut allowed) = (texture.image, Mask::SAMPLE);
    let mut coordinate = vector(context, Type::I32, texel_lanes(image))?;
    if image.dimension == Dimension::InputAttachment {
        context.require_stage(&[Stage::Pixel])?;
        require(!is_sparse, "an input attachment is never sparse")?;
        coordinate = NONE;
    } else if !texture.is_storage {
        require(image.dimension != Dimension::Cube, "a texel of a sampled cube can't be fetched")?;
        allowed.set(Mask::LOD, has_levels(image));
        allowed.set(Mask::CONST_OFFSET, image.dimension != Dimension::Buffer);
    }
    let extras = Extras::read(context, image, allowed, Type::I32)?;
    let level = match (extras.level.is_present(), allowed.contains(Mask::LOD)) {
        (true, _) => extras.level,
        (false, true) => context.builder.u32(0),
        (false, false) => extras.sample,
    };
    Ok(context.builder.emit(
        Op::ImageLoad,
        texture.texel(4),
        &[texture.handle, coordinate, extras.offsets[0], level],
        Detail::None,
    ))
}

pub(super) fn write(context: &mut Context<'_, '_>) -> Result<()> {
    let texture = Texture::operand(context, false)?;
    require(texture.is_storage, "the image is read-only")?;
    let coordinate = vector(context, Type::I32, texel_lanes(texture.image))?;
    let texel = context.value_that(|ty| ty.with_lanes(4) == texture.texel(4))?;
    let texel = context.builder.shuffle((0..4).map(|lane| (texel, lane.min(texel.ty().lanes - 1))));
    let extras = Extras::read(context, texture.image, Mask::SAMPLE, Type::I32)?;
    context.builder.effect(Op::ImageStore, &[texture.handle, coordinate, extras.sample, texel], Detail::None);
    Ok(())
}

pub(super) fn texel_pointer(context: &mut Context<'_, '_>) -> Result<Place> {
    use ImageFormat::{R32f, R32i, R32ui, R64i, R64ui};
    let mut place = Place::operand(context)?;
    let (Root::Variable(variable), StorageClass::UniformConstant, Shape::Image { image, is_storage: true }) =
        (place.pointer.root, place.pointer.class, context.types.shape(place.pointer.pointee)?)
    else {
        return Err(invalid("the operand doesn't point to a storage image"));
    };
    let has_atomics =
        matches!(image.format.and_then(ImageFormat::from_u32), Some(R32f | R32i | R32ui | R64i | R64ui));
    require(has_atomics, "the image's format has no atomic operations")?;
    let coordinate = vector(context, Type::I32, texel_lanes(image))?;
    place
        .path
        .extend((0..3).map(|lane| context.builder.lane(coordinate, lane.min(coordinate.ty().lanes - 1))));
    place.path.push(context.index()?);
    (place.pointer.root, place.pointer.class) = (Root::Texel(variable), StorageClass::Image);
    Ok(place)
}

fn query(context: &mut Context<'_, '_>, op: Spirv) -> Lifted {
    let (op, ty, operands): (_, _, Values) = match op {
        Spirv::SampledImage => {
            let Shape::SampledImage { image } = context.types.shape(context.result)? else {
                return Err(invalid("the result is not a sampled image"));
            };
            let ((image_type, images), (sampler_type, samplers)) =
                (context.aggregate()?, context.aggregate()?);
            require_types(
                context.types.shape(image_type)? == context.types.shape(image)?
                    && context.types.shape(sampler_type)? == Shape::Sampler,
            )?;
            return Ok(Some(smallvec![images[0], samplers[0]]));
        }
        Spirv::Image => {
            let (ty, leaves) = context.aggregate()?;
            let Shape::SampledImage { image } = context.types.shape(ty)? else {
                return Err(invalid("the operand is not a sampled image"));
            };
            require_types(context.types.shape(image)? == context.types.shape(context.result)?)?;
            return one(leaves[0]);
        }
        Spirv::ImageQuerySize | Spirv::ImageQuerySizeLod => {
            let Texture { image, is_storage, handle, .. } = Texture::operand(context, false)?;
            let takes_level = has_levels(image) && !is_storage;
            let fits = image.dimension != Dimension::InputAttachment
                && takes_level == (op == Spirv::ImageQuerySizeLod);
            require(fits, "this kind of image has no such size")?;
            let lanes = image.dimension.axes() - u8::from(image.dimension == Dimension::Cube)
                + u8::from(image.arrayed);
            (
                Op::ImageSize,
                Type::I32.with_lanes(lanes),
                smallvec![handle, if takes_level { context.index()? } else { NONE }],
            )
        }
        Spirv::ImageQueryLevels => {
            let texture = Texture::operand(context, false)?;
            require(has_levels(texture.image) && !texture.is_storage, "this kind of image has no levels")?;
            (Op::ImageLevels, Type::I32, smallvec![texture.handle])
        }
        Spirv::ImageQuerySamples => {
            let Texture { image, handle, .. } = Texture::operand(context, false)?;
            require(
                image.multisampled && image.dimension == Dimension::Two,
                "this kind of image has no samples",
            )?;
            (Op::ImageSamples, Type::I32, smallvec![handle])
        }
        Spirv::ImageQueryLod => {
            require_derivatives(context)?;
            let texture = Texture::operand(context, true)?;
            let coordinate = vector(context, Type::F32, texture.image.dimension.axes())?;
            (Op::QueryLevel, Type::F32.with_lanes(2), smallvec![texture.handle, texture.sampler, coordinate])
        }
        Spirv::ImageSparseTexelsResident => {
            (Op::IsResident, Type::BOOL, smallvec![context.value_of(Type::I32)?])
        }
        _ => return Ok(None),
    };
    one(context.builder.emit(op, ty, &operands, Detail::None))
}
