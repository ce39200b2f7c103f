//! IR text through the passes: what they make of it, and that jumps still arrive.

mod evaluate;
mod exits;
mod programs;
mod simplification;

use prismc_base::Diagnostics;
use prismc_ir::{Module, Target};

const TARGET: Target = Target {
    expands: |_, _| false,
    spell_out_corner_cases: false,
    returns: true,
    fallthrough: true,
    flattening: prismc_ir::Flattening::Never,
    nesting: 1023,
};

/// Runs the passes, and returns the dump of the structure.
fn run_passes(module: &mut Module, target: Target) -> prismc_base::Result<String> {
    let mut structure = String::new();
    let mut options = prismc_passes::Options { dump_structure: Some(&mut structure), ..Default::default() };
    prismc_passes::run(module, &target, &mut options, &mut Diagnostics::default())?;
    Ok(structure)
}
