//! Damaged modules are refused with an offset, or else translate to valid ones.

use std::panic;

use prismc::{Cause, Options};
use prismc_testkit::{optimize, to_bytes, to_words, validate};

use crate::compile;
use crate::glsl::{module, names};

/// For each shader. The variable `MUTANTS` sets another count.
const MUTANTS: u64 = 60;

/// The fault, if there is one.
fn exercise(module: &[u8]) -> Option<String> {
    match panic::catch_unwind(|| compile(module, &Options::default())) {
        Ok(Ok(output)) => validate(&output.code).err().map(|error| error.to_string()),
        Ok(Err(error)) if error.cause() == Cause::Internal => Some(error.to_string()),
        Ok(Err(_)) => None,
        Err(_) => Some("a panic".to_owned()),
    }
}

#[test]
fn a_changed_word_never_yields_an_invalid_module() {
    let mutants = std::env::var("MUTANTS").map_or(MUTANTS, |count| count.parse().unwrap());
    let mut faults = Vec::new();
    for name in names() {
        let originals = [to_words(&module(&name)), to_words(&optimize(&module(&name)).unwrap())];
        for seed in 0..mutants {
            let (mut random, mut words) =
                (fastrand::Rng::with_seed(seed), originals[seed as usize % 2].clone());
            let place = random.usize(1..words.len());
            words[place] = match random.u8(..4) {
                0 => words[place] ^ 1 << random.u8(..32),
                1 => words[place].wrapping_add_signed(random.i32(-3..=3)),
                2 => random.u32(..12),
                _ => words[random.usize(place.saturating_sub(40)..words.len().min(place + 40))],
            };
            faults.extend(exercise(&to_bytes(&words)).map(|fault| format!("{name}, seed {seed}: {fault}")));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_module_that_is_cut_short_is_refused_with_an_offset() {
    let module = module("glsl/control_flow.comp");
    for length in (4..module.len()).step_by(61) {
        let error = compile(&module[..length], &Options::default()).unwrap_err().to_string();
        assert!(error.contains("SPIR-V at offset 0x"), "{error}");
    }
}
