//! From the caller's options to the writer of D3DBC.

use prismc_base::{Diagnostic, Diagnostics, Model, Result, Span, Variant};
use prismc_d3d::d3dbc::Level9;
use prismc_d3d_out::d3dbc;
use prismc_ir::{Module, Target};
use prismc_passes::direct3d9::{self, Rules};

use crate::{Format, Options};

pub(crate) fn target(module: &Module, input: Format) -> Result<Target> {
    if input != Format::Hlsl || module.profile.model >= Model(4, 0) {
        let message = "D3DBC is written only from HLSL, with `vs_1_1` or a profile of model 2 or 3";
        return Err(Diagnostic::unsupported(Span::NONE, message));
    }
    Ok(d3dbc::TARGET)
}

pub(crate) fn write(module: &Module, options: &Options) -> Result<Vec<u8>> {
    Ok(d3dbc::write(module, writer_options(options))?.write())
}

fn writer_options(options: &Options) -> d3dbc::Options {
    d3dbc::Options { compile_flags: crate::dxbc::compile_flags(options), fxc_limits: options.fxc_limits }
}

fn is_level_9(module: &Module) -> bool {
    matches!(module.profile.variant, Variant::Level9_1 | Variant::Level9_3)
}

/// Whether the shader is also compiled for Direct3D 9, beside its target. A feature level's DXBC holds that
/// code, and `--fxc-limits` has to know whether there is any.
pub(crate) fn needs_twin(module: &Module, input: Format, options: &Options) -> bool {
    let profile = module.profile;
    let is_old =
        profile.model < Model(4, 0) && !(profile.stage == prismc_base::Stage::Pixel && profile.model.0 == 1);
    input == Format::Hlsl
        && match options.target {
            Format::D3dbc => false,
            target => {
                is_level_9(module) && target == Format::Dxbc
                    || (is_old || is_level_9(module)) && options.fxc_limits
            }
        }
}

/// `twin` is as the front end left it, and `finished` is the same after the passes for the target.
pub(crate) fn compile_twin(mut twin: Module, finished: &Module, options: &Options) -> Result<Option<Level9>> {
    // The same warnings have been given for the target.
    let (fxc_limits, reports) = (options.fxc_limits, &mut Diagnostics::default());
    let map = match is_level_9(&twin) {
        true => Some(direct3d9::level9::prepare(&mut twin, finished, fxc_limits)?),
        false => direct3d9::prepare(
            &mut twin,
            Rules { fxc_limits, for_bytecode: true, widens_outputs: false },
            reports,
        )
        .map(|()| None)?,
    };
    prismc_passes::run(&mut twin, &d3dbc::TARGET, &mut prismc_passes::Options::default(), reports)?;
    match map {
        Some(map) => d3dbc::write_level9(&twin, &map, writer_options(options)).map(Some),
        None => write(&twin, options).map(|_| None),
    }
}
