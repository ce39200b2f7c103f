//! Help, and wrong command lines.

use crate::folder::{Folder, SHADER};

#[test]
fn help_shows_commands_flags_and_examples() {
    let folder = Folder::with(&[]);
    folder.run("--help", 0).prints("preprocess").prints("Examples:");
    folder.run("compile --help", 0).prints("-fvk-b-shift N SPACE").prints("Examples:");
    folder.run("help build", 0).prints("-j N");
    folder.run("--version", 0).prints(env!("CARGO_PKG_VERSION"));
}

#[test]
fn wrong_usage_is_status_2_and_says_what_is_wrong() {
    let folder = Folder::with(&[("a.hlsl", SHADER)]);
    for (line, message) in [
        ("", "no command"),
        ("compil a.hlsl", "did you mean `compile`?"),
        ("compile", "no input file"),
        ("compile a.hlsl b.hlsl", "`a.hlsl` and `b.hlsl`"),
        ("compile a.hlsl -zpr", "did you mean `-Zpr`?"),
        ("compile a.hlsl -o", "`-o` needs a value"),
        ("compile a.hlsl -T ps_9_9", "not a shader profile"),
        ("compile a.hlsl --to gif", "spirv|dxbc|d3dbc"),
        ("compile a.hlsl --message-format=long", "full|short"),
        ("build a.txt -j 0", "`-j` takes N, not `0`"),
        ("build a.txt -Zpr", "unknown flag"),
    ] {
        folder.run(line, 2).says(message);
    }
}

#[test]
fn effect_profiles_are_unsupported() {
    Folder::with(&[("a.fx", SHADER)]).run("compile a.fx -T fx_5_0", 1).says("not supported");
}

#[test]
fn an_input_that_cannot_be_read_is_status_1() {
    let folder = Folder::with(&[("folder/a.hlsl", SHADER)]);
    folder.run("compile absent.hlsl -T ps_5_0", 1).says("can't read `absent.hlsl`");
    folder.run("compile folder -T ps_5_0", 1).says("can't read `folder`");
    folder.run("build absent.txt", 1).says("can't read `absent.txt`");
}
