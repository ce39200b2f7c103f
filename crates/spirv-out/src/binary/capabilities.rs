//! What each capability needs: an extension, or a version of SPIR-V.

use prismc_base::{Diagnostic, Result, Span};
use spirv::Capability;

use crate::Version;

/// The extension that brings `capability` to `version`, if it needs one.
pub(super) fn extension(capability: Capability, version: Version) -> Option<&'static str> {
    use Capability::*;
    let (name, core) = match capability {
        DrawParameters => ("SPV_KHR_shader_draw_parameters", Some(Version::V1_3)),
        MultiView => ("SPV_KHR_multiview", Some(Version::V1_3)),
        DeviceGroup => ("SPV_KHR_device_group", Some(Version::V1_3)),
        StorageBuffer16BitAccess
        | UniformAndStorageBuffer16BitAccess
        | StoragePushConstant16
        | StorageInputOutput16 => ("SPV_KHR_16bit_storage", Some(Version::V1_3)),
        StorageBuffer8BitAccess | UniformAndStorageBuffer8BitAccess | StoragePushConstant8 => {
            ("SPV_KHR_8bit_storage", Some(Version::V1_5))
        }
        ShaderNonUniform | RuntimeDescriptorArray => ("SPV_EXT_descriptor_indexing", Some(Version::V1_5)),
        InputAttachmentArrayDynamicIndexing
        | UniformTexelBufferArrayDynamicIndexing
        | StorageTexelBufferArrayDynamicIndexing => ("SPV_EXT_descriptor_indexing", Some(Version::V1_5)),
        PhysicalStorageBufferAddresses => ("SPV_KHR_physical_storage_buffer", Some(Version::V1_5)),
        SignedZeroInfNanPreserve => ("SPV_KHR_float_controls", Some(Version::V1_4)),
        DemoteToHelperInvocation => (DEMOTE, Some(Version::V1_6)),
        ShaderViewportIndexLayerEXT => ("SPV_EXT_shader_viewport_index_layer", None),
        StencilExportEXT => ("SPV_EXT_shader_stencil_export", None),
        SampleMaskPostDepthCoverage => ("SPV_KHR_post_depth_coverage", None),
        FragmentFullyCoveredEXT => ("SPV_EXT_fragment_fully_covered", None),
        FragmentBarycentricKHR => ("SPV_KHR_fragment_shader_barycentric", None),
        FragmentShadingRateKHR => ("SPV_KHR_fragment_shading_rate", None),
        FragmentShaderPixelInterlockEXT | FragmentShaderSampleInterlockEXT => {
            ("SPV_EXT_fragment_shader_interlock", None)
        }
        Int64ImageEXT => ("SPV_EXT_shader_image_int64", None),
        AtomicFloat32AddEXT | AtomicFloat64AddEXT => ("SPV_EXT_shader_atomic_float_add", None),
        MeshShadingEXT => ("SPV_EXT_mesh_shader", None),
        RayQueryKHR => ("SPV_KHR_ray_query", None),
        _ => return None,
    };
    core.is_none_or(|core| version < core).then_some(name)
}

pub(crate) const DEMOTE: &str = "SPV_EXT_demote_to_helper_invocation";

/// Refuses a capability that no extension brings to `version`.
pub(super) fn check_version(capability: Capability, version: Version) -> Result<()> {
    let (what, environment) = match capability {
        Capability::GroupNonUniform if version < Version::V1_3 => ("wave operations", "vulkan1.1"),
        Capability::MeshShadingEXT if version < Version::V1_4 => {
            ("mesh and amplification shaders", "vulkan1.2")
        }
        _ => return Ok(()),
    };
    let error = Diagnostic::unsupported(Span::NONE, format!("{what} need a later version of Vulkan"));
    Err(error.with_help(format!("compile with `-fspv-target-env={environment}`")))
}
