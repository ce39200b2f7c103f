//! IR to a compiled shader, by the writer of its format.

use prismc_base::{Diagnostic, Error, Result, SourceLines, Span};
use prismc_ir::{Module, Target};

use crate::schedule::Finished;
use crate::{Format, Options};

/// What the passes must make of the module for the writer.
pub(crate) fn target(module: &Module, input: Format, options: &Options) -> Result<Target> {
    match options.target {
        #[cfg(feature = "spirv-out")]
        Format::Spirv => Ok(crate::vulkan::target(module, input)),
        #[cfg(feature = "naga")]
        Format::Wgsl | Format::Glsl | Format::Msl => Ok(crate::vulkan::target(module, input)),
        #[cfg(feature = "d3d-out")]
        Format::Dxbc => crate::dxbc::target(module),
        #[cfg(feature = "d3d-out")]
        Format::D3dbc => crate::d3dbc::target(module, input),
        other => Err(left_out(other)),
    }
}

pub(crate) fn write(
    finished: &mut Finished,
    options: &Options,
    source: Option<&dyn SourceLines>,
) -> Result<Vec<u8>> {
    let module = &mut finished.module;
    match options.target {
        #[cfg(feature = "spirv-out")]
        Format::Spirv => prismc_spirv_out::write(
            module,
            &crate::vulkan::options(options),
            source.filter(|_| options.vulkan.debug_lines),
        ),
        #[cfg(feature = "naga")]
        Format::Wgsl | Format::Glsl | Format::Msl => crate::shading_language::write(module, options),
        #[cfg(feature = "d3d-out")]
        Format::Dxbc => crate::dxbc::write(module, finished.level_9.as_ref(), options),
        #[cfg(feature = "d3d-out")]
        Format::D3dbc => crate::d3dbc::write(module, options),
        other => Err(left_out(other)),
    }
}

fn left_out(format: Format) -> Error {
    let without = |feature| format!(": prismc was built without its feature `{feature}`");
    let reason = match format {
        Format::Spirv => without("spirv-out"),
        Format::Dxbc | Format::D3dbc => without("d3d-out"),
        Format::Wgsl | Format::Glsl | Format::Msl => without("naga"),
        Format::Hlsl | Format::Dxil => String::new(),
    };
    Diagnostic::unsupported(Span::NONE, format!("writing {format} is not supported{reason}"))
}
