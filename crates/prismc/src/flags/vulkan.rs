//! The flags that bear on SPIR-V, nearly all in DXC's spelling.

use super::{Flag, Refusal, choose, flag, number, set};
use crate::{
    Bindable, BindingShift, BufferLayout, Conventions, FixedBinding, Options, RegisterClass, VulkanVersion,
};

const SHIFT: &[&str] = &["N", "SPACE"];
const SLOT: &[&str] = &["BINDING", "SET"];

#[rustfmt::skip]
pub(super) const FLAGS: &[Flag] = &[
    flag("-fspv-target-env", &["vulkan1.0|vulkan1.1|vulkan1.1spirv1.4|vulkan1.2|vulkan1.3|vulkan1.4"],
        "The Vulkan version [default: vulkan1.2]",
        |options, values| set(&mut options.vulkan.version, choose(values[0], VERSIONS)?)),
    flag("--conventions", &["direct3d|dxc"], "Whose bindings, locations, layouts and system values [default: direct3d]",
        |options, values| set(&mut options.vulkan.conventions, choose(values[0], CONVENTIONS)?)),
    flag("-fvk-b-shift", SHIFT, "Bind b registers of a space, or of `all`, at their number plus N",
        |options, values| shift(options, RegisterClass::ConstantBuffer, values)),
    flag("-fvk-t-shift", SHIFT, "The same for t registers",
        |options, values| shift(options, RegisterClass::ShaderResource, values)),
    flag("-fvk-s-shift", SHIFT, "The same for s registers",
        |options, values| shift(options, RegisterClass::Sampler, values)),
    flag("-fvk-u-shift", SHIFT, "The same for u registers",
        |options, values| shift(options, RegisterClass::UnorderedAccess, values)),
    flag("-fvk-bind-register", &["REGISTER", "SPACE", "BINDING", "SET"], "Bind one register, such as t3", bind_register),
    flag("-fvk-bind-globals", SLOT, "Bind the loose uniforms",
        |options, values| bind(options, Bindable::Globals, values)),
    flag("-fvk-bind-resource-heap", SLOT, "Bind ResourceDescriptorHeap",
        |options, values| bind(options, Bindable::ResourceHeap, values)),
    flag("-fvk-bind-sampler-heap", SLOT, "Bind SamplerDescriptorHeap",
        |options, values| bind(options, Bindable::SamplerHeap, values)),
    flag("-fvk-bind-counter-heap", SLOT, "Bind the counters of the heap's buffers",
        |options, values| bind(options, Bindable::CounterHeap, values)),
    flag("-fvk-auto-shift-bindings", &[], "By DXC's conventions, shift what has no register too",
        |options, _| set(&mut options.vulkan.auto_shift, true)),
    flag("-auto-binding-space", &["SET"], "By DXC's conventions, the set of what has no register",
        |options, values| set(&mut options.vulkan.default_set, number(values[0])?)),
    flag("-fvk-use-dx-layout", &[], "Buffers have Direct3D's offsets",
        |options, _| set(&mut options.vulkan.layout, Some(BufferLayout::Direct3d))),
    flag("-fvk-use-gl-layout", &[], "Buffers are std140 and std430",
        |options, _| set(&mut options.vulkan.layout, Some(BufferLayout::Gl))),
    flag("-fvk-use-scalar-layout", &[], "Buffers are laid out as in C",
        |options, _| set(&mut options.vulkan.layout, Some(BufferLayout::Scalar))),
    flag("-fvk-invert-y", &[], "Negate the y of the output position",
        |options, _| set(&mut options.vulkan.invert_y, true)),
    flag("-fvk-use-dx-position-w", &[], "By DXC's conventions, keep Direct3D's w of a pixel's position",
        |options, _| set(&mut options.vulkan.direct3d_position_w, true)),
    flag("-fvk-support-nonzero-base-vertex", &[], "By DXC's conventions, count vertices from zero in each draw",
        |options, _| set(&mut options.vulkan.direct3d_vertex_id, true)),
    flag("-fvk-support-nonzero-base-instance", &[], "The same for instances",
        |options, _| set(&mut options.vulkan.direct3d_instance_id, true)),
    flag("-fspv-entrypoint-name", &["NAME"], "Rename the entry point",
        |options, values| set(&mut options.vulkan.entry_name, Some(values[0].to_owned()))),
    flag("-fspv-extension", &["NAME"], "Use only the extensions so named; KHR is all of Khronos's", allow_extension),
    flag("-fspv-enable-maximal-reconvergence", &[], "Have waves reconverge wherever they can",
        |options, _| set(&mut options.vulkan.maximal_reconvergence, true)),
    flag("-Zi", &[], "Put the source and its lines into the SPIR-V, for a debugger",
        |options, _| set(&mut options.vulkan.debug_lines, true)),
    flag("-fspv-debug", &["file|source|line|tool"], "The same",
        |options, values| set(&mut options.vulkan.debug_lines, choose(values[0], DEBUG)?)),
    flag("-fspv-reflect", &[], "Decorate variables with their HLSL semantics and types",
        |options, _| set(&mut options.vulkan.reflect, true)),
    flag("-fspv-preserve-bindings", &[], "Declare unused resources too",
        |options, _| set(&mut options.vulkan.preserve_bindings, true)),
    flag("-fspv-preserve-interface", &[], "Declare unused inputs too",
        |options, _| set(&mut options.vulkan.preserve_interface, true)),
    flag("-fspv-use-unknown-image-format", &[], "By DXC's conventions, leave a storage image's format to its view",
        |options, _| set(&mut options.vulkan.unknown_image_format, true)),
    flag("-fspv-use-legacy-buffer-matrix-order", &[], "Matrices in raw buffers are row major",
        |options, _| set(&mut options.vulkan.legacy_buffer_matrix_order, true)),
];

const VERSIONS: &[(&str, VulkanVersion)] = &[
    ("vulkan1.0", VulkanVersion::V1_0),
    ("vulkan1.1", VulkanVersion::V1_1),
    ("vulkan1.1spirv1.4", VulkanVersion::V1_1Spirv1_4),
    ("vulkan1.2", VulkanVersion::V1_2),
    ("vulkan1.3", VulkanVersion::V1_3),
    ("vulkan1.4", VulkanVersion::V1_3),
];

const DEBUG: &[(&str, bool)] = &[("file", true), ("source", true), ("line", true), ("tool", true)];

const CONVENTIONS: &[(&str, Conventions)] = &[("direct3d", Conventions::Direct3d), ("dxc", Conventions::Dxc)];

fn shift(options: &mut Options, class: RegisterClass, values: &[&str]) -> Result<(), Refusal> {
    let space = if values[1] == "all" { None } else { Some(number(values[1])?) };
    options.vulkan.shifts.push(BindingShift::new(class, number(values[0])?, space));
    Ok(())
}

fn bind(options: &mut Options, subject: Bindable, values: &[&str]) -> Result<(), Refusal> {
    options.vulkan.bindings.push(FixedBinding::new(subject, number(values[0])?, number(values[1])?));
    Ok(())
}

fn bind_register(options: &mut Options, values: &[&str]) -> Result<(), Refusal> {
    let register = values[0].to_ascii_lowercase();
    let found = RegisterClass::ALL
        .into_iter()
        .find_map(|class| Some((class, register.strip_prefix(char::from(class))?)));
    let (class, index) = found.ok_or(Refusal::Value)?;
    bind(options, Bindable::Register(class, number(index)?, number(values[1])?), &values[2..])
}

fn allow_extension(options: &mut Options, values: &[&str]) -> Result<(), Refusal> {
    options.vulkan.extensions.push(values[0].to_owned());
    Ok(())
}
