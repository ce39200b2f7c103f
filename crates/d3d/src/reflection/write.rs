//! Reflection to bytes, laid out in FXC's order.

use super::*;
use crate::bytes::{Writer, pair};
use crate::{Chunk, Keyword, Tag};

impl Reflection<'_> {
    /// Writes the chunk. Each type is stored once, where it is first used.
    pub fn write(&self) -> Chunk<'static> {
        let sizes = Sizes::of(self.model);
        let offsets = Arena::filled(None, self.types.len());
        let mut tables = Tables { reflection: self, sizes, writer: Writer::default(), offsets };
        tables.writer.reserve(sizes.header);
        let (bindings, buffers) = (tables.bindings(), tables.buffers());

        let stage = STAGES.iter().find(|row| row.0 == self.stage).expect("the stage exists in DXBC").1;
        let magic = if self.model >= Model(5, 1) { *b"\x13\x13D%" } else { *b"RD11" };
        let [header_size, buffer, binding, variable, type_record, member] =
            [sizes.header, Sizes::BUFFER, sizes.binding, sizes.variable, sizes.type_record, Sizes::MEMBER]
                .map(|words| 4 * words as u32);
        let header = [
            self.buffers.len() as u32,
            buffers,
            self.bindings.len() as u32,
            bindings,
            pair(u16::from_le_bytes([self.model.1, self.model.0]), stage),
            self.compile_flags,
            tables.writer.name(&self.creator),
            u32::from_le_bytes(magic),
            header_size,
            buffer,
            binding,
            variable,
            type_record,
            member,
            self.interface_slots,
        ];
        tables.writer.fill(0, 0, &header[..sizes.header]);
        Chunk::new(Tag::RDEF, tables.writer.finish())
    }
}

struct Tables<'a> {
    reflection: &'a Reflection<'a>,
    sizes: Sizes,
    writer: Writer<'a>,
    offsets: Arena<TypeId, Option<u32>>,
}

impl Tables<'_> {
    fn bindings(&mut self) -> u32 {
        let table = self.writer.reserve(self.reflection.bindings.len() * self.sizes.binding);
        for (index, binding) in self.reflection.bindings.iter().enumerate() {
            let record = [
                self.writer.name(&binding.name),
                binding.kind.code(),
                binding.return_type.code(),
                binding.dimension.code(),
                binding.samples,
                binding.register,
                binding.count,
                binding.flags.bits(),
                binding.space,
                binding.id,
            ];
            self.writer.fill(table, index, &record[..self.sizes.binding]);
        }
        table
    }

    fn buffers(&mut self) -> u32 {
        let buffers = &self.reflection.buffers;
        if buffers.is_empty() {
            return 0;
        }
        let table = self.writer.reserve(buffers.len() * Sizes::BUFFER);
        for (index, buffer) in buffers.iter().enumerate() {
            let name = self.writer.name(&buffer.name);
            let (count, variables) = (buffer.variables.len() as u32, self.variables(index));
            self.writer.fill(
                table,
                index,
                &[name, count, variables, buffer.size, buffer.flags, buffer.kind.code()],
            );
        }
        table
    }

    fn variables(&mut self, buffer: usize) -> u32 {
        let variables = &self.reflection.buffers[buffer].variables;
        let table = self.writer.reserve(variables.len() * self.sizes.variable);
        for (index, variable) in variables.iter().enumerate() {
            let record = [
                self.writer.name(&variable.name),
                variable.offset,
                variable.size,
                variable.flags.bits(),
                self.type_record(variable.type_id),
                variable.default.as_ref().map_or(0, |bytes| self.writer.bytes(bytes)),
                variable.textures.first,
                variable.textures.count,
                variable.samplers.first,
                variable.samplers.count,
            ];
            self.writer.fill(table, index, &record[..self.sizes.variable]);
        }
        table
    }

    fn type_record(&mut self, id: TypeId) -> u32 {
        if let Some(offset) = self.offsets[id] {
            return offset;
        }
        let Type { name, class, base, rows, columns, elements, members, lineage } =
            &self.reflection.types[id];
        let has_names = self.reflection.model.0 >= 5;
        let name = name.as_ref().filter(|_| has_names).map_or(0, |name| self.writer.name(name));
        let member_words = members
            .iter()
            .flat_map(|member| {
                [self.writer.name(&member.name), self.type_record(member.type_id), member.offset]
            })
            .collect();
        let mut record = vec![
            pair(*class as u16, *base as u16),
            pair(*rows, *columns),
            pair(*elements, members.len() as u16),
            self.list(member_words),
        ];
        if has_names {
            record.extend(
                [lineage.target, lineage.base_class].map(|id| id.map_or(0, |id| self.type_record(id))),
            );
            let interfaces = lineage.interfaces.iter().map(|&id| self.type_record(id)).collect();
            record.extend([lineage.interfaces.len() as u32, self.list(interfaces), name]);
        }
        let offset = self.writer.words(&record);
        self.offsets[id] = Some(offset);
        offset
    }

    /// Appends a list, whose offset is zero if it is empty.
    fn list(&mut self, words: Vec<u32>) -> u32 {
        if words.is_empty() { 0 } else { self.writer.words(&words) }
    }
}
