//! Descriptor layouts from what the modules declare, and sets from what a pass binds.

use std::any::Any;
use std::rc::Rc;

use anyhow::{Context as _, Result, bail, ensure};
use ash::vk::{self, DescriptorType as Kind, FormatFeatureFlags as Uses};

use super::Objects;
use super::buffer::Buffer;
use super::context::{Context, Owned};
use super::features::{MUTABLE, ROBUSTNESS};
use super::image::LAYOUT;
use super::reflect::{Descriptor, Module};
use crate::{Bound, Class, Filter, Pass, Role, Sampler, Shape, Slot, Unsupported};

/// The default rule is `binding = 5 * register + class`.
const CLASSES: u32 = 5;

/// The least that Vulkan promises.
pub(super) const PUSH_CONSTANT_BYTES: u32 = 128;

pub(super) struct Layout {
    pub(super) raw: Owned<vk::PipelineLayout>,
    sets: Vec<Owned<vk::DescriptorSetLayout>>,
    sizes: Vec<vk::DescriptorPoolSize>,
    /// Each with its number of elements, in the order of their bindings. A heap has one for each kind.
    descriptors: Vec<(Descriptor, u32)>,
}

impl Layout {
    pub(super) fn new(context: &Rc<Context>, modules: &[Module], pass: &Pass) -> Result<Self> {
        let device = &context.device;
        let descriptors = merge(modules, pass)?;
        let (mut sets, mut sizes) = (Vec::new(), Vec::new());
        for set in 0..descriptors.iter().map(|(it, _)| it.set + 1).max().unwrap_or(0) {
            let in_set: Vec<_> = descriptors.iter().filter(|(it, _)| it.set == set).collect();
            let (mut bindings, mut kinds) = (Vec::new(), Vec::new());
            for views in in_set.chunk_by(|(left, _), (right, _)| left.binding == right.binding) {
                let mut its_kinds: Vec<_> = views.iter().map(|(it, _)| it.kind).collect();
                its_kinds.dedup();
                let kind = if let [only] = its_kinds[..] { only } else { Kind::MUTABLE_EXT };
                let is_mutable = kind == Kind::MUTABLE_EXT;
                ensure!(
                    !is_mutable || context.features.has(MUTABLE),
                    Unsupported("mutable descriptors".into())
                );
                let binding = vk::DescriptorSetLayoutBinding::default().binding(views[0].0.binding);
                let count = views.iter().map(|(_, count)| *count).fold(0, u32::max);
                bindings.push(
                    binding
                        .descriptor_type(kind)
                        .descriptor_count(count)
                        .stage_flags(vk::ShaderStageFlags::ALL),
                );
                kinds.push(if is_mutable { its_kinds } else { Vec::new() });
                sizes.push(vk::DescriptorPoolSize { ty: kind, descriptor_count: count });
            }
            let lists: Vec<_> = kinds
                .iter()
                .map(|it| vk::MutableDescriptorTypeListEXT::default().descriptor_types(it))
                .collect();
            let mut mutable =
                vk::MutableDescriptorTypeCreateInfoEXT::default().mutable_descriptor_type_lists(&lists);
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            let info = if kinds.iter().all(Vec::is_empty) { info } else { info.push_next(&mut mutable) };
            let made = unsafe { device.create_descriptor_set_layout(&info, None) };
            sets.push(context.own(made, ash::Device::destroy_descriptor_set_layout)?);
        }
        let raw_sets: Vec<_> = sets.iter().map(|set| **set).collect();
        let pushed = [vk::PushConstantRange::default()
            .stage_flags(vk::ShaderStageFlags::ALL)
            .size(PUSH_CONSTANT_BYTES)];
        let info =
            vk::PipelineLayoutCreateInfo::default().set_layouts(&raw_sets).push_constant_ranges(&pushed);
        let made = unsafe { device.create_pipeline_layout(&info, None) };
        Ok(Self { raw: context.own(made, ash::Device::destroy_pipeline_layout)?, sets, sizes, descriptors })
    }
}

/// The descriptors of all stages. An array without a bound reaches to the last element that is bound.
fn merge(modules: &[Module], pass: &Pass) -> Result<Vec<(Descriptor, u32)>> {
    let mut merged: Vec<(Descriptor, u32)> = Vec::new();
    for &new in modules.iter().flat_map(|module| &module.descriptors) {
        let last_bound = || pass.bindings.iter().filter_map(|&(slot, _)| element_at(&new, slot)).max();
        let count = new.count.unwrap_or_else(|| last_bound().unwrap_or(0) + 1);
        let is_heap = |descriptor: &Descriptor| descriptor.count.is_none();
        let mut here = merged.iter_mut().filter(|(old, _)| (old.set, old.binding) == (new.set, new.binding));
        match here.find(|(old, _)| old.kind == new.kind || !is_heap(old) || !is_heap(&new)) {
            None => merged.push((new, count)),
            Some((old, old_count)) if old.kind == new.kind => *old_count = count.max(*old_count),
            Some((old, _)) => bail!("{} is both {:?} and {:?}", place(&new), old.kind, new.kind),
        }
    }
    merged.sort_by_key(|(it, _)| (it.set, it.binding));
    Ok(merged)
}

/// Which element of the descriptor's array the slot is, if the array is long enough.
fn element_at(descriptor: &Descriptor, slot: Slot) -> Option<u32> {
    match slot {
        Slot::Binding { set, binding, element } => {
            ((set, binding) == (descriptor.set, descriptor.binding)).then_some(element)
        }
        Slot::Register { class, space, register } => {
            let is_combined = (descriptor.kind, class) == (Kind::COMBINED_IMAGE_SAMPLER, Class::Sampler);
            let class = if is_combined { Class::ShaderResource } else { class };
            let is_same_class = (space, class as u32) == (descriptor.set, descriptor.binding % CLASSES);
            register.checked_sub(descriptor.binding / CLASSES).filter(|_| is_same_class)
        }
    }
}

fn kind_of(objects: &Objects, bound: &Bound) -> Kind {
    let &Bound::Resource(handle) = bound else {
        return if matches!(bound, Bound::Sampler(_)) { Kind::SAMPLER } else { Kind::UNIFORM_BUFFER };
    };
    match objects.uses[handle.0] {
        (Role::Scene, _) => Kind::ACCELERATION_STRUCTURE_KHR,
        (_, Shape::Raw(_) | Shape::Structured { .. }) => Kind::STORAGE_BUFFER,
        (Role::Write, Shape::Typed(_)) => Kind::STORAGE_TEXEL_BUFFER,
        (_, Shape::Typed(_)) => Kind::UNIFORM_TEXEL_BUFFER,
        (Role::Write, Shape::Image(_)) => Kind::STORAGE_IMAGE,
        (_, Shape::Image(_)) => Kind::SAMPLED_IMAGE,
    }
}

fn place(descriptor: &Descriptor) -> String {
    format!("binding {} of set {}", descriptor.binding, descriptor.set)
}

pub(super) struct Sets {
    pub(super) raw: Vec<vk::DescriptorSet>,
    /// The pool, and the views, samplers and constant buffers that the sets point to.
    kept: Vec<Box<dyn Any>>,
}

impl Sets {
    pub(super) fn new(
        context: &Rc<Context>,
        objects: &Objects,
        layout: &Layout,
        pass: &Pass,
    ) -> Result<Self> {
        let mut sets = Sets { raw: Vec::new(), kept: Vec::new() };
        if layout.sets.is_empty() {
            return Ok(sets);
        }
        let info = vk::DescriptorPoolCreateInfo::default()
            .max_sets(layout.sets.len() as u32)
            .pool_sizes(&layout.sizes);
        let made = unsafe { context.device.create_descriptor_pool(&info, None) };
        let pool = sets.keep(context.own(made, ash::Device::destroy_descriptor_pool)?);
        let layouts: Vec<_> = layout.sets.iter().map(|set| **set).collect();
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
        sets.raw = unsafe { context.device.allocate_descriptor_sets(&info) }?;

        for (descriptor, count) in &layout.descriptors {
            for element in 0..*count {
                let here =
                    pass.bindings.iter().filter(|(slot, _)| element_at(descriptor, *slot) == Some(element));
                let bound: Vec<_> = here.map(|(_, bound)| bound).collect();
                // A heap's element is written by the view that is of its kind.
                let is_shared =
                    layout.descriptors.iter().filter(|(it, _)| place(it) == place(descriptor)).count() > 1;
                if is_shared && !bound.iter().any(|bound| kind_of(objects, bound) == descriptor.kind) {
                    continue;
                }
                sets.write(context, objects, descriptor, element, &bound)
                    .with_context(|| format!("at {}", place(descriptor)))?;
            }
        }
        Ok(sets)
    }

    fn keep<T: Copy + 'static>(&mut self, object: Owned<T>) -> T {
        let raw = *object;
        self.kept.push(Box::new(object));
        raw
    }

    /// `bound` has two items only for a combined image and sampler.
    fn write(
        &mut self,
        context: &Rc<Context>,
        objects: &Objects,
        descriptor: &Descriptor,
        element: u32,
        bound: &[&Bound],
    ) -> Result<()> {
        let mut buffer = [vk::DescriptorBufferInfo::default().range(vk::WHOLE_SIZE)];
        let mut image = [vk::DescriptorImageInfo::default().image_layout(LAYOUT)];
        let mut texels = [vk::BufferView::null()];
        let mut scene = [vk::AccelerationStructureKHR::null()];
        let mut sampler = Sampler::default();
        for bound in bound {
            match (descriptor.kind, bound) {
                (Kind::SAMPLER | Kind::COMBINED_IMAGE_SAMPLER, Bound::Sampler(given)) => sampler = *given,
                (Kind::UNIFORM_BUFFER, Bound::Constants(data)) => {
                    let constants = Buffer::new(context, data.len(), data)?;
                    buffer[0].buffer = *constants.raw;
                    self.kept.push(Box::new(constants));
                }
                (Kind::UNIFORM_BUFFER | Kind::STORAGE_BUFFER, &&Bound::Resource(handle)) => {
                    buffer[0].buffer = *objects.buffer(handle)?.raw;
                }
                (Kind::UNIFORM_TEXEL_BUFFER, &&Bound::Resource(handle)) => {
                    texels[0] = self.keep(objects.buffer(handle)?.view(Uses::UNIFORM_TEXEL_BUFFER)?);
                }
                (Kind::STORAGE_TEXEL_BUFFER, &&Bound::Resource(handle)) => {
                    texels[0] = self.keep(objects.buffer(handle)?.view(Uses::STORAGE_TEXEL_BUFFER)?);
                }
                (
                    Kind::SAMPLED_IMAGE | Kind::STORAGE_IMAGE | Kind::COMBINED_IMAGE_SAMPLER,
                    &&Bound::Resource(handle),
                ) => {
                    let view = objects.texture(handle)?.view(descriptor.is_layered, descriptor.is_cube)?;
                    image[0].image_view = self.keep(view);
                }
                (Kind::ACCELERATION_STRUCTURE_KHR, &&Bound::Resource(handle)) => {
                    scene[0] = objects.scene(handle)?.top.raw
                }
                (kind, _) => bail!("the shader declares a {kind:?}, and something else is bound"),
            }
        }
        if matches!(descriptor.kind, Kind::SAMPLER | Kind::COMBINED_IMAGE_SAMPLER) {
            image[0].sampler = self.keep(create_sampler(context, &sampler)?);
        }
        let is_null = bound.is_empty() && descriptor.kind != Kind::SAMPLER;
        ensure!(!is_null || context.features.has(ROBUSTNESS), Unsupported("null descriptors".into()));

        // Vulkan reads only the list that fits the kind.
        let write = vk::WriteDescriptorSet::default()
            .dst_set(self.raw[descriptor.set as usize])
            .dst_binding(descriptor.binding)
            .dst_array_element(element)
            .descriptor_type(descriptor.kind)
            .buffer_info(&buffer)
            .image_info(&image)
            .texel_buffer_view(&texels);
        let mut scenes =
            vk::WriteDescriptorSetAccelerationStructureKHR::default().acceleration_structures(&scene);
        let is_scene = descriptor.kind == Kind::ACCELERATION_STRUCTURE_KHR;
        let write = if is_scene { write.push_next(&mut scenes) } else { write };
        unsafe { context.device.update_descriptor_sets(&[write], &[]) };
        Ok(())
    }
}

fn create_sampler(context: &Rc<Context>, sampler: &Sampler) -> Result<Owned<vk::Sampler>> {
    let [minify, magnify, level] = sampler.filters.map(|filter| i32::from(filter == Filter::Linear));
    let [u, v, w] = sampler.address.map(|address| vk::SamplerAddressMode::from_raw(address as i32));
    let [first_level, last_level] = sampler.level_range.unwrap_or([0.0, vk::LOD_CLAMP_NONE]);
    let info = vk::SamplerCreateInfo::default()
        .min_filter(vk::Filter::from_raw(minify))
        .mag_filter(vk::Filter::from_raw(magnify))
        .mipmap_mode(vk::SamplerMipmapMode::from_raw(level))
        .address_mode_u(u)
        .address_mode_v(v)
        .address_mode_w(w)
        .mip_lod_bias(sampler.level_bias)
        .min_lod(first_level)
        .max_lod(last_level)
        .compare_enable(sampler.comparison.is_some())
        .compare_op(vk::CompareOp::from_raw(sampler.comparison.map_or(0, |it| it as i32)));
    context.own(unsafe { context.device.create_sampler(&info, None) }, ash::Device::destroy_sampler)
}
