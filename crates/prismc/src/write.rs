//! IR to a compiled shader, by the writer of its format.

use prismc_base::Result;
use prismc_ir::{Module, Target};

use crate::Options;

/// What the passes must make of the module for the writer.
pub(crate) fn target(module: &Module, options: &Options) -> Result<Target> {
    let _ = module;
    Err(options.target.left_out("writing"))
}

pub(crate) fn write(module: &mut Module, options: &Options) -> Result<Vec<u8>> {
    let _ = module;
    Err(options.target.left_out("writing"))
}
