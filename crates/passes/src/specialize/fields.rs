//! Splits local and private variables into fields.
//!
//! A field is one scalar or vector member, taken through all the arrays around it. So
//! `struct { float a[4]; int b; } s[2]` has a field of eight floats and a field of two integers.
//! Only a field that some instruction indexes with a variable is backed by memory.

use std::ops::Range;

use prismc_base::{Arena, Result};
use prismc_ir::{Data, DataId, DataTable, Module, Storage, Type, Value, Values, VariableId};
use smallvec::SmallVec;

use super::Sources;
use crate::limits;

/// Longer fields live in memory alone, since a store to an unknown element visits every slot.
const LONGEST_TRACKED: u32 = 1024;

pub(super) struct Field {
    pub(super) variable: VariableId,
    pub(super) ty: Type,
    pub(super) length: u32,
    /// One slot for each element, or none.
    pub(super) slots: Range<u32>,
    pub(super) backed: bool,
}

/// Where a path leads.
pub(super) struct Location {
    pub(super) field: usize,
    /// The index into each array on the way, with that array's length.
    pub(super) indices: SmallVec<[(Value, u32); 2]>,
    /// The index into the vector, if the path goes that far.
    pub(super) lane: Option<Value>,
}

pub(super) struct Fields {
    pub(super) list: Vec<Field>,
    /// The fields of each local or private variable that the code names.
    variables: Arena<VariableId, Option<Range<u32>>>,
    /// For each type, its count of fields, and where its members start in `member_fields`.
    types: Arena<DataId, (u32, u32)>,
    /// For each member of a struct, the count of fields before it.
    member_fields: Vec<u32>,
}

impl Fields {
    pub(super) fn new(module: &Module, sources: &Sources) -> Result<Fields> {
        let variables = Arena::filled(None, module.variables.len());
        let mut fields =
            Fields { list: Vec::new(), variables, types: Arena::default(), member_fields: Vec::new() };
        fields.count_fields(&module.data);
        for function in sources.values().map(|source| &source.function) {
            for access in function.instructions.iter().filter_map(|instruction| function.access(instruction))
            {
                let Some(variable) = access.root.variable() else { continue };
                let declared = &module.variables[variable];
                if matches!(declared.storage, Storage::Local | Storage::Private)
                    && !module.data.is_specialized(declared.data)
                {
                    if fields.variables[variable].is_none() {
                        fields.split(module, variable)?;
                    }
                    if !access.path.iter().all(|step| step.is_constant()) {
                        let location = fields.locate(module, variable, access.path);
                        fields.list[location.field].backed |= location.element(module).is_none();
                    }
                }
            }
        }
        Ok(fields)
    }

    fn count_fields(&mut self, table: &DataTable) {
        for (_, data) in table.iter() {
            let first_member = self.member_fields.len() as u32;
            let count = match data {
                Data::Leaf { .. } => 1,
                Data::Array { element, .. } => self.types[*element].0,
                Data::Struct { members, .. } => members.iter().fold(0u32, |before, member| {
                    self.member_fields.push(before);
                    before.saturating_add(self.types[member.data].0)
                }),
                Data::Opaque | Data::Words { .. } => 0,
            };
            self.types.push((count, first_member));
        }
    }

    fn split(&mut self, module: &Module, variable: VariableId) -> Result<()> {
        let (first, declared) = (self.list.len(), &module.variables[variable]);
        limits::ARRAY_LENGTH.check(module.data.leaves(declared.data) as usize, declared.position)?;
        let mut pending = SmallVec::<[(DataId, u32); 8]>::from_slice(&[(declared.data, 1)]);
        while let Some((data, length)) = pending.pop() {
            match &module.data[data] {
                _ if self.types[data].0 == 0 => {}
                Data::Array { element, length: inner, .. } => {
                    pending.push((*element, length.saturating_mul(*inner)))
                }
                Data::Struct { members, .. } => {
                    pending.extend(members.iter().rev().map(|member| (member.data, length)))
                }
                &Data::Leaf { ty, .. } => {
                    let (start, backed) = (self.slot_count(), length > LONGEST_TRACKED);
                    let slots = start..start + if backed { 0 } else { length };
                    limits::EXPANSION.check(slots.end as usize, declared.position)?;
                    self.list.push(Field { variable, ty, length, slots, backed });
                }
                Data::Opaque | Data::Words { .. } => {}
            }
        }
        self.variables[variable] = Some(first as u32..self.list.len() as u32);
        Ok(())
    }

    pub(super) fn slot_count(&self) -> u32 {
        self.list.last().map_or(0, |field| field.slots.end)
    }

    /// None for a variable of another storage, or one that nothing loads or stores.
    #[inline]
    pub(super) fn of(&self, variable: VariableId) -> Option<Range<usize>> {
        self.variables.get(variable)?.as_ref().map(|fields| fields.start as usize..fields.end as usize)
    }

    #[inline]
    pub(super) fn locate(&self, module: &Module, variable: VariableId, path: &[Value]) -> Location {
        let field = self.of(variable).expect("the variable was split").start;
        let mut location = Location { field, indices: SmallVec::new(), lane: None };
        let mut data = module.variables[variable].data;
        for &step in path {
            match &module.data[data] {
                Data::Array { element, length, .. } => {
                    location.indices.push((step, *length));
                    data = *element;
                }
                Data::Struct { members, .. } => {
                    let member =
                        module.constants.splat(step).expect("a member's index is a constant") as usize;
                    location.field += self.member_fields[self.types[data].1 as usize + member] as usize;
                    data = members[member].data;
                }
                _ => location.lane = Some(step),
            }
        }
        location
    }
}

/// Which element of a field constant indices reach.
pub(super) enum Element {
    At(u32),
    OutOfBounds,
}

impl Location {
    /// None unless all indices are constants.
    #[inline]
    pub(super) fn element(&self, module: &Module) -> Option<Element> {
        let mut element = Some(0);
        for &(index, length) in &self.indices {
            let index = module.constants.splat(index)? as u32;
            element = element.filter(|_| index < length).map(|outer| outer * length + index);
        }
        Some(element.map_or(Element::OutOfBounds, Element::At))
    }

    /// The one index that isn't a constant, and the elements that it chooses among.
    pub(super) fn line(&self, module: &Module) -> Option<(Value, impl Iterator<Item = u32> + use<>)> {
        let (mut first, mut stride, mut free) = (0, 1, None);
        for &(index, length) in self.indices.iter().rev() {
            match module.constants.splat(index) {
                Some(known) if known < length.into() => first += known as u32 * stride,
                None if free.is_none() => free = Some((index, length, stride)),
                _ => return None,
            }
            stride *= length;
        }
        free.map(|(index, length, stride)| (index, (0..length).map(move |step| first + step * stride)))
    }

    /// The element's number, computed at run time, as a path into the field's array.
    pub(super) fn flat_path(&self, builder: &mut prismc_ir::Builder<'_>) -> Values {
        let first = self.indices.first().map_or_else(|| builder.u32(0), |outermost| outermost.0);
        let flat = self.indices.iter().skip(1).fold(first, |outer, &(index, length)| {
            let start = builder.with_bits(prismc_ir::Op::IMul, outer, length.into());
            builder.binary(prismc_ir::Op::IAdd, start, index)
        });
        Values::from_slice(&[flat])
    }
}
