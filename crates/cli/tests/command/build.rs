//! `prismc build`.

use std::fs;

use crate::folder::Folder;

const MAIN: &str = "#include \"b.h\"\nfloat4 main() : SV_Target { return VALUE + FOG; }";
const LIST: &str = "# Two jobs.\na.hlsl -T ps_5_0 -I first -I second -D FOG={0,1} -o 'out dir/a_{FOG}.spv'\n";

fn built() -> Folder {
    let folder = Folder::with(&[("a.hlsl", MAIN), ("second/b.h", "#define VALUE 1"), ("list", LIST)]);
    folder.run("build list", 0).says("2 compiled, 0 up to date, 0 failed");
    folder
}

#[test]
fn each_permutation_is_what_compile_gives() {
    let folder = built();
    for fog in [0, 1] {
        let alone = folder.output_of(&format!("compile a.hlsl -T ps_5_0 -I second -D FOG={fog}"));
        assert_eq!(folder.read(&format!("out dir/a_{fog}.spv")), alone);
    }
}

#[test]
fn a_job_is_skipped_until_something_that_it_depends_on_changes() {
    let folder = built();
    let after = |change: &dyn Fn(), summary: &str| {
        change();
        folder.run("build list", 0).says(summary);
        folder.run("build list", 0).says("0 compiled, 2 up to date");
    };
    after(&|| folder.write("a.hlsl", MAIN), "0 compiled");
    after(&|| folder.write("a.hlsl", MAIN.replace('+', "-")), "2 compiled");
    after(&|| folder.write("second/b.h", "#define VALUE 2"), "2 compiled");
    after(&|| folder.write("first/b.h", "#define VALUE 3"), "2 compiled");
    after(&|| folder.write("list", LIST.replace("0,1", "0,2")), "1 compiled");
    after(&|| fs::remove_file(folder.path("out dir/a_0.spv")).unwrap(), "1 compiled");
    after(&|| folder.write("out dir/a_0.spv", "cut short"), "1 compiled");
    after(&|| folder.write("list.prismc-state", "[1, [], [[7"), "2 compiled");
}

#[test]
fn one_failure_stops_no_other_job_and_is_tried_again() {
    let folder = built();
    folder.write("bad.hlsl", "#error no");
    folder.write("list", format!("bad.hlsl -T ps_5_0 -o bad.spv\n-T 'open\na.hlsl -zpr\n{LIST}"));
    fs::remove_dir_all(folder.path("out dir")).unwrap();
    let ran = folder.run("build list", 1).says("bad.hlsl:1:").says("list:2: error: the quote");
    ran.says("list:3: error: unknown flag").says("2 compiled, 0 up to date, 3 failed");
    folder.run("build list", 1).says("0 compiled, 2 up to date, 3 failed");
    assert!(!folder.path("bad.spv").exists());
}

/// The state is saved last, so an interruption leaves new outputs beside an old state.
#[test]
fn an_interrupted_build_leaves_no_job_wrongly_up_to_date() {
    let folder = built();
    let (state, first) = (folder.read("list.prismc-state"), folder.read("out dir/a_0.spv"));
    folder.write("second/b.h", "#define VALUE 2");
    folder.run("build list", 0);
    folder.write("list.prismc-state", state);
    folder.write("second/b.h", "#define VALUE 1");
    folder.run("build list", 0).says("2 compiled");
    assert_eq!(folder.read("out dir/a_0.spv"), first);
}

#[test]
fn an_output_that_cannot_be_written_fails_its_job_each_time() {
    let folder = built();
    fs::remove_dir_all(folder.path("out dir")).unwrap();
    folder.write("out dir", "a file in the folder's place");
    for _ in 0..2 {
        folder.run("build list", 1).says("can't write `out dir/a_0.spv`").says("0 up to date, 2 failed");
    }
}

#[test]
fn two_jobs_may_not_write_one_file() {
    let folder = built();
    folder.write("list", LIST.replace("_{FOG}", ""));
    folder.run("build list", 1).says("more than once");
    folder.write("list", format!("{LIST}a.hlsl -T ps_4_0 -o './out dir/a_1.spv'"));
    folder.run("build list", 1).says("line 2 writes");
}

#[test]
fn a_job_may_read_what_an_earlier_line_writes() {
    let folder = built();
    folder.write("list", "a.hlsl -T ps_5_0 -I second -DFOG -o a.spv\na.spv -o b.spv");
    folder.run("build list -j 4", 0);
    assert_eq!(folder.read("b.spv"), folder.output_of("compile a.spv"));
    folder.write("list", "a.spv -o b.spv\na.hlsl -T ps_5_0 -I second -DFOG -o ./a.spv");
    folder.run("build list", 1).says("list:2: error: line 1 reads `./a.spv` before");
}

#[test]
fn the_output_depends_neither_on_threads_nor_on_earlier_jobs() {
    let folder = built();
    let values: Vec<String> = (0..40).map(|value| value.to_string()).collect();
    let build = |values: &[String], threads: u32| {
        let list = format!("a.hlsl -Tps_5_0 -Isecond -DFOG={{{}}} -o {threads}/{{FOG}}", values.join(","));
        folder.write("list", list);
        folder.run(&format!("build list -j {threads}"), 0);
    };
    build(&values, 1);
    build(&values.iter().rev().cloned().collect::<Vec<_>>(), 4);
    for value in values {
        assert_eq!(folder.read(&format!("1/{value}")), folder.read(&format!("4/{value}")));
    }
}

/// A job may skip functions that an earlier one has checked. Each of these bears on others, or is reached in a roundabout way.
#[test]
fn a_header_means_the_same_to_each_job_that_includes_it() {
    const HEADER: &str = "#pragma pack_matrix(row_major)
        RWBuffer<uint> counts : register(u1); static float scale = 2; float4 u; float2x2 m;
        uint tally() { return ++counts[0]; }
        uint first_tally() { static uint first = tally(); return 0; }
        void rescale() { scale = 3; }
        float cut() { return u; }
        float leaf() { return u.x; }
        float twice(float x) { return 2 * x * leaf(); }
        float lone(int x) { return x; }
        void declares() { float lone(float x); }
        float late();
        float early() { return late() + twice(u.y); }
        float twice(int x) { return 5 * x; }
        float late() { return m[0][1]; }
        template <typename T> T same(T x) { return x + leaf(); }
        float instance() { return same(u.z); }
        float endless() { if (u.w > 0) return 1; }
        namespace inner { float4 start() : SV_Target { return twice(3); } }
        ";
    let bodies =
        ["1", "scale", "early()", "twice(2)", "same(u.w)", "instance()", "endless()", "lone(1.5)", "1"];
    let mut jobs = Vec::from_iter((0..bodies.len()).map(|number| format!("{number}.hlsl -Tps_5_0 -HV 2021")));
    jobs.extend([format!("{} -E inner::start", jobs[8]), format!("{} -E inner::start", jobs[0])]);
    jobs.push(format!("{} -WX", jobs[1]));
    let folder = Folder::with(&[("header.hlsli", HEADER)]);
    for (number, body) in bodies.iter().enumerate() {
        let main =
            format!("#include \"header.hlsli\"\nfloat4 main() : SV_Target {{ return {body} + {number}; }}");
        folder.write(&format!("{number}.hlsl"), main);
    }
    folder.write(
        "list",
        jobs.iter().zip(0..).map(|(job, number)| format!("{job} -o {number}.spv\n")).collect::<String>(),
    );
    let messages = folder.command("build list -j 1").output().unwrap().stderr;
    let messages = String::from_utf8(messages).unwrap();
    assert!(messages.contains("10 compiled, 0 up to date, 2 failed"), "{messages}");
    assert_eq!(messages.matches("may end without").count(), 1);
    for (job, number) in jobs.iter().zip(0..).filter(|&(_, number)| number != 7 && number != 11) {
        assert_eq!(
            folder.read(&format!("{number}.spv")),
            folder.output_of(&format!("compile {job}")),
            "{job}"
        );
    }
}

#[test]
fn a_file_that_was_checked_for_one_stage_is_right_for_the_next() {
    const STAGES: &str = r#"#include "header.hlsli"
        float4 vertex() : SV_Position { return color; }
        float4 pixel() : SV_Target { return color; }
        [domain("isoline"), partitioning("integer"), outputtopology("line"), outputcontrolpoints(1)]
        [patchconstantfunc("factors")] float4 hull() : P { return color; }"#;
    const HEADER: &str = "cbuffer B : REGISTERS { float4 color; }
        void factors(out float edges[2] : SV_TessFactor) { edges[0] = 2; edges[1] = color.x; }";
    let first = "#include \"header.hlsli\"\nfloat4 main() : SV_Target { return 1; }";
    let folder = Folder::with(&[("first.hlsl", first), ("stages.hlsl", STAGES), ("header.hlsli", HEADER)]);
    for registers in ["register(b1)", "register(vs, b2) : register(ps, b3) : register(hs, b4)"] {
        let jobs = [
            "first.hlsl -Tps_5_0",
            "stages.hlsl -Tps_5_0 -Epixel",
            "stages.hlsl -Tvs_5_0 -Evertex",
            "stages.hlsl -Ths_5_0 -Ehull",
        ]
        .map(|job| format!("{job} '-DREGISTERS={registers}' --to dxbc"));
        folder.write(
            "list",
            jobs.iter().zip(0..).map(|(job, number)| format!("{job} -o {number}\n")).collect::<String>(),
        );
        folder.run("build list -j 1", 0);
        for (job, number) in jobs.iter().zip(0..) {
            assert_eq!(
                folder.read(&format!("{number}")),
                folder.output_of(&format!("compile {job}")),
                "{job}"
            );
        }
    }
}

#[test]
fn a_list_may_be_saved_as_windows_saves_it() {
    let folder = built();
    let text = "\u{feff}# Ünits\r\n.\\A.hlsl -T ps_5_0 -I .\\Second \\\r\n  -D FOG=1 -o out\\a.spv\r\n";
    folder.write("list", text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    folder.run("build list", 0);
    assert_eq!(folder.read("out/a.spv"), folder.read("out dir/a_1.spv"));
}
