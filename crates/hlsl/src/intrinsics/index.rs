//! Rows by id and by name.

use super::Row;
use super::table::TABLES;
use crate::tree::IntrinsicId;

const SLOTS: usize = 1024;
const EMPTY: u16 = u16::MAX;

/// A hash table of ids with linear probing, which keeps the rows of one name in their order. An id is
/// a table's number, then a byte for the row's.
static BY_NAME: [u16; SLOTS] = {
    let mut slots = [EMPTY; SLOTS];
    let mut table = 0;
    while table < TABLES.len() {
        assert!(TABLES[table].len() <= 256);
        let mut row = 0;
        while row < TABLES[table].len() {
            let mut slot = hash(TABLES[table][row].signature.name);
            while slots[slot] != EMPTY {
                slot = (slot + 1) % SLOTS;
            }
            slots[slot] = (table << 8 | row) as u16;
            row += 1;
        }
        table += 1;
    }
    slots
};

/// FNV-1a.
const fn hash(name: &str) -> usize {
    let (mut hash, mut index) = (0x811c_9dc5_u32, 0);
    while index < name.len() {
        hash = (hash ^ name.as_bytes()[index] as u32).wrapping_mul(0x0100_0193);
        index += 1;
    }
    hash as usize % SLOTS
}

impl IntrinsicId {
    pub(crate) fn row(self) -> &'static Row {
        &TABLES[self.0 as usize >> 8][self.0 as usize & 0xff]
    }
}

pub(super) fn named(name: &str) -> impl Iterator<Item = IntrinsicId> {
    (hash(name)..)
        .map(|slot| BY_NAME[slot % SLOTS])
        .take_while(|&id| id != EMPTY)
        .map(|id| IntrinsicId(id.into()))
        .filter(move |id| id.row().signature.name == name)
}

pub(super) fn rows() -> impl Iterator<Item = &'static Row> {
    TABLES.iter().copied().flatten()
}
