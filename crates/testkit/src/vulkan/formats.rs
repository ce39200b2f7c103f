//! Vulkan's names for formats.

use ash::vk::{self, Format as F};

use super::context::Context;
use crate::{Format, Number, Unsupported};

/// For each kind of channel, the formats with one to four of them.
#[rustfmt::skip]
const FORMATS: [(Number, u32, [F; 4]); 15] = [
    (Number::Unorm, 8, [F::R8_UNORM, F::R8G8_UNORM, F::R8G8B8_UNORM, F::R8G8B8A8_UNORM]),
    (Number::Snorm, 8, [F::R8_SNORM, F::R8G8_SNORM, F::R8G8B8_SNORM, F::R8G8B8A8_SNORM]),
    (Number::Uint, 8, [F::R8_UINT, F::R8G8_UINT, F::R8G8B8_UINT, F::R8G8B8A8_UINT]),
    (Number::Sint, 8, [F::R8_SINT, F::R8G8_SINT, F::R8G8B8_SINT, F::R8G8B8A8_SINT]),
    (Number::Unorm, 16, [F::R16_UNORM, F::R16G16_UNORM, F::R16G16B16_UNORM, F::R16G16B16A16_UNORM]),
    (Number::Snorm, 16, [F::R16_SNORM, F::R16G16_SNORM, F::R16G16B16_SNORM, F::R16G16B16A16_SNORM]),
    (Number::Uint, 16, [F::R16_UINT, F::R16G16_UINT, F::R16G16B16_UINT, F::R16G16B16A16_UINT]),
    (Number::Sint, 16, [F::R16_SINT, F::R16G16_SINT, F::R16G16B16_SINT, F::R16G16B16A16_SINT]),
    (Number::Float, 16, [F::R16_SFLOAT, F::R16G16_SFLOAT, F::R16G16B16_SFLOAT, F::R16G16B16A16_SFLOAT]),
    (Number::Uint, 32, [F::R32_UINT, F::R32G32_UINT, F::R32G32B32_UINT, F::R32G32B32A32_UINT]),
    (Number::Sint, 32, [F::R32_SINT, F::R32G32_SINT, F::R32G32B32_SINT, F::R32G32B32A32_SINT]),
    (Number::Float, 32, [F::R32_SFLOAT, F::R32G32_SFLOAT, F::R32G32B32_SFLOAT, F::R32G32B32A32_SFLOAT]),
    (Number::Uint, 64, [F::R64_UINT, F::R64G64_UINT, F::R64G64B64_UINT, F::R64G64B64A64_UINT]),
    (Number::Sint, 64, [F::R64_SINT, F::R64G64_SINT, F::R64G64B64_SINT, F::R64G64B64A64_SINT]),
    (Number::Float, 64, [F::R64_SFLOAT, F::R64G64_SFLOAT, F::R64G64B64_SFLOAT, F::R64G64B64A64_SFLOAT]),
];

pub(super) fn for_image(
    context: &Context,
    format: Format,
    uses: vk::FormatFeatureFlags,
) -> Result<F, Unsupported> {
    find(context, format, |properties| properties.optimal_tiling_features.contains(uses))
}

pub(super) fn for_buffer(
    context: &Context,
    format: Format,
    uses: vk::FormatFeatureFlags,
) -> Result<F, Unsupported> {
    find(context, format, |properties| properties.buffer_features.contains(uses))
}

fn find(
    context: &Context,
    format: Format,
    fits: impl Fn(vk::FormatProperties) -> bool,
) -> Result<F, Unsupported> {
    let found = match format {
        Format::DEPTH => Some(F::D32_SFLOAT),
        Format { number, bits, channels } => (FORMATS.iter().find(|row| (row.0, row.1) == (number, bits)))
            .and_then(|row| row.2.get((channels as usize).checked_sub(1)?).copied()),
    };
    let properties =
        |found| unsafe { context.instance.get_physical_device_format_properties(context.physical, found) };
    found
        .filter(|&found| fits(properties(found)))
        .ok_or_else(|| Unsupported(format!("this use of {format:?}")))
}
