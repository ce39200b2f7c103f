//! What happens to a module between its front end and its back end.

use prismc_base::{Diagnostics, Model, Result};
use prismc_ir::Module;
use prismc_passes::direct3d9::{self, Rules};

use crate::{Dump, Format, Options, write};

/// A module as the writer of [`Options::target`] takes it.
pub(crate) struct Finished {
    pub(crate) module: Module,
    /// The Direct3D 9 code that goes with a feature level's DXBC.
    #[cfg(feature = "d3d-out")]
    pub(crate) level_9: Option<prismc_d3d::d3dbc::Level9>,
}

pub(crate) fn run(
    mut module: Module,
    input: Format,
    options: &Options,
    reports: &mut Diagnostics,
    dump: &mut String,
) -> Result<Finished> {
    #[cfg(feature = "d3d-out")]
    if options.target == Format::Dxbc && matches!(input, Format::Spirv | Format::Dxil) {
        crate::dxbc::adopt(&mut module, options)?;
    }
    let target = write::target(&module, input, options)?;
    #[cfg(feature = "d3d-out")]
    let twin = crate::d3dbc::needs_twin(&module, input, options).then(|| module.clone());
    if input == Format::Hlsl && module.profile.model < Model(4, 0) {
        let rules = Rules {
            fxc_limits: options.fxc_limits,
            for_bytecode: options.target == Format::D3dbc,
            widens_outputs: options.target == Format::Spirv,
        };
        direct3d9::prepare(&mut module, rules, reports)?;
    }
    if !options.writes_bytecode() {
        prismc_passes::fixed_state::build_in(&mut module, &options.fixed_state)?;
    }
    let mut passes = prismc_passes::Options {
        fxc_limits: options.fxc_limits,
        unrolls_cheap_loops: options.target == Format::Dxbc,
        reserve_unused_registers: options.legacy_resource_reservation || options.is_fxc(),
        share_registers: options.follows_dxc_spirv(),
        ..Default::default()
    };
    match options.dump {
        Some(Dump::Ir) => passes.dump_ir = Some(dump),
        Some(Dump::Structure) => passes.dump_structure = Some(dump),
        Some(Dump::Cfg) | None => {}
    }
    prismc_passes::run(&mut module, &target, &mut passes, reports)?;
    Ok(Finished {
        #[cfg(feature = "d3d-out")]
        level_9: twin.map_or(Ok(None), |twin| crate::d3dbc::compile_twin(twin, &module, options))?,
        module,
    })
}
