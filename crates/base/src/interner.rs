//! Names as numbers.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::Id;

crate::id! {
    /// An interned string. Symbols are dense, so a vector serves as a map from them.
    ///
    /// An interner outlives one compilation, so the order of symbols must never reach the output.
    pub struct Symbol
}

/// Gives each distinct string one [`Symbol`].
#[derive(Default)]
pub struct Interner {
    text: String,
    ranges: Vec<(u32, u32)>,
    table: HashTable<(Digest, Symbol)>,
}

/// Equal for equal strings. Up to [`Digest::EXACT`] bytes it holds the whole string, so that most
/// names are found without a loop over their letters, or a look at the text.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Digest(u64, u64);

impl Digest {
    const EXACT: usize = 15;

    #[inline]
    fn new(bytes: &[u8]) -> Self {
        let length = bytes.len();
        // The first and the last bytes may overlap. The top byte of `last` is left for the length.
        let (first, last) = if length > Self::EXACT {
            (FxBuildHasher.hash_one(bytes), 0)
        } else if let Some((&first, &last)) = bytes.first_chunk().zip(bytes.last_chunk()) {
            (u64::from_le_bytes(first), u64::from_le_bytes(last) >> 8)
        } else if let Some((&first, &last)) = bytes.first_chunk().zip(bytes.last_chunk()) {
            (u32::from_le_bytes(first).into(), u32::from_le_bytes(last).into())
        } else if let [first, ..] = *bytes {
            (first.into(), u16::from_le_bytes([bytes[length / 2], bytes[length - 1]]).into())
        } else {
            (0, 0)
        };
        Self(first, last | (length.min(Self::EXACT + 1) as u64) << 56)
    }

    /// Both halves of a wide product, so that every byte bears on every bit.
    #[inline]
    fn hash(self) -> u64 {
        let product = u128::from(self.0 ^ 0x9e37_79b9_7f4a_7c15) * u128::from(self.1 ^ 0xd1b5_4a32_d192_ed03);
        product as u64 ^ (product >> 64) as u64
    }
}

impl Interner {
    #[inline]
    pub fn intern(&mut self, string: &str) -> Symbol {
        let digest = Digest::new(string.as_bytes());
        let is_equal = |&(known, symbol): &(Digest, Symbol)| {
            known == digest && (string.len() <= Digest::EXACT || self.text(symbol) == string)
        };
        match self.table.find(digest.hash(), is_equal) {
            Some(&(_, symbol)) => symbol,
            None => self.add(string, digest),
        }
    }

    fn add(&mut self, string: &str, digest: Digest) -> Symbol {
        let symbol = Symbol::new(self.ranges.len());
        self.ranges.push((self.text.len() as u32, (self.text.len() + string.len()) as u32));
        self.text.push_str(string);
        self.table.insert_unique(digest.hash(), (digest, symbol), |entry| entry.0.hash());
        symbol
    }

    #[inline]
    pub fn text(&self, symbol: Symbol) -> &str {
        let (start, end) = self.ranges[symbol.index()];
        &self.text[start as usize..end as usize]
    }

    /// How many symbols exist.
    pub fn count(&self) -> usize {
        self.ranges.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_strings_share_a_symbol_across_growth() {
        let mut interner = Interner::default();
        let symbols: Vec<_> = (0..1000).map(|n| interner.intern(&format!("name{n}"))).collect();
        assert_eq!(interner.intern("name7"), symbols[7]);
        assert_eq!(interner.text(symbols[999]), "name999");
        assert_eq!(interner.count(), 1000);
    }

    #[test]
    fn any_one_byte_and_the_length_tell_strings_apart() {
        let mut interner = Interner::default();
        for length in 0..40 {
            for place in 0..=length {
                let string: String =
                    (0..length).map(|index| if index == place { 'b' } else { '\0' }).collect();
                let symbol = interner.intern(&string);
                assert_eq!(interner.text(symbol), string);
            }
        }
    }
}
