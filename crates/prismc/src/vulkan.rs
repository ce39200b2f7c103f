//! The caller's options, as the SPIR-V writer takes them.

use prismc_spirv_out::{Bindings, Shift, Version};

use crate::{BindingShift, RegisterClass, VulkanOptions, VulkanVersion};

pub(crate) fn options(options: &VulkanOptions) -> prismc_spirv_out::Options {
    prismc_spirv_out::Options {
        version: match options.version {
            VulkanVersion::V1_0 => Version::V1_0,
            VulkanVersion::V1_1 => Version::V1_3,
            VulkanVersion::V1_2 => Version::V1_5,
            VulkanVersion::V1_3 => Version::V1_6,
        },
        bindings: Bindings { shifts: options.shifts.iter().map(shift).collect(), ..Bindings::default() },
        invert_y: options.invert_y,
        ..Default::default()
    }
}

fn shift(shift: &BindingShift) -> Shift {
    Shift { class: class(shift.class), amount: shift.amount, space: shift.space }
}

fn class(class: RegisterClass) -> prismc_ir::RegisterClass {
    match class {
        RegisterClass::ConstantBuffer => prismc_ir::RegisterClass::ConstantBuffer,
        RegisterClass::ShaderResource => prismc_ir::RegisterClass::ShaderResource,
        RegisterClass::Sampler => prismc_ir::RegisterClass::Sampler,
        RegisterClass::UnorderedAccess => prismc_ir::RegisterClass::UnorderedAccess,
    }
}
