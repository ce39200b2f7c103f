//! Gives a module from SPIR-V or DXIL the interface that Direct3D 11 expects, before the passes run.
//!
//! A Vulkan binding becomes the register with that number, and its set the space.

mod varyings;

use prismc_base::{Diagnostic, Model, Result, Span, Stage};
use prismc_ir::{Module, Register, RegisterClass, Resource, ResourceKind, Storage, Variable};

/// Without a `model`, it is 5.0 if the bindings fit that, and otherwise 5.1.
pub fn adopt(module: &mut Module, model: Option<Model>) -> Result<()> {
    let stage = module.profile.stage;
    let has_locations =
        module.variables.values().filter_map(Variable::varying).any(|it| it.location.is_some());
    if stage == Stage::Hull && module.patch_constants.is_none() || stage == Stage::Domain && has_locations {
        return Err(Diagnostic::unsupported(
            Span::NONE,
            "tessellation stages from SPIR-V can't be written as DXBC",
        ));
    }
    for variable in module.variables.values_mut() {
        let Storage::Resource(resource) = &mut variable.storage else { continue };
        if let Some(slot) = resource.slot.take() {
            resource.register = Register { index: Some(slot.binding), space: slot.set, explicit: true };
        }
        if resource.kind == ResourceKind::PushConstants {
            resource.kind = ResourceKind::ConstantBuffer;
        }
    }
    let mut resources = module.variables.values().filter_map(Variable::resource);
    let fitting =
        if resources.all(|resource| fits_slots(resource, stage)) { Model(5, 0) } else { Model(5, 1) };
    module.profile.model = model.unwrap_or(fitting);
    varyings::adopt(module)
}

/// Whether a model without ranges surely has a register for it.
fn fits_slots(resource: &Resource, stage: Stage) -> bool {
    let slots = match resource.class() {
        RegisterClass::ConstantBuffer => 0..14,
        RegisterClass::Sampler => 0..16,
        RegisterClass::ShaderResource if resource.kind == ResourceKind::CombinedImage => 0..16,
        RegisterClass::ShaderResource => 0..128,
        // The first may be a render target's.
        RegisterClass::UnorderedAccess => u32::from(stage == Stage::Pixel)..64,
    };
    let Register { index, space, .. } = resource.register;
    resource.count.is_none() && space == 0 && index.is_none_or(|index| slots.contains(&index))
}
