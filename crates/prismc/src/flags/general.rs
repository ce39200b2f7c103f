//! The flags that bear on the language, or on every target.

use super::{Flag, Refusal, choose, flag, set};
use crate::profile::ROOT_SIGNATURE_VERSIONS;
use crate::{Dump, Format, Language, MatrixOrder, Options, Strictness};

const ALWAYS_OPTIMIZED: &str = "Accepted; the output is always optimized";

#[rustfmt::skip]
pub(super) const FLAGS: &[Flag] = &[
    flag("-T", &["PROFILE"], "The stage and shader model, such as ps_5_0",
        |options, values| set(&mut options.profile, Some(values[0].parse().map_err(Refusal::Explained)?))),
    flag("-E", &["ENTRY"], "The entry point [default: main]",
        |options, values| set(&mut options.entry, Some(values[0].to_owned()))),
    flag("-D", &["NAME[=VALUE]"], "Define a macro, as 1 if it has no value", define),
    flag("--to", &["spirv|dxbc|d3dbc|wgsl|glsl|msl"], "The format to write [default: spirv]",
        |options, values| set(&mut options.target, choose(values[0], TARGETS)?)),
    flag("-Zpc", &[], "Matrices are column major [default]",
        |options, _| set(&mut options.matrix_order, MatrixOrder::ColumnMajor)),
    flag("-Zpr", &[], "Matrices are row major",
        |options, _| set(&mut options.matrix_order, MatrixOrder::RowMajor)),
    flag("-Gec", &[], "Accept Direct3D 9 HLSL at later profiles",
        |options, _| set(&mut options.strictness, Strictness::Compatible)),
    flag("-Ges", &[], "Refuse Direct3D 9 syntax",
        |options, _| set(&mut options.strictness, Strictness::Strict)),
    flag("-Gis", &[], "Keep every floating-point operation as written",
        |options, _| set(&mut options.ieee_strict, true)),
    flag("-WX", &[], "Treat warnings as errors",
        |options, _| set(&mut options.warnings_as_errors, true)),
    flag("-Od", &[], ALWAYS_OPTIMIZED, |_, _| Ok(())),
    flag("-O0", &[], ALWAYS_OPTIMIZED, |_, _| Ok(())),
    flag("-O1", &[], ALWAYS_OPTIMIZED, |_, _| Ok(())),
    flag("-O2", &[], ALWAYS_OPTIMIZED, |_, _| Ok(())),
    flag("-O3", &[], ALWAYS_OPTIMIZED, |_, _| Ok(())),
    flag("--fxc-limits", &[], "Refuse all that FXC refuses",
        |options, _| set(&mut options.fxc_limits, true)),
    flag("-all_resources_bound", &[], "Promise that every resource is bound",
        |options, _| set(&mut options.all_resources_bound, true)),
    flag("-enable_unbounded_descriptor_tables", &[], "Allow resource arrays without a size under FXC's limits",
        |options, _| set(&mut options.unbounded_descriptor_tables, true)),
    flag("-rootsig-define", &["MACRO"], "Take the root signature of DXBC from this macro",
        |options, values| set(&mut options.root_signature_macro, Some(values[0].to_owned()))),
    flag("-force-rootsig-ver", &["rootsig_1_0|rootsig_1_1"], "The version of that root signature [default: rootsig_1_1]",
        |options, values| set(&mut options.root_signature_version, choose(values[0], ROOT_SIGNATURE_VERSIONS)?)),
    flag("-HV", &["2016|2017|2018|2021|202x"], "The version of HLSL",
        |options, values| set(&mut options.language, Some(choose(values[0], LANGUAGES)?))),
    flag("-enable-16bit-types", &[], "Make half and the min16 types 16 bits wide",
        |options, _| set(&mut options.native_16_bit_types, true)),
    flag("-flegacy-macro-expansion", &[], "Expand the operands of ## as FXC does",
        |options, _| set(&mut options.legacy_macro_expansion, true)),
    flag("-flegacy-resource-reservation", &[], "Keep the registers of unused resources reserved",
        |options, _| set(&mut options.legacy_resource_reservation, true)),
    flag("--dump", &["ir|cfg|structure"], "Print the IR after each pass, the input's graph, or the nesting",
        |options, values| set(&mut options.dump, Some(choose(values[0], DUMPS)?))),
];

const TARGETS: &[(&str, Format)] = &[
    ("spirv", Format::Spirv),
    ("dxbc", Format::Dxbc),
    ("d3dbc", Format::D3dbc),
    ("dxil", Format::Dxil),
    ("wgsl", Format::Wgsl),
    ("glsl", Format::Glsl),
    ("msl", Format::Msl),
];

const LANGUAGES: &[(&str, Language)] = &[
    ("2016", Language::Hlsl2016),
    ("2017", Language::Hlsl2017),
    ("2018", Language::Hlsl2018),
    ("2021", Language::Hlsl2021),
    ("202x", Language::Hlsl202x),
];

const DUMPS: &[(&str, Dump)] = &[("ir", Dump::Ir), ("cfg", Dump::Cfg), ("structure", Dump::Structure)];

fn define(options: &mut Options, values: &[&str]) -> Result<(), Refusal> {
    let (name, body) = values[0].split_once('=').unwrap_or((values[0], "1"));
    if !name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') {
        return Err(Refusal::Value);
    }
    options.defines.push((name.to_owned(), body.to_owned()));
    Ok(())
}
