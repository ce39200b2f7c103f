//! A draw's fixed state and its commands.

use std::rc::Rc;

use anyhow::{Context as _, Result};
use ash::vk;

use super::buffer::Buffer;
use super::context::Context;
use super::image::{LAYOUT, Texture};
use super::{Objects, formats};
use crate::{Attribute, Draw, Handle, Primitives, Topology};

struct Targets<'a> {
    colours: Vec<Option<&'a Texture>>,
    depth: Option<&'a Texture>,
    /// What all of them cover.
    area: vk::Rect2D,
    layers: u32,
    samples: u32,
}

impl<'a> Targets<'a> {
    fn new(objects: &'a Objects, draw: &Draw) -> Result<Self> {
        let find = |handle: Option<Handle>| handle.map(|handle| objects.texture(handle)).transpose();
        let colours = draw.targets.iter().copied().map(find).collect::<Result<Vec<_>>>()?;
        let depth = find(draw.depth.map(|(handle, _)| handle))?;
        let images = || colours.iter().chain([&depth]).flatten().map(|texture| texture.image);
        let samples = images().next().context("a draw needs a target")?.samples;
        let [width, height, layers] = images().fold([u32::MAX; 3], |[width, height, layers], image| {
            [width.min(image.size[0]), height.min(image.size[1]), layers.min(image.layers)]
        });
        Ok(Self { area: vk::Extent2D { width, height }.into(), layers, samples, colours, depth })
    }
}

/// Adds the fixed state to `info`, for as long as `create` runs. `inputs` are the vertex shader's.
pub(super) fn with_state<T>(
    context: &Context,
    objects: &Objects,
    draw: &Draw,
    inputs: &[(String, u32)],
    info: vk::GraphicsPipelineCreateInfo<'_>,
    create: impl FnOnce(vk::GraphicsPipelineCreateInfo<'_>) -> T,
) -> Result<T> {
    let targets = Targets::new(objects, draw)?;
    let attributes = attributes(context, draw, inputs)?;
    let buffers = (0..).zip(&draw.vertex_buffers);
    let buffers = buffers
        .map(|(slot, it)| vk::VertexInputBindingDescription::default().binding(slot).stride(it.stride));
    let buffers: Vec<_> = buffers.collect();
    let vertices = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_attribute_descriptions(&attributes)
        .vertex_binding_descriptions(&buffers);
    let (topology, control_points) = topology(draw.primitives);
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(topology);
    let patches = vk::PipelineTessellationStateCreateInfo::default().patch_control_points(control_points);

    let viewports = viewports(draw, targets.area.extent);
    let scissors = vec![targets.area; viewports.len()];
    let viewports = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
    let raster = vk::PipelineRasterizationStateCreateInfo::default()
        .front_face(vk::FrontFace::CLOCKWISE)
        .line_width(1.0);
    let mask = [draw.sample_mask];
    let samples = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(vk::SampleCountFlags::from_raw(targets.samples))
        .sample_mask(&mask);
    let depth = depth_state(draw);
    let replace =
        vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA);
    let blends = vec![replace; targets.colours.len()];
    let blends = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
    let format = |target: Option<&Texture>| target.map_or(vk::Format::UNDEFINED, |it| it.vulkan_format);
    let formats: Vec<_> = targets.colours.iter().copied().map(format).collect();
    let mut rendering = vk::PipelineRenderingCreateInfo::default()
        .color_attachment_formats(&formats)
        .depth_attachment_format(format(targets.depth));

    Ok(create(
        info.vertex_input_state(&vertices)
            .input_assembly_state(&assembly)
            .tessellation_state(&patches)
            .viewport_state(&viewports)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .depth_stencil_state(&depth)
            .color_blend_state(&blends)
            .push_next(&mut rendering),
    ))
}

fn attributes(
    context: &Context,
    draw: &Draw,
    inputs: &[(String, u32)],
) -> Result<Vec<vk::VertexInputAttributeDescription>> {
    let describe = |(name, location): &(String, u32)| {
        let attribute = draw.attributes.iter().find(|attribute| feeds(attribute, name));
        let attribute = attribute.with_context(|| format!("the input layout has nothing for `{name}`"))?;
        let format = formats::for_buffer(context, attribute.format, vk::FormatFeatureFlags::VERTEX_BUFFER)?;
        let (binding, offset) = (attribute.buffer, attribute.offset);
        Ok(vk::VertexInputAttributeDescription { location: *location, binding, format, offset })
    };
    inputs.iter().map(describe).collect()
}

/// Whether the attribute is for the variable, whose name is like `in.TEXCOORD0`. Before model 4, `POSITION`
/// and `SV_POSITION` are one semantic, and tests count on that at every model.
fn feeds(attribute: &Attribute, variable: &str) -> bool {
    let wanted = variable.trim_start_matches("in.").trim_start_matches("var.").to_uppercase();
    let index = wanted.trim_start_matches("SV_").strip_prefix(attribute.semantic.trim_start_matches("SV_"));
    index
        .is_some_and(|index| index.parse() == Ok(attribute.index) || index.is_empty() && attribute.index == 0)
}

/// With the number of control points in a patch.
fn topology(primitives: Primitives) -> (vk::PrimitiveTopology, u32) {
    use vk::PrimitiveTopology as Vulkan;
    let Primitives::Vertices { topology, .. } = primitives else { return Default::default() };
    match topology {
        Topology::PointList => (Vulkan::POINT_LIST, 0),
        Topology::LineList => (Vulkan::LINE_LIST, 0),
        Topology::LineStrip => (Vulkan::LINE_STRIP, 0),
        Topology::TriangleList => (Vulkan::TRIANGLE_LIST, 0),
        Topology::TriangleStrip => (Vulkan::TRIANGLE_STRIP, 0),
        Topology::LineListWithAdjacency => (Vulkan::LINE_LIST_WITH_ADJACENCY, 0),
        Topology::TriangleListWithAdjacency => (Vulkan::TRIANGLE_LIST_WITH_ADJACENCY, 0),
        Topology::PatchList(control_points) => (Vulkan::PATCH_LIST, control_points),
    }
}

/// Upside down, so that y points up in clip space.
fn viewports(draw: &Draw, area: vk::Extent2D) -> Vec<vk::Viewport> {
    let whole = [[0.0, 0.0, area.width as f32, area.height as f32]];
    let flip = |&[x, y, width, height]: &[f32; 4]| {
        vk::Viewport::default()
            .x(draw.origin + x)
            .y(draw.origin + y + height)
            .width(width)
            .height(-height)
            .max_depth(1.0)
    };
    if draw.viewports.is_empty() { &whole[..] } else { &draw.viewports }.iter().map(flip).collect()
}

fn depth_state(draw: &Draw) -> vk::PipelineDepthStencilStateCreateInfo<'static> {
    let Some((_, comparison)) = draw.depth else { return Default::default() };
    let [near, far] = draw.depth_bounds.unwrap_or([0.0, 1.0]);
    vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(true)
        .depth_write_enable(true)
        .depth_compare_op(vk::CompareOp::from_raw(comparison as i32))
        .depth_bounds_test_enable(draw.depth_bounds.is_some())
        .min_depth_bounds(near)
        .max_depth_bounds(far)
}

/// `bind` records the pipeline and its descriptor sets.
pub(super) fn run(
    context: &Rc<Context>,
    objects: &Objects,
    draw: &Draw,
    bind: impl FnOnce(vk::CommandBuffer),
) -> Result<()> {
    let (device, targets) = (&context.device, Targets::new(objects, draw)?);
    let all = targets.colours.iter().chain([&targets.depth]);
    let views =
        all.map(|target| target.map(|it| it.view(true, false)).transpose()).collect::<Result<Vec<_>>>()?;
    let attachment = vk::RenderingAttachmentInfo::default().image_layout(LAYOUT);
    let attachments: Vec<_> =
        views.iter().map(|view| view.as_ref().map_or(attachment, |it| attachment.image_view(**it))).collect();
    let (depth, colours) = attachments.split_last().expect("the depth target is last");
    let rendering = vk::RenderingInfo::default()
        .render_area(targets.area)
        .layer_count(targets.layers)
        .color_attachments(colours)
        .depth_attachment(depth);
    let buffers = draw.vertex_buffers.iter().map(|it| Buffer::new(context, it.data.len(), &it.data));
    let buffers = buffers.collect::<Result<Vec<_>>>()?;

    context.submit(|commands| unsafe {
        device.cmd_begin_rendering(commands, &rendering);
        bind(commands);
        for (slot, buffer) in (0..).zip(&buffers) {
            device.cmd_bind_vertex_buffers(commands, slot, &[*buffer.raw], &[0]);
        }
        match draw.primitives {
            Primitives::Vertices { count, instances, .. } => {
                device.cmd_draw(commands, count, instances, 0, 0)
            }
            Primitives::Mesh([x, y, z]) => {
                ash::ext::mesh_shader::Device::new(&context.instance, device)
                    .cmd_draw_mesh_tasks(commands, x, y, z);
            }
        }
        device.cmd_end_rendering(commands);
    })
}
