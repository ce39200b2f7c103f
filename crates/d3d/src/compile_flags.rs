//! The `D3DCOMPILE_*` bits that a caller passes, and that reflection reports.

pub const PACK_MATRIX_ROW_MAJOR: u32 = 1 << 3;
/// FXC always records it.
pub const NO_PRESHADER: u32 = 1 << 8;
/// FXC records it at model 5.1.
pub const PREFER_FLOW_CONTROL: u32 = 1 << 10;
pub const ENABLE_STRICTNESS: u32 = 1 << 11;
pub const ENABLE_BACKWARDS_COMPATIBILITY: u32 = 1 << 12;
pub const IEEE_STRICTNESS: u32 = 1 << 13;
pub const WARNINGS_ARE_ERRORS: u32 = 1 << 18;
pub const ENABLE_UNBOUNDED_DESCRIPTOR_TABLES: u32 = 1 << 20;
pub const ALL_RESOURCES_BOUND: u32 = 1 << 21;
