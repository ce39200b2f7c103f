//! FXC's switches.

use super::switches::Action::{Accept, Flag, Refuse, Set, Warn};
use super::switches::Value::{self, OptionalPath, Path, Word};
use super::switches::{Action, Switch, Tool, switch};
use super::{Line, Outputs, chunks, header};
use crate::failure::Failure;
use crate::output::STANDARD_STREAM;
use crate::report::MessageFormat;

pub(crate) const FXC: Tool = Tool {
    lead: '/',
    ignores_case: true,
    messages: MessageFormat::Fxc,
    defaults: &[],
    switches: SWITCHES,
    complete,
};

const FILE: Value = Path("FILE");
const PLAIN_LISTING: Action = Warn("listings have one form");
const NO_EFFECTS: Action = Accept("it bears on effects only");
const NO_COMPRESSION: Action = Refuse("the compressed format isn't documented");
const NO_TEMPLATES: Action = Refuse("give the UAVs their registers in the source");

#[rustfmt::skip]
const SWITCHES: &[Switch] = &[
    switch("T", Word("PROFILE"), Flag("-T")),
    switch("E", Word("ENTRY"), Flag("-E")),
    switch("D", Word("NAME[=VALUE]"), Flag("-D")),
    switch("I", Path("DIR"), Set("Look for includes in this folder too", |line, path| line.include_folders.push(path))),
    switch("Fo", FILE, Set("Write the bytecode", |line, path| line.outputs.object = Some(path))),
    switch("Fh", FILE, Set("Write the bytecode as a C header", |line, path| line.outputs.header = Some(path))),
    switch("Vn", Word("NAME"), Set("The array in that header", |line, name| line.variable = Some(name))),
    switch("Fc", FILE, Set("Write the listing", |line, path| line.outputs.listing = Some(path))),
    switch("Fe", FILE, Set("Write the errors and warnings there too", |line, path| line.outputs.messages = Some(path))),
    switch("P", FILE, Set("Only preprocess, into this file", |line, path| {
        (line.only_preprocesses, line.outputs.preprocessed) = (true, Some(path));
    })),
    switch("-depfile", FILE, Set("Write the files that were read, for Make and Ninja",
        |line, path| line.outputs.depfile = Some(path))),
    switch("dumpbin", Value::None, Set("The input is bytecode", |line, _| line.is_input_compiled = true)),
    switch("Vi", Value::None, Set("Name the files that were included", |line, _| line.lists_includes = true)),
    switch("Zpc", Value::None, Flag("-Zpc")),
    switch("Zpr", Value::None, Flag("-Zpr")),
    switch("Gec", Value::None, Flag("-Gec")),
    switch("Ges", Value::None, Flag("-Ges")),
    switch("Gis", Value::None, Flag("-Gis")),
    switch("WX", Value::None, Flag("-WX")),
    switch("Od", Value::None, Flag("-Od")),
    switch("O0", Value::None, Flag("-O0")),
    switch("O1", Value::None, Flag("-O1")),
    switch("O2", Value::None, Flag("-O2")),
    switch("O3", Value::None, Flag("-O3")),
    switch("all_resources_bound", Value::None, Flag("-all_resources_bound")),
    switch("enable_unbounded_descriptor_tables", Value::None, Flag("-enable_unbounded_descriptor_tables")),
    switch("force_rootsig_ver", Word("PROFILE"), Flag("-force-rootsig-ver")),
    switch("Qstrip_reflect", Value::None, Set("Leave out reflection and statistics",
        |line, _| line.edits.stripped.extend(chunks::REFLECTION))),
    switch("Qstrip_debug", Value::None, Set("Leave out debug information",
        |line, _| line.edits.stripped.extend(chunks::DEBUG))),
    switch("Qstrip_priv", Value::None, Set("Leave out private data",
        |line, _| line.edits.stripped.push(chunks::PRIVATE_DATA))),
    switch("Qstrip_rootsignature", Value::None, Set("Leave out the root signature",
        |line, _| line.edits.stripped.push(chunks::ROOT_SIGNATURE))),
    switch("setprivate", FILE, Set("Attach this file as private data", |line, path| line.edits.private_data = Some(path))),
    switch("getprivate", FILE, Set("Write the private data", |line, path| line.outputs.private_data = Some(path))),
    switch("setrootsignature", FILE, Set("Attach the root signature that this file holds",
        |line, path| line.edits.root_signature = Some(path))),
    switch("verifyrootsignature", FILE, Set("Check the shader against the root signature that this file holds",
        |line, path| line.edits.verified_root_signature = Some(path))),
    switch("extractrootsignature", OptionalPath, Set("Write only the root signature", |line, path| {
        line.edits.extracts_root_signature = true;
        line.outputs.object = Some(path).filter(|path| !path.is_empty()).or(line.outputs.object.take());
    })),
    switch("nologo", Value::None, Accept("there is no logo")),
    switch("Zi", Value::None, Accept("bytecode gets no debug information")),
    switch("Zss", Value::None, Accept("bytecode gets no debug information")),
    switch("Zsb", Value::None, Accept("bytecode gets no debug information")),
    switch("Vd", Value::None, Accept("there is no separate validation")),
    switch("Gfa", Value::None, Accept("attributes and cost decide what branches")),
    switch("Gfp", Value::None, Accept("attributes and cost decide what branches")),
    switch("Gpp", Value::None, Accept("full precision is kept")),
    switch("res_may_alias", Value::None, Accept("writable resources are always taken to alias")),
    switch("Op", Value::None, NO_EFFECTS),
    switch("Gch", Value::None, NO_EFFECTS),
    switch("Gdp", Value::None, NO_EFFECTS),
    switch("Fd", FILE, Warn("no debug database is written")),
    switch("Cc", Value::None, PLAIN_LISTING),
    switch("Ni", Value::None, PLAIN_LISTING),
    switch("No", Value::None, PLAIN_LISTING),
    switch("Lx", Value::None, PLAIN_LISTING),
    switch("Fx", FILE, Refuse("use `/Fc`, or `prismc disassemble --exact`")),
    switch("Fl", FILE, Refuse("libraries can't be written")),
    switch("-to", Word("FORMAT"), Refuse("the profile decides the format; use `prismc compile`")),
    switch("compress", Value::None, NO_COMPRESSION),
    switch("decompress", Value::None, NO_COMPRESSION),
    switch("shtemplate", FILE, NO_TEMPLATES),
    switch("mergeUAVs", Value::None, NO_TEMPLATES),
    switch("matchUAVs", Value::None, NO_TEMPLATES),
];

fn complete(line: &mut Line) -> Result<(), Failure> {
    header::check_variable(line.variable.as_deref())?;
    match line.options.profile {
        Some(profile) => line.options.target = profile.bytecode(),
        None if line.is_input_compiled || line.only_preprocesses => {}
        None => return Err(Failure::usage("no profile was given; name one, as in `/T ps_5_0`")),
    }
    let Outputs { object, header, listing, private_data, .. } = &mut line.outputs;
    if [object, header, private_data].iter().all(|path| path.is_none()) {
        listing.get_or_insert_with(|| STANDARD_STREAM.to_owned());
    }
    Ok(())
}
