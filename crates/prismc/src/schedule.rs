//! What happens to a module between its front end and its back end.

use prismc_base::{Diagnostics, Model, Result};
use prismc_ir::Module;
use prismc_passes::direct3d9::{self, Rules};

use crate::{Conventions, Dump, Format, Options, write};

/// Leaves the module as the writer of [`Options::target`] takes it.
pub(crate) fn run(
    module: &mut Module,
    input: Format,
    options: &Options,
    reports: &mut Diagnostics,
    dump: &mut String,
) -> Result<()> {
    #[cfg(feature = "d3d-out")]
    if options.target == Format::Dxbc && matches!(input, Format::Spirv | Format::Dxil) {
        crate::dxbc::adopt(module, options)?;
    }
    let target = write::target(module, options)?;
    if input == Format::Hlsl && module.profile.model < Model(4, 0) {
        let rules = Rules { fxc_limits: options.fxc_limits, for_bytecode: options.target == Format::D3dbc };
        direct3d9::prepare(module, rules, reports)?;
    }
    if !matches!(options.target, Format::Dxbc | Format::D3dbc) {
        prismc_passes::fixed_state::build_in(module, &options.fixed_state)?;
    }
    let mut passes = prismc_passes::Options {
        fxc_limits: options.fxc_limits,
        unrolls_cheap_loops: options.target == Format::Dxbc,
        reserve_unused_registers: options.legacy_resource_reservation || options.is_fxc(),
        share_registers: options.vulkan.conventions == Conventions::Dxc,
        ..Default::default()
    };
    match options.dump {
        Some(Dump::Ir) => passes.dump_ir = Some(dump),
        Some(Dump::Structure) => passes.dump_structure = Some(dump),
        Some(Dump::Cfg) | None => {}
    }
    prismc_passes::run(module, &target, &mut passes, reports)
}
