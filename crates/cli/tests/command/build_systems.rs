//! The CMake function, and with it what Make and Ninja do with a depfile.

use std::fs::File;
use std::process::Command;
use std::time::{Duration, SystemTime};

use crate::folder::{Folder, Ran};

const FILES: [&str; 5] = [
    "cmake/Prismc.cmake",
    "examples/cmake/CMakeLists.txt",
    "examples/shaders/blur.hlsl",
    "examples/shaders/lights.hlsli",
    "examples/shaders/lit.hlsl",
];

fn rebuilds_one_shader_when_its_include_changes(generator: &str) {
    let folder = Folder::with(&[]);
    FILES.iter().for_each(|name| folder.write(&format!("my game/{name}"), crate::folder::shipped(name)));
    let cmake = |arguments: &[&str]| {
        let output = Command::new("cmake").args(arguments).current_dir(folder.path("")).output();
        Ran::expect(output.expect("`cargo xtask test` installs CMake"), 0).stdout
    };
    let compiler = concat!("-DPRISMC_EXECUTABLE=", env!("CARGO_BIN_EXE_prismc"));
    cmake(&["-G", generator, "-S", "my game/examples/cmake", "-B", "out", compiler]);
    let compiled = || cmake(&["--build", "out"]).matches("Compiling shader").count();
    assert_eq!((compiled(), compiled()), (2, 0));

    let (include, before) = ("my game/examples/shaders/lights.hlsli", folder.read("out/lit.frag.spv"));
    folder.write(include, folder.text(include).replace("MAX_LIGHTS 4", "MAX_LIGHTS 8"));
    let later = SystemTime::now() + Duration::from_secs(2);
    File::options().write(true).open(folder.path(include)).unwrap().set_modified(later).unwrap();
    assert_eq!(compiled(), 1);
    assert_ne!(folder.read("out/lit.frag.spv"), before);
}

#[test]
fn ninja() {
    rebuilds_one_shader_when_its_include_changes("Ninja");
}

#[test]
fn make() {
    rebuilds_one_shader_when_its_include_changes("Unix Makefiles");
}
