//! What errors and warnings look like.

use crate::folder::{Folder, Ran};

const TRUNCATION: &str = "float4 u;\nfloat4 main() : SV_Target { float2 v = u; return v.xyxy; }";

#[test]
fn an_error_shows_its_line_with_a_caret_and_the_nearest_name() {
    let folder = Folder::with(&[("a.hlsl", "float4 color;\nfloat4 main() : SV_Target { return colour; }")]);
    let ran = folder.run("compile a.hlsl -T ps_5_0", 1).says("--> a.hlsl:2:36").says("`color`");
    let ran = ran.says(
        "2 | float4 main() : SV_Target { return colour; }\n  |                                    ^^^^^^",
    );
    assert!(!ran.stderr.contains('\x1b'));
}

#[test]
fn colour_can_be_asked_for() {
    let folder = Folder::with(&[("a.hlsl", "#error no")]);
    let mut command = folder.command("compile a.hlsl -T ps_5_0");
    Ran::expect(command.env("CLICOLOR_FORCE", "1").env_remove("NO_COLOR").output().unwrap(), 1).says("\x1b[");
}

#[test]
fn the_chains_of_includes_and_macros_are_shown() {
    let folder = Folder::with(&[
        ("a.hlsl", "\n#include \"b.h\""),
        ("b.h", "#define INNER absent\n#define OUTER INNER\nfloat4 main() : SV_Target { return OUTER; }"),
    ]);
    folder.run("compile a.hlsl -T ps_5_0", 1).says("`OUTER`").says("`INNER`").says("included from a.hlsl:2");
}

#[test]
fn a_failed_overload_lists_its_candidates() {
    let source = "void f(int a) {}\nvoid f(float a, float b) {}\nvoid main() { f(1, 2, 3); }";
    Folder::with(&[("a.hlsl", source)]).run("compile a.hlsl -T ps_5_0", 1).says("f(int").says("f(float");
}

#[test]
fn several_errors_come_in_one_run_one_line_each() {
    let folder = Folder::with(&[("a.hlsl", "void main() {\n  one = 1;\n  two = 2;\n}")]);
    let ran = folder.run("compile a.hlsl -T ps_5_0 --message-format short", 1);
    let places: Vec<_> = ran.stderr.lines().map(|line| line.split(": error: ").next().unwrap()).collect();
    assert_eq!(places, ["a.hlsl:2:3", "a.hlsl:3:3"]);
}

#[test]
fn a_warning_stops_the_output_only_when_asked() {
    let folder = Folder::with(&[("a.hlsl", TRUNCATION)]);
    folder.run("compile a.hlsl -T ps_5_0 -WX -o out", 1).says("because of `-WX`");
    assert_eq!(folder.names(), ["a.hlsl"]);
    folder.run("compile a.hlsl -T ps_5_0 -o out", 0).says("warning[X3206]");
    folder.write("a.hlsl", format!("#pragma warning(disable: 3206)\n{TRUNCATION}"));
    assert_eq!(folder.run("compile a.hlsl -T ps_5_0 -WX", 0).stderr, "");
}

#[test]
fn hidden_warnings_crowd_out_no_others() {
    let body = format!("float2 v = 0; {} [flatten] v += 1; return v.xyxy;", "v += u;\n".repeat(1100));
    let source = format!("#pragma warning(disable: 3206)\nfloat4 u; float4 main() : SV_Target {{ {body} }}");
    Folder::with(&[("a.hlsl", &source)]).run("compile a.hlsl -T ps_5_0 -WX", 1).says("X3554");
}
