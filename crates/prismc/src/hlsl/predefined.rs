//! The macros that a shader finds defined.

use prismc_base::{Profile, Stage};
use prismc_hlsl::Version;

use crate::{Format, Options, VulkanVersion};

type Macro = (&'static str, &'static str);

/// As FXC 10 has them.
const FXC: [Macro; 4] = [("D3DX", ""), ("DIRECT3D", ""), ("D3DX_VERSION", "0x0a2f"), ("HLSL_VERSION", "2")];

/// As DXC 1.9 has them, less those that it inherits from Clang and those that tell the time.
const DXC: [Macro; 14] = [
    ("__hlsl_dx_compiler", "1"),
    ("__DXC_VERSION_MAJOR", "1"),
    ("__DXC_VERSION_MINOR", "9"),
    ("__DXC_VERSION_RELEASE", "0"),
    ("__DXC_VERSION_COMMITS", "0"),
    ("__SHADER_STAGE_PIXEL", stage_number(Stage::Pixel)),
    ("__SHADER_STAGE_VERTEX", stage_number(Stage::Vertex)),
    ("__SHADER_STAGE_GEOMETRY", stage_number(Stage::Geometry)),
    ("__SHADER_STAGE_HULL", stage_number(Stage::Hull)),
    ("__SHADER_STAGE_DOMAIN", stage_number(Stage::Domain)),
    ("__SHADER_STAGE_COMPUTE", stage_number(Stage::Compute)),
    ("__SHADER_STAGE_LIBRARY", "6"),
    ("__SHADER_STAGE_MESH", stage_number(Stage::Mesh)),
    ("__SHADER_STAGE_AMPLIFICATION", stage_number(Stage::Amplification)),
];

pub(super) fn macros(version: Version, options: &Options) -> Vec<Macro> {
    let year = match version {
        Version::Fxc => return FXC.to_vec(),
        Version::V2016 => "2016",
        Version::V2017 => "2017",
        Version::V2018 => "2018",
        Version::V2021 => "2021",
        Version::V202x => "2029",
    };
    let mut macros = [&DXC[..], &[("__HLSL_VERSION", year)]].concat();
    macros.extend(options.shader_profile().into_iter().flat_map(target));
    if options.native_16_bit_types {
        macros.push(("__HLSL_ENABLE_16_BIT", "1"));
    }
    if options.target == Format::Spirv {
        let minor = match options.vulkan.version {
            VulkanVersion::V1_0 => "0",
            VulkanVersion::V1_1 => "3",
            VulkanVersion::V1_1Spirv1_4 => "4",
            VulkanVersion::V1_2 => "5",
            VulkanVersion::V1_3 => "6",
        };
        macros.extend([
            ("__spirv__", "1"),
            ("__SPIRV_MAJOR_VERSION__", "1"),
            ("__SPIRV_MINOR_VERSION__", minor),
        ]);
    }
    macros
}

fn target(Profile { stage, model, .. }: Profile) -> [Macro; 3] {
    let digit = |number: u8| &"0123456789"[usize::from(number)..][..1];
    [
        ("__SHADER_TARGET_STAGE", stage_number(stage)),
        ("__SHADER_TARGET_MAJOR", digit(model.0)),
        ("__SHADER_TARGET_MINOR", digit(model.1)),
    ]
}

const fn stage_number(stage: Stage) -> &'static str {
    match stage {
        Stage::Pixel => "0",
        Stage::Vertex => "1",
        Stage::Geometry => "2",
        Stage::Hull => "3",
        Stage::Domain => "4",
        Stage::Compute => "5",
        Stage::Mesh => "13",
        Stage::Amplification => "14",
    }
}
