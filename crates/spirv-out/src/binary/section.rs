//! A run of encoded instructions.

use spirv::Op;

/// An instruction's length has sixteen bits.
pub(crate) const MOST_WORDS: usize = u16::MAX as usize;

#[derive(Default)]
pub(crate) struct Section {
    pub(crate) words: Vec<u32>,
    /// The length of the longest instruction. Past [`MOST_WORDS`], the words are garbage.
    pub(super) longest: usize,
}

impl Section {
    pub(super) fn with_capacity(words: usize) -> Section {
        Section { words: Vec::with_capacity(words), longest: 0 }
    }

    /// Adds an instruction whose operands come in two parts.
    #[inline]
    pub(crate) fn add<const N: usize>(&mut self, op: Op, head: [u32; N], tail: &[u32]) {
        self.start(op, N + tail.len());
        // They are too few to be worth a call that copies.
        head.iter().for_each(|&word| self.words.push(word));
        tail.iter().for_each(|&word| self.words.push(word));
    }

    /// Adds an instruction that has a string among its operands.
    pub(crate) fn add_text(&mut self, op: Op, head: &[u32], text: &str, tail: &[u32]) {
        let text = text.split('\0').next().unwrap_or_default();
        let (whole, rest) = text.as_bytes().as_chunks();
        let mut last = [0; 4];
        last[..rest.len()].copy_from_slice(rest);
        self.start(op, head.len() + whole.len() + 1 + tail.len());
        self.words.extend_from_slice(head);
        self.words.extend(whole.iter().chain([&last]).map(|&bytes| u32::from_le_bytes(bytes)));
        self.words.extend_from_slice(tail);
    }

    #[inline]
    fn start(&mut self, op: Op, operands: usize) {
        self.longest = self.longest.max(operands + 1);
        self.words.push((operands as u32 + 1) << 16 | op as u32);
    }
}
