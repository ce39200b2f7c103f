//! What a shader may declare. Each is Direct3D's own limit, or above it.

use prismc_base::Limit;

pub(crate) const TEMPS: Limit = Limit::new("temporary registers", 4096);
pub(crate) const VARYING_REGISTERS: Limit = Limit::new("registers in a signature", 32);
pub(crate) const BUFFER_REGISTERS: Limit = Limit::new("registers in a constant buffer", 4096);
pub(crate) const ARRAY_REGISTERS: Limit = Limit::new("registers in all indexable arrays", 1 << 16);
pub(crate) const SHARED_BYTES: Limit = Limit::new("bytes of group shared memory", 1 << 16);
pub(crate) const PHASE_INSTANCES: Limit = Limit::new("instances of a hull shader's phase", 128);
pub(crate) const NESTING: Limit = Limit::new("nested branches and loops in bytecode", 256);
/// Types are shared in the chunk, so they can grow when each use gets its own.
pub(crate) const REFLECTED_BYTES: Limit = Limit::new("bytes of expanded reflection", 1 << 26);
