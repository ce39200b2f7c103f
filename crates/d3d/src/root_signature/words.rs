//! The named values in a root signature's text.

pub(super) type Names = &'static [(&'static str, u32)];

pub(super) const ROOT_FLAGS: Names = &[
    ("ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT", 0x1),
    ("DENY_VERTEX_SHADER_ROOT_ACCESS", 0x2),
    ("DENY_HULL_SHADER_ROOT_ACCESS", 0x4),
    ("DENY_DOMAIN_SHADER_ROOT_ACCESS", 0x8),
    ("DENY_GEOMETRY_SHADER_ROOT_ACCESS", 0x10),
    ("DENY_PIXEL_SHADER_ROOT_ACCESS", 0x20),
    ("ALLOW_STREAM_OUTPUT", 0x40),
    ("LOCAL_ROOT_SIGNATURE", 0x80),
    ("DENY_AMPLIFICATION_SHADER_ROOT_ACCESS", 0x100),
    ("DENY_MESH_SHADER_ROOT_ACCESS", 0x200),
    ("CBV_SRV_UAV_HEAP_DIRECTLY_INDEXED", 0x400),
    ("SAMPLER_HEAP_DIRECTLY_INDEXED", 0x800),
];

pub(super) const DESCRIPTORS_VOLATILE: u32 = 0x1;
pub(super) const DATA_STATIC: u32 = 0x8;
pub(super) const KEEPING_BOUNDS_CHECKS: u32 = 0x10000;
/// All that say something of the data.
pub(super) const DATA: u32 = 0xe;

/// A root descriptor takes only the first three.
pub(super) const RANGE_FLAGS: Names = &[
    ("DATA_VOLATILE", 0x2),
    ("DATA_STATIC_WHILE_SET_AT_EXECUTE", 0x4),
    ("DATA_STATIC", DATA_STATIC),
    ("DESCRIPTORS_VOLATILE", DESCRIPTORS_VOLATILE),
    ("DESCRIPTORS_STATIC_KEEPING_BUFFER_BOUNDS_CHECKS", KEEPING_BOUNDS_CHECKS),
];
pub(super) const DESCRIPTOR_FLAGS: Names = RANGE_FLAGS.split_at(3).0;

/// A filter's name is one of these, and then one of [`FILTERS`].
pub(super) const REDUCTIONS: Names =
    &[("FILTER_", 0), ("FILTER_COMPARISON_", 0x80), ("FILTER_MINIMUM_", 0x100), ("FILTER_MAXIMUM_", 0x180)];

pub(super) const ANISOTROPIC: u32 = 0x55;
pub(super) const FILTERS: Names = &[
    ("MIN_MAG_MIP_POINT", 0x0),
    ("MIN_MAG_POINT_MIP_LINEAR", 0x1),
    ("MIN_POINT_MAG_LINEAR_MIP_POINT", 0x4),
    ("MIN_POINT_MAG_MIP_LINEAR", 0x5),
    ("MIN_LINEAR_MAG_MIP_POINT", 0x10),
    ("MIN_LINEAR_MAG_POINT_MIP_LINEAR", 0x11),
    ("MIN_MAG_LINEAR_MIP_POINT", 0x14),
    ("MIN_MAG_MIP_LINEAR", 0x15),
    ("MIN_MAG_ANISOTROPIC_MIP_POINT", 0x54),
    ("ANISOTROPIC", ANISOTROPIC),
];

pub(super) const WRAP: u32 = 1;
pub(super) const ADDRESS_MODES: Names = &[
    ("TEXTURE_ADDRESS_WRAP", WRAP),
    ("TEXTURE_ADDRESS_MIRROR", 2),
    ("TEXTURE_ADDRESS_CLAMP", 3),
    ("TEXTURE_ADDRESS_BORDER", 4),
    ("TEXTURE_ADDRESS_MIRROR_ONCE", 5),
];

pub(super) const LESS_EQUAL: u32 = 4;
pub(super) const COMPARISONS: Names = &[
    ("COMPARISON_NEVER", 1),
    ("COMPARISON_LESS", 2),
    ("COMPARISON_EQUAL", 3),
    ("COMPARISON_LESS_EQUAL", LESS_EQUAL),
    ("COMPARISON_GREATER", 5),
    ("COMPARISON_NOT_EQUAL", 6),
    ("COMPARISON_GREATER_EQUAL", 7),
    ("COMPARISON_ALWAYS", 8),
];

pub(super) const OPAQUE_WHITE: u32 = 2;
pub(super) const BORDER_COLORS: Names = &[
    ("STATIC_BORDER_COLOR_TRANSPARENT_BLACK", 0),
    ("STATIC_BORDER_COLOR_OPAQUE_BLACK", 1),
    ("STATIC_BORDER_COLOR_OPAQUE_WHITE", OPAQUE_WHITE),
    ("STATIC_BORDER_COLOR_OPAQUE_BLACK_UINT", 3),
    ("STATIC_BORDER_COLOR_OPAQUE_WHITE_UINT", 4),
];
