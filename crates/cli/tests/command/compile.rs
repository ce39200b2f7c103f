//! `prismc compile`.

use crate::folder::{Folder, SHADER};

const SPIRV_MAGIC: [u8; 4] = 0x0723_0203_u32.to_le_bytes();

const MATRIX: &str =
    "float4x4 m; float4 main(float4 p : POSITION) : SV_Position { return mul(m, p) * SCALE; }";

#[test]
fn arguments_come_in_any_order_joined_or_apart() {
    let folder = Folder::with(&[("a.hlsl", MATRIX)]);
    let module = folder.output_of("compile a.hlsl -T vs_5_0 -D SCALE=2");
    assert!(module.starts_with(&SPIRV_MAGIC));
    assert_eq!(folder.output_of("compile -DSCALE=2 --to=spirv -Emain -Tvs_5_0 a.hlsl"), module);
    assert_ne!(folder.output_of("compile a.hlsl -T vs_5_0 -D SCALE=3"), module);
}

#[test]
fn microsofts_spellings_work() {
    let folder = Folder::with(&[("a.hlsl", MATRIX)]);
    let with = |flags: &str| folder.output_of(&format!("compile a.hlsl -Tvs_5_1 -DSCALE=2 {flags}"));
    let plain = with("");
    assert_eq!(with("-Zpc -Ges -WX -Od -O3 -all_resources_bound -enable_unbounded_descriptor_tables"), plain);
    assert_ne!(with("-Zpr"), plain);
    assert_ne!(with("-Gis"), plain);
}

#[test]
fn an_empty_pack_matrix_goes_back_to_the_flags_order() {
    let folder = Folder::with(&[("plain.hlsl", MATRIX)]);
    for (flag, other) in [("-Zpc", "row_major"), ("-Zpr", "column_major")] {
        folder.write("reset.hlsl", format!("#pragma pack_matrix({other})\n#pragma pack_matrix()\n{MATRIX}"));
        folder.run("preprocess reset.hlsl -o text.hlsl", 0);
        let of = |name| folder.output_of(&format!("compile {name}.hlsl -Tvs_5_0 -DSCALE=2 {flag}"));
        assert_eq!([of("reset"), of("text")], [of("plain"), of("plain")]);
    }
}

#[test]
fn the_format_is_told_from_the_content() {
    let folder = Folder::with(&[("text.spv", SHADER)]);
    folder.run("compile text.spv -T ps_5_0 --to dxbc -o bytecode.hlsl", 0);
    assert!(folder.read("bytecode.hlsl").starts_with(b"DXBC"));
    assert!(folder.output_of("compile bytecode.hlsl").starts_with(&SPIRV_MAGIC));
}

#[test]
fn hlsl_needs_a_profile_and_its_entry_point() {
    let folder = Folder::with(&[("a.hlsl", SHADER)]);
    folder.run("compile a.hlsl", 2).says("needs a profile");
    folder.run("compile a.hlsl -T ps_5_0 -E mian", 1).says("`mian`").says("`main`");
}

#[test]
fn a_target_that_does_not_suit_the_profile_is_refused() {
    let folder = Folder::with(&[("a.hlsl", SHADER)]);
    folder.run("compile a.hlsl -T ps_6_0 --to dxil", 1).says("writing DXIL is not supported");
    folder.run("compile a.hlsl -T ps_6_0 --to dxbc", 1).says("ps_6_0 can't be written as DXBC");
}

#[test]
fn dxcs_conventions_let_resources_share_a_register_only_in_spirv() {
    let source = "Buffer<float> a : register(t0); Buffer<float> b : register(t0);
        float main() : SV_Target { return a[0] + b[1]; }";
    let folder = Folder::with(&[("a.hlsl", source)]);
    folder.run("compile a.hlsl -T ps_5_0 --conventions dxc", 0);
    folder.run("compile a.hlsl -T ps_5_0 --conventions dxc --to dxbc", 1).says("register");
}

#[test]
fn the_dump_shows_the_ir_after_each_pass() {
    let folder = Folder::with(&[("a.hlsl", SHADER)]);
    folder.run("compile a.hlsl -T ps_5_0 --dump ir", 0).prints("; after front end").prints("; after sweep");
}

#[test]
fn the_shipped_example_builds() {
    let folder = Folder::with(&[]);
    for name in ["examples/shaders.txt", "examples/shaders/lit.hlsl", "examples/shaders/lights.hlsli"] {
        folder.write(name, crate::folder::shipped(name));
    }
    assert_eq!(folder.run("build examples/shaders.txt", 0).stderr, "7 compiled, 0 up to date, 0 failed\n");
}
