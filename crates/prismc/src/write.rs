//! IR to a compiled shader, by the writer of its format.

use prismc_base::Result;
use prismc_ir::{Module, Target};

use crate::{Format, Options};

/// What the passes must make of the module for the writer.
pub(crate) fn target(module: &Module, options: &Options) -> Result<Target> {
    match options.target {
        #[cfg(feature = "spirv-out")]
        Format::Spirv => Ok(prismc_spirv_out::target(module)),
        other => Err(other.left_out("writing")),
    }
}

pub(crate) fn write(module: &mut Module, options: &Options) -> Result<Vec<u8>> {
    match options.target {
        #[cfg(feature = "spirv-out")]
        Format::Spirv => prismc_spirv_out::write(module, &crate::vulkan::options(&options.vulkan)),
        other => Err(other.left_out("writing")),
    }
}
