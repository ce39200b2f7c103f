//! Bytes to reflection.

use prismc_base::{Result, Span};
use rustc_hash::FxHashMap;

use super::*;
use crate::Chunk;
use crate::bytes::Reader;

impl<'a> Reflection<'a> {
    pub fn read(chunk: &'a Chunk<'_>) -> Result<Self> {
        let mut header = chunk.reader();
        let [buffer_count, buffers, binding_count, bindings] = header.words()?;
        let [minor, major] = header.array()?;
        let (model, stage) = (Model(major, minor), header.half_word()?);
        let Some(&(stage, _)) = STAGES.iter().find(|row| row.1 == stage) else {
            return Err(header.last_place().error(format!("unknown program type {stage:#x}")));
        };
        let (compile_flags, creator) = (header.word()?, header.name()?);
        let interface_slots = if model.0 >= 5 { header.words::<8>()?[7] } else { 0 };

        let mut tables = Tables {
            model,
            sizes: Sizes::of(model),
            room: chunk.data.len(),
            types: Arena::default(),
            known: FxHashMap::default(),
        };
        let bindings =
            tables.list(&header, bindings, binding_count, tables.sizes.binding, Tables::binding)?;
        let buffers = tables.list(&header, buffers, buffer_count, Sizes::BUFFER, Tables::buffer)?;
        Ok(Self {
            stage,
            model,
            compile_flags,
            creator,
            interface_slots,
            bindings,
            buffers,
            types: tables.types,
        })
    }
}

struct Tables<'a> {
    model: Model,
    sizes: Sizes,
    /// The bytes that no table has claimed. Only types are shared, so honest tables never run out.
    room: usize,
    types: Arena<TypeId, Type<'a>>,
    /// The type at each offset, and how many levels it has.
    known: FxHashMap<u32, (TypeId, usize)>,
}

impl<'a> Tables<'a> {
    fn list<T>(
        &mut self,
        from: &Reader<'a>,
        offset: u32,
        count: u32,
        words: usize,
        mut read: impl FnMut(&mut Self, &mut Reader<'a>) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut table = from.table(offset, count, 4 * words)?;
        let room = self.room.checked_sub(4 * words * count as usize);
        self.room = room.ok_or_else(|| from.last_place().error("tables overlap"))?;
        let mut list = Vec::with_capacity(count as usize);
        for _ in 0..count {
            list.push(read(self, &mut table)?);
        }
        Ok(list)
    }

    fn binding(&mut self, reader: &mut Reader<'a>) -> Result<Binding<'a>> {
        let (name, kind) = (reader.name()?, reader.keyword()?);
        let (return_type, dimension) = (reader.keyword()?, reader.keyword()?);
        let [samples, register, count, flags] = reader.words()?;
        let [space, id] = if self.model >= Model(5, 1) { reader.words()? } else { [0, register] };
        let flags = BindingFlags::from_bits_retain(flags);
        Ok(Binding { name, kind, return_type, dimension, samples, register, count, flags, space, id })
    }

    fn buffer(&mut self, reader: &mut Reader<'a>) -> Result<Buffer<'a>> {
        let name = reader.name()?;
        let [count, offset] = reader.words()?;
        let variables = self.list(reader, offset, count, self.sizes.variable, Self::variable)?;
        let [size, flags] = reader.words()?;
        Ok(Buffer { name, kind: reader.keyword()?, size, flags, variables })
    }

    fn variable(&mut self, reader: &mut Reader<'a>) -> Result<Variable<'a>> {
        let name = reader.name()?;
        let [offset, size, flags] = reader.words()?;
        let type_id = self.type_reference(reader, 0, &mut 0)?;
        let default = match reader.word()? {
            0 => None,
            start => Some(reader.table(start, size, 1)?.bytes(size as usize)?.into()),
        };
        let mut slots = || match self.model.0 {
            5.. => reader.words().map(|[first, count]| Slots { first, count }),
            _ => Ok(Slots::NONE),
        };
        let flags = VariableFlags::from_bits_retain(flags);
        Ok(Variable { name, offset, size, flags, type_id, default, textures: slots()?, samplers: slots()? })
    }

    /// Reads an offset and the type there, which is `depth` levels down. Raises `levels` to the type's.
    fn type_reference(
        &mut self,
        reader: &mut Reader<'a>,
        depth: usize,
        levels: &mut usize,
    ) -> Result<TypeId> {
        let offset = reader.word()?;
        let known = self.known.get(&offset).copied();
        let least_levels = known.map_or(1, |(_, levels)| levels);
        TYPE_DEPTH
            .check(depth + least_levels, Span::NONE)
            .map_err(|error| reader.last_place().locate(error))?;
        let (id, own_levels) = match known {
            Some(known) => known,
            None => {
                let mut below = 0;
                let mut record = reader.table(offset, 1, 4 * self.sizes.type_record)?;
                let read = self.type_record(&mut record, depth + 1, &mut below)?;
                *self.known.entry(offset).or_insert((self.types.push(read), below + 1))
            }
        };
        *levels = own_levels.max(*levels);
        Ok(id)
    }

    fn type_record(&mut self, reader: &mut Reader<'a>, depth: usize, levels: &mut usize) -> Result<Type<'a>> {
        let (class, base) = (reader.half_word()?, reader.half_word()?);
        let (class, base) = (reader.decode(class.into())?, reader.decode(base.into())?);
        let (rows, columns, elements) = (reader.half_word()?, reader.half_word()?, reader.half_word()?);
        let (count, offset) = (reader.half_word()?, reader.word()?);
        let members = self.list(reader, offset, count.into(), Sizes::MEMBER, |tables, reader| {
            let (name, type_id) = (reader.name()?, tables.type_reference(reader, depth, levels)?);
            Ok(Member { name, type_id, offset: reader.word()? })
        })?;

        let (mut lineage, mut name) = (Lineage::default(), None);
        if self.model.0 >= 5 {
            lineage.target = optional(reader, |reader| self.type_reference(reader, depth, levels))?;
            lineage.base_class = optional(reader, |reader| self.type_reference(reader, depth, levels))?;
            let [count, offset] = reader.words()?;
            lineage.interfaces = self.list(reader, offset, count, 1, |tables, reader| {
                tables.type_reference(reader, depth, levels)
            })?;
            name = optional(reader, Reader::name)?;
        }
        Ok(Type { name, class, base, rows, columns, elements, members, lineage })
    }
}

/// Follows the next offset unless it is zero.
fn optional<'a, T>(
    reader: &mut Reader<'a>,
    read: impl FnOnce(&mut Reader<'a>) -> Result<T>,
) -> Result<Option<T>> {
    let mut before = *reader;
    (reader.word()? != 0).then(|| read(&mut before)).transpose()
}
