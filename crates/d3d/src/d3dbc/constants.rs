//! The constant table, `CTAB`: which uniform lies in which registers.

use prismc_base::{Budget, Limit, Result, Span};
use rustc_hash::FxHashMap;

use super::tokens::LONGEST_COMMENT;
use super::{Instruction, Opcode, Program, Version};
use crate::Keyword;
use crate::bytes::{Reader, Writer, pair};
use crate::reflection::{TYPE_DEPTH, TypeClass};

const TAG: u32 = u32::from_le_bytes(*b"CTAB");
const HEADER_WORDS: usize = 7;
const CONSTANT_WORDS: usize = 5;
const TYPE_BYTES: usize = 16;
const MEMBER_BYTES: usize = 8;

const TABLE_BYTES: Limit = Limit::new("bytes in a constant table", 4 * (LONGEST_COMMENT - 1));
/// Types and values are shared when stored, so they can grow when read.
pub(crate) const EXPANDED_BYTES: Limit = Limit::new("bytes in an expanded constant table", 1 << 24);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConstantTable {
    pub creator: String,
    /// The profile's name, such as `ps_2_b`.
    pub target: String,
    /// The `D3DCOMPILE_*` flags. FXC always adds [`NO_PRESHADER`](crate::compile_flags::NO_PRESHADER).
    pub compile_flags: u32,
    /// FXC sorts them by name. A uniform has one for each register set that it is bound in.
    pub constants: Vec<Constant>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Constant {
    pub name: String,
    pub set: RegisterSet,
    pub register: u16,
    /// Up to the last register that the code uses.
    pub count: u16,
    /// Zero, or what FXC notes of a register that the source gave.
    pub reserved: u16,
    pub ty: Type,
    /// The whole type, as it is loaded into the set's registers: see [`Type::words`].
    pub default: Option<Vec<u32>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub class: TypeClass,
    pub base: BaseType,
    /// A structure has one row, and as many columns as it has scalars.
    pub rows: u16,
    pub columns: u16,
    /// One if it isn't an array.
    pub elements: u16,
    pub members: Vec<(String, Type)>,
}

keywords! {
    pub enum RegisterSet "register set" {
        Bool = 0 "b",
        Integer = 1 "i",
        Float = 2 "c",
        Sampler = 3 "s",
    }

    pub enum BaseType "base type" {
        Void = 0 "void",
        Bool = 1 "bool",
        Int = 2 "int",
        Float = 3 "float",
        String = 4 "string",
        Texture = 5 "texture",
        Texture1D = 6 "Texture1D",
        Texture2D = 7 "Texture2D",
        Texture3D = 8 "Texture3D",
        TextureCube = 9 "TextureCube",
        Sampler = 10 "sampler",
        Sampler1D = 11 "sampler1D",
        Sampler2D = 12 "sampler2D",
        Sampler3D = 13 "sampler3D",
        SamplerCube = 14 "samplerCUBE",
    }
}

impl Type {
    /// The words of a default value: one for each `b` register, and four for each `i` or `c`.
    pub fn words(&self, set: RegisterSet) -> usize {
        let (rows, columns) = (usize::from(self.rows), usize::from(self.columns));
        let element = match (self.class, set) {
            (TypeClass::Struct, _) => {
                self.members.iter().map(|member| member.1.words(set)).fold(0, usize::saturating_add)
            }
            (_, RegisterSet::Bool) => rows * columns,
            (TypeClass::ColumnMajorMatrix, _) => 4 * columns,
            _ => 4 * rows,
        };
        element.saturating_mul(self.elements.into())
    }
}

impl Program {
    /// The first constant table, unless the program is stripped.
    pub fn constant_table(&self) -> Result<Option<ConstantTable>> {
        let is_table =
            |each: &&Instruction| each.opcode == Opcode::Comment && each.words.first() == Some(&TAG);
        let Some(comment) = self.instructions.iter().find(is_table) else { return Ok(None) };
        let bytes: Vec<u8> = comment.words[1..].iter().flat_map(|word| word.to_le_bytes()).collect();
        read(Reader::new(&bytes, Program::place(comment.offset + 8))).map(Some)
    }
}

fn read(mut header: Reader<'_>) -> Result<ConstantTable> {
    let (_size, creator, [_version, count, offset]) =
        (header.word()?, header.name()?.into(), header.words()?);
    let mut table = header.table(offset, count, 4 * CONSTANT_WORDS)?;
    let (compile_flags, target) = (header.word()?, header.name()?.into());
    let mut budget = Budget::new(EXPANDED_BYTES);
    let constants = (0..count).map(|_| read_constant(&mut table, &mut budget)).collect::<Result<_>>()?;
    Ok(ConstantTable { creator, target, compile_flags, constants })
}

fn read_constant(table: &mut Reader<'_>, budget: &mut Budget) -> Result<Constant> {
    let (name, [set, register, count, reserved]) = (table.name()?.into_owned(), table.half_words()?);
    let (set, ty) = (table.decode(set.into())?, read_type(table, 0, budget)?);
    let mut default = None;
    if let offset @ 1.. = table.word()? {
        let words = ty.words(set).min(LONGEST_COMMENT) as u32;
        let mut values = table.table(offset, words, 4)?;
        default = Some((0..words).map(|_| values.word()).collect::<Result<Vec<_>>>()?);
    }
    let bytes = name.len() + 4 * default.as_ref().map_or(0, Vec::len);
    budget.spend(bytes, Span::NONE).map_err(|error| table.last_place().locate(error))?;
    Ok(Constant { name, set, register, count, reserved, ty, default })
}

/// Reads an offset, and the type there.
fn read_type(reader: &mut Reader<'_>, depth: usize, budget: &mut Budget) -> Result<Type> {
    let offset = reader.word()?;
    let place = reader.last_place();
    TYPE_DEPTH.check(depth, Span::NONE).map_err(|error| place.locate(error))?;
    let mut record = reader.table(offset, 1, TYPE_BYTES)?;
    let [class, base] = record.half_words()?;
    let (class, base) = (record.decode(class.into())?, record.decode(base.into())?);
    let ([rows, columns, elements, count], offset) = (record.half_words()?, record.word()?);
    let mut table = record.table(offset, count.into(), MEMBER_BYTES)?;
    let member = |_| {
        let name = table.name()?.into_owned();
        budget.spend(size_of::<Type>() + name.len(), Span::NONE).map_err(|error| place.locate(error))?;
        Ok((name, read_type(&mut table, depth + 1, budget)?))
    };
    Ok(Type { class, base, rows, columns, elements, members: (0..count).map(member).collect::<Result<_>>()? })
}

impl ConstantTable {
    /// The comment that holds it, which comes first in a program. A comment's size is limited.
    pub fn to_comment(&self, version: Version) -> Result<Instruction> {
        let mut writer = TableWriter::default();
        let header = writer.bytes.reserve(HEADER_WORDS);
        let table = writer.bytes.reserve(self.constants.len() * CONSTANT_WORDS);
        for (index, constant) in self.constants.iter().enumerate() {
            let record = [
                writer.bytes.name(&constant.name),
                pair(constant.set.code() as u16, constant.register),
                pair(constant.count, constant.reserved),
                writer.ty(&constant.ty),
                constant.default.as_ref().map_or(0, |words| writer.shared(words.clone())),
            ];
            writer.bytes.fill(table, index, &record);
        }
        let mut bytes = writer.bytes;
        let (target, creator) = (bytes.name(&self.target), bytes.name(&self.creator));
        let (count, table) = (self.constants.len() as u32, if self.constants.is_empty() { 0 } else { table });
        let size = 4 * HEADER_WORDS as u32;
        bytes.fill(header, 0, &[size, creator, version.token(), count, table, self.compile_flags, target]);

        let bytes = bytes.finish();
        TABLE_BYTES.check(bytes.len(), Span::NONE)?;
        let words = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
        let words = std::iter::once(TAG).chain(words).collect();
        Ok(Instruction { words, ..Instruction::new(Opcode::Comment, None, []) })
    }
}

/// As in FXC's tables, equal records are stored once.
#[derive(Default)]
struct TableWriter<'a> {
    bytes: Writer<'a>,
    records: FxHashMap<Vec<u32>, u32>,
}

impl<'a> TableWriter<'a> {
    fn shared(&mut self, words: Vec<u32>) -> u32 {
        *self.records.entry(words).or_insert_with_key(|words| self.bytes.words(words))
    }

    fn ty(&mut self, ty: &'a Type) -> u32 {
        let members = ty.members.iter().flat_map(|(name, ty)| [self.bytes.name(name), self.ty(ty)]).collect();
        let members = if ty.members.is_empty() { 0 } else { self.shared(members) };
        let kind = pair(ty.class.code() as u16, ty.base.code() as u16);
        self.shared(vec![
            kind,
            pair(ty.rows, ty.columns),
            pair(ty.elements, ty.members.len() as u16),
            members,
        ])
    }
}
