//! Value numbering: a table of the visible instructions that can be used again.
//!
//! Entries leave in the reverse of the order in which they came. So each bucket is a list that runs through one
//! stack, newest first, and forgetting an entry is one store.

use prismc_base::Position;

use crate::{Detail, Flags, Function, Op, Type, Value};

/// Ends a bucket's list.
const LAST: u32 = u32::MAX;

/// All that makes two instructions equal.
#[derive(PartialEq)]
pub(super) struct Key<'a> {
    pub(super) op: Op,
    pub(super) ty: Type,
    pub(super) flags: Flags,
    pub(super) detail: Detail,
    pub(super) operands: &'a [Value],
}

impl Key<'_> {
    /// Types, flags and other details seldom tell instructions apart that have the same operands.
    #[inline]
    fn hash(&self) -> u32 {
        let mix = |hash: u64, word: u32| {
            (hash.rotate_left(26) ^ u64::from(word)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        let detail = match self.detail {
            Detail::Lanes(lanes) => u32::from_le_bytes(lanes),
            Detail::Index(index) => index,
            _ => 0,
        };
        let start = mix(self.op as u64, detail);
        (self.operands.iter().fold(start, |hash, operand| mix(hash, operand.bits())) >> 32) as u32
    }
}

#[derive(Clone, Copy)]
struct Entry {
    hash: u32,
    instruction: u32,
    /// The next older entry of its bucket.
    older: u32,
}

pub(super) struct Numbering {
    /// The newest entry of each. Their count is a power of two, and no less than that of the entries.
    buckets: Vec<u32>,
    visible: Vec<Entry>,
}

impl Numbering {
    pub(super) fn with_capacity(capacity: usize) -> Self {
        Self {
            buckets: vec![LAST; capacity.max(256).next_power_of_two()],
            visible: Vec::with_capacity(capacity),
        }
    }

    /// Returns an equal instruction at or after index `earliest`, or adds this one.
    #[inline]
    pub(super) fn find_or_add(
        &mut self,
        function: &mut Function,
        key: Key<'_>,
        earliest: usize,
        position: Position,
    ) -> Value {
        let hash = key.hash();
        let newest = *self.bucket(hash);
        let mut link = newest;
        while let Some(entry) =
            self.visible.get(link as usize).filter(|entry| entry.instruction as usize >= earliest)
        {
            if entry.hash == hash {
                let old = &function.instructions[entry.instruction as usize];
                let operands = function.operands(old);
                if key == (Key { op: old.op, ty: old.ty, flags: old.flags, detail: old.detail, operands }) {
                    return function.value(entry.instruction as usize);
                }
            }
            link = entry.older;
        }
        *self.bucket(hash) = self.visible.len() as u32;
        self.visible.push(Entry { hash, instruction: function.instructions.len() as u32, older: newest });
        if self.visible.len() > self.buckets.len() {
            self.grow();
        }
        function.push((key.op, key.ty, key.detail), key.operands, key.flags, position)
    }

    /// Forgets the instructions from index `first` on.
    pub(super) fn forget_from(&mut self, first: usize) {
        while let Some(entry) = self.visible.pop_if(|entry| entry.instruction as usize >= first) {
            *self.bucket(entry.hash) = entry.older;
        }
    }

    #[inline]
    fn bucket(&mut self, hash: u32) -> &mut u32 {
        let mask = self.buckets.len() - 1;
        &mut self.buckets[hash as usize & mask]
    }

    #[cold]
    fn grow(&mut self) {
        self.buckets = vec![LAST; 4 * self.buckets.len()];
        for number in 0..self.visible.len() {
            let bucket = self.bucket(self.visible[number].hash);
            self.visible[number].older = std::mem::replace(bucket, number as u32);
        }
    }
}
