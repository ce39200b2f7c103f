//! Value numbering: a table of the visible instructions that can be used again.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use prismc_base::Position;
use rustc_hash::FxBuildHasher;

use crate::{Detail, Flags, Function, Op, Type, Value};

/// All that makes two instructions equal.
#[derive(PartialEq, Hash)]
pub(super) struct Key<'a> {
    pub(super) op: Op,
    pub(super) ty: Type,
    pub(super) flags: Flags,
    pub(super) detail: Detail,
    pub(super) operands: &'a [Value],
}

pub(super) struct Numbering {
    /// Positions in `visible`.
    table: HashTable<u32>,
    /// The hash and index of each entry, oldest first.
    visible: Vec<(u64, u32)>,
}

impl Numbering {
    pub(super) fn with_capacity(capacity: usize) -> Self {
        Self { table: HashTable::with_capacity(capacity), visible: Vec::with_capacity(capacity) }
    }

    /// Returns an equal instruction at or after index `earliest`, or adds this one.
    pub(super) fn find_or_add(
        &mut self,
        function: &mut Function,
        key: Key<'_>,
        earliest: usize,
        position: Position,
    ) -> Value {
        let Self { table, visible } = self;
        let hash = FxBuildHasher.hash_one(&key);
        let equal = |&entry: &u32| {
            let index = visible[entry as usize].1 as usize;
            let old = &function.instructions[index];
            let operands = function.operands(old);
            index >= earliest
                && key == Key { op: old.op, ty: old.ty, flags: old.flags, detail: old.detail, operands }
        };
        if let Some(&entry) = table.find(hash, equal) {
            return function.value(visible[entry as usize].1 as usize);
        }
        visible.push((hash, function.instructions.len() as u32));
        table.insert_unique(hash, visible.len() as u32 - 1, |&entry| visible[entry as usize].0);
        function.push((key.op, key.ty, key.detail), key.operands, key.flags, position)
    }

    /// Forgets the instructions from index `first` on.
    pub(super) fn forget_from(&mut self, first: usize) {
        while let Some((hash, _)) = self.visible.pop_if(|entry| entry.1 as usize >= first) {
            let position = self.visible.len() as u32;
            self.table.find_entry(hash, |&entry| entry == position).expect("both hold it").remove();
        }
    }
}
