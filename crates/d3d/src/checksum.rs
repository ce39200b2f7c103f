//! The container's checksum: MD5 (RFC 1321), but for the way the last block holds the length.

type Block = [u8; 64];

const START: [u32; 4] = [0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476];
const ROTATIONS: [[u32; 4]; 4] = [[7, 12, 17, 22], [5, 9, 14, 20], [4, 11, 16, 23], [6, 10, 15, 21]];
/// The integer part of 2³² × |sin(step + 1)|.
const SINES: [u32; 64] = [
    0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501,
    0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821,
    0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8,
    0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a,
    0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70,
    0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665,
    0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
    0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391,
];

/// The checksum of everything in a container that follows the checksum's own field.
/// A shader that only the debug layer may load is signed another way.
pub(crate) fn checksum(bytes: &[u8], debug_only: bool) -> [u32; 4] {
    let mut state = START;
    let (blocks, rest) = bytes.as_chunks();
    blocks.iter().for_each(|block| absorb(&mut state, block));

    let mut last = [0; 64];
    let mut append_rest = |start: usize| {
        last[start..][..rest.len()].copy_from_slice(rest);
        last[start + rest.len()] = 0x80;
    };
    if rest.len() < 56 {
        append_rest(4);
    } else {
        append_rest(0);
        absorb(&mut state, &std::mem::replace(&mut last, [0; 64]));
    }
    let length = bytes.len() as u32;
    let (head, tail) =
        if debug_only { (length << 4 | 0xf, length << 2 | 1 << 28) } else { (length << 3, length << 1 | 1) };
    last[..4].copy_from_slice(&head.to_le_bytes());
    last[60..].copy_from_slice(&tail.to_le_bytes());
    absorb(&mut state, &last);
    state
}

fn absorb(state: &mut [u32; 4], block: &Block) {
    let (words, _) = block.as_chunks();
    let mut mixed = *state;
    round::<0>(&mut mixed, words, |step| step, |b, c, d| d ^ (b & (c ^ d)));
    round::<1>(&mut mixed, words, |step| 5 * step + 1, |b, c, d| (c & !d).wrapping_add(b & d));
    round::<2>(&mut mixed, words, |step| 3 * step + 5, |b, c, d| b ^ (c ^ d));
    round::<3>(&mut mixed, words, |step| 7 * step, |b, c, d| c ^ (b | !d));
    *state = std::array::from_fn(|index| state[index].wrapping_add(mixed[index]));
}

#[inline(always)]
fn round<const ROUND: usize>(
    state: &mut [u32; 4],
    words: &[[u8; 4]],
    order: impl Fn(usize) -> usize,
    mix: impl Fn(u32, u32, u32) -> u32,
) {
    // A build for size would leave a loop rolled, which takes three times the instructions.
    macro_rules! steps {
        ($($step:literal)*) => {$(
            let [a, b, c, d] = *state;
            let sum = a.wrapping_add(SINES[16 * ROUND + $step]).wrapping_add(u32::from_le_bytes(words[order($step) % 16]));
            let turned = sum.wrapping_add(mix(b, c, d)).rotate_left(ROTATIONS[ROUND][$step % 4]);
            *state = [d, b.wrapping_add(turned), b, c];
        )*};
    }
    steps!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
}
