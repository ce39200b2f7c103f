#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    prismc_mutate::Reader::Dxbc.exercise(input).unwrap();
});
