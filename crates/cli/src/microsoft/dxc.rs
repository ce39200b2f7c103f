//! DXC's switches, beyond those that are flags of the library.

use std::path::Path;

use prismc::Format;

use super::switches::Action::{Accept, Flag, Refuse, Set, Warn};
use super::switches::Value::{self, OptionalPath, Suffix, Word};
use super::switches::{Action, Switch, Tool, switch};
use super::{Line, header};
use crate::failure::Failure;
use crate::output::STANDARD_STREAM;
use crate::report::MessageFormat;

pub(crate) const DXC: Tool = Tool {
    lead: '-',
    ignores_case: false,
    messages: MessageFormat::Short,
    defaults: &["-HV", "2021", "-fspv-target-env=vulkan1.0", "--conventions=dxc"],
    switches: SWITCHES,
    complete,
};

const FILE: Value = Value::Path("FILE");
const ONLY_DXIL: Action = Accept("it bears on DXIL only");
const ONLY_DXIL_OUTPUT: Action = Refuse("only DXIL has that part");
const INCLUDES: Action = Set("Name the files that were included", |line, _| line.lists_includes = true);
const NO_WARNINGS: Action = Set("Show no warnings", |line, _| line.hides_warnings = true);
const NO_OPTIMIZER: Action = Accept("there is no separate optimizer");

#[rustfmt::skip]
const SWITCHES: &[Switch] = &[
    switch("spirv", Value::None, Set("Write SPIR-V. It is required", |line, _| line.wants_spirv = true)),
    switch("T", Word("PROFILE"), Flag("-T")),
    switch("E", Word("ENTRY"), Flag("-E")),
    switch("D", Word("NAME[=VALUE]"), Flag("-D")),
    switch("HV", Word("VERSION"), Flag("-HV")),
    switch("I", Value::Path("DIR"), Set("Look for includes in this folder too", |line, path| line.include_folders.push(path))),
    switch("Fo", FILE, Set("Write the module", |line, path| line.outputs.object = Some(path))),
    switch("Fh", FILE, Set("Write the module as a C header", |line, path| line.outputs.header = Some(path))),
    switch("Vn", Word("NAME"), Set("The array in that header", |line, name| line.variable = Some(name))),
    switch("Fe", FILE, Set("Write the errors and warnings there too", |line, path| line.outputs.messages = Some(path))),
    switch("P", OptionalPath, Set("Only preprocess [default: into INPUT.i]", |line, path| {
        line.only_preprocesses = true;
        line.outputs.preprocessed = line.outputs.preprocessed.take().or(Some(path).filter(|path| !path.is_empty()));
    })),
    switch("Fi", FILE, Set("Where -P writes", |line, path| line.outputs.preprocessed = Some(path))),
    switch("M", Value::None, Set("Print the files that were read, for Make and Ninja",
        |line, _| _ = line.outputs.depfile.get_or_insert_with(|| STANDARD_STREAM.to_owned()))),
    switch("MD", Value::None, Set("Write them [default: into INPUT.d]", |line, _| line.wants_depfile = true)),
    switch("MF", FILE, Set("Write them there", |line, path| line.outputs.depfile = Some(path))),
    switch("Vi", Value::None, INCLUDES),
    switch("H", Value::None, INCLUDES),
    switch("no-warnings", Value::None, NO_WARNINGS),
    switch("w", Value::None, NO_WARNINGS),
    switch("Werror", Value::None, Flag("-WX")),
    switch("all-resources-bound", Value::None, Flag("-all_resources_bound")),
    switch("W", Suffix, Accept("Clang's groups of warnings don't exist here")),
    switch("nologo", Value::None, Accept("there is no logo")),
    switch("encoding", Word("ENCODING"), Accept("text is written as UTF-8")),
    switch("fdiagnostics-", Suffix, Accept("messages have one form")),
    switch("fno-diagnostics-", Suffix, Accept("messages have one form")),
    switch("Vd", Value::None, Accept("there is no separate validation")),
    switch("Oconfig", Suffix, NO_OPTIMIZER),
    switch("fspv-reduce-load-size", Value::None, NO_OPTIMIZER),
    switch("fspv-fix-func-call-arguments", Value::None, NO_OPTIMIZER),
    switch("fspv-max-id", Word("N"), NO_OPTIMIZER),
    switch("ffinite-math-only", Value::None, NO_OPTIMIZER),
    switch("fno-finite-math-only", Value::None, Flag("-Gis")),
    switch("Gfa", Value::None, ONLY_DXIL),
    switch("Gfp", Value::None, ONLY_DXIL),
    switch("Zs", Value::None, ONLY_DXIL),
    switch("Zss", Value::None, ONLY_DXIL),
    switch("Zsb", Value::None, ONLY_DXIL),
    switch("Qembed_debug", Value::None, ONLY_DXIL),
    switch("Qstrip_debug", Value::None, ONLY_DXIL),
    switch("Qstrip_priv", Value::None, ONLY_DXIL),
    switch("Qstrip_reflect", Value::None, ONLY_DXIL),
    switch("Qstrip_rootsignature", Value::None, ONLY_DXIL),
    switch("res-may-alias", Value::None, ONLY_DXIL),
    switch("res_may_alias", Value::None, ONLY_DXIL),
    switch("pack-prefix-stable", Value::None, ONLY_DXIL),
    switch("validator-version", Word("VERSION"), ONLY_DXIL),
    switch("fvk-stage-io-order=decl", Value::None, Accept("it is the default")),
    switch("fvk-stage-io-order=alpha", Value::None, Refuse("give the varyings their `[[vk::location]]`")),
    switch("pack-optimized", Value::None, Refuse("`--conventions direct3d` packs varyings as FXC does")),
    switch("fspv-flatten-resource-arrays", Value::None, Refuse("an array of resources is one binding")),
    switch("Fd", FILE, Warn("no debug database is written")),
    switch("Fc", FILE, Refuse("run `spirv-dis` on the module")),
    switch("Fre", FILE, Refuse("use `prismc reflect`")),
    switch("Frs", FILE, ONLY_DXIL_OUTPUT),
    switch("Fsh", FILE, ONLY_DXIL_OUTPUT),
    switch("fcgl", Value::None, Refuse("use `--dump ir`")),
    switch("dumpbin", Value::None, Refuse("run `spirv-dis` on the module")),
];

fn complete(line: &mut Line) -> Result<(), Failure> {
    header::check_variable(line.variable.as_deref())?;
    let beside_input = |extension| Path::new(&line.input).with_extension(extension).display().to_string();
    if line.wants_depfile {
        line.outputs.depfile.get_or_insert_with(|| beside_input("d"));
    }
    if line.only_preprocesses {
        line.outputs.preprocessed.get_or_insert_with(|| beside_input("i"));
    } else if line.options.profile.is_some_and(|profile| profile.root_signature().is_some()) {
        line.options.target = Format::Dxbc;
        return Ok(());
    } else if !line.wants_spirv {
        return Err(Failure::Other("writing DXIL is not supported; add `-spirv` to write SPIR-V".to_owned()));
    }
    // DXC raises an older profile to 6.0.
    if let Some(profile) = line.options.profile
        && profile.bytecode() != Format::Dxil
        && profile.root_signature().is_none()
    {
        line.options.profile = Some(format!("{}_6_0", &profile.to_string()[..2]).parse()?);
    }
    // Only `-P` gets here without `-spirv`, and then `__spirv__` mustn't be defined.
    if !line.wants_spirv {
        line.options.target = Format::Dxil;
    }
    Ok(())
}
