//! Finds where a stretch of like bytes ends.
//!
//! A processor can't foresee how long a name or an indentation is, and a loop over its bytes ends in a wrong guess.
//! So the eight bytes of a word are tested at once.

use std::ops::RangeInclusive;

const EACH_BYTE: u64 = u64::from_le_bytes([1; 8]);
const TOP_BITS: u64 = 0x80 * EACH_BYTE;

/// The first byte from `offset` on that is in none of some ranges of ASCII.
#[inline(always)]
pub(crate) fn stretch_end<const N: usize>(
    bytes: &[u8],
    mut offset: usize,
    ranges: [RangeInclusive<u8>; N],
) -> usize {
    while let Some(&chunk) = bytes[offset..].first_chunk() {
        let word = u64::from_le_bytes(chunk);
        // The sum carries into a byte's top bit, and no further.
        let at_least = |least: u8| (word & !TOP_BITS) + u64::from(0x80 - least) * EACH_BYTE;
        let mut within = 0;
        for range in &ranges {
            within |= at_least(*range.start()) & !at_least(range.end() + 1);
        }
        let others = (!within | word) & TOP_BITS;
        if others != 0 {
            return offset + others.trailing_zeros() as usize / 8;
        }
        offset += chunk.len();
    }
    offset + bytes[offset..].iter().take_while(|byte| ranges.iter().any(|range| range.contains(byte))).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_other_byte_ends_a_stretch_at_any_place() {
        for (byte, place) in (0..=u8::MAX).flat_map(|byte| (1..20).map(move |place| (byte, place))) {
            let mut bytes = [b'z'; 20];
            bytes[place] = byte;
            let goes_on = byte.is_ascii_lowercase() || byte == b'_';
            assert_eq!(stretch_end(&bytes, 1, [b'a'..=b'z', b'_'..=b'_']), if goes_on { 20 } else { place });
        }
    }
}
