//! The most that the reader takes on.

use prismc_base::Limit;

/// SPIR-V's own limit.
pub(crate) const IDS: Limit = Limit::new("SPIR-V ids", 4_194_303);
pub(crate) const TYPE_DEPTH: Limit = Limit::new("nested types", 64);
pub(crate) const CALL_DEPTH: Limit = Limit::new("nested calls", 64);
pub(crate) const DECORATIONS: Limit = Limit::new("decorations", 4_000_000);
pub(crate) const LENGTH_STEPS: Limit = Limit::new("operations in the length of one array", 256);
pub(crate) const LOCATIONS: Limit = Limit::new("locations", 4096);
/// Counts each instruction, each part of each struct, array or matrix that one handles whole, and long names.
pub(crate) const EXPANDED: Limit =
    Limit::new("instructions once calls and aggregates are expanded", 8_000_000);
/// The variables that pointers can't tell apart count as one.
pub(crate) const KERNEL_BYTES: Limit = Limit::new("bytes in one type or variable of a kernel", 16 << 20);
