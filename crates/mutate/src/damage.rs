//! Small changes that leave most of an input's structure, so that it gets far into the compiler.

use fastrand::Rng;

const NUMBERS: [&str; 12] =
    ["0", "1", "-1", "5", "32", "33", "4096", "65536", "2147483647", "4294967295", "0.5", "1e39"];
const WORDS: [u32; 10] = [0, 1, 2, 3, 4, 32, 0xffff, 0x7fff_ffff, 0x8000_0000, u32::MAX];

/// Works on tokens or on lines. What it puts in comes from `donor`.
pub(crate) fn text(input: &[u8], donor: &[u8], random: &mut Rng) -> Option<Vec<u8>> {
    let split = if random.u8(..4) == 0 { lines } else { tokens };
    let (mut pieces, donor) = (split(input), split(donor));
    let solid = |pieces: &[&[u8]]| -> Vec<usize> {
        (0..pieces.len()).filter(|&index| !pieces[index].trim_ascii().is_empty()).collect()
    };
    let Some(place) = random.choice(solid(&pieces)) else { return Some(input.to_vec()) };
    let is_word = |piece: &[u8]| piece[0].is_ascii_alphabetic();
    let alike: Vec<&[u8]> =
        donor.iter().copied().filter(|it| is_word(it) == is_word(pieces[place])).collect();
    let foreign = random.choice(solid(&alike)).map_or(&b";"[..], |index| alike[index]);
    match random.u8(..8) {
        0 => drop(pieces.remove(place)),
        1 => pieces.insert(place, foreign),
        2 => pieces[place] = random.choice(NUMBERS)?.as_bytes(),
        _ if pieces[place][0].is_ascii_digit() => pieces[place] = random.choice(NUMBERS)?.as_bytes(),
        _ => pieces[place] = foreign,
    }
    Some(pieces.concat())
}

fn tokens(text: &[u8]) -> Vec<&[u8]> {
    let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    text.chunk_by(|one, next| is_in_word(one) && is_in_word(next)).collect()
}

fn lines(text: &[u8]) -> Vec<&[u8]> {
    text.split_inclusive(|&byte| byte == b'\n').collect()
}

/// Works on 32-bit words, and mostly keeps their count, on which every header depends.
pub(crate) fn binary(input: &[u8], donor: &[u8], random: &mut Rng) -> Option<Vec<u8>> {
    let words =
        |bytes: &[u8]| bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect::<Vec<_>>();
    let (mut words, donor) = (words(input), words(donor));
    let Some(place) = random.choice(1..words.len()) else { return Some(input.to_vec()) };
    match random.u8(..16) {
        0 => words.truncate(place),
        1 => drop(words.remove(place)),
        2..5 => words[place] = random.choice(WORDS)?,
        5..8 => words[place] = random.choice(donor).unwrap_or(0),
        8..11 => words[place] = words[place].wrapping_add_signed(random.i32(-4..=4)),
        _ => words[place] ^= 1 << random.u8(..32),
    }
    Some(words.into_iter().flat_map(u32::to_le_bytes).collect())
}
