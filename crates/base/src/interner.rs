//! Names as numbers.

use std::hash::BuildHasher;
use std::ops::Range;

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
/// names are found without a loop over their letters, or a look at the text. The top byte is the length.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Digest(u64, u64);

impl Digest {
    const EXACT: usize = 15;

    /// Of the first `length` bytes.
    #[inline]
    fn exact(bytes: [u8; 16], length: usize) -> Self {
        let kept = u128::from_le_bytes(bytes) & !(u128::MAX << (8 * length));
        Self(kept as u64, (kept >> 64) as u64 | (length as u64) << 56)
    }

    fn new(bytes: &[u8]) -> Self {
        if bytes.len() > Self::EXACT {
            return Self(FxBuildHasher.hash_one(bytes), u64::MAX);
        }
        let mut padded = [0; 16];
        padded[..bytes.len()].copy_from_slice(bytes);
        Self::exact(padded, bytes.len())
    }

    /// Both halves of a wide product, so that every byte bears on every bit.
    #[inline]
    fn hash(self) -> u64 {
        let product = u128::from(self.0 ^ 0x9e37_79b9_7f4a_7c15) * u128::from(self.1 ^ 0xd1b5_4a32_d192_ed03);
        product as u64 ^ (product >> 64) as u64
    }
}

impl Interner {
    #[inline(never)]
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

    /// The same for a part of `text`. It is quicker, since it can read past the part's end whatever its length.
    #[inline]
    pub fn intern_part(&mut self, text: &str, part: Range<usize>) -> Symbol {
        if let Some(&bytes) = text.as_bytes()[part.start..].first_chunk()
            && let length @ ..=Digest::EXACT = part.end - part.start
            && let digest = Digest::exact(bytes, length)
            && let Some(&(_, symbol)) = self.table.find(digest.hash(), |entry| entry.0 == digest)
        {
            return symbol;
        }
        self.intern(&text[part])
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
                assert_eq!(interner.intern_part(&format!("a{string:b<50}"), 1..1 + length), symbol);
            }
        }
    }
}
