//! The caller's options, as the SPIR-V writer takes them.

use prismc_base::Model;
use prismc_ir::{Flattening, Module, Slot, Target};
use prismc_spirv_out::{Bindings, Native, Pin, Shift, Version};

use crate::{
    Bindable, BindingShift, Conventions, FixedBinding, Format, Options, RegisterClass, VulkanOptions,
    VulkanVersion,
};

/// HLSL that FXC compiles relies on its flattening for derivatives in branches.
pub(crate) fn target(module: &Module, input: Format) -> Target {
    let is_fxcs = input == Format::Hlsl && module.profile.model < Model(6, 0);
    let flattening = if is_fxcs { Flattening::Derivatives } else { Flattening::Never };
    Target { flattening, ..prismc_spirv_out::target(module) }
}

pub(crate) fn options(Options { vulkan, .. }: &Options) -> prismc_spirv_out::Options {
    let is_dxc = vulkan.conventions == Conventions::Dxc;
    prismc_spirv_out::Options {
        version: match vulkan.version {
            VulkanVersion::V1_0 => Version::V1_0,
            VulkanVersion::V1_1 => Version::V1_3,
            VulkanVersion::V1_1Spirv1_4 => Version::V1_4,
            VulkanVersion::V1_2 => Version::V1_5,
            VulkanVersion::V1_3 => Version::V1_6,
        },
        conventions: match vulkan.conventions {
            Conventions::Direct3d => prismc_spirv_out::Conventions::Direct3d,
            Conventions::Dxc => prismc_spirv_out::Conventions::Dxc,
        },
        bindings: bindings(vulkan),
        native: Native {
            position: is_dxc && !vulkan.direct3d_position_w,
            vertex_id: is_dxc && !vulkan.direct3d_vertex_id,
            instance_id: is_dxc && !vulkan.direct3d_instance_id,
        },
        invert_y: vulkan.invert_y,
        entry_name: vulkan.entry_name.clone(),
        extensions: vulkan.extensions.clone(),
        maximal_reconvergence: vulkan.maximal_reconvergence,
        reflect: vulkan.reflect,
        keep_resources: vulkan.preserve_bindings,
        keep_inputs: vulkan.preserve_interface,
        infer_formats: is_dxc && !vulkan.unknown_image_format,
    }
}

fn bindings(options: &VulkanOptions) -> Bindings {
    let shift = |&BindingShift { class: moved, amount, space }| Shift { class: class(moved), amount, space };
    let mut bindings = Bindings {
        shifts: options.shifts.iter().map(shift).collect(),
        default_set: options.default_set,
        shift_all: options.auto_shift,
        ..Bindings::default()
    };
    for &FixedBinding { subject, binding, set } in &options.bindings {
        let slot = Slot { set, binding };
        match subject {
            Bindable::Register(letter, register, space) => {
                bindings.pins.push(Pin { class: class(letter), register, space, slot })
            }
            Bindable::Globals => bindings.globals = Some(slot),
            Bindable::ResourceHeap => bindings.resource_heap = Some(slot),
            Bindable::SamplerHeap => bindings.sampler_heap = Some(slot),
            Bindable::CounterHeap => bindings.counter_heap = Some(slot),
        }
    }
    bindings
}

fn class(class: RegisterClass) -> prismc_ir::RegisterClass {
    match class {
        RegisterClass::ConstantBuffer => prismc_ir::RegisterClass::ConstantBuffer,
        RegisterClass::ShaderResource => prismc_ir::RegisterClass::ShaderResource,
        RegisterClass::Sampler => prismc_ir::RegisterClass::Sampler,
        RegisterClass::UnorderedAccess => prismc_ir::RegisterClass::UnorderedAccess,
    }
}
