//! A few hundred damaged inputs for each reader. `cargo xtask mutate` runs more, and keeps those that fail.

use std::sync::LazyLock;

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
fn dxil() {
    survives(Reader::Dxil);
}

#[test]
fn spirv() {
    survives(Reader::Spirv);
}
