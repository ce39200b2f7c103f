//! A few hundred damaged inputs for each reader. `cargo xtask mutate` runs more, and keeps those that fail.

use std::sync::LazyLock;

use prismc::{Compiler, NoIncludes, Options, Source};
use prismc_mutate::{Reader, Seeds};

const COUNT: u64 = 300;

static SEEDS: LazyLock<Seeds> = LazyLock::new(|| Seeds::gather().unwrap());

fn survives(reader: Reader) {
    let (mut accepted, mut failures) = (0, Vec::new());
    for number in 0..COUNT {
        match reader.exercise(&SEEDS.mutant(reader, number).expect("the tests give it seeds")) {
            Ok(has_output) => accepted += u64::from(has_output),
            Err(error) => failures.push(format!("mutant {number}: {error:#}")),
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(0 < accepted && accepted < COUNT, "{accepted} were accepted, so the damage tells nothing");
}

#[test]
fn preprocessor() {
    survives(Reader::Preprocessor);
}

#[test]
fn hlsl() {
    survives(Reader::Hlsl);
}

#[test]
fn assembler() {
    survives(Reader::Assembler);
}

#[test]
fn dxbc() {
    survives(Reader::Dxbc);
}

#[test]
fn d3dbc() {
    survives(Reader::D3dbc);
}

#[test]
fn a_default_value_that_is_shorter_than_its_type() {
    let source = Source::new("", "float4 c = 1; float4 main() : SV_Target { return c; }");
    let options = Options::from_flags(&["-T", "ps_4_0", "--to", "dxbc"]).unwrap();
    let mut code = Compiler::new().compile(&source, &options, &mut NoIncludes).unwrap().code;
    let offset_size_and_flags = [0u32, 16, 2].map(u32::to_le_bytes);
    let record = code.windows(12).position(|bytes| bytes == offset_size_and_flags.as_flattened()).unwrap();
    // An array of 100 reaches past the end of the chunk.
    let vector = [1u16, 3, 1, 4, 0].map(u16::to_le_bytes);
    let ty = record + code[record..].windows(10).position(|bytes| bytes == vector.as_flattened()).unwrap();
    code[ty + 8] = 100;
    assert!(Reader::Dxbc.exercise(&code).unwrap());
}

#[test]
fn dxil() {
    survives(Reader::Dxil);
}

#[test]
fn spirv() {
    survives(Reader::Spirv);
}

#[test]
fn too_many_vertices_with_nothing_in_them() {
    let to_dxbc = |count: u32| {
        let text = format!(
            "OpCapability Geometry
             OpMemoryModel Logical GLSL450
             OpEntryPoint Geometry %main \"main\"
             OpExecutionMode %main InputPoints
             OpExecutionMode %main OutputPoints
             OpExecutionMode %main OutputVertices {count}
             %void = OpTypeVoid
             %type = OpTypeFunction %void
             %main = OpFunction %void None %type
             %start = OpLabel
             OpEmitVertex
             OpReturn
             OpFunctionEnd"
        );
        let source = Source::new("input", prismc_testkit::assemble(&text).unwrap());
        let options = Options::from_flags(&["-T", "gs_5_0", "--to", "dxbc"]).unwrap();
        Compiler::new().compile(&source, &options, &mut NoIncludes)
    };
    to_dxbc(1024).unwrap();
    assert!(to_dxbc(1025).unwrap_err().to_string().contains("limit of 1024"));
}
