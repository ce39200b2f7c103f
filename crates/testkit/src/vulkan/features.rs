//! What the driver can do: turning all of it on, and checking a test's and a module's needs against it.

use std::ffi::{CStr, c_void};
use std::ptr;

use anyhow::Result;
use ash::vk::{self, StructureType as Block, SubgroupFeatureFlags as Waves};
use spirv::Capability;

use super::context::Context;
use super::formats;
use super::reflect::Module;
use crate::{Feature, Unsupported};

/// Each extension that is turned on where present, its block of features, and the SPIR-V extensions that
/// need it.
#[rustfmt::skip]
const EXTENSIONS: &[(&CStr, Option<Block>, &[&str])] = &[
    (ROBUSTNESS, Some(Block::PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT), &[]),
    (INTERLOCK, Some(Block::PHYSICAL_DEVICE_FRAGMENT_SHADER_INTERLOCK_FEATURES_EXT), &["SPV_EXT_fragment_shader_interlock"]),
    (MESH, Some(Block::PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT), &["SPV_EXT_mesh_shader"]),
    (IMAGE_INT64, Some(Block::PHYSICAL_DEVICE_SHADER_IMAGE_ATOMIC_INT64_FEATURES_EXT), &["SPV_EXT_shader_image_int64"]),
    (RECONVERGENCE, Some(Block::PHYSICAL_DEVICE_SHADER_MAXIMAL_RECONVERGENCE_FEATURES_KHR), &["SPV_KHR_maximal_reconvergence"]),
    (DERIVATIVES, Some(Block::PHYSICAL_DEVICE_COMPUTE_SHADER_DERIVATIVES_FEATURES_NV), &["SPV_KHR_compute_shader_derivatives", "SPV_NV_compute_shader_derivatives"]),
    (RAY_QUERY, Some(Block::PHYSICAL_DEVICE_RAY_QUERY_FEATURES_KHR), &["SPV_KHR_ray_query"]),
    (c"VK_KHR_acceleration_structure", Some(Block::PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR), &[]),
    (c"VK_KHR_deferred_host_operations", None, &[]),
    (MUTABLE, Some(Block::PHYSICAL_DEVICE_MUTABLE_DESCRIPTOR_TYPE_FEATURES_EXT), &[]),
    (c"VK_EXT_shader_atomic_float", Some(Block::PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT), &["SPV_EXT_shader_atomic_float_add"]),
    (c"VK_EXT_shader_stencil_export", None, &["SPV_EXT_shader_stencil_export"]),
    (c"VK_EXT_shader_viewport_index_layer", None, &["SPV_EXT_shader_viewport_index_layer"]),
    (c"VK_EXT_conservative_rasterization", None, &["SPV_EXT_fragment_fully_covered"]),
    (c"VK_EXT_transform_feedback", Some(Block::PHYSICAL_DEVICE_TRANSFORM_FEEDBACK_FEATURES_EXT), &[]),
    (c"VK_KHR_fragment_shader_barycentric", Some(Block::PHYSICAL_DEVICE_FRAGMENT_SHADER_BARYCENTRIC_FEATURES_KHR), &["SPV_KHR_fragment_shader_barycentric"]),
    (c"VK_KHR_fragment_shading_rate", Some(Block::PHYSICAL_DEVICE_FRAGMENT_SHADING_RATE_FEATURES_KHR), &["SPV_KHR_fragment_shading_rate"]),
    (c"VK_KHR_shader_quad_control", Some(Block::PHYSICAL_DEVICE_SHADER_QUAD_CONTROL_FEATURES_KHR), &["SPV_KHR_quad_control"]),
    (c"VK_KHR_shader_clock", Some(Block::PHYSICAL_DEVICE_SHADER_CLOCK_FEATURES_KHR), &["SPV_KHR_shader_clock"]),
    (c"VK_NV_shader_subgroup_partitioned", None, &["SPV_NV_shader_subgroup_partitioned"]),
];
pub(super) const ROBUSTNESS: &CStr = c"VK_EXT_robustness2";
pub(super) const RAY_QUERY: &CStr = c"VK_KHR_ray_query";
pub(super) const MUTABLE: &CStr = c"VK_EXT_mutable_descriptor_type";
const INTERLOCK: &CStr = c"VK_EXT_fragment_shader_interlock";
const MESH: &CStr = c"VK_EXT_mesh_shader";
const IMAGE_INT64: &CStr = c"VK_EXT_shader_image_atomic_int64";
const RECONVERGENCE: &CStr = c"VK_KHR_shader_maximal_reconvergence";
const DERIVATIVES: &CStr = c"VK_KHR_compute_shader_derivatives";

/// Any extension's block of features: all are a header and some flags.
#[repr(C)]
struct ExtensionFeatures {
    kind: Block,
    next: *mut c_void,
    flags: [vk::Bool32; 16],
}

/// The pointers that chained these blocks are stale, and never followed.
#[derive(Default)]
pub(super) struct Features {
    extensions: Vec<&'static CStr>,
    core: vk::PhysicalDeviceFeatures,
    core_1_1: vk::PhysicalDeviceVulkan11Features<'static>,
    core_1_2: vk::PhysicalDeviceVulkan12Features<'static>,
    properties_1_1: vk::PhysicalDeviceVulkan11Properties<'static>,
    properties_1_2: vk::PhysicalDeviceVulkan12Properties<'static>,
}

impl Features {
    pub(super) fn create_device(
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
        family: u32,
    ) -> Result<(ash::Device, Features)> {
        let mut this = Features::default();
        let mut properties = vk::PhysicalDeviceProperties2::default()
            .push_next(&mut this.properties_1_1)
            .push_next(&mut this.properties_1_2);
        unsafe { instance.get_physical_device_properties2(physical, &mut properties) };

        let offered = unsafe { instance.enumerate_device_extension_properties(physical) }?;
        let is_offered = |name| offered.iter().any(|it| it.extension_name_as_c_str() == Ok(name));
        let present = || EXTENSIONS.iter().filter(|row| is_offered(row.0));
        this.extensions = present().map(|row| row.0).collect();
        let empty = |kind| ExtensionFeatures { kind, next: ptr::null_mut(), flags: [vk::FALSE; 16] };
        let mut blocks: Vec<_> = present().filter_map(|row| row.1).map(empty).collect();

        let mut core_1_3 = vk::PhysicalDeviceVulkan13Features::default();
        let mut all = vk::PhysicalDeviceFeatures2::default()
            .push_next(&mut this.core_1_1)
            .push_next(&mut this.core_1_2)
            .push_next(&mut core_1_3);
        for block in &mut blocks {
            block.next = std::mem::replace(&mut all.p_next, ptr::from_mut(block).cast());
        }
        unsafe { instance.get_physical_device_features2(physical, &mut all) };
        this.core = all.features;

        let names: Vec<_> = this.extensions.iter().map(|name| name.as_ptr()).collect();
        let queues =
            [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
        let info =
            vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&names);
        Ok((unsafe { instance.create_device(physical, &info.push_next(&mut all), None) }?, this))
    }

    pub(super) fn has(&self, extension: &CStr) -> bool {
        self.extensions.contains(&extension)
    }

    pub(super) fn has_addresses(&self) -> bool {
        self.core_1_2.buffer_device_address == vk::TRUE
    }

    /// `llvmpipe`, and with it Mesa's major version, as in `mesa22`.
    pub(super) fn driver_tags(&self) -> Vec<String> {
        if self.properties_1_2.driver_id != vk::DriverId::MESA_LLVMPIPE {
            return Vec::new();
        }
        let info = self.properties_1_2.driver_info_as_c_str().unwrap_or_default().to_string_lossy();
        let major = info.trim_start_matches("Mesa ").split('.').next().unwrap_or_default();
        vec!["llvmpipe".into(), format!("mesa{major}")]
    }

    /// Fails with [`Unsupported`] if the module needs what the driver lacks.
    pub(super) fn check(&self, module: &Module) -> Result<(), Unsupported> {
        for name in &module.extensions {
            if EXTENSIONS.iter().any(|row| row.2.contains(&name.as_str()) && !self.has(row.0)) {
                return Err(Unsupported(name.clone()));
            }
        }
        match module.capabilities.iter().find(|&&capability| !self.has_capability(capability)) {
            Some(capability) => Err(Unsupported(format!("the capability {capability:?}"))),
            None => Ok(()),
        }
    }

    fn has_capability(&self, capability: Capability) -> bool {
        let waves = |kind| self.properties_1_1.subgroup_supported_operations.contains(kind).into();
        let flag = match capability {
            Capability::Geometry => self.core.geometry_shader,
            Capability::Tessellation => self.core.tessellation_shader,
            Capability::Float16 => self.core_1_2.shader_float16,
            Capability::Float64 => self.core.shader_float64,
            Capability::Int8 => self.core_1_2.shader_int8,
            Capability::Int16 => self.core.shader_int16,
            Capability::Int64 => self.core.shader_int64,
            Capability::Int64Atomics => self.core_1_2.shader_buffer_int64_atomics,
            Capability::ClipDistance => self.core.shader_clip_distance,
            Capability::CullDistance => self.core.shader_cull_distance,
            Capability::MinLod => self.core.shader_resource_min_lod,
            Capability::SparseResidency => self.core.shader_resource_residency,
            Capability::ShaderLayer => self.core_1_2.shader_output_layer,
            Capability::ShaderViewportIndex => self.core_1_2.shader_output_viewport_index,
            Capability::StorageInputOutput16 => self.core_1_1.storage_input_output16,
            Capability::RuntimeDescriptorArray => self.core_1_2.runtime_descriptor_array,
            Capability::ShaderNonUniform => self.core_1_2.descriptor_indexing,
            Capability::SampledImageArrayDynamicIndexing => {
                self.core.shader_sampled_image_array_dynamic_indexing
            }
            Capability::StorageImageArrayDynamicIndexing => {
                self.core.shader_storage_image_array_dynamic_indexing
            }
            Capability::DenormPreserve => self.properties_1_2.shader_denorm_preserve_float32,
            Capability::DenormFlushToZero => self.properties_1_2.shader_denorm_flush_to_zero_float32,
            Capability::GroupNonUniformArithmetic => waves(Waves::ARITHMETIC),
            Capability::GroupNonUniformBallot => waves(Waves::BALLOT),
            Capability::GroupNonUniformShuffle => waves(Waves::SHUFFLE),
            Capability::GroupNonUniformClustered => waves(Waves::CLUSTERED),
            Capability::GroupNonUniformQuad => waves(Waves::QUAD),
            _ => vk::TRUE,
        };
        flag == vk::TRUE
    }
}

pub(super) fn supports(context: &Context, feature: Feature) -> bool {
    let features = &context.features;
    let has = |capability| features.has_capability(capability);
    match feature {
        Feature::Float64 => has(Capability::Float64),
        Feature::Float16 => has(Capability::Float16),
        Feature::Int64 => has(Capability::Int64),
        Feature::Int16 => has(Capability::Int16),
        Feature::Int64BufferAtomics => has(Capability::Int64Atomics),
        Feature::Int64SharedAtomics => features.core_1_2.shader_shared_int64_atomics == vk::TRUE,
        Feature::Int64ImageAtomics => features.has(IMAGE_INT64),
        Feature::Waves => {
            has(Capability::GroupNonUniformArithmetic) && has(Capability::GroupNonUniformBallot)
        }
        Feature::WaveSize(size) => features.properties_1_1.subgroup_size == size,
        Feature::MaximalReconvergence => features.has(RECONVERGENCE),
        Feature::ComputeDerivatives => features.has(DERIVATIVES),
        Feature::GeometryShaders => has(Capability::Geometry),
        Feature::Tessellation => has(Capability::Tessellation),
        Feature::MeshShaders => features.has(MESH),
        Feature::ClipDistance => has(Capability::ClipDistance),
        Feature::CullDistance => has(Capability::CullDistance),
        Feature::DepthBounds => features.core.depth_bounds == vk::TRUE,
        Feature::LargePoints => features.core.large_points == vk::TRUE,
        Feature::LayerFromAnyStage => has(Capability::ShaderLayer) && has(Capability::ShaderViewportIndex),
        Feature::OrderedViews => features.has(INTERLOCK),
        Feature::DenormalsKept => has(Capability::DenormPreserve),
        Feature::Load(format) => {
            formats::for_image(context, format, vk::FormatFeatureFlags::STORAGE_IMAGE).is_ok()
        }
    }
}
