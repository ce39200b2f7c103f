//! From the caller's options to the writer of DXBC.

use prismc_base::{Diagnostic, Model, Result, Span};
use prismc_d3d::compile_flags;
use prismc_d3d::d3dbc::Level9;
use prismc_d3d_out::dxbc;
use prismc_ir::{Module, Target};

use crate::{MatrixOrder, Options, Strictness};

/// Fits a module from SPIR-V or DXIL to the profile that the options name, if they do.
pub(crate) fn adopt(module: &mut Module, options: &Options) -> Result<()> {
    module.data.fix_lengths();
    dxbc::adopt(module, options.shader_profile().map(|profile| profile.model))
}

pub(crate) fn target(module: &Module) -> Result<Target> {
    let profile = module.profile;
    if !(Model(4, 0)..=Model(5, 1)).contains(&profile.model) {
        let error = Diagnostic::unsupported(Span::NONE, format!("{profile} can't be written as DXBC"));
        return Err(error.with_help("choose a profile of model 4.0 to 5.1"));
    }
    Ok(dxbc::target(profile.model))
}

pub(crate) fn write(module: &Module, level_9: Option<&Level9>, options: &Options) -> Result<Vec<u8>> {
    let &Options { all_resources_bound, ieee_strict, .. } = options;
    let choices = dxbc::Options { compile_flags: compile_flags(options), all_resources_bound, ieee_strict };
    let mut container = dxbc::write(module, choices)?;
    level_9.inspect(|level_9| level_9.add_to(&mut container));
    crate::root_signature::attach(&mut container, module, options)?;
    Ok(container.write())
}

/// The options as the `D3DCOMPILE_*` bits that reflection reports.
pub(crate) fn compile_flags(options: &Options) -> u32 {
    let flags = [
        (compile_flags::PACK_MATRIX_ROW_MAJOR, options.matrix_order == MatrixOrder::RowMajor),
        (compile_flags::ENABLE_STRICTNESS, options.strictness == Strictness::Strict),
        (compile_flags::ENABLE_BACKWARDS_COMPATIBILITY, options.strictness == Strictness::Compatible),
        (compile_flags::IEEE_STRICTNESS, options.ieee_strict),
        (compile_flags::WARNINGS_ARE_ERRORS, options.warnings_as_errors),
        (compile_flags::ENABLE_UNBOUNDED_DESCRIPTOR_TABLES, options.unbounded_descriptor_tables),
        (compile_flags::ALL_RESOURCES_BOUND, options.all_resources_bound),
    ];
    flags.into_iter().map(|(flag, is_set)| u32::from(is_set) * flag).sum()
}
