//! Damaged modules are refused with an offset, or else translate to valid ones.

use std::panic;
use std::path::Path;

use prismc::{Cause, Options};
use prismc_testkit::{clang, optimize, to_bytes, to_words, validate};

use crate::glsl::{module, names};
use crate::{compile, with_flags};

/// For each shader. The variable `MUTANTS` sets another count.
const MUTANTS: u64 = 60;

/// The fault, if there is one.
fn exercise(module: &[u8], options: &Options) -> Option<String> {
    match panic::catch_unwind(|| compile(module, options)) {
        Ok(Ok(output)) => validate(&output.code).err().map(|error| error.to_string()),
        Ok(Err(error)) if error.cause() == Cause::Internal => Some(error.to_string()),
        Ok(Err(_)) => None,
        Err(_) => Some("a panic".to_owned()),
    }
}

/// Changes one word at a time, in each of two forms of a module.
fn faults(name: &str, forms: [Vec<u8>; 2], options: &Options) -> Vec<String> {
    let mutants = std::env::var("MUTANTS").map_or(MUTANTS, |count| count.parse().unwrap());
    let fault = |seed: u64| {
        let (mut random, mut words) = (fastrand::Rng::with_seed(seed), to_words(&forms[seed as usize % 2]));
        let place = random.usize(1..words.len());
        words[place] = match random.u8(..4) {
            0 => words[place] ^ 1 << random.u8(..32),
            1 => words[place].wrapping_add_signed(random.i32(-3..=3)),
            2 => random.u32(..12),
            _ => words[random.usize(place.saturating_sub(40)..words.len().min(place + 40))],
        };
        exercise(&to_bytes(&words), options).map(|fault| format!("{name}, seed {seed}: {fault}\n"))
    };
    (0..mutants).filter_map(fault).collect()
}

#[test]
fn a_changed_word_never_yields_an_invalid_module() {
    let of_shader =
        |name: String| faults(&name, [module(&name), optimize(&module(&name)).unwrap()], &Options::default());
    let faults: String = names().into_iter().flat_map(of_shader).collect();
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn a_changed_word_in_a_kernel_never_yields_an_invalid_module() {
    let kernels = [
        ("pointers.cl", "linked_list"),
        ("pointers.cl", "copies"),
        ("local-memory.cl", "arguments"),
        ("local-memory.cl", "group_copies"),
        ("arguments.cl", "values"),
        ("constants.cl", "tables"),
        ("vectors.cl", "halves"),
        ("vectors.cl", "geometry"),
    ];
    let of_kernel = |(file, name)| {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/shaders/opencl").join(file);
        faults(name, ["-O0", "-O2"].map(|level| clang(&path, &[level]).unwrap()), &with_flags(&["-E", name]))
    };
    let faults: String = kernels.into_iter().flat_map(of_kernel).collect();
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn a_module_that_is_cut_short_is_refused_with_an_offset() {
    let module = module("glsl/control_flow.comp");
    for length in (4..module.len()).step_by(61) {
        let error = compile(&module[..length], &Options::default()).unwrap_err().to_string();
        assert!(error.contains("SPIR-V at offset 0x"), "{error}");
    }
}
