//! Images: making, filling, viewing and reading them.

use std::rc::Rc;

use anyhow::{Result, ensure};
use ash::vk::{self, FormatFeatureFlags as Uses, ImageUsageFlags as Usage, ImageViewType as View};

use super::buffer::Buffer;
use super::context::{Context, Owned};
use super::formats;
use crate::{Format, Image, Number, Region, Resource, Role, Shape, Unsupported};

pub(super) const LAYOUT: vk::ImageLayout = vk::ImageLayout::GENERAL;

pub(super) struct Texture {
    raw: Owned<vk::Image>,
    _memory: Owned<vk::DeviceMemory>,
    pub(super) image: Image,
    pub(super) vulkan_format: vk::Format,
    format: Format,
}

impl Texture {
    pub(super) fn new(context: &Rc<Context>, resource: &Resource, image: Image) -> Result<Self> {
        let (device, format) = (&context.device, resource.format);
        let (usage, uses) = match resource.role {
            Role::Read | Role::Scene => (Usage::SAMPLED, Uses::SAMPLED_IMAGE),
            Role::Write => (Usage::STORAGE, Uses::STORAGE_IMAGE),
            Role::Target if format == Format::DEPTH => {
                (Usage::DEPTH_STENCIL_ATTACHMENT, Uses::DEPTH_STENCIL_ATTACHMENT)
            }
            Role::Target => (Usage::COLOR_ATTACHMENT, Uses::COLOR_ATTACHMENT),
        };
        let vulkan_format = formats::for_image(context, format, uses)?;
        let cube = vk::ImageCreateFlags::CUBE_COMPATIBLE;
        let info = vk::ImageCreateInfo::default()
            .flags(if image.is_cube { cube } else { Default::default() })
            .image_type(vk::ImageType::from_raw(image.dimensions as i32 - 1))
            .format(vulkan_format)
            .extent(extent(image.size))
            .mip_levels(image.levels)
            .array_layers(image.layers)
            .samples(vk::SampleCountFlags::from_raw(image.samples))
            .usage(usage | Usage::TRANSFER_SRC | Usage::TRANSFER_DST);
        check_samples(context, &info)?;
        let raw = context.own(unsafe { device.create_image(&info, None) }, ash::Device::destroy_image)?;
        let memory =
            context.allocate(unsafe { device.get_image_memory_requirements(*raw) }, Default::default())?;
        unsafe { device.bind_image_memory(*raw, *memory, 0) }?;

        let texture = Self { raw, _memory: memory, image, vulkan_format, format };
        texture.enter_layout()?;
        if resource.data.is_empty() {
            texture.clear([0.0; 4])?;
        } else {
            texture.upload(resource)?;
        }
        Ok(texture)
    }

    fn submit(&self, record: impl FnOnce(&ash::Device, vk::CommandBuffer)) -> Result<()> {
        self.raw.context.submit(|commands| record(&self.raw.context.device, commands))
    }

    fn enter_layout(&self) -> Result<()> {
        let barrier = [vk::ImageMemoryBarrier::default()
            .image(*self.raw)
            .new_layout(LAYOUT)
            .subresource_range(self.whole())];
        let all = vk::PipelineStageFlags::ALL_COMMANDS;
        self.submit(|device, commands| unsafe {
            device.cmd_pipeline_barrier(commands, all, all, Default::default(), &[], &[], &barrier);
        })
    }

    fn upload(&self, resource: &Resource) -> Result<()> {
        ensure!(self.image.samples == 1, "a multisampled image can't be given data");
        let staging = Buffer::new(&self.raw.context, resource.size(), &resource.data)?;
        let (mut copies, mut offset) = (Vec::new(), 0);
        for level in 0..self.image.levels {
            let copy = vk::BufferImageCopy::default().buffer_offset(offset as u64);
            copies.push(
                copy.image_subresource(self.level(level)).image_extent(extent(self.image.level_size(level))),
            );
            offset += self.image.level_texels(level) * self.image.layers as usize * resource.element_size();
        }
        self.submit(|device, commands| unsafe {
            device.cmd_copy_buffer_to_image(commands, *staging.raw, *self.raw, LAYOUT, &copies);
        })
    }

    pub(super) fn clear(&self, value: [f32; 4]) -> Result<()> {
        let colour = match self.format.number {
            Number::Sint => vk::ClearColorValue { int32: value.map(|it| it as i32) },
            Number::Uint => vk::ClearColorValue { uint32: value.map(|it| it as u32) },
            _ => vk::ClearColorValue { float32: value },
        };
        let depth = vk::ClearDepthStencilValue { depth: value[0], stencil: 0 };
        self.submit(|device, commands| unsafe {
            if self.format == Format::DEPTH {
                device.cmd_clear_depth_stencil_image(commands, *self.raw, LAYOUT, &depth, &[self.whole()]);
            } else {
                device.cmd_clear_color_image(commands, *self.raw, LAYOUT, &colour, &[self.whole()]);
            }
        })
    }

    pub(super) fn copy_to(&self, other: &Texture) -> Result<()> {
        let is_alike = self.image == other.image && self.format.size() == other.format.size();
        ensure!(is_alike, "a copy needs images of one size");
        let copy = |level| {
            let copy = vk::ImageCopy::default().extent(extent(self.image.level_size(level)));
            copy.src_subresource(self.level(level)).dst_subresource(other.level(level))
        };
        let copies: Vec<_> = (0..self.image.levels).map(copy).collect();
        self.submit(|device, commands| unsafe {
            device.cmd_copy_image(commands, *self.raw, LAYOUT, *other.raw, LAYOUT, &copies);
        })
    }

    pub(super) fn read(&self, region: Region) -> Result<Vec<u8>> {
        let Region { x, y, z, width, height } = region;
        ensure!(self.image.holds(region), "the place lies outside the image");
        if self.image.samples > 1 {
            return self.resolve()?.read(region);
        }
        let (slice, layer) = if self.image.dimensions == 3 { (z, 0) } else { (0, z) };
        let copy = vk::BufferImageCopy::default()
            .image_subresource(self.level(0).base_array_layer(layer).layer_count(1))
            .image_offset(vk::Offset3D { x: x as i32, y: y as i32, z: slice as i32 })
            .image_extent(extent([width, height, 1]));
        let staging = Buffer::new(&self.raw.context, (width * height * self.format.size()) as usize, &[])?;
        self.submit(|device, commands| unsafe {
            device.cmd_copy_image_to_buffer(commands, *self.raw, LAYOUT, *staging.raw, &[copy]);
        })?;
        staging.read()
    }

    fn resolve(&self) -> Result<Texture> {
        let image = Image { samples: 1, ..self.image };
        let resource = Resource {
            role: Role::Target,
            format: self.format,
            shape: Shape::Image(image),
            data: Vec::new(),
        };
        let resolved = Texture::new(&self.raw.context, &resource, image)?;
        let all = vk::ImageResolve::default().src_subresource(self.level(0)).dst_subresource(self.level(0));
        self.submit(|device, commands| unsafe {
            device.cmd_resolve_image(
                commands,
                *self.raw,
                LAYOUT,
                *resolved.raw,
                LAYOUT,
                &[all.extent(extent(image.size))],
            );
        })?;
        Ok(resolved)
    }

    /// A view for a shader that declares an array, a cube, both or neither.
    pub(super) fn view(&self, is_array: bool, is_cube: bool) -> Result<Owned<vk::ImageView>> {
        let all = vk::REMAINING_ARRAY_LAYERS;
        let (kind, layers) = match (self.image.dimensions, is_cube && self.image.is_cube, is_array) {
            (1, _, false) => (View::TYPE_1D, 1),
            (1, _, true) => (View::TYPE_1D_ARRAY, all),
            (2, false, false) => (View::TYPE_2D, 1),
            (2, false, true) => (View::TYPE_2D_ARRAY, all),
            (2, true, false) => (View::CUBE, 6),
            (2, true, true) => (View::CUBE_ARRAY, all),
            _ => (View::TYPE_3D, 1),
        };
        let info =
            vk::ImageViewCreateInfo::default().image(*self.raw).view_type(kind).format(self.vulkan_format);
        let (info, context) = (info.subresource_range(self.whole().layer_count(layers)), &self.raw.context);
        context.own(unsafe { context.device.create_image_view(&info, None) }, ash::Device::destroy_image_view)
    }

    fn aspect(&self) -> vk::ImageAspectFlags {
        if self.format == Format::DEPTH { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR }
    }

    fn whole(&self) -> vk::ImageSubresourceRange {
        let range = vk::ImageSubresourceRange::default().aspect_mask(self.aspect());
        range.level_count(self.image.levels).layer_count(self.image.layers)
    }

    fn level(&self, level: u32) -> vk::ImageSubresourceLayers {
        let layers = vk::ImageSubresourceLayers::default().aspect_mask(self.aspect());
        layers.mip_level(level).layer_count(self.image.layers)
    }
}

fn check_samples(context: &Context, info: &vk::ImageCreateInfo<'_>) -> Result<()> {
    let vk::ImageCreateInfo { format, image_type, tiling, usage, flags, samples, .. } = *info;
    let limits = unsafe {
        (context.instance).get_physical_device_image_format_properties(
            context.physical,
            format,
            image_type,
            tiling,
            usage,
            flags,
        )
    }?;
    ensure!(
        limits.sample_counts.contains(samples),
        Unsupported(format!("images of {} samples", samples.as_raw()))
    );
    Ok(())
}

fn extent([width, height, depth]: [u32; 3]) -> vk::Extent3D {
    vk::Extent3D { width, height, depth }
}
