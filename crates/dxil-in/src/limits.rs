//! The most that the reader takes on.

use prismc_base::Limit;

pub(crate) const BITCODE_BYTES: Limit = Limit::new("bytes of DXIL", 64 << 20);
pub(crate) const ABBREVIATION_OPERANDS: Limit = Limit::new("operands in an abbreviation", 64);
pub(crate) const TYPE_DEPTH: Limit = Limit::new("nested types", 64);
pub(crate) const VALUES: Limit = Limit::new("values in a DXIL module", 4_000_000);
pub(crate) const INSTRUCTIONS: Limit = Limit::new("instructions after inlining", 8_000_000);
pub(crate) const NESTING: Limit = Limit::new("nested calls and constant expressions", 32);
pub(crate) const MEMORY: Limit = Limit::new("scalars in arrays and variables", 1 << 20);
pub(crate) const SIGNATURE_ROWS: Limit = Limit::new("semantics in a signature", 512);
pub(crate) const NAME_BYTES: Limit = Limit::new("bytes in a name", 4096);
pub(crate) const REFLECTED_FIELDS: Limit = Limit::new("fields in the layouts of buffers", 1 << 18);
