//! The example that the manual walks through.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::{build, compile};

#[test]
fn the_c_program_dispatches_its_kernel() {
    let (example, scratch) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/opencl"), tempfile::tempdir().unwrap());
    let (module, program) = (scratch.path().join("sums.spv"), scratch.path().join("dispatch"));
    let kernel = build(&fs::read_to_string(example.join("sums.cl")).unwrap(), "-O2");
    fs::write(&module, compile(&kernel, &["-E", "sums"]).unwrap().code).unwrap();
    let mut cc = Command::new("cc");
    cc.args(["-Wall", "-Werror"]).arg(example.join("dispatch.c")).args(["-lvulkan", "-o"]).arg(&program);
    assert!(cc.status().unwrap().success());
    let output = Command::new(program).arg(module).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "1008\n3056\n5104\n7152\n", "{output:?}");
}
