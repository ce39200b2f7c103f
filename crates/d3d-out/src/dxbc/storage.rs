//! The memory that a shader declares for itself: tables, what a group shares, and local arrays.
//! Each gets its place when the code first touches it.

use prismc_base::{Arena, Position, Result};
use prismc_d3d::code::{DataClass, File, Instruction, Opcode, Operand};
use prismc_ir::{self as ir, Data, DataId, Module, VariableId};
use rustc_hash::FxHashMap;

use super::limits;
use super::select::{Half, constant_lanes, halves};

pub(super) struct Storage<'m> {
    module: &'m Module,
    /// Made only if something is shared.
    packed_sizes: Arena<DataId, u32>,
    /// The register of each shared variable so far.
    shared: Arena<VariableId, Option<u32>>,
    shared_bytes: usize,
    shared_declarations: Vec<Instruction>,
    /// The first row and lane of each table in the immediate constant buffer.
    tables: FxHashMap<(VariableId, Half), (u32, u8)>,
    rows: Vec<[u32; 4]>,
    /// How many rows of each lane are taken.
    heights: [u32; 4],
}

impl<'m> Storage<'m> {
    pub(super) fn new(module: &'m Module) -> Self {
        let mut packed_sizes = Arena::<DataId, u32>::default();
        let is_needed =
            module.variables.values().any(|variable| matches!(variable.storage, ir::Storage::Shared));
        for (_, data) in module.data.iter().filter(|_| is_needed) {
            packed_sizes.push(match data {
                Data::Opaque | Data::Words { .. } => 0,
                Data::Leaf { ty, .. } => 4 * u32::from(ty.lanes) * halves(*ty).count() as u32,
                Data::Array { element, length, .. } => packed_sizes[*element].saturating_mul(*length),
                Data::Struct { members, .. } => {
                    members.iter().fold(0, |sum, member| packed_sizes[member.data].saturating_add(sum))
                }
            });
        }
        let shared = Arena::filled(None, if is_needed { module.variables.len() } else { 0 });
        let (tables, shared_declarations, rows) = Default::default();
        Storage {
            module,
            packed_sizes,
            shared,
            shared_bytes: 0,
            shared_declarations,
            tables,
            rows,
            heights: [0; 4],
        }
    }

    pub(super) fn packed_size(&self, data: DataId) -> u32 {
        self.packed_sizes[data]
    }

    /// The register of a shared variable, and whether it is structured, as an array is.
    pub(super) fn shared(&mut self, id: VariableId) -> Result<(u32, bool)> {
        let variable = &self.module.variables[id];
        let (size, next) = (self.packed_size(variable.data), self.shared_declarations.len() as u32);
        let array = match self.module.data[variable.data] {
            Data::Array { element, length, .. } => Some([self.packed_size(element), length]),
            _ => None,
        };
        let number = *self.shared[id].get_or_insert(next);
        if number == next {
            self.shared_bytes += size as usize;
            limits::shared_bytes(self.module.profile).check(self.shared_bytes, variable.position)?;
            let register = [Operand::new(File::GroupShared, &[number])];
            self.shared_declarations.push(match array {
                Some(words) => Instruction::new(Opcode::DclGroupSharedStructured, register).with_words(words),
                None => Instruction::new(Opcode::DclGroupSharedRaw, register).with_words([size]),
            });
        }
        Ok((number, array.is_some()))
    }

    pub(super) fn shared_declarations(&self) -> &[Instruction] {
        &self.shared_declarations
    }

    /// The first row and lane of a table. Narrow ones stand side by side.
    pub(super) fn table(&mut self, id: VariableId, half: Half, position: Position) -> Result<(u32, u8)> {
        if let Some(&place) = self.tables.get(&(id, half)) {
            return Ok(place);
        }
        let ir::Storage::Table(leaves) = &self.module.variables[id].storage else {
            unreachable!("it is a table")
        };
        let width = leaves.iter().map(|leaf| usize::from(leaf.ty().lanes)).max().unwrap_or(1);
        let tops = self.heights.windows(width).map(|lanes| lanes.iter().copied().max().unwrap_or(0));
        let (row, lane) = tops.zip(0..).min().expect("a leaf has at most four lanes");
        let end = row as usize + leaves.len();
        limits::TABLE_ROWS.check(end, position)?;
        self.rows.resize(self.rows.len().max(end), [0; 4]);
        self.heights[lane..lane + width].fill(end as u32);
        for (row, &leaf) in self.rows[row as usize..].iter_mut().zip(leaves) {
            let words = constant_lanes(self.module, leaf, half);
            row[lane..]
                .iter_mut()
                .zip(words.iter())
                .for_each(|(word, lane)| *word = lane.literal().unwrap_or(0));
        }
        self.tables.insert((id, half), (row, lane as u8));
        Ok((row, lane as u8))
    }

    pub(super) fn table_declaration(&self) -> Option<Instruction> {
        let data = Instruction::new(Opcode::CustomData, []).with(DataClass::ImmediateConstantBuffer);
        (!self.rows.is_empty()).then(|| data.with_words(self.rows.iter().flatten().copied()))
    }
}

/// The indexable temporaries of one phase.
#[derive(Default)]
pub(super) struct LocalArrays {
    numbers: FxHashMap<(VariableId, Half), u32>,
    /// The length of each, and where it is first used.
    pub(super) lengths: Vec<(u32, Position)>,
}

impl LocalArrays {
    pub(super) fn number(&mut self, array: (VariableId, Half), length: u32, position: Position) -> u32 {
        *self.numbers.entry(array).or_insert_with(|| {
            self.lengths.push((length, position));
            self.lengths.len() as u32 - 1
        })
    }

    pub(super) fn declarations(&self) -> impl Iterator<Item = Instruction> {
        let declare = |(&(length, _), number)| {
            Instruction::new(Opcode::DclIndexableTemp, []).with_words([number, length, 4])
        };
        self.lengths.iter().zip(0..).map(declare)
    }
}
