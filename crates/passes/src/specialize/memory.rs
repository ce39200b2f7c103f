//! Loads and stores of local and private variables.
//!
//! A store writes its slot, and a load reads it. A field that may be indexed at run time also has
//! its stores emitted, to an array of its own. If every index turns out constant, no load from that
//! array is emitted, and the stores die.

use std::ops::Range;

use prismc_base::{Model, Result};
use prismc_ir::{Builder, Module, Op, Storage, Type, Value, VariableId};
use rustc_hash::FxHashMap;

use super::fields::{Element, Field, Fields, Location};
use super::lifetimes::Lifetimes;
use super::slots::Slots;
use super::{Sources, copies};

#[derive(Clone, Copy, Default)]
struct Backing {
    array: Option<VariableId>,
    loaded: bool,
    indexed_at_run_time: bool,
}

pub(super) struct Memory {
    pub(super) slots: Slots,
    fields: Fields,
    field_of_slot: Vec<u32>,
    backings: Vec<Backing>,
    tables: FxHashMap<Vec<Value>, VariableId>,
    fxc_limits: bool,
}

impl Memory {
    pub(super) fn new(module: &mut Module, sources: &Sources, fxc_limits: bool) -> Result<Memory> {
        let fields = Fields::new(module, sources)?;
        let (mut slots, mut field_of_slot) =
            (Slots::default(), Vec::with_capacity(fields.slot_count() as usize));
        for (field, number) in fields.list.iter().zip(0..) {
            slots.add(Some(module.constants.undefined(field.ty)), field.slots.len());
            field_of_slot.extend(field.slots.clone().map(|_| number));
        }
        let backings = vec![Backing::default(); fields.list.len()];
        Ok(Memory { slots, fields, field_of_slot, backings, tables: FxHashMap::default(), fxc_limits })
    }

    /// Whether a root is a local or private variable.
    #[inline]
    pub(super) fn holds(&self, root: Value) -> bool {
        root.variable().is_some_and(|variable| self.fields.of(variable).is_some())
    }

    pub(super) fn field(&self, slot: u32) -> &Field {
        &self.fields.list[self.field_of_slot[slot as usize] as usize]
    }

    /// The slots that a store of the source may write.
    pub(super) fn reach(&self, module: &Module, variable: VariableId, path: &[Value]) -> Range<u32> {
        let location = self.fields.locate(module, variable, path);
        let slots = self.fields.list[location.field].slots.clone();
        match location.element(module) {
            Some(Element::At(element)) if !slots.is_empty() => {
                slots.start + element..slots.start + element + 1
            }
            _ => slots,
        }
    }

    /// Whether an array stayed in memory although all its indices became constants.
    pub(super) fn has_needless_array(&self) -> bool {
        let needless = |(field, backing): (&Field, &Backing)| {
            backing.loaded && !backing.indexed_at_run_time && !field.slots.is_empty()
        };
        self.fields.list.iter().zip(&self.backings).any(needless)
    }

    /// Returns how many slots it reset.
    pub(super) fn declare(&mut self, builder: &mut Builder<'_>, lifetimes: &Lifetimes, root: Value) -> usize {
        let variable = root.variable().expect("only a variable is declared");
        let confined = lifetimes.is_confined(variable);
        let fields = &self.fields.list[self.fields.of(variable).unwrap_or_default()];
        for field in fields {
            let undefined = Some(builder.undefined(field.ty));
            for slot in field.slots.clone() {
                if confined {
                    self.slots.set_unlogged(slot, undefined)
                } else {
                    self.slots.set(slot, undefined)
                }
            }
        }
        fields.iter().map(|field| field.slots.len()).sum()
    }

    /// None if a constant index is out of bounds.
    pub(super) fn load(&mut self, builder: &mut Builder<'_>, root: Value, path: &[Value]) -> Option<Value> {
        let location = self.fields.locate(builder.module, root.variable().expect("it is held"), path);
        let leaf = match location.element(builder.module) {
            Some(Element::OutOfBounds) => return None,
            Some(Element::At(element)) => self.load_leaf(builder, &location, Some(element)),
            None => self.load_leaf(builder, &location, None),
        };
        Some(location.lane.map_or(leaf, |lane| builder.binary(Op::Extract, leaf, lane)))
    }

    fn load_leaf(&mut self, builder: &mut Builder<'_>, location: &Location, element: Option<u32>) -> Value {
        let field = &self.fields.list[location.field];
        let (ty, slot) = (field.ty, element.and_then(|element| field.slots.clone().nth(element as usize)));
        if let Some(value) = slot.and_then(|slot| self.slots.get(slot)) {
            return value;
        }
        let path = location.flat_path(builder);
        if element.is_none()
            && let Some(value) = self
                .load_from_source(builder, location)
                .or_else(|| self.load_from_table(builder, location.field, path[0]))
        {
            return value;
        }
        let array = self.array(builder.module, location.field);
        self.backings[location.field].loaded = true;
        self.backings[location.field].indexed_at_run_time |= element.is_none();
        let value = builder.load(ty, array, &path);
        if let Some(slot) = slot {
            self.slots.set(slot, Some(value));
        }
        value
    }

    /// Indexes an array at its source, if it is a copy of read-only memory or of resources.
    fn load_from_source(&self, builder: &mut Builder<'_>, location: &Location) -> Option<Value> {
        let field = &self.fields.list[location.field];
        let content = |element| self.slots.get(field.slots.clone().nth(element as usize)?);
        if field.ty == Type::HANDLE {
            let handles: Vec<_> = (0..field.length).map(content).collect::<Option<_>>()?;
            let is_allowed = !self.fxc_limits || builder.module.profile.model >= Model(6, 0);
            let index = location.flat_path(builder)[0];
            return copies::handle(builder, &handles, index).filter(|_| is_allowed);
        }
        // A pixel shader of Direct3D 9 can't index its constants.
        let (index, elements) =
            location.line(builder.module).filter(|_| builder.module.profile.model >= Model(4, 0))?;
        copies::element(builder, &elements.map(content).collect::<Option<Vec<_>>>()?, index)
    }

    /// Indexes an array that holds only constants as a table.
    fn load_from_table(&mut self, builder: &mut Builder<'_>, field: usize, index: Value) -> Option<Value> {
        let Field { ty, ref slots, length, variable, .. } = self.fields.list[field];
        let constant = |slot| self.slots.get(slot).filter(|value| value.is_constant());
        let contents =
            slots.clone().map(constant).collect::<Option<Vec<_>>>().filter(|_| !slots.is_empty())?;
        let module = &mut *builder.module;
        let table = *self.tables.entry(contents).or_insert_with_key(|contents| {
            let leaf = module.data.leaf(ty);
            let (data, name) = (module.data.array(leaf, length), module.variables[variable].name.clone());
            module.add_variable(name, data, Storage::Table(contents.clone()))
        });
        Some(builder.load(ty, table, &[index]))
    }

    /// Does nothing, and gives `false`, if a constant index is out of bounds.
    pub(super) fn store(
        &mut self,
        builder: &mut Builder<'_>,
        root: Value,
        path: &[Value],
        mut value: Value,
        mut mask: u8,
    ) -> bool {
        let location = self.fields.locate(builder.module, root.variable().expect("it is held"), path);
        let element = match location.element(builder.module) {
            Some(Element::OutOfBounds) => return false,
            Some(Element::At(element)) => Some(element),
            None => None,
        };
        let Field { ty, backed, .. } = self.fields.list[location.field];
        if let Some(lane) = location.lane {
            let old = self.load_leaf(builder, &location, element);
            (value, mask) = (builder.apply(Op::Insert, &[old, lane, value]), ty.mask());
        }
        if backed && value.is_present() {
            let (array, path) = (self.array(builder.module, location.field), location.flat_path(builder));
            self.backings[location.field].indexed_at_run_time |= element.is_none();
            builder.store_lanes(array, &path, value, mask);
        }
        let mut slots = self.fields.list[location.field].slots.clone();
        match element.map(|element| slots.nth(element as usize)) {
            Some(Some(slot)) if mask == ty.mask() => self.slots.set(slot, Some(value)),
            Some(Some(slot)) => {
                self.slots.set(slot, self.slots.get(slot).map(|old| builder.blend(old, value, mask)))
            }
            Some(None) => {}
            None => slots.for_each(|slot| self.slots.set(slot, None)),
        }
        true
    }

    fn array(&mut self, module: &mut Module, field: usize) -> VariableId {
        let Field { variable, ty, length, .. } = self.fields.list[field];
        *self.backings[field].array.get_or_insert_with(|| {
            let leaf = module.data.leaf(ty);
            let (data, original) = (module.data.array(leaf, length), module.variables[variable].clone());
            module.variables.push(prismc_ir::Variable { data, storage: Storage::Local, ..original })
        })
    }
}
