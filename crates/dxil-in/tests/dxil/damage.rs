//! Damaged input ends in an error with its offset, or in a sound module.

use prismc::{Cause, Options};
use prismc_dxil_in::translate;

use crate::{compile, names, sample};

/// The `DXIL` chunk's bitcode, which is the last in the file and has no checksum over it.
fn bitcode(name: &str) -> Vec<u8> {
    let container = sample(name);
    container[container.windows(4).rposition(|bytes| bytes == b"BC\xc0\xde").unwrap()..].to_vec()
}

#[test]
fn bare_bitcode_is_read() {
    let module = translate(&bitcode("vertex"), None).unwrap();
    assert_eq!(module.profile.to_string(), "vs_6_8");
}

#[test]
fn every_truncation_is_refused_with_an_offset() {
    let whole = bitcode("domain");
    for length in 0..whole.len() {
        let error = translate(&whole[..length], None).unwrap_err();
        assert!(error.message.contains("offset 0x"), "{length}: {}", error.message);
    }
}

#[test]
fn flipped_bits_never_make_invalid_ir() {
    const FLIPS: usize = 150;
    /// A prime, so that the flips reach all parts of the file.
    const STEP: usize = 7919;
    let (mut accepted, mut refused) = (0, 0);
    for name in names(|name| !name.starts_with("refused-")) {
        let whole = bitcode(&name);
        for bit in (1..=FLIPS).map(|flip| flip * STEP % (8 * whole.len())) {
            let mut damaged = whole.clone();
            damaged[bit / 8] ^= 1 << (bit % 8);
            match translate(&damaged, None) {
                Ok(module) => {
                    prismc_ir::validate(&module)
                        .unwrap_or_else(|error| panic!("{name}, bit {bit}: {error:?}"));
                    let cause = compile(&damaged, &Options::default()).err().map(|error| error.cause());
                    assert_ne!(cause, Some(Cause::Internal), "{name}, bit {bit}");
                    accepted += 1;
                }
                Err(error) => {
                    assert!(error.message.contains("offset 0x"), "{name}, bit {bit}: {}", error.message);
                    refused += 1;
                }
            }
        }
    }
    assert!(accepted > 0 && refused > 0);
}
