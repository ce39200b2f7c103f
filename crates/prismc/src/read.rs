//! A compiled shader to IR, by the reader of its format.

use prismc_base::{Diagnostic, Error, Result, Span};
use prismc_ir::Module;

use crate::{Format, Options};

/// `dump` receives the input's graph, if the options ask for that.
pub(crate) fn read(format: Format, bytes: &[u8], options: &Options, dump: &mut String) -> Result<Module> {
    match format {
        #[cfg(feature = "spirv-in")]
        Format::Spirv => read_spirv(bytes, options, dump),
        #[cfg(feature = "d3d-in")]
        Format::Dxbc => prismc_d3d_in::dxbc::lift(bytes),
        #[cfg(feature = "d3d-in")]
        Format::D3dbc => {
            prismc_d3d_in::d3dbc::lift(bytes, options.fixed_state.sampler_dimensions.map(Into::into))
        }
        #[cfg(feature = "dxil-in")]
        Format::Dxil => {
            prismc_dxil_in::translate(bytes, (options.dump == Some(crate::Dump::Cfg)).then_some(dump))
        }
        _ => Err(left_out(format)),
    }
}

#[cfg(feature = "spirv-in")]
fn read_spirv(bytes: &[u8], options: &Options, dump: &mut String) -> Result<Module> {
    let stage = options.shader_profile().map(|profile| profile.stage);
    let entry = prismc_spirv_in::Entry { name: options.entry.as_deref(), stage };
    if options.dump == Some(crate::Dump::Cfg) {
        *dump = prismc_spirv_in::graphviz(bytes, entry)?;
    }
    prismc_spirv_in::read(bytes, entry)
}

fn left_out(format: Format) -> Error {
    let feature = match format {
        Format::Spirv => "spirv-in",
        Format::Dxbc | Format::D3dbc => "d3d-in",
        Format::Dxil => "dxil-in",
        _ => "hlsl",
    };
    let message =
        format!("reading {format} is not supported: prismc was built without its feature `{feature}`");
    Diagnostic::unsupported(Span::NONE, message)
}
