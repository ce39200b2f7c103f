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
    table: HashTable<Symbol>,
}

impl Interner {
    #[inline]
    pub fn intern(&mut self, string: &str) -> Symbol {
        let hash = FxBuildHasher.hash_one(string.as_bytes());
        let Self { text, ranges, table } = self;
        if let Some(&symbol) = table.find(hash, |&symbol| bytes(text, ranges, symbol) == string.as_bytes()) {
            return symbol;
        }
        let symbol = Symbol::new(ranges.len());
        ranges.push((text.len() as u32, (text.len() + string.len()) as u32));
        text.push_str(string);
        table.insert_unique(hash, symbol, |&symbol| FxBuildHasher.hash_one(bytes(text, ranges, symbol)));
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

#[inline]
fn bytes<'a>(text: &'a str, ranges: &[(u32, u32)], symbol: Symbol) -> &'a [u8] {
    let (start, end) = ranges[symbol.index()];
    &text.as_bytes()[start as usize..end as usize]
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
}
