//! DXC's command line.

use serde_json::Value;

use crate::folder::{Folder, SHADER};

#[test]
fn preprocessing_has_an_old_and_a_new_spelling() {
    let folder = Folder::with(&[("a.hlsl", "__HLSL_VERSION __SHADER_TARGET_MAJOR __spirv__")]);
    folder.run("dxc -spirv -T ps_5_0 -P old.txt a.hlsl", 0);
    folder.run("dxc -P a.hlsl -Fi new.txt -Tps_6_0 -HV2018", 0);
    folder.run("dxc a.hlsl /spirv /T ps_6_0 -fvk-b-shift 1 all -P", 0);
    assert!(
        folder.text("old.txt").contains("2021 6 1") && folder.text("new.txt").contains("2018 6 __spirv__")
    );
    assert_eq!(folder.text("a.i"), folder.text("old.txt"));
}

#[test]
fn what_would_change_the_result_is_never_passed_over() {
    let folder = Folder::with(&[("a.hlsl", SHADER)]);
    folder.run("dxc -T ps_6_0 a.hlsl -Fo out", 1).says("DXIL is not supported");
    folder.run("dxc -spirv -T lib_6_3 a.hlsl -Fo out", 1).says("not supported");
    folder.run("dxc -spirv -T ps_6_0 a.hlsl -fspv-something-new", 2).says("unknown option");
    folder.run("dxc --help", 0).prints("-Fh FILE");
}

const ENGINE: &str = "
cbuffer Frame : register(b1) { float a; float3 b; float c[2]; float d; };
Texture2D unused;
Texture2D color : register(t1, space1);
SamplerState bilinear;
float4 tint;
float4 Pixel(float2 uv : TEXCOORD3, float fog : FOG) : SV_Target { return color.Sample(bilinear, uv) * tint * d * fog; }";

/// Of the module that a line writes: its entry point, each resource's set and binding, the offsets in
/// the first, and each input's location.
fn interface(switches: &str) -> String {
    let folder = Folder::with(&[("a.hlsl", ENGINE)]);
    folder.run(&format!("dxc -spirv -T ps_6_0 -E Pixel a.hlsl -Fo a.spv {switches}"), 0);
    let reflection: Value = serde_json::from_str(&folder.run("reflect a.spv", 0).stdout).unwrap();
    let sorted = |array: &Value, word: fn(&Value) -> String| {
        let mut words: Vec<String> = array.as_array().unwrap().iter().map(word).collect();
        words.sort();
        words.join(" ")
    };
    let frame = reflection["resources"].as_array().unwrap().iter().find(|it| it["name"] == "Frame").unwrap();
    let parts = [
        reflection["entry"].to_string(),
        sorted(&reflection["resources"], |it| {
            format!("{}={}.{}", it["name"], it["slot"]["set"], it["slot"]["binding"])
        }),
        sorted(&frame["members"], |it| format!("{}={}", it["name"], it["offset"])),
        sorted(&reflection["inputs"], |it| format!("{}={}", it["semantic"], it["location"]["index"])),
    ];
    parts.join("; ").replace('"', "")
}

#[test]
fn the_defaults_are_dxcs() {
    assert_eq!(
        interface(""),
        "Pixel; $Globals=0.3 Frame=0.1 bilinear=0.2 color=1.1; a=0 b=4 c=16 d=48; in.var.FOG=1 in.var.TEXCOORD3=0"
    );
}

#[test]
fn switches_move_bindings_and_offsets() {
    for (switches, expected) in [
        ("-fvk-use-dx-layout", "b=4 c=16 d=36"),
        ("-fvk-use-gl-layout", "b=16 c=32 d=64"),
        ("-fvk-use-scalar-layout", "b=4 c=16 d=24"),
        ("-fvk-t-shift 10 1 -fvk-b-shift 20 all", "$Globals=0.2 Frame=0.21 bilinear=0.1 color=1.11"),
        ("-fvk-s-shift 30 0 -fvk-auto-shift-bindings", "bilinear=0.30"),
        ("-auto-binding-space 4", "bilinear=4.1"),
        (
            "-fvk-bind-globals 5 6 -fvk-bind-register t1 1 7 8",
            "$Globals=6.5 Frame=0.1 bilinear=0.2 color=8.7",
        ),
        ("-fspv-entrypoint-name=main", "main;"),
    ] {
        let interface = interface(switches);
        assert!(interface.contains(expected), "{switches}: {interface}");
    }
}

#[test]
fn the_header_and_the_depfile_come_with_the_module() {
    let folder = Folder::with(&[("a.hlsl", "#include \"b.h\""), ("b.h", SHADER)]);
    folder.run("dxc -spirv -T ps_6_0 a.hlsl -Fo a.spv -Fh a.h -MD", 0);
    assert_eq!(folder.read("a.spv")[4..8], [0, 0, 1, 0], "SPIR-V 1.0");
    assert!(folder.text("a.h").starts_with("const unsigned char g_main[] = {\n    0x03, 0x02, 0x23, 0x07,"));
    assert!(folder.text("a.d").starts_with("a.spv: \\\n  a.hlsl \\\n  b.h\n"));
}
