//! The type of an image: its shape, its texel and its format.

use prismc_ir::{Dimension, Image, Number, Resource, ResourceKind, Scalar, Type, VariableId};
use spirv::{Capability, Dim, ImageFormat, Op as Spv};

use super::resources::resource_of;
use crate::binary::{Id, Leaf};
use crate::writer::Writer;

/// The type of one lane of a texel. Only a lone integer can have 64 bits, and other wide numbers are words.
pub(crate) fn texel(image: &Image) -> Leaf {
    let scalar = match image.texel.scalar() {
        Scalar::I64 if image.lanes > 1 => return Type::I32.into(),
        Scalar::I64 => Scalar::I64,
        Scalar::F16 | Scalar::F32 => Scalar::F32,
        _ => Scalar::I32,
    };
    Leaf::new(Type::new(scalar, 1), image.texel.is_signed_integer())
}

/// Whether the image is declared together with its sampler.
pub(crate) fn is_combined(resource: &Resource) -> bool {
    resource.kind == ResourceKind::CombinedImage
        || resource.kind == ResourceKind::Image && resource.combined && !resource.writable
}

/// The format is left to the view, unless the source names one or atomics need one.
pub(crate) fn format(writer: &Writer<'_>, id: VariableId) -> ImageFormat {
    use ImageFormat::*;
    let (resource, has_atomics) = (resource_of(writer, id), writer.interface.usage[id].has_atomics);
    let (image, Leaf { ty, signed }) = (&resource.image, texel(&resource.image));
    let is_narrow = image.texel.is_minimum_precision() || image.texel.scalar().bits() == 16;
    let [one, two, four] = match (ty.scalar, signed, is_narrow && !has_atomics) {
        (Scalar::I64, true, _) => [R64i; 3],
        (Scalar::I64, false, _) => [R64ui; 3],
        (Scalar::F32, _, true) => [R16f, Rg16f, Rgba16f],
        (Scalar::F32, _, false) => [R32f, Rg32f, Rgba32f],
        (_, true, true) => [R16i, Rg16i, Rgba16i],
        (_, true, false) => [R32i, Rg32i, Rgba32i],
        (_, false, true) => [R16ui, Rg16ui, Rgba16ui],
        (_, false, false) => [R32ui, Rg32ui, Rgba32ui],
    };
    let is_plain = image.texel.scalar().bits() < 64 && !matches!(image.texel, Number::Unorm | Number::Snorm);
    match (image.format.and_then(ImageFormat::from_u32), image.lanes) {
        _ if !resource.writable => Unknown,
        (Some(format), _) => format,
        _ if has_atomics || ty.scalar == Scalar::I64 => one,
        _ if !writer.options.infer_formats || !is_plain => Unknown,
        (None, 1) => one,
        (None, 2) => two,
        (None, 4) => four,
        (None, _) => Unknown,
    }
}

pub(crate) fn image_type(writer: &mut Writer<'_>, id: VariableId) -> Id {
    use Capability::*;
    let (resource, format, out) = (resource_of(writer, id), format(writer, id), &mut writer.out);
    let (image, is_storage) = (&resource.image, resource.writable);
    let pick = |sampled, storage| Some(if is_storage { storage } else { sampled });
    let (dimension, shape) = match image.dimension {
        Dimension::Buffer => (Dim::DimBuffer, pick(SampledBuffer, ImageBuffer)),
        Dimension::One => (Dim::Dim1D, pick(Sampled1D, Image1D)),
        Dimension::Two => (Dim::Dim2D, (is_storage && image.multisampled).then_some(StorageImageMultisample)),
        Dimension::Three => (Dim::Dim3D, None),
        Dimension::Cube => (Dim::DimCube, pick(SampledCubeArray, ImageCubeArray).filter(|_| image.arrayed)),
        Dimension::InputAttachment => (Dim::DimSubpassData, Some(InputAttachment)),
    };
    let texel = texel(image);
    let layers = (is_storage && image.multisampled && image.arrayed).then_some(ImageMSArray);
    let wide = (texel.ty.scalar == Scalar::I64).then_some(Int64ImageEXT);
    let extended = is_extended(format).then_some(StorageImageExtendedFormats);
    [shape, layers, wide, extended].into_iter().flatten().for_each(|capability| out.require(capability));

    const DEPTH_UNKNOWN: u32 = 2;
    let has_no_sampler = is_storage || image.dimension == Dimension::InputAttachment;
    let (arrayed, multisampled) = (image.arrayed.into(), image.multisampled.into());
    let sampled = 1 + u32::from(has_no_sampler);
    let operands =
        [out.ty(texel), dimension as u32, DEPTH_UNKNOWN, arrayed, multisampled, sampled, format as u32];
    out.shared_type(Spv::TypeImage, &operands)
}

fn is_extended(format: ImageFormat) -> bool {
    use ImageFormat::*;
    !matches!(format, Unknown | Rgba32f | Rgba16f | R32f | Rgba8 | Rgba8Snorm | R64i | R64ui)
        && !matches!(format, Rgba32i | Rgba16i | Rgba8i | R32i | Rgba32ui | Rgba16ui | Rgba8ui | R32ui)
}
