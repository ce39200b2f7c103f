//! A map from ids.

use prismc_base::{Error, Result};
use rustc_hash::FxHashMap;

use crate::binary::Id;
use crate::error::invalid;

pub(crate) struct IdMap<T> {
    /// What the items are: "a type".
    kind: &'static str,
    /// One more than the position of each id's item, or zero.
    slots: Vec<u32>,
    items: Vec<T>,
    /// Why an id has no item. Other entry points may use what this one can't, so it only counts on use.
    failures: FxHashMap<Id, Error>,
}

impl<T> IdMap<T> {
    pub(crate) fn new(kind: &'static str, bound: u32) -> Self {
        Self { kind, slots: vec![0; bound as usize], items: Vec::new(), failures: FxHashMap::default() }
    }

    pub(crate) fn insert(&mut self, id: Id, item: T) -> Result<()> {
        match self.slots.get_mut(id as usize) {
            Some(slot @ 0) if id != 0 => *slot = self.items.len() as u32 + 1,
            Some(_) if id != 0 => return Err(invalid(format!("%{id} is defined twice"))),
            _ => return Err(invalid(format!("%{id} is outside the module's bounds"))),
        }
        self.items.push(item);
        Ok(())
    }

    pub(crate) fn fail(&mut self, id: Id, error: Error) {
        self.failures.insert(id, error);
    }

    /// Whether the id has an item or a failure.
    pub(crate) fn knows(&self, id: Id) -> bool {
        self.position(id).is_some() || self.failures.contains_key(&id)
    }

    #[inline]
    pub(crate) fn find(&self, id: Id) -> Option<&T> {
        self.position(id).map(|position| &self.items[position])
    }

    #[inline]
    pub(crate) fn get(&self, id: Id) -> Result<&T> {
        self.find(id).ok_or_else(|| self.missing(id))
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, id: Id) -> Result<&mut T> {
        let position = self.position(id).ok_or_else(|| self.missing(id))?;
        Ok(&mut self.items[position])
    }

    #[inline]
    fn position(&self, id: Id) -> Option<usize> {
        (*self.slots.get(id as usize)? as usize).checked_sub(1)
    }

    #[cold]
    fn missing(&self, id: Id) -> Error {
        self.failures.get(&id).cloned().unwrap_or_else(|| invalid(format!("%{id} is not {}", self.kind)))
    }
}
