//! How far a shader may expand.

use prismc_base::Limit;
use prismc_ir::Module;

pub(crate) const EXPANSION: Limit = Limit::new("instructions after inlining and unrolling", 4_000_000);
pub(crate) const TRIPS: Limit = Limit::new("trips of one unrolled loop", 16_384);
pub(crate) const NESTED_CALLS: Limit = Limit::new("nested calls", 4_096);
pub(crate) const NESTED_LOOPS: Limit = Limit::new("nested loops", 1_023);
pub(crate) const ARRAY_LENGTH: Limit = Limit::new("elements in one local array", 1 << 20);

/// What a module brings along is no expansion. A walk spends on operands too, hence the factor.
pub(crate) fn expansion(module: &Module) -> Limit {
    let own: usize = module.functions.values().map(|function| function.instructions.len()).sum();
    Limit { maximum: EXPANSION.maximum.max(3 * own), ..EXPANSION }
}
