//! A module as its instructions.

use prismc_testkit::{to_bytes, to_words};
use spirv::Op;

const HEADER_WORDS: usize = 5;

/// Each with its operands.
pub(crate) fn instructions(module: &[u8]) -> Vec<(Op, Vec<u32>)> {
    let words = to_words(module);
    let mut rest = &words[HEADER_WORDS..];
    let next = || {
        let instruction = rest.split_off(..*rest.first()? as usize >> 16)?;
        Some((Op::from_u32(instruction[0] & 0xffff)?, instruction[1..].to_vec()))
    };
    std::iter::from_fn(next).collect()
}

pub(crate) fn count(module: &[u8], op: Op) -> usize {
    instructions(module).iter().filter(|instruction| instruction.0 == op).count()
}

pub(crate) fn without_merges(module: &[u8]) -> Vec<u8> {
    let mut words = to_words(module)[..HEADER_WORDS].to_vec();
    for (op, operands) in instructions(module) {
        if !matches!(op, Op::SelectionMerge | Op::LoopMerge) {
            words.push((operands.len() as u32 + 1) << 16 | op as u32);
            words.extend(operands);
        }
    }
    to_bytes(&words)
}
