//! The samples of `tests/dxil`, whose README says what is asked of each.

mod damage;
mod interface;

use std::fs;
use std::path::{Path, PathBuf};

use prismc::{Cause, Compiler, Dump, NoIncludes, Options, Output, Source};
use prismc_testkit::{Class, Device, Slot, Vulkan, validate};

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/dxil")
}

fn sample(name: &str) -> Vec<u8> {
    fs::read(folder().join(name).with_extension("dxil")).unwrap()
}

/// The names of the samples, of which there must be some.
fn names(is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
    let files =
        fs::read_dir(folder()).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut names: Vec<String> =
        files.filter_map(|file| file.strip_suffix(".hlsl").map(Into::into)).collect();
    names.retain(|name| is_wanted(name));
    names.sort();
    assert!(!names.is_empty());
    names
}

fn compile(bytes: &[u8], options: &Options) -> Result<Output, prismc::Error> {
    Compiler::new().compile(&Source::new("sample", bytes), options, &mut NoIncludes)
}

fn spirv(name: &str) -> Vec<u8> {
    compile(&sample(name), &Options::default()).unwrap_or_else(|error| panic!("{name}: {error}")).code
}

#[test]
fn every_stage_translates_to_valid_spirv() {
    for name in names(|name| !name.starts_with("refused-")) {
        validate(&spirv(&name)).unwrap_or_else(|error| panic!("{name}: {error:#}"));
    }
}

#[test]
fn checks_hold_on_vulkan() {
    let mut vulkan = Vulkan::open().unwrap();
    let mut failures = Vec::new();
    for name in names(|name| name.starts_with("run-")) {
        let mut buffers =
            [(Slot::register(Class::UnorderedAccess, 0), [0, 0].into_iter().chain(0..62).collect())];
        vulkan
            .dispatch(&spirv(&name), [1, 1, 1], &mut buffers)
            .unwrap_or_else(|error| panic!("{name}: {error:#}"));
        let [line, count] = [buffers[0].1[0], buffers[0].1[1]];
        assert_ne!(count, 0, "{name} checks nothing");
        failures.extend((line != 0).then(|| format!("{name}.hlsl:{line}")));
    }
    assert_eq!(failures, [""; 0]);
}

#[test]
fn what_vulkan_lacks_is_refused_by_name() {
    for name in names(|name| name.starts_with("refused-")) {
        let source = fs::read_to_string(folder().join(&name).with_extension("hlsl")).unwrap();
        let words = source.lines().nth(1).unwrap().trim_start_matches("// ");
        let error = compile(&sample(&name), &Options::default()).unwrap_err();
        assert!(error.cause() == Cause::Unsupported && error.to_string().contains(words), "{name}: {error}");
    }
}

#[test]
fn the_graph_of_each_function_is_dumped() {
    let mut options = Options::default();
    options.dump = Some(Dump::Cfg);
    let dump = compile(&sample("run-control-flow"), &options).unwrap().dump;
    assert_eq!(dump.matches("digraph").count(), 2, "{dump}");
}
